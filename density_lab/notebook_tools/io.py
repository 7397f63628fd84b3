"""Find, read, execute and save the notebooks of a course directory."""

import os
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from .. import invocation
from ..atomic_write import write_atomically
from ..errors import CourseNotFoundError, NotebookModifiedError, NotebookReadError

PACKAGE_DIRECTORY = Path(__file__).resolve().parents[1]
# A wheel has the course inside the package. A checkout has it beside the package.
BUNDLED_COURSE_DIRECTORY = (
    PACKAGE_DIRECTORY / "original"
    if (PACKAGE_DIRECTORY / "original").is_dir()
    else PACKAGE_DIRECTORY.parent
)
KERNEL_ENVIRONMENT = {"PYTHONSTARTUP": str(PACKAGE_DIRECTORY / "kernel_startup.py")}


def find_notebooks(course_directory: Path) -> list[Path]:
    """Return the notebooks directly in `course_directory/notebooks`, sorted by name."""
    paths = sorted((course_directory / "notebooks").glob("[!.]*.ipynb"))
    if not paths:
        cause = "has no notebooks/*.ipynb" if course_directory.is_dir() else "is not a directory"
        remedy = invocation.format_command("init", course_directory)
        raise CourseNotFoundError(f"{course_directory} {cause}. To put the course there: {remedy}")
    return paths


def is_notebook_file(path: Path) -> bool:
    """Return whether `path` has a notebook's suffix, in any letter case."""
    return path.suffix.lower() == ".ipynb"


def read_notebook(path: Path) -> NotebookNode:
    """Read a notebook, or raise `NotebookReadError`."""
    message = f"{path.name} is not a readable notebook"
    try:
        notebook = nbformat.read(path, as_version=4)
    except (ValueError, AttributeError, KeyError, TypeError, nbformat.ValidationError) as error:
        raise NotebookReadError(f"{message}: {error}") from None
    # nbformat only logs schema violations, most of which are harmless.
    for cell_number, cell in enumerate(notebook.cells, 1):
        if not _has_valid_fields(cell):
            raise NotebookReadError(
                f"{message}: cell {cell_number} has an invalid `cell_type`, `source` or `tags`."
            )
    return notebook


def _has_valid_fields(cell: NotebookNode) -> bool:
    tags = cell.metadata.get("tags", [])
    return isinstance(tags, list) and all(
        isinstance(value, str) for value in [cell.get("cell_type"), cell.get("source"), *tags]
    )


def serialize_notebook(notebook: NotebookNode) -> bytes:
    """Return the content of the notebook's file."""
    return f"{nbformat.writes(notebook)}\n".encode()


def clear_outputs(cell: NotebookNode) -> None:
    cell.outputs = []
    cell.execution_count = None


def get_cell_tags(cell: NotebookNode) -> list[str]:
    """Return a copy of the cell's tags."""
    return list(cell.metadata.get("tags", []))


def execute_notebook(
    path: Path, notebook: NotebookNode | None = None, prelude: str = ""
) -> NotebookNode:
    """Return the notebook with fresh outputs, and a still image instead of each widget.

    Parameters
    ----------
    path
        The notebook's file. The kernel runs in its directory.
    notebook
        If provided, this is executed instead of the file's content.
    prelude
        Code that runs before the first cell.
    """
    from .execution import execute_cells  # nbclient is slow to import

    print(f"Running {path.name}", flush=True)
    notebook = notebook or read_notebook(path)
    execute_cells(notebook, path, prelude, os.environ | KERNEL_ENVIRONMENT)
    return notebook


def refresh_notebooks(paths: list[Path]) -> None:
    """Execute each notebook and save its outputs, unless the file changed meanwhile."""
    for path in paths:
        original_content = path.read_bytes()
        notebook = execute_notebook(path)
        if path.read_bytes() != original_content:
            raise NotebookModifiedError(
                f"{path.name} was edited while it ran, so it was not replaced. Try again."
            )
        write_atomically(path, serialize_notebook(notebook))
