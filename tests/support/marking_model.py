"""A model of the markers' edits and of the totals that follow from them.

The model imports nothing from the grader. It merges workbooks by a three-way comparison: the main
copy always comes from the latest round, and the second copy may come from any earlier round.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum, auto

from support.platform_models import Account

QUESTION_NUMBERS = (1, 2, 3)
MAX_CODE_SCORE = 7
MAX_TOTAL = 13
BLANK_ANSWERS = ("",) * len(QUESTION_NUMBERS)


class FileKind(Enum):
    NOTEBOOK = auto()
    STARTER = auto()
    DOCUMENT = auto()


@dataclass(frozen=True)
class Content:
    """The content of a submitted file. Equal records have equal bytes."""

    kind: FileKind
    serial_number: int = 0
    code_score: int = 0
    answers: tuple[str, ...] = BLANK_ANSWERS
    has_typed_identity: bool = True


@dataclass(frozen=True)
class File:
    account: Account  # the author
    path: str
    content: Content


class CellKind(Enum):
    MARK = auto()
    COMMENT = auto()
    COUNTS = auto()
    OWNER = auto()
    ADJUSTMENT = auto()
    MANUAL_TOTAL = auto()


POINTS_KINDS = (CellKind.ADJUSTMENT, CellKind.MANUAL_TOTAL)


@dataclass(frozen=True)
class Cell:
    """An editable value of the workbook. A row of points is one value: (points, reason)."""

    kind: CellKind
    account: Account
    # (question number, answer) for a mark or a comment, a `File` for an override, and a serial
    # number for a row of points.
    subject: object


@dataclass
class WorkbookCopy:
    """One marker's copy of a workbook. The value None is an empty cell or a deleted row."""

    original_values: dict
    listed_contents: frozenset[Content]
    edits: dict = field(default_factory=dict)
    # The successive values that later rounds gave to each cell while this copy was not returned.
    later_values: dict = field(default_factory=lambda: defaultdict(list))

    @property
    def values(self):
        return _remove_empty_values(self.original_values | self.edits)


def find_conflicts(main_copy, second_copy, files):
    """Return the cells whose edits in `second_copy` conflict with edits outside that copy."""
    conflicts = set()
    for cell, value in second_copy.edits.items():
        other_values = _get_other_values(cell, main_copy, second_copy)
        if other_values and value not in (other_values[0], other_values[-1]):
            conflicts.add(cell)

    values = merge_copies(main_copy, second_copy)
    for cell in second_copy.edits.keys() & values.keys():
        siblings = [other for other in get_cells(values, cell.kind, cell.account) if other != cell]
        is_new_row = cell not in second_copy.original_values and cell not in main_copy.values
        if cell.kind in POINTS_KINDS and is_new_row:
            if any(other not in second_copy.values for other in siblings):
                conflicts.add(cell)
        elif cell.kind is CellKind.COUNTS:
            selected_files = find_selected_files(values, cell.account, files)
            if len(selected_files) > 1 and cell.subject in selected_files:
                conflicts.add(cell)
    return conflicts


def merge_copies(main_copy, second_copy):
    """Return the values of `main_copy`, with each edit that only `second_copy` has."""
    second_edits = {
        cell: value
        for cell, value in second_copy.edits.items()
        if not _get_other_values(cell, main_copy, second_copy)
    }
    return _remove_empty_values(main_copy.values | second_edits)


def _get_other_values(cell, main_copy, second_copy):
    pending_values = [main_copy.edits[cell]] if cell in main_copy.edits else []
    return second_copy.later_values[cell] + pending_values


def _remove_empty_values(values):
    return {cell: value for cell, value in values.items() if value is not None}


def get_cells(values, kind, account):
    return [cell for cell in values if cell.kind is kind and cell.account == account]


def get_counts(values, file):
    return values.get(Cell(CellKind.COUNTS, file.account, file))


