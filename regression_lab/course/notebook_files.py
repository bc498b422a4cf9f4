"""Read a checkout's notebooks, and generate the notebooks and metadata that a build writes."""

import hashlib
import json
import subprocess
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from regression_lab.course import fingerprint
from regression_lab.course.checkout import CHECKOUT_DIRECTORY
from regression_lab.course.starter_generator import generate_starter
from regression_lab.course.starters import get_starter_path
from regression_lab.errors import UserInputError

NOTEBOOK_DIRECTORY = CHECKOUT_DIRECTORY / "notebooks"
SOLUTION_DIRECTORY = NOTEBOOK_DIRECTORY / "solutions"
BUILD_CELL_TIMEOUT_SECONDS = 120

_KERNEL_METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
_CELL_DIGEST_KEY = "regression_lab_digest"  # the digest of a starter's cells as generated
_CELL_DIGEST_LENGTH = 16
_WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"


class InvalidNotebookError(UserInputError):
    """A file cannot be parsed as a notebook."""


def read_solution(lab_name: str) -> NotebookNode:
    """Return the solution notebook of `lab_name`."""
    return _read_notebook(SOLUTION_DIRECTORY / f"{lab_name}.ipynb")


def build_starter(lab_name: str) -> NotebookNode:
    """Return the starter notebook, with metadata, for the current solution of `lab_name`."""
    previous_path = get_starter_path(lab_name)
    previous_cells = _read_notebook(previous_path).cells if previous_path.exists() else []
    starter = generate_starter(read_solution(lab_name), previous_cells)
    starter.metadata = _build_metadata(lab_name)
    starter.metadata[_CELL_DIGEST_KEY] = _hash_cells(starter)
    return starter


def execute_solution(lab_name: str) -> NotebookNode:
    """Return the solution of `lab_name` with new outputs that are identical on every run."""
    solution = read_solution(lab_name)
    solution.metadata = _build_metadata(lab_name)  # the metadata selects the kernel
    client = NotebookClient(
        solution, record_timing=False, coalesce_streams=True, timeout=BUILD_CELL_TIMEOUT_SECONDS
    )
    try:
        client.execute(cwd=SOLUTION_DIRECTORY, stderr=subprocess.DEVNULL)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        raise UserInputError(f"{lab_name}.ipynb fails in a Jupyter kernel:\n{error}") from None
    solution.metadata = _build_metadata(lab_name)  # drops the versions that the kernel recorded
    for cell in solution.cells:
        for output in cell.get("outputs", []):
            # A widget output contains a random model id, which would differ between builds.
            output.get("data", {}).pop(_WIDGET_MIME_TYPE, None)
    return solution


def is_starter_modified(path: Path) -> bool:
    """Return whether a cell source in the starter at `path` has changed since it was generated."""
    try:
        notebook = _read_notebook(path)
    except FileNotFoundError:
        return False
    except InvalidNotebookError:
        return True  # a corrupt file may still contain a student's work
    return bool(notebook.metadata.get(_CELL_DIGEST_KEY) != _hash_cells(notebook))


def serialise_notebook(notebook: NotebookNode) -> str:
    """Return the JSON text of `notebook`, formatted as Jupyter saves it."""
    return nbformat.writes(notebook) + "\n"


def _read_notebook(path: Path) -> NotebookNode:
    """Return the notebook at `path`, upgraded to the current format so that each cell has an id."""
    content = path.read_bytes()
    try:
        return nbformat.v4.upgrade(nbformat.reads(content.decode(), as_version=4))
    except Exception as error:  # nbformat raises many exception types for a malformed notebook
        raise InvalidNotebookError(f"{path} is not a valid notebook: {error}") from None


def _build_metadata(lab_name: str) -> NotebookNode:
    lab_fingerprint = fingerprint.compute_fingerprint(lab_name)
    return nbformat.from_dict({**_KERNEL_METADATA, fingerprint.METADATA_KEY: lab_fingerprint})


def _hash_cells(notebook: NotebookNode) -> str:
    """Return a digest of the type and source of each non-empty cell of `notebook`."""
    cells = [(cell.cell_type, cell.source) for cell in notebook.cells if cell.source.strip()]
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()[:_CELL_DIGEST_LENGTH]
