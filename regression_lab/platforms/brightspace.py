"""The Brightspace adapter. The export omits the download's ids, so students are matched by name."""

import re
from collections.abc import Sequence
from datetime import datetime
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

# Matches an entry name such as "7-88 - Ana Li - Sep 24, 2024 926 PM", which may be followed by
# " - <file name>".
_ENTRY_PATTERN = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<date>[^-]*\d{4}),? "
    r"(?P<time>\d[^-]*?)(?: - (?P<file_name>.+))?"
)
# Matches a grade column heading, such as "Lab 1 Points Grade <Numeric MaxPoints:13 Weight:5>".
_GRADE_HEADING_PATTERN = re.compile(
    r"(?P<title>.+) (?P<format>Points Grade|Grade Symbol|Text Grade)(?: <(?P<properties>.*)>)?"
)
_GRADE_TYPE_PATTERN = re.compile(r"[^:\s]+(?=\s|$)")
_MAX_POINTS_PATTERN = re.compile(r"MaxPoints:\s*(?P<max_points>\S*(?:\s\d\S*)*)")
_PADDED_TIME_LENGTH = len("0926 PM")


class Brightspace(Platform):
    name = "Brightspace"
    export_uses_account_id = False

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
                original_file_name=match["file_name"] or "",
                attempt_key=_create_attempt_key(match["date"], match["time"]),
            )
            for path in entries
            if (match := _ENTRY_PATTERN.fullmatch(path.name))
        }

    @override
    def detect_layout(self, header: Row, rows: Sequence[Row]) -> SheetLayout | None:
        id_indices = find_column_indices(header, "OrgDefinedId", "Username")
        if not id_indices or not has_columns(header, "End-of-Line Indicator"):
            return None
        return SheetLayout(
            id_indices=id_indices + find_column_indices(header, "Email"),
            name_indices=find_column_indices(header, "First Name", "Last Name"),
            grade_columns={
                index: _create_grade_column(match)
                for index, heading in enumerate(header)
                if (match := _GRADE_HEADING_PATTERN.fullmatch(heading.strip()))
            },
            import_indices=(id_indices[0], *find_column_indices(header, "End-of-Line Indicator")),
            new_column_template="{} Points Grade",
            trailing_column_count=1,
        )

    @override
    def get_feedback_path(self, upload: Upload, file_name: str) -> str:
        directory_name = upload.entry_name.removesuffix(f" - {upload.original_file_name}")
        return f"{directory_name}/{file_name}"

    @override
    def is_index_file(self, file_name: str) -> bool:
        return file_name == "index.html"


def _create_grade_column(heading_match: re.Match[str]) -> GradeColumn:
    """Return the column for a match of `_GRADE_HEADING_PATTERN`."""
    properties = heading_match["properties"] or ""
    type_match = _GRADE_TYPE_PATTERN.match(properties)
    grade_type = type_match[0] if type_match else heading_match["format"]
    max_points_match = _MAX_POINTS_PATTERN.search(properties)
    return GradeColumn(
        title=heading_match["title"],
        max_points=max_points_match["max_points"] if max_points_match else "",
        non_numeric_type="" if grade_type in ("Numeric", "Points Grade") else grade_type,
    )


def _create_attempt_key(date_text: str, time_text: str) -> str:
    """Return a sort key for `date_text` ("Sep 24, 2024") and `time_text` ("926 PM").

    All timestamps in another format have the same key, so they keep their order by path.
    """
    padded_time = " ".join(time_text.split()).zfill(_PADDED_TIME_LENGTH)
    try:
        return datetime.strptime(f"{date_text} {padded_time}", "%b %d, %Y %I%M %p").isoformat()
    except ValueError:
        return ""


BRIGHTSPACE = Brightspace()
