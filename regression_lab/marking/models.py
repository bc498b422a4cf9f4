"""The records of a grading run: `GradingOptions` -> `GradingPlan` -> `SubmissionResult` ->
`StudentResult` -> `GradingReport`. `regression_lab.grading` has the function for each stage.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from regression_lab import limits
from regression_lab.collect.assignment import Assignment
from regression_lab.collect.roster import Roster, RosterEntry
from regression_lab.collect.students import Student
from regression_lab.collect.submissions import Submission
from regression_lab.marking.grades import LabGrade
from regression_lab.marking.manual_marks import ManualMark, MarkKey
from regression_lab.marking.results import PlannedSubmission, SubmissionResult
from regression_lab.marking.state import WrittenGrade
from regression_lab.marking.totals import InstructorEdits, LabTotal
from regression_lab.run.options import RunOptions


@dataclass(frozen=True, kw_only=True)
class GradingOptions:
    """The arguments of `regression-lab grade`."""

    paths: tuple[Path, ...]
    output_directory: Path
    seed: int | None = None  # None generates a random seed
    roster_path: Path | None = None
    workbook_paths: tuple[Path, ...] = ()
    lab_name: str | None = None  # a name or a number, such as "01"
    column_name: str | None = None
    replaced_students: tuple[str, ...] = ()  # names or ids whose manually set grades are replaced
    resend_grades: bool = False  # also write earlier rounds' grades that the export lacks
    job_count: int | None = None  # None uses every CPU
    cell_timeout_seconds: float = limits.CELL_TIMEOUT_SECONDS
    use_sandbox: bool = True

    @property
    def run_options(self) -> RunOptions:
        return RunOptions(self.cell_timeout_seconds, self.use_sandbox)


@dataclass(frozen=True)
class ImportHistory:
    """What the rounds that wrote the workbooks read from the platform, and wrote for it."""

    written_grades: frozenset[WrittenGrade]
    export_digests: frozenset[str]
    is_incomplete: bool  # a version 2 workbook does not record the grades that its round wrote


@dataclass(frozen=True, kw_only=True)
class GradingPlan:
    """The parsed and validated inputs of a run. No submitted code has been executed."""

    options: GradingOptions
    seed: int
    start_time: float  # Unix time
    submissions_by_student: Mapping[Student, tuple[PlannedSubmission, ...]]
    assignment: Assignment
    roster: Roster | None
    grade_column_indices: Mapping[str, int | None]  # in the roster, by lab; None adds a column
    replaced_entries: frozenset[RosterEntry]  # those that `options.replaced_students` name
    edits: InstructorEdits
    import_history: ImportHistory
    # The grades of the latest earlier round, by student label and lab name. None means held.
    previous_scores: Mapping[tuple[str, str], float | None]
    listed_submissions: frozenset[Submission]  # those that a workbook of an earlier round lists

    @property
    def students(self) -> list[Student]:
        return list(self.submissions_by_student)

    @property
    def has_workbooks(self) -> bool:
        return bool(self.options.workbook_paths)


@dataclass(frozen=True)
class StudentResult:
    """One student's submission results, and a total for each that counts."""

    student: Student
    submission_results: tuple[SubmissionResult, ...]
    totals: tuple[LabTotal, ...]


@dataclass(frozen=True)
class NoCountedSubmission:
    """None of the student's submissions counts for the lab."""

    results: tuple[SubmissionResult, ...]  # empty if the student uploaded only a receipt


@dataclass(frozen=True)
class NoSubmission:
    """No submission was matched to a roster entry."""

    candidate_path: PurePosixPath | None  # an unmatched submission that may belong to the entry


@dataclass(frozen=True)
class MissingStudent:
    """A student who was expected to submit a lab, and has no grade for it."""

    name: str
    id: str
    reason: NoCountedSubmission | NoSubmission


@dataclass(frozen=True, kw_only=True)
class GradingReport:
    """The results of the class. Every output in `regression_lab.report` is derived from this."""

    plan: GradingPlan
    student_results: tuple[StudentResult, ...]
    totals_by_lab: Mapping[str, tuple[LabTotal, ...]]  # sorted by lab name
    grades_by_lab: Mapping[str, tuple[LabGrade, ...]]  # sorted by lab name
    missing_students_by_lab: Mapping[str, tuple[MissingStudent, ...]]  # for each assigned lab
    # The manual marks that apply to no counted answer. A cleared mark keeps its row in the
    # workbook, so that an older copy cannot restore it.
    unused_or_cleared_marks: Mapping[MarkKey, ManualMark]
    is_interrupted: bool

    @property
    def submission_results(self) -> list[SubmissionResult]:
        return [
            result
            for student_result in self.student_results
            for result in student_result.submission_results
        ]

    @property
    def totals(self) -> list[LabTotal]:
        return [total for lab_totals in self.totals_by_lab.values() for total in lab_totals]

    @property
    def unused_marks(self) -> dict[MarkKey, ManualMark]:
        """The marks and comments that apply to no counted answer."""
        marks = self.unused_or_cleared_marks
        return {key: manual_mark for key, manual_mark in marks.items() if not manual_mark.is_empty}

    @property
    def grades(self) -> list[LabGrade]:
        return [grade for lab_grades in self.grades_by_lab.values() for grade in lab_grades]

    @property
    def graded_count(self) -> int:
        return sum(result.is_graded for result in self.submission_results)
