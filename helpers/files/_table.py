"""Tables as they were read, before any role is assigned."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from .._validation import Array
from ._arguments import AmbiguityError, ReadOptions
from ._numbers import (
    BOOLEAN_VALUES,
    find_decimal_mark,
    is_missing_number,
    is_number,
    normalize_whitespace,
    parse_numbers,
    split_unit,
)

TYPE_SAMPLE_SIZE = 2000  # distinct values that are inspected to decide whether a column is numeric
MAX_TRANSPOSED_ROWS = 10
MIN_TRANSPOSED_COLUMNS = 10
MIN_TRANSPOSED_RATIO = 5


@dataclass(eq=False)
class Column:
    """`cells` has a numeric dtype, or holds text and numbers as objects. An empty cell is NaN."""

    cells: Array
    parsed_decimal: str = ""  # the mark with which pandas converted the text of the cells
    is_nominal: bool = False  # declared categorical, even if its values look like numbers
    _numbers: dict[str, Array] = field(default_factory=dict, init=False, repr=False)

    @property
    def has_numeric_dtype(self) -> bool:
        return self.cells.dtype.kind in "iuf"

    @cached_property
    def factorized(self) -> tuple[Array, list[str | float]]:
        """Each cell's index in a list of the distinct values. The first value is "", for NaN."""
        codes, distinct = pd.factorize(self.cells)
        values = [" ".join(v.split()) if isinstance(v, str) else v for v in distinct.tolist()]
        return codes + 1, ["", *values]

    @cached_property
    def texts(self) -> list[str]:
        """The distinct values that are text, except ""."""
        if self.has_numeric_dtype:
            return []
        return [value for value in self.factorized[1] if value and isinstance(value, str)]

    @cached_property
    def quantities(self) -> tuple[list[str], str]:
        """`texts` without a unit that they all share, and that unit."""
        # A number cell beside "5%" may be 0.05 or 5.
        is_all_text = not self.has_numeric_dtype and len(self.texts) + 1 == len(self.factorized[1])
        return split_unit(self.texts) if is_all_text else (self.texts, "")

    @cached_property
    def is_filled(self) -> Array:
        """A mask of the cells that are not empty."""
        if self.has_numeric_dtype:
            return ~np.isnan(self.cells)
        codes, values = self.factorized
        return codes > 0 if values.count("") == 1 else np.array([v != "" for v in values])[codes]

    @cached_property
    def is_numeric(self) -> bool:
        """Whether at least half of the values look like numbers. The others are then errors."""
        if self.is_nominal or self.has_numeric_dtype:
            return not self.is_nominal and bool(self.is_filled.any())
        if self.quantities[1]:
            return True
        codes, values = self.factorized
        step = 1 + len(values) // TYPE_SAMPLE_SIZE
        counts = np.bincount(codes, minlength=len(values))[::step].tolist()
        number_count = 0
        text_count = 0
        for value, count in zip(values[::step], counts, strict=True):
            if not isinstance(value, str) or is_number(value):
                number_count += count
            elif not is_missing_number(value):
                text_count += count
        return number_count > 0 and number_count >= text_count

    @cached_property
    def is_boolean(self) -> bool:
        """Whether all values are TRUE or FALSE."""
        if self.has_numeric_dtype or self.is_numeric:
            return False
        values = {str(v).lower() for v in self.factorized[1] if not is_missing_number(str(v))}
        return bool(values) and values <= BOOLEAN_VALUES.keys()

    @cached_property
    def proven_decimal(self) -> str:
        """The decimal mark that the column's own text proves, or ""."""
        return self.parsed_decimal or find_decimal_mark("\n".join(self.quantities[0]))

    def to_numbers(self, decimal: str | None = None) -> Array:
        """Return floats, with NaN for a missing value and infinity for an invalid one."""
        if self.has_numeric_dtype:
            return np.asarray(self.cells, dtype=float)
        decimal = decimal or self.proven_decimal or "."
        if decimal not in self._numbers:
            values = self.factorized[1]
            if self.is_boolean:
                numbers = [BOOLEAN_VALUES.get(str(value).lower(), np.nan) for value in values]
            else:
                parsed = iter(parse_numbers(self.quantities[0], decimal).tolist())
                numbers = [
                    (next(parsed) if value else np.nan) if isinstance(value, str) else value
                    for value in values
                ]
            self._numbers[decimal] = np.array(numbers, dtype=float)
        return self._numbers[decimal][self.factorized[0]]

    def match_texts(self, texts: Iterable[str]) -> Array:
        """Return a mask of the cells that equal one of `texts`."""
        matches = set(texts).intersection(self.texts)
        if not matches:
            return np.zeros(len(self.cells), dtype=bool)
        codes, values = self.factorized
        return np.array([value in matches for value in values])[codes]

    def take_rows(self, rows: Array) -> "Column":
        return replace(self, cells=self.cells[rows])


