"""Default features, identifiers, decimal marks and the suggested label."""

import numpy as np
import pandas as pd
import pytest

from helpers import DataError, load_dataset
from helpers.files import AmbiguityError, Selection, list_numeric_columns
from helpers.files._column_inference import suggest_label
from helpers.files._sources import open_source
from helpers.files._table_selection import get_training_table
from tests.support.files import assert_dataset_equal, make_text

RNG = np.random.default_rng(0)
POINTS = RNG.normal(5, 1, (40, 2)).round(2)
LABELS = ["red"] * 25 + ["blue"] * 15
RISING_WITH_GAPS = 1000 + np.cumsum(RNG.integers(1, 50, 40))


def make_file_with_column(name, values, index=0):
    """A name of None writes no header. The label is the last column."""
    frame = pd.DataFrame({"u": POINTS[:, 0], "v": POINTS[:, 1], "kind": LABELS})
    frame.insert(index, name or "unnamed", values)
    return make_text(frame.to_csv(index=False, header=bool(name)))


@pytest.mark.parametrize(
    ("name", "values", "index"),
    [
        ("id", range(1, 41), 1),
        ("PatientID", RNG.integers(1000, 9999, 40), 2),
        ("subject_id", np.arange(40) // 4, 2),
        ("classid", range(1, 41), 0),
        ("Specimen No", RISING_WITH_GAPS, 0),
        ("index", [*range(25), *range(15)], 1),
        (None, range(40), 2),
        (None, np.roll(np.sort(RNG.integers(800_000, 90_000_000, 40)), 15), 0),
    ],
)
def test_identifier_is_left_out_unless_selected(name, values, index):
    file = make_file_with_column(name, values, index)
    data = load_dataset(file, label=-1)
    assert_dataset_equal(data, POINTS, LABELS)
    assert "(an identifier)" in repr(data)
    assert load_dataset(file, features=[index]).points[:, 0].tolist() == list(values)


SERIAL_COLUMNS = [
    ("participant", RISING_WITH_GAPS),
    ("height", range(58, 98)),
    ("dose_mg", range(0, 200, 5)),
    ("αριθμός", range(1, 41)),
    ("shuffled", RNG.permutation(40)),
    ("subject", np.random.default_rng(1).permutation(60)[:40]),
    ("rising within classes", np.roll(RISING_WITH_GAPS, 25)),
    (None, RISING_WITH_GAPS),
    (None, 1001 * RISING_WITH_GAPS),
]


@pytest.mark.parametrize(("name", "values"), SERIAL_COLUMNS)
def test_serial_integers_beside_label_are_ambiguous(name, values):
    file = make_file_with_column(name, values)
    with pytest.raises(AmbiguityError, match="features=") as error:
        load_dataset(file, label=-1)
    assert error.value.argument == "features"
    without, including = error.value.choices.values()
    assert_dataset_equal(load_dataset(file, -1, without), POINTS, LABELS)
    assert_dataset_equal(load_dataset(file, -1, including), np.c_[values, POINTS], LABELS)


@pytest.mark.parametrize(("name", "values"), SERIAL_COLUMNS)
def test_serial_integers_without_label_are_a_feature(name, values):
    assert_dataset_equal(load_dataset(make_file_with_column(name, values)), np.c_[values, POINTS])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("mass", RNG.permutation(np.arange(3000, 6000))[:40]),
        ("number of eggs", RNG.integers(0, 9, 40)),
        ("lipid", RNG.integers(30, 900, 40)),
        ("NO", RNG.permutation(900)[:40]),
        ("dose", [1, 2, 3, 4, 5] * 8),
        (None, RNG.integers(20_000, 90_000, 40)),
        (None, np.sort(RNG.integers(18, 70, 40))),
        (None, RNG.integers(600_000, 2_000_000, 40)),
    ],
)
def test_integer_measurement_is_a_feature(name, values):
    data = load_dataset(make_file_with_column(name, values), label=-1)
    assert_dataset_equal(data, np.c_[values, POINTS], LABELS)


def test_summary_gives_reason_for_each_other_column():
    summary = repr(load_dataset(make_text("x,y,unmeasured,remark\n1.5,2.5,,fine\n", "one.csv")))
    assert summary.startswith("one.csv: 1 row\n")
    assert "'unmeasured' (no values); 'remark' (not numbers)" in summary


def test_only_selected_columns_are_validated():
    file = make_text("id,year,u,v,note\n1,2001,1.5,2x,a\n2,2002,2.5,3,b\n3,2003,0.5,4,c\n")
    assert list_numeric_columns(file) == ["year", "u", "v"]
    assert_dataset_equal(load_dataset(file, features=["U "]), [[1.5], [2.5], [0.5]])


def test_unit_shared_by_all_cells_is_removed(make_grid):
    rows = [
        ["n", "u", "share", "price"],
        [4, "1,5 mm", "12%", "$3"],
        [2, "2,25 mm", "7.5%", "$4.50"],
    ]
    data = load_dataset(make_grid(rows))
    assert_dataset_equal(data, [[4, 1.5, 12, 3], [2, 2.25, 7.5, 4.5]])
    assert "the unit of 'u' is mm" in repr(data)
    with pytest.raises(DataError, match="'1,5 mm' in row 2"):
        load_dataset(make_grid([*rows, [3, "2 cm", "1%", "$1"]]), features=["u"])


def test_boolean_among_numbers_is_an_error(make_grid):
    with pytest.raises(DataError, match="'u' has 'True' in row 4"):
        load_dataset(make_grid([["u", "v"], [1, 2.5], [0.5, 3.5], [True, 1.5], [2.5, 4.5]]))


