"""The controls that explorers share, so that each reads the same in every notebook."""

import bisect
import html
import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from numbers import Real
from typing import Any, TypeAlias

import ipywidgets as widgets
import traitlets

from .._validation import DataError
from ..evaluation import GAUSSIAN_MODEL_NAMES
from ..gaussian import COVARIANCE_TYPES
from ..kernels import KERNELS
from ._widget_lifecycle import WIDGET_LOCK
from .picture import Axis, Point

# A logarithmic slider stops at these values, times each power of ten.
LOG_STOPS = 10, 11, 12, 13, 14, 15, 16, 18, 20, 22, 25, 28, 30, 35, 40, 45, 50, 55, 60, 70, 80, 90


class _Track(widgets.SelectionSlider):
    """A SelectionSlider that accepts the indices, such as 34.99999999999999, that Colab sends."""

    def set_state(self, sync_data: dict[str, Any]) -> None:
        if "index" in sync_data:
            sync_data = sync_data | {"index": round(sync_data["index"])}
        super().set_state(sync_data)


class Slider(widgets.HBox):
    """A slider with a text box, made of stock widgets.

    Parameters
    ----------
    name : str
        The label.
    value : float
        The initial value.
    stops : iterable of float
        The values that the handle moves through. Any value within their range can be typed or set.
    is_integer : bool
        Whether to refuse fractional values.
    """

    value: Any = traitlets.Any()
    hint = traitlets.Unicode()
    continuous_update = traitlets.Bool(True)
    report_error: Callable[[str], None] = print  # An explorer substitutes its status line.

    def __init__(self, name: str, value: float, stops: Iterable[float], is_integer: bool) -> None:
        self.description = name
        self.stops = sorted(set(stops))
        self.is_integer = is_integer
        value = self._validate_value({"value": value})
        self.track = _Track(options=self._make_options(value), value=value)
        self.text_box = widgets.Text(
            _format_number(value), description=name, continuous_update=False
        )
        self._hint_label = widgets.HTML().add_class("density-lab-hint")
        self._is_moving_handle = False
        super().__init__([self.track, self.text_box, self._hint_label])
        self.add_class("density-lab-slider")
        self.value = value
        traitlets.dlink((self, "continuous_update"), (self.track, "continuous_update"))
        traitlets.dlink((self, "hint"), (self._hint_label, "value"), html.escape)
        self.track.observe(self._handle_track_input, "value")
        self.text_box.observe(self._handle_text_input, "value")

    def snap_value(self, value: float) -> float:
        """Return `value` clipped to the range, and rounded to about a tenth of the local step."""
        index = min(max(bisect.bisect(self.stops, value), 1), len(self.stops) - 1)
        step = self.stops[index] - self.stops[index - 1]
        decimals = 0 if self.is_integer else 1 - math.floor(math.log10(step) + 1e-9)
        return min(max(round(float(value), decimals) + 0.0, self.stops[0]), self.stops[-1])

    @traitlets.validate("value")
    def _validate_value(self, proposal: Any) -> float:
        value = proposal["value"]
        low = self.stops[0]
        high = self.stops[-1]
        in_range = isinstance(value, Real) and low <= float(value) <= high
        if not in_range or (self.is_integer and value % 1):
            kind = "a whole number" if self.is_integer else "a number"
            raise DataError(
                f"{self.description} must be {kind} from {low:g} to {high:g}; got {value!r}."
            )
        return int(float(value)) if self.is_integer else float(value)

    @traitlets.observe("value")
    def _show_value(self, _change: object) -> None:
        self.text_box.value = _format_number(self.value)
        if self.track.value == self.value:
            return
        self._is_moving_handle = True  # Setting the options selects the first one.
        try:
            with self.track.hold_sync():
                self.track.options = self._make_options(self.value)
                self.track.value = self.value
        finally:
            self._is_moving_handle = False

    def _make_options(self, value: float) -> list[tuple[str, float]]:
        """Include `value` as an extra stop, so that an arrow key moves to its round neighbour."""
        return [(_format_number(stop), stop) for stop in sorted({*self.stops, value})]

    def _handle_track_input(self, _change: object) -> None:
        with WIDGET_LOCK:
            if not self._is_moving_handle:
                self.value = self.track.value

    def _handle_text_input(self, _change: object) -> None:
        with WIDGET_LOCK:
            value = self.text_box.value
            if value == _format_number(self.value):
                return
            with suppress(ValueError):  # Other text fails validation below.
                value = float(value)
                value = int(value) if value.is_integer() else value
            self.report_error("")
            try:
                self.value = value
            except DataError as error:
                # monitor.js selects the text when the message appears, so restore the text first.
                self.text_box.value = _format_number(self.value)
                self.report_error(str(error))


class State(traitlets.HasTraits):
    """A control with no widget. Pointer input, presets and `Explorer.set` change its value.

    Parameters
    ----------
    name : str
        The name in the settings text.
    value : object
        The initial value. Values must be immutable and comparable with `==`, such as tuples.
    format : callable, default str
        Returns the text of a value, for static figures and alt text.
    validate : callable, optional
        Returns a proposed value in its normal form, or raises DataError.
    """

    value: Any = traitlets.Any()

    def __init__(
        self,
        name: str,
        value: Any,
        format: Callable[[Any], str] = str,
        validate: Callable[[Any], Any] | None = None,
    ) -> None:
        super().__init__()
        self.description = name
        self.format = format
        self.validate = validate
        self.value = value

    @traitlets.validate("value")
    def _validate_value(self, proposal: Any) -> Any:
        return self.validate(proposal.value) if self.validate else proposal.value


