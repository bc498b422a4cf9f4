"""Execute cells in a real Jupyter kernel."""

from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook


def execute_in_kernel(sources, working_directory):
    """Return the list of outputs of each cell in `sources`.

    Raises `CellExecutionError` if a cell raises an exception.
    """
    notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
    client = NotebookClient(notebook, coalesce_streams=True)
    return [cell.outputs for cell in client.execute(cwd=working_directory).cells]
