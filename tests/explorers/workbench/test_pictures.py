"""What the explorers of a user's data draw: geometry, colours and captions."""

import io
import itertools
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.text import Text
from matplotlib.textpath import TextPath
from PIL import Image
from scipy import stats

from helpers import MODELS, Parzen, explorers, load_dataset
from helpers.explorers import _rendering
from helpers.explorers._workbench.plot_utils import TIE_LABEL_OFFSETS, shorten_names
from helpers.explorers.style import class_colour, tint_colour


@pytest.fixture
def load(tmp_path):
    def load(points, labels=None):
        table = pd.DataFrame(points).add_prefix("x")
        features = list(table)
        label = None if labels is None else "kind"
        table.assign(kind=labels).to_csv(tmp_path / "mine.csv", index=False)
        return load_dataset(tmp_path / "mine.csv", label, features)

    return load


@pytest.fixture
def data(load, points):
    codes = np.repeat([0, 1, 2], [40, 25, 15])
    return load(points + 1.5 * codes[:, None] * [1, -1, 0.2], np.array([*"abc"])[codes])


def get_marks(panel, kind=Line2D):
    return [mark for mark in panel.marks if isinstance(mark, kind)]


def get_curves(panel):
    return [line for line in get_marks(panel) if line.get_ls() != "None" and len(line.get_xdata())]


def get_dots(panel):
    return [line for line in get_marks(panel) if line.get_ls() == "None" and len(line.get_xdata())]


def get_vertices(line):
    return line.get_xydata()[~np.isnan(line.get_xydata()[:, 0])]


def test_contours_match_each_covariance_type(load, points):
    picture = explorers.data_gaussians(load(points)).set(first=1, second=0).picture
    pair = points[:, [1, 0]]
    mean = pair.mean(axis=0)
    full = np.cov(pair.T, bias=True)
    covs = full, np.diag(np.diag(full)), np.trace(full) / 2 * np.eye(2)
    for panel, cov, fit in zip(picture.panels, covs, picture.numbers.values(), strict=True):
        offsets = get_vertices(*get_curves(panel)) - mean
        distances = np.sqrt(np.sum(offsets @ np.linalg.inv(cov) * offsets, axis=1))
        assert set(distances.round(8)) == {1, 2} and panel.frame.equal
        scatter, centre = get_dots(panel)
        assert np.allclose(np.sort(get_vertices(scatter), axis=0), np.sort(pair, axis=0))
        assert np.allclose(get_vertices(centre), mean)
        assert str(cov.round(4).tolist()) in picture.caption
        assert fit == pytest.approx(stats.multivariate_normal(mean, cov).logpdf(pair).mean())
    assert str(mean.round(4).tolist()) in picture.caption


@pytest.mark.slow
def test_gaussian_fit_uses_the_selected_class(data):
    panel = explorers.data_gaussians(data).set(name="c").picture.panels[0]
    assert np.allclose(get_vertices(get_dots(panel)[-1]), data.points[65:, :2].mean(axis=0))


def test_density_curves_and_contours_have_their_class_s_values_and_colour(data):
    explorer = explorers.data_densities(data).set(first=2, second=0, factor=0.8)
    left, right = explorer.picture.panels
    for code, name in enumerate("abc"):
        group = data.points[data.labels == name][:, [2, 0]]
        colour = class_colour(code)
        parzen, gaussian = (line for line in get_curves(left) if line.get_color() == colour)
        x = parzen.get_xdata()
        values = group[:, 0]
        h = 0.8 * Parzen.fit(values).bandwidth
        assert np.allclose(parzen.get_ydata(), stats.norm.pdf(x[:, None], values, h).mean(axis=1))
        assert np.allclose(gaussian.get_ydata(), stats.norm.pdf(x, values.mean(), values.std()))
        assert (parzen.get_ls(), gaussian.get_ls()) == ("-", ":")
        [outline] = (line for line in get_curves(right) if line.get_color() == colour)
        heights = Parzen.fit(group, bandwidth=0.8 * Parzen.fit(group).bandwidth).pdf(
            get_vertices(outline)
        )
        shares = 0.5 * heights / np.median(heights[heights > 0.6 * heights.max()])
        assert set(shares.round(1)) == {0.1, 0.5}
        [scatter] = (line for line in get_dots(right) if line.get_color() == colour)
        assert {*map(tuple, get_vertices(scatter))} == {*map(tuple, group)}
    left = explorer.set(factor=0.1).picture.panels[0]
    assert max(line.get_ydata().max() for line in get_curves(left)) < left.frame.y.high


