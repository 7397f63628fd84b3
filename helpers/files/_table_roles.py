"""Apply a complete selection: orient each matrix, and attach its labels as a column."""

from dataclasses import replace

import numpy as np

from .._validation import DataError
from ._arguments import AmbiguityError, ColumnKey, Selection, TableKey
from ._column_inference import holds_classes
from ._column_selection import find_column
from ._limits import MAX_COLUMNS
from ._sources import Source
from ._table import Column, Matrix, StoredTable, Table, is_likely_transposed
from ._table_names import decode_one_hot, get_class_names, is_vector

CLASS_COLUMN = "class"
MIN_SAMPLE_SIZE = 4  # a wide matrix with fewer rows has one row per feature


def list_table_names(key: TableKey | None) -> list[str]:
    return [] if not key else [key] if isinstance(key, str) else list(key)


def assemble_tables(
    source: Source, test_source: Source, selection: Selection
) -> tuple[list[Table], list[Table]]:
    """Return the training tables and the test tables, each with its `name` and `label` set."""
    names = list_table_names(selection.table)
    test_names = list_table_names(selection.test_table)
    has_class_tables = not isinstance(selection.table, str)
    has_class_tests = bool(test_names) and not isinstance(selection.test_table, str)
    if has_class_tests and (not has_class_tables or len(test_names) != len(names)):
        raise DataError(
            f"`test_table` lists {test_names}, so `table` must list as many tables, one per class, "
            f"in the same order; got {selection.table!r}."
        )
    others = [source.tables[name] for name in names[1:]]
    others += [test_source.tables[name] for name in test_names if name]
    is_transposed = _choose_orientation(source, names[0], selection.label, others)
    first = source.tables[names[0]]
    point_shape = _get_point_shape(first, is_transposed)

    def make_table(owner: Source, name: str, label: ColumnKey | None) -> Table:
        table = _orient_table(owner, name, is_transposed, point_shape)
        is_header_confirmed = table.has_header and label in table.data
        if table.ambiguity and not (table.ambiguity.argument == "header" and is_header_confirmed):
            raise table.ambiguity
        if label in owner.tables and label != name and label not in table.data:
            table = _attach_variable(table, owner, str(label))
        return table

    tables = [make_table(source, name, selection.label) for name in names]
    tests = {
        i: make_table(test_source, n, selection.test_label) for i, n in enumerate(test_names) if n
    }
    for key in selection.features or ():
        if key in source.tables and key not in names and key not in tables[0].data:
            tables[0] = _attach_variable(tables[0], source, str(key))
    if has_class_tables:
        classes = get_class_names(names)
        if not tables[0].has_header and selection.label not in source.tables:
            data = {f"column {j}": column for j, column in enumerate(tables[0].data.values())}
            tables[0] = replace(tables[0], data=data)
        column_name = "table" if CLASS_COLUMN in map(str.lower, tables[0].data) else CLASS_COLUMN
        if selection.label in (None, column_name):
            tables = [_attach_class(t, column_name, classes[i]) for i, t in enumerate(tables)]
            if has_class_tests:
                tests = {i: _attach_class(t, column_name, classes[i]) for i, t in tests.items()}
    tables[0] = _set_label(tables[0], selection.label, "label")
    return tables, [_set_label(t, selection.test_label, "test_label") for t in tests.values()]


def _choose_orientation(
    source: Source, name: str, label: ColumnKey | None, others: list[StoredTable]
) -> bool:
    """Return True if the points of the first training table lie along its last axis."""
    matrix = source.tables[name]
    if not isinstance(matrix, Matrix) or source.options.transpose is not None:
        return bool(source.options.transpose)
    if label in source.tables and label != name:
        label_count = max(source.tables[str(label)].shape)
        return label_count != matrix.shape[0] and label_count == matrix.shape[-1]
    fitting = [
        is_transposed
        for is_transposed in (False, True)
        if len({_get_point_shape(table, is_transposed) for table in [matrix, *others]}) == 1
    ]
    if len(fitting) == 1:
        return fitting[0]
    is_unlabelled = label in (None, "", CLASS_COLUMN)
    if not is_likely_transposed(matrix.shape):
        if (
            is_unlabelled
            and matrix.shape[0] < MIN_SAMPLE_SIZE <= matrix.shape[1]
            and len(matrix.shape) == 2
        ):
            raise _make_orientation_error(name, matrix)
        return False
    if matrix.shape[0] == 1 or matrix.shape[1] > MAX_COLUMNS:
        return True
    if is_unlabelled:
        labels = decode_one_hot(matrix)
        is_one_hot = labels is not None and len(labels) == matrix.shape[1]
        if matrix.shape[0] < MIN_SAMPLE_SIZE or is_one_hot:
            return True
        raise _make_orientation_error(name, matrix)
    upright = matrix.to_table(False)
    if label not in upright.data and not isinstance(label, int | np.integer):
        return True
    return not holds_classes(upright.data[find_column(upright, label, "label")])


