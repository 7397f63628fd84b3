"""Explorers for notebook 02."""

from typing import Any

import numpy as np

from ..._validation import Array, DataError
from ...gaussian import COVARIANCE_TYPES, Gaussian
from .. import controls
from .._explorer import Explorer
from ..picture import Axis, Panel, Picture
from ..style import HANDLE_STYLE, MODEL, TRUTH, Style

DATA_COLOUR = "#555555"

VALUES = np.array([1.5, 2.5, 3.5, 5.5, 7])
LABEL_OFFSETS = (0.025, 0.055, 0.025, 0.055, 0.025)  # Alternating, so that labels do not overlap.
# The fill colour of the region within each distance of the maximum log-likelihood.
LOG_LIKELIHOOD_LEVELS = {8: "#DEEBF7", 3: "#9ECAE1", 1: "#4292C6", 0.25: "#08519C"}

TRUE_MEAN = (1, 0.5)
TRUE_STANDARD_DEVIATIONS = (1.5, 0.8)
DEFAULT_CORRELATION = 0.7
HELD_OUT_COUNT = 4000
SCORE_AXIS = Axis("mean log-likelihood", -5, -1)
SCORE_AXIS_MARGIN = 0.15
# Each set's horizontal offset from its covariance type's tick, and its marker style.
SCORE_MARKERS: dict[str, tuple[float, Style]] = {
    "training": (-0.12, {"mfc": "white", "mew": 2}),
    "held out": (0.12, {}),
}


def fit_by_hand() -> Explorer:
    """Show a one-feature Gaussian over five values, beside the log-likelihood surface.

    Returns
    -------
    Explorer
        With the controls `mean` and `sigma`. Dragging the marker on the surface sets both.
    """
    best_fit = Gaussian.fit(VALUES)
    max_log_likelihood = best_fit.logpdf(VALUES).sum()
    x_axis = Axis("x", -1, 9)
    mean_axis = Axis("mean μ", -0.2, 8.2)
    sigma_axis = Axis("standard deviation σ", 0.9, 5.1)
    x = x_axis.span(201)
    means = mean_axis.span(60)
    sigmas = sigma_axis.span(60)
    deviations = np.subtract.outer(VALUES, means).ravel()
    log_densities = [Gaussian(0, sigma**2).logpdf(deviations) for sigma in sigmas]
    log_likelihood_grid = np.reshape(log_densities, (len(sigmas), len(VALUES), -1)).sum(axis=1)

    def move_parameters(mean: float, sigma: float) -> dict[str, float]:
        return {"mean": mean, "sigma": sigma}

    def draw(picture: Picture, mean: float, sigma: float) -> None:
        model = Gaussian(mean, sigma**2)
        density = picture.panel("The density at each point", x_axis, Axis("density", -0.015, 0.48))
        density.line(x, model.pdf(x), "your Gaussian", color=HANDLE_STYLE["color"])
        for value, height, offset in zip(VALUES, model.pdf(VALUES), LABEL_OFFSETS, strict=True):
            density.line([value, value], [0, height], color=DATA_COLOUR, lw=1.2)
            density.dots([value, height], "data", color=DATA_COLOUR, ms=8)
            alignment = "left" if value >= mean else "right"  # Downhill, clear of the curve.
            density.text(value, height + offset, f"{height:.2g}", size=11, ha=alignment)

        surface = picture.panel("The log-likelihood of every choice", mean_axis, sigma_axis)
        for distance, colour in LOG_LIKELIHOOD_LEVELS.items():
            level = max_log_likelihood - distance
            label = f"within {distance} of the maximum"
            surface.region((means, sigmas), log_likelihood_grid, level, label, facecolor=colour)
        surface.handle("μ and σ", (mean, sigma), move_parameters, "your μ and σ", **HANDLE_STYLE)

        log_likelihood = model.logpdf(VALUES).sum()
        picture.numbers = {"gap": max_log_likelihood - log_likelihood}
        picture.shows = "A bell curve over five points, and a map of the log-likelihood."
        picture.caption = (
            f"Your log-likelihood is {log_likelihood:.3f}, the sum of the logarithms of the five "
            f"heights. The formula reaches {max_log_likelihood:.3f}."
        )

    inputs = {
        "mean": controls.make_slider("mean μ", 2, 0, 8, 0.1),
        "sigma": controls.make_slider("standard deviation σ", 1.5, 1, 5, 0.1),
    }
    presets: dict[str, dict[str, float]] = {
        "Too narrow": {"mean": 4, "sigma": 1},
        "Too wide": {"mean": 4, "sigma": 5},
        "The formula": {"mean": best_fit.mean.item(), "sigma": best_fit.cov.item() ** 0.5},
    }
    return Explorer(draw, inputs, presets, name="fit_by_hand")