class ToolSelector(widgets.ToggleButtons):
    """Selects what pointer input does. Reset keeps it, and the settings text omits it."""


Control: TypeAlias = Slider | State | widgets.ValueWidget


def make_slider(name: str, value: float, low: float, high: float, step: float = 0.01) -> Slider:
    """Return a slider that stops at `low`, `high` and the multiples of `step` between them."""
    multiples = range(math.ceil(low / step), math.floor(high / step) + 1)
    stops = [float(_format_number(multiple * step)) for multiple in multiples]
    return Slider(name, value, [low, *stops, high], is_integer=False)


def make_log_slider(
    name: str, value: float, low: float, high: float, whole: bool = False
) -> Slider:
    """Return a slider with round, roughly logarithmic stops: integers only, if `whole` is true."""
    powers = range(math.floor(math.log10(low)) - 1, math.ceil(math.log10(high)))
    candidates = (float(f"{digits}e{power}") for power in powers for digits in LOG_STOPS)
    stops = [stop for stop in candidates if low < stop < high and (stop.is_integer() or not whole)]
    return Slider(name, value, [low, *stops, high], is_integer=whole)


def make_point(name: str, value: Point, x_axis: Axis, y_axis: Axis) -> State:
    """Return a State whose value is a tuple (x, y) within the limits of the two axes."""

    def validate_point(point: Any) -> Point:
        with suppress(TypeError, ValueError):
            x, y = point
            if x_axis.contains(x) and y_axis.contains(y):
                return float(x), float(y)
        raise DataError(
            f"{name} must be a pair (x, y), with x from {x_axis.low:g} to {x_axis.high:g} and y "
            f"from {y_axis.low:g} to {y_axis.high:g}; got {point!r}."
        )

    return State(name, value, lambda point: "({:g}, {:g})".format(*point), validate_point)


def make_dropdown(name: str, options: Iterable[Any], index: int = 0) -> widgets.Dropdown:
    """Return a dropdown of `options`, which are values or (label, value) pairs."""
    dropdown = widgets.Dropdown(options=list(options), index=index, description=name)
    return _add_control_class(dropdown)


def make_checkbox(name: str) -> widgets.Checkbox:
    """Return an unchecked checkbox."""
    return _add_control_class(widgets.Checkbox(False, indent=False, description=name))


def make_tool_selector(name: str, options: Iterable[Any]) -> ToolSelector:
    """Return a row of toggle buttons for `options`, which are values or (label, value) pairs."""
    return _add_control_class(ToolSelector(options=list(options), description=name))


def sample_size(value: int, low: int = 1, high: int = 500, name: str = "N per class") -> Slider:
    """Return a logarithmic slider of the integers from `low` to `high`, starting at `value`."""
    return make_log_slider(name, value, low, high, whole=True)


def make_separation_slider(value: float = 2) -> Slider:
    """Return the slider for the class separation s."""
    control = make_slider("class separation s", value, 0.5, 10, 0.1)
    control.hint = "(larger s, more overlap)"
    return control


def make_correlation_slider(value: float = 0) -> Slider:
    """Return the slider for the true correlation."""
    return make_slider("true correlation ρ", value, -0.95, 0.95, 0.05)


def make_bandwidth_slider(value: float) -> Slider:
    """Return the slider for the bandwidth h."""
    return make_log_slider("bandwidth h", value, 0.05, 5)


def make_covariance_dropdown(with_shared: bool = False) -> widgets.Dropdown:
    """Return a dropdown of the covariance types, and of "shared" if `with_shared` is true."""
    options = GAUSSIAN_MODEL_NAMES if with_shared else COVARIANCE_TYPES
    return make_dropdown("covariance type", options)


def make_kernel_dropdown() -> widgets.Dropdown:
    """Return a dropdown of the kernel names."""
    return make_dropdown("kernel", KERNELS)


def make_button(name: str, action: Callable[[], object], style: str = "") -> widgets.Button:
    """Return a button that calls `action()`. `style` is an ipywidgets `button_style`."""
    button = widgets.Button(description=name, button_style=style)
    button.on_click(lambda _: action())
    return _add_control_class(button)


def make_row(children: Iterable[widgets.Widget]) -> widgets.HBox:
    """Return a row of widgets that wraps at the edge of the page."""
    return widgets.HBox(list(children)).add_class("density-lab-row")


def assign_value(control: Control, value: Any) -> None:
    """Set `control` to exactly `value`, or raise DataError. Stock sliders clip silently."""
    if isinstance(control, Slider | State) and value is not None:
        control.value = value
        return
    options = [
        option[1] if isinstance(option, tuple) else option
        for option in getattr(control, "options", ())
    ]
    if value is not None or None in options:
        with suppress(traitlets.TraitError):
            control.value = value
    if control.value != value:
        advice = f": choose from {', '.join(map(repr, options))}" if options else ""
        raise DataError(f"{control.description} cannot be {value!r}{advice}.")


def format_value(control: Control) -> str:
    """Return the value of `control` as the user reads it."""
    if isinstance(control, State):
        return control.format(control.value)
    value = getattr(control, "label", None) or control.value
    if isinstance(value, bool):
        return "yes" if value else "no"
    return _format_number(value) if isinstance(value, float) else str(value)


def _format_number(value: float) -> str:
    return f"{value:.12g}"


def _add_control_class(control: widgets.DOMWidget) -> Any:
    """Size the control to its content. See widgets.css."""
    return control.add_class("density-lab-control")
