"""Workbooks, MAT-files, NumPy files, ARFF and data frames, and the orientation of matrices."""

import warnings
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from helpers import DataError, load_dataset
from helpers.files import read_tables
from helpers.files._readers import matlab
from tests.support.files import (
    assert_dataset_equal,
    make_binary,
    make_mat,
    make_npy,
    make_npz,
    make_sheet,
    make_text,
    make_workbook,
)

POINTS = np.random.default_rng(0).normal([1, 4], 1, (30, 2))
CODES = np.repeat([1, 2], [18, 12])
LABELS = np.array(["red", "blue"])[CODES - 1]
FRAME = pd.DataFrame({"u": POINTS[:, 0], "v": POINTS[:, 1], "kind": LABELS})
STRINGS = LABELS.astype(np.dtypes.StringDType())[:, None]


def make_savetxt(array, name="data.txt", **options):
    return make_binary(name, lambda stream: np.savetxt(stream, array, **options))


@pytest.fixture
def save_with_matio(tmp_path):
    with warnings.catch_warnings(action="ignore"):
        matio = pytest.importorskip("matio")
    if version("mat-io") < "1":
        pytest.skip("this version of mat-io writes no objects")

    def save(file_version, **variables):
        with warnings.catch_warnings(action="ignore"):
            matio.save_to_mat(str(tmp_path / "data.mat"), variables, version=file_version)
        return tmp_path / "data.mat"

    return save


def test_offset_table_beside_sheet_of_remarks():
    def write(stream):
        with pd.ExcelWriter(stream, engine="openpyxl") as writer:
            pd.DataFrame({"remarks": ["see next sheet"]}).to_excel(writer, index=False)
            FRAME.to_excel(writer, sheet_name="first", index=False, startrow=2, startcol=1)

    data = load_dataset(make_binary("data.xlsx", write), "kind")
    assert_dataset_equal(data, POINTS, LABELS)
    assert data.rows[0] == 4
    assert "'Sheet1'" in repr(data)


@pytest.mark.parametrize("labels", [LABELS, LABELS.astype(object)], ids=["char", "cell"])
def test_matlab_text_labels(labels):
    assert_dataset_equal(load_dataset(make_mat(X=POINTS, y=labels)), POINTS, LABELS)


def test_matlab_version_4():
    assert_dataset_equal(
        load_dataset(make_mat(version="4", X=POINTS, y=CODES * 1.0)), POINTS, CODES
    )


def test_matlab_ascii_with_nan():
    values = np.r_[[[np.nan, 1, 1]], np.c_[POINTS, CODES]]
    content = make_savetxt(values, fmt="%24.16e").content.replace(b"nan", b"NaN")
    data = load_dataset(make_text(content, "data.mat"), label=-1)
    assert_dataset_equal(data, POINTS, CODES)
    assert data.dropped_rows == 1


@pytest.mark.parametrize("file_version", ["v7", "v7.3"])
def test_matlab_strings_and_tables(save_with_matio, file_version):
    path = save_with_matio(file_version, X=POINTS, y=STRINGS)
    assert_dataset_equal(load_dataset(path), POINTS, LABELS)
    path = save_with_matio(file_version, T=FRAME.astype({"kind": "category"}))
    assert_dataset_equal(load_dataset(path, "kind"), POINTS, LABELS)


def test_unrelated_matlab_string_is_listed(save_with_matio, monkeypatch):
    path = save_with_matio("v7", X=POINTS, y=CODES, note=STRINGS[:1])
    assert "'note' (a single value)" in repr(load_dataset(path))
    monkeypatch.setattr(matlab, "find_spec", lambda name: None)
    data = load_dataset(path)
    assert_dataset_equal(data, POINTS, CODES)
    assert "need mat-io" in repr(data)
    with pytest.raises(DataError, match=r"version 7\.3.*start\.py.*pip install mat-io h5py"):
        load_dataset(save_with_matio("v7.3", X=POINTS))


