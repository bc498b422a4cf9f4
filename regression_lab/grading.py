"""The grading pipeline: collect -> run -> select -> total -> report."""

import os
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from tqdm import tqdm

from regression_lab.collect.assignment import Assignment, infer_assignment, resolve_lab_name
from regression_lab.collect.discovery import find_files
from regression_lab.collect.identity import identify_students
from regression_lab.collect.messages import describe_student_counts
from regression_lab.collect.roster import Roster, RosterEntry
from regression_lab.collect.roster_parser import read_roster
from regression_lab.collect.students import Student
from regression_lab.collect.submissions import read_submissions
from regression_lab.errors import UserInputError
from regression_lab.marking.aggregation import create_report, create_student_result
from regression_lab.marking.baselines import merge_baselines
from regression_lab.marking.execution import generate_seed, plan_submissions, run_submissions
from regression_lab.marking.file_matching import MatchedWorkbook, match_workbook
from regression_lab.marking.file_overrides import (
    FileOverrides,
    find_selection_conflicts,
    merge_file_overrides,
)
from regression_lab.marking.manual_marks import merge_manual_marks
from regression_lab.marking.manual_points import merge_manual_points
from regression_lab.marking.models import (
    GradingOptions,
    GradingPlan,
    GradingReport,
    ImportHistory,
    StudentResult,
)
from regression_lab.marking.owners import OwnerResolver
from regression_lab.marking.selection import select_submissions
from regression_lab.marking.state import LEGACY_STATE
from regression_lab.marking.totals import InstructorEdits
from regression_lab.marking.workbook_reader import read_workbook
from regression_lab.marking.workbook_schema import WorkbookConflictError
from regression_lab.report import grades_csv
from regression_lab.report.output_directory import OutputDirectory
from regression_lab.run import sandbox
from regression_lab.run.errors import StartupError
from regression_lab.run.options import RunControl, RunOptions
from regression_lab.run.process import verify_worker_startup

__all__ = ["GradingOptions", "create_plan", "execute_plan"]


def create_plan(options: GradingOptions) -> GradingPlan:
    """Read and validate every input of `options`, without writing a file or running a notebook.

    Raise `UserInputError` for any input that would make `execute_plan` fail.
    """
    _validate_options(options)
    lab_name = resolve_lab_name(options.lab_name) if options.lab_name else None
    roster = read_roster(options.roster_path) if options.roster_path else None
    workbook_contents = [read_workbook(path) for path in options.workbook_paths]

    files = find_files(options.paths, excluded_paths=_get_instructor_paths(options))
    submissions = read_submissions(files, roster.names_by_id if roster else {}, lab_name)
    workbooks = [match_workbook(contents, submissions) for contents in workbook_contents]
    file_overrides = merge_file_overrides(workbooks)
    students = identify_students(submissions, roster, file_overrides.by_submission)
    assignment = infer_assignment(students, lab_name)

    plan = GradingPlan(
        options=options,
        seed=generate_seed() if options.seed is None else options.seed,
        start_time=time.time(),
        submissions_by_student=plan_submissions(students, file_overrides.by_submission),
        assignment=assignment,
        roster=roster,
        edits=_merge_edits(workbooks, file_overrides, students, roster, assignment),
        import_history=_merge_import_history(workbooks),
        previous_scores=_get_previous_scores(workbooks),
        listed_submissions=frozenset(
            submission for workbook in workbooks for submission in workbook.listed_submissions
        ),
        replaced_entries=_find_replaced_entries(roster, options.replaced_students),
        grade_column_indices=_select_grade_columns(roster, assignment, options.column_name),
    )
    _verify_startup(options.run_options)
    return plan


def execute_plan(plan: GradingPlan, cancel_event: threading.Event | None = None) -> GradingReport:
    """Grade every student of `plan`, write the output directory, and return the report.

    Setting `cancel_event` stops the running notebooks, and the report is then `is_interrupted`.
    """
    cancel_event = cancel_event or threading.Event()
    output_directory = OutputDirectory.create(plan)
    try:
        student_results = _grade_students(plan, output_directory, cancel_event)
    except OSError as error:  # such as a full disk
        grades_path = output_directory.path / grades_csv.FILE_NAME
        raise OSError(f"{error}. The finished rows are in {grades_path}.") from None
    report = create_report(plan, student_results, is_interrupted=cancel_event.is_set())
    output_directory.write_report(report)
    return report


def _grade_students(
    plan: GradingPlan, output_directory: OutputDirectory, cancel_event: threading.Event
) -> list[StudentResult]:
    """Return the result of each student of `plan`, in order, after grading them concurrently."""
    cpu_count = os.process_cpu_count() or 1
    job_count = min(plan.options.job_count or cpu_count, cpu_count)
    # The semaphore admits `job_count` notebooks. One additional thread writes the previous
    # student's pages and starts the next worker process in the meantime.
    control = RunControl(cancel_event, threading.Semaphore(job_count))
    file_count = sum(map(len, plan.submissions_by_student.values()))
    with (
        ThreadPoolExecutor(job_count + 1) as executor,
        tqdm(total=file_count, unit="file", leave=False, disable=None) as progress_bar,
    ):
        futures = [
            executor.submit(_grade_student, plan, student, output_directory, control)
            for student in plan.students
        ]
        try:
            for future in as_completed(futures):
                progress_bar.update(len(future.result().submission_results))
        except BaseException:
            cancel_event.set()
            executor.shutdown(cancel_futures=True)
            raise
    return [future.result() for future in futures]


