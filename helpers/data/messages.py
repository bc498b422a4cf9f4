"""Format the report that `read_xy` prints, and the error messages of the filters."""

from collections.abc import Sequence

import numpy as np

from helpers.data.columns import Table
from helpers.data.number_format import (
    IMPLIED_DECIMAL_MARKS,
    NumberFormat,
    ParseFailure,
    ParseFailureKind,
)
from helpers.data.selection import Exclusion, ExclusionReason, RowIndices, Selection, Statistic
from helpers.inputs import Array

_MAX_LISTED_ROWS = 5


def format_report(selection: Selection, values: Array) -> str:
    """Return one line with the row count, the ranges of `values` and the excluded rows."""
    table = selection.table
    x_range, y_range = (_format_range(table, index, values[index]) for index in (0, 1))
    exclusion_descriptions = [
        _format_exclusion(table, exclusion) for exclusion in selection.exclusions
    ]
    if selection.options.row_ranges:
        exclusion_descriptions.insert(0, "the rows outside rows=")
    first_row_number = int(table.row_numbers[0])
    comment_count = sum(row_number > first_row_number for row_number in table.comment_row_numbers)
    if comment_count:
        exclusion_descriptions.append(
            "1 comment" if comment_count == 1 else f"{comment_count} comments"
        )
    return (
        f"Read {values.shape[1]} rows: {x_range}, and {y_range}. "
        f"Left out {'; '.join(exclusion_descriptions) or 'nothing'}."
    )


def format_possible_summary(
    selection: Selection, row_indices: RowIndices, statistics: Sequence[Statistic]
) -> str:
    """Return the error message for rows at `row_indices` that may hold summary `statistics`."""
    return _format_ambiguous_rows(selection, row_indices, _describe_summary(statistics))


def format_possible_headings(selection: Selection, row_indices: RowIndices) -> str:
    """Return the error message for a first row, at `row_indices`, that may hold headings."""
    return _format_ambiguous_rows(selection, row_indices, "numeric headings, such as years")


def format_possible_totals(selection: Selection, row_indices: RowIndices) -> str:
    """Return the error message for rows at `row_indices` that equal the sum of other rows."""
    return _format_ambiguous_rows(selection, row_indices, "a total, equal to the sum of other rows")


def format_index_column(selection: Selection) -> str:
    """Return the error message for a column of `selection` that may hold only row numbers."""
    x_name, y_name = selection.table.header.column_names[1:3]
    return (
        "column 0 has no heading, and may contain only row numbers. Select the columns by name, "
        f"as in x={x_name!r}, y={y_name!r}. "
        f"To use column 0, pass {_format_rows_argument(selection, [])}."
    )


def format_ragged_row(table: Table, row_number: int) -> str:
    """Return the message for the ragged row `row_number`."""
    return (
        f"row {row_number} has {table.ragged_cell_counts[row_number]} cells but the table has "
        f"{len(table.header.column_names)} columns. Check for a delimiter inside a name or a "
        "number, and for an omitted value."
    )


def format_invalid_cell(table: Table, row_number: int) -> str:
    """Return the message for the first invalid cell in row `row_number`."""
    variable_index, cell_text = table.invalid_cells[row_number]
    position = table.header.positions[variable_index]
    column_name = table.header.column_names[position]
    number_format = table.number_formats[variable_index]
    failure = number_format.parse_cell(cell_text)
    assert isinstance(failure, ParseFailure)
    return (
        f"row {row_number}, column {repr(column_name) if column_name else position}: "
        f"{cell_text!r} {_describe_parse_failure(failure, cell_text, number_format)}"
    )


def format_exclusion_advice(selection: Selection, row_indices: RowIndices) -> str:
    """Return a sentence with the `rows` argument that excludes the rows at `row_indices`."""
    return (
        f"To exclude {_format_row_numbers(selection.table, row_indices)}, "
        f"pass {_format_rows_argument(selection, row_indices)}."
    )


def format_sentinel_values(selection: Selection, sentinels: Sequence[tuple[int, float]]) -> str:
    """Return the message for `sentinels`, which are pairs of a variable index and a value."""
    occurrences = [_describe_occurrences(selection, *sentinel) for sentinel in sentinels]
    sentinel_values = {*selection.options.sentinel_values, *(value for _, value in sentinels)}
    missing_argument = ", ".join(
        repr(value).removesuffix(".0") for value in sorted(sentinel_values)
    )
    if len(sentinel_values) > 1:
        missing_argument = f"[{missing_argument}]"
    return (
        f"{'; '.join(occurrences)}. That is far from the other values. If it represents a missing "
        f"value, pass missing={missing_argument}. If it is a measurement, pass missing=[]."
    )