@pytest.mark.parametrize("separator", [",", "\t"])
def test_unused_column_does_not_prove_decimal_mark(separator):
    text = 'u|note\n1.250|"3,4"\n2.500|\n3.125|\n'.replace("|", separator)
    assert_dataset_equal(load_dataset(make_text(text)), [[1.25], [2.5], [3.125]])


def test_selected_column_proves_decimal_mark():
    file = make_text("mass;u\n950;1,5\n1.050;2\n2.300;3,25\n")
    data = load_dataset(file)
    assert_dataset_equal(data, [[950, 1.5], [1050, 2], [2300, 3.25]])
    assert "decimal=" in repr(data)
    with pytest.raises(AmbiguityError, match="thousands"):
        load_dataset(file, features=["mass"])
    file = make_text('a,b\n1.5,"3,750"\n2.5,"4,100"\n0.5,900\n')
    assert load_dataset(file).points[:, 1].tolist() == [3750, 4100, 900]
    file = make_text("a;b\n1.250.000;x\n2.500;x\n")
    assert load_dataset(file).points[:, 0].tolist() == [1_250_000, 2500]


@pytest.mark.parametrize(
    "text",
    [
        "mass;kind\n950;a\n1.050;b\n2.300;a\n",
        "mass;kind\n950;a\n1,050;b\n2,300;a\n",
        "mass\tkind\n950\ta\n1.050\tb\n2.300\ta\n",
        "mass;kind\n" + "".join(f"{k * 7 % 600 + 300};a\n" for k in range(600)) + "1.050;b\n",
    ],
    ids=["point", "comma", "tabs", "beyond the sample"],
)
def test_mark_that_could_be_for_thousands_is_ambiguous(text):
    with pytest.raises(AmbiguityError, match=r"'mass'.*'1.050'.*decimal=") as error:
        load_dataset(make_text(text))
    readings = [load_dataset(make_text(text), decimal=d) for d in error.value.choices.values()]
    assert {data.points[-1, 0] for data in readings} in ({1.05, 1050}, {2.3, 2300})


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (["Date", "when", "Notes", "u", "colour"], "colour"),
        (["remarks so far", "u", "colour"], "colour"),
        (["code1", "u", "rating"], "code1"),
        (["rating", "u", "code1"], "code1"),
        (["colour", "u", "Species"], "Species"),
        (["u", "letter"], "letter"),
        (["u", "rating", "v"], None),
        (["Date", "u", "Notes"], None),
    ],
)
def test_suggested_label(columns, expected):
    frame = pd.DataFrame(
        {
            "u": np.linspace(0.1, 5.3, 50),
            "v": np.linspace(7.1, 2.3, 50),
            "code1": np.repeat([1, 2], [30, 20]),
            "Species": np.repeat([2, 1], [20, 30]),
            "Date": ["May", "June"] * 25,
            "Notes": ["fine", "wet"] * 25,
            "when": ["2026-04-01", "2026-04-02"] * 25,
            "colour": ["red", "blue"] * 25,
            "letter": list("ABCDEFGHIJKLMNOPQRSTUVWXY") * 2,
            "rating": [1, 2, 3, 2, 5] * 10,
            "remarks so far": ["a", "b", "", "", ""] * 10,
        }
    )
    source = open_source(make_text(frame[columns].to_csv(index=False)))
    assert suggest_label(get_training_table(source, Selection())) == expected


def test_integer_key_that_is_name_and_index_of_different_columns_is_rejected():
    frame = pd.DataFrame({1: LABELS, 2: POINTS[:, 0], 3: POINTS[:, 1]})
    with pytest.raises(DataError, match="Pass '1' for that name, or '2' for that index"):
        load_dataset(frame, label=1)
    assert_dataset_equal(load_dataset(frame, label="1"), POINTS, LABELS)
    assert_dataset_equal(load_dataset(frame, label=0, features=[3]), POINTS[:, 1:], LABELS)


def test_unknown_column_of_wide_table_suggests_transpose(make_grid):
    file = make_grid([["u", *POINTS[:, 0]], ["v", *POINTS[:, 1]], ["kind", *LABELS]])
    with pytest.raises(DataError, match="transpose=True"):
        load_dataset(file, label="kind")
    assert_dataset_equal(load_dataset(file, label="kind", transpose=True), POINTS, LABELS)


def test_row_numbers_in_short_table_without_names_are_ambiguous():
    file = make_text("1 2 A\n2 3 A\n3 3 A\n4 5 B\n5 8 B\n6 6 B\n")
    for label in None, -1:
        with pytest.raises(AmbiguityError, match="features=") as error:
            load_dataset(file, label)
        choices = error.value.choices.values()
        assert [load_dataset(file, label, f).points.shape[1] for f in choices] == [1, 2]


def test_serial_column_that_is_only_feature_is_advised():
    frame = pd.DataFrame({"hours": range(1, 11), "pass": [0] * 5 + [1] * 5})
    with pytest.raises(AmbiguityError, match=r"features=\['hours'\]"):
        load_dataset(frame, "pass")


def test_units_of_training_and_test_sets_must_agree():
    files = [make_text(f"len,kind\n3 {unit},a\n4 {unit},a\n6 {unit},b\n") for unit in ("mm", "cm")]
    assert_dataset_equal(load_dataset(files[0], "kind"), [[3], [4], [6]], ["a", "a", "b"])
    with pytest.raises(DataError, match=r"in mm.*in cm"):
        load_dataset(files[0], "kind", test=files[1])
