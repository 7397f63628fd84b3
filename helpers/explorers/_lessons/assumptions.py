"""Explorers for notebook 08, on problems whose true densities are known."""

from functools import cache, lru_cache, partial

import numpy as np

from ..._validation import Array
from ...classifier import BayesClassifier
from ...evaluation import GAUSSIAN_MODEL_NAMES, MODELS
from ...problems import two_gaussians
from ...truths import TRUTHS, make_noise_feature_problem
from ...tuning import tuned_parzen
from .. import controls
from .._explorer import Explorer
from .._feature_plane import add_feature_panel, draw_decision_regions
from ..picture import Axis, ControlValues, Picture
from ..style import MODEL, TRUTH, model_title
from .class_marks import draw_training_points
from .classifier_comparison import (
    CHOSEN_BANDWIDTH_STYLE,
    ComparedModel,
    ExcessErrors,
    add_error_panel,
    add_ranking_panel,
    add_region_panels,
    make_compared_model,
    measure_excess_errors,
)

COMPARED_MODELS = {
    **{name: make_compared_model(name) for name in GAUSSIAN_MODEL_NAMES},
    "rule": ComparedModel("Parzen, rule's h", MODELS["normal"], MODEL["normal"]),
    "tuned": ComparedModel("Parzen, tuned h", tuned_parzen, CHOSEN_BANDWIDTH_STYLE),
}
REPEAT_COUNT = 20
TRAINING_SIZES = (3, 5, 10, 30, 100, 300)
NOISE_FEATURE_COUNTS = (0, 5, 10, 20, 30)
ROC_TEST_SIZE = 1000  # per class


def other_truths() -> Explorer:
    """Show a Parzen and a Gaussian classifier on classes that need not be spherical Gaussians.

    Returns
    -------
    Explorer
        With the controls `truth`, `kernel`, `tuned`, `covariance` and `n`.
    """
    inputs = {
        "truth": controls.make_dropdown("true classes", TRUTHS, list(TRUTHS).index("curved")),
        "kernel": controls.make_kernel_dropdown(),
        "tuned": controls.make_checkbox("tuned h"),
        "covariance": controls.make_covariance_dropdown(with_shared=True),
        "n": controls.sample_size(100),
    }
    presets: dict[str, ControlValues] = {
        "Ignored correlation": {"truth": "correlated", "covariance": "diagonal"},
        "Two clusters": {"truth": "two clusters per class"},
        "Outliers": {"truth": "heavy tails", "n": 500},
    }
    return Explorer(_draw_other_truths, inputs, presets, seed=58, name="other_truths")


def _draw_other_truths(
    picture: Picture, truth: str, kernel: str, tuned: bool, covariance: str, n: int, seed: int
) -> None:
    parzen_fit = partial(tuned_parzen, kernel=kernel) if tuned else MODELS[kernel]
    bandwidth_name = "tuned h" if tuned else "rule's h"
    parzen_title = f"{model_title(kernel)}, {bandwidth_name}"
    models = {
        "parzen": ComparedModel(parzen_title, parzen_fit, MODEL[kernel]),
        "gaussian": make_compared_model(covariance),
    }
    add_region_panels(picture, TRUTHS[truth], models, n, seed)
    picture.caption += f"Bayes error {100 * _get_bayes_error(truth):.1f} %."


@cache
def _get_bayes_error(truth: str) -> float:
    return TRUTHS[truth].bayes_error()


def learning_curves() -> Explorer:
    """Show the test error against the training set's size, and the ranking at one size.

    Returns
    -------
    Explorer
        With the controls `truth` and `n`.
    """
    inputs = {
        "truth": controls.make_dropdown("true classes", TRUTHS, list(TRUTHS).index("correlated")),
        "n": controls.make_dropdown("rank them at N", TRAINING_SIZES),
    }
    presets: dict[str, ControlValues] = {
        "Simple wins": {"truth": "spherical", "n": 10},
        "Diagonal wins": {"truth": "unequal covariances", "n": 30},
        "Parzen overtakes": {"truth": "heavy tails", "n": 300},
    }
    return Explorer(
        _draw_learning_curves, inputs, presets, slow=True, seed=4, name="learning_curves"
    )


def _draw_learning_curves(picture: Picture, truth: str, n: int, seed: int) -> None:
    experiments = [_run_experiment(truth, size, seed) for size in picture.tracked(TRAINING_SIZES)]
    minimum_error = _get_bayes_error(truth)
    x_axis = Axis("N per class", 2.6, 345, "log", (3, 10, 30, 100, 300))
    add_error_panel(picture, x_axis, TRAINING_SIZES, COMPARED_MODELS, experiments, minimum_error)
    selected = experiments[TRAINING_SIZES.index(n)]
    add_ranking_panel(picture, f"At N = {n}", COMPARED_MODELS, selected, minimum_error)


@lru_cache  # Ranking at another N, or returning to a preset, reuses the experiments.
def _run_experiment(truth: str, n: int, seed: int) -> ExcessErrors:
    return measure_excess_errors(TRUTHS[truth], COMPARED_MODELS, n, REPEAT_COUNT, seed)