def _grade_student(
    plan: GradingPlan, student: Student, output_directory: OutputDirectory, control: RunControl
) -> StudentResult:
    """Return the result of `student`, after writing their feedback pages and CSV rows.

    Writing them now preserves them if the process is killed, and releases the cell outputs.
    """
    planned_submissions = plan.submissions_by_student[student]
    run_options = plan.options.run_options
    runs = run_submissions(planned_submissions, plan.assignment, plan.seed, run_options, control)
    submission_results = select_submissions(runs, plan.assignment)
    student_result = create_student_result(plan, student, submission_results)
    output_directory.write_student(student_result, runs)
    return student_result


def _merge_edits(
    workbooks: Sequence[MatchedWorkbook],
    file_overrides: FileOverrides,
    students: Sequence[Student],
    roster: Roster | None,
    assignment: Assignment,
) -> InstructorEdits:
    """Return the merged edits of `workbooks`, or raise an error that lists every conflict."""
    resolvers = [OwnerResolver.create(workbook, students, roster) for workbook in workbooks]
    manual_marks = merge_manual_marks(resolvers)
    manual_points = merge_manual_points(resolvers, assignment.lab_names)
    conflicts = [
        *manual_marks.conflicts,
        *manual_points.conflicts,
        *file_overrides.conflicts,
        *find_selection_conflicts(file_overrides, students),
    ]
    if conflicts:
        raise WorkbookConflictError(conflicts)
    return InstructorEdits(file_overrides, manual_marks, manual_points, merge_baselines(resolvers))


def _merge_import_history(workbooks: Sequence[MatchedWorkbook]) -> ImportHistory:
    states = [workbook.contents.state for workbook in workbooks]
    return ImportHistory(
        written_grades=frozenset(grade for state in states for grade in state.written_grades),
        export_digests=frozenset(digest for state in states for digest in state.export_digests),
        is_incomplete=any(state.is_legacy for state in states),
    )


def _get_previous_scores(
    workbooks: Sequence[MatchedWorkbook],
) -> dict[tuple[str, str], float | None]:
    """Return the grades of the latest round among `workbooks`, by student label and lab name."""
    states = [workbook.contents.state for workbook in workbooks]
    latest_state = max(states, key=lambda state: state.graded_at, default=LEGACY_STATE)
    return {(score.student_label, score.lab_name): score.score for score in latest_state.scores}


def _find_replaced_entries(
    roster: Roster | None, names_or_ids: Sequence[str]
) -> frozenset[RosterEntry]:
    """Return the entry of `roster` that each argument of --replace identifies."""
    entries: set[RosterEntry] = set()
    for name_or_id in names_or_ids:
        if roster is None:
            raise UserInputError(f"--replace {name_or_id!r} requires --roster.")
        matches = roster.find_entries(name_or_id, name_or_id)
        if len(matches) != 1:
            raise UserInputError(
                f"--replace {name_or_id!r} matches {len(matches)} students of {roster.path}; "
                "it must be the name or the id of exactly one."
            )
        entries |= matches
    return frozenset(entries)


def _validate_options(options: GradingOptions) -> None:
    output_directory = options.output_directory
    if output_directory.exists() and not _is_empty_directory(output_directory):
        raise UserInputError(
            f"--out {output_directory} already exists, and is never overwritten; "
            "it must be a new or empty directory."
        )
    if options.column_name and not options.roster_path:
        raise UserInputError(f"--column {options.column_name!r} requires --roster.")
    if options.use_sandbox:
        _reject_readable_paths([*options.paths, *_get_instructor_paths(options), output_directory])


def _is_empty_directory(path: Path) -> bool:
    return path.is_dir() and not any(path.iterdir())


def _get_instructor_paths(options: GradingOptions) -> list[Path]:
    """Return the paths of the workbooks and the roster, which are not submissions."""
    roster_paths = [options.roster_path] if options.roster_path else []
    return [*options.workbook_paths, *roster_paths]


def _reject_readable_paths(paths: Sequence[Path]) -> None:
    """Raise `UserInputError` if the sandbox lets submitted code read any of `paths`."""
    for directory in sandbox.get_readable_directories():
        for path in paths:
            if path.resolve().is_relative_to(directory):
                raise UserInputError(
                    f"{path} is in the library directory {directory}, which submitted code can "
                    "read. Use a path outside it."
                )


def _select_grade_columns(
    roster: Roster | None, assignment: Assignment, column_name: str | None
) -> Mapping[str, int | None]:
    """Return the index of the column of `roster` that receives the grades of each lab."""
    if roster is None:
        return {}
    requires_single_lab = bool(roster.platform or column_name)
    if not assignment.is_unambiguous or (requires_single_lab and len(assignment.lab_names) > 1):
        student_counts = describe_student_counts(assignment.student_counts)
        raise UserInputError(
            f"the assignment's lab is ambiguous (students: {student_counts}). "
            "Specify it with --lab."
        )
    return {
        lab_name: roster.select_grade_column(lab_name, column_name or None)
        for lab_name in assignment.lab_names
    }


def _verify_startup(run_options: RunOptions) -> None:
    """Raise `UserInputError` if this system cannot start a worker with `run_options`."""
    try:
        verify_worker_startup(run_options)
    except StartupError as error:
        if run_options.use_sandbox:
            problem = "cannot sandbox submitted code (--no-sandbox runs it without a sandbox)"
        else:
            problem = "cannot run submitted code"
        raise UserInputError(f"this system {problem}: {error}") from None
