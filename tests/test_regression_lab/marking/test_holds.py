"""A total is final only if every file is accounted for, and it has not fallen without an edit."""

import pytest

from regression_lab.marking.holds import (
    FilesAfterManualTotal,
    LowerResult,
    UnassignedFiles,
    UnmarkedAnswers,
    UnreviewedFiles,
)
from regression_lab.marking.workbook_schema import WorkbookConflictError, WorkbookError
from support.cached_grader import copy_workbook, get_hold_types, get_scores
from support.files import create_zip
from support.notebooks import LAB_01, create_submission, load_starter

ANSWERS = ["Grows.", "Bigger.", "No."]
OTHER_ANSWERS = ["It grows.", "Bigger.", "No."]
ROSTER = b"name,id\nAna Li,7\nBen Wu,8\nCy Ng,9\n"
UPLOAD_DIRECTORY = "Ana Li_7_assignsubmission_file"
FIRST_FILE, SECOND_FILE = f"{UPLOAD_DIRECTORY}/first", f"{UPLOAD_DIRECTORY}/second"


def create_work(written_answers=ANSWERS, has_wrong_mean=False):
    bodies = {"mean": "return sum(values)"} if has_wrong_mean else {}
    return create_submission(written_answers=written_answers, **bodies)


def grade_marked_round(grader, files, mark=2):
    """Return the report of the round after every answer in `files` has received `mark`."""
    workbook = copy_workbook(grader.grade_round(files)).fill_missing_marks(mark)
    return grader.grade_round(files, workbook)


@pytest.fixture
def final_workbook(grader):
    """The workbook of a round in which Ana's FIRST_FILE earned a final total of 13."""
    report = grade_marked_round(grader, {FIRST_FILE: create_work()})
    assert get_scores(report) == {"Ana Li": 13}
    return copy_workbook(report)


@pytest.mark.parametrize(
    ("replacement", "expected_holds"),
    [
        (load_starter(), [UnmarkedAnswers, LowerResult]),
        (create_work(written_answers=[]), [UnmarkedAnswers]),
        (create_work(has_wrong_mean=True), [LowerResult]),
    ],
    ids=["starter", "blank answers", "worse code"],
)
def test_worse_replacement_is_held_in_every_later_round(
    grader, final_workbook, replacement, expected_holds
):
    workbook = final_workbook
    for _ in range(2):
        report = grader.grade_round({FIRST_FILE: replacement}, workbook)
        assert get_hold_types(report, "Ana Li") == expected_holds
        workbook = copy_workbook(report)


def test_selecting_worse_replacement_accepts_lower_total(grader, final_workbook):
    files = {SECOND_FILE: create_work(has_wrong_mean=True)}
    report = grader.grade_round(files, final_workbook)
    (hold_reason,) = report.grades[0].hold_reasons
    assert hold_reason.earlier_total == 13
    workbook = copy_workbook(report).set_cells("files", "second.ipynb", counts="yes")
    assert get_scores(grader.grade_round(files, workbook)) == {"Ana Li": 12}


def test_lower_mark_for_changed_answer_lowers_total(grader, final_workbook):
    files = {FIRST_FILE: create_work(OTHER_ANSWERS)}
    workbook = copy_workbook(grader.grade_round(files, final_workbook)).fill_missing_marks(1)
    assert get_scores(grader.grade_round(files, workbook)) == {"Ana Li": 12}


def test_return_to_answer_with_lower_mark_is_held(grader):
    first_files, second_files = ({FIRST_FILE: create_work(a)} for a in (ANSWERS, OTHER_ANSWERS))
    workbook = copy_workbook(grade_marked_round(grader, first_files, mark=1))
    workbook = copy_workbook(grader.grade_round(second_files, workbook)).fill_missing_marks(2)
    report = grader.grade_round(second_files, workbook)
    assert get_scores(report) == {"Ana Li": 11}
    report = grader.grade_round(first_files, copy_workbook(report))
    assert get_hold_types(report, "Ana Li") == [LowerResult]


