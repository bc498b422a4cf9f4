"""The fingerprint in a notebook's metadata, which identifies the exercises that it was built for.

A fingerprint maps each exercise's signature to a digest of its reference solution's results, so
text, hints and mistakes can change without changing the fingerprint. The arguments are stored at an
exercise's first build, so the digest is independent of later changes to the case generator or to
NumPy's random streams.
"""

import hashlib
import json
import math
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import Any, TypedDict

import numpy as np

from helpers.checks.labs import LAB_NAMES, get_exercises
from helpers.inputs import Array
from labcheck import Exercise, NonNumeric, call_formula, generate_cases, normalise_result
from regression_lab.course.starters import STARTER_DIRECTORY
from regression_lab.errors import UserInputError

METADATA_KEY = "regression_lab"
ARGUMENTS_PATH = STARTER_DIRECTORY / "arguments.json"

_DIGEST_CASE_COUNT = 3
_DIGEST_CASE_SEED = 0
_DIGEST_LENGTH = 8
_PLOT_DIGEST = "a picture"  # released notebooks store this value for every plotting exercise

type _JsonCases = list[list[Any]]


class ReferenceSolutionError(UserInputError):
    """An exercise's reference solution raised an exception or returned a non-numeric result."""


class Fingerprint(TypedDict):
    """The value of `METADATA_KEY` in a notebook's metadata."""

    lab: str
    exercises: dict[str, str]  # maps each exercise's signature to its digest


class FingerprintStatus(Enum):
    # The fingerprint is missing or malformed, or belongs to another lab of this course.
    ABSENT = auto()
    MATCH = auto()
    DIFFERENT_EXERCISES = auto()
    UNKNOWN_LAB = auto()


@dataclass(frozen=True)
class FingerprintComparison:
    """How a notebook's fingerprint relates to a lab of this course."""

    status: FingerprintStatus
    # The sorted names of the differing exercises, if `status` is DIFFERENT_EXERCISES.
    differing_exercises: tuple[str, ...] = ()
    unknown_lab_name: str = ""  # the stored lab name, if `status` is UNKNOWN_LAB


@dataclass(frozen=True)
class _ExerciseDigest:
    cases: _JsonCases  # the arguments that `digest` was computed from
    digest: str


@cache
def compute_fingerprint(lab_name: str) -> Fingerprint:
    """Return the fingerprint of the current exercises of `lab_name`."""
    digests = {
        exercise.signature: _compute_exercise_digest(lab_name, exercise).digest
        for exercise in get_exercises(lab_name)
    }
    return {"lab": lab_name, "exercises": digests}


def compare_fingerprint(lab_name: str, fingerprint: object) -> FingerprintComparison:
    """Compare `fingerprint`, which may be any JSON value, with the fingerprint of `lab_name`."""
    match fingerprint:
        case {"lab": str(stored_lab_name)} if stored_lab_name not in LAB_NAMES:
            return FingerprintComparison(
                FingerprintStatus.UNKNOWN_LAB, unknown_lab_name=stored_lab_name
            )
        case {"lab": stored_lab_name, "exercises": dict(stored_digests)} if (
            stored_lab_name == lab_name
        ):
            if exercise_names := _find_differing_exercises(lab_name, stored_digests):
                return FingerprintComparison(FingerprintStatus.DIFFERENT_EXERCISES, exercise_names)
            return FingerprintComparison(FingerprintStatus.MATCH)
    return FingerprintComparison(FingerprintStatus.ABSENT)


def serialise_arguments() -> str:
    """Return the new content of `ARGUMENTS_PATH`: a JSON object with one line per exercise."""
    lines = []
    for lab_name in LAB_NAMES:
        for exercise in get_exercises(lab_name):
            key_json = json.dumps(_format_exercise_key(lab_name, exercise))
            cases_json = json.dumps(
                _compute_exercise_digest(lab_name, exercise).cases, separators=(",", ":")
            )
            lines.append(f"{key_json}:{cases_json}")
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _find_differing_exercises(lab_name: str, stored_digests: dict[str, Any]) -> tuple[str, ...]:
    """Return the sorted names of the exercises of `lab_name` that differ from `stored_digests`."""
    current_digest_pairs = set(compute_fingerprint(lab_name)["exercises"].items())
    stored_digest_pairs = {(signature, str(digest)) for signature, digest in stored_digests.items()}
    exercise_names = {
        signature.partition("(")[0] for signature, _ in current_digest_pairs ^ stored_digest_pairs
    }
    return tuple(sorted(exercise_names))


def _compute_exercise_digest(lab_name: str, exercise: Exercise) -> _ExerciseDigest:
    """Return the digest of `exercise`, computed on new cases if it has no valid stored cases."""
    if exercise.draws:
        return _ExerciseDigest([], _PLOT_DIGEST)
    if stored_cases := _load_stored_cases().get(_format_exercise_key(lab_name, exercise)):
        try:
            return _ExerciseDigest(stored_cases, _hash_results(exercise, stored_cases))
        except ReferenceSolutionError:
            pass  # the stored cases no longer suit the parameters, so new cases are generated
    new_cases = [
        [np.asarray(argument).tolist() for argument in case]
        for case in generate_cases(exercise, _DIGEST_CASE_SEED)[:_DIGEST_CASE_COUNT]
    ]
    return _ExerciseDigest(new_cases, _hash_results(exercise, new_cases))


def _hash_results(exercise: Exercise, cases: _JsonCases) -> str:
    """Return a digest of the reference solution's results on `cases`, to 6 significant digits."""
    result_values = np.concatenate([_call_reference_solution(exercise, case) for case in cases])
    # Adding pi moves zeros and round numbers away from the rounding boundaries.
    formatted_values = " ".join(f"{number + math.pi:.6g}" for number in result_values)
    return hashlib.sha256(formatted_values.encode()).hexdigest()[:_DIGEST_LENGTH]


def _call_reference_solution(exercise: Exercise, case: list[Any]) -> Array:
    """Return the reference solution's result on `case` as a flat array."""
    description = f"the reference solution of {exercise.signature}"
    try:
        result = normalise_result(call_formula(exercise.solution, tuple(case)))
    except Exception as error:  # the author's formula may reject an argument with any exception
        raise ReferenceSolutionError(f"{description} raises {error!r} on {case}") from error
    if result is None or isinstance(result, NonNumeric):
        raise ReferenceSolutionError(f"{description} returns a non-numeric result on {case}")
    return np.ravel(result)


def _format_exercise_key(lab_name: str, exercise: Exercise) -> str:
    return f"{lab_name} {exercise.signature}"


@cache
def _load_stored_cases() -> dict[str, _JsonCases]:
    return json.loads(ARGUMENTS_PATH.read_bytes())
