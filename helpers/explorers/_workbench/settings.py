"""The arguments of a Workbench, and the line of code that reproduces them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from IPython import get_ipython

from ...files import ReadOptions, Selection, Upload

if TYPE_CHECKING:
    import pandas as pd

File: TypeAlias = str | Path | Upload
DataInput: TypeAlias = "File | Sequence[File] | pd.DataFrame"

SELECTION_ARGUMENTS = tuple(argument.name for argument in fields(Selection))
READ_ARGUMENTS = tuple(argument.name for argument in fields(ReadOptions))


@dataclass(frozen=True, eq=False)
class Settings:
    """Everything that determines the workbench's results."""

    path: DataInput
    test: DataInput | None = None
    selection: Selection = field(default_factory=Selection)
    read_options: ReadOptions = field(default_factory=ReadOptions)
    ridge: float = 0
    bandwidth: str | float = "rule"
    leave_out: bool = False

    def with_arguments(self, **arguments: Any) -> Settings:
        """Return a copy with these arguments of `Workbench` changed."""
        selection = {name: arguments.pop(name) for name in SELECTION_ARGUMENTS if name in arguments}
        options = {name: arguments.pop(name) for name in READ_ARGUMENTS if name in arguments}
        return replace(
            self,
            selection=replace(self.selection, **selection),
            read_options=replace(self.read_options, **options),
            **arguments,
        )

    def format_call(self) -> str:
        """Return the call of `Workbench` with every argument that differs from its default."""
        arguments = [_format_input(self.path, "data_frame")]
        if self.test is not None:
            arguments.append(f"test={_format_input(self._get_distinct_test(), 'test_frame')}")
        values = vars(self.selection) | vars(self.read_options)
        values["ridge"] = self.ridge or None
        values["bandwidth"] = None if self.bandwidth == "rule" else self.bandwidth
        values["leave_out"] = self.leave_out or None
        arguments += [f"{name}={value!r}" for name, value in values.items() if value is not None]
        call = f"explorers.Workbench({', '.join(arguments)})"
        if any(isinstance(file, Upload) for file in list_files(self.path) + list_files(self.test)):
            return f"{call}  # put the uploaded files at these paths, beside the notebook"
        return call

    def _get_distinct_test(self) -> DataInput:
        """Two uploads can have one name, but then need different paths."""
        assert self.test is not None
        if isinstance(self.test, Upload) and self.test.name in map(
            get_file_name, list_files(self.path)
        ):
            return f"test/{self.test.name}"
        return self.test


def list_files(data: DataInput | None) -> list[File]:
    """Return the paths and uploads in `data`. A data frame has none."""
    if isinstance(data, str | Path | Upload):
        return [data]
    return list(data) if isinstance(data, Sequence) else []


def get_file_name(file: File) -> str:
    return file.name if isinstance(file, Upload) else str(file)


def _format_input(data: DataInput, default_variable: str) -> str:
    if isinstance(data, str | Path | Upload):
        return repr(get_file_name(data))
    if isinstance(data, Sequence):
        return repr([get_file_name(file) for file in data])
    namespace = getattr(get_ipython(), "user_ns", {})
    variables = [name for name, value in list(namespace.items()) if value is data]
    # IPython's own references to a cell's result start with an underscore.
    return next((name for name in variables if not name.startswith("_")), default_variable)