def test_baseline_survives_round_without_the_student(grader, final_workbook):
    report = grader.grade_round({"ben": create_work()}, final_workbook)
    files = {FIRST_FILE: create_work(has_wrong_mean=True)}
    report = grader.grade_round(files, copy_workbook(report))
    assert get_hold_types(report, "Ana Li") == [LowerResult]


def test_automatic_zeros_yield_to_answers_in_worse_file(grader):
    files = {FIRST_FILE: create_work(written_answers=[])}
    report = grade_marked_round(grader, files)
    assert get_scores(report) == {"Ana Li": 7}

    files[SECOND_FILE] = create_work(has_wrong_mean=True)
    report = grader.grade_round(files, copy_workbook(report))
    assert get_hold_types(report, "Ana Li") == [UnmarkedAnswers]
    workbook = copy_workbook(report)
    assert "Grows." in workbook.find_row("Q1", "Ana Li")["note"].value

    workbook.set_cells("Q1", "Ana Li", mark=0).fill_missing_marks(2)
    for _ in range(2):  # a 0 that the instructor entered stays
        report = grader.grade_round(files, workbook)
        assert get_scores(report) == {"Ana Li": 11}
        workbook = copy_workbook(report)


def test_document_in_zip_is_listed_and_prevents_automatic_zeros(grader):
    archive = create_zip({f"{LAB_01}.ipynb": create_work([]), "answers.docx": b"PK document"})
    files = {f"{UPLOAD_DIRECTORY}/work.zip": archive}
    report = grader.grade_round(files)
    assert get_hold_types(report, "Ana Li") == [UnmarkedAnswers]
    workbook = copy_workbook(report)
    assert "answers.docx" in workbook.find_row("Q2", "Ana Li")["note"].value
    assert workbook.find_row("files", "answers.docx")["given to"].value == "Ana Li (7)"
    assert get_scores(grader.grade_round(files, workbook.fill_missing_marks(1))) == {"Ana Li": 10}


@pytest.mark.parametrize(
    ("file_name", "content"),
    [("answers.pdf", b"%PDF-1.7"), ("second.ipynb", create_work(OTHER_ANSWERS, True))],
    ids=["document", "other answer"],
)
def test_file_that_arrives_after_marking_holds_total(grader, final_workbook, file_name, content):
    files = {FIRST_FILE: create_work(), f"{UPLOAD_DIRECTORY}/{file_name}": content}
    workbook = final_workbook
    for _ in range(2):
        report = grader.grade_round(files, workbook)
        assert get_hold_types(report, "Ana Li") == [UnreviewedFiles]
        workbook = copy_workbook(report)
    workbook.set_cells("files", file_name, counts="no")
    assert get_scores(grader.grade_round(files, workbook)) == {"Ana Li": 13}


def test_worse_file_with_same_answers_needs_no_decision(grader, final_workbook):
    files = {FIRST_FILE: create_work(), SECOND_FILE: create_work(has_wrong_mean=True)}
    assert get_scores(grader.grade_round(files, final_workbook)) == {"Ana Li": 13}


def test_better_file_after_override_holds_total(grader):
    files = {FIRST_FILE: create_work(has_wrong_mean=True)}
    workbook = copy_workbook(grader.grade_round(files)).fill_missing_marks()
    report = grader.grade_round(files, workbook.set_cells("files", "first.ipynb", counts="yes"))
    assert get_scores(report) == {"Ana Li": 12}

    files[SECOND_FILE] = create_work()
    report = grader.grade_round(files, copy_workbook(report))
    assert get_hold_types(report, "Ana Li") == [UnreviewedFiles]
    workbook = copy_workbook(report).set_cells("files", "first.ipynb", counts=None)
    assert get_scores(grader.grade_round(files, workbook)) == {"Ana Li": 13}


def test_unreadable_resubmission_holds_incomplete_code_score(grader):
    files = {FIRST_FILE: create_work(has_wrong_mean=True), f"{SECOND_FILE}.ipynb": b'{"cells": ['}
    report = grade_marked_round(grader, files)
    assert get_hold_types(report, "Ana Li") == [UnreviewedFiles]


