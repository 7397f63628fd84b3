"""The steps of `load_dataset`, with the intermediate results that the controls display.

This module imports pandas, which is slow, so import it on first use.
"""

from dataclasses import replace
from pathlib import Path

from ..._validation import DataError
from ...files import Dataset, Selection
from ...files._column_inference import list_candidate_features, list_numeric_columns, suggest_label
from ...files._loading import build_dataset
from ...files._sources import Source, open_source
from ...files._table import Table
from ...files._table_names import parse_variable_name
from ...files._table_selection import complete_selection, get_training_table
from .settings import DataInput, Settings, get_file_name, list_files


def make_settings(data: DataInput) -> Settings:
    """Return the default settings. Of files named train and test, the second is the test set."""
    files = list_files(data)
    subsets = [parse_variable_name(Path(get_file_name(file)).stem).subset for file in files]
    if set(subsets) != {"train", "test"}:
        return Settings(data)
    train, test = (
        [file for file, subset in zip(files, subsets, strict=True) if subset == name]
        for name in ("train", "test")
    )
    return Settings(train if len(train) > 1 else train[0], test if len(test) > 1 else test[0])


class Loader:
    """Loads datasets, and parses a file again only if it or a reader option has changed.

    After `load`, even if it raised, the attributes describe the steps that succeeded.

    Attributes
    ----------
    settings : Settings
        The last settings, with the suggested roles and label filled in, and indices as names.
    source, test_source : Source or None
        The parsed files.
    columns, numeric_columns : list of str
        The columns of the training table.
    test_columns : list of str
        The columns of the test table, unless it is an array or its labels are its name.
    label : str
        The selected column, or "".
    features : list of str
        The selected columns, or the default ones.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.source: Source | None = None
        self.test_source: Source | None = None
        self._previous_columns: list[str] = []
        self.columns: list[str] = []
        self.numeric_columns: list[str] = []
        self.test_columns: list[str] = []
        self.label = ""
        self.features: list[str] = []

    def load(self, settings: Settings) -> Dataset:
        """Return the dataset that `settings` select, or raise DataError."""
        if settings.read_options != self.settings.read_options:
            self.source = None
            self.test_source = None
        self.settings = settings
        self._clear_columns()
        if self.source is None:
            self.source = open_source(settings.path, settings.read_options)
        if self.test_source is None and settings.test is not None:
            self.test_source = open_source(settings.test, settings.read_options)
        self._select_columns(self.source, self._select_tables(self.source))
        data = build_dataset(self.source, self.settings.selection, self.test_source)
        self.label = data.label_name or ""
        self.features = data.feature_names
        if self.settings.selection.features is not None:
            self._change_arguments(features=data.feature_names)
        return data

    @property
    def has_roles(self) -> bool:
        """Whether a file has several variables or sheets."""
        sources = filter(None, [self.source, self.test_source])
        return any(len(source.tables) + len(source.skipped) > 1 for source in sources)

    def _change_arguments(self, **arguments: object) -> None:
        self.settings = self.settings.with_arguments(**arguments)

    def _clear_columns(self) -> None:
        self.columns = []
        self.numeric_columns = []
        self.test_columns = []
        self.label = ""
        self.features = []

    def _select_tables(self, source: Source) -> Selection:
        if self.settings.selection.table == []:
            raise DataError("Give a table the role 'training points' or 'a class'.")
        selection = complete_selection(source, self.settings.selection, self.test_source)
        self._change_arguments(features=selection.features)
        if self.has_roles:  # the line of code states the roles that names pre-filled
            self._change_arguments(
                **{name: value for name, value in vars(selection).items() if value}
            )
        if isinstance(selection.test_table, str):
            test = (self.test_source or source).tables.get(selection.test_table)
            if isinstance(test, Table) and not test.is_vector:
                self.test_columns = test.columns
        return selection

    def _select_columns(self, source: Source, selection: Selection) -> None:
        """List the columns, and reset a label or features that the new table does not have."""
        try:
            table = get_training_table(source, selection)
        except DataError:
            table = get_training_table(source, Selection(selection.table))
            if selection.label in source.tables or selection.label not in self._previous_columns:
                self._list_columns(table)
                raise
            selection = replace(selection, label=None)
            self._change_arguments(label=None)
        removed_columns = set(self._previous_columns) - set(table.columns)
        if removed_columns.intersection(selection.features or ()):
            selection = replace(selection, features=None)
            self._change_arguments(features=None)
        if selection.label is None and table.label is None:
            label = suggest_label(table)
            if label is not None and label not in (selection.features or ()):
                self._change_arguments(label=label)
                table = replace(table, label=label)
        elif selection.label not in (None, ""):
            self._change_arguments(label=table.label)
        self._list_columns(table)
        if selection.label is not None and not isinstance(selection.table, str):
            class_column = get_training_table(source, Selection(selection.table)).label
            self.columns = list(dict.fromkeys([*self.columns, str(class_column)]))

    def _list_columns(self, table: Table) -> None:
        self.columns = table.columns
        self._previous_columns = table.columns
        self.numeric_columns = list_numeric_columns(table)
        self.label = table.label or ""
        features = self.settings.selection.features
        if features is None:
            self.features, _ = list_candidate_features(table, table.label)
        else:
            self.features = [name for name in table.columns if name in features]
