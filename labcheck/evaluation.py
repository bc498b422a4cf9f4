"""The evaluation loop that the notebook, the grader and the tests share."""

from collections import defaultdict, deque
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from labcheck.cases import generate_cases
from labcheck.diagnosis import diagnose_answer
from labcheck.models import (
    Case,
    Diagnosis,
    DiagnosisKind,
    ExecutionRecord,
    Exercise,
    Fault,
    FaultCategory,
    Outcome,
    Verdict,
)

OUTCOME_BY_KIND = {  # Every other DiagnosisKind maps to Outcome.WRONG.
    DiagnosisKind.RIGHT_RESULTS: Outcome.RIGHT,
    DiagnosisKind.RIGHT_PLOT: Outcome.RIGHT,
    DiagnosisKind.BLANK: Outcome.NOT_ATTEMPTED,
    DiagnosisKind.UNDEFINED: Outcome.NOT_ATTEMPTED,
}

# The mutation limits: the maximum number of mutations in one repair.
# No search runs for an answer that is not wrong, draws a plot, has a syntax error or a violation,
# or was interrupted outside a `while` loop.
NO_SEARCH_MUTATION_LIMIT = 0
# If the diagnosis already names the cause (a known mistake, a `return` inside a loop or an endless
# `while` loop), the search only locates that one fault.
KNOWN_CAUSE_MUTATION_LIMIT = 1
# Any other wrong answer may have two independent faults, the most that the search supports.
DEFAULT_MUTATION_LIMIT = 2


class ExerciseRunner(Protocol):
    """Runs a student's answers. `substitutes` are replaced by their reference solutions."""

    def execute(
        self, exercise: Exercise, cases: Sequence[Case], substitutes: Sequence[Exercise]
    ) -> ExecutionRecord:
        """Return the record of calling the answer to `exercise` on `cases`."""

    def find_faults(
        self, exercise: Exercise, substitutes: Sequence[Exercise], max_mutation_count: int
    ) -> tuple[Fault, ...]:
        """Return a fault for each mutation of the likeliest repair, or () if none is found."""


def evaluate_exercises(
    exercises: Sequence[Exercise],
    runner: ExerciseRunner,
    seed: int,
    search_names: Collection[str] | None = None,
) -> dict[str, Verdict]:
    """Return the verdict for each of `exercises`, by name, on the cases of `seed`.

    The repair search runs for the wrong answers among `search_names`, or for every wrong answer if
    `search_names` is None. The search starts only when every outcome is final, so that a mutant
    cannot affect a score.
    """
    verdicts = _determine_outcomes(exercises, runner, seed)
    for exercise in exercises:
        verdict = verdicts[exercise.name]
        max_mutation_count = _choose_mutation_limit(verdict)
        is_requested = search_names is None or exercise.name in search_names
        if is_requested and max_mutation_count != NO_SEARCH_MUTATION_LIMIT:
            substitutes = _select_substitutes(exercise, verdicts)
            faults = runner.find_faults(exercise, substitutes, max_mutation_count)
            verdicts[exercise.name] = _add_faults(verdict, faults)
    return verdicts


def judge_record(exercise: Exercise, seed: int, record: ExecutionRecord) -> Verdict:
    """Return the verdict on `record`, the execution of `exercise` on the cases of `seed`."""
    diagnosis, failing_case = diagnose_answer(exercise, seed, record)
    outcome = OUTCOME_BY_KIND.get(diagnosis.kind, Outcome.WRONG)
    if record.syntax_error and outcome is not Outcome.RIGHT:
        return Verdict(exercise, Outcome.WRONG, Diagnosis(DiagnosisKind.SYNTAX_ERROR), record)
    return Verdict(exercise, outcome, diagnosis, record, failing_case)


def _determine_outcomes(
    exercises: Sequence[Exercise], runner: ExerciseRunner, seed: int
) -> dict[str, Verdict]:
    """Return the verdict for each of `exercises`, by name, without the repair search.

    Each answer runs with reference solutions in place of the other wrong answers, so that one fault
    loses only one point.
    """
    verdicts: dict[str, Verdict] = {}
    # For each exercise name, the names that were substituted in any run of that exercise.
    substituted_names: dict[str, set[str]] = defaultdict(set)
    pending_exercises = deque(exercises)
    while pending_exercises:
        exercise = pending_exercises.popleft()
        substitutes = _select_substitutes(exercise, verdicts)
        record = runner.execute(exercise, generate_cases(exercise, seed), substitutes)
        verdicts[exercise.name] = judge_record(exercise, seed, record)
        substituted_names[exercise.name].update(substitute.name for substitute in substitutes)
        if verdicts[exercise.name].is_right:
            continue
        # An answer that failed earlier may have failed only because it calls `exercise`.
        for substitute in substitutes:
            calls_exercise = exercise.name in verdicts[substitute.name].record.referenced_names
            if calls_exercise and exercise.name not in substituted_names[substitute.name]:
                pending_exercises.append(substitute)
    return verdicts


def _select_substitutes(exercise: Exercise, verdicts: Mapping[str, Verdict]) -> list[Exercise]:
    """Return the exercises other than `exercise` whose verdict is not right."""
    return [
        verdict.exercise
        for verdict in verdicts.values()
        if not verdict.is_right and verdict.exercise is not exercise
    ]


def _choose_mutation_limit(verdict: Verdict) -> int:
    """Return the maximum number of mutations in a repair of the answer that `verdict` judges."""
    if verdict.outcome is not Outcome.WRONG or verdict.exercise.draws:
        return NO_SEARCH_MUTATION_LIMIT
    match verdict.diagnosis.kind:
        case DiagnosisKind.SYNTAX_ERROR | DiagnosisKind.VIOLATION:
            return NO_SEARCH_MUTATION_LIMIT
        case DiagnosisKind.INTERRUPTED:
            interruption = verdict.record.interruption
            if interruption and interruption.source_line.startswith("while"):
                return KNOWN_CAUSE_MUTATION_LIMIT
            return NO_SEARCH_MUTATION_LIMIT
        case DiagnosisKind.KNOWN_MISTAKE | DiagnosisKind.RETURNS_INSIDE_LOOP:
            return KNOWN_CAUSE_MUTATION_LIMIT
        case _:
            return DEFAULT_MUTATION_LIMIT


def _add_faults(verdict: Verdict, faults: tuple[Fault, ...]) -> Verdict:
    """Return `verdict` with `faults`, and without a diagnosis that the repair disproves."""
    if not faults:
        return verdict
    diagnosis = verdict.diagnosis
    removes_global_data = any(fault.category is FaultCategory.GLOBAL_DATA for fault in faults)
    if diagnosis.kind is DiagnosisKind.READS_GLOBAL_DATA and not removes_global_data:
        if verdict.record.error:
            diagnosis = Diagnosis(DiagnosisKind.UNRECOGNISED_ERROR)
        else:
            diagnosis = Diagnosis(DiagnosisKind.UNEXPLAINED_RESULT)
    return replace(verdict, diagnosis=diagnosis, faults=faults)
