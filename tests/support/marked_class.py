"""A class of three students for the tests of marks.xlsx."""

from support.files import write_files
from support.grading import grade_paths
from support.notebooks import create_submission
from support.workbooks import MarksWorkbook

SPECIAL_CHARACTERS = '=1+1 _x0041_ "a"\r\n\tb  \x01 é 😀 http://localhost <r>c</r>'
CLASS_FILES = {
    "ana": create_submission(written_answers=["Grows.", "Bigger.", "No."]),
    "ben": create_submission(written_answers=[SPECIAL_CHARACTERS, "007", ""], mean="return 0"),
    "cy": create_submission(written_answers=["Grows.", "", "<r><t>"]),
}


def open_workbook(output):
    """Return the marks.xlsx of the `GradingOutput` `output`."""
    return MarksWorkbook(output.directory / "marks.xlsx")


def regrade_class(directory, *workbooks, files=CLASS_FILES, output_name="out"):
    """Grade a copy of `files` at a new path, and assert that `workbooks` are not modified.

    Each of `workbooks` is a `MarksWorkbook` or a path. The output is written to
    `directory`/`output_name`.
    """
    workbook_paths, flags = [], []
    for index, workbook in enumerate(workbooks):
        is_unsaved = isinstance(workbook, MarksWorkbook)
        path = workbook.save(directory / f"{output_name}{index}.xlsx") if is_unsaved else workbook
        workbook_paths.append(path)
        flags += ["--marks", path]
    original_contents = [path.read_bytes() for path in workbook_paths]
    class_directory = write_files(directory / f"{output_name}-class", files)
    output = grade_paths([class_directory], directory / output_name, *flags)
    assert [path.read_bytes() for path in workbook_paths] == original_contents
    return output


def get_total_scores(output):
    """Return the `total` column of the totals.csv of `output`, by student."""
    return {student: row["total"] for student, row in output.totals.items()}
