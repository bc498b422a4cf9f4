"""Read one sheet of a workbook as rows of text."""

import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

from helpers.data.errors import SheetSelectionError, SizeLimitError, UnreadableFileError
from helpers.data.limits import MAX_SHEET_CELLS, validate_byte_count

type Sheet = Sequence[Sequence[object]]

WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods")
_DIMENSION_TAG_PATTERN = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_DIMENSION_SEARCH_BYTES = 4000


def read_sheet(path: Path, sheet_name: str | None = None) -> list[list[str]]:
    """Return the cells of the sheet `sheet_name` in the workbook at `path`, as text.

    If `sheet_name` is None, the workbook must have at most one sheet with a table.
    """
    sheet_names, sheets = _load_sheets(path, sheet_name)
    candidate_names = list(sheets) if sheet_name else _find_table_sheets(sheets)
    if len(candidate_names) > 1 or (sheet_name and not candidate_names):
        example_name = (candidate_names or sheet_names)[0]
        raise SheetSelectionError(
            f"select one of the sheets {sheet_names}, as in sheet={example_name!r}."
        )
    if not candidate_names:
        return []
    return [[_format_cell(cell) for cell in row] for row in sheets[candidate_names[0]]]


def _load_sheets(path: Path, sheet_name: str | None) -> tuple[list[str], dict[str, Sheet]]:
    """Return the sheet names of the workbook at `path`, and the cells of `sheet_name` by name.

    If `sheet_name` is None, the cells of every sheet are returned.
    """
    from python_calamine import CalamineError, CalamineWorkbook

    sheets: dict[str, Sheet] = {}
    try:
        if zipfile.is_zipfile(path):
            _validate_workbook_size(path)
        with CalamineWorkbook.from_path(path) as workbook:
            for name in workbook.sheet_names:
                if sheet_name in (None, name):
                    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                    sheets[name] = sheet.to_python(skip_empty_area=False)
            return workbook.sheet_names, sheets
    except (CalamineError, zipfile.BadZipFile):
        raise UnreadableFileError(
            "the file is not a readable workbook. Save it again as .xlsx."
        ) from None


def _find_table_sheets(sheets: dict[str, Sheet]) -> list[str]:
    """Return the names of the `sheets` with a numeric row, or else of the non-empty `sheets`."""
    numeric_sheet_names = [name for name, rows in sheets.items() if any(map(_is_numeric_row, rows))]
    return numeric_sheet_names or [name for name, rows in sheets.items() if rows]


def _is_numeric_row(row: Sequence[object]) -> bool:
    return sum(isinstance(cell, int | float) for cell in row) >= 2


def _format_cell(cell: object) -> str:
    cell_text = str(cell).removesuffix(".0").replace("\n", " ")
    has_three_decimals = (
        isinstance(cell, float) and cell_text[-4:-3] == "." and "e" not in cell_text
    )
    # The exponent prevents the float 1.234 from being parsed as 1234 with a thousands separator.
    return f"{cell_text}e0" if has_three_decimals else cell_text


def _validate_workbook_size(path: Path) -> None:
    """Raise SizeLimitError if the workbook at `path` exceeds the byte limit or the cell limit.

    Call this before loading the workbook, because one distant cell can allocate gigabytes.
    """
    with zipfile.ZipFile(path) as archive:
        validate_byte_count(sum(member.file_size for member in archive.infolist()))
        for member_name in archive.namelist():
            with archive.open(member_name) as member_file:
                dimension_match = _DIMENSION_TAG_PATTERN.search(
                    member_file.read(_DIMENSION_SEARCH_BYTES)
                )
            if dimension_match:
                _validate_sheet_size(dimension_match[1].decode(), int(dimension_match[2]))


def _validate_sheet_size(last_column_letters: str, row_count: int) -> None:
    column_count = 0
    for letter in last_column_letters:
        column_count = 26 * column_count + ord(letter) - ord("A") + 1
    if column_count * row_count > MAX_SHEET_CELLS:
        raise SizeLimitError(
            f"a sheet extends to cell {last_column_letters}{row_count}, which exceeds the limit "
            f"of {MAX_SHEET_CELLS:,} cells. Copy the table to a new workbook."
        )
