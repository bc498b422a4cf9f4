"""Copies of a workbook merge by what each person changed."""

from itertools import permutations

import pytest

from regression_lab.marking.workbook_schema import (
    STATE_SHEET,
    WorkbookConflictError,
    WorkbookError,
)
from support.cached_grader import copy_workbook, get_scores
from support.notebooks import create_submission, insert_markdown_cell

FILES = {name: create_submission(written_answers=["Grows.", "Bigger.", "No."]) for name in "ab"}
EMPTY_ADJUSTMENT = dict.fromkeys(["student", "id", "lab", "points", "reason"])


@pytest.fixture
def first_workbook(grader):
    """The first round's workbook, with marks, a comment, an adjustment and an override."""
    workbook = copy_workbook(grader.grade_round(FILES)).fill_missing_marks()
    workbook.set_cells("Q1", "a", comment="Copied from Dev?")
    workbook.set_cells("adjustments", None, student="a", points=-1, reason="Lat")
    return workbook.set_cells("files", "b.ipynb", student="Bo")


@pytest.fixture
def second_report(grader, first_workbook):
    report = grader.grade_round(FILES, first_workbook)
    assert get_scores(report) == {"a": 12, "Bo": 13}
    return report


def summarise_report(report):
    """Return each student's total, first comment and adjustment reasons in `report`."""
    return {
        total.student.name: (
            total.score,
            total.answers[1].comment,
            *(adjustment.reason for adjustment in total.adjustments),
        )
        for total in report.totals
    }


def delete_row(workbook, title_suffix, key_suffix):
    cell = next(iter(workbook.find_row(title_suffix, key_suffix).values()))
    cell.parent.delete_rows(cell.row)


UNEDITED = {"a": (12, "Copied from Dev?", "Lat"), "Bo": (13, "")}
EDITS = {
    "mark": (("Q2", "a", {"mark": 0}), {"a": (10, "Copied from Dev?", "Lat")}),
    "cleared mark": (("Q2", "a", {"mark": None}), {"a": (None, "Copied from Dev?", "Lat")}),
    "comment": (("Q1", "a", {"comment": "Good."}), {"a": (12, "Good.", "Lat")}),
    "cleared comment": (("Q1", "a", {"comment": None}), {"a": (12, "", "Lat")}),
    "reason": (("adjustments", "a", {"reason": "Late"}), {"a": (12, "Copied from Dev?", "Late")}),
    "points": (("adjustments", "a", {"points": -3}), {"a": (10, "Copied from Dev?", "Lat")}),
    "deleted adjustment": (("adjustments", "a", EMPTY_ADJUSTMENT), {"a": (13, "Copied from Dev?")}),
    "adjusted student": (
        ("adjustments", "a", {"student": "Bo"}),
        {"a": (13, "Copied from Dev?"), "Bo": (12, "", "Lat")},
    ),
}


@pytest.mark.parametrize("edit_name", EDITS)
def test_edit_wins_over_untouched_and_earlier_copies(
    grader, first_workbook, second_report, edit_name
):
    (sheet, row_key, cells), expected_changes = EDITS[edit_name]
    edited = copy_workbook(second_report).set_cells(sheet, row_key, **cells)
    untouched = copy_workbook(second_report)
    for workbooks in permutations([edited, untouched]):
        report = grader.grade_round(FILES, *workbooks)
        assert summarise_report(report) == UNEDITED | expected_changes
    report = grader.grade_round(FILES, first_workbook, untouched, copy_workbook(report), edited)
    assert summarise_report(report) == UNEDITED | expected_changes


@pytest.mark.parametrize("deletes_row", [False, True])
def test_removed_override_wins_over_untouched_copy(grader, second_report, deletes_row):
    edited = copy_workbook(second_report).set_cells("files", "b.ipynb", student=None)
    if deletes_row:
        delete_row(edited, "files", "b.ipynb")
    report = grader.grade_round(FILES, copy_workbook(second_report), edited)
    assert get_scores(report) == {"a": 12, "b": 13}


def test_removing_sheets_and_answer_rows_from_one_copy_loses_nothing(grader, second_report):
    partial_copy = copy_workbook(second_report)
    delete_row(partial_copy, "Q1", "a")
    for sheet_name in ("adjustments", "files"):
        del partial_copy.workbook[sheet_name]
    report = grader.grade_round(FILES, partial_copy, copy_workbook(second_report))
    assert summarise_report(report) == UNEDITED


