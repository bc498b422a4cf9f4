"""Filters for numbers that label the table: a column of row numbers, or numeric headings."""

import re

import numpy as np
from numpy.typing import NDArray

from helpers.data import messages
from helpers.data.errors import AmbiguousRowError, IndexColumnError
from helpers.data.filters.labels import NUMBER_TOKEN, compute_cell_pattern
from helpers.data.filters.text_rows import sample_first_rows
from helpers.data.selection import Selection
from helpers.inputs import Array

_SAMPLE_ROW_COUNT = 300
_MIN_COMPLETE_ROWS = 3
_MIN_YEAR, _MAX_YEAR = 1800, 2100
# An integer is atypical if more than this proportion of its column is non-integer.
_MIN_NON_INTEGER_PROPORTION = 0.75
_MAX_FIRST_COLUMN_PATTERNS = 2
_PROGRESSION_LENGTH = 4


def reject_index_column(selection: Selection) -> Selection:
    """Raise IndexColumnError if x or y is the unnamed index column that R and pandas write."""
    header = selection.table.header
    is_only_first_unnamed = not header.column_names[0] and all(header.column_names[1:])
    if 0 not in header.positions or len(header.column_names) < 3 or not is_only_first_unnamed:
        return selection
    column = selection.table.values[header.positions.index(0), selection.mask]
    if np.isfinite(column).all() and _is_integer(column).all() and (column >= 0).all():
        raise IndexColumnError(messages.format_index_column(selection))
    return selection


def reject_numeric_headings(selection: Selection) -> Selection:
    """Raise AmbiguousRowError if the first row may hold column names such as 2019 and 2020."""
    row_indices = np.flatnonzero(selection.mask)[:_SAMPLE_ROW_COUNT]
    if _has_numeric_headings(selection, selection.table.values[:, row_indices]):
        raise AmbiguousRowError(messages.format_possible_headings(selection, row_indices[:1]))
    return selection


def _has_numeric_headings(selection: Selection, values: Array) -> bool:
    """Return whether the first row of `values` differs from the remaining rows as headings do."""
    is_complete = np.isfinite(values).all(axis=0)
    if is_complete.sum() < _MIN_COMPLETE_ROWS or not is_complete[0]:
        return False
    first_values, remaining_values = values[:, 0], values[:, is_complete][:, 1:]
    is_outlier = _is_outlier(first_values, remaining_values)

    has_text_above = any(selection.table.header.column_names) or not selection.mask[0]
    if has_text_above:  # Text above the first row is more likely a header than a title.
        return _are_years(first_values) and bool(is_outlier.all())
    is_atypical = is_outlier | _is_integer_among_fractions(first_values, remaining_values)
    cell_rows = sample_first_rows(selection.table)
    return (
        _are_years(first_values)
        or bool(is_atypical.all())
        or _has_atypical_first_cell(cell_rows)
        or _has_progression_in_first_row(cell_rows)
    )


def _is_outlier(first_values: Array, remaining_values: Array) -> NDArray[np.bool_]:
    """Return, for x and y, whether `first_values` is an outlier of `remaining_values`.

    An outlier's distance from `remaining_values` exceeds the range of `remaining_values`.
    """
    distances = np.maximum(
        remaining_values.min(axis=1) - first_values, first_values - remaining_values.max(axis=1)
    )
    return distances > np.ptp(remaining_values, axis=1)


def _is_integer_among_fractions(first_values: Array, remaining_values: Array) -> NDArray[np.bool_]:
    """Return, for x and y, whether `first_values` are integers among non-integer values.

    `first_values` must be distinct, and `remaining_values` must be mostly non-integer.
    """
    non_integer_proportions = (~_is_integer(remaining_values)).mean(axis=1)
    return _are_distinct_integers(first_values) & (
        non_integer_proportions > _MIN_NON_INTEGER_PROPORTION
    )


def _are_years(values: Array) -> bool:
    is_in_range = (values >= _MIN_YEAR) & (values <= _MAX_YEAR)
    return _are_distinct_integers(values) and bool(is_in_range.all())


def _are_distinct_integers(values: Array) -> bool:
    return bool(_is_integer(values).all() and values[0] != values[1])


def _is_integer(values: Array) -> NDArray[np.bool_]:
    return values % 1 == 0


def _has_atypical_first_cell(cell_rows: list[list[str]]) -> bool:
    """Return whether `cell_rows[0][0]` is non-numeric, and differs from a uniform first column."""
    if not cell_rows:
        return False
    first_pattern, *remaining_patterns = (compute_cell_pattern(cells[0]) for cells in cell_rows)
    return (
        first_pattern != NUMBER_TOKEN
        and first_pattern not in remaining_patterns
        and len(set(remaining_patterns)) <= _MAX_FIRST_COLUMN_PATTERNS
    )


def _has_progression_in_first_row(cell_rows: list[list[str]]) -> bool:
    """Return whether `cell_rows[0]`, unlike `cell_rows[1]`, ends in numbers such as 1, 2, 3, 4."""
    if len(cell_rows) < 2:
        return False
    return _ends_in_progression(cell_rows[0]) and not _ends_in_progression(cell_rows[1])


def _ends_in_progression(cells: list[str]) -> bool:
    """Return whether `cells` end in an increasing arithmetic progression."""
    last_cells = cells[-_PROGRESSION_LENGTH:]
    numbers = [float(cell) for cell in last_cells if re.fullmatch(r"\d+\.?\d*", cell)]
    if len(numbers) < _PROGRESSION_LENGTH:
        return False
    differences = np.diff(numbers)
    return bool(differences[0] > 0 and np.allclose(differences, differences[0]))
