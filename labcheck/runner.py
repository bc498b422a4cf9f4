"""The `ExerciseRunner` that calls answers in the current process."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any

from labcheck import repair
from labcheck.definitions import DefinitionTracker, get_running_shell
from labcheck.execution import execute_answer
from labcheck.introspection import find_referenced_globals, get_student_function
from labcheck.models import Case, Course, ExecutionRecord, Exercise, Fault, Namespace
from labcheck.reference import create_reference_function

SEARCH_TIMEOUT_SECONDS = 1.5


@dataclass(frozen=True)
class InProcessRunner:
    """Runs the answers in `tracker.namespace`, for a notebook or for the grader's worker."""

    tracker: DefinitionTracker
    exercises: Sequence[Exercise]  # every exercise of the lab
    course: Course
    clock: Callable[[], float] = time.perf_counter  # measures the repair search's timeout
    # The `clock` time at which the search timeout starts. If None, each search has its own timeout.
    start_time: float | None = None

    def execute(
        self, exercise: Exercise, cases: Sequence[Case], substitutes: Sequence[Exercise]
    ) -> ExecutionRecord:
        other_exercise_names = {lab_exercise.name for lab_exercise in self.exercises} - {
            exercise.name
        }
        with self.prepare_namespace(substitutes):
            record = execute_answer(
                exercise, cases, self.tracker, self.course, other_exercise_names
            )
        referenced_names = record.referenced_names
        return replace(
            record,
            substituted_names=tuple(
                substitute.name for substitute in substitutes if substitute.name in referenced_names
            ),
            shadowed_names=self.tracker.describe_shadowed_names(
                dict.fromkeys([exercise.name, *referenced_names])
            ),
        )

    def find_faults(
        self, exercise: Exercise, substitutes: Sequence[Exercise], max_mutation_count: int
    ) -> tuple[Fault, ...]:
        start_time = self.clock() if self.start_time is None else self.start_time
        with self.prepare_namespace(substitutes):
            return repair.find_faults(
                exercise,
                self.exercises,
                self.tracker.namespace,
                self.course,
                max_mutation_count,
                is_expired=lambda: self.clock() > start_time + SEARCH_TIMEOUT_SECONDS,
            )

    def find_required_names(self, exercise_names: Sequence[str]) -> list[str]:
        """Return `exercise_names`, followed by the globals that their answers reference."""
        namespace = self.tracker.namespace
        required_names = list(exercise_names)
        with override_names(namespace, self.tracker.find_shadowed_functions()):
            for name in exercise_names:
                required_names += find_referenced_globals(namespace.get(name), namespace)
        return list(dict.fromkeys(required_names))

    @contextmanager
    def prepare_namespace(self, substitutes: Sequence[Exercise] = ()) -> Iterator[None]:
        """Temporarily restore shadowed functions, and replace the answers to `substitutes`.

        Warnings are ignored, and IPython's rich output is printed as text.
        """
        with ExitStack() as exit_stack:
            shadowed_functions = self.tracker.find_shadowed_functions()
            exit_stack.enter_context(override_names(self.tracker.namespace, shadowed_functions))
            for exercise in substitutes:
                exit_stack.enter_context(_substitute_reference(exercise, self.tracker.namespace))
            if shell := get_running_shell():
                publisher_attributes = vars(shell.display_pub)
                exit_stack.enter_context(
                    override_names(publisher_attributes, {"publish": _print_display_data})
                )
            exit_stack.enter_context(warnings.catch_warnings(action="ignore"))
            yield


@contextmanager
def _substitute_reference(exercise: Exercise, namespace: Namespace) -> Iterator[None]:
    """Temporarily bind the answer to `exercise`, and its aliases, to the reference solution."""
    answer = namespace.get(exercise.name)
    reference_function = create_reference_function(exercise, answer)
    with ExitStack() as exit_stack:
        if student_function := get_student_function(answer, namespace):
            for scope in (namespace, student_function.__globals__):
                aliases = [name for name, value in scope.items() if value is answer]
                exit_stack.enter_context(
                    override_names(scope, dict.fromkeys(aliases, reference_function))
                )
        exit_stack.enter_context(override_names(namespace, {exercise.name: reference_function}))
        yield


@contextmanager
def override_names(namespace: Namespace, values: Namespace) -> Iterator[None]:
    """Temporarily add `values` to `namespace`."""
    original_values = {name: namespace[name] for name in values if name in namespace}
    namespace.update(values)
    try:
        yield
    finally:
        for name in values:
            namespace.pop(name, None)
        namespace.update(original_values)


def _print_display_data(data: dict[str, Any], *arguments: Any, **keywords: Any) -> None:
    print(data.get("text/plain", ""))
