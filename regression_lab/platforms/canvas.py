"""The Canvas adapter. An ordinary file name can match its patterns, so a match needs evidence."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, takewhile
from pathlib import PurePosixPath
from typing import override

from regression_lab.names import are_names_compatible, normalise_id, normalise_name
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
from regression_lab.platforms.numbers import is_number

MINIMAL_IMPORT_HEADER = ("Student", "ID", "Section")
UNASSIGNED_CELL = "N/A"  # the exported grade of a student whom an import cannot grade

# The account id and the attachment id are the first two numbers that are delimited by
# underscores. Neither has a leading zero.
_NAME_REGEX = r"(?P<name>(?:(?!_\d+_).)+?)"
_NUMBER_REGEX = r"[1-9]\d*"
_ATTACHMENT_REGEX = rf"(?:(?P<attachment_id>{_NUMBER_REGEX})_(?P<file_name>.*)|(?:text|link)\.html)"
_ANONYMOUS_PATTERN = re.compile(
    rf"(?P<late>LATE_)?(?P<name>(?P<id>anon_[A-Za-z0-9]+))_{_ATTACHMENT_REGEX}"
)
_QUIZ_PATTERN = re.compile(
    rf"{_NAME_REGEX}(?P<id>{_NUMBER_REGEX})_question_{_NUMBER_REGEX}_{_ATTACHMENT_REGEX}"
)
_ASSIGNMENT_PATTERN = re.compile(
    rf"{_NAME_REGEX}(?P<late>_LATE|_late)?_(?P<id>{_NUMBER_REGEX})_{_ATTACHMENT_REGEX}"
)
_ENTRY_PATTERNS = (_ANONYMOUS_PATTERN, _QUIZ_PATTERN, _ASSIGNMENT_PATTERN)
_ATTEMPT_KEY_LENGTH = 20  # zero padding makes attachment ids sort numerically
_MIN_DOWNLOAD_MATCH_FRACTION = 0.5

# Matches a grade column heading, such as "Lab 1 (501)".
_GRADE_HEADING_PATTERN = re.compile(r"(?P<title>.+) \((?P<id>\d+)\)")

type _CandidateUploads = Mapping[PurePosixPath, Upload]


@dataclass(frozen=True)
class _DirectorySummary:
    """The entries of one directory that match a Canvas pattern, and its total file count."""

    candidates: tuple[Upload, ...]
    file_count: int

    @property
    def has_multiple_accounts(self) -> bool:
        return len({upload.account_name for upload in self.candidates}) > 1

    @property
    def has_only_candidates(self) -> bool:
        return len(self.candidates) >= self.file_count

    @property
    def is_download(self) -> bool:
        min_candidate_count = _MIN_DOWNLOAD_MATCH_FRACTION * self.file_count
        return self.has_multiple_accounts and len(self.candidates) >= min_candidate_count


class Canvas(Platform):
    name = "Canvas"
    # Canvas shows the feedback file under the name of the uploaded file, including its suffix.
    feedback_format = FeedbackFormat.NOTEBOOK
    accepts_extra_credit = True

    @override
    def find_uploads(
        self, entries: DownloadEntries, roster_names: RosterNames
    ) -> dict[PurePosixPath, Upload]:
        candidates = {
            path: upload for path in entries if (upload := self._parse_entry_name(path.name))
        }
        file_paths = [path for path, read_bytes in entries.items() if read_bytes]
        return _select_uploads(
            _remove_inconsistent_candidates(candidates), file_paths, roster_names
        )

    @override
    def detect_layout(self, header: Row, rows: Sequence[Row]) -> SheetLayout | None:
        name_indices = find_column_indices(header, "Student")
        if not name_indices:
            name_indices = find_column_indices(header, "FirstName", "LastName")
        if not name_indices or not has_columns(header, "ID", "Section"):
            return None
        points_row = _find_points_row(header, rows, min(name_indices))
        grade_columns = _find_grade_columns(header, points_row)
        id_indices = find_column_indices(header, "ID", "SIS User ID", "SIS Login ID")
        has_sis_column = len(id_indices) > 1
        if not (grade_columns or points_row or has_sis_column):
            return None  # a plain roster can also have the headings Student, ID and Section
        # An import omits the row "Points Possible", with which Canvas would reset the maximum.
        import_indices = (*sorted(name_indices), *find_column_indices(header, "ID", "Section"))
        return SheetLayout(id_indices, name_indices, grade_columns, import_indices)

    @override
    def get_feedback_path(self, upload: Upload, file_name: str) -> str | None:
        # A text entry or a link has no attachment, so it cannot receive a file.
        return upload.entry_name if upload.original_file_name else None

    def _parse_entry_name(self, entry_name: str) -> Upload | None:
        for pattern in _ENTRY_PATTERNS:
            if match := pattern.fullmatch(entry_name):
                fields = match.groupdict(default="")
                return Upload(
                    platform=self,
                    account_name=fields["name"],
                    account_id=fields["id"],
                    entry_name=entry_name,
                    original_file_name=fields["file_name"],
                    attempt_key=fields["attachment_id"].zfill(_ATTEMPT_KEY_LENGTH),
                    is_late=bool(fields.get("late")),
                    is_anonymous=pattern is _ANONYMOUS_PATTERN,
                )
        return None


def _remove_inconsistent_candidates(candidates: _CandidateUploads) -> _CandidateUploads:
    """Return the `candidates` with one name per account id and one file per attachment id."""
    account_names_by_id = defaultdict(set)
    file_names_by_attachment = defaultdict(set)
    for path, upload in candidates.items():
        account_names_by_id[path.parent, upload.account_id].add(upload.account_name)
        if upload.original_file_name:
            # A zip and the directory that was extracted from it are the same attachment.
            file_name = upload.original_file_name.removesuffix(".zip")
            file_names_by_attachment[upload.account_id, upload.attempt_key].add(file_name)

    def is_consistent(path: PurePosixPath, upload: Upload) -> bool:
        has_one_name = len(account_names_by_id[path.parent, upload.account_id]) == 1
        return (
            has_one_name
            and len(file_names_by_attachment[upload.account_id, upload.attempt_key]) <= 1
        )

    return {path: upload for path, upload in candidates.items() if is_consistent(path, upload)}


def _select_uploads(
    candidates: _CandidateUploads, file_paths: Sequence[PurePosixPath], roster_names: RosterNames
) -> dict[PurePosixPath, Upload]:
    """Return the `candidates` that the other `file_paths` or `roster_names` support.

    A candidate with an unconfirmed account id is accepted only if no other candidate has that id,
    `roster_names` lacks that id, and the other entries of its directory also match a Canvas
    pattern.
    """
    directories = _summarise_directories(candidates, file_paths)
    confirmed_ids = _find_confirmed_ids(list(directories.values()), roster_names)
    account_id_counts = Counter(upload.account_id for upload in candidates.values())
    covers_all_files = len(directories) == 1 and all(
        not candidates.keys().isdisjoint([path, *path.parents]) for path in file_paths
    )
    has_canvas_evidence = bool(confirmed_ids) or covers_all_files

    def is_plausible(path: PurePosixPath, upload: Upload) -> bool:
        if account_id_counts[upload.account_id] > 1 or roster_names.get(
            normalise_id(upload.account_id)
        ):
            return False
        directory = directories[path.parent]
        return directory.has_multiple_accounts or (
            directory.has_only_candidates and has_canvas_evidence
        )

    return {
        path: upload
        for path, upload in candidates.items()
        if upload.account_id in confirmed_ids or is_plausible(path, upload)
    }


def _summarise_directories(
    candidates: _CandidateUploads, file_paths: Sequence[PurePosixPath]
) -> dict[PurePosixPath, _DirectorySummary]:
    """Return a summary of each directory that contains one of `candidates`."""
    file_counts = Counter(path.parent for path in file_paths)
    uploads_by_directory = defaultdict(list)
    for path, upload in candidates.items():
        uploads_by_directory[path.parent].append(upload)
    return {
        path: _DirectorySummary(tuple(uploads), file_counts[path])
        for path, uploads in uploads_by_directory.items()
    }


def _find_confirmed_ids(
    directories: Sequence[_DirectorySummary], roster_names: RosterNames
) -> set[str]:
    """Return the account ids in `directories` that have a download or a Canvas-specific name."""
    confirmed_ids = set()
    for directory in directories:
        is_download = directory.is_download
        for upload in directory.candidates:
            if is_download or _has_canvas_specific_name(upload, roster_names):
                confirmed_ids.add(upload.account_id)
    return confirmed_ids


def _has_canvas_specific_name(upload: Upload, roster_names: RosterNames) -> bool:
    """Return whether `upload` is late or anonymous, or has an id and a name in `roster_names`."""
    if upload.is_late or upload.is_anonymous:
        return True
    roster_name = roster_names.get(normalise_id(upload.account_id))
    return bool(roster_name and are_names_compatible(roster_name, upload.account_name))


def _find_points_row(header: Row, rows: Sequence[Row], name_index: int) -> Row | None:
    """Return the row "Points Possible", or else a row of numbers above the first student."""
    labelled_rows = (row for row in rows if "pointspossible" in normalise_name(row[name_index]))
    (id_index,) = find_column_indices(header, "ID")
    metadata_rows = takewhile(lambda row: not row[id_index].strip(), rows)
    numeric_rows = (row for row in metadata_rows if any(map(is_number, row)))
    return next(chain(labelled_rows, numeric_rows), None)


def _find_grade_columns(header: Row, points_row: Row | None) -> dict[int, GradeColumn]:
    """Return the assignment columns of `header` that `points_row` does not mark as read-only."""
    grade_columns = {}
    for index, heading in enumerate(header):
        match = _GRADE_HEADING_PATTERN.fullmatch(heading.strip())
        max_points = points_row[index] if points_row else ""
        if match and "read only" not in max_points:
            grade_columns[index] = GradeColumn(match["title"], max_points, match["id"])
    return grade_columns


CANVAS = Canvas()
