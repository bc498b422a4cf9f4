"""Infer how a column formats its numbers, and parse its cells in that format."""

import math
import re
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

import numpy as np

from helpers.data.blocks import CellArray
from helpers.data.cells import is_date_or_time, is_missing, match_number
from helpers.data.decimals import parse_plain_decimals
from helpers.data.limits import MAX_CELL_BYTES
from helpers.data.options import ReadOptions
from helpers.inputs import Array

# The decimal mark that each thousands separator implies.
IMPLIED_DECIMAL_MARKS = {".": ",", ",": "."}
_DECIMAL_MARKS = frozenset(".,")
_AMBIGUOUS_NUMBER_PATTERN = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")  # 1,234 may be 1234 or 1.234


class ParseFailureKind(Enum):
    """Why a cell is not a number in its column's format."""

    NOT_A_NUMBER = auto()
    DATE_OR_TIME = auto()
    DIFFERENT_SYMBOL = auto()
    AMBIGUOUS_SEPARATOR = auto()
    UNEXPECTED_THOUSANDS_SEPARATOR = auto()
    OVERFLOW = auto()


@dataclass(frozen=True)
class ParseFailure:
    """The result of parsing an invalid cell."""

    kind: ParseFailureKind
    separator: str = ""  # set for AMBIGUOUS_SEPARATOR and UNEXPECTED_THOUSANDS_SEPARATOR


@dataclass(frozen=True)
class NumberFormat:
    """How one column formats its numbers."""

    decimal_mark: str | None  # None if the decimal mark is unknown
    is_decimal_mark_confirmed: bool  # True if the `decimal` argument or a cell determines the mark
    allows_thousands_separators: bool
    symbol: str  # a currency or percent symbol, or an empty string
    missing_markers: frozenset[str]

    def parse_cell(self, cell: str) -> float | ParseFailure:
        """Return the number in `cell`, NaN for a missing value, or else a ParseFailure."""
        stripped_cell = cell.strip()
        if is_missing(stripped_cell) or stripped_cell in self.missing_markers:
            return math.nan
        number_match = match_number(stripped_cell)
        if number_match is None and is_date_or_time(stripped_cell):
            return ParseFailure(ParseFailureKind.DATE_OR_TIME)
        may_be_truncated = len(cell) >= MAX_CELL_BYTES
        if number_match is None or may_be_truncated:
            return ParseFailure(ParseFailureKind.NOT_A_NUMBER)
        if _get_symbol(number_match) != self.symbol:
            return ParseFailure(ParseFailureKind.DIFFERENT_SYMBOL)
        return self._convert_number(number_match)

    def parse_column(self, cells: CellArray) -> Array:
        """Return the numbers in `cells`, with NaN if missing and infinity if invalid."""

        @cache  # Caching is about seven times faster on a long column of repeated prices.
        def parse_encoded_cell(cell: bytes) -> float:
            result = self.parse_cell(cell.decode(errors="replace"))
            return math.inf if isinstance(result, ParseFailure) else result

        if self.symbol:
            return np.array(list(map(parse_encoded_cell, cells.tolist())), float)
        values, is_parsed = parse_plain_decimals(cells, self.decimal_mark)
        remaining_indices = np.flatnonzero(~is_parsed)
        values[remaining_indices] = list(map(parse_encoded_cell, cells[remaining_indices].tolist()))
        return values

    def _convert_number(self, number_match: re.Match[str]) -> float | ParseFailure:
        separator = number_match["separator"]
        ambiguous_separator = _get_ambiguous_separator(number_match)
        if ambiguous_separator and ambiguous_separator != self.decimal_mark:
            separator = ambiguous_separator
            if not (self.allows_thousands_separators and self.is_decimal_mark_confirmed):
                return ParseFailure(ParseFailureKind.AMBIGUOUS_SEPARATOR, separator)

        digits = number_match["digits"]
        if separator:
            if separator == self.decimal_mark or not self.allows_thousands_separators:
                return ParseFailure(ParseFailureKind.UNEXPECTED_THOUSANDS_SEPARATOR, separator)
            digits = digits.replace(separator, "")
        value = float(digits.replace(",", "."))
        if math.isinf(value):
            return ParseFailure(ParseFailureKind.OVERFLOW)
        return -value if number_match["sign"] == "-" else value


def infer_number_format(
    sample_cells: Sequence[str],
    detected_decimal_marks: set[str],
    delimiter: str,
    options: ReadOptions,
) -> NumberFormat:
    """Return the format of the column that starts with `sample_cells`.

    `detected_decimal_marks` is the result of `find_decimal_marks` for the table.
    """
    number_matches = [number_match for cell in sample_cells if (number_match := match_number(cell))]
    symbol = statistics.mode([_get_symbol(number_match) for number_match in number_matches] or [""])
    grouped_number_count = sum(
        1
        for number_match in number_matches
        if number_match["separator"] or _get_ambiguous_separator(number_match)
    )
    is_mark_explicit = options.decimal_mark is not None
    return NumberFormat(
        decimal_mark=options.decimal_mark or _infer_decimal_mark(detected_decimal_marks, delimiter),
        is_decimal_mark_confirmed=is_mark_explicit or len(detected_decimal_marks) == 1,
        allows_thousands_separators=is_mark_explicit or bool(symbol) or grouped_number_count > 1,
        symbol=symbol,
        missing_markers=options.missing_markers,
    )


def find_decimal_marks(cells: Iterable[str]) -> set[str]:
    """Return the decimal marks that unambiguous `cells`, such as 2,5 or $1,000, establish."""
    decimal_marks: set[str] = set()
    for cell in cells:
        if not _DECIMAL_MARKS.isdisjoint(cell) and (number_match := match_number(cell)):
            decimal_marks |= _find_marks_in_number(number_match)
    return decimal_marks


def _find_marks_in_number(number_match: re.Match[str]) -> frozenset[str]:
    decimal_marks = _DECIMAL_MARKS.intersection(number_match["digits"])
    if separator := number_match["separator"]:
        return decimal_marks - {separator} or frozenset(IMPLIED_DECIMAL_MARKS.get(separator, ""))
    if ambiguous_separator := _get_ambiguous_separator(number_match):
        has_currency_prefix = number_match["prefix"] not in ("", "%")
        return frozenset(".") if ambiguous_separator == "," and has_currency_prefix else frozenset()
    return decimal_marks


def _infer_decimal_mark(detected_decimal_marks: set[str], delimiter: str) -> str | None:
    if len(detected_decimal_marks) == 1:
        return next(iter(detected_decimal_marks))
    # Semicolon-delimited files often write one thousand as 1.000, so no decimal mark is assumed.
    if detected_decimal_marks or delimiter == ";":
        return None
    return "."


def _get_symbol(number_match: re.Match[str]) -> str:
    return number_match["prefix"] + number_match["suffix"]


def _get_ambiguous_separator(number_match: re.Match[str]) -> str | None:
    """Return the character of `number_match` that may mark decimals or thousands, or None."""
    match = _AMBIGUOUS_NUMBER_PATTERN.fullmatch(number_match["ungrouped"] or "")
    return match[1] if match else None
