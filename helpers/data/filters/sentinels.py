"""The filter for sentinel values, such as -999, which represent a missing value."""

import re

import numpy as np
from numpy.typing import NDArray

from helpers.data import messages
from helpers.data.errors import SentinelValueError
from helpers.data.filters.values import replace_sentinels
from helpers.data.selection import Selection
from helpers.inputs import Array

# Conventional sentinels: -9, -9.9, 99, -999, 99.99, 998, 777, -8888 and the like.
_CONVENTIONAL_SENTINEL_PATTERN = re.compile(r"-9(\.9+)?|-?99+(\.9+|[5-8])?|-?([78])\3\3+")
_LARGE_SENTINEL_MAGNITUDE = 99
_EXTREME_VALUE_COUNT = 3  # distinct values that are tested at each end of a column
_NEIGHBOUR_COUNT = 10  # distinct values from which the typical spacing is estimated
_TRIMMING_DIVISOR = 20  # The spread omits 1/20 of the distinct values at each end.
_SENTINEL_SPACING_FACTOR = 10
_LARGE_SENTINEL_SPACING_FACTOR = 2


def reject_sentinel_values(selection: Selection) -> Selection:
    """Raise SentinelValueError if x or y may hold a sentinel that `missing` does not list."""
    if not selection.options.should_detect_sentinels:
        return selection
    values = replace_sentinels(selection.table.values, selection.options.sentinel_values)
    sentinels = [
        (variable_index, sentinel)
        for variable_index, column in enumerate(values)
        for sentinel in _find_sentinels(column[selection.mask & np.isfinite(column)])
    ]
    if sentinels:
        raise SentinelValueError(messages.format_sentinel_values(selection, sentinels))
    return selection


def _find_sentinels(column: Array) -> list[float]:
    """Return the conventional or repeated values that are far from the rest of `column`."""
    if not _has_candidate_sentinel(column):
        return []
    distinct_values, occurrence_counts = np.unique(column, return_counts=True)
    indices = range(len(distinct_values))
    extreme_indices = sorted({*indices[:_EXTREME_VALUE_COUNT], *indices[-_EXTREME_VALUE_COUNT:]})
    conventional_indices = [
        index for index in extreme_indices if _is_conventional_sentinel(distinct_values[index])
    ]
    unconventional_indices = [
        index for index in extreme_indices if index not in conventional_indices
    ]
    # Large sentinels are omitted from every comparison, so that one does not mask another.
    large_sentinel_indices = [
        index
        for index in conventional_indices
        if abs(distinct_values[index]) >= _LARGE_SENTINEL_MAGNITUDE
    ]

    sentinels = []
    for index in sorted(
        {*conventional_indices, *unconventional_indices[:1], *unconventional_indices[-1:]}
    ):
        other_values = np.delete(distinct_values, [index, *large_sentinel_indices])
        if _is_sentinel(
            float(distinct_values[index]),
            occurrence_counts[index],
            other_values,
            np.delete(occurrence_counts, index),
        ):
            sentinels.append(float(distinct_values[index]))
    return sentinels


def _has_candidate_sentinel(column: Array) -> bool:
    """Return whether the minimum or the maximum of `column` is conventional or repeated."""
    if len(column) == 0:
        return False
    return any(
        _is_conventional_sentinel(value) or np.count_nonzero(column == value) > 1
        for value in (column.min(), column.max())
    )


def _is_sentinel(
    value: float, occurrence_count: int, other_values: Array, other_counts: NDArray[np.intp]
) -> bool:
    """Return whether `value`, which occurs `occurrence_count` times, is probably not a measurement.

    `other_values` holds the column's other distinct values, in increasing order.
    """
    is_conventional = _is_conventional_sentinel(value)
    min_other_value_count = 2 if is_conventional else 3
    if value == 0 or len(other_values) < min_other_value_count:
        return False
    if not is_conventional and not _is_unusually_frequent(
        value, occurrence_count, other_values, other_counts
    ):
        return False
    distance = max(other_values[0] - value, value - other_values[-1])
    return distance > _compute_distance_threshold(value, occurrence_count, other_values)


def _is_conventional_sentinel(value: float) -> bool:
    return _CONVENTIONAL_SENTINEL_PATTERN.fullmatch(f"{value:.10g}") is not None


def _is_unusually_frequent(
    value: float, occurrence_count: int, other_values: Array, other_counts: NDArray[np.intp]
) -> bool:
    """Return whether `value` is a repeated negative minimum, or the most frequent value."""
    if value < min(0, other_values[0]):
        return occurrence_count > 1
    # The levels of an experimental factor also repeat, but equally often.
    return occurrence_count > max(2, int(other_counts.max()))


def _compute_distance_threshold(value: float, occurrence_count: int, other_values: Array) -> float:
    """Return the distance from `other_values` beyond which `value` is a sentinel.

    The threshold is twice the spread of `other_values`. It is lower if `value` is a repeated or
    negative conventional sentinel, or is the only negative value.
    """
    trimmed_count = len(other_values) // _TRIMMING_DIVISOR
    spread = other_values[-1 - trimmed_count] - other_values[trimmed_count]
    if value < other_values[0]:
        neighbours = other_values[:_NEIGHBOUR_COUNT]
    else:
        neighbours = other_values[-_NEIGHBOUR_COUNT:]
    spacing = float(np.median(np.diff(neighbours)))

    threshold = 2 * spread
    if _is_conventional_sentinel(value) and (occurrence_count > 1 or value < 0):
        threshold = min(spread, max(spread / 4, _SENTINEL_SPACING_FACTOR * spacing))
    is_only_negative_value = value < 0 <= other_values[0]
    if is_only_negative_value:
        is_large = abs(value) >= _LARGE_SENTINEL_MAGNITUDE
        spacing_factor = _LARGE_SENTINEL_SPACING_FACTOR if is_large else _SENTINEL_SPACING_FACTOR
        threshold = min(threshold, spacing_factor * spacing)
    return threshold
