"""Infer which columns are features, and suggest a label."""

import math
import re

import numpy as np

from .._validation import Array
from ._arguments import AmbiguityError
from ._column_selection import MAX_LISTED_COLUMNS
from ._dataset import format_truncated_list
from ._labels import needs_forward_fill
from ._numbers import MISSING_MARKERS
from ._table import Column, Table

# Matched against lower-case words, separated by single spaces.
ENTITY_WORDS = "row|case|obs|sample|record|patient|subject|student|participant|specimen|serial"
NUMBER_WORDS = "index|idx|no|nr|num|number|code|code number|#"
IDENTIFIER_NAME_PATTERN = re.compile(
    rf"(.* )?id( .*)?|identifier|row ?names?|unnamed 0|({ENTITY_WORDS}) ?({NUMBER_WORDS}|id)"
)
COUNTER_NAME_PATTERN = re.compile(rf"row|obs|case|\w+id|{NUMBER_WORDS}")
LABEL_NAME_PATTERN = re.compile(
    r"(.* )?(class|label|target|species|group|category|diagnosis|outcome)(e?s)?( id)?|type|kind|yc?"
)
NON_LABEL_NAME_PATTERN = re.compile(
    r"(.* )?(date|time|day|year|note|comment|remark|train|test)s?( .*)?"
)
DATE_PATTERN = re.compile(r"\d+[-/.]\d+[-/.]\d+|\d+:\d\d")

MIN_SERIAL_ROWS = 8  # fewer values are too often sorted by chance
MIN_COUNTER_ROWS = 3
MIN_UNIT_STEP_SHARE = 0.7
MIN_MONOTONIC_SHARE = 0.8
MIN_EXPECTED_TIES = 5  # among random integers in the same range
MAX_SUGGESTED_CLASSES = 20  # unless the column has text or a label's name
MIN_ROWS_PER_CLASS = 1.5
MIN_RECORD_NUMBER = 500_000
MIN_RECORD_NUMBER_RATIO = 100  # to the median of every other column
MIN_ASCENDING_SHARE = 0.9  # measurements ascend in about half of the rows


def list_numeric_columns(table: Table) -> list[str]:
    return [name for name, column in table.data.items() if column.is_numeric]


def holds_classes(column: Column, must_repeat: bool = True) -> bool:
    """Whether a column has text or integers and, if `must_repeat`, some value twice."""
    if column.is_numeric and _get_integers(column) is None:
        return False
    return not must_repeat or len(column.factorized[1]) - 1 < int(column.is_filled.sum())


def choose_default_features(table: Table, label: str | None) -> tuple[list[str], list[str]]:
    """Return the features, and the reason for leaving out each other column."""
    features, reasons = list_candidate_features(table, label)
    first_column = table.columns[0]
    serial = [
        name
        for name in features
        # In a file that is sorted by class, a serial number reveals the label.
        if (label and _is_serial(table.data[name]))
        or (name == first_column and len(table.data) > 1 and _is_row_number(table, name))
    ]
    if serial:
        names = format_truncated_list([f"'{name}'" for name in serial])
        others = [name for name in features if name not in serial]
        listed = format_truncated_list(list(map(repr, others or features)), MAX_LISTED_COLUMNS)
        raise AmbiguityError(
            f"{names} in {table.name} could be a measurement or an identifier: the values are "
            f"like serial numbers. List the columns to use; {'without' if others else 'with'} it, "
            f"features=[{listed}].",
            "features",
            {f"Leave out {names}": others, f"Use {names} as a feature": features},
        )
    return features, reasons


def list_candidate_features(table: Table, label: str | None) -> tuple[list[str], list[str]]:
    """Return the numeric columns except proven identifiers, and the reasons for the others."""
    columns = {name: column for name, column in table.data.items() if name != label}
    if len(columns) > 1 and all(column.is_boolean for column in columns.values()):
        return list(columns), []  # one-hot rows
    has_named_label = table.has_header and label is not None
    features = []
    reasons = []
    for name, column in columns.items():
        filled_count = np.count_nonzero(column.is_filled)
        if not filled_count:
            reasons.append(f"'{name}' (no values)")
        elif not column.is_numeric:
            reasons.append(f"'{name}' ({'categorical' if column.is_nominal else 'not numbers'})")
        elif 2 * filled_count < len(table.rows):
            reasons.append(f"'{name}' (mostly empty)")
        elif (len(columns) > 1 or has_named_label) and is_identifier(table, name):
            reasons.append(f"'{name}' (an identifier)")
        else:
            features.append(name)
    return features, reasons


