"""Collect the evidence that links a student to the entries of a roster."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from regression_lab.collect.paths import list_path_names
from regression_lab.collect.roster import Roster, RosterEntry
from regression_lab.collect.students import Student
from regression_lab.collect.submissions import Submission
from regression_lab.names import are_names_compatible, have_common_word, split_words
from regression_lab.platforms.base import Upload

_MIN_EMBEDDED_ID_LENGTH = 4  # a shorter number in a file name is probably a lab or version number


class EvidenceSource(Enum):
    ACCOUNT_ID = auto()
    ACCOUNT_NAME = auto()
    PATH = auto()
    TYPED_ID = auto()
    TYPED_NAME = auto()


@dataclass(frozen=True)
class Evidence:
    """The roster entries that match one name or id of a student."""

    source: EvidenceSource
    candidates: frozenset[RosterEntry]

    @property
    def is_typed(self) -> bool:
        """Whether `source` is text typed in the notebook, which may be mistyped or copied."""
        return self.source in (EvidenceSource.TYPED_ID, EvidenceSource.TYPED_NAME)


def collect_evidence(student: Student, roster: Roster) -> list[Evidence]:
    """Return the evidence on `student` that matches an entry of `roster`, most reliable first."""
    return [evidence for evidence in _generate_evidence(student, roster) if evidence.candidates]


def has_path_evidence(submission: Submission, roster: Roster) -> bool:
    """Return whether the path of `submission` contains the name or id of an entry of `roster`."""
    return any(evidence.candidates for evidence in _generate_path_evidence(submission, roster))


def matches_account_names(student: Student, name: str) -> bool:
    """Return whether `name` has a word in common with each named account of `student`."""
    return all(
        upload.is_anonymous or have_common_word(name, upload.account_name)
        for upload in student.uploads
    )


def _generate_evidence(student: Student, roster: Roster) -> Iterator[Evidence]:
    if not student.uploads:
        yield from _generate_path_evidence(student.submissions[0], roster)
    elif roster.uses_account_id(upload := student.uploads[0]):
        yield Evidence(EvidenceSource.ACCOUNT_ID, roster.find_account_owners(upload))
        return  # `upload.account_id` is authoritative, even if `roster` does not list it
    elif not upload.is_anonymous:
        yield from _generate_account_evidence(upload, roster)
    for submission in student.submissions:
        yield Evidence(EvidenceSource.TYPED_ID, roster.find_entries_by_id(submission.typed_id))
        yield Evidence(
            EvidenceSource.TYPED_NAME, roster.find_entries_by_name(submission.typed_name)
        )


def _generate_path_evidence(submission: Submission, roster: Roster) -> Iterator[Evidence]:
    path_names = list_path_names(submission)
    for name in path_names:
        yield Evidence(
            EvidenceSource.PATH, roster.find_entries_by_id(name) | roster.find_entries_by_name(name)
        )
    for word in split_words(path_names[-1]):
        if len(word) >= _MIN_EMBEDDED_ID_LENGTH and not word.isalpha():
            yield Evidence(EvidenceSource.PATH, roster.find_entries_by_id(word))


def _generate_account_evidence(upload: Upload, roster: Roster) -> Iterator[Evidence]:
    """Yield the entries of `roster` that match the account id and the account name of `upload`.

    The account id may be of another type than the ids in `roster`, and can match by coincidence. An
    id match therefore also requires a compatible name, unless the account has only a username.
    """
    has_only_username = upload.account_name == upload.account_id
    id_matches = frozenset(
        entry
        for entry in roster.find_entries_by_id(upload.account_id)
        if has_only_username or are_names_compatible(entry.name, upload.account_name)
    )
    yield Evidence(EvidenceSource.ACCOUNT_ID, id_matches)
    yield Evidence(EvidenceSource.ACCOUNT_NAME, roster.find_entries_by_name(upload.account_name))
