"""Which of a student's submissions are graded, and which one counts."""

import pytest

from helpers.checks.labs import LAB_NAMES
from regression_lab.collect.errors import UngradableKind
from regression_lab.marking.holds import UnmarkedAnswers
from regression_lab.marking.results import (
    Exclusion,
    LateUpload,
    SelectedFromSeveral,
    SubmissionStatus,
    Superseded,
    WrongLab,
)
from support.files import read_csv_rows
from support.grading import grade_files
from support.notebooks import LAB_01, LAB_02, create_submission, load_solution, load_starter
from support.plans import create_grading_report


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    files = {
        "ana_LATE_1_1_best": create_submission(),
        "ana_LATE_1_2_wrong": create_submission(written_answers=["Grows."], mean="return 0"),
        "ana_LATE_1_3_solution": load_solution(),
        "ana_LATE_1_4_starter": load_starter(),
        "ana_LATE_1_5_other": create_submission(LAB_02),
        "ana_LATE_1_6_report.pdf": b"%PDF",
    }
    return create_grading_report(tmp_path_factory.mktemp("selection"), files, lab_name="01")


def test_highest_score_counts_and_other_files_have_reasons(report):
    *notebook_results, pdf_result = report.student_results[0].submission_results
    assert [result.exclusion_reason for result in notebook_results] == [
        None,
        Superseded(selected_number=1, submission_count=3, is_solution_copy=False),
        Superseded(selected_number=1, submission_count=3, is_solution_copy=True),
        Exclusion.NOT_STARTED,
        WrongLab(LAB_02, required_lab_name=LAB_01),
    ]
    assert notebook_results[0].notes == (LateUpload(), SelectedFromSeveral(1, 3))
    assert pdf_result.exclusion_reason.kind is UngradableKind.OTHER_FILE_TYPE
    assert pdf_result.status is SubmissionStatus.NOT_GRADED


def test_other_work_prevents_automatic_zeros(report):
    (total,) = report.student_results[0].totals
    source_numbers = [
        [source.number for source in answer.other_sources] for answer in total.answers.values()
    ]
    assert source_numbers == [[2, 6], [6], [6]]  # the notebook with an answer, and the PDF
    assert total.hold_reasons == (UnmarkedAnswers((1, 2, 3), has_changed_answer=False),)


def test_solution_submitted_with_skipped_starter_does_not_count(tmp_path):
    files = {
        "ana_LATE_1_1_starter": load_starter(),
        "ana_LATE_1_2_solution": load_solution(),
        "ana_LATE_1_3_work.pdf": b"%PDF",
    }
    starter_result, solution_result, _ = create_grading_report(tmp_path, files).submission_results
    assert starter_result.exclusion_reason is Exclusion.NOT_STARTED
    assert solution_result.exclusion_reason is Exclusion.SOLUTION_COPY


def test_starter_scores_zero_only_if_student_submitted_no_work(tmp_path):
    files = {"cy": load_starter(LAB_02)}
    for student_name in ("ana", "ben"):
        files |= {
            f"{student_name}/my-labs/{lab_name}": load_starter(lab_name) for lab_name in LAB_NAMES
        }
    files[f"ana/my-labs/{LAB_01}"] = create_submission()

    output = grade_files(tmp_path, files)
    total_rows = read_csv_rows(output.directory / "totals.csv")
    code_scores = [(row["student"], row["lab"], row["code"]) for row in total_rows if row["code"]]
    assert code_scores == [("ana", LAB_01, "7"), ("ben", LAB_01, "0"), ("cy", LAB_02, "0")]
    unstarted_scores = [row["score"] for row in output.grade_rows if row["status"] == "not started"]
    assert unstarted_scores == [""] * (2 * len(LAB_NAMES) - 2)
