"""Delimited text: separators, encodings, comments, and the errors that name a cause."""

import numpy as np
import pandas as pd
import pytest

from helpers import DataError, load_dataset
from helpers.files import AmbiguityError
from tests.support.files import assert_dataset_equal, make_text

POINTS = np.array([[5.1, 3.5], [4.9, -3.25], [6.2, 2.9], [5.9, 3.0], [7.0, 1.5], [6.4, 3.2]])
LABELS = ["red", "red", "blue", "blue", "blue", "red"]
BODY = "".join(f"{a},{b},{label}\n" for (a, b), label in zip(POINTS, LABELS, strict=True))
CLEAN = "length,width,kind\n" + BODY
FRAME = pd.DataFrame({"length": POINTS[:, 0], "width": POINTS[:, 1], "kind": LABELS})
ALIGNED = FRAME.to_string(index=False)

LAYOUTS = {
    "clean": CLEAN,
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "spaces and decimal commas": CLEAN.replace(",", "  ").replace(".", ","),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Excel Unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "Excel sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "CR line endings": CLEAN.replace("\n", "\r"),
    "empty rows": "\n,,\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "comments": '# made in "March\n% second, comment\n' + CLEAN.replace("7.0", "# checked\n7.0"),
    "title": "Flower survey, 2015\n\n" + CLEAN,
    "padded title": "Flower survey,,\n" + CLEAN,
    "prose above aligned columns": 'About "flowers:\n  6 of them\n\n' + ALIGNED,
    "title as wide as aligned columns": "Spring flower survey\n" + ALIGNED,
    "header in a comment": "# " + CLEAN.replace(",", " "),
    "case and spaces": " Length , WIDTH, Kind \n" + BODY.replace("2.9,blue", "2.9 , BLUE "),
    "row numbers": FRAME.to_csv(),
    "named row numbers": FRAME.set_axis([3, 9, 4, 1, 20, 7]).to_csv(index_label="ID"),
    "header one name short": FRAME.to_csv(index_label=False),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "MATLAB row terminators": CLEAN.replace(",", " ").replace("\n", ";\n"),
    "runs of tabs": CLEAN.replace(",", "\t").replace("\tblue", "\t\t\tblue"),
    "tabs and spaces": "length\twidth\tkind\n" + BODY.replace(",", "  ", -1).replace("  r", "\tr"),
    "spaces, then a tab": "length\twidth kind\n"
    + "".join(f"{a}   {b}\t{label}\n" for a, b, label in FRAME.to_numpy()),
}


def load_text(content, name="data.csv", **arguments):
    return load_dataset(make_text(content, name), **arguments)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_saved_layout_reads_like_clean_file(layout):
    data = load_text(LAYOUTS[layout], label="kind")
    assert_dataset_equal(data, POINTS, LABELS)
    assert [name.lower() for name in data.feature_names] == ["length", "width"]
    assert data.dropped_rows == 0


def test_tabs_separate_cells_that_contain_spaces():
    data = load_text("day\tu\tkind\n5 May\t1.5\tclass 1\n6 May\t2.5\tclass 2\n", label="kind")
    assert_dataset_equal(data, [[1.5], [2.5]], ["class 1", "class 2"])
    assert load_text("u\tv\tw\n1.5\t\t2\n2.5\t3\t4\n").dropped_rows == 1


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        ("μήκος πετάλου,πλάτος πετάλου,είδος", "cp1253"),
        ("délka lístku,šířka lístku,třída", "cp1250"),
        ("длина лепестка,ширина лепестка,вид", "cp1251"),
        ("Größe der Blüte,Länge,Art", "cp1252"),
    ],
)
def test_code_page_is_detected_and_reported(names, encoding):
    data = load_text(f"{names}\n{BODY}".encode(encoding), label=-1)
    assert data.feature_names == names.split(",")[:2]
    assert "the code page is cp125" in repr(data)  # German text is the same in cp1250 and cp1252


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("labels", [("ω1", "ω2"), ("ω₁", "猫"), ("è", "à"), ("×", "−")])
def test_unicode_labels_keep_their_spelling(labels, encoding):
    text = "kind,u\n" + "".join(f"{label},{k}.5\n" for k, label in enumerate(labels * 3))
    assert set(load_text(text.encode(encoding), label="kind").labels) == set(labels)


def test_encoding_argument_overrides_detection():
    content = CLEAN.replace("red", "ılık").encode("cp1254")
    assert "ılık" in load_text(content, label="kind", encoding="cp1254").labels
    for encoding in "utf-8", "klingon":
        with pytest.raises(DataError, match=f"not text in '{encoding}'"):
            load_text(content, encoding=encoding)


def test_single_column():
    assert_dataset_equal(load_text("Survey\nheight\n1,5\n2,25\n3\n"), [[1.5], [2.25], [3]])
    assert_dataset_equal(load_text("Survey, May\nheight\n?\n1,5\n2,25\n"), [[1.5], [2.25]])
    assert load_text("pet\n" + "big dog\ncat\n" * 5).labels.tolist() == ["big dog", "cat"] * 5
    assert load_text("2\n1\n2\n3\n", label=0).labels.tolist() == [2, 1, 2, 3]


