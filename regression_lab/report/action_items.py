"""The problems that the instructor must resolve. The summary page and the terminal list them."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import get_args

from regression_lab.collect.ambiguities import Ambiguity, find_shared_ids, find_similar_students
from regression_lab.collect.grouping import group_by
from regression_lab.collect.lab_detection import IgnoredTextCells
from regression_lab.collect.messages import describe_ambiguity, describe_student_counts
from regression_lab.marking.file_overrides import NO_OVERRIDE
from regression_lab.marking.grades import LabGrade
from regression_lab.marking.holds import (
    HoldReason,
    UnassignedFiles,
    UnmarkedAnswers,
    UnreviewedFiles,
)
from regression_lab.marking.models import GradingReport
from regression_lab.marking.results import ExclusionReason, SubmissionResult
from regression_lab.marking.workbook_schema import PointsKind, format_override
from regression_lab.report import feedback_archive
from regression_lab.report.gradebook_messages import (
    describe_gradebook_omission,
    describe_gradebook_warning,
)
from regression_lab.report.gradebooks import Gradebook
from regression_lab.report.messages import (
    describe_exclusion,
    describe_grade_notes,
    describe_hold,
)
from regression_lab.report.round_changes import find_newly_lapsed_overrides
from regression_lab.report.student_labels import StudentLabels
from regression_lab.report.summary_items import (
    StudentMention,
    SummaryItem,
    SummarySection,
    format_lab_suffix,
    format_question_numbers,
)

_FILES_SHEET_LOCATION_TEXT = "in the sheet 'files' of marks.xlsx"
_NO_COUNTED_FILE_TEXT = "no file of this student counts"
_HOLD_REASON_TYPES = get_args(HoldReason.__value__)


def build_action_sections(
    report: GradingReport, gradebooks: Sequence[Gradebook], labels: StudentLabels
) -> list[SummarySection]:
    """Return the non-empty sections for `report` and its `gradebooks`, the most urgent first."""
    undecided_results = _find_undecided_results(report)
    sections = [
        _build_ambiguous_lab_section(report),
        _build_held_totals_section(report),
        _build_shared_ids_section(report),
        _build_similar_students_section(report),
        _build_import_warnings_section(gradebooks),
        _build_ungraded_files_section(undecided_results),
        *(_build_omissions_section(gradebook, labels) for gradebook in gradebooks),
        _build_missing_packages_section(report),
        _build_ignored_cells_section(report),
        _build_uncounted_files_section(report, undecided_results),
        _build_solution_copies_section(report),
        _build_unused_workbook_rows_section(report),
        _build_unmarked_answers_section(report),
        _build_undeliverable_feedback_section(report),
        _build_grades_without_page_section(report),
    ]
    return [section for section in sections if section.items]


def requires_decision(grade: LabGrade) -> bool:
    """Return whether `grade` is held for another reason than unmarked answers."""
    return any(not isinstance(reason, UnmarkedAnswers) for reason in grade.hold_reasons)


def _find_undecided_results(report: GradingReport) -> list[SubmissionResult]:
    """Return the uncounted files that the instructor has not decided on, and no hold names."""
    held_paths = {path for grade in report.grades for path in _get_held_paths(grade)}
    overrides = report.plan.edits.file_overrides
    # Selecting a file, or entering a manual total, decides on the files that were listed then.
    decided_files = {
        (total.student, checksum)
        for total in report.totals
        for checksum in overrides.get_rejected_checksums(total.result.submission)
    }
    decided_files |= {
        (grade.student, checksum)
        for grade in report.grades
        if grade.student and grade.manual_total
        for checksum in grade.manual_total.content.revision.listed_checksums
    }
    return [
        result
        for result in report.submission_results
        if not result.is_counted
        and overrides.by_submission.get(result.submission, NO_OVERRIDE).is_counted is not False
        and (result.student, result.submission.checksum) not in decided_files
        and result.submission.file.path not in held_paths
    ]


def _get_held_paths(grade: LabGrade) -> list[PurePosixPath]:
    """Return the paths of the files that the hold reasons of `grade` name."""
    return [
        path
        for reason in grade.hold_reasons
        if isinstance(reason, UnreviewedFiles | UnassignedFiles)
        for path in reason.paths
    ]


def _build_held_totals_section(report: GradingReport) -> SummarySection:
    """Return one item for each held grade. The members of a team share an item."""
    results_by_path = {result.submission.file.path: result for result in report.submission_results}
    groups = group_by(
        filter(requires_decision, report.grades),
        lambda grade: (grade.student, grade.lab_name, grade.hold_reasons),
    )
    action_items = []
    for grades in groups.values():
        grade = grades[0]
        results = [results_by_path[path] for path in _get_held_paths(grade)]
        description = ". Also, ".join(map(describe_hold, grade.hold_reasons))
        if len(report.grades_by_lab) > 1:
            description = f"{grade.lab_name}: {description}"
        ungraded_reasons = [result.exclusion_reason for result in results if not result.is_graded]
        if explanation := _describe_exclusions(ungraded_reasons):
            description += f". Not graded: {explanation}"
        graded_results = [result for result in results if result.is_graded]
        if graded_results and grade.total:
            graded_results.insert(0, grade.total.result)
        subjects = list(map(StudentMention.from_grade, grades))
        action_items.append(SummaryItem(description, graded_results, subjects=subjects))
    instructions = "These are in no file to import. Settle each, and grade again with --marks."
    return SummarySection("Held totals", instructions, action_items)


def _describe_exclusions(reasons: Iterable[ExclusionReason | None]) -> str:
    return "; ".join(dict.fromkeys(describe_exclusion(reason) for reason in reasons if reason))


def _build_ambiguous_lab_section(report: GradingReport) -> SummarySection:
    assignment = report.plan.assignment
    action_items = []
    if not assignment.is_unambiguous:
        action_items.append(
            SummaryItem(f"Students: {describe_student_counts(assignment.student_counts)}.")
        )
    instructions = "No gradebook was written. Specify the lab with --lab."
    return SummarySection("The lab is ambiguous", instructions, action_items)


def _build_shared_ids_section(report: GradingReport) -> SummarySection:
    ambiguities = find_shared_ids(
        report.plan.students, report.plan.edits.file_overrides.by_submission
    )
    instructions = (
        f"One may be a copy. Set the student of each, or counts, {_FILES_SHEET_LOCATION_TEXT}."
    )
    action_items = _create_ambiguity_items(report, ambiguities)
    return SummarySection("Files with the same id", instructions, action_items)


def _build_similar_students_section(report: GradingReport) -> SummarySection:
    overridden_submissions = report.plan.edits.file_overrides.by_submission
    ambiguities = find_similar_students(report.plan.students, overridden_submissions)
    instructions = (
        f"Each counts separately. To merge them, set the same student {_FILES_SHEET_LOCATION_TEXT}."
    )
    action_items = _create_ambiguity_items(report, ambiguities)
    return SummarySection("Possible duplicate students", instructions, action_items)


def _create_ambiguity_items(
    report: GradingReport, ambiguities: Iterable[Ambiguity]
) -> list[SummaryItem]:
    results_by_submission = {result.submission: result for result in report.submission_results}
    action_items = []
    for ambiguity in ambiguities:
        results = [
            results_by_submission[submission]
            for submission in ambiguity.submissions
            if submission in results_by_submission
        ]
        action_items.append(SummaryItem(describe_ambiguity(ambiguity), results))
    return action_items


def _build_import_warnings_section(gradebooks: Sequence[Gradebook]) -> SummarySection:
    action_items = [
        SummaryItem(describe_gradebook_warning(warning))
        for gradebook in gradebooks
        for warning in gradebook.warnings
    ]
    return SummarySection("Before you import", "", action_items)


def _build_ungraded_files_section(undecided_results: Sequence[SubmissionResult]) -> SummarySection:
    action_items = [
        SummaryItem(describe_exclusion(result.exclusion_reason), [result])
        for result in undecided_results
        if result.exclusion_reason and result.is_unexpectedly_ungraded
    ]
    instructions = (
        "These have no score. To mark one yourself, use the sheet 'manual totals' of marks.xlsx. "
        "In the sheet 'files', set the student of a data file, or set counts to no to ignore one."
    )
    return SummarySection("Not graded", instructions, action_items)


def _build_missing_packages_section(report: GradingReport) -> SummarySection:
    results_by_package: dict[str, list[SubmissionResult]] = {}
    for result in report.submission_results:
        for package_name in result.missing_packages:
            results_by_package.setdefault(package_name, []).append(result)
    action_items = [
        SummaryItem(package_name, results) for package_name, results in results_by_package.items()
    ]
    instructions = (
        "Lines that require one were skipped. If an answer requires it, install it and grade again."
    )
    return SummarySection("Packages that the grader lacks", instructions, action_items)


def _build_ignored_cells_section(report: GradingReport) -> SummarySection:
    action_items = [
        SummaryItem(", ".join(note.exercise_names), [total.result])
        for total in report.totals
        for note in total.result.notes
        if isinstance(note, IgnoredTextCells) and not total.manual_total
    ]
    instructions = (
        "These answers were not run, and earn no points. To give credit, use the sheet "
        "'adjustments' of marks.xlsx."
    )
    return SummarySection("Code in Markdown or raw cells", instructions, action_items)


def _build_uncounted_files_section(
    report: GradingReport, undecided_results: Sequence[SubmissionResult]
) -> SummarySection:
    counted_results = {(total.student, total.lab_name): total.result for total in report.totals}
    graded_results = [result for result in undecided_results if result.is_graded]
    groups = group_by(graded_results, lambda result: (result.student, result.lab_name or ""))
    action_items = []
    for student_and_lab, results in groups.items():
        description = _describe_exclusions(result.exclusion_reason for result in results)
        counted_result = counted_results.get(student_and_lab)
        if counted_result is None:
            action_items.append(SummaryItem(description, results))
        elif not counted_result.has_conflict:  # a conflict is listed as a held total
            action_items.append(SummaryItem(description, [counted_result, *results]))
    instructions = f"To select another file, set its counts to yes {_FILES_SHEET_LOCATION_TEXT}."
    return SummarySection("Graded, but not counted", instructions, action_items)


def _build_solution_copies_section(report: GradingReport) -> SummarySection:
    results = [
        result
        for result in report.submission_results
        if result.is_counted and result.is_solution_copy
    ]
    action_items = [SummaryItem(results=results)] if results else []
    instructions = "These count, but every exercise has the markers of the solution notebook."
    return SummarySection("Copies of the solution", instructions, action_items)


def _build_unused_workbook_rows_section(report: GradingReport) -> SummarySection:
    action_items = [
        *_list_unused_marks(report),
        *_list_unused_points(report),
        *_list_unused_overrides(report),
    ]
    instructions = "The new marks.xlsx retains them."
    return SummarySection("Marks that are in no total", instructions, action_items)


def _list_unused_marks(report: GradingReport) -> Iterator[SummaryItem]:
    counted_labs = {(total.student, total.lab_name) for total in report.totals}
    for mark_key, manual_mark in report.unused_marks.items():
        question, mark = mark_key.question, manual_mark.mark.value
        has_total = (question.owner, question.lab_name) in counted_labs
        unused_reason = "the answer has changed" if has_total else _NO_COUNTED_FILE_TEXT
        mark_text = "a comment" if mark is None else f"{mark:g}"
        yield SummaryItem(
            f"{question.lab_name}, question {question.question_number} ({mark_text}): "
            f"{unused_reason}",
            subjects=[StudentMention(question.owner, None)],
        )


def _list_unused_points(report: GradingReport) -> Iterator[SummaryItem]:
    used_entries = {
        entry for grade in report.grades for entry in (*grade.adjustments, grade.manual_total)
    }
    for entry in report.plan.edits.manual_points.entries:
        if entry in used_entries:
            continue
        if entry.key.kind is PointsKind.MANUAL_TOTAL:
            description = f"manual total of {entry.points:g}: it applies to no grade of this run"
        else:
            description = f"adjustment of {entry.points:+g}: {_NO_COUNTED_FILE_TEXT}"
        yield SummaryItem(description, subjects=[StudentMention(entry.key.owner, None)])


def _list_unused_overrides(report: GradingReport) -> Iterator[SummaryItem]:
    """Yield the overrides without a file, except those that the round's changes list."""
    newly_lapsed_overrides = find_newly_lapsed_overrides(report)
    paths = {str(result.submission.file.path) for result in report.submission_results}
    for tracked in report.plan.edits.file_overrides.unmatched:
        if tracked not in newly_lapsed_overrides:
            path = tracked.row.path
            reason = "now has other content" if path in paths else "is not in this run"
            yield SummaryItem(f"{path} ({format_override(tracked.override)}): that file {reason}")


