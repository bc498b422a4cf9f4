"""Stage 4: select the rows that are measurements.

A filter is a function from one Selection to the next. An `exclude_` filter removes rows, and
records the reason. A `reject_` filter raises a TableError that names the argument to add. To add,
replace or remove a rule, edit STRUCTURE_FILTERS or VALUE_FILTERS. Each filter receives the
exclusions of the preceding filters.
"""

from collections.abc import Callable

from helpers.data.columns import Table
from helpers.data.filters.headings import reject_index_column, reject_numeric_headings
from helpers.data.filters.sentinels import reject_sentinel_values
from helpers.data.filters.summary_rows import exclude_summary_rows
from helpers.data.filters.text_rows import exclude_trailing_text, exclude_units_row
from helpers.data.filters.totals import reject_totals
from helpers.data.filters.values import (
    exclude_missing_values,
    reject_empty_selection,
    reject_invalid_rows,
)
from helpers.data.options import ReadOptions
from helpers.data.selection import Selection, select_requested_rows

type Filter = Callable[[Selection], Selection]

# The structure filters infer which rows form the table, so the `rows` argument disables them.
STRUCTURE_FILTERS: tuple[Filter, ...] = (
    exclude_units_row,
    exclude_trailing_text,
    exclude_summary_rows,
    reject_index_column,
    reject_numeric_headings,
    reject_totals,
)
VALUE_FILTERS: tuple[Filter, ...] = (
    reject_invalid_rows,
    reject_sentinel_values,
    exclude_missing_values,
    reject_empty_selection,
)


def apply_filters(table: Table, options: ReadOptions) -> Selection:
    """Return the rows of `table` that are measurements, or raise a TableError."""
    filters = VALUE_FILTERS if options.row_ranges else STRUCTURE_FILTERS + VALUE_FILTERS
    selection = select_requested_rows(table, options)
    for apply_filter in filters:
        selection = apply_filter(selection)
    return selection
