"""The grade command as a whole: its options, its stages and its behaviour when interrupted."""

import dataclasses
import json
import resource
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

from helpers.checks.labs import LAB_NAMES
from regression_lab.errors import UserInputError
from regression_lab.grading import execute_plan
from regression_lab.marking.results import Exclusion
from support.commands import get_command_output, run_command
from support.files import read_csv_rows, write_files
from support.grading import grade_files, grade_paths
from support.notebooks import (
    LAB_01,
    create_modified_solution,
    insert_code_cell,
    insert_markdown_cell,
    load_solution,
)
from support.paths import CLI_PATH, REPOSITORY_ROOT
from support.plans import plan_files

POLL_INTERVAL_SECONDS = 0.2
WORKER_STARTUP_SECONDS = 2
MAX_FILE_BYTES = 500_000


def read_run_metadata(output_directory):
    return json.loads((output_directory / "run.json").read_text())


def test_seed_reproduces_feedback(tmp_path):
    files = {"ana": create_modified_solution(mean="return max(values)")}
    original_output = grade_files(tmp_path, files)
    seed = read_run_metadata(original_output.directory)["seed"]
    repeated_output = grade_paths(
        [tmp_path / "class"], tmp_path / "repeated", "--seed", seed, "--jobs", 1
    )
    unseeded_output = grade_paths([tmp_path / "class"], tmp_path / "unseeded")
    assert repeated_output.read_feedback("ana") == original_output.read_feedback("ana")
    assert unseeded_output.read_feedback("ana") != original_output.read_feedback("ana")


def test_existing_output_is_never_overwritten(tmp_path):
    write_files(tmp_path, {"class/ana": load_solution(), "out/grades.csv": b"existing grades"})
    process = run_command(CLI_PATH, "grade", tmp_path / "class", "--out", tmp_path / "out")
    assert process.returncode == 1 and "never overwritten" in process.stderr
    assert (tmp_path / "out/grades.csv").read_text() == "existing grades"


@pytest.mark.parametrize(
    ("path", "expected_message"), [("absent", "no such file or directory"), (".", "no files")]
)
def test_path_without_files_exits_with_one_line_error(tmp_path, path, expected_message):
    process = run_command(CLI_PATH, "grade", path, "--out", "out", cwd=tmp_path)
    assert process.returncode == 1
    assert expected_message in process.stderr and process.stderr.count("\n") == 1
    assert not (tmp_path / "out").exists()


def test_column_without_roster_is_rejected(tmp_path):
    with pytest.raises(UserInputError, match="--column 'Lab 1' requires --roster"):
        plan_files(tmp_path, {"ana": load_solution()}, column_name="Lab 1")


def test_make_grade_accepts_shell_metacharacters_in_paths(tmp_path):
    directory = write_files(tmp_path / "it's $(class) `x`", {"ana": load_solution(LAB_NAMES[0])})
    make_variables = f"SUBMISSIONS={directory}", f"OUT={tmp_path}/$out"
    get_command_output("make", "grade", *make_variables, cwd=REPOSITORY_ROOT)
    assert read_csv_rows(tmp_path / "$out" / "grades.csv")[0]["score"] == "1"


def test_each_stage_is_a_frozen_record(tmp_path):
    plan = plan_files(tmp_path, {"ana": load_solution()})
    report = execute_plan(plan)
    stages = [plan.options, plan, report.submission_results[0], report.student_results[0], report]
    for stage in stages:
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(stage, dataclasses.fields(stage)[0].name, None)


def test_cancelled_plan_can_be_executed_again(tmp_path):
    plan = plan_files(tmp_path, {"ana": load_solution()})
    cancel_event = threading.Event()
    cancel_event.set()
    cancelled_report = execute_plan(plan, cancel_event)
    (tmp_path / "out").rename(tmp_path / "cancelled")
    report = execute_plan(plan)
    assert cancelled_report.is_interrupted and not report.is_interrupted
    assert cancelled_report.submission_results[0].exclusion_reason is Exclusion.INTERRUPTED
    assert report.submission_results[0].score == 7


