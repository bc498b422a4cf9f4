"""The adapter for Blackboard Learn, Original view."""

import re
from collections import Counter
from collections.abc import Callable, Sequence, Set
from itertools import takewhile
from pathlib import PurePosixPath
from typing import NamedTuple, override

from regression_lab.names import normalise_id
from regression_lab.platforms.base import (
    DownloadEntries,
    FeedbackFormat,
    GradeColumn,
    Platform,
    RosterNames,
    Row,
    SheetLayout,
    Upload,
    find_column_indices,
    has_columns,
)

# Matches "<assignment>_<username>_attempt_<timestamp>_<file name>". A receipt has no file name.
_ENTRY_PATTERN = re.compile(
    r"(?P<prefix>.+?_.+?)_attempt_(?P<timestamp>\d{4}(?:-\d\d)+)(?:_(?P<file_name>.*)|\.txt)"
)
# Matches the first line of a receipt, such as "Name: Ana Li (ali7)".
_RECEIPT_PATTERN = re.compile(r"[^:\n]+:.* \((?P<username>.+)\)\s")
_MAX_RECEIPT_HEADER_BYTES = 300
# Matches a grade column heading, such as "Lab 1 [Total Pts: 13 Score] |409581".
_GRADE_HEADING_PATTERN = re.compile(
    r"(?P<title>.*?)"
    r"(?: \[(?P<label>[^\[\d:]*):?\s*(?P<max_points>[^\[\s]*(?:\s\d[^\[\s]*)*)"
    r"(?:\s(?P<display>[^\[]*))?\])?"
    r" ?\|(?P<id>\d+)"
)
# Matches the cell of an attempt that awaits grading. An earlier grade follows in parentheses.
_PENDING_CELL_PATTERN = re.compile(
    r"(?:Needs (?:Grading|Marking)|In Progress)\s*(?:\((?P<grade>.*)\))?", re.IGNORECASE
)
_CALCULATED_COLUMN_MARKER = ": up to "  # a calculated column does not accept grades


class _PrefixSplit(NamedTuple):
    assignment_name: str
    username: str


class Blackboard(Platform):
    name = "Blackboard"
    feedback_format = FeedbackFormat.UNSUPPORTED
    requires_quoting = True

    @override
    def find_uploads(
        self, entries: DownloadEntries, roster_names: RosterNames
    ) -> dict[PurePosixPath, Upload]:
        matches_by_path = {
            path: match for path in entries if (match := _ENTRY_PATTERN.fullmatch(path.name))
        }
        receipt_paths = {
            path for path, match in matches_by_path.items() if match["file_name"] is None
        }
        known_usernames = set(roster_names)
        for path in receipt_paths:
            if username := _read_receipt_username(entries[path]):
                known_usernames.add(username)

        prefixes = {match["prefix"] for match in matches_by_path.values()}
        usernames_by_prefix = _infer_usernames(prefixes, known_usernames)
        return {
            path: Upload(
                platform=self,
                account_name=usernames_by_prefix[match["prefix"]],
                account_id=usernames_by_prefix[match["prefix"]],
                entry_name=path.name,
                original_file_name=match["file_name"] or "",
                attempt_key=match["timestamp"],
                is_receipt=path in receipt_paths,
            )
            for path, match in matches_by_path.items()
        }

    @override
    def detect_layout(self, header: Row, rows: Sequence[Row]) -> SheetLayout | None:
        heading_matches_by_index = {
            index: match
            for index, heading in enumerate(header)
            if (match := _GRADE_HEADING_PATTERN.fullmatch(heading.strip()))
        }
        has_status_column = bool(find_column_indices(header, "Last Access", "Availability"))
        if not has_columns(header, "Username") or not (
            heading_matches_by_index or has_status_column
        ):
            return None
        return SheetLayout(
            id_indices=find_column_indices(header, "Username", "Student ID"),
            name_indices=find_column_indices(header, "First Name", "Last Name"),
            grade_columns={
                index: _create_grade_column(match)
                for index, match in heading_matches_by_index.items()
                if _CALCULATED_COLUMN_MARKER not in header[index]
            },
            import_indices=find_column_indices(header, "Username"),
        )

    @override
    def parse_grade_cell(self, cell: str) -> str:
        match = _PENDING_CELL_PATTERN.fullmatch(cell)
        return super().parse_grade_cell((match["grade"] or "") if match else cell)


def _create_grade_column(heading_match: re.Match[str]) -> GradeColumn:
    """Return the column for a match of `_GRADE_HEADING_PATTERN`.

    In a translated heading, only a display with a slash, such as "Complete/Incomplete", is known
    not to be a score.
    """
    fields = heading_match.groupdict(default="")
    display = fields["display"].strip()
    is_english = fields["label"] == "Total Pts"
    is_score = display == "Score" if is_english else "/" not in display
    non_numeric_type = "" if is_score else display
    return GradeColumn(fields["title"], fields["max_points"], fields["id"], non_numeric_type)


def _read_receipt_username(read_bytes: Callable[[], bytes] | None) -> str | None:
    """Return the normalised username in the receipt that `read_bytes` reads, if it has one."""
    if read_bytes is None:
        return None
    header = read_bytes()[:_MAX_RECEIPT_HEADER_BYTES].decode(errors="replace")
    match = _RECEIPT_PATTERN.match(header)
    return normalise_id(match["username"]) if match else None


def _infer_usernames(prefixes: Set[str], known_usernames: Set[str]) -> dict[str, str]:
    """Return the username in each "<assignment>_<username>" of `prefixes`.

    Either part may contain underscores. The preferred assignment name is the one that precedes
    the most `known_usernames`, and then the common prefix of all `prefixes`.
    """
    known_username_counts: Counter[str] = Counter()
    for prefix in prefixes:
        for split in _list_prefix_splits(prefix):
            if normalise_id(split.username) in known_usernames:
                known_username_counts[split.assignment_name] += 1
    common_assignment_name = _find_common_prefix(prefixes).rpartition("_")[0]

    def rank_split(split: _PrefixSplit) -> tuple[int, bool]:
        includes_common_prefix = len(split.assignment_name) >= len(common_assignment_name)
        return known_username_counts[split.assignment_name], includes_common_prefix

    # `_ENTRY_PATTERN` guarantees that each prefix has at least one split.
    return {
        prefix: max(_list_prefix_splits(prefix), key=rank_split).username for prefix in prefixes
    }


def _find_common_prefix(strings: Set[str]) -> str:
    """Return the longest string that all of `strings` start with."""
    characters_by_index = zip(*strings, strict=False)
    common_characters = takewhile(lambda characters: len(set(characters)) == 1, characters_by_index)
    return "".join(characters[0] for characters in common_characters)


def _list_prefix_splits(prefix: str) -> list[_PrefixSplit]:
    """Return each split of `prefix` at an underscore that gives a non-empty username."""
    return [
        _PrefixSplit(prefix[:index], prefix[index + 1 :])
        for index, character in enumerate(prefix[:-1])
        if character == "_"
    ]


BLACKBOARD = Blackboard()
