"""Resolve a name and an id in a workbook to a student of this run.

A student's label changes with a roster, a new student of the same name or an override. The files
that the workbook lists under the old label link it to the new one.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from regression_lab.collect.roster import Roster, RosterEntry
from regression_lab.collect.students import Student, StudentIndex, format_label
from regression_lab.marking.file_matching import MatchedWorkbook
from regression_lab.marking.workbook_schema import RowLocation, WorkbookError


@dataclass(frozen=True)
class AbsentStudent:
    """A name and an id from a workbook that identify no single student with a submission."""

    name: str
    id: str


type Owner = Student | AbsentStudent  # of a mark, an adjustment or a manual total


def index_by_roster_entry(students: Iterable[Student]) -> dict[RosterEntry, Student]:
    """Return those of `students` who match a roster entry, by that entry."""
    return {student.roster_entry: student for student in students if student.roster_entry}


def get_entry_owner(entry: RosterEntry, students_by_entry: Mapping[RosterEntry, Student]) -> Owner:
    """Return the student who matches the roster's `entry`, or else an `AbsentStudent` for it."""
    return students_by_entry.get(entry) or AbsentStudent(entry.name, entry.id)


@dataclass(frozen=True)
class OwnerResolver:
    """Resolves the names and ids in one workbook."""

    workbook: MatchedWorkbook
    roster: Roster | None
    student_index: StudentIndex
    students_by_entry: Mapping[RosterEntry, Student]
    file_owners_by_label: Mapping[str, Sequence[Student]]  # who now owns each label's files

    @classmethod
    def create(
        cls, workbook: MatchedWorkbook, students: Sequence[Student], roster: Roster | None
    ) -> Self:
        """Return the resolver from the labels in `workbook` to `students` and `roster`."""
        owners = {submission: student for student in students for submission in student.submissions}
        file_owners_by_label: dict[str, list[Student]] = {}
        for row in workbook.contents.file_rows:
            file_owners = file_owners_by_label.setdefault(row.owner_label, [])
            submission = workbook.submissions_by_row.get(row)
            if submission and owners[submission] not in file_owners:
                file_owners.append(owners[submission])
        students_by_entry = index_by_roster_entry(students)
        return cls(
            workbook, roster, StudentIndex(students), students_by_entry, file_owners_by_label
        )

    def get_listed_checksums(self, owner: Owner) -> frozenset[str]:
        """Return the checksums of the files of `owner` that the workbook lists."""
        if isinstance(owner, AbsentStudent):
            return frozenset()
        listed_submissions = self.workbook.listed_submissions.intersection(owner.submissions)
        return frozenset(submission.checksum for submission in listed_submissions)

    def find_candidates(self, name: str, student_id: str) -> Sequence[Student]:
        """Return the students who own the files of this label, or else its unique name match."""
        if file_owners := self.file_owners_by_label.get(format_label(name, student_id)):
            return file_owners
        name_matches = self.student_index.find_students(name, student_id)
        return name_matches if len(name_matches) == 1 else []

    def resolve_written_label(self, name: str, student_id: str) -> Owner:
        """Return the owner of a row in which the grader wrote `name` and `student_id`."""
        candidates = self.find_candidates(name, student_id)
        if len(candidates) > 1:  # the files were split; one student may have kept the label
            label = format_label(name, student_id)
            candidates = [student for student in candidates if student.label == label]
        return candidates[0] if len(candidates) == 1 else AbsentStudent(name, student_id)

    def resolve_entered_name(self, name: str, student_id: str, location: RowLocation) -> Owner:
        """Return the one student that an instructor's entry means, or raise `WorkbookError`."""
        label = format_label(name, student_id)
        owners = self.find_owners(name, student_id)
        if len(owners) == 1:
            return owners[0]
        if owners:
            raise WorkbookError(
                f"{location}: {label!r} matches several students of this run or the previous one. "
                "Enter a unique name or id."
            )
        raise WorkbookError(
            f"{location}: {label!r} matches no student. Enter a name or id from the other sheets, "
            "or give a --roster that lists this student."
        )

    def find_owners(self, name: str, student_id: str) -> Sequence[Owner]:
        """Return everyone whom the entry matches in the workbook's run, this run or the roster."""
        label = format_label(name, student_id)
        previous_matches = self._find_previous_matches(name, student_id)
        current_matches = self.student_index.find_students(name, student_id)
        common_matches = [student for student in previous_matches if student in current_matches]
        if matches := common_matches or [*previous_matches, *current_matches]:
            return list(dict.fromkeys(matches))
        if self.roster and (entries := self.roster.find_entries(name, student_id)):
            return [get_entry_owner(entry, self.students_by_entry) for entry in entries]
        return [AbsentStudent(name, student_id)] if label in self.file_owners_by_label else []

    def _find_previous_matches(self, name: str, student_id: str) -> Sequence[Student]:
        """Return who now owns the files of each label that the entry matches in the workbook."""
        if name:
            return self.file_owners_by_label.get(format_label(name, student_id), [])
        return [
            student
            for label, file_owners in self.file_owners_by_label.items()
            if label == student_id or label.endswith(f" ({student_id})")
            for student in file_owners
        ]
