"""Merge the marks for written answers, and attach them to the students of this run.

A mark is keyed by student, lab, question and answer text. A mark whose key matches no answer is
retained, and applies again if that answer is resubmitted.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from regression_lab.collect.grouping import group_by
from regression_lab.collect.students import format_label
from regression_lab.marking.file_matching import MatchedWorkbook
from regression_lab.marking.owners import AbsentStudent, Owner, OwnerResolver
from regression_lab.marking.revisions import Tracked, compute_digest, merge_versions
from regression_lab.marking.state import CellKind, create_cell_key
from regression_lab.marking.workbook_schema import Conflict, MarkRow


@dataclass(frozen=True)
class QuestionKey:
    """Identifies one question of one student."""

    owner: Owner
    lab_name: str
    question_number: int


@dataclass(frozen=True)
class MarkKey:
    """Identifies one version of a student's answer to a question."""

    question: QuestionKey
    answer_digest: str


@dataclass(frozen=True)
class ManualMark:
    """The instructor's mark and comment for one answer. Either may be empty or cleared."""

    answer: str
    mark: Tracked[float | None]
    comment: Tracked[str]

    @property
    def is_empty(self) -> bool:
        return self.mark.value is None and not self.comment.value


@dataclass(frozen=True)
class ManualMarks:
    """The merged marks and comments of all workbooks."""

    by_key: Mapping[MarkKey, ManualMark]
    conflicts: tuple[Conflict, ...] = ()

    def get_mark(self, key: MarkKey) -> float | None:
        """Return the mark for the answer `key`, or None if it has none."""
        manual_mark = self.by_key.get(key)
        return manual_mark.mark.value if manual_mark else None

    def get_other_marks(self, key: MarkKey) -> dict[str, float]:
        """Return the marks of the other versions of the answer `key`, by answer digest."""
        return {
            other_key.answer_digest: mark
            for other_key in self._keys_by_question.get(key.question, [])
            if other_key != key and (mark := self.get_mark(other_key)) is not None
        }

    @cached_property
    def _keys_by_question(self) -> dict[QuestionKey, list[MarkKey]]:
        return group_by(self.by_key, lambda key: key.question)


def create_mark_key(owner: Owner, lab_name: str, question_number: int, answer: str) -> MarkKey:
    """Return the key under which the mark for `answer` is stored."""
    return MarkKey(QuestionKey(owner, lab_name, question_number), compute_digest(answer))


def create_mark_cell_key(kind: CellKind, name: str, student_id: str, key: MarkKey) -> str:
    """Return the key of the mark or comment cell in the row for `key`, `name` and `student_id`."""
    question = key.question
    return create_cell_key(
        kind, name, student_id, question.lab_name, question.question_number, key.answer_digest
    )


def merge_manual_marks(resolvers: Sequence[OwnerResolver]) -> ManualMarks:
    """Return the latest mark and comment for each answer in the workbooks of `resolvers`."""
    versions_by_key: dict[MarkKey, list[ManualMark]] = defaultdict(list)
    for resolver in resolvers:
        for row in resolver.workbook.contents.marks:
            manual_mark = _track_row(row, resolver.workbook)
            if manual_mark.mark.revision.is_initial and manual_mark.comment.revision.is_initial:
                continue
            for owner, answer in _find_marked_answers(row, resolver).items():
                key = create_mark_key(owner, row.lab_name, row.question_number, answer)
                versions_by_key[key].append(replace(manual_mark, answer=answer))

    manual_marks, conflicts = {}, []
    for key, versions in versions_by_key.items():
        question = key.question
        label = format_label(question.owner.name, question.owner.id)
        subject = f"{label}, {question.lab_name}, question {question.question_number}"
        marks, comments = [item.mark for item in versions], [item.comment for item in versions]
        mark, mark_conflicts = merge_versions(marks, f"the mark of {subject}", _format_mark)
        comment, comment_conflicts = merge_versions(comments, f"the comment for {subject}", repr)
        manual_marks[key] = replace(versions[0], mark=mark, comment=comment)
        conflicts += mark_conflicts + comment_conflicts
    return ManualMarks(manual_marks, tuple(conflicts))


def _track_row(row: MarkRow, workbook: MatchedWorkbook) -> ManualMark:
    """Return the cells of `row` with their revisions. The grader's automatic 0 is not a mark."""
    name, student_id = row.student_name, row.student_id
    key = create_mark_key(
        AbsentStudent(name, student_id), row.lab_name, row.question_number, row.answer
    )
    mark_key = create_mark_cell_key(CellKind.MARK, name, student_id, key)
    comment_key = create_mark_cell_key(CellKind.COMMENT, name, student_id, key)
    state = workbook.contents.state
    if state.is_legacy:
        was_automatic_zero = not row.answer and not row.comment
    else:
        was_automatic_zero = mark_key in state.automatic_zero_keys
    mark = None if was_automatic_zero and row.mark == 0 else row.mark
    checksums = workbook.get_listed_checksums(format_label(name, student_id))
    return ManualMark(
        answer=row.answer,
        mark=workbook.track_cell(mark_key, mark, row.location, checksums),
        comment=workbook.track_cell(comment_key, row.comment, row.location, frozenset()),
    )


def _find_marked_answers(row: MarkRow, resolver: OwnerResolver) -> dict[Owner, str]:
    """Return the answer that `row` marks, for each student whom it may name and who submitted it.

    If there is no such student, return the answer in `row` for the owner of its label.
    """
    is_legacy = resolver.workbook.contents.state.is_legacy
    answers_by_owner: dict[Owner, str] = {}
    for student in resolver.find_candidates(row.student_name, row.student_id):
        for submission in student.submissions:
            notebook = submission.notebook
            if notebook is None or notebook.lab_name != row.lab_name:
                continue
            # Release 0.2.0 read more text as the student's, such as Colab's badge.
            listed_answers = notebook.legacy_answers if is_legacy else notebook.written.answers
            listed_answer = listed_answers.get(row.question_number, "")
            if compute_digest(listed_answer) == compute_digest(row.answer):
                answers_by_owner[student] = notebook.written.answers.get(row.question_number, "")
    if answers_by_owner:
        return answers_by_owner
    return {resolver.resolve_written_label(row.student_name, row.student_id): row.answer}


def _format_mark(mark: float | None) -> str:
    return "cleared" if mark is None else f"{mark:g}"
