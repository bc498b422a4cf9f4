"""The records for one submission: `PlannedSubmission` -> `SubmissionRun` -> `SubmissionResult`.

`regression_lab.report.messages` converts the reasons and notes to text.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from labcheck import Verdict
from regression_lab.collect.errors import UngradableReason
from regression_lab.collect.lab_detection import NotebookNote
from regression_lab.collect.students import FileOverride, Student
from regression_lab.collect.submissions import Submission
from regression_lab.marking.autograde import AutogradeResult


class SubmissionStatus(StrEnum):
    """The values are those of the `status` column of grades.csv."""

    GRADED = "graded"
    NOT_GRADED = "not graded"
    NOT_STARTED = "not started"


# Why a submission does not count


class Exclusion(Enum):
    """The exclusion reasons that have no parameters."""

    NOT_STARTED = auto()  # an unmodified starter notebook
    DATA_FILE = auto()  # read by one of the student's notebooks
    INTERRUPTED = auto()  # grading was cancelled before this notebook finished
    FILE_OVERRIDE = auto()  # `counts` is no in the `files` sheet
    SOLUTION_COPY = auto()  # the solution notebook, submitted with the lab's starter notebook


@dataclass(frozen=True)
class NotebookTimeout:
    timeout_seconds: float


@dataclass(frozen=True)
class GraderFailure:
    """An unexpected exception in the grader while it graded one notebook."""

    type_name: str
    message: str


@dataclass(frozen=True)
class WrongLab:
    lab_name: str | None
    required_lab_name: str


@dataclass(frozen=True)
class Superseded:
    """Another of the student's submissions for the same lab was selected."""

    selected_number: int
    submission_count: int
    is_solution_copy: bool


type ExclusionReason = (
    Exclusion | UngradableReason | NotebookTimeout | GraderFailure | WrongLab | Superseded
)


# Notes, which do not affect whether a submission counts


@dataclass(frozen=True)
class UnreadableDataFile:
    file_name: str
    reason: UngradableReason


@dataclass(frozen=True)
class DataLimitExceeded:
    """A data file was omitted because the notebook's data files would exceed `max_bytes`."""

    file_name: str
    max_bytes: int


@dataclass(frozen=True)
class MissingPackages:
    package_names: tuple[str, ...]


@dataclass(frozen=True)
class FailedCells:
    failed_count: int
    cell_count: int


@dataclass(frozen=True)
class LateUpload:
    """The learning platform flagged the upload as late."""


@dataclass(frozen=True)
class SelectedFromSeveral:
    selected_number: int
    submission_count: int


type SubmissionNote = (
    UnreadableDataFile
    | DataLimitExceeded
    | MissingPackages
    | FailedCells
    | NotebookNote
    | LateUpload
    | SelectedFromSeveral
)


# The stages


@dataclass(frozen=True, eq=False)
class PlannedSubmission:
    """A submission that will have a row in grades.csv."""

    number: int  # of that row, from 1
    student: Student
    submission: Submission
    override: FileOverride


@dataclass(frozen=True, eq=False)
class GradedRun:
    """An executed notebook. Its outputs can be large, so it is discarded once its page exists."""

    planned: PlannedSubmission
    autograde: AutogradeResult
    notes: tuple[SubmissionNote, ...]

    @property
    def is_solution_copy(self) -> bool:
        """Whether the notebook resembles the course's solution, and every exercise is right."""
        notebook = self.planned.submission.notebook
        has_full_score = self.autograde.score == len(self.autograde.verdicts)
        return bool(notebook and notebook.resembles_solution and has_full_score)


@dataclass(frozen=True, eq=False)
class UngradedRun:
    """A submission that was not executed, or whose execution produced no verdicts."""

    planned: PlannedSubmission
    reason: ExclusionReason
    notes: tuple[SubmissionNote, ...] = ()


type SubmissionRun = GradedRun | UngradedRun


@dataclass(frozen=True, eq=False, kw_only=True)
class SubmissionResult:
    """The final outcome of one submission, which is one row of grades.csv."""

    number: int
    student: Student
    submission: Submission
    verdicts: Mapping[str, Verdict]  # by exercise name; empty unless the notebook was graded
    notes: tuple[SubmissionNote, ...]
    exclusion_reason: ExclusionReason | None  # None if the submission counts
    is_solution_copy: bool = False
    # Whether this submission counts, and another with the same typed identity scores differently.
    has_conflict: bool = False

    @property
    def answers(self) -> Mapping[int, str]:
        return self.submission.written_answers

    @property
    def lab_name(self) -> str | None:
        return self.submission.lab_name

    @property
    def is_graded(self) -> bool:
        return bool(self.verdicts)

    @property
    def is_counted(self) -> bool:
        return self.exclusion_reason is None

    @property
    def status(self) -> SubmissionStatus:
        if self.exclusion_reason is Exclusion.NOT_STARTED:
            return SubmissionStatus.NOT_STARTED
        return SubmissionStatus.GRADED if self.is_graded else SubmissionStatus.NOT_GRADED

    @property
    def is_unexpectedly_ungraded(self) -> bool:
        """Whether the submission has no score although it may contain the student's work."""
        match self.exclusion_reason:
            case Exclusion.NOT_STARTED | Exclusion.DATA_FILE:
                return False
            case UngradableReason() as reason:
                return reason.may_contain_work
            case _:
                return not self.is_graded

    @property
    def score(self) -> int:
        return sum(verdict.is_right for verdict in self.verdicts.values())

    @property
    def max_score(self) -> int:
        return len(self.verdicts)

    @property
    def missing_packages(self) -> tuple[str, ...]:
        for note in self.notes:
            if isinstance(note, MissingPackages):
                return note.package_names
        return ()
