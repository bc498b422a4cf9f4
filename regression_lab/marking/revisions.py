"""Merge the values that one cell has in several workbooks, as version control merges a file.

Each edit of a cell creates a revision, whose ancestors are the revisions that it replaced. A
workbook stores the revision of each value that the grader wrote into it. A value therefore wins
over any value that it replaced, also in a workbook of an earlier round. Two different values of
which neither replaced the other are a conflict.
"""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from regression_lab.marking.workbook_schema import Conflict, RowLocation

_DIGEST_LENGTH = 16
_OOXML_ESCAPES = re.compile(r"(_x[0-9A-Fa-f]{4})+_")

type CellContent = str | float | bool | None | tuple[CellContent, ...]


@dataclass(frozen=True)
class Revision:
    """One version of a cell. The default is the initial revision, in which the cell is empty."""

    id: str = ""
    ancestor_ids: frozenset[str] = frozenset()
    # The checksums of the relevant files that the workbook listed when the value was entered.
    listed_checksums: frozenset[str] = frozenset()

    @property
    def is_initial(self) -> bool:
        return not self.id


@dataclass(frozen=True)
class StoredCell:
    """What the grader wrote into a cell. A digest suffices to detect an edit."""

    value_digest: str
    revision: Revision


@dataclass(frozen=True)
class Tracked[T: CellContent]:
    """The value of a cell, with its revision."""

    value: T
    revision: Revision
    location: RowLocation

    def store(self) -> StoredCell:
        """Return the record that lets the next round detect an edit of this value."""
        return StoredCell(compute_digest(self.value), self.revision)


def track_value[T: CellContent](
    value: T, stored: StoredCell | None, location: RowLocation, listed_checksums: frozenset[str]
) -> Tracked[T]:
    """Return `value` with the revision of `stored`, or with a new revision if it differs."""
    stored = stored or StoredCell(compute_digest(None), Revision())
    value_digest, parent = compute_digest(value), stored.revision
    if value_digest == stored.value_digest:
        return Tracked(value, parent, location)
    # The id is deterministic, so the same edit in two copies is one revision.
    revision_id = compute_digest((parent.id, value_digest))
    revision = Revision(revision_id, parent.ancestor_ids | {parent.id}, listed_checksums)
    return Tracked(value, revision, location)


def merge_versions[T: CellContent](
    versions: Sequence[Tracked[T]], subject: str, format_value: Callable[[T], str]
) -> tuple[Tracked[T], list[Conflict]]:
    """Return the latest of `versions`, and a conflict about `subject` if several are the latest."""
    replaced_ids = frozenset[str]().union(*(version.revision.ancestor_ids for version in versions))
    latest = [version for version in versions if version.revision.id not in replaced_ids]
    # Earlier merges of equal values can make each version an ancestor of another.
    latest = latest or list(versions)
    by_value = {compute_digest(version.value): version for version in latest}
    if len(by_value) > 1:
        rows = tuple((item.location, format_value(item.value)) for item in by_value.values())
        return latest[0], [Conflict(subject, rows)]

    latest_ids = {version.revision.id for version in latest}
    checksums = frozenset[str]().union(*(item.revision.listed_checksums for item in latest))
    merged_id = min(latest_ids)
    revision = Revision(merged_id, (replaced_ids | latest_ids) - {merged_id}, checksums)
    return Tracked(latest[0].value, revision, latest[0].location), []


def compute_digest(content: CellContent) -> str:
    """Return a digest of `content` that does not change when a spreadsheet program saves it."""
    text = repr(_normalise_content(content))
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:_DIGEST_LENGTH]


def _normalise_content(content: CellContent) -> CellContent:
    """Return `content` with None for everything empty, floats for numbers, and normalised text."""
    match content:
        case tuple():
            items = tuple(map(_normalise_content, content))
            return None if all(item is None for item in items) else items
        case str():
            unescaped_text = _OOXML_ESCAPES.sub("", unicodedata.normalize("NFKC", content))
            return " ".join(unescaped_text.split()) or None
        case None:
            return None
        case _:
            return float(content)
