"""Diagnose an answer from its `ExecutionRecord`. A cause is named only on evidence.

A known mistake is named if its formula reproduces the answer's results on every case, and the code
contains the feature that the mistake needs. Every other diagnosis is a direct observation.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np

from labcheck.cases import SEEDED_SIZES, call_formula, compute_expected_results, generate_cases
from labcheck.comparison import FLOAT32_TOLERANCE, TOLERANCE, are_close, normalise_result
from labcheck.errors import recognise_error
from labcheck.introspection import RETURN_IN_LOOP_FEATURE
from labcheck.models import (
    Case,
    DefinitionState,
    Diagnosis,
    DiagnosisKind,
    ExecutionRecord,
    Exercise,
    FailingCase,
    Formula,
    Mistake,
    NonNumeric,
    Result,
    Violation,
)

# A disqualifying violation means that other code computed the results, so they are not diagnosed.
DISQUALIFYING_VIOLATIONS = (
    Violation.CALLS_COURSE_PACKAGE,
    Violation.CALLS_SOLVER,
    Violation.DISABLES_MONITOR,
    Violation.CALLS_AVOIDED_EXERCISE,
)
# A style violation is reported as the diagnosis only if the student's formula has no fault.
STYLE_VIOLATIONS = (Violation.USES_NUMERIC_LIBRARY, Violation.LOOPS_OVER_DATA)

# The seeded cases are compared leniently, so that the fixed cases decide any borderline answer.
SEEDED_TOLERANCE_FACTOR = 100
MISTAKE_TOLERANCE = 1000 * TOLERANCE
IMPRECISE_TOLERANCE = 0.005
MAX_EXTRA_CHANGES = 2  # the limit on `Mistake.change` functions that are combined with one mistake
CANCELLATION_FEATURE = "cancellation"  # a value of `Mistake.needs`
CANCELLATION_THRESHOLD = 1e-9
FORMULA_ERRORS = (ValueError, IndexError, ZeroDivisionError)  # raised by incorrect formulas

type Finding = tuple[Diagnosis, FailingCase | None]


def diagnose_answer(exercise: Exercise, seed: int, record: ExecutionRecord) -> Finding:
    """Return the diagnosis and the failing case of `record`, for `exercise` at `seed`."""
    if record.state is DefinitionState.BLANK:
        return Diagnosis(DiagnosisKind.BLANK), None
    if record.state is DefinitionState.UNDEFINED:
        return Diagnosis(DiagnosisKind.UNDEFINED), None
    if violation := find_violation(record, DISQUALIFYING_VIOLATIONS):
        return Diagnosis(DiagnosisKind.VIOLATION, violation=violation), None

    if record.interruption or record.error:
        case_index = len(record.results) + len(record.plots)
        failing_case = FailingCase(case_index, generate_cases(exercise, seed)[case_index])
        return _diagnose_incomplete_call(record), failing_case

    diagnose_output = _diagnose_plots if exercise.draws else _diagnose_results
    finding = diagnose_output(exercise, seed, record)
    if record.modified_arguments:
        return Diagnosis(DiagnosisKind.MODIFIES_ARGUMENTS), finding[1] if finding else None
    if finding:
        return finding
    if violation := find_violation(record, STYLE_VIOLATIONS):
        return Diagnosis(DiagnosisKind.VIOLATION, violation=violation), None
    kind = DiagnosisKind.RIGHT_PLOT if exercise.draws else DiagnosisKind.RIGHT_RESULTS
    return Diagnosis(kind), None


def find_violation(record: ExecutionRecord, violations: Sequence[Violation]) -> Violation | None:
    """Return the first of `violations` that `record` contains."""
    return next((violation for violation in violations if violation in record.violations), None)


def _diagnose_incomplete_call(record: ExecutionRecord) -> Diagnosis:
    if record.interruption or not record.error:
        return Diagnosis(DiagnosisKind.INTERRUPTED)
    if diagnosis := recognise_error(record.error):
        return diagnosis
    if record.modified_arguments:
        return Diagnosis(DiagnosisKind.MODIFIES_ARGUMENTS)
    return _diagnose_global_data(record) or Diagnosis(DiagnosisKind.UNRECOGNISED_ERROR)


def _diagnose_global_data(record: ExecutionRecord) -> Diagnosis | None:
    if not record.global_data_names:
        return None
    return Diagnosis(DiagnosisKind.READS_GLOBAL_DATA, variable_names=record.global_data_names)


def _diagnose_plots(exercise: Exercise, seed: int, record: ExecutionRecord) -> Finding | None:
    """Return the finding for the first incorrect plot in `record`, or None if there is none."""
    assert exercise.fault_in_picture
    cases = generate_cases(exercise, seed)
    for case_index, (case, plot) in enumerate(zip(cases, record.plots, strict=True)):
        if mistake := exercise.fault_in_picture(plot, *case):
            diagnosis = Diagnosis(DiagnosisKind.KNOWN_MISTAKE, mistakes=(mistake,))
            if mistake.implies_other_data:
                diagnosis = _diagnose_global_data(record) or diagnosis
            return diagnosis, FailingCase(case_index, case)
    return None


def _diagnose_results(exercise: Exercise, seed: int, record: ExecutionRecord) -> Finding | None:
    """Return the finding for the first incorrect result in `record`, or None if there is none."""
    cases = generate_cases(exercise, seed)
    expected_results = compute_expected_results(exercise, seed)
    for case_index, (actual, expected) in enumerate(
        zip(record.results, expected_results, strict=True)
    ):
        tolerance = FLOAT32_TOLERANCE if record.uses_float32 else TOLERANCE
        if case_index < len(SEEDED_SIZES):
            tolerance *= SEEDED_TOLERANCE_FACTOR
        if not are_close(actual, expected, tolerance):
            failing_case = FailingCase(case_index, cases[case_index], actual, expected)
            return _diagnose_wrong_result(exercise, cases, record, failing_case), failing_case
    return None


def _diagnose_wrong_result(
    exercise: Exercise, cases: Sequence[Case], record: ExecutionRecord, failing_case: FailingCase
) -> Diagnosis:
    actual, expected = failing_case.actual, failing_case.expected
    if actual is None:
        if any(record.printed):
            return Diagnosis(DiagnosisKind.PRINTS_INSTEAD_OF_RETURNING)
        return Diagnosis(DiagnosisKind.RETURNS_NONE)

    tolerance = FLOAT32_TOLERANCE if record.uses_float32 else MISTAKE_TOLERANCE
    if diagnosis := _match_known_formula(exercise, cases, record, tolerance):
        return diagnosis
    if diagnosis := _diagnose_global_data(record):
        return diagnosis
    if isinstance(actual, NonNumeric) or get_shape(actual) != get_shape(expected):
        return Diagnosis(DiagnosisKind.WRONG_SHAPE)
    if all(are_close(result, actual) for result in record.results):
        return Diagnosis(DiagnosisKind.CONSTANT_RESULT)
    if _reproduces_results(exercise.solution, cases, record.results, IMPRECISE_TOLERANCE):
        return Diagnosis(DiagnosisKind.IMPRECISE_RESULT)
    if _is_pair_element_correct(exercise, cases, record.results, 0, tolerance):
        return Diagnosis(DiagnosisKind.SECOND_OF_PAIR_WRONG)
    if _is_pair_element_correct(exercise, cases, record.results, 1, tolerance):
        return Diagnosis(DiagnosisKind.FIRST_OF_PAIR_WRONG)
    return Diagnosis(DiagnosisKind.UNEXPLAINED_RESULT)


def _match_known_formula(
    exercise: Exercise, cases: Sequence[Case], record: ExecutionRecord, tolerance: float
) -> Diagnosis | None:
    """Return the diagnosis of the first wrong formula that reproduces `record.results`."""
    code_features = set(record.code_features)
    if any(map(_is_cancellation_residue, record.results)):
        code_features.add(CANCELLATION_FEATURE)
    for mistakes, formula in generate_mistake_formulas(exercise):
        has_features = all(mistake.needs in code_features for mistake in mistakes if mistake.needs)
        if has_features and _reproduces_results(formula, cases, record.results, tolerance):
            return Diagnosis(DiagnosisKind.KNOWN_MISTAKE, mistakes=tuple(mistakes))
    compute_first_element = partial(_compute_solution_element, exercise, 0)
    if RETURN_IN_LOOP_FEATURE in code_features and _reproduces_results(
        compute_first_element, cases, record.results, tolerance
    ):
        return Diagnosis(DiagnosisKind.RETURNS_INSIDE_LOOP)
    return None


def _is_cancellation_residue(result: Result) -> bool:
    """Return whether `result` is the rounding error of a sum whose terms cancel."""
    return isinstance(result, float) and 0 < abs(result) < CANCELLATION_THRESHOLD


def generate_mistake_formulas(exercise: Exercise) -> Iterator[tuple[list[Mistake], Formula]]:
    """Yield each mistake of `exercise` with its formula, and then the combinations of mistakes."""
    base_mistakes = [mistake for mistake in exercise.mistakes if mistake.formula or mistake.change]
    for change_count in range(MAX_EXTRA_CHANGES + 1):
        for base_mistake in base_mistakes:
            combinable_mistakes = [
                other_mistake
                for other_mistake in base_mistakes
                if other_mistake.change and other_mistake is not base_mistake
            ]
            for extra_mistakes in permutations(combinable_mistakes, change_count):
                mistakes = [base_mistake, *extra_mistakes]
                yield mistakes, partial(_apply_mistakes, exercise, mistakes)


def _apply_mistakes(exercise: Exercise, mistakes: list[Mistake], *arguments: Any) -> Any:
    result = (mistakes[0].formula or exercise.solution)(*arguments)
    for mistake in mistakes:
        if mistake.change:
            result = mistake.change(np.asarray(result), *arguments)
    return result


def _is_pair_element_correct(
    exercise: Exercise,
    cases: Sequence[Case],
    results: Sequence[Result],
    element_index: int,
    tolerance: float,
) -> bool:
    """Return whether each of `results` is a pair with the expected value at `element_index`."""
    pairs = [result for result in results if isinstance(result, list) and len(result) == 2]
    if len(pairs) != len(results):
        return False
    compute_expected_element = partial(_compute_solution_element, exercise, element_index)
    return _reproduces_results(
        compute_expected_element, cases, [pair[element_index] for pair in pairs], tolerance
    )


def _compute_solution_element(exercise: Exercise, element_index: int, *arguments: Any) -> Any:
    return np.asarray(exercise.solution(*arguments))[element_index]


def _reproduces_results(
    formula: Formula, cases: Sequence[Case], results: Sequence[Result], tolerance: float
) -> bool:
    try:
        return all(
            are_close(result, normalise_result(call_formula(formula, case)), tolerance)
            for case, result in zip(cases, results, strict=True)
        )
    except FORMULA_ERRORS:
        return False


def get_shape(result: Result) -> tuple[int, ...]:
    """Return the dimensions of `result`, which are empty for anything but a list."""
    return np.shape(result) if isinstance(result, list) else ()
