"""The explorer of fitted Gaussian class models, for notebook 05."""

from functools import partial
from typing import cast

import numpy as np
from matplotlib.colors import to_hex, to_rgb

from ...classifier import BayesClassifier
from ...evaluation import MODELS
from ...gaussian import Gaussian
from ...problems import LabeledData, two_gaussians
from .. import controls
from .._explorer import Explorer
from .._feature_plane import add_feature_panel, draw_decision_regions
from ..picture import ControlValues, Panel, Picture
from ..style import class_colour
from .class_marks import draw_training_points

TEST_SIZE = 2000  # per class
ELLIPSE_BRIGHTNESS = 0.6


def gaussian_classes() -> Explorer:
    """Show fitted class densities and their decision boundary, beside the true ones.

    Returns
    -------
    Explorer
        With the controls `covariance`, `shared`, `correlation`, `n` and `s`.
    """
    inputs = {
        "covariance": controls.make_covariance_dropdown(),
        "shared": controls.make_checkbox("shared by the classes"),
        "correlation": controls.make_correlation_slider(),
        "n": controls.sample_size(20),
        "s": controls.make_separation_slider(4),
    }
    presets: dict[str, ControlValues] = {
        "Too few points": {"n": 2},
        "Wild curve": {"n": 4},
        "Straight line": {"n": 4, "shared": True},
        "Wrong shape": {"n": 200, "covariance": "spherical", "correlation": 0.8},
    }
    return Explorer(_draw_gaussian_classes, inputs, presets, seed=25, name="gaussian_classes")


def _draw_gaussian_classes(
    picture: Picture, covariance: str, shared: bool, correlation: float, n: int, s: float, seed: int
) -> None:
    problem = two_gaussians(s, correlation)
    train, test = problem.sample(n, TEST_SIZE, seed)
    fit_shared = partial(BayesClassifier.fit_shared, covariance=covariance)
    fit = fit_shared if shared else MODELS[covariance]

    title = f"Fitted: {covariance}, {'shared' if shared else 'one per class'}"
    fitted_panel = add_feature_panel(picture, title)
    with fitted_panel.explaining("Increase N."):
        classifier = fit(*train)
        draw_decision_regions(fitted_panel, classifier)
        draw_training_points(fitted_panel, train)
        _draw_densities(fitted_panel, classifier)
        _report_scores(picture, "fitted", classifier, test)

    true_panel = add_feature_panel(picture, "True parameters")
    bayes_classifier = problem.bayes_rule()
    draw_decision_regions(true_panel, bayes_classifier)
    _draw_densities(true_panel, bayes_classifier)
    _report_scores(picture, "true", bayes_classifier, test)
    picture.shows = "Class contours and decision regions: fitted on the left, true on the right."


def _draw_densities(panel: Panel, classifier: BayesClassifier) -> None:
    """Draw thin ellipses, darker than the class's markers, so that neither hides the other."""
    for index, density in enumerate(classifier.densities):
        colour = to_hex(ELLIPSE_BRIGHTNESS * np.array(to_rgb(class_colour(index))))
        panel.ellipses(cast(Gaussian, density), color=colour, lw=1.5)


def _report_scores(
    picture: Picture, key: str, classifier: BayesClassifier, test: LabeledData
) -> None:
    """Add the test error and the mean test log-likelihood to the results and the caption."""
    points, labels = test
    classes = zip(classifier.classes, classifier.densities, strict=True)
    log_densities = [density.logpdf(points[labels == name]) for name, density in classes]
    log_likelihood = np.concatenate(log_densities).mean()
    error = classifier.error_rate(points, labels)
    picture.numbers[f"{key}_error"] = error
    picture.numbers[f"{key}_log_likelihood"] = log_likelihood
    picture.caption += (
        f"{key.capitalize()}: test error {100 * error:.1f} %, "
        f"mean log-likelihood of the test points {log_likelihood:.3f}. "
    )
