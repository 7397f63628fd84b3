"""Open a path, an upload, a data frame or a list of them as named tables."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from .._validation import Array, DataError, add_error_context
from ._arguments import ReadOptions, Upload
from ._dataset import format_truncated_list
from ._limits import MAX_COLUMNS, check_size
from ._readers.arrays import read_frame, read_numpy, read_variables
from ._readers.contents import FileContents
from ._readers.matlab import read_matlab
from ._readers.text import read_text
from ._readers.workbook import read_workbook
from ._table import StoredTable, Table
from ._table_detection import remove_non_data_rows
from ._table_names import is_label_variable, is_vector, list_main_tables, parse_variable_name

SingleInput: TypeAlias = str | os.PathLike[str] | Upload | pd.DataFrame | pd.Series | Array
DataInput: TypeAlias = SingleInput | Sequence[SingleInput]

# Any other extension means text, which has many: iris.data, synth.tr.
READERS = {
    ".xlsx": read_workbook,
    ".xlsm": read_workbook,
    ".xls": read_workbook,
    ".mat": read_matlab,
    ".npy": read_numpy,
    ".npz": read_numpy,
}


@dataclass(eq=False)
class Source:
    """The tables of one input, by the name of their variable, sheet or file."""

    name: str
    tables: dict[str, StoredTable]
    options: ReadOptions
    skipped: dict[str, str] = field(default_factory=dict)  # the reason, by name
    joined: dict[str, list[str]] = field(default_factory=dict)  # the vectors in each joined table
    is_file_list: bool = False


def open_source(data: DataInput, options: ReadOptions | None = None) -> Source:
    """Parse `data` once. The result can be given any roles without being parsed again."""
    options = options or ReadOptions()
    if isinstance(data, list | tuple):
        return _open_file_list(data, options)
    if isinstance(data, pd.DataFrame | pd.Series):
        name = "data frame"
        table = read_frame(pd.DataFrame(data), options)
        if not all(table.shape):
            raise DataError(f"The data frame is empty: its shape is {table.shape}.")
        contents = FileContents({name: remove_non_data_rows(table)})
    elif isinstance(data, np.ndarray):
        name = "array"
        contents = read_variables({name: data}, options, is_named=False)
    elif isinstance(data, str | os.PathLike | Upload):
        file = data if isinstance(data, Upload) else _read_file(Path(data).expanduser())
        name = file.name
        reader = READERS.get(Path(name).suffix.lower(), read_text)
        with add_error_context(None, f"{name}: "):
            check_size(len(file.content))
            contents = reader(Path(name).stem, file.content, options)
    else:
        raise DataError(
            f"Expected a path, a data frame or a list of paths; got {type(data).__name__}."
        )
    if not contents.tables:
        reasons = [f"'{key}' ({reason})" for key, reason in contents.skipped.items()]
        raise DataError(f"{name} holds no table. Its contents: {format_truncated_list(reasons)}.")
    source = Source(name, contents.tables, options, contents.skipped)
    _join_vectors(source)
    return source


def _read_file(path: Path) -> Upload:
    try:
        if not path.is_file():
            raise DataError(
                f"There is no file '{path}'. A relative path starts at the notebook's directory."
            )
        check_size(path.stat().st_size)
        return Upload(path.name, path.read_bytes())
    except OSError as error:
        raise DataError(
            f"Cannot open '{path}' ({error.strerror}). Close it in other programs, or copy it."
        ) from None


def _open_file_list(files: Sequence[SingleInput], options: ReadOptions) -> Source:
    """Name each file's only table by the file's stem."""
    if not files or not all(isinstance(file, str | os.PathLike | Upload) for file in files):
        raise DataError("A list must hold the path of one file per class.")
    parts = [open_source(file, options) for file in files]
    names = format_truncated_list([part.name for part in parts])
    source = Source(names, {}, options, is_file_list=True)
    for part in parts:
        stem = Path(part.name).stem
        main = list_main_tables(part.tables)
        if stem in source.tables:
            raise DataError(f"Two files are named '{stem}', so they name one class. Rename one.")
        if len(main) > 1:
            raise DataError(
                f"{part.name} holds several tables ({format_truncated_list(main)}), but a file in "
                "a list must hold one class. Load it separately, with table=."
            )
        source.tables[stem] = part.tables[main[0]]
        others = {name: "not the main table" for name in part.tables if name != main[0]}
        for name, reason in (others | part.skipped).items():
            source.skipped[f"{name} in {part.name}"] = reason
    return source


def _join_vectors(source: Source) -> None:
    """Add a table "a, b" for vectors of equal length, which may be the features of one sample."""
    groups: defaultdict[tuple[int, str], dict[str, Table]] = defaultdict(dict)
    for name, table in source.tables.items():
        if (
            isinstance(table, Table)
            and is_vector(table)
            and not is_label_variable(name, source.tables)
        ):
            groups[len(table.rows), parse_variable_name(name).subset][name] = table
    for (length, _), vectors in groups.items():
        if 1 < len(vectors) <= MAX_COLUMNS:
            data = {name: vector.data[name] for name, vector in vectors.items()}
            name = ", ".join(vectors)
            source.tables[name] = Table(data, np.arange(1, length + 1), source.options)
            source.joined[name] = list(vectors)
