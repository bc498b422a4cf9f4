"""Merge the `Student` records that represent the same student."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from regression_lab.collect.grouping import group_by
from regression_lab.collect.identity.evidence import matches_account_names
from regression_lab.collect.students import Student
from regression_lab.names import are_names_compatible, normalise_id


def merge_by_roster_entry(students: Sequence[Student]) -> list[Student]:
    """Return `students` with one record for each roster entry."""
    groups = group_by(students, lambda student: student.roster_entry or student)
    return [_merge_students(group) for group in groups.values()]


def merge_by_typed_id(students: Sequence[Student]) -> list[Student]:
    """Return `students` with one record for each typed id, unless other evidence conflicts."""
    groups = group_by(students, lambda student: _get_typed_id_key(student) or student)
    merged_students = []
    for group in groups.values():
        if _can_be_one_student(group):
            merged_students.append(_merge_students([*map(_mark_submissions_unverified, group)]))
        else:
            merged_students += group
    return merged_students


def _get_typed_id_key(student: Student) -> str | None:
    """Return the normalised id typed in the files of `student`, or None unless it is unique."""
    id_keys = {normalise_id(submission.typed_id) for submission in student.submissions} - {""}
    return id_keys.pop() if len(id_keys) == 1 else None


def _can_be_one_student(group: Sequence[Student]) -> bool:
    """Return whether the accounts, roster matches and typed names in `group` are consistent."""
    identified_student_count = sum(
        1 for student in group if student.uploads or student.roster_candidates
    )
    if identified_student_count > 1:
        return False

    typed_names = [submission.typed_name for student in group for submission in student.submissions]
    longest_name = max(typed_names, key=len)
    if not all(are_names_compatible(typed_name, longest_name) for typed_name in typed_names):
        return False
    if longest_name and not all(matches_account_names(student, longest_name) for student in group):
        return False

    # An id without digits may be a placeholder such as "n/a", so every file must also have a name.
    id_key = _get_typed_id_key(group[0])
    may_be_placeholder = id_key is not None and not any(map(str.isdigit, id_key))
    return all(typed_names) or not may_be_placeholder


def _mark_submissions_unverified(student: Student) -> Student:
    """Return `student` with every file unverified, unless an account or a roster entry is known."""
    if student.uploads or student.roster_entry:
        return student
    return replace(student, unverified_submissions=frozenset(student.submissions))


def _merge_students(group: Sequence[Student]) -> Student:
    """Return one record for `group`, named after a member with an account or a roster entry."""
    members = sorted(group, key=lambda student: (not student.uploads, not student.roster_entry))
    return replace(
        members[0],
        submissions=tuple(chain.from_iterable(member.submissions for member in members)),
        uploads=tuple(chain.from_iterable(member.uploads for member in members)),
        aliases=frozenset.union(*(member.aliases for member in members)),
        unverified_submissions=frozenset.union(
            *(member.unverified_submissions for member in members)
        ),
    )
