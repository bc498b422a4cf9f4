"""Call an answer on its cases, and return an `ExecutionRecord`. Nothing is judged here."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Number
from typing import Any

import numpy as np

from labcheck.cases import copy_arguments
from labcheck.comparison import is_argument_unchanged, normalise_result
from labcheck.definitions import DefinitionTracker
from labcheck.introspection import (
    collect_code_features,
    describe_exception,
    find_referenced_globals,
    is_blank_function,
    select_student_functions,
    uses_float32,
)
from labcheck.models import (
    Advisory,
    Case,
    Course,
    DefinitionState,
    ExecutionRecord,
    Exercise,
    Interruption,
    InterruptionReason,
    Namespace,
    PlotDescription,
    RaisedError,
    Result,
    Violation,
)
from labcheck.monitoring import StepLimiter, StepLimitExceeded
from labcheck.plots import capture_plot
from labcheck.violations import CallMonitor

MAX_PRINTED_LENGTH = 600  # the number of printed characters kept from one call


@dataclass(frozen=True)
class CallRecord:
    """The observations from one call of an answer."""

    case: Case
    limiter: StepLimiter
    result: Result = None
    plot: PlotDescription | None = None
    error: RaisedError | None = None
    modified_arguments: bool = False
    returned_float32: bool = False

    @property
    def has_returned(self) -> bool:
        return self.error is None and not self.limiter.is_stopped


def execute_answer(
    exercise: Exercise,
    cases: Sequence[Case],
    tracker: DefinitionTracker,
    course: Course,
    other_exercise_names: Collection[str],
) -> ExecutionRecord:
    """Return the record of calling the answer to `exercise` on `cases`, up to the first error."""
    record = _inspect_answer(exercise, tracker, other_exercise_names)
    if record.state is not DefinitionState.DEFINED:
        return record

    function = tracker.namespace[exercise.name]
    call_records = []
    with CallMonitor(exercise, course, tracker.namespace) as monitor:
        for case in cases:
            call_records.append(
                _call_answer(function, case, exercise, course, monitor, tracker.namespace)
            )
            if not call_records[-1].has_returned:
                break

    violations, advisories = set(monitor.violations), set(monitor.advisories)
    last_call = call_records[-1]
    if exercise.vectorised and last_call.has_returned:
        match _detect_loop(call_records, other_exercise_names):
            case Violation() as violation:
                violations.add(violation)
            case Advisory() as advisory:
                advisories.add(advisory)
    completed_calls = [call for call in call_records if call.has_returned]
    if any(call.limiter.returned_iterator for call in completed_calls):
        advisories.add(Advisory.RETURNS_ITERATOR)
    return replace(
        record,
        results=() if exercise.draws else tuple(call.result for call in completed_calls),
        plots=tuple(call.plot for call in completed_calls if call.plot),
        printed=tuple(_truncate_output(call.limiter.output.getvalue()) for call in call_records),
        error=last_call.error,
        interruption=_get_interruption(last_call.limiter),
        modified_arguments=any(call.modified_arguments for call in call_records),
        uses_float32=record.uses_float32 or any(call.returned_float32 for call in call_records),
        violations=frozenset(violations),
        advisories=frozenset(advisories),
    )


def _inspect_answer(
    exercise: Exercise, tracker: DefinitionTracker, other_exercise_names: Collection[str]
) -> ExecutionRecord:
    """Return the record of the static properties of the answer to `exercise`."""
    namespace = tracker.namespace
    function = namespace.get(exercise.name)
    referenced_globals = find_referenced_globals(function, namespace)
    # `answer_globals` omits the other exercises, because each has a separate ExecutionRecord.
    answer_globals = {exercise.name: function} | {
        name: value
        for name, value in referenced_globals.items()
        if name not in other_exercise_names
    }

    if is_blank_function(function, namespace):
        state = DefinitionState.BLANK
    elif not callable(function) or any(map(tracker.is_outdated, answer_globals)):
        state = DefinitionState.UNDEFINED
    else:
        state = DefinitionState.DEFINED
    failed_definitions = [
        failure for name in answer_globals if (failure := tracker.failed_definitions.get(name))
    ]
    answer_functions = select_student_functions(answer_globals.values(), namespace)
    all_functions = select_student_functions([function, *referenced_globals.values()], namespace)
    return ExecutionRecord(
        state=state,
        syntax_error=failed_definitions[-1].error if failed_definitions else None,
        uses_float32=uses_float32(all_functions),
        code_features=frozenset(collect_code_features(answer_functions)),
        referenced_names=tuple(referenced_globals),
        global_data_names=tuple(
            name
            for name, value in referenced_globals.items()
            if isinstance(value, Number | list | tuple | np.ndarray)
        ),
    )


def _call_answer(
    function: Any,
    case: Case,
    exercise: Exercise,
    course: Course,
    monitor: CallMonitor,
    namespace: Namespace,
) -> CallRecord:
    arguments = copy_arguments(case)
    limiter = StepLimiter()
    try:
        if exercise.draws:
            draw_plot = partial(_draw_on_axes, monitor, function, arguments, limiter)
            call_record = CallRecord(
                case, limiter, plot=capture_plot(draw_plot, course.create_axes)
            )
        else:
            return_value = monitor.call(function, arguments, limiter)
            is_float32 = getattr(return_value, "dtype", None) == np.float32
            call_record = CallRecord(
                case, limiter, normalise_result(return_value), returned_float32=is_float32
            )
    except StepLimitExceeded:
        return CallRecord(case, limiter)
    except (Exception, SystemExit) as error:
        if limiter.is_stopped:  # The limiter caused `error` by stopping a worker thread.
            return CallRecord(case, limiter)
        call_record = CallRecord(case, limiter, error=describe_exception(error, namespace))
    return replace(
        call_record, modified_arguments=not all(map(is_argument_unchanged, case, arguments))
    )


def _draw_on_axes(
    monitor: CallMonitor, function: Any, arguments: list[Any], limiter: StepLimiter, ax: Any
) -> None:
    monitor.call(function, [ax, *arguments], limiter)


def _detect_loop(
    call_records: Sequence[CallRecord], other_exercise_names: Collection[str]
) -> Violation | Advisory | None:
    """Return the violation or advisory for a loop over the data in `call_records`, or None.

    A loop over the data takes at least one more step for each extra data point.
    """
    calls_by_size = sorted(call_records, key=lambda call: np.size(call.case[0]))
    smallest_call, largest_call = calls_by_size[0], calls_by_size[-1]
    extra_point_count = np.size(largest_call.case[0]) - np.size(smallest_call.case[0])
    extra_step_count = largest_call.limiter.step_count - smallest_call.limiter.step_count
    if extra_point_count == 0 or extra_step_count < extra_point_count:
        return None
    smallest_step_count, largest_step_count = (
        call.limiter.count_steps_outside(other_exercise_names)
        for call in (smallest_call, largest_call)
    )
    is_loop_in_answer = largest_step_count - smallest_step_count >= extra_point_count
    prints_each_point = largest_call.limiter.output.getvalue().count("\n") >= extra_point_count
    if is_loop_in_answer and not prints_each_point:
        return Violation.LOOPS_OVER_DATA
    return Advisory.INDIRECT_LOOP


def _get_interruption(limiter: StepLimiter) -> Interruption | None:
    if not limiter.is_stopped:
        return None
    return Interruption(InterruptionReason.STEP_LIMIT, source_line=limiter.endless_loop_line)


def _truncate_output(printed_output: str) -> str:
    return (
        printed_output
        if len(printed_output) <= MAX_PRINTED_LENGTH
        else printed_output[:MAX_PRINTED_LENGTH] + "..."
    )
