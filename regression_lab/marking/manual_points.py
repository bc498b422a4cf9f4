"""Merge the adjustments and the manual totals of all workbooks.

These rows have no fixed key, since the instructor types all of their cells. Each row is paired
with a row that the grader wrote for the same student and lab, if there is one, and inherits its id.
A written row without a partner was deleted, and a row without a partner is new.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, count

from regression_lab.collect.grouping import group_by
from regression_lab.collect.students import format_label
from regression_lab.marking.owners import AbsentStudent, Owner, OwnerResolver
from regression_lab.marking.revisions import (
    StoredCell,
    Tracked,
    compute_digest,
    merge_versions,
    track_value,
)
from regression_lab.marking.state import StoredPoints
from regression_lab.marking.workbook_schema import (
    POINTS_SHEETS,
    Conflict,
    PointsKind,
    PointsRow,
    RowLocation,
    WorkbookError,
)

type _RowContent = tuple[float | None, str]  # the points and the reason
type _RowsById = dict[str, Tracked[_RowContent]]

_DELETED: _RowContent = None, ""
_KIND_NAMES = {PointsKind.ADJUSTMENT: "adjustment", PointsKind.MANUAL_TOTAL: "manual total"}

# A row is paired with an identical written row first, and with any remaining one last.
_PAIRING_KEYS: tuple[Callable[[PointsRow | StoredPoints], object], ...] = (
    lambda row: compute_digest((row.points, row.reason)),
    lambda row: compute_digest(row.reason.casefold()),
    lambda row: row.points,
    lambda row: None,
)


@dataclass(frozen=True)
class PointsKey:
    """Identifies the adjustments, or the manual total, of one student and lab."""

    kind: PointsKind
    owner: Owner
    lab_name: str | None  # None if the row names no lab, and nothing else determines it


@dataclass(frozen=True)
class PointsEntry:
    """An adjustment or a manual total."""

    key: PointsKey
    row_id: str
    content: Tracked[_RowContent]

    @property
    def is_deleted(self) -> bool:
        return self.content.value == _DELETED

    @property
    def points(self) -> float:
        return self.content.value[0] or 0

    @property
    def reason(self) -> str:
        return self.content.value[1]

    def store(self) -> StoredPoints:
        """Return the record that lets the next round detect an edit or a deletion of this row."""
        key, content = self.key, self.content
        return StoredPoints(
            key.kind,
            self.row_id,
            key.owner.name,
            key.owner.id,
            key.lab_name,
            *content.value,
            content.revision,
        )


@dataclass(frozen=True)
class ManualPoints:
    """The merged rows of all workbooks. Deleted rows are kept, so that no copy restores them."""

    entries_by_key: dict[PointsKey, tuple[PointsEntry, ...]]
    conflicts: tuple[Conflict, ...] = ()

    @property
    def entries(self) -> list[PointsEntry]:
        """Every entry that is not deleted."""
        all_entries = (entry for entries in self.entries_by_key.values() for entry in entries)
        return [entry for entry in all_entries if not entry.is_deleted]

    def get_adjustments(self, owner: Owner, lab_name: str) -> tuple[PointsEntry, ...]:
        """Return the adjustments of `owner` for `lab_name`."""
        return self._get_entries(PointsKey(PointsKind.ADJUSTMENT, owner, lab_name))

    def get_manual_total(self, owner: Owner, lab_name: str) -> PointsEntry | None:
        """Return the manual total of `owner` for `lab_name`, or None."""
        entries = self._get_entries(PointsKey(PointsKind.MANUAL_TOTAL, owner, lab_name))
        return entries[0] if entries else None

    def _get_entries(self, key: PointsKey) -> tuple[PointsEntry, ...]:
        return tuple(entry for entry in self.entries_by_key.get(key, ()) if not entry.is_deleted)


def merge_manual_points(
    resolvers: Sequence[OwnerResolver], assigned_labs: Sequence[str]
) -> ManualPoints:
    """Return the latest version of each row in the workbooks of `resolvers`.

    Raise `WorkbookError` if the student or the lab of a row is ambiguous.
    """
    copies_by_key: dict[PointsKey, list[_RowsById]] = defaultdict(list)
    for resolver in resolvers:
        for key, rows_by_id in _track_workbook(resolver, assigned_labs):
            copies_by_key[key].append(rows_by_id)

    entries_by_key, conflicts = {}, []
    for key, copies in copies_by_key.items():
        subject = f"the {_KIND_NAMES[key.kind]} of {format_label(key.owner.name, key.owner.id)}"
        entries = []
        for row_id in dict.fromkeys(row_id for copy in copies for row_id in copy):
            versions = [copy[row_id] for copy in copies if row_id in copy]
            content, row_conflicts = merge_versions(versions, subject, _format_content)
            entries.append(PointsEntry(key, row_id, content))
            conflicts += row_conflicts
        entries_by_key[key] = tuple(entries)
        conflicts += _find_duplicate_rows(entries, copies, subject)
    return ManualPoints(entries_by_key, tuple(conflicts))


def _find_duplicate_rows(
    entries: Sequence[PointsEntry], copies: Sequence[_RowsById], subject: str
) -> Iterator[Conflict]:
    """Yield a conflict if `entries`, which share a key, may record the same decision twice.

    Two adjustments are both intended only if someone has seen them together in one workbook.
    """
    existing_entries = [entry for entry in entries if not entry.is_deleted]
    duplicates: _RowsById = {}
    for pair in combinations(existing_entries, 2):
        is_in_one_copy = any(all(entry.row_id in copy for entry in pair) for copy in copies)
        if not is_in_one_copy or pair[0].key.kind is PointsKind.MANUAL_TOTAL:
            duplicates |= {entry.row_id: entry.content for entry in pair}
    if duplicates:
        rows = tuple((item.location, _format_content(item.value)) for item in duplicates.values())
        yield Conflict(subject, rows)


def _track_workbook(
    resolver: OwnerResolver, assigned_labs: Sequence[str]
) -> Iterator[tuple[PointsKey, _RowsById]]:
    """Yield the current and the deleted rows of one workbook, for each student and lab."""
    contents = resolver.workbook.contents

    def resolve_row(row: PointsRow) -> PointsKey:
        owner = resolver.resolve_entered_name(row.student_name, row.student_id, row.location)
        lab_name = row.lab_name or _infer_lab(owner, assigned_labs, row.location)
        if lab_name is None and row.kind is PointsKind.MANUAL_TOTAL:
            raise WorkbookError(f"{row.location}: lab is empty. Enter the lab of this total.")
        return PointsKey(row.kind, owner, lab_name)

    def resolve_stored_row(row: StoredPoints) -> PointsKey:
        owners = resolver.find_owners(row.student_name, row.student_id)
        owner = owners[0] if len(owners) == 1 else AbsentStudent(row.student_name, row.student_id)
        lab_name = row.lab_name or _infer_lab(owner, assigned_labs, locate_deletion(row.kind))
        return PointsKey(row.kind, owner, lab_name)

    def locate_deletion(kind: PointsKind) -> RowLocation:
        return RowLocation(contents.path, POINTS_SHEETS[kind].name, row_number=None)

    rows_by_key = group_by(contents.points_rows, resolve_row)
    # A marker who removes a whole sheet from their copy has not deleted its rows.
    stored_rows = [row for row in contents.state.points_rows if row.kind in contents.points_kinds]
    stored_rows_by_key = group_by(stored_rows, resolve_stored_row)
    for key in rows_by_key | stored_rows_by_key:
        key_stored_rows = {row.row_id: row for row in stored_rows_by_key.get(key, [])}
        rows = _assign_row_ids(rows_by_key.get(key, []), list(key_stored_rows.values()))
        checksums = resolver.get_listed_checksums(key.owner)
        rows_by_id = {}
        for row_id in [*key_stored_rows, *(rows.keys() - key_stored_rows.keys())]:
            row = rows.get(row_id)
            content = (row.points, row.reason) if row else _DELETED
            location = row.location if row else locate_deletion(key.kind)
            stored_cell = _get_stored_cell(key_stored_rows.get(row_id))
            rows_by_id[row_id] = track_value(content, stored_cell, location, checksums)
        yield key, dict(sorted(rows_by_id.items(), key=_get_row_number))


def _get_row_number(item: tuple[str, Tracked[_RowContent]]) -> int:
    return item[1].location.row_number or 0


def _get_stored_cell(row: StoredPoints | None) -> StoredCell | None:
    if row is None:
        return None
    return StoredCell(compute_digest((row.points, row.reason)), row.revision)


def _assign_row_ids(
    rows: Sequence[PointsRow], stored_rows: Sequence[StoredPoints]
) -> dict[str, PointsRow]:
    """Return `rows` by the id of the row in `stored_rows` that each continues, or a new id."""
    written_rows = [row for row in stored_rows if row.points is not None]
    rows_by_id: dict[str, PointsRow] = {}
    unpaired_rows = list(rows)
    for get_key in _PAIRING_KEYS:
        for written_row in written_rows:
            partners = [row for row in unpaired_rows if get_key(row) == get_key(written_row)]
            if partners and written_row.row_id not in rows_by_id:
                rows_by_id[written_row.row_id] = partners[0]
                unpaired_rows.remove(partners[0])
    # The id of a new row depends on its content, so the same row in two copies is one row.
    for row in unpaired_rows:
        row_ids = (compute_digest((row.points, row.reason.casefold(), index)) for index in count())
        rows_by_id[next(row_id for row_id in row_ids if row_id not in rows_by_id)] = row
    return rows_by_id


def _infer_lab(owner: Owner, assigned_labs: Sequence[str], location: RowLocation) -> str | None:
    """Return the only lab that `owner` submitted, or else the only one of `assigned_labs`."""
    lab_names: set[str] = set()
    if not isinstance(owner, AbsentStudent):
        submissions = list(filter(owner.is_own_work, owner.submissions)) or owner.submissions
        lab_names = {submission.lab_name for submission in submissions if submission.lab_name}
    if len(lab_names) > 1:
        label = format_label(owner.name, owner.id)
        raise WorkbookError(
            f"{location}: lab is empty, but {label!r} submitted several labs. Enter the lab."
        )
    lab_names = lab_names or set(assigned_labs)
    return lab_names.pop() if len(lab_names) == 1 else None


def _format_content(content: _RowContent) -> str:
    points, reason = content
    return "deleted" if points is None else f"{points:g}, {reason!r}"
