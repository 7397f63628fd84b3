"""Notebook 08's explorer in which the student draws the data."""

from functools import partial

import numpy as np
import pytest

from helpers import DataError, cross_validate, explorers, load_dataset
from helpers.evaluation import trainer
from helpers.explorers._lessons import drawing, drawing_data
from helpers.explorers.style import class_colour, tint_colour
from tests.support.claims import MIN_PASS_RATE
from tests.support.explorers import click_button
from tests.support.pictures import get_fill_colour, get_lines
from tests.support.samples import compute_results, measure_rank_deviation

SEEDS = range(50)
STROKE = (-6, 2), (0, 5), (6, 2)


def paint_stripes(seed, class_names, offsets):
    """Paint one horizontal stroke per class name, each with the ends of an unsteady hand."""
    rng = np.random.default_rng(seed)
    data = ()
    for class_name, offset in zip(class_names, offsets, strict=True):
        path = rng.normal([[-8, offset], [8, offset]], [0.7, 0.1])
        data = drawing_data.paint_points(data, class_name, path)
    return data


DATA_SETS = drawing_data.EXAMPLES | {
    "initial": drawing_data.make_two_clusters,
    # The hints to the notebook's challenge.
    "alternating stripes": partial(paint_stripes, class_names="ABAB", offsets=[-6, -2, 2, 6]),
    "unequal stripes": partial(paint_stripes, class_names="AAAB", offsets=[0, 0, 0, 1.7]),
}


def run_data_set(seed, name, **overrides):
    return compute_results("draw_classes", None, data=DATA_SETS[name](seed), **overrides)


def get_winner(results):
    if abs(results["parzen_lead"]) - results["margin"] <= 0.5:
        return None
    return "parzen" if results["parzen_lead"] > 0 else "gaussian"


CLAIMS = {
    "neither wins on two clusters": lambda run: get_winner(run("initial")) is None,
    "a full covariance solves XOR": lambda run: run("XOR")["gaussian_error"] < 0.05,
    "the other covariance types guess on XOR": lambda run: all(
        run("XOR", covariance=covariance)["gaussian_error"] > 0.4
        for covariance in ("diagonal", "spherical", "shared")
    ),
    "Parzen wins on rings": lambda run: get_winner(run("Rings")) == "parzen",
    "wide windows fail on rings": lambda run: run("Rings", h=4)["parzen_error"] > 0.2,
    "the outlier is one more Parzen mistake": lambda run: (
        round(41 * run("One outlier")["parzen_error"] - 40 * run("initial")["parzen_error"]) == 1
    ),
    "the outlier costs the Gaussian model more": lambda run: (
        run("One outlier")["gaussian_error"] > run("One outlier")["parzen_error"]
    ),
    "the overall error hides a tiny class's mistakes": lambda run: (
        run("Tiny class")["gaussian_error_C"] > 4 * run("Tiny class")["gaussian_error"]
    ),
    "a shared covariance helps the tiny class": lambda run: (
        run("Tiny class", covariance="shared")["gaussian_error_C"]
        < run("Tiny class")["gaussian_error_C"]
    ),
    "Parzen wins on alternating stripes": lambda run: (
        get_winner(run("alternating stripes")) == "parzen"
    ),
    "Gaussian wins on unequal stripes": lambda run: (
        get_winner(run("unequal stripes")) == "gaussian"
    ),
    "a narrower h rescues Parzen": lambda run: get_winner(run("unequal stripes", h=0.4)) is None,
}


@pytest.fixture
def explorer():
    return explorers.draw_classes()


def use_tool(explorer, tool, *path, class_name="A", panel_index=0):
    explorer.set(tool=tool, class_name=class_name)
    explorer.drag(explorer.picture.targets[panel_index].name, *path)


@pytest.mark.parametrize("description", CLAIMS)
def test_claim_holds_on_most_seeds_and_on_example_seed(description):
    passed = [CLAIMS[description](partial(run_data_set, seed)) for seed in SEEDS]
    assert np.mean(passed) > MIN_PASS_RATE
    assert passed[drawing.EXAMPLE_SEED]


