"""What an explorer draws on: a picture is a few panels, a legend and a caption.

A `Frame` is the static part of a panel: its axes, labels and title. The marks on it are created
anew for every setting of the controls.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import numpy as np
from contourpy import contour_generator
from matplotlib.artist import Artist
from matplotlib.collections import QuadMesh
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from numpy.typing import ArrayLike

from .._validation import Array, DataError
from ..gaussian import Gaussian

Grid = tuple[Array, Array]
Point = tuple[float, float]
ControlValues = Mapping[str, Any]
LegendEntry = tuple[str, bool, tuple[tuple[str, Any], ...]]  # label, is_area, style items
Step = TypeVar("Step")

LEGEND_MARKER_SIZE = 8
_ANGLES = np.linspace(0, 2 * np.pi, 61)
_UNIT_CIRCLE = np.vstack([np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]), [np.nan, np.nan]])


@dataclass(frozen=True)
class Axis:
    """One axis of a panel.

    Parameters
    ----------
    label : str
    low, high : float
        The limits. The axis is inverted if `low` exceeds `high`.
    scale : {"linear", "log"}
    ticks : tuple of float, optional
        The tick positions. By default they are chosen to fit.
    names : tuple of str, optional
        Tick labels for the positions 0, 1, 2, ...
    """

    label: str
    low: float
    high: float
    scale: str = "linear"
    ticks: tuple[float, ...] = ()
    names: tuple[str, ...] = ()

    def span(self, n: int) -> Array:
        """Return `n` values from `low` to `high`, evenly spaced on the axis's scale."""
        spacing = np.geomspace if self.scale == "log" else np.linspace
        return spacing(self.low, self.high, n)

    def contains(self, value: float) -> bool:
        """Return whether `value` is within the limits."""
        return bool(min(self.low, self.high) <= value <= max(self.low, self.high))


@dataclass(frozen=True)
class Frame:
    """The static part of a panel. `notes` are (x, y, text), and `equal` sets an equal aspect."""

    title: str
    x: Axis | None
    y: Axis | None
    z: Axis | None = None
    equal: bool = False
    notes: tuple[tuple[float, float, str], ...] = ()

    @property
    def axes(self) -> dict[str, Axis]:
        """The visible axes, by name."""
        return {name: axis for name in "xyz" if (axis := getattr(self, name))}

    @property
    def limits(self) -> tuple[Axis, Axis]:
        """The x and y axes. A panel without axes covers about the unit square."""
        return self.x or Axis("", -0.1, 1.1), self.y or Axis("", -0.03, 0.97)


@dataclass(frozen=True)
class PointerTarget:
    """A handle at `position`, or a canvas that covers the panel if `position` is None.

    `get_changes` maps the pointer's path, of shape (k, 2), to new control values.
    """

    name: str
    get_changes: Callable[[Array], ControlValues]
    position: Point | None = None
    direction: str = "xy"


