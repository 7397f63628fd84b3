"""Named arrays and data frames, from NumPy files, MAT-files or memory."""

import io
import math
from collections.abc import Iterator, Mapping
from functools import cache, partial

import numpy as np
import pandas as pd
import scipy.sparse

from ..._validation import Array, DataError
from .._arguments import ReadOptions
from .._limits import check_column_count, check_size, check_zip_size
from .._table import Column, Matrix, Table, make_column, make_unique_names
from .contents import FileContents, translate_parser_errors


def read_numpy(name: str, content: bytes, options: ReadOptions) -> FileContents:
    with translate_parser_errors("a NumPy file"):
        check_zip_size(content)
        try:
            loaded = np.load(io.BytesIO(content), allow_pickle=False)
            variables = {name: loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
        except ValueError as error:
            if "pickle" not in str(error):
                raise
            raise DataError(
                "It holds pickled objects, which can run code. Save numeric arrays, or CSV."
            ) from None
    return read_variables(variables, options, is_named=not isinstance(loaded, np.ndarray))


def read_variables(
    variables: Mapping[str, object], options: ReadOptions, is_named: bool = True
) -> FileContents:
    """If `is_named` is False, columns are named "column 0" instead of after their variable."""
    contents = FileContents()
    for name, value in (leaf for item in variables.items() for leaf in _flatten_variable(*item)):
        prefix = name if is_named else "column"
        if isinstance(value, str):
            contents.skipped[name] = value
        elif isinstance(value, pd.DataFrame):
            contents.tables[name] = read_frame(value, options)
        elif value.ndim == 1:
            data = {name if is_named else "column 0": _convert_vector(value)}
            rows = np.arange(1, len(value) + 1)
            contents.tables[name] = Table(data, rows, options, has_header=False, is_vector=True)
        else:
            to_table = cache(partial(_convert_matrix, prefix, value, options))
            contents.tables[name] = Matrix(value, to_table)
    return contents


def read_frame(frame: pd.DataFrame, options: ReadOptions) -> Table:
    check_column_count(frame.shape[1])
    has_header = list(frame.columns) != list(range(frame.shape[1]))
    names = [" ".join(map(str, key)) if isinstance(key, tuple) else key for key in frame.columns]
    names = names if has_header else [""] * len(names)
    columns = [make_column(series) for _, series in frame.items()]
    data = dict(zip(make_unique_names(names), columns, strict=True))
    # The object dtype marks the index as labels: a gap in it is not an empty row.
    rows = frame.index.to_numpy(object)
    has_integer_names = any(isinstance(name, int | np.integer) for name in names)
    return Table(data, rows, options, has_header=has_header, has_integer_names=has_integer_names)


def _convert_vector(values: Array) -> Column:
    return make_column(values.astype(int) if values.dtype == bool else values)


def _convert_matrix(prefix: str, values: Array, options: ReadOptions, is_transposed: bool) -> Table:
    """Flatten all axes but that of the points, so that each pixel of an image is a column."""
    values = np.moveaxis(values, -1, 0) if is_transposed else values
    check_column_count(math.prod(values.shape[1:]))
    columns = np.ascontiguousarray(values.reshape(len(values), -1).T)
    data = {f"{prefix} {index}": _convert_vector(column) for index, column in enumerate(columns)}
    return Table(data, np.arange(1, len(values) + 1), options, has_header=False)


def _flatten_variable(name: str, value: object) -> Iterator[tuple[str, Array | pd.DataFrame | str]]:
    """Yield each array or frame inside structs and cell arrays, or the reason to skip a value."""
    if isinstance(value, pd.DataFrame):
        columns = {key: _unwrap_cells(series.to_numpy()) for key, series in value.items()}
        yield name, pd.DataFrame(columns, index=range(1, len(value) + 1))
        return
    if isinstance(value, scipy.sparse.sparray | scipy.sparse.spmatrix):
        check_size(8 * math.prod(value.shape))
        value = value.toarray()
    if not isinstance(value, np.ndarray | pd.Categorical):
        yield name, "not an array"
        return
    array = _unwrap_cells(np.asarray(value)).squeeze()
    check_size(8 * array.size)
    if array.dtype.names and array.ndim == 1 and not array.dtype.hasobject:
        yield name, pd.DataFrame(array, index=range(1, len(array) + 1))
    elif array.dtype.names:
        for field in array.dtype.names:
            yield from _flatten_variable(f"{name}.{field}", array[field])
    elif array.size == 0:
        yield name, "empty"
    elif array.dtype == object:
        for number, cell in enumerate(array.flat, 1):
            yield from _flatten_variable(f"{name}{{{number}}}" if array.size > 1 else name, cell)
    elif array.size == 1:
        yield name, "a single value"
    else:
        yield name, array


def _unwrap_cells(array: Array) -> Array:
    """Convert a cell array of single values, or an array of strings, to a plain array."""
    if array.dtype.kind not in "OT" or array.size < 2 or any(np.size(c) > 1 for c in array.flat):
        return array
    cells = [np.ravel(cell)[0] if np.size(cell) else np.nan for cell in array.flat]
    if all(isinstance(cell, str | np.number | float) for cell in cells):
        return np.array(cells).reshape(array.shape)
    return array
