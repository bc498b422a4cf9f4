"""Format arguments, results and errors for feedback."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from labcheck import messages
from labcheck.diagnosis import get_shape
from labcheck.models import (
    ExecutionRecord,
    Exercise,
    FailingCase,
    Interruption,
    NonNumeric,
    RaisedError,
    Result,
    ShadowedName,
)

MAX_DISPLAYED_VALUES = 32
MAX_DISPLAYED_LINES = 12


def format_error(error: RaisedError) -> str:
    """Return `error` as the last line of a traceback shows it."""
    return f"{error.type_name}: {error.message}"


def describe_interruption(interruption: Interruption) -> str:
    """Return the predicate of a sentence about `interruption`, such as "ended the process."."""
    return messages.INTERRUPTION_TEXTS[interruption.reason].format(limit=interruption.limit)


def describe_shadowed_name(shadowed_name: ShadowedName) -> str:
    """Return which statement overwrote `shadowed_name`, and how to restore the name."""
    remedy = messages.RESTORE_BUILTIN if shadowed_name.is_builtin else messages.RESTORE_FUNCTION
    return messages.SHADOWED_NAME.format(
        name=shadowed_name.name,
        cause=f" by `{shadowed_name.statement}`" if shadowed_name.statement else "",
        remedy=remedy.format(name=shadowed_name.name),
    )


def describe_shape(result: Result) -> str:
    """Return the shape of `result` as a noun phrase, such as "a sequence of 3 numbers"."""
    if isinstance(result, NonNumeric):
        return format_result(result)
    match get_shape(result):
        case ():
            return "a single number"
        case (1,):
            return "a sequence of 1 number"
        case (length,):
            return f"a sequence of {length} numbers"
        case shape:
            return f"a {' by '.join(map(str, shape))} table"


def format_names(names: Iterable[str], separator: str = ", ") -> str:
    """Return `names` joined by `separator`, each between backticks."""
    return separator.join(f"`{name}`" for name in names)


def format_result(result: Result) -> str:
    """Return `result` with 10 significant digits, and with long lists truncated."""
    match result:
        case list():
            formatted_elements = [
                format_result(element) for element in result[:MAX_DISPLAYED_VALUES]
            ]
            if len(result) > MAX_DISPLAYED_VALUES:
                formatted_elements.append("...")
            return f"[{', '.join(formatted_elements)}]"
        case NonNumeric(kind=kind, detail=detail):
            return messages.NON_NUMERIC_TEXTS[kind].format(detail=detail or messages.UNKNOWN_COUNT)
        case None:
            return "None"
        case _:
            return f"{result:.10g}"


def format_argument(value: Any) -> str:
    """Return a Python expression that evaluates exactly to `value`."""
    if isinstance(value, np.ndarray):
        return f"np.array({format_argument(value.tolist())})"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(format_argument, value))}]"
    if isinstance(value, np.generic):
        value = value.item()
    return "np.nan" if isinstance(value, float) and np.isnan(value) else repr(value)


def format_example(exercise: Exercise, record: ExecutionRecord, failing_case: FailingCase) -> str:
    """Return the call for `failing_case`, followed by comments on its result and output.

    The text assigns no variable, so the student can safely paste all of it into a cell.
    """
    comments = [
        *_describe_call(exercise, record, failing_case),
        *_quote_output(record, failing_case),
    ]
    comment_lines = [f"# {line}" for comment in comments for line in comment.splitlines()]
    if exercise.draws or record.interruption:  # A pasted call would need axes, or would not end.
        return "\n".join(comment_lines)
    return "\n".join([*_format_call(exercise, failing_case), *comment_lines])


def _format_call(exercise: Exercise, failing_case: FailingCase) -> list[str]:
    expressions = [format_argument(argument) for argument in failing_case.arguments]
    if len(expressions) == 1:
        return [f"{exercise.name}({expressions[0]})"]
    argument_lines = [
        f"    {expression},  # {parameter}"
        for expression, parameter in zip(expressions, exercise.parameters, strict=False)
    ]
    return [f"{exercise.name}(", *argument_lines, ")"]


def _describe_call(
    exercise: Exercise, record: ExecutionRecord, failing_case: FailingCase
) -> list[str]:
    if error := record.error:
        location_lines = [f"stopped at: {error.source_line}"] if error.source_line else []
        return [*location_lines, format_error(error)]
    if exercise.draws or record.interruption:
        return []
    return [
        f"you returned: {format_result(failing_case.actual)}",
        f"    expected: {format_result(failing_case.expected)}",
    ]


def _quote_output(record: ExecutionRecord, failing_case: FailingCase) -> list[str]:
    has_output = failing_case.index < len(record.printed)  # A killed process records no output.
    output_lines = record.printed[failing_case.index].splitlines() if has_output else []
    if not output_lines:
        return []
    if len(output_lines) > MAX_DISPLAYED_LINES:
        output_lines = [*output_lines[:MAX_DISPLAYED_LINES], "..."]
    return ["it printed:", *(f"  {line}" for line in output_lines)]
