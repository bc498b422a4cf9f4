"""Reading of workbooks."""

import datetime

import numpy as np
import openpyxl
import pytest

from helpers.data import read_xy
from helpers.data.errors import (
    InvalidCellError,
    SheetSelectionError,
    SizeLimitError,
    UnreadableFileError,
)
from support.tables import COMMA_TABLE

SAMPLE_DATE = datetime.date(2024, 1, 31)
CAR_ROWS = [
    [],
    ["Cars"],
    ["day", 2024, "Dist"],
    [SAMPLE_DATE, 1.234, 2],
    [SAMPLE_DATE, None, 3],
    [SAMPLE_DATE, "7", 4],
]


def save_workbook(directory, **rows_by_sheet):
    """Save a workbook in `directory` with the sheets `rows_by_sheet`, and return its path."""
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for sheet_name, rows in rows_by_sheet.items():
        sheet = workbook.create_sheet(sheet_name)
        for row in rows:
            sheet.append(row)
    path = directory / "cars.XLSX"
    workbook.save(path)
    return path


def test_only_sheet_with_numeric_rows_is_selected(tmp_path):
    path = save_workbook(tmp_path, Notes=[["Measured in", 2024]], Cars=CAR_ROWS, Empty=[])
    assert np.array(read_xy(path, "2024", "dist")).tolist() == [[1.234, 7], [2, 4]]


def test_date_cell_is_rejected(tmp_path):
    with pytest.raises(InvalidCellError, match="row 4, column 'day'.* is a date"):
        read_xy(save_workbook(tmp_path, Cars=CAR_ROWS), "day", "dist")


def test_several_tables_require_sheet_argument(tmp_path):
    path = save_workbook(tmp_path, Notes=[["day", "dist"], [5, 6]], Cars=CAR_ROWS)
    for sheet_name in (None, "Absent"):
        with pytest.raises(SheetSelectionError, match=r"\['Notes', 'Cars'\], as in sheet='Notes'"):
            read_xy(path, "day", "dist", sheet=sheet_name)
    assert np.array(read_xy(path, "day", "dist", sheet="Notes")).tolist() == [[5], [6]]


def test_sheet_over_cell_limit_is_rejected(tmp_path):
    path = save_workbook(tmp_path, Cars=CAR_ROWS)
    workbook = openpyxl.load_workbook(path)
    workbook["Cars"]["XFD1048576"] = 1
    workbook.save(path)
    with pytest.raises(SizeLimitError, match="cell XFD1048576"):
        read_xy(path)


def test_text_file_with_workbook_suffix_is_rejected(tmp_path):
    path = tmp_path / "cars.xlsx"
    path.write_text(COMMA_TABLE)
    with pytest.raises(UnreadableFileError, match="not a readable workbook"):
        read_xy(path)


def test_float_cells_are_not_parsed_as_thousands(tmp_path):
    rows = [["x", "y", "sizes"], [1.234, 2, "3,5"], [2.345, 3, "4,5"]]
    assert read_xy(save_workbook(tmp_path, Sizes=rows), "x", "y")[0].tolist() == [1.234, 2.345]
