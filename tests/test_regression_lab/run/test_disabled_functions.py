"""How the functions that were on the call stack at a timeout affect the later exercises."""

import pytest

from labcheck import Interruption, InterruptionReason
from regression_lab import limits
from regression_lab.run.options import RunOptions
from support.sessions import autograde_cells

OPTIONS = RunOptions(cell_timeout_seconds=1)
TOTAL_CELL = "def total(values):\n    return sum(values)"
MEAN_CELL = "def mean(values):\n    return total(values) / len(values)"
TIMEOUT_CELL = "mean(range(10**15))"
NATIVE_LOOP = "sum(iter(int, 1))"  # the step limit cannot interrupt a loop in C


@pytest.mark.parametrize(
    ("last_cell", "expected_is_right"),
    [
        ("", True),
        ("total = 0", True),
        ("add = total\ndef mean(values):\n    return add(values) / len(values)", True),
        ("def total(values):\n    return 0", False),
        ("total = max", False),
    ],
    ids=["unchanged", "shadowed", "aliased", "redefined", "reassigned"],
)
def test_cell_timeout_in_a_helper_does_not_change_the_verdict(last_cell, expected_is_right):
    result = autograde_cells(TOTAL_CELL, MEAN_CELL, TIMEOUT_CELL, last_cell, options=OPTIONS)
    assert len(result.cell_errors) == 1
    assert result.verdicts["mean"].is_right is expected_is_right


def test_helper_stays_disabled_in_the_cells_after_a_timeout():
    result = autograde_cells(TOTAL_CELL, MEAN_CELL, TIMEOUT_CELL, "total([1])", options=OPTIONS)
    assert "this function is disabled" in result.cell_errors[1]


@pytest.mark.parametrize(
    ("statement", "expected_timeout_factor"),
    [
        ("total(y)", limits.DEPENDENT_EXERCISE_TIMEOUT_FACTOR),
        ("call_total(y)", limits.DEPENDENT_EXERCISE_TIMEOUT_FACTOR),
        ("pass  # total", limits.EXERCISE_TIMEOUT_FACTOR),
        ("label = 'total'", limits.EXERCISE_TIMEOUT_FACTOR),
        ("total = 0", limits.EXERCISE_TIMEOUT_FACTOR),
        ("mean(y)", limits.EXERCISE_TIMEOUT_FACTOR),
    ],
    ids=["call", "indirect_call", "comment", "string", "local_variable", "substituted_answer"],
)
def test_timeout_is_shortened_only_by_a_reference_to_a_failed_dependency(
    statement, expected_timeout_factor
):
    result = autograde_cells(
        f"def total(values):\n    {NATIVE_LOOP}",
        "def call_total(values):\n    total(values)",
        MEAN_CELL,
        f"def mse(y, y_pred):\n    {statement}\n    {NATIVE_LOOP}",
        options=OPTIONS,
    )
    expected_timeout_seconds = expected_timeout_factor * OPTIONS.cell_timeout_seconds
    expected_interruption = Interruption(InterruptionReason.TIMEOUT, expected_timeout_seconds)
    assert result.verdicts["mse"].record.interruption == expected_interruption
