"""The text of the reasons, notes and scores that several outputs show."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from regression_lab import limits
from regression_lab.collect.errors import UngradableReason
from regression_lab.collect.messages import describe_notebook_note, describe_ungradable_reason
from regression_lab.marking.grades import LabGrade
from regression_lab.marking.holds import (
    ConflictingSubmissions,
    FilesAfterManualTotal,
    HoldReason,
    LowerResult,
    SeveralGrades,
    UnassignedFiles,
    UnmarkedAnswers,
    UnreviewedFiles,
)
from regression_lab.marking.models import NoCountedSubmission, NoSubmission
from regression_lab.marking.results import (
    DataLimitExceeded,
    Exclusion,
    ExclusionReason,
    FailedCells,
    GraderFailure,
    LateUpload,
    MissingPackages,
    NotebookTimeout,
    SelectedFromSeveral,
    SubmissionNote,
    SubmissionResult,
    Superseded,
    UnreadableDataFile,
    WrongLab,
)
from regression_lab.marking.totals import LabTotal, MarkedAnswer
from regression_lab.marking.workbook_schema import MAX_MARK

_EXCLUSION_MESSAGES = {
    Exclusion.NOT_STARTED: "not started: the starter notebook is unmodified",
    Exclusion.DATA_FILE: "data for the student's notebook",
    Exclusion.INTERRUPTED: "grading was interrupted",
    Exclusion.FILE_OVERRIDE: "excluded by the instructor",
    Exclusion.SOLUTION_COPY: "a copy of the solution",
}


def describe_exclusion(reason: ExclusionReason) -> str:
    """Return why a submission does not count, as a clause."""
    match reason:
        case Exclusion():
            return _EXCLUSION_MESSAGES[reason]
        case UngradableReason():
            return describe_ungradable_reason(reason)
        case NotebookTimeout(timeout_seconds):
            return f"the notebook timed out after {timeout_seconds:g} seconds"
        case GraderFailure(type_name, message):
            return f"the grader failed: {type_name}: {message}"
        case WrongLab(lab_name, required_lab_name):
            return f"this is {lab_name}, and the assignment is {required_lab_name}"
        case Superseded(selected_number, submission_count, is_solution_copy):
            selection = _describe_selection(selected_number, submission_count)
            if is_solution_copy:
                return f"{describe_exclusion(Exclusion.SOLUTION_COPY)}; {selection}"
            return selection


def describe_file_exclusion(result: SubmissionResult) -> str:
    """Return the file name of `result`, and why it does not count or which lab it counts for."""
    reason = result.exclusion_reason
    explanation = describe_exclusion(reason) if reason else f"this is {result.lab_name}"
    return f"{result.submission.file.path.name}: {explanation}"


def describe_notes(result: SubmissionResult) -> list[str]:
    """Return the notes and the exclusion reason of `result`. If it is ungraded, that is first."""
    notes = [_describe_note(note) for note in result.notes]
    if result.exclusion_reason is None:
        return notes
    exclusion = describe_exclusion(result.exclusion_reason)
    return [*notes, exclusion] if result.is_graded else [exclusion, *notes]


def describe_hold(reason: HoldReason) -> str:
    """Return why a total is held and how to settle that, as one or more clauses."""
    match reason:
        case ConflictingSubmissions():
            return "several files claim this student's identity; set counts in the sheet 'files'"
        case UnmarkedAnswers(question_numbers, has_changed_answer):
            message = f"not marked yet: question {', '.join(map(str, question_numbers))}"
            return f"{message} (changed since marked)" if has_changed_answer else message
        case UnreviewedFiles(paths):
            return (
                f"{_join_paths(paths)} may contain work that is not in the total; read it, change "
                "the marks if necessary, and set its counts to no in the sheet 'files', or to yes "
                "if it is a notebook that should count instead"
            )
        case FilesAfterManualTotal(paths):
            return (
                f"{_join_paths(paths)} arrived after the manual total was entered; change or "
                "delete that total, or set the file's counts to no in the sheet 'files'"
            )
        case LowerResult(earlier_path, earlier_total):
            amount = "may have earned more" if earlier_total is None else f"earns {earlier_total:g}"
            return (
                f"the total is lower than before ({earlier_path} {amount}); in the sheet 'files', "
                "set the new file's counts to yes to accept it, or set it to no and grade again "
                "with the earlier file"
            )
        case UnassignedFiles(paths):
            return (
                f"{_join_paths(paths)} may be this student's; set its student, or set its counts "
                "to no, in the sheet 'files'"
            )
        case SeveralGrades(labels):
            return (
                f"both {' and '.join(labels)} give this student a grade; enter a manual total for "
                "the student, or set counts to no for their own file in the sheet 'files' "
                "(excluding a team's file would remove the grade of every member)"
            )


def describe_grade_notes(grade: LabGrade) -> list[str]:
    """Return why `grade` is held, and the reasons for its manual total and its adjustments."""
    notes = [describe_hold(reason) for reason in grade.hold_reasons]
    if grade.student and grade.student.team_members:
        notes.append(f"member of {grade.student.name}")
    if grade.manual_total:
        notes.append(f"manual total: {grade.manual_total.reason}")
    notes += [adjustment.reason for adjustment in grade.adjustments]
    if grade.is_clamped:
        notes.append("raised to the minimum of 0")
    return notes


def _join_paths(paths: Iterable[PurePosixPath]) -> str:
    return " and ".join(map(str, paths))


def describe_omission(reason: HoldReason | NoCountedSubmission | NoSubmission) -> str:
    """Return why a student has no grade, as a clause."""
    match reason:
        case NoCountedSubmission(results):
            exclusions = "; ".join(map(describe_file_exclusion, results))
            return f"no file counts ({exclusions})" if results else "submitted no file"
        case NoSubmission(candidate_path):
            if candidate_path:
                return f"no submission, unless {candidate_path} belongs to this student"
            return "no submission"
        case _:
            return describe_hold(reason)


def describe_total(total: LabTotal) -> str:
    """Return the total and its components, as a sentence for the student."""
    code_score = f"{total.result.score} of {total.result.max_score}"
    if total.score is None:
        return f"Code: {code_score}. There is no total yet."
    if total.manual_total:
        components = [f"{total.manual_total.points:g} given manually: {total.manual_total.reason}"]
    else:
        max_written_score = total.max_score - total.result.max_score
        written_score = f"{total.written_score:g} of {max_written_score}"
        components = [f"code {code_score}", f"written {written_score}"]
    if total.adjustments:
        components.append(f"adjustment {total.adjustment_points:+g}")
    title = "Team total" if total.student.team_members else "Total"
    return f"{title}: {total.score:g} of {total.max_score} ({', '.join(components)})."


def describe_mark(answer: MarkedAnswer) -> str:
    """Return the mark of `answer`, such as "1.5 of 2"."""
    return "not marked yet" if answer.mark is None else f"{answer.mark:g} of {MAX_MARK}"


def _describe_note(note: SubmissionNote) -> str:
    match note:
        case UnreadableDataFile(file_name, reason):
            return f"ran without {file_name}: {describe_ungradable_reason(reason)}"
        case DataLimitExceeded(file_name, max_bytes):
            return f"ran without {file_name}: the data files exceed {max_bytes // limits.MB} MB"
        case MissingPackages(package_names):
            return f"imports {', '.join(package_names)}, which the grader lacks"
        case FailedCells(failed_count, cell_count):
            return f"{failed_count} of {cell_count} code cells failed"
        case LateUpload():
            return "late"
        case SelectedFromSeveral(selected_number, submission_count):
            return _describe_selection(selected_number, submission_count)
        case _:
            return describe_notebook_note(note)


def _describe_selection(selected_number: int, submission_count: int) -> str:
    return f"one of {submission_count} files; number {selected_number} counts"
