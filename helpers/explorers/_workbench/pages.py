"""The workbench's pages of results, and the buttons that switch between them."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import ipywidgets as widgets

from ...files import Dataset
from .. import controls
from .._explorer import make_save_button
from .._widget_lifecycle import ManagedWidget
from . import plots
from .comparison import MAX_CLASSES, Comparison
from .datasets import describe_source
from .parameters import fit_parameters, fit_probabilities, list_fit_titles
from .tables import render_table, write_csv
from .widget_utils import ButtonRow, set_visible

PREVIEW_ROWS = 20
BLOCK_SIZE = 20  # the features of a covariance that are displayed at once


class PageSpec(NamedTuple):
    """A page's title, and the function that builds it when it is first needed."""

    title: str
    build: Callable[[], ManagedWidget]


def list_picture_pages(
    data: Dataset, comparison: Comparison | None, ridge: float, bandwidth: str | float
) -> dict[str, PageSpec]:
    """Return the explorers that apply to `data`, by key."""
    if not data.feature_names:
        return {"categories": PageSpec("Multinomial fit", partial(plots.data_categories, data))}
    pages = {"densities": PageSpec("Densities", partial(plots.data_densities, data))}
    if len(data.feature_names) > 1:
        gaussians = PageSpec("Gaussian fit", partial(plots.data_gaussians, data, ridge))
        if comparison is None:
            return {"gaussians": gaussians, **pages}
        pages["gaussians"] = gaussians
        build_regions = partial(plots.data_regions, data, ridge, bandwidth)
        pages["regions"] = PageSpec("Decision regions", build_regions)
    if comparison is not None:
        pages["confusion"] = PageSpec("Confusion", partial(plots.data_confusion, data, comparison))
    return pages


def list_table_pages(data: Dataset, comparison: Comparison | None) -> dict[str, PageSpec]:
    """Return the tables that apply to `data`, by key."""
    pages = {}
    if comparison is not None:
        pages["errors"] = PageSpec("Errors", partial(_build_errors_page, comparison))
    if comparison is not None and data.test is not None:
        pages["predictions"] = PageSpec("Predictions", partial(_build_predictions_page, comparison))
    if data.feature_names:
        pages["parameters"] = PageSpec("Means and covariances", partial(ParametersPage, data))
    else:
        pages["counts"] = PageSpec("Counts", partial(_build_counts_page, data))
    return pages


class TablePage(ManagedWidget):
    """A table under some `inputs`, with a button that saves the result of `get_csv`."""

    def __init__(
        self,
        html: str,
        filename: str,
        get_csv: Callable[[], bytes],
        inputs: Iterable[widgets.Widget] = (),
    ) -> None:
        self.get_csv = get_csv
        self.table = widgets.HTML(html)
        self.status = widgets.HTML()
        self.save_button = make_save_button(filename, lambda: self.get_csv(), self.status)
        super().__init__([controls.make_row([*inputs, self.save_button]), self.status, self.table])

    def close(self) -> None:
        super().close()
        self.get_csv = bytes  # releases the data now: the widgets are in reference cycles


class ParametersPage(TablePage):
    """The mean and the covariance of one class. A wide matrix is displayed in blocks."""

    def __init__(self, data: Dataset) -> None:
        self._data = data
        names = data.feature_names
        fits = [(title, index) for index, title in enumerate(list_fit_titles(data))]
        blocks = [
            (f"{names[start]} to {names[start : start + BLOCK_SIZE][-1]}", start)
            for start in range(0, len(names), BLOCK_SIZE)
        ]
        self.fit = controls.make_dropdown("fit", fits)
        self.rows = controls.make_dropdown("rows", blocks)
        self.columns = controls.make_dropdown("columns", blocks)
        inputs = [self.fit, self.rows, self.columns]
        for dropdown in inputs:
            set_visible(dropdown, len(dropdown.options) > 1)
            dropdown.observe(self._refresh_table, "value")
        super().__init__("", "parameters.csv", self._write_csv, inputs)
        self._refresh_table()

    def close(self) -> None:
        super().close()
        vars(self).pop("_data", None)

    def _refresh_table(self, _change: object = None) -> None:
        means, covariance = fit_parameters(self._data, self.fit.value)
        rows = slice(self.rows.value, self.rows.value + BLOCK_SIZE)
        columns = slice(self.columns.value, self.columns.value + BLOCK_SIZE)
        variances = covariance.to_numpy().diagonal()
        notes = [
            "The diagonal fit keeps only the diagonal. The spherical fit has the variance "
            f"{variances.mean():.6g}, the mean of the diagonal.",
            self._describe_method(),
        ]
        # An index name would get a header row of its own, and a columns name does not.
        mean_block, covariance_block = (
            frame.rename_axis(index=None, columns=frame.index.name)
            for frame in (means.iloc[:, columns], covariance.iloc[rows, columns])
        )
        self.table.value = render_table(mean_block) + render_table(covariance_block, notes)

    def _write_csv(self) -> bytes:
        return write_csv(fit_parameters(self._data, self.fit.value), [self._describe_method()])

    def _describe_method(self) -> str:
        source = describe_source(self._data)
        return f"Maximum-likelihood estimates, with divisor N and no ridge. {source}"


