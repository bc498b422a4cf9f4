"""The CSV files to import into a learning platform."""

import pytest

from regression_lab.marking.holds import UnmarkedAnswers
from regression_lab.marking.models import NoSubmission
from regression_lab.report.gradebook_messages import (
    describe_gradebook,
    describe_gradebook_omission,
    describe_gradebook_warning,
)
from regression_lab.report.gradebooks import (
    AboveMaximum,
    AlreadyWrittenGrades,
    ManuallySetGrade,
    NameMismatch,
    NotAssigned,
    NotOnRoster,
    Omission,
    PossiblePassFailColumn,
    ScaledGrades,
    UnknownMaximum,
    UnusableModifiedDates,
    build_gradebooks,
    format_gradebook,
)
from support.cached_grader import CachedGrader, copy_workbook
from support.exports import (
    create_blackboard_export,
    create_brightspace_export,
    create_canvas_export,
    create_moodle_worksheet,
)
from support.files import encode_csv, read_csv_rows, write_files
from support.grading import grade_files, grade_paths
from support.notebooks import LAB_01, LAB_02, create_submission

GRADEBOOK_FILE_NAME = f"gradebook-{LAB_01}.csv"
NOTEBOOK = create_submission()  # earns 7 of 13, and has no written answer to mark
CANVAS_FILES = {"liana_11_1_a": NOTEBOOK, "ngben_LATE_12_2_a": NOTEBOOK}


@pytest.fixture
def grader(tmp_path):
    return CachedGrader(tmp_path)


def build_gradebook(report):
    (gradebook,) = build_gradebooks(report)
    return gradebook


def format_lines(report):
    return format_gradebook(build_gradebook(report)).splitlines()


def add_adjustment(report, student_name, points):
    """Return a copy of the workbook of `report`, with an adjustment for `student_name`."""
    cells = {"student": student_name, "points": points, "reason": "appeal"}
    return copy_workbook(report).set_cells("adjustments", None, **cells)


def test_flags_select_column_and_replace_manually_set_grade(tmp_path):
    roster_rows = [
        ["Student", "ID", "Section", "Homework (501)", "Essay (502)"],
        ["  Points Possible", "", "", "10", "5"],
        ["=Ana", "7", "A", "3", "4"],
    ]
    write_files(tmp_path, {"export.csv": encode_csv(roster_rows)})
    flags = "--roster", tmp_path / "export.csv", "--column", "homework", "--replace", "7"
    output = grade_files(tmp_path, {"ana_LATE_7_1_a": NOTEBOOK}, *flags)
    assert read_csv_rows(output.directory / GRADEBOOK_FILE_NAME) == [
        {"Student": "'=Ana", "ID": "7", "Section": "A", "Homework (501)": "5.38"}
    ]
    for expected_text in ["is out of 10", "Ana had 3", 'the column "Homework (501)"']:
        assert expected_text in output.stdout


@pytest.mark.parametrize(
    ("max_points", "has_workbook", "expected_grade", "expected_warning_types"),
    [
        ("1,000.00", True, 538.46, [ScaledGrades]),
        ("13", True, 7, []),
        ("7", True, 3.77, [ScaledGrades]),
        ("7", False, 7, []),
        ("", True, 7, [UnknownMaximum]),
    ],
)
def test_grades_are_scaled_to_column_maximum(
    grader, max_points, has_workbook, expected_grade, expected_warning_types
):
    workbooks = [copy_workbook(grader.grade_round(CANVAS_FILES))] if has_workbook else []
    export = create_canvas_export(max_points=max_points)
    gradebook = build_gradebook(grader.grade_round(CANVAS_FILES, *workbooks, roster=export))
    assert gradebook.rows[1:] == (["Ana Li", "11", "A", expected_grade],)
    assert list(map(type, gradebook.warnings)) == expected_warning_types


@pytest.mark.parametrize("export", [create_canvas_export(["", ""]), None], ids=["stale", "none"])
def test_appeal_changes_one_cell_and_repeat_imports_nothing(grader, export):
    first_report = grader.grade_round(CANVAS_FILES, roster=export)
    assert build_gradebook(first_report).student_count == 2

    workbook = add_adjustment(first_report, "liana", 1)
    appeal_report = grader.grade_round(CANVAS_FILES, workbook, roster=export)
    gradebook = build_gradebook(appeal_report)
    assert [(row[1], row[3]) for row in gradebook.rows[1:]] == [("11", 8)]
    assert gradebook.warnings == (AlreadyWrittenGrades(gradebook.file_name, 1),)
    assert "--resend" in describe_gradebook_warning(gradebook.warnings[0])

    repeat_report = grader.grade_round(CANVAS_FILES, copy_workbook(appeal_report), roster=export)
    assert not (repeat_report.plan.options.output_directory / gradebook.file_name).exists()
    assert "nothing to import" in describe_gradebook(build_gradebook(repeat_report))


def test_manually_set_cells_are_held(grader):
    first_report = grader.grade_round(CANVAS_FILES, roster=create_canvas_export(["", ""]))
    export = create_canvas_export(["EX", "6.30"])
    gradebook = build_gradebook(
        grader.grade_round(CANVAS_FILES, copy_workbook(first_report), roster=export)
    )
    assert gradebook.rows == gradebook.written_grades == ()
    assert [omission.reason for omission in gradebook.omissions] == [
        ManuallySetGrade("EX", 7, "11", may_be_late_penalty=False),
        ManuallySetGrade("6.30", 7, "12", may_be_late_penalty=True),
    ]
    description = describe_gradebook_omission(gradebook.omissions[0].reason)
    assert "'EX'" in description and "--replace 11" in description


