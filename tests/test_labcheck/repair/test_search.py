"""The repair search, from a wrong answer to its faults and their feedback."""

import linecache
import types
from dataclasses import replace

import pytest

from helpers.checks import Lab, labs
from helpers.checks.course import COURSE
from labcheck import (
    Exercise,
    Fault,
    FaultCategory,
    Outcome,
    ResultType,
    Violation,
    build_feedback,
    generate_cases,
    messages,
    runner,
)
from labcheck.repair import find_faults, search
from labcheck.repair.mutators import table
from support.answers import check_answer, create_namespace, execute_cell, parse_answers
from support.notebooks import LAB_01, LAB_02, LAB_03
from support.repair import get_exercise, search_faults

# The description of each answer is the expected category of its faults.
WRONG_ANSWERS = parse_answers("""
=== 01 mean | INDENTATION
def mean(values):
    '''A docstring,
    on two lines.'''
    total = 0
    for v in values:
        total += v
        return total / len(values)  # done?  #!
=== 01 mse | PARENTHESES
def mse(y, ŷ):
    return np.sum(y - ŷ) ** 2 / len(ŷ)  #!
=== 01 slope | CONSTANT
def sum_products(a, b):
    return sum((a[k] - mean(a)) * (b[k] - mean(b)) for k in range(1, len(a)))  #!
def slope(x, y):
    return sum_products(x, y) / sum_products(x, x)
=== 01 intercept | REUSED_NAME
def intercept(x, y):
    slope = slope(x, y)  #!
    return mean(y) - slope * mean(x)
=== 01 predict | SIGNATURE
def predict(x, b1, b0):  #!
    return b0 + b1 * x
=== 01 r_squared | GLOBAL_DATA
n = 10
def r_squared(y, y_pred):
    y_mean = np.sum(y) / n  #!
    return 1 - np.sum((y - y_pred) ** 2) / np.sum((y - y_mean) ** 2)
=== 01 mean | ROUNDING
mean = lambda values: round(np.mean(values), 2)  #!
=== 02 mean | LOOP_UPDATE
def mean(values):
    total = i = 0
    while i < len(values):  #!
        total += values[i]
    return total / i
=== 02 mean | INDENTATION
def mean(values):
    total = i = 0
    while i < len(values):
        total += values[i]
    i += 1  #!
    return total / len(values)
=== 02 variance | ASSIGNMENT
def variance(values):
    total = 0
    for v in values:
        print("at", v)
        total = (v - mean(values)) ** 2  #!
    return total / len(values)
=== 02 variance | ELEMENT_OR_SEQUENCE
def variance(values):
    deviations = values - mean(values)  #!
    return mean([d**2 for d in deviations])
=== 02 covariance | WRONG_NAME
def covariance(x, y):
    mx, my = mean(x), mean(y)
    return mean([(a - mx) * (a - my) for a, b in zip(x, y)])  #!
=== 02 fit_lists | OPERAND_ORDER
def fit_lists(x, y):
    a = variance(x) / covariance(x, y)  #!
    b = mean(x) - a * mean(y)  #!
    return a, b
=== 03 rmse | POWER
def rmse(y, y_pred):
    return np.mean((y - y_pred) ** 2)  #!
=== 04 slope_change | MISSING_COPY
def slope_change(x, y, i, lift):
    before = fit_line(x, y).slope
    raised = y  #!
    raised[i] += lift
    return fit_line(x, raised).slope - before
=== 05 bootstrap_slopes | STATEMENT_ORDER
def bootstrap_slopes(x, y, picks):
    slopes = []
    xs = []  #!
    for row in picks:
        for p in row:
            xs.append(x[p])
        slopes.append(fit_line(xs, y[row]).slope)
    return slopes
=== 06 step | SIGN
def step(x, y, b0, b1, rate):
    g0, g1 = gradient(x, y, b0, b1)
    return b0 - rate * g0, b1 + rate * g1  #!
=== 07 predict_inside | CONDITION
def predict_inside(x, y, x_new):
    fit = fit_line(x, y)
    inside = x.min() <= x_new and x_new <= x.max()  #!
    return np.where(inside, fit.intercept + fit.slope * x_new, np.nan)
""")
WRONG_OPERATOR_LINE = "return np.sum(values) * len(values)"
WRONG_OPERATOR_CELL = f"def mean(values):\n    {WRONG_OPERATOR_LINE}"
WRONG_OPERATOR_FAULTS = (Fault(FaultCategory.OPERATOR, WRONG_OPERATOR_LINE),)


