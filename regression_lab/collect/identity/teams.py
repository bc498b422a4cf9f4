"""Recognise the uploads of Moodle groups, whose names contain a group id."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from regression_lab.collect.grouping import group_by
from regression_lab.collect.roster import Roster, RosterEntry
from regression_lab.collect.students import Student, generate_aliases
from regression_lab.names import normalise_name

# Stored format: marks.xlsx refers to a team by this id. The prefix keeps an adjustment for
# participant 12 from applying to group 12.
_TEAM_ID_TEMPLATE = "group {}"

type _MembersByGroup = Mapping[str, Sequence[RosterEntry]]


def identify_teams(students: Sequence[Student], roster: Roster) -> list[Student]:
    """Return `students`, with the members of each one that is named after a group of `roster`."""
    uploaders = [
        student
        for student in students
        if student.uploads and roster.uses_account_id(student.uploads[0])
    ]
    # A translated worksheet's group column is the candidate that explains the most uploads.
    members_by_team = max(
        (_match_teams(uploaders, roster, index) for index in roster.layout.group_indices),
        key=len,
        default={},
    )
    individual_count = sum(
        bool(roster.find_account_owners(student.uploads[0])) for student in uploaders
    )
    if len(members_by_team) < individual_count and not roster.layout.is_team_assignment:
        return list(students)
    return [
        _create_team(student, members_by_team[student]) if student in members_by_team else student
        for student in students
    ]


def _match_teams(
    uploaders: Sequence[Student], roster: Roster, group_index: int
) -> dict[Student, Sequence[RosterEntry]]:
    """Return the members for each of `uploaders` that the column at `group_index` names."""
    rows_by_group = group_by(roster.entries_by_row, lambda index: roster.rows[index][group_index])
    members_by_group = {
        group_name: [roster.entries_by_row[row_index] for row_index in row_indices]
        for group_name, row_indices in rows_by_group.items()
    }
    return {
        student: members
        for student in uploaders
        if (members := _find_members(student.uploads[0].account_name, members_by_group))
    }


def _find_members(account_name: str, members_by_group: _MembersByGroup) -> Sequence[RosterEntry]:
    """Return the members of the only group whose name Moodle can have saved as `account_name`."""
    if account_name in members_by_group:
        return members_by_group[account_name]
    name_key = normalise_name(account_name)
    group_names = [name for name in members_by_group if normalise_name(name) == name_key]
    return members_by_group[group_names[0]] if name_key and len(group_names) == 1 else ()


def _create_team(student: Student, members: Sequence[RosterEntry]) -> Student:
    team_id = _TEAM_ID_TEMPLATE.format(student.id)
    return replace(
        student,
        id=team_id,
        team_members=tuple(dict.fromkeys(members)),
        aliases=generate_aliases(student.name, team_id),
    )
