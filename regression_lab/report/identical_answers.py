"""Find the students whose long written answers are identical, except for whitespace and case."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from regression_lab.collect.grouping import group_by
from regression_lab.collect.notebook_parser import parse_notebook
from regression_lab.collect.written_answers import UNASSIGNED_TEXT_HEADING
from regression_lab.course.starters import get_starter_path
from regression_lab.course.template_lines import is_template_line
from regression_lab.marking.models import GradingReport
from regression_lab.marking.results import SubmissionResult
from regression_lab.names import normalise_name, normalise_whitespace
from regression_lab.report.summary_items import (
    StudentMention,
    SummaryItem,
    SummarySection,
    format_lab_suffix,
    format_question_numbers,
)

# About 18 English words. Students often write the same shorter answer independently.
MIN_ANSWER_LETTER_COUNT = 80


def build_identical_answers_section(report: GradingReport) -> SummarySection:
    """Return one item for each group of students in `report` who share one or more answers."""
    items = []
    for lab_name, totals in report.totals_by_lab.items():
        # A copy of the solution contains the course's answers, and is an action item already.
        results = [total.result for total in totals if not total.result.is_solution_copy]
        numbers_by_group = defaultdict(list)
        for question_number, group in _find_identical_answers(lab_name, results):
            numbers_by_group[group].append(question_number)
        for group, numbers in numbers_by_group.items():
            description = format_question_numbers(numbers) + format_lab_suffix(report, lab_name)
            students = [StudentMention.from_result(result) for result in group]
            items.append(SummaryItem(description, students=students))
    explanation = "These long answers have the same text, apart from spacing and letter case."
    return SummarySection("Identical written answers", explanation, items)


def is_long_answer(lab_name: str, answer: str) -> bool:
    """Return whether `answer` is long without the lines that quote the starter of `lab_name`."""
    course_text = _load_course_text(lab_name)
    letter_count = sum(
        len(letters)
        for line in answer.split("\n")
        if (letters := normalise_name(line)) not in course_text
        and not is_template_line(lab_name, line)
    )
    return letter_count >= MIN_ANSWER_LETTER_COUNT


def _find_identical_answers(
    lab_name: str, results: Sequence[SubmissionResult]
) -> Iterator[tuple[int, tuple[SubmissionResult, ...]]]:
    """Yield a question number with each group of `results` that shares a long answer to it."""
    answers = [
        (question_number, text, result)
        for result in results
        for question_number, text in result.answers.items()
    ]
    groups = group_by(answers, lambda item: (item[0], normalise_whitespace(item[1]).casefold()))
    for (question_number, _), group in groups.items():
        if len(group) > 1 and all(is_long_answer(lab_name, text) for _, text, _ in group):
            yield question_number, tuple(result for _, _, result in group)


@cache
def _load_course_text(lab_name: str) -> str:
    """Return the letters and digits of the text that the course supplies for `lab_name`."""
    starter = parse_notebook(get_starter_path(lab_name).read_bytes())
    sources = [UNASSIGNED_TEXT_HEADING, *(cell.source for cell in starter.cells)]
    return normalise_name(" ".join(sources))
