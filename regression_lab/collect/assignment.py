"""Infer the lab of each download, so that a notebook of another lab is not counted."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from helpers.checks.labs import LAB_NAMES
from regression_lab.collect.grouping import group_by
from regression_lab.collect.students import Student
from regression_lab.collect.submissions import Submission
from regression_lab.errors import UserInputError

# A lab is dominant if its student count is at least this multiple of every other lab's count.
_MIN_DOMINANCE_RATIO = 2
_LAB_NUMBER_DIGIT_COUNT = 2


class UnknownLabError(UserInputError):
    """`lab_identifier` is not the name or the number of exactly one lab."""

    def __init__(self, lab_identifier: str) -> None:
        super().__init__(
            f"{lab_identifier!r} is not the name or number of one lab. "
            f"The labs are: {', '.join(LAB_NAMES)}"
        )
        self.lab_identifier = lab_identifier


@dataclass(frozen=True)
class Assignment:
    """The labs that a grading run is for."""

    requested_lab_name: str | None  # the lab that --lab selects, if the flag is given
    # The dominant lab of each PATH argument that contains uploads, or None if no lab is dominant.
    lab_names_by_input_path: Mapping[PurePosixPath, str | None]
    lab_names: tuple[str, ...]  # the labs for which a gradebook is written
    started_labs: frozenset[str]  # the names of the labs in which any student has work
    student_counts: tuple[tuple[str, int], ...]  # (lab name, student count), by descending count

    @property
    def is_unambiguous(self) -> bool:
        """Whether the lab of every download is known."""
        return (
            self.requested_lab_name is not None or None not in self.lab_names_by_input_path.values()
        )

    def get_required_lab(self, submission: Submission) -> str | None:
        """Return the only lab that `submission` may count for, or None if it may count for any."""
        if self.requested_lab_name is not None:
            return self.requested_lab_name
        return self.lab_names_by_input_path.get(submission.file.root) if submission.upload else None


@dataclass(frozen=True)
class _LabFile:
    """A lab notebook and its owner."""

    lab_name: str
    submission: Submission
    student: Student

    @property
    def is_own_work(self) -> bool:
        return self.student.is_own_work(self.submission)


def resolve_lab_name(lab_identifier: str) -> str:
    """Return the lab name for `lab_identifier`: a lab name, a file name, "1" or "Lab 1"."""
    normalised_identifier = (
        lab_identifier.strip().lower().removesuffix(".ipynb").removeprefix("lab").strip()
    )
    lab_number = normalised_identifier.zfill(_LAB_NUMBER_DIGIT_COUNT)
    matching_lab_names = [
        lab_name
        for lab_name in LAB_NAMES
        if normalised_identifier == lab_name or lab_number == lab_name.partition("_")[0]
    ]
    if not normalised_identifier or len(matching_lab_names) != 1:
        raise UnknownLabError(lab_identifier)
    return matching_lab_names[0]


def infer_assignment(students: Sequence[Student], requested_lab_name: str | None) -> Assignment:
    """Return the assignment of `students`. `requested_lab_name` overrides the inferred labs."""
    lab_files = [
        _LabFile(submission.notebook.lab_name, submission, student)
        for student in students
        for submission in student.submissions
        if submission.notebook
    ]
    uploaded_files = [lab_file for lab_file in lab_files if lab_file.submission.upload]
    lab_names_by_input_path = _infer_download_lab_names(uploaded_files)
    started_labs = frozenset(lab_file.lab_name for lab_file in lab_files if lab_file.is_own_work)

    if requested_lab_name is not None:
        lab_names = {requested_lab_name}
    elif lab_names_by_input_path:
        lab_names = {
            lab_name for lab_name in lab_names_by_input_path.values() if lab_name is not None
        }
    else:
        lab_names = set(started_labs) or {lab_file.lab_name for lab_file in lab_files}
    return Assignment(
        requested_lab_name=requested_lab_name,
        lab_names_by_input_path=lab_names_by_input_path,
        lab_names=tuple(sorted(lab_names)),
        started_labs=started_labs,
        student_counts=tuple(_count_students_by_lab(uploaded_files or lab_files)),
    )


def _infer_download_lab_names(
    uploaded_files: Sequence[_LabFile],
) -> dict[PurePosixPath, str | None]:
    """Return the lab for each PATH argument that contains one of `uploaded_files`.

    The PATH arguments have separate labs only if no lab is dominant overall, each argument has a
    dominant lab, and no argument is a single file.
    """
    files_by_input_path = group_by(uploaded_files, lambda lab_file: lab_file.submission.file.root)
    overall_lab_name = _find_dominant_lab(uploaded_files)
    has_file_as_root = any(
        not lab_file.submission.file.relative_parts for lab_file in uploaded_files
    )
    if overall_lab_name is None and not has_file_as_root:
        lab_names_by_input_path = {
            input_path: _find_dominant_lab(files)
            for input_path, files in files_by_input_path.items()
        }
        if None not in lab_names_by_input_path.values():
            return lab_names_by_input_path
    return dict.fromkeys(files_by_input_path, overall_lab_name)


def _find_dominant_lab(lab_files: Sequence[_LabFile]) -> str | None:
    """Return the lab with at least twice as many students as any other in `lab_files`, or None."""
    match _count_students_by_lab(lab_files):
        case [(lab_name, _)]:
            return lab_name
        case [(lab_name, count), (_, second_count), *_] if (
            count >= _MIN_DOMINANCE_RATIO * second_count
        ):
            return lab_name
        case _:
            return None


def _count_students_by_lab(lab_files: Sequence[_LabFile]) -> list[tuple[str, int]]:
    """Return the student count for each lab, most common first and then by lab name.

    Untouched notebooks are counted only if `lab_files` contains no work.
    """
    counted_files = [lab_file for lab_file in lab_files if lab_file.is_own_work] or lab_files
    lab_student_pairs = {(lab_file.lab_name, lab_file.student) for lab_file in counted_files}
    return Counter(sorted(lab_name for lab_name, _ in lab_student_pairs)).most_common()
