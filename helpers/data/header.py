"""Stage 2: find the header row, and the positions of the x and y columns."""

import re
import statistics
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from helpers.data.cells import COMMENT_PREFIXES, is_data_like, is_missing, is_number
from helpers.data.dialect import WHITESPACE_DELIMITER, Dialect
from helpers.data.errors import ColumnSelectionError, EmptyTableError
from helpers.data.options import ColumnSelector, ReadOptions
from helpers.data.rows import Row

_MAX_HEADER_ROWS = 2  # a row of names and a row of units
_SAMPLE_ROW_COUNT = 50
_MAX_LISTED_NAMES = 100


@dataclass(frozen=True)
class Header:
    """The column names of a table, and the positions of x and y."""

    row_number: int  # the number of the row after which the data start
    column_names: list[str]  # empty strings if the file has no header
    positions: tuple[int, int]

    def select_cells(self, cells: list[str]) -> tuple[str, str]:
        """Return the x and y cells of `cells`, with an empty string for an absent cell."""
        x_position, y_position = self.positions
        return (
            cells[x_position] if x_position < len(cells) else "",
            cells[y_position] if y_position < len(cells) else "",
        )

    def is_comment(self, cells: list[str]) -> bool:
        """Return whether `cells` start with # or %, and are not a data row like `# 7, 4.5, 2`."""
        if not cells[0].startswith(COMMENT_PREFIXES):
            return False
        if len(cells) != len(self.column_names) or not any(
            map(is_number, self.select_cells(cells))
        ):
            return True
        return _is_text_comment(cells) and len(cells[0]) > 1


def find_header(rows: list[Row], dialect: Dialect, options: ReadOptions) -> Header:
    """Return the header among `rows`, which are the first non-empty rows of a table."""
    if not rows:
        raise EmptyTableError("the file is empty.")
    header_row = _find_header_row(rows, dialect, options)
    row_number, column_names = header_row.number, header_row.cells
    if options.row_ranges and not any(column_names):
        row_number = min(row_number, options.first_row_number - 1)

    x_position, y_position = (
        _resolve_position(column_names, selector) for selector in options.column_selectors
    )
    data_rows = [row for row in rows if row.number > row_number]
    if _has_unnamed_row_names(data_rows, len(column_names), dialect):
        return Header(row_number, ["", *column_names], (x_position + 1, y_position + 1))
    return Header(row_number, column_names, (x_position, y_position))


def _find_header_row(rows: list[Row], dialect: Dialect, options: ReadOptions) -> Row:
    """Return the row of `rows` with the column names in `options`, or else infer the header."""
    selectors = options.column_selectors
    requested_names = [
        _normalise_name(selector) for selector in selectors if isinstance(selector, str)
    ]
    positions = [selector for selector in selectors if not isinstance(selector, str)]
    if not requested_names:
        earliest_row_number = options.first_row_number - _MAX_HEADER_ROWS
        nearby_rows = [row for row in rows if row.number >= earliest_row_number]
        return _infer_header_row(nearby_rows or rows, dialect, positions)

    # A row with only one of `requested_names` lets the error message list the available columns.
    for required_names in [requested_names, *([name] for name in requested_names)]:
        if header_row := _find_row_with_names(rows, set(required_names), dialect):
            return header_row
    return _infer_header_row(rows, dialect, positions)


def _find_row_with_names(rows: list[Row], required_names: set[str], dialect: Dialect) -> Row | None:
    """Return the first non-comment row of `rows` that has all `required_names`, or None.

    If only comments above the data have all `required_names`, return the last such comment.
    """
    header_row = None
    for row in rows:
        for cells in _list_interpretations(row.cells, dialect):
            if len(cells) > 1 and required_names <= set(map(_normalise_name, cells)):
                header_row = Row(row.number, cells)
        if header_row is None or _has_comment_prefix(row.cells):
            continue
        if header_row.number == row.number or any(map(is_number, row.cells)):
            break
    return header_row


