"""Grade successive rounds through the real pipeline, but execute each distinct notebook once."""

import shutil
from itertools import count
from unittest.mock import patch

from regression_lab.grading import GradingOptions, create_plan, execute_plan
from regression_lab.marking.autograde import autograde_notebook
from regression_lab.run.fork_server import start_fork_server
from support.files import write_files
from support.workbooks import MarksWorkbook

_autograde_results = {}


def _autograde_with_cache(lab_name, code_sources, **options):
    cache_key = lab_name, tuple(code_sources)
    if cache_key not in _autograde_results:
        start_fork_server()
        _autograde_results[cache_key] = autograde_notebook(lab_name, code_sources, **options)
    return _autograde_results[cache_key]


class CachedGrader:
    """Grades rounds whose submissions all have the same parent directory."""

    def __init__(self, directory):
        self._directory = directory
        self._round_numbers = count(1)

    def grade_round(self, files, *workbooks, roster=None):
        """Return the `GradingReport` on exactly `files`, given each `MarksWorkbook` of `workbooks`.

        `roster` is the content of a roster file.
        """
        round_directory = self._directory / f"round-{next(self._round_numbers)}"
        write_files(round_directory, {"roster.csv": roster or b""})
        shutil.rmtree(self._directory / "class", ignore_errors=True)
        options = GradingOptions(
            paths=(write_files(self._directory / "class", files),),
            output_directory=round_directory / "out",
            roster_path=round_directory / "roster.csv" if roster else None,
            workbook_paths=tuple(
                workbook.save(round_directory / f"{index}.xlsx")
                for index, workbook in enumerate(workbooks)
            ),
        )
        with (
            patch("regression_lab.marking.execution.autograde_notebook", _autograde_with_cache),
            patch("regression_lab.grading.verify_worker_startup"),
        ):
            return execute_plan(create_plan(options))


def copy_workbook(report):
    """Return a new in-memory copy of the marks.xlsx that was written for `report`."""
    return MarksWorkbook(report.plan.options.output_directory / "marks.xlsx")


def get_scores(report):
    """Return the final grade, or None, of each student of `report`, by name."""
    return {grade.name: grade.score for grade in report.grades}


def get_hold_types(report, student_name):
    """Return the type of each reason why the grade of `student_name` is held in `report`."""
    (grade,) = [grade for grade in report.grades if grade.name == student_name]
    return [type(reason) for reason in grade.hold_reasons]
