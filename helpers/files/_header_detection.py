"""Find the header and the first data row in the first rows of a grid."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from .._validation import Array, DataError
from ._arguments import AmbiguityError, ReadOptions
from ._dataset import format_count, format_truncated_list
from ._numbers import UNIT_SYMBOLS, is_missing_number, is_number, is_quantity

Grid = list[list[str]]

SAMPLE_ROWS = 400  # the layout is inferred from at most this many rows
ROW_NAMES = "row names"
UNIT_PATTERN = re.compile(rf"-?|\(.*\)|\[.*\]|{UNIT_SYMBOLS}|mmHg|k?Pa|ppm")
MISTYPED_NUMBER_PATTERN = re.compile(r"[-+.]?\d[\d.,]+\w?[\d.,]*")
SIMPLE_NUMBER_PATTERN = re.compile(r"-?\d*[.,]?\d+([eE][-+]?\d+)?")
MAX_HEADER_CHANCE = 1e-3  # that a data row is as regular as a numeric header
MAX_TEXT_HEADER_CHANCE = 0.1  # that a data row of text has only unique values
MIN_ROWS_FOR_RANGE = 4


@dataclass
class HeaderLayout:
    names: list[str]  # empty if there is no header
    data_start: int  # the index of the first data row in the grid
    left_out: list[str] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)
    ambiguity: AmbiguityError | None = None


def detect_header(grid: Grid, options: ReadOptions, is_spaced: bool = False) -> HeaderLayout:
    """`is_spaced` means that the cells were split at whitespace, as any title then was too."""
    row_indices = [index for index, cells in enumerate(grid) if any(cells)]
    rows = [grid[index] for index in row_indices]
    if not rows:
        raise DataError("The file is empty. Save the table in it again.")
    if options.header and options.header - 1 not in row_indices:
        raise DataError(f"`header` is {options.header}, but that row is empty. Rows count from 1.")
    if options.header:
        header = row_indices.index(options.header - 1)
        start = header + 1
        if start + 1 < len(rows) and _is_unit_row(rows[start], rows[start + 1]):
            start += 1
    else:
        start = _find_first_data_row(rows)
        header = _find_header_row(rows[:start], row_indices, is_spaced)
    if options.header == 0 and start and len(rows[header]) == get_usual_width(rows):
        start = header if all(rows[header]) else start
    if start == len(rows):
        raise DataError(
            "The file has a header and no rows of data. If it is one row of labels, pass "
            "transpose=True and its `separator`."
        )

    layout = HeaderLayout([], 0)
    if start and options.header != 0:
        layout.names = _read_names(rows[header], rows[start:], row_indices[header] + 1, is_spaced)
    if not layout.names and options.header is None:
        is_header = _is_numeric_header(rows[start:])
        if is_header is None:
            layout.ambiguity = _make_header_error(row_indices[start] + 1, rows[start])
        elif is_header:
            header = start
            start += 1
            layout.names = _name_first_column(rows[header], rows[start:])
    if layout.names and options.header is None:
        row_number = row_indices[header] + 1
        if _is_text_header_doubtful(layout.names, rows[start:]):
            layout.ambiguity = _make_header_error(row_number, layout.names)
        if any(map(is_number, layout.names)) or not any(map(is_number, rows[start])):
            layout.guesses.append(f"row {row_number} holds names (header=0 reads it as data)")
        elif header + 1 < start:
            layout.guesses.append(f"row {row_number} holds the names (or use header=)")
    if skipped_count := start - bool(layout.names):
        layout.left_out.append(f"{format_count(skipped_count, 'line')} of text above the data")
    layout.data_start = row_indices[start]
    return layout


def get_usual_width(rows: Grid) -> int:
    """Return the commonest length of the later rows, which are unlikely to be titles."""
    return Counter(map(len, reversed(rows[len(rows) // 3 :]))).most_common(1)[0][0]


def _find_first_data_row(rows: Grid) -> int:
    """Return the first row that has numbers and labels in the same columns as the later rows."""
    width = get_usual_width(rows)
    full_rows = [index for index, cells in enumerate(rows) if len(cells) == width]
    columns = list(zip(*(rows[index] for index in full_rows), strict=True))
    is_numeric = [_is_mostly_numeric(cells[len(cells) // 3 :]) for cells in columns]

    def score_data_row(cells: list[str]) -> float:
        votes = []
        for cell, column, expects_number in zip(cells, columns, is_numeric, strict=False):
            if expects_number and not is_missing_number(cell):
                # A mistyped number counts as data, so that it is reported instead of skipped.
                votes.append(is_number(cell) or bool(MISTYPED_NUMBER_PATTERN.fullmatch(cell)))
            elif cell and (is_missing_number(cell) or column.count(cell) > 1):
                votes.append(True)
        return sum(votes) / max(len(votes), 1)

    if not any(is_numeric):  # The first full row is a header, unless its values recur.
        fullest = max(full_rows, key=lambda index: sum(map(bool, rows[index])))
        return fullest if score_data_row(rows[fullest]) else fullest + 1
    candidates = (k for k in full_rows if sum(map(is_number, rows[k])) > sum(is_numeric) / 4)
    start = next((k for k in candidates if score_data_row(rows[k]) > 0.5), len(rows))
    while 0 < start < len(rows) and score_data_row(rows[start - 1]) >= 0.5:
        if start > 1 and _is_unit_row(rows[start - 1], rows[start]):
            break
        start -= 1
    while start > 1 and _is_labelled_row(rows, start - 1):
        start -= 1  # It has text such as "n.d." for its numbers, which must be reported.
    return start


def _is_mostly_numeric(cells: tuple[str, ...]) -> bool:
    values = [cell for cell in cells if not is_missing_number(cell)]
    return 0 < len(values) <= 2 * sum(map(is_number, values))


def _is_unit_row(cells: list[str], data_row: list[str]) -> bool:
    """Whether `cells` has no number, and has units above most of the numbers in `data_row`."""
    above_numbers = [c for c, value in zip(cells, data_row, strict=False) if is_number(value)]
    units = [c for c in above_numbers if not is_missing_number(c) and UNIT_PATTERN.fullmatch(c)]
    return not any(map(is_number, cells)) and 0 < len(above_numbers) <= 2 * len(units)


def _is_labelled_row(rows: Grid, index: int) -> bool:
    """Whether a row follows a full row, and has a cell that recurs below it in its column."""
    above, cells, *below = rows[index - 1 :]
    if len(above) != len(cells) or sum(map(bool, above)) < sum(map(bool, cells)):
        return False
    pairs = (pair for row in below for pair in zip(cells, row, strict=False))
    return any(cell == other and not is_missing_number(cell) for cell, other in pairs)


def _is_text_header_doubtful(names: list[str], body: Grid) -> bool:
    """Whether a table has only text, and a data row could well be as unique as `names` is."""
    if any(is_quantity(cell) for row in body for cell in row):
        return False
    columns = zip(names, *(row for row in body if len(row) == len(names)), strict=True)
    unique_shares = [list(Counter(cells).values()).count(1) / len(cells) for cells in columns]
    return math.prod(unique_shares) > MAX_TEXT_HEADER_CHANCE


def _find_header_row(rows: Grid, row_indices: list[int], is_spaced: bool) -> int:
    """Of the rows above the data, return the last, or the one before it if the last has units."""
    last = len(rows) - 1
    if last < 1 or row_indices[last] - row_indices[last - 1] > 1:
        return last
    upper, lower = rows[-2:]
    names = [cell for cell in upper if cell]
    if len(upper) != len(lower) or len(names) < sum(map(bool, lower)) or any(map(is_number, names)):
        return last
    if is_spaced or len(names) <= 2:  # Here a title often has as many cells as the header.
        has_units = 2 * sum(bool(UNIT_PATTERN.fullmatch(cell)) for cell in lower) >= len(lower)
        return last - 1 if has_units else last
    # Repeated names in the upper row are group headings.
    return last - 1 if len(set(names)) == len(names) else last


def _is_numeric_header(rows: Grid) -> bool | None:
    """Whether the first row holds names such as 0, 1, 2 or years. None means undecidable."""
    first, *body = [cells for cells in rows if len(cells) == len(rows[0])]
    indices = [index for index, cell in enumerate(first) if SIMPLE_NUMBER_PATTERN.fullmatch(cell)]
    names = _parse_cells(first, indices)
    steps = np.diff(names)
    if len(body) < 2 or not indices or not (all(steps > 0) or all(steps < 0)):
        return False
    words = [(index, cell) for index, cell in enumerate(first) if cell and not is_number(cell)]
    if any(cells[index] == word for index, word in words for cells in body):
        return False
    values = np.array([_parse_cells(cells, indices) for cells in body])
    integer_counts = np.sum(values % 1 == 0, axis=0)
    low = np.fmin.reduce(values)
    high = np.fmax.reduce(values)
    spread = np.nan_to_num(high - low)
    distance = np.nan_to_num(np.maximum(low - names, names - high), nan=np.inf)
    if len(names) == 1:  # pandas names a single column 0
        is_unusual = 2 * integer_counts[0] < len(body) or distance[0] > spread[0]
        return None if first == ["0"] and is_unusual and values.all() else first == ["", "0"]
    if len(body) >= MIN_ROWS_FOR_RANGE and all(distance > 2 * spread) and spread.any():
        return True
    is_regular = not any(names % 1) and all(steps == steps[0])
    if not is_regular or (np.diff(values) == steps).all(axis=1).any():
        return False
    # The first value of a sorted column is extreme anyway, so it is no evidence.
    is_sorted = (np.diff(values, axis=0) > 0).all(axis=0) & (len(body) >= MIN_ROWS_FOR_RANGE)
    chances = np.where(is_sorted, 1, (integer_counts + 1) / (len(body) + 1) / (spread + 1))
    is_index = names[0] in (0, 1) and steps[0] == 1
    # Any two values start a regular sequence, unless it is the sequence of column indices.
    if np.prod(chances if is_index else chances[2:]) < MAX_HEADER_CHANCE and (
        is_index or len(names) > 3 or steps[0] == 1
    ):
        return True
    if names[0] != 0 or not is_index:  # Years are not far from the data, but are consecutive.
        return None if steps[0] == 1 and np.prod(chances[1:]) < MAX_HEADER_CHANCE else False
    if len(names) == 2:
        return None if not integer_counts.any() else False
    return True if any((distance > 0) & ~is_sorted) else None


def _parse_cells(cells: list[str], indices: list[int]) -> Array:
    texts = [cells[i] if SIMPLE_NUMBER_PATTERN.fullmatch(cells[i]) else "nan" for i in indices]
    return np.array([float(text.replace(",", ".")) for text in texts])


def _make_header_error(row_number: int, cells: list[str]) -> AmbiguityError:
    return AmbiguityError(
        f"Row {row_number} ({format_truncated_list(cells)}) could be the column names or data. "
        f"Pass header={row_number} for names, or header=0 for data.",
        "header",
        {f"Row {row_number} holds names": row_number, f"Row {row_number} is data": 0},
    )


def _read_names(cells: list[str], body: Grid, row_number: int, is_spaced: bool) -> list[str]:
    """Return the column names in the row above the data, or [] if that row is a title."""
    width = get_usual_width(body)
    fill_counts = Counter(j for row in body for j, cell in enumerate(row[:width]) if cell)
    min_count = max(fill_counts.values()) / 2
    used = sorted(j for j, count in fill_counts.items() if count > min_count)
    if len(cells) == used[-1] and all(cells) and _has_row_headings(body, len(cells)):
        return [ROW_NAMES if len({row[0] for row in body}) == len(body) else "", *cells]
    if is_spaced:
        return cells if len(cells) == width else []
    unnamed = [j for j in used if j >= len(cells) or not cells[j]]
    is_mostly_named = unnamed == used[:1] or len(used) > len(unnamed) + 1
    if not unnamed or (len(cells) > used[-1] and is_mostly_named and any(cells[j] for j in used)):
        return _name_first_column(cells, body, used[0])
    if sum(map(bool, cells)) > 1:
        raise DataError(
            f"Row {row_number} has {sum(map(bool, cells))} names but the rows below it have "
            f"{len(used)} values. Name every column, or start the row with # if it is a title; "
            "if commas also mark decimals, save with semicolons."
        )
    return []


def _has_row_headings(body: Grid, name_count: int) -> bool:
    """Whether the first column holds row names or classes, which R's header has no cell for."""
    cells = [row[0] for row in body]
    if name_count > 1 and not any(map(is_number, cells)):
        return True
    if any(re.search(r"\d[.,]\d|^-", cell) or is_missing_number(cell) for cell in cells):
        return False
    # Repeated integers are the unnamed classes only if the last column cannot be.
    return len(set(cells)) == len(cells) or (name_count > 1 and any("." in r[-1] for r in body))


def _name_first_column(names: list[str], body: Grid, first: int = 0) -> list[str]:
    """pandas and R leave their row index unnamed. Repeated text there is a label instead."""
    cells = [row[first] for row in body if len(row) > first]
    if names[first] or (len(set(cells)) < len(cells) and not all(map(str.isdecimal, cells))):
        return names
    return [*names[:first], ROW_NAMES, *names[first + 1 :]]
