"""Compute a student's total for a lab, and decide whether it is final.

A total is final only if every answer is marked, every other file of the student is accounted for,
and it has not fallen since an earlier round without an edit by the instructor.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from helpers.checks.labs import get_exercises
from regression_lab.collect.students import Student
from regression_lab.collect.submissions import NotebookSummary
from regression_lab.collect.written_answers import get_questions
from regression_lab.marking.baselines import Baselines
from regression_lab.marking.file_overrides import NO_OVERRIDE, FileOverrides
from regression_lab.marking.holds import (
    ConflictingSubmissions,
    FilesAfterManualTotal,
    HoldReason,
    LowerResult,
    UnmarkedAnswers,
    UnreviewedFiles,
)
from regression_lab.marking.manual_marks import ManualMark, ManualMarks, MarkKey, create_mark_key
from regression_lab.marking.manual_points import ManualPoints, PointsEntry
from regression_lab.marking.results import SubmissionResult, Superseded
from regression_lab.marking.revisions import compute_digest
from regression_lab.marking.state import Baseline
from regression_lab.marking.workbook_schema import MAX_MARK

DECIMAL_PLACES = 6  # removes the floating-point error of summing adjustments
EMPTY_ANSWER_DIGEST = compute_digest("")


@dataclass(frozen=True)
class InstructorEdits:
    """The merged contents of all workbooks."""

    file_overrides: FileOverrides
    manual_marks: ManualMarks
    manual_points: ManualPoints
    baselines: Baselines


@dataclass(frozen=True)
class MarkedAnswer:
    """A written answer of a counted submission, with the marks that apply to it."""

    key: MarkKey
    text: str
    manual_mark: ManualMark | None
    earlier_marks: Mapping[str, float]  # given to other versions of the text, by their digest
    other_sources: tuple[SubmissionResult, ...]  # other files that may contain another answer
    was_answered: bool  # whether the file that counted in an earlier round had an answer

    @property
    def is_automatic_zero(self) -> bool:
        """Whether the answer gets 0 because the student has never answered it in any file."""
        has_mark = self.manual_mark is not None and self.manual_mark.mark.value is not None
        return not (has_mark or self.text or self.other_sources or self.was_answered)

    @property
    def mark(self) -> float | None:
        """The mark, or None until the answer is marked."""
        if self.is_automatic_zero:
            return 0
        return self.manual_mark.mark.value if self.manual_mark else None

    @property
    def comment(self) -> str:
        return self.manual_mark.comment.value if self.manual_mark else ""


@dataclass(frozen=True, eq=False)
class LabTotal:
    """The components of one student's total for one lab."""

    result: SubmissionResult  # the submission that counts
    notebook: NotebookSummary  # of that submission
    answers: Mapping[int, MarkedAnswer]  # by question number
    adjustments: tuple[PointsEntry, ...]
    manual_total: PointsEntry | None  # replaces the code score and the written marks
    hold_reasons: tuple[HoldReason, ...]

    @property
    def student(self) -> Student:
        return self.result.student

    @property
    def lab_name(self) -> str:
        return self.notebook.lab_name

    @property
    def unmarked_questions(self) -> tuple[int, ...]:
        """The numbers of the answers that the total needs a mark for."""
        return () if self.manual_total else _find_unmarked_questions(self.answers)

    @property
    def written_score(self) -> float | None:
        """The sum of the written marks, or None if any answer is unmarked."""
        if _find_unmarked_questions(self.answers):
            return None
        return sum(answer.mark or 0 for answer in self.answers.values())

    @property
    def unadjusted_score(self) -> float:
        """The total before adjustments. It is provisional if the total is held."""
        if self.manual_total:
            return self.manual_total.points
        return self.result.score + sum(answer.mark or 0 for answer in self.answers.values())

    @property
    def adjustment_points(self) -> float:
        return sum_points(self.adjustments)

    @property
    def score(self) -> float | None:
        """The total, or None if it is held."""
        return None if self.hold_reasons else adjust_score(self.unadjusted_score, self.adjustments)

    @property
    def max_score(self) -> int:
        return get_max_score(self.lab_name)