def test_summary_lists_every_unused_variable():
    data = load_dataset(make_mat(X=POINTS, y=CODES, n=30, z=POINTS * 1j, mu=[1.5, 2], none=[]))
    assert data.left_out == [
        "also in the file: 'z' (30 by 2), 'mu' (2 by 1), 'n' (a single value), 'none' (empty)"
    ]


def test_structured_array():
    records = np.rec.fromarrays([*POINTS.T, LABELS], names="a,b,kind")
    assert_dataset_equal(load_dataset(make_npy(records), "kind"), POINTS, LABELS)


@pytest.mark.parametrize("write", [make_mat, make_npz])
@pytest.mark.parametrize("axis", [0, -1])
def test_images_become_rows_of_pixels(write, axis):
    images = np.random.default_rng(0).integers(0, 256, (30, 4, 5), dtype=np.uint8)
    data = load_dataset(write(X=np.moveaxis(images, 0, axis), y=CODES))
    assert_dataset_equal(data, images.reshape(30, 20), CODES)
    assert "each 4 by 5 slice of 'X'" in repr(data)


WRITERS = {
    "mat": lambda array: make_mat(x=array),
    "npy": make_npy,
    "text": make_savetxt,
    "sheet": lambda array: make_sheet(array.tolist()),
}


@pytest.mark.parametrize("feature_count", [2, 3])
@pytest.mark.parametrize("file_format", WRITERS)
def test_unlabelled_matrix_in_either_orientation(file_format, feature_count):
    points = np.random.default_rng(1).normal(size=(60, feature_count))
    upright = WRITERS[file_format](points)
    assert_dataset_equal(load_dataset(upright), points)
    assert_dataset_equal(load_dataset(upright, transpose=True), points.T)
    transposed = WRITERS[file_format](points.T)
    assert_dataset_equal(load_dataset(transposed), points)
    assert "transpose=" in repr(load_dataset(transposed))
    assert_dataset_equal(load_dataset(transposed, transpose=False), points.T)


@pytest.mark.parametrize("file_format", WRITERS)
def test_label_column_decides_orientation(file_format):
    points = np.random.default_rng(1).normal(size=(10, 60))
    labels = np.arange(10) % 2
    file = WRITERS[file_format](np.c_[points, labels])
    assert_dataset_equal(load_dataset(file, label=-1), points, labels)
    file = WRITERS[file_format](np.c_[POINTS, CODES].T)
    assert_dataset_equal(load_dataset(file, label=-1), POINTS, CODES)


def test_transposed_text_may_exceed_column_limit_or_have_names():
    points = np.random.default_rng(1).normal(size=(3000, 2))
    assert_dataset_equal(load_dataset(make_savetxt(points.T)), points)
    data = load_dataset(make_text("u,1.5,2.5,4.5\nkind,a,b,a\n"), "kind", transpose=True)
    assert_dataset_equal(data, [[1.5], [2.5], [4.5]], ["a", "b", "a"])


ARFF_HEADER = """% synthetic
@RELATION r
@attribute 'leaf size' numeric % in cm
@ATTRIBUTE v REAL
@attribute site {1, 2}
@attribute class {'big, 5% red',blue}

@DATA
"""


def test_arff_comments_nominal_attributes_and_sparse_rows():
    rows = "1.250,2,1,'big, 5% red'\n?,3,1,blue\n2.5, 4, 2, blue % checked\n{1 7}\n{0 3, 3 blue}\n"
    data = load_dataset(make_text(ARFF_HEADER + rows, "data.arff"), "class")
    red = "big, 5% red"
    assert_dataset_equal(data, [[1.25, 2], [2.5, 4], [0, 7], [3, 0]], [red, "blue", red, "blue"])
    assert data.feature_names == ["leaf size", "v"]
    assert list(data.rows) == [9, 11, 12, 13]
    assert "'site' (categorical)" in repr(data)


