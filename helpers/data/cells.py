"""Classify the text of a single cell."""

import re

COMMENT_PREFIXES = ("#", "%")

_MISSING_MARKER_PATTERN = re.compile(r"|na|#?n/a|nan|null|none|[-–—.?*]+", re.IGNORECASE)
_UNIT_SYMBOL_PATTERN = r"(?:[A-Z]{0,2}[$£€¥₹₩₽₺%])?"
_NUMBER_PATTERN = re.compile(
    rf"""
    (?P<sign>[-+]?) (?P<prefix>{_UNIT_SYMBOL_PATTERN}) \s?
    (?P<digits>[-+]?(?:
        # No thousands separator: 12, 12.5, 12,5, .5 or 1e-3
        (?P<ungrouped>(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?)
        # Groups of three digits, then optional decimals after a different character: 1,234.5
        | [1-9]\d{{0,2}} (?P<separator>[.,\s'’]) \d{{3}} (?:(?P=separator)\d{{3}})*
          (?:(?!(?P=separator))[.,]\d+)?
    ))
    \s? (?P<suffix>{_UNIT_SYMBOL_PATTERN})
    """,
    re.VERBOSE,
)
_DATE_OR_TIME_PATTERN = re.compile(
    r"""
    \d+([-/.])\d+\1\d+      # 2024-01-31
    | \d{4}[-/]\d\d?$       # 2024-01
    | \d\d?[-/]\d{4}$       # 01/2024
    | \d+:\d\d              # 12:30
    | .*\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b\W*\d   # 31 Jan 2024
    """,
    re.IGNORECASE | re.VERBOSE,
)
_LEADING_DIGIT_PATTERN = re.compile(r"[^\w#]*\d")
_DIGIT_PATTERN = re.compile(r"\d")


def match_number(cell: str) -> re.Match[str] | None:
    """Return the parts of the number in `cell`, or None if `cell` is not a number.

    The groups are sign, prefix, digits, suffix, and either ungrouped or separator.
    """
    return _NUMBER_PATTERN.fullmatch(cell.replace("\N{MINUS SIGN}", "-"))


def is_number(cell: str) -> bool:
    """Return whether `cell` is a number, with an optional currency or percent symbol."""
    return match_number(cell) is not None


def is_missing(cell: str) -> bool:
    """Return whether `cell` is empty or a common marker of a missing value, such as NA."""
    return _MISSING_MARKER_PATTERN.fullmatch(cell) is not None


def is_date_or_time(cell: str) -> bool:
    """Return whether `cell` starts with a date or a time."""
    return _DATE_OR_TIME_PATTERN.match(cell) is not None


def is_data_like(cell: str) -> bool:
    """Return whether `cell` starts like a number or a date, and so is unlikely to be a heading."""
    return bool(_LEADING_DIGIT_PATTERN.match(cell)) or is_number(cell) or is_date_or_time(cell)


def contains_digit(text: str) -> bool:
    """Return whether any character of `text` is a digit."""
    return _DIGIT_PATTERN.search(text) is not None