def _build_unmarked_answers_section(report: GradingReport) -> SummarySection:
    """Return the grades that only await marks, grouped by their unmarked questions."""
    action_items: list[SummaryItem] = []
    for lab_name, lab_grades in report.grades_by_lab.items():
        unmarked_grades = [
            grade for grade in lab_grades if grade.hold_reasons and not requires_decision(grade)
        ]
        if report.plan.has_workbooks:
            lab_suffix = format_lab_suffix(report, lab_name)
            action_items += _list_unmarked_grades(unmarked_grades, lab_suffix)
        elif unmarked_grades:  # every answer is unmarked, so the students are not listed
            description = f"{lab_name}: {len(unmarked_grades)} of {len(lab_grades)} students"
            action_items.append(SummaryItem(description))
    instructions = "Enter the marks in marks.xlsx, and grade again with --marks."
    return SummarySection("Unmarked answers", instructions, action_items)


def _list_unmarked_grades(grades: Iterable[LabGrade], lab_suffix: str) -> Iterator[SummaryItem]:
    for reason, group in group_by(grades, lambda grade: grade.hold_reasons[0]).items():
        assert isinstance(reason, UnmarkedAnswers)
        description = format_question_numbers(reason.question_numbers) + lab_suffix
        if reason.has_changed_answer:
            description += " (changed since marked)"
        yield SummaryItem(description, students=list(map(StudentMention.from_grade, group)))


