"""The CSV files to import into a learning platform.

A file contains the identifying columns, one grade column, and the rows that change a grade.
"""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from helpers.checks.labs import get_exercises
from regression_lab.collect.grouping import group_by
from regression_lab.collect.roster import Roster, RosterEntry
from regression_lab.marking.grades import LabGrade
from regression_lab.marking.holds import HoldReason, UnmarkedAnswers
from regression_lab.marking.models import (
    GradingPlan,
    GradingReport,
    NoCountedSubmission,
    NoSubmission,
)
from regression_lab.marking.state import WrittenGrade
from regression_lab.marking.totals import get_max_score
from regression_lab.platforms.canvas import CANVAS, UNASSIGNED_CELL
from regression_lab.platforms.grade_cells import DEFAULT_DECIMAL_PLACES
from regression_lab.platforms.moodle import is_importable_date
from regression_lab.report.csv_format import BYTE_ORDER_MARK, CsvRow, format_csv
from regression_lab.report.gradebook_changes import CellHistory, RowDecision, decide_row
from regression_lab.report.gradebook_targets import (
    TargetColumn,
    TargetRow,
    create_canvas_column,
    create_canvas_row,
    read_roster_target,
)

_ROW_DECISIONS = (RowDecision.WRITE, RowDecision.REPLACE)  # the decisions that produce a row


@dataclass(frozen=True)
class NotOnRoster:
    candidates: frozenset[RosterEntry]  # the roster entries that may represent the student


@dataclass(frozen=True)
class NameMismatch:
    """The id in the upload's name is that of `entry`, whose name differs from the upload's."""

    entry: RosterEntry


@dataclass(frozen=True)
class NoCanvasId:
    """None of the student's uploads carries a Canvas user id."""


@dataclass(frozen=True)
class NotAssigned:
    """Canvas accepts no grade from an import for this student and assignment."""


@dataclass(frozen=True)
class ManuallySetGrade:
    """The export's cell is neither empty nor a grade that an earlier round wrote."""

    cell_text: str
    grade: float  # the scaled grade that --replace would write
    student_id: str
    may_be_late_penalty: bool  # whether Canvas may have deducted points from a written grade


@dataclass(frozen=True)
class AboveMaximum:
    """The unscaled `score` exceeds `max_score`, and the platform may drop or cap such a grade."""

    score: float
    max_score: int


type GradebookOmissionReason = (
    NotOnRoster | NameMismatch | NoCanvasId | NotAssigned | ManuallySetGrade | AboveMaximum
)
type OmissionReason = HoldReason | NoCountedSubmission | NoSubmission | GradebookOmissionReason


@dataclass(frozen=True)
class Omission:
    """A student whose grade is missing or held, and who therefore has no row in a gradebook."""

    student_name: str
    student_id: str
    reason: OmissionReason


@dataclass(frozen=True)
class ScaledGrades:
    """A warning that the grades were scaled from `lab_max_score` to `column_max_score`."""

    heading: str
    column_max_score: float
    lab_max_score: int


@dataclass(frozen=True)
class UnknownMaximum:
    """A warning that the export has no maximum for the column, so the grades are not scaled."""

    heading: str
    lab_max_score: int


@dataclass(frozen=True)
class OverwrittenGrades:
    """A warning that importing the gradebook overwrites the `previous_cells` of --replace."""

    heading: str
    previous_cells: tuple[tuple[RosterEntry, str], ...]


@dataclass(frozen=True)
class AlreadyWrittenGrades:
    """A warning that grades were left out because an earlier round's file contains them."""

    file_name: str
    student_count: int


@dataclass(frozen=True)
class PossiblePassFailColumn:
    """A warning that a Canvas column contains only 0 and its maximum, as a pass/fail one does."""

    heading: str


@dataclass(frozen=True)
class UnusableModifiedDates:
    """A warning that Moodle may skip rows whose "Last modified (grade)" is unreadable or stale."""

    row_count: int


type GradebookWarning = (
    ScaledGrades
    | UnknownMaximum
    | OverwrittenGrades
    | AlreadyWrittenGrades
    | PossiblePassFailColumn
    | UnusableModifiedDates
)


