"""The reasons why a total is not final. `regression_lab.report.messages` words them."""

from dataclasses import dataclass
from pathlib import PurePosixPath


@dataclass(frozen=True)
class ConflictingSubmissions:
    """Submissions with different outcomes claim one identity, and no override selects one."""


@dataclass(frozen=True)
class UnmarkedAnswers:
    question_numbers: tuple[int, ...]
    has_changed_answer: bool  # whether an earlier version of any of these answers has a mark


@dataclass(frozen=True)
class UnreviewedFiles:
    """These files may contain work that is not in the total, and nobody has decided on them."""

    paths: tuple[PurePosixPath, ...]


@dataclass(frozen=True)
class FilesAfterManualTotal:
    """These files arrived after the instructor entered the student's manual total."""

    paths: tuple[PurePosixPath, ...]


@dataclass(frozen=True)
class LowerResult:
    """The total is lower than an earlier file's would be, and no new mark explains that."""

    earlier_path: str
    earlier_total: float | None  # None if its code score is unknown


@dataclass(frozen=True)
class UnassignedFiles:
    """These files match no single roster entry, and may be this student's."""

    paths: tuple[PurePosixPath, ...]


@dataclass(frozen=True)
class SeveralGrades:
    """The student has a grade from each of these students or teams."""

    labels: tuple[str, ...]


type HoldReason = (
    ConflictingSubmissions
    | UnmarkedAnswers
    | UnreviewedFiles
    | FilesAfterManualTotal
    | LowerResult
    | UnassignedFiles
    | SeveralGrades
)
