"""The properties that each case generator guarantees for every seed."""

import numpy as np
import pytest

from helpers import fit_line, r_squared
from helpers.checks import cases

CASE_SIZES = range(4, 25)  # docs/adding-a-lab.md specifies this range of case sizes
SEEDS = range(20)


def generate_case_per_seed(generator, *arguments):
    return [generator(np.random.default_rng(seed), *arguments) for seed in SEEDS]


def get_expected_signs(n):
    """Return the signs of the intercept and the slope in a case of size `n`."""
    return [(1, 1), (-1, -1), (-1, 1), (1, -1)][n % 4]


def test_smallest_values_are_distinct_positive_integers():
    for (x,) in generate_case_per_seed(cases.values, 4):
        assert len(set(x)) == 4
        assert set(x) <= set(range(1, 14))
        assert x.mean() not in x


@pytest.mark.parametrize("n", CASE_SIZES[1:])
def test_larger_values_include_duplicate_zero_and_both_signs(n):
    for (x,) in generate_case_per_seed(cases.values, n):
        assert len(x) == n
        assert len(set(x)) < n
        assert set(np.sign(x)) == {-1, 0, 1}
        assert not np.signbit(x[x == 0]).any()
        assert any(x != x.round())
        assert (x.mean() < 0) == (n % 3 == 0)
        assert abs(x - x.mean()).min() > cases.MIN_DEVIATION


def test_small_scale_case_has_variance_below_one():
    for (x,) in generate_case_per_seed(cases.values, cases.SMALL_SCALE_CASE_SIZE):
        assert x.var() < 1


@pytest.mark.parametrize("n", CASE_SIZES)
def test_size_determines_signs_of_line_and_of_fit(n):
    for x, y, intercept, slope in generate_case_per_seed(cases.points_and_line, n):
        fit = fit_line(x, y)
        assert (np.sign(intercept), np.sign(slope)) == get_expected_signs(n)
        assert (np.sign(fit.intercept), np.sign(fit.slope)) == get_expected_signs(n)
        assert 0.3 < fit.r_squared < 0.97


def test_large_points_case_contains_origin():
    for x, y in generate_case_per_seed(cases.points, cases.MIN_ORIGIN_CASE_SIZE):
        assert any((x == 0) & (y == 0))


@pytest.mark.parametrize("n", CASE_SIZES)
def test_predictions_are_biased_and_have_negative_r_squared_for_odd_size(n):
    for y, y_pred in generate_case_per_seed(cases.predictions, n):
        assert (r_squared(y, y_pred) < 0) == (n % 2 == 1)
        assert abs(np.mean(y - y_pred)) > 0.01


@pytest.mark.parametrize("n, is_integer", [(4, True), (5, False), (24, False)])
def test_number_is_in_range_and_integer_only_for_smallest_size(n, is_integer):
    for value in generate_case_per_seed(cases.number, n, -2, 3):
        assert -2 <= value < 3
        assert value.is_integer() == is_integer


@pytest.mark.parametrize(
    "x, expected_indices",
    [
        ([1, 2, 3, 4], {0, 1, 2, 3}),
        ([1, 2, 2, 3, 4], {0}),
        ([1, 2, 3, 2, 4, 5], {1, 3}),
        ([1, 2, 2, 3, 4, 5, 6, 7, 8], {8}),
    ],
)
def test_position_selects_first_last_or_duplicate(x, expected_indices):
    assert set(generate_case_per_seed(cases.position, np.array(x))) == expected_indices