@dataclass(frozen=True, kw_only=True)
class Gradebook:
    """A CSV file with one lab's changed grades, for import into a learning platform."""

    file_name: str
    column_heading: str
    is_new_column: bool  # True if no export contains the column
    rows: tuple[CsvRow, ...]  # the header and the data rows; empty if no file is written
    student_count: int  # the number of data rows
    unchanged_count: int  # the number of final grades that the export already shows
    has_totals: bool  # False if the grades are code scores only
    omissions: tuple[Omission, ...]
    warnings: tuple[GradebookWarning, ...]
    written_grades: tuple[WrittenGrade, ...]
    has_bom: bool
    quotes_all_fields: bool


@dataclass(frozen=True)
class _FinalGrade:
    """A grade that is not held and that has a row in the platform's gradebook."""

    lab_grade: LabGrade
    value: float  # after scaling
    row: TargetRow
    history: CellHistory
    decision: RowDecision


type _RowFinder = Callable[[LabGrade], TargetRow | GradebookOmissionReason]


def build_gradebooks(report: GradingReport) -> list[Gradebook]:
    """Return the gradebooks for each assigned lab of `report`, or none if it is interrupted."""
    if report.is_interrupted:
        return []
    plan = report.plan
    lab_names = plan.assignment.lab_names
    gradebooks = []
    if plan.roster:
        gradebooks += [
            _build_roster_gradebook(report, plan.roster, lab_name) for lab_name in lab_names
        ]
    has_canvas_roster = plan.roster is not None and plan.roster.platform is CANVAS
    if _has_canvas_uploads(plan) and not has_canvas_roster:
        gradebooks += [_build_canvas_gradebook(report, lab_name) for lab_name in lab_names]
    return gradebooks


def format_gradebook(gradebook: Gradebook) -> str:
    """Return `gradebook` as CSV text. The importer requires the roster's cells unescaped."""
    csv_text = format_csv(gradebook.rows, escape_formulas=False)
    if gradebook.quotes_all_fields:
        buffer = io.StringIO()
        csv.writer(buffer, quoting=csv.QUOTE_ALL).writerows(csv.reader(io.StringIO(csv_text)))
        csv_text = buffer.getvalue()
    return BYTE_ORDER_MARK + csv_text if gradebook.has_bom else csv_text


def _has_canvas_uploads(plan: GradingPlan) -> bool:
    return any(upload.platform is CANVAS for student in plan.students for upload in student.uploads)


def _build_canvas_gradebook(report: GradingReport, lab_name: str) -> Gradebook:
    """Return a minimal Canvas import for `lab_name`, with ids from the file names in `report`."""
    builder = _GradebookBuilder(report, lab_name, create_canvas_column(lab_name), roster=None)
    return builder.build(f"canvas-{lab_name}.csv", _find_canvas_row)


def _find_canvas_row(grade: LabGrade) -> TargetRow | NoCanvasId:
    for upload in grade.student.uploads if grade.student else ():
        if upload.platform is CANVAS and not upload.is_anonymous:
            return create_canvas_row(grade.name, upload.account_id)
    return NoCanvasId()


def _build_roster_gradebook(report: GradingReport, roster: Roster, lab_name: str) -> Gradebook:
    column_index = report.plan.grade_column_indices[lab_name]
    column, rows_by_entry = read_roster_target(roster, lab_name, column_index)

    def find_row(grade: LabGrade) -> TargetRow | GradebookOmissionReason:
        if grade.roster_entry is None:
            return _explain_missing_entry(grade, roster)
        row = rows_by_entry[grade.roster_entry]
        is_unassigned = roster.platform is CANVAS and row.grade_cell.text == UNASSIGNED_CELL
        return NotAssigned() if is_unassigned else row

    builder = _GradebookBuilder(report, lab_name, column, roster)
    return builder.build(f"gradebook-{lab_name}.csv", find_row)


def _explain_missing_entry(grade: LabGrade, roster: Roster) -> NotOnRoster | NameMismatch:
    if grade.student is None:
        return NotOnRoster(roster.find_entries(grade.name, grade.id))
    for upload in filter(roster.uses_account_id, grade.student.uploads):
        for entry in roster.find_entries_by_account_id(upload) - roster.find_account_owners(upload):
            return NameMismatch(entry)
    return NotOnRoster(grade.student.roster_candidates)


