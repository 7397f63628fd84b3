"""An explorer is a set of controls and the picture that they determine."""

import base64
import html
import inspect
import itertools
import json
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import ipywidgets as widgets
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from .._validation import DataError, check_choice
from . import _rendering
from ._pointer import LocatedTarget, PointerOverlay, locate_targets
from ._widget_lifecycle import WIDGET_LOCK, ManagedWidget, MimeBundle, make_optional, reopen_widget
from .controls import (
    Control,
    Slider,
    State,
    ToolSelector,
    assign_value,
    format_value,
    make_button,
    make_row,
)
from .picture import ControlValues, Picture
from .style import use_plot_style

MAX_UNDO_STEPS = 200
STILL_NOTE = "A still picture. For live controls, run the cells above, then this one (Shift+Enter)."
INTERRUPTED_NOTE = "Interrupted. The controls are back at the values of this picture."
NO_SCRIPT_NOTE = (
    "Dragging needs the anywidget package in the Jupyter server's environment, at the same "
    "version as in the kernel. The other controls and the presets work without it."
)


class UndoStep(NamedTuple):
    """The values of the State controls before a change, and the gesture that made it, if any."""

    values: dict[str, Any]
    gesture_id: str | None


class Explorer(ManagedWidget):
    """Controls and a picture that is redrawn whenever one of them changes.

    Parameters
    ----------
    draw : callable
        `draw(picture, **values)` adds panels to a `Picture`. It must be a pure function of the
        values. If it takes a `seed`, the explorer has a "New sample" button.
    controls : mapping of str to control
        The controls, by the names of `draw`'s parameters.
    presets : mapping of str to mapping, optional
        For each button label, the values that it sets. The other controls are reset.
    slow : bool
        Whether to draw only when a slider or handle is released, with a progress bar.
    seed : int
        The seed of the first sample.
    name : str
        The stem of the names of saved files.
    buttons : mapping of str to callable, optional
        For each button label, a function that receives the explorer.
    exports : mapping of str to callable, optional
        For each file extension, a function from the explorer to the file's bytes. Each has a Save
        button, beside those for PNG and PDF.
    undo : bool
        Whether to add an Undo button for changes to the `controls.State` values.

    Attributes
    ----------
    picture : Picture
        The picture that is showing.
    defaults : dict
        The initial values of the controls.
    """

    def __init__(
        self,
        draw: Callable[..., None],
        controls: Mapping[str, Control],
        presets: Mapping[str, ControlValues] | None = None,
        slow: bool = False,
        seed: int = 0,
        *,
        name: str = "explorer",
        buttons: Mapping[str, Callable[[Any], object]] | None = None,
        exports: Mapping[str, Callable[[Any], bytes]] | None = None,
        undo: bool = False,
    ) -> None:
        self.draw = draw
        self.controls: Mapping[str, Any] = controls
        self.presets = presets or {}
        self.slow = slow
        self.name = name
        self.first_seed = seed if "seed" in inspect.signature(draw).parameters else None
        self.seed = self.first_seed
        self.defaults = {key: control.value for key, control in controls.items()}
        self.picture = Picture()
        self._drawn_values = self.values
        self._is_assigning = False
        self._undo_steps: deque[UndoStep] = deque(maxlen=MAX_UNDO_STEPS if undo else 0)
        self._targets: dict[str, LocatedTarget] = {}
        self._gesture: tuple[str, LocatedTarget | None] = ("", None)

        self.screen = widgets.HTML().add_class("density-lab-screen")
        self.status = widgets.HTML().add_class("density-lab-status")
        self.bar = widgets.FloatProgress(max=1, layout={"display": None if slow else "none"})
        self._overlay = PointerOverlay(state=widgets.Widget())
        self._overlay.state.on_msg(self._handle_pointer_message)
        self._no_script_note = widgets.HTML(NO_SCRIPT_NOTE)
        pointer_box = make_optional(self._overlay, self._no_script_note)
        control_row = self._connect_controls()
        action_row = self._make_action_row(buttons or {}, exports or {}, undo)
        super().__init__([control_row, action_row, self.status, self.screen, pointer_box])
        self._box.add_class("density-lab-explorer")
        self.refresh()

    @property
    def values(self) -> dict[str, Any]:
        """The keyword arguments of `draw`: each control's value, and the seed if it takes one."""
        values = {key: control.value for key, control in self.controls.items()}
        return values if self.seed is None else {**values, "seed": self.seed}

    def set(self, **values: Any) -> Self:
        """Set controls by their keys in `controls`, draw once, and return the explorer.

        If a value is invalid, this raises DataError and changes nothing.
        """
        self._apply_changes(values)
        return self

    def reset(self, preset: str | None = None) -> Self:
        """Restore the initial seed and values, apply `preset`, and return the explorer."""
        if preset is not None:
            check_choice(preset, self.presets, "preset")
        values = {key: self.defaults[key] for key in self._get_settings()}
        with WIDGET_LOCK:
            self._assign_values({**values, **self.presets.get(preset or "", {})})
            self.seed = self.first_seed
            self.refresh()
        return self

    def new_sample(self) -> None:
        """Draw with the next seed."""
        with WIDGET_LOCK:
            if self.seed is not None:
                self.seed += 1
            self.refresh()

    def drag(self, name: str, *path: ArrayLike) -> Self:
        """Move the pointer through the (x, y) points of `path`, on the handle or canvas `name`."""
        with WIDGET_LOCK:
            self.check_open()
            targets = {located.target.name: located for located in self._targets.values()}
            check_choice(name, targets, "handle or canvas")
            self._apply_changes(self._get_pointer_changes(targets[name], list(path)))
        return self

    def undo(self) -> Self:
        """Revert the last change to the State controls, and return the explorer."""
        with WIDGET_LOCK:
            if not self._undo_steps:
                self._set_status("Nothing to undo.")
                return self
            self._assign_values(self._undo_steps[-1].values)
            self._redraw_picture()
            self._undo_steps.pop()
        return self

    def refresh(self) -> None:
        """Draw the picture for the current values."""
        self._apply_changes({})

    def save(self, path: str | Path, footer: bool = True) -> Path:
        """Write the picture to a .png or .pdf file, and return its path.

        If `footer` is true, the settings and the caption are written beneath the picture.
        """
        return _rendering.save_figure(self._build_figure(footer), path)

    def close(self) -> None:
        """Remove the explorer from the page, and release its widgets, picture and data."""
        with WIDGET_LOCK:
            if self.is_closed:
                return
            super().close()
            for control in self.controls.values():
                control.unobserve(self._handle_control_change, "value")
            del self.draw  # Its closure can hold a large data set, as can the targets' callbacks.
            self._targets = {}
            self._gesture = ("", None)
            self._undo_steps.clear()
            self.picture = Picture()
            self.screen.value = ""

    @contextmanager
    def preserve_state(self) -> Iterator[None]:
        """Restore the values, the seed and the undo history at the end of the block."""
        values = self.values
        undo_steps = self._undo_steps.copy()
        try:
            yield
        finally:
            with WIDGET_LOCK:
                if self.values != values:
                    self._restore_values(values)
                    self._redraw_picture()
                self._undo_steps = undo_steps

    def get_settings_text(self) -> str:
        """Return the controls' names and values, as one line."""
        return ";  ".join(
            f"{control.description}{': ' if isinstance(control.value, bool) else ' = '}"
            f"{format_value(control)}"
            for control in self._get_settings().values()
        )

    def get_summary(self) -> str:
        """Return the panels' explanations and the caption."""
        explanations = [panel.explanation for panel in self.picture.panels]
        return " ".join(filter(None, [*explanations, self.picture.caption]))

    def get_alt_text(self) -> str:
        """Return a description of the picture, its settings and its caption."""
        return f"{self.picture.shows} {self.get_settings_text()}. {self.get_summary()}"

    def get_still(self) -> MimeBundle:
        """Return the display data and metadata of a PNG, for readers without a kernel."""
        with WIDGET_LOCK:
            return _rendering.make_still(self._build_figure(note=STILL_NOTE), self.get_alt_text())

    def render_jpeg(self) -> bytes:
        """Return the picture as it appears on the screen, without its caption."""
        self.check_open()
        return _rendering.render_jpeg(self.picture)

    def _repr_mimebundle_(self, **_options: Any) -> MimeBundle:
        data, metadata = self.get_still()
        # nbval compares the plain text, which holds the key numbers.
        return self.get_mimebundle(data | {"text/plain": self.get_summary()}, metadata)

    def _get_settings(self) -> dict[str, Any]:
        """Return the controls that determine the picture, by key."""
        return {
            key: control
            for key, control in self.controls.items()
            if not isinstance(control, ToolSelector)
        }

    def _apply_changes(self, changes: ControlValues, gesture_id: str | None = None) -> None:
        """Assign `changes` and redraw. All the changes of one gesture form one undo step."""
        with WIDGET_LOCK:
            self._assign_values(changes)
            previous = {
                key: self._drawn_values[key]
                for key, control in self.controls.items()
                if isinstance(control, State)
            }
            try:
                self._redraw_picture()
            finally:
                has_changed = any(self._drawn_values[key] != previous[key] for key in previous)
                last_gesture_id = self._undo_steps[-1].gesture_id if self._undo_steps else None
                if has_changed and (gesture_id is None or gesture_id != last_gesture_id):
                    self._undo_steps.append(UndoStep(previous, gesture_id))

    def _assign_values(self, values: ControlValues) -> None:
        """Set all of `values` or none of them, without drawing."""
        self.check_open()
        previous = self.values
        self._is_assigning = True
        try:
            for key, value in values.items():
                check_choice(key, self.controls, "control")
                assign_value(self.controls[key], value)
        except BaseException:
            for key, control in self.controls.items():
                control.value = previous[key]
            raise
        finally:
            self._is_assigning = False

    def _restore_values(self, values: dict[str, Any]) -> None:
        """Return to an earlier result of the `values` property, without drawing."""
        self._assign_values({key: values[key] for key in self.controls})
        if self.seed is not None:
            self.seed = values["seed"]

    def _redraw_picture(self) -> None:
        """Show the current values. After an interrupt, restore those of the displayed picture."""
        self._set_status("")
        self.bar.layout.visibility = "visible" if self.slow else None
        try:
            self._draw_or_explain(self.values)
        except (KeyboardInterrupt, SystemExit):
            self._restore_values(self._drawn_values)
            self._set_status(INTERRUPTED_NOTE)
            raise
        finally:
            self.bar.layout.visibility = "hidden" if self.slow else None

    def _draw_or_explain(self, values: dict[str, Any]) -> None:
        """Show the picture for `values`, or the message of the exception that prevents it."""
        try:
            picture = Picture(progress=partial(setattr, self.bar, "value"))
            with use_plot_style():
                self.draw(picture, **values)
            self._show_picture(picture, values)
        except Exception as error:
            picture = Picture(shows="An explanation in place of the figure.")
            picture.panel("No answer at this setting", None, None).explanation = str(error)
            self._show_picture(picture, values)
            if not isinstance(error, DataError):  # Do not hide a programming error.
                raise

    def _show_picture(self, picture: Picture, values: dict[str, Any]) -> None:
        image = base64.b64encode(_rendering.render_jpeg(picture)).decode()
        targets = locate_targets(picture)
        # The geometry is an attribute of the image, so that the two always arrive together.
        pointer_options = {
            "targets": {key: located.describe() for key, located in targets.items()},
            "continuous": not self.slow,
        }
        self.picture = picture
        self._targets = targets
        self._drawn_values = values
        self.screen.value = (
            f'<img class="density-lab-picture" src="data:image/jpeg;base64,{image}" '
            f'alt="{html.escape(self.get_alt_text())}" draggable="false" '
            f'data-pointer="{html.escape(json.dumps(pointer_options))}">'
            '<p class="density-lab-caption mathjax_ignore">'
            f"{html.escape(picture.caption).replace(' %', '&nbsp;%')}</p>"
        )
        self._no_script_note.layout.display = None if targets else "none"

    def _handle_control_change(self, _change: object) -> None:
        with WIDGET_LOCK:
            if not self._is_assigning:
                self.refresh()

    def _handle_pointer_message(
        self, state: widgets.Widget, message: Any, _buffers: object
    ) -> None:
        gesture_id = message["gesture"]
        try:
            with WIDGET_LOCK:
                if message.get("undo"):
                    self.undo()
                    return
                if gesture_id != self._gesture[0]:
                    self._gesture = gesture_id, self._targets.get(message["target"])
                # The target is missing if it disappeared while the message was in transit.
                if located := self._gesture[1]:
                    changes = self._get_pointer_changes(located, located.read_path(message))
                    if not changes.items() <= self.values.items():
                        self._apply_changes(changes, gesture_id)
        except DataError as error:
            self._set_status(str(error))
        finally:
            state.send({"gesture": gesture_id})  # The browser now sends its newest position.

    def _get_pointer_changes(self, located: LocatedTarget, path: Any) -> dict[str, Any]:
        changes = dict(located.get_changes(path))
        for key, value in changes.items():
            if isinstance(control := self.controls.get(key), Slider):
                changes[key] = control.snap_value(value)
        return changes

    def _set_status(self, message: str) -> None:
        self.status.value = html.escape(message)

    def _build_figure(self, footer: bool = True, note: str = "") -> Figure:
        with WIDGET_LOCK:
            self.check_open()
            text = f"{self.get_settings_text()}\n{self.picture.caption}" if footer else ""
            return _rendering.build_figure(self.picture, text, note=note)

    def _encode_picture(self, file_format: str) -> bytes:
        return _rendering.encode_figure(self._build_figure(), file_format)

    def _connect_controls(self) -> widgets.HBox:
        """Observe the controls, and return a row of those that are widgets."""
        visible = []
        for control in self.controls.values():
            control.observe(self._handle_control_change, "value")
            if control.has_trait("continuous_update"):
                control.continuous_update = not self.slow
            if isinstance(control, Slider):
                control.report_error = self._set_status
            if isinstance(control, widgets.Widget):
                reopen_widget(control)  # It may have belonged to an explorer that is now closed.
                visible.append(control)
        return make_row(visible).add_class("density-lab-controls")

    def _make_action_row(
        self,
        buttons: Mapping[str, Callable[[Self], object]],
        exports: Mapping[str, Callable[[Self], bytes]],
        undo: bool,
    ) -> widgets.HBox:
        row = []
        if self.seed is not None:
            row.append(make_button("New sample", self.new_sample, "primary"))
        row += [make_button(label, partial(self.reset, label)) for label in self.presets]
        row.append(make_button("Reset", self.reset))
        if undo:
            row.append(make_button("Undo", self.undo))
        row += [make_button(label, partial(action, self)) for label, action in buttons.items()]
        encoders = {suffix: partial(self._encode_picture, suffix) for suffix in ("png", "pdf")}
        encoders |= {suffix: partial(export, self) for suffix, export in exports.items()}
        for suffix, encode in encoders.items():
            row.append(make_save_button(f"{self.name}.{suffix}", encode, self.status))
        return make_row([*row, self.bar]).add_class("density-lab-actions")


def make_save_button(
    filename: str, content: Callable[[], bytes], status: widgets.HTML
) -> widgets.Button:
    """Return a button that writes `content()` to a new, numbered file in saved/.

    The outcome is reported in `status`. An existing file is never replaced.
    """
    stem, suffix = filename.rsplit(".", 1)

    def save_file() -> None:
        directory = Path.cwd() / "saved"
        candidates = (directory / f"{stem}_{number}.{suffix}" for number in itertools.count(1))
        path = next(candidate for candidate in candidates if not candidate.exists())
        try:
            data = content()
            directory.mkdir(exist_ok=True)
            with path.open("xb") as file:
                file.write(data)
            status.value = html.escape(f"Saved as {path}")
        except OSError as error:
            status.value = html.escape(f"Could not save {path}: {error.strerror}.")
        except Exception as error:
            # Jupyter shows a callback's traceback only in its log, where users do not look.
            status.value = html.escape(f"Could not save {path}: {error}")
            if not isinstance(error, DataError):
                raise

    return make_button(f"Save {suffix.upper()}", save_file)
