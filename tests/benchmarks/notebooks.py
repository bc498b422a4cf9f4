"""The latency that a student sees in a notebook: the first cell, Run All, a check and a slider."""

import io
from contextlib import redirect_stdout
from datetime import datetime
from functools import partial
from itertools import cycle
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from unittest.mock import patch

import matplotlib.pyplot as plt
import nbformat
import numpy as np
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from benchmarks.measurement import time_functions
from benchmarks.reporting import (
    format_duration,
    format_with_maximum,
    print_row,
    print_table_header,
)
from helpers import sliders
from helpers.checks import Lab
from helpers.checks.labs import LAB_NAMES, get_exercises
from support.notebooks import LAB_03, get_code_sources, load_solution

# The maximum time of Run All, relative to a notebook that only imports NumPy and pyplot.
MAX_RUN_ALL_RATIO = 4
# The maximum time of a slider redraw, relative to the time of rendering a scatter plot.
MAX_REDRAW_RATIO = 1.5


def execute_notebook(notebook):
    """Return a copy of `notebook` that has been executed in a new kernel."""
    with TemporaryDirectory() as directory:
        client = NotebookClient(nbformat.from_dict(notebook))
        return client.execute(cwd=directory, stderr=DEVNULL)


def time_first_cell(lab_name):
    """Return the seconds of the first code cell of `lab_name`, excluding kernel start-up."""
    source = get_code_sources(load_solution(lab_name))[0]
    executed_notebook = execute_notebook(new_notebook(cells=[new_code_cell(source)]))
    timestamps = executed_notebook.cells[0].metadata.execution
    start_time = datetime.fromisoformat(timestamps["iopub.status.busy"])
    end_time = datetime.fromisoformat(timestamps["iopub.status.idle"])
    return (end_time - start_time).total_seconds()


def render_scatter_plot():
    figure, axes = plt.subplots()
    axes.scatter(*np.random.default_rng().normal(size=(2, 50)))
    figure.savefig(io.BytesIO(), format="png")
    plt.close(figure)


def execute_solution_in_process(lab_name):
    """Run the solution of `lab_name`, and return its `Lab` and the slider figures it displays."""
    namespace, slider_figures = {}, []
    lab = Lab(lab_name, namespace)
    with (
        patch("helpers.checks.Lab", return_value=lab),
        patch.object(sliders, "_display_figure", slider_figures.append),
    ):
        for source in get_code_sources(load_solution(lab_name)):
            exec(source, namespace)
    plt.close("all")
    return lab, slider_figures


def measure_interactions(lab_name, round_count):
    """Return the table cells for the slowest check and the first slider of `lab_name`."""
    with redirect_stdout(io.StringIO()):
        lab, slider_figures = execute_solution_in_process(lab_name)
        check_calls = [partial(lab.check, exercise.name) for exercise in get_exercises(lab_name)]
        check_duration = format_duration(max(time_functions(*check_calls, round_count=round_count)))
    if not slider_figures:
        return check_duration, "", ""

    slider = slider_figures[0].sliders[0]
    slider_values = cycle(np.linspace(slider.min, slider.max, 5))

    def move_slider():
        slider.value = next(slider_values)

    redraw_seconds, scatter_seconds = time_functions(move_slider, render_scatter_plot)
    redraw_ratio = format_with_maximum(redraw_seconds / scatter_seconds, MAX_REDRAW_RATIO)
    return check_duration, format_duration(redraw_seconds), redraw_ratio


def run_benchmark(quick):
    plt.switch_backend("agg")
    round_count = 1 if quick else 3
    imports_notebook = new_notebook(cells=[new_code_cell("import numpy, matplotlib.pyplot")])
    print_table_header(
        "In a notebook",
        "lab",
        "first cell",
        "Run All",
        "relative to imports alone",
        "slowest check of a right answer",
        "slider redraw",
        "relative to a scatter plot",
    )
    for lab_name in [LAB_03] if quick else LAB_NAMES:
        run_all_seconds, imports_seconds = time_functions(
            partial(execute_notebook, load_solution(lab_name)),
            partial(execute_notebook, imports_notebook),
            round_count=round_count,
        )
        first_cell_seconds = min(time_first_cell(lab_name) for _ in range(round_count))
        print_row(
            lab_name[:2],
            format_duration(first_cell_seconds),
            format_duration(run_all_seconds),
            format_with_maximum(run_all_seconds / imports_seconds, MAX_RUN_ALL_RATIO),
            *measure_interactions(lab_name, round_count),
        )
