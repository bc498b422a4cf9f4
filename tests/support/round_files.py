"""Convert between the records of `support.marking_model` and the grader's real files."""

import json
from functools import cache

from helpers.checks.labs import get_exercises
from labcheck import DiagnosisKind, Outcome, Verdict
from labcheck.models import Diagnosis, ExecutionRecord
from regression_lab.marking.autograde import AutogradeResult
from support.files import create_zip
from support.marking_model import POINTS_KINDS, QUESTION_NUMBERS, Cell, CellKind, FileKind
from support.notebooks import LAB_01, create_submission, load_starter
from support.workbooks import MarksWorkbook

RIGHT_BODY = "return 'right {exercise_name}'"
POINTS_SHEETS = {
    CellKind.ADJUSTMENT: ("adjustments", "points"),
    CellKind.MANUAL_TOTAL: ("manual totals", "total"),
}


@cache
def encode_content(content, account):
    """Return the bytes of `content`, as `account` submits it."""
    if content.kind is FileKind.DOCUMENT:
        return create_zip({"word/document.xml": f"<p>{content.serial_number}</p>".encode()})
    if content.kind is FileKind.STARTER:
        return json.dumps(load_starter()).encode()
    bodies = {
        exercise.name: RIGHT_BODY.format(exercise_name=exercise.name)
        if index < content.code_score
        else f"return {content.serial_number}"
        for index, exercise in enumerate(get_exercises(LAB_01))
    }
    bodies["mean"] += f"  # version {content.serial_number}"
    identity = (account.full_name, account.student_id) if content.has_typed_identity else ()
    return json.dumps(create_submission(LAB_01, content.answers, *identity, **bodies)).encode()


def fake_autograde_notebook(lab_name, cell_sources, **_options):
    """Replace `autograde_notebook`: an exercise is right if a cell contains its `RIGHT_BODY`."""
    source = "\n".join(cell_sources)
    verdicts = {}
    for exercise in get_exercises(lab_name):
        if RIGHT_BODY.format(exercise_name=exercise.name) in source:
            outcome, kind = Outcome.RIGHT, DiagnosisKind.RIGHT_RESULTS
        else:
            outcome, kind = Outcome.NOT_ATTEMPTED, DiagnosisKind.BLANK
        verdicts[exercise.name] = Verdict(exercise, outcome, Diagnosis(kind), ExecutionRecord())
    return AutogradeResult(verdicts, ((),) * len(cell_sources), {})


def find_account(accounts, student_id):
    """Return the account that has `student_id` as one of its ids, or None."""
    return next((item for item in accounts if str(item.platform_id) in (student_id or "")), None)


class ModelWorkbook:
    """A marks.xlsx whose cells are addressed by `Cell`."""

    def __init__(self, path, accounts, get_file):
        """`get_file` returns the `File` for a path and a checksum in the sheet `files`."""
        self.path = path
        self._accounts = accounts
        self._workbook = MarksWorkbook(path)
        self.file_rows = {
            get_file(row["file"].value, row["checksum"].value): row
            for row in self._workbook.get_rows("files")
            if row["file"].value
        }
        self.answer_rows = {}  # by (account, (question number, answer)); the counted answers only
        has_counted_file = any(row["status"].value == "counts" for row in self.file_rows.values())
        for number in QUESTION_NUMBERS if has_counted_file else ():
            self.answer_rows |= self._index_answers(f" Q{number}", number)

    def _index_answers(self, title_suffix, question_number=None):
        rows = {}
        for row in self._workbook.get_rows(title_suffix):
            if account := find_account(self._accounts, row["id"].value):
                number = question_number or row["question"].value
                rows[account, (number, row["answer"].value or "")] = row
        return rows

    def read_values(self):
        """Return the non-empty marks, comments and overrides, by `Cell`."""
        answer_rows = dict(self.answer_rows)
        if "earlier marks" in self._workbook.workbook.sheetnames:
            answer_rows |= self._index_answers("earlier marks")
        values = {}
        for key, row in answer_rows.items():
            values[Cell(CellKind.MARK, *key)] = row["mark"].value
            values[Cell(CellKind.COMMENT, *key)] = row["comment"].value
        for file, row in self.file_rows.items():
            values[Cell(CellKind.COUNTS, file.account, file)] = row["counts"].value
            values[Cell(CellKind.OWNER, file.account, file)] = row["id"].value
        return {cell: value for cell, value in values.items() if value is not None}

    def read_points(self):
        """Return (kind, account, (points, reason)) for each adjustment and manual total."""
        return [
            (kind, find_account(self._accounts, row["id"].value), value)
            for kind, (title, heading) in POINTS_SHEETS.items()
            for row in self._workbook.get_rows(title)
            if any(value := (row[heading].value, row["reason"].value))
        ]

    def save_copy(self, path, workbook_copy):
        """Write this workbook with the edits of `workbook_copy` to `path`, and return `path`."""
        if not workbook_copy.edits:
            return self.path.copy(path)
        original_values = {}
        for cell, value in workbook_copy.edits.items():
            row, new_values = self._locate_edit(cell, value, workbook_copy.original_values)
            for heading, new_value in new_values.items():
                original_values.setdefault(row[heading], row[heading].value)
                row[heading].value = new_value
        self._workbook.save(path)
        for sheet_cell, value in original_values.items():
            sheet_cell.value = value
        return path

    def _locate_edit(self, cell, value, original_values):
        """Return the row of `cell`, and the values by heading that represent `value`."""
        if cell.kind in POINTS_KINDS:
            title, heading = POINTS_SHEETS[cell.kind]
            _, reason = original_values.get(cell, (None, None))
            row = next(
                row for row in self._workbook.get_rows(title) if row["reason"].value == reason
            )
            if value is None:
                return row, dict.fromkeys(row)
            identity = {} if reason else {"id": cell.account.student_id}
            return row, {**identity, heading: value[0], "reason": value[1]}
        if cell.kind in (CellKind.MARK, CellKind.COMMENT):
            return self.answer_rows[cell.account, cell.subject], {cell.kind.name.lower(): value}
        heading = "counts" if cell.kind is CellKind.COUNTS else "id"
        return self.file_rows[cell.subject], {heading: value}
