"""The filter for totals and subtotals anywhere in a table."""

import math

import numpy as np
from numpy.typing import NDArray

from helpers.data import messages
from helpers.data.errors import AmbiguousRowError
from helpers.data.filters.summary_statistics import RELATIVE_TOLERANCE
from helpers.data.selection import Selection
from helpers.inputs import Array

_MIN_ROW_COUNT = 5
_MIN_TERM_COUNT = 3
_MAX_TOTAL_COUNT = 50
_MAX_CANDIDATE_COUNT = 9  # the rows tested in each search for a grand total or a subtotal


def reject_totals(selection: Selection) -> Selection:
    """Raise AmbiguousRowError if a row equals the sum of other rows in both x and y."""
    if total_indices := _find_totals(selection.extract_values()):
        row_indices = np.flatnonzero(selection.mask)[total_indices]
        raise AmbiguousRowError(messages.format_possible_totals(selection, row_indices))
    return selection


def _find_totals(values: Array) -> list[int]:
    """Return the indices of the totals in `values`, which has the shape (2, row count)."""
    if values.shape[1] < _MIN_ROW_COUNT:
        return []
    x, y = np.where(np.isfinite(values), values, 0)
    total_indices: list[int] = []
    start_index = 0
    while len(total_indices) < _MAX_TOTAL_COUNT:
        index = _find_grand_total(x, y, start_index)
        if index is None:
            index = _find_subtotal(x, y, start_index)
        if index is None:
            break
        total_indices.append(index)
        start_index = index + 1
    return total_indices


def _find_grand_total(x: Array, y: Array, start_index: int) -> int | None:
    """Return the first index from `start_index` whose row is the sum of all other rows."""
    for index in start_index + _find_half_sums(x[start_index:], x.sum()):
        if _is_total(y, index, y):
            return int(index)
    return None


def _find_subtotal(x: Array, y: Array, start_index: int) -> int | None:
    """Return the first index whose `x` and `y` sum the preceding rows from `start_index`."""
    for index in start_index + _find_half_sums(x[start_index:], x[start_index:].cumsum()):
        term_count = index - start_index
        if term_count >= _MIN_TERM_COUNT and _is_total(y, index, y[start_index : index + 1]):
            return int(index)
    return None


def _find_half_sums(values: Array, sums: Array | float) -> NDArray[np.intp]:
    """Return the first indices at which `values` is half of `sums`.

    A total is half of any sum that includes both the total and its terms.
    """
    is_half = abs(2 * values - sums) < RELATIVE_TOLERANCE * abs(values)
    return np.flatnonzero(is_half)[:_MAX_CANDIDATE_COUNT]


def _is_total(column: Array, index: int, group_values: Array) -> bool:
    """Return whether `column[index]` is the sum of the other elements of `group_values`."""
    next_value = column[index + 1] if index + 1 < len(column) else 0
    # The 3 in 0, 1, 2, 3, 4 is a sum by coincidence, and is smaller than the next value.
    return bool(
        abs(column[index]) > abs(next_value)
        and np.count_nonzero(group_values) > _MIN_TERM_COUNT
        and math.isclose(2 * column[index], group_values.sum())
    )