def test_edit_and_new_adjustment_in_different_copies_both_apply(grader, second_report):
    edited = copy_workbook(second_report).set_cells("adjustments", "a", reason="Late")
    extended = copy_workbook(second_report)
    extended.set_cells("adjustments", None, student="a", points=0.5, reason="Bonus")
    report = grader.grade_round(FILES, edited, extended)
    assert summarise_report(report)["a"] == (12.5, "Copied from Dev?", "Late", "Bonus")


def test_all_conflicts_are_listed_at_once(grader, second_report):
    workbooks = [copy_workbook(second_report) for _ in range(2)]
    for index, workbook in enumerate(workbooks):
        workbook.set_cells("Q2", "a", mark=index).set_cells("Q1", "a", comment=f"Comment {index}")
        workbook.set_cells("adjustments", None, student="Bo", points=-1, reason=f"Reason {index}")
        workbook.set_cells("files", "a.ipynb", counts=["yes", "no"][index])
    workbooks[0].set_cells("adjustments", "a", **EMPTY_ADJUSTMENT)
    workbooks[1].set_cells("adjustments", "a", points=-2)
    with pytest.raises(WorkbookConflictError) as error_info:
        grader.grade_round(FILES, *workbooks)
    conflicting_values = [
        {value for _, value in conflict.rows} for conflict in error_info.value.conflicts
    ]
    assert sorted(conflicting_values, key=sorted) == [
        {"'Comment 0'", "'Comment 1'"},
        {"-1, 'Reason 0'", "-1, 'Reason 1'"},
        {"-2, 'Lat'", "deleted"},
        {"0", "1"},
        {"no", "yes"},
    ]


def test_new_adjustments_entered_together_in_one_copy_both_apply(grader, second_report):
    workbooks = [copy_workbook(second_report) for _ in range(2)]
    for workbook, reasons in zip(workbooks, [["Late", "Untidy"], ["Untidy"]], strict=True):
        for reason in reasons:
            workbook.set_cells("adjustments", None, student="Bo", points=-1, reason=reason)
    assert get_scores(grader.grade_round(FILES, *workbooks))["Bo"] == 11


def test_late_copy_of_earlier_round_adds_its_marks(grader):
    first_report = grader.grade_round(FILES)
    prompt_copy, late_copy = (copy_workbook(first_report) for _ in range(2))
    prompt_copy.set_cells("Q1", "a", mark=1).set_cells("Q2", "a", mark=1)
    late_copy.set_cells("Q3", "a", mark=2)
    latest_copy = copy_workbook(grader.grade_round(FILES, prompt_copy))
    assert get_scores(grader.grade_round(FILES, latest_copy, late_copy))["a"] == 11


@pytest.mark.parametrize("damage", [lambda text: text[:-8], lambda text: f"é{text}"])
def test_damaged_state_is_rejected(grader, first_workbook, damage):
    cell = first_workbook.workbook[STATE_SHEET]["A1"]
    cell.value = damage(cell.value)
    with pytest.raises(WorkbookError, match=f"hidden sheet '{STATE_SHEET}' cannot be read"):
        grader.grade_round(FILES, first_workbook)


def test_version_2_mark_on_colab_badge_text_stays_attached(grader):
    badge = (
        '<a href="https://colab.research.google.com/github/a/b/blob/main/c.ipynb" target="_parent">'
        '<img src="https://colab.research.google.com/assets/colab-badge.svg" '
        'alt="Open In Colab"/></a>'
    )
    files = {"a": insert_markdown_cell(badge, create_submission())}
    report = grader.grade_round(files)
    legacy_answer = report.totals[0].notebook.legacy_answers[1]
    assert "colab" in legacy_answer
    workbook = copy_workbook(report).set_cells("Q1", "a", answer=legacy_answer, mark=1)
    del workbook.workbook[STATE_SHEET]
    report = grader.grade_round(files, workbook)
    assert (get_scores(report), report.unused_marks) == ({"a": 8}, {})


def test_cleared_cells_stay_cleared_while_their_file_is_absent(grader, second_report):
    edited = copy_workbook(second_report).set_cells("Q1", "a", mark=None, comment=None)
    edited.set_cells("files", "b.ipynb", student=None)
    report = grader.grade_round({"c": create_submission()}, edited)
    report = grader.grade_round(FILES, copy_workbook(report), copy_workbook(second_report))
    assert summarise_report(report) == {"a": (None, "", "Lat"), "b": (13, "")}
