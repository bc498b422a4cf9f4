"""Match students to roster entries."""

from collections.abc import Sequence
from dataclasses import replace

from regression_lab.collect.grouping import group_by
from regression_lab.collect.identity.evidence import (
    Evidence,
    collect_evidence,
    matches_account_names,
)
from regression_lab.collect.roster import Roster, RosterEntry
from regression_lab.collect.students import Student


def match_roster(students: Sequence[Student], roster: Roster) -> list[Student]:
    """Return `students` with their candidates in `roster`, and their entry if it is certain."""
    return [
        student
        if student.team_members
        else _match_student(student, collect_evidence(student, roster))
        for student in students
    ]


def unmatch_competing_accounts(students: Sequence[Student], roster: Roster) -> list[Student]:
    """Return `students` with no entry of `roster` matched to two accounts of one platform.

    Two accounts belong to two people. An account keeps the entry only if it has account evidence
    and every competing account has only typed evidence.
    """
    matched_students = [student for student in students if student.roster_entry and student.uploads]
    groups = group_by(
        matched_students, lambda student: (student.roster_entry, student.uploads[0].platform)
    )
    unmatched_students: set[Student] = set()
    for competing_students in groups.values():
        if len(competing_students) == 1:
            continue
        verified_students = {
            student for student in competing_students if _has_account_evidence(student, roster)
        }
        retained_students = verified_students if len(verified_students) == 1 else set()
        unmatched_students |= set(competing_students) - retained_students
    return [
        replace(student, roster_entry=None) if student in unmatched_students else student
        for student in students
    ]


def _has_account_evidence(student: Student, roster: Roster) -> bool:
    return any(not evidence.is_typed for evidence in collect_evidence(student, roster))


def _match_student(student: Student, all_evidence: Sequence[Evidence]) -> Student:
    external_evidence = [evidence for evidence in all_evidence if not evidence.is_typed]
    candidates = _find_roster_candidates(student, all_evidence)
    roster_entry = None
    if len(candidates) == 1:
        (candidate,) = candidates
        if external_evidence or matches_account_names(student, candidate.name):
            roster_entry = candidate
    is_verified = any(len(evidence.candidates) == 1 for evidence in external_evidence)
    return replace(
        student,
        roster_entry=roster_entry,
        roster_candidates=candidates,
        unverified_submissions=frozenset() if is_verified else frozenset(student.submissions),
    )


def _find_roster_candidates(
    student: Student, all_evidence: Sequence[Evidence]
) -> frozenset[RosterEntry]:
    """Return the roster entries that are consistent with `all_evidence`.

    If `all_evidence` conflicts, the account of `student` takes precedence. Without account
    evidence, every matching entry is a candidate.
    """
    if not all_evidence:
        return frozenset()
    candidate_sets = [evidence.candidates for evidence in all_evidence]
    if common_candidates := frozenset.intersection(*candidate_sets):
        return common_candidates
    most_reliable_evidence = all_evidence[0]
    if student.uploads and not most_reliable_evidence.is_typed:
        return most_reliable_evidence.candidates
    return frozenset.union(*candidate_sets)
