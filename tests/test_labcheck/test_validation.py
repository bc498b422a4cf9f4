"""A record from an untrusted process is either rejected or can be judged without an exception."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from labcheck import (
    DefinitionState,
    ExecutionRecord,
    RaisedError,
    build_feedback,
    generate_cases,
    is_valid_record,
)
from labcheck.evaluation import judge_record
from support.answers import evaluate_body
from support.notebooks import LAB_01

VALID_VERDICT = evaluate_body(LAB_01, "predict", "return b0 + b1 * x")
PREDICT_EXERCISE, VALID_RECORD = VALID_VERDICT.exercise, VALID_VERDICT.record
CASE_COUNT = len(generate_cases(PREDICT_EXERCISE, 0))
JSON_VALUES = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=2),
    lambda element_strategy: st.lists(element_strategy, max_size=3),
    max_leaves=5,
)


@pytest.mark.parametrize(
    "exercise_name, body",
    [
        ("mean", "..."),
        ("mean", "return 1 / 0"),
        ("mean", "return 'text'"),
        ("mean", "return []"),
        ("mean", "return np.ones((40, 50, 1))"),
        ("mean", "while True: pass"),
        ("plot_fit", "ax.scatter(x, y); ax.plot(x, y_pred)"),
    ],
)
def test_unmodified_record_is_valid(exercise_name, body):
    verdict = evaluate_body(LAB_01, exercise_name, body)
    case_count = len(generate_cases(verdict.exercise, 0))
    assert is_valid_record(verdict.record, verdict.exercise, case_count)


@pytest.mark.parametrize(
    "field_overrides",
    [
        {"results": VALID_RECORD.results[1:]},
        {"results": ([1.0, [2.0]], *VALID_RECORD.results[1:])},
        {"results": (["1"], *VALID_RECORD.results[1:])},
        {"error": RaisedError("ValueError", "after the last case")},
        {"state": DefinitionState.BLANK},
    ],
)
def test_inconsistent_record_is_invalid(field_overrides):
    assert is_valid_record(VALID_RECORD, PREDICT_EXERCISE, CASE_COUNT)
    assert not is_valid_record(
        replace(VALID_RECORD, **field_overrides), PREDICT_EXERCISE, CASE_COUNT
    )


@given(JSON_VALUES)
def test_accepted_results_can_be_judged(result):
    record = ExecutionRecord(results=(result,) * CASE_COUNT)
    if is_valid_record(record, PREDICT_EXERCISE, CASE_COUNT):
        verdict = judge_record(PREDICT_EXERCISE, 0, record)
        assert not verdict.is_right
        assert "# you returned: " in build_feedback(verdict).example
