"""The start-up time of the commands, and the duration of `make lab` and `make test`."""

import os
import signal
import sys
import time
from functools import partial
from subprocess import DEVNULL, PIPE, Popen
from tempfile import TemporaryDirectory

from benchmarks.measurement import get_max_rss, profile_command, time_functions
from benchmarks.reporting import (
    format_duration,
    format_megabytes,
    format_with_maximum,
    print_row,
    print_table_header,
)
from support.commands import get_command_output
from support.paths import CLI_PATH, REPOSITORY_ROOT

MAX_IMPORT_TIME_RATIO = 1.2


def copy_starter_notebooks():
    with TemporaryDirectory() as directory:
        get_command_output(CLI_PATH, "start", directory, "--no-launch")


def time_first_launch():
    """Return the seconds from `make lab` in a new clone until JupyterLab prints its URL."""
    environment = os.environ | {"BROWSER": "true", "UV_NO_CACHE": "1"}
    with TemporaryDirectory() as directory:
        get_command_output("git", "clone", REPOSITORY_ROOT, directory)
        start_time = time.perf_counter()
        with Popen(
            ["make", "lab"],
            cwd=directory,
            env=environment,
            stdin=DEVNULL,
            stdout=DEVNULL,
            stderr=PIPE,
            text=True,
            start_new_session=True,
        ) as process:
            assert any("token=" in line for line in process.stderr), "`make lab` printed no URL"
            elapsed_seconds = time.perf_counter() - start_time
            os.killpg(process.pid, signal.SIGKILL)
    return elapsed_seconds


def run_benchmark(quick):
    print_table_header("Commands", "command", "time", "note")
    helpers_seconds, numpy_seconds, help_seconds, start_seconds = time_functions(
        partial(get_command_output, sys.executable, "-c", "import helpers"),
        partial(get_command_output, sys.executable, "-c", "import numpy"),
        partial(get_command_output, CLI_PATH, "--help"),
        copy_starter_notebooks,
        round_count=1 if quick else 15,
    )
    import_ratio = format_with_maximum(helpers_seconds / numpy_seconds, MAX_IMPORT_TIME_RATIO)
    print_row("`import helpers`", format_duration(helpers_seconds), f"{import_ratio} times NumPy's")
    print_row("`regression-lab --help`", format_duration(help_seconds), "")
    print_row("`regression-lab start --no-launch`", format_duration(start_seconds), "")
    if quick:
        return

    launch_seconds = time_first_launch()
    print_row(
        "`make lab` in a new clone", format_duration(launch_seconds), "until it prints its URL"
    )
    test_seconds, peak_bytes = profile_command(
        "make", "test", get_memory_usage=get_max_rss, cwd=REPOSITORY_ROOT
    )
    memory_note = f"largest process {format_megabytes(peak_bytes)}"
    print_row("`make test`", format_duration(test_seconds), memory_note)
