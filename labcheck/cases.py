"""The test cases of an exercise, and their expected results."""

from copy import deepcopy
from functools import lru_cache
from typing import Any

import numpy as np

from labcheck.comparison import normalise_result
from labcheck.models import Case, Exercise, Formula, Result

# The sizes of the cases whose values depend on the seed. The first case can be checked by hand.
SEEDED_SIZES = (4, 7, 12, 23)
# The sizes of the fixed cases, which every seed includes so that known faults fail at every seed.
FIXED_SIZES = (5, 6, 9, 14, 19, 24)
PLOT_SIZES = (7,)  # A plot exercise has a single case, because creating axes is slow.
FIXED_SEED = 0


def generate_cases(exercise: Exercise, seed: int) -> list[Case]:
    """Return the cases that depend on `seed`, followed by the fixed cases.

    The cases are cached and shared: pass them through `copy_arguments` before a call.
    """
    if exercise.draws:
        return generate_sized_cases(exercise, seed, PLOT_SIZES)
    seeded_cases = generate_sized_cases(exercise, seed, SEEDED_SIZES)
    return seeded_cases + generate_sized_cases(exercise, FIXED_SEED, FIXED_SIZES)


@lru_cache(maxsize=256)
def generate_sized_cases(exercise: Exercise, seed: int, sizes: tuple[int, ...]) -> list[Case]:
    """Return one case for each of `sizes`. A pure-Python exercise gets lists instead of arrays."""
    rng = np.random.default_rng([seed, *sizes, *exercise.name.encode()])
    cases = [exercise.case(rng, size) for size in sizes]
    if exercise.pure_python:
        return [tuple(np.asarray(argument).tolist() for argument in case) for case in cases]
    return cases


@lru_cache(maxsize=256)
def compute_expected_results(exercise: Exercise, seed: int) -> list[Result]:
    """Return the reference solution's result for each case of `exercise` at `seed`."""
    cases = generate_cases(exercise, seed)
    return [normalise_result(call_formula(exercise.solution, case)) for case in cases]


def copy_arguments(case: Case) -> list[Any]:
    """Return a deep copy of `case`, for a function that may modify its arguments."""
    return [value.copy() if isinstance(value, np.ndarray) else deepcopy(value) for value in case]


def call_formula(formula: Formula, case: Case) -> Any:
    """Return the result of `formula` for `case`, with lists and tuples converted to arrays."""
    arguments = [np.array(value) if isinstance(value, list | tuple) else value for value in case]
    with np.errstate(all="ignore"):
        return formula(*arguments)
