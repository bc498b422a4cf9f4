"""Consistency and escaping across all outputs of one run."""

import re

import pytest

from support.files import create_zip, write_files
from support.grading import grade_paths
from support.marked_class import open_workbook
from support.notebooks import (
    LAB_01,
    LAB_02,
    create_modified_solution,
    create_submission,
    find_cell,
    insert_code_cell,
    load_solution,
    load_starter,
)


@pytest.fixture(scope="module")
def canvas_output(tmp_path_factory):
    """The output for a Canvas download, which grading must not modify."""
    course_checkout_files = {}
    for lab_name in (LAB_01, LAB_02):
        course_checkout_files[f"course/notebooks/{lab_name}.ipynb"] = load_starter(lab_name)
        course_checkout_files[f"course/notebooks/key/{lab_name}.ipynb"] = load_solution(lab_name)
    work_and_solution_files = {
        "solutions/work.ipynb": create_submission(mean="return sum(values)"),
        "01.ipynb": load_solution(),
    }
    download_zip = create_zip(
        {
            "liana_11_1_lab1.ipynb": create_submission(),
            "liana_11_2_lab1-1.ipynb": load_starter(),
            "liana_11_3_lab2.ipynb": create_submission(LAB_02),
            "liana_LATE_12_4_work.zip": create_zip(work_and_solution_files),
            "müllerzoë_13_5_lab1.pdf": b"%PDF",
            "ngzed_14_6_all.zip": create_zip(course_checkout_files),
            "zoe.ipynb": create_submission(),
        }
    )
    directory = write_files(tmp_path_factory.mktemp("canvas"), {"class.zip": download_zip})
    output = grade_paths([directory / "class.zip"], directory / "out")
    assert (directory / "class.zip").read_bytes() == download_zip
    return output


def test_grades_csv_has_one_row_per_file(canvas_output):
    rows = canvas_output.grade_rows
    assert [(row["student"], row["id"], row["score"], row["counts"]) for row in rows] == [
        ("liana", "11", "7", "yes"),
        ("liana", "11", "", "no"),
        ("liana", "11", "5", "no"),
        ("liana", "12", "7", "no"),
        ("liana", "12", "6", "yes"),
        ("müllerzoë", "13", "", "no"),
        ("ngzed", "14", "0", "yes"),
        ("ngzed", "14", "", "no"),
        ("ngzed", "14", "7", "no"),
        ("ngzed", "14", "5", "no"),
        ("zoe", "", "7", "yes"),
    ]
    assert "late" in rows[3]["note"]


def test_exercises_csv_and_pages_agree_with_grades_csv(canvas_output):
    for grade_row in canvas_output.grade_rows:
        rows = [row for row in canvas_output.exercise_rows if row["number"] == grade_row["number"]]
        assert sum(int(row["score"]) for row in rows) == int(grade_row["score"] or 0)
        assert {row["counts"] for row in rows} <= {grade_row["counts"]}
        page_html = (canvas_output.directory / grade_row["feedback"]).read_text(encoding="utf-8")
        assert ("does not count" in page_html) == (grade_row["counts"] == "no")


def test_canvas_gradebook_omissions_are_reported(canvas_output):
    (gradebook_path,) = canvas_output.directory.glob("canvas*")
    expected_lines = [f"Student,ID,Section,{LAB_01}", "liana,11,,7", "liana,12,,6", "ngzed,14,,0"]
    assert gradebook_path.read_text().splitlines() == expected_lines
    for report_text in (canvas_output.summary_html, canvas_output.stdout):
        assert "zoe: no Canvas id" in report_text
        assert "müllerzoë (13): no file counts" in report_text
        assert "only the code points" in report_text


def test_summary_lists_action_items_then_low_scores_then_mistakes(canvas_output):
    expected_fragments = [
        "Action items",
        "PDF",
        "Who needs help",
        "ngzed",
        "reteach",
        "<td>the sum</td>",
    ]
    assert re.search(".*".join(expected_fragments), canvas_output.summary_html, re.DOTALL)


def test_student_input_is_escaped_in_every_output(tmp_path):
    script_tag = "<script>alert(1)</script>"
    notebook = create_modified_solution(mean=f"raise ValueError('`{script_tag}`')")
    find_cell(notebook, "**Answer 1.")["source"] = script_tag
    display_data = {"image/png": f'">{script_tag}', "text/html": script_tag}
    insert_code_cell(f"print('{script_tag}')\ndisplay({display_data!r}, raw=True)", notebook)
    html_name = "<img src=x onerror=alert(1)>"
    student_names = ["=1+1", "@cmd", html_name, "../../escape", "+1", "-1"]
    write_files(
        tmp_path,
        {
            "class.zip": create_zip(
                {f"{student_name}.ipynb": notebook for student_name in student_names}
            )
        },
    )

    output = grade_paths([tmp_path / "class.zip"], tmp_path / "a" / "b" / "out")
    expected_names = {"'=1+1", "'@cmd", html_name, "escape", "'+1", "'-1"}
    assert {row["student"] for row in output.grade_rows} == expected_names
    assert {row["student"] for row in output.exercise_rows} == expected_names
    page_paths = list(tmp_path.rglob("*.html"))
    assert len(page_paths) == len(student_names) + 1
    for path in page_paths:
        assert path.is_relative_to(output.directory)
        page_html = path.read_text(encoding="utf-8")
        assert (
            "&lt;script&gt;" in page_html
            and "<script" not in page_html
            and "<img src=x" not in page_html
        )
    rows = open_workbook(output).get_rows("Q1")
    actual_cells = [(row["student"].data_type, row["answer"].value) for row in rows]
    assert actual_cells == [("s", script_tag)] * len(student_names)
