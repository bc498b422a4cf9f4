"""A crash, a timeout or excessive memory use affects only its own cell or exercise."""

import pytest

from labcheck import Interruption, InterruptionReason, describe_interruption
from regression_lab.run.options import RunOptions
from support.grading import grade_files
from support.notebooks import (
    create_modified_solution,
    find_cell,
    get_code_sources,
    insert_code_cell,
    load_solution,
)
from support.sessions import autograde_cells

INFINITE_LOOP = "while True:\n    pass"
BUSY_WAIT_TEMPLATE = (
    "import time\nend = time.process_time() + {}\nwhile time.process_time() < end:\n    pass"
)
FATAL_SOURCES = {
    "loop": INFINITE_LOOP,
    "native_loop": "while True:\n  try: sum(iter(int, 1))\n  except BaseException: pass",
    "exit": "import os\nos._exit(0)",
    "segfault": "import ctypes\nctypes.string_at(0)",
    "input": "input()",
    "system_exit": "raise SystemExit",
    "keyboard_interrupt": "raise KeyboardInterrupt",
    "memory_leak": "blocks = []\nwhile True:\n    blocks.append(b'x' * 10**8)",
}
CELL_TIMEOUT_SECONDS = 2


def format_cell_error(reason, limit):
    """Return the error that the feedback page shows for a cell that exceeded `limit`."""
    return f"This cell {describe_interruption(Interruption(reason, limit))}"


@pytest.fixture(scope="module")
def class_output(tmp_path_factory):
    """The output of grading each of `FATAL_SOURCES`, in a separate cell and in an answer."""
    files = {}
    for source_name, source in FATAL_SOURCES.items():
        files[f"{source_name}_in_cell"] = insert_code_cell(source)
        files[f"{source_name}_in_answer"] = create_modified_solution(mean=source)
    files["loop_below_answer"] = load_solution()
    find_cell(files["loop_below_answer"], "def mean(")["source"] += f"\n{INFINITE_LOOP}"
    files["slow_call"] = insert_code_cell(
        "mean(range(10**15))", create_modified_solution(mean="return sum(values) / len(values)")
    )
    files["loop_in_helper"] = insert_code_cell(
        "def total(values):\n    while True: pass",
        create_modified_solution(mean="return total(values)", mse="return total(y)"),
        before="def mean(",
    )
    return grade_files(tmp_path_factory.mktemp("class"), files, "--timeout", CELL_TIMEOUT_SECONDS)


@pytest.mark.parametrize("source_name", FATAL_SOURCES)
def test_fatal_cell_loses_no_point_and_no_figure(class_output, source_name):
    student = f"{source_name}_in_cell"
    assert class_output.get_failed_exercises(student) == {}
    assert class_output[student]["note"].startswith("1 of ")
    assert class_output.read_feedback(student).count("<img") == 2


@pytest.mark.parametrize("source_name", FATAL_SOURCES)
def test_fatal_answer_loses_only_its_point(class_output, source_name):
    assert list(class_output.get_failed_exercises(f"{source_name}_in_answer")) == ["mean"]


@pytest.mark.parametrize(
    ("student", "expected_timeout_count"), [("loop_in_answer", 0), ("native_loop_in_answer", 1)]
)
def test_infinite_loop_in_an_answer_times_out_at_most_one_cell(
    class_output, student, expected_timeout_count
):
    timeout_error = format_cell_error(InterruptionReason.TIMEOUT, CELL_TIMEOUT_SECONDS)
    assert class_output.read_feedback(student).count(timeout_error) == expected_timeout_count


def test_infinite_loop_in_a_helper_fails_only_its_callers(class_output):
    assert list(class_output.get_failed_exercises("loop_in_helper")) == ["mean", "mse"]


@pytest.mark.parametrize("student", ["loop_below_answer", "slow_call"])
def test_correct_answer_keeps_its_point_when_a_cell_times_out(class_output, student):
    assert class_output[student]["note"] != ""
    assert class_output.get_failed_exercises(student) == {}


def test_stub_of_a_disabled_answer_is_not_reported_as_a_violation():
    notebook = create_modified_solution(mean=FATAL_SOURCES["native_loop"])
    options = RunOptions(cell_timeout_seconds=1)
    verdict = autograde_cells(*get_code_sources(notebook), options=options).verdicts["mean"]
    assert verdict.record.violations == frozenset()
    assert verdict.record.interruption.reason is InterruptionReason.TIMEOUT


def test_cell_that_exceeds_the_memory_limit_is_killed(tmp_path):
    notebook = insert_code_cell("import time\nblock = b'x' * 1_000_000_001\ntime.sleep(20)")
    grading_output = grade_files(tmp_path, {"ana": notebook}, "--timeout", 30)
    memory_error = format_cell_error(InterruptionReason.MEMORY_LIMIT, 1000)
    assert memory_error in grading_output.read_feedback("ana")
    assert grading_output.get_failed_exercises("ana") == {}


def test_answers_are_scored_after_the_soft_timeout(tmp_path):
    notebook = load_solution()
    for _ in range(25):
        insert_code_cell(BUSY_WAIT_TEMPLATE.format(0.5), notebook)
    grading_output = grade_files(tmp_path, {"ana": notebook}, "--timeout", 1)
    assert "exceeded its timeout of 12 seconds" in grading_output.read_feedback("ana")
    assert grading_output.get_failed_exercises("ana") == {}


def test_sleeping_has_a_longer_timeout_than_computing(tmp_path):
    sleep_template = "import time\ntime.sleep({})\nprint('finished', 'sleeping')"
    files = {
        "short_sleep": insert_code_cell(sleep_template.format(2)),
        "long_sleep": insert_code_cell(sleep_template.format(600)),
        "computation": insert_code_cell(BUSY_WAIT_TEMPLATE.format(2)),
    }
    grading_output = grade_files(tmp_path, files, "--timeout", 1)
    assert "finished sleeping" in grading_output.read_feedback("short_sleep")
    assert grading_output["short_sleep"]["note"] == ""
    timeout_error = format_cell_error(InterruptionReason.TIMEOUT, 1)
    for student in ("long_sleep", "computation"):
        assert timeout_error in grading_output.read_feedback(student)
    assert [row["score"] for row in grading_output.grade_rows] == ["7"] * 3
