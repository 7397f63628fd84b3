"""`load_counts` reads each layout correctly, or asks which one it is."""

import numpy as np
import pandas as pd
import pytest

from helpers import DataError
from helpers.files import AmbiguityError
from helpers.files.counts import load_counts
from tests.support.files import make_text, make_workbook

ONE_HOT = "1,0,0\n" * 5 + "0,1,0\n" * 3 + "0,0,1\n" * 2


def load_text(text, **arguments):
    return load_counts(make_text(text), **arguments)


@pytest.mark.parametrize(
    "text",
    [
        "1\n2\n1\n3\n1\n2\n1\n3\n2\n1\n",
        "1 2 1 3 1 2 1 3 2 1\n",
        "pet\n" + "cat\n" * 5 + "dog\n" * 3 + "hen\n" * 2,
        "id,code\n" + "".join(f"{k},{code}\n" for k, code in enumerate("1213121321", 1)),
        "cat,dog,cat,hen,cat,dog,cat,hen,dog,cat\n",
        "stars,reviews\n3,2\n2,3\n1,5\n",
        "pet,kg\n" + "cat,3.5\n" * 5 + "dog,9.1\n" * 3 + "hen,2\n" * 2,
        ONE_HOT,
        "red,green,blue\n" + ONE_HOT,
        "5\n3\n2\n",
        "red,green,blue\n5,3,2\n",
        "5 3 2\n",
        "pet,count\ncat,5\ndog,3\nhen,2\n",
        "pet,count\ncat,4\ndog,3\nhen,2\ncat,1\n",
        "category,count\n1,5\n2,3\n3,2\n",
        "a,b,c\n3,1,1\n2,2,1\n",
    ],
)
def test_every_layout_gives_same_counts(text):
    assert load_text(text).counts.tolist() == [5, 3, 2]


@pytest.mark.parametrize("header", ["face,count\n", "Auge,Anzahl\n", ""])
def test_random_die_tallies_are_read_correctly(header):
    for counts in np.random.default_rng(0).multinomial(60, [1 / 6] * 6, size=40).tolist():
        result = load_text(header + "".join(f"{k},{n}\n" for k, n in enumerate(counts, 1)))
        assert (result.categories, result.counts.tolist()) == ([1, 2, 3, 4, 5, 6], counts)


def test_die_tallies_in_one_column_are_counts_unless_mostly_tied():
    for counts in np.random.default_rng(0).multinomial(60, [1 / 6] * 6, size=40).tolist():
        text = "".join(f"{count}\n" for count in counts)
        if len(set(counts)) > 3:
            assert load_text(text).counts.tolist() == counts
        else:
            with pytest.raises(AmbiguityError, match="labels or counts"):
                load_text(text)


def test_large_codes_beside_trial_numbers_are_ambiguous():
    rows = "".join(f"{trial},{[200, 404, 500][trial % 3]}\n" for trial in range(1, 41))
    with pytest.raises(AmbiguityError, match="label='code'"):
        load_text("trial,code\n" + rows)


@pytest.mark.parametrize("values", [[3, 5, 3, 6, 1, 2], [38, 42, 41, 42, 39, 40, 44, 41, 43, 42]])
def test_few_repeated_integers_are_ambiguous(values):
    text = "".join(f"{value}\n" for value in values)
    with pytest.raises(AmbiguityError, match="labels or counts"):
        load_text(text)
    assert load_text(text, counts=0).counts.tolist() == values
    assert load_text(text, label=0).counts.sum() == len(values)


@pytest.mark.parametrize("arguments", [{}, {"counts": "matches"}, {"label": 0, "counts": 1}])
def test_numeric_categories_keep_their_values(arguments):
    result = load_text("goals,matches\n0,12\n1,20\n2,12\n3,6\n", **arguments)
    assert (result.categories, result.counts.tolist()) == ([0, 1, 2, 3], [12, 20, 12, 6])


