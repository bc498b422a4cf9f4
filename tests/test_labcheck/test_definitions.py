"""A real kernel and the grader track redefined and shadowed functions in the same way."""

import sys

import nbformat
import pytest
from nbclient import NotebookClient

from labcheck import OUTCOME_STYLES, Outcome
from support.grading import grade_files
from support.notebooks import create_code_cell, get_code_sources, load_solution

SETUP_CELL = get_code_sources(load_solution())[0] + "\nx = y = np.arange(4.0)"
MEAN_CELL = "def mean(values):\n    return sum(values) / len(values)"
STARTER_MEAN_CELL = "def mean(values):\n    ..."
CHECK_CELL = 'lab.check("mean")'

# Each scenario holds the cells, substrings of the last cell's output, and whether the point is earned.
SCENARIOS = {
    "syntax_error_in_first_definition": ([MEAN_CELL.replace("len(", "len"), CHECK_CELL], ["✗ mean", "SyntaxError", "/ lenvalues)"], False),
    "syntax_error_in_redefinition": ([MEAN_CELL, MEAN_CELL.replace(":", ""), CHECK_CELL], ["✗ mean", "expected ':'", "def mean(values)\n"], False),
    "syntax_error_fixed": ([MEAN_CELL + ")", MEAN_CELL, CHECK_CELL], ["✓ mean"], True),
    "not_indented": ([MEAN_CELL, MEAN_CELL.replace("    ", ""), CHECK_CELL], ["✗ mean", "expected an indented"], False),
    "return_outside": (["def mean(v):\n    m = 1\nreturn m", CHECK_CELL], ["✗ mean", "outside function", "return m"], False),
    "builtin_shadowed": ([MEAN_CELL, "sum = 0", CHECK_CELL], ["✓ mean", "`sum` was overwritten by `sum = 0`", "`del sum`"], True),
    "builtin_restored": ([MEAN_CELL, "sum = 0", "del sum", 'print(lab.ready("mean"))'], ["True"], True),
    "answer_overwritten": ([MEAN_CELL, "mean = mean(x)", "lab.progress()"], ["✓ mean", "by `mean = mean(x)`", "defines `mean`"], True),
    "overwritten_in_same_cell": ([MEAN_CELL + "\nmean = mean(x)", CHECK_CELL], ["✓ mean", "by `mean = mean(x)`"], True),
    "fixed_and_overwritten": ([MEAN_CELL + " + 1", MEAN_CELL + "\nmean = mean(x)", CHECK_CELL], ["✓ mean"], True),
    "broken_and_overwritten": ([MEAN_CELL, MEAN_CELL + " + 1\nmean = mean(x)", CHECK_CELL], ["✗ mean", "len(values) + 1"], False),
    "overwritten_by_loop_variable": ([MEAN_CELL, "for mean in x:\n    pass", 'print(lab.ready("mean"))'], ["by `for mean in x:`", "False"], True),
    "setup_cell_rerun": ([MEAN_CELL, "mean = 1", SETUP_CELL, CHECK_CELL], ["✓ mean", "overwritten"], True),
    "helper_overwritten": (["def top(v): return sum(v)", MEAN_CELL.replace("sum", "top"), "top = 3", CHECK_CELL], ["✓ mean", "`top`"], True),
    "binding_statement_reported": ([MEAN_CELL, "sum = 0", "print(sum, end='')", CHECK_CELL], ["by `sum = 0`"], True),
    "import_over_answer": ([MEAN_CELL, "from helpers import mean", CHECK_CELL], ["✓ mean", "by `from helpers import mean`"], True),
    "import_over_helper": (["def fsum(v): return 0", "from math import fsum", MEAN_CELL.replace("sum", "fsum"), CHECK_CELL], ["✓ mean"], True),
    "answer_in_module": ([f"%%writefile mine.py\n{MEAN_CELL}", "from mine import mean", CHECK_CELL], ["✓ mean"], True),
    "display_output_captured": ([MEAN_CELL.replace("return", "display(values[0] * 0 + 77)\n    return 1 +"), CHECK_CELL], ["it printed:", "77"], False),
    "faulty_line_reported": (["def mean(v):\n    t = 0\n    for a in v:\n        t = a\n    return t / len(v)", CHECK_CELL], ["\n    t = a\n"], False),
    "endless_loop": (["def mean(v):\n    i = 0\n    while i < len(v):\n        print(i)", CHECK_CELL], ["did not finish", "while i"], False),
    "kernel_restarted": ([CHECK_CELL], ["○ mean", "Run > Run All Cells"], False),
}  # fmt: skip

