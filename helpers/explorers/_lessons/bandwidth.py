"""Explorers for notebook 07."""

from functools import cache

import numpy as np

from ..._validation import Array
from ...bandwidth import leave_one_out_score
from ...classifier import Density
from ...evaluation import trainer
from ...excess import excess_errors
from ...gaussian import Gaussian
from ...kernels import KERNELS
from ...parzen import Parzen
from ...problems import make_grid_points
from ...truths import TRUTHS, GaussianMixture
from .. import controls
from .._explorer import Explorer
from .._feature_plane import make_density_axis
from ..picture import Axis, ControlValues, Picture
from ..style import MODEL, TRUTH

SAMPLE_COUNT = 10
TEST_SIZE = 500  # per class
NORMAL_KERNEL_RADIUS = 5  # The normal kernel's mass beyond this is below 1e-6.

BIMODAL_DENSITY = GaussianMixture((Gaussian(-2, 1), Gaussian(2, 1)))
ESTIMATE_AXIS = Axis("x", -7, 7)
BIAS_BANDWIDTH_AXIS = Axis("bandwidth h", 0.05, 5, "log", (0.05, 0.2, 1, 5))
BIAS_BANDWIDTHS = BIAS_BANDWIDTH_AXIS.span(41)
SQUARED_ERROR_AXIS = Axis("integrated over x", 1e-4, 2, "log", (0.001, 0.01, 0.1, 1))

SCORE_BANDWIDTH_AXIS = Axis("bandwidth h", 0.15, 10, "log", (0.2, 0.5, 1, 2, 5, 10))
SCORE_BANDWIDTHS = SCORE_BANDWIDTH_AXIS.span(19)
SCORE_AXES = {
    "squared_error": Axis(
        "integrated squared\nerror, divided by\nits minimum", 0.8, 30, "log", (1, 3, 10)
    ),
    "leave_one_out": Axis("best leave-one-out\nscore minus\nthis score", -0.15, 1.5, ticks=(0, 1)),
    "test_error": Axis(
        "test error minus\nits minimum\n(percentage points)", -0.6, 6, ticks=(0, 2, 4)
    ),
}


def bias_and_variance() -> Explorer:
    """Show Parzen estimates from repeated samples, and their exact bias and variance against h.

    Returns
    -------
    Explorer
        With the controls `h`, `n` and `kernel`.
    """
    inputs = {
        "h": controls.make_bandwidth_slider(0.5),
        "n": controls.sample_size(100, 5, name="N"),
        "kernel": controls.make_kernel_dropdown(),
    }
    presets: dict[str, ControlValues] = {
        "Undersmoothed": {"h": 0.1},
        "Oversmoothed": {"h": 2},
        "More data": {"n": 500},
    }
    return Explorer(_draw_bias_and_variance, inputs, presets, seed=84, name="bias_and_variance")


def _draw_bias_and_variance(picture: Picture, h: float, n: int, kernel: str, seed: int) -> None:
    x = ESTIMATE_AXIS.span(169)
    samples = [BIMODAL_DENSITY.sample(n, sample_seed) for sample_seed in _get_sample_seeds(seed)]
    estimates = np.array([Parzen.fit(points, kernel, h).pdf(x) for points in samples])
    density_axis = make_density_axis("density", 0.35, estimates.max())
    title = f"Estimates from {SAMPLE_COUNT} samples"
    estimate_panel = picture.panel(title, ESTIMATE_AXIS, density_axis)
    curves = [np.column_stack([x, estimate]) for estimate in estimates]
    estimate_panel.paths(curves, "one estimate", color="#BBBBBB", lw=0.8)
    expected_estimate = _compute_expected_estimate(kernel, h, x)
    estimate_panel.line(x, expected_estimate, "expected estimate", **MODEL[kernel])
    estimate_panel.line(x, np.exp(BIMODAL_DENSITY.logpdf(x)), "true density", **TRUTH)

    error_panel = picture.panel("Expected squared error", BIAS_BANDWIDTH_AXIS, SQUARED_ERROR_AXIS)
    bias_curve, variance_curve = _get_bias_and_variance_curves(kernel) / [[1], [n]]
    total_curve = bias_curve + variance_curve
    error_panel.line(BIAS_BANDWIDTHS, bias_curve, "bias²", color="#E69F00", ls="-.")
    error_panel.line(BIAS_BANDWIDTHS, variance_curve, "variance", color="#56B4E9", ls="--")
    error_panel.line(BIAS_BANDWIDTHS, total_curve, "their sum", color="#333333")
    squared_bias, variance = _compute_bias_and_variance(kernel, h) / [1, n]
    error_panel.dots([h, squared_bias + variance], color="#333333", ms=11)

    best_h = BIAS_BANDWIDTHS[total_curve.argmin()]
    picture.numbers = {
        "squared_bias": squared_bias,
        "variance": variance,
        "best_h": best_h,
        "max_density": estimates.max(),
    }
    picture.shows = "Parzen estimates from repeated samples, and bias and variance against h."
    picture.caption = (
        f"Bias² {squared_bias:.5f} + variance {variance:.5f} = {squared_bias + variance:.5f}. "
        f"The sum is smallest near h = {best_h:.2f}."
    )


