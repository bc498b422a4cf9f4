"""Combine submission results into a `StudentResult`, and those into a `GradingReport`."""

from collections.abc import Iterable, Iterator, Sequence

from regression_lab.collect.grouping import group_by
from regression_lab.collect.students import Student
from regression_lab.marking.grades import LabGrade, compute_grades
from regression_lab.marking.manual_marks import ManualMark, ManualMarks, MarkKey
from regression_lab.marking.models import (
    GradingPlan,
    GradingReport,
    MissingStudent,
    NoCountedSubmission,
    NoSubmission,
    StudentResult,
)
from regression_lab.marking.results import SubmissionResult
from regression_lab.marking.totals import LabTotal, compute_total


def create_student_result(
    plan: GradingPlan, student: Student, submission_results: tuple[SubmissionResult, ...]
) -> StudentResult:
    """Return `submission_results` together with the total of each one that counts."""
    totals = tuple(
        compute_total(result, submission_results, plan.edits)
        for result in submission_results
        if result.is_counted
    )
    return StudentResult(student, submission_results, totals)


def create_report(
    plan: GradingPlan, student_results: Sequence[StudentResult], is_interrupted: bool
) -> GradingReport:
    """Return the report on `student_results`, which has one entry for each student of `plan`."""
    totals = [total for student_result in student_results for total in student_result.totals]
    totals_by_lab = group_by(totals, lambda total: total.lab_name)
    results_by_student = {item.student: item.submission_results for item in student_results}
    grades = compute_grades(totals, results_by_student, plan.edits, plan.roster)
    grades_by_lab = group_by(grades, lambda grade: grade.lab_name)
    missing_students_by_lab = {}
    for lab_name in plan.assignment.lab_names:
        lab_grades = grades_by_lab.get(lab_name, [])
        missing_students_by_lab[lab_name] = (
            *_find_students_without_grade(plan, student_results, lab_name, lab_grades),
            *_find_students_without_submission(plan, lab_grades),
        )
    return GradingReport(
        plan=plan,
        student_results=tuple(student_results),
        totals_by_lab={name: tuple(totals_by_lab[name]) for name in sorted(totals_by_lab)},
        grades_by_lab={name: tuple(grades_by_lab[name]) for name in sorted(grades_by_lab)},
        missing_students_by_lab=missing_students_by_lab,
        unused_or_cleared_marks=_find_unused_marks(plan.edits.manual_marks, totals),
        is_interrupted=is_interrupted,
    )


def _find_unused_marks(
    manual_marks: ManualMarks, totals: Iterable[LabTotal]
) -> dict[MarkKey, ManualMark]:
    """Return the instructor's marks and comments that apply to no answer in `totals`."""
    used_keys = {answer.key for total in totals for answer in total.answers.values()}
    return {
        key: manual_mark for key, manual_mark in manual_marks.by_key.items() if key not in used_keys
    }


def _find_students_without_grade(
    plan: GradingPlan,
    student_results: Iterable[StudentResult],
    lab_name: str,
    lab_grades: Sequence[LabGrade],
) -> Iterator[MissingStudent]:
    """Yield the students who were expected to submit `lab_name` and are not in `lab_grades`."""
    is_only_lab = plan.assignment.lab_names == (lab_name,)
    graded_students = {grade.student for grade in lab_grades}
    graded_entries = {grade.roster_entry for grade in lab_grades if grade.roster_entry}
    for student_result in student_results:
        student = student_result.student
        is_expected = is_only_lab or student.roster_entry is not None
        has_grade = student in graded_students or student.roster_entry in graded_entries
        if has_grade or not is_expected:
            continue
        results = tuple(
            result
            for result in student_result.submission_results
            if not result.submission.is_receipt
        )
        lab_results = tuple(result for result in results if result.lab_name == lab_name)
        yield MissingStudent(student.name, student.id, NoCountedSubmission(lab_results or results))


def _find_students_without_submission(
    plan: GradingPlan, lab_grades: Iterable[LabGrade]
) -> Iterator[MissingStudent]:
    """Yield the roster entries that match no student of `plan` and none of `lab_grades`."""
    if plan.roster is None:
        return
    matched_entries = {student.roster_entry for student in plan.students}
    matched_entries |= {grade.roster_entry for grade in lab_grades}
    unmatched_students = [student for student in plan.students if not student.roster_entry]
    candidate_paths = {
        entry: student.submissions[0].file.path
        for student in unmatched_students
        for entry in student.roster_candidates
    }
    for entry in plan.roster.entries:
        if entry not in matched_entries:
            yield MissingStudent(entry.name, entry.id, NoSubmission(candidate_paths.get(entry)))
