"""Recognize and parse numbers in text, with either decimal mark."""

import re

import numpy as np

from .._validation import Array

MISSING_MARKERS = frozenset(
    {"", "?", "NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>"}
)
# Lower case. The additional markers are valid labels, so they are missing only among numbers.
MISSING_NUMBER_MARKERS = frozenset(
    {*map(str.lower, MISSING_MARKERS), "-", "–", "—", "--", ".", "none"}
)
BOOLEAN_VALUES = {"true": 1.0, "false": 0.0}
THOUSANDS_MARKS = {".": ",", ",": "."}  # by decimal mark

# Format with the decimal mark and the thousands mark.
PLAIN_TEMPLATE = r"[-+−]?(?:\d+(?:[{0}]\d*)?|[{0}]\d+)(?:[eE][-+−]?\d+)?"
GROUPED_TEMPLATE = r"[-+−]?[1-9]\d{{0,2}}(?:[{1} '’]\d{{3}})+(?:[{0}]\d*)?"
PROOF_TEMPLATE = (
    r"(?m)^[-+−]?(?:(?![1-9]\d{{0,2}}[{0}]\d{{3}}$)[\d{1} '’]*[{0}]\d+(?:[eE][-+−]?\d+)?"
    r"|[1-9]\d{{0,2}}(?:[{1}]\d{{3}}){{2,}})$"
)
UNIT_SYMBOLS = r"[kcmµμn]?(?:m|g|s|l|L|Hz|V|mol)[²³23]?(?:/\w+)?|min|%|°[CF]?|[$€£]"
# Includes amounts and limits such as $5 and <0.01, so that they are reported instead of skipped.
NUMBER_PATTERN = re.compile(
    rf"[$€£<>≤≥]? ?(?:{PLAIN_TEMPLATE.format('.,')}|{GROUPED_TEMPLATE.format('.,', '.,')})"
    r" ?[%€$]?|[-+]?[iI]nf"
)
AMBIGUOUS_NUMBER_PATTERN = re.compile(r"(?m)^[-+−]?[1-9]\d{0,2}[.,]\d{3}$")  # 1.05 or 1050
# Letters need a space before them, because 20s and 5mg are usually categories.
QUANTITY_PATTERN = re.compile(rf"([$€£]?) ?([-+−]?[\d.,]*\d)(?!\w) ?({UNIT_SYMBOLS}|)")
PROOF_PATTERNS = {
    marks[0]: re.compile(PROOF_TEMPLATE.format(*marks)) for marks in THOUSANDS_MARKS.items()
}


def is_number(text: str) -> bool:
    return text.isdecimal() or NUMBER_PATTERN.fullmatch(text) is not None


def is_quantity(text: str) -> bool:
    """Whether `text` is a number, with or without a unit."""
    return is_number(text) or bool(split_unit([text])[1])


def is_missing_number(text: str) -> bool:
    return text.lower() in MISSING_NUMBER_MARKERS


def normalize_whitespace(cell: object) -> str:
    return " ".join(str(cell).split())


def split_unit(texts: list[str]) -> tuple[list[str], str]:
    """Remove a unit that all numbers share, as in "39.1 mm". Return the texts and the unit."""
    numbers = []
    units = set()
    for text in texts:
        match = QUANTITY_PATTERN.fullmatch(text)
        if match is None and is_missing_number(text):
            numbers.append(text)
            continue
        unit = match[1] + match[3] if match else ""
        units.add(unit)
        if match is None or not unit or len(units) > 1:
            return texts, ""
        numbers.append(match[2])
    return numbers, "".join(units)


def find_decimal_mark(lines: str) -> str:
    """Return the mark of most numbers that have only one reading, or "". One cell per line."""
    marks = [mark for mark, pattern in PROOF_PATTERNS.items() if _may_prove(lines, mark, pattern)]
    if len(marks) < 2:
        return "".join(marks)
    return max(marks, key=lambda mark: len(PROOF_PATTERNS[mark].findall(lines)))


def _may_prove(lines: str, mark: str, pattern: re.Pattern[str]) -> bool:
    # The substring tests are much faster than a failing search.
    has_mark = mark in lines or re.search(rf"\{THOUSANDS_MARKS[mark]}\d\d\d[.,]", lines)
    return bool(has_mark and pattern.search(lines))


def parse_numbers(texts: list[str], decimal: str) -> Array:
    """Return each text's value: NaN if it is a missing marker, and infinity if it is invalid."""
    lines = "\n".join(texts)
    if texts and not re.search(rf"[^-+0-9{decimal}eE\n]", lines):
        try:
            return np.array(lines.replace(decimal, ".").split("\n"), dtype=float)
        except ValueError:
            pass  # The general path identifies the invalid text.
    thousands = THOUSANDS_MARKS[decimal]
    valid = set(filter(re.compile(PLAIN_TEMPLATE.format(decimal)).fullmatch, texts))
    grouped = set(filter(re.compile(GROUPED_TEMPLATE.format(decimal, thousands)).fullmatch, texts))
    ambiguous = set(filter(AMBIGUOUS_NUMBER_PATTERN.fullmatch, grouped - valid))
    # A single 1,234 among decimals, or any among numbers like 1.234, may be a mistyped mark.
    precisions = {len(text.partition(decimal)[2]) for text in valid} - {0}
    if precisions and (len(ambiguous) == 1 or 3 in precisions):
        grouped -= ambiguous
    translation = str.maketrans(f"−{decimal}", "-.", f"{thousands} '’")
    values = {text: float(text.translate(translation)) for text in valid | grouped}
    return np.array(
        [values.get(text, np.nan if is_missing_number(text) else np.inf) for text in texts]
    )
