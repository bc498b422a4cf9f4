"""grades.csv: one row for each submitted file."""

from collections.abc import Iterable, Iterator

from regression_lab.marking.results import SubmissionResult
from regression_lab.report.csv_format import CsvRow, format_boolean
from regression_lab.report.feedback_page import get_page_path
from regression_lab.report.messages import describe_notes

FILE_NAME = "grades.csv"
HEADER = "number student id lab score max_score status counts note file feedback".split()


def generate_rows(results: Iterable[SubmissionResult]) -> Iterator[CsvRow]:
    """Yield the row of each of `results`. An ungraded file has an empty score, never 0."""
    for result in results:
        yield (
            result.number,
            result.student.name,
            result.student.id,
            result.lab_name,
            result.score if result.is_graded else None,
            result.max_score if result.is_graded else None,
            result.status,
            format_boolean(result.is_counted),
            "; ".join(describe_notes(result)),
            str(result.submission.file.path),
            get_page_path(result),
        )
