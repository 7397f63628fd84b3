"""Build a table from a grid, without the notes and statistics beside it or below it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import zip_longest

import numpy as np

from .._validation import Array
from ._arguments import AmbiguityError, ReadOptions
from ._dataset import format_count, format_truncated_list
from ._header_detection import SAMPLE_ROWS, HeaderLayout, detect_header
from ._limits import check_column_count
from ._numbers import is_missing_number, is_number, is_quantity, normalize_whitespace
from ._summary_rows import find_summary_rows
from ._table import (
    Column,
    Matrix,
    StoredTable,
    Table,
    is_likely_transposed,
    make_column,
    make_unique_names,
)

CellGrid = Sequence[Sequence[object]]  # an empty cell is ""

DITTO_MARKS = frozenset(
    {"〃", '"', "''", "”", "“", "„", "»", '-"-', "-//-", "ditto", "Ditto", "do."}
)
MIN_BLOCK_HEIGHT = 0.9  # relative to the table; a shorter block of columns is a separate table
MAX_NOTE_ROWS = 50


def read_grid(grid: CellGrid, options: ReadOptions, separator: str = "") -> Table:
    """Return the table in a grid that is wholly in memory, such as a sheet."""
    check_column_count(len(grid[0]))
    sample = [[_format_cell(cell) for cell in row] for row in grid[:SAMPLE_ROWS]]
    layout = detect_header(sample, options)
    cells = np.array(grid[layout.data_start :], dtype=object)
    if not options.all_rows:
        comments = [i for i, row in enumerate(grid[layout.data_start :]) if _is_comment(row)]
        if comments:
            cells[comments] = ""
            layout.left_out.append(describe_comments(len(comments)))
    return build_table([make_column(column) for column in cells.T], layout, options, separator)


def _format_cell(cell: object) -> str:
    # A sheet returns 2019 as 2019.0, which would be a poor column name.
    return str(cell).removesuffix(".0") if isinstance(cell, float) else normalize_whitespace(cell)


def _is_comment(row: Sequence[object]) -> bool:
    is_marked = isinstance(row[0], str) and row[0].startswith(("# ", "% "))
    return is_marked and all(cell == "" for cell in row[1:])


def describe_comments(count: int) -> str:
    return f"{format_count(count, 'comment line')} (all_rows=True keeps them)"


def read_either_orientation(
    grid: CellGrid, read_upright: Callable[[], Table], options: ReadOptions, separator: str = ""
) -> StoredTable:
    """Apply `options.transpose`. Return a Matrix if the shape leaves the orientation open."""
    rows = [row for row in grid if any(cell != "" for cell in row)]

    @cache
    def to_table(is_transposed: bool) -> Table:
        if not is_transposed:
            return read_upright()
        return read_grid(list(zip_longest(*rows, fillvalue="")), options, separator)

    if not rows or options.transpose is not None:
        return to_table(bool(rows and options.transpose))
    if len({len(row) for row in rows}) == 1 and is_likely_transposed((len(rows), len(rows[0]))):
        texts = (str(cell) for row in rows for cell in row)
        if len(rows) == 1 or all(is_number(text) or is_missing_number(text) for text in texts):
            return Matrix(np.array(rows, dtype=object), to_table)
    return read_upright()


def build_table(
    columns: list[Column], layout: HeaderLayout, options: ReadOptions, separator: str = ""
) -> Table:
    """`columns` holds the cells from `layout.data_start` to the end of the grid."""
    header = dict(enumerate(layout.names))
    indices = _find_table_columns(columns, header, layout.left_out)
    names = make_unique_names([header.get(index, "") for index in indices])
    table = Table(
        data={name: columns[index] for name, index in zip(names, indices, strict=True)},
        rows=np.arange(len(columns[0].cells)) + layout.data_start + 1,
        options=options,
        left_out=layout.left_out,
        guesses=layout.guesses,
        separator=separator,
        has_header=bool(layout.names),
        ambiguity=layout.ambiguity,
    )
    is_filled = np.any([column.is_filled for column in table.data.values()], axis=0)
    table = table if is_filled.all() else table.take_rows(is_filled)
    return _fill_ditto_marks(remove_non_data_rows(table))


def _find_table_columns(
    columns: list[Column], header: dict[int, str], left_out: list[str]
) -> list[int]:
    """Skip empty columns, and any shorter table that an empty column separates from the main."""
    heights = np.array([_measure_height(column) for column in columns])
    used = np.array([index for index, height in enumerate(heights) if height or header.get(index)])
    indices = []
    for block in np.split(used, np.flatnonzero(np.diff(used) > 1) + 1):
        if heights[block].max() >= MIN_BLOCK_HEIGHT * heights.max():
            indices += block.tolist()
        else:
            left_out.append(f"{format_count(len(block), 'short column')} beside the table")
    return indices


def _measure_height(column: Column) -> int:
    """Count the filled cells, and the gaps between them unless the column is mostly gaps."""
    is_filled = column.is_filled
    filled_count = int(np.count_nonzero(is_filled))
    span = len(is_filled) - int(is_filled.argmax() + is_filled[::-1].argmax())
    return span if 2 * filled_count > span else filled_count


def remove_non_data_rows(table: Table) -> Table:
    """Remove footnotes and proven statistics. Doubtful rows set `table.ambiguity`."""
    if table.options.all_rows:
        return table
    notes, second_table = _find_rows_below_table(table)
    table = _remove_rows(table, notes, "text below the table")
    proven, doubtful = find_summary_rows(table)
    doubtful = sorted({*doubtful, *second_table} - {*proven, *notes})
    if table.options.all_rows is False:
        proven = sorted(proven + doubtful)
    elif doubtful:
        table.ambiguity = table.ambiguity or _make_rows_error(table.rows[doubtful])
    return _remove_rows(table, proven, "a total or another statistic")


def _remove_rows(table: Table, indices: list[int], reason: str) -> Table:
    if not indices:
        return table
    note = f"row {format_truncated_list(table.rows[indices])} ({reason}; all_rows=True keeps it)"
    table = table.take_rows(np.delete(np.arange(len(table.rows)), indices))
    return replace(table, left_out=[*table.left_out, note])


def _make_rows_error(row_numbers: Array) -> AmbiguityError:
    rows = f"row {format_truncated_list(row_numbers)}"
    return AmbiguityError(
        f"In the table, {rows} could be data, or a summary of the other rows. Pass "
        "all_rows=True to keep it, or all_rows=False to leave it out.",
        "all_rows",
        {f"Keep {rows}": True, f"Leave out {rows}": False},
    )


def _find_rows_below_table(table: Table) -> tuple[list[int], list[int]]:
    """Return the indices of the footnotes, and of a second table that has its own heading."""
    row_count = len(table.rows)
    if len(table.data) == 1:
        return [], []
    indices = range(max(row_count - MAX_NOTE_ROWS, 0), row_count)
    is_text = {index: _is_text_row(table, index) for index in indices}
    if all(is_text.values()) or not any(column.is_numeric for column in table.data.values()):
        return [], []
    end = row_count
    while is_text[end - 1]:
        end -= 1
    if table.rows.dtype.kind == "i":
        for index in range(indices.start + 1, end):
            if is_text[index] and table.rows[index] > table.rows[index - 1] + 1:
                return list(range(end, row_count)), list(range(index, end))
    return list(range(end, row_count)), []


def _is_text_row(table: Table, index: int) -> bool:
    """Whether a row has neither a number, nor a missing marker, nor a label of another row."""
    for column in table.data.values():
        if column.is_filled[index]:
            cell = column.cells[index]
            if not isinstance(cell, str) or is_quantity(cell.strip()) or is_missing_number(cell):
                return False
            if np.count_nonzero(column.factorized[0] == column.factorized[0][index]) > 1:
                return False
    return True


def _fill_ditto_marks(table: Table) -> Table:
    marks = DITTO_MARKS.difference(table.options.missing or ())
    for name, column in table.data.items():
        if not marks.isdisjoint(column.texts):
            sources = np.where(column.match_texts(marks), 0, np.arange(len(table.rows)))
            table.data[name] = column.take_rows(np.maximum.accumulate(sources))
            table.guesses.append(f"ditto marks in '{name}' repeat the cell above (or use missing=)")
    return table
