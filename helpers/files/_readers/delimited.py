"""Delimited text: infer the layout from the first lines, and let pandas parse the rows."""

import csv
import io
import re
import warnings
from collections.abc import Collection
from itertools import zip_longest

import numpy as np
import pandas as pd

from ..._validation import Array, DataError
from .._arguments import ReadOptions
from .._header_detection import SAMPLE_ROWS, Grid, HeaderLayout, detect_header, get_usual_width
from .._limits import check_column_count
from .._numbers import MISSING_MARKERS, find_decimal_mark, is_number
from .._table import MAX_TRANSPOSED_ROWS, Column, StoredTable, Table
from .._table_detection import build_table, describe_comments, read_either_orientation
from .separator import detect_separator, split_lines

SAMPLE_CHARACTERS = 100_000
MIN_SAMPLE_ROWS = 16
# A column with this many distinct values, or this share of them, is not a label.
MANY_VALUES = 100
MANY_VALUES_SHARE = 0.75
MIN_MEASUREMENT_VALUES = 8
# The first alternative consumes a quoted cell, which may contain a line that starts with #.
COMMENT_PATTERN = re.compile(r'(?<![^\n,;\t])"[^"]*"(?![^\n,;\t])|^[ \t]*([#%].*)', re.MULTILINE)
SPREADSHEET_ERROR_PATTERN = re.compile(r"#(N/A|[A-Z/0]+[!?])")
INTEGER_LINES_PATTERN = re.compile(r"(?:(?:-?[1-9]\d*|0)\n)*")


def read_delimited(text: str, options: ReadOptions) -> StoredTable:
    text, comments = (text, {}) if options.all_rows else _remove_comments(text)
    if (
        not options.separator
        and ";" in text
        and not re.search(r";(?![ \t]*$)|,\d", text, re.MULTILINE)
    ):
        text = text.replace(";", "")  # MATLAB's row terminator, unless commas may mark decimals
    separator = options.separator or detect_separator(_get_sample_lines(text))
    try:
        text = _replace_ditto_quotes(text, separator)
        is_aligned = separator == " "
        if separator == "\t" and _has_aligning_tabs(text):
            text = re.sub(r"(?m)^\t+|(?<=\t)\t+", "", text)
            is_aligned = True
        sample = split_lines(_get_sample_lines(text), separator)

        def read_upright() -> Table:
            layout = _detect_layout(sample, comments, separator, options)
            return _read_rows(text, sample, layout, separator, is_aligned, options)

        if not options.transpose and sum(map(any, sample)) > MAX_TRANSPOSED_ROWS:
            return read_upright()
        grid = split_lines(text.split("\n"), separator)
        return read_either_orientation(grid, read_upright, options, separator)
    except csv.Error as error:
        raise DataError(
            f"A quotation mark is never closed, or a cell is too long ({error})."
        ) from None


def _get_sample_lines(text: str) -> list[str]:
    lines: list[str] = []
    start = 0
    while start < len(text) and len(lines) < SAMPLE_ROWS:
        if start > SAMPLE_CHARACTERS and sum(map(bool, lines)) >= MIN_SAMPLE_ROWS:
            break
        end = text.find("\n", start) % (len(text) + 1)  # -1 becomes len(text)
        lines.append(text[start:end])
        start = end + 1
    return lines


def _remove_comments(text: str) -> tuple[str, dict[int, str]]:
    """Return the text with its comment lines emptied, and those lines by index."""
    if not (("#" in text or "%" in text) and re.search(r"\n[ \t]*[#%]", "\n" + text)):
        return text, {}
    lines = [line.strip() for line in _get_sample_lines(text)]
    first_cells = {re.split(r"[,;|\s]", line, maxsplit=1)[0] for line in lines}
    starts_with_numbers = any(map(is_number, first_cells))
    has_later_numbers = any(re.search(r"[,;|\s][-.]?\d", line) for line in lines[-9:])

    def replace_comment(match: re.Match[str]) -> str:
        """Keep a row with a label such as "#1", but not a row that was commented out."""
        first, *others = re.split(r"[,;|\s]+", (match[1] or "").strip())
        has_numbers = any(is_number(cell.strip('"')) for cell in others)
        is_row = has_numbers if has_later_numbers else not others
        is_label = first.strip("#%") and first[1:] not in first_cells and not starts_with_numbers
        is_data = SPREADSHEET_ERROR_PATTERN.fullmatch(first) or (is_row and is_label)
        return match[0] if not match[1] or is_data else ""

    result = COMMENT_PATTERN.sub(replace_comment, text)
    pairs = enumerate(zip(text.split("\n"), result.split("\n"), strict=True))
    return result, {index: before for index, (before, after) in pairs if before != after}


def _replace_ditto_quotes(text: str, separator: str) -> str:
    """A cell that is a single quotation mark is a ditto mark, but would open a quoted cell."""
    boundary = r"\s" if separator == " " else re.escape(separator) + r"\n"
    pattern = re.compile(f'"(?<![^{boundary}]")(?![^{boundary}])')
    if '"' not in text or not pattern.search(text):
        return text
    pairs = ((line, pattern.sub("〃", line)) for line in text.split("\n"))
    return "\n".join(line if '"' in replaced else replaced for line, replaced in pairs)


def _has_aligning_tabs(text: str) -> bool:
    """Whether the data rows have equally many values, but different numbers of tabs."""
    rows = split_lines(_get_sample_lines(text), "\t")
    value_counts = {sum(map(bool, cells)) for cells in rows if any(map(is_number, cells))}
    widths = {len(cells) for cells in rows if sum(map(bool, cells)) in value_counts}
    return len(value_counts) == 1 and len(widths) > 1


