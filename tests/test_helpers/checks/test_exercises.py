"""Properties that every exercise of every lab must have."""

from itertools import product

import numpy as np
import pytest

from helpers.checks import labs
from labcheck import (
    ExecutionRecord,
    Outcome,
    build_feedback,
    call_formula,
    generate_cases,
    normalise_result,
)
from labcheck.diagnosis import generate_mistake_formulas
from labcheck.evaluation import judge_record
from support.answers import (
    SEED_COUNT,
    create_namespace,
    create_namespace_with_bodies,
    evaluate_namespace,
    execute_cell,
)
from support.notebooks import get_code_sources, load_starter

pytestmark = pytest.mark.parametrize("lab_name", labs.LAB_NAMES)

SPY_FUNCTION_BODY = (
    "global received\nreceived = list(locals().values())\nprint('a\\n= 1')\nreturn -99.5"
)


def collect_outcomes(lab_name, namespace, seed=0):
    return {verdict.outcome for verdict in evaluate_namespace(lab_name, namespace, seed).values()}


def test_solutions_are_right_at_every_seed(lab_name):
    for seed in range(SEED_COUNT):
        assert collect_outcomes(lab_name, create_namespace(lab_name), seed) == {Outcome.RIGHT}


def test_starter_functions_are_not_attempted(lab_name):
    cell_sources = get_code_sources(load_starter(lab_name))
    namespace = create_namespace(
        lab_name, *(cell for cell in cell_sources if cell.startswith("def "))
    )
    assert collect_outcomes(lab_name, namespace) == {Outcome.NOT_ATTEMPTED}


def test_each_listed_mistake_is_distinguishable(lab_name):
    for exercise, seed in product(labs.get_exercises(lab_name), range(5)):
        cases = generate_cases(exercise, seed)
        for (mistake, *extra_changes), formula in generate_mistake_formulas(exercise):
            if extra_changes:
                continue
            execution_record = ExecutionRecord(
                results=tuple(normalise_result(call_formula(formula, case)) for case in cases),
                code_features=frozenset([mistake.needs]),
            )
            actual_label = build_feedback(judge_record(exercise, seed, execution_record)).label
            assert actual_label == mistake.label, (exercise.name, seed)


def test_pasted_example_repeats_call_and_assigns_nothing(lab_name):
    for exercise in labs.get_exercises(lab_name):
        if exercise.draws:
            continue
        namespace = create_namespace_with_bodies(lab_name, **{exercise.name: SPY_FUNCTION_BODY})
        verdict = evaluate_namespace(lab_name, namespace, 0, exercise.name)[exercise.name]
        example_source = build_feedback(verdict).example
        assert "# you returned: -99.5" in example_source
        assert "it printed:\n#   a\n#   = 1" in example_source

        del namespace["received"]
        object_ids_by_name = {name: id(value) for name, value in namespace.items()}
        execute_cell(example_source, namespace)
        np.testing.assert_equal(namespace.pop("received"), list(generate_cases(exercise, 0)[0]))
        assert {name: id(value) for name, value in namespace.items()} == object_ids_by_name
