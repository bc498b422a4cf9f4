"""Filters for invalid and missing values."""

from collections.abc import Sequence

import numpy as np

from helpers.data import messages
from helpers.data.errors import EmptyTableError, InvalidCellError, RaggedRowError, TableError
from helpers.data.selection import Exclusion, ExclusionReason, Selection
from helpers.inputs import Array

_MAX_SUGGESTED_EXCLUSIONS = 20


def reject_invalid_rows(selection: Selection) -> Selection:
    """Raise RaggedRowError or InvalidCellError for the first selected row that has no value."""
    table = selection.table
    invalid_indices = np.flatnonzero(selection.mask & np.isinf(table.values).any(axis=0))
    if len(invalid_indices) == 0:
        return selection

    row_number = int(table.row_numbers[invalid_indices[0]])
    error_type: type[TableError]
    if row_number in table.ragged_cell_counts:
        error_type, message = RaggedRowError, messages.format_ragged_row(table, row_number)
    else:
        error_type, message = InvalidCellError, messages.format_invalid_cell(table, row_number)
    if len(invalid_indices) <= min(_MAX_SUGGESTED_EXCLUSIONS, selection.mask.sum() / 2):
        message += f" {messages.format_exclusion_advice(selection, invalid_indices)}"
    raise error_type(message)


def exclude_missing_values(selection: Selection) -> Selection:
    """Exclude the rows in which x or y is missing, or is a value of the `missing` argument."""
    values = replace_sentinels(selection.table.values, selection.options.sentinel_values)
    row_indices = np.flatnonzero(selection.mask & np.isnan(values).any(axis=0))
    return selection.exclude_rows(Exclusion(ExclusionReason.MISSING_VALUE, row_indices))


def reject_empty_selection(selection: Selection) -> Selection:
    """Raise EmptyTableError if no row is selected."""
    if not selection.mask.any():
        raise EmptyTableError("no row has a number in both columns.")
    return selection


def replace_sentinels(values: Array, sentinel_values: Sequence[float]) -> Array:
    """Return `values` with NaN in place of each of `sentinel_values`."""
    if not sentinel_values:
        return values
    return np.where(np.isin(values, sentinel_values), np.nan, values)
