"""The Moodle adapter. Worksheet headings are translated, so columns are also found by position."""

import calendar
import re
from collections.abc import Sequence, Set
from pathlib import PurePosixPath
from typing import override

from regression_lab.platforms.base import (
    DownloadEntries,
    GradeColumn,
    Platform,
    RosterNames,
    Row,
    SheetLayout,
    Upload,
    find_column_indices,
    has_columns,
)
from regression_lab.platforms.numbers import is_number

_ENTRY_PATTERN = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file_name>.*)")
# Matches an identifier cell, such as "Participant 7" or "Teilnehmer/in7".
_PARTICIPANT_PATTERN = re.compile(r"\D{3,}(?P<id>\d+)")
# Matches a date cell in any language: "-", or one line with a year and another number.
_DATE_PATTERN = re.compile(r"-|(?=.*\d{4})(?=.*\d\D+\d).{,60}")
_ENGLISH_DATE_WORDS = frozenset(
    word.casefold() for word in (*calendar.Day.__members__, *calendar.Month.__members__, "am", "pm")
)

# A worksheet's columns are: identifier, full name, optional identity fields such as the email
# address, status, optional group, optional marker, grade, maximum grade or scale, and at least two
# more columns. Blind marking omits the full name and the identity fields.
_NAME_COLUMN_INDEX = 1
_FIRST_IDENTITY_FIELD_INDEX = 2
_BLIND_MARKING_GRADE_INDEX = 2
_MIN_COLUMNS_AFTER_MAXIMUM = 2
_MAX_GROUP_OFFSET = 2  # from the group column to the grade column


class Moodle(Platform):
    name = "Moodle"
    upload_may_have_group_id = True
    has_configurable_precision = True

    @override
    def find_uploads(
        self, entries: DownloadEntries, roster_names: RosterNames
    ) -> dict[PurePosixPath, Upload]:
        return {
            path: Upload(
                platform=self,
                account_name=match["name"],
                account_id=match["id"],
                entry_name=path.name,
                original_file_name=match["file_name"],
            )
            for path in entries
            if (match := _ENTRY_PATTERN.fullmatch(path.name))
        }

    @override
    def detect_layout(self, header: Row, rows: Sequence[Row]) -> SheetLayout | None:
        identifier_index = min(find_column_indices(header, "Identifier"), default=0)
        student_rows = [row for row in rows if self.parse_id_cell(row[identifier_index].strip())]
        if len(student_rows) <= len(rows) / 2:
            return None
        columns = zip(*student_rows, strict=True)
        column_values = [{cell.strip() for cell in column} for column in columns]

        is_english = has_columns(header, "Identifier", "Grade")
        grade_index = (
            _find_column(header, "Grade") if is_english else _detect_grade_column(column_values)
        )
        if grade_index is None:
            return None
        name_indices = _find_name_indices(header, column_values, grade_index, len(student_rows))
        status_index = _find_column(header, "Status") if is_english else None
        date_index = _find_modified_date_column(header, column_values, grade_index)
        date_indices = () if date_index is None else (date_index,)
        group_indices = find_column_indices(header, "Group")
        return SheetLayout(
            id_indices=(
                identifier_index,
                *_find_identity_field_indices(column_values, status_index or grade_index - 1),
            ),
            name_indices=name_indices,
            grade_columns={grade_index: _create_grade_column(header, column_values, grade_index)},
            # An import omits "Feedback comments", which would overwrite the comments in Moodle.
            import_indices=(identifier_index, *date_indices),
            trailing_column_count=len(date_indices),
            modified_date_index=date_index,
            group_indices=group_indices or _list_group_candidates(grade_index, name_indices),
            is_team_assignment=bool(group_indices),
        )

    @override
    def parse_id_cell(self, cell: str) -> str:
        match = _PARTICIPANT_PATTERN.fullmatch(cell)
        return match["id"] if match else ""

    @override
    def get_feedback_path(self, upload: Upload, file_name: str) -> str:
        # Moodle parses the id from after the first underscore, so the name must contain none.
        account_name = upload.account_name.replace("_", " ")
        return f"{account_name}_{upload.account_id}_assignsubmission_file_/{file_name}"


