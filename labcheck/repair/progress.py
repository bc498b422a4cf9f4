"""Estimate whether a mutant that fails is closer to passing than the unmutated answer."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from labcheck.cases import call_formula
from labcheck.comparison import are_close, normalise_result
from labcheck.diagnosis import FORMULA_ERRORS, generate_mistake_formulas
from labcheck.models import Case, Exercise, Result
from labcheck.repair.runner import Failure, SolvedCase

# Each bonus is subtracted from the cost of the mutation.
LATER_CASE_BONUS = 2.0
CORRECT_ELEMENT_BONUS = 2.5
KNOWN_ERROR_BONUS = 2.0
SMALLER_ERROR_BONUS = 1.2
MIN_ERROR_REDUCTION_FACTOR = 3
# The expected result multiplied by one of these factors counts as a known wrong result.
COMMON_ERROR_FACTORS = (-1, 2, 0.5, 100)


@dataclass(frozen=True)
class ProgressEstimator:
    baseline: Failure  # the failure of the unmutated answer
    expected: Result  # the expected result of the case that the unmutated answer fails
    # The results that differ from `expected` by one known mistake or one simple operation.
    known_wrong_results: tuple[Result, ...]

    @classmethod
    def from_failure(cls, exercise: Exercise, baseline: Failure, case: SolvedCase) -> Self:
        known_wrong_results = [
            *_perturb_result(case),
            *_apply_known_mistakes(exercise, case.arguments),
        ]
        return cls(baseline, case.expected, tuple(map(normalise_result, known_wrong_results)))

    def compute_bonus(self, failure: Failure) -> float:
        """Return a positive number if `failure` is progress over `baseline`, and otherwise 0."""
        if failure.case_index > self.baseline.case_index:
            return LATER_CASE_BONUS
        if failure.case_index < self.baseline.case_index or failure.raised:
            return 0
        actual, baseline_actual = failure.actual, self.baseline.actual
        if self._count_correct_elements(actual) > self._count_correct_elements(baseline_actual):
            return CORRECT_ELEMENT_BONUS
        if any(are_close(actual, wrong_result) for wrong_result in self.known_wrong_results):
            return KNOWN_ERROR_BONUS
        if (
            self._compute_max_error(actual)
            < self._compute_max_error(baseline_actual) / MIN_ERROR_REDUCTION_FACTOR
        ):
            return SMALLER_ERROR_BONUS
        return 0

    def _count_correct_elements(self, actual: Result) -> int:
        """Return how many elements of an expected pair are in `actual`, in any order."""
        match self.expected, actual:
            case [_, _] as expected_pair, list(actual_elements):
                return sum(
                    any(are_close(element, expected) for element in actual_elements)
                    for expected in expected_pair
                )
        return 0

    def _compute_max_error(self, actual: Result) -> float:
        """Return the largest absolute error of `actual`, or infinity if its shape is wrong."""
        if not (isinstance(actual, float | list) and isinstance(self.expected, float | list)):
            return math.inf
        if np.shape(actual) != np.shape(self.expected):
            return math.inf
        errors = abs(np.nan_to_num(actual) - np.nan_to_num(self.expected))
        return float(np.max(errors, initial=0))


def _perturb_result(case: SolvedCase) -> list[Any]:
    """Return the expected result of `case` after each of several simple operations."""
    if not isinstance(case.expected, float | list):
        return []
    expected = np.array(case.expected, dtype=float)
    factors: list[float] = [*COMMON_ERROR_FACTORS]
    if case_size := _get_case_size(case.arguments):
        factors += [
            case_size,
            1 / case_size,
            case_size / max(case_size - 1, 1),
            (case_size - 1) / case_size,
        ]
    scaled_results = [expected * factor for factor in factors]
    return [*scaled_results, expected**2, expected**0.5, 1 / expected, 1 - expected]


def _get_case_size(case: Case) -> int:
    """Return the number of values in `case[0]`, or 0 if `case[0]` is missing or ragged."""
    try:
        return int(np.size(case[0]))
    except (IndexError, ValueError):  # `case` is empty, or `case[0]` is ragged
        return 0


def _apply_known_mistakes(exercise: Exercise, case: Case) -> Iterator[Any]:
    """Yield the result on `case` of each single mistake of `exercise` that has no `needs`."""
    for mistakes, formula in generate_mistake_formulas(exercise):
        if len(mistakes) == 1 and not mistakes[0].needs:
            with suppress(*FORMULA_ERRORS):
                yield call_formula(formula, case)
