"""How the summary names a student: with the typed name of an account, and the id of a namesake."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, Self

from regression_lab.marking.models import GradingReport, StudentResult
from regression_lab.names import are_names_compatible, normalise_id, split_words

LABEL_SEPARATOR = "; "  # a name can contain a comma, as "Cole, Abe" does

type _NameKey = Sequence[str]


class Person(Protocol):
    """A student, a roster entry, a grade, or the owner of a workbook row."""

    @property
    def name(self) -> str: ...

    @property
    def id(self) -> str: ...


@dataclass(frozen=True)
class StudentLabels:
    """Formats the labels of the people in one report."""

    typed_names: Mapping[tuple[str, str], str]  # by displayed name and id
    shared_name_keys: frozenset[_NameKey]

    @classmethod
    def create(cls, report: GradingReport) -> Self:
        """Return the labels for the students, the grades and the roster of `report`."""
        plan = report.plan
        roster_entries = plan.roster.entries if plan.roster else ()
        people: list[Person] = [*plan.students, *report.grades, *roster_entries]
        identities = {(_create_name_key(person.name), normalise_id(person.id)) for person in people}
        id_counts = Counter(name_key for name_key, _ in identities)
        return cls(
            typed_names={
                (item.student.name, item.student.id): _find_typed_name(item)
                for item in report.student_results
            },
            shared_name_keys=frozenset(key for key, count in id_counts.items() if count > 1),
        )

    def format_person(self, person: Person) -> str:
        """Return the label of `person`, such as "coleabe (Abe Cole)" or "Li, Ana (104)"."""
        is_namesake = _create_name_key(person.name) in self.shared_name_keys
        return self._format_label(person.name, person.id, includes_id=is_namesake)

    def format_with_id(self, name: str, student_id: str) -> str:
        """Return the label for `name`, with `student_id` even if the name is unique."""
        return self._format_label(name, student_id, includes_id=True)

    def _format_label(self, name: str, student_id: str, *, includes_id: bool) -> str:
        details = []
        if typed_name := self.typed_names.get((name, student_id)):
            is_same_name = are_names_compatible(typed_name, name)
            details.append(typed_name if is_same_name else f'typed "{typed_name}"')
        if includes_id and name and student_id not in ("", name):
            details.append(student_id)
        label = name or student_id
        return f"{label} ({', '.join(details)})" if details else label


def _create_name_key(name: str) -> _NameKey:
    """Return a key that is the same for "Ana Li" and "Li, Ana"."""
    return tuple(sorted(split_words(name)))


def _find_typed_name(student_result: StudentResult) -> str:
    """Return the name in the student's notebook if it adds a word to an account name, or ""."""
    student = student_result.student
    name_words = set(split_words(student.name))
    has_account_name = len(name_words) == 1 or any(
        upload.account_name == student.name for upload in student.uploads
    )
    if student.team_members or not has_account_name:
        return ""
    results = sorted(student_result.submission_results, key=lambda result: not result.is_counted)
    typed_name = next(filter(None, (result.submission.typed_name for result in results)), "")
    return "" if name_words.issuperset(split_words(typed_name)) else typed_name