def drag_gaussian_point() -> Explorer:
    """Show how one draggable point moves the fitted mean and covariance.

    Returns
    -------
    Explorer
        With the controls `point` (an (x₁, x₂) tuple), `n` (including that point) and `covariance`.
    """
    x_axis = Axis("x₁", -9, 11)
    y_axis = Axis("x₂", -4.2, 4.8)
    truth = _make_true_distribution(DEFAULT_CORRELATION)

    def move_point(x: float, y: float) -> dict[str, tuple[float, float]]:
        return {"point": (x, y)}

    def draw(
        picture: Picture, point: tuple[float, float], n: int, covariance: str, seed: int
    ) -> None:
        other_points = truth.sample(n - 1, seed)
        all_points = np.vstack([other_points, point])
        fit_without = Gaussian.fit(other_points, covariance)
        fit_with = Gaussian.fit(all_points, covariance)
        colour = MODEL[covariance]["color"]

        plane = picture.panel("", x_axis, y_axis, equal=True)
        marker_size = float(np.clip(25 / np.sqrt(n), 3, 7))
        plane.dots(other_points, "the other points", color=DATA_COLOUR, ms=marker_size)
        plane.ellipses(fit_without, "fit without your point", color="#888888", ls=":", lw=1.8)
        plane.paths([np.vstack([fit_without.mean, point])], color=HANDLE_STYLE["color"], lw=0.8)
        plane.dots(fit_without.mean, color="#888888", marker="+", ms=11, mew=1.8)
        plane.ellipses(fit_with, "fit with your point", color=colour, lw=2.5)
        plane.dots(fit_with.mean, "its mean", color=colour, marker="P", ms=12, mew=1, mec="black")
        plane.handle("your point", point, move_point, "your point", **HANDLE_STYLE)

        distance = float(np.linalg.norm(point - fit_without.mean))
        mean_shift = float(np.linalg.norm(fit_with.mean - fit_without.mean))
        area_ratio = np.sqrt(np.linalg.det(fit_with.cov) / np.linalg.det(fit_without.cov))
        correlation_without = np.corrcoef(other_points.T)[0, 1]
        correlation_with = np.corrcoef(all_points.T)[0, 1]
        picture.numbers = {
            "distance": distance,
            "mean shift": mean_shift,
            "area ratio": area_ratio,
            "correlation without": correlation_without,
            "correlation with": correlation_with,
        }
        picture.shows = "Contours of two Gaussian fits to a cloud, with and without one more point."
        picture.caption = (
            f"Your point is {distance:.2f} from the mean of the other {n - 1}, and moves the mean "
            f"by {mean_shift:.2f}. It multiplies the area of the ellipse by {area_ratio:.2f}, and "
            f"changes the correlation of the data from {correlation_without:z.2f} to "
            f"{correlation_with:z.2f}."
        )

    inputs = {
        "point": controls.make_point("your point", (5.0, -1.0), x_axis, y_axis),
        "n": controls.sample_size(10, 4, name="N"),
        "covariance": controls.make_covariance_dropdown(),
    }
    # The second and third presets are equally far from TRUE_MEAN, along the true principal axes.
    presets: dict[str, dict[str, Any]] = {
        "In the middle": {"point": (1.0, 0.5)},
        "Along the cloud": {"point": (5.0, 2.2)},
        "Across the cloud": {"point": (2.7, -3.5)},
        "Outlier": {"point": (10.0, -3.5)},
        "Outlier among many": {"point": (10.0, -3.5), "n": 500},
    }
    return Explorer(draw, inputs, presets, seed=95, name="drag_gaussian_point")


