"""Notebook 06's explorers of decision regions and test errors."""

import numpy as np
import pytest

from helpers import KERNELS, MODELS, DataError, bayes_error, explorers, two_class_data
from helpers.evaluation import GAUSSIAN_MODEL_NAMES, trainer
from helpers.explorers import _feature_plane
from helpers.explorers.picture import Picture
from helpers.explorers.style import MODEL, class_colour, tint_colour
from helpers.problems import two_gaussians
from tests.support.claims import ClaimTests
from tests.support.pictures import get_areas, get_fill_colour, get_lines
from tests.support.samples import select_results

CLAIMS = {
    "decision_regions": {
        "narrow windows raise the error": lambda run: (
            run("Narrow windows")["parzen_error"] > run()["parzen_error"]
        ),
        "wide windows have a low error": lambda run: run("Wide windows")["parzen_error"] < 0.1,
        "overlap raises the error": lambda run: (
            run("Heavy overlap")["gaussian_error"] > run()["gaussian_error"]
        ),
        "five boxes leave many points uncovered": lambda run: (
            run("Uncovered points")["parzen_uncovered"] > 40
        ),
    },
    "error_curves": {
        "the rule's bandwidths come last": lambda run: (
            max(select_results(run(), *GAUSSIAN_MODEL_NAMES, "wide"))
            < min(select_results(run(), *KERNELS))
        ),
        "almost all the error is the Bayes error": lambda run: (
            max(run().values()) < 0.1 * 100 * bayes_error(8)
        ),
        "the excess grows with s": lambda run: all(
            excess > run(s=1)[key] for key, excess in run().items()
        ),
        "five points multiply every excess": lambda run: all(
            run("Five points")[key] > 5 * excess for key, excess in run().items()
        ),
        "with five points, full is behind the simpler models": lambda run: (
            run("Five points")["full"]
            > max(select_results(run("Five points"), "diagonal", "spherical", "shared", "wide"))
        ),
        "the excess shrinks with N": lambda run: all(
            run("Twenty")[key] > excess > run("Plenty")[key] for key, excess in run().items()
        ),
    },
}


class TestClaims(ClaimTests):
    claims = CLAIMS


def test_narrow_windows_are_overconfident_and_wide_windows_underconfident():
    fits = [trainer("normal", 0.2), MODELS["shared"], trainer("normal", 4)]
    overconfidence = np.empty((30, len(fits)))
    for seed in range(len(overconfidence)):
        train, (points, labels) = two_class_data(4, 30, 200, seed)
        for index, fit in enumerate(fits):
            classifier = fit(*train)
            confidence = classifier.predict_proba(points).max(axis=1).mean()
            accuracy = 1 - classifier.error_rate(points, labels)
            overconfidence[seed, index] = confidence - accuracy
    narrow, gaussian, wide = np.median(overconfidence, axis=0)
    assert narrow > 0.07
    assert abs(gaussian) < 0.02
    assert wide < -0.15


def test_region_colour_matches_predicted_class():
    rng = np.random.default_rng(0)
    points = rng.normal(np.repeat([[-5, 1], [0, -3], [4, 3]], [30, 20, 10], axis=0), [2, 1])
    classifier = MODELS["full"](points, np.repeat([0, 1, 2], [30, 20, 10]))
    panel = _feature_plane.add_feature_panel(Picture(), "")
    _feature_plane.draw_decision_regions(panel, classifier)
    queries = rng.uniform(-7.5, 7.5, (200, 2))
    queries = queries[classifier.predict_proba(queries).max(axis=1) > 0.9]
    predicted = classifier.predict(queries)
    assert set(predicted) == {0, 1, 2}
    expected = [tint_colour(class_colour(index)) for index in predicted]
    assert [get_fill_colour(panel, query) for query in queries] == expected


@pytest.mark.parametrize(
    ("posterior_b", "class_index", "strength"), [(0.02, 0, 0.38), (0.6, 1, 0.06), (0.85, 1, 0.2)]
)
def test_shade_matches_posterior(posterior_b, class_index, strength):
    panel = _feature_plane.add_feature_panel(Picture(), "")
    _feature_plane.draw_posterior(panel, two_gaussians(4).bayes_rule())
    query = 3, np.log(posterior_b / (1 - posterior_b)) - 3  # At s = 4, the log-odds are x1 + x2.
    assert get_fill_colour(panel, query) == tint_colour(class_colour(class_index), strength)


def test_decision_regions_draw_training_points_test_points_and_mistakes():
    explorer = explorers.decision_regions().set(h=0.2, n=12)
    train, test = two_class_data(4, 12, 200, explorer.seed)
    fits = trainer("normal", 0.2), MODELS["full"]
    for panel, fit in zip(explorer.picture.panels, fits, strict=True):
        for index, name in enumerate("AB"):
            drawn_sets = get_lines(panel, class_colour(index))
            for drawn, (points, labels) in zip(drawn_sets, (test, train), strict=True):
                np.testing.assert_array_equal(drawn, points[labels == name])
        is_mistake = fit(*train).predict(test[0]) != test[1]
        np.testing.assert_array_equal(get_lines(panel, "black")[0], test[0][is_mistake])


@pytest.mark.parametrize("preset", [None, "Five points", "Twenty", "Plenty"])
def test_error_curve_panels_show_the_results_and_fill_their_axes(preset):
    picture = explorers.error_curves().reset(preset).picture
    total_panel, excess_panel, ranking_panel = picture.panels
    excess = list(picture.numbers.values())

    markers = [mark.get_xydata()[0] for mark in ranking_panel.marks if len(mark.get_xdata()) == 1]
    np.testing.assert_allclose(markers, np.column_stack([excess, range(9)]))
    assert max(excess) < ranking_panel.frame.x.high < 5 * np.ptp(excess)

    curve_ends = [mark.get_xydata()[-1] for mark in excess_panel.marks]
    np.testing.assert_allclose(curve_ends, [(8, value) for value in excess])
    assert max(excess) < excess_panel.frame.y.high < 4 * np.ptp(excess)

    [bayes_curve] = get_lines(total_panel, "black")
    np.testing.assert_allclose(bayes_curve[:, 1], 100 * bayes_error(np.arange(1, 9)))
    band = get_areas(total_panel)[1].get_path().vertices
    low, high = np.sort(band[band[:, 0] == 8, 1]) - bayes_curve[-1, 1]
    assert 0 <= low < np.mean(excess) < high
    assert band[:, 1].max() < total_panel.frame.y.high


def test_results_are_keyed_by_name_when_two_titles_are_equal():
    classifiers = {"full": MODELS["full"], "Gaussian, full": MODELS["normal"]}
    picture = explorers.error_curves(classifiers).picture
    assert picture.numbers["full"] < picture.numbers["Gaussian, full"]
    assert len(get_lines(picture.panels[1], MODEL["full"]["color"])) == 1


def test_error_curves_explain_that_no_classifier_can_be_fitted():
    def refuse_to_fit(points, labels):
        raise DataError("No fit.")

    picture = explorers.error_curves({"refusing": refuse_to_fit}).picture
    assert picture.caption.endswith("No classifier can be fitted.")
    assert not picture.numbers
