"""Grade with a workbook that LibreOffice has edited and saved. Run `make office-test`."""

import subprocess
from pathlib import Path

from regression_lab.marking.state import LEGACY_STATE
from regression_lab.marking.workbook_reader import read_workbook
from support.classes import export_canvas, generate_students
from support.commands import get_command_output
from support.files import create_zip, read_csv_rows, write_files
from support.grading import grade_paths
from support.notebooks import create_submission
from support.workbooks import MarksWorkbook

CLIENT_SCRIPT = Path(__file__).with_name("libreoffice_client.py")
EXIT_TIMEOUT_SECONDS = 30
# A spreadsheet could read these as a formula, an escape sequence, a link, a number or XML.
SPECIAL_ANSWERS = ['=1+1 _x0041_ "a"\r\n\tb  \x01 é 😀 http://localhost', "007", "<r>a & b</r>"]
ADJUSTED_STUDENT_ID = "108"


def edit_in_libreoffice(input_path, output_path, temporary_directory):
    pipe_name = temporary_directory.name
    command = [
        "soffice",
        "--headless",
        f"-env:UserInstallation={(temporary_directory / 'profile').as_uri()}",
        f"--accept=pipe,name={pipe_name};urp;",
    ]
    with subprocess.Popen(command) as process:
        try:
            urls = input_path.as_uri(), output_path.as_uri()
            get_command_output("/usr/bin/python3", CLIENT_SCRIPT, pipe_name, *urls)
            process.wait(EXIT_TIMEOUT_SECONDS)
        finally:
            process.terminate()


def assert_sorted_filtered_and_wrapped(original_path, edited_path):
    original_rows = MarksWorkbook(original_path).get_rows("Q1")
    edited_workbook = MarksWorkbook(edited_path)
    edited_rows = edited_workbook.get_rows("Q1")
    assert [row["id"].value for row in original_rows] != [row["id"].value for row in edited_rows]

    dimensions = edited_workbook.workbook.worksheets[0].row_dimensions
    assert any(dimension.hidden for dimension in dimensions.values())
    heights = [dimensions[row["id"].row].height for row in edited_rows]
    assert max(heights) > 2 * min(filter(None, heights))  # long answers wrap in taller rows


def test_marks_survive_sorting_filtering_and_saving_in_libreoffice(tmp_path):
    files = export_canvas(generate_students(20)).files
    files["special_203_1_lab.ipynb"] = create_submission(written_answers=SPECIAL_ANSWERS)
    download_path = write_files(tmp_path, {"download.zip": create_zip(files)}) / "download.zip"
    original_path = grade_paths([download_path], tmp_path / "first").directory / "marks.xlsx"
    edited_path = tmp_path / "edited.xlsx"
    edit_in_libreoffice(original_path, edited_path, tmp_path)
    assert_sorted_filtered_and_wrapped(original_path, edited_path)
    assert read_workbook(edited_path).state == read_workbook(original_path).state != LEGACY_STATE

    output = grade_paths([download_path], tmp_path / "final", "--marks", edited_path)
    rows = [row for row in read_csv_rows(output.directory / "totals.csv") if row["code"]]
    assert len(rows) == 18
    assert "Marks that are in no total" not in output.stdout
    for row in rows:
        assert float(row["written"]) == 3 * (int(row["id"]) % 5 / 2)
        expected = ("-0.5", "'=late") if row["id"] == ADJUSTED_STUDENT_ID else ("0", "")
        assert (row["adjustment"], row["note"]) == expected
