"""Detect which lab a notebook contains, and verify that its exercises match this course.

The only metadata that is read is the course's fingerprint.
"""

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass
from typing import NamedTuple

from helpers.checks.labs import LAB_NAMES, get_exercises
from labcheck import find_defined_functions
from regression_lab.collect.errors import UngradableFileError, UngradableKind, UngradableReason
from regression_lab.collect.notebook_parser import Cell, ParsedNotebook, find_checked_names
from regression_lab.course.fingerprint import METADATA_KEY, FingerprintStatus, compare_fingerprint
from regression_lab.course.template_lines import is_template_line

_MAJORITY_FRACTION = 0.5


@dataclass(frozen=True)
class AdditionalLab:
    """The notebook also contains the lab `lab_name`, which is not graded from this file."""

    lab_name: str


@dataclass(frozen=True)
class MissingExercises:
    """The notebook has no fingerprint, and neither defines nor checks `exercise_names`."""

    exercise_names: tuple[str, ...]


@dataclass(frozen=True)
class ExecutedTextCells:
    """Markdown or raw cells define `exercise_names`, and are run as code."""

    exercise_names: tuple[str, ...]


@dataclass(frozen=True)
class IgnoredTextCells:
    """The only attempts at `exercise_names` are in Markdown or raw cells that are not run."""

    exercise_names: tuple[str, ...]


type NotebookNote = AdditionalLab | MissingExercises | ExecutedTextCells | IgnoredTextCells


@dataclass(frozen=True)
class DetectedLab:
    """The lab that a notebook is graded as, and the notes on that notebook for the instructor."""

    lab_name: str
    notes: tuple[NotebookNote, ...]


@dataclass(frozen=True)
class _NotebookFeatures:
    """The parts of a notebook that identify its lab."""

    code: str
    first_lines: tuple[str, ...]  # the first source line of each cell
    function_names: Set[str]
    fingerprint: object  # the unvalidated JSON value in the notebook's metadata

    @property
    def declared_lab_name(self) -> object:
        """The unvalidated lab name in `fingerprint`, or None."""
        return self.fingerprint.get("lab") if isinstance(self.fingerprint, dict) else None

    def instantiates_lab(self, lab_name: str) -> bool:
        """Return whether the code calls `Lab` with `lab_name`."""
        return bool(re.search(rf"Lab\(\s*[\"']{lab_name}", self.code))

    def compute_defined_fraction(self, lab_name: str) -> float:
        """Return the fraction of the exercises of `lab_name` that the code defines."""
        exercises = get_exercises(lab_name)
        return sum(exercise.name in self.function_names for exercise in exercises) / len(exercises)

    def defines_most_exercises(self, lab_name: str) -> bool:
        return self.compute_defined_fraction(lab_name) > _MAJORITY_FRACTION


class _LabRank(NamedTuple):
    """A sort key for a candidate lab, with its fields in order of precedence.

    Students copy functions between labs, so the defined fraction has the lowest precedence.
    """

    is_requested: bool
    is_declared: bool
    template_cell_count: int
    is_instantiated: bool
    defined_fraction: float


def detect_lab(notebook: ParsedNotebook, requested_lab_name: str | None) -> DetectedLab:
    """Return the lab in `notebook`, preferring `requested_lab_name` if it contains several labs.

    Raises `UngradableFileError` if `notebook` contains no lab of this course, or if its exercises
    differ from the course's.
    """
    features = _extract_features(notebook)
    candidate_lab_names = [
        lab_name
        for lab_name in LAB_NAMES
        if features.instantiates_lab(lab_name) or features.defines_most_exercises(lab_name)
    ]
    if not candidate_lab_names:
        raise UngradableFileError(_classify_unmatched_notebook(features))
    best_lab_name, *other_lab_names = sorted(
        candidate_lab_names,
        key=lambda lab_name: _rank_lab(lab_name, features, requested_lab_name),
        reverse=True,
    )
    additional_lab_notes = [
        AdditionalLab(name) for name in other_lab_names if features.instantiates_lab(name)
    ]
    notes = (
        *additional_lab_notes,
        *_verify_exercises(best_lab_name, features),
        *_create_text_cell_notes(best_lab_name, notebook),
    )
    return DetectedLab(best_lab_name, notes)


