"""Render a Picture: as a JPEG frame for the screen, or as a Matplotlib figure for a file."""

import copy
import io
import math
import textwrap
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, cast

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist, setp
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Transform
from mpl_toolkits.mplot3d import Axes3D
from mpl_toolkits.mplot3d.proj3d import proj_transform
from PIL import Image

from .._validation import Array, check_choice
from .picture import Axis, Frame, LegendEntry, Panel, Picture
from .style import use_plot_style

WIDTH = 10  # inches
HEIGHT = 4.4
DISPLAY_DPI = 88  # CSS pixels per inch in a notebook
DPI = 2 * DISPLAY_DPI  # for sharp text on high-density screens
STILL_DPI = 130
FILE_DPI = 200

# Line lengths, in characters.
FOOTER_LINE_LENGTH = 118
LEGEND_LINE_LENGTH = 114
LEGEND_HANDLE_LENGTH = 7
EXPLANATION_LINE_LENGTH = 36

MAX_TICK_INTERVALS = 8
MIN_GROUPED_NUMBER = 1e4  # Tick labels have thousands separators from this magnitude.

# Explorers with the same layout share a canvas, and can draw on different threads.
_RENDER_LOCK = threading.RLock()


class Layout(NamedTuple):
    """Everything in a picture that determines its background."""

    frames: tuple[Frame, ...]
    legend: tuple[LegendEntry, ...]
    stacked: bool


def render_jpeg(picture: Picture) -> bytes:
    """Draw the marks over a cached image of the axes, since text and ticks are slow to draw."""
    stream = io.BytesIO()
    with _rendering_context():
        canvas, background = _get_cached_background(_get_layout(picture))
        canvas.restore_region(background)
        renderer = canvas.get_renderer()
        for mark in _attach_marks(picture, canvas.figure):
            mark.draw(renderer)
        size = canvas.get_width_height()
        pixels = Image.frombuffer("RGBX", size, canvas.buffer_rgba(), "raw", "RGBX", 0, 1)
        # At this resolution, chroma subsampling is hardly visible, and decodes faster.
        pixels.save(stream, "JPEG", quality=90, subsampling="4:2:0")
    return stream.getvalue()


def get_panel_transforms(picture: Picture) -> list[Transform]:
    """Map each panel's data coordinates to fractions of the JPEG frame, from its bottom left."""
    with _rendering_context():
        figure = _get_cached_background(_get_layout(picture))[0].figure
        transforms = [(axes.transData - figure.transFigure).frozen() for axes in figure.axes]
        return cast(list[Transform], transforms)  # `frozen` is annotated with the base class


def build_figure(
    picture: Picture, footer: str = "", figure: Figure | None = None, note: str = ""
) -> Figure:
    """Return a Matplotlib figure of `picture`, with `footer` and then `note` beneath it."""
    lines = [
        line
        for paragraph in footer.splitlines()
        for line in textwrap.wrap(paragraph, FOOTER_LINE_LENGTH)
    ]
    note_height = 0.3 if note else 0
    footer_height = 0.1 + 0.2 * len(lines) if lines else 0
    with _rendering_context():
        figure = figure or Figure(dpi=DPI)
        _draw_background(figure, _get_layout(picture), note_height + footer_height)
        text_style: Any = {"transform": figure.dpi_scale_trans, "va": "bottom", "parse_math": False}
        figure.text(0.2, note_height + 0.07, "\n".join(lines), size=10.5, **text_style)
        figure.text(0.2, 0.07, note, size=11.5, weight="bold", color="#0060A0", **text_style)
        for index, mark in enumerate(_attach_marks(picture, figure)):
            mark.set_zorder(1 + index / 1e4)
            figure.add_artist(mark)
    return figure


def save_figure(figure: Figure, path: str | Path) -> Path:
    """Write `figure` to a .png or .pdf file, creating its directory if needed."""
    path = Path(path)
    check_choice(path.suffix.lower(), (".png", ".pdf"), "file type")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode_figure(figure, path.suffix[1:].lower()))
    return path


def encode_figure(figure: Figure, file_format: str, dpi: float = FILE_DPI) -> bytes:
    stream = io.BytesIO()
    with _rendering_context():
        figure.savefig(stream, format=file_format, dpi=dpi)
    return stream.getvalue()