def _describe_occurrences(selection: Selection, variable_index: int, value: float) -> str:
    table = selection.table
    row_indices = np.flatnonzero(selection.mask & (table.values[variable_index] == value))
    frequency = "once" if len(row_indices) == 1 else f"{len(row_indices)} times"
    return (
        f"{_format_column_name(table, variable_index)} has {value:.10g} {frequency}, "
        f"first in {_format_row_numbers(table, row_indices[:1])}"
    )


def _describe_parse_failure(
    failure: ParseFailure, cell_text: str, number_format: NumberFormat
) -> str:
    separator = failure.separator
    implied_mark = IMPLIED_DECIMAL_MARKS.get(separator, ".")
    match failure.kind:
        case ParseFailureKind.NOT_A_NUMBER:
            return (
                f"is not a number. If it marks a missing value, pass missing={cell_text.strip()!r}."
            )
        case ParseFailureKind.DATE_OR_TIME:
            return "is a date or time. Convert it to a number, such as days since the first date."
        case ParseFailureKind.DIFFERENT_SYMBOL:
            symbol_description = (
                f"the symbol {number_format.symbol}" if number_format.symbol else "no symbol"
            )
            return (
                f"does not match the other numbers in the column, which have {symbol_description}."
            )
        case ParseFailureKind.AMBIGUOUS_SEPARATOR:
            return (
                f'is ambiguous. If "{separator}" is the decimal mark, pass decimal="{separator}". '
                f'If it is a thousands separator, pass decimal="{implied_mark}".'
            )
        case ParseFailureKind.UNEXPECTED_THOUSANDS_SEPARATOR:
            return f'appears to have thousands separators. If so, pass decimal="{implied_mark}".'
        case ParseFailureKind.OVERFLOW:
            return "is too large for a float."


def _format_exclusion(table: Table, exclusion: Exclusion) -> str:
    match exclusion.reason:
        case ExclusionReason.UNITS:
            reason = "units, or other text"
        case ExclusionReason.TRAILING_TEXT:
            reason = "text under the table"
        case ExclusionReason.SUMMARY:
            reason = _describe_summary(exclusion.statistics)
        case ExclusionReason.MISSING_VALUE:
            reason = "a value is missing"
    return f"{_format_row_numbers(table, exclusion.row_indices)} ({reason})"


def _describe_summary(statistics: Sequence[Statistic]) -> str:
    statistic_names = _join_words(statistics) if statistics else "sum or mean"
    return f"the {statistic_names} of the rows above"


def _format_ambiguous_rows(selection: Selection, row_indices: RowIndices, description: str) -> str:
    return (
        f"{_format_row_numbers(selection.table, row_indices)} may be {description}. "
        f"If so, pass {_format_rows_argument(selection, row_indices)}. "
        f"If not, pass {_format_rows_argument(selection, [])}."
    )


def _format_rows_argument(selection: Selection, excluded_indices: RowIndices) -> str:
    row_ranges = selection.compute_row_ranges(excluded_indices)
    return f"rows={row_ranges[0] if len(row_ranges) == 1 else row_ranges}"


def _format_range(table: Table, variable_index: int, values: Array) -> str:
    column_name = _format_column_name(table, variable_index)
    symbol = table.number_formats[variable_index].symbol
    return f"{column_name} from {values.min():.10g} to {values.max():.10g} {symbol}".strip()


def _format_column_name(table: Table, variable_index: int) -> str:
    position = table.header.positions[variable_index]
    column_name = table.header.column_names[position]
    return repr(column_name) if column_name else f"column {position}"


def _format_row_numbers(table: Table, row_indices: RowIndices) -> str:
    if len(row_indices) > _MAX_LISTED_ROWS:
        return f"{len(row_indices)} rows, from row {table.row_numbers[row_indices[0]]}"
    noun = "row" if len(row_indices) == 1 else "rows"
    return (
        f"{noun} {_join_words([str(row_number) for row_number in table.row_numbers[row_indices]])}"
    )


def _join_words(words: Sequence[str]) -> str:
    """Return the non-empty sequence `words` in the form "a, b and c"."""
    if len(words) == 1:
        return words[0]
    return f"{', '.join(words[:-1])} and {words[-1]}"
