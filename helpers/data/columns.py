"""Stage 3: convert the x and y cells below the header to numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from helpers.data.blocks import CellArray
from helpers.data.cells import is_number
from helpers.data.dialect import WHITESPACE_DELIMITER
from helpers.data.header import Header
from helpers.data.limits import MAX_CELL_BYTES
from helpers.data.number_format import NumberFormat, find_decimal_marks, infer_number_format
from helpers.data.options import ReadOptions
from helpers.data.rows import LAST_ROW_COUNT, Block, Row, RowReader
from helpers.inputs import Array


class InvalidCell(NamedTuple):
    """A cell that holds neither a number nor a missing value."""

    variable_index: int  # 0 for x, 1 for y
    text: str


@dataclass(frozen=True)
class Table:
    """The x and y values of every row below the header, except comments and empty rows.

    A *row number* is a line number in the file. A *row index* is an index into `row_numbers`.
    """

    header: Header
    number_formats: Sequence[NumberFormat]  # the formats of the x and y columns
    row_numbers: NDArray[np.intp]
    values: Array  # shape (2, row count); NaN if missing, infinity if invalid or in a ragged row
    invalid_cells: dict[int, InvalidCell]  # each row's first invalid cell, by row number
    ragged_cell_counts: dict[int, int]  # each ragged row's cell count, by row number
    comment_row_numbers: list[int]
    first_rows: list[Row]  # the first rows with every column, including comment rows
    last_rows: list[Row]  # the last data rows with every column


@dataclass(frozen=True)
class _ParsedBatch:
    """The fields of a Table, for one batch of rows."""

    row_numbers: NDArray[np.intp]
    values: Array
    invalid_cells: dict[int, InvalidCell]
    ragged_cell_counts: dict[int, int] = field(default_factory=dict)
    comment_row_numbers: list[int] = field(default_factory=list)
    last_rows: list[Row] | None = None  # None for a Block, which has only the x and y cells


def parse_columns(
    reader: RowReader, first_rows: list[Row], header: Header, options: ReadOptions
) -> Table:
    """Return the Table of `first_rows` and of the rows that remain in `reader`."""
    first_data_row_number = max(header.row_number + 1, options.first_row_number)
    data_rows = [row for row in first_rows if row.number >= first_data_row_number]
    delimiter = reader.dialect.delimiter
    number_formats = _infer_number_formats(data_rows, header, delimiter, options)

    parsed_batches = []
    remaining_batches = reader.read_remaining_batches(len(header.column_names), header.positions)
    for batch in chain([data_rows], remaining_batches):
        if isinstance(batch, Block):
            parsed_batches.append(_parse_block(batch, number_formats))
        else:
            parsed_batches.append(_parse_rows(batch, header, delimiter, number_formats))
    return _merge_batches(parsed_batches, header, number_formats, data_rows)


def _infer_number_formats(
    rows: list[Row], header: Header, delimiter: str, options: ReadOptions
) -> list[NumberFormat]:
    """Return the formats of x and y, inferred from `rows`."""
    cell_rows = [row.cells for row in rows if not header.is_comment(row.cells)]
    cell_pairs = [header.select_cells(cells) for cells in cell_rows]
    # With a comma as delimiter, a comma in another column is weak evidence for x and y.
    detected_decimal_marks = find_decimal_marks(
        chain(*(cell_pairs if delimiter == "," else cell_rows))
    )
    x_cells, y_cells = [pair[0] for pair in cell_pairs], [pair[1] for pair in cell_pairs]
    return [
        infer_number_format(cells, detected_decimal_marks, delimiter, options)
        for cells in (x_cells, y_cells)
    ]


def _parse_block(block: Block, number_formats: Sequence[NumberFormat]) -> _ParsedBatch:
    row_numbers = np.arange(block.first_row_number, block.first_row_number + len(block.columns[0]))
    values, invalid_cells = _parse_cells(block.columns, row_numbers, number_formats)
    return _ParsedBatch(row_numbers, values, invalid_cells)


def _parse_rows(
    rows: list[Row], header: Header, delimiter: str, number_formats: Sequence[NumberFormat]
) -> _ParsedBatch:
    data_rows, comment_row_numbers, ragged_cell_counts = [], [], {}
    for row in rows:
        if not any(row.cells):
            continue
        if header.is_comment(row.cells):
            comment_row_numbers.append(row.number)
            continue
        data_rows.append(row)
        if _is_ragged(row.cells, len(header.column_names), delimiter):
            ragged_cell_counts[row.number] = len(row.cells)

    row_numbers = np.array([row.number for row in data_rows], np.intp)
    columns = _encode_columns(data_rows, header)
    values, invalid_cells = _parse_cells(columns, row_numbers, number_formats)
    values[:, np.isin(row_numbers, list(ragged_cell_counts))] = np.inf
    return _ParsedBatch(
        row_numbers,
        values,
        invalid_cells,
        ragged_cell_counts,
        comment_row_numbers,
        last_rows=data_rows[-LAST_ROW_COUNT:],
    )


def _is_ragged(cells: list[str], column_count: int, delimiter: str) -> bool:
    """Return whether `cells` include a number, and may be misaligned with the header."""
    if len(cells) == column_count:
        return False
    # With spaces as delimiters, an empty cell shifts the later cells to the left.
    is_misaligned = delimiter == WHITESPACE_DELIMITER or any(cells[column_count:])
    return is_misaligned and any(map(is_number, cells))


def _encode_columns(rows: list[Row], header: Header) -> list[CellArray]:
    """Return the x and y cells of `rows`, in the representation of a Block."""
    cells = [cell.encode() for row in rows for cell in header.select_cells(row.cells)]
    return list(np.array(cells, f"S{MAX_CELL_BYTES}").reshape(-1, 2).T)


def _parse_cells(
    columns: list[CellArray], row_numbers: NDArray[np.intp], number_formats: Sequence[NumberFormat]
) -> tuple[Array, dict[int, InvalidCell]]:
    """Return the values of the x and y `columns`, and the first invalid cell of each row."""
    parsed_columns = []
    invalid_cells: dict[int, InvalidCell] = {}
    for variable_index, cells in enumerate(columns):
        values = number_formats[variable_index].parse_column(cells)
        parsed_columns.append(values)
        for index in np.flatnonzero(np.isinf(values)):
            invalid_cell = InvalidCell(variable_index, cells[index].decode(errors="replace"))
            invalid_cells.setdefault(int(row_numbers[index]), invalid_cell)
    return np.array(parsed_columns), invalid_cells


def _merge_batches(
    batches: list[_ParsedBatch],
    header: Header,
    number_formats: Sequence[NumberFormat],
    first_rows: list[Row],
) -> Table:
    invalid_cells: dict[int, InvalidCell] = {}
    ragged_cell_counts: dict[int, int] = {}
    comment_row_numbers: list[int] = []
    last_rows: list[Row] = []
    for batch in batches:
        invalid_cells |= batch.invalid_cells
        ragged_cell_counts |= batch.ragged_cell_counts
        comment_row_numbers += batch.comment_row_numbers
        # `last_rows` must be consecutive, so the rows before a Block are discarded.
        last_rows = [] if batch.last_rows is None else last_rows + batch.last_rows
    return Table(
        header=header,
        number_formats=number_formats,
        row_numbers=np.hstack([batch.row_numbers for batch in batches]),
        values=np.hstack([batch.values for batch in batches]),
        invalid_cells=invalid_cells,
        ragged_cell_counts=ragged_cell_counts,
        comment_row_numbers=comment_row_numbers,
        first_rows=first_rows,
        last_rows=last_rows[-LAST_ROW_COUNT:],
    )