def make_still(figure: Figure, alt: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the display data and metadata of a PNG. A 256-colour palette keeps notebooks small."""
    image = Image.open(io.BytesIO(encode_figure(figure, "png", STILL_DPI)))
    stream = io.BytesIO()
    image.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(stream, "PNG")
    width = round(DISPLAY_DPI * figure.get_figwidth())
    return {"image/png": stream.getvalue()}, {"image/png": {"alt": alt, "width": width}}


@contextmanager
def _rendering_context() -> Iterator[None]:
    """Hold the lock and apply our style. Characters that the font lacks become boxes, silently."""
    with _RENDER_LOCK, use_plot_style():
        # `catch_warnings` is not thread-safe. This filter matches only calls from this module.
        message = "Glyph .* missing from font|Matplotlib currently does not"
        warnings.filterwarnings("ignore", message, module=__name__)
        yield


def _get_layout(picture: Picture) -> Layout:
    frames = tuple(panel.frame for panel in picture.panels)
    return Layout(frames, tuple(picture.legend.values()), picture.stacked)


@lru_cache(maxsize=8)
def _get_cached_background(layout: Layout) -> tuple[FigureCanvasAgg, object]:
    """Return a canvas and a copy of its pixels. Call this inside `_rendering_context`."""
    canvas = FigureCanvasAgg(Figure(dpi=DPI))
    _draw_background(canvas.figure, layout, bottom_margin=0)
    canvas.draw()
    return canvas, canvas.copy_from_bbox(canvas.figure.bbox)


def _draw_background(figure: Figure, layout: Layout, bottom_margin: float) -> None:
    """Add the axes and the legend to `figure`, above a margin of `bottom_margin` inches."""
    frames, legend, stacked = layout
    figure.set_size_inches(WIDTH, HEIGHT + bottom_margin)
    if stacked:
        grid_spec = figure.add_gridspec(len(frames), 1)
    else:
        widths = [1.45 if frame.z else 1 for frame in frames]
        grid_spec = figure.add_gridspec(1, len(frames), width_ratios=widths)
    with use_plot_style({"text.parse_math": False}):  # Labels can come from the user's file.
        for index, frame in enumerate(frames):
            axes = figure.add_subplot(grid_spec[index], projection="3d" if frame.z else None)
            _draw_frame(axes, frame)
            if stacked:
                axes.label_outer()
                axes.yaxis.label.set(rotation=0, ha="right", va="center")
        legend_height = _draw_legend(figure, legend, bottom_margin) if legend else 0
        bottom = (bottom_margin + legend_height) / figure.get_figheight()
        engine = ConstrainedLayoutEngine(w_pad=0.12, h_pad=0.06, rect=(0, bottom, 1, 1 - bottom))
        for _ in range(2):  # The ticks and the size of the axes depend on each other.
            for axes, frame in zip(figure.axes, frames, strict=True):
                axes.apply_aspect()
                for name, axis in frame.axes.items():
                    _draw_ticks(axes, name, axis)
            engine.execute(figure)


def _draw_legend(figure: Figure, entries: tuple[LegendEntry, ...], bottom_margin: float) -> float:
    """Draw the legend `bottom_margin` inches from the bottom, and return its height in inches."""
    labels = [label for label, _, _ in entries]
    handles = [
        Patch(lw=0, **dict(style)) if is_area else Line2D([], [], **dict(style))
        for _, is_area, style in entries
    ]
    legend = figure.legend(
        handles,
        labels,
        loc="lower center",
        bbox_to_anchor=(0.5, bottom_margin / figure.get_figheight()),
        ncols=_choose_legend_column_count(labels),
        borderaxespad=0,
        columnspacing=1.2,
        handletextpad=0.4,
        labelspacing=0.35,
    )
    return legend.get_window_extent().height / figure.dpi


def _choose_legend_column_count(labels: list[str]) -> int:
    """Return the column count that fits the width with the fewest rows."""
    lengths = [len(label) + LEGEND_HANDLE_LENGTH for label in labels]
    for row_count in range(1, len(labels) + 1):
        columns = np.array_split(lengths, math.ceil(len(labels) / row_count))
        if sum(column.max() for column in columns) <= LEGEND_LINE_LENGTH:
            return len(columns)
    return 1


def _draw_frame(axes: Axes | Axes3D, frame: Frame) -> None:
    axes.set_title(frame.title, y=1)  # An explicit y skips Matplotlib's slow search for one.
    for name, axis in frame.axes.items():
        if axis.scale != "linear":
            axes.set(**{f"{name}scale": axis.scale})
            axes.minorticks_off()
        axes.set(**{f"{name}label": axis.label})
    if frame.x is None:
        x_axis, y_axis = frame.limits
        axes.set(xlim=(x_axis.low, x_axis.high), ylim=(y_axis.low, y_axis.high))
        axes.set_axis_off()
    if frame.z:
        _set_3d_view(axes)
    elif frame.equal:
        axes.set_aspect("equal")
    for x, y, note in frame.notes:
        axes.text(x, y, note, ha="center", va="center")


def _set_3d_view(axes: Axes3D) -> None:
    axes.view_init(elev=32, azim=-65)
    axes.set_box_aspect((1, 1, 0.6), zoom=1.02)
    axes.tick_params(pad=-2, labelsize=10)
    for axis in axes.xaxis, axes.yaxis, axes.zaxis:
        axis.labelpad = -3


def _draw_ticks(axes: Axes, name: str, axis: Axis) -> None:
    mpl_axis = getattr(axes, f"{name}axis")
    is_horizontal = name == "x"
    inches = (axes.bbox.width if is_horizontal else axes.bbox.height) / axes.figure.dpi
    if axis.names:
        name_count = len(axis.names)
        is_rotated = is_horizontal and name_count * max(map(len, axis.names)) > 9 * inches
        size = min(10 if is_rotated else 12.5, 52 * inches / name_count)
        mpl_axis.set_ticks(range(name_count), axis.names, size=size, rotation=45 * is_rotated)
        if is_horizontal:
            alignment = "right" if is_rotated else "center"
            setp(mpl_axis.get_ticklabels(), ha=alignment, rotation_mode="anchor")
    else:
        mpl_axis.set_major_formatter(lambda tick, _: _format_tick(tick))
        if axis.ticks or axis.scale == "linear":
            mpl_axis.set_ticks(axis.ticks or _choose_ticks(axis, inches, is_horizontal))
    axes.set(**{f"{name}lim": (axis.low, axis.high)})  # Last, since `set_ticks` widens the limits.


def _choose_ticks(axis: Axis, inches: float, is_horizontal: bool) -> list[float]:
    """Return as many ticks as fit when each is written in full, with no offset or factor."""
    low, high = sorted((axis.low, axis.high))
    for interval_count in range(MAX_TICK_INTERVALS, 0, -1):
        ticks = np.array(MaxNLocator(interval_count, steps=[1, 2, 5, 10]).tick_values(low, high))
        ticks[abs(ticks) < 1e-9 * (high - low)] = 0  # Remove rounding error around zero.
        label_length = max(len(_format_tick(tick)) for tick in ticks) if is_horizontal else 1
        required_inches = 0.25 + 0.1 * label_length
        available_inches = inches * (ticks[1] - ticks[0]) / (high - low)
        if required_inches <= available_inches:
            break
    visible = [tick for tick in ticks if low <= float(f"{tick:.14g}") <= high]
    return visible[:: math.ceil(required_inches / available_inches)]


def _format_tick(value: float) -> str:
    return format(value, ",.14g" if abs(value) >= MIN_GROUPED_NUMBER else ".14g").replace("-", "−")


def _attach_marks(picture: Picture, figure: Figure) -> Iterator[Artist]:
    """Yield copies of the marks, attached to `figure`. An artist can belong to one figure only."""
    for panel, axes in zip(picture.panels, figure.axes, strict=True):
        for original in _get_marks(panel, axes):
            mark = copy.copy(original)
            mark.set_figure(figure)
            if not mark.is_transform_set():
                mark.set_transform(axes.transData)
                mark.set_clip_box(axes.bbox)
            yield mark


def _get_marks(panel: Panel, axes: Axes) -> Iterator[Artist]:
    yield from panel.marks
    if panel.surface:
        yield _project_surface(axes, *panel.surface)
    if panel.explanation:
        box = {"facecolor": "#FFF8E1", "edgecolor": "#B8860B", "boxstyle": "round,pad=0.5"}
        style: Any = {"ha": "center", "size": 12, "bbox": box, "parse_math": False}
        text = textwrap.fill(panel.explanation, EXPLANATION_LINE_LENGTH)
        y, alignment = (0.96, "top") if panel.marks else (0.5, "center")  # Data are central.
        yield Text(0.5, y, text, va=alignment, transform=axes.transAxes, **style)


def _project_surface(axes: Axes3D, x: Array, y: Array, z: Array) -> QuadMesh:
    """Project heights from 0 to 1, lit from the left."""
    # The view is fixed, so drawing the far rows first replaces a depth sort.
    y = y[::-1]
    z = z[::-1]
    coordinates = (values.ravel() for values in (*np.meshgrid(x, y), z))
    screen_x, screen_y, _ = proj_transform(*coordinates, axes.get_proj())
    slope = (z[1:, 1:] - z[1:, :-1] + (z[:-1, 1:] - z[1:, 1:]) / 2) * len(x) / 6
    colours = mpl.colormaps["viridis"](0.15 + 0.85 * (z[1:, 1:] + z[:-1, :-1]) / 2)
    colours[..., :3] *= 0.75 + 0.25 * np.tanh(slope)[..., None]
    corners = np.column_stack([screen_x, screen_y]).reshape(*z.shape, 2)
    style: Any = {"antialiased": False, "edgecolors": "none", "transform": axes.transData}
    return QuadMesh(corners, facecolors=colours.reshape(-1, 4), **style)
