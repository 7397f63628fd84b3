"""Panels that compare classifiers, shared by the explorers of notebooks 06 and 08."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..._validation import Array
from ...evaluation import MODELS, Trainer, standard_error
from ...excess import excess_errors
from ...problems import Problem
from .._feature_plane import (
    GRID,
    NODES,
    add_feature_panel,
    draw_decision_regions,
    draw_posterior,
    reshape_to_grid,
)
from ..picture import Axis, Panel, Picture
from ..style import MODEL, OTHER_MODEL, TRUTH, Style, model_title
from .class_marks import draw_mistakes, draw_test_points, draw_training_points

# For a normal kernel whose bandwidth does not come from the rule of thumb.
CHOSEN_BANDWIDTH_STYLE: Style = {
    "color": MODEL["normal"]["color"],
    "marker": "^",
    "ms": 7,
    "mfc": "white",
    "ls": (0, (1, 1)),
}

REGION_TEST_SIZE = 200  # per class
EXCESS_TEST_SIZE = 250  # per class
BAND_PERCENTILES = (10, 90)
ERROR_AXIS_LIMITS = (20, 40, 60, 100)
EXCESS_AXIS_LIMITS = (0.1, 0.2, 0.5, 1, 1.5, 2, 3, 5, 10, 15, 20, 30, 60, 100)

# Each model's excess error in each repeat, in percentage points; NaN where it has no fit.
ExcessErrors = Mapping[str, Array]


@dataclass(frozen=True)
class ComparedModel:
    """A classifier's fit function, with the title and line style that it is displayed with."""

    title: str
    fit: Trainer
    style: Style


# The keys name the results in `picture.numbers`, independently of the display titles.
ComparedModels = Mapping[str, ComparedModel]


def make_compared_model(name: str, fit: Trainer | None = None) -> ComparedModel:
    """Attach the standard title and style of `name` to `fit`, which defaults to `MODELS[name]`."""
    fit = MODELS[name] if fit is None else fit
    return ComparedModel(model_title(name), fit, MODEL.get(name, OTHER_MODEL))


def measure_excess_errors(
    problem: Problem, models: ComparedModels, n: int, repeats: int, seed: int
) -> ExcessErrors:
    """Run `excess_errors` with `n` training points per class, and convert to percentage points."""
    fits = {key: model.fit for key, model in models.items()}
    excess = excess_errors(problem, fits, n, EXCESS_TEST_SIZE, repeats, seed)
    return {key: 100 * values for key, values in excess.items()}


def add_region_panels(
    picture: Picture,
    problem: Problem,
    models: ComparedModels,
    n: int,
    seed: int,
    shaded: bool = False,
    show_training_points: bool = False,
) -> None:
    """Add one panel per model, with its decision regions and its misclassified test points."""
    train, test = problem.sample(n, REGION_TEST_SIZE, seed)
    test_points, test_labels = test
    true_log_ratio = reshape_to_grid(problem.log_ratio(NODES))
    draw_regions = draw_posterior if shaded else draw_decision_regions
    for key, model in models.items():
        panel = add_feature_panel(picture, model.title)
        is_mistake = np.zeros(len(test_points), dtype=bool)
        with panel.explaining("Increase N."):
            classifier = model.fit(*train)
            draw_regions(panel, classifier)
            decision = classifier.decide(test_points)
            is_mistake = decision.predicted != test_labels
            uncovered_count = decision.uncovered.sum()
            picture.numbers[f"{key}_error"] = is_mistake.mean()
            picture.numbers[f"{key}_uncovered"] = uncovered_count
            picture.caption += (
                f"{model.title}: {is_mistake.sum()} of {len(test_points)} test points wrong "
                f"({100 * is_mistake.mean():.1f} %)"
            )
            picture.caption += f", {uncovered_count} uncovered. " if uncovered_count else ". "
        draw_test_points(panel, test, faint=show_training_points)
        if show_training_points:
            draw_training_points(panel, train, "training", outlined=True)
        draw_mistakes(panel, test_points[is_mistake], 5.5 if show_training_points else 8)
        panel.contours(GRID, true_log_ratio, [0], "Bayes boundary", **TRUTH)
    picture.shows = "Decision regions of a Parzen and a Gaussian classifier, with mistakes ringed."


