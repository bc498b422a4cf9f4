"""What changed since the round that wrote the workbooks: files, overrides and totals."""

from collections.abc import Iterator, Sequence

from regression_lab.collect.students import format_label
from regression_lab.marking.file_overrides import TrackedOverride
from regression_lab.marking.grades import LabGrade
from regression_lab.marking.models import GradingPlan, GradingReport
from regression_lab.marking.owners import AbsentStudent
from regression_lab.marking.results import SubmissionResult
from regression_lab.marking.state import Baseline
from regression_lab.marking.workbook_schema import format_override
from regression_lab.report.summary_items import (
    StudentMention,
    SummaryItem,
    SummarySection,
    format_lab_suffix,
)

MAX_NAMED_FINAL_TOTALS = 6  # if more totals become final in one round, only their count is shown
NO_CHANGES_TEXT = "No new files, and no total has changed."


def build_changes_section(report: GradingReport) -> SummarySection | None:
    """Return the changes in `report`, or None if it is a first round or is interrupted."""
    if not report.plan.has_workbooks or report.is_interrupted:
        return None
    items = [*_list_file_changes(report), *_list_lapsed_overrides(report)]
    for lab_name, grades in report.grades_by_lab.items():
        items += _list_total_changes(report.plan, grades, format_lab_suffix(report, lab_name))
    items += _list_removed_totals(report)
    return SummarySection("Since the last round", "" if items else NO_CHANGES_TEXT, items)


def find_newly_lapsed_overrides(report: GradingReport) -> dict[TrackedOverride, SubmissionResult]:
    """Return each override that lapsed in this round, with the new file at its path."""
    results_by_path = {
        str(result.submission.file.path): result for result in _find_new_files(report)
    }
    return {
        tracked: results_by_path[tracked.row.path]
        for tracked in report.plan.edits.file_overrides.unmatched
        if tracked.row.path in results_by_path
    }


def _find_new_files(report: GradingReport) -> list[SubmissionResult]:
    return [
        result
        for result in report.submission_results
        if result.submission not in report.plan.listed_submissions
        and not result.submission.is_receipt
    ]


def _list_file_changes(report: GradingReport) -> Iterator[SummaryItem]:
    """Yield the new and the replaced files, except those that made an override lapse."""
    lapsed_results = set(find_newly_lapsed_overrides(report).values())
    results = [result for result in _find_new_files(report) if result not in lapsed_results]
    replacements = [result for result in results if _replaces_earlier_file(report.plan, result)]
    if additions := [result for result in results if result not in replacements]:
        yield SummaryItem(f"New files ({len(additions)})", additions)
    if replacements:
        yield SummaryItem(f"Replaced files ({len(replacements)})", replacements)


def _replaces_earlier_file(plan: GradingPlan, result: SubmissionResult) -> bool:
    """Return whether the file that counted for the student and the lab of `result` is absent."""
    baseline = plan.edits.baselines.get((result.student, result.lab_name or ""))
    checksums = {submission.checksum for submission in result.student.submissions}
    return baseline is not None and baseline.checksum not in checksums


def _list_lapsed_overrides(report: GradingReport) -> Iterator[SummaryItem]:
    for tracked, result in find_newly_lapsed_overrides(report).items():
        description = (
            f"The override ({format_override(tracked.override)}) has lapsed, because the content "
            "of its file changed; enter it again if it still applies"
        )
        yield SummaryItem(description, [result])


def _list_total_changes(
    plan: GradingPlan, grades: Sequence[LabGrade], lab_suffix: str
) -> Iterator[SummaryItem]:
    changed, held, finalised = [], [], []
    for grade in grades:
        score, previous_score = grade.score, _get_previous_score(plan, grade)
        if score == previous_score:
            continue
        if score is None:
            held.append(StudentMention.from_grade(grade, f"had {previous_score:g}"))
            continue
        if previous_score is None and (baseline := _get_baseline(plan, grade)):
            previous_score = baseline.total  # the last final total before it was held
        if previous_score in (None, score):
            finalised.append(StudentMention.from_grade(grade, f"has {score:g}"))
        else:
            changed.append(StudentMention.from_grade(grade, f"{previous_score:g} -> {score:g}"))
    if changed:
        yield SummaryItem(f"Changed totals{lab_suffix} ({len(changed)})", students=changed)
    if held:
        yield SummaryItem(f"Now held{lab_suffix} ({len(held)})", students=held)
    # A version 2 workbook does not record which totals were final already.
    title = f"{'Final' if plan.import_history.is_incomplete else 'Now final'}{lab_suffix}"
    if len(finalised) > MAX_NAMED_FINAL_TOTALS:
        yield SummaryItem(f"{title}: {len(finalised)} of {len(grades)} totals")
    elif finalised:
        yield SummaryItem(f"{title} ({len(finalised)})", students=finalised)


def _get_previous_score(plan: GradingPlan, grade: LabGrade) -> float | None:
    """Return the score of `grade` in the last round, or None if it was held or did not exist."""
    for label in _get_possible_labels(plan, grade):
        if (label, grade.lab_name) in plan.previous_scores:
            return plan.previous_scores[label, grade.lab_name]
    return None


def _get_possible_labels(plan: GradingPlan, grade: LabGrade) -> list[str]:
    """Return the labels that `grade` may have had in the last round, as under another roster."""
    baseline = _get_baseline(plan, grade)
    if baseline is None:
        return [grade.label]
    return [format_label(baseline.student_name, baseline.student_id), grade.label]


def _get_baseline(plan: GradingPlan, grade: LabGrade) -> Baseline | None:
    return plan.edits.baselines.get((grade.student, grade.lab_name)) if grade.student else None


def _list_removed_totals(report: GradingReport) -> Iterator[SummaryItem]:
    """Yield the students who had a final total in the last round, and now have no grade."""
    plan = report.plan
    current_keys = {
        (label, grade.lab_name)
        for grade in report.grades
        for label in _get_possible_labels(plan, grade)
    }
    students_by_label = {student.label: student for student in plan.students}
    students = [
        StudentMention(
            students_by_label.get(label, AbsentStudent(label, "")), None, f"had {score:g}"
        )
        for (label, lab_name), score in plan.previous_scores.items()
        if score is not None and (label, lab_name) not in current_keys
    ]
    if students:
        yield SummaryItem(f"No longer graded ({len(students)})", students=students)
