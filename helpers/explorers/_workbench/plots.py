"""Explorers of one dataset, for notebook 09 and the workbench."""

from collections.abc import Mapping
from functools import cache, partial
from string import ascii_uppercase
from typing import Any

import ipywidgets as widgets
import numpy as np
from matplotlib.artist import Artist

from ..._validation import Array, DataError, add_error_context
from ..._validation.parameters import round_for_display
from ...evaluation import Score
from ...files import Dataset
from ...gaussian import COVARIANCE_TYPES, Gaussian
from ...multinomial import Multinomial
from ...parzen import Parzen
from ...subsampling import limit_training_rows, score_classifier, subsample
from .. import controls
from .._explorer import Explorer
from .._feature_plane import draw_decision_regions, make_density_axis
from ..picture import Axis, Panel, Picture
from ..style import MODEL, OTHER_MODEL, TRUTH, class_colour, class_marker, tint_colour
from .comparison import Comparison
from .datasets import (
    count_leaked_rows,
    describe_features,
    describe_source,
    get_labeled_points,
    get_labeled_test_set,
)
from .models import Model, describe_model_settings, make_models
from .parameters import fit_probabilities
from .plot_utils import draw_tied_points, get_drawn_classes, make_feature_axis, shorten_names
from .remedies import find_class_constant_features

DRAWN_ROWS = 1000
CONTOUR_LEVELS = np.array([0.1, 0.5])  # fractions of the peak density
MAX_EQUAL_ASPECT_RATIO = 4  # features in different units would give a thin strip
MAX_TICK_CHARACTERS = 36  # of all the class names under a confusion matrix
LETTER_TICK_LENGTH = 3  # names up to this length are no wider than a letter's column
MAX_CLASSES_WITH_ZEROS = 5  # a larger confusion matrix leaves its zeros blank


def data_densities(data: Dataset) -> Explorer:
    """Explore each class's Gaussian and Parzen densities, and its Parzen contours.

    Parameters
    ----------
    data : Dataset
        With at least one feature, and at most 20 classes if it has a label.
    """
    if not data.feature_names:
        raise DataError("data_densities needs `data` with at least one feature.")
    points, labels = get_labeled_points(data)
    classes = get_drawn_classes(data)
    names = shorten_names(classes)
    groups = _subsample_groups(points, labels, classes)
    get_axis = cache(partial(make_feature_axis, data))

    # The bandwidth slider changes neither the Gaussians nor the points.
    @cache
    def fit_gaussian(code: int, feature: int) -> Gaussian:
        return Gaussian.fit(points[labels == classes[code], feature])

    @cache
    def make_point_marks(first: int, second: int) -> tuple[list[Artist], str]:
        pair = _validate_pair(first, second)
        panel = Picture().panel("", None, None)
        tie_note = draw_tied_points(panel, [group[:, pair] for group in groups], names, 3)
        return panel.marks, tie_note

    def fit_parzen(code: int, features: list[int], kernel: str, factor: float) -> Parzen:
        sample = groups[code][:, features]
        with add_error_context([data.feature_names[feature] for feature in features]):
            rule_bandwidth = Parzen.fit(sample).bandwidth
        return Parzen.fit(sample, kernel, factor * rule_bandwidth)

    def draw(picture: Picture, kernel: str, factor: float, first: int, second: int = 0) -> None:
        x = get_axis(first).span(300)
        grid = get_axis(first).span(80), get_axis(second).span(80)
        curves = {}
        surfaces = {}
        bandwidths = []
        for code, name in enumerate(names):
            try:
                parzen = fit_parzen(code, [first], kernel, factor)
                curves[code] = parzen.pdf(x), fit_gaussian(code, first).pdf(x)
                bandwidths.append(f"{parzen.bandwidth[0]:.3g} ({name})")
                if first != second:
                    parzen = fit_parzen(code, [first, second], kernel, factor)
                    surfaces[code] = parzen.pdf_grid(*grid)
            except DataError as error:
                picture.caption += f"{name}: {error} "
        _draw_density_curves(picture, get_axis(first), x, curves, names)
        tie_note = ""
        if len(data.feature_names) > 1:
            panel = picture.panel("Two features", get_axis(first), get_axis(second))
            with panel.explaining():
                marks, tie_note = make_point_marks(first, second)
                panel.marks += marks
            for code, z in surfaces.items():
                panel.contours(grid, z, list(CONTOUR_LEVELS * z.max()), color=class_colour(code))
        picture.shows = "Density estimates of each class."
        listed = ", ".join(bandwidths) or "none"
        picture.caption += f"Bandwidth along {get_axis(first).label}: {listed}."
        subsample_note = _describe_subsample(data, "Points and Parzen windows use")
        _append_caption_notes(picture, data, tie_note, subsample_note)

    inputs = _make_feature_dropdowns(data)
    inputs["kernel"] = controls.make_kernel_dropdown()
    inputs["factor"] = controls.make_log_slider("h / rule", 1, 0.1, 10)
    presets = {"Undersmoothed": {"factor": 0.2}, "Oversmoothed": {"factor": 4.0}}
    return Explorer(draw, inputs, presets, name="data_densities")