def add_error_panel(
    picture: Picture,
    x_axis: Axis,
    x: Sequence[float],
    models: ComparedModels,
    experiments: Sequence[ExcessErrors],
    bayes_error: float,
) -> None:
    """Add each model's mean test error against `x`, with a band for the spread of the repeats."""
    errors = {key: 100 * bayes_error + stack_repeats(experiments, key) for key in models}
    means = {key: values.mean(axis=0) for key, values in errors.items()}
    y_limit = choose_axis_limit(np.concatenate(list(means.values())), ERROR_AXIS_LIMITS)
    y_axis = Axis("test error (%)", 0, y_limit)
    panel = picture.panel("Mean, and middle 80 % of repeats", x_axis, y_axis)
    for key, model in models.items():
        low, high = np.percentile(errors[key], BAND_PERCENTILES, axis=0)
        panel.band(np.array(x), low, high, facecolor=model.style["color"], alpha=0.07)
        panel.line(x, means[key], **model.style)
    panel.line(x, np.full(len(x), 100 * bayes_error), "Bayes error", **TRUTH)
    picture.shows = f"Test error against {x_axis.label}, and a ranking of the classifiers."


def add_ranking_panel(
    picture: Picture, setting: str, models: ComparedModels, excess: ExcessErrors, bayes_error: float
) -> None:
    """Add one row per model with its mean excess error. `setting` starts the title and caption."""
    means = {key: values.mean() for key, values in excess.items() if np.isfinite(values).all()}
    margins = {key: 2 * float(standard_error(excess[key])) for key in means}
    x_limit = choose_axis_limit((means[key] + margins[key] for key in means), EXCESS_AXIS_LIMITS)
    x_axis = Axis("excess error\n(percentage points)", 0, x_limit)
    titles = tuple(model.title for model in models.values())
    y_axis = Axis("", len(models) - 0.5, -0.5, names=titles)
    panel = picture.panel(f"{setting},\n± 2 standard errors", x_axis, y_axis)
    for row, (key, model) in enumerate(models.items()):
        if key in means:
            panel.line([0, x_limit], [row, row], color="#E5E5E5", lw=0.8)
            _draw_interval(panel, row, means[key], margins[key], model.style)
        else:
            panel.text(x_limit / 2, row, "cannot be fitted", size=11)
    ranked_keys = sorted(means, key=means.__getitem__)
    ranking = "; ".join(f"{models[key].title} +{means[key]:.2f}" for key in ranked_keys)
    picture.numbers = means
    picture.caption = f"{setting}, the Bayes error is {100 * bayes_error:.2f} %. "
    picture.caption += f"Best first: {ranking}." if means else "No classifier can be fitted."


def stack_repeats(experiments: Sequence[ExcessErrors], key: str) -> Array:
    """Return the excess errors of the model `key`, with shape (repeats, len(experiments))."""
    return np.column_stack([excess[key] for excess in experiments])


def choose_axis_limit(values: Iterable[float], limits: Sequence[float]) -> float:
    """Return the first of the ascending `limits` above all finite `values`, or else the last."""
    maximum = max((value for value in values if np.isfinite(value)), default=0)
    return next((limit for limit in limits if limit > maximum), limits[-1])


def _draw_interval(panel: Panel, row: int, mean: float, margin: float, style: Style) -> None:
    panel.line([mean - margin, mean + margin], [row, row], **style | {"marker": ""})
    panel.line([mean], [row], **{"marker": "o", **style, "ms": 9, "ls": ""})
