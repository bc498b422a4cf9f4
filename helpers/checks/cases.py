"""Generators of test cases on which a wrong formula gives a wrong result.

The size `n` determines every property that distinguishes answers: the direction of a trend, the
signs of a mean and an intercept, and whether a line predicts better than the mean. `rng` determines
only the digits, so a verdict does not depend on the seed.
"""

import numpy as np
from numpy.random import Generator

from helpers.formulas import fit_line, r_squared
from helpers.inputs import Array

MAX_INTEGER_CASE_SIZE = 4  # cases up to this size have small integers, for manual calculation
SMALL_SCALE_CASE_SIZE = 14  # the case of this size has variances and errors below 1
MIN_ORIGIN_CASE_SIZE = 16  # `points` includes (0, 0) in cases of at least this size
FIRST_INDEX_CASE_SIZE = 5  # `position` returns the first index for an array of this length
LAST_INDEX_CASE_SIZE = 9  # `position` returns the last index for an array of this length

# Each value differs from the mean by more than MIN_DEVIATION, because some answers divide by the
# deviation from the mean.
MIN_DEVIATION = 0.001


def values(rng: Generator, n: int) -> tuple[Array]:
    """Return a case with one argument: `n` skewed, unsorted values, none equal to the mean.

    Except in an integer case, the values include decimals, a duplicate, a zero and both signs, and
    the mean is negative if `n` is a multiple of 3.
    """
    generate_values = _generate_integers if is_integer_case(n) else _generate_decimals
    while True:
        x = generate_values(rng, n)
        if abs(x - x.mean()).min() > MIN_DEVIATION:
            return (rng.permutation(x),)


def points(rng: Generator, n: int) -> tuple[Array, Array]:
    """Return the x and y of `n` noisy points, whose fitted line has the signs of `line(rng, n)`."""
    while True:
        (x,) = values(rng, n)
        intercept, slope = line(rng, n)
        y = (intercept + rng.normal(0, 4, n)) * get_scale(n) + slope * x * rng.uniform(0.3, 1)
        y = round_values(y, get_decimal_places(n, 2))
        if n >= MIN_ORIGIN_CASE_SIZE:
            y[x == 0] = 0

        fit = fit_line(x, y)
        has_moderate_fit = 0.3 < fit.r_squared < 0.97
        has_expected_signs = fit.intercept / intercept > 0.01 and fit.slope / slope > 0
        if has_moderate_fit and has_expected_signs:
            return x, y


def line(rng: Generator, n: int) -> tuple[float, float]:
    """Return an intercept, negative if `n % 4` is 1 or 2, and a slope, negative if `n` is odd."""
    intercept_sign = -1 if n % 4 in (1, 2) else 1
    intercept = rng.uniform(5, 9) * intercept_sign
    slope = rng.uniform(2, 4) * get_parity_sign(n)
    decimal_places = get_decimal_places(n, 3)
    return round(intercept, decimal_places), round(slope, decimal_places)


def points_and_line(rng: Generator, n: int) -> tuple[Array, Array, float, float]:
    """Return x and y from `points`, followed by an independent intercept and slope from `line`."""
    return *points(rng, n), *line(rng, n)


def predictions(rng: Generator, n: int) -> tuple[Array, Array]:
    """Return y and a biased y_pred, whose R² is negative if and only if `n` is odd."""
    while True:
        x, y = points(rng, n)
        intercept, slope = line(rng, n)
        y_pred = round_values(intercept * get_scale(n) + slope * x * get_parity_sign(n), 3)

        has_expected_sign = r_squared(y, y_pred) * get_parity_sign(n) > 0.1
        is_biased = abs(np.mean(y - y_pred)) > 0.01
        if has_expected_sign and is_biased:
            return y, y_pred


def number(rng: Generator, n: int, lower_bound: int, upper_bound: int) -> float:
    """Return a float in [`lower_bound`, `upper_bound`), which is whole if `is_integer_case(n)`."""
    integer_part = float(rng.integers(lower_bound, upper_bound))
    # Draw `fraction` for every `n`, so that the state of `rng` does not depend on `n`.
    fraction = rng.uniform(0.05, 0.95)
    if is_integer_case(n):
        return integer_part
    return round(integer_part + fraction, 2)


def position(rng: Generator, x: Array) -> int:
    """Return an index into `x`, preferring the index of a duplicate value.

    The index is the first if `len(x)` is `FIRST_INDEX_CASE_SIZE`, and the last if `len(x)` is
    `LAST_INDEX_CASE_SIZE`.
    """
    occurrence_counts = (x == x[:, np.newaxis]).sum(axis=0)
    duplicate_indices = np.flatnonzero(occurrence_counts > 1)
    # Draw `random_index` for every length of `x`, so that `rng` advances in every branch.
    random_index = int(rng.choice(duplicate_indices if len(duplicate_indices) else len(x)))
    if len(x) == FIRST_INDEX_CASE_SIZE:
        return 0
    if len(x) == LAST_INDEX_CASE_SIZE:
        return len(x) - 1
    return random_index


# Utilities for writing a generator


def is_integer_case(n: int) -> bool:
    """Return whether a case of size `n` contains only small integers."""
    return n <= MAX_INTEGER_CASE_SIZE


def get_decimal_places(n: int, default_decimal_places: int) -> int:
    """Return 0 if `is_integer_case(n)`, and otherwise `default_decimal_places`."""
    return 0 if is_integer_case(n) else default_decimal_places


def get_scale(n: int) -> float:
    """Return the factor by which the values in a case of size `n` are multiplied."""
    return 0.1 if n == SMALL_SCALE_CASE_SIZE else 1


def get_parity_sign(n: int) -> int:
    """Return 1 if `n` is even, and -1 if `n` is odd."""
    return 1 if n % 2 == 0 else -1


def round_values(x: Array, decimal_places: int) -> Array:
    """Return `x` rounded to `decimal_places`, without negative zeros."""
    return x.round(decimal_places) + 0.0  # adding 0.0 converts -0.0 to 0.0


def _generate_integers(rng: Generator, n: int) -> Array:
    """Return `n - 1` distinct values from 1 to 6, and one value from 10 to 13."""
    return np.append(rng.permutation(6)[: n - 1], rng.integers(9, 13)) + 1.0


def _generate_decimals(rng: Generator, n: int) -> Array:
    """Return `n` skewed decimals with a duplicate, both signs, an outlier and a zero."""
    x = rng.exponential(4, n) + 0.1
    x[0] = x[3]  # create a duplicate
    x[1] = -1 - x[1] % 3  # create a value of the opposite sign
    x[2] += 12  # create an outlier
    x[4] = 0
    sign = -1 if n % 3 == 0 else 1
    return round_values(x * sign * get_scale(n), 2)
