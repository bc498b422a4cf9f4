"""From each platform's download to the gradebook and the feedback archive that it imports."""

import csv
import io
import json
import zipfile

import nbformat
import pytest

from support.classes import (
    PLATFORM_EXPORTERS,
    export_blackboard,
    export_brightspace,
    export_canvas,
    export_moodle,
    generate_students,
)
from support.files import create_zip, read_csv_rows, write_files
from support.grading import grade_paths
from support.marked_class import open_workbook
from support.notebooks import LAB_01, LAB_02, create_submission

*PLATFORM_STUDENTS, EMAIL_STUDENT, UNLISTED_STUDENT = generate_students(12)
ROSTER_STUDENTS = [*PLATFORM_STUDENTS, EMAIL_STUDENT]
IDENTIFYING_HEADINGS = {
    export_canvas: ("Student", "ID", "Section"),
    export_moodle: ("Identifier", "Last modified (grade)"),
    export_blackboard: ("Username",),
    export_brightspace: ("OrgDefinedId", "End-of-Line Indicator"),
}


def compute_expected_totals(workbook):
    """Return the expected text of each grade cell for the marks in `workbook`, by platform id."""
    rows = [row for sheet_suffix in ("Q1", "Q2", "Q3") for row in workbook.get_rows(sheet_suffix)]
    expected_totals = {EMAIL_STUDENT.platform_id: "7"}  # 7 correct exercises and no written answers
    for student in PLATFORM_STUDENTS:
        if student.expected_code_score is not None:
            id_suffix = str(student.platform_id)
            marks = [row["mark"].value for row in rows if row["id"].value.endswith(id_suffix)]
            assert len(marks) == 3
            expected_totals[student.platform_id] = f"{student.expected_code_score + sum(marks):g}"
    return expected_totals


def create_expected_gradebook(exporter, expected_totals):
    """Return the importer's columns of `exporter`'s roster, for each of `expected_totals`."""
    export = exporter(ROSTER_STUDENTS)
    encoding, delimiter = ("utf-16", "\t") if exporter is export_blackboard else ("utf-8-sig", ",")
    rows = list(csv.DictReader(io.StringIO(export.roster.decode(encoding)), delimiter=delimiter))
    student_rows = rows[-len(ROSTER_STUDENTS) :]
    return [
        {heading: row[heading] for heading in IDENTIFYING_HEADINGS[exporter]}
        | {export.grade_column: expected_totals[student.platform_id]}
        for student, row in zip(ROSTER_STUDENTS, student_rows, strict=True)
        if student.platform_id in expected_totals
    ]


def validate_canvas_feedback(member_name, content, download_files):
    """Assert that `content` can replace `member_name` in `download_files`. Return its notebook."""
    assert member_name in download_files
    if member_name.endswith(".zip"):
        content = zipfile.Path(io.BytesIO(content), f"{LAB_01}.ipynb").read_bytes()
    else:
        cells = json.loads(content)["cells"]
        student_cells = [cell for cell in cells if "feedback" not in cell.get("id", "")]
        assert student_cells == download_files[member_name]["cells"]
    nbformat.reads(content.decode(), 4)
    return content


@pytest.mark.parametrize("exporter", PLATFORM_EXPORTERS)
def test_two_runs_produce_gradebook_and_feedback_archive(tmp_path, exporter):
    download_files = exporter([*PLATFORM_STUDENTS, UNLISTED_STUDENT]).files
    emailed_notebook = create_submission(
        student_name=EMAIL_STUDENT.full_name, student_id=EMAIL_STUDENT.student_id
    )
    files = {
        "download.zip": create_zip(download_files),
        "export.csv": exporter(ROSTER_STUDENTS).roster,
        "late/attachment": emailed_notebook,
    }
    write_files(tmp_path, files)
    first_output = grade_paths([tmp_path / "download.zip"], tmp_path / "week1")
    workbook = open_workbook(first_output).fill_missing_marks(1.5)
    for row in workbook.get_rows("Q1"):
        row["comment"].value = "State the <units>."
    flags = "--marks", workbook.save(tmp_path / "marks.xlsx"), "--roster", tmp_path / "export.csv"
    output = grade_paths([tmp_path / "download.zip", tmp_path / "late"], tmp_path / "final", *flags)

    expected_totals = compute_expected_totals(workbook)
    (gradebook_path,) = output.directory.glob("*-*.csv")
    assert gradebook_path.name == f"gradebook-{LAB_01}.csv"
    expected_rows = create_expected_gradebook(exporter, expected_totals)
    actual_rows = read_csv_rows(gradebook_path)
    assert len(actual_rows) == len(expected_rows)
    assert all(row in actual_rows for row in expected_rows)
    omissions_text = output.stdout.partition("Omitted from gradebook")[2]
    for expected_reason in ["no submission", "PDF", f"this is {LAB_02}", "not on the roster"]:
        assert expected_reason in omissions_text

    with zipfile.ZipFile(output.directory / "feedback.zip") as archive:
        archive_members = [
            (member_name, archive.read(member_name)) for member_name in archive.namelist()
        ]
    # The archive includes `UNLISTED_STUDENT`, who has an upload. `EMAIL_STUDENT` has no upload, and
    # is included only for Blackboard, which has no bulk feedback upload.
    assert len(archive_members) == len(expected_totals) + (
        1 if exporter is export_blackboard else 0
    )
    for member_name, content in archive_members:
        if exporter is export_canvas:
            content = validate_canvas_feedback(member_name, content, download_files)
        elif exporter is not export_blackboard:
            upload_directory = member_name.partition("/")[0].rstrip("_")
            assert any(path.startswith(f"{upload_directory}/") for path in download_files)
        assert b"Total: " in content
        assert b"State the" in content or EMAIL_STUDENT.first_name in member_name
