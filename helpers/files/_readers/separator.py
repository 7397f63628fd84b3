"""Split lines into cells, and detect the separator."""

import csv
import re
from functools import partial
from itertools import chain, islice

from .._arguments import AmbiguityError
from .._header_detection import Grid, get_usual_width
from .._numbers import is_number, is_quantity

SINGLE_COLUMN = "\x1f"  # a separator that never occurs
SEPARATORS = ("\t", ";", ",", "|", SINGLE_COLUMN, " ")  # the earlier one wins a tie
SCORED_LINES = 60
SCORED_CELLS = 2000


def split_lines(lines: list[str], separator: str) -> Grid:
    """Return one row per line. The separator " " means any run of spaces and tabs."""
    if separator == " ":  # Unlike the csv module, this tolerates an unmatched quote in a title.
        return [[c.strip('"') for c in re.findall(r'"[^"]*"|[^ \t]+', line)] for line in lines]
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    rows: Grid = []
    for cells in reader:
        is_excel_directive = lines[len(rows)].startswith("sep=")
        rows.append([] if is_excel_directive else [" ".join(cell.split()) for cell in cells])
        rows += [[]] * (reader.line_num - len(rows))  # a quoted cell can span lines
    return rows


def detect_separator(lines: list[str]) -> str:
    text = "".join(lines).replace("\t", "\t ") + SINGLE_COLUMN
    candidates = [separator for separator in SEPARATORS if separator in text]
    separator = max(candidates, key=partial(_score_separator, lines))
    if separator == "\t" and _mixes_tabs_and_spaces(lines):
        return " "
    return _resolve_comma(lines) if separator == "," else separator


def _score_separator(lines: list[str], separator: str) -> float:
    """Score how well `separator` splits the last lines into equally long rows of numbers."""
    try:
        rows = [cells for cells in split_lines(lines, separator) if any(cells)][-SCORED_LINES:]
    except csv.Error:  # a cell exceeds the csv module's size limit
        return -1
    width = get_usual_width(rows) if rows else 0
    if not rows or (width == 1) != (separator == SINGLE_COLUMN):
        return -1
    rows = rows[len(rows) // 3 :]
    full_rows = [cells for cells in rows if len(cells) == width]
    regularity = len(full_rows) / len(rows)
    cells = list(islice(filter(None, chain.from_iterable(full_rows)), SCORED_CELLS))
    numeric_share = sum(map(is_quantity, cells)) / len(cells)
    if separator == " " and any(re.search(r"[;|]|,(?!\d)|(?<!\d),", cell) for cell in cells):
        numeric_share /= 4  # Spaces also split text, so another separator takes precedence.
    # Tabs, semicolons and bars seldom occur by accident; commas are also decimal marks.
    bonus = {" ": 0, SINGLE_COLUMN: 0, ",": 0.01}.get(separator, 1)
    return regularity * (numeric_share + bonus)


def _mixes_tabs_and_spaces(lines: list[str]) -> bool:
    """Whether tabs leave numbers unsplit, while any whitespace gives equally long rows."""
    lines = [line for line in lines if "\t" in line]
    if len({len(cells) for cells in split_lines(lines, " ")} - {0}) > 1:
        return False
    rows = split_lines(lines, "\t")
    cells = (cell for row in rows for cell in row if " " in cell and not is_number(cell))
    return len(set(map(len, rows))) > 1 or any(is_number(cell.split()[0]) for cell in cells)


def _resolve_comma(lines: list[str]) -> str:
    """A line such as 3,14 is one number or two. Only a header or other lines can decide."""
    rows = [line.strip() for line in lines if line.strip()]
    start = next((i for i, row in enumerate(rows) if is_number(row.partition(",")[0])), 0)
    rows = rows[max(start - 1, 0) :]
    pairs = [row for row in rows if "," in row]
    is_numbered = len(pairs) > 2 and all(row.startswith(f"{i},") for i, row in enumerate(pairs, 1))
    if is_numbered or not all(re.fullmatch(r"-?\d+,\d+", row) for row in pairs):
        return ","
    if len(pairs) < len(rows):
        return SINGLE_COLUMN
    if set(pairs) <= {"0,1", "1,0"}:  # one-hot rows
        return ","
    raise AmbiguityError(
        f"'{pairs[0]}' could be two integers, or one number with a decimal comma. Add a header "
        'line, or pass separator="," for two columns or separator=";" for one.',
        "separator",
        {"Two columns of integers": ",", "One column with decimal commas": ";"},
    )
