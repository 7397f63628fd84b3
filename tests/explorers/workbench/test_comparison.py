import csv
import io

import numpy as np
import pandas as pd
import pytest

from helpers import MODELS, DataError, cross_validate, load_dataset
from helpers.evaluation import Score, trainer
from helpers.explorers import Comparison
from helpers.explorers._workbench import comparison as comparison_module
from tests.support.workbench import make_frame


@pytest.fixture
def load(tmp_path):
    def load(frame, name="train.csv", label="kind"):
        frame.to_csv(tmp_path / name, index=False)
        return load_dataset(tmp_path / name, label, [name for name in frame if name != "kind"])

    return load


def read_csv_rows(content):
    return list(csv.reader(content.decode("utf-8-sig").splitlines()))


class NearestMean:
    """A classifier with nothing but `predict`."""

    def __init__(self, points, labels):
        self.classes = np.unique(labels)
        self.means = np.array([points[labels == name].mean(axis=0) for name in self.classes])

    def predict(self, points):
        return self.classes[np.linalg.norm(points[:, None] - self.means, axis=2).argmin(axis=1)]


@pytest.mark.slow
def test_scores_match_scikit_learn_on_a_test_set(load):
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.metrics import balanced_accuracy_score, confusion_matrix
    from sklearn.neighbors import KNeighborsClassifier

    train = make_frame({"a": 70, "b": 30})
    test = make_frame({"a": 20, "b": 60}, 1)
    estimators = {
        "shared": LinearDiscriminantAnalysis(solver="lsqr"),
        "knn": KNeighborsClassifier(),
    }
    test_set = load(test[["z", "kind", "x", "y"]], "test.csv")
    comparison = Comparison(load(train), test=test_set, models={"knn": estimators["knn"]})
    assert not hasattr(estimators["knn"], "classes_")
    for name, estimator in estimators.items():
        predicted = estimator.fit(train[[*"xyz"]], train.kind).predict(test[[*"xyz"]])
        score = comparison.scores[name]
        assert score.confusion.tolist() == confusion_matrix(test.kind, predicted).tolist()
        assert score.balanced_error == pytest.approx(
            1 - balanced_accuracy_score(test.kind, predicted)
        )
        assert comparison.predictions[name].tolist() == predicted.tolist()


def test_baseline_learns_the_majority_class_from_the_training_set(load):
    test = load(make_frame({"a": 20, "b": 60}, 1), "test.csv")
    comparison = Comparison(load(make_frame({"a": 70, "b": 30})), test=test)
    expected = ["Baseline", "75.00", "", "50.00", "", "always answers 'a'"]
    assert expected in read_csv_rows(comparison.csv())


def test_test_columns_are_matched_as_load_dataset_matches_them(load, tmp_path):
    train = make_frame({"a": 20, "b": 20}, gap=4).rename(columns={"x": "Length", "y": "Width"})
    test = make_frame({"a": 9, "b": 9}, 1, gap=4).rename(columns={"x": "length", "y": "width"})
    train = load(train[["Length", "Width", "kind"]])
    comparison = Comparison(train, test=load(test[["width", "length", "kind"]], "test.csv"))
    together = load_dataset(tmp_path / "train.csv", "kind", test=tmp_path / "test.csv")
    assert comparison.table.equals(Comparison(together).table)
    assert comparison.scores["full"].error < 0.2
    with pytest.raises(DataError, match="Width"):
        Comparison(train, test=load(test[["length", "z", "kind"]], "test.csv"))


def test_scores_without_a_test_set_are_those_of_cross_validate(load):
    data = load(make_frame({"a": 50, "b": 25, "c": 15}))
    table = Comparison(data, models={"nearest mean": NearestMean}).table
    for name, fit in (MODELS | {"nearest mean": NearestMean}).items():
        assert table.error[name] == cross_validate(fit, data.points, data.labels).error


def test_custom_model_is_not_identified_by_its_name(load, monkeypatch):
    monkeypatch.setattr(comparison_module, "PARZEN_ROWS", 50)
    data = load(make_frame({"a": 50, "b": 40}))
    comparison = Comparison(data, models={"box": NearestMean, "Gaussian, full": NearestMean})
    assert comparison.scores["box"].confusion.sum() == 90
    assert comparison.scores["normal"].confusion.sum() == 50
    assert comparison.scores["full"].error != comparison.scores["Gaussian, full"].error
    assert "Parzen, box" not in repr(comparison)