def test_series_of_counts_or_labels():
    labels = pd.Series([7, 2, 2, 0, 0, 0] * 2)
    for series in labels, labels.value_counts():
        result = load_counts(series)
        assert (result.categories, result.counts.tolist()) == ([0, 2, 7], [6, 4, 2])


def test_category_that_never_occurs_is_kept():
    assert load_text("a,b,c\n" + "1,0,0\n0,0,1\n" * 2).counts.tolist() == [2, 0, 2]


def test_tally_with_equal_row_sums_is_ambiguous():
    text = "heads,tails\n1,5\n2,4\n3,3\n"
    with pytest.raises(AmbiguityError) as error:
        load_text(text)
    readings = [load_text(text, counts=value) for value in error.value.choices.values()]
    assert [result.counts.tolist() for result in readings] == [[5, 4, 3], [6, 12]]


def test_reader_options_and_table_are_accepted():
    assert load_text("3,7\n4,6\n6,4\n5,5\n", separator=",").counts.tolist() == [18, 22]
    assert load_text("party,seats\nA,30\nB,20\nC,50\n", all_rows=True).counts.sum() == 100
    file = make_workbook(May=pd.DataFrame({"n": [5, 3]}), June=pd.DataFrame({"n": [1, 9]}))
    with pytest.raises(AmbiguityError, match="table="):
        load_counts(file)
    assert load_counts(file, table="June").counts.tolist() == [1, 9]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n0.5,1.2\n0.1,3.3\n", "cannot be counts"),
        ("x\n0.5\n0.1\n2.7\n", "cannot be counts"),
        (ONE_HOT + "1,1,0\n", "different sums"),
        ("heads,tails\n3,8\n5,2\n9,4\n", "different sums"),
        ("pet\n" + "cat\n" * 10, "only one category"),
        ("count\n5\nNA\n2\n", "lacks a count"),
    ],
)
def test_other_files_are_rejected_with_reason(text, message):
    with pytest.raises(DataError, match=message):
        load_text(text)


def test_small_counts_beside_consecutive_integers_are_ambiguous():
    """The first column could number the categories or the trials."""
    counts = np.random.default_rng(0).multinomial(50, [1 / 37] * 37).tolist()
    text = "pocket,spins\n" + "".join(f"{k},{count}\n" for k, count in enumerate(counts))
    with pytest.raises(AmbiguityError, match=r"label='spins'.*counts='spins'"):
        load_text(text)
    result = load_text(text, counts="spins")
    assert (result.categories, result.counts.tolist()) == (list(range(37)), counts)
    assert load_text(text, label="spins").counts.sum() == 37


def test_advice_for_single_row_of_labels_works():
    with pytest.raises(DataError, match=r"transpose=True.*`separator`"):
        load_text("H T H H T\n")
    assert load_text("H T H H T\n", transpose=True, separator=" ").counts.tolist() == [3, 2]


@pytest.mark.parametrize("names", [range(1, 9), "ABCDEFGH"])
def test_few_rolls_beside_trial_names_are_ambiguous(names):
    rows = zip(names, [3, 1, 6, 2, 5, 3, 4, 6], strict=True)
    with pytest.raises(AmbiguityError, match="label='roll'"):
        load_text("trial,roll\n" + "".join(f"{name},{roll}\n" for name, roll in rows))


def test_last_column_equal_to_sum_of_others_is_ambiguous():
    text = "red,blue,green,Total\n5,7,3,15\n"
    with pytest.raises(AmbiguityError, match="'Total'") as error:
        load_text(text)
    totals = [load_text(text, counts=value).counts.sum() for value in error.value.choices.values()]
    assert totals == [15, 30]


def test_row_names_of_r_table_are_not_categories():
    result = load_text('"","Var1","Freq"\n"1","2",5\n"2","4",3\n"3","6",2\n')
    assert (result.categories, result.counts.tolist()) == ([2, 4, 6], [5, 3, 2])
