"""A repair is only as reliable as its cases: they must reject every answer that is nearly right."""

from dataclasses import replace
from itertools import starmap

import pytest

from helpers.checks import labs
from helpers.checks.course import COURSE
from labcheck import call_formula, generate_cases, normalise_result
from labcheck.cases import SEEDED_SIZES, generate_sized_cases
from labcheck.repair.generation import generate_mutations
from labcheck.repair.program import format_program
from labcheck.repair.runner import SolvedCase
from labcheck.repair.search import calibrate_runner
from support.answers import create_namespace, evaluate_namespace
from support.repair import open_runner

NUMERIC_EXERCISES = [
    pytest.param(lab_name, exercise, id=f"{lab_name[:2]} {exercise.name}")
    for lab_name in labs.LAB_NAMES
    for exercise in labs.get_exercises(lab_name)
    if not exercise.draws
]
PREDICT_AT = "def predict_at(x, y, v): return fit_line(x, y).intercept + fit_line(x, y).slope * v"


@pytest.mark.parametrize(
    "lab_index, signature, expression",
    [
        (1, "intercept(x, y)", "abs(mean(y) - slope(x, y) * mean(x))"),
        (1, "mean(values)", "abs(np.mean(values))"),
        (1, "mean(values)", "np.mean(np.unique(values))"),
        (1, "mean(values)", "np.mean([v for v in values if v])"),
        (1, "mean(values)", "round(np.mean(values), 6)"),
        (1, "r_squared(y, p)", "max(0, 1 - mse(y, p) / np.var(y))"),
        (1, "r_squared(y, p)", "-abs(1 - mse(y, p) / np.var(y))"),
        (4, "slope_change(x, y, i, lift)", "fit_line(x, lift * (x == x[i])).slope"),
        (4, "slope_change(x, y, i, lift)", "fit_line(x, abs(lift) * np.eye(len(x))[i]).slope"),
        *((5, "coverage(s, e, t)", f"np.mean(abs(s - t) <= {k} * e)") for k in (1.5, 1.96, 2.05)),
        (7, "predict_inside(x, y, v)", "np.where((v > v.min()) & (v < v.max()), predict_at(x, y, v), np.nan)"),
        (7, "predict_inside(x, y, v)", "np.where(abs(v - v.clip(min(x), max(x))) < 0.5, predict_at(x, y, v), np.nan)"),
    ],
)  # fmt: skip
def test_nearly_right_answer_fails_at_every_seed(lab_index, signature, expression):
    lab_name, exercise_name = labs.LAB_NAMES[lab_index], signature.partition("(")[0]
    namespace = create_namespace(lab_name, PREDICT_AT, f"def {signature}: return {expression}")
    for seed in range(30):
        verdict = evaluate_namespace(lab_name, namespace, seed, exercise_name)[exercise_name]
        assert verdict.failing_case and not verdict.record.error


def replace_cases(runner, cases):
    results = [normalise_result(call_formula(runner.exercise.solution, case)) for case in cases]
    return replace(runner, cases=tuple(starmap(SolvedCase, zip(cases, results, strict=True))))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("lab_name, exercise", NUMERIC_EXERCISES)
def test_solution_mutant_that_passes_fixed_cases_passes_all_cases(lab_name, exercise):
    """Every seed includes the fixed cases, so no mutant's score then depends on the seed."""
    seeded_count = len(SEEDED_SIZES)
    fixed_cases = generate_cases(exercise, 0)[seeded_count:]
    other_cases = [
        case for seed in range(1, 16) for case in generate_cases(exercise, seed)[:seeded_count]
    ]
    other_cases += generate_sized_cases(exercise, 1, tuple(range(5, 20)))

    with open_runner(lab_name, exercise.name) as uncalibrated_runner:
        runner, context = calibrate_runner(uncalibrated_runner, COURSE)
        program = runner.environment.program
        assert runner.run_mutant(format_program(program)) is None

        mutations = generate_mutations(program, context)
        mutants = {format_program(mutation.apply_to(program)) for mutation in mutations}
        runner = replace_cases(runner, fixed_cases)
        survivors = [source for source in sorted(mutants) if runner.run_mutant(source) is None]
        assert 0 < len(survivors) < len(mutants) / 4

        runner = replace_cases(runner, other_cases)
        assert [source for source in survivors if runner.run_mutant(source)] == []
