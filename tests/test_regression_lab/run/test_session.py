"""Running a notebook's cells in a worker: checks, data files, timeouts and cancellation."""

import threading

import pytest

from regression_lab import limits
from regression_lab.run.errors import NotebookTimeoutError, RunCancelledError
from regression_lab.run.options import RunControl, RunOptions
from regression_lab.run.outputs import CellOutput, OutputKind
from support.notebooks import LAB_01, LAB_02
from support.sessions import autograde_cells, get_contents, run_cells

LAB_CELL = f"from helpers.checks import Lab; lab = Lab({LAB_01!r})"
MEAN_CELL = "def mean(values):\n    return sum(values) / len(values)"
INFINITE_LOOP = "while True:\n    pass"


def test_ready_detects_a_syntax_error_and_a_rewritten_module():
    print_ready_cell = "print(lab.ready('mean'))"
    answer_cell = "def mean(values): return my.total(values) / len(values)"
    write_module_template = (
        "open('my.py', 'w').write('total = {}'); import my, importlib; importlib.reload(my);"
    )
    outputs = run_cells(
        LAB_CELL,
        *[write_module_template.format("sum"), answer_cell, print_ready_cell],
        *[answer_cell.removesuffix(")"), print_ready_cell],
        *[answer_cell, print_ready_cell],
        *[write_module_template.format("id"), print_ready_cell],
    )
    assert get_contents(outputs, OutputKind.TEXT) == ["True\n", "False\n"] * 2


def test_verdict_placeholder_is_kept_after_truncated_text():
    outputs = run_cells(LAB_CELL, "print('a' * 20_000); lab.check('mean')")
    assert outputs[-1] == CellOutput(OutputKind.VERDICT, "mean")


def test_only_the_graded_lab_outputs_placeholders():
    other_lab_cell = f"other = Lab({LAB_02!r}); other.check('mean'); other.progress()"
    outputs = run_cells(LAB_CELL, other_lab_cell, "lab.progress()")
    assert outputs == [CellOutput(OutputKind.PROGRESS, "")]


def test_data_files_are_written_to_the_working_directory():
    result = autograde_cells("print(open('data/a.csv').read())", data_files={"data/a.csv": b"1,2"})
    assert result.cell_outputs == ((CellOutput(OutputKind.TEXT, "1,2\n"),),)


def test_oversized_reply_fails_only_its_cell():
    source = (
        "from regression_lab.run.outputs import OutputKind\n"
        "buffer = get_ipython().output_buffer\n"
        "buffer.remaining_bytes = 10**9\n"
        f"buffer.add_output(OutputKind.PNG, 'a' * {limits.MAX_MESSAGE_BYTES})"
    )
    result = autograde_cells(source, MEAN_CELL)
    assert [output.kind for output in result.cell_outputs[0]] == [OutputKind.ERROR]
    assert result.cell_errors[0].startswith("This cell ")
    assert result.verdicts["mean"].is_right


def test_hard_timeout_raises_notebook_timeout_error(monkeypatch):
    monkeypatch.setattr(limits, "NOTEBOOK_HARD_TIMEOUT_FACTOR", 1.5)
    with pytest.raises(NotebookTimeoutError) as exception_info:
        autograde_cells(*[INFINITE_LOOP] * 3, options=RunOptions(cell_timeout_seconds=0.5))
    assert exception_info.value.timeout_seconds == 0.75


def test_cancellation_before_the_run_raises_run_cancelled_error():
    control = RunControl()
    control.cancellation.set()
    with pytest.raises(RunCancelledError):
        autograde_cells(MEAN_CELL, control=control)


def test_cancellation_kills_the_worker_and_releases_the_semaphore():
    cancellation_event = threading.Event()

    class CancellingSemaphore(threading.Semaphore):
        def __enter__(self):
            threading.Timer(0.3, cancellation_event.set).start()
            return self.acquire()

    control = RunControl(cancellation_event, CancellingSemaphore())
    with pytest.raises(RunCancelledError):
        autograde_cells(INFINITE_LOOP, control=control)
    assert control.semaphore.acquire(blocking=False)
