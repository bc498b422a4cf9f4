"""Floating-point safeguards for formulas.py, against cancellation, overflow and underflow.

A float64 has about 16 significant digits, and magnitudes from about 1e-308 to 1e308. Each function
operates along the last axis, and accepts one sample or a 2-D array with one sample in each row.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from helpers.inputs import Array

type PerSample = Any  # a NumPy scalar for one sample, or an array with one value for each row

# A sum between MIN_UNSCALED_SUM and MAX_UNSCALED_SUM has not overflowed or underflowed, and the
# ratio of two such sums is within the range of a float.
MIN_UNSCALED_SUM = 1e-100
MAX_UNSCALED_SUM = 1e100
# Values with a binary exponent within ±MAX_UNSCALED_EXPONENT need no scaling in a sum of products.
MAX_UNSCALED_EXPONENT = 100

# This decorator suppresses NumPy's floating-point warnings, because this module handles overflow
# and because R² is intentionally 0 / 0 = NaN when y is constant.
ignore_float_errors = np.errstate(all="ignore")


@dataclass(slots=True)
class ScaledSum:
    """The value `significand * 2**exponent`, which may be outside the range of a float.

    Dividing a `ScaledSum` by a count or by another `ScaledSum` returns a float or an array.
    """

    significand: PerSample
    exponent: PerSample | None = None  # None if the sum needed no scaling, which is the usual case

    def __truediv__(self, divisor: Self | int) -> PerSample:
        if isinstance(divisor, ScaledSum):
            quotient, divisor_exponent = self.significand / divisor.significand, divisor.exponent
        else:
            quotient, divisor_exponent = self.significand / divisor, None
        if self.exponent is not None and divisor_exponent is not None:
            return np.ldexp(quotient, self.exponent - divisor_exponent)
        if self.exponent is not None:
            return np.ldexp(quotient, self.exponent)
        if divisor_exponent is not None:
            return np.ldexp(quotient, -divisor_exponent)
        return quotient

    @property
    def has_zero(self) -> bool:
        """Whether the sum is zero for any sample."""
        return not self.significand.all()


def centre_values(values: Array, out: Array | None = None) -> tuple[PerSample, Array]:
    """Return the mean of `values`, and the deviations `values - mean` (in `out`, if given)."""
    # Subtract the first value before averaging. Constant values then have deviations of exactly
    # zero, and a large common offset, as in timestamps, is removed before any rounding.
    offset = values.T[0]
    deviations = np.subtract(values, _reshape_to_column(offset), out=out)
    shifted_mean = np.einsum("...i->...", deviations) / values.shape[-1]
    deviations -= _reshape_to_column(shifted_mean)
    return offset + shifted_mean, deviations


def centre_pair(x: Array, y: Array) -> tuple[tuple[PerSample, Array], tuple[PerSample, Array]]:
    """Return `centre_values(x)` and `centre_values(y)`."""
    if x.shape != y.shape:
        return centre_values(x), centre_values(y)
    # With one allocation instead of two, `fit_line` is about twice as fast on 100,000 points.
    deviation_buffer = np.empty((2, *y.shape))
    return centre_values(x, out=deviation_buffer[0]), centre_values(y, out=deviation_buffer[1])


def sum_products(left_factors: Array, right_factors: Array) -> ScaledSum:
    """Return the sum of `left_factors[i] * right_factors[i]`."""
    # For a single small sample, `ndarray.dot` has less overhead than `np.vecdot`.
    if left_factors.ndim == right_factors.ndim == 1:
        product_sum = left_factors.dot(right_factors)
        min_magnitude = max_magnitude = abs(product_sum)
    else:
        product_sum = np.vecdot(left_factors, right_factors)
        magnitudes = abs(product_sum)
        min_magnitude, max_magnitude = magnitudes.min(), magnitudes.max()
    if min_magnitude > MIN_UNSCALED_SUM and max_magnitude < MAX_UNSCALED_SUM:
        return ScaledSum(product_sum)

    left_scaled, left_exponent = _factor_out_exponent(left_factors)
    right_scaled, right_exponent = _factor_out_exponent(right_factors)
    return ScaledSum(np.vecdot(left_scaled, right_scaled), left_exponent + right_exponent)


def sum_squares(values: Array) -> ScaledSum:
    """Return the sum of `values[i] ** 2`."""
    return sum_products(values, values)


def subtract_line_in_place(dy: Array, slope: PerSample, dx: Array) -> Array:
    """Return `dy - slope * dx`. Both `dy` and `dx` are overwritten, to avoid two allocations."""
    product_buffer = dx if dx.shape == dy.shape else None
    dy -= np.multiply(dx, _reshape_to_column(slope), out=product_buffer)
    return dy


def require_representable_slope(ss_xy: ScaledSum, ss_xx: ScaledSum) -> None:
    """Raise ValueError if the slope `ss_xy / ss_xx` is undefined, overflows or underflows."""
    if ss_xy.exponent is None and ss_xx.exponent is None:
        return  # ss_xy and ss_xx are between MIN_UNSCALED_SUM and MAX_UNSCALED_SUM
    if ss_xx.has_zero:
        has_rows = ss_xx.significand.ndim > 0
        row_suffix = f" in row {np.argmin(ss_xx.significand)}" if has_rows else ""
        raise ValueError(
            f"x is constant{row_suffix}; a slope requires at least 2 distinct x values."
        )

    slope_magnitude = abs(ss_xy / ss_xx)
    has_overflow = np.isinf(slope_magnitude)
    has_underflow = (slope_magnitude < np.finfo(float).tiny) & (ss_xy.significand != 0)
    if np.any(has_overflow | has_underflow):
        raise ValueError(
            "The slope of y on x is outside the range of a float; its magnitude must be between "
            "about 1e-308 and 1e308. Rescale x or y."
        )


def _reshape_to_column(values: PerSample) -> PerSample:
    """Return `values` in a shape that broadcasts along each sample. A scalar is unchanged."""
    return values[:, np.newaxis] if values.ndim else values


def _factor_out_exponent(values: Array) -> tuple[Array, PerSample]:
    """Return `scaled` and `exponent` such that `values == scaled * 2**exponent`.

    Products of `scaled` are within the range of a float. Scaling by a power of two is exact.
    """
    max_magnitude = np.maximum(values.max(axis=-1), -values.min(axis=-1))
    if not np.isfinite(max_magnitude).all():
        raise ValueError(
            "The differences between the input values overflow a float; they and their sum must "
            "be below about 1e308. Rescale the values."
        )
    _, exponent = np.frexp(max_magnitude)
    if np.all(abs(exponent) <= MAX_UNSCALED_EXPONENT):
        return values, 0
    return np.ldexp(values, -exponent[..., np.newaxis]), exponent