def _detect_layout(
    sample: Grid, comments: dict[int, str], separator: str, options: ReadOptions
) -> HeaderLayout:
    """Detect the header, which may be in a comment line."""
    comment_count = len(comments)
    if options.header and options.header - 1 in comments and options.header <= len(sample):
        sample = sample.copy()
        sample[options.header - 1] = _split_comment(comments[options.header - 1], separator)
        comment_count -= 1
    layout = detect_header(sample, options, is_spaced=separator == " ")
    if not layout.names and options.header is None and layout.data_start - 1 in comments:
        width = get_usual_width([cells for cells in sample[layout.data_start :] if any(cells)])
        names = _split_comment(comments[layout.data_start - 1], separator, width)
        if len(names) == width and not all(map(is_number, names)):
            layout.names = names
            comment_count -= 1
    if comment_count:
        layout.left_out.append(describe_comments(comment_count))
    return layout


def _split_comment(line: str, separator: str, width: int | None = None) -> list[str]:
    """numpy.savetxt writes "# " before the names, but "% fat" and "# of eggs" are names."""
    [cells] = split_lines([line], separator)
    if len(cells) <= (width or len(cells)) and re.match(r"%|#( of |$)", cells[0]):
        return cells
    return split_lines([line.lstrip(" \t#%")], separator)[0]


def _read_rows(
    text: str,
    sample: Grid,
    layout: HeaderLayout,
    separator: str,
    is_aligned: bool,
    options: ReadOptions,
) -> Table:
    body = [cells for cells in sample[layout.data_start :] if any(cells)]
    width = max(len(layout.names), get_usual_width(body))
    check_column_count(max(width, *map(len, body)))
    samples = list(zip_longest(*body, [""] * width, fillvalue=""))
    content = text.encode()
    offset = 0
    for _ in range(layout.data_start):  # `skiprows` would misread an unmatched quote in a title
        offset = content.index(b"\n", offset) + 1
    columns = _parse_columns(content[offset:], samples, separator, layout.data_start, options)

    invalid = {i for extra in columns[width:] for i in np.flatnonzero(extra.is_filled).tolist()}
    if is_aligned and not columns[width - 1].is_filled.all():
        # Without a fixed separator, the position of an absent value is unknown.
        lines = text.split("\n")[layout.data_start :]
        for index in np.flatnonzero(~columns[width - 1].is_filled).tolist():
            cells = split_lines([lines[index].strip()], separator)[0]
            if len(cells) < width and any(map(is_number, cells)):
                invalid.add(index)
    if invalid:
        raise DataError(
            f"Row {min(invalid) + layout.data_start + 1} does not have {width} values like the "
            "others. Remove a stray separator, quote text that contains one, and write NA for a "
            "missing value."
        )
    return build_table(columns, layout, options, separator)


def _parse_columns(
    content: bytes,
    samples: list[tuple[str, ...]],
    separator: str,
    row_offset: int,
    options: ReadOptions,
) -> list[Column]:
    """Keep columns as text, except measurements, which pandas converts much faster."""
    marks = {index: _find_measurement_mark(cells) for index, cells in enumerate(samples)}
    proven = [mark for mark in marks.values() if mark]
    decimal = options.decimal or max(".,", key=proven.count)
    converted = {index for index, mark in marks.items() if mark in ("", decimal)}
    while True:
        # A marker that the sample lacks leaves its column as text, which is slower but equivalent.
        markers = [
            list(MISSING_MARKERS.intersection(["", *cells])) if index in converted else [""]
            for index, cells in enumerate(samples)
        ]
        arrays = _run_parser(content, markers, converted, separator, decimal, row_offset)
        # Integers in the sample prove no decimal mark, so a later 1.050 must remain text.
        unproven = {j for j in converted if not marks[j] and arrays[j].dtype.kind not in "iu"}
        if not unproven:
            break
        converted -= unproven
    return [
        Column(array, decimal if index in converted and marks[index] else "")
        for index, array in enumerate(arrays)
    ]


def _find_measurement_mark(cells: tuple[str, ...]) -> str | None:
    """Return the column's decimal mark, "" for integers, or None if its spelling may matter."""
    values = set(cells) - MISSING_MARKERS
    if len(values) < max(MIN_MEASUREMENT_VALUES, min(MANY_VALUES, MANY_VALUES_SHARE * len(cells))):
        return None
    lines = "\n".join(values) + "\n"
    return "" if INTEGER_LINES_PATTERN.fullmatch(lines) else find_decimal_mark(lines) or None


def _run_parser(
    content: bytes,
    missing_markers: list[list[str]],
    converted: Collection[int],
    separator: str,
    decimal: str,
    row_offset: int,
) -> list[Array]:
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = pd.read_csv(
                io.BytesIO(content),
                sep=r"\s+" if separator == " " else separator,
                names=range(len(missing_markers)),
                dtype={j: object for j in range(len(missing_markers)) if j not in converted},
                decimal=decimal,
                na_values=dict(enumerate(missing_markers)),
                keep_default_na=False,
                skip_blank_lines=False,  # so that row indices match the file
                skipinitialspace=b" " in content,
            )
    except pd.errors.ParserError as error:
        match = re.search(r"(?:line|row) (\d+)", str(error))
        if match is None:
            raise DataError(f"The rows cannot be parsed ({error}).") from None
        row = row_offset + int(match[1])
        if "EOF inside string" in str(error):
            raise DataError(f"A quotation mark in row {row + 1} is never closed.") from None
        raise DataError(f"The table has too many values in row {row}. Correct that row.") from None
    return [
        series.to_numpy(None if series.dtype.kind in "iuf" else object)
        for _, series in frame.items()
    ]
