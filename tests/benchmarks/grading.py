"""`regression-lab grade` against executing the same notebooks with nbclient."""

import random
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.datasets import (
    list_correct_sources,
    list_invalid_sources,
    list_wrong_sources,
    write_random_class,
)
from benchmarks.measurement import time_command
from benchmarks.reporting import (
    format_duration,
    format_with_maximum,
    format_with_minimum,
    print_row,
    print_table_header,
)
from helpers.checks.labs import LAB_NAMES
from support.commands import get_command_output
from support.files import read_csv_rows, write_files
from support.notebooks import LAB_01, create_modified_solution, insert_code_cell, load_solution
from support.paths import CLI_PATH

MIN_SPEEDUP = 20
MAX_INFINITE_LOOP_SECONDS = 10
SOURCE_PROVIDERS_BY_ANSWER_KIND = {
    "right": list_correct_sources,
    "broken": list_invalid_sources,
    "wrong": list_wrong_sources,
}

# A script that prints nbclient's mean seconds per notebook, excluding imports. Unlike the grader,
# nbclient computes no scores and writes no reports.
NBCLIENT_SCRIPT = """
import sys, time, nbclient, nbformat
paths = sys.argv[1:]
start_time = time.perf_counter()
for path in paths:
    nbclient.execute(nbformat.read(path, 4), allow_errors=True)
print((time.perf_counter() - start_time) / len(paths))
"""


@dataclass(frozen=True)
class Workload:
    class_size: int
    round_count: int
    nbclient_sample_size: int


FULL_WORKLOAD = Workload(class_size=100, round_count=3, nbclient_sample_size=4)
QUICK_WORKLOAD = Workload(class_size=3, round_count=1, nbclient_sample_size=1)


def time_grader(class_directory):
    """Return the seconds that one worker takes to grade `class_directory`."""
    with TemporaryDirectory() as directory:
        output_directory = Path(directory, "out")
        elapsed_seconds = time_command(
            CLI_PATH, "grade", class_directory, "--out", output_directory, "--jobs", 1
        )
        statuses = {row["status"] for row in read_csv_rows(output_directory / "grades.csv")}
    assert statuses == {"graded"}
    return elapsed_seconds


def estimate_nbclient_seconds(class_directory, sample_size):
    """Return nbclient's time for `class_directory`, extrapolated from `sample_size` notebooks.

    nbclient shares no work between notebooks, so its time is linear in the notebook count.
    """
    notebook_paths = sorted(class_directory.iterdir())
    sample_paths = random.sample(notebook_paths, sample_size)
    stdout = get_command_output(
        sys.executable, "-c", NBCLIENT_SCRIPT, *sample_paths, cwd=class_directory.parent
    )
    return float(stdout) * len(notebook_paths)


def compare_with_nbclient(lab_name, answer_kind, workload):
    """Print the median times of the grader and nbclient on a generated class of `lab_name`.

    `answer_kind` selects the answers, and `workload` sets the sizes. The two tools run alternately.
    """
    grader_durations, nbclient_durations = [], []
    with TemporaryDirectory() as directory:
        class_directory = write_random_class(
            Path(directory, "class"),
            lab_name,
            workload.class_size,
            SOURCE_PROVIDERS_BY_ANSWER_KIND[answer_kind],
        )
        for _ in range(workload.round_count):
            nbclient_durations.append(
                estimate_nbclient_seconds(class_directory, workload.nbclient_sample_size)
            )
            grader_durations.append(time_grader(class_directory))
    grader_seconds = statistics.median(grader_durations)
    nbclient_seconds = statistics.median(nbclient_durations)
    print_row(
        lab_name[:2],
        answer_kind,
        format_duration(grader_seconds),
        format_duration(nbclient_seconds),
        format_with_minimum(nbclient_seconds / grader_seconds, MIN_SPEEDUP),
    )


def time_single_notebook(notebook):
    with TemporaryDirectory() as directory:
        return time_grader(write_files(Path(directory), {"ana": notebook}))


def benchmark_infinite_loops():
    title = "An infinite loop, with the default limits"
    print_table_header(title, "location", "added seconds (target)")
    loop_source = "while True: pass"
    notebooks = {
        "in a cell": insert_code_cell(loop_source),
        "in `mean`": create_modified_solution(mean=loop_source),
    }
    baseline_seconds = time_single_notebook(load_solution())
    for location, notebook in notebooks.items():
        added_seconds = time_single_notebook(notebook) - baseline_seconds
        print_row(location, format_with_maximum(added_seconds, MAX_INFINITE_LOOP_SECONDS))


def run_benchmark(quick):
    workload = QUICK_WORKLOAD if quick else FULL_WORKLOAD
    title = f"Grading {workload.class_size} notebooks, with one worker each"
    print_table_header(title, "lab", "answers", "grader", "nbclient", "speedup (target)")
    for lab_name in [LAB_01] if quick else LAB_NAMES[1:]:
        compare_with_nbclient(lab_name, "right", workload)
    compare_with_nbclient(LAB_01, "broken", workload)
    compare_with_nbclient(LAB_01, "wrong", workload)
    benchmark_infinite_loops()
