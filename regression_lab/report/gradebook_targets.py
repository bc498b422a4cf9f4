"""The column that a gradebook changes, and the cells that identify each student to the importer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from regression_lab.collect.roster import Roster, RosterEntry
from regression_lab.platforms.base import Platform
from regression_lab.platforms.canvas import CANVAS, MINIMAL_IMPORT_HEADER
from regression_lab.platforms.grade_cells import EMPTY_CELL, ColumnContents, GradeCell
from regression_lab.report.csv_format import CsvRow, CsvValue, escape_formula


@dataclass(frozen=True)
class TargetRow:
    """One student's row in the file to import, before the grade is inserted."""

    student_id: str  # the id that the import matches on
    identifying_cells: tuple[str, ...]
    grade_cell: GradeCell = EMPTY_CELL  # the student's cell in the export
    modified_date: str | None = None  # Moodle's "Last modified (grade)"


@dataclass(frozen=True, kw_only=True)
class TargetColumn:
    """The column that receives the grades of one lab."""

    platform: Platform | None
    heading: str
    is_new: bool  # True if no export contains the column
    max_score: float | None
    may_be_pass_fail: bool = False  # a Canvas export does not state the grade type
    identifying_headings: tuple[str, ...]
    insertion_index: int  # the index of the grade column in the file to import

    def insert_grade(self, identifying_cells: Sequence[str], value: CsvValue) -> CsvRow:
        """Return the row that consists of `identifying_cells` and `value`."""
        cells: list[CsvValue] = list(identifying_cells)
        cells.insert(self.insertion_index, value)
        return cells


def create_canvas_column(lab_name: str) -> TargetColumn:
    """Return the column for `lab_name` in a Canvas import that is not based on an export."""
    return TargetColumn(
        platform=CANVAS,
        heading=lab_name,
        is_new=True,
        max_score=None,
        identifying_headings=MINIMAL_IMPORT_HEADER,
        insertion_index=len(MINIMAL_IMPORT_HEADER),
    )


def create_canvas_row(student_name: str, canvas_id: str) -> TargetRow:
    """Return a student's row for the column of `create_canvas_column`."""
    return TargetRow(canvas_id, (escape_formula(student_name), canvas_id, ""))


def read_roster_target(
    roster: Roster, lab_name: str, column_index: int | None
) -> tuple[TargetColumn, Mapping[RosterEntry, TargetRow]]:
    """Return the column of `roster` at `column_index`, or a new one, and each student's row."""
    layout = roster.layout
    contents = None if column_index is None else roster.read_grade_column(column_index)
    column = TargetColumn(
        platform=roster.platform,
        heading=(
            layout.new_column_template.format(lab_name)
            if column_index is None
            else roster.header[column_index]
        ),
        is_new=contents is None,
        max_score=contents.max_score if contents else None,
        may_be_pass_fail=roster.platform is CANVAS and _has_only_extreme_grades(contents),
        identifying_headings=tuple(roster.header[index] for index in layout.import_indices),
        insertion_index=len(layout.import_indices) - layout.trailing_column_count,
    )
    grade_cells = contents.cells if contents else [EMPTY_CELL] * len(roster.entries_by_row)
    rows_by_entry: dict[RosterEntry, TargetRow] = {}
    for (row_index, entry), cell in zip(roster.entries_by_row.items(), grade_cells, strict=True):
        if entry not in rows_by_entry or cell.text:  # a student may have a row for each section
            rows_by_entry[entry] = _create_roster_row(roster, row_index, cell)
    return column, rows_by_entry


def _has_only_extreme_grades(contents: ColumnContents | None) -> bool:
    """Return whether some grade in `contents` is the maximum, and all others are 0 or that too."""
    if contents is None:
        return False
    grades = {float(value) for cell in contents.cells for value in cell.possible_values}
    return grades - {0} == {contents.max_score}


def _create_roster_row(roster: Roster, row_index: int, grade_cell: GradeCell) -> TargetRow:
    layout, row = roster.layout, roster.rows[row_index]
    identifying_cells = tuple(
        escape_formula(row[index]) if index in layout.name_indices else row[index]
        for index in layout.import_indices
    )
    date_index = layout.modified_date_index
    modified_date = None if date_index is None else row[date_index]
    student_id = roster.entries_by_row[row_index].id
    return TargetRow(student_id, identifying_cells, grade_cell, modified_date)
