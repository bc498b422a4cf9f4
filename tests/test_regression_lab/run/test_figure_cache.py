"""The figure cache renders each figure once, and does not change any output."""

import json
from unittest.mock import patch

import pytest

from helpers.checks.labs import LAB_NAMES, get_exercises
from labcheck import Interruption, InterruptionReason, Violation
from regression_lab import limits
from regression_lab.run.errors import StartupError
from regression_lab.run.figure_cache import server
from regression_lab.run.figure_cache.axes_pool import POOL_SIZE
from regression_lab.run.outputs import CellOutput, OutputKind
from regression_lab.run.process import WorkerLostError
from support.notebooks import get_code_sources, load_solution
from support.sessions import autograde_cells, get_contents, run_cells

SETUP_CELL = """
import numpy as np, matplotlib.pyplot as plt
from helpers import plots, sliders
x = np.arange(5.0)
plot = lambda y=x, title='t': plots.scatter(x, y, ('a', 'b'), title)
"""


@pytest.fixture(autouse=True)
def rendered_function_names(monkeypatch):
    """The name of the figure function for each cache miss, starting from an empty cache."""
    server._get_cache_entry.cache_clear()
    function_names, render_figure = [], server._render_figure

    def record_and_render_figure(encoded_call, *arguments):
        function_names.append(json.loads(encoded_call)[1])
        return render_figure(encoded_call, *arguments)

    monkeypatch.setattr(server, "_render_figure", record_and_render_figure)
    return function_names


def run_cells_without_cache(*cell_sources, **keyword_arguments):
    with patch.object(limits, "MAX_FIGURE_REQUESTS", 0):
        return run_cells(*cell_sources, **keyword_arguments)


@pytest.mark.parametrize("lab_name", LAB_NAMES[1:])
def test_each_course_figure_is_rendered_once_with_identical_output(
    lab_name, rendered_function_names
):
    cell_sources = get_code_sources(load_solution(lab_name))
    expected_outputs = run_cells_without_cache(*cell_sources, lab_name=lab_name)
    assert run_cells(*cell_sources, lab_name=lab_name) == expected_outputs
    assert run_cells(*cell_sources, lab_name=lab_name) == expected_outputs
    answer_plot_count = sum(exercise.draws for exercise in get_exercises(lab_name))
    image_count = len(get_contents(expected_outputs, OutputKind.PNG))
    assert len(rendered_function_names) == image_count - answer_plot_count


@pytest.mark.parametrize(
    "source",
    [
        "plot(); plt.title('custom')",
        "plot(); plot(-x); plt.axhline(1); print('after')",
        "plt.plot(x); plot()",
        "plot(); plt.show(); print('after')",
        "plot(); plt.close(); print(plt.get_fignums())",
        "plot(); plt.savefig('saved.png'); print(len(open('saved.png', 'rb').read()))",
        "y = x.copy(); plot(y); y[0] = 9; plt.title('custom')",
        "plt.style.use('dark_background'); plot()",
        "plot(); plt.rcParams['savefig.facecolor'] = 'red'",
        "plots.BLUE = 'red'; plot()",
        "plot(); plt.rcParams['font.size'] = 20; plot()",
        "plot(); plots.BLUE = 'red'; plot()",
        "plots.FIGURE_SIZE = np.array(plots.FIGURE_SIZE) / 2; plot()",
        "plot()\nwith plt.ioff(): plt.figure()",
        "plt.rcParams['font.sans-serif'].insert(0, 'DejaVu Serif'); plot()",
        "%config InlineBackend.figure_format = 'retina'\nplot()",
        "import threading; thread = threading.Thread(target=plot); thread.start(); thread.join()",
        "plot(x[:2])",
        "plot(); 1 / 0",
        "plot(title='\\U000e0100 \\u6570')",
        "plot(np.ma.masked_less(x, 2))",
        "plot(title=('a', 1))",
        "for scale in range(12): plot(x * scale)",
        "sliders.choose_r(); plot(); print('after')",
        "sliders.learning_rate(x, x, lambda *_: [][0], ('a', 'b'))",
    ],
)
def test_cell_outputs_are_identical_with_and_without_the_cache(source):
    expected_outputs = run_cells_without_cache(SETUP_CELL, source)
    assert expected_outputs
    assert run_cells(SETUP_CELL, source) == expected_outputs


