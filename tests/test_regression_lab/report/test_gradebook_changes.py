"""The decision on one student's row, given the export's cell and the grades of earlier rounds."""

from dataclasses import replace
from decimal import Decimal

import pytest

from regression_lab.marking.state import WrittenGrade
from regression_lab.platforms.grade_cells import GradeCell
from regression_lab.report.gradebook_changes import CellHistory, RowDecision, decide_row
from support.notebooks import LAB_01

HEADING = "Lab 1 (501)"
# The earlier rounds wrote their grades at the times 1, 2 and so on.
OLDER_EXPORT = {"export_time": 0, "is_known_export": False}
COPIED_EXPORT = {"export_time": 9, "is_known_export": True}
NEWER_EXPORT = {"export_time": 9, "is_known_export": False}
NO_EXPORT = {"export_time": None, "is_known_export": False}


def create_history(cell_text, earlier_grades, export, column=HEADING, decimal_places=2, **fields):
    values = frozenset([Decimal(cell_text)] if cell_text[:1].isdigit() else [])
    written_grades = [
        WrittenGrade(LAB_01, "7", column, grade, written_at)
        for written_at, grade in enumerate(earlier_grades, start=1)
    ]
    return CellHistory(
        cell=GradeCell(cell_text, values, decimal_places),
        heading=HEADING,
        written_grades=written_grades,
        **{"is_incomplete": False, **export, **fields},
    )


def decide(grade, history, is_replaced=False, is_resent=False):
    return decide_row(grade, history, is_replaced=is_replaced, is_resent=is_resent)


@pytest.mark.parametrize(
    ("grade", "cell_text", "earlier_grades", "export", "expected_decision"),
    [
        (7, "", [], NEWER_EXPORT, RowDecision.WRITE),
        (0, "", [], NEWER_EXPORT, RowDecision.WRITE),
        (7, "7.00", [], NEWER_EXPORT, RowDecision.UNCHANGED),
        (7.125, "7.13", [7.125], NEWER_EXPORT, RowDecision.UNCHANGED),
        (7, "EX", [7], NEWER_EXPORT, RowDecision.MANUALLY_SET),
        (7, "12", [7], NEWER_EXPORT, RowDecision.MANUALLY_SET),
        (7, "0", [], NEWER_EXPORT, RowDecision.MANUALLY_SET),
        (8, "7.01", [7], NEWER_EXPORT, RowDecision.MANUALLY_SET),
        (8, "7.00", [7], NEWER_EXPORT, RowDecision.WRITE),
        (8, "", [7], OLDER_EXPORT, RowDecision.WRITE),
        (7, "", [7], OLDER_EXPORT, RowDecision.ALREADY_WRITTEN),
        (7, "", [7], COPIED_EXPORT, RowDecision.ALREADY_WRITTEN),
        (7, "", [7], NO_EXPORT, RowDecision.ALREADY_WRITTEN),
        (7, "", [7], NEWER_EXPORT, RowDecision.WRITE),
        (9, "7", [7, 9], COPIED_EXPORT, RowDecision.ALREADY_WRITTEN),
        # The grade returns to a value that the export shows, after another value was written.
        (7, "7", [7, 9], COPIED_EXPORT, RowDecision.WRITE),
        (7, "7", [7, 9], NEWER_EXPORT, RowDecision.RECORD_ONLY),
        (8, "8", [9], OLDER_EXPORT, RowDecision.WRITE),
        (8, "8", [9], COPIED_EXPORT, RowDecision.UNCHANGED),
    ],
)
def test_row_decision(grade, cell_text, earlier_grades, export, expected_decision):
    assert decide(grade, create_history(cell_text, earlier_grades, export)) is expected_decision


def test_resend_never_overwrites_manually_set_cell():
    empty_cell, manually_set_cell = (create_history(text, [7], OLDER_EXPORT) for text in ("", "EX"))
    assert decide(7, empty_cell, is_resent=True) is RowDecision.WRITE
    assert decide(7, manually_set_cell, is_resent=True) is RowDecision.MANUALLY_SET
    assert decide(7, empty_cell, is_replaced=True) is RowDecision.WRITE
    assert decide(7, manually_set_cell, is_replaced=True) is RowDecision.REPLACE


def test_incomplete_history_adopts_only_matching_cell():
    history = create_history("7", [], NEWER_EXPORT, is_incomplete=True)
    assert decide(7, history) is RowDecision.RECORD_ONLY
    assert decide(8, history) is RowDecision.MANUALLY_SET


def test_grade_written_for_another_column_is_recognised_but_not_skipped():
    assert decide(8, create_history("7", [7], OLDER_EXPORT, column=LAB_01)) is RowDecision.WRITE
    assert decide(7, create_history("", [7], OLDER_EXPORT, column=LAB_01)) is RowDecision.WRITE


def test_change_below_precision_of_export_is_written():
    history = create_history("8", [7.5], NEWER_EXPORT, decimal_places=0)
    assert decide(7.5, history) is RowDecision.UNCHANGED
    assert decide(8, history) is RowDecision.WRITE


def test_total_equal_to_earlier_code_score_is_written():
    code_score = WrittenGrade(LAB_01, "7", HEADING, 7, written_at=1, is_total=False)
    history = replace(create_history("", [], NO_EXPORT), written_grades=[code_score])
    assert decide(7, history) is RowDecision.WRITE
