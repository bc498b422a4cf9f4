"""The contents of summary.html and of the terminal output, over successive rounds."""

import html
import re

import pytest

from regression_lab.collect.written_answers import get_questions
from regression_lab.report.identical_answers import is_long_answer
from regression_lab.report.round_changes import NO_CHANGES_TEXT
from regression_lab.report.terminal import format_report
from support.cached_grader import CachedGrader, copy_workbook
from support.notebooks import LAB_01, create_submission, insert_markdown_cell, load_starter

ANSWERS = ["Grows.", "Bigger.", "No."]
LONG_ANSWER = (
    "The plant grows by about 1.17 cm each day, and the line puts its height on the first morning "
    "at roughly 1.24 cm."
)
CORRECT_NOTEBOOK = create_submission(written_answers=ANSWERS)
WRONG_NOTEBOOK = create_submission(written_answers=ANSWERS, mean="return 0")
CLASS_FILES = {"ana": CORRECT_NOTEBOOK, "ben": WRONG_NOTEBOOK}


@pytest.fixture
def grader(tmp_path):
    return CachedGrader(tmp_path)


@pytest.fixture
def final_report(grader):
    """The second round of `CLASS_FILES`, in which ana has 13 and ben has 12."""
    workbook = copy_workbook(grader.grade_round(CLASS_FILES)).fill_missing_marks()
    return grader.grade_round(CLASS_FILES, workbook)


def read_page_text(report):
    """Return the text of the summary.html of `report`, on one line."""
    path = report.plan.options.output_directory / "summary.html"
    body_html = path.read_text(encoding="utf-8").partition("<body>")[2]
    text = html.unescape(re.sub(r"<[^>]+>", "", body_html))
    return " ".join(text.replace("→", "->").split())


def assert_both_outputs_contain(report, *expected_texts):
    for output_text in (read_page_text(report), format_report(report)):
        for expected_text in expected_texts:
            assert expected_text in output_text


def get_section(report, title):
    """Return the items that the terminal output for `report` lists under `title`, or ""."""
    match = re.search(rf"^{title}.*\n((?:  .*\n)*)", format_report(report), re.MULTILINE)
    return match[1] if match else ""


def test_repeated_round_reports_no_changes(grader, final_report):
    assert_both_outputs_contain(final_report, "Now final (2): ana has 13; ben has 12")
    report = grader.grade_round(CLASS_FILES, copy_workbook(final_report))
    assert_both_outputs_contain(report, NO_CHANGES_TEXT)


def test_changes_precede_action_items_and_are_reported_once(grader, final_report):
    files = {"ana": WRONG_NOTEBOOK, "ben": CORRECT_NOTEBOOK, "cy": CORRECT_NOTEBOOK}
    report = grader.grade_round(files, copy_workbook(final_report))
    assert_both_outputs_contain(
        report,
        "New files (1): cy",
        "Replaced files (2): ana",
        "Changed totals (1): ben 12 -> 13",
        "Now held (1): ana had 13",
        "ana: the total is lower than before",
        "Questions 1, 2, 3: cy",
    )
    assert re.search(
        "Since the last round.*Action items.*ana 6 of 7 6 held", read_page_text(report)
    )

    next_report = grader.grade_round(files, copy_workbook(report))
    assert_both_outputs_contain(next_report, NO_CHANGES_TEXT, "ana: the total is lower than before")


def test_roster_name_does_not_make_a_held_total_a_change(grader, final_report):
    files = {"ana": WRONG_NOTEBOOK, "ben": WRONG_NOTEBOOK}
    report = grader.grade_round(files, copy_workbook(final_report))
    next_report = grader.grade_round(files, copy_workbook(report), roster=b"name,id\nAna,7\nBen,8")
    assert_both_outputs_contain(next_report, NO_CHANGES_TEXT, "Ana: the total is lower")


def test_team_members_share_one_held_item_and_have_a_row_each(grader):
    roster = (
        b"Identifier,Full name,Group,Grade,Maximum grade\n"
        b"Participant 1,Ana Li,Team Red,,13\nParticipant 2,Ben Ng,Team Red,,13"
    )
    files = {"Team Red_12_assignsubmission_file/lab": CORRECT_NOTEBOOK}
    workbook = copy_workbook(grader.grade_round(files, roster=roster)).fill_missing_marks()
    report = grader.grade_round(files, workbook, roster=roster)
    assert "Ben Ng 7 of 7 6 13 of 13 lab.ipynb; member of Team Red" in read_page_text(report)

    files = dict.fromkeys(files, WRONG_NOTEBOOK)
    report = grader.grade_round(files, copy_workbook(report), roster=roster)
    assert_both_outputs_contain(report, "Ana Li; Ben Ng: the total is lower", "Ben Ng had 13")


def test_removed_total_is_reported_once(grader, final_report):
    files = {"ana": CORRECT_NOTEBOOK}
    report = grader.grade_round(files, copy_workbook(final_report))
    assert_both_outputs_contain(report, "No longer graded (1): ben had 12")
    assert_both_outputs_contain(grader.grade_round(files, copy_workbook(report)), NO_CHANGES_TEXT)


