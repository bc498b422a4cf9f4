"""The format of marks.xlsx, shared by its reader and its writer.

Instructors keep workbooks between releases, so the sheet names and headings must not change.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from pathlib import Path

from regression_lab.collect.students import FileOverride
from regression_lab.errors import UserInputError

MAX_MARK = 2  # for one written answer
VALID_MARKS = tuple(half_marks / 2 for half_marks in range(2 * MAX_MARK + 1))

FILES_SHEET = "files"
EARLIER_MARKS_SHEET = "earlier marks"
STATE_SHEET = "grader state"  # hidden; see state.py

# The columns that the reader requires. The writer adds informational columns.
QUESTION_HEADINGS = ("student", "id", "answer", "mark", "comment")
FILES_HEADINGS = ("file", "given to", "student", "id", "counts", "checksum")
EARLIER_MARKS_HEADINGS = ("lab", "question", *QUESTION_HEADINGS)
FILES_OPTIONAL_HEADINGS = ("lab", "status")  # they show which file counted in a version 2 workbook
COUNTED_STATUS = "counts"

# The text of the `counts` column for each value of `FileOverride.is_counted`.
COUNTS_CELL_TEXT = {None: "", True: "yes", False: "no"}

_MAX_LAB_NAME_LENGTH = 26  # Excel limits a sheet name to 31 characters


class PointsKind(StrEnum):
    """The two kinds of row in which the instructor enters points."""

    ADJUSTMENT = auto()  # is added to a total
    MANUAL_TOTAL = auto()  # replaces the code score and the written marks


@dataclass(frozen=True)
class PointsSheet:
    name: str
    points_heading: str

    @property
    def headings(self) -> tuple[str, ...]:
        return "student", "id", "lab", self.points_heading, "reason"


POINTS_SHEETS = {
    PointsKind.ADJUSTMENT: PointsSheet("adjustments", "points"),
    PointsKind.MANUAL_TOTAL: PointsSheet("manual totals", "total"),
}


@dataclass(frozen=True)
class RowLocation:
    """The position of a row, for error messages."""

    workbook_path: Path
    sheet_name: str
    row_number: int | None  # None if the row was deleted

    def __str__(self) -> str:
        sheet = f"{self.workbook_path}, sheet {self.sheet_name!r}"
        return sheet if self.row_number is None else f"{sheet}, row {self.row_number}"


@dataclass(frozen=True)
class MarkRow:
    """A written answer, with the cells for its mark and its comment."""

    location: RowLocation
    student_name: str
    student_id: str
    lab_name: str
    question_number: int
    answer: str
    mark: float | None
    comment: str
    is_current: bool  # False in the sheet of earlier marks


@dataclass(frozen=True)
class PointsRow:
    """An adjustment or a manual total."""

    location: RowLocation
    kind: PointsKind
    student_name: str
    student_id: str
    lab_name: str | None  # optional if there is only one lab to choose from
    points: float
    reason: str


@dataclass(frozen=True)
class FileRow:
    """A submission of the run that wrote the workbook, with the instructor's override."""

    location: RowLocation
    path: str
    owner_label: str  # the student to whom that run assigned the file
    checksum: str
    lab_name: str
    was_counted: bool
    override: FileOverride


@dataclass(frozen=True)
class Conflict:
    """Rows that disagree about `subject`, each with its formatted value."""

    subject: str
    rows: tuple[tuple[RowLocation, str], ...]


class WorkbookError(UserInputError):
    """A workbook is unreadable, or one of its rows is invalid."""


class WorkbookConflictError(WorkbookError):
    """The workbooks contain edits that cannot be merged."""

    def __init__(self, conflicts: Sequence[Conflict]) -> None:
        lines = [
            f"the workbooks have {len(conflicts)} conflict(s), so nothing was graded. For each, "
            "make the rows equal or undo all but one edit. To keep two new adjustments, enter "
            "both in one workbook."
        ]
        for conflict in conflicts:
            lines.append(f"  {conflict.subject}:")
            lines += [f"    {location}: {value}" for location, value in conflict.rows]
        super().__init__("\n".join(lines))
        self.conflicts = conflicts


def get_question_sheet_name(lab_name: str, question_number: int) -> str:
    """Return the name of the sheet that holds the answers to `question_number` of `lab_name`."""
    return f"{lab_name[:_MAX_LAB_NAME_LENGTH]} Q{question_number}"


def get_override_cells(override: FileOverride) -> dict[str, str]:
    """Return the cells of the `files` sheet that represent `override`, by heading."""
    return {
        "student": override.student_name,
        "id": override.student_id,
        "counts": COUNTS_CELL_TEXT[override.is_counted],
    }


def format_override(override: FileOverride) -> str:
    """Return the non-empty cells of `override`, separated by commas."""
    return ", ".join(cell for cell in get_override_cells(override).values() if cell)
