"""The evaluation loop deducts one point per fault, and searches after the outcomes are final."""

import pytest

from helpers.checks import labs
from helpers.checks.course import COURSE
from labcheck import DefinitionTracker, InProcessRunner, evaluate_exercises
from support.answers import create_namespace, create_namespace_with_bodies, evaluate_namespace
from support.notebooks import LAB_01, LAB_02


def find_failed_exercises(lab_name, namespace):
    verdicts = evaluate_namespace(lab_name, namespace)
    return [name for name, verdict in verdicts.items() if not verdict.is_right]


@pytest.mark.parametrize("lab_name", [LAB_01, LAB_02])
@pytest.mark.parametrize(
    "body", ["...", "return 1 / 0", "return sum(values)", "return average(values)"]
)
def test_wrong_mean_does_not_fail_its_callers(lab_name, body):
    namespace = create_namespace_with_bodies(lab_name, mean=body)
    assert find_failed_exercises(lab_name, namespace) == ["mean"]


INDIRECT_CALLS = {
    "renamed_keyword": (
        "mean",
        "def mean(data): return 1",
        "def variance(v): return mean(data=[(a - mean(data=v)) ** 2 for a in v])",
    ),
    "alias": (
        "mean",
        "def mean(values): return 1",
        "avg = mean",
        "def variance(v): return avg([(a - avg(v)) ** 2 for a in v])",
    ),
    "later_exercise": (
        "covariance",
        "def covariance(x, y): return 1",
        "def variance(v): return covariance(y=v, x=v)",
    ),
    "chain_of_later_exercises": (
        "covariance",
        "def covariance(x, y): return 1 / 0",
        "def variance(v): return covariance(v, v)",
        "def mean(v): return sum(v) / len(v) + 0 * variance(v)",
    ),
}


@pytest.mark.parametrize("scenario_name", INDIRECT_CALLS)
def test_wrong_answer_is_substituted_in_indirect_calls(scenario_name):
    wrong_exercise_name, *cells = INDIRECT_CALLS[scenario_name]
    assert find_failed_exercises(LAB_02, create_namespace(LAB_02, *cells)) == [wrong_exercise_name]


def test_mutually_recursive_answers_do_not_all_pass():
    body = "return (mean(y) - intercept(x, y)) / mean(x)"
    namespace = create_namespace_with_bodies(LAB_01, slope=body)
    assert "slope" in find_failed_exercises(LAB_01, namespace)


def test_substitute_of_avoided_exercise_earns_no_point():
    namespace = create_namespace_with_bodies(
        LAB_02, fit_lists="return fit_numpy(x, y)", fit_numpy="..."
    )
    assert find_failed_exercises(LAB_02, namespace) == ["fit_lists", "fit_numpy"]


class RecordingRunner:
    """An `ExerciseRunner` that logs each request, and finds no faults."""

    def __init__(self, runner):
        self.requests = []
        self._runner = runner

    def execute(self, exercise, cases, substitutes):
        self.requests.append(("execute", exercise.name))
        return self._runner.execute(exercise, cases, substitutes)

    def find_faults(self, exercise, substitutes, max_mutation_count):
        self.requests.append(("search", exercise.name))
        return ()


@pytest.mark.parametrize(
    "search_names, expected_searches",
    [(None, ["mean", "variance"]), (["variance"], ["variance"]), ((), [])],
)
def test_selected_searches_run_after_all_executions(search_names, expected_searches):
    exercises = labs.get_exercises(LAB_02)
    namespace = create_namespace_with_bodies(LAB_02, mean="return 1", variance="return 2")
    tracker = DefinitionTracker.attach(namespace)
    runner = RecordingRunner(InProcessRunner(tracker, exercises, COURSE))
    evaluate_exercises(exercises, runner, 0, search_names)
    expected_executions = [("execute", exercise.name) for exercise in exercises]
    assert runner.requests == expected_executions + [("search", name) for name in expected_searches]