@pytest.mark.pristine  # Another NumPy version may draw different samples from the same seeds.
def test_example_seed_is_most_typical():
    results = [
        [run_data_set(seed, name)[key] for seed in SEEDS]
        for name in ("initial", *drawing_data.EXAMPLES)
        for key in run_data_set(0, name)
    ]
    assert measure_rank_deviation(results).argmin() == drawing.EXAMPLE_SEED


@pytest.mark.parametrize("panel_index", [0, 1])
def test_add_appends_one_point_of_the_selected_class(explorer, panel_index):
    points = explorer.points
    use_tool(explorer, "add", (3.5, -6.2), class_name="C", panel_index=panel_index)
    np.testing.assert_array_equal(explorer.points, [*points, (3.5, -6.2)])
    assert explorer.labels[-1] == "C"


def test_paint_scatters_points_along_the_whole_stroke(explorer):
    use_tool(explorer.set(data=()), "paint", (-6, 2), (6, 2), class_name="B")
    x, y = explorer.points.T
    assert set(explorer.labels) == {"B"}
    assert np.histogram(x, 4, (-6, 6))[0].min() >= 8
    assert 0.2 < y.std() < 0.6 and abs(y.mean() - 2) < 0.2


def test_paint_in_a_corner_adds_a_point_and_the_canvas_names_the_class(explorer):
    for count in range(1, 5):
        use_tool(explorer, "paint", (11, 8), class_name="B")
        assert len(explorer.points) == 40 + count
    assert explorer.picture.targets[0].name == "Paint class B: Parzen panel"


def test_extending_a_stroke_moves_no_painted_point():
    short, long = (drawing_data.paint_points((), "A", np.array(p)) for p in (STROKE[:2], STROKE))
    assert len(long) > len(short) and long[: len(short)] == short


def test_move_changes_only_the_nearest_point(explorer):
    explorer.set(data=[(0, 0, "A"), (0.6, 0, "B"), (5, 5, "A")])
    use_tool(explorer, "move", (0.5, 0.1), (5, 5), (-7, 3))
    assert explorer.values["data"] == ((0, 0, "A"), (-7, 3, "B"), (5, 5, "A"))


@pytest.mark.parametrize("data", [(), [(0, 0, "A")]])
def test_move_away_from_every_point_is_refused(explorer, data):
    with pytest.raises(DataError, match="no point here"):
        use_tool(explorer.set(data=data), "move", (5, 5), (6, 6))


def test_erase_removes_points_between_the_positions_of_a_fast_stroke(explorer):
    explorer.set(data=[(0, 0.5, "A"), (2, -0.5, "B"), (0, 1.5, "A"), (7, 0, "C")])
    use_tool(explorer, "erase", (-5, 0), (5, 0))
    assert explorer.values["data"] == ((0, 1.5, "A"), (7, 0, "C"))
    use_tool(explorer, "erase", (7.2, 0))
    assert explorer.values["data"] == ((0, 1.5, "A"),)


@pytest.mark.parametrize("button", ["Clear", "Reset", "Rings"])
def test_undo_recovers_a_drawing_that_a_button_replaced(explorer, button):
    use_tool(explorer, "paint", *STROKE)
    drawn = explorer.values["data"]
    click_button(explorer, button)
    assert explorer.values["data"] != drawn
    click_button(explorer, "Undo")
    assert explorer.values["data"] == drawn


def test_points_remain_readable_after_close(explorer):
    use_tool(explorer, "add", (1, 2))
    explorer.close()
    assert explorer.points[-1].tolist() == [1, 2]


