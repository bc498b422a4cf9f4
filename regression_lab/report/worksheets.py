"""Add a styled table to an openpyxl workbook: title rows, a header row and data rows."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import override

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.dimensions import RowDimension
from openpyxl.worksheet.worksheet import Worksheet

TITLE_COLUMN_COUNT = 5  # a title row is merged across this many columns
LINE_HEIGHT_POINTS = 15
TITLE_PADDING_POINTS = 6
MAX_ROW_HEIGHT_POINTS = 409  # Excel's limit
WORD_WRAP_FACTOR = 1.1  # wrapping at word boundaries leaves part of each line unused
TEXT_NUMBER_FORMAT = "@"  # prevents the conversion of an entered value to a number or a date

_ACCENT_COLOUR = "0072B2"
_HEADER_FONT = Font("Calibri", 11, bold=True, color="FFFFFF")
_HEADER_FILL = PatternFill("solid", _ACCENT_COLOUR)
_EDITABLE_FILL = PatternFill("solid", "FFF8DC")
_LINK_FONT = Font("Calibri", 11, color=_ACCENT_COLOUR, underline="single")
_ROW_BORDER = Border(bottom=Side("thin", "CCCCCC"))
_TEXT_ALIGNMENT = Alignment(vertical="top", wrap_text=True)
_NUMBER_ALIGNMENT = Alignment(horizontal="center", vertical="top")
_OOXML_ESCAPE_START_PATTERN = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_ESCAPED_UNDERSCORE = "_x005F_"


@dataclass(frozen=True)
class Hyperlink:
    target: str


type CellValue = str | float | Hyperlink | None


@dataclass(frozen=True)
class Column:
    heading: str
    width: int  # the column width in characters
    is_numeric: bool = False
    is_editable: bool = False  # an editable column is highlighted for the instructor to fill in
    validation: DataValidation | None = None


class _AutoHeightRow(RowDimension):
    """An auto-fitting row with an initial height, because LibreOffice does not compute one."""

    @property
    @override
    def customHeight(self) -> bool:
        return False


def add_worksheet(
    workbook: Workbook,
    sheet_name: str,
    titles: Sequence[str],
    columns: Sequence[Column],
    rows: Sequence[Sequence[CellValue]],
) -> None:
    """Add the sheet `sheet_name` to `workbook`: `titles` above a table of `columns` and `rows`."""
    sheet = workbook.create_sheet(sheet_name)
    header_row_number = len(titles) + 1
    _write_titles(sheet, titles, columns)
    _write_header(sheet, header_row_number, columns)
    for row_number, values in enumerate(rows, header_row_number + 1):
        _write_row(sheet, row_number, columns, values)
    _add_validations(sheet, columns, header_row_number + 1, header_row_number + max(len(rows), 1))
    last_column_letter = get_column_letter(len(columns))
    sheet.auto_filter.ref = (
        f"A{header_row_number}:{last_column_letter}{header_row_number + len(rows)}"
    )
    sheet.freeze_panes = f"A{header_row_number + 1}"


def create_list_validation(choices: Sequence[str]) -> DataValidation:
    """Return a validation that accepts an empty cell or one of `choices`."""
    return DataValidation(
        "list",
        f'"{",".join(choices)}"',
        error=f"Enter one of {', '.join(choices)}.",
        showErrorMessage=True,
        allow_blank=True,
    )


def create_number_validation(max_magnitude: int) -> DataValidation:
    """Return a validation that accepts an empty cell or a number within ±`max_magnitude`."""
    return DataValidation(
        "decimal",
        str(-max_magnitude),
        str(max_magnitude),
        error="Enter a number, such as -1.",
        showErrorMessage=True,
        allow_blank=True,
    )


def _write_titles(sheet: Worksheet, titles: Iterable[str], columns: Sequence[Column]) -> None:
    merged_width = sum(column.width for column in columns[:TITLE_COLUMN_COUNT])
    last_column_letter = get_column_letter(TITLE_COLUMN_COUNT)
    for row_number, title in enumerate(titles, 1):
        cell = sheet.cell(row_number, 1, title)
        cell.font = Font("Calibri", 11, bold=row_number == 1)
        cell.alignment = _TEXT_ALIGNMENT
        sheet.merge_cells(f"A{row_number}:{last_column_letter}{row_number}")
        height = _estimate_text_height(title, merged_width) + TITLE_PADDING_POINTS
        sheet.row_dimensions[row_number].height = height


def _write_header(sheet: Worksheet, row_number: int, columns: Iterable[Column]) -> None:
    for column_number, column in enumerate(columns, 1):
        cell = sheet.cell(row_number, column_number, column.heading)
        cell.font = _HEADER_FONT
        cell.fill = _HEADER_FILL
        sheet.column_dimensions[get_column_letter(column_number)].width = column.width


def _write_row(
    sheet: Worksheet, row_number: int, columns: Sequence[Column], values: Sequence[CellValue]
) -> None:
    height = LINE_HEIGHT_POINTS
    for column_number, (column, value) in enumerate(zip(columns, values, strict=True), 1):
        cell = sheet.cell(row_number, column_number)
        assert isinstance(cell, Cell)  # only the title rows have merged cells
        _set_cell_style(cell, column)
        _set_cell_value(cell, value)
        if isinstance(value, str):
            height = max(height, _estimate_text_height(value, column.width))
    sheet.row_dimensions[row_number] = _AutoHeightRow(sheet, row_number, ht=height)


def _add_validations(
    sheet: Worksheet, columns: Iterable[Column], first_row_number: int, last_row_number: int
) -> None:
    for column_number, column in enumerate(columns, 1):
        if column.validation:
            column_letter = get_column_letter(column_number)
            column.validation.add(
                f"{column_letter}{first_row_number}:{column_letter}{last_row_number}"
            )
            sheet.add_data_validation(column.validation)


def _set_cell_style(cell: Cell, column: Column) -> None:
    cell.border = _ROW_BORDER
    if column.is_numeric:
        cell.alignment = _NUMBER_ALIGNMENT
    else:
        cell.alignment = _TEXT_ALIGNMENT
        cell.number_format = TEXT_NUMBER_FORMAT
    if column.is_editable:
        cell.fill = _EDITABLE_FILL


def _set_cell_value(cell: Cell, value: CellValue) -> None:
    match value:
        case None | "":
            pass
        case Hyperlink(target):
            cell.value = "open"
            cell.hyperlink = target
            cell.font = _LINK_FONT
        case str():
            cell.value = _escape_text(value)
            cell.data_type = "s"  # openpyxl would store text that starts with = as a formula
        case _:
            cell.value = value


def _escape_text(text: str) -> str:
    """Return `text` without the characters that XML forbids, and with OOXML escapes disabled."""
    encodable_text = text.encode(errors="replace").decode()
    valid_text = ILLEGAL_CHARACTERS_RE.sub(" ", encodable_text)
    return _OOXML_ESCAPE_START_PATTERN.sub(_ESCAPED_UNDERSCORE, valid_text)


def _estimate_text_height(text: str, column_width: int) -> int:
    """Return the height in points of `text` when it is wrapped to `column_width` characters."""
    line_count = sum(
        max(1, math.ceil(WORD_WRAP_FACTOR * len(line) / column_width)) for line in text.split("\n")
    )
    return min(LINE_HEIGHT_POINTS * line_count, MAX_ROW_HEIGHT_POINTS)
