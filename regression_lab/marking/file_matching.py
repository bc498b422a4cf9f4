"""Match the rows of a workbook's `files` sheet to the submissions of this run.

A row matches only a file with the same content. The file may have moved since it was listed.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import PurePosixPath

from regression_lab.collect.grouping import group_by
from regression_lab.collect.submissions import Submission
from regression_lab.marking.revisions import CellContent, Tracked, track_value
from regression_lab.marking.workbook_reader import WorkbookContents
from regression_lab.marking.workbook_schema import FileRow, RowLocation

type _KeyFunction = Callable[[PurePosixPath, str], Hashable]  # of a path and a checksum


@dataclass(frozen=True)
class MatchedWorkbook:
    """A workbook, and the submission for each of its file rows that has a match in this run."""

    contents: WorkbookContents
    submissions_by_row: Mapping[FileRow, Submission]

    def track_cell[T: CellContent](
        self, cell_key: str, value: T, location: RowLocation, checksums: frozenset[str]
    ) -> Tracked[T]:
        """Return `value` with its revision. An edit records `checksums` as the listed files."""
        stored_cell = self.contents.state.cells.get(cell_key)
        return track_value(value, stored_cell, location, checksums)

    def get_listed_checksums(self, owner_label: str) -> frozenset[str]:
        """Return the checksums of the files that the workbook lists for `owner_label`."""
        return frozenset(map(self.get_checksum, self._rows_by_label.get(owner_label, [])))

    def get_checksum(self, row: FileRow) -> str:
        """Return the checksum of the file of `row`, which a version 2 workbook may lack."""
        submission = self.submissions_by_row.get(row)
        return submission.checksum if submission else row.checksum

    @cached_property
    def all_checksums(self) -> frozenset[str]:
        return frozenset(map(self.get_checksum, self.contents.file_rows))

    @cached_property
    def listed_submissions(self) -> frozenset[Submission]:
        return frozenset(self.submissions_by_row.values())

    @cached_property
    def _rows_by_label(self) -> dict[str, list[FileRow]]:
        return group_by(self.contents.file_rows, lambda row: row.owner_label)


def match_workbook(
    contents: WorkbookContents, submissions: Sequence[Submission]
) -> MatchedWorkbook:
    """Match each file row by its checksum and its path, or else the longest path suffix."""
    submissions_by_path = {str(submission.file.path): submission for submission in submissions}
    matches = {}
    moved_rows = []
    for row in contents.file_rows:
        submission = submissions_by_path.get(row.path)
        if submission is None:
            moved_rows.append(row)
        # Version 2 has no checksum for a file that is not a lab notebook.
        elif row.checksum == submission.checksum or not (row.checksum or submission.notebook):
            matches[row] = submission

    max_part_count = max(len(submission.file.path.parts) for submission in submissions)
    for part_count in range(max_part_count, 0, -1):
        get_key = partial(_get_content_key, part_count=part_count)
        candidates = [item for item in submissions if _includes_upload_name(item, part_count)]
        matches |= _find_unique_matches(moved_rows, candidates, get_key, matches)
        # If a whole PATH argument has moved, the suffix is the entire path relative to it.
        candidates = [item for item in candidates if len(item.file.relative_parts) == part_count]
        matches |= _find_unique_matches(moved_rows, candidates, get_key, matches)
    return MatchedWorkbook(contents, matches)


def _includes_upload_name(submission: Submission, part_count: int) -> bool:
    """Return whether the last `part_count` parts of the path identify the uploader, if any.

    Two students can upload identical files of the same name, such as the starter notebook.
    """
    upload, parts = submission.upload, submission.file.path.parts
    return upload is None or upload.entry_name in parts[-part_count:]


def _find_unique_matches(
    rows: Iterable[FileRow],
    submissions: Iterable[Submission],
    get_key: _KeyFunction,
    previous_matches: Mapping[FileRow, Submission],
) -> dict[FileRow, Submission]:
    """Return the pairs whose key belongs to exactly one unmatched row and unmatched submission."""
    matched_submissions = set(previous_matches.values())
    submissions_by_key = group_by(
        (submission for submission in submissions if submission not in matched_submissions),
        lambda submission: get_key(submission.file.path, submission.checksum),
    )
    rows_by_key = group_by(
        (row for row in rows if row not in previous_matches),
        lambda row: get_key(PurePosixPath(row.path), row.checksum),
    )
    matches = {}
    for key, key_rows in rows_by_key.items():
        key_submissions = submissions_by_key.get(key, [])
        if len(key_rows) == len(key_submissions) == 1:
            matches[key_rows[0]] = key_submissions[0]
    return matches


def _get_content_key(path: PurePosixPath, checksum: str, part_count: int) -> Hashable:
    return checksum, path.parts[-part_count:]