LAZY_IMPORT_SCENARIOS = {
    "lazy_answer": ([f"%%writefile lazy_a.py\n{MEAN_CELL}", "lazy from lazy_a import mean", CHECK_CELL], ["✓ mean"], True),
    "lazy_answer_after_starter": ([STARTER_MEAN_CELL, f"%%writefile lazy_b.py\n{MEAN_CELL}", "lazy from lazy_b import mean", 'print(lab.ready("mean"))'], ["True"], True),
    "lazy_answer_before_file": (["lazy from lazy_c import mean", f"%%writefile lazy_c.py\n{MEAN_CELL}", CHECK_CELL], ["✓ mean"], True),
    "lazy_module_before_file": (["lazy import lazy_d", f"%%writefile lazy_d.py\n{MEAN_CELL}", "def mean(v): return lazy_d.mean(v)", CHECK_CELL], ["✓ mean"], True),
    "lazy_helper_replaces_function": (["def fsum(v): return 0", "lazy from math import fsum", MEAN_CELL.replace("sum", "fsum"), CHECK_CELL], ["✓ mean"], True),
    "lazy_import_over_answer": ([MEAN_CELL, "lazy from helpers import mean", CHECK_CELL], ["✓ mean", "by `lazy from helpers import mean`"], True),
    "lazy_forbidden_call": (["lazy from helpers import mean as average", "def mean(v): return average(v)", CHECK_CELL], ["✗ mean", "`helpers`"], False),
    "lazy_module_missing": (["lazy from lazy_absent import mean", CHECK_CELL], ["○ mean"], False),
}  # fmt: skip
if sys.version_info >= (3, 15):
    SCENARIOS |= LAZY_IMPORT_SCENARIOS


@pytest.fixture(scope="module")
def kernel_outputs(tmp_path_factory):
    """The text output of each scenario's last cell. One kernel runs them all, with `%reset`."""
    sources, last_cell_indices = [], {}
    for scenario_name, (cells, *_) in SCENARIOS.items():
        sources += ["%reset -f", SETUP_CELL, *cells]
        last_cell_indices[scenario_name] = len(sources) - 1
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)])
    NotebookClient(notebook, allow_errors=True).execute(cwd=tmp_path_factory.mktemp("kernel"))
    return {
        scenario_name: "".join(
            output.get("text") or output.data["text/plain"]
            for output in notebook.cells[index].outputs
        )
        for scenario_name, index in last_cell_indices.items()
    }


@pytest.fixture(scope="module")
def grading_output(tmp_path_factory):
    notebooks = {
        scenario_name: {"cells": [*map(create_code_cell, [SETUP_CELL, *cells])]}
        for scenario_name, (cells, *_) in SCENARIOS.items()
    }
    return grade_files(tmp_path_factory.mktemp("scenarios"), notebooks, "--timeout", 30)


@pytest.mark.parametrize("scenario_name", SCENARIOS)
def test_notebook_and_grader_agree(kernel_outputs, grading_output, scenario_name):
    _, expected_substrings, earns_point = SCENARIOS[scenario_name]
    output = kernel_outputs[scenario_name]
    assert [substring for substring in expected_substrings if substring not in output] == []

    (row,) = [
        row
        for row in grading_output.exercise_rows
        if (row["student"], row["exercise"]) == (scenario_name, "mean")
    ]
    assert row["score"] == str(int(earns_point))
    if row["line"]:
        assert f"\n    {row['line']}\n" in output
    else:
        assert "\n    " not in output

    page_lines = grading_output.read_feedback(scenario_name).split("\n")
    symbols = {line.split(" mean: ")[0][-1] for line in page_lines if " mean: " in line}
    assert symbols == {OUTCOME_STYLES[Outcome(row["outcome"])].symbol}
