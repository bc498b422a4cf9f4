"""Validate the arguments of the formulas, and convert them to floats.

Each `parameter_name` is the name of the formula's parameter, for use in error messages.
"""

from collections.abc import Iterable
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[np.float64]

MAX_EXACT_INTEGER = 2**53  # a float64 cannot represent every integer of a larger magnitude

# Each string lists the `numpy.dtype.kind` codes of one category of dtypes.
_DATETIME_KINDS = "mM"
_INTEGER_KINDS = "iu"
_REAL_KINDS = "biuf"


def validate_array(values: ArrayLike, parameter_name: str) -> Array:
    """Return `values` as a non-empty array of finite floats, with the same shape."""
    array = _convert_to_array(values, parameter_name)
    if array.size == 0:
        raise ValueError(f"{parameter_name} is empty; it must contain at least one number.")

    dtype_kind = array.dtype.kind
    if dtype_kind in _DATETIME_KINDS:
        raise TypeError(
            f"{parameter_name} contains dates or times (dtype {array.dtype}); "
            "it must contain numbers, such as the number of days since the first date."
        )
    if dtype_kind not in _REAL_KINDS:
        # Convert `values` again, because NumPy turns [1, "2"] into ["1", "2"].
        _require_real_elements(np.asarray(values, dtype=object), parameter_name)
    elif dtype_kind in _INTEGER_KINDS:
        _require_exact_integer(int(array.max()), parameter_name)
        _require_exact_integer(int(array.min()), parameter_name)

    array = array.astype(float, copy=False)
    is_finite = np.isfinite(array)
    # `count_nonzero` is faster than `is_finite.all()` for a small array.
    if np.count_nonzero(is_finite) < array.size:
        index = _find_first_true_index(~is_finite)
        raise ValueError(
            f"{_format_element(parameter_name, index)} is {array[index]}; "
            f"{parameter_name} must contain only finite values."
        )
    return array


def validate_scalar(value: ArrayLike, parameter_name: str) -> float:
    """Return `value` as a finite float."""
    array = validate_array(value, parameter_name)
    if array.ndim != 0:
        raise ValueError(f"{parameter_name} has shape {array.shape}; it must be a single number.")
    return float(array)


def validate_vector(values: ArrayLike, parameter_name: str) -> Array:
    """Return `values` as a one-dimensional array. A single column, of shape (n, 1), is accepted."""
    array = validate_array(values, parameter_name)
    if array.ndim == 1:
        return array
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim == 0:
        raise ValueError(
            f"{parameter_name} is the single number {array}; it must be a sequence of numbers. "
            "To repeat a number n times, write [number] * n."
        )
    raise ValueError(f"{parameter_name} has shape {array.shape}; it must be one-dimensional.")


def validate_pair(
    first_values: ArrayLike,
    second_values: ArrayLike,
    first_parameter_name: str,
    second_parameter_name: str,
) -> tuple[Array, Array]:
    """Return `first_values` and `second_values` as one-dimensional arrays of equal length."""
    first_values = validate_vector(first_values, first_parameter_name)
    second_values = validate_vector(second_values, second_parameter_name)
    if len(first_values) != len(second_values):
        # labcheck/errors.py detects a length mismatch by the message text "values but ... has".
        raise ValueError(
            f"{first_parameter_name} has {len(first_values)} values but "
            f"{second_parameter_name} has {len(second_values)}; they must have the same length."
        )
    return first_values, second_values


def validate_samples(x: ArrayLike, ys: ArrayLike) -> tuple[Array, Array]:
    """Return `ys` with shape (sample_count, n), and `x` with that shape or with shape (n,)."""
    x = validate_array(x, "x")
    ys = validate_array(ys, "ys")
    if ys.ndim != 2:
        raise ValueError(
            f"ys has shape {ys.shape}; it must be two-dimensional, with one row for each sample."
        )
    if x.shape == ys.shape:
        return x, ys
    n = ys.shape[1]
    if x.shape not in [(n,), (n, 1), (1, n)]:
        raise ValueError(
            f"x has shape {x.shape} but ys has shape {ys.shape}; "
            f"x must have {n} values, or the same shape as ys."
        )
    return x.ravel(), ys


def _convert_to_array(values: ArrayLike, parameter_name: str) -> NDArray[Any]:
    """Return `np.asarray(values)`. Reject masked values, because `np.asarray` drops the mask."""
    if type(values) is np.ndarray:  # a plain ndarray has no mask, so skip the slower mask check
        return values
    if np.ma.is_masked(values):
        index = _find_first_true_index(np.ma.getmaskarray(np.asanyarray(values)))
        raise ValueError(
            f"{_format_element(parameter_name, index)} is masked; "
            f"{parameter_name} must not contain masked values."
        )
    try:
        return np.asarray(values)
    except ValueError:
        raise ValueError(
            f"{parameter_name} has rows of different lengths; all rows must have the same length."
        ) from None


def _require_real_elements(elements: NDArray[Any], parameter_name: str) -> None:
    for index, element in np.ndenumerate(elements):
        if not isinstance(element, Real | Decimal | np.bool_):
            raise TypeError(
                f"{_format_element(parameter_name, index)} is {element!r:.40}, "
                f"of type {type(element).__name__}; "
                f"{parameter_name} must be a list or an array of real numbers."
            )
        if isinstance(element, Integral):
            _require_exact_integer(int(element), parameter_name)


def _require_exact_integer(value: int, parameter_name: str) -> None:
    if abs(value) > MAX_EXACT_INTEGER:
        # Decimal formats an integer of any size, whereas float() and str() reject large integers.
        raise ValueError(
            f"{parameter_name} contains the integer {Decimal(value):.3e}; "
            "integers must be within ±2**53 to convert to float exactly. "
            f"Subtract an offset first, as in {parameter_name} - {parameter_name}[0]."
        )


def _find_first_true_index(mask: NDArray[np.bool_]) -> tuple[int, ...]:
    """Return the index of the first True in `mask`."""
    return tuple(np.argwhere(mask)[0])


def _format_element(parameter_name: str, index: Iterable[int]) -> str:
    """Return the expression for `parameter_name` at `index`, such as "ys[2][0]"."""
    return parameter_name + "".join(f"[{axis_index}]" for axis_index in index)
