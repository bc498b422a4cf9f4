"""Replacement functions that are installed while an answer runs."""

import inspect
from typing import Any

from labcheck.cases import call_formula
from labcheck.models import Exercise, Formula


def create_reference_function(exercise: Exercise, student_function: Any = None) -> Formula:
    """Return the reference solution of `exercise`, as a substitute for `student_function`.

    The substitute accepts the keywords of `student_function`, so that the student's calls work.
    """
    parameter_names = _choose_parameter_names(exercise, student_function)

    def call_reference(*arguments: Any, **keywords: Any) -> Any:
        for name in parameter_names[len(arguments) :]:
            if name not in keywords:
                raise TypeError(f"{exercise.name}() is missing its argument {name!r}")
            arguments += (keywords[name],)
        result = call_formula(exercise.solution, arguments[: len(parameter_names)])
        return result.item() if getattr(result, "ndim", None) == 0 else result

    # The call monitor identifies an exercise by the name of the running code object.
    call_reference.__code__ = call_reference.__code__.replace(co_name=exercise.name)
    return call_reference


def _choose_parameter_names(exercise: Exercise, student_function: Any) -> list[str]:
    """Return the parameter names of `student_function` if any is renamed, or else of `exercise`."""
    expected_names = exercise.parameters
    if not inspect.isfunction(student_function):
        return expected_names
    actual_names = list(inspect.signature(student_function).parameters)[: len(expected_names)]
    is_renamed = not set(actual_names) <= set(expected_names)
    if is_renamed and len(actual_names) == len(expected_names):
        return actual_names
    return expected_names


def ignore_call(*arguments: Any, **keywords: Any) -> None:
    """Do nothing, as a replacement for a function whose side effects a check must not have."""
