"""Data and comparisons for the tests of the formulas."""

import pytest

LAB_01_X = list(range(10))
LAB_01_Y = [1, 3, 2, 5, 7, 8, 8, 9, 10, 12]


def match_digits(expected, digits=14, absolute_tolerance=0.0):
    """Return a `pytest.approx` that matches `expected` to `digits` significant digits."""
    return pytest.approx(expected, rel=10.0**-digits, abs=absolute_tolerance)
