"""Parse and validate a marks.xlsx that an instructor has edited.

Rows and columns may be in any order, and sheets of other names are ignored.
"""

import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import openpyxl

from helpers.checks.labs import LAB_NAMES
from regression_lab import limits
from regression_lab.collect.assignment import UnknownLabError, resolve_lab_name
from regression_lab.collect.students import FileOverride
from regression_lab.collect.written_answers import get_questions
from regression_lab.marking import workbook_schema as schema
from regression_lab.marking.state import LEGACY_STATE, StateError, WorkbookState, decode_state
from regression_lab.marking.workbook_schema import (
    FileRow,
    MarkRow,
    PointsKind,
    PointsRow,
    RowLocation,
    WorkbookError,
)

MAX_COLUMN_COUNT = 200

# A spreadsheet program appends a suffix such as " (2)" to the name of a duplicated sheet.
_DUPLICATE_SHEET_SUFFIX = re.compile(r"(?<= q\d)\D.*")
_DECIMAL_NUMBER = re.compile(r"[-+]?(\d{1,6}\.?\d*|\.\d+)")
_NUMBER_TRANSLATION = str.maketrans({",": ".", "\N{MINUS SIGN}": "-", "½": ".5", " ": ""})
_IS_COUNTED_BY_TEXT = {text: is_counted for is_counted, text in schema.COUNTS_CELL_TEXT.items()}
_POINTS_KIND_BY_SHEET_NAME = {sheet.name: kind for kind, sheet in schema.POINTS_SHEETS.items()}


@dataclass(frozen=True)
class WorkbookContents:
    """The parsed rows and the stored state of one workbook."""

    path: Path
    marks: tuple[MarkRow, ...]
    points_rows: tuple[PointsRow, ...]
    points_kinds: frozenset[PointsKind]  # those whose sheet is present
    file_rows: tuple[FileRow, ...]
    state: WorkbookState


@dataclass(frozen=True)
class _Sheet:
    workbook_path: Path
    name: str
    rows: list[list[str]]


@dataclass(frozen=True)
class _Record:
    """A data row, with its cells indexed by heading."""

    location: RowLocation
    cells: dict[str, str]


def read_workbook(path: Path) -> WorkbookContents:
    """Return the rows of the workbook at `path`. Raise `WorkbookError` if any is invalid."""
    marks: list[MarkRow] = []
    points_rows: list[PointsRow] = []
    points_kinds: set[PointsKind] = set()
    file_rows: list[FileRow] = []
    state = LEGACY_STATE
    has_known_sheet = False
    for sheet in _load_sheets(path):
        name = sheet.name.strip().lower()
        if name == schema.FILES_SHEET:
            records = _read_records(sheet, schema.FILES_HEADINGS, schema.FILES_OPTIONAL_HEADINGS)
            file_rows += map(_parse_file_row, records)
        elif kind := _POINTS_KIND_BY_SHEET_NAME.get(name):
            points_kinds.add(kind)
            records = _read_records(sheet, schema.POINTS_SHEETS[kind].headings)
            points_rows += [_parse_points(record, kind) for record in records]
        elif name == schema.EARLIER_MARKS_SHEET:
            for record in _read_mark_records(sheet, schema.EARLIER_MARKS_HEADINGS):
                lab_name, question_number = record.cells["lab"], _parse_question(record)
                marks.append(_parse_mark(record, lab_name, question_number, is_current=False))
        elif question := _find_question(name):
            for record in _read_mark_records(sheet, schema.QUESTION_HEADINGS):
                marks.append(_parse_mark(record, *question, is_current=True))
        elif name == schema.STATE_SHEET:
            state = _parse_state(sheet)
        else:
            _reject_renamed_sheet(sheet)
            continue
        has_known_sheet = True
    if not has_known_sheet:
        raise WorkbookError(
            f"{path} has none of the sheets of marks.xlsx; "
            "--marks must be a workbook that the grade command wrote."
        )
    return WorkbookContents(
        path, tuple(marks), tuple(points_rows), frozenset(points_kinds), tuple(file_rows), state
    )


