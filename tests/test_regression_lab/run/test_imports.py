"""Imports of missing packages, and lazy imports of a module that the notebook writes later."""

import sys

import pytest

from regression_lab.run.outputs import CellOutput, OutputKind
from support.sessions import autograde_cells, get_contents, run_cells

requires_lazy_imports = pytest.mark.skipif(sys.version_info < (3, 15), reason="needs Python 3.15")

WRITE_MODULE_CELL = """\
%%writefile mine.py
def average(values):
    return sum(values) / len(values)
"""
MODULE_CALL_CELL = "def mean(values):\n    return mine.average(values)"
IMPORTED_NAME_CALL_CELL = "def mean(values):\n    return average(values)"


def test_missing_package_does_not_skip_the_other_imports_of_its_statement():
    outputs = run_cells("import no_such, math\nno_such.setup()\nprint(math.floor(2.5))")
    assert set(get_contents(outputs, OutputKind.MISSING_PACKAGE)) == {"no_such"}
    assert outputs[-1] == CellOutput(OutputKind.TEXT, "2\n")


def test_missing_submodule_of_an_installed_package_is_an_error():
    assert [output.kind for output in run_cells("import json.no_such")] == [OutputKind.ERROR]


@requires_lazy_imports
@pytest.mark.parametrize(
    ("import_cell", "answer_cell", "expected_error_count"),
    [
        ("lazy import mine", MODULE_CALL_CELL, 0),
        ("lazy import math, mine", MODULE_CALL_CELL, 0),
        ("lazy import mine as other", MODULE_CALL_CELL.replace("mine", "other"), 0),
        ("lazy from mine import average", IMPORTED_NAME_CALL_CELL, 0),
        ("lazy from mine import average as mean", "", 0),
        ("%%time\nlazy import mine", MODULE_CALL_CELL, 0),
        ("__lazy_modules__ = ['mine']\nimport mine", MODULE_CALL_CELL, 0),
        # These imports are recovered from a failed cell.
        ("open('absent.csv')\nlazy import mine", MODULE_CALL_CELL, 1),
        ("Name: Ana Diaz\nlazy import math, mine", MODULE_CALL_CELL, 1),
        ("1 / 0\nlazy from mine import average", IMPORTED_NAME_CALL_CELL, 1),
        ("1 / 0\n__lazy_modules__ = ['mine']\nimport mine", MODULE_CALL_CELL, 1),
    ],
)
def test_lazy_import_above_writefile_keeps_the_point(
    import_cell, answer_cell, expected_error_count
):
    result = autograde_cells(import_cell, answer_cell, WRITE_MODULE_CELL)
    assert result.verdicts["mean"].is_right
    assert result.missing_packages == []
    assert len(result.cell_errors) == expected_error_count


@requires_lazy_imports
def test_lazy_import_of_a_missing_package_is_reported_only_when_used():
    assert run_cells("lazy import no_such") == []
    assert run_cells("lazy import no_such\nno_such.setup()\nprint('after')") == [
        CellOutput(OutputKind.MISSING_PACKAGE, "no_such"),
        CellOutput(OutputKind.TEXT, "after\n"),
    ]
