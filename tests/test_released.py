"""Files written by an earlier release give the same scores and totals today.

Never edit or regenerate a file in released/. Each directory there is named after the commit of a
release, and holds a completed notebook of each lab. bdc7caa/marked_class also holds:

- submissions.zip: eight notebooks of lab 01. The grader generates part of the text of some answers,
  and the generated text is part of a mark's key. Chloé and Elif each typed an answer outside its
  cell, an answer of Dev's contains an image, and a second answer of Elif's is truncated.
- marks.xlsx: written by release bdc7caa and filled in. Each typed mark has a unique comment. The
  workbook has two adjustments, both kinds of file override, and a mark on an answer that changed.
- totals.csv: the output of release bdc7caa for submissions.zip and marks.xlsx.
"""

import shutil
from contextlib import chdir

import pytest

from support.files import read_csv_rows
from support.grading import grade_files, grade_paths
from support.kernel import execute_in_kernel
from support.notebooks import LAB_01, get_code_sources, load_notebook
from support.paths import REPOSITORY_ROOT
from support.workbooks import MarksWorkbook

RELEASED_DIRECTORY = REPOSITORY_ROOT / "tests" / "released"
NOTEBOOK_PATHS = {
    f"{path.parent.name}-{path.stem}": path for path in sorted(RELEASED_DIRECTORY.glob("*/*.json"))
}
MARKED_CLASS_DIRECTORY = RELEASED_DIRECTORY / "bdc7caa" / "marked_class"
STORED_WORKBOOK_PATH = MARKED_CLASS_DIRECTORY / "marks.xlsx"
QUESTION_SHEET_SUFFIXES = ["Q1", "Q2", "Q3"]
# The student names that the sheet "files" of the stored workbook overrides.
STUDENT_NAME_OVERRIDES = {"Untitled": "Grace García"}
TIMEOUT_FLAGS = ("--timeout", 30)


def count_checks(notebook):
    return sum(source.startswith("lab.check(") for source in get_code_sources(notebook))


def get_written_answers(notebook):
    """Return the text after the label of each answer cell in `notebook`, in question order."""
    sources = [cell["source"] for cell in notebook["cells"]]
    return [source.partition(".** ")[2] for source in sources if source.startswith("**Answer ")]


def read_marks_by_comment(workbook_path, sheet_suffix):
    """Return {comment: mark} for the commented rows of sheet `sheet_suffix` in `workbook_path`."""
    rows = MarksWorkbook(workbook_path).get_rows(sheet_suffix)
    return {row["comment"].value: row["mark"].value for row in rows if row["comment"].value}


@pytest.fixture(scope="module")
def notebooks_output(tmp_path_factory):
    files = {notebook_name: path.read_bytes() for notebook_name, path in NOTEBOOK_PATHS.items()}
    return grade_files(tmp_path_factory.mktemp("released"), files, *TIMEOUT_FLAGS)


@pytest.fixture(scope="module")
def notebooks_workbook(notebooks_output):
    return MarksWorkbook(notebooks_output.directory / "marks.xlsx")


@pytest.fixture(scope="module", params=["submissions.zip", "renamed.zip"])
def marked_class_output(request, tmp_path_factory):
    """Return the output of grading the marked class from a zip named `request.param`.

    The stored workbook records the path submissions.zip, and does not record renamed.zip.
    """
    directory = tmp_path_factory.mktemp("marked_class")
    shutil.copy(MARKED_CLASS_DIRECTORY / "submissions.zip", directory / request.param)
    flags = ("--marks", STORED_WORKBOOK_PATH, *TIMEOUT_FLAGS)
    with chdir(directory):
        return grade_paths([request.param], directory / "out", *flags)


