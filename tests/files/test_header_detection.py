"""Which row holds the names, and which is the first row of data."""

import numpy as np
import pytest

from helpers import DataError, load_dataset
from helpers.files import AmbiguityError
from tests.support.files import assert_dataset_equal, make_text

POINTS = np.random.default_rng(0).normal(5, 1, (40, 2)).round(2)
LABELS = ["red"] * 25 + ["blue"] * 15
HEADER = ["kind", "u", "v"]
ROWS = [[label, *point] for label, point in zip(LABELS, POINTS.tolist(), strict=True)]


@pytest.mark.parametrize(
    "header", [[0, 1, 2], ["kind", 2019, 2020], ["kind", 400.5, 412.25], ["kind", 0, 1]]
)
def test_numeric_header_is_not_data(make_grid, header):
    file = make_grid([header, *ROWS])
    data = load_dataset(file, label=0)
    assert_dataset_equal(data, POINTS, LABELS)
    assert data.feature_names == list(map(str, header[1:]))
    assert "header=0" in repr(data)
    assert len(load_dataset(file, label=0, header=0).points) == 41


@pytest.mark.parametrize("header", [[0, 1, 2], [2018, 2019, 2020], [450, 550, 700]])
def test_numeric_header_above_integers(make_grid, header):
    counts = np.random.default_rng(1).integers(0, 30, (12, 3))
    assert_dataset_equal(load_dataset(make_grid([header, *counts.tolist()])), counts)


def test_column_indices_that_fit_the_data_are_ambiguous(make_grid):
    file = make_grid([[0, 1, 2], [2, 0, 1], [1, 2, 0], [0, 0, 2], [2, 1, 1]])
    with pytest.raises(AmbiguityError, match="header=0") as error:
        load_dataset(file)
    assert [len(load_dataset(file, header=h).points) for h in error.value.choices.values()] == [
        4,
        5,
    ]


@pytest.mark.parametrize("first", [["red", 4, 5], ["green", 4.5, 5.5], ["red", 3, 7]])
def test_ordinary_first_row_is_data(make_grid, first):
    file = make_grid([first, *ROWS])
    assert len(load_dataset(file, label=0).points) == 41
    assert_dataset_equal(load_dataset(file, label=0, header=1), POINTS, LABELS)


@pytest.mark.parametrize("title", [[], [["Flower survey"]], [["# survey"]]])
def test_file_without_header(make_grid, title):
    assert_dataset_equal(load_dataset(make_grid([*title, *ROWS]), label=0), POINTS, LABELS)


@pytest.mark.parametrize(
    "units", [["-", "cm", "cm"], [None, "mmol/L", "mmHg"], ["text", "furlongs", "Grad"]]
)
def test_unit_row_does_not_replace_header(make_grid, units):
    data = load_dataset(make_grid([HEADER, units, *ROWS]), label="kind")
    assert_dataset_equal(data, POINTS, LABELS)
    assert data.feature_names == ["u", "v"]
    assert "1 line of text" in repr(data)


def test_detection_limits_in_first_row_are_reported(make_grid):
    file = make_grid([HEADER, ["red", "<0.01", "<0.01"], *ROWS])
    with pytest.raises(DataError, match=r"'u' has '<0.01' in row 2"):
        load_dataset(file, label="kind")
    assert_dataset_equal(load_dataset(file, label="kind", missing=["<0.01"]), POINTS, LABELS)


@pytest.mark.parametrize("name", ["% fat", "%fat", "# of eggs", "[glucose]", "<size>", "{a}"])
def test_first_name_may_start_with_punctuation(make_grid, name):
    data = load_dataset(make_grid([[name, "v", "kind"], *([*r[1:], r[0]] for r in ROWS)]), "kind")
    assert_dataset_equal(data, POINTS, LABELS)
    assert data.feature_names == [name, "v"]


@pytest.mark.parametrize("header", ["u,v", ",u,v"])
def test_label_column_may_have_no_name(header):
    text = "\n".join([header, *(",".join(map(str, row)) for row in ROWS)])
    data = load_dataset(make_text(text), label=0)
    assert_dataset_equal(data, POINTS, LABELS)
    assert data.feature_names == ["u", "v"]


def test_title_with_comma_above_two_columns():
    data = load_dataset(make_text("Survey, May\nu,kind\n1.5,a\n2.5,b\n"), label="kind")
    assert_dataset_equal(data, [[1.5], [2.5]], ["a", "b"])