def noise_features() -> Explorer:
    """Show the test error against the number of features that are independent of the class.

    Returns
    -------
    Explorer
        With the control `n`.
    """
    inputs = {"n": controls.sample_size(50, 5, 300)}
    presets = {"Too few points": {"n": 15}, "Plenty": {"n": 200}}
    return Explorer(_draw_noise_features, inputs, presets, slow=True, seed=5, name="noise_features")


def _draw_noise_features(picture: Picture, n: int, seed: int) -> None:
    counts = NOISE_FEATURE_COUNTS
    experiments = [
        measure_excess_errors(problem, COMPARED_MODELS, n, REPEAT_COUNT, seed)
        for problem in map(make_noise_feature_problem, picture.tracked(counts))
    ]
    minimum_error = _get_bayes_error("spherical")
    x_axis = Axis("noise features added", -1, counts[-1] + 1)
    add_error_panel(picture, x_axis, counts, COMPARED_MODELS, experiments, minimum_error)
    setting = f"With {counts[-1]} added"
    add_ranking_panel(picture, setting, COMPARED_MODELS, experiments[-1], minimum_error)


def priors_and_roc() -> Explorer:
    """Show how priors and costs move the boundary, and the operating point on the ROC curve.

    Returns
    -------
    Explorer
        With the controls `prior_b`, `cost`, `n` and `s`.
    """
    inputs = {
        "prior_b": controls.make_slider("prior P(B)", 0.5, 0.01, 0.99),
        "cost": controls.make_log_slider("cost ratio r", 1, 0.02, 50),
        "n": controls.sample_size(100, 2),
        "s": controls.make_separation_slider(8),
    }
    presets: dict[str, ControlValues] = {
        "B is rare": {"prior_b": 0.05},
        "Rare but costly": {"prior_b": 0.05, "cost": 20},
        "B is common": {"prior_b": 0.9},
        "Well apart": {"s": 1},
    }
    return Explorer(_draw_priors_and_roc, inputs, presets, seed=42, name="priors_and_roc")


def _draw_priors_and_roc(
    picture: Picture, prior_b: float, cost: float, n: int, s: float, seed: int
) -> None:
    train, (test_points, test_labels) = two_gaussians(s).sample(n, ROC_TEST_SIZE, seed)
    priors = np.array([1 - prior_b, prior_b])
    weighted_priors = priors * [1, cost]  # A cost acts like a larger prior.
    classifier = BayesClassifier.fit_shared(*train, priors=weighted_priors / weighted_priors.sum())
    region_panel = add_feature_panel(picture, "LDA, for the lowest risk")
    draw_decision_regions(region_panel, classifier)
    draw_training_points(region_panel, train)
    region_panel.line([-8, 8], [8, -8], "best at equal priors and costs", **TRUTH)

    log_odds = np.diff(classifier.log_joint(test_points))[:, 0]
    is_b = test_labels == "B"
    false_positive_rate = np.mean(log_odds[~is_b] > 0)
    true_positive_rate = np.mean(log_odds[is_b] > 0)
    curve_x, curve_y = _compute_roc_curve(log_odds, is_b)
    x_axis = Axis("false positive rate", -0.03, 1.03)
    y_axis = Axis("true positive rate", -0.03, 1.03)
    roc_panel = picture.panel("ROC curve", x_axis, y_axis, equal=True)
    roc_panel.line([0, 1], [0, 1], "guessing", color="#999999", ls=":")
    roc_panel.line(curve_x, curve_y, color=MODEL["normal"]["color"])
    operating_point = [false_positive_rate, true_positive_rate]
    roc_panel.dots(operating_point, "this classifier", color="#E69F00", ms=12)

    class_errors = np.array([false_positive_rate, 1 - true_positive_rate])
    error = class_errors @ priors
    risk = class_errors @ weighted_priors
    area = float(np.trapezoid(curve_y, curve_x))
    picture.numbers = {
        "true_positive_rate": true_positive_rate,
        "false_positive_rate": false_positive_rate,
        "error": error,
        "area": area,
    }
    picture.shows = "Decision regions for a prior and a cost, and their point on an ROC curve."
    picture.caption = (
        f"True positive rate {100 * true_positive_rate:.1f} %, false positive rate "
        f"{100 * false_positive_rate:.1f} %. With this prior the error is {100 * error:.1f} % and "
        f"the risk is {risk:.3f}. Area under the curve: {area:.3f}."
    )


def _compute_roc_curve(scores: Array, is_positive: Array) -> tuple[Array, Array]:
    """Return the false and true positive rates as the threshold falls past each untied score."""
    ranked = is_positive[np.argsort(-scores)]
    false_positives = np.r_[0, np.cumsum(~ranked)]
    true_positives = np.r_[0, np.cumsum(ranked)]
    return false_positives / false_positives[-1], true_positives / true_positives[-1]
