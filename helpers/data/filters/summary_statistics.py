"""Compute a column's statistics, and find the statistics that a row's values equal."""

import math
import re
from collections.abc import Sequence

import numpy as np

from helpers.data.filters.labels import LabelKind
from helpers.data.selection import Statistic
from helpers.inputs import Array

# A statistic may occur several times, as the population and the sample variance do.
type ColumnStatistics = list[tuple[Statistic, float]]

# A measurement often equals an order statistic, so such a match is weak evidence of a summary.
ORDER_STATISTICS = frozenset(
    {Statistic.QUARTILE, Statistic.MINIMUM, Statistic.MAXIMUM, Statistic.MEDIAN, Statistic.RANGE}
)

RELATIVE_TOLERANCE = 1e-9
_ROUNDING_TOLERANCE = 0.51  # in units of the last digit
_LABELLED_SUM_TOLERANCE = 0.002  # a relative tolerance that allows for rounded terms in a sum
_MAX_SHORT_COLUMN_LENGTH = 9

# The significant digits that x and y need in total for a rounded value to count as a match.
# Fewer digits match by coincidence.
_MIN_DIGITS_FOR_ROUNDING = {LabelKind.ORDINARY: 6, LabelKind.NEW_NAME: 4, LabelKind.DISTINCT: 0}


def compute_statistics(sorted_values: Array, label_kind: LabelKind) -> ColumnStatistics:
    """Return the statistics of `sorted_values` that a row with `label_kind` may hold."""
    value_count = len(sorted_values)
    if value_count < 2 or sorted_values[0] == sorted_values[-1]:
        return []
    minimum, maximum = sorted_values[0], sorted_values[-1]
    total = sorted_values.sum()
    statistics: ColumnStatistics = [
        (Statistic.MEAN, total / value_count),
        (Statistic.COUNT, value_count),
        (Statistic.MINIMUM, minimum),
        (Statistic.MAXIMUM, maximum),
        (Statistic.RANGE, maximum - minimum),
        (Statistic.MEDIAN, _compute_quantile(sorted_values, 0.5)),
        (Statistic.QUARTILE, _compute_quantile(sorted_values, 0.25)),
        (Statistic.QUARTILE, _compute_quantile(sorted_values, 0.75)),
    ]
    # The 3 in 0, 1, 2, 3 equals the sum of the values before it by coincidence.
    is_sum_trivial = (
        value_count <= _MAX_SHORT_COLUMN_LENGTH and np.count_nonzero(sorted_values) <= 2
    )
    if label_kind is not LabelKind.ORDINARY or not is_sum_trivial:
        statistics.append((Statistic.SUM, total))

    population_variance = sorted_values.var()
    for variance in (population_variance, population_variance * (value_count / (value_count - 1))):
        statistics += [
            (Statistic.VARIANCE, variance),
            (Statistic.STANDARD_DEVIATION, variance**0.5),
            (Statistic.STANDARD_ERROR, (variance / value_count) ** 0.5),
        ]
    return statistics


def match_statistics(
    values: Array,
    cells: Sequence[str],
    column_statistics: Sequence[ColumnStatistics],
    label_kind: LabelKind,
) -> list[set[Statistic]]:
    """Return, for each finite element of `values`, the `column_statistics` that it equals.

    `values` holds a row's x and y. `cells` holds their text, which determines their precision.
    """
    digit_counts = [_count_significant_digits(cell) for cell in cells]
    allows_rounding = sum(digit_counts) >= _MIN_DIGITS_FOR_ROUNDING[label_kind]
    matches = []
    for value, digit_count, statistics in zip(values, digit_counts, column_statistics, strict=True):
        if not np.isfinite(value):
            continue
        tolerance = RELATIVE_TOLERANCE * abs(value)
        if allows_rounding:
            tolerance = max(tolerance, _compute_rounding_tolerance(value, digit_count))
        matches.append(_match_value(value, statistics, tolerance, label_kind))
    return matches


def _match_value(
    value: float, statistics: ColumnStatistics, tolerance: float, label_kind: LabelKind
) -> set[Statistic]:
    sum_tolerance = tolerance
    if label_kind is not LabelKind.ORDINARY:
        sum_tolerance = max(tolerance, _LABELLED_SUM_TOLERANCE * abs(value))
    return {
        statistic
        for statistic, expected in statistics
        if abs(expected - value) <= (sum_tolerance if statistic is Statistic.SUM else tolerance)
    }


def _compute_quantile(sorted_values: Array, probability: float) -> float:
    """Return the quantile of `sorted_values` at `probability`, by linear interpolation."""
    rank = probability * (len(sorted_values) - 1)
    lower_value, upper_value = sorted_values[math.floor(rank)], sorted_values[math.ceil(rank)]
    return lower_value + (upper_value - lower_value) * (rank % 1)


def _count_significant_digits(cell: str) -> int:
    significand_digits = re.sub(r"[eE].*|\D", "", cell)
    return len(significand_digits.lstrip("0"))


def _compute_rounding_tolerance(value: float, digit_count: int) -> float:
    """Return the largest error from rounding to `value` with `digit_count` significant digits."""
    leading_exponent = np.floor(np.log10(abs(value) or 1))
    return _ROUNDING_TOLERANCE * 10 ** (leading_exponent + 1 - max(digit_count, 1))
