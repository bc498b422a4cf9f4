"""Run `regression-lab grade`, and read its output directory."""

import re
from dataclasses import dataclass
from pathlib import Path

from support.commands import get_command_output, run_cli_in_process
from support.files import read_csv_rows, write_files
from support.paths import CLI_PATH


@dataclass(frozen=True)
class GradingOutput:
    """The stdout and the output files of one run of `regression-lab grade`."""

    directory: Path
    stdout: str

    @property
    def grade_rows(self):
        return read_csv_rows(self.directory / "grades.csv")

    @property
    def exercise_rows(self):
        return read_csv_rows(self.directory / "exercises.csv")

    @property
    def totals(self):
        """The rows of totals.csv, keyed by student."""
        return {row["student"]: row for row in read_csv_rows(self.directory / "totals.csv")}

    @property
    def summary_html(self):
        return (self.directory / "summary.html").read_text(encoding="utf-8")

    def __getitem__(self, student_name):
        """Return the only row of grades.csv for `student_name`."""
        (row,) = [row for row in self.grade_rows if row["student"] == student_name]
        return row

    def get_failed_exercises(self, student_name):
        """Return {exercise name: mistake label} for the failed exercises of `student_name`."""
        grade_row = self[student_name]
        assert grade_row["status"] == "graded", grade_row["note"]
        rows = [row for row in self.exercise_rows if row["student"] == student_name]
        return {row["exercise"]: row["mistake"] for row in rows if row["outcome"] != "right"}

    def read_feedback(self, student_name):
        """Return the HTML of the feedback page of `student_name`, without its image data."""
        feedback_html = (self.directory / self[student_name]["feedback"]).read_text(
            encoding="utf-8"
        )
        return re.sub(r"base64,[\w+/=]+", "base64,", feedback_html)


def grade_paths(paths, output_directory, *flags, command=CLI_PATH, **subprocess_options):
    """Grade `paths` into `output_directory`, and return the `GradingOutput`.

    The grader runs in this process unless `command` or `subprocess_options` is given.
    """
    arguments = ["grade", *paths, "--out", output_directory, *flags]
    if command != CLI_PATH or subprocess_options:
        stdout = get_command_output(command, *arguments, **subprocess_options)
    else:
        stdout = run_cli_in_process(arguments)
    return GradingOutput(output_directory, stdout)


def grade_files(directory, files, *flags, **options):
    """Write `files` into `directory`/class, and grade them into `directory`/out."""
    class_directory = write_files(directory / "class", files)
    return grade_paths([class_directory], directory / "out", *flags, **options)
