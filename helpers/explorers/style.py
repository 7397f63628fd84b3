"""The style of every figure. Colours are from Okabe and Ito's and Tol's colour-blind-safe sets."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import matplotlib as mpl
from matplotlib.colors import to_hex, to_rgb

from .._drawing.palette import CLASS_COLOURS, CLASS_MARKERS
from ..kernels import KERNELS

Style = dict[str, Any]

_BACKEND_KEYS = {"backend", "backend_fallback", "interactive"}
RC_PARAMS: Style = {
    **{key: mpl.rcParamsDefault[key] for key in mpl.rcParamsDefault.keys() - _BACKEND_KEYS},
    **mpl.RcParams(  # type: ignore[dict-item]
        {
            "font.size": 12.5,
            "axes.titlesize": 13,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "legend.fontsize": 11.5,
            "legend.frameon": False,
            "lines.linewidth": 2,
        }
    ),
}

TRUTH: Style = {"color": "black", "ls": (0, (4, 2)), "lw": 1.6}
HANDLE_COLOUR = "#D55E00"
HANDLE_STYLE: Style = {"color": HANDLE_COLOUR, "ms": 12, "mew": 1.5, "mec": "white"}
MODEL: dict[str, Style] = {
    "normal": {"color": "#332288", "ls": "-"},
    "box": {"color": "#882255", "ls": "--"},
    "triangle": {"color": "#CC79A7", "ls": "-."},
    "epanechnikov": {"color": "#999933", "ls": ":"},
    "full": {"color": "#E69F00", "marker": "s", "ms": 5},
    "diagonal": {"color": "#56B4E9", "marker": "D", "ms": 5},
    "spherical": {"color": "#009E73", "marker": "o", "ms": 5},
    "shared": {"color": "#777777", "marker": "v", "ms": 5},
}
OTHER_MODEL: Style = {"color": "#EE3311", "marker": "*", "ms": 10}

_rc_overrides: ContextVar[Style | None] = ContextVar("rc_overrides", default=None)


class _ThreadAwareRcParams(mpl.RcParams):
    """Matplotlib's settings, except on a thread that is inside `use_plot_style`."""

    def __getitem__(self, key: Any) -> Any:
        overrides = _rc_overrides.get()
        if overrides is not None and key in overrides:
            return overrides[key]
        return super().__getitem__(key)


# An explorer can draw on one thread while the user's cell plots on another. `rc_context` changes
# the settings of both, and no lock of ours covers the user's code.
mpl.rcParams.__class__ = _ThreadAwareRcParams


@contextmanager
def use_plot_style(rc_params: Mapping[str, Any] | None = None) -> Iterator[None]:
    """Apply `RC_PARAMS`, updated with `rc_params`, on the current thread only."""
    token = _rc_overrides.set({**RC_PARAMS, **rc_params} if rc_params else RC_PARAMS)
    try:
        yield
    finally:
        _rc_overrides.reset(token)


def model_title(name: str) -> str:
    """Return a model's name with its family, such as "Parzen, normal" for "normal".

    A name that is not in `MODEL` is returned unchanged.
    """
    if name not in MODEL:
        return name
    return f"{'Parzen' if name in KERNELS else 'Gaussian'}, {name}"


def class_colour(index: int) -> str:
    """Return the colour of the class at `index`. Twenty classes have distinct colours."""
    return CLASS_COLOURS[index % len(CLASS_COLOURS)]


def class_marker(index: int) -> Style:
    """Return the `color` and `marker` keywords of the class at `index`."""
    return {"color": class_colour(index), "marker": CLASS_MARKERS[index % len(CLASS_MARKERS)]}


def tint_colour(colour: str, strength: float = 0.14) -> str:
    """Return `colour` mixed with white. Opaque shapes render faster than transparent ones."""
    red, green, blue = (1 - strength * (1 - channel) for channel in to_rgb(colour))
    return to_hex((red, green, blue))