def is_identifier(table: Table, name: str) -> bool:
    """Whether a column of integers has an identifier's name, or has no name and numbers rows."""
    words = _normalize_name(name)
    is_named = IDENTIFIER_NAME_PATTERN.fullmatch(words) and not LABEL_NAME_PATTERN.fullmatch(words)
    is_counter = COUNTER_NAME_PATTERN.fullmatch(words)
    if not (is_named or is_counter or _is_unnamed(table, name)):
        return False
    values = _get_integers(table.data[name])
    if values is None or is_named:
        return values is not None
    if is_counter:
        return len(values) >= MIN_COUNTER_ROWS and bool(
            np.mean(np.diff(values) == 1) > MIN_UNIT_STEP_SHARE
        )
    if len(values) < MIN_SERIAL_ROWS:
        return False
    is_first = name == next(iter(table.data))
    return _is_row_number(table, name) or (is_first and _is_record_number(table, values))


def _is_unnamed(table: Table, name: str) -> bool:
    return not table.has_header or bool(re.fullmatch(r"column \d+", name))


def _is_row_number(table: Table, name: str) -> bool:
    """Whether a column has no name, and counts the rows from 0 or 1."""
    values = _get_integers(table.data[name]) if _is_unnamed(table, name) else None
    if values is None or len(values) < MIN_COUNTER_ROWS:
        return False
    return bool(values[0] in (0, 1) and np.all(np.diff(values) == 1))


def _is_record_number(table: Table, values: Array) -> bool:
    """Whether the first column has long, unrounded numbers that are nearly in text order.

    A column in exact numeric order is excluded, because files are also sorted by measurements.
    """
    size = np.median(values)
    if size < MIN_RECORD_NUMBER or np.mean(values % 10 == 0) > 0.5:
        return False
    texts = values.astype(str)
    if np.mean(texts[1:] > texts[:-1]) < MIN_ASCENDING_SHARE or np.all(np.diff(values) >= 0):
        return False
    others = [column.to_numbers() for column in list(table.data.values())[1:] if column.is_numeric]
    finite = [np.abs(other[np.isfinite(other)]) for other in others]
    return all(size > MIN_RECORD_NUMBER_RATIO * np.median(v) for v in finite if v.size)


def _is_serial(column: Column) -> bool:
    """Whether integers mostly rise or fall, or are distinct where chance would give ties."""
    values = _get_integers(column)
    if values is None or len(values) < MIN_SERIAL_ROWS:
        return False
    steps = values[1:] - values[:-1]
    monotonic_count = max(np.count_nonzero(steps > 0), np.count_nonzero(steps < 0))
    if monotonic_count > MIN_MONOTONIC_SHARE * len(steps):
        return len(np.unique(values)) >= min(len(values), MAX_SUGGESTED_CLASSES + 1)
    span = values.max() - values.min() + 1
    is_dense = len(values) <= span < len(values) ** 2 / (2 * MIN_EXPECTED_TIES)
    return bool(is_dense and len(np.unique(values)) == len(values))


def _get_integers(column: Column) -> Array | None:
    """Return the numbers in a numeric column, or None unless all are integers."""
    if not column.is_numeric:
        return None
    values = column.to_numbers()
    if math.isfinite(values[0]) and values[0] % 1:  # This usually avoids a pass over the column.
        return None
    values = values[np.isfinite(values)]
    return values if values.size and (values == np.floor(values)).all() else None


def _normalize_name(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=I[dD])", " ", name).casefold()))


def suggest_label(table: Table, allows_codes: bool = True) -> str | None:
    """Prefer a label's name, then text, then integer codes in the first or last column."""
    if table.label:
        return table.label
    names = [name for name in table.data if not is_identifier(table, name)]
    ranks = {}
    for name in names:
        column = table.data[name]
        words = _normalize_name(name)
        is_named = bool(LABEL_NAME_PATTERN.fullmatch(words))
        is_text = not column.is_numeric
        if NON_LABEL_NAME_PATTERN.fullmatch(words):
            continue
        may_be_codes = allows_codes and name in (names[0], names[-1])
        if not (is_named or is_text or may_be_codes) or not holds_classes(column):
            continue
        codes, values = column.factorized
        classes = {str(value).casefold() for value in values if value not in MISSING_MARKERS}
        limit = len(codes) / MIN_ROWS_PER_CLASS
        limit = limit if is_named or is_text else min(limit, MAX_SUGGESTED_CLASSES)
        is_filled = column.is_filled.mean() > 0.5 or needs_forward_fill(codes)
        if 1 < len(classes) <= limit and is_filled and not any(map(DATE_PATTERN.match, classes)):
            # Codes in sorted runs are more likely to be classes than a rating is.
            run_count = 0 if is_text else int(np.count_nonzero(np.diff(codes)))
            ranks[name] = (is_named, is_text, len(classes) <= MAX_SUGGESTED_CLASSES, -run_count)
    return max(ranks, key=ranks.__getitem__, default=None)
