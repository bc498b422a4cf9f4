"""The marks.xlsx that the grader writes."""

from support.grading import grade_files
from support.marked_class import CLASS_FILES, open_workbook
from support.notebooks import LAB_01, create_submission


def test_question_sheet_is_ready_for_marking(tmp_path):
    output = grade_files(tmp_path, CLASS_FILES)
    workbook = open_workbook(output)

    sheet = workbook.workbook[f"{LAB_01} Q3"]
    assert "day 365" in sheet["A1"].value
    assert "Marking notes: One mark for about 428 cm." in sheet["A2"].value
    assert sheet.freeze_panes == "A4"
    assert sheet.data_validations.dataValidation[0].sqref == "D4:D6"

    empty_answer_row = workbook.get_rows("Q3")[-1]
    assert (empty_answer_row["student"].value, empty_answer_row["mark"].value) == ("ben", 0)

    formula_row = workbook.find_row("Q1", "ben")
    assert formula_row["answer"].data_type == "s" and formula_row["answer"].alignment.wrap_text
    assert (output.directory / formula_row["page"].hyperlink.target).is_file()

    held_row = output.totals["cy"]
    assert (held_row["total"], held_row["note"]) == ("", "not marked yet: question 1, 3")


def test_note_shows_answer_from_superseded_file(tmp_path):
    files = {
        "ana_LATE_1_1_a": create_submission(),
        "ana_LATE_1_2_b": create_submission(written_answers=["Grows."], mean="return 0"),
    }
    row = open_workbook(grade_files(tmp_path, files)).find_row("Q1", "ana")
    assert row["mark"].value is None
    assert "file 2, which does not count: Grows." in row["note"].value