@dataclass
class Panel:
    """Marks in data coordinates. Create one with `Picture.panel`.

    In each method, a non-empty `label` adds a legend entry, and `style` holds keywords of
    Matplotlib's Line2D, Patch or Text.
    """

    frame: Frame
    legend: dict[str, LegendEntry]
    marks: list[Artist] = field(default_factory=list)
    surface: tuple[Array, Array, Array] | None = None  # x, y and heights, if the frame has a z axis
    explanation: str = ""
    targets: list[PointerTarget] = field(default_factory=list)

    def line(self, x: ArrayLike, y: ArrayLike, label: str = "", **style: Any) -> None:
        """Draw a polyline."""
        self.marks.append(Line2D(x, y, **{"lw": 2, **style}))
        self._add_legend_entry(label, style, is_area=False)

    def dots(self, points: ArrayLike, label: str = "", **style: Any) -> None:
        """Draw a marker at each of `points`, of shape (k, 2) or (2,)."""
        x, y = np.reshape(points, (-1, 2)).T
        self.line(x, y, label, **{"ls": "", "marker": "o", "ms": 4.5, "mew": 0, **style})

    def paths(self, paths: Sequence[ArrayLike], label: str = "", **style: Any) -> None:
        """Draw separate polylines, each of shape (k, 2), as one mark."""
        gap = np.full((1, 2), np.nan)  # Matplotlib breaks a line at NaN.
        x, y = np.vstack([gap, *(part for path in paths for part in (path, gap))]).T
        self.line(x, y, label, **style)

    def ellipses(self, gaussian: Gaussian, label: str = "", **style: Any) -> None:
        """Draw the contours of `gaussian` at Mahalanobis distances 1 and 2."""
        ellipse = _UNIT_CIRCLE @ np.linalg.cholesky(gaussian.cov).T
        self.paths([gaussian.mean + radius * ellipse for radius in (1, 2)], label, **style)

    def contours(
        self, grid: Grid, z: Array, levels: Sequence[float], label: str = "", **style: Any
    ) -> None:
        """Draw the contour lines of `z`, of shape (len(y), len(x)), over `grid` = (x, y)."""
        lines: Any = contour_generator(*grid, z, line_type="ChunkCombinedNan").multi_lines(levels)
        self.paths([vertices for [[vertices]] in lines if vertices is not None], label, **style)

    def region(self, grid: Grid, z: Array, level: float, label: str = "", **style: Any) -> None:
        """Fill the region where `z` exceeds `level`."""
        generator: Any = contour_generator(*grid, z, fill_type="ChunkCombinedCode")
        [vertices], [codes] = generator.filled(level, np.inf)
        self.area(np.zeros((1, 2)) if vertices is None else vertices, label, codes, **style)

    def band(self, x: Array, low: Array, high: Array, **style: Any) -> None:
        """Fill between the curves `low` and `high`."""
        outline = np.column_stack([np.r_[x, x[::-1]], np.r_[low, high[::-1]]])
        self.area(outline[np.isfinite(outline[:, 1])], **style)

    def area(
        self, vertices: Array, label: str = "", codes: ArrayLike | None = None, **style: Any
    ) -> None:
        """Fill a polygon. `codes` are those of Matplotlib's Path."""
        self.marks.append(PathPatch(Path(vertices, codes), lw=0, **style))
        self._add_legend_entry(label, style, is_area=True)

    def image(self, values: Array, extent: Sequence[float], **style: Any) -> None:
        """Draw the matrix `values` over `extent` = (left, right, bottom, top), with row 0 on top.

        NaN is transparent. `style` holds keywords of QuadMesh, such as `cmap` and `clim`.
        """
        left, right, bottom, top = extent
        row_count, column_count = values.shape
        edges = np.meshgrid(
            np.linspace(left, right, column_count + 1), np.linspace(top, bottom, row_count + 1)
        )
        style = {"antialiased": False, "edgecolors": "none", **style}
        self.marks.append(
            QuadMesh(np.stack(edges, axis=-1), array=np.ma.masked_invalid(values), **style)
        )

    def text(self, x: float, y: float, text: str, **style: Any) -> None:
        """Draw plain text, by default centred on (x, y)."""
        style = {"ha": "center", "va": "center", "parse_math": False, **style}
        self.marks.append(Text(x, y, text, **style))

    def handle(
        self,
        name: str,
        position: ArrayLike,
        move: Callable[[float, float], ControlValues],
        label: str = "",
        direction: Literal["xy", "x", "y"] = "xy",
        **style: Any,
    ) -> None:
        """Draw a marker that the user can drag, or move with the arrow keys.

        Parameters
        ----------
        name : str
            The accessible name, unique among the picture's handles.
        position : array_like of shape (2,)
            The data coordinates of the marker.
        move : callable
            `move(x, y)` returns the control values that put the marker at (x, y), by their keys.
            A slider's value is then clipped to its range. A DataError refuses the move.
        label : str, optional
            The legend entry.
        direction : {"xy", "x", "y"}
            The axes along which the marker moves.
        """
        x, y = np.ravel(position).tolist()
        self.dots((x, y), label, **{"ms": 9, **style})
        target = PointerTarget(name, lambda path: move(*path[-1].tolist()), (x, y), direction)
        self._add_target(target)

    def canvas(self, name: str, stroke: Callable[[Array], ControlValues]) -> None:
        """Accept clicks and strokes anywhere on the panel.

        Parameters
        ----------
        name : str
            The accessible name, which should state what a stroke does.
        stroke : callable
            `stroke(path)` returns new control values, by their keys. `path` has shape (k, 2) and
            holds the whole stroke so far. The callback of the picture that was showing when the
            stroke began is used until it ends, so it adds `path` to the data before the stroke.
        """
        self._add_target(PointerTarget(name, stroke))

    @contextmanager
    def explaining(self, remedy: str = "") -> Iterator[None]:
        """Catch a DataError, and show its message across the panel.

        `remedy` replaces the message's last sentence, which names arguments and not controls.
        """
        try:
            yield
        except DataError as error:
            cause = str(error).rsplit(". ", 1)[0].removesuffix(".")
            self.explanation = f"{cause}. {remedy}" if remedy else str(error)

    def _add_target(self, target: PointerTarget) -> None:
        if self.frame.z:
            raise ValueError(f"{target.name!r} is on a 3-D panel, which takes no pointer input.")
        self.targets.append(target)

    def _add_legend_entry(self, label: str, style: dict[str, Any], is_area: bool) -> None:
        if label:
            # A fixed marker size keeps the cached background valid when the marks change size.
            style = style | {"ms": LEGEND_MARKER_SIZE} if "ms" in style else style
            self.legend.setdefault(label, (label, is_area, tuple(style.items())))


@dataclass
class Picture:
    """The first argument of an explorer's `draw` function.

    Attributes
    ----------
    progress : callable, optional
        Receives the fraction of the work that is done.
    shows : str
        What is drawn. It begins the alt text.
    caption : str
        The key numbers, shown beneath the panels.
    numbers : dict of str to float
        The unrounded results, by name.
    stacked : bool
        Whether the panels are arranged vertically, on one x axis.
    """

    progress: Callable[[float], object] | None = None
    shows: str = ""
    caption: str = ""
    numbers: dict[str, float] = field(default_factory=dict)
    stacked: bool = False
    panels: list[Panel] = field(default_factory=list)
    legend: dict[str, LegendEntry] = field(default_factory=dict)

    @property
    def targets(self) -> list[PointerTarget]:
        """The handles and canvases of all panels."""
        return [target for panel in self.panels for target in panel.targets]

    def panel(self, title: str, x: Axis | None, y: Axis | None, **frame: Any) -> Panel:
        """Add a panel and return it. `frame` holds the other fields of `Frame`."""
        self.panels.append(Panel(Frame(title, x, y, **frame), self.legend))
        return self.panels[-1]

    def tracked(self, steps: Sequence[Step]) -> Iterator[Step]:
        """Iterate over `steps`, and update the progress bar."""
        for index, step in enumerate(steps):
            if self.progress:
                self.progress(index / len(steps))
            yield step
