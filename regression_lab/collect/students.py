"""The `Student` record, and an index that finds students by name or id."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from regression_lab.collect.roster import RosterEntry
from regression_lab.collect.submissions import Submission
from regression_lab.names import normalise_id, normalise_name
from regression_lab.platforms.base import Upload


class AliasKind(Enum):
    NAME = auto()
    ID = auto()


class Alias(NamedTuple):
    """A normalised name or id by which a workbook may refer to a student."""

    kind: AliasKind
    key: str


@dataclass(frozen=True)
class FileOverride:
    """The instructor's decision on one file: its owner, whether it counts, or both."""

    student_name: str = ""
    student_id: str = ""
    is_counted: bool | None = None  # None leaves the selection to the grader

    @property
    def names_student(self) -> bool:
        return bool(self.student_name or self.student_id)


@dataclass(frozen=True, eq=False)
class Student:
    """The owner of one or more submissions. Records are compared by identity, not by value."""

    name: str
    id: str  # empty if the student's id is unknown
    submissions: tuple[Submission, ...]
    roster_entry: RosterEntry | None = None  # None unless the roster match is certain
    # The roster entries that are consistent with the student's account, path and typed identity.
    roster_candidates: frozenset[RosterEntry] = frozenset()
    uploads: tuple[Upload, ...] = ()  # the uploads from the student's own platform accounts
    team_members: tuple[RosterEntry, ...] = ()  # not empty if the submissions are a team's
    # The names and ids that a run with other inputs, such as no roster, may use for the student.
    aliases: frozenset[Alias] = frozenset()
    # The submissions that are attributed to the student only by the name or id typed in them.
    unverified_submissions: frozenset[Submission] = frozenset()
    unqualified_name: str | None = None  # `name` without its path qualifier, if it has one

    @property
    def label(self) -> str:
        return format_label(self.name, self.id)

    @cached_property
    def lookup_aliases(self) -> frozenset[Alias]:
        """`aliases`, and the aliases for the current name, id and label."""
        current_aliases = {
            create_alias(self.name),
            create_alias("", self.id),
            create_alias(self.label),
        }
        return self.aliases | current_aliases

    def is_own_work(self, submission: Submission) -> bool:
        """Return whether `submission` is a lab notebook that this student worked in.

        Return False for a solution notebook if the student also submitted the unmodified starter
        notebook, because a checkout of the course contains both.
        """
        if submission.notebook is None or submission.is_untouched:
            return False
        has_starter = any(
            other_submission.is_untouched and other_submission.lab_name == submission.lab_name
            for other_submission in self.submissions
        )
        return not (submission.notebook.resembles_solution and has_starter)


def format_label(name: str, student_id: str) -> str:
    """Return "<name> (<student_id>)", or one value if the other is empty or both are equal.

    Stored format: marks.xlsx records the owner of each file by this label.
    """
    if name and student_id and student_id != name:
        return f"{name} ({student_id})"
    return name or student_id


def create_alias(name: str, student_id: str = "") -> Alias:
    """Return the alias for `student_id`, or for `name` if there is no id."""
    if id_key := normalise_id(student_id):
        return Alias(AliasKind.ID, id_key)
    return Alias(AliasKind.NAME, normalise_name(name))


def generate_aliases(name: str, student_id: str) -> frozenset[Alias]:
    """Return the aliases for `name` and for `student_id`."""
    return frozenset({create_alias(name), create_alias(name, student_id)})


class StudentIndex:
    """Finds students by a name or id that the instructor typed or that an earlier run wrote."""

    def __init__(self, students: Iterable[Student]) -> None:
        self._students_by_name_and_id: dict[tuple[str, str], list[Student]] = defaultdict(list)
        self._students_by_alias: dict[Alias, list[Student]] = defaultdict(list)
        for student in students:
            self._students_by_name_and_id[student.name, normalise_id(student.id)].append(student)
            for alias in student.lookup_aliases:
                self._students_by_alias[alias].append(student)

    def find_students(self, name: str, student_id: str) -> list[Student]:
        """Return the students that best match `name` and `student_id`. Either may be empty.

        An exact match takes precedence over an alias, and an id over a name. If `student_id` is
        empty and `name` matches no student, `name` is looked up as an id.
        """
        if exact_matches := self._students_by_name_and_id.get((name, normalise_id(student_id))):
            return list(exact_matches)
        if not (name or student_id):
            return []
        if alias_matches := self._students_by_alias.get(create_alias(name, student_id)):
            name_matches = self._students_by_alias.get(create_alias(name), [])
            return [student for student in alias_matches if student in name_matches] or list(
                alias_matches
            )
        return [] if student_id else self.find_students("", name)
