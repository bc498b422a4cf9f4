"""Compare `regression-lab grade` with nbgrader. This optional section installs nbgrader."""

import os
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.datasets import list_invalid_sources, write_random_class
from benchmarks.grading import time_grader
from benchmarks.measurement import time_command
from benchmarks.reporting import (
    format_duration,
    format_with_minimum,
    print_row,
    print_table_header,
)
from support.classes import MAX_CODE_SCORE
from support.commands import get_command_output
from support.files import read_csv_rows, write_files
from support.notebooks import LAB_01, load_notebook, load_solution
from support.paths import REPOSITORY_ROOT

MIN_SPEEDUP = 10
CHECK_CALL_PATTERN = re.compile(r"lab\.check\((.*)\)")


def add_nbgrader_metadata(notebook):
    """Return `notebook` with each function marked as a solution and each check as a test."""
    for cell in notebook["cells"]:
        if check_match := CHECK_CALL_PATTERN.fullmatch(cell["source"]):
            role_metadata = {"grade": True, "locked": True, "solution": False, "points": 1}
            cell["source"] += f"\nassert lab.ready({check_match[1]})"
        elif cell["source"].startswith("def "):
            role_metadata = {"grade": False, "locked": False, "solution": True}
        else:
            continue
        cell["metadata"]["nbgrader"] = {
            "grade_id": cell["id"],
            "schema_version": 3,
            **role_metadata,
        }
    return notebook


def install_nbgrader(environment_directory):
    """Create a venv in `environment_directory`, and return the path of its nbgrader executable.

    The venv contains nbgrader and this project.
    """
    get_command_output(sys.executable, "-m", "venv", environment_directory)
    bin_directory = environment_directory / "bin"
    get_command_output(bin_directory / "pip", "install", "nbgrader", REPOSITORY_ROOT)
    return bin_directory / "nbgrader"


def time_nbgrader(executable, class_directory, course_directory):
    """Return the seconds of `nbgrader autograde` on the notebooks in `class_directory`."""
    submission_paths = sorted(class_directory.iterdir())
    files = {"source/lab/lab": add_nbgrader_metadata(load_solution())}
    for path in submission_paths:
        files[f"submitted/{path.stem}/lab/lab"] = add_nbgrader_metadata(load_notebook(path))
    write_files(course_directory, files)

    # nbgrader runs the `alembic` executable, so the venv's bin directory must be on PATH.
    search_path = f"{executable.parent}{os.pathsep}{os.environ['PATH']}"
    subprocess_options = {"cwd": course_directory, "env": os.environ | {"PATH": search_path}}
    get_command_output(executable, "generate_assignment", "lab", **subprocess_options)
    elapsed_seconds = time_command(executable, "autograde", "lab", **subprocess_options)
    get_command_output(executable, "export", **subprocess_options)
    scores = [float(row["score"]) for row in read_csv_rows(course_directory / "grades.csv")]
    assert len(scores) == len(submission_paths) and max(scores) == MAX_CODE_SCORE
    return elapsed_seconds


def run_benchmark(quick):
    class_size = 8 if quick else 30
    with TemporaryDirectory() as directory:
        executable = install_nbgrader(Path(directory, "venv"))
        nbgrader_version = get_command_output(executable, "--version").split()[-1]
        class_directory = write_random_class(
            Path(directory, "class"), LAB_01, class_size, list_invalid_sources
        )
        nbgrader_seconds = time_nbgrader(executable, class_directory, Path(directory, "course"))
        grader_seconds = time_grader(class_directory)
    title = f"Grading {class_size} notebooks of lab 01, with one worker each"
    print_table_header(title, "grader", f"nbgrader {nbgrader_version}", "speedup (target)")
    print_row(
        format_duration(grader_seconds),
        format_duration(nbgrader_seconds),
        format_with_minimum(nbgrader_seconds / grader_seconds, MIN_SPEEDUP),
    )
