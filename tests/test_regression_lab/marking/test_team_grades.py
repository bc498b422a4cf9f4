"""Each member of a Moodle team gets the team's total, with their own adjustments."""

import pytest

from regression_lab.marking.holds import SeveralGrades
from support.cached_grader import copy_workbook
from support.exports import create_moodle_worksheet
from support.notebooks import create_submission

WORKSHEET = create_moodle_worksheet([""] * 4, groups=("Red", "Blue", "Red", "Red"))  # ids 11 to 14
TEAM_FILES = {"Red_12_assignsubmission_file/lab": create_submission()}


@pytest.fixture
def workbook(grader):
    return copy_workbook(grader.grade_round(TEAM_FILES, roster=WORKSHEET))


def test_member_entries_apply_to_that_member_and_are_listed(grader, workbook):
    workbook.set_cells("adjustments", None, student="Red", points=-1, reason="Late")
    workbook.set_cells("adjustments", None, id="13", points=2, reason="Extra work")
    workbook.set_cells("manual totals", None, id="14", total=3, reason="Absent")
    report = grader.grade_round(TEAM_FILES, workbook, roster=WORKSHEET)
    assert {grade.id: grade.score for grade in report.grades} == {"11": 6, "13": 8, "14": 3}

    summary = (report.plan.options.output_directory / "summary.html").read_text(encoding="utf-8")
    assert "8 (member of Red; Late; Extra work)" in summary
    assert "3 (manual total: Absent)" in summary


def test_member_with_own_file_is_held(grader, workbook):
    files = TEAM_FILES | {"own": create_submission(student_id="11")}
    report = grader.grade_round(files, workbook, roster=WORKSHEET)
    hold_types = {grade.id: set(map(type, grade.hold_reasons)) for grade in report.grades}
    assert hold_types == {"11": {SeveralGrades}, "13": set(), "14": set()}