def is_importable_date(date_text: str) -> bool:
    """Return whether Moodle's importer can parse `date_text`, for which it must be in English."""
    words = set(re.findall(r"[^\W\d_]+", date_text.casefold()))
    return bool(re.search(r"\d{4}", date_text)) and words <= _ENGLISH_DATE_WORDS


def _find_column(header: Row, heading: str) -> int | None:
    return min(find_column_indices(header, heading), default=None)


def _detect_grade_column(column_values: Sequence[Set[str]]) -> int | None:
    """Return the index of the grade column in the `column_values` of a translated worksheet.

    The next column has the same value in every row: the maximum, or one line for each scale item.
    """
    end_index = len(column_values) - _MIN_COLUMNS_AFTER_MAXIMUM
    constant_values = {
        index: min(column_values[index])
        for index in range(_BLIND_MARKING_GRADE_INDEX + 1, end_index)
        if len(column_values[index]) == 1
    }
    maximum_indices = [index for index, value in constant_values.items() if is_number(value)]
    scale_indices = [index for index, value in constant_values.items() if "\n" in value]
    if maximum_indices:
        return maximum_indices[-1] - 1
    return scale_indices[0] - 1 if scale_indices else None


def _create_grade_column(
    header: Row, column_values: Sequence[Set[str]], grade_index: int
) -> GradeColumn:
    """Return the column at `grade_index`, with the maximum or the scale of the worksheet."""
    title = header[grade_index]
    maximum_index = _find_column(header, "Maximum Grade") or _find_column(header, "Scale")
    if maximum_index is None and not has_columns(header, "Identifier", "Grade"):
        maximum_index = grade_index + 1
    if maximum_index is None:
        return GradeColumn(title)
    max_points = " or ".join(sorted(column_values[maximum_index] - {""}))
    if "\n" in max_points or has_columns(header, "Scale"):
        return GradeColumn(title, non_numeric_type=header[maximum_index])
    return GradeColumn(title, max_points)


def _find_modified_date_column(
    header: Row, column_values: Sequence[Set[str]], grade_index: int
) -> int | None:
    """Return the index of "Last modified (grade)", which follows the date of the submission."""
    if (date_index := _find_column(header, "Last modified (grade)")) is not None:
        return date_index
    date_indices = [
        index
        for index in range(grade_index + 2, len(header))
        if all(map(_DATE_PATTERN.fullmatch, column_values[index]))
    ]
    return max(date_indices[:2], default=None)


def _list_group_candidates(grade_index: int, name_indices: Sequence[int]) -> tuple[int, ...]:
    """Return the indices that a translated group column can have, given the other columns."""
    min_status_index = max(name_indices, default=0) + 1
    return tuple(range(max(min_status_index + 1, grade_index - _MAX_GROUP_OFFSET), grade_index))


def _find_identity_field_indices(column_values: Sequence[Set[str]], status_index: int) -> list[int]:
    """Return the indices of the identity fields, which are columns whose values have no spaces.

    Only the `column_values` between the name column and `status_index` are considered.
    """
    return [
        index
        for index in range(_FIRST_IDENTITY_FIELD_INDEX, status_index)
        if not any(" " in value for value in column_values[index])
    ]


def _find_name_indices(
    header: Row, column_values: Sequence[Set[str]], grade_index: int, student_count: int
) -> tuple[int, ...]:
    """Return the index of the full name, or no index if the second column is the status."""
    if name_indices := find_column_indices(header, "Full name"):
        return name_indices
    is_blind_marking = (
        grade_index <= _BLIND_MARKING_GRADE_INDEX
        or _find_column(header, "Status") == _NAME_COLUMN_INDEX
        or len(column_values[_NAME_COLUMN_INDEX]) <= student_count / 2
    )
    return () if is_blind_marking else (_NAME_COLUMN_INDEX,)


MOODLE = Moodle()
