"""Strip a notebook's solutions: `<details>` blocks, and cells tagged `solution`."""

import copy
import re
from urllib.parse import unquote

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from ..errors import AmbiguousSolutionError
from . import colab
from .io import clear_outputs, get_cell_tags

CAVEAT = (
    "The solutions are left out. The exercise checker's answers are still in the package, "
    "so this suits homework and not examinations."
)
SOLUTION_TAGS = {"solution", "solutions"}
AMBIGUOUS_TAG_PATTERN = re.compile("solution|answer")
TASK_TAG = "task"
MAX_CELL_ID_LENGTH = 64
# Code blocks and spans are matched too, so that an HTML tag quoted in one is skipped.
MARKUP_PATTERN = re.compile(
    r"^ *(?P<fence>```+|~~~+)[^`\n]*\n.*?^ *(?P=fence)|`[^`\n]+`"
    r"|(?P<opening><details\b)|(?P<closing></details\s*>)|(?P<summary><summary\b)",
    re.DOTALL | re.IGNORECASE | re.MULTILINE,
)


def has_solutions(notebook: NotebookNode) -> bool:
    """Return whether the notebook has a solution, or markup that may be one."""
    try:
        return _remove_solution_content(notebook, "") != notebook.cells
    except AmbiguousSolutionError:
        return True


def strip_solutions(notebook: NotebookNode, name: str) -> NotebookNode:
    """Return a copy without solutions, and with an empty code cell after each `task` cell.

    Raises
    ------
    AmbiguousSolutionError
        If the extent of a solution is unclear. The message has `name` and the cell number.
    """
    stripped = copy.deepcopy(notebook)
    cells = _remove_solution_content(notebook, name)
    if cells != notebook.cells:
        # The saved widget state and the data in a Colab setup cell may come from a solution.
        stripped.metadata.pop("widgets", None)
        cells = [cell for cell in cells if not colab.is_setup_cell(cell)]
    stripped.cells = []
    for cell in cells:
        stripped.cells.append(cell)
        if TASK_TAG in get_cell_tags(cell):
            cell.metadata.tags.remove(TASK_TAG)  # so that stripping again adds no second cell
            stripped.cells.append(_make_answer_cell(cell))
    return stripped


def _remove_solution_content(notebook: NotebookNode, name: str) -> list[NotebookNode]:
    """Return copies of the cells that remain. A `<details>` block may span several cells."""
    remaining_cells = []
    open_block_locations: list[str] = []
    removed_code_cells = []
    for cell_number, cell in enumerate(copy.deepcopy(notebook.cells), 1):
        location = f"{name}, cell {cell_number}"
        if cell.cell_type != "code":
            is_empty = _remove_details_blocks(cell, location, open_block_locations)
            if not is_empty and not _is_tagged_solution(cell, location):
                remaining_cells.append(cell)
        elif open_block_locations or _is_tagged_solution(cell, location):
            removed_code_cells.append(cell)
        elif "<details" in cell.source.lower() and not colab.is_setup_cell(cell):
            raise AmbiguousSolutionError(
                f"{location}: this code contains <details>, so it may display an answer. "
                "Tag the cell `solution`, or move the block to a Markdown cell."
            )
        else:
            if removed_code_cells:
                clear_outputs(cell)
            remaining_cells.append(cell)
    if open_block_locations:
        raise AmbiguousSolutionError(
            f"{open_block_locations[0]}: <details> is never closed. "
            "Add </details> where the answer ends."
        )
    # A cell above a solution can also show its results, if it was executed later.
    solution_counts = list(filter(None, map(_get_execution_count, removed_code_cells)))
    for cell in remaining_cells:
        if solution_counts and _get_execution_count(cell) > min(solution_counts):
            clear_outputs(cell)
    return remaining_cells


def _is_tagged_solution(cell: NotebookNode, location: str) -> bool:
    tags = get_cell_tags(cell)
    if any(tag.strip().lower() in SOLUTION_TAGS for tag in tags):
        return True
    for tag in tags:
        if AMBIGUOUS_TAG_PATTERN.search(tag.lower()):
            raise AmbiguousSolutionError(
                f"{location}: the tag {tag!r} may mark a solution. Add the tag `solution` to "
                "leave the cell out, or rename the tag to hand the cell out."
            )
    return False


def _remove_details_blocks(
    cell: NotebookNode, location: str, open_block_locations: list[str]
) -> bool:
    """Edit a text cell in place, and return whether removing its blocks left it empty.

    `open_block_locations` is the stack of unclosed `<details>` tags, shared between cells.
    """
    segments = []
    segment_start = 0
    for match in MARKUP_PATTERN.finditer(cell.source):
        if match["opening"]:
            if not open_block_locations:
                segments.append(cell.source[segment_start : match.start()])
            open_block_locations.append(location)
        elif (match["closing"] or match["summary"]) and not open_block_locations:
            tag = match["closing"] or "<summary>"
            raise AmbiguousSolutionError(
                f"{location}: {tag} has no <details> before it. "
                "Add <details> where the answer starts."
            )
        elif match["closing"]:
            open_block_locations.pop()
            segment_start = match.end()
    if not open_block_locations:
        segments.append(cell.source[segment_start:])
    if segments == [cell.source]:
        return False
    cell.source = "".join(segments).strip()
    for attachment_name in list(cell.get("attachments", {})):
        if f"attachment:{unquote(attachment_name)}" not in unquote(cell.source):
            del cell.attachments[attachment_name]
    return not cell.source


def _get_execution_count(cell: NotebookNode) -> int:
    return cell.get("execution_count") or 0


def _make_answer_cell(task_cell: NotebookNode) -> NotebookNode:
    """The id is deterministic, so that repeated runs write identical files."""
    answer_cell = new_code_cell()
    if "id" in task_cell:
        answer_cell.id = f"answer-{task_cell.id}"[:MAX_CELL_ID_LENGTH]
    else:
        del answer_cell["id"]  # cell ids are invalid before notebook format 4.5
    return answer_cell