INVALID_FILES = {
    "instance weight": make_text(ARFF_HEADER + "1,2,1,blue,{5}\n"),
    "Row 9 has 3 values": make_text(ARFF_HEADER + "1,2,blue\n"),
    "sparse ARFF row 9": make_text(ARFF_HEADER + "{4 1}\n"),
    "relational": make_text("@relation r\n@attribute bag relational\n"),
    "LIBSVM": make_text("+1 1:0.7 3:1\n-1 2:0.5\n", "heart"),
    "is in LIBSVM": make_text("3 14:1 19:1\n1 5:1 7:1\n", "sparse"),
    "damaged, or not an Excel workbook": make_text("a,b\n1,2\n", "data.xlsx"),
    "damaged.*-v7": make_text(make_mat(X=POINTS).content[:300], "data.mat"),
    "not a MAT-file": make_text("some words", "data.mat"),
    "Octave": make_text("# Created by Octave 4\n", "data.mat"),
    "pickled": make_npy(np.array([{}, 1])),
    r"no table.*'n' \(a single value\)": make_mat(n=3),
    "has 29 values": make_mat(X=POINTS, y=CODES[1:]),
}


@pytest.mark.parametrize("message", INVALID_FILES)
def test_invalid_or_unsupported_file_is_named(message):
    with pytest.raises(DataError, match=message):
        load_dataset(INVALID_FILES[message], label="y")


def test_times_of_day_are_not_libsvm():
    data = load_dataset(make_text("1.5 10:30 11:00\n2.5 11:45 12:10\n0.5 12:05 13:00\n"))
    assert_dataset_equal(data, [[1.5], [2.5], [0.5]])


def test_data_frame_with_extension_types():
    frame = pd.DataFrame(
        {
            "count": pd.array([3, None, 5, 1], dtype="Int64"),
            "u": [0.5, 1.5, 2.5, 0.25],
            "when": pd.date_range("2026-01-01", periods=4),
            "site": pd.Categorical([1, 2, 1, 2]),
            "sick": [True, False, True, False],
        },
        index=list("abcd"),
    )
    original = frame.copy()
    data = load_dataset(frame, "sick")
    assert_dataset_equal(data, [[3, 0.5], [5, 2.5], [1, 0.25]], ["True", "True", "False"])
    assert list(data.rows) == ["a", "c", "d"]
    data.points[:] = 0
    pd.testing.assert_frame_equal(frame, original)


def test_frame_index_is_not_a_column():
    assert_dataset_equal(load_dataset(FRAME.rename_axis("id"), -1), POINTS, LABELS)
    with pytest.raises(
        DataError, match="name or the index of a column; got a value of type Series"
    ):
        load_dataset(FRAME, FRAME["kind"])


def test_read_tables_assigns_no_roles():
    tables = read_tables(make_mat(X=POINTS.T, y=CODES, test=np.ones((3, 2, 2)), n=3))
    assert {name: t.shape for name, t in tables.items()} == {
        "X": (2, 30),
        "y": (30, 1),
        "test": (3, 4),
    }
    assert_allclose(tables["X"], POINTS.T)
    tables = read_tables(make_workbook(Raw=FRAME, Cleaned=FRAME[5:]))
    pd.testing.assert_frame_equal(tables["Raw"], FRAME, check_dtype=False)
    [frame] = read_tables(make_text("id;u;code;bad\n1;1,5;01;2\n2;NA;1;3x\n3;2;00;4\n")).values()
    assert frame.fillna(-1).to_numpy().tolist() == [
        [1, 1.5, "01", "2"],
        [2, -1, "1", "3x"],
        [3, 2, "00", "4"],
    ]


def test_wide_matrix_with_many_classes_in_label_column_is_not_transposed():
    points = np.random.default_rng(1).normal(size=(10, 60))
    labels = np.arange(10) % 6
    assert_dataset_equal(load_dataset(make_mat(x=np.c_[points, labels]), label=-1), points, labels)
