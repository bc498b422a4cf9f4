"""Run code cells in a sandboxed worker, without the rest of the grader."""

from regression_lab.marking.autograde import autograde_notebook
from regression_lab.run.fork_server import start_fork_server
from regression_lab.run.options import RunOptions
from regression_lab.run.session import NotebookSession
from support.notebooks import LAB_01

TEST_OPTIONS = RunOptions(cell_timeout_seconds=30)


def run_cells(*cell_sources, lab_name=LAB_01):
    """Run `cell_sources` as one notebook, and return all cell outputs in one list."""
    start_fork_server()
    with NotebookSession(lab_name, cell_sources, TEST_OPTIONS) as session:
        session.run_cells()
    return [output for outputs in session.cell_outputs for output in outputs]


def autograde_cells(*cell_sources, lab_name=LAB_01, options=TEST_OPTIONS, **keyword_arguments):
    """Grade `cell_sources` as one notebook, and return the `AutogradeResult`."""
    start_fork_server()
    return autograde_notebook(lab_name, cell_sources, seed=0, options=options, **keyword_arguments)


def get_contents(outputs, kind):
    """Return the content of each of `outputs` that is of `kind`."""
    return [output.content for output in outputs if output.kind is kind]
