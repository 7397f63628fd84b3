"""Explorers for notebook 04."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..._validation import Array
from ...gaussian import Gaussian
from ...kernels import KERNELS
from ...parzen import Parzen
from ...problems import two_class_data
from .. import controls
from .._explorer import Explorer
from .._feature_plane import make_density_axis
from ..picture import Axis, Panel, Picture
from ..style import (
    HANDLE_COLOUR,
    HANDLE_STYLE,
    MODEL,
    TRUTH,
    Style,
    class_colour,
    class_marker,
    tint_colour,
)

WINDOW_STYLE: Style = {"color": "#999999", "lw": 1}
REFERENCE_STYLE: Style = {"color": "#555555", "ls": ":", "lw": 1.6}
WINDOW_OFFSETS = np.linspace(-3.5, 3.5, 141)  # In bandwidths, from the window's centre.
MAX_WINDOWS_PER_CLASS = 20

FIXED_VALUES = (-2.4, -1.6, -1.1, -0.2, 0.9)
INITIAL_POSITION = 2.5
PROBE_POSITION = -2.0  # The caption reports the two densities at this x.

# The fill colour above each fraction of the joint estimate's peak.
DENSITY_LEVELS = {0.05: "#C6DBEF", 0.2: "#6BAED6", 0.4: "#2171B5", 0.7: "#08306B"}
FALSE_PEAK_STYLE: Style = {"marker": "x", "color": "#D55E00", "ms": 9, "mew": 2}
MIN_DENSITY = 1e-12  # A compact kernel's estimate can be 0 where it is used as a divisor.


def drag_parzen_window() -> Explorer:
    """Show how one draggable point changes a Parzen estimate, beside a Gaussian fit.

    Returns
    -------
    Explorer
        With the controls `position` and `h`, which can both be dragged, and `kernel`.
    """
    x_axis = Axis("x", -6, 10, ticks=(-4, -2, 0, 2, 4, 6, 8))
    density_axis = Axis("density", -0.04, 0.4)
    x = x_axis.span(641)
    rug_height = density_axis.low / 2
    fixed_rug = [(value, rug_height) for value in FIXED_VALUES]
    initial_values = [*FIXED_VALUES, INITIAL_POSITION]

    def move_point(x: float, _y: float) -> dict[str, float]:
        return {"position": x}

    def draw(picture: Picture, position: float, h: float, kernel: str) -> None:
        values = [*FIXED_VALUES, position]
        *fixed_windows, window = _compute_windows(np.array(values), kernel, h)

        def resize_window(x: float, _y: float) -> dict[str, float]:
            return {"h": x - position}

        parzen = picture.panel("Parzen estimate", x_axis, density_axis)
        gaussian = picture.panel("Gaussian fit to the same points", x_axis, density_axis)
        parzen.area(window, "your point's window", facecolor=tint_colour(HANDLE_COLOUR, 0.45))
        parzen.paths(fixed_windows, "the other windows", **WINDOW_STYLE)
        models: list[tuple[str, Panel, Callable[..., Parzen | Gaussian], str]] = [
            ("Parzen", parzen, partial(Parzen.fit, kernel=kernel, bandwidth=h), kernel),
            ("Gaussian", gaussian, Gaussian.fit, "full"),
        ]
        for name, panel, fit, style_key in models:
            initial_model = fit(initial_values)
            model = fit(values)
            reference_label = f"with your point at {INITIAL_POSITION}"
            panel.line(x, initial_model.pdf(x), reference_label, **REFERENCE_STYLE)
            panel.line(x, model.pdf(x), color=MODEL[style_key]["color"], lw=2.2)
            panel.dots(fixed_rug, "the other points", color="#555555", ms=7)
            panel.handle(
                f"your point, {name} panel",
                (position, rug_height),
                move_point,
                "your point",
                direction="x",
                **HANDLE_STYLE,
            )
            picture.numbers[name] = model.pdf(PROBE_POSITION)[0]
            picture.numbers[f"{name}, initial"] = initial_model.pdf(PROBE_POSITION)[0]
        parzen.handle(
            "bandwidth",
            (position + h, float(KERNELS[kernel](1)) / (len(values) * h)),
            resize_window,
            "drag to set h",
            direction="x",
            **HANDLE_STYLE | {"marker": "D", "ms": 8},
        )

        results = picture.numbers
        picture.shows = "A Parzen estimate with its six windows, and a Gaussian fit to six points."
        picture.caption = (
            f"At x = {PROBE_POSITION:g}, the Parzen estimate is {results['Parzen']:.3f} and the "
            f"Gaussian fit is {results['Gaussian']:.3f}. With your point at {INITIAL_POSITION}, "
            f"they are {results['Parzen, initial']:.3f} and {results['Gaussian, initial']:.3f}."
        )

    # The ranges keep both handles, and the highest possible estimate, inside the fixed axes.
    inputs = {
        "position": controls.make_slider("your point", INITIAL_POSITION, -5, 7.5, 0.1),
        "h": controls.make_slider("bandwidth h", 0.6, 0.5, 2, 0.05),
        "kernel": controls.make_kernel_dropdown(),
    }
    presets: dict[str, dict[str, Any]] = {
        "In the crowd": {"position": -1.5},
        "Outlier": {"position": 7.5},
        "Wide windows": {"h": 2},
    }
    return Explorer(draw, inputs, presets, name="drag_parzen_window")


def windows_1d() -> Explorer:
    """Show the Parzen estimate of one feature, for the whole training set and for each class.

    Returns
    -------
    Explorer
        With the controls `kernel`, `h`, `feature`, `n` and `s`.
    """
    x = np.linspace(-9, 9, 541)

    def draw(
        picture: Picture, kernel: str, h: float, feature: int, n: int, s: float, seed: int
    ) -> None:
        (points, labels), _ = two_class_data(s, n, 1, seed)
        values = points[:, feature]
        class_values = [values[labels == name] for name in "AB"]
        true_densities = [Gaussian(mean, s).pdf(x) for mean in (-2, 2)]
        estimates = [Parzen.fit(sample, kernel, h).pdf(x) for sample in class_values]
        # The classes have equal sizes, so the pooled density is their unweighted mean.
        pooled_true_density = np.mean(true_densities, axis=0)
        pooled_estimate = np.mean(estimates, axis=0)

        x_axis = Axis("x" + "₁₂"[feature], -9, 9, ticks=(-8, -4, 0, 4, 8))
        pooled_axis = make_density_axis("density", 0.3, pooled_estimate.max())
        class_axis = make_density_axis("density", 0.6, np.max(estimates))
        pooled = picture.panel("Whole training set", x_axis, pooled_axis)
        by_class = picture.panel("Class by class", x_axis, class_axis)
        windows = _compute_windows(values, kernel, h) if n <= MAX_WINDOWS_PER_CLASS else []
        pooled.paths(windows, f"one window (N ≤ {MAX_WINDOWS_PER_CLASS})", **WINDOW_STYLE)
        pooled.line(x, pooled_true_density, "true density", **TRUTH)
        # Solid for every kernel: in this picture a dashed line means a true density.
        pooled.line(x, pooled_estimate, f"estimate, {kernel} kernel", color=MODEL[kernel]["color"])
        for index, name in enumerate("AB"):
            by_class.line(x, true_densities[index], **TRUTH)
            by_class.line(x, estimates[index], color=class_colour(index))
            for panel, axis in (pooled, pooled_axis), (by_class, class_axis):
                rug = np.column_stack([class_values[index], np.full(n, axis.low / 2)])
                panel.dots(rug, f"class {name}", **class_marker(index))

        error = np.trapezoid((pooled_estimate - pooled_true_density) ** 2, x)
        picture.numbers = {"error": error, "peak": pooled_estimate.max()}
        picture.shows = "Parzen estimates of one feature against the true density."
        picture.caption = (
            f"The estimate on the left is the sum of {2 * n} windows, each of area 1/{2 * n}. Its "
            f"squared distance from the true density, integrated over x, is {error:.4f}."
        )

    inputs = {
        "kernel": controls.make_kernel_dropdown(),
        "h": controls.make_bandwidth_slider(0.6),
        "feature": controls.make_dropdown("feature", [("first", 0), ("second", 1)]),
        "n": controls.sample_size(10),
        "s": controls.make_separation_slider(1),
    }
    presets: dict[str, dict[str, Any]] = {
        "Undersmoothed": {"h": 0.1},
        "Oversmoothed": {"h": 2.5},
        "Boxes": {"kernel": "box"},
        "More points": {"n": 200},
    }
    return Explorer(draw, inputs, presets, seed=34, name="windows_1d")


def windows_2d() -> Explorer:
    """Show the joint Parzen estimate of two features, beside the product of its marginals.

    Returns
    -------
    Explorer
        With the controls `kernel`, `h`, `n` and `s`.
    """
    x_axis = Axis("x₁", -7, 7, ticks=(-6, -2, 2, 6))
    y_axis = Axis("x₂", -7, 7, ticks=(-6, -2, 2, 6))
    z_axis = Axis("", 0, 1, ticks=(0, 1))
    x = x_axis.span(71)

    def draw(picture: Picture, kernel: str, h: float, n: int, s: float, seed: int) -> None:
        (points, _), _ = two_class_data(s, n, 1, seed)
        joint = Parzen.fit(points, kernel, h)
        x_marginal, y_marginal = (Parzen.fit(column, kernel, h) for column in points.T)
        joint_grid = joint.pdf_grid(x, x)
        product_grid = np.outer(y_marginal.pdf(x), x_marginal.pdf(x))
        peak = max(joint_grid.max(), MIN_DENSITY)

        surface = picture.panel("Joint estimate (peak = 1)", x_axis, y_axis, z=z_axis)
        surface.surface = (x, x, joint_grid / peak)
        for title, density in ("Joint estimate", joint_grid), ("The shortcut", product_grid):
            panel = picture.panel(title, x_axis, y_axis, equal=True)
            for level, colour in DENSITY_LEVELS.items():
                label = f"over {level:g} × peak"
                panel.region((x, x), density / peak, level, label, facecolor=colour)
            panel.dots([(-2, 2), (2, -2)], "(−2, 2) and (2, −2)", **FALSE_PEAK_STYLE)

        joint_at_corner = joint.pdf([[-2, 2]])[0]
        product_at_corner, product_in_gap = x_marginal.pdf(-2) * y_marginal.pdf([2, 0])
        picture.numbers = {
            "joint at corner": joint_at_corner,
            "product at corner": product_at_corner,
            "peak": peak,
            "corner to gap ratio": product_at_corner / max(product_in_gap, MIN_DENSITY),
        }
        picture.shows = (
            "A two-feature Parzen estimate as a surface and contours, and a product of two."
        )
        picture.caption = (
            f"The joint estimate's peak on this grid is {joint_grid.max():.4f}. At (−2, 2) it "
            f"gives {joint_at_corner:.4f}, and the shortcut gives {product_at_corner:.4f}. "
            f"At (−2, 0), the shortcut gives {product_in_gap:.4f}."
        )

    inputs = {
        "kernel": controls.make_kernel_dropdown(),
        "h": controls.make_log_slider("bandwidth h", 0.7, 0.15, 3),
        "n": controls.sample_size(25),
        "s": controls.make_separation_slider(1),
    }
    presets: dict[str, dict[str, Any]] = {
        "Stepped": {"kernel": "box"},
        "Spiky": {"h": 0.15},
        "Oversmoothed": {"h": 3},
        "Peaks merge": {"s": 5},
    }
    return Explorer(draw, inputs, presets, seed=62, name="windows_2d")


def _compute_windows(values: Array, kernel: str, h: float) -> list[Array]:
    """Return the (k, 2) outline of the window on each of `values`. The areas sum to 1."""
    offsets = h * WINDOW_OFFSETS
    heights = KERNELS[kernel](WINDOW_OFFSETS) / (len(values) * h)
    return [np.column_stack([value + offsets, heights]) for value in values]
