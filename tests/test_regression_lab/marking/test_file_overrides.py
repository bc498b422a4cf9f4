"""The `files` sheet: the student of a file, and which file counts."""

import pytest

from regression_lab.collect.students import FileOverride
from regression_lab.marking.workbook_schema import WorkbookConflictError, WorkbookError
from support.files import write_files
from support.grading import grade_files
from support.marked_class import CLASS_FILES, get_total_scores, open_workbook, regrade_class
from support.notebooks import LAB_01, create_submission
from support.plans import plan_files


def test_overrides_reassign_and_select_files(tmp_path, workbook):
    workbook.fill_missing_marks(1)
    workbook.set_cells("files", "ben.ipynb", student="ana", counts="yes")
    workbook.set_cells("files", "cy.ipynb", student="Cy Wu", id="9")
    output = regrade_class(tmp_path, workbook)
    # The selected file has no third answer, but ana's other file has one.
    assert output.totals["ana"]["note"] == "not marked yet: question 3 (changed since marked)"

    next_workbook = open_workbook(output).set_cells("Q3", "ana", mark=0)
    next_output = regrade_class(tmp_path, next_workbook, output_name="next")
    assert get_total_scores(next_output) == {"ana": "8", "Cy Wu": "9"}


def test_total_of_conflicting_submissions_is_held_until_overridden(tmp_path):
    files = {
        "a": create_submission(student_id="7", mean="return 0"),
        "b": create_submission(student_id="7"),
    }
    write_files(tmp_path, {"roster.csv": b"name,id\nAna,7"})
    output = grade_files(tmp_path, files, "--roster", tmp_path / "roster.csv")
    assert get_total_scores(output) == {"Ana": ""}
    assert "the same id, 7" in output.summary_html
    assert not (output.directory / f"gradebook-{LAB_01}.csv").exists()

    workbook = open_workbook(output).set_cells("files", "b.ipynb", student="Ben")
    next_output = regrade_class(tmp_path, workbook, files=files, output_name="next")
    assert get_total_scores(next_output) == {"a": "6", "Ben": "7"}


def test_compatible_overrides_are_combined(tmp_path, workbook, other_workbook):
    workbook.set_cells("files", "ana.ipynb", student="Di")
    other_workbook.set_cells("files", "ana.ipynb", counts="no")
    plan = plan_files(tmp_path, CLASS_FILES, [workbook, other_workbook])
    assert list(plan.edits.file_overrides.by_submission.values()) == [FileOverride("Di", "", False)]


@pytest.mark.parametrize(
    ("heading", "first_value", "second_value"), [("student", "Di", "Ed"), ("counts", "yes", "no")]
)
def test_different_overrides_conflict(
    tmp_path, workbook, other_workbook, heading, first_value, second_value
):
    workbook.set_cells("files", "ana.ipynb", **{heading: first_value})
    other_workbook.set_cells("files", "ana.ipynb", **{heading: second_value})
    with pytest.raises(WorkbookConflictError, match=f"(?s): {first_value}.*: {second_value}"):
        plan_files(tmp_path, CLASS_FILES, [workbook, other_workbook])


def test_two_counted_files_for_one_lab_are_rejected(tmp_path, workbook):
    workbook.set_cells("files", "ana.ipynb", counts="yes")
    workbook.set_cells("files", "ben.ipynb", student="ana", counts="yes")
    with pytest.raises(WorkbookError, match="the one file that counts for ana"):
        plan_files(tmp_path, CLASS_FILES, [workbook])