def _make_orientation_error(name: str, matrix: Matrix) -> AmbiguityError:
    row_count, column_count = matrix.shape
    upright = f"{row_count} points with {column_count:,} features"
    transposed = f"{column_count:,} points with {row_count} features"
    return AmbiguityError(
        f"'{name}' could hold {upright}, or {transposed}. Pass transpose=False if each row is a "
        "point, or transpose=True if each column is.",
        "transpose",
        {upright: False, transposed: True},
    )


def _get_point_shape(table: StoredTable, is_transposed: bool) -> tuple[int, ...]:
    return table.shape[:-1] if is_transposed and isinstance(table, Matrix) else table.shape[1:]


def _orient_table(
    source: Source, name: str, prefers_transposed: bool, point_shape: tuple[int, ...]
) -> Table:
    """Use the training table's orientation, unless only the other gives `point_shape`."""
    table = source.tables[name]
    title = source.name if len(source.tables) == 1 else name
    if isinstance(table, Table) and table.is_vector and table.shape == point_shape:  # one point
        [column] = table.data.values()
        data = {f"{name} {j}": column.take_rows(np.array([j])) for j in range(len(table.rows))}
        return replace(table, data=data, rows=table.rows[:1], is_vector=False, name=title)
    if isinstance(table, Table):
        return replace(table, name=title)
    is_transposed = source.options.transpose
    guesses = []
    if is_transposed is None:
        orientations = (prefers_transposed, not prefers_transposed)
        fitting = (flag for flag in orientations if _get_point_shape(table, flag) == point_shape)
        is_transposed = next(fitting, prefers_transposed)
        if len(table.shape) > 2:
            shape = " by ".join(map(str, _get_point_shape(table, is_transposed)))
            guesses = [f"each {shape} slice of '{name}' is a point (or use transpose=)"]
        elif is_transposed or table.shape[0] <= table.shape[1]:
            axis = "column" if is_transposed else "row"
            guesses = [f"each {axis} of '{name}' is a point (or use transpose=)"]
    oriented = table.to_table(is_transposed)
    return replace(oriented, name=title, guesses=oriented.guesses + guesses)


def _attach_variable(table: Table, source: Source, name: str) -> Table:
    variable = source.tables[name]
    if isinstance(variable, Table) and (is_vector(variable) or len(variable.data) == 1):
        [column] = variable.data.values()
    elif (labels := decode_one_hot(variable)) is not None:
        column = Column(labels)
    else:
        raise DataError(
            f"'{name}' has shape {variable.shape}, so it cannot be a column of {table.name}. "
            "Pass the name of a vector, or of a one-hot matrix of labels."
        )
    if len(column.cells) != len(table.rows):
        raise DataError(
            f"'{name}' has {len(column.cells):,} values, but {table.name} has "
            f"{len(table.rows):,} points. Pass a variable with one value per point."
        )
    return replace(table, data=table.data | {name: column}, attached=(*table.attached, name))


def _attach_class(table: Table, column_name: str, class_name: str) -> Table:
    column = Column(np.full(len(table.rows), class_name, dtype=object), is_nominal=True)
    data = table.data | {column_name: column}
    return replace(table, data=data, label=column_name, attached=(*table.attached, column_name))


def _set_label(table: Table, label: ColumnKey | None, argument: str) -> Table:
    if label is None:
        return table
    return replace(table, label=None if label == "" else find_column(table, label, argument))