def _get_sample_seeds(seed: int) -> range:
    """Return `SAMPLE_COUNT` seeds that no other value of `seed` shares."""
    return range(SAMPLE_COUNT * seed, SAMPLE_COUNT * (seed + 1))


def _compute_expected_estimate(kernel: str, h: float, x: Array) -> Array:
    """Return E p_hat(x) = integral of K(u) p(x - h u) du, by the midpoint rule."""
    radius = KERNELS[kernel].scale if KERNELS[kernel].compact else NORMAL_KERNEL_RADIUS
    u = np.linspace(-radius, radius, 97)[1::2]
    weights = KERNELS[kernel](u)
    shifted = (x[:, None] - h * u).ravel()
    true_density = np.exp(BIMODAL_DENSITY.logpdf(shifted))
    return true_density.reshape(len(x), -1) @ weights / weights.sum()


def _compute_bias_and_variance(kernel: str, h: float) -> Array:
    """Return the integrated squared bias, and n times the integrated variance."""
    x, x_step = np.linspace(-20, 20, 101, retstep=True)
    u, u_step = np.linspace(-6, 6, 6001, retstep=True)
    expected_estimate = _compute_expected_estimate(kernel, h, x)
    roughness = np.sum(KERNELS[kernel](u) ** 2) * u_step
    bias = expected_estimate - np.exp(BIMODAL_DENSITY.logpdf(x))
    scaled_variance = roughness / h - np.sum(expected_estimate**2) * x_step
    return np.array([np.sum(bias**2) * x_step, scaled_variance])


@cache
def _get_bias_and_variance_curves(kernel: str) -> Array:
    """Return `_compute_bias_and_variance` at each of `BIAS_BANDWIDTHS`, one column per h."""
    return np.column_stack([_compute_bias_and_variance(kernel, h) for h in BIAS_BANDWIDTHS])


def bandwidth_scores() -> Explorer:
    """Show the integrated squared error, the leave-one-out score and the test error against h.

    Returns
    -------
    Explorer
        With the controls `truth` and `n`.
    """
    inputs = {
        "truth": controls.make_dropdown("true classes", ["spherical", "two clusters per class"]),
        "n": controls.sample_size(60, 10, 300),
    }
    presets: dict[str, ControlValues] = {
        "Two clusters": {"truth": "two clusters per class"},
        "Few points": {"n": 10},
        "Plenty": {"n": 300},
    }
    return Explorer(
        _draw_bandwidth_scores, inputs, presets, slow=True, seed=7, name="bandwidth_scores"
    )


def _draw_bandwidth_scores(picture: Picture, truth: str, n: int, seed: int) -> None:
    problem = TRUTHS[truth]
    samples = [problem.a.sample(n, sample_seed) for sample_seed in _get_sample_seeds(seed)]
    scores = [_compute_density_scores(problem.a, points) for points in picture.tracked(samples)]
    squared_errors, leave_one_out_scores = np.mean(scores, axis=0)
    fits = {str(h): trainer("normal", h) for h in SCORE_BANDWIDTHS}
    excess = excess_errors(problem, fits, n, TEST_SIZE, SAMPLE_COUNT, seed)
    test_errors = 100 * np.mean(list(excess.values()), axis=1)
    rule_h = np.mean([Parzen.fit(points).bandwidth for points in samples])

    curves = {
        "squared_error": squared_errors / squared_errors.min(),
        "leave_one_out": leave_one_out_scores.max() - leave_one_out_scores,
        "test_error": test_errors - test_errors.min(),
    }
    best_h = {key: SCORE_BANDWIDTHS[curve.argmin()] for key, curve in curves.items()}
    picture.stacked = True
    for key, y_axis in SCORE_AXES.items():
        panel = picture.panel("", SCORE_BANDWIDTH_AXIS, y_axis)
        y_limits = [y_axis.low, y_axis.high]
        panel.line([rule_h, rule_h], y_limits, "the rule's h", color="#777777", ls=":")
        panel.line(SCORE_BANDWIDTHS, curves[key], **MODEL["normal"])
        panel.dots([best_h[key], curves[key].min()], "best h", color="#E69F00", ms=11)
    picture.numbers = best_h
    picture.shows = "Squared error, leave-one-out score and test error against the bandwidth."
    picture.caption = (
        f"Averaged over {SAMPLE_COUNT} samples, the best h is "
        f"{best_h['squared_error']:.2f} by integrated squared error, "
        f"{best_h['leave_one_out']:.2f} by leave-one-out score, "
        f"{best_h['test_error']:.2f} by test error. The rule gives {rule_h:.2f}."
    )


def _compute_density_scores(true_density: Density, points: Array) -> Array:
    """Return two rows over `SCORE_BANDWIDTHS`: integrated squared error and leave-one-out score."""
    x, step = np.linspace(-14, 14, 141, retstep=True)
    true_values = np.exp(true_density.logpdf(make_grid_points(x, x)))
    scores = []
    for h in SCORE_BANDWIDTHS:
        residuals = Parzen.fit(points, bandwidth=h).pdf_grid(x, x).ravel() - true_values
        scores.append([residuals @ residuals * step**2, leave_one_out_score(points, h)])
    return np.transpose(scores)
