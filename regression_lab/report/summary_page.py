"""summary.html: the round's changes, action items, low scores, common mistakes and grades."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from labcheck import Outcome, build_feedback
from regression_lab.collect.written_answers import get_questions
from regression_lab.marking.grades import LabGrade
from regression_lab.marking.models import GradingReport
from regression_lab.marking.results import SubmissionResult, SubmissionStatus
from regression_lab.marking.totals import LabTotal, get_max_score
from regression_lab.marking.workbook_schema import MAX_MARK
from regression_lab.report.action_items import build_action_sections, requires_decision
from regression_lab.report.feedback_page import get_page_path
from regression_lab.report.gradebook_messages import describe_gradebook
from regression_lab.report.gradebooks import Gradebook
from regression_lab.report.identical_answers import build_identical_answers_section
from regression_lab.report.messages import describe_grade_notes, describe_notes
from regression_lab.report.round_changes import build_changes_section
from regression_lab.report.student_labels import LABEL_SEPARATOR, StudentLabels
from regression_lab.report.templating import render_template

FILE_NAME = "summary.html"
LOW_SCORE_FRACTION = 0.5
MAX_DETAILED_FILES = 6  # an action item with more files lists only the students' names
UNLABELLED_MISTAKE = "another wrong result"


@dataclass(frozen=True)
class _MistakeGroup:
    """The submissions that made one mistake in one exercise."""

    exercise_name: str
    label: str
    results: Sequence[SubmissionResult]


@dataclass(frozen=True)
class _QuestionSummary:
    """The marks for one written question, of which the instructor has entered at least one."""

    number: int
    mean_mark: float
    marked_count: int
    low_results_by_mark: Mapping[float, Sequence[SubmissionResult]]


@dataclass(frozen=True)
class _LabSummary:
    name: str
    max_score: int
    totals: Sequence[LabTotal]
    grades: Sequence[LabGrade]
    low_grades: Sequence[LabGrade]
    mistake_groups: Sequence[_MistakeGroup]
    pass_counts: Mapping[str, int]  # the number of students who passed, by exercise name
    questions: Mapping[int, str]
    marked_questions: Sequence[_QuestionSummary]  # the lowest mean mark first


def render_summary_page(report: GradingReport, gradebooks: Sequence[Gradebook]) -> str:
    """Return the summary of `report` and its `gradebooks`."""
    unstarted_results = [
        result
        for result in report.submission_results
        if result.status is SubmissionStatus.NOT_STARTED
    ]
    labels = StudentLabels.create(report)
    return render_template(
        "summary.html",
        report=report,
        gradebooks=gradebooks,
        labels=labels,
        changes=build_changes_section(report),
        action_sections=build_action_sections(report, gradebooks, labels),
        identical_answers=build_identical_answers_section(report),
        labs=[_summarise_lab(report, lab_name) for lab_name in report.grades_by_lab],
        unstarted_results=unstarted_results,
        describe_gradebook=describe_gradebook,
        describe_row_notes=_describe_row_notes,
        get_page_path=get_page_path,
        requires_decision=requires_decision,
        LABEL_SEPARATOR=LABEL_SEPARATOR,
        MAX_DETAILED_FILES=MAX_DETAILED_FILES,
        MAX_MARK=MAX_MARK,
    )


def _summarise_lab(report: GradingReport, lab_name: str) -> _LabSummary:
    totals, grades = report.totals_by_lab.get(lab_name, ()), report.grades_by_lab[lab_name]
    exercise_names = totals[0].result.verdicts if totals else {}
    pass_counts = {
        exercise_name: sum(total.result.verdicts[exercise_name].is_right for total in totals)
        for exercise_name in exercise_names
    }
    return _LabSummary(
        name=lab_name,
        max_score=get_max_score(lab_name),
        totals=totals,
        grades=grades,
        low_grades=sorted(filter(_has_low_score, grades), key=lambda grade: grade.unadjusted_score),
        mistake_groups=_group_mistakes(totals),
        pass_counts=pass_counts,
        questions=get_questions(lab_name),
        marked_questions=sorted(
            _summarise_questions(lab_name, totals), key=lambda question: question.mean_mark
        ),
    )


def _has_low_score(grade: LabGrade) -> bool:
    if grade.score is not None and grade.score < LOW_SCORE_FRACTION * get_max_score(grade.lab_name):
        return True
    if grade.manual_total or grade.total is None:
        return False
    return grade.total.result.score <= LOW_SCORE_FRACTION * grade.total.result.max_score


def _summarise_questions(lab_name: str, totals: Sequence[LabTotal]) -> Iterator[_QuestionSummary]:
    """Yield a summary of each question that has a mark besides the automatic zeros."""
    for number in get_questions(lab_name):
        # The answers in a file whose total was entered manually may be elsewhere, as on paper.
        marks_by_total = {
            total: mark
            for total in totals
            if (mark := total.answers[number].mark) is not None
            and not (total.manual_total and total.answers[number].is_automatic_zero)
        }
        if all(total.answers[number].is_automatic_zero for total in marks_by_total):
            continue
        marks = marks_by_total.values()
        low_results_by_mark = {
            low_mark: [total.result for total, mark in marks_by_total.items() if mark == low_mark]
            for low_mark in sorted(set(marks))
            if low_mark <= LOW_SCORE_FRACTION * MAX_MARK
        }
        yield _QuestionSummary(number, fmean(marks), len(marks), low_results_by_mark)


def _describe_row_notes(grade: LabGrade) -> list[str]:
    """Return the file name and the notes of `grade`. The action items have its hold reasons."""
    notes = describe_grade_notes(replace(grade, hold_reasons=()))
    if grade.total is None:
        return notes
    result = grade.total.result
    return [result.submission.file.path.name, *describe_notes(result), *notes]


def _group_mistakes(totals: Sequence[LabTotal]) -> list[_MistakeGroup]:
    """Return the wrong verdicts of `totals` by exercise and mistake, the most frequent first."""
    results_by_mistake: dict[tuple[str, str], list[SubmissionResult]] = {}
    for total in totals:
        for exercise_name, verdict in total.result.verdicts.items():
            if verdict.outcome is Outcome.WRONG:
                label = build_feedback(verdict).label or UNLABELLED_MISTAKE
                results_by_mistake.setdefault((exercise_name, label), []).append(total.result)
    groups = [
        _MistakeGroup(exercise_name, label, results)
        for (exercise_name, label), results in results_by_mistake.items()
    ]
    return sorted(groups, key=lambda group: len(group.results), reverse=True)