@pytest.mark.slow
@pytest.mark.parametrize("model", ["full", "shared", "normal"])
def test_a_region_has_the_colour_of_the_class_that_is_predicted_there(data, model):
    picture = explorers.data_regions(data).set(first=1, second=0, model=model).picture
    classifier = MODELS[model](data.points[:, [1, 0]], data.labels)
    figure = _rendering.build_figure(picture)
    frame = picture.panels[0].frame
    image = Image.open(io.BytesIO(_rendering.encode_figure(figure, "png", figure.dpi))).convert(
        "RGB"
    )
    queries = np.array([*itertools.product(frame.x.span(30)[1:-1], frame.y.span(12)[1:-1])])
    pixels = figure.axes[0].transData.transform(queries)
    rendered = [to_hex(np.divide(image.getpixel((x, image.height - y)), 255)) for x, y in pixels]
    tints = {name: tint_colour(class_colour(code)) for code, name in enumerate("abc")}
    expected = np.array([tints[name] for name in classifier.predict(queries)])
    is_background = np.isin(rendered, list(tints.values()))  # no point or boundary lies on top
    assert is_background.mean() > 0.8 and np.array_equal(
        np.array(rendered)[is_background], expected[is_background]
    )
    assert len(set(expected[is_background])) == 3
    error = classifier.error_rate(data.points[:, [1, 0]], data.labels)
    assert picture.numbers["training"] == pytest.approx(error)


@pytest.mark.slow
def test_the_regions_of_a_large_file_use_its_own_class_shares(load):
    labels = np.repeat(["common", *"abcdefgh"], [19_840, *[20] * 8])
    explorer = explorers.data_regions(
        load(np.random.default_rng(0).normal(size=(20_000, 2)), labels)
    )
    for model in "full", "normal":
        assert 0.007 < explorer.set(model=model).picture.numbers["training"] < 0.012
    assert "of the 20,000 rows" in explorer.picture.caption


def test_the_confusion_matrix_has_true_classes_down_and_errors_beside_their_names(data):
    comparison = explorers.Comparison(data)
    left, right = explorers.data_confusion(data, comparison).set(model="spherical").picture.panels
    matrix = comparison.scores["spherical"].confusion
    assert not np.array_equal(matrix, matrix.T) and right.frame.y.label == "true"
    written = {text.get_position()[::-1]: int(text.get_text()) for text in get_marks(right, Text)}
    assert written == dict(np.ndenumerate(matrix))
    for square in get_marks(right, PathPatch):
        column, row = square.get_path().vertices.mean(axis=0).round()
        red, _, blue, _ = square.get_facecolor()
        assert (blue > red) == (row == column)
    errors = [[100 * score.error, row] for row, score in enumerate(comparison.scores.values())]
    assert np.allclose([get_vertices(dot)[0] for dot in get_dots(left)], errors)


def test_categories_show_estimates_and_error_bars(data):
    [panel] = explorers.data_categories(data).picture.panels
    for row, p in enumerate([40 / 80, 25 / 80, 15 / 80]):
        assert np.allclose(get_vertices(get_dots(panel)[row]), [p, row])
        margin = 2 * (p * (1 - p) / 80) ** 0.5
        assert np.allclose(get_curves(panel)[row].get_xdata(), [p - margin, p + margin])


