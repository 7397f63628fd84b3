"""Explorers for notebook 03."""

import numpy as np
from scipy.special import ndtr

from ..._validation import Array
from ...gaussian import Gaussian
from ...problems import MEANS, bayes_error, two_class_data
from .. import controls
from .._explorer import Explorer
from .._feature_plane import add_feature_panel, draw_labeled_points, make_density_axis
from ..picture import Axis, Picture
from ..style import HANDLE_STYLE, TRUTH, class_colour, tint_colour

THRESHOLD_COLOUR = "#333333"
THRESHOLD_HANDLE_STYLE = HANDLE_STYLE | {"color": THRESHOLD_COLOUR}


def two_classes() -> Explorer:
    """Show the training and test sets, with the Bayes boundary.

    Returns
    -------
    Explorer
        With the controls `s` and `n`.
    """

    def draw(picture: Picture, s: float, n: int, seed: int) -> None:
        training_set, test_set = two_class_data(s, n, n, seed)
        error_counts = []
        for title, (points, labels) in ("Training set", training_set), ("Test set", test_set):
            panel = add_feature_panel(picture, title)
            draw_labeled_points(panel, (points, labels))
            panel.line([-8, 8], [8, -8], "best possible boundary", **TRUTH)
            is_class_b = labels == "B"
            error_counts.append(np.sum((points.sum(axis=1) > 0) != is_class_b))
            deviations = points - np.array(MEANS)[is_class_b.astype(int)]
            picture.numbers[f"{title}, error"] = error_counts[-1] / len(points)
            # Recorded so that the initial seed is typical in its outliers too.
            picture.numbers[f"{title}, max deviation"] = np.linalg.norm(deviations, axis=1).max()
        picture.shows = "Two clouds of points on either side of a diagonal line, in two samples."
        picture.caption = (
            f"Mahalanobis distance {np.sqrt(32 / s):.2f}; "
            f"Bayes error {100 * bayes_error(s):.3f} %. "
            f"On the wrong side of the line: {error_counts[0]} of {2 * n} training points and "
            f"{error_counts[1]} of {2 * n} test points."
        )

    inputs = {"s": controls.make_separation_slider(), "n": controls.sample_size(100)}
    presets: dict[str, dict[str, float]] = {
        "Well apart": {"s": 0.5},
        "Heavy overlap": {"s": 8, "n": 200},
        "Tiny sample": {"s": 8, "n": 4},
    }
    return Explorer(draw, inputs, presets, seed=28, name="two_classes")


def bayes_threshold() -> Explorer:
    """Show each class's prior times density on one feature, a threshold, and the posteriors.

    Returns
    -------
    Explorer
        With the controls `threshold`, which can be dragged, `s` and `prior_b`.
    """
    x_axis = Axis("x", -9, 9, ticks=(-8, -6, -4, -2, 0, 2, 4, 6, 8))
    posterior_axis = Axis("posterior", -0.04, 1.04, ticks=(0, 0.5, 1))
    x = x_axis.span(361)

    def move_threshold(x: float, _y: float) -> dict[str, float]:
        return {"threshold": x}

    def draw(picture: Picture, threshold: float, s: float, prior_b: float) -> None:
        priors = np.array([1 - prior_b, prior_b])
        densities = [Gaussian(-2, s), Gaussian(2, s)]
        joint_densities = priors[:, None] * [density.pdf(x) for density in densities]
        posteriors = joint_densities / joint_densities.sum(axis=0)
        best_threshold = s / 4 * np.log(priors[0] / priors[1])

        picture.stacked = True
        joint_axis = make_density_axis("prior × density", 0.125, joint_densities.max())
        top = picture.panel("", x_axis, joint_axis)
        bottom = picture.panel("", x_axis, posterior_axis)
        for index, (label, end) in enumerate([("A called B", x[-1]), ("B called A", x[0])]):
            tail = np.linspace(threshold, end, 150)
            heights = priors[index] * densities[index].pdf(tail)
            outline = np.column_stack([np.r_[threshold, tail, end], np.r_[0, heights, 0]])
            top.area(outline, label, facecolor=tint_colour(class_colour(index), 0.5))
        for index, name in enumerate("AB"):
            top.line(x, joint_densities[index], f"class {name}", color=class_colour(index))
            bottom.line(x, posteriors[index], color=class_colour(index))
        for panel, y_axis in (top, joint_axis), (bottom, posterior_axis):
            y_limits = [y_axis.low, y_axis.high]
            panel.line([best_threshold] * 2, y_limits, "best threshold", **TRUTH)
            panel.line([threshold] * 2, y_limits, "your threshold", color=THRESHOLD_COLOUR)
        position = (threshold, 0.9 * joint_axis.high)
        top.handle("threshold", position, move_threshold, direction="x", **THRESHOLD_HANDLE_STYLE)

        errors = 100 * _compute_errors(threshold, s, priors)
        min_error = 100 * _compute_errors(best_threshold, s, priors).sum()
        picture.numbers = {
            "error": errors.sum(),
            "Bayes error": min_error,
            "best threshold": best_threshold,
        }
        picture.shows = "Two bell curves with the two error areas shaded, above the posteriors."
        picture.caption = (
            f"A called B, {errors[0]:.2f} %, plus B called A, {errors[1]:.2f} %, makes an error of "
            f"{errors.sum():.2f} %. The best threshold is {best_threshold:z.2f}, with "
            f"{min_error:.2f} %."
        )

    inputs = {
        "threshold": controls.make_slider("threshold", 1.5, -8, 8, 0.1),
        "s": controls.make_separation_slider(4),
        "prior_b": controls.make_slider("prior P(B)", 0.5, 0.05, 0.95, 0.05),
    }
    presets: dict[str, dict[str, float]] = {
        "Best threshold": {"threshold": 0},
        "B is rare": {"threshold": 0, "prior_b": 0.1},
        "Heavy overlap": {"threshold": 0, "s": 10},
    }
    return Explorer(draw, inputs, presets, name="bayes_threshold")


def _compute_errors(threshold: float, s: float, priors: Array) -> Array:
    """Return P(A and x > threshold) and P(B and x < threshold), for class means -2 and 2."""
    return priors * ndtr(np.array([-2 - threshold, threshold - 2]) / np.sqrt(s))
