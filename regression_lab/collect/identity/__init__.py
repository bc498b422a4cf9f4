"""Decide which student owns each submission.

Two files belong to one student only if they share a platform account, a roster entry, a typed id or
a file override, or if they are in one directory under the original file names of their labs.
Merging two students would discard one student's grade, so all other files stay separate.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from regression_lab.collect.identity.display_names import (
    disambiguate_duplicate_names,
    select_display_names,
)
from regression_lab.collect.identity.initial_names import create_students
from regression_lab.collect.identity.merging import merge_by_roster_entry, merge_by_typed_id
from regression_lab.collect.identity.origins import attach_supporting_files, group_by_origin
from regression_lab.collect.identity.overrides import apply_file_overrides
from regression_lab.collect.identity.roster_matching import match_roster, unmatch_competing_accounts
from regression_lab.collect.identity.teams import identify_teams
from regression_lab.collect.roster import Roster
from regression_lab.collect.students import FileOverride, Student
from regression_lab.collect.submissions import Submission

type _IdentificationStep = Callable[[Sequence[Student]], list[Student]]


def identify_students(
    submissions: Sequence[Submission],
    roster: Roster | None,
    overrides: Mapping[Submission, FileOverride],
) -> list[Student]:
    """Return the owners of `submissions`, sorted by name. Each submission has exactly one owner.

    Owners are matched to the entries of `roster`, if it is given. `overrides` take precedence over
    all other evidence.
    """
    groups = attach_supporting_files(group_by_origin(submissions), submissions, roster)
    students = create_students(groups)
    for step in _list_identification_steps(roster, overrides):
        students = step(students)
    return students


def _list_identification_steps(
    roster: Roster | None, overrides: Mapping[Submission, FileOverride]
) -> list[_IdentificationStep]:
    """Return the steps that apply `roster` and `overrides` to the students, in execution order."""
    roster_steps: list[_IdentificationStep] = []
    if roster is not None:
        roster_steps = [
            partial(identify_teams, roster=roster),
            partial(match_roster, roster=roster),
            partial(unmatch_competing_accounts, roster=roster),
            merge_by_roster_entry,
        ]
    return [
        *roster_steps,
        merge_by_typed_id,
        select_display_names,
        disambiguate_duplicate_names,
        partial(apply_file_overrides, roster=roster, overrides=overrides),
        _sort_submissions,
        _sort_students,
    ]


def _sort_submissions(students: Sequence[Student]) -> list[Student]:
    """Return `students` with the submissions of each sorted from oldest to newest."""
    sorted_students = []
    for student in students:
        submissions = sorted(
            student.submissions, key=lambda submission: (submission.order, submission.file.path)
        )
        sorted_students.append(replace(student, submissions=tuple(submissions)))
    return sorted_students


def _sort_students(students: Sequence[Student]) -> list[Student]:
    return sorted(students, key=lambda student: (student.name.casefold(), student.id))
