"""Run the unmutated answer on its smallest case, to limit the number and the steps of mutants."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType
from typing import Any

import numpy as np

from labcheck.comparison import REAL_DTYPE_KINDS
from labcheck.models import Namespace
from labcheck.repair.program import format_program
from labcheck.repair.runner import MutantRunner
from labcheck.repair.scope import VariableRole

INTEGER_DTYPE_KINDS = "biu"  # NumPy's codes for bool, and signed and unsigned integer
# A mutant may take STEP_MARGIN + STEP_FACTOR * (the answer's step count) steps.
STEP_MARGIN = 100
STEP_FACTOR = 3
# The step limit of a mutant if the unmutated answer does not terminate.
ENDLESS_ANSWER_MAX_STEPS = 150


@dataclass(frozen=True)
class AnswerProfile:
    variable_roles: Mapping[str, VariableRole]
    max_steps: int  # the step limit for a mutant on the smallest case


def profile_answer(runner: MutantRunner) -> AnswerProfile:
    """Return the profile of the unmutated program of `runner`."""
    function = runner.load_mutant(format_program(runner.environment.program))
    if function is None:
        return AnswerProfile({}, runner.max_steps)
    limiter = runner.create_limiter(0)
    with _record_variable_roles(function.__globals__) as variable_roles:
        runner.run_case(function, 0, limiter)
    if limiter.step_count >= runner.max_steps:
        return AnswerProfile(variable_roles, ENDLESS_ANSWER_MAX_STEPS)
    return AnswerProfile(variable_roles, STEP_MARGIN + STEP_FACTOR * limiter.step_count)


@contextmanager
def _record_variable_roles(namespace: Namespace) -> Iterator[dict[str, VariableRole]]:
    """Yield a dict that collects the roles of the locals of the functions of `namespace`.

    A trace function receives return and exception events as well as line events. `StepMonitor`
    receives no exception event, so it would miss the variable of a comprehension that raises.
    """
    variable_roles: dict[str, VariableRole] = {}

    def trace_frame(frame: FrameType, event: str, argument: Any) -> Any:
        if frame.f_globals is not namespace:
            return None
        for name, value in frame.f_locals.items():
            variable_roles[name] = variable_roles.get(name, VariableRole.NONE) | _classify_value(
                value
            )
        return trace_frame

    previous_trace_function = sys.gettrace()
    sys.settrace(trace_frame)
    try:
        yield variable_roles
    finally:
        sys.settrace(previous_trace_function)


def _classify_value(value: Any) -> VariableRole:
    role = VariableRole.NONE
    if isinstance(value, int | float | np.generic | np.ndarray):
        dtype_kind = np.asarray(value).dtype.kind
        if dtype_kind in REAL_DTYPE_KINDS:
            role |= VariableRole.NUMBER
        if dtype_kind in INTEGER_DTYPE_KINDS:
            role |= VariableRole.INDEX
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0):
        role |= VariableRole.SEQUENCE
    return role
