"""Encode rows as CSV, and escape text that a spreadsheet would evaluate."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

type CsvValue = str | float | None
type CsvRow = Sequence[CsvValue]

BYTE_ORDER_MARK = "\ufeff"  # Excel decodes a CSV file as UTF-8 only if it starts with a BOM

_FORMULA_PREFIX_PATTERN = re.compile(r"\s*[-=+@]|[\t\r]")


def format_csv(rows: Iterable[CsvRow], *, escape_formulas: bool = True) -> str:
    """Return `rows` as CSV text, in which None is an empty cell.

    If `escape_formulas` is true, each string is passed through `escape_formula`.
    """
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    for row in rows:
        writer.writerow(_format_value(value, escape_formulas) for value in row)
    return buffer.getvalue()


def escape_formula(text: str) -> str:
    """Return `text`, with a leading apostrophe if a spreadsheet would evaluate it as a formula."""
    return f"'{text}" if _FORMULA_PREFIX_PATTERN.match(text) else text


def format_boolean(value: bool) -> str:
    return "yes" if value else "no"


def _format_value(value: CsvValue, escape_formulas: bool) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return escape_formula(value) if escape_formulas else value
    return f"{value:.10g}"
