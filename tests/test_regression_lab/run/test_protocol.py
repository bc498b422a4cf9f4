"""Encoding and validation of the messages from a worker."""

import math
import pickle

import pytest

from labcheck import (
    Advisory,
    ExecutionRecord,
    Fault,
    FaultCategory,
    NonNumeric,
    NonNumericKind,
    RaisedError,
    ShadowedName,
    Violation,
)
from regression_lab.run.protocol import (
    MAX_LIST_LENGTH,
    MAX_STRING_LENGTH,
    ExecuteExercise,
    FindFaults,
    InvalidMessageError,
    MessageKind,
    RunCell,
    RunDefinitions,
    decode_message,
    encode_message,
)

EXECUTE_EXERCISE = ExecuteExercise("mean", cases=[], substitute_names=())
FIND_FAULTS = FindFaults("mean", substitute_names=(), max_mutation_count=2)
RUN_CELL = RunCell("", render_figures=True, disabled_function_names=frozenset())


def transmit_reply(request, payload):
    """Return `payload` as the grader decodes it when a worker sends it in reply to `request`."""
    return request.decode_reply(decode_message(encode_message(MessageKind.REPLY, payload)).payload)


def test_execution_record_is_preserved_by_a_round_trip():
    record = ExecutionRecord(
        results=(0.1, [[math.inf], [-math.inf]], None, NonNumeric(NonNumericKind.TEXT, "'a'")),
        printed=("ȳ \ud800",),
        error=RaisedError("ValueError", "message", "return x"),
        violations=frozenset(Violation),
        advisories=frozenset(Advisory),
        shadowed_names=(ShadowedName("sum", "sum = 0", is_builtin=True),),
    )
    assert transmit_reply(EXECUTE_EXERCISE, record) == record


def test_nan_is_preserved_by_a_round_trip():
    record = ExecutionRecord(results=(math.nan, [math.nan]))
    scalar, (list_element,) = transmit_reply(EXECUTE_EXERCISE, record).results
    assert math.isnan(scalar)
    assert math.isnan(list_element)


def test_text_fields_are_truncated_but_results_are_not():
    long_result = [1.0] * (MAX_LIST_LENGTH + 1)
    long_text = "a" * (MAX_STRING_LENGTH + 1)
    record = ExecutionRecord(
        results=(long_result, NonNumeric(NonNumericKind.TEXT, long_text)),
        error=RaisedError("ValueError", long_text),
        referenced_names=("name",) * (MAX_LIST_LENGTH + 1),
    )
    decoded_record = transmit_reply(EXECUTE_EXERCISE, record)
    assert decoded_record.results[0] == long_result
    assert (
        decoded_record.results[1].detail == decoded_record.error.message == "a" * MAX_STRING_LENGTH
    )
    assert len(decoded_record.referenced_names) == MAX_LIST_LENGTH


def test_faults_are_limited_to_the_requested_count():
    fault = Fault(FaultCategory.SIGN, "return -x")
    assert transmit_reply(FIND_FAULTS, (fault,) * 3) == (fault, fault)


def create_nested_list(depth):
    return [create_nested_list(depth - 1)] if depth else []


@pytest.mark.parametrize(
    ("sent_request", "payload"),
    [
        (EXECUTE_EXERCISE, None),
        (EXECUTE_EXERCISE, {"error": "text"}),
        (EXECUTE_EXERCISE, {"violations": [999]}),
        (EXECUTE_EXERCISE, {"results": [{}]}),
        (EXECUTE_EXERCISE, {"results": [10**400]}),
        (EXECUTE_EXERCISE, {"results": [create_nested_list(200)]}),
        (EXECUTE_EXERCISE, {"plots": [{"dots": []}]}),
        (FIND_FAULTS, [{"category": "unknown", "source_line": ""}]),
        (RUN_CELL, [{"kind": "html", "content": ""}]),
        (RUN_CELL, [{"kind": "text", "content": 7}]),
        (RunDefinitions("", frozenset()), "text"),
    ],
)
def test_reply_of_the_wrong_type_is_rejected(sent_request, payload):
    with pytest.raises(InvalidMessageError):
        transmit_reply(sent_request, payload)


@pytest.mark.parametrize(
    "message_bytes",
    [b"", b"\xff", b"[]", b'{"kind": "other", "payload": 1}', b"[" * 10**6, pickle.dumps(None)],
    ids=["empty", "not_utf8", "not_an_object", "unknown_kind", "deeply_nested", "pickle"],
)
def test_malformed_message_is_rejected(message_bytes):
    with pytest.raises(InvalidMessageError):
        decode_message(message_bytes)
