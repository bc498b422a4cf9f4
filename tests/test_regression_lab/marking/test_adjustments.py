"""Merging the `adjustments` sheets, and their effect on a total."""

import pytest

from regression_lab.marking.workbook_schema import WorkbookConflictError, WorkbookError
from support.marked_class import CLASS_FILES, regrade_class
from support.notebooks import LAB_01
from support.plans import plan_files


@pytest.mark.parametrize(
    ("cells", "expected_label"), [({"student": "di"}, "di"), ({"id": "99"}, "99")]
)
def test_adjustment_for_unknown_student_is_rejected(tmp_path, workbook, cells, expected_label):
    workbook.set_cells("adjustments", None, points=1, reason="Late", **cells)
    with pytest.raises(WorkbookError, match=f"'{expected_label}' matches no student"):
        plan_files(tmp_path, CLASS_FILES, [workbook])


def test_adjustment_for_reassigned_name_is_rejected(tmp_path, workbook):
    workbook.set_cells("files", "ana.ipynb", student="Di")
    workbook.set_cells("files", "ben.ipynb", student="ana", id="7")
    workbook.set_cells("adjustments", None, student="ana", points=-1, reason="Late")
    with pytest.raises(WorkbookError, match="'ana' matches several students"):
        plan_files(tmp_path, CLASS_FILES, [workbook])


def test_repeated_row_is_a_copy_only_across_workbooks(tmp_path, workbook, other_workbook):
    for workbook_copy in (workbook, workbook, other_workbook):
        workbook_copy.set_cells("adjustments", None, student="ana", points=-1, reason="Late")
    plan = plan_files(tmp_path, CLASS_FILES, [workbook, other_workbook])
    actual_adjustments = [
        (entry.key.owner.name, entry.key.lab_name, entry.points)
        for entry in plan.edits.manual_points.entries
    ]
    assert actual_adjustments == [("ana", LAB_01, -1), ("ana", LAB_01, -1)]


def test_copies_with_different_points_conflict(tmp_path, workbook, other_workbook):
    workbook.set_cells("adjustments", None, student="ana", points=-1, reason="Late")
    other_workbook.set_cells("adjustments", None, student="ana", points=-2, reason="late")
    with pytest.raises(WorkbookConflictError):
        plan_files(tmp_path, CLASS_FILES, [workbook, other_workbook])


def test_negative_total_is_clamped_and_listed_as_low(tmp_path, workbook):
    workbook.fill_missing_marks()
    workbook.set_cells("adjustments", None, student="ana", points=-20, reason="Copied")
    output = regrade_class(tmp_path, workbook)
    total_row = output.totals["ana"]
    assert (total_row["total"], total_row["note"]) == ("0", "Copied; raised to the minimum of 0")
    assert "ana</a>: 7 of 7 for code, 0 of 13 in total" in output.summary_html
