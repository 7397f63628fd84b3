"""The reader's arguments, and the error that asks for one. Nothing here imports pandas."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral

from .._validation import DataError

ColumnKey = str | int
TableKey = str | Sequence[str]


class AmbiguityError(DataError):
    """The data have several readings, and an argument selects one.

    Attributes
    ----------
    argument : str
        The name of the argument of `load_dataset` or `load_counts` that resolves the ambiguity.
    choices : dict
        Maps a description of each reading to the argument's value.
    """

    def __init__(
        self, message: str, argument: str = "", choices: Mapping[str, object] | None = None
    ) -> None:
        super().__init__(message)
        self.argument = argument
        self.choices = dict(choices or {})


@dataclass(frozen=True)
class Upload:
    """A file in memory. The extension of `name` selects the format."""

    name: str
    content: bytes = field(repr=False)


@dataclass(frozen=True)
class ReadOptions:
    """How a file is parsed; see `load_dataset`. None means that the reader infers the value."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: int | None = None
    transpose: bool | None = None
    missing: Sequence[str] | None = None
    merge_case: bool | None = None
    all_rows: bool | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise DataError(f'`decimal` must be "." or ","; got {self.decimal!r}.')
        if self.separator is not None and len(self.separator) != 1:
            raise DataError(f"`separator` must be a single character; got {self.separator!r}.")
        if not isinstance(self.header, int | None) or (self.header or 0) < 0:
            raise DataError(f"`header` must be a row number from 1, or 0; got {self.header!r}.")
        if isinstance(self.missing, str | int | float):
            raise DataError(f'`missing` must be a list, such as ["NA"]; got {self.missing!r}.')


@dataclass(frozen=True)
class Selection:
    """The roles of tables and columns; see `load_dataset`. None is inferred, and "" is none."""

    table: TableKey | None = None
    label: ColumnKey | None = None
    features: Sequence[ColumnKey] | None = None
    test_table: TableKey | None = None
    test_label: ColumnKey | None = None

    def __post_init__(self) -> None:
        if self.features is not None:
            is_single = isinstance(self.features, str) or not isinstance(self.features, Iterable)
            object.__setattr__(self, "features", [self.features] if is_single else [*self.features])
        labels = [("label", self.label), ("test_label", self.test_label)]
        for argument, key in [*labels, *(("features", key) for key in self.features or ())]:
            if not isinstance(key, str | Integral | None):
                raise DataError(
                    f"`{argument}` takes the name or the index of a column; got a value of type "
                    f"{type(key).__name__}. Add the values to the table as a column."
                )
