"""exercises.csv: one row for each exercise of each graded notebook."""

from collections.abc import Iterable, Iterator

from labcheck import build_feedback
from regression_lab.marking.results import SubmissionResult
from regression_lab.report.csv_format import CsvRow, format_boolean

FILE_NAME = "exercises.csv"
HEADER = "number student lab exercise outcome mistake score counts file line".split()


def generate_rows(results: Iterable[SubmissionResult]) -> Iterator[CsvRow]:
    """Yield a row for each verdict of `results`."""
    for result in results:
        for exercise_name, verdict in result.verdicts.items():
            feedback = build_feedback(verdict)
            yield (
                result.number,
                result.student.name,
                result.lab_name,
                exercise_name,
                verdict.outcome,
                feedback.label,
                int(verdict.is_right),
                format_boolean(result.is_counted),
                str(result.submission.file.path),
                "\n".join(feedback.source_lines),
            )
