"""The workbench's controls, driven from Python."""

import gc
import os
import weakref

import ipywidgets
import numpy as np
import pandas as pd
import pytest

from helpers import explorers
from helpers.explorers import Workbench
from helpers.explorers._workbench import widget as widget_module
from tests.support.workbench import (
    UploadClient,
    assert_code_reproduces,
    is_visible,
    make_frame,
    press_enter,
    upload,
)

pytestmark = pytest.mark.usefixtures("skip_rasterizing")

PICTURES = ["densities", "gaussians", "regions", "confusion"]
STALE_CLASS = "density-lab-stale"


def walk_widgets(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from walk_widgets(child)


def test_pages_follow_the_choice_of_columns(workbench):
    workbench.pages.tabs.buttons["errors"].click()
    assert list(workbench.pages.specs) == [*PICTURES, "errors", "parameters"]
    workbench.features.value = ["x"]
    assert list(workbench.pages.specs) == ["densities", "confusion", "errors", "parameters"]
    assert workbench.pages.selected_key == "errors"
    workbench.features.value = []
    assert "a 0.6250" in workbench.explorers["Multinomial fit"].picture.caption
    workbench.label.value = ""
    assert list(workbench.pages.specs) == ["gaussians", "densities", "parameters"]


def test_only_the_selected_page_is_visible(workbench):
    workbench.pages.tabs.buttons["errors"].click()
    frames = [frame for frame in workbench.pages.widget.children[1:] if is_visible(frame)]
    assert [frame.children for frame in frames] == [(workbench.pages.get_page("errors").widget,)]


def test_no_widget_that_fails_in_colab_is_used(workbench):
    unsupported = ipywidgets.Tab, ipywidgets.Accordion, ipywidgets.FileUpload
    assert not [each for each in walk_widgets(workbench.widget) if isinstance(each, unsupported)]
    data, _ = workbench._repr_mimebundle_()
    assert {"application/vnd.jupyter.widget-view+json", "image/png"} <= data.keys()
    assert data["text/plain"] == workbench.message


def test_closed_workbench_raises_its_own_error(workbench):
    workbench.close()
    with pytest.raises(explorers.ClosedWidgetError):
        _ = workbench.explorers


def test_changing_the_label_keeps_the_features(workbench):
    workbench.label.value = "site"
    assert workbench.data.feature_names == ["x", "y"]
    assert workbench.features.value == ("x", "y")
    assert workbench.code == "explorers.Workbench('first.csv', label='site', features=['x', 'y'])"


def test_bad_file_clears_the_results_and_a_good_one_recovers(workbench):
    upload(workbench.data_picker, {"mine.csv": "a,b\n1.5,2\n2.5,x3\n3.5,4\n4.5,5\n"})
    assert "'x3'" in workbench.message
    assert not workbench.pages.specs
    workbench.data_picker.text.value = "nowhere.csv"
    assert "nowhere.csv" in workbench.message
    assert not workbench.label.value
    upload(workbench.data_picker, {"mine.csv": "pet\n" + "dog\ncat\ndog\ndog\n" * 3})
    assert "dog 0.7500" in workbench.explorers["Multinomial fit"].picture.caption


def test_unknown_label_is_reported_and_the_controls_correct_it(frame):
    workbench = Workbench(frame, label="species")
    assert "'species'" in workbench.message
    workbench.label.value = "kind"
    assert workbench.comparison.classes == ["a", "b"]


@pytest.mark.parametrize("route", ["upload", "path"])
def test_new_file_with_the_same_name_inherits_no_settings(frame, route):
    frame.to_csv("mine.csv", index=False)
    make_frame({"a": 6, "b": 6}, 1).to_csv("held.csv", index=False)
    workbench = Workbench("mine.csv", "kind", ["y"], test="held.csv", ridge=2, decimal=".")
    press_enter(workbench.data_picker.text)
    assert workbench.settings.ridge == 2  # the file is unmodified
    replacement = make_frame({"a": 25, "b": 25})
    if route == "upload":
        upload(workbench.data_picker, {"mine.csv": replacement})
    else:
        replacement.to_csv("mine.csv", index=False)
        os.utime("mine.csv", (0, 0))  # the file system's clock may be coarse
        press_enter(workbench.data_picker.text)
    assert workbench.code.startswith("explorers.Workbench('mine.csv', label='kind')")
    assert workbench.data.points.shape == (50, 3)
    assert workbench.test_picker.text.value == ""
    assert workbench.ridge.value == 0
    assert workbench.reader_options["decimal"].label == "default"


def test_old_results_are_greyed_during_upload_and_analysis(workbench, frame, monkeypatch):
    classes_during_analysis = []

    def compare(*arguments, **keywords):
        classes_during_analysis.extend(workbench.results._dom_classes)
        return explorers.Comparison(*arguments, **keywords)

    monkeypatch.setattr(widget_module, "Comparison", compare)
    client = UploadClient(workbench.data_picker.upload)
    client.start({"mine.csv": frame.to_csv(index=False).encode()})
    assert STALE_CLASS in workbench.results._dom_classes
    client.finish()
    assert STALE_CLASS not in workbench.results._dom_classes
    classes_during_analysis.clear()
    workbench.features.value = ["x"]
    assert STALE_CLASS in classes_during_analysis


def test_interrupt_leaves_no_old_results_under_new_controls(workbench, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(widget_module, "Comparison", interrupt)
        workbench.features.value = ["x"]
    assert "stopped" in workbench.summary.value
    assert not workbench.pages.specs
    workbench.features.value = ["z"]
    assert workbench.comparison.data.feature_names == ["z"]


def test_test_file_is_used_until_it_is_cleared(workbench):
    upload(
        workbench.test_picker, {"held.csv": make_frame({"a": 13, "b": 13}, 1)[["kind", "y", "x"]]}
    )
    press_enter(workbench.test_picker.text)
    assert workbench.test_picker.text.value == "held.csv (uploaded)"
    assert workbench.comparison.scores["box"].confusion.sum() == 26
    assert "test='held.csv'" in workbench.code
    workbench.test_picker.text.value = ""
    assert workbench.comparison.scores["box"].confusion.sum() == 40


def test_ridge_is_offered_above_leaving_features_out(workbench, frame):
    assert not is_visible(workbench.ridge_button)
    assert not is_visible(workbench.leave_out)
    frame.assign(y=0.1).to_csv("flat.csv", index=False)
    workbench.data_picker.text.value = '"flat.csv"'
    visible = [widget for widget in workbench.results.children if is_visible(widget)]
    assert visible.index(workbench.ridge_button) < visible.index(workbench.leave_out)
    workbench.ridge_button.click()
    assert workbench.ridge.value > 0
    assert workbench.comparison.scores["full"].confusion.sum() == 40
    assert workbench.data.feature_names == [*"xyz"]
    assert not is_visible(workbench.ridge_button)
    workbench.leave_out.value = True
    assert workbench.comparison.table.error.notna().all()
    assert workbench.data.feature_names == ["x", "z"]
    assert_code_reproduces(workbench)
    workbench.leave_out.value = False
    assert "`bandwidth`" in workbench.comparison.scores["box"]
    workbench.bandwidth.value = "0.5"
    assert workbench.comparison.table.error.notna().all()
    assert workbench.code.endswith("bandwidth=0.5)")


def test_unknown_test_labels_are_named_and_no_removal_is_offered(frame):
    workbench = Workbench(frame, test=make_frame({"a": 5, "c": 5}, 1), leave_out=True)
    assert "not training labels: 'c'" in workbench.comparison.method
    assert not is_visible(workbench.leave_out)
    assert len(workbench.data.test.points) == 10


def test_ambiguity_is_a_control(frame):
    frame.insert(0, "Zahl", np.cumsum(np.random.default_rng(0).integers(1, 9, 40)))
    frame.to_csv("rising.csv", index=False)
    workbench = Workbench("rising.csv", label=-1)
    assert workbench.comparison is None
    assert workbench.label.value == "kind"
    [title] = [title for title in workbench.choices.buttons if title.startswith("Leave out")]
    workbench.choices.buttons[title].click()
    assert workbench.features.value == ("x", "y", "z")
    assert not any(map(is_visible, workbench.choices.widget.children))
    assert_code_reproduces(workbench)


def test_reader_option_is_a_control_and_an_argument():
    make_frame({"NA": 10, "EU": 10, "AF": 10}).to_csv("regions.csv", index=False)
    workbench = Workbench("regions.csv", missing=["NA"])
    assert workbench.comparison.classes == ["AF", "EU"]
    assert workbench.reader_options["missing"].value == ["NA"]
    workbench.reader_options["missing"].label = "[]"
    assert workbench.comparison.classes == ["AF", "EU", "NA"]
    assert "missing=[]" in workbench.code
    workbench.reader_options["header"].value = 0  # renames every column
    workbench.reader_options["header"].label = "default"
    assert workbench.data.label_name == "kind"


def test_predictions_for_an_unlabelled_test_set_are_saved(frame):
    test = make_frame({"a": 20, "b": 20}, 1).drop(columns="kind")
    workbench = Workbench(frame, test=test)
    assert workbench.code == "explorers.Workbench(data_frame, test=test_frame, label='kind')"
    workbench.pages.get_page("predictions").save_button.click()
    saved = pd.read_csv("saved/predictions_1.csv")
    assert saved["full"].tolist() == workbench.comparison.predictions["full"].tolist()
    assert len(saved) == 40


def test_many_classes_lose_the_pictures_and_keep_the_tables():
    workbench = Workbench(make_frame({f"class {index}": 8 for index in range(21)}), "kind", ["x"])
    assert list(workbench.pages.specs) == ["errors", "parameters"]
    assert "at most 20 classes" in workbench.message
    assert workbench.comparison.scores["full"].confusion.shape == (21, 21)
    assert workbench._repr_mimebundle_()[0]["text/plain"] == workbench.message


def test_means_and_whole_covariances_of_each_class():
    points = np.random.default_rng(0).normal(3, 2, (50, 23)).cumsum(axis=1)
    labels = np.repeat(["a", "b"], [30, 20])
    page = Workbench(pd.DataFrame(points).add_prefix("f").assign(kind=labels)).pages.get_page(
        "parameters"
    )
    covariance_a, covariance_b = (np.cov(points[labels == name].T, bias=True) for name in "ab")
    expected = {
        "class b": (points[30:].mean(axis=0), covariance_b),
        "shared by the classes": (
            points[30:].mean(axis=0),
            0.6 * covariance_a + 0.4 * covariance_b,
        ),
        "all rows": (points.mean(axis=0), np.cov(points.T, bias=True)),
    }
    page.rows.label = "f20 to f22"
    for title, (mean, covariance) in expected.items():
        page.fit.label = title
        assert f"<td>{covariance[22, 1]:.6g}</td>" in page.table.value
        sections = page.get_csv().decode("utf-8-sig").split("\r\n\r\n")[:2]
        means, matrix = ([row.split(",")[-23:] for row in s.splitlines()[1:]] for s in sections)
        assert np.allclose(np.array(means[-1], dtype=float), mean)
        assert np.allclose(np.array(matrix, dtype=float), covariance)


@pytest.mark.slow
def test_names_from_a_file_stay_text(workbench):
    classes = "=1+1", "_hidden $\\bad{$", "<img src=x>", "企鹅"
    frame = make_frame(dict.fromkeys(classes, 20)).rename(columns={"x": "$\\bad{$", "y": "<b>y"})
    upload(workbench.data_picker, {"<i>.csv": frame})
    upload(workbench.test_picker, {"<i>.csv": frame[:9]})
    for key in workbench.pages.specs:
        workbench.pages.tabs.buttons[key].click()
    widgets = list(walk_widgets(workbench.widget))
    markup = "".join(each.value for each in widgets if isinstance(each, ipywidgets.HTML))
    assert "&lt;img src=x&gt;" in markup
    assert not any(tag in markup for tag in ("<b>y", "<i>", "<img src=x"))
    for explorer in workbench.explorers.values():
        assert explorer.save("picture.pdf").stat().st_size
    assert set(classes) <= set(workbench.explorers["Decision regions"].picture.legend)


@pytest.mark.slow
def test_large_file_says_where_it_is_subsampled():
    workbench = Workbench(make_frame({"common": 99_990, "rare": 10}), "kind")
    for explorer in workbench.explorers.values():
        assert "of the 100,000 rows" in explorer.picture.caption
    assert workbench.comparison.classes == ["common", "rare"]


@pytest.mark.slow
def test_updates_leave_no_widgets_or_data_behind(workbench):
    def count_widgets_after_update(features):
        workbench.features.value = features
        for key in workbench.pages.specs:
            workbench.pages.get_page(key)
        objects = gc.get_objects()
        return sum(type(each) is ipywidgets.Layout and each.comm is not None for each in objects)

    gc.disable()  # large arrays must be freed at once, not by a later collection
    try:
        first_count = count_widgets_after_update(["x", "z"])
        points = weakref.ref(workbench.data.points)
        assert count_widgets_after_update(["y", "z"]) == first_count
        assert points() is None
    finally:
        gc.enable()


def test_many_categories_without_features_get_a_table_of_estimates():
    workbench = Workbench(pd.DataFrame({"letter": [*"abcdefghijklmnopqrstuvwxyz" * 3, "a", "a"]}))
    page = workbench.pages.get_page("counts")
    assert "a,5,0.0625,0.027" in page.get_csv().decode()
    assert "0.0375" in page.table.value
    workbench.close()


def test_reader_options_apply_to_test_file(workbench, frame):
    frame.assign(x=[-999, *frame.x[1:]]).to_csv("test.csv", index=False)
    workbench = Workbench("first.csv", "kind", ["x"], test="test.csv", missing=["-999"])
    assert workbench.data.test.dropped_rows == 1
    workbench.reader_options["missing"].value = "default"
    assert workbench.data.test.dropped_rows == 0


def test_code_distinguishes_uploads_with_same_name(workbench, frame):
    upload(workbench.data_picker, {"mine.csv": frame})
    upload(workbench.test_picker, {"mine.csv": make_frame({"a": 6, "b": 4}, seed=1)})
    assert "Workbench('mine.csv', test='test/mine.csv'" in workbench.code


def test_pictures_use_ridge_and_bandwidth(frame):
    workbench = Workbench(frame, "kind", ["x", "y"], ridge=2, bandwidth=0.5)
    caption = workbench.explorers["Decision regions"].picture.caption
    assert "ridge 2" in caption
    assert "bandwidth 0.5" in caption


def test_spherical_variance_is_mean_of_diagonal(frame):
    page = Workbench(frame[["x", "y"]]).pages.get_page("parameters")
    assert f"variance {frame[['x', 'y']].var(ddof=0).mean():.6g}," in page.table.value