def test_invalid_arguments_are_named(load):
    data = load(make_frame({"a": 10, "b": 10}))
    with pytest.raises(TypeError, match="`models` must be a dict"):
        Comparison(data, models=[NearestMean])
    with pytest.raises(DataError, match="ridge"):
        Comparison(data, ridge=-1)
    with pytest.raises(DataError, match="`bandwidth` must"):
        Comparison(data, bandwidth="wide")
    with pytest.raises(DataError, match="no test set"):
        Comparison(data).predictions_csv()
    with pytest.raises(DataError, match="501 different values"):
        Comparison(load(make_frame({f"class {index}": 2 for index in range(501)})))


@pytest.mark.slow
@pytest.mark.parametrize("has_test_set", [False, True])
def test_rare_classes_keep_their_share_of_the_error(load, has_test_set):
    sizes = {"common": 19_940} | {f"rare {name}": 15 for name in "abcd"}
    data = load(make_frame(sizes, gap=0))  # the classes are identical, so 0.3 % is the minimum
    test = load(make_frame(sizes, 1, 0), "test.csv") if has_test_set else None
    comparison = Comparison(data, test=test)
    assert comparison.baseline == pytest.approx(0.003)
    assert comparison.table.error.between(0.0027, 0.008).all()
    assert comparison.table.balanced_error.min() > 0.7
    assert comparison.scores["full"].confusion.sum() == 20_000
    assert comparison.scores["normal"].confusion.sum() < 5100
    assert "5,000 of the 20,000 rows" in repr(comparison)


def test_every_obstacle_is_named_and_can_be_left_out(load):
    frame = make_frame({"a": 30, "b": 30}).assign(flat=0.1, once=0.0)
    frame.loc[:29, "y"] = 2.5  # constant in one class
    frame.loc[[3, 40], "once"] = 1.5  # constant in one fold
    frame.loc[7, "kind"] = "aa"
    frame.loc[[50, 52], "kind"] = "bb"
    comparison = Comparison(load(frame))
    assert comparison.table.error.isna().all()
    for expected in "'aa' (row 9)", "'bb' (row 52, 54)", "'flat'", "'y'", "'once'":
        assert expected in comparison.obstacles
    assert comparison.obstacles in repr(comparison)
    assert comparison.usable.feature_names == ["x", "z"]
    reduced = Comparison(comparison.usable)
    assert not reduced.obstacles
    assert all(score.confusion.sum() == 57 for score in reduced.scores.values())
    assert "'aa'" in reduced.csv().decode()


@pytest.mark.parametrize("column", ["constant", "collinear"])
def test_ridge_is_offered_first_and_fits_every_gaussian(load, column):
    frame = make_frame({"a": 30, "b": 30})
    data = load(frame.assign(extra=0.0 if column == "constant" else frame.x + frame.y))
    comparison = Comparison(data)
    assert isinstance(comparison.scores["full"], str)
    assert repr(comparison).endswith(f"{comparison.ridge_advice}\n{comparison.obstacles}".strip())
    ridge = comparison.suggested_ridge
    assert f"ridge={ridge:g}" in comparison.ridge_advice
    regularized = Comparison(data, ridge=ridge)
    assert regularized.suggested_ridge is None
    assert f"ridge {ridge:g}" in regularized.method
    for name in "full", "diagonal", "spherical", "shared":
        expected = cross_validate(trainer(name, ridge=ridge), data.points, data.labels)
        assert regularized.scores[name].error == expected.error


def test_unknown_test_labels_are_named_and_never_offered_for_removal(load):
    test = load(make_frame({"a": 10, "b": 10, "bb": 1}, 1), "test.csv")
    comparison = Comparison(load(make_frame({"a": 20, "b": 20})), test=test)
    assert "'bb' (row 22)" in comparison.method
    assert not any(isinstance(score, Score) for score in comparison.scores.values())
    assert "Baseline" not in repr(comparison)
    assert comparison.obstacles == ""
    assert len(comparison.usable.test.points) == 21


