"""Filters for rows of text directly above and below the data."""

import re
from collections.abc import Sequence

import numpy as np

from helpers.data.cells import is_data_like
from helpers.data.columns import Table
from helpers.data.selection import Exclusion, ExclusionReason, Selection

_SAMPLE_ROW_COUNT = 30
_LETTER_PATTERN = re.compile(r"[^\W\d]")


def exclude_units_row(selection: Selection) -> Selection:
    """Exclude the first row if its x and y cells are units, such as `m/s` and `10^3 kg`."""
    table = selection.table
    cell_rows = sample_first_rows(table)
    if cell_rows and _is_text_row(table, 0) and _are_units(table.header.select_cells(cell_rows[0])):
        return selection.exclude_rows(Exclusion(ExclusionReason.UNITS, [0]))
    return selection


def exclude_trailing_text(selection: Selection) -> Selection:
    """Exclude the rows of text after the last data row, such as a source note."""
    table = selection.table
    row_count = len(table.row_numbers)
    row_indices = [
        index
        for index in range(row_count - count_trailing_rows(table), row_count)
        if _is_text_row(table, index) and table.row_numbers[index] not in table.ragged_cell_counts
    ]
    return selection.exclude_rows(Exclusion(ExclusionReason.TRAILING_TEXT, row_indices))


def count_trailing_rows(table: Table) -> int:
    """Return the number of rows at the end of `table` in which neither x nor y is data-like."""
    row_count = 0
    for row in reversed(table.last_rows[1:]):
        if any(map(is_data_like, table.header.select_cells(row.cells))):
            break
        row_count += 1
    return row_count


def sample_first_rows(table: Table) -> list[list[str]]:
    """Return the cells of the first rows of `table`, without the comments."""
    rows = table.first_rows[:_SAMPLE_ROW_COUNT]
    return [row.cells for row in rows if not table.header.is_comment(row.cells)]


def _is_text_row(table: Table, row_index: int) -> bool:
    """Return whether the row at `row_index` has an invalid cell and no number."""
    values = table.values[:, row_index]
    return bool(np.isinf(values).any() and not np.isfinite(values).any())


def _are_units(cells: Sequence[str]) -> bool:
    """Return whether `cells` are units, such as `m/s` and `10^3 kg`, rather than measurements.

    The cells `4 km` and `2 m` are measurements.
    """
    data_like_cells = [cell for cell in cells if is_data_like(cell)]
    return len(data_like_cells) < len(cells) and all(map(_LETTER_PATTERN.search, data_like_cells))
