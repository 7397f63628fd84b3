"""Roles: class tables, label variables and test sets, given explicitly or filled in from names."""

import numpy as np
import pandas as pd
import pytest

from helpers import DataError, load_dataset
from helpers.files import AmbiguityError, Selection
from helpers.files._loading import match_test_set
from helpers.files._sources import open_source
from helpers.files._table_selection import complete_selection
from tests.support.files import (
    assert_dataset_equal,
    make_cell_array,
    make_mat,
    make_npz,
    make_text,
    make_workbook,
)

RNG = np.random.default_rng(0)
A, B, TEST_A, TEST_B = (RNG.normal(mean, 1, (n, 2)) for mean, n in [(1, 30), (4, 20)] * 2)
TRAIN = np.r_[A, B]
TEST = np.r_[TEST_B, TEST_A]
Y_TRAIN = np.repeat([1, 2], [30, 20])
Y_TEST = np.repeat([2, 1], [20, 30])
FRAME = pd.DataFrame({"u": TRAIN[:, 0], "v": TRAIN[:, 1], "kind": Y_TRAIN})


def assert_classes(data, first, second):
    assert_dataset_equal(data, TRAIN, [first] * 30 + [second] * 20)


def assert_training_and_test_sets(data):
    assert_dataset_equal(data, TRAIN, Y_TRAIN)
    assert_dataset_equal(data.test, TEST, Y_TEST)


def make_matrix_text(points, name):
    return make_text("\n".join(" ".join(map(repr, row)) for row in points.tolist()), name)


@pytest.mark.parametrize("orient", [np.asarray, np.transpose])
@pytest.mark.parametrize("write", [make_mat, make_npz])
def test_one_matrix_per_class(write, orient):
    file = write(A=orient(A), B=orient(B))
    assert_classes(load_dataset(file, table=["A", "B"]), "A", "B")
    with pytest.raises(AmbiguityError, match=r"table=\['A', 'B'\]") as error:
        load_dataset(file)
    assert (error.value.argument, *error.value.choices.values()) == ("table", "A", "B", ["A", "B"])


def test_cell_array_holds_classes():
    assert_classes(load_dataset(make_mat(data=make_cell_array(A, B))), "data{1}", "data{2}")
    file = make_mat(data=make_cell_array(A, B), other=np.ones((4, 3)))
    assert_classes(load_dataset(file, table="data"), "data{1}", "data{2}")


def test_vectors_of_equal_length_are_classes_or_features():
    file = make_mat(salmon=A[:, 0], seabass=A[:, 1])
    with pytest.raises(AmbiguityError, match="table="):
        load_dataset(file)
    data = load_dataset(file, table=["salmon", "seabass"])
    assert_dataset_equal(data, A.T.reshape(-1, 1), ["salmon"] * 30 + ["seabass"] * 30)
    assert_dataset_equal(load_dataset(file, features=["salmon", "seabass"]), A)


def test_one_file_per_class():
    files = [make_matrix_text(A, "oak.txt"), make_matrix_text(B, "elm.dat")]
    tests = [make_matrix_text(TEST_B, "elm_test.txt"), make_matrix_text(TEST_A, "oak_test.txt")]
    data = load_dataset(files, test=tests)
    assert_classes(data, "oak", "elm")
    assert_dataset_equal(data.test, np.r_[TEST_A, TEST_B], data.labels)
    with pytest.raises(DataError, match="Two files are named 'oak'"):
        load_dataset([files[0], make_matrix_text(B, "oak.csv")])
    with pytest.raises(DataError, match="no column to match"):
        load_dataset([files[0], make_matrix_text(np.c_[B, B], "elm.txt")])


def test_class_sheets_are_matched_by_column_name():
    first = pd.DataFrame({"id": range(30), "u": A[:, 0], "v": A[:, 1]})
    second = pd.DataFrame({"V": B[:, 1], "U": B[:, 0], "id": range(20), "Notes": "fine"})
    data = load_dataset(make_workbook(A=first, B=second), table=["A", "B"])
    assert_classes(data, "A", "B")
    assert "'Notes' in 'B'" in repr(data)
    with pytest.raises(DataError, match="no column to match 'u'"):
        load_dataset(make_workbook(A=first, B=second.rename(columns={"U": "w"})), table=["A", "B"])