def get_mark_cells(account, content, kind=CellKind.MARK):
    """Return the cell of `kind` for each answer of `content`."""
    return [Cell(kind, account, subject) for subject in enumerate(content.answers, 1)]


def find_selected_files(values, account, files):
    return [file for file in files if file.account == account and get_counts(values, file) == "yes"]


def find_countable_files(values, files):
    """Return the best of one student's `files`, given the overrides in `values`, with any ties."""
    if selected_files := [file for file in files if get_counts(values, file) == "yes"]:
        return selected_files
    has_work = any(file.content.kind is not FileKind.STARTER for file in files)
    countable_kind = FileKind.NOTEBOOK if has_work else FileKind.STARTER
    ranks = {
        file: (file.content.code_score, sum(map(bool, file.content.answers)))
        for file in files
        if file.content.kind is countable_kind and get_counts(values, file) != "no"
    }
    return [file for file, rank in ranks.items() if rank == max(ranks.values())]


def compute_total(values, account, content):
    """Return the total of `account` if `content` counts. An answer without a mark adds 0."""

    def sum_points(kind):
        return sum(values[cell][0] for cell in get_cells(values, kind, account))

    if get_cells(values, CellKind.MANUAL_TOTAL, account):
        score = sum_points(CellKind.MANUAL_TOTAL)
    else:
        marks = [values.get(cell, 0) for cell in get_mark_cells(account, content)]
        score = content.code_score + sum(marks)
    return max(0, score + sum_points(CellKind.ADJUSTMENT))


def find_unaccounted_inputs(values, reviewed_contents, account, files, counted_file):
    """Return the unmarked answers and the unreviewed `files` that forbid a final total.

    `reviewed_contents` maps each cell to the contents that a workbook listed when it was edited.
    """
    work_files = [
        file
        for file in files
        if file.content.kind is not FileKind.STARTER and get_counts(values, file) != "no"
    ]
    for cell in get_cells(values, CellKind.MANUAL_TOTAL, account):
        return [file for file in work_files if file.content not in reviewed_contents[cell]]

    rejected_contents = set()
    if get_counts(values, counted_file) == "yes":
        rejected_contents = reviewed_contents[Cell(CellKind.COUNTS, account, counted_file)]
    other_files = [file for file in work_files if file.content not in rejected_contents]
    inputs = [
        file for file in other_files if file.content.code_score > counted_file.content.code_score
    ]
    for index, cell in enumerate(get_mark_cells(account, counted_file.content)):
        answer = counted_file.content.answers[index]
        if answer and cell not in values:
            inputs.append(cell)
        inputs += [
            file
            for file in other_files
            if file.content.kind is FileKind.DOCUMENT
            or file.content.answers[index] not in ("", answer)
            if cell not in values or file.content not in reviewed_contents[cell]
        ]
    return inputs


def is_decrease_explained(values, edited_cells, account, previous_file, counted_file):
    """Return whether `edited_cells` explain why a total is lower than with `previous_file`."""
    has_manual_total = bool(get_cells(values, CellKind.MANUAL_TOTAL, account))
    if previous_file is None or counted_file is None or has_manual_total:
        return any(cell.kind in POINTS_KINDS for cell in edited_cells)
    if get_counts(values, counted_file) == "yes" or get_counts(values, previous_file) == "no":
        return True
    if any(cell.kind is CellKind.MANUAL_TOTAL for cell in edited_cells):
        return True

    previous_content, content = previous_file.content, counted_file.content
    if compute_total(values, account, content) >= compute_total(values, account, previous_content):
        return bool(edited_cells)
    # The other file lowers the total. Only the marks that were entered for it are decisions.
    cell_pairs = zip(
        get_mark_cells(account, content), get_mark_cells(account, previous_content), strict=True
    )
    undecided_change = content.code_score - previous_content.code_score
    undecided_change += sum(
        values.get(cell, 0) - values.get(previous_cell, 0)
        for cell, previous_cell in cell_pairs
        if cell not in edited_cells
    )
    return undecided_change >= 0
