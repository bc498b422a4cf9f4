"""Run one mutant on the cases of an exercise, with limits on its steps, time and memory."""

from dataclasses import dataclass, replace
from types import FrameType
from typing import NamedTuple, Self

from labcheck.cases import SEEDED_SIZES, compute_expected_results, copy_arguments, generate_cases
from labcheck.comparison import (
    FLOAT32_TOLERANCE,
    TOLERANCE,
    are_close,
    exceeds_item_count,
    is_argument_unchanged,
    normalise_result,
)
from labcheck.models import Case, Exercise, Formula, Namespace, Result
from labcheck.monitoring import StepLimiter, StepLimitExceeded, StepMonitor
from labcheck.repair.environment import MutantEnvironment

# The seeds are fixed, so that a notebook and the grader report the same faulty line.
PRIMARY_SEED = 0
SECONDARY_SEED = 1
MUTANT_FILENAME = "<mutant>"

# The first case is the smallest, and has strict limits. The limits reject nearly every mutant that
# does not terminate, so that the larger cases can run with cheaper checks.
DEFAULT_MAX_STEPS = 2000
FIRST_CASE_TIMEOUT_SECONDS = 0.05
MAX_LIST_ITEMS = 500
LATER_CASE_STEP_FACTOR = 200
LATER_CASE_TIMEOUT_SECONDS = 0.1

# A mutant is arbitrary code, so its exceptions count as failed cases, not as bugs in labcheck.
MUTANT_ERRORS = Exception, StepLimitExceeded


class SolvedCase(NamedTuple):
    arguments: Case
    expected: Result


class Failure(NamedTuple):
    """The first case that a mutant did not pass."""

    case_index: int
    actual: Result = None
    raised: bool = False  # the mutant raised an exception or exceeded a limit; `actual` is None


class ListSizeLimiter(StepLimiter):
    """A `StepLimiter` that also stops a call whose lists exceed `MAX_LIST_ITEMS` items.

    Without the size limit, a single step could exhaust the memory.
    """

    def count_step(self, frame: FrameType) -> None:
        global_values = map(frame.f_globals.get, frame.f_code.co_names)
        values = (*frame.f_locals.values(), *global_values)
        lists = [value for value in values if type(value) is list]
        if lists and exceeds_item_count(lists, MAX_LIST_ITEMS):
            self.stop()
        super().count_step(frame)


@dataclass(frozen=True)
class MutantRunner:
    exercise: Exercise
    environment: MutantEnvironment
    monitor: StepMonitor  # the monitor must be active while a mutant runs
    cases: tuple[SolvedCase, ...]
    max_steps: int = DEFAULT_MAX_STEPS  # the step limit of the first case

    def run_mutant(self, source: str) -> Failure | None:
        """Return the first failure of the program `source`, or None if it passes every case."""
        function = self.load_mutant(source)
        if function is None:
            return Failure(0, raised=True)
        for case_index in range(len(self.cases)):
            if failure := self.run_case(function, case_index, self.create_limiter(case_index)):
                return failure
        return None

    def load_mutant(self, source: str) -> Formula | None:
        """Return the answer that `source` defines in a new namespace, or None if loading fails."""
        try:
            code = compile(source, MUTANT_FILENAME, "exec")
            namespace = self.environment.create_namespace()  # raises if `deepcopy` fails
            exec(code, namespace)
        except MUTANT_ERRORS:
            return None
        self.monitor.instrument(code)
        for answer in self.environment.other_answers.values():
            self.monitor.instrument(answer.__code__)
        self._bind_aliases(namespace)
        return namespace[self.exercise.name]

    def _bind_aliases(self, namespace: Namespace) -> None:
        """Bind in `namespace` each alias, such as `mean = my_mean`, that the program omits."""
        for global_name, definition_name in self.environment.definition_names.items():
            namespace.setdefault(global_name, namespace.get(definition_name))

    def create_limiter(self, case_index: int) -> StepLimiter:
        if case_index == 0:
            return ListSizeLimiter(self.max_steps, FIRST_CASE_TIMEOUT_SECONDS)
        return StepLimiter(LATER_CASE_STEP_FACTOR * self.max_steps, LATER_CASE_TIMEOUT_SECONDS)

    def run_case(self, function: Formula, case_index: int, limiter: StepLimiter) -> Failure | None:
        """Return the failure of `function` on case `case_index`, or None if the case passes.

        A call that modifies its arguments, or that exceeds a limit of `limiter`, fails.
        """
        case, expected = self.cases[case_index]
        arguments = copy_arguments(case)
        tolerance = FLOAT32_TOLERANCE if self.environment.uses_float32 else TOLERANCE
        try:
            actual = normalise_result(self.monitor.call(function, arguments, limiter))
            is_correct = are_close(actual, expected, tolerance)
            if is_correct and all(map(is_argument_unchanged, case, arguments)):
                return None
        except MUTANT_ERRORS:
            return Failure(case_index, raised=True)
        return Failure(case_index, actual)

    def prioritise_case(self, failure: Failure) -> tuple[Self, Failure]:
        """Return a runner that reaches the case of `failure` early, and `failure` reindexed.

        Most mutants fail the same case as the answer. The smallest case stays first, because its
        strict limits reject non-terminating mutants before the larger cases run.
        """
        if failure.case_index == 0:
            return self, failure
        cases = list(self.cases)
        cases.insert(1, cases.pop(failure.case_index))
        return replace(self, cases=tuple(cases)), failure._replace(case_index=1)


def generate_solved_cases(exercise: Exercise) -> tuple[SolvedCase, ...]:
    """Return the solved cases of `exercise` for both seeds, with each fixed case only once."""
    secondary_cases = _solve_cases(exercise, SECONDARY_SEED)[: len(SEEDED_SIZES)]
    return _solve_cases(exercise, PRIMARY_SEED) + secondary_cases


def _solve_cases(exercise: Exercise, seed: int) -> tuple[SolvedCase, ...]:
    expected_results = compute_expected_results(exercise, seed)
    return tuple(map(SolvedCase, generate_cases(exercise, seed), expected_results))
