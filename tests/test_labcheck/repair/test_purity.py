"""Only an answer without side effects is mutated."""

import pytest

from labcheck import Outcome
from labcheck.repair.runner import MutantRunner
from support.answers import check_answer
from support.notebooks import LAB_01


@pytest.fixture
def loaded_sources(monkeypatch):
    """The source of each program that the search tries to load. None of them is executed."""
    sources = []
    monkeypatch.setattr(MutantRunner, "load_mutant", lambda self, source: sources.append(source))
    return sources


def check_wrong_mean(directory, setup, statement):
    """Check an answer that runs `statement` without error, and then returns a wrong result."""
    cell = f"def mean(values):\n    {statement}\n    return np.sum(values) * len(values)"
    verdict = check_answer(LAB_01, "mean", f"path = {str(directory / 'output')!r}", setup, cell)
    assert verdict.outcome is Outcome.WRONG
    assert verdict.record.results and not verdict.record.error and not verdict.record.violations


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.parametrize(
    "setup, statement",
    [
        ("", "open(path, 'a').write('x')"),
        ("", "np.savetxt(path, values)"),
        ("", "values.tofile(path)"),
        ("from numpy import save as write_array", "write_array(path, values)"),
        ("", "import os; os.getcwd()"),
        ("", "from pathlib import Path; Path(path).touch()"),
        ("import io\nlog = io.StringIO()", "print(1, file=log)"),
        ("def write_log():\n    open(path, 'a')", "write_log()"),
        ("callbacks = [lambda: open(path, 'a')]", "callbacks[0]()"),
        ("", "np.random.seed(0)"),
        ("", "np.set_printoptions(precision=8)"),
        ("", "eval('1')"),
        ("", "values.__class__"),
        ("", "for i in range(10**9): break"),
        ("size = 10**9", "range(size)"),
        ("import functools\n@functools.cache\ndef get_one():\n    return 1", "get_one()"),
    ],
)
def test_impure_answer_is_never_run_by_search(tmp_path, loaded_sources, setup, statement):
    check_wrong_mean(tmp_path, setup, statement)
    assert loaded_sources == []


@pytest.mark.parametrize(
    "setup, statement",
    [
        ("", "len(path)"),
        ("", "np.linalg.norm(np.array(values, dtype=np.float64))"),
        ("from numpy import sort as sort_array", "sort_array(values)"),
        ("", "import math; math.sqrt(2)"),
        ("", "from operator import add; add(1, 2)"),
        ("from IPython.display import display", "display(1)"),
        ("def get_one():\n    return 1", "get_one()"),
        ("options = {'sizes': [1, 2]}", "options['sizes']"),
        ("", "for i in range(10**3): break"),
        ("", "open = 1; open + 1"),
    ],
)
def test_pure_answer_is_searched(tmp_path, loaded_sources, setup, statement):
    check_wrong_mean(tmp_path, setup, statement)
    assert loaded_sources


def test_answer_that_calls_reference_solution_is_searched(loaded_sources):
    blank_mean = "def mean(values):\n    ..."
    wrong_mse = "def mse(y, y_pred):\n    return mean(y - y_pred)"
    verdict = check_answer(LAB_01, "mse", blank_mean, wrong_mse)
    assert verdict.record.substituted_names == ("mean",)
    assert any(source.startswith("def mse(") for source in loaded_sources)
