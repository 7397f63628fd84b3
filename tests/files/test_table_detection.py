"""Summary rows, notes and side tables are removed only on proof."""

import contextlib
import itertools

import numpy as np
import pandas as pd
import pytest
import scipy.stats

from helpers import load_dataset
from helpers.files import AmbiguityError
from tests.support.files import assert_dataset_equal, make_csv, make_sheet, make_text

POINTS = np.random.default_rng(0).normal([5, 20], [1, 3], (40, 2)).round(2)
LABELS = ["red"] * 25 + ["blue"] * 15
HEADER = ["kind", "u", "v"]
ROWS = [[label, *point] for label, point in zip(LABELS, POINTS.tolist(), strict=True)]


def summarize(label, statistic, rows=slice(None), decimals=3):
    return [label, *statistic(POINTS[rows], axis=0).round(decimals).tolist()]


def blank_repeated_labels(filler):
    return [row if index in (0, 25) else [filler, *row[1:]] for index, row in enumerate(ROWS)]


TOTAL = summarize("Total", np.sum)
MEAN = summarize("Mean", np.mean)
RED = slice(25)
BLUE = slice(25, None)
LAYOUTS = {
    "total": [*ROWS, TOTAL],
    "total in first row": [TOTAL, *ROWS],
    "unlabelled total": [*ROWS, summarize(None, np.sum)],
    "total in Finnish": [*ROWS, summarize("Yhteensä", np.sum)],
    "rounded mean": [*ROWS, [], summarize("平均", np.mean, decimals=2)],
    "several statistics": [*ROWS, [], TOTAL, MEAN, summarize("SD", np.std), ["n", 40, 40]],
    "extremes first": [*ROWS, summarize("Min", np.min), summarize("Max", np.max), MEAN],
    "subtotals": [
        *ROWS[RED],
        summarize("Total", np.sum, RED),
        summarize("Mean", np.mean, RED),
        *ROWS[BLUE],
        summarize("Total", np.sum, BLUE),
        summarize("Mean", np.mean, BLUE),
        TOTAL,
    ],
    "named subtotals": [
        *ROWS[RED],
        summarize("red Total", np.sum, RED),
        *ROWS[BLUE],
        summarize("blue Total", np.sum, BLUE),
    ],
    "footnote": [*ROWS, MEAN, [], ["Source: the field book"]],
    "side table": [*ROWS[:3], [*ROWS[3], None, "Mean", 5.1], *ROWS[4:]],
    "ditto marks": blank_repeated_labels('"'),
    "label once per class": blank_repeated_labels(None),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_row_is_lost_or_added(make_grid, layout):
    data = load_dataset(make_grid([HEADER, *LAYOUTS[layout]]), label="kind")
    assert_dataset_equal(data, POINTS, LABELS)
    assert data.dropped_rows == 0
    assert data.left_out or data.guesses


def test_pandas_describe_below_table(make_grid):
    footer = pd.DataFrame(POINTS).describe().round(4).reset_index().to_numpy().tolist()
    assert_dataset_equal(load_dataset(make_grid([HEADER, *ROWS, *footer]), "kind"), POINTS, LABELS)


def test_unlabelled_sum_of_single_column(make_grid):
    values = [41, 55, 38, 62, 47, 50, 44, 58, 39, 49]
    data = load_dataset(make_grid([["mass"], *([value] for value in [*values, sum(values)])]))
    assert data.points.mean() == pytest.approx(48.3)
    assert "row 12 (a total" in repr(data)


@pytest.mark.parametrize("label", ["Suma", "Average", "Total", "Max", "SD"])
def test_ordinary_last_row_is_kept_whatever_its_label(make_grid, label):
    data = load_dataset(make_grid([HEADER, *ROWS, [label, 4.25, 22.5]]), label="kind")
    assert_dataset_equal(data, [*POINTS, [4.25, 22.5]], [*LABELS, label])


@pytest.mark.parametrize("column_count", [1, 2, 9])
def test_last_row_equal_to_rounded_means_by_chance_is_kept(column_count):
    ratings = np.random.default_rng(0).integers(1, 6, (30, column_count))
    ratings = np.r_[ratings, [ratings.mean(axis=0).round()]]
    assert_dataset_equal(load_dataset(pd.DataFrame(ratings).add_prefix("q")), ratings)


def test_all_rows_keeps_proven_total(make_grid):
    data = load_dataset(make_grid([HEADER, *ROWS, TOTAL]), label="kind", all_rows=True)
    assert data.labels[-1] == "Total"


DOUBTFUL_FOOTERS = {
    "stale total": [["Total", TOTAL[1] - 4.5, TOTAL[2] - 19.5]],
    "second table": [[], ["Means"], ["red", 5.1, 15.2], ["blue", 4.9, 25.0]],
    "unknown statistic": [MEAN, ["Skewness", 0.25, -0.5]],
}


@pytest.mark.parametrize("footer", DOUBTFUL_FOOTERS)
def test_unproven_summary_is_ambiguous(make_grid, footer):
    file = make_grid([HEADER, *ROWS, *DOUBTFUL_FOOTERS[footer]])
    with pytest.raises(AmbiguityError, match="all_rows=False") as error:
        load_dataset(file, label="kind")
    assert (error.value.argument, *error.value.choices.values()) == ("all_rows", True, False)
    assert_dataset_equal(load_dataset(file, label="kind", all_rows=False), POINTS, LABELS)
    assert len(load_dataset(file, label="kind", all_rows=True).points) > len(POINTS)


def test_sum_of_few_rows_is_not_proof():
    assert len(load_dataset(make_text("x\n1\n2\n3\n")).points) == 3
    with pytest.raises(AmbiguityError, match="row 4"):
        load_dataset(make_text("party,seats\nA,30\nB,20\nC,50\n"))


@pytest.mark.parametrize("note", [7, "see\n# 4"])
def test_notes_column_is_not_a_feature(make_grid, note):
    file = make_grid([[*HEADER, "Notes"], *ROWS[:30], [*ROWS[30], note], *ROWS[31:]])
    assert_dataset_equal(load_dataset(file, label="kind"), POINTS, LABELS)


def test_merged_label_cells():
    def merge_labels(sheet):
        for cells in "A2:A10", "A11:A26", "A27:A41":
            sheet.merge_cells(cells)

    file = make_sheet([HEADER, *ROWS], merge_labels)
    assert_dataset_equal(load_dataset(file, "kind"), POINTS, LABELS)


def test_column_with_missing_values_after_empty_column_is_kept(make_grid):
    rows = [
        [u, v, None, kind if index % 5 != 2 else None] for index, (kind, u, v) in enumerate(ROWS)
    ]
    data = load_dataset(make_grid([["u", "v", None, "kind"], *rows]), label="kind")
    assert (len(data.points), data.dropped_rows) == (32, 8)


@pytest.mark.parametrize("levels", [(-1, 1), (100, 200), (12, 27), (0.1, 0.2)])
def test_center_point_of_design_is_kept(levels):
    points = [*itertools.product(levels, repeat=4), [round(np.mean(levels), 2)] * 4]
    assert_dataset_equal(load_dataset(pd.DataFrame(points, columns=list("abcd"))), points)


@pytest.mark.parametrize("step", [1, 100, 125, 0.125, 1250])
def test_multiples_of_one_step_are_not_a_total(step):
    frame = pd.DataFrame({"dose": step * np.arange(1, 4), "volume": 3 * step * np.arange(1, 4)})
    assert_dataset_equal(load_dataset(frame), frame.to_numpy())


def test_first_row_equal_to_shape_of_table_is_ambiguous():
    file = make_text("40 2\n" + "".join(f"{u} {v}\n" for u, v in POINTS))
    with pytest.raises(AmbiguityError, match="row 1"):
        load_dataset(file)
    assert_dataset_equal(load_dataset(file, all_rows=False), POINTS)


def test_rare_class_at_running_mean_is_kept():
    """Among many rare labels, one row matches the mean of the rows above it by chance."""
    values = np.random.default_rng(0).normal(size=2000).round(4)
    labels = np.array(["common"] * 2000, dtype=object)
    labels[5::10] = [f"rare {index}" for index in range(200)]
    values[1005] = values[:1005].mean().round(4)
    data = load_dataset(pd.DataFrame({"u": values, "kind": labels}), "kind")
    assert_dataset_equal(data, values[:, None], labels)


def make_named_rows(seed, column_count, *footer):
    """Return ten rows with distinct names, and a file in which statistics follow them."""
    points = np.random.default_rng(seed).normal(20, 3, (10, column_count)).round(1)
    rows = [[f"s{index}", *point] for index, point in enumerate(points.tolist())]
    rows += [[name, *statistic(points, axis=0).round(1).tolist()] for name, statistic in footer]
    return points, make_csv([["name", *"uvw"[:column_count]], *rows])


@pytest.mark.parametrize("column_count", [1, 3])
@pytest.mark.parametrize(
    "footer",
    [
        [("Mean", np.mean), ("SD", np.std)],
        [("Keskiarvo", np.mean), ("Hajonta", np.std)],
        [("Mean", np.mean), ("SD", np.std), ("IQR", scipy.stats.iqr)],
    ],
)
def test_statistics_below_named_rows_are_removed_or_ambiguous(column_count, footer):
    for seed in range(10):
        points, file = make_named_rows(seed, column_count, *footer)
        assert_dataset_equal(load_dataset(file, all_rows=False), points)


def test_row_named_mean_needs_less_arithmetic_evidence():
    for seed in range(10):
        points, file = make_named_rows(seed, 2, ("Average", np.mean))
        assert_dataset_equal(load_dataset(file), points)


def test_student_with_grade_average_and_mean_score_is_kept(make_grid):
    scores = [55, 91, 68, 47, 88, 73, 52, 99, 62, 71]  # the mean of the first nine is 70.6
    grades = ["Poor" if score < 60 else "Good" if score > 80 else "Average" for score in scores]
    rows = zip("ABCDEFGHIJ", scores, grades, strict=True)
    data = load_dataset(make_grid([["name", "score", "grade"], *rows]), "grade")
    assert_dataset_equal(data, np.c_[scores], grades)


def test_rare_last_class_at_extreme_of_sorted_table_is_never_removed_silently():
    for seed in range(10):
        masses = np.sort(np.random.default_rng(seed).lognormal(0, 2, 200))[::-1].round(2) + 0.02
        frame = pd.DataFrame({"mass": [*masses, *[masses[-1] - 0.01] * 2]}).round(2)
        with contextlib.suppress(AmbiguityError):
            data = load_dataset(frame.assign(kind=["a", "b"] * 100 + ["c"] * 2), "kind")
            assert len(data.points) == 202


@pytest.mark.parametrize(
    "rows",
    [
        [*([*row, 1.5 + row[1]] for row in ROWS), [*TOTAL, 0.25]],
        [*ROWS, ["Mode", 4.38, 17.25], summarize("Mean", np.mean, decimals=6)],
    ],
    ids=["ratio beside sums", "unknown statistic first"],
)
def test_partly_matching_footer_is_ambiguous(rows):
    with pytest.raises(AmbiguityError, match="all_rows"):
        load_dataset(make_csv(rows), 0)
    assert load_dataset(make_csv(rows), 0, all_rows=False).labels.tolist() == LABELS


@pytest.mark.parametrize("index", [0, 3])
def test_exact_total_of_few_rows_is_proven_by_its_name(index):
    rows = [["red", 12], ["blue", 20], ["green", 31]]
    rows.insert(index, ["Total", 63])
    assert_dataset_equal(load_dataset(make_csv([["colour", "n"], *rows])), [[12], [20], [31]])
