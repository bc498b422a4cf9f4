"""Run answers, given as source text, in a lab's namespace, and evaluate them as a notebook does."""

import linecache
import re
from dataclasses import dataclass
from functools import cache
from itertools import count
from textwrap import indent

from helpers.checks import Lab, labs
from helpers.checks.course import COURSE
from labcheck import DefinitionTracker, InProcessRunner, evaluate_exercises
from support.notebooks import get_code_sources, load_solution

SEED_COUNT = 12
PLOT_SEED_COUNT = 3  # creating axes is slow
FAULT_MARKER = "#!"
ANSWER_BLOCK_PATTERN = re.compile(
    r"^=== (\d\d) (\w+) \| (.*?)\n(.*?)(?=^===|\Z)", re.MULTILINE | re.DOTALL
)
# The imports, aliases and global data that the function bodies in the tests may use.
PRELUDE = """
import statistics, sys, threading, numpy as np, helpers, matplotlib.pyplot as plt
from concurrent.futures import ThreadPoolExecutor
from helpers import mean as average, plots
from numpy import polyfit as fit_polynomial, sum as numpy_sum
x, y = np.arange(10.0), np.array([1, 3, 2, 5, 7, 8, 8, 9, 10, 12.0])
"""

_cell_numbers = count()


@dataclass(frozen=True)
class Answer:
    lab_name: str
    exercise_name: str
    description: str
    source: str
    faulty_lines: list[str]

    def __repr__(self):
        return f"{self.lab_name[:2]} {self.exercise_name}: {self.description}"


def parse_answers(text):
    """Return an `Answer` for each block of `text` that starts like "=== 02 mean | description".

    A line that ends with FAULT_MARKER is a line that the feedback may report.
    """
    answers = []
    for lab_number, exercise_name, description, source in ANSWER_BLOCK_PATTERN.findall(text):
        marked_lines = [line for line in source.split("\n") if FAULT_MARKER in line]
        answers.append(
            Answer(
                labs.LAB_NAMES[int(lab_number)],
                exercise_name,
                description,
                re.sub(f" *{FAULT_MARKER}", "", source),
                [line.partition(FAULT_MARKER)[0].strip() for line in marked_lines],
            )
        )
    return answers


def parse_table(lab_name, table):
    """Return `lab_name` and the " | "-separated fields of each line of `table`. ¶ is a newline."""
    return [
        (lab_name, *(field.strip().replace("¶", "\n") for field in line.split(" | ")))
        for line in table.strip().split("\n")
    ]


def execute_cell(source, namespace):
    """Run `source` in `namespace`, and register it with `linecache` as IPython does."""
    filename = f"cell-{next(_cell_numbers)}"
    linecache.cache[filename] = 0, None, source.splitlines(keepends=True), ""
    exec(compile(source, filename, "exec"), namespace)


def create_namespace(lab_name, *cells):
    """Return a namespace in which the lab's imports and solutions, and then `cells`, have run."""
    namespace = {"__name__": "__main__"}
    for source in [*_load_definition_cells(lab_name), *cells]:
        execute_cell(source, namespace)
    return namespace


@cache
def _load_definition_cells(lab_name):
    setup_cell, *other_cells = get_code_sources(load_solution(lab_name))
    import_source = re.sub(r"lab = .*|print.*", "", setup_cell)
    return [import_source, *(source for source in other_cells if source.startswith("def "))]


def create_namespace_with_bodies(lab_name, **function_bodies):
    """Return the namespace of `lab_name` after PRELUDE, with `function_bodies` as the answers."""
    signatures = {exercise.name: exercise.signature for exercise in labs.get_exercises(lab_name)}
    cells = [
        f"def {signatures[name]}:\n{indent(body, '    ')}" for name, body in function_bodies.items()
    ]
    return create_namespace(lab_name, PRELUDE, *cells)


def check_answer(lab_name, exercise_name, *cells):
    """Return the verdict on `exercise_name` after `cells` run, including the repair search."""
    return Lab(lab_name, create_namespace(lab_name, *cells)).verdict(exercise_name)


def evaluate_namespace(lab_name, namespace, seed=0, exercise_name=None):
    """Return the verdicts on `exercise_name`, or on every exercise, without the repair search."""
    exercises = labs.get_exercises(lab_name)
    runner = InProcessRunner(DefinitionTracker.attach(namespace), exercises, COURSE)
    selected_exercises = [
        exercise for exercise in exercises if exercise_name in (None, exercise.name)
    ]
    return evaluate_exercises(selected_exercises, runner, seed, search_names=())


def evaluate_body(lab_name, exercise_name, body):
    """Return the verdict at seed 0 on an answer to `exercise_name` with the function `body`."""
    namespace = create_namespace_with_bodies(lab_name, **{exercise_name: body})
    return evaluate_namespace(lab_name, namespace, 0, exercise_name)[exercise_name]


def evaluate_body_at_seeds(lab_name, exercise_name, body):
    """Return the verdicts at several seeds on an answer to `exercise_name` with `body`."""
    namespace = create_namespace_with_bodies(lab_name, **{exercise_name: body})
    seed_count = PLOT_SEED_COUNT if exercise_name == "plot_fit" else SEED_COUNT
    return [
        evaluate_namespace(lab_name, namespace, seed, exercise_name)[exercise_name]
        for seed in range(seed_count)
    ]