def _build_errors_page(comparison: Comparison) -> TablePage:
    return TablePage(comparison._repr_html_(), "results.csv", comparison.csv)


def _build_counts_page(data: Dataset) -> TablePage:
    estimates = fit_probabilities(data)
    notes = [
        f"Maximum-likelihood estimates, with N = {len(data.points):,}. {describe_source(data)}"
    ]
    preview = estimates.head(MAX_CLASSES).rename_axis(index=None, columns="category")
    omitted = [f"The saved file has all {len(estimates):,} categories."]
    html = render_table(preview, notes + (omitted if len(preview) < len(estimates) else []))
    return TablePage(html, "counts.csv", partial(write_csv, [estimates], notes))


def _build_predictions_page(comparison: Comparison) -> TablePage:
    predictions = comparison.predictions
    preview = predictions.head(PREVIEW_ROWS)
    preview = preview.rename(
        columns={name: model.title for name, model in comparison.models.items()}
    )
    notes = [
        f"The predicted classes of {len(preview):,} of the {len(predictions):,} test rows. The "
        f"saved file has them all. {describe_source(comparison.data)}"
    ]
    omitted = [model.title for name, model in comparison.models.items() if name not in predictions]
    if omitted:
        notes.append(f"These cannot be fitted (see Errors): {'; '.join(omitted)}.")
    html = render_table(preview.rename_axis(index=None, columns="row"), notes)
    return TablePage(html, "predictions.csv", comparison.predictions_csv)


class PageSwitcher:
    """Shows one page at a time. It replaces ipywidgets' Tab, which fails in Colab."""

    def __init__(self) -> None:
        self.specs: dict[str, PageSpec] = {}
        self._pages: dict[str, ManagedWidget] = {}
        self._frames: dict[str, widgets.VBox] = {}  # one for each key, reused for its new pages
        self._preferred_key: str | None = None
        self.selected_key: str | None = None
        self.tabs = ButtonRow(self.select)
        self.widget = widgets.VBox([self.tabs.widget])

    def set_pages(self, specs: dict[str, PageSpec]) -> None:
        """Close the current pages and offer `specs`. The user's last choice stays selected."""
        previous_pages = list(self._pages.values())
        self.specs = specs
        self._pages = {}
        for frame in self._frames.values():
            frame.children = []
        for page in previous_pages:
            page.close()
        is_available = self._preferred_key in specs
        self._show_page(self._preferred_key if is_available else next(iter(specs), None))

    def select(self, key: str) -> None:
        """Show this page, now and after each update that has it."""
        self._preferred_key = key
        self._show_page(key)

    def get_page(self, key: str) -> ManagedWidget:
        """Return the page, building it on first use."""
        if key not in self._pages:
            self._pages[key] = self.specs[key].build()
            if key not in self._frames:
                self._frames[key] = widgets.VBox()
            set_visible(self._frames[key], key == self.selected_key)
            self._frames[key].children = [self._pages[key].widget]
            # Attach last: Colab's manager can miss updates to a widget while it creates the model.
            self.widget.children = [self.tabs.widget, *self._frames.values()]
        return self._pages[key]

    def _show_page(self, key: str | None) -> None:
        self.selected_key = key
        self.tabs.show({page_key: spec.title for page_key, spec in self.specs.items()}, [key])
        for frame_key, frame in self._frames.items():
            set_visible(frame, frame_key == key)
        if key is not None:
            self.get_page(key)