def test_capture_magic_suppresses_a_course_figure():
    source = "%%capture\nsliders.choose_r()"
    assert run_cells(SETUP_CELL, source) == run_cells_without_cache(SETUP_CELL, source) == []


def test_pooled_axes_render_like_new_axes():
    source = "ax = plots.blank_axes(); ax.plot(x); plt.xticks(rotation=40); plt.title('custom');"
    pool_size_cell = "print(len(sys.modules['regression_lab.run.figure_cache.axes_pool']._pool))"
    outputs = run_cells(
        SETUP_CELL, "import sys", pool_size_cell, *[source] * (POOL_SIZE + 1), pool_size_cell
    )
    images = get_contents(outputs, OutputKind.PNG)
    assert get_contents(outputs, OutputKind.TEXT) == [f"{POOL_SIZE}\n", "0\n"]
    assert len(images) == POOL_SIZE + 1
    assert len(set(images)) == 1


def test_pooled_axes_are_not_used_after_a_style_change():
    source = "plt.rcParams['axes.facecolor'] = 'red'; print(plots.blank_axes().get_facecolor())"
    assert get_contents(run_cells(SETUP_CELL, source), OutputKind.TEXT) == [
        "(1.0, 0.0, 0.0, 1.0)\n"
    ]


@pytest.mark.parametrize(
    "patch_source",
    [
        "import regression_lab.run.shell as shell; shell.render_png = lambda figure: 'forged'",
        "from matplotlib.axes import Axes; Axes.scatter = Axes.bar",
        "plots.scatter.__wrapped__.__code__ = plots.curves.__wrapped__.__code__",
    ],
)
def test_patched_worker_cannot_change_the_figure_of_another_notebook(patch_source):
    expected_outputs = run_cells_without_cache(SETUP_CELL, "plot()")
    patched_outputs = run_cells(SETUP_CELL, patch_source, "plot(); plt.gca();")
    assert patched_outputs != expected_outputs
    assert run_cells(SETUP_CELL, "plot()") == expected_outputs


def test_answer_that_calls_a_course_figure_is_a_violation(rendered_function_names):
    answer_cell = "def plot_fit(ax, x, y, y_pred):\n    plots.scatter(x, y, ('a', 'b'), 't')"
    verdict = autograde_cells(SETUP_CELL, answer_cell).verdicts["plot_fit"]
    assert verdict.diagnosis.violation is Violation.CALLS_COURSE_PACKAGE
    assert rendered_function_names == []


def test_requests_beyond_the_limit_are_rendered_by_the_notebook(
    rendered_function_names, monkeypatch
):
    monkeypatch.setattr(limits, "MAX_FIGURE_REQUESTS", 2)
    outputs = run_cells(SETUP_CELL, "for scale in range(1, 5): plot(x * scale)")
    assert len(set(get_contents(outputs, OutputKind.PNG))) == 4
    assert len(rendered_function_names) == 2


def test_answer_is_called_once_when_its_figure_is_not_cacheable():
    source = "sliders.learning_rate(x, x, lambda *_: print('called'), ('a', 'b'))"
    assert run_cells(SETUP_CELL, source)[0] == CellOutput(OutputKind.TEXT, "called\n")


@pytest.mark.parametrize(
    "error",
    [OSError(), StartupError(), WorkerLostError(Interruption(InterruptionReason.PROCESS_EXIT))],
    ids=lambda error: type(error).__name__,
)
def test_rendering_failure_falls_back_and_is_not_cached(error, rendered_function_names):
    with patch.object(server, "_render_figure", side_effect=error):
        assert [output.kind for output in run_cells(SETUP_CELL, "plot()")] == [OutputKind.PNG]
    run_cells(SETUP_CELL, "plot()")
    assert rendered_function_names == ["scatter"]