class _GradebookBuilder:
    """Builds the gradebook that writes the grades of one lab into one column."""

    def __init__(
        self, report: GradingReport, lab_name: str, column: TargetColumn, roster: Roster | None
    ) -> None:
        self._report = report
        self._plan = report.plan
        self._lab_name = lab_name
        self._column = column
        self._roster = roster
        self._scaling = _find_scaling(column, report.plan, lab_name)
        # Without workbooks the file has code scores, which are totals only if nothing is unmarked.
        self._is_provisional = not report.plan.has_workbooks and any(
            total.unmarked_questions for total in report.totals_by_lab.get(lab_name, ())
        )

        import_history = report.plan.import_history
        self._written_grades_by_id = group_by(
            (grade for grade in import_history.written_grades if grade.lab_name == lab_name),
            lambda grade: grade.student_id,
        )
        # A plain roster without the column is no evidence of what was imported.
        export = roster if roster and (roster.platform or not column.is_new) else None
        self._create_history = partial(
            CellHistory,
            heading=column.heading,
            export_time=export.modification_time if export else None,
            is_known_export=export is not None and export.digest in import_history.export_digests,
            is_incomplete=import_history.is_incomplete,
        )

    def build(self, file_name: str, find_row: _RowFinder) -> Gradebook:
        """Return the gradebook `file_name`. `find_row` returns a row, or why there is none."""
        omissions = [
            Omission(student.name, student.id, student.reason)
            for student in self._report.missing_students_by_lab[self._lab_name]
        ]
        grades = []
        for lab_grade in self._report.grades_by_lab.get(self._lab_name, ()):
            row = find_row(lab_grade)
            outcome = self._decide_grade(lab_grade, row) if isinstance(row, TargetRow) else row
            if isinstance(outcome, _FinalGrade):
                grades.append(outcome)
            else:
                omissions.append(Omission(lab_grade.name, lab_grade.id, outcome))

        column = self._column
        changed_grades = _select_grades(grades, *_ROW_DECISIONS)
        unchanged_grades = _select_grades(grades, RowDecision.UNCHANGED, RowDecision.RECORD_ONLY)
        recorded_grades = _select_grades(grades, *_ROW_DECISIONS, RowDecision.RECORD_ONLY)
        header = column.insert_grade(column.identifying_headings, column.heading)
        rows = [
            column.insert_grade(grade.row.identifying_cells, grade.value)
            for grade in changed_grades
        ]
        return Gradebook(
            file_name=file_name,
            column_heading=column.heading,
            is_new_column=column.is_new,
            rows=(header, *rows) if rows else (),
            student_count=len(rows),
            unchanged_count=len(unchanged_grades),
            has_totals=self._plan.has_workbooks,
            omissions=tuple(omissions),
            warnings=tuple(self._generate_warnings(file_name, grades)),
            written_grades=tuple(map(self._record_grade, recorded_grades)),
            has_bom=self._roster is not None and self._roster.has_bom,
            quotes_all_fields=column.platform is not None and column.platform.requires_quoting,
        )

    def _decide_grade(self, lab_grade: LabGrade, row: TargetRow) -> _FinalGrade | OmissionReason:
        """Return `lab_grade` with the decision on its `row`, or the reason why it is held."""
        if hold_reason := _get_hold_reason(lab_grade, self._plan):
            return hold_reason
        score = _get_score(lab_grade, self._plan)
        value = _scale_score(score, self._scaling) if self._scaling else score
        history = self._create_history(
            cell=row.grade_cell, written_grades=self._written_grades_by_id.get(row.student_id, ())
        )
        decision = decide_row(
            value,
            history,
            is_replaced=lab_grade.roster_entry in self._plan.replaced_entries,
            is_resent=self._plan.options.resend_grades,
        )
        platform, max_score = self._column.platform, get_max_score(self._lab_name)
        if decision is RowDecision.MANUALLY_SET:
            may_be_late_penalty = platform is CANVAS and _may_be_late_penalty(lab_grade, history)
            return ManuallySetGrade(row.grade_cell.text, value, row.student_id, may_be_late_penalty)
        may_be_dropped = platform and not platform.accepts_extra_credit and score > max_score
        if may_be_dropped and decision in _ROW_DECISIONS:
            return AboveMaximum(score, max_score)
        return _FinalGrade(lab_grade, value, row, history, decision)

    def _record_grade(self, grade: _FinalGrade) -> WrittenGrade:
        return WrittenGrade(
            lab_name=self._lab_name,
            student_id=grade.row.student_id,
            column=self._column.heading,
            grade=grade.value,
            written_at=self._plan.start_time,
            is_total=not self._is_provisional,
        )

    def _generate_warnings(
        self, file_name: str, grades: Sequence[_FinalGrade]
    ) -> Iterator[GradebookWarning]:
        column = self._column
        if already_written_grades := _select_grades(grades, RowDecision.ALREADY_WRITTEN):
            yield AlreadyWrittenGrades(file_name, len(already_written_grades))
        changed_grades = _select_grades(grades, *_ROW_DECISIONS)
        if self._scaling:
            yield self._scaling
        if not changed_grades:
            return
        if column.platform and not column.is_new and column.max_score is None:
            yield UnknownMaximum(column.heading, get_max_score(self._lab_name))
        if column.may_be_pass_fail:
            yield PossiblePassFailColumn(column.heading)
        if previous_cells := tuple(
            (grade.lab_grade.roster_entry, grade.row.grade_cell.text)
            for grade in _select_grades(grades, RowDecision.REPLACE)
            if grade.lab_grade.roster_entry
        ):
            yield OverwrittenGrades(column.heading, previous_cells)
        if row_count := sum(map(_has_unusable_date, changed_grades)):
            yield UnusableModifiedDates(row_count)


