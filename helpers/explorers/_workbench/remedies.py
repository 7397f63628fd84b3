"""Remedies for classifiers that cannot be fitted: a ridge, or fewer classes and features."""

from typing import Any

import numpy as np

from ..._validation import Array
from ...evaluation import assign_folds
from ...files import Dataset
from ...files._dataset import format_truncated_list
from ...problems import LabeledData
from ...subsampling import count_classes, subsample
from .datasets import (
    drop_classes,
    drop_features,
    format_names,
    get_labeled_points,
    get_labeled_test_set,
)

MIN_CLASS_SIZE = 5  # a smaller class cannot have a row in every fold
RIDGE_FRACTION = 0.1  # of the lower quartile of the variances, which spares the small units
CONSTANT_TOLERANCE = 1e-13  # a range below this fraction of the values is rounding error


def suggest_ridge(points: Array) -> float:
    """Return a starting value for `ridge` on the scale of the data, to one significant digit."""
    variances = points.var(axis=0)[~_is_constant(points)]
    if len(variances) == 0:
        return 1.0
    return float(f"{RIDGE_FRACTION * np.quantile(variances, 0.25):.1g}")


def remove_obstacles(data: Dataset, max_rows: int) -> tuple[Dataset, str]:
    """Drop the small classes, then the features that are constant within a class.

    Return the reduced data and a description of what was dropped. If fewer than two classes or no
    feature would remain, return `data` and "". `max_rows` is the size of the Parzen subsample.
    """
    class_sizes = count_classes(get_labeled_points(data)[1])
    small_classes = [name for name, size in class_sizes.items() if size < MIN_CLASS_SIZE]
    if len(class_sizes) - len(small_classes) < 2:
        return data, ""
    reduced = drop_classes(data, small_classes)
    train = get_labeled_points(reduced)
    is_cross_validated = get_labeled_test_set(reduced) is None
    is_constant = find_class_constant_features(train, is_cross_validated)
    if len(reduced.points) > max_rows:
        is_constant |= find_class_constant_features(subsample(*train, max_rows), is_cross_validated)
    if is_constant.all():
        return data, ""
    descriptions = []
    if small_classes:
        listed = format_truncated_list([_describe_class(name, data) for name in small_classes])
        descriptions.append(f"Classes with too few training rows, perhaps mistyped: {listed}.")
    if is_constant.any():
        names = [data.feature_names[index] for index in np.flatnonzero(is_constant)]
        descriptions.append(f"Features that hardly vary within some class: {format_names(names)}.")
    return drop_features(reduced, is_constant, "hardly varying"), " ".join(descriptions)


def describe_rows(name: Any, data: Dataset) -> str:
    """List the first row numbers of the class `name`."""
    rows = np.asarray(data.rows)[data.labels == name]
    return f"row {format_truncated_list(rows.tolist(), MIN_CLASS_SIZE)}"


def _describe_class(name: Any, data: Dataset) -> str:
    test = get_labeled_test_set(data)
    test_size = np.count_nonzero(test[1] == name) if test else 0
    test_note = f"; also {test_size:,} test row(s)" if test_size else ""
    return f"'{name}' ({describe_rows(name, data)}{test_note})"


def find_class_constant_features(train: LabeledData, is_cross_validated: bool = False) -> Array:
    """Return a mask of the features that are constant within a class in any training split."""
    points, labels = train
    splits = [np.ones(len(labels), dtype=bool)]
    if is_cross_validated:
        folds = assign_folds(labels)
        splits = [folds != fold for fold in np.unique(folds)]
    is_constant = np.zeros(points.shape[1], dtype=bool)
    for name in np.unique(labels):
        is_member = labels == name
        for is_training in splits:
            is_constant |= _is_constant(points[is_member & is_training])
    return is_constant


def _is_constant(points: Array) -> Array:
    return np.ptp(points, axis=0) <= CONSTANT_TOLERANCE * np.abs(points[0])
