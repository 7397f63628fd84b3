"""Build a Dataset from an open source and a selection."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from .._validation import Array, DataError
from ._arguments import Selection
from ._column_inference import choose_default_features
from ._column_selection import find_columns, match_columns, read_numbers
from ._dataset import Dataset, format_count, format_truncated_list
from ._labels import align_labels, map_class_numbers, read_labels
from ._sources import Source
from ._table import Column, Table
from ._table_names import get_class_names
from ._table_roles import list_table_names
from ._table_selection import complete_selection, format_shape, select_tables


def build_dataset(
    source: Source, selection: Selection, test_source: Source | None = None
) -> Dataset:
    """Read the selected tables and columns. Roles that are None are filled in first."""
    selection = complete_selection(source, selection, test_source)
    tables, test_tables = select_tables(source, selection, test_source)
    first, features = _choose_features(tables[0], selection)
    others = [_align_table(table, first, features, is_test=False) for table in tables[1:]]
    names = list_table_names(selection.table)
    data = _read_tables([first, *others], features, _describe_source(source, names))
    if first.label and data.labels is None:
        raise DataError(f"Column '{first.label}' holds no labels. Choose another `label`.")

    used = [*names, selection.label, *(selection.features or ())]
    test_names = [name for name in list_table_names(selection.test_table) if name]
    test_used = [*test_names, selection.test_label] if test_names else []
    data.left_out.extend(_describe_unused(source, used if test_source else used + test_used))
    if not test_tables:
        return data
    test_label_name = test_tables[0].label or first.label
    test_tables = [_align_table(table, first, features, is_test=True) for table in test_tables]
    if selection.test_label == "":
        test_tables = [replace(table, label=None) for table in test_tables]
    classes = None if data.labels is None else np.unique(data.labels)
    test_name = _describe_source(test_source or source, test_names)
    test = _read_tables(test_tables, features, test_name, classes)
    if test_source:
        test.left_out.extend(_describe_unused(test_source, test_used))
    if classes is not None and test.labels is not None:
        labels = align_labels(test.labels, classes, source.options.merge_case)
        test = replace(test, labels=labels, label_name=test_label_name)
        test = _name_class_numbers(test, get_class_names(names), classes)
    return replace(data, test=test)


def match_test_set(train: Dataset, test: Dataset) -> Dataset:
    """Return `test` with the columns and the label spellings of `train`."""
    expected = train.feature_names
    available = test.feature_names
    # Generated names shift when a label column precedes the features in only one of the files.
    is_generated = all(re.fullmatch(r"column \d+", name) for name in [*expected, *available])
    are_named = not is_generated or set(expected) <= set(available)
    matches, _ = match_columns([expected], available, are_named)
    _check_matches(matches, expected, train.source, available, test.source)
    indices = {name: index for index, name in enumerate(available)}
    points = test.points[:, [indices[matches[name]] for name in expected]]
    labels = test.labels
    if labels is not None and train.labels is not None:
        labels = align_labels(labels, np.unique(train.labels))
    return replace(test, points=points, labels=labels, feature_names=list(expected))


def _choose_features(table: Table, selection: Selection) -> tuple[Table, list[str]]:
    """Return the table, with the reasons for leaving out other columns, and the features."""
    if selection.features is None:
        features, reasons = choose_default_features(table, table.label)
    else:
        features = find_columns(table, selection.features, "features")
        if table.label in features:
            raise DataError(f"'{table.label}' is the label, so it cannot be in `features` too.")
        reasons = _describe_unselected(table, {*features, table.label})
    if not features and table.label is None:
        texts = [n for n, c in table.data.items() if not c.is_numeric and c.is_filled.any()]
        if len(texts) != 1 or selection.label == "":
            raise DataError(
                f"{table.name} has no numeric feature; its columns are "
                f"{format_truncated_list(table.columns)}. Pass `features`, or a column of "
                "categories as `label`."
            )
        return _choose_features(replace(table, label=texts[0]), selection)
    return replace(table, left_out=table.left_out + reasons), features


def _align_table(table: Table, first: Table, features: list[str], is_test: bool) -> Table:
    """Give `table` the column names of `first`. Only a test table may lack the label."""
    available = [name for name in table.columns if name != table.label]
    used = {*features, first.label}
    layouts = [first.columns, [name for name in first.columns if name in used]]
    unlabelled = [[name for name in layout if name != first.label] for layout in layouts]
    # A label that was not a column in the training file can only follow all the columns.
    layouts = layouts[:1] if first.label in first.attached else layouts
    layouts = unlabelled if table.label else layouts + (unlabelled if is_test else [])
    are_named = first.has_header and table.has_header
    matches, is_positional = match_columns(
        layouts if is_test else layouts[:1], available, are_named
    )
    if first.label and table.label:
        matches[first.label] = table.label
    required = features if is_test or not first.label else [*features, first.label]
    _check_matches(matches, required, first.name, available, table.name)

    matches = {name: match for name, match in matches.items() if name in used}
    for name in features:
        units = first.data[name].quantities[1], table.data[matches[name]].quantities[1]
        if all(units) and units[0] != units[1]:
            raise DataError(
                f"'{name}' is in {units[0]} in {first.name}, but in {units[1]} in {table.name}. "
                "Convert both to the same unit."
            )
    guesses = []
    if is_positional and are_named and len(features) > 1:
        guesses = [f"{table.name} shares no column name, so its columns are matched by position"]
    return replace(
        table,
        data={name: table.data[match] for name, match in matches.items()},
        label=first.label if first.label in matches else None,
        left_out=table.left_out + _describe_unselected(table, set(matches.values())),
        guesses=table.guesses + guesses,
    )


def _check_matches(
    matches: dict[str, str], required: list[str], name: str, available: list[str], other_name: str
) -> None:
    for column in required:
        if column not in matches:
            raise DataError(
                f"{other_name} has no column to match '{column}' of {name}. It has "
                f"{format_truncated_list(available)}, and needs {format_truncated_list(required)}. "
                "Give both tables the same columns, or pass `features`."
            )


def _read_tables(
    tables: list[Table], features: list[str], source_name: str, classes: Array | None = None
) -> Dataset:
    """Concatenate tables with the same column names, without the rows that lack a value."""
    first = tables[0]
    parts = [read_numbers(table, features) for table in tables]
    guesses = [guess for table in tables for guess in table.guesses]
    guesses += [guess for _, part_guesses in parts for guess in part_guesses]
    columns = [_concatenate_arrays(list(part)) for part in zip(*(c for c, _ in parts), strict=True)]
    is_missing = {name: np.isnan(column) for name, column in zip(features, columns, strict=True)}
    rows = first.rows
    left_out = list(first.left_out)
    label_column = first.data[first.label] if first.label else None
    if len(tables) > 1:
        rows = np.array([f"{row} of {table.name}" for table in tables for row in table.rows])
        left_out = [f"{note} in '{table.name}'" for table in tables for note in table.left_out]
        if first.label:
            label_column = Column(
                np.concatenate([table.data[first.label].cells for table in tables])
            )

    labels = None
    if first.label and label_column:
        result = read_labels(label_column, first.label, first.options, classes)
        if result.is_present.any():
            labels = result.values
            is_missing[first.label] = ~result.is_present
            guesses += result.guesses
            if (label_column.match_texts(["NA"]) & ~result.is_present).any():
                left_out.insert(0, "the label NA (missing=[] keeps it as a class)")
    is_dropped = np.zeros(len(rows), dtype=bool)
    for mask in is_missing.values():
        is_dropped |= mask
    if is_dropped.any():
        left_out.insert(0, _describe_missing(is_missing, is_dropped, rows, source_name))
    kept = ~is_dropped if is_dropped.any() else slice(None)  # a slice avoids a copy
    points = np.array([column[kept] for column in columns] or np.empty((0, len(rows[kept])))).T
    return Dataset(
        source=source_name,
        points=points,
        labels=None if labels is None else labels[kept],
        feature_names=features,
        label_name=None if labels is None else first.label,
        dropped_rows=int(is_dropped.sum()),
        left_out=left_out,
        rows=rows[kept],
        guesses=list(dict.fromkeys(guesses)),
    )


def _concatenate_arrays(arrays: list[Array]) -> Array:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def _name_class_numbers(test: Dataset, class_names: list[str], classes: Array) -> Dataset:
    """Convert test labels 1, 2, … to the names of the class tables."""
    labels = np.asarray(test.labels)
    if set(class_names) != set(classes.tolist()) or not np.char.isdecimal(labels.astype(str)).all():
        return test
    numbers = labels.astype(int)
    mapping = map_class_numbers(numbers, class_names)
    if not mapping:
        return test
    pairs = format_truncated_list([f"{number} is {name}" for number, name in mapping.items()])
    labels = np.array([mapping[number] for number in numbers.tolist()])
    return replace(
        test,
        labels=labels,
        guesses=[*test.guesses, f"label {pairs} (by their names, or their order in table=)"],
    )


def _describe_source(source: Source, names: list[str]) -> str:
    is_complete = len(source.tables) == 1 or (source.is_file_list and names == list(source.tables))
    return source.name if is_complete else f"{source.name} ({format_truncated_list(names)})"


def _describe_missing(
    is_missing: dict[str, Array], is_dropped: Array, rows: Array, source_name: str
) -> str:
    counts = [f"'{name}' ({mask.sum():,})" for name, mask in is_missing.items() if mask.any()]
    columns = format_truncated_list(counts)
    if is_dropped.all():
        raise DataError(
            f"Every row of {source_name} lacks a value, in {columns}. Choose other `features`."
        )
    return (
        f"{format_count(is_dropped.sum(), 'row')} with a missing value "
        f"(row {format_truncated_list(rows[is_dropped])}) in {columns}"
    )


def _describe_unselected(table: Table, selected: Collection[str | None]) -> list[str]:
    names = [f"'{name}'" for name in table.data if name not in selected]
    return [f"not chosen: {format_truncated_list(names)}"] if names else []


def _describe_unused(source: Source, keys: Collection[object]) -> list[str]:
    used = {*keys, *(vector for key in keys for vector in source.joined.get(str(key), ()))}
    unused = [
        f"'{name}' ({format_shape(table)})"
        for name, table in source.tables.items()
        if name not in used and name not in source.joined
    ]
    unused += [f"'{name}' ({reason})" for name, reason in source.skipped.items()]
    return [f"also in the file: {format_truncated_list(unused)}"] if unused else []
