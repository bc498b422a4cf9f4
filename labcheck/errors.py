"""Recognise the common causes of exceptions in a beginner's code.

Python and NumPy raise the same type, mostly TypeError, for unrelated causes. The error message is
then the only evidence, so this module matches the message text.
"""

import re
from dataclasses import dataclass

from labcheck.models import Diagnosis, DiagnosisKind, ErrorCause, RaisedError


@dataclass(frozen=True)
class ErrorPattern:
    """An error has `cause` if the regexes `type_name`, `message` and `source_line` all match."""

    cause: ErrorCause
    type_name: str = ".*"
    message: str = ""  # a group called `name` captures the variable that the error is about
    source_line: str = ""


QUOTED_NAME_PATTERN = r"'(?P<name>\w+)'"

# `recognise_error` uses the first pattern that matches.
ERROR_PATTERNS = (
    ErrorPattern(ErrorCause.XOR_FOR_POWER, message=r"for \^|bitwise_xor"),
    ErrorPattern(
        ErrorCause.FUNCTION_NOT_CALLED, message=r"operand.*'(function|builtin_function_or_method)'"
    ),
    ErrorPattern(
        ErrorCause.CHAINED_ARRAY_COMPARISON,
        message=r"truth value of an array|bitwise_(and|or)",
        source_line=r"[<>].*(\band\b|\bor\b|[<>&|])",
    ),
    ErrorPattern(ErrorCause.ARRAY_AS_CONDITION, message=r"truth value of an array"),
    ErrorPattern(
        ErrorCause.LIST_ARITHMETIC, message=r"unsupported operand.*'list'|can't multiply sequence"
    ),
    ErrorPattern(ErrorCause.UNBOUND_VARIABLE, "UnboundLocalError", QUOTED_NAME_PATTERN),
    ErrorPattern(ErrorCause.UNDEFINED_NAME, "NameError", QUOTED_NAME_PATTERN),
    ErrorPattern(ErrorCause.UNDEFINED_ATTRIBUTE, "AttributeError", r"^(?!'NoneType)"),
    ErrorPattern(ErrorCause.DIVISION_BY_ZERO, "ZeroDivisionError"),
    ErrorPattern(ErrorCause.INDEX_OUT_OF_RANGE, "IndexError", r"out of (range|bounds)"),
    ErrorPattern(ErrorCause.SCALAR_NOT_ITERABLE, message=r"(float|int)\d*' object is not iterable"),
    ErrorPattern(
        ErrorCause.WRONG_ARGUMENT_COUNT, "TypeError", r"\(\) (is missing|missing \d|takes)"
    ),
    ErrorPattern(
        ErrorCause.LENGTH_MISMATCH, "ValueError", r"values? but .* has|could not be broadcast"
    ),
    ErrorPattern(ErrorCause.NOT_CALLABLE, message=r"object is not callable"),
)


def recognise_error(error: RaisedError) -> Diagnosis | None:
    """Return the diagnosis of the first pattern that matches `error`, or None."""
    for pattern in ERROR_PATTERNS:
        if (
            re.fullmatch(pattern.type_name, error.type_name)
            and re.search(pattern.source_line, error.source_line)
            and (match := re.search(pattern.message, error.message))
        ):
            return Diagnosis(
                DiagnosisKind.RECOGNISED_ERROR,
                error_cause=pattern.cause,
                variable_names=tuple(match.groupdict().values()),
            )
    return None