def test_saved_csv_opens_in_the_workbench_and_in_a_new_explorer(explorer, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    use_tool(explorer, "paint", *STROKE, class_name="C")
    click_button(explorer, "Save CSV")
    path = tmp_path / "saved" / "draw_classes_1.csv"
    saved = load_dataset(path, label="class")
    assert explorers.draw_classes(saved.points, saved.labels).values == explorer.defaults | {
        "data": explorer.values["data"]
    }
    message = explorers.Workbench(path).message
    assert f"{len(explorer.points)} rows" in message and "A (20), B (20), C (" in message


def test_errors_and_rings_are_held_out():
    """With h = 0.1 the training error is zero, even if the labels are random."""
    rng = np.random.default_rng(0)
    points = rng.uniform(-7, 7, (80, 2))
    labels = rng.choice(["A", "B"], 80)
    picture = explorers.draw_classes(points, labels).set(h=0.1).picture
    score = cross_validate(trainer("normal", 0.1), points, labels)
    assert picture.numbers["parzen_error"] == score.error > 0.3
    [rings] = get_lines(picture.panels[0], "black")
    np.testing.assert_array_equal(rings, points[score.predicted != labels])


def test_caption_names_the_winner(explorer):
    assert "Neither wins" in explorer.picture.caption
    assert "Parzen wins" in explorer.reset("Rings").picture.caption
    assert "Gaussian wins" in explorer.set(data=DATA_SETS["unequal stripes"](0)).picture.caption


def test_class_c_keeps_its_colour_without_class_b(explorer):
    data = [(x, y, label.replace("B", "C")) for x, y, label in explorer.values["data"]]
    for panel in explorer.set(data=data).picture.panels:
        assert get_fill_colour(panel, (-0.5, 0)) == tint_colour(class_colour(2))


TRIANGLE = [(0, 0, "A"), (2, 0, "A"), (0, 2, "A")]
DIAGONAL = [(k, k, "B") for k in range(3, 8)]


@pytest.mark.parametrize(
    ("data", "covariance", "expected"),
    [
        ([], "full", "at least two classes"),
        (TRIANGLE, "full", "at least two classes"),
        (TRIANGLE + DIAGONAL[:2], "full", "Class B needs at least 3 points"),
        (TRIANGLE + DIAGONAL[:1], "spherical", "Class B needs at least 2 points"),
        ([*TRIANGLE, (4, 1, "B"), (4, 1, "B")], "spherical", "class B coincide"),
        (TRIANGLE + DIAGONAL, "full", "class B lie on a line"),
        ([*TRIANGLE, (4, 1, "C"), (5, 1, "C")], "diagonal", "class C lie on a line"),
        ([(0, 1, "A"), (1, 2, "A"), *DIAGONAL], "shared", "parallel lines"),
    ],
)
def test_panel_explains_a_missing_fit_and_still_takes_input(explorer, data, covariance, expected):
    picture = explorer.set(data=data, covariance=covariance).picture
    [(_, _, note)] = picture.panels[1].frame.notes
    assert expected in note.replace("\n", " ") and expected in explorer.get_alt_text()
    use_tool(explorer, "add", (-3, -4), panel_index=1)
    assert len(explorer.points) == len(data) + 1


def test_regions_are_drawn_when_no_point_can_be_held_out(explorer):
    shifted = [(x + 5, y, "B") for x, y, _ in TRIANGLE]
    picture = explorer.set(data=TRIANGLE + shifted).picture
    assert "Gaussian, full: too few points to hold any out." in picture.caption
    assert get_fill_colour(picture.panels[1], (6, 0.5)) == tint_colour(class_colour(1))


def test_point_limit_keeps_the_drawing(explorer):
    explorer.set(data=[(k / 100, k % 7, "AB"[k % 2]) for k in range(995)])
    with pytest.raises(DataError, match="at most 1,000 points"):
        use_tool(explorer, "paint", *STROKE)
    assert len(explorer.points) == 995


@pytest.mark.parametrize(
    ("points", "labels", "expected"),
    [
        ([[0, 0]], None, "both `points` and `labels`"),
        ([[0, 0, 0]], ["A"], "2 columns; got 3"),
        ([[0, 0], [1, 1]], ["A"], "`labels` has length 1"),
        ([[0, 0], [1, 1]], ["A", "cat"], "Row 1 .*'cat'"),
        ([[170, 70]], ["A"], "Row 0 .*x1 from -11 to 11"),
    ],
)
def test_invalid_initial_data_is_rejected(points, labels, expected):
    with pytest.raises(DataError, match=expected):
        explorers.draw_classes(points, labels)
