"""The input and output of each filter: the selected rows, and the reason for each exclusion."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from typing import Self

import numpy as np
from numpy.typing import NDArray

from helpers.data.columns import Table
from helpers.data.options import ReadOptions, RowRange
from helpers.inputs import Array

type RowIndices = list[int] | NDArray[np.intp]


class Statistic(StrEnum):
    """A statistic that a summary row may hold. Of several matches, the first is reported."""

    SUM = "sum"
    MEAN = "mean"
    COUNT = "count"
    STANDARD_DEVIATION = "standard deviation"
    VARIANCE = "variance"
    STANDARD_ERROR = "standard error"
    QUARTILE = "quartile"
    MINIMUM = "minimum"
    MAXIMUM = "maximum"
    MEDIAN = "median"
    RANGE = "range"


class ExclusionReason(Enum):
    """Why rows are not measurements."""

    UNITS = auto()
    TRAILING_TEXT = auto()
    SUMMARY = auto()
    MISSING_VALUE = auto()


@dataclass(frozen=True)
class Exclusion:
    """Rows that one filter excluded."""

    reason: ExclusionReason
    row_indices: RowIndices
    statistics: Sequence[Statistic] = ()  # set only if `reason` is SUMMARY


@dataclass(frozen=True)
class Selection:
    """The rows of `table` that the filters have not excluded so far."""

    table: Table
    options: ReadOptions
    mask: NDArray[np.bool_]  # True for each selected row
    exclusions: tuple[Exclusion, ...] = ()

    def exclude_rows(self, exclusion: Exclusion) -> Self:
        """Return a selection without the rows of `exclusion`."""
        if len(exclusion.row_indices) == 0:
            return self
        mask = self.mask.copy()
        mask[exclusion.row_indices] = False
        return replace(self, mask=mask, exclusions=(*self.exclusions, exclusion))

    def extract_values(self) -> Array:
        """Return x and y of the selected rows, with shape (2, selected row count)."""
        return np.compress(self.mask, self.table.values, axis=1)

    def compute_row_ranges(self, excluded_indices: RowIndices) -> list[RowRange]:
        """Return the ranges of row numbers that are selected and not at `excluded_indices`."""
        mask = self.mask.copy()
        mask[excluded_indices] = False
        boundary_indices = np.flatnonzero(np.diff(mask, prepend=False, append=False))
        first_row_numbers = self.table.row_numbers[boundary_indices[0::2]].tolist()
        last_row_numbers = self.table.row_numbers[boundary_indices[1::2] - 1].tolist()
        return list(zip(first_row_numbers, last_row_numbers, strict=True))


def select_requested_rows(table: Table, options: ReadOptions) -> Selection:
    """Return the rows of `table` in `options.row_ranges`, or all rows if there are no ranges."""
    if not options.row_ranges:
        return Selection(table, options, np.ones(len(table.row_numbers), bool))
    mask = np.zeros(len(table.row_numbers), bool)
    for first_row_number, last_row_number in options.row_ranges:
        mask |= (first_row_number <= table.row_numbers) & (table.row_numbers <= last_row_number)
    return Selection(table, options, mask)