def test_sheets_with_their_own_labels_are_not_stacked():
    file = make_workbook(Raw=FRAME, Cleaned=FRAME[5:])
    with pytest.raises(AmbiguityError) as error:
        load_dataset(file, "kind")
    assert list(error.value.choices.values()) == ["Raw", "Cleaned"]
    data = load_dataset(file, "kind", table="cleaned")
    assert_dataset_equal(data, TRAIN[5:], Y_TRAIN[5:])
    assert "'Raw' (50 by 3)" in repr(data)


@pytest.mark.parametrize(
    "names",
    [
        "Xtrain ytrain Xtest ytest",
        "X_train y_train X_test y_test",
        "trainX trainY testX testY",
        "xTr yTr xTe yTe",
        "Xtrn Ytrn Xtst Ytst",
        "train_data train_labels test_data test_labels",
        "TrainingSet TrainingLabels TestSet TestLabels",
        "traindata trainlabels testdata testlabels",
        "train Ltrain test Ltest",
        "X y Xtest ytest",
        "Xtrain ttrain Xtest ttest",
        "fea_train gnd_train fea_test gnd_test",
    ],
)
@pytest.mark.parametrize("orient", [np.asarray, np.transpose])
def test_names_pair_labels_with_matrices_of_equal_size(names, orient):
    pairs = zip(names.split(), (orient(TRAIN), Y_TRAIN, orient(TEST), Y_TEST), strict=True)
    file = make_mat(**dict(reversed(list(pairs))))
    assert_training_and_test_sets(load_dataset(file))
    assert_dataset_equal(load_dataset(file, label=names.split()[3]), TEST, Y_TEST)


@pytest.mark.parametrize("names", [("strain", "contest"), ("restraint", "latest")])
def test_only_whole_words_suggest_roles(names):
    source = open_source(make_mat(**{names[0]: A, names[1]: B}))
    assert complete_selection(source, Selection()).table is None
    assert complete_selection(source, Selection(names[0])).test_table == ""


@pytest.mark.parametrize(
    ("variables", "arguments"),
    [
        ({"X": TEST, "Xval": TRAIN, "yval": Y_TRAIN}, {"label": "yval"}),
        ({"X1": TEST, "y1": Y_TEST, "X2": TRAIN, "y2": Y_TRAIN}, {"label": "y2"}),
        ({"X": TRAIN, "Y": np.eye(2)[Y_TRAIN - 1]}, {}),
        ({"X": TRAIN, "y": Y_TRAIN, "mu": [1.5, 2], "Sigma": np.eye(2)}, {}),
        ({"X": TRAIN, "y": Y_TRAIN}, {"label": "Y", "features": ["x"]}),
        ({"meas": TRAIN, "species": Y_TRAIN}, {}),
        ({"X": TRAIN.T, "g": Y_TRAIN}, {"label": "g"}),
        ({"s": {"a": TRAIN[:, 0], "b": TRAIN[:, 1], "y": Y_TRAIN}}, {"label": "s.y"}),
        ({"X": TRAIN, "y": Y_TRAIN, "Z": TEST}, {"label": "y", "features": ["X"]}),
        ({"X": TRAIN, "y": Y_TRAIN, "other": np.ones((9, 2))}, {"label": "y"}),
        ({"X": np.c_[Y_TRAIN, TRAIN]}, {"label": 0}),
        ({"P": TRAIN, "Q": TEST, "k": Y_TRAIN}, {"table": "P", "label": "k"}),
    ],
)
def test_label_variable_selects_its_matrix(variables, arguments):
    assert_classes(load_dataset(make_mat(**variables), **arguments), 1, 2)


def test_vector_can_be_an_additional_feature():
    data = load_dataset(make_mat(X=TRAIN, age=TEST[:, 0], y=Y_TRAIN), features=["X", "age"])
    assert_dataset_equal(data, np.c_[TRAIN, TEST[:, 0]], Y_TRAIN)


def test_single_feature_with_test_set():
    data = load_dataset(
        make_mat(xtrain=TRAIN[:, 0], ytrain=Y_TRAIN, xtest=TEST[:, 0], ytest=Y_TEST)
    )
    assert_dataset_equal(data.test, TEST[:, :1], Y_TEST)


def test_test_set_of_one_or_two_points():
    assert_dataset_equal(load_dataset(make_mat(X=TRAIN, y=Y_TRAIN, Xtest=TEST[:1])).test, TEST[:1])
    data = load_dataset(make_mat(X=TRAIN, y=Y_TRAIN, Xtest=TEST[:2], ytest=[2, 1]))
    assert_dataset_equal(data.test, TEST[:2], [2, 1])


