"""The model-written answers that the benchmarks use, and classes generated from them."""

import random
from functools import cache

from helpers.checks.labs import get_exercises
from support.answers import parse_answers
from support.files import write_files
from support.notebooks import create_submission, find_cell, insert_code_cell
from support.paths import REPOSITORY_ROOT

CORRECT_ANSWERS_PATH = REPOSITORY_ROOT / "tests" / "test_labcheck" / "right_answers.txt"
WRONG_ANSWERS_PATH = REPOSITORY_ROOT / "tests" / "benchmarks" / "wrong_answers.txt"
INVALID_FUNCTION_BODIES = ["...", "return 1.5", "return undefined", "return (1"]
REPLACEMENT_PROBABILITY = 1 / 7


@cache
def load_answers(path):
    return parse_answers(path.read_text(encoding="utf-8"))


def list_correct_sources(lab_name, exercise):
    """Return correct answers to `exercise` that are written differently from the solution."""
    return _select_sources(CORRECT_ANSWERS_PATH, lab_name, exercise)


def list_wrong_sources(lab_name, exercise):
    """Return answers to `exercise` that contain a beginner's mistake."""
    return _select_sources(WRONG_ANSWERS_PATH, lab_name, exercise)


def list_invalid_sources(lab_name, exercise):
    """Return answers to `exercise` that are blank, are constant, raise or do not parse."""
    return [f"def {exercise.signature}:\n    {body}" for body in INVALID_FUNCTION_BODIES]


def _select_sources(path, lab_name, exercise):
    return [
        answer.source
        for answer in load_answers(path)
        if (answer.lab_name, answer.exercise_name) == (lab_name, exercise.name)
    ]


def write_random_class(directory, lab_name, class_size, list_sources):
    """Write `class_size` distinct notebooks into `directory`, and return `directory`.

    Each function of the solution of `lab_name` is replaced, with `REPLACEMENT_PROBABILITY`, by a
    random element of `list_sources(lab_name, exercise)`.
    """
    files = {
        f"student{student_index:04}": _create_random_submission(
            lab_name, student_index, list_sources
        )
        for student_index in range(class_size)
    }
    return write_files(directory, files)


def _create_random_submission(lab_name, student_index, list_sources):
    written_answers = [f"My answer is {random.random()}."]
    notebook = create_submission(
        lab_name, written_answers, f"Student {student_index}", f"{student_index:06}"
    )
    for exercise in get_exercises(lab_name):
        sources = list_sources(lab_name, exercise)
        if sources and random.random() < REPLACEMENT_PROBABILITY:
            find_cell(notebook, f"def {exercise.name}(")["source"] = random.choice(sources)
    extra_source = f"print(sum(range({random.randrange(10**5)})))"
    return insert_code_cell(extra_source, notebook, before=None)
