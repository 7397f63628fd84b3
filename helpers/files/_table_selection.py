"""Decide which tables hold points and labels. Names only fill in the roles that are not set."""

from collections.abc import Sequence
from dataclasses import replace

from .._validation import DataError
from ._arguments import AmbiguityError, ColumnKey, Selection, TableKey
from ._column_selection import match_names
from ._dataset import format_truncated_list
from ._role_suggestions import (
    list_candidate_tables,
    suggest_label_variable,
    suggest_table,
    suggest_test_table,
)
from ._sources import Source
from ._table import StoredTable, Table
from ._table_names import get_class_names, is_array, list_main_tables, parse_variable_name
from ._table_roles import assemble_tables

MAX_CHOICES = 12
MAX_LISTED_TABLES = 40


def complete_selection(
    source: Source, selection: Selection, test_source: Source | None = None
) -> Selection:
    """Fill in the roles that are None. `table` and `test_table` stay None if they are ambiguous."""
    label = selection.label and _resolve_variable(source, selection.label)
    features = selection.features and [_resolve_variable(source, k) for k in selection.features]
    selection = replace(selection, label=label, features=features)
    if selection.table is None:
        table = suggest_table(source, _remove_test_roles(selection) if test_source else selection)
    else:
        table = _resolve_names(source, selection.table, "table")
    if not table:
        return replace(selection, table=None)
    if label is None and isinstance(table, str):
        label = suggest_label_variable(source, table)
        label = None if label in (features or ()) else label

    test_table: str | list[str] | None
    if selection.test_table is None:
        test_table = suggest_test_table(source, table, test_source)
    else:
        test_table = _resolve_names(test_source or source, selection.test_table, "test_table")
    test_label = selection.test_label
    if test_label is None and label != "" and test_table and isinstance(test_table, str):
        test_label = suggest_label_variable(test_source or source, test_table)
        if test_label is None and test_source and label != test_table:
            test_label = label if label in test_source.tables else None
    return Selection(table, label, features, test_table, test_label)


def get_training_table(source: Source, selection: Selection) -> Table:
    """Return the first training table, with any label variable or class name as a column."""
    return select_tables(source, _remove_test_roles(selection))[0][0]


def select_tables(
    source: Source, selection: Selection, test_source: Source | None = None
) -> tuple[list[Table], list[Table]]:
    """Return the training tables and the test tables. There are several if each is a class."""
    selection = complete_selection(source, selection, test_source)
    if selection.table is None:
        selection = _remove_test_roles(selection) if test_source else selection
        candidates = list_candidate_tables(source, selection)
        raise _make_table_error(source, "table", candidates, may_be_classes=not selection.label)
    if selection.test_table is None and test_source:
        raise _make_table_error(
            test_source,
            "test_table",
            list_main_tables(test_source.tables),
            may_be_classes=not isinstance(selection.table, str),
        )
    return assemble_tables(source, test_source or source, selection)


def _remove_test_roles(selection: Selection) -> Selection:
    return replace(selection, test_table="", test_label=None)


def _resolve_variable(source: Source, key: ColumnKey) -> ColumnKey:
    """Return the exact name of the array that `key` names, or else `key`."""
    if not isinstance(key, str) or len(source.tables) == 1:
        return key
    arrays = [name for name, table in source.tables.items() if is_array(table)]
    return match_names([key], arrays).get(key, key)


def _resolve_names(source: Source, key: TableKey, argument: str) -> str | list[str]:
    """Return the exact names. The name of a cell array stands for all its cells."""
    if isinstance(key, str):
        cells = [name for name in source.tables if name.startswith(key + "{")]
        return cells or _resolve_name(source, key, argument)
    names = [_resolve_name(source, name, argument) for name in key]
    provided = [name for name in names if name]
    if len(set(provided)) < len(provided) or (
        argument == "table" and len(provided) < max(len(names), 1)
    ):
        raise DataError(f"`{argument}` must list different tables; got {list(key)}.")
    return names if provided else ""


def _resolve_name(source: Source, name: str, argument: str) -> str:
    if name == "" or name in source.tables:
        return name
    if name in source.skipped:
        raise DataError(f"'{name}' in {source.name} is not a table: {source.skipped[name]}")
    training = [key for key in source.tables if parse_variable_name(key).subset == "train"]
    aliases = dict(zip(get_class_names(training), training, strict=True))
    resolved = match_names([str(name)], list(source.tables)).get(name) or aliases.get(name)
    if resolved is None:
        raise DataError(
            f"`{argument}` has {name!r}, which is not a table of {source.name}. Choose from "
            f"{format_truncated_list(list(map(repr, source.tables)), MAX_LISTED_TABLES)}."
        )
    return resolved


def _make_table_error(
    source: Source, argument: str, candidates: Sequence[str], may_be_classes: bool
) -> AmbiguityError:
    listed = [f"'{name}' ({format_shape(table)})" for name, table in source.tables.items()]
    choices: dict[str, object] = {f"Use '{name}'": name for name in candidates[:MAX_CHOICES]}
    advice = f"Choose one, such as {argument}={candidates[0]!r}"
    classes = [name for name in candidates if name not in source.joined]
    if source.is_file_list and argument == "table":
        advice = "Pass the test file as test="
        classes = list(source.tables)
    if len(classes) > 1 and may_be_classes:
        choices[f"Each is a class: {format_truncated_list(classes)}"] = classes
        advice += f", or list one per class: {argument}={classes}"
    tables = format_truncated_list(listed, MAX_LISTED_TABLES)
    return AmbiguityError(
        f"{source.name} holds several tables: {tables}. {advice}.",
        argument,
        choices,
    )


def format_shape(table: StoredTable) -> str:
    return " by ".join(f"{size:,}" for size in (*table.shape, 1)[: max(len(table.shape), 2)])
