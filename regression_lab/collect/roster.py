"""The instructor's class list: a platform's gradebook export, or a table of names and ids."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from string import digits

from regression_lab.collect.column_titles import is_lab_title
from regression_lab.errors import UserInputError
from regression_lab.names import are_names_compatible, normalise_id, normalise_name
from regression_lab.platforms.base import GradeColumn, Platform, RosterNames, SheetLayout, Upload
from regression_lab.platforms.grade_cells import ColumnContents, GradeColumnError, read_grade_column
from regression_lab.platforms.moodle import MOODLE


class RosterError(UserInputError):
    """The roster at `path` is invalid, or does not determine a grade column."""

    def __init__(self, path: Path, error_message: str) -> None:
        super().__init__(f"{path}: {error_message}")
        self.path = path


@dataclass(frozen=True, eq=False)
class RosterEntry:
    """One student on the roster."""

    name: str
    id: str  # the id by which a gradebook import identifies the student


@dataclass(frozen=True, eq=False)
class Roster:
    """A class list, with the original cells that are needed to write a gradebook from it."""

    path: Path
    platform: Platform | None  # None for a plain table of names and ids
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]  # all rows below `header`, including rows without a student
    layout: SheetLayout
    has_bom: bool
    modification_time: float  # of the file, as Unix time
    entries_by_row: Mapping[int, RosterEntry]  # each student's entry, keyed by index in `rows`
    # The entries for each normalised id, from all id columns of the roster.
    entries_by_id_key: Mapping[str, frozenset[RosterEntry]]
    entries_by_name_key: Mapping[str, frozenset[RosterEntry]]

    @property
    def digest(self) -> str:
        """A digest of the cells, which is the same for two copies of one export."""
        content = repr((self.header, sorted(self.rows))).encode(errors="replace")
        return hashlib.sha256(content).hexdigest()

    @property
    def entries(self) -> tuple[RosterEntry, ...]:
        """Each student once, in row order."""
        return tuple(dict.fromkeys(self.entries_by_row.values()))

    @property
    def names_by_id(self) -> RosterNames:
        """The student name for each normalised id."""
        return {
            id_key: min(entry.name for entry in entries)
            for id_key, entries in self.entries_by_id_key.items()
        }

    def uses_account_id(self, upload: Upload) -> bool:
        """Return whether an import of this roster matches rows on `upload.account_id`."""
        is_same_platform = upload.platform is self.platform
        return (
            is_same_platform and upload.platform.export_uses_account_id and not upload.is_anonymous
        )

    def find_entries_by_id(self, student_id: str) -> frozenset[RosterEntry]:
        """Return the entries with the primary id `student_id`, or else with it in any id column."""
        matches = self.entries_by_id_key.get(normalise_id(student_id), frozenset())
        exact_matches = frozenset(entry for entry in matches if entry.id == student_id)
        return exact_matches or matches

    def find_entries_by_account_id(self, upload: Upload) -> frozenset[RosterEntry]:
        """Return the entries whose primary id is the account id of `upload`."""
        id_key = normalise_id(upload.account_id)
        matches = self.find_entries_by_id(upload.account_id)
        return frozenset(entry for entry in matches if normalise_id(entry.id) == id_key)

    def find_account_owners(self, upload: Upload) -> frozenset[RosterEntry]:
        """Return the entries with the account id of `upload`, unless that may be a group's id.

        A group id can equal the id of an unrelated student, so the names must also be compatible.
        """
        entries = self.find_entries_by_account_id(upload)
        if not upload.platform.upload_may_have_group_id or self._has_blind_marking_name(upload):
            return entries
        return frozenset(entry for entry in entries if self._has_account_name(entry, upload))

    def find_entries_by_name(self, name: str) -> frozenset[RosterEntry]:
        """Return the entries whose name is `name` or a rotation of its words."""
        return self.entries_by_name_key.get(normalise_name(name), frozenset())

    def find_entries(self, name: str, student_id: str) -> frozenset[RosterEntry]:
        """Return the entries that match both `name` and `student_id`, or else match either."""
        name_matches, id_matches = (
            self.find_entries_by_name(name),
            self.find_entries_by_id(student_id),
        )
        return (name_matches & id_matches) or (name_matches | id_matches)

    def select_grade_column(self, lab_name: str, requested_column: str | None) -> int | None:
        """Return the index of the column for the grades of `lab_name`, or None for a new column.

        `requested_column` is a heading, a title or a column id. Raises `RosterError` unless
        exactly one column qualifies and that column accepts points.
        """
        if requested_column:
            matching_indices = self._find_column_indices(requested_column)
        else:
            matching_indices = self._find_lab_columns(lab_name)
        if len(matching_indices) == 1:
            self.read_grade_column(matching_indices[0])
            return matching_indices[0]
        if matching_indices:
            raise self._create_column_error(f"several columns match {lab_name}", matching_indices)

        selectable_indices = list(self._get_selectable_columns())
        if requested_column:
            error_message = f"no column matches {requested_column!r} for {lab_name}"
            raise self._create_column_error(error_message, selectable_indices)
        if self.layout.grade_columns:
            error_message = f"no column has a title that names {lab_name}"
            raise self._create_column_error(error_message, selectable_indices)
        return None

    def read_grade_column(self, column_index: int) -> ColumnContents:
        """Return the column at `column_index`, with one cell for each of `entries_by_row`.

        Raises `RosterError` if the column does not accept points or has an unusable maximum.
        """
        student_rows = [self.rows[row_index] for row_index in self.entries_by_row]
        try:
            return read_grade_column(self.platform, self.layout, student_rows, column_index)
        except GradeColumnError as error:
            heading = self.header[column_index]
            raise RosterError(self.path, f"the column {heading!r} {error}") from None

    def _has_account_name(self, entry: RosterEntry, upload: Upload) -> bool:
        """Return whether `upload` may be named after `entry` and not after a group."""
        if not entry.name:  # blind marking omits the names
            return not self.layout.group_indices
        has_words = bool(normalise_name(upload.account_name))
        return has_words and are_names_compatible(entry.name, upload.account_name)

    def _has_blind_marking_name(self, upload: Upload) -> bool:
        """Return whether `upload` is named like an identifier cell, such as "Participant 7"."""
        identifier = self.rows[min(self.entries_by_row)][self.layout.id_indices[0]]
        return normalise_name(identifier).rstrip(digits) == normalise_name(upload.account_name)

    def _find_lab_columns(self, lab_name: str) -> list[int]:
        """Return the indices of the columns that are for `lab_name` according to the roster."""
        if self.platform is None:
            return self._find_column_indices(lab_name)
        is_single_assignment = self.platform is MOODLE
        return [
            index
            for index, column in self.layout.grade_columns.items()
            if is_single_assignment or is_lab_title(column.title, lab_name)
        ]

    def _get_selectable_columns(self) -> Mapping[int, GradeColumn]:
        """Return an export's grade columns, or a plain roster's columns without ids or names."""
        if self.platform:
            return self.layout.grade_columns
        return {
            index: GradeColumn(heading)
            for index, heading in enumerate(self.header)
            if index not in self.layout.import_indices
        }

    def _find_column_indices(self, column_name: str) -> list[int]:
        """Return the indices of the columns whose heading, title or id is `column_name`."""
        column_key = column_name.strip().casefold()
        matching_indices = []
        for index, column in self._get_selectable_columns().items():
            column_labels = (self.header[index], column.title, column.id)
            if column_key in (column_label.strip().casefold() for column_label in column_labels):
                matching_indices.append(index)
        return matching_indices

    def _create_column_error(self, error_message: str, column_indices: list[int]) -> RosterError:
        headings = "".join(f"\n  {self.header[index]}" for index in column_indices)
        return RosterError(self.path, f"{error_message}. Select one with --column:{headings}")