def _create_text_cell_notes(lab_name: str, notebook: ParsedNotebook) -> list[NotebookNote]:
    """Return the notes on the exercises that `notebook` defines in Markdown or raw cells."""
    code_cells = [cell for cell in notebook.cells if cell.is_code]
    text_cells = [cell for cell in notebook.cells if not cell.is_code]
    restored_cells = [cell for cell in code_cells if cell.saved_cell]
    attempted_names = _find_attempted_exercises(lab_name, code_cells)
    notes: list[NotebookNote] = []
    if executed_names := _find_attempted_exercises(lab_name, restored_cells):
        notes.append(ExecutedTextCells(executed_names))
    if ignored_names := tuple(
        exercise_name
        for exercise_name in _find_attempted_exercises(lab_name, text_cells)
        if exercise_name not in attempted_names
    ):
        notes.append(IgnoredTextCells(ignored_names))
    return notes


def _find_attempted_exercises(lab_name: str, cells: Iterable[Cell]) -> tuple[str, ...]:
    """Return the names of the exercises of `lab_name` that an edited cell of `cells` defines."""
    defined_names: set[str] = set()
    for cell in cells:
        function_names = find_defined_functions(cell.source)
        lines = cell.source.split("\n")
        if function_names and not all(is_template_line(lab_name, line) for line in lines):
            defined_names |= function_names
    return tuple(
        exercise.name for exercise in get_exercises(lab_name) if exercise.name in defined_names
    )


def _extract_features(notebook: ParsedNotebook) -> _NotebookFeatures:
    metadata = notebook.document.get("metadata")
    function_names: set[str] = set()
    for source in notebook.code_sources:
        function_names |= find_defined_functions(source)
    return _NotebookFeatures(
        code="\n".join(notebook.code_sources),
        first_lines=tuple(cell.source.partition("\n")[0] for cell in notebook.cells),
        function_names=function_names,
        fingerprint=metadata.get(METADATA_KEY) if isinstance(metadata, dict) else None,
    )


def _classify_unmatched_notebook(features: _NotebookFeatures) -> UngradableReason:
    if features.declared_lab_name in (None, *LAB_NAMES):
        return UngradableReason(UngradableKind.UNRELATED_NOTEBOOK)
    return UngradableReason(UngradableKind.UNKNOWN_LAB, lab_name=str(features.declared_lab_name))


def _rank_lab(
    lab_name: str, features: _NotebookFeatures, requested_lab_name: str | None
) -> _LabRank:
    defines_most_exercises = features.defines_most_exercises(lab_name)
    return _LabRank(
        is_requested=defines_most_exercises and lab_name == requested_lab_name,
        is_declared=defines_most_exercises and lab_name == features.declared_lab_name,
        template_cell_count=sum(is_template_line(lab_name, line) for line in features.first_lines),
        is_instantiated=features.instantiates_lab(lab_name),
        defined_fraction=features.compute_defined_fraction(lab_name),
    )


def _verify_exercises(lab_name: str, features: _NotebookFeatures) -> list[NotebookNote]:
    """Raise `UngradableFileError` if the exercises in `features` differ from those of `lab_name`.

    Return a `MissingExercises` note if the notebook has no fingerprint and lacks an exercise.
    """
    comparison = compare_fingerprint(lab_name, features.fingerprint)
    match comparison.status:
        case FingerprintStatus.MATCH:
            return []
        case FingerprintStatus.ABSENT:
            return _verify_exercise_cells(lab_name, features)
        case FingerprintStatus.DIFFERENT_EXERCISES:
            raise _create_different_exercises_error(lab_name, comparison.differing_exercises)
        case FingerprintStatus.UNKNOWN_LAB:
            raise UngradableFileError(
                UngradableReason(UngradableKind.UNKNOWN_LAB, lab_name=comparison.unknown_lab_name)
            )


def _verify_exercise_cells(lab_name: str, features: _NotebookFeatures) -> list[NotebookNote]:
    """Compare the exercises of `lab_name` with the `features` of a notebook with no fingerprint.

    A function counts as an exercise if the notebook defines it and calls `lab.check` on it.
    """
    checked_exercise_names = find_checked_names(features.code)
    course_exercise_names = {
        exercise.name
        for course_lab_name in LAB_NAMES
        for exercise in get_exercises(course_lab_name)
    }
    if (
        unknown_exercise_names := (checked_exercise_names & features.function_names)
        - course_exercise_names
    ):
        raise _create_different_exercises_error(lab_name, tuple(sorted(unknown_exercise_names)))
    present_exercise_names = checked_exercise_names | features.function_names
    missing_exercise_names = tuple(
        exercise.name
        for exercise in get_exercises(lab_name)
        if exercise.name not in present_exercise_names
    )
    return [MissingExercises(missing_exercise_names)] if missing_exercise_names else []


def _create_different_exercises_error(
    lab_name: str, exercise_names: tuple[str, ...]
) -> UngradableFileError:
    kind = UngradableKind.DIFFERENT_EXERCISES
    return UngradableFileError(
        UngradableReason(kind, lab_name=lab_name, exercise_names=exercise_names)
    )
