"""Execute a notebook in a new kernel, and report which cell failed."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jupyter_client.provisioning import LocalProvisioner
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbclient.output_widget import OutputWidget
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from traitlets.config import Config

from ..errors import NotebookExecutionError
from .io import clear_outputs, get_cell_tags
from .outputs import normalize_outputs

CELL_TIMEOUT_SECONDS = 600
# Cells with this tag write into the course directory, so `export` and `refresh` skip them.
SAVES_FILES_TAG = "saves-files"
ANSI_COLOUR_PATTERN = re.compile(r"\x1b\[[\d;]*m")


class UnsyncedOutputWidget(OutputWidget):
    """Captures the outputs of `interact`. Syncing them to the kernel can deadlock nbclient."""

    def sync_state(self) -> None:
        pass


def execute_cells(
    notebook: NotebookNode, path: Path, prelude: str, environment: dict[str, str]
) -> None:
    """Execute `prelude` and then the cells, replacing their outputs in place."""
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=CELL_TIMEOUT_SECONDS,
        config=Config(KernelManager={"transport_encryption": "auto"}),
        record_timing=False,
        resources={"metadata": {"path": str(path.parent)}},
    )
    client.widget_registry = {"@jupyter-widgets/output": {"OutputModel": UnsyncedOutputWidget}}
    # Cell by cell, because client.execute() handles Ctrl-C and reports it as a dead kernel.
    with _kill_kernel_on_interrupt(client), client.setup_kernel(env=environment):
        if prelude:
            notebook.cells.append(new_code_cell(prelude))
            prelude_index = len(notebook.cells) - 1
            context = f"{path.name} could not start"
            _execute_cell(client, prelude_index, context, store_history=False)
            notebook.cells.pop()
        for index, cell in enumerate(notebook.cells):
            if cell.cell_type == "code" and SAVES_FILES_TAG in get_cell_tags(cell):
                clear_outputs(cell)
            else:
                _execute_cell(client, index, f"{path.name} failed in cell {index + 1}")
    notebook.metadata.pop("widgets", None)
    notebook.metadata.language_info = {"name": "python"}
    for cell_number, cell in enumerate(notebook.cells, 1):
        if cell.cell_type == "code":
            cell.outputs = normalize_outputs(cell.outputs, client.widget_state)
            _check_no_error_outputs(cell, f"{path.name} failed in cell {cell_number}")


@contextmanager
def _kill_kernel_on_interrupt(client: NotebookClient) -> Iterator[None]:
    """nbclient shuts down only a kernel that has finished starting."""
    try:
        yield
    except KeyboardInterrupt:
        provisioner = client.km.provisioner if client.km else None
        if isinstance(provisioner, LocalProvisioner) and provisioner.process:
            provisioner.process.kill()
        raise


def _execute_cell(
    client: NotebookClient, index: int, context: str, store_history: bool = True
) -> None:
    try:
        client.execute_cell(client.nb.cells[index], index, store_history=store_history)
    except KeyboardInterrupt:
        client.shutdown_kernel = "immediate"
        raise
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        raise _make_cell_error(context, str(error)) from None


def _check_no_error_outputs(cell: NotebookNode, context: str) -> None:
    """An exception inside `interact`, or while a result is displayed, does not fail its cell."""
    tags = get_cell_tags(cell)
    for output in cell.outputs:
        if output.output_type == "error" and "raises-exception" not in tags:
            raise _make_cell_error(context, "\n".join(output.traceback))


def _make_cell_error(context: str, traceback: str) -> NotebookExecutionError:
    return NotebookExecutionError(f"{context}.\n{ANSI_COLOUR_PATTERN.sub('', traceback)}")