def test_override_lapses_with_content_and_returns_with_it(grader):
    original_files = {"late": create_work()}
    workbook = copy_workbook(grader.grade_round(original_files)).fill_missing_marks()
    workbook.set_cells("files", "late.ipynb", student="Ana Li")
    report = grader.grade_round(original_files, workbook)
    assert get_scores(report) == {"Ana Li": 13}

    report = grader.grade_round({"late": create_work(OTHER_ANSWERS)}, copy_workbook(report))
    assert get_scores(report) == {"late": None}
    assert get_scores(grader.grade_round(original_files, copy_workbook(report))) == {"Ana Li": 13}


def test_file_that_may_be_a_students_holds_their_grade(grader):
    roster = b"name,id\nAna Li,7\nAna Li,8\n"
    files = {"a": create_submission(student_id="7"), "b": create_submission(student_name="Ana Li")}
    report = grader.grade_round(files, roster=roster)
    (grade,) = [grade for grade in report.grades if grade.id == "7"]
    assert list(map(type, grade.hold_reasons)) == [UnassignedFiles]
    workbook = copy_workbook(report).set_cells("files", "b.ipynb", id="8")
    report = grader.grade_round(files, workbook, roster=roster)
    assert {grade.id: grade.score for grade in report.grades} == {"7": 7, "8": 7}


def test_manual_total_needs_no_gradable_file(grader):
    files = {"Ana Li": create_work(), "Ben Wu.pdf": b"%PDF-1.7"}
    workbook = copy_workbook(grader.grade_round(files, roster=ROSTER))
    for cells in ({"student": "Ana Li"}, {"student": "Ben Wu"}, {"id": "9"}):
        workbook.set_cells("manual totals", None, total=11.5, reason="On paper", **cells)
    workbook.set_cells("adjustments", None, student="Cy Ng", points=-1, reason="Late")
    for _ in range(2):
        report = grader.grade_round(files, workbook, roster=ROSTER)
        assert get_scores(report) == {"Ana Li": 11.5, "Ben Wu": 11.5, "Cy Ng": 10.5}
        assert report.missing_students_by_lab == {LAB_01: ()}
        workbook = copy_workbook(report)

    report = grader.grade_round(files | {"Cy Ng": create_work()}, workbook, roster=ROSTER)
    assert get_hold_types(report, "Cy Ng") == [FilesAfterManualTotal]


@pytest.mark.parametrize(
    ("totals", "expected_error"), [([-1], WorkbookError), ([3, 4], WorkbookConflictError)]
)
def test_invalid_manual_totals_are_rejected(grader, final_workbook, totals, expected_error):
    for total in totals:
        final_workbook.set_cells("manual totals", None, id="7", total=total, reason="On paper")
    with pytest.raises(expected_error, match="manual totals"):
        grader.grade_round({FIRST_FILE: create_work()}, final_workbook)


def test_adjustment_by_second_roster_id_reaches_student(grader):
    roster = b"Student,ID,SIS User ID,Section\nAna Li,7,S70,A\n"
    files = {"Ana Li": create_work(written_answers=[])}
    workbook = copy_workbook(grader.grade_round(files, roster=roster))
    workbook.set_cells("adjustments", None, id="S70", points=-2, reason="Late")
    assert get_scores(grader.grade_round(files, workbook, roster=roster)) == {"Ana Li": 5}


def test_id_that_changes_its_student_between_rounds_is_rejected(grader):
    files = {"a": create_submission(student_id="7"), "b": create_submission(student_id="8")}
    workbook = copy_workbook(grader.grade_round(files))
    workbook.set_cells("files", "a.ipynb", student="Al", id="9")
    workbook.set_cells("files", "b.ipynb", student="Bo", id="7")
    workbook.set_cells("adjustments", None, id="7", points=-1, reason="Late")
    with pytest.raises(WorkbookError, match="'7' matches several students"):
        grader.grade_round(files, workbook)
