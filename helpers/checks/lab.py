"""The object through which a student checks the answers in a notebook."""

import sys
import time
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import labcheck
from helpers.checks import labs
from helpers.checks.course import COURSE
from labcheck import DefinitionTracker, Exercise, InProcessRunner, MimeBundle, Namespace, Verdict

# The seed is fixed, so that the failing example is the same each time a student runs a check.
NOTEBOOK_SEED = 0


class Lab:
    """The checks of the lab `name`, applied to `namespace` or else to the running notebook."""

    def __init__(self, name: str, namespace: Namespace | None = None) -> None:
        if namespace is None:
            namespace = vars(sys.modules["__main__"])
        exercises = labs.get_exercises(name)
        self.name = name
        self._exercises_by_name = {exercise.name: exercise for exercise in exercises}
        self._tracker = DefinitionTracker.attach(namespace, self._exercises_by_name)
        self._runner = InProcessRunner(self._tracker, exercises, COURSE)
        self._hint_counts: Counter[str] = Counter()
        # Maps an exercise name to the answer's dependencies at the last passing evaluation.
        self._dependencies_at_last_pass: dict[str, list[Any]] = {}

    def check(self, name: str) -> None:
        """Test the function `name` on new data, and display the feedback."""
        _display_bundle(labcheck.render_verdict(self.verdict(name)))

    def hint(self, name: str) -> None:
        """Display one more hint for the function `name`. Hints do not affect the score."""
        exercise = self.exercise(name)
        self._hint_counts[name] += 1
        for notice in labcheck.render_hints(exercise, self._hint_counts[name]):
            _display_bundle(notice)

    def ready(self, *names: str) -> bool:
        """Return whether the functions `names` are correct, and display any pending exercises."""
        required_names = self._runner.find_required_names(
            [self.exercise(name).name for name in names]
        )
        # A shadowed function is restored only during a check, so the calling cell cannot use it.
        if shadowed_names := self._tracker.describe_shadowed_names(required_names):
            _display_bundle(labcheck.render_shadowed_names(shadowed_names))
            return False
        shadowed_functions = self._tracker.find_shadowed_functions()
        pending_names = [name for name in required_names if name in shadowed_functions]
        pending_names = pending_names or self._find_failing_exercise_names(required_names)
        if pending_names:
            _display_bundle(labcheck.render_pending_names(pending_names))
        return not pending_names

    def progress(self) -> None:
        """Display a table of the outcomes of all the lab's exercises."""
        verdicts = labcheck.evaluate_exercises(self._runner.exercises, self._runner, NOTEBOOK_SEED)
        required_names = self._runner.find_required_names(list(self._exercises_by_name))
        shadowed_names = self._tracker.describe_shadowed_names(required_names)
        _display_bundle(labcheck.render_progress(list(verdicts.values()), shadowed_names))

    def verdict(self, name: str) -> Verdict:
        """Return the verdict on the function `name`, without displaying feedback."""
        # Start the repair search's timeout here, so that the timeout includes the evaluation.
        runner = replace(self._runner, start_time=time.perf_counter())
        exercises = self._select_exercises(runner.find_required_names([self.exercise(name).name]))
        return labcheck.evaluate_exercises(exercises, runner, NOTEBOOK_SEED, [name])[name]

    def exercise(self, name: str) -> Exercise:
        """Return the exercise called `name`, or raise ValueError with the valid names."""
        if not isinstance(name, str) or name not in self._exercises_by_name:
            quoted_names = ", ".join(
                f'"{exercise_name}"' for exercise_name in self._exercises_by_name
            )
            raise ValueError(
                f"name is {name!r}; it must be one of {quoted_names}, with the quotes."
            )
        return self._exercises_by_name[name]

    def _select_exercises(self, exercise_names: Collection[str]) -> list[Exercise]:
        return [
            exercise
            for exercise in self._exercises_by_name.values()
            if exercise.name in exercise_names
        ]

    def _find_failing_exercise_names(self, exercise_names: Sequence[str]) -> list[str]:
        """Return the `exercise_names` whose answers are incorrect.

        Many cells call `ready` for the same answer, so a passing answer is evaluated again only
        after the answer or one of its dependencies has changed.
        """
        namespace = self._tracker.namespace
        # A syntax error leaves the function object unchanged, so the cached passes may be stale.
        if self._tracker.failed_definitions:
            self._dependencies_at_last_pass.clear()
        changed_dependencies_by_name = {}
        for exercise_name in self._exercises_by_name.keys() & exercise_names:
            dependencies = labcheck.find_immutable_dependencies(
                namespace.get(exercise_name), namespace
            )
            previous_dependencies = self._dependencies_at_last_pass.get(exercise_name)
            if dependencies is None or dependencies != previous_dependencies:
                changed_dependencies_by_name[exercise_name] = dependencies
        exercises = self._select_exercises(changed_dependencies_by_name)
        verdicts = labcheck.evaluate_exercises(exercises, self._runner, NOTEBOOK_SEED, ())
        for exercise_name, dependencies in changed_dependencies_by_name.items():
            if verdicts[exercise_name].is_right and dependencies is not None:
                self._dependencies_at_last_pass[exercise_name] = dependencies
            else:
                self._dependencies_at_last_pass.pop(exercise_name, None)
        return [
            exercise_name for exercise_name, verdict in verdicts.items() if not verdict.is_right
        ]


def _display_bundle(bundle: MimeBundle) -> None:
    # Import lazily, because the grader imports this module and does not need IPython.
    from IPython.display import display

    display(bundle, raw=True)
