"""Notebook 09's workbench: choose a file and its columns, and see every analysis that applies."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from ..._validation import DataError
from ...files import AmbiguityError, Dataset, ReadOptions, Selection
from ...files._limits import MAX_BYTES
from .. import controls
from .._explorer import Explorer
from .._widget_lifecycle import WIDGET_LOCK, ManagedWidget
from .comparison import Comparison
from .file_picker import FilePicker
from .pages import PageSpec, PageSwitcher, list_picture_pages, list_table_pages
from .plot_utils import get_drawn_classes
from .roles import Role, RoleList, TableEntry, assign_role
from .settings import READ_ARGUMENTS, DataInput, Settings
from .tables import render_text
from .widget_utils import ButtonRow, set_options, set_visible

STYLESHEET = Path(__file__).with_name("workbench.css").read_text("utf-8")
CODE_HINT = "To get this analysis again when you reopen the notebook, put this in a cell:"
DEFAULT_COLUMN = False  # a dropdown's value of None means that nothing is selected
READER_OPTION_CHOICES: dict[str, list[Any]] = {
    "encoding": ["utf-8", "utf-16", "cp1250", "cp1251", "cp1252", "cp1253"],
    "separator": [",", ";", "\t", " ", "|"],
    "decimal": [".", ","],
    "header": list(range(11)),
    "transpose": [True, False],
    "missing": [[]],
    "merge_case": [True, False],
    "all_rows": [True, False],
}


class Workbench(ManagedWidget):
    """Controls that load a dataset, and every analysis that applies to it.

    Parameters
    ----------
    path : str, Path, list of these, or DataFrame
        A file, one file per class, or a table in memory.
    label, features, table, test, test_table, test_label
        As in `load_dataset`, except that a label column is suggested unless ``label=""``.
    leave_out : bool
        Whether to drop the classes and features in `Comparison.obstacles`.
    ridge : float
        Added to the diagonal of each covariance of the Gaussian models.
    bandwidth : "rule" or float
        The bandwidth of the Parzen classifiers.
    encoding, separator, decimal, header, transpose, missing, merge_case, all_rows
        As in `load_dataset`.

    Attributes
    ----------
    data : Dataset or None
        The data of the current analysis.
    comparison : Comparison or None
        Its errors, if the data have a label and features.
    message : str
        The summary of the data, or the reason why there is no analysis.
    """

    def __init__(
        self,
        path: DataInput,
        label: str | int | None = None,
        features: Sequence[str | int] | None = None,
        table: str | Sequence[str] | None = None,
        test: DataInput | None = None,
        leave_out: bool = False,
        *,
        test_table: str | Sequence[str] | None = None,
        test_label: str | int | None = None,
        ridge: float = 0,
        bandwidth: str | float = "rule",
        encoding: str | None = None,
        separator: str | None = None,
        decimal: str | None = None,
        header: int | None = None,
        transpose: bool | None = None,
        missing: list[str] | None = None,
        merge_case: bool | None = None,
        all_rows: bool | None = None,
    ) -> None:
        selection = Selection(
            table=table,
            label=label,
            features=features,
            test_table=test_table,
            test_label=test_label,
        )
        read_options = ReadOptions(
            encoding=encoding,
            separator=separator,
            decimal=decimal,
            header=header,
            transpose=transpose,
            missing=missing,
            merge_case=merge_case,
            all_rows=all_rows,
        )
        self.data: Dataset | None = None
        self.comparison: Comparison | None = None
        self.message = ""
        self._picture_keys: list[str] = []
        self._ambiguity: tuple[str, dict[str, Any]] = "", {}
        self._role_edit: tuple[TableEntry, Selection] | None = None
        self._is_updating = False
        super().__init__([*self._make_inputs(), self._make_results()], css=STYLESHEET)
        self._open_source(
            Settings(path, test, selection, read_options, ridge, bandwidth, leave_out)
        )

    @property
    def settings(self) -> Settings:
        """The arguments that give the current analysis."""
        return self._loader.settings

    @property
    def code(self) -> str:
        """The line that opens the workbench with its current settings."""
        return self.settings.format_call()

    @property
    def explorers(self) -> dict[str, Explorer]:
        """The pictures of the current analysis, by the title of their page."""
        self.check_open()
        specs = self.pages.specs
        return {specs[key].title: self._get_explorer(key) for key in self._picture_keys}

    def close(self) -> None:
        """Remove the workbench from the page, and free its widgets and parsed files."""
        self._picture_keys = []
        self.pages.set_pages({})
        self._loader.source = None
        self._loader.test_source = None
        super().close()

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        still: dict[str, Any] = {}
        metadata: dict[str, Any] = {}
        if self._picture_keys:
            still, metadata = self._get_explorer(self._picture_keys[0]).get_still()
        return self.get_mimebundle({**still, "text/plain": self.message}, metadata)

    def _get_explorer(self, key: str) -> Explorer:
        page = self.pages.get_page(key)
        assert isinstance(page, Explorer)
        return page

    # Layout

    def _make_inputs(self) -> list[widgets.Widget]:
        hint = f"Up to {MAX_BYTES // 10**6} MB. Several files make one class each."
        self.data_picker = FilePicker("Upload data", hint, self._select_data, self._show_progress)
        self.test_picker = FilePicker(
            "Upload test set", "Optional.", self._select_test, self._show_progress
        )
        self.reader_options = {name: controls.make_dropdown(name, [""]) for name in READ_ARGUMENTS}
        for name, dropdown in self.reader_options.items():
            dropdown.observe(partial(self._handle_reader_option, name), "value")
        option_row = controls.make_row(self.reader_options.values())
        set_visible(option_row, False)
        option_toggle = controls.make_checkbox("Correct how the file is read")
        option_toggle.observe(lambda change: set_visible(option_row, change.new), "value")

        self.roles = RoleList(self._handle_role)
        self.label = controls.make_dropdown("label", [""])
        self.test_label = controls.make_dropdown("test label", [""])
        self.features = widgets.SelectMultiple(description="features", rows=5)
        self.ridge = widgets.FloatText(description="ridge", layout={"width": "14em"})
        self.bandwidth = widgets.Text(
            description="bandwidth", continuous_update=False, layout={"width": "14em"}
        )
        self.bar = widgets.FloatProgress(max=1, layout={"width": "8em"})
        self.label.observe(self._handle_label, "value")
        self.test_label.observe(self._handle_test_label, "value")
        self.features.observe(self._handle_features, "value")
        self.ridge.observe(lambda change: self._change_arguments(ridge=change.new), "value")
        self.bandwidth.observe(self._handle_bandwidth, "value")
        labels = widgets.VBox([self.label, self.test_label])
        model_settings = widgets.VBox([self.ridge, self.bandwidth])
        return [
            self.data_picker.widget,
            self.test_picker.widget,
            option_toggle,
            option_row,
            self.roles.widget,
            controls.make_row([labels, self.features, model_settings, self.bar]),
        ]

    def _make_results(self) -> widgets.VBox:
        self.summary = widgets.HTML()
        self.choices = ButtonRow(self._handle_choice)
        self.ridge_offer = widgets.HTML()
        self.ridge_button = controls.make_button("Use a ridge", self._accept_ridge, "primary")
        self.ridge_button.layout.align_self = "flex-start"
        self.leave_out_offer = widgets.HTML()
        self.leave_out = controls.make_checkbox("Leave them out")
        self.code_line = widgets.HTML()
        self.pages = PageSwitcher()
        self.leave_out.observe(lambda change: self._change_arguments(leave_out=change.new), "value")
        offers = [self.ridge_offer, self.ridge_button, self.leave_out_offer, self.leave_out]
        parts = [self.summary, self.choices.widget, *offers, self.code_line, self.pages.widget]
        self.results = widgets.VBox(parts)
        return self.results

    # Each handler turns a change of a control into arguments of Workbench.

    def _change_arguments(self, **arguments: Any) -> None:
        with WIDGET_LOCK:
            if not self._is_updating:  # otherwise the control is being set from the settings
                self._apply_settings(self.settings.with_arguments(**arguments))

    def _select_data(self, data: DataInput | None) -> None:
        if data is None:
            self.data_picker.show(self.settings.path)
        else:
            from .loading import make_settings  # imports pandas, which is slow

            self._open_source(make_settings(data))  # a new file inherits nothing, whatever its name

    def _select_test(self, data: DataInput | None) -> None:
        with WIDGET_LOCK:
            self.test_picker.show(data)
            self._loader.test_source = None
            self._change_arguments(test=data, test_table=None, test_label=None)

    def _handle_reader_option(self, name: str, change: Any) -> None:
        self._change_arguments(**{name: None if change.new == "default" else change.new})

    def _handle_role(self, entry: TableEntry, role: Role) -> None:
        """Consecutive changes of a role replace each other: arrow keys pass through every role."""
        if self._is_updating or self._loader.source is None:
            return
        current = self.settings.selection
        base = self._role_edit[1] if self._role_edit and self._role_edit[0] == entry else current
        selection = assign_role(base, entry, role, list(self._loader.source.tables))
        if selection.table != base.table:  # The loader resets the features that are now absent.
            selection = replace(selection, features=current.features)
        self._change_arguments(**vars(selection))
        self._role_edit = entry, base

    def _handle_test_label(self, change: Any) -> None:
        self._change_arguments(test_label=None if change.new is DEFAULT_COLUMN else change.new)

    def _handle_label(self, change: Any) -> None:
        features = self.settings.selection.features
        if features is not None:
            features = [name for name in self.features.value if name != change.new]
        self._change_arguments(
            label=change.new, features=features if features or change.new else None
        )

    def _handle_features(self, change: Any) -> None:
        self._change_arguments(
            features=list(change.new) if change.new or self.label.value else None
        )

    def _handle_bandwidth(self, change: Any) -> None:
        bandwidth: str | float
        try:
            bandwidth = float(change.new)
        except ValueError:
            bandwidth = change.new.strip() or "rule"  # other text gets make_models' error
        self._change_arguments(bandwidth=bandwidth)

    def _handle_choice(self, title: str) -> None:
        argument, choices = self._ambiguity
        self._change_arguments(**{argument: choices[title]})

    def _accept_ridge(self) -> None:
        if self.comparison is not None and self.comparison.suggested_ridge is not None:
            self._change_arguments(ridge=self.comparison.suggested_ridge)

    # The analysis

    def _open_source(self, settings: Settings) -> None:
        from .loading import Loader  # imports pandas, which is slow

        with WIDGET_LOCK:
            self._loader = Loader(settings)
            self.data_picker.show(settings.path)
            self.test_picker.show(settings.test)
            self._apply_settings(settings)

    def _apply_settings(self, settings: Settings) -> None:
        """Run the analysis for `settings`, and show them in the controls."""
        self._is_updating = True
        self._role_edit = None
        self._show_progress(0)
        self.data = None
        self.comparison = None
        self.message = "The analysis stopped before it finished."  # remains after an interrupt
        self._picture_keys = []
        self._ambiguity = "", {}
        obstacles = ""
        pages: dict[str, PageSpec] = {}
        try:
            self.data = self._load_dataset(settings)
            obstacles = self._compare_classifiers(self.data)
            self.message = repr(self.data)
            pages = self._list_pages(self.data)
        except DataError as error:
            self.message = f"{self.data!r}\n{error}" if self.data else str(error)
            if isinstance(error, AmbiguityError):
                self._ambiguity = error.argument, error.choices
        finally:
            try:
                self._show_results(obstacles, pages)
            finally:
                self._show_progress(None)
                self._is_updating = False

    def _load_dataset(self, settings: Settings) -> Dataset:
        loader = self._loader
        self._show_settings(settings)
        try:
            return loader.load(settings)
        finally:  # after an error too, so that the controls can correct it
            if loader.source is None:
                self.data_picker.allow_retry()
            if loader.test_source is None:
                self.test_picker.allow_retry()
            if loader.source is not None and loader.has_roles:
                self.roles.show(loader.source, loader.test_source, self.settings.selection)
            else:
                self.roles.hide()
            self._show_columns()

    def _compare_classifiers(self, data: Dataset) -> str:
        """Set `comparison`, and reduce `data` if `leave_out` is set. Return the obstacles."""
        if data.labels is None or not data.feature_names:
            return ""
        compare = partial(
            Comparison,
            progress=self._show_progress,
            ridge=self.settings.ridge,
            bandwidth=self.settings.bandwidth,
        )
        comparison = compare(data)
        obstacles = comparison.obstacles
        if obstacles and self.settings.leave_out:
            comparison = compare(comparison.usable)
        self.comparison = comparison
        self.data = comparison.data
        return obstacles

    def _list_pages(self, data: Dataset) -> dict[str, PageSpec]:
        pictures = {}
        try:
            get_drawn_classes(data)
            settings = self.settings
            pictures = list_picture_pages(data, self.comparison, settings.ridge, settings.bandwidth)
        except DataError as error:
            self.message += f"\n{error}"
        self._picture_keys = list(pictures)
        return pictures | list_table_pages(data, self.comparison)

    # Display

    def _show_progress(self, fraction: float | None) -> None:
        """Move the progress bar and grey the old results. None restores both."""
        self.bar.value = fraction or 0
        self.bar.layout.visibility = "hidden" if fraction is None else "visible"
        if fraction is None:
            self.results.remove_class("density-lab-stale")
        else:
            self.results.add_class("density-lab-stale")

    def _show_settings(self, settings: Settings) -> None:
        self.ridge.value = settings.ridge
        self.bandwidth.value = str(settings.bandwidth)
        self.leave_out.value = settings.leave_out
        for name, dropdown in self.reader_options.items():
            value = getattr(settings.read_options, name)
            values = [*READER_OPTION_CHOICES[name], *([] if value is None else [value])]
            options = {"default": "default"} | {repr(choice): choice for choice in values}
            set_options(dropdown, options, "default" if value is None else value)

    def _show_columns(self) -> None:
        loader = self._loader
        labels = {"(none)": ""} | {name: name for name in loader.columns}
        set_options(self.label, labels, loader.label if loader.label in labels else "")
        options = {"(default)": DEFAULT_COLUMN, "(none)": ""} | {n: n for n in loader.test_columns}
        test_label = self.settings.selection.test_label
        is_listed = isinstance(test_label, str) and test_label in options.values()
        set_options(self.test_label, options, test_label if is_listed else DEFAULT_COLUMN)
        set_visible(self.test_label, loader.test_columns)
        features = {name: name for name in loader.numeric_columns if name != loader.label}
        set_options(self.features, features, [name for name in loader.features if name in features])

    def _show_results(self, obstacles: str, pages: dict[str, PageSpec]) -> None:
        self.summary.value = render_text(self.message)
        _, choices = self._ambiguity
        self.choices.show({title: title for title in choices}, highlighted_keys=choices)
        ridge = self.comparison.suggested_ridge if self.comparison else None
        ridge_advice = self.comparison.ridge_advice if self.comparison else ""
        self.ridge_offer.value = render_text(ridge_advice, "b")
        self.ridge_button.description = f"Use ridge={ridge or 0:g}"
        self.leave_out_offer.value = render_text(obstacles, "b")
        for widget in self.ridge_offer, self.ridge_button:
            set_visible(widget, ridge)
        for widget in self.leave_out_offer, self.leave_out:
            set_visible(widget, obstacles)
        self.code_line.value = render_text(CODE_HINT) + render_text(self.code, "code")
        self.pages.set_pages(pages)