def _infer_header_row(rows: list[Row], dialect: Dialect, positions: Sequence[int]) -> Row:
    """Return the header of `rows`, inferred from where the data start.

    `positions` holds the `x` and `y` arguments that are integers.
    """
    table_rows = _remove_comments(rows)
    data_row_index = _find_data_row_index(table_rows, positions)
    data_row = table_rows[data_row_index]
    if _count_data_cells(data_row.cells, positions) == 0:
        return data_row
    # Column names were requested, and `town, 2019, 2020` is the best row to list as available.
    if not positions and data_row_index == 0 and not is_number(data_row.cells[0]):
        return data_row

    while data_row_index > 0 and _is_incomplete_data_row(
        table_rows[data_row_index - 1].cells, positions
    ):
        data_row_index -= 1
    return _find_names_above_data(
        rows, table_rows[data_row_index], len(data_row.cells), dialect, positions
    )


def _remove_comments(rows: list[Row]) -> list[Row]:
    """Return `rows` without the comments, or `rows` unchanged if every row is a comment."""
    cell_counts = [len(row.cells) for row in rows if not _is_text_comment(row.cells)]
    typical_cell_count = statistics.mode(cell_counts[-_SAMPLE_ROW_COUNT:] or [0])

    def is_comment(cells: list[str]) -> bool:
        return _is_text_comment(cells) or (
            _has_comment_prefix(cells) and len(cells) != typical_cell_count
        )

    return [row for row in rows if not is_comment(row.cells)] or rows


def _find_data_row_index(rows: list[Row], positions: Sequence[int]) -> int:
    """Return the index of the first of `rows` with two data-like cells at `positions`.

    The fallback is the first row with one data-like cell, and then index 0.
    """
    for index, row in enumerate(rows):
        if _count_data_cells(row.cells, positions) >= 2:
            return index
    for index, row in enumerate(rows[:_SAMPLE_ROW_COUNT]):
        if _count_data_cells(row.cells, positions) == 1:
            return index
    return 0


def _is_incomplete_data_row(cells: list[str], positions: Sequence[int]) -> bool:
    """Return whether `cells` at `positions` include a data-like cell, or are all missing."""
    selected_cells = _select_cells(cells, positions)
    if len(selected_cells) < 2:
        return False
    return any(map(is_data_like, selected_cells)) or all(map(is_missing, selected_cells))


def _find_names_above_data(
    rows: list[Row], data_row: Row, column_count: int, dialect: Dialect, positions: Sequence[int]
) -> Row:
    """Return the row of column names that precedes `data_row` in `rows`, skipping a units row.

    If there is no such row, return a row of `column_count` empty names.
    """
    header_row = Row(data_row.number - 1, [""] * column_count)
    preceding_rows = rows[: rows.index(data_row)]
    for row in reversed(preceding_rows[-_MAX_HEADER_ROWS:]):
        column_names = _list_interpretations(row.cells, dialect)[-1]
        has_names, is_comment = any(header_row.cells), _has_comment_prefix(row.cells)
        # `header_row` is a units row only if `row`, which precedes it, is a complete header.
        if has_names and (
            is_comment
            or _is_title(row, header_row, data_row, dialect)
            or not all(_select_cells(column_names, positions))
        ):
            break
        omits_row_names = (
            not is_comment and not has_names and len(column_names) == column_count - 1 > 1
        )
        has_extra_names = (
            len(column_names) > column_count and dialect.delimiter != WHITESPACE_DELIMITER
        )
        if len(column_names) == column_count or omits_row_names or has_extra_names:
            header_row = Row(row.number, column_names)
    return header_row


def _is_title(row: Row, header_row: Row, data_row: Row, dialect: Dialect) -> bool:
    """Return whether `row` is a title above `header_row`.

    A title is further from `header_row` than `data_row` is, or has a space after a delimiter while
    `header_row` has none.
    """
    if header_row.number - row.number > data_row.number - header_row.number:
        return True
    is_row_spaced = dialect.has_space_after_delimiter(row.number)
    return is_row_spaced and not dialect.has_space_after_delimiter(header_row.number)


