"""The limits and the isolation of a mutant run, and the profile that calibrates them."""

import sys

import pytest

from labcheck.repair.profiling import ENDLESS_ANSWER_MAX_STEPS, profile_answer
from labcheck.repair.runner import Failure
from labcheck.repair.scope import VariableRole
from support.notebooks import LAB_01, LAB_02
from support.repair import open_runner

RIGHT_RETURN = "return sum(values) / len(values)"


def run_mean_mutant(*lines, cells=()):
    with open_runner(LAB_01, "mean", *cells) as runner:
        return runner.run_mutant("\n ".join(["def mean(values):", *lines]))


def test_right_mutant_passes():
    assert run_mean_mutant(RIGHT_RETURN) is None


def test_failure_holds_wrong_result():
    assert run_mean_mutant("return 1e6") == Failure(0, 1e6)


@pytest.mark.parametrize(
    "lines",
    [
        pytest.param(["items = []", "items.append(items)"], id="cyclic list"),
        pytest.param(["items = [0] * 501"], id="long list"),
        pytest.param(["while True: pass"], id="endless loop"),
        pytest.param(["sum(range(10_001))"], id="long range"),
        pytest.param(["1 / 0"], id="exception"),
        pytest.param(["else:"], id="syntax error"),
    ],
)
def test_mutant_is_stopped_before_it_returns(lines):
    assert run_mean_mutant(*lines, RIGHT_RETURN) == Failure(0, raised=True)


def test_mutant_that_modifies_its_argument_fails():
    failure = run_mean_mutant("result = sum(values) / len(values)", "values += 1", "return result")
    assert (failure.case_index, failure.raised) == (0, False)


def test_step_limit_applies_inside_other_answers():
    slow_mean = f"def mean(values):\n    for _ in range(len(values) ** 2): pass\n    {RIGHT_RETURN}"
    answer = "def mse(y, y_pred):\n    return mean((y - y_pred) ** 2)"
    with open_runner(LAB_01, "mse", slow_mean, answer) as runner:
        assert runner.run_mutant(answer) is None
        mutant = answer.replace("mean(", "0 * mean(y.repeat(20)) + mean(")
        assert runner.run_mutant(mutant) == Failure(0, raised=True)


def test_failing_case_is_moved_after_smallest_case():
    with open_runner(LAB_01, "mean") as runner:
        reordered, failure = runner.prioritise_case(Failure(3, 1.0))
    assert failure == Failure(1, 1.0)
    expected_order = [0, 3, 1, 2, *range(4, len(runner.cases))]
    assert list(map(id, reordered.cases)) == [id(runner.cases[index]) for index in expected_order]


def test_profile_includes_variable_of_comprehension_that_raises():
    cell = "def mean(values):\n    count = len(values)\n    return sum([v ^ 1 for v in values])"
    trace_function = sys.gettrace()
    with open_runner(LAB_02, "mean", cell) as runner:
        assert profile_answer(runner).variable_roles == {
            "values": VariableRole.SEQUENCE,
            "count": VariableRole.NUMBER | VariableRole.INDEX,
            "v": VariableRole.NUMBER,
        }
    assert sys.gettrace() is trace_function


def test_endless_answer_gets_fixed_step_limit():
    with open_runner(LAB_02, "mean", "def mean(values):\n    while values: pass") as runner:
        assert profile_answer(runner).max_steps == ENDLESS_ANSWER_MAX_STEPS
