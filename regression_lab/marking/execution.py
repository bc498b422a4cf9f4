"""Decide which of a student's submissions to execute, and execute them."""

import errno
import secrets
from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from regression_lab import limits
from regression_lab.collect.assignment import Assignment
from regression_lab.collect.errors import UngradableFileError
from regression_lab.collect.notebook_parser import parse_notebook
from regression_lab.collect.students import FileOverride, Student
from regression_lab.collect.submissions import NotebookSummary, Submission
from regression_lab.marking.autograde import AutogradeResult, autograde_notebook
from regression_lab.marking.file_overrides import NO_OVERRIDE
from regression_lab.marking.results import (
    DataLimitExceeded,
    Exclusion,
    ExclusionReason,
    FailedCells,
    GradedRun,
    GraderFailure,
    MissingPackages,
    NotebookTimeout,
    PlannedSubmission,
    SubmissionNote,
    SubmissionRun,
    UngradedRun,
    UnreadableDataFile,
)
from regression_lab.run.errors import NotebookTimeoutError
from regression_lab.run.options import RunControl, RunOptions

SEED_COUNT = 10**9


def generate_seed() -> int:
    """Return a seed for the test cases that students cannot predict."""
    return secrets.randbelow(SEED_COUNT)


def plan_submissions(
    students: Iterable[Student], overrides: Mapping[Submission, FileOverride]
) -> dict[Student, tuple[PlannedSubmission, ...]]:
    """Return the submissions of each of `students`, numbered across the class."""
    numbers = count(1)
    return {
        student: tuple(
            PlannedSubmission(
                next(numbers), student, submission, overrides.get(submission, NO_OVERRIDE)
            )
            for submission in student.submissions
        )
        for student in students
    }


def run_submissions(
    planned_submissions: Sequence[PlannedSubmission],
    assignment: Assignment,
    seed: int,
    options: RunOptions,
    control: RunControl,
) -> list[SubmissionRun]:
    """Return a run for each of one student's `planned_submissions`, in the same order."""
    skipped_starters = _find_skipped_starters(planned_submissions, assignment)
    runs: list[SubmissionRun] = []
    for planned in planned_submissions:
        if planned in skipped_starters and not planned.override.is_counted:
            runs.append(UngradedRun(planned, Exclusion.NOT_STARTED))
        elif notebook := planned.submission.notebook:
            runs.append(_run_notebook(planned, notebook, seed, options, control))
        else:
            runs.append(UngradedRun(planned, _classify_other_file(planned)))
    return runs


def _find_skipped_starters(
    planned_submissions: Sequence[PlannedSubmission], assignment: Assignment
) -> list[PlannedSubmission]:
    """Return the unmodified starter notebooks that are not graded.

    A starter notebook is graded, and so scores 0, only if the student submitted no possible work.
    In that case, starters for the assigned labs take precedence over the others.
    """
    starters = [planned for planned in planned_submissions if planned.submission.is_untouched]
    if any(map(_may_contain_work, planned_submissions)):
        return starters
    required_labs = {assignment.get_required_lab(planned.submission) for planned in starters}
    assigned_labs = required_labs - {None} or assignment.started_labs
    unassigned_starters = [
        planned for planned in starters if planned.submission.lab_name not in assigned_labs
    ]
    has_assigned_starter = len(unassigned_starters) < len(starters)
    return unassigned_starters if has_assigned_starter else []


def _may_contain_work(planned: PlannedSubmission) -> bool:
    submission = planned.submission
    if submission.notebook:
        return planned.student.is_own_work(submission)
    return (
        submission.ungradable_reason is not None and submission.ungradable_reason.may_contain_work
    )


def _classify_other_file(planned: PlannedSubmission) -> ExclusionReason:
    """Return the exclusion reason for `planned`, which is not a notebook of the course."""
    submission = planned.submission
    if any(other.find_references_to(submission) for other in planned.student.submissions):
        return Exclusion.DATA_FILE
    assert submission.ungradable_reason is not None
    return submission.ungradable_reason


def _run_notebook(
    planned: PlannedSubmission,
    notebook: NotebookSummary,
    seed: int,
    options: RunOptions,
    control: RunControl,
) -> SubmissionRun:
    if control.cancellation.is_set():
        return UngradedRun(planned, Exclusion.INTERRUPTED)
    data_notes: tuple[SubmissionNote, ...] = ()
    try:
        code_sources = parse_notebook(planned.submission.file.read_bytes()).code_sources
        data_files, data_notes = _load_data_files(planned)
        autograde = autograde_notebook(
            notebook.lab_name,
            code_sources,
            seed=seed,
            options=options,
            control=control,
            data_files=data_files,
        )
    except Exception as error:  # one notebook must not abort the class; its row reports the error
        is_disk_full = isinstance(error, OSError) and error.errno == errno.ENOSPC
        if is_disk_full:
            raise
        return UngradedRun(planned, _classify_error(error, control), data_notes)
    notes = (*data_notes, *_create_execution_notes(autograde), *notebook.notes)
    return GradedRun(planned, autograde, notes)


def _classify_error(error: Exception, control: RunControl) -> ExclusionReason:
    if isinstance(error, UngradableFileError):
        return error.reason
    if isinstance(error, NotebookTimeoutError):
        return NotebookTimeout(error.timeout_seconds)
    if control.cancellation.is_set():  # cancellation kills the worker, which can cause any error
        return Exclusion.INTERRUPTED
    return GraderFailure(type(error).__name__, str(error))


def _create_execution_notes(autograde: AutogradeResult) -> list[SubmissionNote]:
    notes: list[SubmissionNote] = []
    if autograde.missing_packages:
        notes.append(MissingPackages(tuple(autograde.missing_packages)))
    if autograde.cell_errors:
        notes.append(FailedCells(len(autograde.cell_errors), len(autograde.cell_outputs)))
    return notes


def _load_data_files(
    planned: PlannedSubmission,
) -> tuple[dict[str, bytes], tuple[SubmissionNote, ...]]:
    """Return the content of `planned`'s data files by path, and a note for each omitted file."""
    data_files: dict[str, bytes] = {}
    notes: list[SubmissionNote] = []
    remaining_bytes = limits.MAX_DATA_BYTES
    for path, submission in _find_data_files(planned).items():
        file_name = submission.file.path.name
        try:
            content = submission.file.read_bytes()
        except UngradableFileError as error:
            notes.append(UnreadableDataFile(file_name, error.reason))
            continue
        if len(content) > remaining_bytes:
            notes.append(DataLimitExceeded(file_name, limits.MAX_DATA_BYTES))
            continue
        data_files[path] = content
        remaining_bytes -= len(content)
    return data_files, tuple(notes)


def _find_data_files(planned: PlannedSubmission) -> dict[str, Submission]:
    """Return the student's file for each path that the code of `planned` references.

    If several files match a path, the one that shares the most parent directories with the
    notebook is used. A tie goes to the later upload.
    """
    notebook_parents = set(planned.submission.file.path.parents)

    def count_shared_parents(submission: Submission) -> int:
        return len(notebook_parents.intersection(submission.file.path.parents))

    submissions_by_path = {}
    for submission in sorted(planned.student.submissions, key=count_shared_parents):
        for path in planned.submission.find_references_to(submission):
            submissions_by_path[path] = submission
    return submissions_by_path
