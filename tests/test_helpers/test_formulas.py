"""The results of the formulas on ordinary data."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy.stats import linregress

import helpers
from helpers import (
    Fit,
    covariance,
    fit_line,
    fit_lines,
    mean,
    mse,
    predict,
    r_squared,
    residuals,
    variance,
)
from helpers.formulas import standard_errors
from support.formulas import LAB_01_X, LAB_01_Y, match_digits

CONTAINER_FACTORIES = {
    "list": list,
    "tuple": tuple,
    "array": np.array,
    # The index differs between x and y, so pairing by label would give wrong results.
    "reindexed Series": lambda values: pd.Series(values, index=np.arange(10)[::-1] + values[1]),
    "nullable Series": lambda values: pd.Series(values, dtype="Int64"),
    "float32 array": lambda values: np.array(values, dtype=np.float32),
    "column": lambda values: np.array(values)[:, np.newaxis],
    "masked array": np.ma.array,
    "Fractions": lambda values: [Fraction(value) for value in values],
    "Decimals": lambda values: [Decimal(value) for value in values],
}


@pytest.mark.parametrize("container_name", CONTAINER_FACTORIES)
def test_formulas_reproduce_lab_01_results_from_any_container(container_name):
    create_container = CONTAINER_FACTORIES[container_name]
    x, y = create_container(LAB_01_X), create_container(LAB_01_Y)
    fit = fit_line(x, y)
    assert fit == match_digits((193 / 165, 68 / 55, 464 / 825, 37249 / 39105))
    assert {type(value) for value in fit} == {float}
    assert (mean(y), variance(x), covariance(x, y)) == match_digits((6.5, 8.25, 9.65))
    y_pred = predict(x, slope=fit.slope, intercept=fit.intercept)
    assert (mse(y, y_pred), r_squared(y, y_pred)) == match_digits((fit.mse, fit.r_squared))
    assert residuals(y, y_pred)[0] == match_digits(1 - 68 / 55)


def test_formulas_accept_documented_keywords():
    x, y = [0, 0, 2, 2], [0, 2, 4, 6]
    y_pred = predict(x=x, slope=2, intercept=1)
    assert fit_line(x=x, y=y) == Fit(slope=2, intercept=1, mse=1, r_squared=0.8)
    assert fit_lines(x=x, ys=[y]).slope.tolist() == [2]
    assert standard_errors(x=x, ys=[y]).tolist() == match_digits([0.5**0.5])
    assert (mean(values=y), variance(values=y), covariance(x=x, y=y)) == (3, 5, 2)
    assert residuals(y=y, y_pred=y_pred).tolist() == [-1, 1, -1, 1]
    assert (mse(y=y, y_pred=y_pred), r_squared(y=y, y_pred=y_pred)) == (1, 0.8)


def test_package_exports_only_documented_formulas():
    """An exercise with `may_use=FORMULAS` allows every name in `helpers.__all__`."""
    expected_names = (
        "Fit covariance fit_line fit_lines mean mse predict r_squared residuals variance"
    )
    assert sorted(helpers.__all__) == expected_names.split()


def test_r_squared_is_nan_for_constant_y():
    fit = fit_line([1, 2, 4], [0.1, 0.1, 0.1])
    assert (fit.slope, fit.intercept, fit.mse) == (0, 0.1, 0)
    assert math.isnan(fit.r_squared)
    assert math.isnan(r_squared([0.1] * 3, [0.1, 0.2, 0.3]))


def test_r_squared_requires_two_values():
    with pytest.raises(ValueError, match="y has only 1 value"):
        r_squared([1], [1])


@pytest.mark.parametrize("is_x_shared", [True, False])
def test_fit_lines_matches_fit_line_and_preserves_arguments(is_x_shared):
    xs, ys = np.random.RandomState(0).normal(size=(2, 4, 7))
    ys[1] = 0.1
    ys[2] *= 1e-170
    xs[3] *= 1e170
    if is_x_shared:
        xs[:] = xs[0]
    original_arguments = xs.copy(), ys.copy()

    fits = fit_lines(xs[0] if is_x_shared else xs, ys)

    expected_fits = [fit_line(x, y) for x, y in zip(xs, ys, strict=True)]
    np.testing.assert_allclose(np.transpose(fits), expected_fits, rtol=1e-13)
    np.testing.assert_array_equal((xs, ys), original_arguments)


def test_predict_returns_float_for_scalar_x():
    y_pred = predict(2, slope=3, intercept=1)
    assert y_pred == 7
    assert type(y_pred) is float


def test_predict_rejects_positional_coefficients():
    with pytest.raises(TypeError):
        predict([1], 3, 1)


@pytest.mark.parametrize("is_x_shared", [True, False])
@pytest.mark.parametrize("n", [3, 10, 50])
def test_standard_errors_match_scipy(n, is_x_shared):
    xs, ys = np.random.default_rng(n).normal(5, 2, (2, 4, n))
    if is_x_shared:
        xs[:] = xs[0]
    expected_standard_errors = [linregress(x, y).stderr for x, y in zip(xs, ys, strict=True)]
    actual_standard_errors = standard_errors(xs[0] if is_x_shared else xs, ys)
    assert actual_standard_errors.tolist() == match_digits(expected_standard_errors, digits=10)


def test_standard_errors_require_three_points():
    with pytest.raises(ValueError, match=r"ys has shape \(1, 2\).*at least 3 columns"):
        standard_errors([0, 1], [[1, 2]])