@pytest.mark.parametrize("notebook_name", NOTEBOOK_PATHS)
def test_released_notebook_gets_full_score(notebooks_output, notebook_name):
    path, row = NOTEBOOK_PATHS[notebook_name], notebooks_output[notebook_name]
    assert (row["lab"], row["note"]) == (path.stem, "")
    assert row["score"] == row["max_score"] == str(count_checks(load_notebook(path)))


@pytest.mark.parametrize("notebook_name", NOTEBOOK_PATHS)
def test_workbook_contains_written_answers_of_released_notebook(notebooks_workbook, notebook_name):
    path = NOTEBOOK_PATHS[notebook_name]
    expected_answers = get_written_answers(load_notebook(path))
    assert expected_answers
    for question_number, expected in enumerate(expected_answers, 1):
        row = notebooks_workbook.find_row(f"{path.stem} Q{question_number}", notebook_name)
        assert row["answer"].value == expected


@pytest.mark.parametrize("notebook_name", NOTEBOOK_PATHS)
def test_released_notebook_passes_every_check_in_kernel(notebook_name, tmp_path):
    notebook = load_notebook(NOTEBOOK_PATHS[notebook_name])
    progress_output = execute_in_kernel(get_code_sources(notebook), tmp_path)[-1][0]
    check_count = count_checks(notebook)
    assert progress_output.data["text/plain"].startswith(f"{check_count} of {check_count} right")


def test_grader_reads_fingerprint_of_released_notebook(tmp_path):
    """The full-score test would also pass if the grader ignored the stored fingerprint."""
    path = NOTEBOOK_PATHS[f"bdc7caa-{LAB_01}"]
    modified_notebook = load_notebook(path)
    modified_notebook["metadata"]["regression_lab"]["exercises"]["slope(x, y)"] = "00000000"
    files = {"unmodified": load_notebook(path), "modified": modified_notebook}
    output = grade_files(tmp_path, files, *TIMEOUT_FLAGS)
    assert (output["unmodified"]["score"], output["modified"]["score"]) == ("7", "")
    assert "slope" in output["modified"]["note"]


def test_released_workbook_gives_released_totals(marked_class_output):
    actual_rows = read_csv_rows(marked_class_output.directory / "totals.csv")
    assert actual_rows == read_csv_rows(MARKED_CLASS_DIRECTORY / "totals.csv")


@pytest.mark.parametrize("sheet_suffix", [*QUESTION_SHEET_SUFFIXES, "earlier marks"])
def test_new_workbook_keeps_every_mark_and_comment(marked_class_output, sheet_suffix):
    expected = read_marks_by_comment(STORED_WORKBOOK_PATH, sheet_suffix)
    actual = read_marks_by_comment(marked_class_output.directory / "marks.xlsx", sheet_suffix)
    assert expected and actual == expected


@pytest.mark.parametrize("sheet_suffix", QUESTION_SHEET_SUFFIXES)
def test_feedback_page_shows_released_comment(marked_class_output, sheet_suffix):
    rows = MarksWorkbook(STORED_WORKBOOK_PATH).get_rows(sheet_suffix)
    commented_rows = [row for row in rows if row["comment"].value]
    assert commented_rows
    for row in commented_rows:
        student_name = STUDENT_NAME_OVERRIDES.get(row["student"].value, row["student"].value)
        feedback_pages = [
            (marked_class_output.directory / grade_row["feedback"]).read_text(encoding="utf-8")
            for grade_row in marked_class_output.grade_rows
            if grade_row["student"] == student_name
        ]
        assert any(row["comment"].value in page for page in feedback_pages)


def test_new_workbook_keeps_adjustments_and_file_overrides(marked_class_output, tmp_path):
    """Regrading with only the new workbook gives the released totals again."""
    submissions_path = MARKED_CLASS_DIRECTORY / "submissions.zip"
    flags = ("--marks", marked_class_output.directory / "marks.xlsx", *TIMEOUT_FLAGS)
    regraded_output = grade_paths([submissions_path], tmp_path / "out", *flags)
    assert regraded_output.totals == marked_class_output.totals