def data_gaussians(data: Dataset, ridge: float = 0) -> Explorer:
    """Explore the maximum-likelihood Gaussian of two features, with each covariance type.

    Parameters
    ----------
    data : Dataset
        With at least two features, and at most 20 classes if it has a label.
    ridge : float
        Added to the diagonal of each covariance.
    """
    if len(data.feature_names) < 2:
        raise DataError("data_gaussians needs two features. Use data_densities for one.")
    points, labels = get_labeled_points(data)
    classes = get_drawn_classes(data)

    def draw(picture: Picture, first: int, second: int, name: Any = classes[0]) -> None:
        sample = points[:, _validate_pair(first, second)][labels == name]
        axes = [make_feature_axis(data, first), make_feature_axis(data, second)]
        spans = [axis.high - axis.low for axis in axes]
        is_equal_aspect = max(spans) < MAX_EQUAL_ASPECT_RATIO * min(spans)
        groups = _subsample_groups(sample, np.zeros(len(sample)), [0])
        descriptions = []
        for covariance in COVARIANCE_TYPES:
            title = f"{covariance.capitalize()} covariance"
            panel = picture.panel(title, *axes, equal=is_equal_aspect)
            tie_note = draw_tied_points(panel, groups, shorten_names([name]), 3)
            with panel.explaining(), add_error_context([axis.label for axis in axes]):
                model = Gaussian.fit(sample, covariance, ridge=ridge)
                panel.ellipses(model, color=MODEL[covariance]["color"], lw=2.5)
                panel.dots(model.mean, "mean", color="black", marker="+", ms=12, mew=2)
                log_likelihood = float(model.logpdf(sample).mean())
                picture.numbers[covariance] = log_likelihood
                matrix = round_for_display(model.cov)
                descriptions.append(f"{covariance} {matrix} ({log_likelihood:.4f})")
        picture.shows = "The points, and three fitted Gaussians at Mahalanobis distances 1 and 2."
        picture.caption = (
            f"N = {len(sample):,}. Mean {round_for_display(sample.mean(axis=0))}. Covariance with "
            f"divisor N (and mean log-likelihood): {'; '.join(descriptions) or 'none'}."
        )
        subsample_note = _describe_subsample(data, "The dots are")
        model_note = describe_model_settings(ridge)
        _append_caption_notes(picture, data, model_note, tie_note, subsample_note)

    inputs = _make_feature_dropdowns(data)
    if len(classes) > 1:
        inputs["name"] = controls.make_dropdown("class", [(str(name), name) for name in classes])
    return Explorer(draw, inputs, name="data_gaussians")


def data_regions(data: Dataset, ridge: float = 0, bandwidth: str | float = "rule") -> Explorer:
    """Explore the decision regions of each classifier, fitted to any two features.

    Parameters
    ----------
    data : Dataset
        With at least two features, and a label of at most 20 classes.
    ridge : float
        Added to the diagonal of each covariance of the Gaussian classifiers.
    bandwidth : "rule" or float
        The bandwidth of the Parzen classifiers.
    """
    if data.labels is None or len(data.feature_names) < 2:
        raise DataError("data_regions needs `data` with a label and two features.")
    points, labels = get_labeled_points(data)
    classes = get_drawn_classes(data)
    groups = _subsample_groups(points, labels, classes)
    models = make_models(ridge, bandwidth, DRAWN_ROWS)
    test = None if data.unknown_test_labels else get_labeled_test_set(data)
    leaked_count = count_leaked_rows(data)
    if test and leaked_count == len(test[1]):
        test = None  # its error would be a training error

    def draw(picture: Picture, first: int, second: int, model: str) -> None:
        x_axis = make_feature_axis(data, first)
        y_axis = make_feature_axis(data, second)
        pair = [first, second]
        train = points[:, pair], labels
        selected = models[model]
        panel = picture.panel(selected.title, x_axis, y_axis)
        with panel.explaining(), add_error_context([x_axis.label, y_axis.label]):
            _validate_pair(first, second)
            fit, sample = limit_training_rows(selected.fit, train, selected.max_rows)
            draw_decision_regions(panel, fit(*sample), (x_axis.span(200), y_axis.span(100)))
            error = score_classifier(selected.fit, train, train, selected.max_rows).error
            picture.numbers["training"] = error
            picture.caption = f"Error on the training points (too optimistic): {100 * error:.1f} %."
            if test:
                test_pair = test[0][:, pair], test[1]
                error = score_classifier(selected.fit, train, test_pair, selected.max_rows).error
                picture.numbers["test"] = error
                overlap = f", with {leaked_count:,} training row(s) in it" if leaked_count else ""
                picture.caption += f" On the test set{overlap}: {100 * error:.1f} %."
        pair_groups = [group[:, pair] for group in groups]
        tie_note = draw_tied_points(panel, pair_groups, shorten_names(classes), 4.5)
        picture.shows = "The training points of each class over a classifier's decision regions."
        subsample_note = _describe_subsample(data, "Points and Parzen windows use")
        model_note = describe_model_settings(ridge, bandwidth)
        _append_caption_notes(picture, data, model_note, tie_note, subsample_note)

    inputs = _make_feature_dropdowns(data)
    inputs["model"] = _make_model_dropdown(models)
    presets = {"Straight lines": {"model": "shared"}, "Windows": {"model": "box"}}
    return Explorer(draw, inputs, presets, name="data_regions")


