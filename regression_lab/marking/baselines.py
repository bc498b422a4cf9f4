"""Find each student's result from an earlier round, against which a fall is detected."""

from collections.abc import Iterator, Mapping, Sequence

from regression_lab.collect.grouping import group_by
from regression_lab.collect.students import Student, format_label
from regression_lab.marking.owners import Owner, OwnerResolver
from regression_lab.marking.revisions import compute_digest
from regression_lab.marking.state import Baseline

type Baselines = Mapping[tuple[Owner, str], Baseline]  # by student and lab name


def merge_baselines(resolvers: Sequence[OwnerResolver]) -> Baselines:
    """Return the latest baseline of each student and lab in the workbooks of `resolvers`."""
    baselines: dict[tuple[Owner, str], Baseline] = {}
    for resolver in resolvers:
        contents = resolver.workbook.contents
        is_legacy = contents.state.is_legacy
        for baseline in _infer_baselines(resolver) if is_legacy else contents.state.baselines:
            key = _resolve_owner(baseline, resolver), baseline.lab_name
            baselines[key] = max(baselines.get(key, baseline), baseline, key=_get_rank)
    return baselines


def _get_rank(baseline: Baseline) -> tuple[float, float]:
    """Return a sort key. Two baselines of one round meet if the instructor merged two students."""
    return baseline.recorded_at, baseline.total or 0


def _resolve_owner(baseline: Baseline, resolver: OwnerResolver) -> Owner:
    """Return the student who now owns the file of `baseline`, or else the one that it names."""
    name, student_id = baseline.student_name, baseline.student_id
    for student in resolver.find_candidates(name, student_id):
        if _has_file(student, baseline.checksum):
            return student
    return resolver.resolve_written_label(name, student_id)


def _has_file(student: Student, checksum: str) -> bool:
    return any(submission.checksum == checksum for submission in student.submissions)


def _infer_baselines(resolver: OwnerResolver) -> Iterator[Baseline]:
    """Yield what the visible cells of a version 2 workbook show about each counted file."""
    contents = resolver.workbook.contents
    mark_rows_by_student = group_by(
        (row for row in contents.marks if row.is_current),
        lambda row: (format_label(row.student_name, row.student_id), row.lab_name),
    )
    for file_row in contents.file_rows:
        mark_rows = mark_rows_by_student.get((file_row.owner_label, file_row.lab_name))
        if mark_rows and file_row.was_counted:
            yield Baseline(
                student_name=mark_rows[0].student_name,
                student_id=mark_rows[0].student_id,
                lab_name=file_row.lab_name,
                recorded_at=0,
                path=file_row.path,
                checksum=file_row.checksum,
                code_score=None,
                total=None,
                answer_digests={
                    row.question_number: compute_digest(row.answer) for row in mark_rows
                },
            )
