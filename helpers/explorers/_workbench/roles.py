"""A role for each variable or sheet, and its translation to the arguments of `load_dataset`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import ipywidgets as widgets

from ...files import Selection
from .. import controls
from .tables import render_text
from .widget_utils import format_description, set_options, set_visible

if TYPE_CHECKING:
    from ...files._sources import Source


@dataclass(frozen=True)
class Role:
    """`class_table` is set only for the test points of a class, and names that class's table."""

    title: str
    class_table: str = ""


UNUSED = Role("unused")
CLASS = Role("a class")
TRAINING_POINTS = Role("training points")
LABELS = Role("labels")
TEST_POINTS = Role("test points")
TEST_LABELS = Role("test labels")


def make_class_test_role(class_table: str) -> Role:
    return Role(f"test points of {class_table}", class_table)


class TableEntry(NamedTuple):
    """A table, and the roles that it can have: with a test file, each file serves one side."""

    name: str
    allows_training: bool = True
    allows_test: bool = True


def list_roles(selection: Selection, entry: TableEntry) -> list[Role]:
    """Return the roles that `entry` can be given."""
    roles = [UNUSED]
    if entry.allows_training:
        roles += [CLASS, TRAINING_POINTS, LABELS]
    if entry.allows_test:
        classes = _as_list(selection.table)
        others = [name for name in classes if name != entry.name or not entry.allows_training]
        roles += [*map(make_class_test_role, others), TEST_POINTS, TEST_LABELS]
    return roles


def get_role(selection: Selection, entry: TableEntry) -> Role:
    """Return the role that `selection` gives to `entry`."""
    if entry.allows_training:
        if entry.name == selection.table:
            return TRAINING_POINTS
        if entry.name in _as_list(selection.table):
            return CLASS
        if entry.name == selection.label:
            return LABELS
    if entry.allows_test:
        if entry.name == selection.test_table:
            return TEST_POINTS
        for class_table, test_table in _pair_class_tests(selection).items():
            if entry.name == test_table:
                return make_class_test_role(class_table)
        if entry.name == selection.test_label:
            return TEST_LABELS
    return UNUSED


def assign_role(selection: Selection, entry: TableEntry, role: Role, names: list[str]) -> Selection:
    """Return `selection` with `role` given to `entry`, and taken from any table that had it.

    Training points become a class when another table does, so that two clicks make two classes.
    The classes are in the order of `names`, whatever the order of the clicks.
    """
    previous = get_role(selection, entry)
    if role == previous:
        return selection
    name = entry.name
    table = selection.table
    label = "" if previous == LABELS else selection.label
    test_table = "" if previous == TEST_POINTS else selection.test_table
    test_label = "" if previous == TEST_LABELS else selection.test_label
    class_tests = _pair_class_tests(selection)
    class_tests.pop(previous.class_table, None)

    if previous in (CLASS, TRAINING_POINTS):
        table = [other for other in _as_list(table) if other != name]
    if role == CLASS:
        classes = [table, name] if isinstance(table, str) else [*_as_list(table), name]
        table = [other for other in names if other in classes]
        label = None  # the names of the tables are the labels
    elif role == TRAINING_POINTS:
        table = name
    elif role == LABELS:
        label = name
    elif role == TEST_POINTS:
        test_table = name
    elif role == TEST_LABELS:
        test_label = name
    elif role.class_table:
        class_tests[role.class_table] = name
        test_table = []

    if not isinstance(test_table, str | None):  # a list pairs with `table` by position
        paired = [class_tests.get(class_table, "") for class_table in _as_list(table)]
        test_table = paired if any(paired) else ""
        test_label = test_label if role == TEST_LABELS else None  # the pairing gives the labels
    return replace(
        selection, table=table, label=label, test_table=test_table, test_label=test_label
    )


def _as_list(tables: str | Sequence[str] | None) -> list[str]:
    """Return the names in a list of tables. A single name is not a list of classes."""
    return [] if tables is None or isinstance(tables, str) else list(tables)


def _pair_class_tests(selection: Selection) -> dict[str, str]:
    return dict(zip(_as_list(selection.table), _as_list(selection.test_table), strict=False))


class RoleList:
    """One dropdown for each table. `on_assign` gets the table and its new role."""

    def __init__(self, on_assign: Callable[[TableEntry, Role], None]) -> None:
        self._on_assign = on_assign
        self._entries: list[TableEntry] = []
        self._dropdowns: list[widgets.Dropdown] = []  # reused, so that none needs closing
        self._grid = widgets.Box().add_class("density-lab-roles")
        self._skipped = widgets.HTML()
        heading = widgets.HTML(render_text("The role of each variable, sheet or file:"))
        self.widget = widgets.VBox([heading, self._grid, self._skipped])
        self.hide()

    @property
    def dropdowns(self) -> dict[TableEntry, widgets.Dropdown]:
        return dict(zip(self._entries, self._dropdowns, strict=False))

    def hide(self) -> None:
        self._entries = []
        set_visible(self.widget, False)

    def show(self, source: Source, test_source: Source | None, selection: Selection) -> None:
        """List the tables with their shapes and roles."""
        from ...files._table_selection import format_shape  # imports pandas, which is slow

        sources = [source] if test_source is None else [source, test_source]
        descriptions = {}
        for each in sources:
            is_test_file = each is not source
            for name, table in each.tables.items():
                entry = TableEntry(name, not is_test_file, is_test_file or test_source is None)
                prefix = "test file: " if is_test_file else ""
                descriptions[entry] = f"{prefix}{name} ({format_shape(table)})"
        self._entries = list(descriptions)
        self._add_dropdowns(len(descriptions))
        for entry, dropdown in self.dropdowns.items():
            dropdown.description = format_description(descriptions[entry])
            options = {role.title: role for role in list_roles(selection, entry)}
            set_options(dropdown, options, get_role(selection, entry))
        for index, dropdown in enumerate(self._dropdowns):
            set_visible(dropdown, index < len(self._entries))
        self._grid.children = self._dropdowns  # last, as in PageSwitcher.get_page
        skipped = [f"{name} ({why})" for each in sources for name, why in each.skipped.items()]
        self._skipped.value = render_text(f"Not tables: {'; '.join(skipped)}" if skipped else "")
        set_visible(self.widget, True)

    def _add_dropdowns(self, count: int) -> None:
        for index in range(len(self._dropdowns), count):
            dropdown = controls.make_dropdown("", [(UNUSED.title, UNUSED)])
            dropdown.observe(partial(self._handle_change, index), "value")
            self._dropdowns.append(dropdown)

    def _handle_change(self, index: int, change: Any) -> None:
        if index < len(self._entries):
            self._on_assign(self._entries[index], change.new)
