"""Notebook 02: its claims and its pictures."""

import numpy as np
import pytest
from scipy import stats

from helpers import explorers
from helpers.explorers._lessons.gaussian import DATA_COLOUR
from helpers.explorers.style import HANDLE_STYLE, MODEL
from tests.support.claims import ClaimTests
from tests.support.pictures import get_fill_colour, get_lines


def get_full_score_gap(results):
    return abs(results["full training"] - results["full held out"])


CLAIMS = {
    "fit_by_hand": {
        "the formula is the maximum": lambda run: abs(run("The formula")["gap"]) < 1e-12,
        "both extremes score lower": lambda run: (
            min(run("Too narrow")["gap"], run("Too wide")["gap"]) > 2
        ),
        "a wrong mean needs a larger sigma": lambda run: (
            run(mean=1, sigma=3.6)["gap"] < run(mean=1, sigma=2)["gap"]
        ),
        "the best mean does not depend on sigma": lambda run: all(
            run(mean=4, sigma=sigma)["gap"] < run(mean=mean, sigma=sigma)["gap"]
            for mean in (3.9, 4.1)
            for sigma in (1, 3, 5)
        ),
    },
    "drag_gaussian_point": {
        "the mean moves 1/N of the distance": lambda run: (
            run()["mean shift"] == pytest.approx(run()["distance"] / 10)
        ),
        "a central point shrinks the ellipse": lambda run: run("In the middle")["area ratio"] < 1,
        "a point across the cloud enlarges it more": lambda run: (
            run("Across the cloud")["area ratio"] > 1.5 * run("Along the cloud")["area ratio"]
        ),
        "those two points are about equally far": lambda run: (
            0.8 < run("Across the cloud")["distance"] / run("Along the cloud")["distance"] < 1.25
        ),
        "an outlier reverses the correlation": lambda run: (
            run("Outlier")["correlation with"] < 0 < run("Outlier")["correlation without"]
        ),
        "one outlier among many has little effect": lambda run: (
            run("Outlier among many")["area ratio"] < 1.25
            and run("Outlier among many")["correlation with"] > 0.55
        ),
    },
    "gaussian_fit": {
        "a constraint never raises the training score": lambda run: (
            run()["full training"] >= run()["diagonal training"] >= run()["spherical training"]
        ),
        "two points have no full fit": lambda run: "full training" not in run("Too few points"),
        "the full covariance overfits": lambda run: (
            run("Overfitting")["full held out"] < run("Overfitting")["diagonal held out"]
        ),
        "training and held-out scores converge": lambda run: (
            get_full_score_gap(run(n=500)) < get_full_score_gap(run(n=5))
        ),
        "more data do not fix a wrong covariance type": lambda run: (
            run("Wrong shape")["diagonal held out"] < run("Wrong shape")["full held out"] - 0.5
        ),
    },
}


class TestClaims(ClaimTests):
    claims = CLAIMS


def test_fit_by_hand_draws_density_at_each_point():
    picture = explorers.fit_by_hand().set(mean=3.3, sigma=1.7).picture
    density_panel, surface_panel = picture.panels
    x, heights = np.vstack(get_lines(density_panel, DATA_COLOUR)[1::2]).T
    np.testing.assert_allclose(heights, stats.norm.pdf(x, 3.3, 1.7))
    assert len(x) == 5
    assert f"is {np.log(heights).sum():.3f}" in picture.caption
    assert get_fill_colour(surface_panel, (4, 2)) == "#08519c"
    assert get_fill_colour(surface_panel, (2, 4)) == "#9ecae1"


def test_dragging_surface_marker_sets_mean_and_sigma():
    explorer = explorers.fit_by_hand()
    explorer.drag("μ and σ", (5.5, 3.2))
    assert explorer.values == pytest.approx({"mean": 5.5, "sigma": 3.2}, abs=0.01)
    [curve] = get_lines(explorer.picture.panels[0], HANDLE_STYLE["color"])
    np.testing.assert_allclose(curve[:, 1], stats.norm.pdf(curve[:, 0], 5.5, 3.2), atol=1e-3)


@pytest.mark.parametrize("covariance", ["full", "diagonal", "spherical"])
def test_mean_and_ellipse_follow_dragged_point(covariance):
    explorer = explorers.drag_gaussian_point().set(covariance=covariance, n=7)
    explorer.drag("your point", (-6, 3.5))
    assert explorer.values["point"] == pytest.approx((-6, 3.5), abs=0.02)
    [panel] = explorer.picture.panels
    [other_points] = get_lines(panel, DATA_COLOUR)
    points = np.vstack([other_points, explorer.values["point"]])
    assert len(points) == 7
    full = np.cov(points.T, bias=True)
    expected_cov = {
        "full": full,
        "diagonal": np.diag(full.diagonal()),
        "spherical": full.trace() / 2 * np.eye(2),
    }[covariance]

    ellipses, [mean] = get_lines(panel, MODEL[covariance]["color"])
    np.testing.assert_allclose(mean, points.mean(axis=0))
    deviations = ellipses[np.isfinite(ellipses[:, 0])] - mean
    squared_distances = np.sum(deviations @ np.linalg.inv(expected_cov) * deviations, axis=1)
    assert set(squared_distances.round(6)) == {1, 4}


def test_gaussian_fit_reports_a_type_that_has_no_fit():
    picture = explorers.gaussian_fit().reset("Too few points").picture
    assert "full no fit; diagonal " in picture.caption
    assert not get_lines(picture.panels[1], MODEL["full"]["color"])
    assert len(get_lines(picture.panels[1], MODEL["diagonal"]["color"])) == 2
