"""marks.xlsx: a sheet for each written question, and sheets for overrides and adjustments.

`regression_lab.marking.workbook_schema` defines the columns that the next run reads back.
"""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from openpyxl import Workbook

from regression_lab import limits
from regression_lab.collect.students import format_label
from regression_lab.collect.written_answers import UNASSIGNED_TEXT_HEADING, get_questions
from regression_lab.course.marking_notes import get_marking_notes
from regression_lab.marking import workbook_schema as schema
from regression_lab.marking.file_overrides import NO_OVERRIDE
from regression_lab.marking.models import GradingReport
from regression_lab.marking.next_state import create_next_state
from regression_lab.marking.owners import AbsentStudent
from regression_lab.marking.results import SubmissionResult
from regression_lab.marking.state import WorkbookState, WrittenGrade, encode_state
from regression_lab.marking.totals import LabTotal, MarkedAnswer
from regression_lab.marking.workbook_schema import PointsKind
from regression_lab.report.feedback_page import get_page_path
from regression_lab.report.messages import describe_notes
from regression_lab.report.similarity import rank_by_similarity
from regression_lab.report.worksheets import (
    CellValue,
    Column,
    Hyperlink,
    add_worksheet,
    create_list_validation,
    create_number_validation,
)

FILE_NAME = "marks.xlsx"
EMPTY_POINTS_ROW_COUNT = 200  # styled and validated in advance
MAX_POINTS = 1000

_ABSENT_STATUS = "not in this run"

_POINTS_SHEET_TITLES = {
    PointsKind.ADJUSTMENT: [
        "Adjustments: points to add or subtract.",
        "Enter a name or an id from the other sheets, and the points: 1 adds, -1 subtracts. "
        "The student sees the reason. The lab is required only if the student submitted several.",
    ],
    PointsKind.MANUAL_TOTAL: [
        "Manual totals: for work that you marked yourself, such as on paper.",
        "Enter a name or an id from the other sheets or the roster, and the total out of the "
        "lab's maximum. It replaces the code score and the written marks. Adjustments still "
        "apply. The student sees the reason.",
    ],
}

_STUDENT = Column("student", width=18)
_ID = Column("id", width=10)
_LAB = Column("lab", width=24)
_ANSWER = Column("answer", width=56)
_MARK = Column("mark", width=8, is_numeric=True)
_COMMENT = Column("comment", width=28)
_PAGE = Column("page", width=8)
_NOTE = Column("note", width=30)

type _Row = Sequence[CellValue]


def build_workbook(report: GradingReport, written_grades: Iterable[WrittenGrade]) -> bytes:
    """Return the content of marks.xlsx, with every edit from the earlier workbooks.

    `written_grades` are the grades in this run's gradebooks, which the workbook records.
    """
    workbook = Workbook()
    workbook.remove(workbook.worksheets[0])
    for lab_name, totals in report.totals_by_lab.items():
        for question_number in get_questions(lab_name):
            _add_question_sheet(workbook, lab_name, question_number, totals)
    _add_files_sheet(workbook, report)
    for kind in PointsKind:
        _add_points_sheet(workbook, kind, report)
    if report.unused_or_cleared_marks:
        _add_earlier_marks_sheet(workbook, report)
    _add_state_sheet(workbook, create_next_state(report, written_grades))
    buffer = io.BytesIO()
    workbook.save(buffer)
    return buffer.getvalue()


def _add_question_sheet(
    workbook: Workbook, lab_name: str, question_number: int, totals: Sequence[LabTotal]
) -> None:
    titles = [
        f"Question {question_number} of {lab_name}. {get_questions(lab_name)[question_number]}",
        f"Marking notes: {get_marking_notes(lab_name, question_number) or 'none.'}\n"
        f"Enter 0 to {schema.MAX_MARK}, in steps of 0.5. Students see their mark and comment.",
    ]
    mark_validation = create_list_validation([f"{mark:g}" for mark in schema.VALID_MARKS])
    columns = [
        _STUDENT,
        _ID,
        _ANSWER,
        replace(_MARK, is_editable=True, validation=mark_validation),
        replace(_COMMENT, is_editable=True),
        _PAGE,
        _NOTE,
    ]
    rows = [
        _create_answer_row(total, total.answers[question_number])
        for total in _sort_by_answer(totals, question_number)
    ]
    sheet_name = schema.get_question_sheet_name(lab_name, question_number)
    add_worksheet(workbook, sheet_name, titles, columns, rows)


def _sort_by_answer(totals: Sequence[LabTotal], question_number: int) -> list[LabTotal]:
    """Return `totals` with similar answers to `question_number` adjacent, and empty ones last."""
    ranks = rank_by_similarity([total.answers[question_number].text for total in totals])

    def get_sort_key(total: LabTotal) -> tuple[bool, int, str]:
        text = total.answers[question_number].text
        return not text, ranks[text], text

    return sorted(totals, key=get_sort_key)


def _create_answer_row(total: LabTotal, answer: MarkedAnswer) -> _Row:
    notes = _generate_answer_notes(answer, total.notebook.written.unassigned_text)
    return (
        total.student.name,
        total.student.id,
        answer.text,
        answer.mark,
        answer.comment,
        Hyperlink(get_page_path(total.result)),
        "\n".join(notes)[: limits.MAX_ANSWER_CHARACTERS],
    )