@dataclass(eq=False)
class Table:
    """Named columns of equal length."""

    data: dict[str, Column]
    rows: Array  # each row's number in the file
    options: ReadOptions
    left_out: list[str] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)
    separator: str = ""
    has_header: bool = True  # if False, the column names were generated
    has_integer_names: bool = False  # a data frame, in which an integer key may be a name
    is_vector: bool = False  # a one-dimensional array
    ambiguity: AmbiguityError | None = None  # raised only if the table is used
    # Set when the table is given a role:
    name: str = ""
    label: str | None = None
    attached: tuple[str, ...] = ()  # the columns that come from other variables or from the name

    @property
    def columns(self) -> list[str]:
        return list(self.data)

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.rows),) if self.is_vector else (len(self.rows), len(self.data))

    def take_rows(self, rows: Array) -> "Table":
        data = {name: column.take_rows(rows) for name, column in self.data.items()}
        return replace(self, data=data, rows=self.rows[rows])


@dataclass(eq=False)
class Matrix:
    """An array whose points lie along its first or its last axis; the roles decide which."""

    values: Array
    to_table: Callable[[bool], Table]  # the argument is True for the last axis

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape


StoredTable = Table | Matrix


def make_column(values: Array | pd.Series) -> Column:
    """Convert an array of any dtype. Booleans, dates and other objects become text."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "iuf":
        return Column(values)
    series = pd.Series(values)
    if series.dtype.kind in "iuf":
        return Column(series.to_numpy(float, na_value=np.nan))
    # True == 1, so booleans must become text before the cells are compared.
    cells = np.array([_convert_cell(cell) for cell in series.tolist()], dtype=object)
    cells[series.isna().to_numpy()] = np.nan
    if not any(isinstance(cell, str) for cell in cells):
        cells = cells.astype(float)
    return Column(cells, is_nominal=isinstance(series.dtype, pd.CategoricalDtype))


def _convert_cell(cell: object) -> object:
    if isinstance(cell, bytes):
        cell = cell.decode(errors="replace")
    if isinstance(cell, str):
        return cell or np.nan
    is_real = isinstance(cell, int | float | np.integer | np.floating)
    return cell if is_real and not isinstance(cell, bool) else str(cell)


def make_unique_names(names: Sequence[object]) -> list[str]:
    """Generate a name for each empty one, and add the index to each duplicate."""
    unique: dict[str, None] = {}
    for index, name in enumerate(map(normalize_whitespace, names)):
        name = name or f"column {index}"
        unique[f"{name} (column {index})" if name in unique else name] = None
    return list(unique)


def is_likely_transposed(shape: tuple[int, ...]) -> bool:
    """Whether a matrix has too few rows, for its width, to be a sample."""
    return (
        len(shape) == 2
        and shape[0] <= MAX_TRANSPOSED_ROWS
        and shape[1] >= max(MIN_TRANSPOSED_COLUMNS, MIN_TRANSPOSED_RATIO * shape[0])
    )