def get_max_score(lab_name: str) -> int:
    """Return the points available for the exercises and written questions of `lab_name`."""
    return len(get_exercises(lab_name)) + MAX_MARK * len(get_questions(lab_name))


def sum_points(entries: Iterable[PointsEntry]) -> float:
    """Return the sum of the points of `entries`."""
    return round(sum(entry.points for entry in entries), DECIMAL_PLACES)


def adjust_score(score: float, adjustments: Iterable[PointsEntry]) -> float:
    """Return `score` plus `adjustments`, but at least 0."""
    return round(max(0, score + sum_points(adjustments)), DECIMAL_PLACES)


def compute_total(
    result: SubmissionResult, student_results: Sequence[SubmissionResult], edits: InstructorEdits
) -> LabTotal:
    """Return the total of the counted `result`, which is one of `student_results`."""
    notebook = result.submission.notebook
    assert notebook is not None
    student, lab_name = result.student, notebook.lab_name
    other_files = find_uncounted_work(student_results, lab_name, edits.file_overrides)
    baseline = _get_binding_baseline(result, lab_name, edits)
    answers = {
        number: _mark_answer(result, lab_name, number, other_files, baseline, edits.manual_marks)
        for number in notebook.written.answers
    }
    adjustments = edits.manual_points.get_adjustments(student, lab_name)
    manual_total = edits.manual_points.get_manual_total(student, lab_name)
    hold_reasons: Iterable[HoldReason]
    if manual_total:
        hold_reasons = check_manual_total(manual_total, [result, *other_files])
    else:
        hold_reasons = [
            *_check_answers(result, answers),
            *_check_other_files(result, answers, other_files, edits.file_overrides),
            *_check_baseline(result, answers, adjustments, baseline, edits.file_overrides),
        ]
    return LabTotal(result, notebook, answers, adjustments, manual_total, tuple(hold_reasons))


def find_uncounted_work(
    student_results: Iterable[SubmissionResult], lab_name: str, overrides: FileOverrides
) -> list[SubmissionResult]:
    """Return the files that do not count, may contain work for `lab_name`, and are not excluded."""
    uncounted_work = []
    for result in student_results:
        is_excluded = (
            overrides.by_submission.get(result.submission, NO_OVERRIDE).is_counted is False
        )
        is_superseded = isinstance(result.exclusion_reason, Superseded)
        may_contain_work = result.is_unexpectedly_ungraded or (
            is_superseded and not result.is_solution_copy
        )
        if may_contain_work and not is_excluded and result.lab_name in (lab_name, None):
            uncounted_work.append(result)
    return uncounted_work


def check_manual_total(
    manual_total: PointsEntry, results: Iterable[SubmissionResult]
) -> Iterator[HoldReason]:
    """Yield a reason to hold `manual_total` if any of `results` arrived after it was entered."""
    listed_checksums = manual_total.content.revision.listed_checksums
    files = [result.submission for result in results]
    if paths := tuple(item.file.path for item in files if item.checksum not in listed_checksums):
        yield FilesAfterManualTotal(paths)


def _get_binding_baseline(
    result: SubmissionResult, lab_name: str, edits: InstructorEdits
) -> Baseline | None:
    """Return the student's baseline, unless the instructor has since excluded its file."""
    baseline = edits.baselines.get((result.student, lab_name))
    overrides = edits.file_overrides
    excluded_checksums = {
        submission.checksum
        for submission in result.student.submissions
        if overrides.by_submission.get(submission, NO_OVERRIDE).is_counted is False
    }
    return None if baseline and baseline.checksum in excluded_checksums else baseline


def _mark_answer(
    result: SubmissionResult,
    lab_name: str,
    question_number: int,
    other_files: Iterable[SubmissionResult],
    baseline: Baseline | None,
    manual_marks: ManualMarks,
) -> MarkedAnswer:
    text = result.answers[question_number]
    key = create_mark_key(result.student, lab_name, question_number, text)
    known_digests = EMPTY_ANSWER_DIGEST, key.answer_digest
    other_sources = tuple(
        other
        for other in other_files
        if other.lab_name is None
        or compute_digest(other.answers[question_number]) not in known_digests
    )
    return MarkedAnswer(
        key=key,
        text=text,
        manual_mark=manual_marks.by_key.get(key),
        earlier_marks=manual_marks.get_other_marks(key),
        other_sources=other_sources,
        was_answered=_get_earlier_digest(baseline, question_number) != EMPTY_ANSWER_DIGEST,
    )