def _generate_answer_notes(answer: MarkedAnswer, unassigned_text: str) -> Iterator[str]:
    if answer.earlier_marks:
        marks = ", ".join(f"{mark:g}" for mark in answer.earlier_marks.values())
        yield f"The answer has changed since it was given {marks}."
    elif answer.was_answered and not answer.text:
        yield "The file that counted in an earlier round had an answer."
    if not answer.text:
        yield "No answer."
    for source in answer.other_sources:
        if source.is_graded:
            text = source.answers[answer.key.question.question_number]
            yield f"The answer in file {source.number}, which does not count: {text}"
        else:
            yield f"Also read {source.submission.file.path}, which may contain an answer."
    is_already_shown = UNASSIGNED_TEXT_HEADING in answer.text
    if unassigned_text and not is_already_shown:
        yield f"Other text in the notebook: {unassigned_text}"


def _add_files_sheet(workbook: Workbook, report: GradingReport) -> None:
    titles = [
        "File overrides: the student of each file, and which file counts.",
        "To reassign a file, enter a name under student or an id under id. To merge two files, "
        "enter the same student for both. Under counts, enter yes to select a file or no to "
        "exclude it. Leave the other rows empty.",
    ]
    columns = [
        Column("file", width=40),
        Column("given to", width=20),
        _LAB,
        Column("status", width=14),
        replace(_STUDENT, is_editable=True),
        replace(_ID, is_editable=True),
        Column("counts", 9, is_editable=True, validation=create_list_validation(["yes", "no"])),
        _PAGE,
        _NOTE,
        Column("checksum", width=14),
    ]
    rows = [
        [cells.get(column.heading) for column in columns] for cells in _generate_file_cells(report)
    ]
    add_worksheet(workbook, schema.FILES_SHEET, titles, columns, rows)


def _generate_file_cells(report: GradingReport) -> Iterator[dict[str, CellValue]]:
    """Yield the cells of each row of the `files` sheet, by heading."""
    overrides = report.plan.edits.file_overrides
    for result in report.submission_results:
        override = overrides.by_submission.get(result.submission, NO_OVERRIDE)
        yield {
            "file": str(result.submission.file.path),
            "given to": result.student.label,
            "lab": result.lab_name,
            "status": _describe_file_status(result),
            "page": Hyperlink(get_page_path(result)),
            "note": "; ".join(describe_notes(result)),
            "checksum": result.submission.checksum,
            **schema.get_override_cells(override),
        }
    for tracked in overrides.tracked_without_file:
        row = tracked.row
        yield {
            "file": row.path,
            "given to": row.owner_label,
            "status": _ABSENT_STATUS,
            "checksum": row.checksum,
            **schema.get_override_cells(tracked.override),
        }
    # The next run rejects an adjustment for an absent student unless this sheet has their label.
    for key in dict.fromkeys(entry.key for entry in report.plan.edits.manual_points.entries):
        if isinstance(key.owner, AbsentStudent):
            label = format_label(key.owner.name, key.owner.id)
            yield {"given to": label, "lab": key.lab_name, "status": _ABSENT_STATUS}


def _describe_file_status(result: SubmissionResult) -> str:
    if not result.is_graded:
        return result.status.value
    return schema.COUNTED_STATUS if result.is_counted else "does not count"


def _add_points_sheet(workbook: Workbook, kind: PointsKind, report: GradingReport) -> None:
    sheet = schema.POINTS_SHEETS[kind]
    validation = create_number_validation(MAX_POINTS)
    columns = [
        replace(_STUDENT, is_editable=True),
        replace(_ID, is_editable=True),
        replace(_LAB, is_editable=True),
        Column(sheet.points_heading, 14, is_numeric=True, is_editable=True, validation=validation),
        Column("reason", width=50, is_editable=True),
    ]
    rows: list[_Row] = [
        (entry.key.owner.name, entry.key.owner.id, entry.key.lab_name, entry.points, entry.reason)
        for entry in report.plan.edits.manual_points.entries
        if entry.key.kind is kind
    ]
    rows += [[None] * len(columns)] * EMPTY_POINTS_ROW_COUNT
    add_worksheet(workbook, sheet.name, _POINTS_SHEET_TITLES[kind], columns, rows)


def _add_state_sheet(workbook: Workbook, state: WorkbookState) -> None:
    sheet = workbook.create_sheet(schema.STATE_SHEET)
    sheet.sheet_state = "hidden"
    for row_number, chunk in enumerate(encode_state(state), 1):
        sheet.cell(row_number, 1, chunk).data_type = "s"  # a chunk may start with "="


def _add_earlier_marks_sheet(workbook: Workbook, report: GradingReport) -> None:
    titles = [
        "Marks that are in no total.",
        "Each belongs to an answer that has changed, or whose file does not count in this run. "
        "It applies again if that answer is resubmitted.",
    ]
    question_column = Column("question", width=14, is_numeric=True)
    columns = [_LAB, question_column, _STUDENT, _ID, _ANSWER, _MARK, _COMMENT]
    rows: list[_Row] = []
    for key, manual_mark in report.unused_or_cleared_marks.items():
        question = key.question
        rows.append(
            (
                question.lab_name,
                question.question_number,
                question.owner.name,
                question.owner.id,
                manual_mark.answer,
                manual_mark.mark.value,
                manual_mark.comment.value,
            )
        )
    add_worksheet(workbook, schema.EARLIER_MARKS_SHEET, titles, columns, rows)