def test_canvas_cells_that_may_reject_points_are_reported(grader):
    export = create_canvas_export(["", "N/A", "13.00", "0.00"])
    gradebook = build_gradebook(grader.grade_round(CANVAS_FILES, roster=export))
    assert Omission("Ben Ng", "12", NotAssigned()) in gradebook.omissions
    assert gradebook.warnings == (PossiblePassFailColumn("Lab 1 (501)"),)


@pytest.mark.parametrize(
    ("export", "expected_lines", "accepts_extra_credit"),
    [
        (create_canvas_export(), ["Student,ID,Section,Lab 1 (501)", "Ana Li,11,A,7"], True),
        (
            create_moodle_worksheet(),
            ["Identifier,Grade,Last modified (grade)", "Participant 11,7,-"],
            False,
        ),
        (
            create_moodle_worksheet(is_translated=True),
            ["ID,Bewertung,Zuletzt geändert (Bewertung)", "Teilnehmer/in11,7,-"],
            False,
        ),
        (
            create_blackboard_export(),
            ['"Username","Lab 1 [Total Pts: 13 Score] |409581"', '"u11","7"'],
            False,
        ),
        (
            create_brightspace_export(),
            [
                "OrgDefinedId,Lab 1 Points Grade <Numeric MaxPoints:13>,End-of-Line Indicator",
                "#11,7,#",
            ],
            False,
        ),
    ],
    ids=["canvas", "moodle", "translated-moodle", "blackboard", "brightspace"],
)
def test_file_has_only_required_columns_and_accepted_grades(
    grader, export, expected_lines, accepts_extra_credit
):
    files = {"Ana Li": NOTEBOOK}
    report = grader.grade_round(files, roster=export)
    assert format_lines(report) == expected_lines

    workbook = add_adjustment(report, "Ana Li", 7)
    gradebook = build_gradebook(grader.grade_round(files, workbook, roster=export))
    expected_reasons = [] if accepts_extra_credit else [AboveMaximum(14, 13)]
    assert [omission.reason for omission in gradebook.omissions] == expected_reasons
    assert bool(gradebook.rows) == accepts_extra_credit


@pytest.mark.parametrize(
    ("date", "is_usable"),
    [
        ("Monday, 4 January 2027, 9:05 AM", True),
        ("Montag, 4. Januar 2027, 09:05", False),
        ("-", False),
    ],
)
def test_moodle_date_that_importer_cannot_parse_is_reported(grader, date, is_usable):
    report = grader.grade_round({"Ana Li": NOTEBOOK}, roster=create_moodle_worksheet(date=date))
    assert build_gradebook(report).warnings == (() if is_usable else (UnusableModifiedDates(1),))


def test_team_grade_goes_to_members_and_never_to_participant_with_group_id(grader):
    files = {"Team Red_12_assignsubmission_file/a": NOTEBOOK}
    worksheet = create_moodle_worksheet([""] * 3, groups=["Team Red", "Team Blue", "Team Red"])
    report = grader.grade_round(files, roster=worksheet)
    assert format_lines(report)[1:] == ["Participant 11,7,-", "Participant 13,7,-"]

    report = grader.grade_round(files, roster=create_moodle_worksheet([""] * 3))
    gradebook = build_gradebook(report)
    assert gradebook.rows == ()
    assert gradebook.omissions[-1].reason == NameMismatch(report.plan.roster.entries[1])


def test_ambiguous_lab_has_no_gradebook_without_lab_flag(tmp_path):
    files = {"ana_1_1_a": create_submission(), "ben_2_2_a": create_submission(LAB_02)}
    output = grade_files(tmp_path, files)
    assert not list(output.directory.glob("canvas*")) and "--lab" in output.stdout

    output = grade_paths([tmp_path / "class"], tmp_path / "explicit", "--lab", 2)
    assert [path.name for path in output.directory.glob("canvas*")] == [f"canvas-{LAB_02}.csv"]


def test_unmarked_answers_hold_grade_only_if_workbook_is_given(grader):
    roster = b"name,id\nAna,7\nBen,8"
    files = {"Ana": create_submission(written_answers=["Grows."]), "Cy": create_submission()}
    no_submission_omission = Omission("Ben", "8", NoSubmission(candidate_path=None))
    not_on_roster_omission = Omission("Cy", "", NotOnRoster(candidates=frozenset()))

    report = grader.grade_round(files, roster=roster)
    (gradebook,) = build_gradebooks(report)
    assert gradebook.rows == (["name", "id", LAB_01], ["Ana", "7", 7])
    assert gradebook.omissions == (no_submission_omission, not_on_roster_omission)

    report = grader.grade_round(files, copy_workbook(report), roster=roster)
    (gradebook,) = build_gradebooks(report)
    unmarked_omission = Omission("Ana", "7", UnmarkedAnswers((1,), has_changed_answer=False))
    assert gradebook.rows == ()
    assert gradebook.omissions == (
        no_submission_omission,
        unmarked_omission,
        not_on_roster_omission,
    )


def test_first_totals_include_grades_that_equal_their_code_scores(grader):
    files = CANVAS_FILES | {"wucy_13_3_lab.ipynb": create_submission(written_answers=["Grows."])}
    workbook = copy_workbook(grader.grade_round(files)).fill_missing_marks()
    gradebook = build_gradebook(grader.grade_round(files, workbook))
    assert {row[1]: row[3] for row in gradebook.rows[1:]} == {"11": 7, "12": 7, "13": 9}
