"""Normalise the values that answers return, and compare them."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from labcheck.models import NonNumeric, NonNumericKind, Result

MAX_RESULT_SIZE = 2000  # the limit on numbers in one result; a correct answer returns far fewer
MAX_REPR_LENGTH = 80
TOLERANCE = 1e-9
FLOAT32_TOLERANCE = 1e-4
REAL_DTYPE_KINDS = "biuf"  # NumPy's codes for bool, signed and unsigned integer, and float


def normalise_result(value: Any) -> Result:
    """Return `value` as None, a float or nested lists of floats, or else as a `NonNumeric`."""
    if value is None or type(value) is float:
        return value
    if exceeds_item_count([value], 5 * MAX_RESULT_SIZE):
        return NonNumeric(NonNumericKind.TOO_MANY_VALUES)
    try:
        array = np.asarray(value)
    except ValueError:
        return NonNumeric(NonNumericKind.RAGGED)
    if array.size > MAX_RESULT_SIZE:
        return NonNumeric(NonNumericKind.TOO_MANY_VALUES, str(array.size))
    if _contains_only_real_numbers(array):
        return array.astype(float).tolist()
    if any(element is None for element in array.flat):
        return NonNumeric(NonNumericKind.CONTAINS_NONE)
    if callable(value):
        return NonNumeric(NonNumericKind.FUNCTION)
    if isinstance(value, str):
        return NonNumeric(NonNumericKind.TEXT, repr(value)[:MAX_REPR_LENGTH])
    return NonNumeric(NonNumericKind.OTHER_TYPE, type(value).__name__)


def _contains_only_real_numbers(array: np.ndarray[Any, Any]) -> bool:
    """Return whether `array` holds only real numbers, including `Fraction` and `Decimal`."""
    if array.dtype.kind in REAL_DTYPE_KINDS:
        return True
    return all(hasattr(element, "as_integer_ratio") for element in array.flat)


def exceeds_item_count(values: Iterable[Any], max_count: int) -> bool:
    """Return whether `values`, with its nested lists and tuples, exceeds `max_count` items.

    Unlike `np.asarray`, this function terminates on a list that contains itself.
    """
    pending_values = list(values)
    for value in pending_values:
        if isinstance(value, list | tuple):
            pending_values += value[:max_count]
            if len(pending_values) > max_count:
                return True
    return False


def are_close(actual: Result, expected: Result, tolerance: float = TOLERANCE) -> bool:
    """Return whether `actual` and `expected` have the same shape and agree within `tolerance`.

    The tolerance is absolute for small numbers and relative for large ones. NaN equals NaN.
    """
    if isinstance(actual, list) and isinstance(expected, list):
        return len(actual) == len(expected) and all(
            are_close(actual_item, expected_item, tolerance)
            for actual_item, expected_item in zip(actual, expected, strict=True)
        )
    if not (isinstance(actual, float) and isinstance(expected, float)):
        return actual == expected
    if math.isnan(expected):
        return math.isnan(actual)
    if math.isinf(expected):
        return actual == expected
    return abs(actual - expected) <= tolerance * (1 + abs(expected))


def is_argument_unchanged(original_value: Any, current_value: Any) -> bool:
    """Return whether `current_value` equals `original_value`, up to floating-point rounding."""
    if isinstance(original_value, np.ndarray):
        is_identical = (
            original_value.shape == current_value.shape
            and original_value.tobytes() == current_value.tobytes()
        )
    elif isinstance(original_value, list):
        is_identical = original_value == current_value
    else:
        return True  # the other types of argument are immutable
    if is_identical:
        return True
    has_floats = np.asarray(original_value).dtype.kind == "f"
    return has_floats and are_close(
        normalise_result(current_value), normalise_result(original_value)
    )
