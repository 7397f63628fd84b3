"""The roles of variables, sheets and files in the workbench."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from helpers import explorers, load_dataset
from helpers.explorers import Workbench
from tests.support.workbench import assert_code_reproduces, is_visible, make_frame, upload

pytestmark = pytest.mark.usefixtures("skip_rasterizing")


def get_roles(workbench):
    return {entry.name: dropdown.label for entry, dropdown in workbench.roles.dropdowns.items()}


def set_roles(workbench, **titles):
    for name, title in titles.items():
        [dropdown] = [
            each for entry, each in workbench.roles.dropdowns.items() if entry.name == name
        ]
        dropdown.label = title


def make_matrices():
    """Return training and test points of two classes, with four different row counts."""
    rng = np.random.default_rng(0)
    shapes = [(30, -4), (20, 5), (12, -4), (14, 5)]
    return [rng.normal(mean, 1, (row_count, 2)) for row_count, mean in shapes]


def save_labelled_sets(path, **names):
    """Save the variables of `names` (any of points, labels, test_points and test_labels)."""
    a, b, test_a, test_b = make_matrices()
    values = {
        "points": np.vstack([a, b]),
        "labels": np.repeat([1, 2], [30, 20]),
        "test_points": np.vstack([test_a, test_b]),
        "test_labels": np.repeat([1, 2], [12, 14]),
    }
    savemat(path, {name: values[role] for role, name in names.items()} | {"size": 3})


def test_roles_make_classes_with_their_own_test_points():
    savemat("course.mat", dict(zip(["p", "q", "r", "s"], make_matrices(), strict=True)))
    workbench = Workbench("course.mat")
    descriptions = [dropdown.description for dropdown in workbench.roles.dropdowns.values()]
    assert descriptions == ["p (30 by 2)", "q (20 by 2)", "r (12 by 2)", "s (14 by 2)"]
    assert set(get_roles(workbench).values()) == {"unused"}
    set_roles(
        workbench, p="training points", q="a class", s="test points of q", r="test points of p"
    )
    assert get_roles(workbench)["p"] == "a class"
    assert workbench.comparison.scores["full"].confusion.tolist() == [[12, 0], [0, 14]]
    assert "table=['p', 'q'], test_table=['r', 's']" in workbench.code
    assert_code_reproduces(workbench)
    set_roles(workbench, p="unused")
    assert get_roles(workbench) == {
        "p": "unused",
        "q": "a class",
        "r": "unused",
        "s": "test points of q",
    }
    set_roles(workbench, q="unused")
    assert set(get_roles(workbench).values()) == {"unused"}
    assert "role" in workbench.message


def test_roles_pair_matrices_with_label_variables():
    a, b, test_a, test_b = make_matrices()
    variables = {
        "m": np.vstack([a, b]),
        "u": np.repeat([1, 2], [30, 20]),
        "n": np.vstack([test_b, test_a]),
        "v": np.repeat([2, 1], [14, 12]),
    }
    savemat("course.mat", variables)
    workbench = Workbench("course.mat")
    set_roles(workbench, m="training points", u="labels", n="test points")
    assert workbench.comparison.predictions["full"].tolist() == variables["v"].tolist()
    set_roles(workbench, v="test labels")
    assert workbench.comparison.scores["full"].confusion.tolist() == [[12, 0], [0, 14]]
    assert "table='m', label='u', test_table='n', test_label='v'" in workbench.code
    assert_code_reproduces(workbench)


def test_names_prefill_roles_that_the_user_can_remove():
    a, b, test_a, test_b = make_matrices()
    savemat("train.mat", {"trainA": a, "trainB": b})
    savemat("test.mat", {"testB": test_b, "testA": test_a})
    workbench = Workbench("train.mat", test="test.mat")
    assert get_roles(workbench)["testB"] == "test points of trainB"
    assert workbench.comparison.scores["full"].confusion.tolist() == [[12, 0], [0, 14]]
    assert_code_reproduces(workbench)
    set_roles(workbench, testA="unused")
    assert workbench.comparison.scores["full"].confusion.tolist() == [[0, 0], [0, 14]]


def test_another_sheet_can_be_chosen_and_the_results_name_it(frame):
    with pd.ExcelWriter("book.xlsx") as book:
        frame.to_excel(book, sheet_name="spring", index=False)
        frame.set_axis([*"uvw", "class"], axis=1).to_excel(book, sheet_name="autumn", index=False)
    workbench = Workbench("book.xlsx", table="spring", features=["y"])
    set_roles(workbench, autumn="training points")
    assert get_roles(workbench) == {"spring": "unused", "autumn": "training points"}
    assert workbench.features.value == ("u", "v", "w")
    assert "table='autumn', label='class'" in workbench.code
    assert "autumn" in workbench.comparison.csv().decode()


@pytest.mark.parametrize("route", ["upload", "path"])
def test_several_files_make_one_class_each(workbench, frame, route):
    files = {f"{name}.csv": rows.drop(columns="kind") for name, rows in frame.groupby("kind")}
    for name, rows in files.items():
        rows.to_csv(name, index=False)
    if route == "upload":
        upload(workbench.data_picker, files)
    else:
        workbench.data_picker.text.value = "a.csv; b.csv"
    assert workbench.comparison.table.equals(explorers.Comparison(load_dataset([*files])).table)
    assert workbench.code.startswith("explorers.Workbench(['a.csv', 'b.csv']")


def test_roles_that_arrow_keys_pass_leave_other_tables_unchanged():
    save_labelled_sets("sets.mat", points="X", labels="y", test_points="Q", test_labels="k")
    workbench = Workbench("sets.mat", features=[1])
    assert "size (a single value)" in workbench.roles.widget.children[-1].value
    for name, title in ("Q", "test points"), ("k", "test labels"):
        [dropdown] = [d for entry, d in workbench.roles.dropdowns.items() if entry.name == name]
        while dropdown.label != title:
            dropdown.index += 1
    assert (
        "table='X', label='y', features=['X 1'], test_table='Q', test_label='k'" in workbench.code
    )
    set_roles(workbench, X="unused", k="unused")
    assert "'k'" not in workbench.code


def test_order_of_role_changes_does_not_affect_results():
    a, b, test_a, test_b = make_matrices()
    test = {"Xtest": np.vstack([test_a, test_b]), "ytest": np.repeat([1, 2], [12, 14])}
    savemat("fish.mat", {"salmon": a, "bass": b, **test})
    workbench = Workbench("fish.mat")
    set_roles(workbench, bass="a class", salmon="a class")
    assert workbench.comparison.scores["full"].error == 0


def test_class_label_can_be_selected_again():
    savemat("classes.mat", dict(zip(["class1", "class2"], make_matrices(), strict=False)))
    workbench = Workbench("classes.mat")
    workbench.label.value = ""
    assert workbench.comparison is None
    workbench.label.value = "class"
    assert workbench.comparison.classes == ["class1", "class2"]


def test_training_and_test_files_opened_together_are_not_classes(workbench):
    save_labelled_sets("train.mat", points="X", labels="y")
    save_labelled_sets("test.mat", test_points="X", test_labels="y")
    workbench.data_picker.text.value = "test.mat; train.mat"
    assert workbench.comparison.scores["full"].confusion.tolist() == [[12, 0], [0, 14]]
    assert workbench.test_picker.text.value == "test.mat"


def test_new_test_file_resets_test_roles():
    save_labelled_sets("train.mat", points="X", labels="y")
    save_labelled_sets("first.mat", test_points="P", test_labels="c")
    save_labelled_sets("second.mat", test_points="Xtest", test_labels="ytest")
    workbench = Workbench("train.mat", test="first.mat", test_table="P", test_label="c")
    workbench.test_picker.text.value = "second.mat"
    assert "test_table='Xtest', test_label='ytest'" in workbench.code


def test_test_label_column_can_be_selected(workbench):
    assert not is_visible(workbench.test_label)
    test = make_frame({"a": 6, "b": 4}, seed=1).rename(columns={"kind": "truth"})
    upload(workbench.test_picker, {"test.csv": test})
    assert workbench.data.test.labels is None
    assert is_visible(workbench.test_label)
    workbench.test_label.label = "truth"
    assert workbench.comparison.scores["full"].confusion.sum() == 10
    assert "test_label='truth'" in workbench.code
