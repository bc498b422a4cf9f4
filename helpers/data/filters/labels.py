"""Classify a row's label by its pattern of letters and digits, in any language."""

import re
from collections.abc import Sequence
from enum import IntEnum

from helpers.data.cells import is_data_like, is_missing, is_number

LETTERS_TOKEN = "a"
NUMBER_TOKEN = "9"
_LETTERS_PATTERN = re.compile(r"[^\W\d]+")
_NUMBER_PATTERN = re.compile(r"\d[\d.,]*")


class LabelKind(IntEnum):
    """How much a row's label differs from the labels above it, in increasing order."""

    ORDINARY = 0  # no label, a repeated label, or `p4` below p1, p2 and p3
    NEW_NAME = 1  # `Mean` below Ana and Ben
    DISTINCT = 2  # `Mean` below p1, p2 and p3, or below numbers or empty cells


def classify_label(cells: Sequence[str], preceding_rows: Sequence[Sequence[str]]) -> LabelKind:
    """Return how much the text in `cells` differs from the text in `preceding_rows`."""
    label_kinds = {
        _classify_cell(cells, position, preceding_rows) for position in range(len(cells))
    }
    if LabelKind.DISTINCT in label_kinds:
        return LabelKind.DISTINCT
    if LabelKind.NEW_NAME in label_kinds and LabelKind.ORDINARY not in label_kinds:
        return LabelKind.NEW_NAME
    return LabelKind.ORDINARY


def compute_cell_pattern(cell: str) -> str:
    """Return `cell` with one token in place of each run of letters and each number.

    >>> compute_cell_pattern("Plot 12.5b")
    'a 9a'
    """
    return _NUMBER_PATTERN.sub(NUMBER_TOKEN, _LETTERS_PATTERN.sub(LETTERS_TOKEN, cell)).lstrip("-")


def _classify_cell(
    cells: Sequence[str], position: int, preceding_rows: Sequence[Sequence[str]]
) -> LabelKind | None:
    """Return the kind of label in `cells[position]`, or None if that cell is no evidence."""
    cell = cells[position]
    if is_missing(cell) or is_number(cell):
        return None
    column_cells = {row[position] for row in preceding_rows if position < len(row)}
    column_patterns = {
        compute_cell_pattern(column_cell)
        for column_cell in column_cells
        if not is_missing(column_cell)
    }
    pattern = compute_cell_pattern(cell)
    if pattern in column_patterns and NUMBER_TOKEN in pattern:
        return LabelKind.ORDINARY
    if LETTERS_TOKEN not in pattern or cell in column_cells:
        return None

    if not column_patterns:
        # In an otherwise empty column, text that follows the numbers may be only a remark.
        is_distinct = not any(map(is_data_like, cells[:position]))
    else:
        is_distinct = len(column_patterns) == 1 and NUMBER_TOKEN in next(iter(column_patterns))
    return LabelKind.DISTINCT if is_distinct else LabelKind.NEW_NAME