def _select_grades(grades: Sequence[_FinalGrade], *decisions: RowDecision) -> list[_FinalGrade]:
    return [grade for grade in grades if grade.decision in decisions]


def _get_hold_reason(grade: LabGrade, plan: GradingPlan) -> HoldReason | None:
    """Return why `grade` must not be imported, or None if it may be."""
    is_code_only = not plan.has_workbooks
    for reason in grade.hold_reasons:
        if not (is_code_only and isinstance(reason, UnmarkedAnswers)):
            return reason
    return None


def _get_score(grade: LabGrade, plan: GradingPlan) -> float:
    """Return the score of `grade`, or only its code score if `plan` has no workbooks.

    `_get_hold_reason` must have returned None for `grade`.
    """
    if grade.total and not plan.has_workbooks:
        return grade.total.result.score
    assert grade.score is not None
    return grade.score


def _find_scaling(column: TargetColumn, plan: GradingPlan, lab_name: str) -> ScaledGrades | None:
    """Return the scaling from the maximum of `lab_name` to the maximum of `column`, or None."""
    lab_max_score = get_max_score(lab_name)
    if column.max_score is None or column.max_score == lab_max_score:
        return None
    is_code_score_column = column.max_score == len(get_exercises(lab_name))
    if is_code_score_column and not plan.has_workbooks:
        return None
    return ScaledGrades(column.heading, column.max_score, lab_max_score)


def _scale_score(score: float, scaling: ScaledGrades) -> float:
    scaled_score = score * scaling.column_max_score / scaling.lab_max_score
    return round(scaled_score, DEFAULT_DECIMAL_PLACES)


def _may_be_late_penalty(grade: LabGrade, history: CellHistory) -> bool:
    """Return whether the upload of `grade` was late, and its cell is below a written grade."""
    is_late = grade.student is not None and any(upload.is_late for upload in grade.student.uploads)
    return is_late and any(
        value < written_grade.grade
        for value in history.cell.possible_values
        for written_grade in history.written_grades
    )


def _has_unusable_date(grade: _FinalGrade) -> bool:
    """Return whether Moodle may take the row of `grade` to be older than the grade it has."""
    date_text = grade.row.modified_date
    return date_text is not None and (
        grade.history.may_be_stale or not is_importable_date(date_text)
    )
