"""The formulas of simple linear regression.

Each formula accepts lists, tuples, arrays or Series. Averages divide by n, not by n - 1.

Three functions from precision.py do the arithmetic with less rounding error than plain NumPy:

    centre_values(x)      the mean of x, and the deviations dx = x - mean
    sum_squares(dx)       the sum of dx ** 2
    sum_products(dx, dy)  the sum of dx * dy
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from helpers.inputs import Array, validate_pair, validate_samples, validate_scalar, validate_vector
from helpers.precision import (
    PerSample,
    ScaledSum,
    centre_pair,
    centre_values,
    ignore_float_errors,
    require_representable_slope,
    subtract_line_in_place,
    sum_products,
    sum_squares,
)


class Fit[T](NamedTuple):
    """A least-squares line, with its MSE and R² on the fitted data."""

    slope: T
    intercept: T
    mse: T
    r_squared: T


def mean(values: ArrayLike) -> float:
    """Return the sum of `values` divided by their number, n.

    >>> mean([1, 2, 6])
    3.0
    """
    values = validate_vector(values, "values")
    n = len(values)

    return float(np.sum(values) / n)


@ignore_float_errors
def variance(values: ArrayLike) -> float:
    """Return the mean squared deviation of `values` from their mean.

    >>> variance([1, 3, 5, 7])
    5.0
    """
    values = validate_vector(values, "values")
    n = len(values)

    _, deviations = centre_values(values)
    return float(sum_squares(deviations) / n)


@ignore_float_errors
def covariance(x: ArrayLike, y: ArrayLike) -> float:
    """Return the mean of (x - mean of x) * (y - mean of y).

    >>> covariance([1, 3, 5, 7], [8, 6, 4, 2])
    -5.0
    """
    x, y = validate_pair(x, y, "x", "y")
    n = len(x)

    (_, dx), (_, dy) = centre_pair(x, y)
    return float(sum_products(dx, dy) / n)


def predict(x: ArrayLike, *, slope: float, intercept: float) -> Array | float:
    """Return `intercept + slope * x`: an array for a sequence `x`, or a float for a number.

    >>> predict([0, 1, 2], slope=2, intercept=1).tolist()
    [1.0, 3.0, 5.0]
    """
    x = validate_scalar(x, "x") if np.isscalar(x) else validate_vector(x, "x")
    intercept = validate_scalar(intercept, "intercept")
    slope = validate_scalar(slope, "slope")

    return intercept + slope * x


def residuals(y: ArrayLike, y_pred: ArrayLike) -> Array:
    """Return the observed values `y` minus the predicted values `y_pred`.

    >>> residuals([3, 5], [4, 3]).tolist()
    [-1.0, 2.0]
    """
    y, y_pred = validate_pair(y, y_pred, "y", "y_pred")

    return y - y_pred


@ignore_float_errors
def mse(y: ArrayLike, y_pred: ArrayLike) -> float:
    """Return the mean squared error: the mean of `(y - y_pred) ** 2`.

    >>> mse([3, 5], [4, 3])
    2.5
    """
    y, y_pred = validate_pair(y, y_pred, "y", "y_pred")
    n = len(y)

    return float(sum_squares(y - y_pred) / n)


@ignore_float_errors
def r_squared(y: ArrayLike, y_pred: ArrayLike) -> float:
    """Return R², the proportion of the variation in `y` that `y_pred` explains.

    The result is NaN if `y` is constant.

    >>> r_squared([1, 3, 5], [2, 3, 4])
    0.75
    """
    y, y_pred = validate_pair(y, y_pred, "y", "y_pred")
    if len(y) < 2:
        raise ValueError("y has only 1 value; R squared requires at least 2.")

    _, dy = centre_values(y)
    ss_res = sum_squares(y - y_pred)
    ss_tot = sum_squares(dy)
    if ss_tot.has_zero:
        return np.nan
    return float(1 - ss_res / ss_tot)


def fit_line(x: ArrayLike, y: ArrayLike) -> Fit[float]:
    """Return the least-squares line: the line that predicts `y` from `x` with the smallest MSE.

    >>> fit_line([0, 0, 2, 2], [0, 2, 4, 6])
    Fit(slope=2.0, intercept=1.0, mse=1.0, r_squared=0.8)
    """
    x, y = validate_pair(x, y, "x", "y")

    fit = _fit_least_squares(x, y)
    return Fit(*map(float, fit))


def fit_lines(x: ArrayLike, ys: ArrayLike) -> Fit[Array]:
    """Return the least-squares line for each row of `ys`, as a `Fit` whose fields are arrays.

    `x` is either one sequence that all rows share, or has the same shape as `ys`.

    >>> fit_lines([0, 1, 2], [[1, 3, 5], [2, 1, 0]]).slope.tolist()
    [2.0, -1.0]
    """
    x, ys = validate_samples(x, ys)

    return _fit_least_squares(x, ys)


@ignore_float_errors
def _fit_least_squares(x: Array, y: Array) -> Fit[PerSample]:
    """Return the fit of `y` on `x` by the steps of lab 01, for one sample or for each row."""
    n = x.shape[-1]
    if n < 2:
        raise ValueError("x has only 1 value; a line requires at least 2 points.")

    (x_mean, dx), (y_mean, dy) = centre_pair(x, y)
    ss_xy = sum_products(dx, dy)
    ss_xx = sum_squares(dx)
    require_representable_slope(ss_xy, ss_xx)

    slope = ss_xy / ss_xx
    intercept = y_mean - slope * x_mean

    ss_tot = sum_squares(dy)
    # The residuals y - y_pred equal dy - slope * dx.
    fit_residuals = subtract_line_in_place(dy, slope, dx)
    ss_res = sum_squares(fit_residuals)
    return Fit(slope, intercept, mse=ss_res / n, r_squared=1 - ss_res / ss_tot)


@ignore_float_errors
def standard_errors(x: ArrayLike, ys: ArrayLike) -> Array:
    """Return the standard error of the slope for each row of `ys`. `x` is as in `fit_lines`.

    >>> standard_errors([0, 0, 2, 2], [[0, 4, 1, 5]]).round(3).tolist()
    [1.414]
    """
    x, ys = validate_samples(x, ys)
    n = ys.shape[1]
    if n < 3:
        raise ValueError(f"ys has shape {ys.shape}; a standard error requires at least 3 columns.")

    ss_res = n * _fit_least_squares(x, ys).mse
    noise_variance = ScaledSum(ss_res / (n - 2))
    _, dx = centre_values(x)
    ss_xx = sum_squares(dx)
    return np.sqrt(noise_variance / ss_xx)
