"""Read two numeric columns from a text table or a workbook."""

import os
from collections.abc import Sequence
from pathlib import Path

from helpers.data.columns import parse_columns
from helpers.data.errors import TableError
from helpers.data.filters import apply_filters
from helpers.data.header import find_header
from helpers.data.messages import format_report
from helpers.data.options import ColumnSelector, ReadOptions, RowRange, parse_options
from helpers.data.rows import open_table
from helpers.data.selection import Selection
from helpers.inputs import Array


def read_xy(
    path: str | os.PathLike[str],
    x: ColumnSelector = 0,
    y: ColumnSelector = 1,
    *,
    rows: RowRange | range | Sequence[RowRange] | None = None,
    missing: float | str | Sequence[float | str] | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> tuple[Array, Array]:
    """Return the columns `x` and `y` of the text table or workbook at `path`, as arrays.

    `x` and `y` are column names, or positions from 0. One printed line reports the rows that were
    read and excluded. An ambiguous table raises a ValueError that names the argument to add:

    rows     the first and last row to read, numbered as in a spreadsheet, or a list of such pairs
    missing  the value that marks a missing value, such as -999, or a list; [] if there is none
    decimal  the decimal mark, "." or ","
    sheet    the name of a sheet
    """
    options = parse_options(x, y, rows=rows, missing=missing, decimal=decimal, sheet=sheet)
    try:
        selection = _run_pipeline(Path(path).expanduser(), options)
    except TableError as error:
        raise type(error)(f"{Path(path).name}: {error}") from None
    values = selection.extract_values()
    print(format_report(selection, values))
    return values[0], values[1]


def _run_pipeline(path: Path, options: ReadOptions) -> Selection:
    reader = open_table(path, options)
    first_rows = reader.read_first_rows(options.first_row_number)
    header = find_header(first_rows, reader.dialect, options)
    table = parse_columns(reader, first_rows, header, options)
    return apply_filters(table, options)