def _has_unnamed_row_names(data_rows: list[Row], name_count: int, dialect: Dialect) -> bool:
    """Return whether each of `data_rows` starts with a unique extra cell, such as R's row name."""
    cell_rows = [row.cells for row in data_rows if not _has_comment_prefix(row.cells)]
    row_names = {cells[0] for cells in cell_rows if len(cells) == name_count + 1 and cells[-1]}
    if not cell_rows or len(row_names) != len(cell_rows):
        return False
    # With a comma as delimiter, the extra cell may be the integer part of a number such as 1,5.
    are_row_numbers = dialect.delimiter != "," and all(map(str.isdigit, row_names))
    return are_row_numbers or not any(map(is_number, row_names))


def _resolve_position(column_names: list[str], selector: ColumnSelector) -> int:
    """Return the position of `selector` in `column_names`, or raise ColumnSelectionError."""
    if isinstance(selector, str):
        return _find_name_position(column_names, selector)
    if not 0 <= selector < len(column_names):
        raise ColumnSelectionError(
            f"there is no column {selector}. Positions range from 0 to {len(column_names) - 1}. "
            f'To select a column by name, pass a string, as in "{selector}".'
        )
    return selector


def _find_name_position(column_names: list[str], requested_name: str) -> int:
    """Return the position of `requested_name` in `column_names`, preferring an exact match."""
    normalised_name = _normalise_name(requested_name)
    matching_positions = [
        position
        for position, name in enumerate(column_names)
        if _normalise_name(name) == normalised_name
    ]
    matching_positions = [
        position for position in matching_positions if column_names[position] == requested_name
    ] or matching_positions
    if len(matching_positions) > 1:
        raise ColumnSelectionError(
            f"columns {matching_positions} are all named {requested_name!r}. "
            "Pass a position instead."
        )
    if matching_positions:
        return matching_positions[0]
    listed_names = ", ".join(repr(name) for name in column_names[:_MAX_LISTED_NAMES] if name)
    advice = f"The columns are: {listed_names}." if listed_names else "Pass positions: x=0, y=1."
    raise ColumnSelectionError(f"there is no column {requested_name!r}. {advice}")


def _select_cells(cells: list[str], positions: Sequence[int]) -> list[str]:
    """Return the `cells` at `positions`, or all `cells` if there are fewer than two positions."""
    if len(positions) < 2:
        return cells
    return [cells[position] for position in positions if 0 <= position < len(cells)]


def _count_data_cells(cells: list[str], positions: Sequence[int]) -> int:
    return sum(map(is_data_like, _select_cells(cells, positions)))


def _has_comment_prefix(cells: list[str]) -> bool:
    return cells[0].startswith(COMMENT_PREFIXES)


def _is_text_comment(cells: list[str]) -> bool:
    """Return whether `cells[0]` is a comment prefix followed by prose or only by punctuation."""
    return _has_comment_prefix(cells) and bool(re.match(r"\s+\D|\W*$", cells[0][1:]))


def _list_interpretations(cells: list[str], dialect: Dialect) -> list[list[str]]:
    """Return `cells`, followed by a copy without the comment prefix if `cells[0]` has a prefix.

    A leading # or % may be part of the first name, or may start a comment that holds the names.
    """
    first_name = cells[0].lstrip("".join(COMMENT_PREFIXES) + " ")
    if not first_name:
        return [cells, cells[1:]] if dialect.delimiter == WHITESPACE_DELIMITER else [cells]
    if first_name != cells[0]:
        return [cells, [first_name, *cells[1:]]]
    return [cells]


def _normalise_name(name: str) -> str:
    """Return `name` without differences in Unicode form, letter case or whitespace."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
