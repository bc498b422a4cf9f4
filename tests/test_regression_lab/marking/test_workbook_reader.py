"""Parsing and validation of an edited marks.xlsx."""

import re

import openpyxl
import pytest

from regression_lab.marking.workbook_reader import parse_number, read_workbook
from regression_lab.marking.workbook_schema import WorkbookError
from support.commands import run_command
from support.marked_class import get_total_scores, regrade_class
from support.notebooks import LAB_01
from support.paths import CLI_PATH


@pytest.mark.parametrize(
    ("cell_text", "expected_number"),
    [("1.5", 1.5), ("1,5", 1.5), ("1 ½", 1.5), ("½", 0.5), ("−1", -1), ("", None), ("1e3", None)],
)
def test_parse_number_accepts_only_decimal_notations(cell_text, expected_number):
    assert parse_number(cell_text) == expected_number


@pytest.mark.parametrize("mark", [3, -1, 0.3, "two", "1/2", True, "=1+1", "#REF!", "nan"])
def test_invalid_mark_error_names_row_and_value(tmp_path, workbook, mark):
    row_number = workbook.set_cells("Q2", "ana", mark=mark).find_row("Q2", "ana")["mark"].row
    expected_message = f"'{LAB_01} Q2', row {row_number}: mark is '{mark}'"
    with pytest.raises(WorkbookError, match=re.escape(expected_message)):
        read_workbook(workbook.save(tmp_path / "marks.xlsx"))


@pytest.mark.parametrize(
    ("sheet_suffix", "row_key", "cells", "expected_message"),
    [
        ("adjustments", None, {"student": "ana", "points": 1}, "requires a student and a reason"),
        ("adjustments", None, {"student": "ana", "points": "x", "reason": "r"}, "points is 'x'"),
        ("adjustments", None, {"id": "7", "lab": "99", "points": 1, "reason": "r"}, "row 4: .*99"),
        ("files", "ana.ipynb", {"counts": "maybe"}, "counts is 'maybe'"),
        ("Q1", "ana", {"mark": 1, "student": None}, "row with no student"),
    ],
)
def test_invalid_row_is_rejected(
    tmp_path, workbook, sheet_suffix, row_key, cells, expected_message
):
    workbook_path = workbook.set_cells(sheet_suffix, row_key, **cells).save(tmp_path / "marks.xlsx")
    with pytest.raises(WorkbookError, match=expected_message):
        read_workbook(workbook_path)


def test_renamed_question_sheet_is_rejected(tmp_path, workbook):
    workbook.workbook.worksheets[0].title = "renamed"
    with pytest.raises(WorkbookError, match="Restore its original name"):
        read_workbook(workbook.save(tmp_path / "marks.xlsx"))


def test_deleted_column_is_rejected(tmp_path, workbook):
    workbook.workbook.worksheets[0].delete_cols(3)
    with pytest.raises(WorkbookError, match="no row has the headings"):
        read_workbook(workbook.save(tmp_path / "marks.xlsx"))


def test_non_integer_question_in_earlier_marks_is_rejected(tmp_path, workbook):
    sheet = workbook.workbook.create_sheet("earlier marks")
    sheet.append(["lab", "question", "student", "id", "answer", "mark", "comment"])
    sheet.append([LAB_01, "first", "ana", "", "Grows.", 1, ""])
    with pytest.raises(WorkbookError, match="row 2: question is 'first'"):
        read_workbook(workbook.save(tmp_path / "marks.xlsx"))


def test_unrelated_workbook_is_rejected(tmp_path):
    openpyxl.Workbook().save(tmp_path / "other.xlsx")
    with pytest.raises(WorkbookError, match="none of the sheets"):
        read_workbook(tmp_path / "other.xlsx")


def test_corrupt_file_is_rejected(tmp_path):
    (tmp_path / "marks.xlsx").write_bytes(b"not a zip")
    with pytest.raises(WorkbookError, match="cannot be read"):
        read_workbook(tmp_path / "marks.xlsx")


def test_workbook_error_exits_before_creating_output(tmp_path, unmarked_output, workbook):
    workbook_path = workbook.set_cells("Q2", "ana", mark=3).save(tmp_path / "marks.xlsx")
    class_directory = unmarked_output.directory.with_name("class")
    flags = "--out", tmp_path / "out", "--marks", workbook_path
    process = run_command(CLI_PATH, "grade", class_directory, *flags)
    assert process.returncode == 1
    assert "mark is '3'" in process.stderr and "Traceback" not in process.stderr
    assert not (tmp_path / "out").exists()


def test_moved_rows_and_columns_are_read(tmp_path, workbook):
    workbook.fill_missing_marks().set_cells("Q1", "ana", mark=0.5)
    for sheet in workbook.workbook.worksheets[:3]:
        sheet.move_range("A4:G4", rows=5)
        sheet.move_range("A3:A9", cols=9)
    output = regrade_class(tmp_path, workbook)
    assert get_total_scores(output) == {"ana": "11.5", "ben": "10", "cy": "11"}