def test_title_is_not_header_without_first_name():
    data = load_dataset(make_text("Survey\n-5;yes\n7;no\n13;yes\n"), label=1)
    assert_dataset_equal(data, [[-5], [7], [13]], ["yes", "no", "yes"])


@pytest.mark.parametrize(
    ("content", "points", "labels"),
    [
        ("302,156,42\n", [[302, 156, 42]], None),
        ("302 156 42", [[302, 156, 42]], None),
        ("a,b,c\n302,156,42\n", [[302, 156, 42]], None),
        ("302\n156\n42\n", [[302], [156], [42]], None),
        ("1\n2\n3\n", [[1], [2], [3]], None),
        ("0\n1\n2\n1\n", [[0], [1], [2], [1]], None),
        ("1 2 3 1 " * 5, [[1], [2], [3], [1]] * 5, None),
        ("0,1,0\n1,0,0\n0,0,1\n", [[0, 1, 0], [1, 0, 0], [0, 0, 1]], None),
        ("0,1\n1,0\n1,0\n", [[0, 1], [1, 0], [1, 0]], None),
        ("0,1,2\n0,1,0\n1,0,0\n", [[0, 1, 0], [1, 0, 0]], None),
        ("a,b\n" + "True,False\nFalse,True\n" * 2, [[1, 0], [0, 1]] * 2, None),
        ("pet\n" + "dog\ncat\n" * 5, [[]] * 10, ["dog", "cat"] * 5),
        ("dog\ncat\ndog\n", [[], [], []], ["dog", "cat", "dog"]),
        (",pet\n0,dog\n1,cat\n2,dog\n", [[], [], []], ["dog", "cat", "dog"]),
    ],
)
def test_tiny_table(content, points, labels):
    assert_dataset_equal(load_dataset(make_text(content)), points, labels)


def test_header_below_title_may_equal_a_class_name(make_grid):
    file = make_grid([["Survey"], ["red", "u", "v"], *ROWS])
    assert_dataset_equal(load_dataset(file, label="red"), POINTS, LABELS)


@pytest.mark.parametrize("row_count", [1, 3])
def test_row_with_class_label_is_not_a_header_or_unit_row(make_grid, row_count):
    file = make_grid([HEADER, *[["red", "n.d.", "n.d."]] * row_count, *ROWS])
    with pytest.raises(DataError, match=r"'u' has 'n.d.' in row 2"):
        load_dataset(file, label="kind")
    assert load_dataset(file, label="kind", missing=["n.d."]).dropped_rows == row_count


def test_first_text_value_is_ambiguous_if_unique_values_are_common(make_grid):
    labels = ["hen", *["cat", "dog"] * 6, "eel", "fox"]
    file = make_grid([[label] for label in labels])
    with pytest.raises(AmbiguityError, match="header=0") as error:
        load_dataset(file)
    readings = [load_dataset(file, header=value) for value in error.value.choices.values()]
    assert [data.labels.tolist() for data in readings] == [labels[1:], labels]
    assert load_dataset(file, label="hen").labels.tolist() == labels[1:]


def test_zero_above_one_column_of_fractions_is_ambiguous():
    """pandas names a single column 0, but a random walk starts there too."""
    walk = np.random.default_rng(0).normal(size=30).cumsum().round(4).tolist()
    file = make_text("0\n" + "".join(f"{value}\n" for value in walk))
    with pytest.raises(AmbiguityError, match="header=0") as error:
        load_dataset(file)
    readings = [load_dataset(file, header=value) for value in error.value.choices.values()]
    assert [data.points[:, 0].tolist() for data in readings] == [walk, [0, *walk]]


@pytest.mark.parametrize(
    "text",
    [
        "0\n173.4\n156.8\n160.8\n167.9\n172.0\n",
        "0\n173\n156\n160\n167\n172\n",
        "k,2019,2020,2021\nA,2140,2328,2132\nB,1480,2364,2180\nC,1784,2232,1944\nD,2116,2012,2220\n",
    ],
)
def test_first_row_that_may_be_numeric_header_is_ambiguous(text):
    with pytest.raises(AmbiguityError, match="header=1"):
        load_dataset(make_text(text))


def test_integer_label_column_may_have_no_name():
    data = load_dataset(make_text("a,b\n1,5.3,2.1\n1,4.2,2.6\n2,6.1,3.3\n2,6.6,3.9\n"), label=0)
    assert (data.feature_names, data.labels.tolist()) == (["a", "b"], [1, 1, 2, 2])
