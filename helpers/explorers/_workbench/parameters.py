"""The fitted parameters of a dataset, as data frames."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...files import Dataset
from ...gaussian import compute_moments
from ...subsampling import count_classes
from .datasets import get_labeled_points

if TYPE_CHECKING:
    import pandas as pd


def list_fit_titles(data: Dataset) -> list[str]:
    """Return a title for each fit: every class, their shared covariance, and all rows."""
    if data.labels is None:
        return ["all rows"]
    titles = [f"class {name}" for name in count_classes(data.labels)]
    return [*titles, "shared by the classes", "all rows"]


def fit_parameters(data: Dataset, index: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the means and the maximum-likelihood covariance of fit `index` of `list_fit_titles`.

    The covariance may be singular. The shared one is sum_c (n_c / n) cov_c.
    """
    import pandas as pd  # slow to import

    title = list_fit_titles(data)[index]
    classes = [] if data.labels is None else list(count_classes(data.labels))
    if index < len(classes):
        groups = {title: data.points[data.labels == classes[index]]}
    elif classes and index == len(classes):
        groups = {f"class {name}": data.points[data.labels == name] for name in classes}
    else:
        groups = {title: data.points}
    row_count = sum(len(group) for group in groups.values())
    means = {}
    weighted_sum = np.zeros((len(data.feature_names),) * 2)
    for name, group in groups.items():
        mean, covariance = compute_moments(group)
        means[f"{name} (N = {len(group):,})"] = mean
        weighted_sum += len(group) / row_count * covariance
    names = data.feature_names
    mean_frame = pd.DataFrame.from_dict(means, orient="index", columns=names)
    covariance_frame = pd.DataFrame(weighted_sum, index=names, columns=names)
    return mean_frame.rename_axis("mean"), covariance_frame.rename_axis(f"covariance, {title}")


def fit_probabilities(data: Dataset) -> pd.DataFrame:
    """Return each category's count, and the estimate of its probability with its standard error."""
    import pandas as pd  # slow to import

    counts = pd.Series(count_classes(get_labeled_points(data)[1]))
    p = counts / counts.sum()
    columns = {"count": counts, "p": p, "standard error": np.sqrt(p * (1 - p) / counts.sum())}
    return pd.DataFrame(columns).rename_axis("category")