def data_confusion(data: Dataset, comparison: Comparison | None = None) -> Explorer:
    """Explore every classifier's error, and one classifier's confusion matrix.

    Parameters
    ----------
    data : Dataset
        With at least one feature, and a label of at most 20 classes.
    comparison : Comparison, optional
        The scores to show. The default is ``Comparison(data)``.
    """
    names = shorten_names(get_drawn_classes(comparison.data if comparison else data))
    results = comparison or Comparison(data)

    def draw(picture: Picture, model: str) -> None:
        _draw_error_bars(picture, results, model)
        panel = picture.panel(results.models[model].title, *_make_class_axes(names))
        score = results.scores[model]
        if isinstance(score, Score):
            _draw_confusion_matrix(panel, score.confusion)
            total = score.confusion.sum()
            picture.caption = (
                f"{total - score.confusion.trace():,} of {total:,} rows are wrong. Error "
                f"{100 * score.error:.2f} % (baseline {100 * results.baseline:.2f} %), balanced "
                f"error {100 * score.balanced_error:.2f} %."
            )
        else:
            panel.explanation = score
        picture.shows = "The errors of the classifiers, and a confusion matrix."
        _append_caption_notes(
            picture, results.data, results.method, describe_features(results.data)
        )

    inputs = {"model": _make_model_dropdown(results.models)}
    presets = {"One variance for all": {"model": "spherical"}, "Windows": {"model": "normal"}}
    return Explorer(draw, inputs, presets, name="data_confusion")


def data_categories(data: Dataset) -> Explorer:
    """Show the multinomial fit to a column of categories.

    Parameters
    ----------
    data : Dataset
        With a label of at most 20 categories.
    """
    names = shorten_names(get_drawn_classes(data))
    estimates = fit_probabilities(data)
    counts = estimates["count"].to_numpy()
    margins = 2 * estimates["standard error"].to_numpy()

    def draw(picture: Picture) -> None:
        model = Multinomial.from_counts(counts)
        y_axis = Axis("", len(names) - 0.5, -0.5, names=tuple(names))
        title = "Maximum-likelihood estimate ± 2 standard errors"
        panel = picture.panel(title, Axis("probability", 0, 1), y_axis)
        for row, (p, margin) in enumerate(zip(model.p, margins, strict=True)):
            panel.line([p - margin, p + margin], [row, row], color=class_colour(row))
            panel.dots([p, row], ms=10, **class_marker(row))
        listed = ", ".join(f"{name} {p:.4f}" for name, p in zip(names, model.p, strict=True))
        picture.shows = "The estimated probability of each category."
        picture.caption = f"N = {counts.sum():,}: {listed}."
        _append_caption_notes(picture, data, f"Log-likelihood {model.logpmf(counts):.4f}.")

    return Explorer(draw, {}, name="data_categories")


