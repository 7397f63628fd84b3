"""The Explorer class: errors, interrupts, threads, lifetime, display and saving."""

import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import ipywidgets as widgets
import matplotlib.style
import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from matplotlib.image import imread

from helpers import DataError, explorers
from helpers.explorers import ClosedWidgetError, Explorer, _rendering, controls
from helpers.explorers._widget_lifecycle import WIDGET_MIME_TYPE
from helpers.explorers.picture import Axis, Picture
from tests.support.explorers import click_button, get_image_source, make_example_explorer

UNIT_AXIS = Axis("", 0, 1)
THREAD_TIMEOUT_SECONDS = 60


def make_failing_explorer(fail):
    """Return an explorer that calls `fail(panel)` away from its initial values."""

    def draw(picture, n, kernel, seed):
        panel = picture.panel("", UNIT_AXIS, UNIT_AXIS)
        if (n, kernel, seed) != (15, "normal", 0):
            fail(panel)

    return Explorer(
        draw, {"n": controls.sample_size(15), "kernel": controls.make_kernel_dropdown()}
    )


def raise_interrupt(_panel):
    raise KeyboardInterrupt


def test_data_error_is_explained_in_its_own_panel():
    def draw(picture):
        with picture.panel("", None, None).explaining():
            raise DataError("Too few points.")
        picture.panel("", None, None).dots([0.5, 0.5])

    explorer = Explorer(draw, {})
    assert [panel.explanation for panel in explorer.picture.panels] == ["Too few points.", ""]
    assert "Too few points." in explorer.get_alt_text()


