"""Build the state that the new workbook passes to the next round."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from regression_lab.marking.file_overrides import FileOverrides, TrackedOverride
from regression_lab.marking.manual_marks import MarkKey, create_mark_cell_key
from regression_lab.marking.models import GradingReport
from regression_lab.marking.revisions import StoredCell
from regression_lab.marking.state import (
    Baseline,
    CellKind,
    RoundScore,
    WorkbookState,
    WrittenGrade,
    create_cell_key,
)
from regression_lab.marking.totals import LabTotal


def create_next_state(report: GradingReport, new_grades: Iterable[WrittenGrade]) -> WorkbookState:
    """Return the state after `report`, whose gradebooks contain `new_grades`."""
    plan = report.plan
    edits = plan.edits
    export_digests = {plan.roster.digest} if plan.roster else set()
    return WorkbookState(
        graded_at=plan.start_time,
        scores=tuple(
            RoundScore(grade.label, grade.lab_name, grade.score) for grade in report.grades
        ),
        cells=dict([*_store_marks(report), *_store_overrides(edits.file_overrides)]),
        automatic_zero_keys=frozenset(
            _get_cell_key(CellKind.MARK, answer.key)
            for total in report.totals
            for answer in total.answers.values()
            if answer.is_automatic_zero
        ),
        points_rows=tuple(
            entry.store()
            for entries in edits.manual_points.entries_by_key.values()
            for entry in entries
        ),
        baselines=tuple(_update_baselines(report)),
        written_grades=plan.import_history.written_grades.union(new_grades),
        export_digests=plan.import_history.export_digests | export_digests,
    )


def _store_marks(report: GradingReport) -> Iterator[tuple[str, StoredCell]]:
    for key, manual_mark in report.plan.edits.manual_marks.by_key.items():
        yield _get_cell_key(CellKind.MARK, key), manual_mark.mark.store()
        yield _get_cell_key(CellKind.COMMENT, key), manual_mark.comment.store()


def _get_cell_key(kind: CellKind, key: MarkKey) -> str:
    owner = key.question.owner
    return create_mark_cell_key(kind, owner.name, owner.id, key)


def _store_overrides(overrides: FileOverrides) -> Iterator[tuple[str, StoredCell]]:
    for submission, tracked in overrides.tracked_by_submission.items():
        yield from _store_override(str(submission.file.path), submission.checksum, tracked)
    for tracked in overrides.tracked_without_file:
        yield from _store_override(tracked.row.path, tracked.row.checksum, tracked)


def _store_override(
    path: str, checksum: str, tracked: TrackedOverride
) -> Iterator[tuple[str, StoredCell]]:
    yield create_cell_key(CellKind.FILE_OWNER, path, checksum), tracked.owner.store()
    yield create_cell_key(CellKind.FILE_COUNTS, path, checksum), tracked.is_counted.store()


def _update_baselines(report: GradingReport) -> Iterable[Baseline]:
    """Return a new baseline for each final or first total, and the others under current names."""
    baselines = {
        (owner, lab_name): replace(baseline, student_name=owner.name, student_id=owner.id)
        for (owner, lab_name), baseline in report.plan.edits.baselines.items()
    }
    for total in report.totals:
        key = total.student, total.lab_name
        if key not in baselines or total.score is not None:
            baselines[key] = _create_baseline(total, report.plan.start_time)
    return baselines.values()


def _create_baseline(total: LabTotal, recorded_at: float) -> Baseline:
    submission, answers = total.result.submission, total.answers
    return Baseline(
        student_name=total.student.name,
        student_id=total.student.id,
        lab_name=total.lab_name,
        recorded_at=recorded_at,
        path=str(submission.file.path),
        checksum=submission.checksum,
        code_score=total.result.score,
        total=total.score,
        answer_digests={number: answer.key.answer_digest for number, answer in answers.items()},
        other_marked_digests=frozenset(
            digest for answer in answers.values() for digest in answer.earlier_marks
        ),
    )