def _build_omissions_section(gradebook: Gradebook, labels: StudentLabels) -> SummarySection:
    """Return the omissions of `gradebook`, except the held grades, which other sections list."""
    action_items = []
    for omission in gradebook.omissions:
        if not isinstance(omission.reason, _HOLD_REASON_TYPES):
            label = labels.format_with_id(omission.student_name, omission.student_id)
            reason_text = describe_gradebook_omission(omission.reason)
            action_items.append(SummaryItem(f"{label}: {reason_text}"))
    return SummarySection(f"Omitted from {gradebook.file_name}", "", action_items)


def _build_undeliverable_feedback_section(report: GradingReport) -> SummarySection:
    """Return the totals without feedback to upload. A conflict is listed as a held total."""
    action_items = [
        SummaryItem(results=[total.result])
        for total, destination in feedback_archive.assign_destinations(report).items()
        if destination is None and not total.result.has_conflict
    ]
    instructions = (
        "No upload is confirmed as belonging to these students. Send their pages separately."
    )
    return SummarySection(f"Omitted from {feedback_archive.FILE_NAME}", instructions, action_items)


def _build_grades_without_page_section(report: GradingReport) -> SummarySection:
    """Return the final grades that differ from their team's page, or that have no page."""
    action_items = [
        SummaryItem(
            f"{grade.score:g} ({'; '.join(describe_grade_notes(grade))})",
            subjects=[StudentMention.from_grade(grade)],
        )
        for grade in report.grades
        if grade.score is not None
        and (grade.total is None or grade.adjustments != grade.total.adjustments)
    ]
    instructions = "No feedback page shows these totals or their reasons. Tell these students."
    return SummarySection("Totals without feedback", instructions, action_items)
