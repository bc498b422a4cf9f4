"""The time and memory of grading a Canvas download with marks and a roster."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measurement import get_total_pss, profile_command
from benchmarks.reporting import (
    BYTES_PER_MEGABYTE,
    format_duration,
    format_with_maximum,
    print_row,
    print_table_header,
)
from support.classes import export_canvas, generate_students
from support.commands import get_command_output
from support.files import create_zip, read_csv_rows, write_files
from support.notebooks import LAB_01
from support.paths import CLI_PATH
from support.workbooks import MarksWorkbook

JOB_COUNT = 2
MAX_TOTAL_MEGABYTES = 500
GRADE_COMMAND = (CLI_PATH, "grade", "download.zip", "--jobs", JOB_COUNT)


def profile_final_grading(class_size, directory):
    """Return the seconds and peak bytes of regrading `class_size` students with manual marks.

    The submissions and all output are written to `directory`.
    """
    students = generate_students(class_size, seed=None)
    export = export_canvas(students)
    write_files(directory, {"download.zip": create_zip(export.files), "export.csv": export.roster})
    get_command_output(*GRADE_COMMAND, "--out", "first", cwd=directory)
    workbook = MarksWorkbook(directory / "first" / "marks.xlsx")
    workbook.fill_missing_marks().save(directory / "marks.xlsx")

    flags = "--out", "final", "--marks", "marks.xlsx", "--roster", "export.csv"
    elapsed_seconds, peak_bytes = profile_command(
        *GRADE_COMMAND, *flags, get_memory_usage=get_total_pss, cwd=directory
    )
    gradebook_rows = read_csv_rows(directory / "final" / f"gradebook-{LAB_01}.csv")
    graded_count = sum(student.expected_code_score is not None for student in students)
    assert len(gradebook_rows) == graded_count
    return elapsed_seconds, peak_bytes


def run_benchmark(quick):
    title = f"A Canvas download of lab 01 with marks and a roster, on {JOB_COUNT} workers"
    print_table_header(title, "students", "time", "per student", "MB of all processes (target)")
    for class_size in [10] if quick else [40, 250, 1000]:
        with TemporaryDirectory() as directory:
            elapsed_seconds, peak_bytes = profile_final_grading(class_size, Path(directory))
        print_row(
            class_size,
            format_duration(elapsed_seconds),
            format_duration(elapsed_seconds / class_size),
            format_with_maximum(peak_bytes / BYTES_PER_MEGABYTE, MAX_TOTAL_MEGABYTES),
        )
