"""Find columns by name or index, match two tables' columns, and read columns as numbers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import islice

import numpy as np

from .._validation import Array, DataError
from ._arguments import AmbiguityError, ColumnKey
from ._dataset import format_truncated_list
from ._numbers import AMBIGUOUS_NUMBER_PATTERN, normalize_whitespace, parse_numbers
from ._table import Table, is_likely_transposed

MAX_LISTED_COLUMNS = 40
MIN_NAME_SIMILARITY = 0.25


def _make_key(name: str) -> str:
    return normalize_whitespace(name).casefold()


def match_names(names: Iterable[str], available: Sequence[str]) -> dict[str, str]:
    """Map each name to itself, or to the only available name that differs in case or spaces."""
    exact = set(available)
    similar = defaultdict(list)
    for name in available:
        similar[_make_key(name)].append(name)
    names = list(names)
    claimed = exact.intersection(names)
    matches = {}
    for name in names:
        candidates = [name] if name in exact else similar[_make_key(name)]
        if len(candidates) == 1 and (name in exact or candidates[0] not in claimed):
            matches[name] = candidates[0]
    return matches


def match_columns(
    layouts: Sequence[list[str]], available: list[str], are_named: bool
) -> tuple[dict[str, str], bool]:
    """Match training columns to `available`: by name if they share one, and otherwise by position.

    `layouts` lists all training columns, followed by any subsets that `available` may consist of.
    Return the matches, and whether they are by position.
    """
    if are_named and (matches := match_names(layouts[0], available)):
        return matches, False
    fitting = {tuple(layout) for layout in layouts if len(layout) == len(available)}
    if len(fitting) != 1:
        return {}, True
    matches = dict(zip(fitting.pop(), available, strict=True))
    return {} if are_named and _suggests_other_order(matches) else matches, True


def _suggests_other_order(matches: dict[str, str]) -> bool:
    """Whether one of the first names is most similar to the name at another position."""
    pairs = [(_make_key(a), _make_key(b)) for a, b in islice(matches.items(), MAX_LISTED_COLUMNS)]
    for name, match in pairs:
        similarities = {other: SequenceMatcher(None, name, other).ratio() for _, other in pairs}
        if max(similarities.values()) > max(similarities[match], MIN_NAME_SIMILARITY):
            return True
    return False


def find_columns(table: Table, keys: Iterable[ColumnKey], argument: str) -> list[str]:
    """Resolve names and indices. The name of a matrix stands for all its columns."""
    names = table.columns
    keys = list(keys)
    matches = match_names([key for key in keys if isinstance(key, str)], names)
    columns = []
    for key in keys:
        is_index = isinstance(key, int | np.integer) and -len(names) <= key < len(names)
        if table.has_integer_names and str(key) in table.data:
            if is_index and names[int(key)] != str(key):
                raise DataError(
                    f"`{argument}` has {key}, which is the name of one column and the index of "
                    f"another. Pass '{key}' for that name, or '{names[int(key)]}' for that index."
                )
            columns.append(str(key))
        elif is_index:
            columns.append(names[int(key)])
        elif key in matches:
            columns.append(matches[str(key)])
        elif matrix := [n for n in names if _is_matrix_column(table, n, str(key))]:
            columns += matrix
        else:
            may_be_transposed = not table.has_header and is_likely_transposed(table.shape)
            raise DataError(
                f"`{argument}` has {key!r}, which is not a column of {table.name}. Pass an index "
                f"from 0 to {len(names) - 1}, or one of: "
                f"{format_truncated_list(names, MAX_LISTED_COLUMNS)}."
                + (" If each column is a point, pass transpose=True." if may_be_transposed else "")
                + "".join(f" Guessed: {guess}." for guess in table.guesses)
            )
    return list(dict.fromkeys(columns))


def _is_matrix_column(table: Table, column: str, matrix: str) -> bool:
    prefix, _, index = column.rpartition(" ")
    return not table.has_header and index.isdecimal() and _make_key(prefix) == _make_key(matrix)


def find_column(table: Table, key: ColumnKey, argument: str) -> str:
    first, *others = find_columns(table, [key], argument)
    if others:
        raise DataError(f"`{argument}` must be one column, such as '{first}'; '{key}' is a matrix.")
    return first


def read_numbers(table: Table, names: list[str]) -> tuple[list[Array], list[str]]:
    """Return the columns as floats, with NaN for a missing value, and the guesses that were made.

    Only these columns are evidence for the decimal mark.
    """
    proven = find_proven_marks(table, names)
    results = [read_column(table, name, proven) for name in names]
    has_comma = not table.options.decimal and any(decimal == "," for _, decimal in results)
    guesses = ["',' marks decimals (or use decimal=)"] if has_comma else []
    units = {name: table.data[name].quantities[1] for name in names}
    guesses += [f"the unit of '{name}' is {unit}" for name, unit in units.items() if unit]
    return [values for values, _ in results], guesses


def find_proven_marks(table: Table, names: list[str]) -> set[str]:
    return {table.data[name].proven_decimal for name in names} - {""}


def read_column(table: Table, name: str, proven: set[str]) -> tuple[Array, str]:
    """Return a column's numbers and its decimal mark. `proven` has the other columns' marks."""
    column = table.data[name]
    decimal = table.options.decimal or column.proven_decimal or _infer_decimal(table, name, proven)
    values = column.to_numbers(decimal)
    if table.options.missing:
        markers = list(map(str, table.options.missing))
        codes = parse_numbers(markers, ".")
        is_missing = column.match_texts(markers) | np.isin(values, codes[np.isfinite(codes)])
        values = np.where(is_missing, np.nan, values)
    if np.isinf(values).any():
        raise _make_cell_error(table, name, int(np.isinf(values).argmax()), decimal)
    return values, decimal


def _infer_decimal(table: Table, name: str, proven: set[str]) -> str:
    """Choose the mark of a column that does not prove its own, such as one with only 1.250."""
    lines = "\n".join(table.data[name].quantities[0])
    numbers = AMBIGUOUS_NUMBER_PATTERN.findall(lines)
    if not numbers:
        return "."
    if len(proven) == 1:
        return next(iter(proven))
    usual = "," if table.separator == ";" else "."
    has_hundreds = table.separator != "," and re.search(r"(?m)^\d{3}$", lines)
    doubtful = [text for text in numbers if proven or has_hundreds or usual not in text]
    if doubtful:
        raise AmbiguityError(
            f"In column '{name}' of {table.name}, the mark in '{doubtful[0]}' could be for "
            'decimals or thousands. Pass the decimal mark: decimal="." or decimal=",".',
            "decimal",
            {"The decimal mark is a point": ".", "The decimal mark is a comma": ","},
        )
    return usual


def _make_cell_error(table: Table, name: str, index: int, decimal: str) -> DataError:
    row = table.rows[index]
    may_be_header = index == 0 and not table.has_header and table.separator
    return DataError(
        f"Column '{name}' has '{table.data[name].cells[index]}' in row {row} of {table.name}, "
        f"which is not a finite number (written like 1234{decimal}5). Correct or empty that cell, "
        "or omit the column from `features`."
        + (f" If that row holds names, pass header={row}." if may_be_header else "")
    )