def gaussian_fit() -> Explorer:
    """Show one covariance type over the data, and score all three on training and held-out points.

    Returns
    -------
    Explorer
        With the controls `n`, `covariance` and `correlation`.
    """
    type_axis = Axis("", -0.5, 2.5, names=COVARIANCE_TYPES)

    def draw(picture: Picture, n: int, covariance: str, correlation: float, seed: int) -> None:
        truth = _make_true_distribution(correlation)
        point_sets = {
            "training": truth.sample(n, 2 * seed),
            "held out": truth.sample(HELD_OUT_COUNT, 2 * seed + 1),
        }
        plane = picture.panel(
            f"Fit with {covariance} covariance", Axis("x₁", -4, 6), Axis("x₂", -3, 4), equal=True
        )
        plane.dots(point_sets["training"], color="#777777")
        plane.ellipses(truth, "true distribution", **TRUTH)
        fit_style: Style = {"color": MODEL[covariance]["color"], "lw": 2.5}
        # Listed even when there is no fit, because a change of legend forces a slow relayout.
        plane.paths([], "fit", **fit_style)
        with plane.explaining("Increase N."):
            plane.ellipses(Gaussian.fit(point_sets["training"], covariance), **fit_style)

        score_panel = picture.panel("Higher is better", type_axis, SCORE_AXIS)
        true_score = truth.logpdf(point_sets["held out"]).mean()
        score_panel.line([type_axis.low, type_axis.high], [true_score, true_score], **TRUTH)
        for set_name, (_, style) in SCORE_MARKERS.items():
            score_panel.dots([], set_name, color=DATA_COLOUR, **style)
        score_panel.dots([], "off the scale", color=DATA_COLOUR, marker="X")

        summaries = []
        for index, covariance_type in enumerate(COVARIANCE_TYPES):
            scores = _score_fit(point_sets, covariance_type)
            _draw_scores(score_panel, index, scores, MODEL[covariance_type]["color"])
            for set_name, score in scores.items():
                picture.numbers[f"{covariance_type} {set_name}"] = score
            formatted_scores = " / ".join(f"{score:.3f}" for score in scores.values())
            summaries.append(f"{covariance_type} {formatted_scores or 'no fit'}")
        picture.shows = "Contours of a fitted Gaussian over its data, and the scores of three fits."
        picture.caption = f"Mean log-likelihood, training / held out: {'; '.join(summaries)}."

    inputs = {
        "n": controls.sample_size(50, 2, name="N"),
        "covariance": controls.make_covariance_dropdown(),
        "correlation": controls.make_correlation_slider(DEFAULT_CORRELATION),
    }
    presets: dict[str, dict[str, Any]] = {
        "Too few points": {"n": 2},
        "Overfitting": {"n": 5, "correlation": 0},
        "Wrong shape": {"n": 500, "covariance": "diagonal", "correlation": 0.9},
    }
    return Explorer(draw, inputs, presets, seed=38, name="gaussian_fit")


def _make_true_distribution(correlation: float) -> Gaussian:
    scales = np.outer(TRUE_STANDARD_DEVIATIONS, TRUE_STANDARD_DEVIATIONS)
    return Gaussian(TRUE_MEAN, scales * [[1, correlation], [correlation, 1]])


def _score_fit(point_sets: dict[str, Array], covariance_type: str) -> dict[str, float]:
    """Return the mean log-likelihood of each set, or nothing if the training set has no fit."""
    try:
        model = Gaussian.fit(point_sets["training"], covariance_type)
    except DataError:
        return {}
    return {set_name: model.logpdf(points).mean() for set_name, points in point_sets.items()}


def _draw_scores(panel: Panel, index: int, scores: dict[str, float], colour: str) -> None:
    if not scores:
        panel.text(index, -4, "no fit", size=12)
    for set_name, score in scores.items():
        offset, style = SCORE_MARKERS[set_name]
        y = np.clip(score, SCORE_AXIS.low + SCORE_AXIS_MARGIN, SCORE_AXIS.high - SCORE_AXIS_MARGIN)
        marker = "o" if y == score else "X"
        panel.dots([index + offset, y], ms=11, marker=marker, color=colour, **style)
