"""Write the outputs of a run so that a kill or a full disk leaves no partial file.

Feedback pages and CSV rows are written as each student finishes. The gradebooks are written last,
and run.json reports an interrupted run until every other file exists.
"""

import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Self

from regression_lab.marking.models import GradingPlan, GradingReport, StudentResult
from regression_lab.marking.results import SubmissionResult, SubmissionRun
from regression_lab.report import (
    exercises_csv,
    feedback_archive,
    feedback_page,
    grades_csv,
    run_metadata,
    summary_page,
    totals_csv,
    workbook,
)
from regression_lab.report.csv_format import BYTE_ORDER_MARK, CsvRow, format_csv
from regression_lab.report.gradebooks import build_gradebooks, format_gradebook

_INCREMENTAL_TABLES = (grades_csv, exercises_csv)


class OutputDirectory:
    """The directory `--out`. Several threads may call `write_student` concurrently."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._append_lock = threading.Lock()

    @classmethod
    def create(cls, plan: GradingPlan) -> Self:
        """Create the output directory of `plan`, with run.json and the CSV headers."""
        directory = cls(plan.options.output_directory)
        (directory.path / feedback_page.DIRECTORY_NAME).mkdir(parents=True)
        directory._write_run_metadata(plan, is_interrupted=True)
        directory._write_incremental_tables([])
        return directory

    def write_student(self, student_result: StudentResult, runs: Sequence[SubmissionRun]) -> None:
        """Write one student's pages, and append their CSV rows. `runs` is in the results' order."""
        results = student_result.submission_results
        totals_by_result = {total.result: total for total in student_result.totals}
        for result, run in zip(results, runs, strict=True):
            page = feedback_page.render_feedback_page(result, run, totals_by_result.get(result))
            self._write_text(feedback_page.get_page_path(result), page)
        with self._append_lock:
            for table in _INCREMENTAL_TABLES:
                self._append_text(table.FILE_NAME, format_csv(table.generate_rows(results)))

    def write_report(self, report: GradingReport) -> None:
        """Write the outputs for the whole class, and rewrite the appended rows in number order."""
        self._write_incremental_tables(report.submission_results)
        gradebooks = build_gradebooks(report)
        if not report.is_interrupted:
            written_grades = [grade for book in gradebooks for grade in book.written_grades]
            self._write_bytes(workbook.FILE_NAME, workbook.build_workbook(report, written_grades))
            self._write_table(
                totals_csv.FILE_NAME, totals_csv.HEADER, totals_csv.generate_rows(report)
            )
            self._write_feedback_archive(report)
        summary = summary_page.render_summary_page(report, gradebooks)
        self._write_text(summary_page.FILE_NAME, summary)
        for gradebook in gradebooks:
            if gradebook.rows:
                self._write_text(gradebook.file_name, format_gradebook(gradebook))
        self._write_run_metadata(report.plan, report.is_interrupted)

    def _write_incremental_tables(self, results: Sequence[SubmissionResult]) -> None:
        for table in _INCREMENTAL_TABLES:
            self._write_table(table.FILE_NAME, table.HEADER, table.generate_rows(results))

    def _write_feedback_archive(self, report: GradingReport) -> None:
        destinations = feedback_archive.assign_destinations(report)
        if any(destinations.values()):
            with self._open_atomically(feedback_archive.FILE_NAME) as file:
                feedback_archive.write_archive(destinations, self.path, file)

    def _write_run_metadata(self, plan: GradingPlan, is_interrupted: bool) -> None:
        metadata = run_metadata.format_run_metadata(plan, is_interrupted)
        self._write_text(run_metadata.FILE_NAME, metadata)

    def _write_table(self, file_name: str, header: CsvRow, rows: Iterable[CsvRow]) -> None:
        self._write_text(file_name, BYTE_ORDER_MARK + format_csv([header, *rows]))

    def _write_text(self, file_name: str, text: str) -> None:
        self._write_bytes(file_name, _encode_text(text))

    def _write_bytes(self, file_name: str, content: bytes) -> None:
        with self._open_atomically(file_name) as file:
            file.write(content)

    def _append_text(self, file_name: str, text: str) -> None:
        """Append `text` to `file_name`, and roll back a partial write."""
        path = self.path / file_name
        original_size = path.stat().st_size
        try:
            with path.open("ab") as file:
                file.write(_encode_text(text))
        except OSError:
            os.truncate(path, original_size)
            raise

    @contextmanager
    def _open_atomically(self, file_name: str) -> Iterator[IO[bytes]]:
        """Yield a temporary file, and rename it to `file_name` if the block raises no exception."""
        temporary_path = self.path / f".unfinished-{threading.get_ident()}"
        try:
            with temporary_path.open("wb") as file:
                yield file
            temporary_path.replace(self.path / file_name)
        finally:
            temporary_path.unlink(missing_ok=True)


def _encode_text(text: str) -> bytes:
    """Return `text` as UTF-8, with "?" for each lone surrogate in a student's input."""
    return text.encode(errors="replace")
