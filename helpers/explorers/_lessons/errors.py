"""Explorers for notebook 06."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from ...evaluation import MODELS, Trainer, trainer
from ...problems import bayes_error, two_gaussians
from .. import controls
from .._explorer import Explorer
from ..picture import Axis, ControlValues, Picture
from ..style import TRUTH
from .classifier_comparison import (
    BAND_PERCENTILES,
    CHOSEN_BANDWIDTH_STYLE,
    ERROR_AXIS_LIMITS,
    EXCESS_AXIS_LIMITS,
    ComparedModel,
    ComparedModels,
    ExcessErrors,
    add_ranking_panel,
    add_region_panels,
    choose_axis_limit,
    make_compared_model,
    measure_excess_errors,
    stack_repeats,
)

S_VALUES = (1, 2, 3, 4, 5, 6, 7, 8)
S_AXIS = Axis("class separation s", 0.7, 8.3, ticks=(2, 4, 6, 8))
REPEAT_COUNT = 15
BAYES_AREA_COLOUR = "#DDDDDD"
EXCESS_AREA_COLOUR = "#E08DA5"


def decision_regions() -> Explorer:
    """Show a Parzen and a Gaussian classifier on the assignment's data.

    Returns
    -------
    Explorer
        With the controls `kernel`, `h`, `covariance`, `n`, `s` and `shaded`.
    """
    inputs = {
        "kernel": controls.make_kernel_dropdown(),
        "h": controls.make_log_slider("bandwidth h", 1, 0.1, 10),
        "covariance": controls.make_covariance_dropdown(with_shared=True),
        "n": controls.sample_size(30),
        "s": controls.make_separation_slider(4),
        "shaded": controls.make_checkbox("shade by the posterior"),
    }
    presets: dict[str, ControlValues] = {
        "Narrow windows": {"h": 0.2, "shaded": True},
        "Wide windows": {"h": 4, "shaded": True},
        "Heavy overlap": {"s": 8},
        "Uncovered points": {"kernel": "box", "n": 5},
    }
    return Explorer(_draw_region_comparison, inputs, presets, seed=26, name="decision_regions")


def _draw_region_comparison(
    picture: Picture,
    kernel: str,
    h: float,
    covariance: str,
    n: int,
    s: float,
    shaded: bool,
    seed: int,
) -> None:
    models = {
        "parzen": make_compared_model(kernel, trainer(kernel, h)),
        "gaussian": make_compared_model(covariance),
    }
    add_region_panels(picture, two_gaussians(s), models, n, seed, shaded, show_training_points=True)
    picture.shows += " Training points are outlined, and test points are faint."
    picture.caption += f"Bayes error {100 * bayes_error(s):.1f} %."


def error_curves(classifiers: Mapping[str, Trainer] | None = None) -> Explorer:
    """Show the test error and the excess error against s, and the ranking at one s.

    Parameters
    ----------
    classifiers : mapping from str to callable, optional
        The `fit(points, labels)` functions to compare, by name. The default is all of `MODELS`,
        and normal Parzen windows with h = 4.

    Returns
    -------
    Explorer
        With the controls `n` and `s`.
    """
    models = {name: make_compared_model(name, fit) for name, fit in (classifiers or MODELS).items()}
    if not classifiers:
        wide_fit = trainer("normal", 4)
        models["wide"] = ComparedModel("Parzen, h = 4", wide_fit, CHOSEN_BANDWIDTH_STYLE)

    @lru_cache  # Ranking at another s, or returning to a preset, reuses the experiments.
    def run_experiment(s: int, n: int, seed: int) -> ExcessErrors:
        return measure_excess_errors(two_gaussians(s), models, n, REPEAT_COUNT, seed)

    def draw(picture: Picture, n: int, s: int, seed: int) -> None:
        experiments = [run_experiment(value, n, seed) for value in picture.tracked(S_VALUES)]
        _add_total_error_panel(picture, models, experiments)
        _add_excess_error_panel(picture, models, experiments)
        selected = experiments[S_VALUES.index(s)]
        add_ranking_panel(picture, f"At s = {s}", models, selected, float(bayes_error(s)))
        picture.shows = (
            "Test error against s as the Bayes error plus an excess, each classifier's excess "
            "against s, and a ranking of the classifiers."
        )

    inputs = {
        "n": controls.sample_size(100, 2, 300),
        "s": controls.make_dropdown("rank them at s", S_VALUES, S_VALUES.index(8)),
    }
    presets = {"Five points": {"n": 5}, "Twenty": {"n": 20}, "Plenty": {"n": 300}}
    return Explorer(draw, inputs, presets, slow=True, seed=8, name="error_curves")


def _add_total_error_panel(
    picture: Picture, models: ComparedModels, experiments: Sequence[ExcessErrors]
) -> None:
    """Add the Bayes error as an area, and one band for the repeats of all the fitted models."""
    s_values = np.array(S_VALUES)
    bayes_errors = 100 * bayes_error(s_values)
    errors = bayes_errors + np.vstack([stack_repeats(experiments, key) for key in models])
    errors = errors[np.isfinite(errors).all(axis=1)]
    y_limit: float = ERROR_AXIS_LIMITS[0]
    if len(errors):
        low, high = np.percentile(errors, BAND_PERCENTILES, axis=0)
        y_limit = choose_axis_limit(high, ERROR_AXIS_LIMITS)
    panel = picture.panel(
        "All the classifiers\ntogether", S_AXIS, Axis("test error (%)", 0, y_limit)
    )
    panel.band(s_values, 0 * bayes_errors, bayes_errors, facecolor=BAYES_AREA_COLOUR)
    if len(errors):
        label = "test error: middle 80 % of all repeats"
        panel.band(s_values, low, high, label=label, facecolor=EXCESS_AREA_COLOUR)
    panel.line(s_values, bayes_errors, "Bayes error", **TRUTH)
    panel.text(5.9, 2.2, "unavoidable", size=11)


def _add_excess_error_panel(
    picture: Picture, models: ComparedModels, experiments: Sequence[ExcessErrors]
) -> None:
    means = {key: stack_repeats(experiments, key).mean(axis=0) for key in models}
    y_limit = choose_axis_limit(np.concatenate(list(means.values())), EXCESS_AXIS_LIMITS)
    y_axis = Axis("excess error (percentage points)", 0, y_limit)
    panel = picture.panel("Each classifier,\nmean of the repeats", S_AXIS, y_axis)
    for key, model in models.items():
        panel.line(S_VALUES, means[key], lw=1.6, **model.style)
