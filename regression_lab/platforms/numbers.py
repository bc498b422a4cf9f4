"""Read the numbers in a gradebook export, which are formatted for the instructor's locale."""

import re
from collections.abc import Iterable, Set
from decimal import Decimal

DECIMAL_SEPARATORS = frozenset(".,")

# Matches a number for each decimal separator. The other separator may group thousands.
_NUMBER_PATTERNS = {
    decimal_separator: re.compile(
        rf"(?P<integer>-?(?:\d+|[1-9]\d{{0,2}}(?:[{group_separator}'\u2019\s]\d{{3}})+))"
        rf"(?:[{decimal_separator}](?P<fraction>\d+))?"
    )
    for decimal_separator, group_separator in (".,", ",.")
}


def parse_possible_values(text: str, decimal_separators: Set[str]) -> set[Decimal]:
    """Return each value that `text` can have. The result is empty if `text` is not a number.

    `decimal_separators` only decides between two values, as for "1,000".
    """
    values_by_separator = _parse_by_separator(text)
    separators = (values_by_separator.keys() & decimal_separators) or values_by_separator.keys()
    return {values_by_separator[separator] for separator in separators}


def detect_decimal_separators(cells: Iterable[str]) -> frozenset[str]:
    """Return the decimal separators with which every number in `cells` can be read."""
    separator_sets = (_parse_by_separator(cell).keys() for cell in set(cells))
    return DECIMAL_SEPARATORS.intersection(*filter(None, separator_sets))


def is_number(text: str) -> bool:
    """Return whether `text` is a number in any locale."""
    return bool(_parse_by_separator(text))


def count_decimal_places(number: Decimal) -> int:
    """Return the number of digits after the decimal separator, including trailing zeros."""
    return len(f"{number:f}".partition(".")[2])


def _parse_by_separator(text: str) -> dict[str, Decimal]:
    values_by_separator = {}
    for separator, pattern in _NUMBER_PATTERNS.items():
        if match := pattern.fullmatch(text.strip()):
            integer_digits = re.sub(r"[^-\d]", "", match["integer"])
            values_by_separator[separator] = Decimal(f"{integer_digits}.{match['fraction'] or ''}")
    return values_by_separator
