"""Infer which columns of a table hold categories and which hold counts."""

import re

import numpy as np
import pandas as pd

from .._validation import Array, DataError
from ._arguments import AmbiguityError, ColumnKey
from ._column_inference import list_candidate_features, suggest_label
from ._column_selection import find_column
from ._header_detection import ROW_NAMES
from ._sources import DataInput
from ._table import Table

COUNT_NAME_PATTERN = re.compile(r"(?i)counts?|freq(uency|uencies)?|tally|occurrences|n")
# Integers are labels if there are enough of them, they recur, and they look like codes.
MIN_OBSERVATIONS = 10
MIN_MEAN_REPEATS = 3
MIN_OBSERVATIONS_OF_ANY_CODES = 30  # fewer observations must include the code 0 or 1


def add_index_column(data: DataInput) -> DataInput:
    """The index of a Series of counts, such as `value_counts` returns, holds the categories."""
    if not isinstance(data, pd.Series):
        return data
    return pd.DataFrame({ROW_NAMES: data.index, data.name or "column 0": data.array})


def infer_count_columns(
    table: Table, counts: ColumnKey | None = None
) -> tuple[str | None, list[str]]:
    """Return the column of categories, if there is one, and the columns of counts."""
    if counts is not None:
        name = find_column(table, counts, "counts")
        return _find_category_column(table, name), [name]
    if table.label:
        return table.label, []
    numeric = list_candidate_features(table, None)[0]
    if not table.has_header and all(column.is_numeric for column in table.data.values()):
        numeric = table.columns  # 1, 2, 3, … may be the categories
    text = [n for n, c in table.data.items() if n not in numeric and not c.is_numeric]
    text = [name for name in text if 2 * table.data[name].is_filled.sum() > len(table.rows)]
    named = [name for name in numeric if COUNT_NAME_PATTERN.fullmatch(name)]
    if len(named) == 1 and len(table.rows) > 1:
        return _find_category_column(table, named[0]), named
    if text:
        return _infer_beside_text(table, text, numeric)
    if not numeric:
        raise DataError(f"{table.name} has only identifiers. Pass `label` or `counts`.")
    if len(numeric) == 1:
        return _infer_single_column(table, numeric[0])
    return _infer_numeric_columns(table, numeric)


def _find_category_column(table: Table, counts: str) -> str | None:
    """Return the only other text column, or else the only other column."""
    others = [name for name, c in table.data.items() if name != counts and c.is_filled.all()]
    others = [name for name in others if not table.data[name].is_numeric] or [
        name for name in others if _has_distinct_values(table, name)
    ]
    others = [name for name in others if name != ROW_NAMES] or others
    if len(others) > 1:
        raise AmbiguityError(
            f"Several columns could name the categories of '{counts}': {others}. Pass one as "
            f"`label`, with counts={counts!r}.",
            "label",
            {f"'{name}' holds the categories": name for name in others},
        )
    return others[0] if others else None


def _infer_beside_text(table: Table, text: list[str], numeric: list[str]) -> tuple[str, list[str]]:
    repeated = [name for name in text if not _has_distinct_values(table, name)]
    integers = [name for name in numeric if _could_be_counts(_get_values(table, name))]
    if repeated:
        suggestion = suggest_label(table)
        label = suggestion if suggestion in repeated else repeated[-1]
        if len(table.data) == 2 and integers and len(table.rows) < MIN_OBSERVATIONS:
            raise _make_error(label, integers[0])
        return label, []
    if len(numeric) > 1:
        raise AmbiguityError(
            f"Several columns could hold the counts: {numeric}. Pass one as `counts`, or "
            "transpose=True if each column is a category.",
            "counts",
            {f"'{name}' holds the counts": name for name in numeric},
        )
    if numeric and not _is_tally(_get_values(table, numeric[0]), has_categories=True):
        raise _make_error(numeric[0], numeric[0])  # such as a grade beside each student's name
    return text[-1], numeric


def _infer_single_column(table: Table, name: str) -> tuple[str | None, list[str]]:
    values = _get_values(table, name)
    if _are_observations(values):
        return name, []
    if _has_distinct_values(table, name) or (len(values) < MIN_OBSERVATIONS and _is_tally(values)):
        return _find_category_column(table, name), [name]
    raise _make_error(name, name)


def _infer_numeric_columns(table: Table, names: list[str]) -> tuple[str | None, list[str]]:
    columns = np.array([table.data[name].to_numbers() for name in names])
    sums = columns.sum(axis=0)
    has_equal_sums = len(np.unique(sums[np.isfinite(sums)])) <= 1
    steps = np.diff(columns[0]) * np.sign(columns[0, -1] - columns[0, 0])  # in either direction
    # One-hot rows (0, 1) and (1, 0) count up by chance.
    has_enough_rows = len(sums) > (2 if has_equal_sums else 1)
    if len(names) > 2 and np.array_equal(2 * columns[-1], sums):
        raise AmbiguityError(
            f"The column '{names[-1]}' could be a category, or the total of the others. List the "
            f"categories; without it, counts={names[:-1]}.",
            "counts",
            {f"'{names[-1]}' is the total": names[:-1], f"'{names[-1]}' is a category": names},
        )
    has_categories = (
        len(names) == 2 and has_enough_rows and steps.min() > 0 and np.median(steps) == 1
    )
    if not _could_be_counts(columns[np.isfinite(columns)]) or (
        has_equal_sums and not has_categories
    ):
        return None, names
    if has_categories and has_equal_sums:
        raise AmbiguityError(
            f"The columns {names} could be categories and their counts, or two categories. Pass "
            f"counts={names[1]!r} or counts={names}.",
            "counts",
            {f"'{names[1]}' holds the counts": names[1], "Each column is a category": names},
        )
    if has_categories and not _is_tally(_get_values(table, names[1]), has_categories=True):
        raise _make_error(names[1], names[1])  # The first column may number the trials.
    if has_categories:
        return names[0], names[1:]
    raise DataError(
        f"The rows of {table.name} have different sums, so they are not one-hot rows or the counts "
        "of equal experiments. Pass the columns as `label` and `counts`, or header=1 if the first "
        "row names the categories."
    )


def _get_values(table: Table, name: str) -> Array:
    values = table.data[name].to_numbers()
    return values[np.isfinite(values)]


def _has_distinct_values(table: Table, name: str) -> bool:
    column = table.data[name]
    return len(set(column.factorized[1])) - 1 == np.count_nonzero(column.is_filled)


def _could_be_counts(values: Array) -> bool:
    return bool(np.all((values >= 0) & (values % 1 == 0)))


def _is_tally(values: Array, has_categories: bool = False) -> bool:
    """Counts are distinct, or large for their number; observations mostly recur."""
    distinct_count = len(np.unique(values))
    may_be_tied = has_categories and len(values) < MIN_OBSERVATIONS
    is_large = bool(np.median(values) > len(values))
    return distinct_count == len(values) or (
        is_large and (may_be_tied or 2 * distinct_count > len(values))
    )


def _are_observations(values: Array) -> bool:
    if len(values) < max(MIN_OBSERVATIONS, MIN_MEAN_REPEATS * len(np.unique(values))):
        return False
    return bool(values.min() <= 1 or len(values) >= MIN_OBSERVATIONS_OF_ANY_CODES)


def _make_error(label: str, counts: str) -> AmbiguityError:
    return AmbiguityError(
        f"The rows could be labels or counts. Pass label={label!r} if each row is one observation, "
        f"or counts={counts!r} if that column holds counts.",
        "counts",
        {f"'{counts}' holds counts": counts},
    )
