"""The data files that a notebook receives, and failures while it is graded."""

import re

from helpers.checks.labs import LAB_NAMES
from regression_lab import limits
from regression_lab.marking import execution
from regression_lab.marking.results import DataLimitExceeded, Exclusion, GraderFailure
from support.files import create_zip
from support.grading import grade_files
from support.notebooks import LAB_02, create_submission, find_cell
from support.plans import create_grading_report

LAB_07 = LAB_NAMES[7]


def create_data_reading_notebook(data_path):
    notebook = create_submission(LAB_07)
    cell = find_cell(notebook, "my_file =")
    cell["source"] = cell["source"].replace('data_file("penguins")', repr(data_path))
    return notebook


def create_data_file(row_count):
    rows = "".join(f"{index},{index * index % 7}\n" for index in range(row_count))
    return f"bill_length_mm,body_mass_g\n{rows}".encode()


def test_data_file_is_available_only_to_its_students_notebook(tmp_path):
    zipped_files = {
        "lab.ipynb": create_data_reading_notebook("data/cars.csv"),
        "data/cars.csv": create_data_file(12),
    }
    files = {
        "ana_1_1_lab.ipynb": create_data_reading_notebook("cars.csv"),
        "ana_1_2_cars-1.csv": create_data_file(11),
        "ben_2_3_lab.zip": create_zip(zipped_files),
        "cy_3_4_lab.ipynb": create_data_reading_notebook("cars.csv"),
        "di/work.ipynb": create_data_reading_notebook("cars.csv"),
        "di/cars.csv": create_data_file(13),
        "ed_4_5_lab.ipynb": create_data_reading_notebook("marks.csv"),
        "marks.csv": create_data_file(14),
    }
    output = grade_files(tmp_path, files)
    row_counts = {}
    for row in output.grade_rows:
        if row["score"]:
            page_html = (output.directory / row["feedback"]).read_text(encoding="utf-8")
            row_counts[row["student"]] = re.findall(r"Read (\d+) rows", page_html)
    assert row_counts == {"ana": ["11"], "ben": ["12"], "cy": [], "di/work": ["13"], "ed": []}


def test_data_file_over_size_limit_is_omitted_with_note(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DATA_BYTES", 10)
    files = {
        "ana_LATE_1_1_lab.ipynb": create_data_reading_notebook("cars.csv"),
        "ana_LATE_1_2_cars.csv": create_data_file(11),
    }
    notebook_result, data_result = create_grading_report(tmp_path, files).submission_results
    assert notebook_result.is_counted
    assert DataLimitExceeded("ana_LATE_1_2_cars.csv", 10) in notebook_result.notes
    assert data_result.exclusion_reason is Exclusion.DATA_FILE


def test_grader_exception_affects_only_one_notebook(tmp_path, monkeypatch):
    autograde_notebook = execution.autograde_notebook

    def raise_error_for_lab_02(lab_name, *arguments, **keyword_arguments):
        if lab_name == LAB_02:
            raise RuntimeError("injected")
        return autograde_notebook(lab_name, *arguments, **keyword_arguments)

    monkeypatch.setattr(execution, "autograde_notebook", raise_error_for_lab_02)
    files = {"ana": create_submission(LAB_02), "ben": create_submission()}
    failed_result, graded_result = create_grading_report(tmp_path, files).submission_results
    assert failed_result.exclusion_reason == GraderFailure("RuntimeError", "injected")
    assert graded_result.score == 7