def test_both_files_may_use_same_variable_names():
    files = [make_mat(P=TRAIN, k=Y_TRAIN), make_mat(P=TEST, k=Y_TEST, Q=A)]
    data = load_dataset(files[0], "k", test=files[1], test_table="P", test_label="k")
    assert_training_and_test_sets(data)


def test_sheet_may_be_named_like_label_column():
    file = make_workbook(kind=FRAME, notes=pd.DataFrame({"text": ["a", "b"]}))
    assert_classes(load_dataset(file, "kind"), 1, 2)


def test_explicit_test_table_and_label():
    file = make_mat(X=TRAIN, y=Y_TRAIN, Xt=TEST, yt=Y_TEST)
    assert_training_and_test_sets(load_dataset(file, test_table="Xt", test_label="yt"))
    assert "'Xt' (50 by 2), 'yt' (50 by 1)" in repr(load_dataset(file))
    with pytest.raises(DataError, match="`test_table` has 'Xs'"):
        load_dataset(file, test_table="Xs")


def test_empty_string_removes_a_role():
    file = make_mat(Xtrain=TRAIN, ytrain=Y_TRAIN, Xtest=TEST, ytest=Y_TEST)
    assert load_dataset(file, test_table="").test is None
    assert_dataset_equal(load_dataset(file, test_label="").test, TEST)
    assert_dataset_equal(load_dataset(file, label=""), TRAIN)


@pytest.mark.parametrize("table", [None, ["A", "B"], ["trainA", "trainB"]])
def test_training_and_test_matrix_per_class(table):
    data = load_dataset(make_mat(testB=TEST_B, trainA=A, trainB=B, testA=TEST_A), table=table)
    assert_classes(data, "A", "B")
    assert_dataset_equal(data.test, np.r_[TEST_A, TEST_B], data.labels)


def test_class_test_tables_pair_by_position():
    file = make_mat(x1=A, x2=B, p=TEST_B, q=TEST_A)
    data = load_dataset(file, table=["x1", "x2"], test_table=["q", "p"])
    assert_dataset_equal(data.test, np.r_[TEST_A, TEST_B], data.labels)
    data = load_dataset(file, table=["x1", "x2"], test_table=["", "p"])
    assert_dataset_equal(data.test, TEST_B, ["x2"] * 20)
    with pytest.raises(DataError, match="as many tables"):
        load_dataset(file, table=["x1", "x2"], test_table=["p"])


@pytest.mark.parametrize(
    ("table", "offset", "expected"),
    [(["X2", "X1"], 0, ["X1", "X2"]), (["P", "Q"], 0, ["P", "Q"]), (["P", "Q"], -1, ["P", "Q"])],
)
def test_integer_test_labels_refer_to_class_tables(table, offset, expected):
    file = make_mat(X1=A, X2=B, P=A, Q=B, Xtest=TEST, ytest=Y_TEST + offset)
    data = load_dataset(file, table=table)
    assert_dataset_equal(data.test, TEST, np.array(expected)[Y_TEST - 1])
    assert f"{1 + offset} is {expected[0]}" in repr(data)


def test_matrix_named_test_is_unlabelled_test_set():
    data = load_dataset(make_mat(class1=A, class2=B, test=TEST))
    assert_classes(data, "class1", "class2")
    assert_dataset_equal(data.test, TEST)
    assert list(data.test.rows) == list(range(1, 51))
    assert "Test set without labels" in repr(data)


def test_test_file_of_matrices():
    train = make_mat(Xtrain=TRAIN, ytrain=Y_TRAIN)
    for variables in {"Xtest": TEST, "ytest": Y_TEST}, {"Xtrain": TEST, "ytrain": Y_TEST}:
        assert_training_and_test_sets(load_dataset(train, test=make_mat(**variables)))
    data = load_dataset(make_mat(trainA=A, trainB=B), test=make_mat(testB=TEST_B, testA=TEST_A))
    assert_dataset_equal(data.test, np.r_[TEST_A, TEST_B], data.labels)
    with pytest.raises(AmbiguityError, match="test_table="):
        load_dataset(train, test=make_mat(P=TEST_A, Q=TEST_B))


