"""Build the parts of a repair search, and run a search without a timeout."""

import warnings
from contextlib import contextmanager

import numpy as np

from helpers.checks import labs
from helpers.checks.course import COURSE
from labcheck.introspection import find_referenced_globals
from labcheck.monitoring import StepMonitor
from labcheck.repair import find_faults
from labcheck.repair.environment import build_environment
from labcheck.repair.generation import generate_mutations
from labcheck.repair.runner import MutantRunner, generate_solved_cases
from labcheck.repair.search import calibrate_runner
from support.answers import create_namespace


def get_exercise(lab_name, exercise_name):
    return next(item for item in labs.get_exercises(lab_name) if item.name == exercise_name)


@contextmanager
def open_runner(lab_name, exercise_name, *cells):
    """Yield an uncalibrated `MutantRunner` for the answer that exists after `cells`."""
    namespace = create_namespace(lab_name, *cells)
    exercise, answer = get_exercise(lab_name, exercise_name), namespace[exercise_name]
    dependencies = {exercise_name: answer} | find_referenced_globals(answer, namespace)
    exercises = labs.get_exercises(lab_name)
    environment = build_environment(exercise, exercises, dependencies, namespace, COURSE)
    with StepMonitor() as monitor, np.errstate(all="ignore"):
        yield MutantRunner(exercise, environment, monitor, generate_solved_cases(exercise))


def list_mutations(lab_name, exercise_name, *cells):
    """Return the program of the answer that exists after `cells`, and its single mutations."""
    with open_runner(lab_name, exercise_name, *cells) as runner:
        _, context = calibrate_runner(runner, COURSE)
    program = runner.environment.program
    return program, generate_mutations(program, context)


def search_faults(lab_name, exercise_name, *cells, max_mutation_count=2, is_expired=lambda: False):
    """Return the result of `find_faults` for the answer that exists after `cells`."""
    exercise, exercises = get_exercise(lab_name, exercise_name), labs.get_exercises(lab_name)
    namespace = create_namespace(lab_name, *cells)
    with warnings.catch_warnings(action="ignore"):
        return find_faults(exercise, exercises, namespace, COURSE, max_mutation_count, is_expired)
