"""The messages that the grader and a worker exchange through their pipe.

The grader sends pickled `Request` records. Submitted code shares the worker's process and can
write anything to the pipe, so the worker's messages are JSON, which the grader validates and never
unpickles. The standard library's `json` is used because it preserves NaN and infinity.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from enum import Enum, StrEnum, auto
from typing import Any

import msgspec

from labcheck import Case, ExecutionRecord, Fault
from regression_lab.run.outputs import CellOutput

# Maps an encoded figure call to its outputs, or to None if the worker must render the figure.
type FigureProvider = Callable[[str], tuple[CellOutput, ...] | None]

# The limits of the strings and lists in a decoded `ExecutionRecord` or `Fault`
MAX_STRING_LENGTH = 1000
MAX_LIST_LENGTH = 1000
MAX_NESTING_DEPTH = 100  # a NumPy array has at most 64 dimensions
# Truncating the lists in these fields of an `ExecutionRecord` would change the verdict.
NUMERIC_FIELD_NAMES = ("results", "plots")


class InvalidMessageError(Exception):
    """A message from the worker is not JSON, or does not have the expected type."""


class MessageKind(StrEnum):
    REPLY = auto()  # the payload is the reply to the current request
    FIGURE_QUERY = auto()  # the payload is an encoded figure call; the worker awaits its outputs


@dataclass(frozen=True)
class WorkerMessage:
    kind: MessageKind
    payload: Any


@dataclass(frozen=True)
class StartupFailure:
    """The exception that ended a worker's startup. The first reply is None after a success."""

    type_name: str
    message: str


class Request[Reply]:
    """A request from the grader, to which the worker replies with a `Reply`."""

    def decode_reply(self, payload: Any) -> Reply:
        """Return `payload` as a `Reply`, or raise `InvalidMessageError`."""
        raise NotImplementedError


class CommandRequest(Request[None]):
    """A request whose reply is only an acknowledgement."""

    def decode_reply(self, payload: Any) -> None:
        convert_payload(payload, None)


class OutputRequest(Request[tuple[CellOutput, ...]]):
    """A request whose reply is a tuple of cell outputs."""

    def decode_reply(self, payload: Any) -> tuple[CellOutput, ...]:
        return convert_payload(payload, tuple[CellOutput, ...])


@dataclass(frozen=True)
class LoadLab(CommandRequest):
    """Prepare to run a notebook of `lab_name`. This is a notebook worker's first request."""

    lab_name: str
    data_files: Mapping[str, bytes]  # maps a path in the working directory to the file's content


@dataclass(frozen=True)
class RunCell(OutputRequest):
    """Execute the cell `source`. If an error ends the cell, also execute its definitions."""

    source: str
    render_figures: bool
    disabled_function_names: frozenset[str]  # the functions to replace with stubs after the cell


@dataclass(frozen=True)
class RunDefinitions(CommandRequest):
    """Execute only the imports, functions, classes, constants and `Lab` of the cell `source`."""

    source: str
    disabled_function_names: frozenset[str]


@dataclass(frozen=True)
class ExecuteExercise(Request[ExecutionRecord]):
    """Call `ExerciseRunner.execute` in the worker."""

    exercise_name: str
    cases: Sequence[Case]
    substitute_names: tuple[str, ...]

    def decode_reply(self, payload: Any) -> ExecutionRecord:
        fields = {}
        for field_name, value in convert_payload(payload, dict[str, Any]).items():
            max_list_length = None if field_name in NUMERIC_FIELD_NAMES else MAX_LIST_LENGTH
            fields[field_name] = _truncate_json(value, max_list_length)
        return convert_payload(fields, ExecutionRecord)


@dataclass(frozen=True)
class FindReferencedNames(Request[frozenset[str]]):
    """Find the globals that the answer to `exercise_name` references, directly or indirectly."""

    exercise_name: str
    substitute_names: tuple[str, ...]

    def decode_reply(self, payload: Any) -> frozenset[str]:
        return convert_payload(payload, frozenset[str])


@dataclass(frozen=True)
class FindFaults(Request[tuple[Fault, ...]]):
    """Call `ExerciseRunner.find_faults` in the worker."""

    exercise_name: str
    substitute_names: tuple[str, ...]
    max_mutation_count: int

    def decode_reply(self, payload: Any) -> tuple[Fault, ...]:
        faults = convert_payload(_truncate_json(payload, MAX_LIST_LENGTH), tuple[Fault, ...])
        return faults[: self.max_mutation_count]


@dataclass(frozen=True)
class RenderAnswerPlot(OutputRequest):
    """Call the plotting answer to `exercise_name` on `case`. The reply has at most one image."""

    exercise_name: str
    case: Case


@dataclass(frozen=True)
class RenderFigure(OutputRequest):
    """Render the course figure that `encoded_call` describes, for the figure cache."""

    encoded_call: str


def encode_message(kind: MessageKind, payload: object) -> bytes:
    """Return the JSON of a `WorkerMessage` with `kind` and `payload`."""
    return _JSON_ENCODER.encode(WorkerMessage(kind, payload)).encode()


def decode_message(message_bytes: bytes) -> WorkerMessage:
    """Return the `WorkerMessage` in `message_bytes`, or raise `InvalidMessageError`."""
    try:
        document = json.loads(message_bytes)
    except (ValueError, RecursionError) as error:
        raise InvalidMessageError(str(error)) from error
    return convert_payload(document, WorkerMessage)


def convert_payload(payload: Any, expected_type: Any) -> Any:
    """Return the JSON value `payload` as an `expected_type`, or raise `InvalidMessageError`."""
    try:
        return msgspec.convert(payload, expected_type)
    except (ValueError, OverflowError, RecursionError) as error:
        raise InvalidMessageError(str(error)) from error


def _truncate_json(value: Any, max_list_length: int | None, depth: int = 0) -> Any:
    """Return a copy of the JSON `value` with its strings and lists truncated."""
    if depth > MAX_NESTING_DEPTH:
        raise InvalidMessageError(f"the payload is nested more than {MAX_NESTING_DEPTH} deep")
    match value:
        case str():
            return value[:MAX_STRING_LENGTH]
        case list():
            items = value[:max_list_length]
            return [_truncate_json(item, max_list_length, depth + 1) for item in items]
        case dict():
            return {
                key: _truncate_json(item, max_list_length, depth + 1) for key, item in value.items()
            }
    return value


def _serialise_object(value: object) -> object:
    """Return a JSON-serialisable form of `value`, a dataclass, enum member or frozenset."""
    if is_dataclass(value):
        return vars(value)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, frozenset):
        return list(value)
    raise TypeError(f"a message cannot contain a value of type {type(value).__name__}")


# An encoder instance is used instead of `json.dumps`, which a notebook may have reassigned.
_JSON_ENCODER = json.JSONEncoder(default=_serialise_object)
