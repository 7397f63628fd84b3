"""Suggest the roles that the user has not set, from the names and the shapes of the tables."""

import re
from collections.abc import Callable

from ._arguments import ColumnKey, Selection
from ._column_inference import suggest_label
from ._column_selection import match_names
from ._sources import Source
from ._table import Matrix, StoredTable, Table
from ._table_names import (
    is_array,
    is_label_variable,
    is_vector,
    list_main_tables,
    parse_variable_name,
    split_words,
)

CLASS_CODE_PATTERN = re.compile(r"\w|\d+")  # the stem of trainA or train10


def suggest_table(source: Source, selection: Selection) -> str | list[str] | None:
    """Return the training table, the list of class tables, or None if that is ambiguous."""
    if source.is_file_list:
        names = [name for name in source.tables if parse_variable_name(name).subset != "test"]
        # control.txt and test.txt may be two classes, or a training set and a test set.
        return None if len(names) == 1 < len(source.tables) else names or list(source.tables)
    candidates = list_candidate_tables(source, selection)
    if len(candidates) == 1:
        return candidates[0]
    names = [name for name in candidates if name not in source.joined]
    are_classes = len(names) > 1 and all(_is_named_as_class(source, name) for name in names)
    is_cell_array = len({name.partition("{")[0] for name in names}) == 1 < len(names)
    if (are_classes or is_cell_array) and selection.label in (None, "class"):
        return None if _have_own_labels(source, names) else names
    return None


def list_candidate_tables(source: Source, selection: Selection) -> list[str]:
    """Narrow the tables by each preference in turn, unless no table has it."""
    label = selection.label
    keys = [key for key in (label, *(selection.features or ())) if key and isinstance(key, str)]
    test_names = selection.test_table or ()
    reserved = {test_names} if isinstance(test_names, str) else set(test_names)
    for key in label, selection.test_label:
        if key in source.tables and is_array(source.tables[str(key)]):
            reserved.add(str(key))
    main = list_main_tables(source.tables)
    preferences: list[Callable[[str], object]] = [
        lambda name: name not in reserved,
        lambda name: all(_has_column_or_variable(source, name, key) for key in keys),
        lambda name: name in main,
        lambda name: set(keys) & set(source.joined.get(name, [name])),  # features=["X"]
        lambda name: _is_named_pair(source, name, label),
        lambda name: parse_variable_name(name).subset == "train",
        lambda name: parse_variable_name(name).subset != "test",
        lambda name: name in source.joined and (keys or suggest_label_variable(source, name)),
        lambda name: label is None and suggest_label_variable(source, name),
    ]
    names = list(source.tables)
    for is_preferred in preferences:
        names = list(filter(is_preferred, names)) or names
    return names


def suggest_test_table(
    source: Source, table: str | list[str], test_source: Source | None
) -> str | list[str] | None:
    """Pair tables by their stems: trainA with testA. A test table without a stem pairs with any."""
    names = [table] if isinstance(table, str) else table
    main = list_main_tables((test_source or source).tables)
    tests = [name for name in main if parse_variable_name(name).subset == "test"]
    if test_source is None:
        tests = [name for name in tests if name not in names]
    elif len(main) == 1 and not test_source.is_file_list:
        return main[0]
    elif not tests and set(names) <= set(main):
        return table
    else:
        tests = tests or main

    def find_by_stem(stem: str) -> str:
        matches = [name for name in tests if parse_variable_name(name).stem == stem]
        return matches[0] if len(matches) == 1 else ""

    pairs = [find_by_stem(parse_variable_name(name).stem) for name in names]
    paired = [name for name in pairs if name]
    if paired and len(set(paired)) == len(paired):
        return pairs[0] if isinstance(table, str) else pairs
    return find_by_stem("") or (None if test_source else "")


def suggest_label_variable(source: Source, name: str) -> str | None:
    """Return the label variable named for the table, or the only one with no other owner."""
    if is_label_variable(name, source.tables):
        return None
    variables = [
        key
        for key, variable in source.tables.items()
        if key != name
        and _has_matching_length(source.tables[name], variable)
        and is_label_variable(key, source.tables)
    ]
    paired = [key for key in variables if _is_named_pair(source, name, key)]
    if variables and not paired:
        main = list_main_tables(source.tables)
        subset = parse_variable_name(name).subset
        paired = [
            key
            for key in variables
            if parse_variable_name(key).subset in (subset, "")
            and not any(_is_named_pair(source, other, key) for other in main)
        ]
    return paired[0] if len(paired) == 1 else None


def _have_own_labels(source: Source, names: list[str]) -> bool:
    """Tables that have their own labels are samples of all classes, not one class each."""
    for name in names:
        table = source.tables[name]
        if (
            isinstance(table, Table)
            and table.has_header
            and suggest_label(table, allows_codes=False)
        ):
            return True
        if suggest_label_variable(source, name):
            return True
    return False


def _is_named_as_class(source: Source, name: str) -> bool:
    """Whether the name is like class1 or trainA, or like train_oak beside test_oak."""
    if "class" in split_words(name):
        return True
    parsed = parse_variable_name(name)
    if parsed.subset != "train":
        return False
    return bool(CLASS_CODE_PATTERN.fullmatch(parsed.stem)) or any(
        (other.subset, other.stem) == ("test", parsed.stem)
        for other in map(parse_variable_name, source.tables)
    )


def _has_column_or_variable(source: Source, name: str, key: str) -> bool:
    """Whether `key` names the table, one of its columns, or a variable of matching length."""
    table = source.tables[name]
    if key == name or (isinstance(table, Table) and match_names([key], table.columns)):
        return True
    if key in source.tables:
        variable = source.tables[key]
        is_attachable = is_vector(variable) or is_label_variable(key, source.tables)
        return is_attachable and _has_matching_length(table, variable)
    return isinstance(table, Matrix) and key.rpartition(" ")[0] in (name, "column")


def _has_matching_length(table: StoredTable, variable: StoredTable) -> bool:
    lengths = (table.shape[0], table.shape[-1]) if isinstance(table, Matrix) else table.shape[:1]
    return max(variable.shape) in lengths


def _is_named_pair(source: Source, name: str, label: ColumnKey | None) -> bool:
    """Whether `label` is a variable that is named for the table: ytrain for Xtrain, y2 for X2."""
    if label not in source.tables or label == name:
        return False
    table_name = parse_variable_name(name)
    label_name = parse_variable_name(str(label))
    return (table_name.subset, table_name.stem) == (label_name.subset, label_name.stem)