def test_training_and_test_sheets():
    data = load_dataset(make_workbook(Test=FRAME[:9], Training=FRAME), label="kind")
    assert_classes(data, 1, 2)
    assert_dataset_equal(data.test, TRAIN[:9], Y_TRAIN[:9])


TRAINING_FILE = make_text("id,u,v,sex\n1,1.5,7,Male\n2,2.5,3,Female\n3,0.5,9,Male\n", "train.csv")


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("SEX;V;U\nmale;1;4,5\nFEMALE;2;5,5\n", ["Male", "Female"]),
        ("7,4.5,1,male\n8,5.5,2,male\n", ["Male", "Male"]),
        ("v,u\n1,4.5\n2,5.5\n", None),
        ("4.5,1\n5.5,2\n", None),
        ("v,u,sex\n1,4.5,?\n2,5.5,?\n", None),
    ],
)
def test_test_file_takes_training_columns_and_spellings(text, labels):
    test = load_dataset(TRAINING_FILE, "sex", test=make_text(text)).test
    assert_dataset_equal(test, [[4.5, 1], [5.5, 2]], labels)
    assert test.feature_names == ["u", "v"]


@pytest.mark.parametrize("text", ["u,w,sex\n1.5,2,male\n2.5,3,male\n", "1,4.5,1\n2,5.5,2\n"])
def test_test_file_without_certain_match_is_rejected(text):
    """Three unnamed columns could lack the identifier or the label."""
    with pytest.raises(DataError, match="no column to match"):
        load_dataset(TRAINING_FILE, "sex", test=make_text(text))


def test_unknown_test_labels_are_kept_and_named():
    data = load_dataset(TRAINING_FILE, "sex", test=make_text("u,v,sex\n1.5,2,M\n2.5,3,male\n"))
    assert data.test.labels.tolist() == ["M", "Male"]
    assert data.unknown_test_labels == ["M"]
    assert "not classes: M" in repr(data)


def test_test_set_equal_to_training_set_is_reported():
    assert "training error" in repr(load_dataset(FRAME, "kind", test=FRAME[::-1]))
    assert not load_dataset(FRAME, "kind", test=FRAME.assign(u=0.5)).is_test_same_as_training


@pytest.mark.parametrize(
    "text", ["v,U,sex\n1,4.5,male\n2,5.5,female\n", "p,q,sex\n4.5,1,Male\n5.5,2,Female\n"]
)
def test_separately_loaded_test_set_is_matched(text):
    test = match_test_set(load_dataset(TRAINING_FILE, "sex"), load_dataset(make_text(text), "sex"))
    assert_dataset_equal(test, [[4.5, 1], [5.5, 2]], ["Male", "Female"])


def test_completed_selection_is_stable():
    source = open_source(make_mat(Xtrain=TRAIN, ytrain=Y_TRAIN, Xtest=TEST, ytest=Y_TEST))
    selection = complete_selection(source, Selection())
    assert selection == Selection("Xtrain", "ytrain", None, "Xtest", "ytest")
    assert complete_selection(source, selection) == selection


@pytest.mark.parametrize("row_count", [4, 10])
def test_wide_matrix_without_evidence_of_orientation_is_ambiguous(row_count):
    points = np.random.default_rng(0).normal(size=(row_count, 64))
    for file in make_mat(X=points), make_matrix_text(points, "wide.txt"):
        with pytest.raises(AmbiguityError, match="transpose=") as error:
            load_dataset(file)
        upright, transposed = error.value.choices.values()
        assert_dataset_equal(load_dataset(file, transpose=upright), points)
        assert_dataset_equal(load_dataset(file, transpose=transposed), points.T)
    with pytest.raises(AmbiguityError, match="transpose="):
        load_dataset(make_mat(A=points, B=points + 1), table=["A", "B"])


def test_one_hot_columns_are_points():
    one_hot = np.eye(6)[np.arange(60) % 6]
    assert_dataset_equal(load_dataset(make_mat(rolls=one_hot.T)), one_hot)


@pytest.mark.parametrize("edit", [lambda frame: frame[5:], lambda frame: frame / frame.std()])
def test_versions_of_one_sample_are_not_classes(edit):
    frame = FRAME[["u", "v"]]
    variables = {"train_raw": frame, "train_edited": edit(frame)}
    for file in make_workbook(**variables), make_npz(**variables):
        with pytest.raises(AmbiguityError, match="table='train_raw'"):
            load_dataset(file)


