"""The globals of a mutant. Each run gets a new namespace, with copies of the notebook's data."""

import math
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import chain
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from labcheck.introspection import get_student_function, uses_float32
from labcheck.models import Course, Exercise, Namespace
from labcheck.reference import create_reference_function, ignore_call
from labcheck.repair.program import Program, read_program

MAX_RANGE_LENGTH = 10_000

# The functions that generated code calls. Each accepts lists as well as arrays. The underscore
# prefix keeps a function available when the student has rebound a name such as `sum`.
MUTANT_BUILTINS: Namespace = {
    "_sum": sum,
    "_len": len,
    "_abs": abs,
    "_min": min,
    "_max": max,
    "_mean": lambda values: sum(values) / len(values),
    "_copy": lambda value: value.copy(),
    "_not": lambda condition: ~condition if isinstance(condition, np.ndarray) else not condition,
    "_isnan": lambda value: value != value,
}


@dataclass(frozen=True)
class MutantEnvironment:
    """An answer, split into the code to mutate and everything else that the code needs."""

    program: Program  # the answer and its helper functions
    # Maps the global name of each function in `program` to the name in its `def` statement.
    definition_names: Mapping[str, str]
    # The answers to other exercises, which have passed their checks and are not mutated.
    other_answers: Mapping[str, FunctionType]
    shared_globals: Namespace  # the functions and modules, which are not copied for each mutant
    data: Namespace  # the global variables that the answer reads
    function_names: tuple[str, ...]  # the global functions that a mutation may introduce
    earlier_exercises: tuple[Exercise, ...]  # the exercises whose functions the answer may call
    uses_float32: bool

    def create_namespace(self) -> Namespace:
        """Return new globals that hold everything except the functions of `program`."""
        namespace = self.shared_globals | deepcopy(self.data)
        for name, answer in self.other_answers.items():
            namespace[name] = FunctionType(answer.__code__, namespace, name, answer.__defaults__)
        return namespace


def build_environment(
    exercise: Exercise,
    exercises: Sequence[Exercise],
    dependencies: Namespace,
    namespace: Namespace,
    course: Course,
) -> MutantEnvironment:
    """Return the environment for the answer to `exercise`, one of the lab's `exercises`.

    `dependencies` holds the answer, followed by the globals of `namespace` that it references.
    """
    student_functions = {
        name: function
        for name, value in dependencies.items()
        if (function := get_student_function(value, namespace))
    }
    other_exercise_names = {candidate.name for candidate in exercises if candidate is not exercise}
    other_answers, mutable_functions = {}, {}
    for name, function in student_functions.items():
        if name in other_exercise_names:
            other_answers[name] = function
        else:
            mutable_functions[name] = function

    preceding_exercises = exercises[: exercises.index(exercise)]
    earlier_exercises = tuple(
        candidate for candidate in preceding_exercises if candidate.name not in exercise.avoid
    )
    available_globals = {
        earlier_exercise.name: create_reference_function(earlier_exercise)
        for earlier_exercise in earlier_exercises
    }
    for name in exercise.may_use:
        if name in namespace and hasattr(course.formulas, name):
            available_globals[name] = getattr(course.formulas, name)
    for name, value in dependencies.items():
        if name in namespace and name not in student_functions:
            available_globals[name] = value

    functions_and_modules = {
        name: value for name, value in available_globals.items() if _is_function_or_module(value)
    }
    shared_globals = {"range": _create_bounded_range} | functions_and_modules
    callable_names = [name for name, value in available_globals.items() if callable(value)]
    program_functions = dict.fromkeys(reversed(mutable_functions.values()))
    return MutantEnvironment(
        program=tuple(chain.from_iterable(map(read_program, program_functions))),
        definition_names={name: function.__name__ for name, function in mutable_functions.items()},
        other_answers=other_answers,
        shared_globals=shared_globals | _create_overrides(exercise),
        data={
            name: value
            for name, value in available_globals.items()
            if name not in functions_and_modules
        },
        function_names=tuple(sorted({*callable_names, *student_functions})),
        earlier_exercises=earlier_exercises,
        uses_float32=uses_float32(student_functions.values()),
    )


def _is_function_or_module(value: Any) -> bool:
    return callable(value) or isinstance(value, ModuleType)


def _create_overrides(exercise: Exercise) -> Namespace:
    """Return the globals for a mutant of `exercise` that override the notebook's globals."""
    return MUTANT_BUILTINS | {
        "__name__": "mutant",
        "_np": math if exercise.pure_python else np,
        "print": ignore_call,
        "display": ignore_call,
    }


def _create_bounded_range(*arguments: int) -> range:
    """Return `range(*arguments)`, or raise `OverflowError` if it exceeds `MAX_RANGE_LENGTH`.

    The step limit cannot interrupt `sum(range(n))`, which counts as a single step.
    """
    bounded_range = range(*arguments)
    if len(bounded_range) > MAX_RANGE_LENGTH:
        raise OverflowError(f"{bounded_range} has more than {MAX_RANGE_LENGTH} items")
    return bounded_range