def test_many_final_totals_are_counted_instead_of_named(grader):
    files = {f"student{letter}": CORRECT_NOTEBOOK for letter in "abcdefg"}
    first_report = grader.grade_round(files)
    assert "Since the last round" not in read_page_text(first_report)
    report = grader.grade_round(files, copy_workbook(first_report).fill_missing_marks())
    assert get_section(report, "Since the last round") == "  Now final: 7 of 7 totals\n"


def test_lapsed_override_is_reported_as_a_change(grader, final_report):
    workbook = copy_workbook(final_report).set_cells("files", "ben.ipynb", counts="no")
    report = grader.grade_round(CLASS_FILES | {"ben": CORRECT_NOTEBOOK}, workbook)
    assert_both_outputs_contain(report, "has lapsed")
    assert "ben.ipynb" not in get_section(report, "Marks that are in no total")


@pytest.mark.parametrize(("file_name", "counts"), [("first", "no"), ("second", "yes")])
def test_override_does_not_hide_a_resubmission(grader, file_name, counts):
    files = {"ana_LATE_7_1_first": WRONG_NOTEBOOK, "ana_LATE_7_2_second": CORRECT_NOTEBOOK}
    workbook = copy_workbook(grader.grade_round(files)).fill_missing_marks()
    report = grader.grade_round(
        files, workbook.set_cells("files", f"{file_name}.ipynb", counts=counts)
    )
    assert get_section(report, "Graded, but not counted") == ""

    files["ana_LATE_7_3_third"] = create_submission(written_answers=ANSWERS, mean="return 1")
    section = get_section(grader.grade_round(files, copy_workbook(report)), "Graded, but not")
    assert "third" in section and "first" not in section


def test_held_total_is_in_one_action_section(grader):
    files = {"ana_LATE_7_1_lab": CORRECT_NOTEBOOK}
    workbook = copy_workbook(grader.grade_round(files)).fill_missing_marks()
    report = grader.grade_round(files | {"ana_LATE_7_2_answers.pdf": b"%PDF"}, workbook)
    action_text = format_report(report).partition("Held totals")[2]
    (line,) = [line for line in action_text.splitlines() if "ana" in line]
    assert "may contain work" in line and "not a notebook" in line


def test_answer_in_an_ignored_markdown_cell_is_an_action_item(grader):
    notebook = insert_markdown_cell(
        "```python\ndef mean(values):\n    return 1\n```", load_starter()
    )
    report = grader.grade_round({"ana": notebook})
    assert get_section(report, "Code in Markdown") == "  mean: ana in ana.ipynb\n"


def test_manual_total_without_a_file_is_listed(grader):
    roster = b"name,id\nAna,7\nDi,8"
    files = {"ana": CORRECT_NOTEBOOK}
    workbook = copy_workbook(grader.grade_round(files, roster=roster))
    workbook.set_cells("manual totals", None, student="Di", total=5, reason="on paper")
    report = grader.grade_round(files, workbook, roster=roster)
    assert_both_outputs_contain(report, "Di has 5")
    assert "Di 5 of 13 manual total: on paper" in read_page_text(report)
    next_report = grader.grade_round(files, copy_workbook(report), roster=roster)
    assert_both_outputs_contain(next_report, NO_CHANGES_TEXT)


def test_identical_long_answers_are_listed_with_unambiguous_labels(grader):
    respaced_answer = LONG_ANSWER.upper().replace(" ", "  ").replace(",", ",\n")
    files = {
        "coleabe_1_1_lab": create_submission(LAB_01, [LONG_ANSWER, "No."], "Abe Cole"),
        "liana_2_2_lab": create_submission(LAB_01, [respaced_answer, "No."], "Dev Park"),
        "liana_3_3_lab": create_submission(LAB_01, [LONG_ANSWER, "No."]),
        "ngzed_4_4_lab": create_submission(LAB_01, [f"{LONG_ANSWER} Or so.", "No."]),
    }
    report = grader.grade_round(files)
    expected_item = 'Question 1: coleabe (Abe Cole); liana (typed "Dev Park", 2); liana (3)'
    assert_both_outputs_contain(report, expected_item)
    assert get_section(report, "Identical written answers") == f"  {expected_item}\n"


def test_quoted_course_text_is_not_a_long_answer():
    quotation = "\n".join(f"> {text.upper()}" for text in get_questions(LAB_01).values())
    assert not is_long_answer(LAB_01, f"{quotation}\nI do not know.")
    assert is_long_answer(LAB_01, f"{quotation}\n{LONG_ANSWER}")


def test_written_questions_are_summarised_once_marked(grader):
    files = CLASS_FILES | {"cy": create_submission()}
    first_report = grader.grade_round(files)
    assert "Written questions" not in read_page_text(first_report)

    workbook = copy_workbook(first_report)
    for row in workbook.get_rows("Q2"):
        if row["mark"].value is None:
            row["mark"].value = 2 if row["student"].value == "ana" else 1
    page_text = read_page_text(grader.grade_round(files, workbook))
    questions_text = page_text.partition("Written questions")[2].partition("Pass rates")[0]
    assert questions_text.count(" of 2 ") == 1
    assert questions_text.endswith(" 1 of 2 Mark 0: cy Mark 1: ben ")
