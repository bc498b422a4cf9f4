"""Validate the arguments of `read_xy`."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

type ColumnSelector = str | int  # a column name, or a zero-based column position
type RowRange = tuple[int, int]  # the first and last row number, inclusive


@dataclass(frozen=True)
class ReadOptions:
    """The validated arguments of `read_xy`."""

    column_selectors: tuple[ColumnSelector, ColumnSelector]  # the `x` and `y` arguments
    row_ranges: tuple[RowRange, ...]  # empty if `rows` is None
    sentinel_values: tuple[float, ...]  # the numbers in `missing`
    missing_markers: frozenset[str]  # the strings in `missing`
    should_detect_sentinels: bool  # False for missing=[]
    decimal_mark: str | None
    sheet_name: str | None

    @property
    def first_row_number(self) -> int:
        """The lowest row number in `row_ranges`, or 0 if there are no ranges."""
        return min((range_start for range_start, _ in self.row_ranges), default=0)


def parse_options(
    x: ColumnSelector,
    y: ColumnSelector,
    *,
    rows: object,
    missing: object,
    decimal: str | None,
    sheet: str | None,
) -> ReadOptions:
    """Return the arguments of `read_xy` as ReadOptions, or raise TypeError or ValueError."""
    _validate_column_selector("x", x)
    _validate_column_selector("y", y)
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
    missing_values = _parse_missing_values(missing)
    return ReadOptions(
        column_selectors=(x, y),
        row_ranges=tuple(_parse_row_ranges(rows)),
        sentinel_values=tuple(float(value) for value in missing_values if isinstance(value, Real)),
        missing_markers=frozenset(value for value in missing_values if isinstance(value, str)),
        should_detect_sentinels=missing is None or bool(missing_values),
        decimal_mark=decimal,
        sheet_name=sheet,
    )


def _validate_column_selector(parameter_name: str, selector: object) -> None:
    if isinstance(selector, bool) or not isinstance(selector, str | Integral):
        raise TypeError(
            f"{parameter_name} must be a column name or a position from 0, not {selector!r}."
        )


def _parse_missing_values(missing: object) -> list[object]:
    if missing is None:
        return []
    missing_values = np.array(missing, object, ndmin=1).tolist()
    if not all(isinstance(value, Real | str) for value in missing_values):
        raise TypeError(
            f"missing must be a number such as -999, a string, or a list of them, not {missing!r}."
        )
    return missing_values


def _parse_row_ranges(rows: Any) -> list[RowRange]:
    match rows:
        case None:
            return []
        case range(step=1):
            return _parse_row_ranges((rows.start, rows.stop - 1))
        case [Integral(), Integral()] if 0 < rows[0] <= rows[1]:
            return [(rows[0], rows[1])]
        case [[*_], *_]:
            return [
                row_range for nested_rows in rows for row_range in _parse_row_ranges(nested_rows)
            ]
    raise ValueError(
        f"rows is {rows!r:.60}; it must be a first and a last row number, as in rows=(2, 20)."
    )
