"""The fast path of stage 3: parse many plain decimal numbers at once with NumPy.

This module makes `read_xy` about twice as fast on 100,000 rows as `cells.astype(float)`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from helpers.data.blocks import ByteArray, CellArray
from helpers.data.limits import MAX_CELL_BYTES
from helpers.inputs import Array

# The number of decimal digits that each type represents exactly.
_UINT32_DIGITS = 9
_FLOAT64_DIGITS = 15
_LONG_DOUBLE_DIGITS = 19 if np.finfo(np.longdouble).nmant > 60 else _FLOAT64_DIGITS

_MAX_DECIMAL_LENGTH = _LONG_DOUBLE_DIGITS + len("-.")
_POWERS_OF_TEN = np.cumprod([1, *[10] * MAX_CELL_BYTES], dtype=np.longdouble)


def parse_plain_decimals(
    cells: CellArray, decimal_mark: str | None
) -> tuple[Array, NDArray[np.bool_]]:
    """Return the values of `cells`, and a mask of the cells that were parsed.

    A plain decimal, such as -12.5, has digits, an optional minus sign and at most one
    `decimal_mark`. A parsed value equals `float(cell)`. Values outside the mask are undefined.
    """
    lengths = np.strings.str_len(cells)
    width = min(int(lengths.max(initial=1)), _MAX_DECIMAL_LENGTH)
    # The layout is characters[offset, cell_index], so that each operation reads contiguous memory.
    characters = cells[:, None].view(np.uint8)[:, :width].T.copy()
    digits = characters - np.uint8(ord("0"))
    is_digit = digits < 10
    is_decimal_mark = characters == ord(decimal_mark) if decimal_mark else np.zeros_like(is_digit)
    is_negative = characters[0] == ord("-")

    digit_counts, mark_counts = is_digit.sum(0, np.uint8), is_decimal_mark.sum(0, np.uint8)
    has_only_valid_characters = digit_counts + mark_counts + is_negative == lengths
    is_parsed = has_only_valid_characters & (mark_counts <= 1) & (digit_counts > 0)

    end_offsets = np.arange(1, width + 1, dtype=np.uint8)[:, None]
    mark_end_offsets = _apply_mask(end_offsets, is_decimal_mark).sum(0, np.uint8)
    decimal_places = np.where(is_parsed & (mark_counts > 0), lengths - mark_end_offsets, 0)

    max_digit_count = int(digit_counts.max(initial=0))
    significands = _combine_digits(digits, is_digit, max_digit_count)
    if max_digit_count <= _FLOAT64_DIGITS:
        # The significand and the power of ten are exact, so the quotient is rounded only once.
        values = significands / _POWERS_OF_TEN.astype(float)[decimal_places]
    else:
        values, is_rounding_tie = _divide_as_long_double(significands, decimal_places)
        is_parsed &= (digit_counts <= _LONG_DOUBLE_DIGITS) & ~is_rounding_tie
    return np.where(is_negative, -values, values), is_parsed


def _combine_digits(
    digits: ByteArray, is_digit: NDArray[np.bool_], max_digit_count: int
) -> NDArray[Any]:
    """Return the integer that each cell's `digits` form, skipping the other characters."""
    integer_type = np.uint32 if max_digit_count <= _UINT32_DIGITS else np.uint64
    integers: NDArray[Any] = np.zeros(digits.shape[1], integer_type)
    factors = _apply_mask(np.uint8(9), is_digit) + np.uint8(1)  # 10 for a digit, otherwise 1
    for factor, digit in zip(factors, _apply_mask(digits, is_digit), strict=True):
        integers *= factor
        integers += digit
    return integers


def _divide_as_long_double(
    significands: NDArray[Any], decimal_places: NDArray[Any]
) -> tuple[Array, NDArray[np.bool_]]:
    """Return significands / 10**decimal_places, and a mask of possible double-rounding errors."""
    quotients = significands / _POWERS_OF_TEN[decimal_places]
    values = quotients.astype(float)
    rounding_errors = abs((quotients - values).astype(float))
    return values, 2 * rounding_errors == np.spacing(values)


def _apply_mask(values: ByteArray | np.uint8, mask: NDArray[np.bool_]) -> ByteArray:
    """Return the result of `np.where(mask, values, 0)`, computed faster without branching."""
    return np.multiply(values, mask)
