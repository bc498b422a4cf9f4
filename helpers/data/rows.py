"""Stage 1: split a text file or a workbook into numbered rows of text."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from helpers.data.blocks import CellArray, split_regular_lines
from helpers.data.cells import COMMENT_PREFIXES, contains_digit
from helpers.data.decoding import decode_text
from helpers.data.dialect import WHITESPACE_DELIMITER, Dialect, detect_dialect
from helpers.data.errors import QuotingError, UnreadableFileError
from helpers.data.limits import validate_byte_count
from helpers.data.options import ReadOptions
from helpers.data.workbooks import WORKBOOK_SUFFIXES, read_sheet

LAST_ROW_COUNT = 60  # the number of last rows that keep every column, for summary detection
_DIALECT_SAMPLE_CHARACTERS = 50_000
_BATCH_CHARACTERS = 800_000
_MIN_HEADER_SEARCH_ROWS = 100
_MAX_HEADER_SEARCH_ROWS = 1000
_REGULAR_ROW_COUNT = 80  # consecutive data rows that end the search for a header


@dataclass(slots=True)  # `frozen=True` would double the cost of creating each Row.
class Row:
    """The stripped cells of one row."""

    number: int  # the row number from 1, as in a spreadsheet or a text editor
    cells: list[str]


@dataclass(frozen=True)
class Block:
    """The x and y cells of consecutive regular rows."""

    first_row_number: int
    columns: list[CellArray]


class RowReader:
    """Reads a table once: call `read_first_rows`, and then `read_remaining_batches`."""

    def __init__(self, stream: TextIO, dialect: Dialect) -> None:
        self.dialect = dialect
        self._stream = stream
        self._line_count = 0  # lines consumed so far

    def read_first_rows(self, first_row_number: int) -> list[Row]:
        """Return the non-empty rows that may hold the header, and the first rows of data.

        The result extends at least 100 rows beyond `first_row_number`, if the file is long enough.
        """
        row_iterator = self._parse_lines(self._stream)
        rows = list(islice(row_iterator, first_row_number + _MIN_HEADER_SEARCH_ROWS))
        if not _are_regular_data_rows(rows[-_REGULAR_ROW_COUNT:]):
            rows += islice(row_iterator, _MAX_HEADER_SEARCH_ROWS - _MIN_HEADER_SEARCH_ROWS)
        return [row for row in rows if any(row.cells)]

    def read_remaining_batches(
        self, column_count: int, positions: tuple[int, int]
    ) -> Iterator[list[Row] | Block]:
        """Yield the remaining rows in batches, to bound the memory used for text.

        A batch of regular lines is a Block of the columns at `positions`.
        """
        pending_text = ""
        while chunk := self._stream.read(_BATCH_CHARACTERS) + self._stream.readline():
            pending_text += chunk
            batch_text, *last_lines = pending_text.rsplit("\n", LAST_ROW_COUNT + 1)
            if len(last_lines) <= LAST_ROW_COUNT:
                continue

            # A Block has only the x and y columns, so it must not hold the table's last data rows.
            columns = None
            if all(map(contains_digit, last_lines[: LAST_ROW_COUNT // 2])):
                columns = split_regular_lines(
                    batch_text + "\n", self.dialect.delimiter, column_count, positions
                )
            if columns is not None:
                yield Block(self._line_count + 1, columns)
                self._line_count += len(columns[0])
                pending_text = "\n".join(last_lines)
            else:
                pending_stream = io.StringIO(pending_text)
                last_line_number = self._line_count + batch_text.count("\n") + 1
                # A quoted cell may continue beyond the pending text.
                lines = chain(pending_stream, self._stream)
                yield list(self._parse_lines(lines, last_line_number))
                pending_text = pending_stream.read()
        yield list(self._parse_lines(io.StringIO(pending_text)))

    def _parse_lines(
        self, lines: Iterable[str], last_line_number: float = math.inf
    ) -> Iterator[Row]:
        """Yield the rows in `lines`, ending with the row that includes `last_line_number`."""
        initial_line_count = self._line_count
        delimiter = self.dialect.delimiter
        csv_reader = csv.reader(
            map(self._normalise_line, lines),
            delimiter=delimiter,
            skipinitialspace=True,
            strict=True,
        )
        try:
            for cells in csv_reader:
                row_number = self._line_count + 1
                end_line_number = initial_line_count + csv_reader.line_num
                if end_line_number > row_number and _has_rows_inside_cell(cells, delimiter):
                    raise csv.Error("one quoted cell contains several rows")
                self._line_count = end_line_number
                yield Row(row_number, [cell.strip() for cell in cells])
                if end_line_number >= last_line_number:
                    return
        except csv.Error as error:
            raise QuotingError(
                f"row {self._line_count + 1} has an unexpected quotation mark ({error}). Remove it."
            ) from None

    def _normalise_line(self, line: str) -> str:
        """Return `line` in a form that the csv module splits correctly."""
        # An unmatched quotation mark in a comment does not open a cell.
        if line[0] in COMMENT_PREFIXES and line.count('"') % 2 == 1:
            line = line.replace('"', "")
        if self.dialect.delimiter == WHITESPACE_DELIMITER:
            return _quote_aligned_cells(line, self.dialect.typical_word_count)
        return line


def open_table(path: Path, options: ReadOptions) -> RowReader:
    """Return a reader for the text file or workbook at `path`."""
    if not path.is_file():
        raise UnreadableFileError(
            f"there is no such file in {path.resolve().parent}. Check the path."
        )
    validate_byte_count(path.stat().st_size)
    stream: TextIO
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        stream, dialect = io.StringIO(), Dialect(delimiter="\t")
        csv_writer = csv.writer(stream, delimiter=dialect.delimiter, lineterminator="\n")
        csv_writer.writerows(read_sheet(path, options.sheet_name))
    else:
        heading_text = "".join(map(str, options.column_selectors))
        stream = decode_text(path.read_bytes(), heading_text)
        dialect = detect_dialect(stream.readlines(_DIALECT_SAMPLE_CHARACTERS))
    stream.seek(0)
    return RowReader(stream, dialect)


def _are_regular_data_rows(rows: list[Row]) -> bool:
    """Return whether all `rows` have a digit, no comment prefix and the same cell count."""
    return all(
        contains_digit("".join(row.cells))
        and not row.cells[0].startswith(COMMENT_PREFIXES)
        and len(row.cells) == len(rows[-1].cells) > 1
        for row in rows
    )


def _quote_aligned_cells(line: str, column_count: int) -> str:
    """Return `line` with spaces as delimiters, and with cells such as `Time (s)` quoted.

    A single space is part of a cell if the longer runs of spaces give `column_count` cells.
    """
    line = line.replace("\t", "  ").strip()
    if len(line.split()) > column_count and '"' not in line:
        cells = re.split("  +", line)
        if len(cells) == column_count:
            line = " ".join(f'"{cell}"' for cell in cells)
    return line + "\n"


def _has_rows_inside_cell(cells: list[str], delimiter: str) -> bool:
    """Return whether one of `cells` contains a data row, as happens between two ditto marks (")."""
    return any(
        "\n" in cell and cell.count(delimiter) >= len(cells) - 1 and contains_digit(cell)
        for cell in cells
    )
