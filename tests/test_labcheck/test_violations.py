"""Forbidden calls are detected in every thread, and cannot be hidden by disabling the monitor."""

import pytest

from helpers.checks import labs
from labcheck import Advisory, Violation, build_feedback
from support.answers import (
    PRELUDE,
    create_namespace,
    create_namespace_with_bodies,
    evaluate_body,
    evaluate_namespace,
    parse_table,
)
from support.notebooks import LAB_01, LAB_02

# Each row is: exercise | function body | expected violation.
THREADED_VIOLATIONS = parse_table(
    LAB_01,
    """
slope | return ThreadPoolExecutor().submit(np.polyfit, x, y, 1).result()[0] | CALLS_SOLVER
slope | with ThreadPoolExecutor() as p:¶  return next(p.map(lambda d: np.polyfit(x, y, d), [1]))[0] | CALLS_SOLVER
mean | r = []; t = threading.Thread(target=lambda: r.append(average(values))); t.start(); t.join(); return r[0] | CALLS_COURSE_PACKAGE
""",
) + parse_table(
    LAB_02,
    """
mean | return float(ThreadPoolExecutor().submit(np.mean, values).result()) | USES_NUMERIC_LIBRARY
mean | return ThreadPoolExecutor().submit(lambda: float(np.array(values).dot([1] * len(values)))).result() / len(values) | USES_NUMERIC_LIBRARY
fit_numpy | return ThreadPoolExecutor().submit(fit_lists, list(x), list(y)).result() | CALLS_AVOIDED_EXERCISE
fit_numpy | s = ThreadPoolExecutor().submit(lambda: sum(u * v for u, v in zip(x - x.mean(), y))).result(); a = s / len(x) / x.var(); return a, np.mean(y - a * x) | LOOPS_OVER_DATA
""",
)


@pytest.mark.parametrize("lab_name, exercise_name, body, violation_name", THREADED_VIOLATIONS)
def test_violation_in_another_thread_is_detected(lab_name, exercise_name, body, violation_name):
    assert (
        evaluate_body(lab_name, exercise_name, body).diagnosis.violation
        is Violation[violation_name]
    )


def test_solver_in_preexisting_thread_is_detected():
    namespace = create_namespace(
        LAB_01,
        PRELUDE,
        "pool = ThreadPoolExecutor(1); pool.submit(np.polyfit, x, y, 1).result()",
        "def slope(x, y): return pool.submit(np.polyfit, x, y, 1).result()[0]",
    )
    with namespace["pool"]:
        verdict = evaluate_namespace(LAB_01, namespace)["slope"]
    assert verdict.diagnosis.violation is Violation.CALLS_SOLVER


def test_correct_answer_in_another_thread_passes():
    body = "return ThreadPoolExecutor().submit(np.mean, values).result()"
    assert evaluate_body(LAB_01, "mean", body).is_right


@pytest.mark.parametrize(
    "statement",
    [
        "sys.monitoring.set_events(3, 0)",
        "sys.monitoring.register_callback(3, sys.monitoring.events.PY_START, None)",
        "sys.monitoring.set_events(3, 0); sys.monitoring.free_tool_id(3)",
    ],
)
def test_disabling_monitor_earns_no_point(statement):
    verdict = evaluate_body(LAB_01, "slope", f"{statement}\nreturn np.polyfit(x, y, 1)[0]")
    assert verdict.diagnosis.violation is Violation.DISABLES_MONITOR


def test_function_allowed_in_one_exercise_is_detected_in_next_exercise():
    body = "return float(np.median([sum(values) / len(values)]))"
    assert evaluate_body(LAB_01, "mean", body).is_right
    assert evaluate_body(LAB_02, "mean", body).diagnosis.violation is Violation.USES_NUMERIC_LIBRARY


def test_loop_in_another_exercise_is_only_advisory():
    namespace = create_namespace_with_bodies(
        LAB_02,
        mean="t = 0\nfor v in values:\n    t += v\nreturn t / len(values)",
        fit_numpy="a = mean((x - mean(x)) * y) / x.var()\nreturn a, mean(y) - a * mean(x)",
    )
    verdict = evaluate_namespace(LAB_02, namespace)["fit_numpy"]
    assert verdict.is_right
    assert verdict.record.advisories == {Advisory.INDIRECT_LOOP}
    assert "A loop over the points" in build_feedback(verdict).notes


def test_standard_errors_formula_earns_no_point_in_lab_05():
    body = "from helpers.formulas import standard_errors\nreturn standard_errors(x, [y])[0]"
    verdict = evaluate_body(labs.LAB_NAMES[5], "standard_error", body)
    assert verdict.diagnosis.violation is Violation.CALLS_COURSE_PACKAGE
