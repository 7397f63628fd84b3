"""Mark the rows that differ from data rows in form. A mark is evidence, and never proof."""

import re
from dataclasses import dataclass

import numpy as np

from .._validation import Array
from ._table import Column, Table

SUMMARY_NAME_PATTERN = re.compile(r"(?i)\s*(total|sum|mean|average|avg)\W*")


@dataclass
class RowMarks:
    is_marked: Array  # a rare label, a missing number, or a position below the only empty row
    named_rows: list[int]  # the first row and the footer rows, if named like a total or a mean
    has_row_names: bool  # if True, any last row may be a statistic, since its name is not rare


def find_row_marks(table: Table, numbers: list[Array], footer: range) -> RowMarks:
    """`numbers` are the numeric columns, and `footer` the indices of the last rows."""
    row_count = len(table.rows)
    texts = [column for column in table.data.values() if not column.is_numeric]
    is_marked = np.zeros(row_count, dtype=bool)
    for values in numbers:
        is_absent = ~np.isfinite(values)
        if 2 * np.count_nonzero(is_absent) < row_count:
            is_marked |= is_absent
    for column in texts:
        is_marked |= _find_rare_values(column)
    if table.rows.dtype.kind == "i":
        gaps = np.flatnonzero(np.diff(table.rows) > 1) + 1
        if len(gaps) == 1 and gaps[0] >= max(footer.start, row_count / 2):
            is_marked[gaps[0] :] = True

    named_rows = [i for i in sorted({0, *footer}) if any(_has_summary_name(c, i) for c in texts)]
    last_texts = [column for column in texts if column.is_filled[-1]]
    # A class beside the name indicates data.
    has_row_names = bool(last_texts) and all(map(_holds_names, last_texts))
    if has_row_names and (first_named := next(filter(None, named_rows), None)):
        is_marked[first_named:] = True
    return RowMarks(is_marked, named_rows, has_row_names)


def _has_summary_name(column: Column, index: int) -> bool:
    """A name that recurs is a class."""
    codes, values = column.factorized
    is_named = SUMMARY_NAME_PATTERN.fullmatch(str(values[codes[index]]))
    return bool(is_named and np.count_nonzero(codes == codes[index]) == 1)


def _holds_names(column: Column) -> bool:
    """Whether most values are unique, so that a unique value does not mark its row."""
    codes, _ = column.factorized
    return bool(2 * np.count_nonzero(np.bincount(codes) == 1) > len(codes))


def _find_rare_values(column: Column) -> Array:
    if _holds_names(column):
        return ~column.is_filled
    codes, values = column.factorized
    counts = np.bincount(codes, minlength=len(values))
    # A subtotal's label occurs once per class, and once more for the grand total.
    return ((counts == 1) | (counts <= min(len(values), counts.max() / 2)))[codes]
