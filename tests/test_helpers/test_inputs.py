"""The formulas convert valid arguments to floats, and name an invalid argument in the error."""

import numpy as np
import pytest

from helpers import fit_line, fit_lines, mean, mse, predict

NANOSECOND_TIMESTAMPS = 1_700_000_000_000_000_000 + 1000 * np.arange(3)


@pytest.mark.parametrize(
    "x, y, message_pattern",
    [
        ([0.1, 0.1, 0.1], [1, 2, 3], "x is constant; "),
        ([1, 2, 3, 4], [1, 2, 3], "x has 4 values but y has 3"),
        ([1, 2, 3, 4], [1], "x has 4 values but y has 1"),
        (NANOSECOND_TIMESTAMPS, [0, 1, 2], r"x contains the integer 1.700e\+18.*x - x\[0\]"),
        (-NANOSECOND_TIMESTAMPS, [0, 1, 2], r"x contains the integer -1.700e\+18"),
        ([10**400, 1, 2], [0, 1, 2], r"x contains the integer 1.000e\+400"),
        ([1, 2, 3], np.ma.masked_less([2, -999, 6], 0), r"y\[1\] is masked"),
        ([1, 2, 3], [1, 2, np.nan], r"y\[2\] is nan; y must contain only finite values"),
        ([np.inf, 2, 3], [1, 2, 3], r"x\[0\] is inf"),
        ([], [], "x is empty"),
        ([1], [1], "x has only 1 value"),
        (1, 2, "x is the single number 1.0"),
        ([[1, 2], [3, 4]], [1, 2], r"x has shape \(2, 2\)"),
        ([[1, 2], [3]], [1, 2], "x has rows of different lengths"),
    ],
)
def test_fit_line_raises_value_error_for_invalid_values(x, y, message_pattern):
    with pytest.raises(ValueError, match=message_pattern):
        fit_line(x, y)


@pytest.mark.parametrize(
    "x, y, message_pattern",
    [
        (NANOSECOND_TIMESTAMPS.astype("datetime64[ns]"), [0, 1, 2], "x contains dates"),
        ([1, "2", 3], [1, 2, 3], r"x\[1\] is '2', of type str"),
        ([1, 2, 3], [1, None, 3], r"y\[1\] is None"),
        ([1, 2, 3], [1j, 2, 3], r"y\[0\] is 1j"),
        ({1, 2, 3}, [1, 2, 3], "x is .*, of type set"),
    ],
)
def test_fit_line_raises_type_error_for_non_numeric_values(x, y, message_pattern):
    with pytest.raises(TypeError, match=message_pattern):
        fit_line(x, y)


@pytest.mark.parametrize(
    "x, ys, message_pattern",
    [
        ([[1, 2], [3, 3]], [[1, 2], [3, 4]], "x is constant in row 1"),
        ([1, 2, 3], [[1, 2], [3, 4]], r"x has shape \(3,\).*x must have 2 values"),
        ([1, 2], [1, 2], r"ys has shape \(2,\).*one row for each sample"),
        ([1, 2], [[1, 2], [np.nan, 4]], r"ys\[1\]\[0\] is nan"),
    ],
)
def test_fit_lines_error_names_row_or_shape(x, ys, message_pattern):
    with pytest.raises(ValueError, match=message_pattern):
        fit_lines(x, ys)


def test_predict_rejects_sequence_as_slope():
    with pytest.raises(ValueError, match=r"slope has shape \(2,\); it must be a single number"):
        predict([1, 2], slope=[1, 2], intercept=0)


def test_integer_limit_is_inclusive():
    assert mean([2**53]) == 2**53
    with pytest.raises(ValueError, match="values contains the integer"):
        mean([2**53 + 1])


def test_column_is_flattened_instead_of_broadcast():
    assert mse([[1], [2]], [1, 3]) == 0.5


def test_unsigned_integers_do_not_wrap_around():
    assert mse(np.uint8([0]), np.uint8([16])) == 256