def test_tied_points_show_their_number_class_by_class(load):
    tie_counts = {(1, 1, "a"): 12, (1, 1, "b"): 3, (2, 4, "a"): 1, (2, 4, "b"): 1, (3, 2, "a"): 5}
    rows = [row for row, count in tie_counts.items() for _ in range(count)] + [(5, 3, "b")]
    data = load(np.array([row[:2] for row in rows]) + 0.5, [row[2] for row in rows])
    drawn = get_dots(explorers.data_regions(data).picture.panels[0])
    numbers = [line for line in drawn if isinstance(line.get_marker(), TextPath)]
    assert sum(len(get_vertices(line)) for line in numbers) == len(tie_counts)
    for (x, y, name), count in tie_counts.items():
        code = "ab".index(name)
        labels = [line for line in numbers if [x + 0.5, y + 0.5] in get_vertices(line).tolist()]
        [digits] = (line.get_marker() for line in labels if line.get_color() == class_colour(code))
        assert np.array_equal(
            digits.vertices, TextPath(TIE_LABEL_OFFSETS[code], str(count), 9).vertices
        )
    sizes = [line.get_ms() for line in drawn if line not in numbers]
    assert sizes == sorted(sizes, reverse=True) and sizes[0] > 2 * sizes[-1]


@pytest.mark.slow
def test_twenty_classes_with_long_names_have_distinct_styles_and_labels(load):
    names = [f"Patients in the second trial, treatment group {k}" for k in range(20)]
    data = load(np.random.default_rng(0).normal(size=(200, 2)), np.repeat(names, 10))
    for explorer in explorers.data_regions(data), explorers.data_densities(data):
        styles = [dict(style) for _, _, style in explorer.picture.legend.values()]
        assert len({style["color"] for style in styles if style.get("ls") == ""}) == 20
        assert any(label.endswith("group 19") for label in explorer.picture.legend)
    frame = explorers.data_confusion(data, explorers.Comparison(data)).picture.panels[1].frame
    assert len(set(frame.x.names)) == len(set(frame.y.names)) == 20
    assert len(set(shorten_names([f"{'x' * 30}{k}{'y' * 30}" for k in range(3)]))) == 3


@pytest.mark.slow
@pytest.mark.parametrize("view", ["densities", "gaussians", "regions", "confusion", "categories"])
def test_every_control_changes_the_picture_which_names_its_data(data, view):
    extra = [explorers.Comparison(data)] if view == "confusion" else []
    explorer = getattr(explorers, f"data_{view}")(data, *extra)
    rendered = {_rendering.render_jpeg(explorer.picture)}
    for name, control in explorer.controls.items():
        options = [o[1] if isinstance(o, tuple) else o for o in getattr(control, "options", ())]
        for value in set(options or control.stops[::11]) - {explorer.defaults[name]}:
            explorer.reset().set(**{name: value})
            image = _rendering.render_jpeg(explorer.picture)
            assert image not in rendered or "two different features" in explorer.get_alt_text()
            assert not re.search(r"\b(nan|inf)\b", explorer.get_alt_text())
            rendered.add(image)
    for preset in None, *explorer.presets:
        footer = " ".join(text.get_text() for text in explorer.reset(preset)._build_figure().texts)
        assert "Data: mine.csv; label: kind." in " ".join(footer.split())


def test_regions_report_a_test_error_only_for_held_out_labelled_rows(data):
    held_out = replace(data, points=data.points + 0.5)
    classifier = MODELS["full"](data.points[:, :2], data.labels)
    picture = explorers.data_regions(replace(data, test=held_out)).picture
    assert picture.numbers["test"] == classifier.error_rate(held_out.points[:, :2], data.labels)
    for test in data, replace(held_out, labels=None):
        picture = explorers.data_regions(replace(data, test=test)).picture
        assert "test" not in picture.numbers
        assert "On the test set" not in picture.caption


@pytest.mark.slow
def test_constant_feature_is_not_shown_first_and_a_ridge_draws_it(data):
    flat = replace(data, points=data.points * [1, 0, 1])
    assert explorers.data_densities(flat).values["second"] == 2
    for make_explorer in explorers.data_regions, explorers.data_gaussians:
        assert "ridge" in make_explorer(flat).set(second=1).picture.panels[0].explanation
        picture = make_explorer(flat, ridge=0.5).set(second=1).picture
        assert not any(panel.explanation for panel in picture.panels)
        assert "ridge 0.5" in picture.caption


def test_confusion_lists_custom_models(data):
    comparison = explorers.Comparison(data, models={"my $\\rule$": MODELS["shared"]})
    explorer = explorers.data_confusion(data, comparison).set(model="my $\\rule$")
    assert explorer.picture.panels[0].frame.y.names[-1] == "my $\\rule$"
    assert f"Error {100 * comparison.scores['shared'].error:.2f} %" in explorer.picture.caption