@pytest.mark.parametrize(
    ("fail", "error_type"),
    [
        (lambda panel: 1 // 0, ZeroDivisionError),
        (lambda panel: panel.line([0, 1], [0, 1, 2]), ValueError),  # Raised while rendering.
    ],
)
def test_programming_error_propagates_and_replaces_the_picture(fail, error_type, tmp_path):
    explorer = make_failing_explorer(fail)
    initial_image = get_image_source(explorer)
    with pytest.raises(error_type):
        explorer.controls["n"].value = 200
    assert get_image_source(explorer) != initial_image
    assert "N per class = 200" in explorer.screen.value
    assert explorer.save(tmp_path / "error.pdf").exists()
    assert get_image_source(explorer.reset()) == initial_image


@pytest.mark.parametrize(
    "change",
    [
        lambda explorer: explorer.controls["n"].track.set_state({"index": 40}),
        lambda explorer: explorer.controls["n"].text_box.set_state({"value": "137"}),
        lambda explorer: explorer.controls["kernel"].set_state({"index": 1}),
        lambda explorer: explorer.set(n=200, kernel="box"),
        lambda explorer: explorer.new_sample(),
    ],
)
def test_interrupt_restores_the_values_of_the_displayed_picture(change):
    explorer = make_failing_explorer(raise_interrupt)
    initial_screen = explorer.screen.value
    with pytest.raises(KeyboardInterrupt):
        change(explorer)
    slider = explorer.controls["n"]
    assert explorer.values == {"n": 15, "kernel": "normal", "seed": 0}
    assert (slider.track.label, slider.text_box.value) == ("15", "15")
    assert explorer.controls["kernel"].index == 0
    assert explorer.screen.value == initial_screen
    assert "Interrupted" in explorer.status.value


def test_save_button_works_after_an_interrupt(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    explorer = make_failing_explorer(raise_interrupt)
    with pytest.raises(KeyboardInterrupt):
        explorer.set(n=200)
    click_button(explorer, "Save PDF")
    assert (tmp_path / "saved/explorer_1.pdf").read_bytes().startswith(b"%PDF")


def test_slow_explorer_draws_on_release_and_reports_progress():
    def draw(picture, n):
        picture.panel("", None, None)
        if n > 1:
            fractions.extend(explorer.bar.value for _ in picture.tracked(range(n)))

    fractions = []
    explorer = Explorer(draw, {"n": controls.sample_size(1)}, slow=True)
    explorer.set(n=4)
    assert not explorer.controls["n"].track.continuous_update
    assert fractions == [0, 0.25, 0.5, 0.75]


@pytest.mark.slow
def test_user_matplotlib_style_has_no_effect(tmp_path):
    def render_all():
        _rendering._get_cached_background.cache_clear()
        explorer = make_example_explorer()
        with explorers.figure("A line.", save=tmp_path / "still.png") as axes:
            axes.plot([0, 1], label="a line")
        paths = explorer.save(tmp_path / "saved.png"), tmp_path / "still.png"
        return get_image_source(explorer), *(path.read_bytes() for path in paths)

    with matplotlib.style.context(["dark_background", {"savefig.bbox": "tight"}]):
        dark_images = render_all()
        assert matplotlib.rcParams["text.color"] == "white"
    assert dark_images == render_all()


def test_style_is_isolated_between_a_drawing_thread_and_the_user_thread():
    barrier = threading.Barrier(2, timeout=THREAD_TIMEOUT_SECONDS)

    def draw(picture):
        barrier.wait()
        barrier.wait()
        picture.panel("", None, None).text(0.5, 0.5, "text")

    with matplotlib.rc_context({"font.size": 7}), ThreadPoolExecutor(1) as executor:
        future = executor.submit(Explorer, draw, {})
        barrier.wait()
        size_during_draw = matplotlib.rcParams["font.size"]
        matplotlib.rcParams["font.size"] = 30
        barrier.wait()
        [text] = future.result().picture.panels[0].marks
        assert (size_during_draw, matplotlib.rcParams["font.size"]) == (7, 30)
    assert text.get_fontsize() == 12.5


def test_concurrent_frames_on_a_shared_canvas_are_not_mixed():
    pictures = [Picture(), Picture()]
    for picture, height in zip(pictures, [0.2, 0.8], strict=True):
        picture.panel("", UNIT_AXIS, UNIT_AXIS).line([0, 1], [height, height])
    expected = [_rendering.render_jpeg(picture) for picture in pictures]
    with ThreadPoolExecutor(2) as executor:
        assert list(executor.map(_rendering.render_jpeg, pictures * 15)) == expected * 15


def test_close_releases_the_widgets_and_the_data():
    def count_open_widgets():
        gc.collect()
        return sum(issubclass(type(o), widgets.Widget) and bool(o.comm) for o in gc.get_objects())

    def make_explorer(data):
        def draw(picture, n):
            picture.panel("", None, None).canvas("Add", lambda path: {"n": len(data)})

        return Explorer(draw, inputs)

    initial_count = count_open_widgets()
    inputs = {"n": controls.sample_size(5)}
    data = np.zeros((9, 2))
    explorer = make_explorer(data)
    data_reference = weakref.ref(data)
    del data
    explorer.close()
    explorer.close()
    assert count_open_widgets() == initial_count and data_reference() is None
    assert make_explorer(np.zeros(2)).set(n=7).values == {"n": 7}  # The controls are reusable.


@pytest.mark.parametrize(
    "use",
    [
        lambda explorer: explorer.set(n=6),
        lambda explorer: explorer.reset(),
        lambda explorer: explorer.widget,
        lambda explorer: explorer.save("closed.png"),
    ],
)
def test_closed_explorer_raises_its_own_exception(use):
    explorer = make_example_explorer()
    explorer.close()
    with pytest.raises(ClosedWidgetError, match="This Explorer is closed") as raised:
        use(explorer)
    assert not isinstance(raised.value, DataError)


def test_display_has_the_widget_a_still_and_the_marker():
    explorer = make_example_explorer()
    data, metadata = DisplayFormatter().format(explorer)
    assert data.keys() == {WIDGET_MIME_TYPE, "image/png", "text/plain"}
    assert data[WIDGET_MIME_TYPE]["model_id"] == explorer.widget.model_id
    assert data["text/plain"] == "h is 0.5."
    assert metadata["density_lab"] == {"static_fallback": True}
    assert metadata["image/png"]["alt"] == explorer.get_alt_text()


def test_save_buttons_use_the_name_and_never_replace_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exports = {"csv": lambda explorer: b"n\n%d" % explorer.values["n"]}
    explorer = make_example_explorer(name="example", exports=exports)
    for label in "Save PNG", "Save CSV", "Save CSV", "Save PDF":
        click_button(explorer, label)
    assert {path.name: path.read_bytes()[:4] for path in tmp_path.glob("saved/*")} == {
        "example_1.png": b"\x89PNG",
        "example_1.csv": b"n\n10",
        "example_2.csv": b"n\n10",
        "example_1.pdf": b"%PDF",
    }
    assert str(tmp_path / "saved" / "example_1.pdf") in explorer.status.value
    assert explorer.set(n=3).status.value == ""


def test_failed_export_is_reported_and_writes_no_file(tmp_path, monkeypatch):
    def export(_explorer):
        raise DataError("There are no points.")

    monkeypatch.chdir(tmp_path)
    explorer = make_example_explorer(exports={"csv": export})
    click_button(explorer, "Save CSV")
    assert "There are no points." in explorer.status.value and not list(tmp_path.iterdir())


def test_extra_button_receives_the_explorer():
    explorer = make_example_explorer(buttons={"Few": lambda explorer: explorer.set(n=3)})
    click_button(explorer, "Few")
    assert explorer.values["n"] == 3


@pytest.mark.slow
def test_only_the_still_explains_how_to_get_the_controls(tmp_path, monkeypatch):
    footers = []
    encode_figure = _rendering.encode_figure

    def record_footer(figure, *arguments):
        footers.append(" ".join(text.get_text() for text in figure.texts).strip())
        return encode_figure(figure, *arguments)

    monkeypatch.setattr(_rendering, "encode_figure", record_footer)
    monkeypatch.chdir(tmp_path)
    explorer = make_example_explorer()
    explorer.get_still()
    explorer.save("full.pdf")
    click_button(explorer, "Save PDF")
    explorer.save("clean.png", footer=False)
    still, saved, clicked, clean = footers
    assert "Shift+Enter" in still and "Shift+Enter" not in saved
    assert saved == clicked and "h = 0.5" in saved and "h is 0.5." in saved and clean == ""
    assert imread("clean.png").shape[:2] == (880, 2000)


@pytest.mark.slow
def test_static_figure_supports_grids_and_saving(tmp_path):
    paths = [tmp_path / "new directory/grid.pdf", tmp_path / "grid.png"]
    with explorers.figure("Six lines.", 3, height=2, rows=2, save=paths) as grid:
        assert grid.shape == (2, 3)
        grid[1, 2].plot([0, 1], color="red")
    assert paths[0].read_bytes().startswith(b"%PDF")
    image = imread(paths[1])
    rows, columns = np.nonzero((image == [1, 0, 0, 1]).all(axis=2))
    assert image.shape[:2] == (800, 2000) and rows.min() > 400 and columns.min() > 1333
    with pytest.raises(DataError, match="file type"):
        make_example_explorer().save(tmp_path / "picture.doc")


@pytest.mark.parametrize(
    "name", ["gaussian_fit", "gaussian_classes", "decision_regions", "other_truths"]
)
def test_lesson_without_a_fit_advises_only_its_own_controls(name):
    explorer = getattr(explorers, name)()
    summary = explorer.set(n=explorer.controls["n"].stops[0]).get_summary()
    assert "Increase N." in summary
    assert "`" not in summary