def parse_number(text: str) -> float | None:
    """Return the value of `text`, such as "1.5", "1,5" or "1½", or None if it is not a number."""
    normalised_text = text.translate(_NUMBER_TRANSLATION)
    return float(normalised_text) if _DECIMAL_NUMBER.fullmatch(normalised_text) else None


def _find_question(lowercase_sheet_name: str) -> tuple[str, int] | None:
    """Return the lab name and question number of a question sheet, or None for another sheet."""
    original_name = _DUPLICATE_SHEET_SUFFIX.sub("", lowercase_sheet_name)
    for lab_name in LAB_NAMES:
        for question_number in get_questions(lab_name):
            if schema.get_question_sheet_name(lab_name, question_number).lower() == original_name:
                return lab_name, question_number
    return None


def _reject_renamed_sheet(sheet: _Sheet) -> None:
    """Raise `WorkbookError` if `sheet` has a column of marks, which ignoring it would lose."""
    if _find_header_index(sheet, ("answer", "mark")) is not None:
        raise WorkbookError(
            f"{sheet.workbook_path}: sheet {sheet.name!r} contains marks, but its name identifies "
            "no question. Restore its original name, which is the lab's name followed by Q1, Q2 "
            "and so on."
        )


def _parse_file_row(record: _Record) -> FileRow:
    cells = record.cells
    counts_text = cells["counts"].lower()
    if counts_text not in _IS_COUNTED_BY_TEXT:
        raise WorkbookError(
            f"{record.location}: counts is {cells['counts']!r}; it must be yes, no or empty."
        )
    override = FileOverride(cells["student"], cells["id"], _IS_COUNTED_BY_TEXT[counts_text])
    return FileRow(
        location=record.location,
        path=cells["file"],
        owner_label=cells["given to"],
        checksum=cells["checksum"],
        lab_name=cells.get("lab", ""),
        was_counted=cells.get("status") == schema.COUNTED_STATUS,
        override=override,
    )


def _parse_state(sheet: _Sheet) -> WorkbookState:
    try:
        return decode_state([cell for row in sheet.rows for cell in row])
    except StateError as error:
        raise WorkbookError(
            f"{sheet.workbook_path}: the hidden sheet {sheet.name!r} cannot be read, because "
            f"{error}. Use an undamaged copy of the workbook, and the release that wrote it."
        ) from None


def _parse_points(record: _Record, kind: PointsKind) -> PointsRow:
    location, cells = record.location, record.cells
    heading = schema.POINTS_SHEETS[kind].points_heading
    points = parse_number(cells[heading])
    if kind is PointsKind.MANUAL_TOTAL and (points is None or points < 0):
        raise WorkbookError(
            f"{location}: {heading} is {cells[heading]!r}; it must be a number, 0 or greater."
        )
    if points is None:
        raise WorkbookError(
            f"{location}: {heading} is {cells[heading]!r}; it must be a number, such as -1. "
            "To delete the row, clear all of its cells."
        )
    if not _identifies_student(record) or not cells["reason"]:
        raise WorkbookError(
            f"{location}: {heading} is {points:g}, which requires a student and a reason."
        )
    try:
        lab_name = resolve_lab_name(cells["lab"]) if cells["lab"] else None
    except UnknownLabError as error:
        raise WorkbookError(f"{location}: {error}") from None
    return PointsRow(
        location, kind, cells["student"], cells["id"], lab_name, points, cells["reason"]
    )


def _parse_mark(record: _Record, lab_name: str, question_number: int, is_current: bool) -> MarkRow:
    location, cells = record.location, record.cells
    mark = parse_number(cells["mark"])
    if cells["mark"] and mark not in schema.VALID_MARKS:
        raise WorkbookError(
            f"{location}: mark is {cells['mark']!r}; "
            f"it must be from 0 to {schema.MAX_MARK}, in steps of 0.5."
        )
    if not _identifies_student(record):
        raise WorkbookError(
            f"{location}: {cells['mark'] or cells['comment']!r} is in a row with no student or id."
        )
    return MarkRow(
        location=location,
        student_name=cells["student"],
        student_id=cells["id"],
        lab_name=lab_name,
        question_number=question_number,
        answer=cells["answer"],
        mark=mark,
        comment=cells["comment"],
        is_current=is_current,
    )


