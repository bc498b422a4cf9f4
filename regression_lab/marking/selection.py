"""Select which of a student's submissions counts for each lab."""

from collections.abc import Collection, Iterator, Sequence

from regression_lab.collect.ambiguities import find_conflicting_submissions
from regression_lab.collect.assignment import Assignment
from regression_lab.collect.grouping import group_by
from regression_lab.collect.submissions import Submission
from regression_lab.marking.file_overrides import NO_OVERRIDE
from regression_lab.marking.results import (
    Exclusion,
    ExclusionReason,
    GradedRun,
    LateUpload,
    PlannedSubmission,
    SelectedFromSeveral,
    SubmissionNote,
    SubmissionResult,
    SubmissionRun,
    Superseded,
    UngradedRun,
    WrongLab,
)


def select_submissions(
    runs: Sequence[SubmissionRun], assignment: Assignment
) -> tuple[SubmissionResult, ...]:
    """Return the result of each of one student's `runs`, ordered by submission number."""
    graded_runs = [run for run in runs if isinstance(run, GradedRun)]
    ungraded_runs = [run for run in runs if isinstance(run, UngradedRun)]
    unstarted_labs = {
        run.planned.submission.lab_name
        for run in ungraded_runs
        if run.reason is Exclusion.NOT_STARTED
    }
    overridden = {run.planned.submission for run in runs if run.planned.override != NO_OVERRIDE}
    results = [_create_excluded_result(run, run.reason) for run in ungraded_runs]
    runs_by_lab = group_by(graded_runs, lambda run: run.planned.submission.lab_name)
    for lab_name, lab_runs in runs_by_lab.items():
        results += _select_for_lab(lab_runs, assignment, overridden, lab_name in unstarted_labs)
    return tuple(sorted(results, key=lambda result: result.number))


def _select_for_lab(
    lab_runs: Sequence[GradedRun],
    assignment: Assignment,
    overridden: Collection[Submission],
    has_starter: bool,
) -> Iterator[SubmissionResult]:
    """Yield a result for each of `lab_runs`, of which at most one counts."""
    eligible_runs = []
    for run in lab_runs:
        if reason := _find_ineligibility_reason(run.planned, assignment):
            yield _create_excluded_result(run, reason)
        else:
            eligible_runs.append(run)
    if not eligible_runs:
        return

    best_run = max(eligible_runs, key=_get_rank)
    other_runs = [run for run in eligible_runs if run is not best_run]
    # A clone of the course contains both the solution and the starter notebook of every lab.
    if has_starter and best_run.is_solution_copy and not best_run.planned.override.is_counted:
        for run in eligible_runs:
            yield _create_excluded_result(run, Exclusion.SOLUTION_COPY)
        return
    for run in other_runs:
        reason = Superseded(best_run.planned.number, len(lab_runs), run.is_solution_copy)
        yield _create_excluded_result(run, reason)
    has_conflict = _has_conflict(best_run, lab_runs, overridden)
    yield _create_counted_result(best_run, other_runs, len(lab_runs), has_conflict)


def _find_ineligibility_reason(
    planned: PlannedSubmission, assignment: Assignment
) -> ExclusionReason | None:
    """Return why `planned` cannot count regardless of its score, or None if it can."""
    if planned.override.is_counted is not None:
        return None if planned.override.is_counted else Exclusion.FILE_OVERRIDE
    lab_name = planned.submission.lab_name
    required_lab_name = assignment.get_required_lab(planned.submission)
    if required_lab_name and required_lab_name != lab_name:
        return WrongLab(lab_name, required_lab_name)
    return None


def _get_rank(run: GradedRun) -> tuple[int, ...]:
    """Return the sort key of `run`. The run with the highest key counts."""
    answer_count = sum(bool(answer) for answer in run.planned.submission.written_answers.values())
    return (
        bool(run.planned.override.is_counted),
        not run.is_solution_copy,
        run.autograde.score,
        answer_count,
        run.planned.number,
    )


def _has_conflict(
    selected_run: GradedRun, lab_runs: Sequence[GradedRun], overridden: Collection[Submission]
) -> bool:
    """Return whether `selected_run` may be another student's work and changes the total."""
    if selected_run.planned.override.is_counted:
        return False
    student, submission = selected_run.planned.student, selected_run.planned.submission
    assert submission.lab_name is not None
    conflicting = find_conflicting_submissions(student, submission.lab_name, overridden)
    distinct_outcomes = {
        (run.autograde.score, *run.planned.submission.written_answers.values())
        for run in lab_runs
        if run.planned.submission in conflicting and run.planned.override.is_counted is None
    }
    return submission in conflicting and len(distinct_outcomes) > 1


def _create_counted_result(
    run: GradedRun, other_runs: Sequence[GradedRun], submission_count: int, has_conflict: bool
) -> SubmissionResult:
    notes = _collect_notes(run)
    if other_runs:
        notes += (SelectedFromSeveral(run.planned.number, submission_count),)
    return SubmissionResult(
        number=run.planned.number,
        student=run.planned.student,
        submission=run.planned.submission,
        verdicts=run.autograde.verdicts,
        notes=notes,
        exclusion_reason=None,
        is_solution_copy=run.is_solution_copy,
        has_conflict=has_conflict,
    )


def _create_excluded_result(run: SubmissionRun, reason: ExclusionReason) -> SubmissionResult:
    return SubmissionResult(
        number=run.planned.number,
        student=run.planned.student,
        submission=run.planned.submission,
        verdicts=run.autograde.verdicts if isinstance(run, GradedRun) else {},
        notes=_collect_notes(run),
        exclusion_reason=reason,
        is_solution_copy=isinstance(run, GradedRun) and run.is_solution_copy,
    )


def _collect_notes(run: SubmissionRun) -> tuple[SubmissionNote, ...]:
    upload = run.planned.submission.upload
    return (*run.notes, LateUpload()) if upload and upload.is_late else run.notes
