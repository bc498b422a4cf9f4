"""Find the files that may be copies or may belong to one student, for the instructor to resolve."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import PurePosixPath

from regression_lab.collect.grouping import group_by
from regression_lab.collect.paths import find_student_directory, get_location_name
from regression_lab.collect.students import FileOverride, Student
from regression_lab.collect.submissions import Submission
from regression_lab.names import generate_name_keys, normalise_id, normalise_name, split_words


class AmbiguityKind(Enum):
    SHARED_ID = auto()
    SIMILAR_NAMES = auto()
    SHARED_DIRECTORY = auto()


@dataclass(frozen=True)
class Ambiguity:
    """Submissions whose owners the available evidence does not determine."""

    kind: AmbiguityKind
    submissions: tuple[Submission, ...]
    shared_value: str | None = None  # the shared id or directory name; None for SIMILAR_NAMES


def find_shared_ids(
    students: Sequence[Student], overrides: Mapping[Submission, FileOverride]
) -> list[Ambiguity]:
    """Return the groups of files of `students` that share a typed id but may differ in owner.

    A file that `overrides` exclude is in no group. Any other override settles only its own file.
    """
    excluded_submissions = {
        submission for submission, override in overrides.items() if override.is_counted is False
    }
    owners_by_submission = {
        submission: student
        for student in students
        for submission in student.submissions
        if submission.typed_id and submission not in excluded_submissions
    }
    groups = group_by(owners_by_submission, lambda submission: normalise_id(submission.typed_id))
    ambiguities = []
    for id_key, group in groups.items():
        undecided_submissions = [submission for submission in group if submission not in overrides]
        if len(group) == 1 or not undecided_submissions:
            continue
        owners = {owners_by_submission[submission] for submission in group}
        undecided_owners = {owners_by_submission[item] for item in undecided_submissions}
        id_owners = {owner for owner in owners if normalise_id(owner.id) == id_key}
        # The one student who has the id needs no override to confirm their own files.
        is_owner_known = len(owners) == 1 or (len(id_owners) == 1 and undecided_owners == id_owners)
        has_conflict = any(
            find_conflicting_submissions(
                owners_by_submission[submission], submission.lab_name, overrides
            )
            for submission in group
        )
        if has_conflict or not is_owner_known:
            typed_id = undecided_submissions[0].typed_id
            ambiguities.append(Ambiguity(AmbiguityKind.SHARED_ID, tuple(group), typed_id))
    return ambiguities


def find_conflicting_submissions(
    student: Student, lab_name: str | None, overridden_submissions: Collection[Submission]
) -> list[Submission]:
    """Return the files of `student` for `lab_name` that may include another student's copy.

    Files conflict if they have different origins, contain the same typed id or name, and include an
    unverified file that is not in `overridden_submissions`.
    """
    lab_submissions = [
        submission
        for submission in student.submissions
        if submission.lab_name == lab_name and student.is_own_work(submission)
    ]
    for identity_key, group in group_by(lab_submissions, _get_typed_identity_key).items():
        origins = {find_student_directory(submission) or submission for submission in group}
        has_unverified_file = any(
            submission in student.unverified_submissions
            and submission not in overridden_submissions
            for submission in group
        )
        if identity_key and len(origins) > 1 and has_unverified_file:
            return group
    return []


def find_similar_students(
    students: Sequence[Student], overridden_submissions: Collection[Submission]
) -> list[Ambiguity]:
    """Return the groups of `students` that have similar names or share a directory.

    Each student is represented by one submission, and each group is reported once. A student
    counts as identified if all of their work is in `overridden_submissions`.
    """
    ambiguities: dict[frozenset[Student], Ambiguity] = {}

    def add_group(kind: AmbiguityKind, group: list[Student], shared_value: str | None) -> None:
        if _requires_manual_review(group, overridden_submissions):
            submissions = tuple(
                _select_representative(student, overridden_submissions) for student in group
            )
            ambiguities.setdefault(frozenset(group), Ambiguity(kind, submissions, shared_value))

    for group in _group_by_similar_name(students):
        add_group(AmbiguityKind.SIMILAR_NAMES, group, None)
    directory_groups = _group_by_directory(students)
    for directory in sorted(directory_groups, key=lambda path: path.name):
        add_group(AmbiguityKind.SHARED_DIRECTORY, directory_groups[directory], directory.name)
    return list(ambiguities.values())


def _get_typed_identity_key(submission: Submission) -> str:
    return normalise_id(submission.typed_id) or normalise_name(submission.typed_name)


def _select_representative(
    student: Student, overridden_submissions: Collection[Submission]
) -> Submission:
    """Return the first notebook of `student` that has no override, or else their first file."""
    candidates = list(filter(student.is_own_work, student.submissions)) or student.submissions[:1]
    return min(candidates, key=lambda submission: submission in overridden_submissions)


def _requires_manual_review(
    group: Sequence[Student], overridden_submissions: Collection[Submission]
) -> bool:
    """Return whether `group` has several students, a lab notebook and an unidentified student."""
    has_unidentified_student = any(
        not student.id
        and _select_representative(student, overridden_submissions) not in overridden_submissions
        for student in group
    )
    has_notebook = any(
        submission.notebook for student in group for submission in student.submissions
    )
    return len(group) > 1 and has_unidentified_student and has_notebook


def _group_by_similar_name(students: Sequence[Student]) -> list[list[Student]]:
    """Return the groups of `students` with a similarity key in common. Groups may overlap."""
    names_by_student = {student: _collect_student_names(student) for student in students}
    full_name_keys: set[str] = set()
    for student_names in names_by_student.values():
        for name in student_names:
            full_name_keys |= generate_name_keys(name)

    groups = defaultdict(list)
    for student, student_names in names_by_student.items():
        similarity_keys = {
            similarity_key
            for name in student_names
            for similarity_key in _generate_similarity_keys(name, full_name_keys)
        }
        for similarity_key in sorted(similarity_keys):
            groups[similarity_key].append(student)
    return list(groups.values())


def _generate_similarity_keys(name: str, full_name_keys: Set[str]) -> Iterator[str]:
    """Yield a rotation-independent key for `name`, and for each prefix in `full_name_keys`.

    The prefix keys make the name "ana final" similar to "ana", and "Lab 1 (2)" to "Lab 1".
    """
    yield min(generate_name_keys(name))
    words = split_words(name)
    for word_count in range(1, len(words)):
        prefix = " ".join(words[:word_count])
        if normalise_name(prefix) in full_name_keys:
            yield min(generate_name_keys(prefix))


def _collect_student_names(student: Student) -> set[str]:
    """Return the non-empty names of `student`: displayed, typed, and from an account or a path."""
    first_submission = student.submissions[0]
    student_names = {_remove_bracketed_suffix(student.unqualified_name or student.name)}
    student_names.update(submission.typed_name for submission in student.submissions)
    if first_submission.upload:
        student_names.add(first_submission.upload.account_name)
    elif student.name.endswith(location_name := get_location_name(first_submission)):
        student_names.add(location_name)  # adds "cy" if `student.name` is "late/cy"
    return {name for name in student_names if normalise_name(name)}


def _remove_bracketed_suffix(name: str) -> str:
    """Return `name` without a suffix such as the " [2]" in the file name "ana [2].ipynb"."""
    return name.partition(" [")[0]


def _group_by_directory(students: Sequence[Student]) -> dict[PurePosixPath, list[Student]]:
    """Group `students` without an account by the subdirectory that holds their first file."""
    groups = defaultdict(list)
    for student in students:
        first_submission = student.submissions[0]
        subdirectories = first_submission.file.directories[1:]
        if student.uploads or not subdirectories:
            continue
        parent_directory = subdirectories[-1]
        if find_student_directory(first_submission) in (None, parent_directory):
            groups[parent_directory].append(student)
    return groups