def _get_earlier_digest(baseline: Baseline | None, question_number: int) -> str:
    answer_digests = baseline.answer_digests if baseline else {}
    return answer_digests.get(question_number, EMPTY_ANSWER_DIGEST)


def _find_unmarked_questions(answers: Mapping[int, MarkedAnswer]) -> tuple[int, ...]:
    return tuple(number for number, answer in answers.items() if answer.mark is None)


def _check_answers(
    result: SubmissionResult, answers: Mapping[int, MarkedAnswer]
) -> Iterator[HoldReason]:
    if result.has_conflict:
        yield ConflictingSubmissions()
    if numbers := _find_unmarked_questions(answers):
        yield UnmarkedAnswers(numbers, any(answers[number].earlier_marks for number in numbers))


def _check_other_files(
    result: SubmissionResult,
    answers: Mapping[int, MarkedAnswer],
    other_files: Iterable[SubmissionResult],
    overrides: FileOverrides,
) -> Iterator[HoldReason]:
    """Yield a reason to hold the total if one of `other_files` is not accounted for.

    A file is accounted for if the workbook listed it when the instructor selected `result`. If
    only its answers can matter, it suffices that it was listed when those answers were marked.
    """
    rejected_checksums = overrides.get_rejected_checksums(result.submission)
    paths = tuple(
        other.submission.file.path
        for other in other_files
        if other.submission.checksum not in rejected_checksums
        and (_may_have_better_code(other, result) or _arrived_after_marking(other, answers))
    )
    if paths:
        yield UnreviewedFiles(paths)


def _may_have_better_code(other: SubmissionResult, counted: SubmissionResult) -> bool:
    if other.is_graded:
        return other.score > counted.score
    return other.submission.may_be_lab_notebook and counted.score < counted.max_score


def _arrived_after_marking(other: SubmissionResult, answers: Mapping[int, MarkedAnswer]) -> bool:
    """Return whether an answer that `other` may change was marked before `other` was listed."""
    for answer in answers.values():
        if answer.manual_mark and answer.mark is not None and other in answer.other_sources:
            listed_checksums = answer.manual_mark.mark.revision.listed_checksums
            if other.submission.checksum not in listed_checksums:
                return True
    return False


def _check_baseline(
    result: SubmissionResult,
    answers: Mapping[int, MarkedAnswer],
    adjustments: Sequence[PointsEntry],
    baseline: Baseline | None,
    overrides: FileOverrides,
) -> Iterator[HoldReason]:
    """Yield a reason to hold the total if it is below that of `baseline` without a new edit."""
    if baseline is None or overrides.by_submission.get(result.submission, NO_OVERRIDE).is_counted:
        return
    earlier_code_score = baseline.code_score
    if earlier_code_score is None:
        has_file = any(item.checksum == baseline.checksum for item in result.student.submissions)
        earlier_code_score = result.score if has_file else result.max_score

    earlier_score: float = earlier_code_score
    change = unexplained_change = float(result.score - earlier_code_score)
    for number, answer in answers.items():
        earlier_digest = _get_earlier_digest(baseline, number)
        is_same_answer = earlier_digest == answer.key.answer_digest
        earlier_mark = answer.mark if is_same_answer else answer.earlier_marks.get(earlier_digest)
        earlier_score += earlier_mark or 0
        if answer.mark is None:
            continue
        change += answer.mark - (earlier_mark or 0)
        # A mark that predates the baseline is not a decision on this resubmission.
        if answer.is_automatic_zero or answer.key.answer_digest in baseline.other_marked_digests:
            unexplained_change += answer.mark - (earlier_mark or 0)
    if change < 0 and unexplained_change < 0:
        is_known = baseline.code_score is not None
        earlier_total = adjust_score(earlier_score, adjustments) if is_known else None
        yield LowerResult(baseline.path, earlier_total)