@pytest.fixture
def long_timeout(monkeypatch):
    monkeypatch.setattr(runner, "SEARCH_TIMEOUT_SECONDS", 300)


@pytest.mark.parametrize("answer", WRONG_ANSWERS, ids=repr)
def test_search_reports_faulty_lines_and_category(answer, long_timeout):
    verdict = check_answer(answer.lab_name, answer.exercise_name, answer.source)
    category = FaultCategory[answer.description]
    assert verdict.outcome is Outcome.WRONG
    assert verdict.faults == tuple(Fault(category, line) for line in answer.faulty_lines)

    feedback = build_feedback(verdict)
    assert list(feedback.source_lines) == answer.faulty_lines
    assert "would make it right" in feedback.message
    if verdict.diagnosis.mistakes:
        assert verdict.diagnosis.mistakes[0].advice in feedback.message
    else:
        assert messages.FAULT_MESSAGES[category].text in feedback.message


def test_feedback_names_endless_loop_when_fault_is_on_another_line(long_timeout):
    cell = "def mean(values):\n    total = i = 0\n    while i < len(values):\n        total += values[i]\n    i += 1\n    return total / len(values)"
    feedback = build_feedback(check_answer(LAB_02, "mean", cell))
    assert feedback.source_lines == ("i += 1",)
    assert "`while i < len(values):`" in feedback.message


def test_known_mistake_keeps_label_and_gains_line(long_timeout):
    line = "return np.sum((y - y_pred) ** 2) / (len(y) - 1)"
    feedback = build_feedback(check_answer(LAB_01, "mse", f"def mse(y, y_pred):\n    {line}"))
    assert (feedback.label, feedback.source_lines) == ("divides by n - 1", (line,))


def test_known_mistake_replaces_advice_of_formula_category(long_timeout):
    cell = "def rmse(y, y_pred):\n    return np.mean((y - y_pred) ** 2)"
    message = build_feedback(check_answer(LAB_03, "rmse", cell)).message
    assert "Undo the square" in message
    assert messages.FAULT_MESSAGES[FaultCategory.POWER].text not in message


def test_unrepairable_answer_gets_only_failing_example():
    verdict = check_answer(LAB_01, "mse", "def mse(y, y_pred):\n    return np.ptp(np.sin(y))")
    feedback = build_feedback(verdict)
    assert (verdict.faults, feedback.label, feedback.source_lines) == ((), "", ())
    assert feedback.example.startswith("mse(")


def test_repair_is_not_reported_as_sufficient_while_rule_is_violated(long_timeout):
    feedback = build_feedback(check_answer(LAB_02, "mean", WRONG_OPERATOR_CELL))
    assert "would make the result right" in feedback.message
    assert messages.VIOLATION_MESSAGES[Violation.USES_NUMERIC_LIBRARY].text in feedback.notes


def test_global_data_that_is_only_printed_is_not_reported(long_timeout):
    cell = f"x = np.arange(5)\ndef mean(values):\n    print(x)\n    {WRONG_OPERATOR_LINE}"
    verdict = check_answer(LAB_01, "mean", cell)
    assert verdict.faults == WRONG_OPERATOR_FAULTS
    assert build_feedback(verdict).label == messages.FAULT_MESSAGES[FaultCategory.OPERATOR].label


def test_mutants_do_not_modify_namespace_or_print(capsys, long_timeout):
    cell = "def mean(values):\n    global call_count\n    call_count += 1\n    calls.append(1)\n    print(1)\n    return sum(values) - 1"
    namespace = create_namespace(LAB_01, "call_count, calls = 0, []", cell)
    verdict = Lab(LAB_01, namespace).verdict("mean")
    assert build_feedback(verdict).source_lines == ("return sum(values) - 1",)
    case_count = len(generate_cases(get_exercise(LAB_01, "mean"), 0))
    assert (namespace["call_count"], len(namespace["calls"])) == (case_count, case_count)
    assert capsys.readouterr().out == ""


