"""The content of feedback.zip. test_platform_round_trip.py covers the layout of each platform."""

import json
import zipfile

from regression_lab.report import feedback_page
from support.files import write_files
from support.grading import grade_files, grade_paths
from support.notebooks import LAB_02, create_submission, load_solution
from support.workbooks import MarksWorkbook

MARKING_NOTE = "One mark for about 428 cm."


def read_archive_member(output, member_name):
    with zipfile.ZipFile(output.directory / "feedback.zip") as archive:
        return archive.read(member_name).decode()


def test_returned_notebook_omits_marking_notes(tmp_path):
    solution = load_solution()
    assert MARKING_NOTE in json.dumps(solution)
    output = grade_files(tmp_path, {"ana_LATE_7_1_a": solution})
    returned_notebook = read_archive_member(output, "ana_LATE_7_1_a.ipynb")
    assert "**Answer 3.**" in returned_notebook
    assert MARKING_NOTE not in returned_notebook


def test_two_labs_never_share_an_archive_path(tmp_path):
    files = {
        "week1/ana_LATE_7_1_a": create_submission(student_name="Ana", student_id="S7"),
        "week2/ben_LATE_8_2_a": create_submission(LAB_02),
        "email/attachment": create_submission(LAB_02, student_name="Ana", student_id="S7"),
    }
    input_paths = list(write_files(tmp_path / "class", files).iterdir())
    output = grade_paths(input_paths, tmp_path / "out")
    assert "Lab 01" in read_archive_member(output, "ana_LATE_7_1_a.ipynb")
    assert "attachment.ipynb" in output.stdout.partition("Omitted from feedback.zip")[2]


def test_feedback_shows_manual_total_without_unmarked_answers(tmp_path):
    first_output = grade_files(
        tmp_path, {"ana_LATE_7_1_a": create_submission(written_answers=["Yes."])}
    )
    workbook = MarksWorkbook(first_output.directory / "marks.xlsx")
    workbook.set_cells("manual totals", None, student="ana", total=9.5, reason="Marked on paper")
    workbook_path = workbook.save(tmp_path / "marks.xlsx")
    output = grade_paths([tmp_path / "class"], tmp_path / "second", "--marks", workbook_path)
    for feedback in (
        output.read_feedback("ana"),
        read_archive_member(output, "ana_LATE_7_1_a.ipynb"),
    ):
        assert "Total: 9.5 of 13" in feedback and "Marked on paper" in feedback
        assert feedback_page.MANUAL_TOTAL_NOTICE in feedback
        assert "not marked yet" not in feedback


def test_file_removed_after_execution_still_gets_feedback(tmp_path, monkeypatch):
    render_feedback_page = feedback_page.render_feedback_page

    def remove_file_and_render(*arguments):
        (tmp_path / "class" / "ana_LATE_7_1_a.ipynb").unlink()
        return render_feedback_page(*arguments)

    monkeypatch.setattr(feedback_page, "render_feedback_page", remove_file_and_render)
    output = grade_files(tmp_path, {"ana_LATE_7_1_a": create_submission()})
    assert output["ana"]["score"] == "7"
    assert "Your notebook is not shown" in output.read_feedback("ana")
    returned_notebook = json.loads(read_archive_member(output, "ana_LATE_7_1_a.ipynb"))
    assert returned_notebook["cells"][0]["source"].startswith("# Feedback")
