"""How often the feedback on a wrong answer locates or names the mistake, and how long it takes."""

import statistics
import time
from collections import defaultdict
from enum import StrEnum

import matplotlib

from benchmarks.datasets import WRONG_ANSWERS_PATH, load_answers
from benchmarks.reporting import format_duration, print_row, print_table_header
from labcheck import DiagnosisKind, build_feedback
from support.answers import check_answer

QUICK_SAMPLE_STRIDE = 20
# Diagnosis kinds whose label describes a symptom, and so does not count as naming the mistake.
SYMPTOM_KINDS = {
    DiagnosisKind.UNRECOGNISED_ERROR,
    DiagnosisKind.WRONG_SHAPE,
    DiagnosisKind.CONSTANT_RESULT,
    DiagnosisKind.RETURNS_NONE,
    DiagnosisKind.IMPRECISE_RESULT,
}


class FeedbackCategory(StrEnum):
    FAULTY_LINE = "the faulty line"
    OTHER_LINE = "another line"
    LABEL_ONLY = "only a named mistake"
    EXAMPLE_ONLY = "only the failing example"
    ACCEPTED = "that the answer is right"


def classify_feedback(answer, verdict):
    """Return the `FeedbackCategory` of `verdict`, given the labelled `answer.faulty_lines`."""
    if verdict.is_right:
        return FeedbackCategory.ACCEPTED
    feedback = build_feedback(verdict)
    if feedback.source_lines:
        if all(contains_faulty_line(statement, answer) for statement in feedback.source_lines):
            return FeedbackCategory.FAULTY_LINE
        return FeedbackCategory.OTHER_LINE
    if feedback.label and verdict.diagnosis.kind not in SYMPTOM_KINDS:
        return FeedbackCategory.LABEL_ONLY
    return FeedbackCategory.EXAMPLE_ONLY


def contains_faulty_line(statement, answer):
    return any(line.strip() in answer.faulty_lines for line in statement.split("\n"))


def run_benchmark(quick):
    matplotlib.use("agg")
    answers = load_answers(WRONG_ANSWERS_PATH)
    if quick:
        answers = answers[::QUICK_SAMPLE_STRIDE]
    durations_by_category = defaultdict(list)
    for answer in answers:
        start_time = time.perf_counter()
        verdict = check_answer(answer.lab_name, answer.exercise_name, answer.source)
        elapsed_seconds = time.perf_counter() - start_time
        durations_by_category[classify_feedback(answer, verdict)].append(elapsed_seconds)

    title = f"Feedback on {len(answers)} wrong answers"
    print_table_header(title, "the check shows", "answers", "median time", "maximum time")
    for category in FeedbackCategory:
        if durations := durations_by_category[category]:
            median_duration = format_duration(statistics.median(durations))
            print_row(category, len(durations), median_duration, format_duration(max(durations)))
