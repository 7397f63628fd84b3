"""Descriptions and subsets of a Dataset, shared by the tables and the plots."""

import textwrap
from dataclasses import replace
from typing import Any

import numpy as np

from ..._validation import Array
from ...files import Dataset
from ...problems import LabeledData
from ...subsampling import count_classes

UNLABELED_CLASS = "all rows"
MAX_FEATURE_LIST_LENGTH = 300  # characters
MIN_DISTINCT_SHARE = 0.5  # with fewer distinct rows, or one feature, rows are equal by chance


def get_labeled_points(data: Dataset) -> LabeledData:
    """Return the points and the labels. Unlabelled rows form one class."""
    if data.labels is None:
        return data.points, np.broadcast_to(UNLABELED_CLASS, len(data.points))
    return data.points, data.labels


def get_labeled_test_set(data: Dataset) -> LabeledData | None:
    """Return the test points and labels, or None if there is no labelled test set."""
    if data.test is None or data.test.labels is None:
        return None
    return data.test.points, data.test.labels


def count_leaked_rows(data: Dataset) -> int:
    """Count the labelled test rows that are copies of training rows."""
    test = get_labeled_test_set(data)
    if test is None:
        return 0
    if data.is_test_same_as_training:
        return len(test[0])
    training_hashes = np.unique(_hash_rows(*get_labeled_points(data)))
    if data.points.shape[1] == 1 or len(training_hashes) <= MIN_DISTINCT_SHARE * len(data.points):
        return 0
    return int(np.isin(_hash_rows(*test), training_hashes).sum())


def _hash_rows(points: Array, labels: Array) -> Array:
    import pandas as pd  # slow to import

    frame = pd.DataFrame(points).assign(label=labels)
    return pd.util.hash_pandas_object(frame, index=False).to_numpy()


def drop_classes(data: Dataset, classes: list[Any]) -> Dataset:
    """Return `data` without the training and test rows of `classes`."""
    if data.labels is None or not classes:
        return data
    is_dropped = np.isin(data.labels, classes)
    sizes = count_classes(data.labels[is_dropped])
    notes = [f"class '{name}' ({size:,} row(s))" for name, size in sizes.items()]
    return replace(
        data,
        points=data.points[~is_dropped],
        labels=data.labels[~is_dropped],
        rows=np.asarray(data.rows)[~is_dropped].tolist(),
        left_out=[*data.left_out, *notes],
        test=data.test and drop_classes(data.test, classes),
    )


def drop_features(data: Dataset, is_dropped: Array, reason: str) -> Dataset:
    """Return `data` and its test set without the features that the mask `is_dropped` selects."""
    if not is_dropped.any():
        return data
    names = np.array(data.feature_names, dtype=object)
    return replace(
        data,
        points=data.points[:, ~is_dropped],
        feature_names=names[~is_dropped].tolist(),
        left_out=[*data.left_out, f"{format_names(names[is_dropped].tolist())} ({reason})"],
        test=data.test and drop_features(data.test, is_dropped, reason),
    )


def format_names(names: list[Any]) -> str:
    """Quote and join `names`, and give their number if the list is truncated."""
    listed = ", ".join(f"'{name}'" for name in names)
    return textwrap.shorten(
        listed, MAX_FEATURE_LIST_LENGTH, placeholder=f" … ({len(names):,} in all)"
    )


def describe_source(data: Dataset) -> str:
    """Name the files and the label, so that a saved result identifies its data."""
    test = f"; test set: {data.test.source}" if data.test else ""
    label = f"; label: {data.label_name}" if data.label_name else ""
    return f"Data: {data.source}{test}{label}."


def describe_features(data: Dataset) -> str:
    names = ", ".join(data.feature_names)
    shortened = textwrap.shorten(names, MAX_FEATURE_LIST_LENGTH, placeholder=" …")
    return f"{len(data.feature_names)} feature(s): {shortened}."