def _draw_density_curves(
    picture: Picture, axis: Axis, x: Array, curves: dict[int, tuple[Array, Array]], names: list[str]
) -> None:
    """`curves` maps a class's index to its Parzen and Gaussian densities at `x`."""
    parzen_peak = max((parzen.max() for parzen, _ in curves.values()), default=0)
    gaussian_peak = max((gaussian.max() for _, gaussian in curves.values()), default=0)
    density_axis = make_density_axis("density", 1.4 * gaussian_peak or 1, parzen_peak)
    panel = picture.panel("One feature", axis, density_axis)
    panel.line([], [], "Parzen", color="#555555")
    panel.line([], [], "Gaussian", color="#555555", ls=":")
    for code, name in enumerate(names):
        panel.dots([], name, **class_marker(code))
    for code, (parzen, gaussian) in curves.items():
        panel.line(x, parzen, color=class_colour(code), ls="-")
        panel.line(x, gaussian, color=class_colour(code), ls=":")


def _draw_error_bars(picture: Picture, comparison: Comparison, selected: str) -> None:
    scores = [score for score in comparison.scores.values() if isinstance(score, Score)]
    largest = 100 * max([0.001, *(score.error + 2 * score.standard_error for score in scores)])
    titles = shorten_names([model.title for model in comparison.models.values()], 20)
    x_axis = Axis("%", -largest / 30, 1.05 * largest)
    y_axis = Axis("", len(titles) - 0.5, -0.5, names=tuple(titles))
    panel = picture.panel("Error ± 2 standard errors", x_axis, y_axis)
    baseline = 100 * comparison.baseline
    if baseline <= x_axis.high:
        panel.line([baseline, baseline], [y_axis.low, y_axis.high], "baseline", **TRUTH)
    for row, (name, score) in enumerate(comparison.scores.items()):
        if isinstance(score, Score):
            colour = MODEL.get(name, OTHER_MODEL)["color"]
            interval = 100 * (score.error + np.array([-2, 2]) * score.standard_error)
            panel.line(interval.clip(0), [row, row], color=colour)
            panel.dots([100 * score.error, row], color=colour, ms=12 if name == selected else 7)


def _draw_confusion_matrix(panel: Panel, confusion: Array) -> None:
    square = 0.48 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    digit_count = max(2, len(str(confusion.max())))
    font_size = min(14, 280 / len(confusion) / digit_count)
    for (row, column), count in np.ndenumerate(confusion):
        strength = 0.08 + 0.5 * count / confusion[row].sum() if count else 0.03
        colour = tint_colour("#0072B2" if row == column else "#D55E00", strength)
        panel.area(square + np.array([column, row]), facecolor=colour)
        if count or len(confusion) <= MAX_CLASSES_WITH_ZEROS:
            panel.text(column, row, str(count), size=font_size)


def _make_class_axes(names: list[str]) -> tuple[Axis, Axis]:
    """Return the axes of a confusion matrix. Column names that would overlap become letters."""
    column_names = tuple(names)
    row_names = tuple(names)
    longest = max(map(len, names))
    if len(names) * longest > MAX_TICK_CHARACTERS and longest > LETTER_TICK_LENGTH:
        column_names = tuple(ascii_uppercase[: len(names)])
        pairs = zip(names, column_names, strict=True)
        row_names = tuple(f"{name} ({letter})" for name, letter in pairs)
    end = len(names) - 0.5
    x_axis = Axis("predicted", -0.5, end, names=column_names)
    y_axis = Axis("true", end, -0.5, names=row_names)
    return x_axis, y_axis


def _subsample_groups(points: Array, labels: Array, classes: list[Any]) -> list[Array]:
    points, labels = subsample(points, labels, DRAWN_ROWS)
    return [points[labels == name] for name in classes]


def _describe_subsample(data: Dataset, subject: str) -> str:
    if len(data.points) <= DRAWN_ROWS:
        return ""
    return f"{subject} about {DRAWN_ROWS:,} of the {len(data.points):,} rows, chosen at random."


def _append_caption_notes(picture: Picture, data: Dataset, *notes: str) -> None:
    picture.caption = " ".join(filter(None, [picture.caption, *notes, describe_source(data)]))


def _validate_pair(first: int, second: int) -> list[int]:
    if first == second:
        raise DataError("Choose two different features.")
    return [first, second]


def _make_feature_dropdowns(data: Dataset) -> dict[str, widgets.Widget]:
    options = [(name, index) for index, name in enumerate(data.feature_names)]
    # Open on the first features that every model can fit: an image's first pixels are constant.
    is_constant = find_class_constant_features(get_labeled_points(data))
    order = np.argsort(is_constant, kind="stable").tolist()
    dropdowns = {"first": controls.make_dropdown("across", options, order[0])}
    if len(options) > 1:
        dropdowns["second"] = controls.make_dropdown("up", options, order[1])
    return dropdowns


def _make_model_dropdown(models: Mapping[str, Model]) -> widgets.Dropdown:
    options = [(model.title, name) for name, model in models.items()]
    return controls.make_dropdown("classifier", options)
