"""Marks for written answers, from one run to the next."""

import pytest

from regression_lab.marking.workbook_schema import WorkbookConflictError
from support.marked_class import CLASS_FILES, get_total_scores, open_workbook, regrade_class
from support.notebooks import LAB_01, create_submission
from support.plans import plan_files


def test_workbooks_of_two_markers_are_merged(tmp_path, workbook, other_workbook):
    for student_name in CLASS_FILES:
        workbook.set_cells("Q1", student_name, mark="1,5").set_cells("Q2", student_name, mark=2)
    other_workbook.set_cells("Q3", "ben", mark=1, comment="Found it in the code.")
    other_workbook.set_cells("Q3", "ana", mark=0.5)
    other_workbook.set_cells("Q1", "ana", mark=1.5, comment="Units?")
    for workbook_copy in (workbook, other_workbook):
        workbook_copy.set_cells("adjustments", None, student="Ben", points=-1, reason="Late")

    output = regrade_class(tmp_path, workbook, other_workbook)
    assert get_total_scores(output) == {"ana": "11", "ben": "9.5", "cy": ""}
    assert list(output.totals["ben"].values())[3:] == ["6", "4.5", "-1", "9.5", "13", "Late"]
    assert "Units?" in output.read_feedback("ana")
    assert "Total: 9.5 of 13" in output.read_feedback("ben")

    next_output = regrade_class(tmp_path, output.directory / "marks.xlsx", output_name="next")
    assert next_output.totals == output.totals


def test_different_marks_for_one_answer_conflict(tmp_path, workbook, other_workbook):
    workbook.set_cells("Q2", "ana", mark=1.5)
    other_workbook.set_cells("Q2", "ana", mark=0)
    with pytest.raises(WorkbookConflictError) as error_info:
        plan_files(tmp_path, CLASS_FILES, [workbook, other_workbook])
    expected_location = f"sheet '{LAB_01} Q2', row {workbook.find_row('Q2', 'ana')['mark'].row}"
    assert f"0.xlsx, {expected_location}: 1.5" in str(error_info.value)
    assert f"1.xlsx, {expected_location}: 0" in str(error_info.value)
    assert not (tmp_path / "out").exists()


def test_mark_is_retained_until_its_answer_is_resubmitted(tmp_path, workbook):
    workbook.fill_missing_marks()
    workbook.set_cells("adjustments", None, student="cy", points=0.5, reason="Helped")
    changed_files = {
        "ana": create_submission(written_answers=["Grows.", "100 times.", "No."]),
        "ben": CLASS_FILES["ben"],
        "late/ben": CLASS_FILES["ben"],
        "late/al": CLASS_FILES["cy"],
    }
    second_output = regrade_class(tmp_path, workbook, files=changed_files)
    assert sorted(get_total_scores(second_output).values()) == ["", "", "", "10"]
    assert second_output.totals["ben [out-class]"]["total"] == "10"
    changed_row = open_workbook(second_output).find_row("Q2", "ana")
    assert changed_row["mark"].value is None
    assert "changed since it was given 2" in changed_row["note"].value
    assert "the answer has changed" in second_output.summary_html
    assert "cy: adjustment of +0.5" in second_output.stdout

    restored_files = CLASS_FILES | {"late/ben": CLASS_FILES["ben"]}
    second_workbook_path = second_output.directory / "marks.xlsx"
    third_output = regrade_class(
        tmp_path, second_workbook_path, files=restored_files, output_name="third"
    )
    expected_scores = {"ana": "13", "ben": "10", "late/ben": "", "cy": "11.5"}
    assert get_total_scores(third_output) == expected_scores
