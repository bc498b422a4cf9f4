"""Detect how the lines of a text table are split into cells."""

import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from helpers.data.cells import COMMENT_PREFIXES, contains_digit

WHITESPACE_DELIMITER = " "  # the delimiter that represents any run of spaces or tabs
_DEFAULT_DELIMITER = ","
_CANDIDATE_LINE_COUNT = 60
_SAMPLE_LINE_COUNT = 30

# Delimiters in descending priority. The comma has low priority because it may be a decimal mark.
_DELIMITER_PATTERNS = (
    ("\t", r"\t"),
    (";", r";"),
    ("|", r"\|"),
    (WHITESPACE_DELIMITER, r"[^\s,]  +[^\s,]"),  # aligned columns
    (
        WHITESPACE_DELIMITER,
        r"^(?=.* )(?:(?:[^\s,]+|\S?\d+,\d+%?)(?: |$))+$",
    ),  # commas only inside numbers
    (",", r","),
    (WHITESPACE_DELIMITER, r" "),
)


@dataclass(frozen=True)
class Dialect:
    """The delimiter of a table, and the lines from which the delimiter was detected."""

    delimiter: str
    typical_word_count: int = 0  # the column count, if the delimiter is WHITESPACE_DELIMITER
    first_lines: Sequence[str] = ()

    def has_space_after_delimiter(self, row_number: int) -> bool:
        """Return whether row `row_number` has a comma or semicolon delimiter and then a space."""
        if self.delimiter not in (",", ";") or not 1 <= row_number <= len(self.first_lines):
            return False
        return f"{self.delimiter} " in _mask_quoted_text(self.first_lines[row_number - 1])


def detect_dialect(first_lines: Sequence[str]) -> Dialect:
    """Return the dialect of the text file that starts with `first_lines`."""
    sample_lines = _sample_data_lines(first_lines)
    word_counts = [len(line.split()) for line in sample_lines]
    return Dialect(
        delimiter=_detect_delimiter(sample_lines),
        typical_word_count=statistics.mode(word_counts or [0]),
        first_lines=first_lines,
    )


def _sample_data_lines(lines: Sequence[str]) -> Sequence[str]:
    """Return the last data lines of `lines`; the first lines may be titles or comments."""
    last_lines = lines[-_CANDIDATE_LINE_COUNT:]
    numeric_lines = [_mask_quoted_text(line) for line in last_lines if contains_digit(line)]
    data_lines = [line for line in numeric_lines if not line.startswith(COMMENT_PREFIXES)]
    return data_lines[-_SAMPLE_LINE_COUNT:] or numeric_lines or last_lines


def _detect_delimiter(lines: Sequence[str]) -> str:
    """Return the first delimiter whose pattern matches more than half of `lines`."""
    for delimiter, pattern in _DELIMITER_PATTERNS:
        match_count = sum(1 for line in lines if re.search(pattern, line))
        if match_count > len(lines) / 2:
            return delimiter
    return _DEFAULT_DELIMITER


def _mask_quoted_text(line: str) -> str:
    """Return the stripped `line`, with each quoted string replaced by one letter."""
    return re.sub('"[^"]*"', "a", line).strip(" \n")
