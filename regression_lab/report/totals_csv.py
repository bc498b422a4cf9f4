"""totals.csv: one row for each student and lab."""

from collections.abc import Iterator

from regression_lab.marking.grades import LabGrade
from regression_lab.marking.models import GradingReport, MissingStudent
from regression_lab.marking.totals import get_max_score, sum_points
from regression_lab.report.csv_format import CsvRow
from regression_lab.report.messages import describe_grade_notes, describe_omission

FILE_NAME = "totals.csv"
HEADER = "student id lab code written adjustment total maximum note".split()


def generate_rows(report: GradingReport) -> Iterator[CsvRow]:
    """Yield, for each lab of `report`, its totals and then the students who have none."""
    for lab_name in sorted({*report.grades_by_lab, *report.missing_students_by_lab}):
        for grade in report.grades_by_lab.get(lab_name, ()):
            yield _create_grade_row(grade)
        for student in report.missing_students_by_lab.get(lab_name, ()):
            yield _create_missing_row(student, lab_name)


def _create_grade_row(grade: LabGrade) -> CsvRow:
    code_score = written_score = None
    if grade.total and not grade.manual_total:
        code_score, written_score = grade.total.result.score, grade.total.written_score
    return (
        grade.name,
        grade.id,
        grade.lab_name,
        code_score,
        written_score,
        sum_points(grade.adjustments),
        grade.score,
        get_max_score(grade.lab_name),
        "; ".join(describe_grade_notes(grade)),
    )


def _create_missing_row(student: MissingStudent, lab_name: str) -> CsvRow:
    empty_scores = None, None, None, None
    note = describe_omission(student.reason)
    return student.name, student.id, lab_name, *empty_scores, get_max_score(lab_name), note
