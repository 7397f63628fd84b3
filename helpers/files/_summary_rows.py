"""Find rows of totals, means and other statistics by recomputing them.

A row is removed only if it equals a statistic of the data, and a coincidence is improbable.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from .._validation import Array
from ._row_marks import RowMarks, find_row_marks
from ._table import Table

Statistic = Callable[[Array], float | np.floating]

FOOTER_ROWS = 12  # the last rows, which may be statistics even if nothing marks them
MAX_SEARCH_SIZE = 2_000_000  # marked rows times all rows; above this, only the footer is searched
MAX_DECIMALS = 9
STALE_SUM_TOLERANCE = 0.05
MIN_ROWS_FOR_PARTIAL_SUM = 4
PROOF_PROBABILITY = 1e-4  # of a coincidence
DOUBT_PROBABILITY = 0.05
MARKED_ROW_PROBABILITY = 0.1  # that an ordinary last row is marked
EXTRA_DECIMAL_PROBABILITY = 0.01  # that a data value has more decimals than all the others
SUMMARY_NAME_PROBABILITY = 0.001  # that it is marked by a name such as Mean
MAX_CELL_PROBABILITY = 0.2  # commoner values are too often correlated to multiply

MAIN_STATISTICS: list[Statistic] = [np.sum, np.mean]
EXTREMES: list[Statistic] = [np.min, np.max]
# These often equal a data value, so they prove nothing without other evidence.
OTHER_STATISTICS: list[Statistic] = [
    len,
    *EXTREMES,
    np.ptp,
    np.median,
    np.std,
    np.var,
    partial(np.std, ddof=1),
    partial(np.var, ddof=1),
    lambda values: np.std(values, ddof=1) / math.sqrt(len(values)),
    partial(np.quantile, q=0.25),
    partial(np.quantile, q=0.75),
]


@np.errstate(over="ignore", invalid="ignore")  # A statistic that overflows matches nothing.
def find_summary_rows(table: Table) -> tuple[list[int], list[int]]:
    """Return the indices of the rows that are proven to be statistics, and of doubtful rows."""
    row_count = len(table.rows)
    numbers = [c.to_numbers(table.options.decimal) for c in table.data.values() if c.is_numeric]
    if not numbers:
        return [], []
    footer = range(max(row_count - FOOTER_ROWS, 0), row_count)
    marks = find_row_marks(table, numbers, footer)
    subtotals = np.flatnonzero(marks.is_marked[: footer.start]).tolist()
    subtotals = subtotals if len(subtotals) * row_count <= MAX_SEARCH_SIZE else []

    proven: list[int] = []
    doubtful: list[int] = []
    for start in [*subtotals, *footer]:
        if proven and start <= proven[-1]:
            continue
        block, is_doubtful = _judge_block(numbers, start, marks, proven)
        if block:
            proven += block
            doubtful = []
        elif is_doubtful and not doubtful:
            doubtful = list(range(start, row_count))

    # A table may also start with its total, or with its shape.
    prior = SUMMARY_NAME_PROBABILITY if 0 in marks.named_rows else 1
    if not proven and _match_row(numbers, 0, slice(1, None), [np.sum]) * prior < PROOF_PROBABILITY:
        proven = [0]
    elif [values[0] for values in numbers] == [row_count - 1, len(numbers)]:
        doubtful = [0, *doubtful]
    return proven, doubtful


def _judge_block(
    numbers: list[Array], start: int, marks: RowMarks, proven: list[int]
) -> tuple[range, bool]:
    """Return the rows from `start` that are proven statistics, and whether the rest is doubtful."""
    is_marked = marks.is_marked
    row_count = len(is_marked)
    is_marked_footer = start >= row_count - FOOTER_ROWS and bool(is_marked[start:].all())
    groups = _list_row_groups(start, proven)
    statistics = OTHER_STATISTICS if is_marked_footer else EXTREMES
    probability, stop = min(_match_block(numbers, start, g, is_marked, statistics) for g in groups)
    if is_marked_footer:
        is_named = any(start <= index < stop for index in marks.named_rows)
        prior = SUMMARY_NAME_PROBABILITY if is_named else MARKED_ROW_PROBABILITY
        main = _match_best_row(numbers, range(start, row_count), groups)
        is_proven = probability * prior < PROOF_PROBABILITY and main < math.inf
        # An unknown statistic may precede or follow the known ones.
        is_beside_proof = main < PROOF_PROBABILITY or start - 1 in proven
        is_doubtful = probability < DOUBT_PROBABILITY or is_beside_proof
    elif is_marked[start] and stop < row_count:  # Each marked row is a chance to coincide.
        is_proven = probability * int(is_marked.sum()) < PROOF_PROBABILITY
        is_doubtful = False
    else:  # The first row needs its own proof: a data row may precede a real summary.
        first = _match_best_row(numbers, [start], groups) if stop > start else math.inf
        is_proven = stop == row_count and first < PROOF_PROBABILITY
        evidence = probability if stop == row_count else first
        may_be_named = marks.has_row_names and stop == row_count
        is_doubtful = evidence < (
            DOUBT_PROBABILITY if may_be_named else PROOF_PROBABILITY / FOOTER_ROWS
        )
    is_doubtful = is_doubtful or (
        start == row_count - 1 and _is_near_sum(numbers, start, groups[0])
    )
    return range(start, stop if is_proven else start), is_doubtful


def _list_row_groups(start: int, summary_rows: list[int]) -> list[slice | Array]:
    """Return the data rows that row `start` may summarize: all above it, or the latest group."""
    if not summary_rows:
        return [slice(start)]
    return [np.delete(np.arange(start), summary_rows), slice(summary_rows[-1] + 1, start)]


def _match_block(
    numbers: list[Array], start: int, rows: slice | Array, is_marked: Array, first: list[Statistic]
) -> tuple[float, int]:
    """Match consecutive rows to statistics of `rows`. `first` lists the others for row `start`.

    Return the probability of a coincidence, and the index at which the block ends: that of a row
    that does not match, or of an unmarked row after marked ones.
    """
    probability = 1.0
    stop = start
    while stop < len(is_marked) and is_marked[stop] >= is_marked[start]:
        match = _match_row(numbers, stop, rows, MAIN_STATISTICS)
        for statistic in OTHER_STATISTICS if stop > start else first:
            match = min(match, _match_row(numbers, stop, rows, [statistic]) * len(OTHER_STATISTICS))
        if match == math.inf:
            break
        probability *= min(match, 1)
        stop += 1
    return probability if stop > start else math.inf, stop


def _match_best_row(
    numbers: list[Array], indices: Iterable[int], groups: list[slice | Array]
) -> float:
    """Return the least probability with which one of these rows matches a sum or a mean."""
    return min(_match_row(numbers, i, rows, MAIN_STATISTICS) for i in indices for rows in groups)


def _match_row(
    numbers: list[Array], index: int, rows: slice | Array, statistics: list[Statistic]
) -> float:
    """Estimate the probability that a data row matches as well. Infinity means no match."""
    probabilities = []
    for value, values in _iterate_cells(numbers, index, rows):
        decimals = _count_decimals(value)
        # A whole unit of the last decimal, since the data may have been rounded as well.
        tolerance = max(10.0**-decimals if decimals else 0.5, abs(value) * 10.0**-MAX_DECIMALS)
        if len(values) < 2 or not any(
            abs(float(f(values)) - value) <= tolerance for f in statistics
        ):
            return math.inf
        probabilities.append(_estimate_cell_probability(value, values, tolerance))
    informative = [p for p in probabilities if p < MAX_CELL_PROBABILITY]
    return math.prod(informative) if probabilities else math.inf


def _is_near_sum(numbers: list[Array], index: int, rows: slice | Array) -> bool:
    """Whether at least half of the row's numbers are outliers close to their columns' sums.

    A total may be stale, have few terms, or stand beside a ratio.
    """
    are_near = [
        len(values) > 1
        and abs(value - values.sum()) <= STALE_SUM_TOLERANCE * abs(value)
        and abs(value) > np.abs(values).max()
        and _estimate_cell_probability(value, values, 0.5) < DOUBT_PROBABILITY
        for value, values in _iterate_cells(numbers, index, rows)
    ]
    required_count = len(are_near) / 2 if index >= MIN_ROWS_FOR_PARTIAL_SUM else len(are_near)
    return sum(are_near) >= required_count > 0


def _estimate_cell_probability(value: float, values: Array, tolerance: float) -> float:
    """Estimate the probability that a new data value is within `tolerance` of `value`."""
    if math.isclose(value, (values.min() + values.max()) / 2, abs_tol=10.0**-MAX_DECIMALS):
        return 1  # The center of a design or of a grid equals the mean by construction.
    # Among multiples of 100, a match to the nearest 100 is exact.
    decimals = _count_decimals(value)
    unit = 10.0**-decimals
    step = unit * math.gcd(*(round(v / unit) for v in [value, *values[:FOOTER_ROWS].tolist()]))
    width = max(2 * tolerance, step)
    scale = max(float(values.std()), width)
    z = (value - float(values.mean())) / scale
    cauchy = width / (math.pi * scale * (1 + z * z))  # heavy tails allow for outliers
    if decimals and np.array_equal(values.round(decimals - 1), values):
        return cauchy * EXTRA_DECIMAL_PROBABILITY
    return max(cauchy, float(np.mean(values == value)))


def _iterate_cells(
    numbers: list[Array], index: int, rows: slice | Array
) -> Iterator[tuple[float, Array]]:
    """Yield each number in row `index`, with its column's numbers in `rows`."""
    for column in numbers:
        if math.isfinite(column[index]):
            values = column[rows]
            is_finite = np.isfinite(values)
            yield float(column[index]), values if is_finite.all() else values[is_finite]


def _count_decimals(value: float) -> int:
    return next((d for d in range(MAX_DECIMALS) if round(value, d) == value), MAX_DECIMALS)