def _parse_question(record: _Record) -> int:
    text = record.cells["question"]
    try:
        return int(text)
    except ValueError:
        raise WorkbookError(
            f"{record.location}: question is {text!r}; it must be an integer."
        ) from None


def _identifies_student(record: _Record) -> bool:
    return bool(record.cells["student"] or record.cells["id"])


def _read_mark_records(sheet: _Sheet, headings: Sequence[str]) -> Iterator[_Record]:
    """Yield the data rows of `sheet` that have a student, a mark or a comment.

    A row with an empty mark matters, because the instructor may have cleared it.
    """
    for record in _read_records(sheet, headings):
        if _identifies_student(record) or record.cells["mark"] or record.cells["comment"]:
            yield record


def _read_records(
    sheet: _Sheet, headings: Sequence[str], optional_headings: Sequence[str] = ()
) -> Iterator[_Record]:
    """Yield each data row of `sheet` that has a value under any of its known headings."""
    header_index = _find_header_index(sheet, headings)
    if header_index is None:
        raise WorkbookError(
            f"{sheet.workbook_path}, sheet {sheet.name!r}: no row has the headings "
            f"{', '.join(headings)}. Restore the header row."
        )
    header = [cell.lower() for cell in sheet.rows[header_index]]
    column_indices = {
        heading: header.index(heading)
        for heading in (*headings, *optional_headings)
        if heading in header
    }
    for row_index, row in enumerate(sheet.rows):
        # Sorting can move data rows above the header. A title row has at most one value.
        is_title = row_index < header_index and sum(map(bool, row)) <= 1
        if is_title or row_index == header_index:
            continue
        cells = {heading: _get_cell(row, index) for heading, index in column_indices.items()}
        if any(cells.values()):
            yield _Record(RowLocation(sheet.workbook_path, sheet.name, row_index + 1), cells)


def _find_header_index(sheet: _Sheet, headings: Sequence[str]) -> int | None:
    """Return the index of the first row of `sheet` that contains all `headings`, in any case."""
    for row_index, row in enumerate(sheet.rows):
        if {cell.lower() for cell in row}.issuperset(headings):
            return row_index
    return None


def _get_cell(row: list[str], column_index: int) -> str:
    return row[column_index] if column_index < len(row) else ""


def _load_sheets(path: Path) -> list[_Sheet]:
    """Return every sheet of the workbook at `path`, with its cells as text."""
    with path.open("rb") as file:
        try:
            _check_unpacked_size(file)
            with (
                closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as values,
                closing(openpyxl.load_workbook(file, read_only=True)) as formulas,
            ):
                return [
                    _Sheet(path, sheet.title, _read_rows(sheet, formulas[sheet.title]))
                    for sheet in values.worksheets
                ]
        except Exception as error:  # zipfile, the XML parser and openpyxl share no error type
            raise WorkbookError(f"{path} cannot be read as .xlsx: {error}") from None


def _check_unpacked_size(file: IO[bytes]) -> None:
    with zipfile.ZipFile(file) as archive:
        unpacked_bytes = sum(member.file_size for member in archive.infolist())
    if unpacked_bytes > limits.MAX_SHEET_BYTES:
        raise WorkbookError(f"its unpacked size exceeds {limits.MAX_SHEET_BYTES // limits.MB} MB")


def _read_rows(value_sheet: Any, formula_sheet: Any) -> list[list[str]]:
    """Return the cells of one sheet, which was loaded once with values and once with formulas."""
    # In read-only mode, openpyxl drops the rows beyond a sheet's declared size, which may be wrong.
    value_sheet.reset_dimensions()
    formula_sheet.reset_dimensions()
    return [
        list(map(_format_cell, values[:MAX_COLUMN_COUNT], formulas, strict=False))
        for values, formulas in zip(value_sheet.values, formula_sheet.values, strict=True)
    ]


def _format_cell(value: object, formula: object) -> str:
    """Return `value` as text, or `formula` if the workbook stores no computed value for it."""
    content = formula if value is None else value
    if content is None:
        return ""
    if isinstance(content, float):
        return f"{content:.15g}"
    return str(content).strip()
