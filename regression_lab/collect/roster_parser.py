"""Read a `Roster` from a delimited text file or a workbook."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from helpers.data.decoding import decode_text
from helpers.data.errors import TableError
from helpers.data.workbooks import read_sheet
from regression_lab import limits
from regression_lab.collect.roster import Roster, RosterEntry, RosterError
from regression_lab.names import (
    generate_name_keys,
    normalise_id,
    normalise_name,
    normalise_whitespace,
)
from regression_lab.platforms import PLATFORMS
from regression_lab.platforms.base import Platform, Row, SheetLayout

type _Rows = tuple[tuple[str, ...], ...]

_WORKBOOK_SUFFIXES = (".xlsx", ".ods")  # Blackboard's ".xls" export is a text file
_DELIMITERS = "\t;,|"
_ENCODINGS_WITH_BOM = ("utf-8-sig", "utf-16")
_MAX_HEADER_SEARCH_ROWS = 20
_MAX_UNLABELLED_COLUMNS = 3  # a table with no known headings has an id and at most two names
# The patterns of id column headings. The first pattern that matches selects the primary id column.
_ID_HEADING_PATTERNS = (r"(?<![a-z])id\b|id$", "number|matri|user|login", "mail")
_NAME_HEADING_PATTERN = "name|^(student|first|last)$"


@dataclass(frozen=True)
class _Table:
    """A header, the rows below it, and their layout."""

    platform: Platform | None
    header: tuple[str, ...]
    rows: _Rows
    layout: SheetLayout


def read_roster(path: Path) -> Roster:
    """Return the roster in the file at `path`. Raises `RosterError` if it is invalid."""
    try:
        rows, has_bom = _read_rows(path)
    except (TableError, csv.Error) as error:
        raise RosterError(path, str(error)) from error
    table = _detect_table(_pad_rows(rows))
    if table is None:
        raise RosterError(
            path,
            "the file is not an export of Canvas, Moodle, Blackboard or Brightspace. "
            "A plain roster needs the headings name and id.",
        )
    entries_by_row = _read_entries(path, table)
    if not entries_by_row:
        raise RosterError(path, "no row has a student id.")
    return Roster(
        path=path,
        platform=table.platform,
        header=table.header,
        rows=table.rows,
        layout=table.layout,
        has_bom=has_bom,
        modification_time=path.stat().st_mtime,
        entries_by_row=entries_by_row,
        entries_by_id_key=_index_entries(table, entries_by_row, _generate_id_keys),
        entries_by_name_key=_index_entries(table, entries_by_row, _generate_row_name_keys),
    )


def _read_rows(path: Path) -> tuple[Sequence[Row], bool]:
    """Return the non-empty rows at `path`, and whether a CSV copy needs a byte-order mark."""
    if path.stat().st_size > limits.MAX_SHEET_BYTES:
        max_megabytes = limits.MAX_SHEET_BYTES // limits.MB
        raise RosterError(path, f"the file exceeds the limit of {max_megabytes} MB.")
    if path.suffix.lower() in _WORKBOOK_SUFFIXES:
        return _remove_empty_rows(read_sheet(path)), True
    stream = decode_text(path.read_bytes())
    has_bom = stream.encoding.lower().startswith(_ENCODINGS_WITH_BOM)
    return _parse_delimited_text(stream.read()), has_bom


def _parse_delimited_text(text: str) -> Sequence[Row]:
    """Return the rows of `text`, split at the delimiter that gives the most rows of one width."""
    csv.field_size_limit(limits.MAX_SHEET_BYTES)  # Moodle's export contains whole text submissions
    candidate_tables = [
        _remove_empty_rows(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
        for delimiter in _DELIMITERS
        if delimiter in text
    ]
    return max(candidate_tables, key=_measure_width_consistency, default=[])


def _measure_width_consistency(rows: Sequence[Row]) -> tuple[int, int]:
    """Return the row count and the width for the most common width above 1 in `rows`."""
    row_counts_by_width = Counter(len(row) for row in rows if len(row) > 1)
    return max(
        ((row_count, width) for width, row_count in row_counts_by_width.items()), default=(0, 0)
    )


def _remove_empty_rows(rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if "".join(row).strip()]


def _pad_rows(rows: Sequence[Row]) -> _Rows:
    """Return `rows` with empty cells appended, so that all have the same width."""
    width = max(map(len, rows), default=0)
    return tuple(tuple(row) + ("",) * (width - len(row)) for row in rows)


def _detect_table(rows: _Rows) -> _Table | None:
    """Return the table in `rows`, trying a platform export, a plain and an unlabelled layout."""
    header_indices = [
        index for index, row in enumerate(rows[:_MAX_HEADER_SEARCH_ROWS]) if not _is_title_row(row)
    ]
    for index in header_indices:
        for platform in PLATFORMS:
            if layout := platform.detect_layout(rows[index], rows[index + 1 :]):
                return _Table(platform, rows[index], rows[index + 1 :], layout)
    for index in header_indices:
        if layout := _detect_plain_layout(rows[index]):
            return _Table(None, rows[index], rows[index + 1 :], layout)
    return _detect_unlabelled_table(rows[min(header_indices, default=0) :])


def _is_title_row(row: Row) -> bool:
    return sum(1 for cell in row if cell) <= 1


def _detect_plain_layout(header: Row) -> SheetLayout | None:
    """Return the layout of `header` if it has headings for both an id and a name."""
    is_data_row = any(character.isdigit() for character in "".join(header[:2]))
    if is_data_row:
        return None
    matching_id_indices = [
        index for pattern in _ID_HEADING_PATTERNS for index in _search_headings(header, pattern)
    ]
    id_indices = tuple(dict.fromkeys(matching_id_indices))
    matching_name_indices = _search_headings(header, _NAME_HEADING_PATTERN)
    name_indices = tuple(index for index in matching_name_indices if index not in id_indices)
    if not (id_indices and name_indices):
        return None
    return _create_plain_layout(id_indices, name_indices)


def _create_plain_layout(id_indices: tuple[int, ...], name_indices: tuple[int, ...]) -> SheetLayout:
    import_indices = tuple(sorted(id_indices + name_indices))
    return SheetLayout(id_indices, name_indices, grade_columns={}, import_indices=import_indices)


def _search_headings(header: Row, pattern: str) -> list[int]:
    """Return the indices of the cells in `header` that contain a match for `pattern`."""
    return [
        index
        for index, heading in enumerate(header)
        if re.search(pattern, heading.strip(), re.IGNORECASE)
    ]


def _detect_unlabelled_table(rows: _Rows) -> _Table | None:
    """Return the table in `rows` whose id column is the only one with a digit in every row.

    `rows[0]` may be a header with unknown headings. If `rows[0]` is a data row, a header is
    generated.
    """
    width = len(rows[0]) if rows else 0
    if not 1 < width <= _MAX_UNLABELLED_COLUMNS:
        return None
    data_rows = rows[1:] or rows
    id_indices = tuple(
        index for index in range(width) if all(_contains_digit(row[index]) for row in data_rows)
    )
    if len(id_indices) != 1:
        return None
    (id_index,) = id_indices
    name_indices = tuple(index for index in range(width) if index != id_index)
    layout = _create_plain_layout(id_indices, name_indices)
    if not _contains_digit(rows[0][id_index]):
        return _Table(None, rows[0], rows[1:], layout)
    header = tuple("id" if index == id_index else "name" for index in range(width))
    return _Table(None, header, rows, layout)


def _contains_digit(cell: str) -> bool:
    return bool(re.search(r"\d", cell))


def _read_entries(path: Path, table: _Table) -> dict[int, RosterEntry]:
    """Return the entry for each row of `table` that has an id. Rows with one id share an entry."""
    entries_by_id: dict[str, RosterEntry] = {}
    entries_by_row = {}
    for row_index, row in enumerate(table.rows):
        name = _read_student_name(table, row)
        primary_id = _read_student_ids(table, row)[0]
        if not normalise_id(primary_id):
            # An export has rows that are not students, such as Canvas's "Points Possible".
            if name and table.platform is None:
                raise RosterError(path, f"{name!r} has no id.")
            continue
        student_id = primary_id.lstrip("#")
        entry = entries_by_id.setdefault(student_id, RosterEntry(name, student_id))
        if normalise_name(entry.name) != normalise_name(name):
            raise RosterError(path, f"{entry.name!r} and {name!r} share the id {primary_id!r}.")
        entries_by_row[row_index] = entry
    return entries_by_row


def _read_student_name(table: _Table, row: Row) -> str:
    return " ".join(normalise_whitespace(row[index]) for index in table.layout.name_indices).strip()


def _read_student_ids(table: _Table, row: Row) -> list[str]:
    """Return the ids in `row` of `table`, starting with the primary id that an import uses."""
    primary_id, *other_ids = (normalise_whitespace(row[index]) for index in table.layout.id_indices)
    if table.platform:
        primary_id = table.platform.parse_id_cell(primary_id)
    return [primary_id, *other_ids]


def _generate_id_keys(table: _Table, row: Row) -> set[str]:
    return {normalise_id(student_id) for student_id in _read_student_ids(table, row)} - {""}


def _generate_row_name_keys(table: _Table, row: Row) -> set[str]:
    return generate_name_keys(_read_student_name(table, row))


def _index_entries(
    table: _Table,
    entries_by_row: Mapping[int, RosterEntry],
    generate_keys: Callable[[_Table, Row], set[str]],
) -> dict[str, frozenset[RosterEntry]]:
    """Index `entries_by_row` by each key that `generate_keys` returns for the rows of `table`."""
    entries_by_key: dict[str, frozenset[RosterEntry]] = {}
    for row_index, entry in entries_by_row.items():
        for key in generate_keys(table, table.rows[row_index]):
            entries_by_key[key] = entries_by_key.get(key, frozenset()) | {entry}
    return entries_by_key