def test_answer_without_source_gets_verdict_without_faults():
    namespace = create_namespace(LAB_01, "def mean(values):\n    return sum(values)")
    del linecache.cache[namespace["mean"].__code__.co_filename]
    verdict = Lab(LAB_01, namespace).verdict("mean")
    assert (build_feedback(verdict).label, verdict.faults) == ("the sum", ())


def test_expired_timeout_ends_search():
    assert search_faults(LAB_01, "mean", WRONG_OPERATOR_CELL) == WRONG_OPERATOR_FAULTS
    assert search_faults(LAB_01, "mean", WRONG_OPERATOR_CELL, is_expired=lambda: True) == ()


def test_max_mutation_count_excludes_pairs():
    cell = "def fit_lists(x, y):\n    a = variance(x) / covariance(x, y)\n    return a, mean(x) - a * mean(y)"
    assert len(search_faults(LAB_02, "fit_lists", cell, max_mutation_count=2)) == 2
    assert search_faults(LAB_02, "fit_lists", cell, max_mutation_count=1) == ()


def test_program_above_line_limit_is_not_searched(monkeypatch):
    monkeypatch.setattr(search, "MAX_PROGRAM_LINES", 1)
    assert search_faults(LAB_01, "mean", WRONG_OPERATOR_CELL) == ()


def test_exception_in_mutator_propagates(monkeypatch):
    def raise_key_error(site):
        raise KeyError("bug in a mutator")

    monkeypatch.setattr(table, "FUNCTION_MUTATORS", (table.Mutator(raise_key_error, 1.0),))
    with pytest.raises(KeyError, match="bug in a mutator"):
        search_faults(LAB_01, "mean", WRONG_OPERATOR_CELL)


@pytest.mark.parametrize(
    "setup, expression",
    [
        pytest.param("", " + ".join(["values[0]"] * 600), id="deeply nested expression"),
        pytest.param("items = []\nitems.append(items)", "len(items) + values[0]", id="cyclic list"),
        pytest.param("modules = [np]", "modules[0].sum(values)", id="data that cannot be copied"),
    ],
)
def test_unsupported_answer_has_no_faults(setup, expression):
    cell = f"def mean(values):\n    return {expression}"
    assert search_faults(LAB_01, "mean", setup, cell, max_mutation_count=1) == ()


def test_field_of_call_with_regex_metacharacters_does_not_prevent_repair():
    line = "return -np.cov(x, y)[0, 1] / np.var(x, ddof=1)"
    cell = f"def slope(x, y):\n    curvature = fit_line(x, x ** 2).slope\n    {line}"
    faults = search_faults(LAB_01, "slope", "from helpers import fit_line", cell)
    assert faults == (Fault(FaultCategory.SIGN, line),)


def test_course_supplies_pure_package_and_result_fields():
    formulas = types.ModuleType("geometry.formulas")
    exec(
        "from collections import namedtuple\n"
        "Bounds = namedtuple('Bounds', 'low high')\n"
        "def get_bounds(values): return Bounds(min(values), max(values))",
        vars(formulas),
    )
    course = replace(COURSE, formulas=formulas, result_type=ResultType(fields=("low", "high")))
    exercise = Exercise("get_peak(values)", max, labs.get_exercises(LAB_01)[0].case, (), ())
    namespace = {"get_bounds": formulas.get_bounds}
    line = "return get_bounds(values).low"
    execute_cell(f"def get_peak(values):\n    {line}", namespace)

    def search_with(course):
        return find_faults(exercise, [exercise], namespace, course, 1, lambda: False)

    assert search_with(course) == (Fault(FaultCategory.WRONG_NAME, line),)
    assert search_with(replace(course, result_type=ResultType())) != search_with(course)
    assert search_with(replace(course, formulas=COURSE.formulas)) == ()
