"""Reassign submissions to the students that the instructor named in marks.xlsx."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from regression_lab.collect.grouping import group_by
from regression_lab.collect.roster import Roster, RosterEntry
from regression_lab.collect.students import FileOverride, Student, StudentIndex, format_label
from regression_lab.collect.submissions import Submission
from regression_lab.errors import UserInputError
from regression_lab.names import are_names_compatible
from regression_lab.platforms.base import Upload


class AmbiguousOverrideError(UserInputError):
    """The name and id in the `override` of `submission` match more than one student."""

    def __init__(self, submission: Submission, override: FileOverride) -> None:
        label = format_label(override.student_name, override.student_id)
        super().__init__(
            f"the sheet 'files' assigns {submission.file.path} to {label!r}, which matches "
            "several students. Enter the name and the id as they appear in the other sheets."
        )
        self.submission = submission
        self.override = override


@dataclass(frozen=True)
class _Reassignment:
    """A resolved override. `new_owner` is `old_owner` if the override confirms the owner."""

    submission: Submission
    old_owner: Student
    new_owner: Student


def apply_file_overrides(
    students: Sequence[Student], roster: Roster | None, overrides: Mapping[Submission, FileOverride]
) -> list[Student]:
    """Return `students` with each submission moved to the student that `overrides` names.

    An unknown student is added, and a student with no remaining submissions is removed.
    """
    reassignments = _resolve_overrides(students, roster, overrides)
    moves = [
        reassignment
        for reassignment in reassignments
        if reassignment.new_owner is not reassignment.old_owner
    ]
    moves_by_new_owner = group_by(moves, lambda move: move.new_owner)
    moved_submissions = {move.submission for move in moves}
    confirmed_submissions = {reassignment.submission for reassignment in reassignments}

    updated_students = []
    for student in dict.fromkeys([*students, *moves_by_new_owner]):
        incoming_moves = moves_by_new_owner.get(student, [])
        submissions = [
            submission for submission in student.submissions if submission not in moved_submissions
        ]
        submissions += [move.submission for move in incoming_moves]
        if submissions:
            updated_student = replace(
                student,
                submissions=tuple(submissions),
                uploads=student.uploads or _find_transferred_uploads(incoming_moves, roster),
                unverified_submissions=student.unverified_submissions - confirmed_submissions,
            )
            updated_students.append(updated_student)
    return updated_students


def _resolve_overrides(
    students: Sequence[Student], roster: Roster | None, overrides: Mapping[Submission, FileOverride]
) -> list[_Reassignment]:
    """Return a reassignment for each of `overrides` that names a student."""
    owners_by_submission = {
        submission: student for student in students for submission in student.submissions
    }
    known_students = list(students)
    student_index = StudentIndex(known_students)
    reassignments = []
    for submission, override in overrides.items():
        if not override.names_student:
            continue
        old_owner = owners_by_submission[submission]
        # The id beside a team's name may be its group id, which must not select a roster entry.
        teams = _find_teams(override, students)
        roster_entries = frozenset() if teams else _find_roster_entries(override, roster)
        if teams:
            matching_students = teams
        elif roster_entries:
            matching_students = [
                student for student in known_students if student.roster_entry in roster_entries
            ]
        else:
            matching_students = _find_unlisted_students(override, old_owner, student_index)
        if len(matching_students) > 1 or len(roster_entries) > 1:
            raise AmbiguousOverrideError(submission, override)
        if matching_students:
            (new_owner,) = matching_students
        else:
            new_owner = _create_student(override, next(iter(roster_entries), None))
            known_students.append(new_owner)
            student_index = StudentIndex(
                known_students
            )  # a later override may name the same student
        reassignments.append(_Reassignment(submission, old_owner, new_owner))
    return reassignments


def _find_teams(override: FileOverride, students: Sequence[Student]) -> list[Student]:
    """Return the teams in `students` that have the name in `override`, and no other id."""
    return [
        student
        for student in students
        if student.team_members
        and student.name.casefold() == override.student_name.casefold()
        and override.student_id in ("", student.id, student.uploads[0].account_id)
    ]


def _find_roster_entries(override: FileOverride, roster: Roster | None) -> frozenset[RosterEntry]:
    if roster is None:
        return frozenset()
    return roster.find_entries(override.student_name, override.student_id)


def _find_unlisted_students(
    override: FileOverride, old_owner: Student, student_index: StudentIndex
) -> list[Student]:
    """Return the students in `student_index` that match `override`, which has no roster entry.

    An alias matches only if `override` has no id and the alias does not belong to `old_owner`. An
    alias of `old_owner` is treated as the name of a new student.
    """
    matching_students = []
    for student in student_index.find_students(override.student_name, override.student_id):
        matches_current_name = are_names_compatible(override.student_name, student.name)
        is_usable_alias = not override.student_id and student is not old_owner
        if matches_current_name or is_usable_alias:
            matching_students.append(student)
    return matching_students


def _create_student(override: FileOverride, roster_entry: RosterEntry | None) -> Student:
    if roster_entry is None:
        name, student_id = override.student_name, override.student_id
    else:
        name, student_id = roster_entry.name, roster_entry.id
    return Student(name or student_id, student_id, submissions=(), roster_entry=roster_entry)


def _find_transferred_uploads(
    moves: Sequence[_Reassignment], roster: Roster | None
) -> tuple[Upload, ...]:
    """Return the first upload in `moves` whose account the override also identifies, if any.

    An override identifies an account only if `roster` could not match the account and the new owner
    is on `roster`.
    """
    for move in moves:
        upload = move.submission.upload
        if upload is None or roster is None or roster.uses_account_id(upload):
            continue
        if move.old_owner.roster_entry is None and move.new_owner.roster_entry is not None:
            return (upload,)
    return ()
