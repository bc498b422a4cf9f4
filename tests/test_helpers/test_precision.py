"""The accuracy of the formulas, compared with exact arithmetic and with certified values."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from helpers import Fit, fit_line, mse, r_squared, variance
from support.formulas import LAB_01_X, LAB_01_Y, match_digits

# NORRIS_X and NORRIS_Y are the ozone monitor data in NIST's Statistical Reference Datasets.
NORRIS_X = """
    0.2 337.4 118.2 884.6 10.1 226.5 666.3 996.3 448.6 777.0 558.2 0.4 0.6 775.5 666.9 338.0
    447.5 11.6 556.0 228.1 995.8 887.6 120.2 0.3 0.3 556.8 339.1 887.2 999.0 779.0 11.1 118.3
    229.2 669.1 448.9 0.5
"""
NORRIS_Y = """
    0.1 338.8 118.1 888.0 9.2 228.1 668.5 998.5 449.1 778.9 559.2 0.3 0.1 778.1 668.8 339.3
    448.9 10.8 557.7 228.3 998.0 888.8 119.6 0.3 0.6 557.6 339.3 888.0 998.5 778.9 10.2 117.6
    228.9 668.4 449.2 0.2
"""


def compute_exact_fit(x, y):
    """Return the `Fit` of `y` on `x`, computed with rational arithmetic and rounded once."""
    x = np.array([Fraction(value) for value in x])
    y = np.array([Fraction(value) for value in y])
    n = len(x)
    x_mean, y_mean = sum(x) / n, sum(y) / n
    slope = sum((x - x_mean) * y) / sum((x - x_mean) ** 2)
    intercept = y_mean - slope * x_mean
    ss_res = sum((y - intercept - slope * x) ** 2)
    ss_tot = sum((y - y_mean) ** 2)
    return Fit(float(slope), float(intercept), float(ss_res / n), float(1 - ss_res / ss_tot))


@st.composite
def generate_samples(draw):
    """Return x and y as multiples of 1/8, so that adding a large integer offset is exact."""
    coordinates = st.integers(-8000, 8000).map(lambda numerator: numerator / 8)
    points = draw(st.lists(st.tuples(coordinates, coordinates), min_size=2, max_size=30))
    x, y = np.array(points).T
    assume(np.ptp(x) > 1 and np.ptp(y) > 1)
    return x, y


@given(generate_samples())
def test_fit_matches_exact_arithmetic(sample):
    expected_fit = compute_exact_fit(*sample)
    assert fit_line(*sample) == match_digits(expected_fit, digits=11, absolute_tolerance=1e-9)


@given(generate_samples(), st.integers(-(10**12), 10**12), st.integers(-400, 400), st.randoms())
def test_fit_is_consistent_under_offset_scaling_and_permutation(sample, offset, exponent, rng):
    x, y = sample
    fit = fit_line(x, y)
    assert fit_line(x + offset, y - offset).slope == fit.slope
    assert fit_line(x * 2.0**exponent, y).slope == fit.slope / 2.0**exponent
    assert fit_line(x, y * 2.0**exponent).r_squared == fit.r_squared
    permutation = rng.sample(range(len(x)), len(x))
    assert fit_line(x[permutation], y[permutation]) == match_digits(
        fit, digits=11, absolute_tolerance=1e-9
    )


def test_mse_is_accurate_when_r_squared_is_near_one():
    rng = np.random.RandomState(0)
    x = rng.uniform(0, 1000, 36).round(1)
    y = (1.002 * x - 0.3 + rng.normal(0, 0.9, 36)).round(1)
    actual_fit, expected_fit = fit_line(x, y), compute_exact_fit(x, y)
    assert actual_fit.slope == match_digits(expected_fit.slope)
    assert actual_fit.r_squared == match_digits(expected_fit.r_squared)
    assert actual_fit.mse == match_digits(expected_fit.mse, digits=12)


@pytest.mark.parametrize("scale, offset", [(1, 1e15), (1e-170, 0), (1e170, 0)])
def test_fit_is_accurate_for_extreme_x(scale, offset):
    x = scale * np.array([0.0, 1, 3, 4, 8, 9, 11, 12, 17, 22]) + offset
    assert fit_line(x, LAB_01_Y) == match_digits(compute_exact_fit(x, LAB_01_Y))


def test_fit_matches_nist_certified_values_for_norris():
    x, y = np.array([NORRIS_X.split(), NORRIS_Y.split()], dtype=float)
    fit = fit_line(x, y)
    assert fit.slope == match_digits(1.00211681802045, digits=14)
    assert fit.intercept == match_digits(-0.262323073774029, digits=12.5)
    assert fit.r_squared == match_digits(0.999993745883712, digits=14.5)
    assert len(x) * fit.mse == match_digits(26.6173985294224, digits=13)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_slope_outside_float_range_is_rejected(scale):
    with pytest.raises(ValueError, match="slope of y on x is outside the range of a float"):
        fit_line(np.multiply(LAB_01_X, scale), np.divide(LAB_01_Y, scale))


def test_overflowing_deviations_are_rejected():
    with pytest.raises(ValueError, match="overflow a float"):
        fit_line([-1e308, 1e308], [1, 2])


def test_mse_and_variance_above_float_range_are_infinite():
    assert mse([1e200], [0]) == math.inf
    assert variance([-1e200, 1e200]) == math.inf


def test_large_offset_in_x_causes_no_cancellation():
    assert fit_line(1e9 + np.arange(3), [0, 2, 4]).slope == 2


def test_r_squared_does_not_underflow():
    y, y_pred = np.array([[1, 3, 5], [2, 3, 4]]) * 1e-170
    assert r_squared(y, y_pred) == match_digits(0.75)


def test_variance_of_constant_values_is_exactly_zero():
    assert variance([0.1] * 3) == 0