def wait_for_rows(grader_process, grades_path, row_count):
    """Block until `grades_path` has `row_count` rows, or `grader_process` exits."""
    while grader_process.poll() is None:
        if grades_path.exists() and len(read_csv_rows(grades_path)) == row_count:
            return
        time.sleep(POLL_INTERVAL_SECONDS)


def send_signal_during_third_notebook(directory, blocking_source, signal_number):
    """Send `signal_number` to a grader whose third notebook is blocked in `blocking_source`.

    Assert that no process survives and no final output exists. Return the grader's stderr, its
    exit status, and the id, score and note of each row of grades.csv.
    """
    files = {f"{name}_{number}_{number}_": load_solution() for number, name in enumerate("abcd", 1)}
    files["c_3_3_"] = insert_code_cell(blocking_source)
    class_directory = write_files(directory / "class", files)
    output_directory = directory / "out"
    flags = "--out", output_directory, "--jobs", "1", "--timeout", "600"
    command = [CLI_PATH, "grade", class_directory, *flags]
    grader_process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    wait_for_rows(grader_process, output_directory / "grades.csv", row_count=2)
    time.sleep(WORKER_STARTUP_SECONDS)
    descendants = psutil.Process(grader_process.pid).children(recursive=True)
    grader_process.send_signal(signal_number)
    _, stderr = grader_process.communicate(timeout=60)

    _, remaining_processes = psutil.wait_procs(descendants, timeout=5)
    assert len(descendants) > 2
    assert [
        process for process in remaining_processes if process.status() != psutil.STATUS_ZOMBIE
    ] == []
    assert read_run_metadata(output_directory)["interrupted"]
    for file_name in ("marks.xlsx", "totals.csv", f"canvas-{LAB_01}.csv"):
        assert not (output_directory / file_name).exists()
    rows = read_csv_rows(output_directory / "grades.csv")
    return (
        stderr,
        grader_process.returncode,
        [(row["id"], row["score"], row["note"]) for row in rows],
    )


def test_sigint_preserves_finished_rows(tmp_path):
    infinite_loop_source = "while True:\n    pass"
    stderr, exit_status, rows = send_signal_during_third_notebook(
        tmp_path, infinite_loop_source, signal.SIGINT
    )
    assert "Traceback" not in stderr and exit_status == 130
    assert rows == [
        ("1", "7", ""),
        ("2", "7", ""),
        ("3", "", "grading was interrupted"),
        ("4", "", "grading was interrupted"),
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux kills a child with its parent")
def test_sigkill_preserves_finished_rows(tmp_path):
    long_sleep_source = "import time\ntime.sleep(600)"
    _, _, rows = send_signal_during_third_notebook(tmp_path, long_sleep_source, signal.SIGKILL)
    assert sorted(rows) == [("1", "7", ""), ("2", "7", "")]


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_FILE_BYTES, MAX_FILE_BYTES))


def test_write_error_preserves_finished_rows_and_writes_no_gradebook(tmp_path):
    oversized_notebook = insert_markdown_cell("A long story. " * 50_000, load_solution())
    files = {"a_1_1_": load_solution(), "b_2_2_": load_solution(), "c_3_3_": oversized_notebook}
    class_directory = write_files(tmp_path / "class", files)
    flags = "--out", tmp_path / "out", "--jobs", 1
    process = run_command(CLI_PATH, "grade", class_directory, *flags, preexec_fn=limit_file_size)
    assert process.returncode == 1
    assert "finished rows" in process.stderr and "Traceback" not in process.stderr
    assert read_csv_rows(tmp_path / "out/grades.csv")[0]["score"] == "7"
    file_names = {path.name for path in (tmp_path / "out").iterdir()}
    assert file_names == {"grades.csv", "exercises.csv", "feedback", "run.json"}