def test_named_classes_pair_with_their_test_tables():
    file = make_mat(train_oak=A, train_elm=B, test_elm=TEST_B, test_oak=TEST_A)
    data = load_dataset(file)
    assert_classes(data, "oak", "elm")
    assert_dataset_equal(data.test, np.r_[TEST_A, TEST_B], data.labels)


def test_label_variable_selects_its_table_among_vectors():
    file = make_mat(X=TRAIN, age=TEST[:, 0], mass=TEST[:, 1], y=Y_TRAIN)
    assert_classes(load_dataset(file, label="y"), 1, 2)
    file = make_mat(x1=TRAIN[:, 0], y1=Y_TRAIN, x2=TEST[:, 0], y2=Y_TEST)
    assert_dataset_equal(load_dataset(file, label="y2"), TEST[:, :1], Y_TEST)


def test_labels_are_not_the_feature_when_points_are_complex():
    data = load_dataset(make_mat(X=TRAIN * 1j, y=Y_TRAIN))
    assert (data.feature_names, data.label_name) == ([], "y")
    assert "'X 0' (not numbers)" in repr(data)


@pytest.mark.parametrize(
    "names", [("Sepal.Width", "Sepal.Length"), ("width (cm)", "length (cm)"), ("wid", "len")]
)
def test_similar_names_in_another_order_are_not_matched_by_position(names):
    train = FRAME.set_axis(["sepal_length", "sepal_width", "kind"], axis=1)
    test = pd.DataFrame(TEST, columns=names)
    with pytest.raises(DataError, match="no column to match"):
        load_dataset(train, "kind", test=test)
    assert_dataset_equal(load_dataset(train, "kind", test=test.iloc[:, ::-1]).test, TEST[:, ::-1])


def test_integer_coordinates_named_y_are_not_labels():
    with pytest.raises(AmbiguityError, match="'x, y'"):
        load_dataset(make_mat(x=[1, 2, 3, 4, 5, 7], y=[2, 4, 5, 4, 5, 8]))


def test_integer_vectors_named_class_are_classes():
    data = load_dataset(make_mat(class1=[1, 2, 2, 1, 1], class2=[5, 6, 6, 5, 6]))
    assert data.labels.tolist() == ["class1"] * 5 + ["class2"] * 5


def test_short_wide_matrices_are_ambiguous():
    with pytest.raises(AmbiguityError, match="transpose="):
        load_dataset(make_mat(class1=A[:8].T, class2=B[:8].T))


def test_feature_subset_of_unlabelled_test_matrix():
    for variables in {"class1": A, "class2": B}, {"X": TRAIN, "y": Y_TRAIN}:
        data = load_dataset(make_mat(**variables, test=TEST), features=[1])
        assert_dataset_equal(data.test, TEST[:, 1:])


def test_file_named_test_is_not_a_class_by_default():
    files = [make_matrix_text(A, "control.txt"), make_matrix_text(B, "test.txt")]
    with pytest.raises(AmbiguityError, match="test="):
        load_dataset(files)
    assert_classes(load_dataset(files, table=["control", "test"]), "control", "test")
    data = load_dataset([files[0], make_matrix_text(B, "drug.txt"), files[1]])
    assert_classes(data, "control", "drug")
    assert_dataset_equal(data.test, B)


def test_test_label_without_test_table_is_listed_as_unused():
    assert "'k' (50 by 1)" in repr(
        load_dataset(make_mat(X=TRAIN, y=Y_TRAIN, k=Y_TEST), test_label="k")
    )


def test_class_sheets_may_have_integer_features():
    frames = [pd.DataFrame({"u": x[:, 0], "stars": np.arange(len(x)) % 5}) for x in (A, B)]
    file = make_workbook(trainA=frames[0], trainB=frames[1])
    assert set(load_dataset(file).labels) == {"A", "B"}
    file = make_workbook(trainA=frames[0].assign(sex=["f", "m"] * 15), trainB=frames[1])
    with pytest.raises(AmbiguityError, match=r"table=\['trainA', 'trainB'\]"):
        load_dataset(file)


def test_labels_of_matrix_need_not_recur():
    assert_dataset_equal(load_dataset(make_mat(X=A[:3], y=[1, 2, 3])), A[:3], [1, 2, 3])


def test_complex_matrix_is_not_a_candidate_beside_real_one():
    assert_dataset_equal(load_dataset(make_mat(X=A, spectrum=B * 1j)), A)
