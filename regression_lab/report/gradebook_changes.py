"""Decide whether one student's grade needs a row in a gradebook.

An export may predate the imports of earlier rounds, so each decision compares the export's cell
with the grades that those rounds wrote.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from regression_lab.marking.state import WrittenGrade
from regression_lab.platforms.grade_cells import GradeCell


class RowDecision(Enum):
    WRITE = auto()
    REPLACE = auto()  # write over a cell that a person set
    UNCHANGED = auto()  # the export shows the grade
    RECORD_ONLY = auto()  # the export shows the grade, which becomes the latest written grade
    ALREADY_WRITTEN = auto()  # an earlier file contains the grade, and the export may be stale
    MANUALLY_SET = auto()


@dataclass(frozen=True, kw_only=True)
class CellHistory:
    """One student's cell in the export, and the grades that earlier rounds wrote for the lab."""

    cell: GradeCell
    heading: str
    written_grades: Sequence[WrittenGrade]  # for any column
    export_time: float | None  # Unix time; None if no export can show the written grades
    is_known_export: bool  # whether an earlier round read an export with the same content
    is_incomplete: bool  # whether `written_grades` lacks the grades that release 0.2.0 wrote

    @property
    def latest_grade(self) -> WrittenGrade | None:
        """The grade that was written last for the column `heading`."""
        column_grades = [grade for grade in self.written_grades if grade.column == self.heading]
        return max(column_grades, key=lambda grade: (grade.written_at, grade.grade), default=None)

    @property
    def is_manually_set(self) -> bool:
        """Whether `cell` is neither empty nor one of `written_grades`."""
        is_written = any(self.cell.shows_grade(grade.grade) for grade in self.written_grades)
        return bool(self.cell.text) and not is_written

    @property
    def is_export_older(self) -> bool:
        """Whether the export was saved before `latest_grade` was written."""
        if self.latest_grade is None:
            return False
        return self.export_time is None or self.export_time <= self.latest_grade.written_at

    @property
    def may_be_stale(self) -> bool:
        """Whether the export may predate `latest_grade`. Copying a file changes its time."""
        return self.latest_grade is not None and (self.is_export_older or self.is_known_export)


def decide_row(
    grade: float, history: CellHistory, *, is_replaced: bool, is_resent: bool
) -> RowDecision:
    """Return what to do with the final, scaled `grade` of the student who has `history`.

    `is_replaced` is true if --replace names the student, and `is_resent` if --resend is given.
    """
    if history.cell.shows_grade(grade):
        return _decide_matching_cell(grade, history)
    if history.is_manually_set:
        return RowDecision.REPLACE if is_replaced else RowDecision.MANUALLY_SET
    # A file of code scores is rarely imported, so it does not excuse omitting an equal total.
    latest_grade = history.latest_grade
    is_latest_total = latest_grade and latest_grade.is_total and latest_grade.grade == grade
    if is_latest_total and history.may_be_stale and not (is_replaced or is_resent):
        return RowDecision.ALREADY_WRITTEN
    return RowDecision.WRITE


def _decide_matching_cell(grade: float, history: CellHistory) -> RowDecision:
    """Return the decision for a `grade` that the export shows.

    The platform may still have another grade: one that was imported after the export, or one that
    the export rounds to the same text.
    """
    latest_grade = history.latest_grade
    if latest_grade is None:
        return RowDecision.RECORD_ONLY if history.is_incomplete else RowDecision.UNCHANGED
    if latest_grade.grade == grade:
        return RowDecision.UNCHANGED
    if history.is_manually_set:
        return RowDecision.WRITE if history.is_export_older else RowDecision.UNCHANGED
    if history.may_be_stale or history.cell.shows_grade(latest_grade.grade):
        return RowDecision.WRITE
    return RowDecision.RECORD_ONLY