def test_comma_between_integers_is_ambiguous_without_header():
    assert_dataset_equal(load_text("a,b\n1,5\n7,25\n"), [[1, 5], [7, 25]])
    with pytest.raises(AmbiguityError) as error:
        load_text("1,5\n7,25\n")
    assert error.value.argument == "separator"
    readings = [load_text("1,5\n7,25\n", separator=s) for s in error.value.choices.values()]
    assert [data.points.tolist() for data in readings] == [[[1, 5], [7, 25]], [[1.5], [7.25]]]


def test_missing_values_count_only_in_selected_columns():
    text = CLEAN + "NA,1.0,red\n2.0,?,red\n3.0,1.0,\n"
    data = load_text(text, label="kind")
    assert_dataset_equal(data, POINTS, LABELS)
    assert data.dropped_rows == 3
    assert "3 rows with a missing value (row 8, 9, 10) in 'length' (1), 'width' (1)" in repr(data)
    assert load_text(text, features=["length"]).dropped_rows == 1
    assert load_text("u\n1.5\n-999\nlost\n2.5\n", missing=["-999", "lost"]).dropped_rows == 2


def test_commented_row_is_left_out():
    data = load_text(CLEAN + "#2.5,3,red\n", label="kind")
    assert_dataset_equal(data, POINTS, LABELS)
    assert "1 comment line" in repr(data)


@pytest.mark.parametrize("separator", [",", "\t", " "])
def test_quote_alone_is_ditto_mark(separator):
    text = CLEAN.replace("3.0,blue", '3.0,"').replace(",", separator)
    assert_dataset_equal(load_text(text, label="kind"), POINTS, LABELS)


@pytest.mark.slow
def test_file_that_pandas_parses_in_chunks():
    """Whole chunks lack a label, and a distant typo still has its own row number."""
    head = "".join(f"{k}.25,{k % 7}.5,red\n" for k in range(500))
    text = ("length,width,kind\n" + head + "1.25,2.75,\n" * 700_000 + BODY).replace("\n", "\r\n")
    data = load_text(text + "NA,2,red\r\n", label="kind")
    assert data.labels.tolist() == ["red"] * 500 + LABELS
    assert data.dropped_rows == 700_001
    with pytest.raises(DataError, match=r"'1\.5x' in row 700508"):
        load_text(text + "1.5x,2,red\r\n", label="kind")


INVALID_FILES = {
    r"'length' has '6\.2x' in row 4": CLEAN.replace("6.2", "6.2x"),
    "'five' in row 2": CLEAN.replace("5.1", "five"),
    r"'5\.\.1' in row 1": BODY.replace("5.1", "5..1"),
    r"'1\.5a' in row 2": "x\n1.5a\n2.5\n3.5\n4.5\n",
    "'6,200' in row 6": "Title\n\n" + CLEAN.replace("6.2", '"6,200"'),
    "'inf' in row 4": CLEAN.replace("6.2", "inf"),
    "Row 4 does not have 3 values": CLEAN.replace("6.2", "6,2"),
    "row 608": CLEAN + BODY * 100 + "1,2,3,4\n",
    "quotation mark in row 4": CLEAN.replace("6.2", '"6.2'),
    "save with semicolons": CLEAN.replace(".", ","),
    "Row 3 does not have 3 values": "a b c\n1.5 2 3\n2.5 1\n3.5 2 1\n4.5 2 1\n",
    "is empty": "",
    "no rows": "a,b\n",
    "no numeric feature": "pet,size\ndog,big\ncat,small\ndog,big\ncat,small\n",
    "supported format": '{"a": [1, 2]}',
    "not a table": b"\xd0\xcf\x11\xe0" + bytes(600),
}


@pytest.mark.parametrize("message", INVALID_FILES)
def test_invalid_file_error_names_cause(message):
    with pytest.raises(DataError, match=message):
        load_text(INVALID_FILES[message])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"label": "colour"}, "length, width, kind"),
        ({"label": 3}, "0 to 2"),
        ({"label": "kind", "features": ["kind"]}, "is the label"),
        ({"features": ["kind"]}, "'red' in row 2"),
        ({"features": slice(2)}, "type slice"),
        ({"decimal": ";"}, "`decimal` must be"),
        ({"separator": "::"}, "`separator` must be"),
        ({"header": 99}, "`header` is 99"),
        ({"missing": "NA"}, "`missing` must be a list"),
    ],
)
def test_invalid_argument_is_named(arguments, message):
    with pytest.raises(DataError, match=message):
        load_text(CLEAN, **arguments)


def test_path_is_read_or_reported_missing(tmp_path):
    path = tmp_path / "data.csv"
    with pytest.raises(DataError, match="There is no file"):
        load_dataset(path)
    path.write_text(CLEAN)
    assert_dataset_equal(load_dataset(str(path), "kind"), POINTS, LABELS)


def test_trailing_semicolons_keep_decimal_commas():
    assert_dataset_equal(load_text("length;\n1,5;\n2,25;\n3,75;\n"), [[1.5], [2.25], [3.75]])


def test_codes_and_names_with_units_are_text():
    data = load_text("450 nm,550nm,dose,pack\n1.5,2,5mg,500 g\n2.5,7,10mg,1 kg\n0.5,4,5mg,2 kg\n")
    assert data.feature_names == ["450 nm", "550nm"]