@pytest.mark.parametrize("rows", [slice(None), slice(None, None, -1), slice(10, 30)])
def test_error_on_training_rows_is_not_called_a_test_error(load, rows):
    frame = make_frame({"a": 20, "b": 20})
    method = Comparison(load(frame), test=load(frame.iloc[rows], "test.csv")).method
    assert "training errors" in method
    assert "test" not in method


def test_partial_overlap_is_counted_and_chance_overlap_is_not(load):
    train = make_frame({"a": 200, "b": 200})
    test = make_frame({"a": 20, "b": 20}, 1)
    mixed = load(pd.concat([test, train[:7]]), "test.csv")
    assert "47 rows, of which 7 equal a training row" in Comparison(load(train), test=mixed).method
    train, test = (frame[["x", "kind"]].round() for frame in (train, test))
    assert Comparison(load(train), test=load(test, "test.csv")).method == "Scored on 40 test rows."


def test_unlabelled_test_set_is_predicted_and_saved_with_its_row_numbers(load):
    data = load(make_frame({"=a": 30, "b": 20}))
    test = make_frame({"=a": 4, "b": 4}, 1).drop(columns="kind")
    test.loc[2, "y"] = np.nan
    comparison = Comparison(data, test=load(test, "test.csv", None))
    assert "cross-validation" in comparison.method
    assert comparison.table.equals(Comparison(data).table)
    saved = pd.read_csv(io.BytesIO(comparison.predictions_csv()), index_col="row")
    assert saved.index.tolist() == [2, 3, 5, 6, 7, 8, 9]
    for name, fit in MODELS.items():
        expected = fit(data.points, data.labels).predict(test.dropna().to_numpy()).tolist()
        assert comparison.predictions[name].tolist() == expected
        assert saved[name].tolist() == [label.replace("=", "'=") for label in expected]


def test_saved_table_names_the_data_and_the_method(load):
    test = load(make_frame({"=1+1": 9, "b": 9}, 1), "held.csv")
    comparison = Comparison(load(make_frame({"=1+1": 20, "b": 20})), test=test)
    text = comparison.csv().decode("utf-8-sig")
    for expected in "train.csv", "held.csv", "label: kind", "x, y, z", "18 test rows", "Baseline":
        assert expected in text
    rows = read_csv_rows(comparison.csv())
    start = rows.index(["Gaussian, full: true class down, predicted across", "'=1+1", "b"])
    counts = [[int(cell) for cell in row[1:]] for row in rows[start + 1 : start + 3]]
    assert counts == comparison.scores["full"].confusion.tolist()
    assert not any(cell.startswith("=") for row in rows for cell in row)


def test_suggested_ridge_spares_features_in_small_units(load):
    frame = make_frame({"a": 60, "b": 60}, gap=4)
    noise = 1000 * np.random.default_rng(1).normal(size=(4, 120))
    data = load(frame.assign(p=noise[0], q=noise[1], r=noise[2], s=noise[3], constant=0.0))
    regularized = Comparison(data, ridge=Comparison(data).suggested_ridge)
    assert regularized.scores["shared"].error < 0.05


def test_classes_under_five_rows_leave_both_sets(load):
    train = load(make_frame({"a": 30, "five": 5, "four": 4, "one": 1}))
    test = load(make_frame({"a": 9, "four": 2}, 1), "test.csv")
    usable = Comparison(train, test=test).usable
    assert (set(usable.labels), set(usable.test.labels)) == ({"a", "five"}, {"a"})


def test_only_rows_with_equal_labels_and_several_features_count_as_copies(load):
    frame = make_frame({"a": 30, "b": 30})
    test = pd.concat([frame[:5], frame[5:10].assign(kind="b"), make_frame({"a": 9}, 1)])
    assert "of which 5 equal" in Comparison(load(frame), load(test, "test.csv")).method
    train, test = (load(rows[["x", "kind"]]) for rows in (frame, test))
    assert "Scored on 19 test rows" in Comparison(train, test).method


def test_suggested_ridge_exceeds_a_ridge_that_was_too_small(load):
    frame = make_frame({"a": 30, "b": 30})
    data = load(frame.assign(p=1e9 * frame.x, q=1e9 * frame.x))
    assert Comparison(data, ridge=5).suggested_ridge == 50
