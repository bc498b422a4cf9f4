"""Selecting the grade column of an export, and reading its maximum and its cells."""

import pytest

from regression_lab.collect.column_titles import is_lab_title
from regression_lab.collect.roster import RosterError
from support.exports import (
    create_blackboard_export,
    create_brightspace_export,
    create_canvas_export,
    create_moodle_worksheet,
    parse_roster,
)
from support.notebooks import LAB_01


def read_lab_column(directory, content, requested_column=None):
    roster = parse_roster(directory, content)
    return roster.read_grade_column(roster.select_grade_column(LAB_01, requested_column))


@pytest.mark.parametrize(
    "title",
    [
        *("Lab 1", "LAB01", "Lab #1", "lab_1", "lab01: least squares", "Lab 1 least squares"),
        *("Lab 1 - Fitting a line", "Week 2: Regression Lab 1", "Least squares by hand", LAB_01),
    ],
)
def test_title_names_lab(title):
    assert is_lab_title(title, LAB_01)


@pytest.mark.parametrize(
    "title",
    [
        *("Essay", "Lab", "1", "Quiz 1", "Lab 10", "Lab 11", "Lab 1.2", "Lab 1a", "Labs 1-3"),
        *("Lab 1 quiz 2", "Lab 1: Quiz", "Pre-lab 1", "Lab 1 (resit)", "Lab 1: Gradient descent"),
    ],
)
def test_title_does_not_name_lab(title):
    assert not is_lab_title(title, LAB_01)


def test_only_column_is_not_used_unless_named(tmp_path):
    export = create_canvas_export(heading="Essay (500)")
    with pytest.raises(RosterError, match=r"--column:\n  Essay \(500\)$"):
        read_lab_column(tmp_path, export)
    assert read_lab_column(tmp_path, export, "essay").max_score == 13
    with pytest.raises(RosterError, match="no column matches 'Current Score'"):
        read_lab_column(tmp_path, export, "Current Score")


@pytest.mark.parametrize(
    ("export", "expected_max_score"),
    [
        (create_canvas_export(max_points="1,000.00"), 1000),
        (create_canvas_export(max_points="1.000,00"), 1000),
        (create_canvas_export(max_points="1\u202f000,00"), 1000),
        (create_canvas_export(max_points="1'000.00"), 1000),
        (create_canvas_export(max_points="12,5"), 12.5),
        (create_canvas_export(["7.50"], max_points="1,000"), 1000),
        (create_canvas_export(["7,50"], max_points="1.000"), 1000),
        (create_canvas_export(["7.50"], max_points="13.000"), 13),
        (create_canvas_export(max_points=""), None),
        (create_canvas_export().replace(b"Points Possible", b"Puntos posibles"), 13),
        (create_moodle_worksheet(max_points="1,000.00"), 1000),
        (create_moodle_worksheet(max_points="1.000,00", is_translated=True), 1000),
        (create_blackboard_export(properties="Total Pts: 1 000,00 Score"), 1000),
        (create_blackboard_export(properties="Puntos totales: 20 Puntuación"), 20),
        (create_brightspace_export(properties="Numeric MaxPoints:1,000.5 Weight:5"), 1000.5),
    ],
    ids=lambda value: "export" if isinstance(value, bytes) else None,
)
def test_maximum_is_read(tmp_path, export, expected_max_score):
    assert read_lab_column(tmp_path, export).max_score == expected_max_score


@pytest.mark.parametrize(
    ("export", "expected_message"),
    [
        (create_canvas_export(max_points="1,000"), "may mean 1 or 1000"),
        (create_canvas_export(max_points="ten"), "'ten', which is not a number"),
        (create_moodle_worksheet(max_points="ten"), "'ten', which is not a number"),
        (create_blackboard_export(properties="Total Pts: ten Score"), "not a number"),
        (create_canvas_export(max_points="0.00"), "positive maximum"),
        (create_canvas_export(["complete", "", "EX"]), "such as 'complete'"),
        (create_canvas_export(["B+", "A"]), "letter grades"),
        (create_moodle_worksheet(max_points="Fail\nPass"), "grade type"),
        (create_moodle_worksheet(max_points="Nein\nJa", is_translated=True), "grade type"),
        (create_blackboard_export(properties="Total Pts: 13 Complete/Incomplete"), "grade type"),
        (create_blackboard_export(properties="Total Pts: 13 Letter"), "grade type 'Letter'"),
        (create_brightspace_export(properties="PassFail MaxPoints:13"), "grade type 'PassFail'"),
    ],
    ids=lambda value: "export" if isinstance(value, bytes) else None,
)
def test_column_without_usable_points_is_rejected(tmp_path, export, expected_message):
    with pytest.raises(RosterError, match=expected_message):
        parse_roster(tmp_path, export).select_grade_column(LAB_01, None)


def test_placeholders_are_empty_cells(tmp_path):
    export = create_blackboard_export(["Needs Grading", "-", "In Progress(7.00)", "Exempt"])
    cells = read_lab_column(tmp_path, export).cells
    assert [cell.text for cell in cells] == ["", "", "7.00", "Exempt"]


@pytest.mark.parametrize(
    ("export", "grade", "is_shown"),
    [
        (create_canvas_export(["7,50"], max_points="13,00"), 7.5, True),
        (create_canvas_export(["1,000.00"], max_points="1,000.00"), 1000, True),
        (create_canvas_export(["8"], max_points="13"), 7.5, False),
        (create_moodle_worksheet(["8"], max_points="13"), 7.5, True),
        (create_moodle_worksheet(["7"], max_points="13"), 7.5, False),
        (create_moodle_worksheet(["8", "6.5"], max_points="13"), 7.5, False),
    ],
    ids=lambda value: "export" if isinstance(value, bytes) else None,
)
def test_cell_is_compared_at_precision_of_platform(tmp_path, export, grade, is_shown):
    assert read_lab_column(tmp_path, export).cells[0].shows_grade(grade) == is_shown
