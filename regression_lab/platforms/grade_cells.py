"""Read the maximum and the existing grades of one column of a gradebook export."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal

from regression_lab.platforms.base import GradeColumn, Platform, Row, SheetLayout
from regression_lab.platforms.numbers import (
    count_decimal_places,
    detect_decimal_separators,
    is_number,
    parse_possible_values,
)

DEFAULT_DECIMAL_PLACES = 2  # Canvas rounds exported grades to this precision

_SCALE_GRADE_PATTERN = re.compile(
    r"[A-F][+-]?|(?:in)?complete|pass(?:ed)?|fail(?:ed)?|(?:un)?satisfactory", re.IGNORECASE
)


class GradeColumnError(Exception):
    """A column does not accept points, or its maximum is unusable. The message is a predicate."""


@dataclass(frozen=True)
class GradeCell:
    """The content of one student's cell in a grade column."""

    text: str  # empty if the student has no grade
    possible_values: frozenset[Decimal] = frozenset()  # empty if `text` is not a number
    decimal_places: int = DEFAULT_DECIMAL_PLACES  # to which the platform rounded the grade

    def shows_grade(self, grade: float) -> bool:
        """Return whether the platform would export `grade` as this cell. Halves round up."""
        half_unit = Decimal(10) ** -self.decimal_places / 2
        return any(
            -half_unit < value - Decimal(str(grade)) <= half_unit for value in self.possible_values
        )


EMPTY_CELL = GradeCell("")


@dataclass(frozen=True)
class ColumnContents:
    """A grade column that accepts points."""

    max_score: float | None  # None if the export has no maximum
    cells: tuple[GradeCell, ...]  # one for each student row


def read_grade_column(
    platform: Platform | None, layout: SheetLayout, student_rows: Sequence[Row], column_index: int
) -> ColumnContents:
    """Return the contents of the column at `column_index`, or raise `GradeColumnError`."""
    column = layout.grade_columns.get(column_index, GradeColumn(title=""))
    texts = [row[column_index].strip() for row in student_rows]
    if platform:
        texts = [platform.parse_grade_cell(text) for text in texts]
    _reject_non_numeric_column(column, texts)

    first_grade_index = min(layout.grade_columns, default=column_index)
    separators = detect_decimal_separators(
        [
            *(grade_column.max_points for grade_column in layout.grade_columns.values()),
            *(cell for row in student_rows for cell in row[first_grade_index:]),
        ]
    )
    max_score = _parse_max_score(column.max_points.strip(), separators)
    value_sets = [frozenset(parse_possible_values(text, separators)) for text in texts]
    decimal_places = DEFAULT_DECIMAL_PLACES
    if platform and platform.has_configurable_precision and max_score:
        decimal_places = _detect_decimal_places([max_score, *frozenset().union(*value_sets)])
    cells = (
        GradeCell(text, values, decimal_places)
        for text, values in zip(texts, value_sets, strict=True)
    )
    return ColumnContents(float(max_score) if max_score else None, tuple(cells))


def _reject_non_numeric_column(column: GradeColumn, texts: Sequence[str]) -> None:
    scale_grades = list(filter(_SCALE_GRADE_PATTERN.fullmatch, texts))
    if column.non_numeric_type:
        cause = f"has the grade type {column.non_numeric_type!r}"
    elif scale_grades and len(scale_grades) >= sum(map(is_number, texts)):
        cause = f"contains pass/fail or letter grades, such as {scale_grades[0]!r}"
    else:
        return
    raise GradeColumnError(
        f"{cause}, so the platform may drop or convert points. Set the assignment to be graded "
        "in points and export again, or omit --roster and enter the grades from totals.csv."
    )


def _parse_max_score(text: str, decimal_separators: frozenset[str]) -> Decimal | None:
    """Return the positive number in `text`, or None if `text` is empty."""
    if not text:
        return None
    match sorted(parse_possible_values(text, decimal_separators)):
        case [max_score] if max_score > 0:
            return max_score
        case [_]:
            raise GradeColumnError(
                f"has the maximum {text!r}, to which no grade can be scaled. "
                "Give the assignment a positive maximum and export again."
            )
        case [smaller_value, larger_value]:
            cause = f"which may mean {smaller_value.normalize():f} or {larger_value:f}"
        case _:
            cause = "which is not a number"
    raise GradeColumnError(
        f"has the maximum {text!r}, {cause}. "
        "Write it in that file as a number with two decimal places, such as 1000.00."
    )


def _detect_decimal_places(numbers: Collection[Decimal]) -> int:
    """Return the precision that all `numbers` share, or the default if their precisions differ."""
    precisions = set(map(count_decimal_places, numbers))
    return precisions.pop() if len(precisions) == 1 else DEFAULT_DECIMAL_PLACES
