"""MAT-files. SciPy reads versions 4 to 7; the optional mat-io reads version 7.3 and objects."""

import io
import re
import tempfile
from importlib.util import find_spec
from pathlib import Path

import scipy.io
from scipy.io.matlab import MatlabOpaque, matfile_version

from ..._validation import DataError
from .._arguments import ReadOptions
from .._limits import MAT_HEADER_BYTES, check_hdf5_size, check_mat_size
from .arrays import read_variables
from .contents import FileContents, translate_parser_errors
from .text import read_text

HDF5_MAJOR_VERSION = 2
RESAVE_ADVICE = "Save plain matrices, with save('data.mat', '-v7')."
INSTALL_ADVICE = "Use the environment that start.py creates, or run pip install mat-io h5py"


def read_matlab(name: str, content: bytes, options: ReadOptions) -> FileContents:
    if content.startswith((b"# Created by Octave", b"\x89HDF")):
        raise DataError("It is in Octave's own format. Load it there, and run: save -v7 data.mat")
    head = content[:MAT_HEADER_BYTES]
    if b"\0" not in head and re.match(rb"(?i)\W*(\d|nan|inf)|\s*%", head):  # save -ascii
        return read_text(name, content, options)
    with translate_parser_errors("a MAT-file", RESAVE_ADVICE):
        if matfile_version(io.BytesIO(content))[0] == HDF5_MAJOR_VERSION:
            variables = _load_hdf5(content)
        else:
            check_mat_size(content)
            variables = scipy.io.loadmat(io.BytesIO(content))
    skipped: dict[str, str] = {}
    if "__function_workspace__" in variables:  # the contents of objects, such as tables
        variables, skipped = _load_objects(content, variables)
    variables = {key: value for key, value in variables.items() if not key.startswith("__")}
    contents = read_variables(variables, options)
    contents.skipped |= skipped
    return contents


def _load_hdf5(content: bytes) -> dict[str, object]:
    if not find_spec("matio"):
        raise DataError(
            f"It is a version 7.3 MAT-file, which needs mat-io. {INSTALL_ADVICE}. Alternatively, "
            "save it in MATLAB with save('data.mat', '-v7')."
        )
    check_hdf5_size(content)
    return _load_with_matio(content)


def _load_objects(
    content: bytes, variables: dict[str, object]
) -> tuple[dict[str, object], dict[str, str]]:
    """Return the variables, and the reason why any object among them cannot be read."""
    reason = f"MATLAB tables and strings need mat-io. {INSTALL_ADVICE}"
    if find_spec("matio"):
        try:
            with translate_parser_errors("a MAT-file"):
                return _load_with_matio(content), {}
        except DataError:  # SciPy has read the plain variables, so the file is still usable.
            reason = "mat-io cannot read this MATLAB object"
    reason += ". Alternatively, convert it with table2array or cellstr"
    plain = {key: value for key, value in variables.items() if not isinstance(value, MatlabOpaque)}
    # SciPy stores every object under the key "None".
    names = ["MATLAB objects" if key == "None" else key for key in variables if key not in plain]
    return plain, dict.fromkeys(names, reason)


def _load_with_matio(content: bytes) -> dict[str, object]:
    import matio

    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "data.mat")  # mat-io reads only from a path
        path.write_bytes(content)
        return matio.load_from_mat(path)
