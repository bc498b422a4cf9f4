"""Convert totals to one grade for each person and lab, which totals.csv and the gradebooks list.

A team's total is a grade for each of its members, and a manual total is a grade even for a student
without a gradable file.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from regression_lab.collect.grouping import group_by
from regression_lab.collect.roster import Roster, RosterEntry
from regression_lab.collect.students import Student, format_label
from regression_lab.marking.holds import HoldReason, SeveralGrades, UnassignedFiles
from regression_lab.marking.manual_points import ManualPoints, PointsEntry
from regression_lab.marking.owners import AbsentStudent, get_entry_owner, index_by_roster_entry
from regression_lab.marking.results import SubmissionResult
from regression_lab.marking.totals import (
    InstructorEdits,
    LabTotal,
    adjust_score,
    check_manual_total,
    find_uncounted_work,
    sum_points,
)
from regression_lab.marking.workbook_schema import PointsKind

type ResultsByStudent = Mapping[Student, Sequence[SubmissionResult]]


@dataclass(frozen=True, kw_only=True)
class LabGrade:
    """One person's grade for one lab. At least one of `total` and `manual_total` is set."""

    name: str
    id: str
    lab_name: str
    roster_entry: RosterEntry | None
    student: Student | None  # who submitted the files: this person, or their team
    total: LabTotal | None
    manual_total: PointsEntry | None
    adjustments: tuple[PointsEntry, ...]
    hold_reasons: tuple[HoldReason, ...]

    @property
    def label(self) -> str:
        return format_label(self.name, self.id)

    @property
    def unadjusted_score(self) -> float:
        if self.manual_total:
            return self.manual_total.points
        assert self.total is not None
        return self.total.unadjusted_score

    @property
    def score(self) -> float | None:
        """The final grade, out of the lab's maximum, or None if it is held."""
        return None if self.hold_reasons else adjust_score(self.unadjusted_score, self.adjustments)

    @property
    def is_clamped(self) -> bool:
        """Whether `score` is 0 because the adjustments would make it negative."""
        return self.score == 0 and self.unadjusted_score + sum_points(self.adjustments) < 0


def compute_grades(
    totals: Sequence[LabTotal],
    results_by_student: ResultsByStudent,
    edits: InstructorEdits,
    roster: Roster | None,
) -> list[LabGrade]:
    """Return the grades that follow from `totals` and from the manual totals in `edits`."""
    grades = [_create_grade(total) for total in totals]
    grades += _create_manual_grades(totals, results_by_student, edits, roster)
    grades = list(_expand_teams(grades, edits.manual_points, results_by_student))
    return list(_hold_ambiguous_grades(grades, results_by_student, edits))


def _create_grade(total: LabTotal) -> LabGrade:
    student = total.student
    return LabGrade(
        name=student.name,
        id=student.id,
        lab_name=total.lab_name,
        roster_entry=student.roster_entry,
        student=student,
        total=total,
        manual_total=total.manual_total,
        adjustments=total.adjustments,
        hold_reasons=total.hold_reasons,
    )


def _create_manual_grades(
    totals: Iterable[LabTotal],
    results_by_student: ResultsByStudent,
    edits: InstructorEdits,
    roster: Roster | None,
) -> Iterator[LabGrade]:
    """Yield a grade for each manual total of a student who has no counted file for its lab."""
    counted_labs = {(total.student, total.lab_name) for total in totals}
    for entry in edits.manual_points.entries:
        owner, lab_name = entry.key.owner, entry.key.lab_name
        is_manual_total = entry.key.kind is PointsKind.MANUAL_TOTAL
        if not is_manual_total or lab_name is None or (owner, lab_name) in counted_labs:
            continue
        student, files = None, []
        if isinstance(owner, AbsentStudent):
            matches = roster.find_entries(owner.name, owner.id) if roster else frozenset()
            roster_entry = next(iter(matches)) if len(matches) == 1 else None
        else:
            student, roster_entry = owner, owner.roster_entry
            files = find_uncounted_work(results_by_student[owner], lab_name, edits.file_overrides)
        yield LabGrade(
            name=owner.name,
            id=owner.id,
            lab_name=lab_name,
            roster_entry=roster_entry,
            student=student,
            total=None,
            manual_total=entry,
            adjustments=edits.manual_points.get_adjustments(owner, lab_name),
            hold_reasons=tuple(check_manual_total(entry, files)),
        )


def _expand_teams(
    grades: Sequence[LabGrade], manual_points: ManualPoints, students: Iterable[Student]
) -> Iterator[LabGrade]:
    """Yield `grades`, with one for each member in place of a team's.

    A member's adjustments are added to the team's, and a member's manual total replaces its grade.
    """
    students_by_entry = index_by_roster_entry(students)
    manually_graded = {(item.roster_entry, item.lab_name) for item in grades if item.manual_total}
    for grade in grades:
        if not (grade.student and grade.student.team_members):
            yield grade
            continue
        for member in grade.student.team_members:
            if (member, grade.lab_name) in manually_graded:
                continue
            owner = get_entry_owner(member, students_by_entry)
            member_adjustments = manual_points.get_adjustments(owner, grade.lab_name)
            yield replace(
                grade,
                name=member.name,
                id=member.id,
                roster_entry=member,
                adjustments=grade.adjustments + member_adjustments,
            )


def _hold_ambiguous_grades(
    grades: Sequence[LabGrade], results_by_student: ResultsByStudent, edits: InstructorEdits
) -> Iterator[LabGrade]:
    """Yield `grades`, and hold those whose roster entry has, or may have, another grade."""
    grades_by_entry = group_by(grades, lambda grade: (grade.roster_entry, grade.lab_name))
    unassigned_paths = {
        lab_name: _find_unassigned_files(results_by_student, lab_name, edits)
        for lab_name in {grade.lab_name for grade in grades}
    }
    for grade in grades:
        reasons = list(grade.hold_reasons)
        if entry := grade.roster_entry:
            entry_grades = grades_by_entry[entry, grade.lab_name]
            if len(entry_grades) > 1:
                labels = tuple((item.student or item).label for item in entry_grades)
                reasons.append(SeveralGrades(labels))
            if paths := unassigned_paths[grade.lab_name].get(entry):
                reasons.append(UnassignedFiles(tuple(paths)))
        yield replace(grade, hold_reasons=tuple(reasons))


def _find_unassigned_files(
    results_by_student: ResultsByStudent, lab_name: str, edits: InstructorEdits
) -> dict[RosterEntry, list[PurePosixPath]]:
    """Return, for each roster entry, the work for `lab_name` that may or may not be theirs."""
    paths_by_entry: dict[RosterEntry, list[PurePosixPath]] = defaultdict(list)
    for student, results in results_by_student.items():
        if student.roster_entry or student.team_members:
            continue
        files = [result for result in results if result.is_counted and result.lab_name == lab_name]
        files += find_uncounted_work(results, lab_name, edits.file_overrides)
        for entry in student.roster_candidates:
            paths_by_entry[entry] += [result.submission.file.path for result in files]
    return paths_by_entry
