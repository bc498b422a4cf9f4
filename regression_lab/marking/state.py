"""What the grader records in marks.xlsx for the next round, in a hidden sheet.

Stored format: the field names of these records, and of those in revisions.py, are JSON keys.
The JSON is compressed and base64-encoded, because spreadsheet programs alter other text on saving.
"""

import base64
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from itertools import batched

import msgspec

from regression_lab import limits
from regression_lab.marking.revisions import CellContent, Revision, StoredCell, compute_digest
from regression_lab.marking.workbook_schema import PointsKind

FORMAT_VERSION = 3  # version 2 has no state
_CHUNK_LENGTH = 30_000  # Excel limits a cell to 32,767 characters


class StateError(Exception):
    """The stored state is damaged, or a newer release wrote it."""


class CellKind(StrEnum):
    """The editable cells whose revisions are stored by key."""

    MARK = auto()
    COMMENT = auto()
    FILE_OWNER = auto()
    FILE_COUNTS = auto()


@dataclass(frozen=True)
class StoredPoints:
    """A row that the grader wrote into the sheet of adjustments or of manual totals."""

    kind: PointsKind
    row_id: str  # stays the same when the row is edited
    student_name: str
    student_id: str
    lab_name: str | None
    points: float | None  # None if the row was deleted
    reason: str
    revision: Revision


@dataclass(frozen=True)
class Baseline:
    """A student's latest final result for a lab, or their first result until one is final."""

    student_name: str
    student_id: str
    lab_name: str
    recorded_at: float  # Unix time
    path: str  # of the file that counted
    checksum: str
    code_score: int | None  # None if it is unknown, as in a version 2 workbook
    total: float | None
    answer_digests: Mapping[int, str]  # by question number
    # The digests of the student's other answers that already had a mark.
    other_marked_digests: frozenset[str] = frozenset()


@dataclass(frozen=True)
class WrittenGrade:
    """A grade that a run wrote into a file to import."""

    lab_name: str
    student_id: str  # the id that the import matches on
    column: str  # the heading of the grade column
    grade: float  # after scaling
    written_at: float  # Unix time
    is_total: bool = True  # False in a file of code scores, written before any marking


@dataclass(frozen=True)
class RoundScore:
    """One person's grade in the round that wrote the workbook."""

    student_label: str
    lab_name: str
    score: float | None  # None if the grade was held


@dataclass(frozen=True)
class WorkbookState:
    """Everything that one workbook stores besides its visible cells."""

    version: int = FORMAT_VERSION
    graded_at: float = 0  # Unix time
    scores: tuple[RoundScore, ...] = ()
    cells: Mapping[str, StoredCell] = field(default_factory=dict)  # by `create_cell_key`
    automatic_zero_keys: frozenset[str] = frozenset()  # mark cells that the grader set to 0
    points_rows: tuple[StoredPoints, ...] = ()
    baselines: tuple[Baseline, ...] = ()
    written_grades: frozenset[WrittenGrade] = frozenset()
    export_digests: frozenset[str] = frozenset()  # of each gradebook export that a round has read

    @property
    def is_legacy(self) -> bool:
        return self.version < FORMAT_VERSION


LEGACY_STATE = WorkbookState(version=2)


def create_cell_key(kind: CellKind, *row_identity: CellContent) -> str:
    """Return the key of the cell of `kind` in the row that has the cells `row_identity`."""
    return compute_digest((kind.value, *row_identity))


def encode_state(state: WorkbookState) -> list[str]:
    """Return `state` as the text of consecutive cells."""
    content = msgspec.json.encode(state)
    text = base64.b64encode(zlib.compress(content)).decode()
    return ["".join(chunk) for chunk in batched(text, _CHUNK_LENGTH, strict=False)]


def decode_state(chunks: Sequence[str]) -> WorkbookState:
    """Return the state that `encode_state` converted to `chunks`, or raise `StateError`."""
    decompressor = zlib.decompressobj()
    try:
        compressed_content = base64.b64decode("".join(chunks), validate=True)
        content = decompressor.decompress(compressed_content, limits.MAX_SHEET_BYTES)
        if not decompressor.eof:
            raise StateError("its content is incomplete")
        state = msgspec.json.decode(content, type=WorkbookState)
    except (ValueError, zlib.error, msgspec.DecodeError) as error:
        raise StateError(f"its content is damaged ({error})") from None
    if state.version > FORMAT_VERSION:
        raise StateError(f"it has format version {state.version}, from a newer release")
    return state
