"""Match submitted files to the uploads of a learning platform, by their paths."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from regression_lab.collect.discovery import SubmittedFile
from regression_lab.collect.errors import UngradableFileError
from regression_lab.platforms import PLATFORMS
from regression_lab.platforms.base import DownloadEntries, RosterNames, Upload


@dataclass(frozen=True)
class MatchedFile:
    """A submitted file and the platform upload that it belongs to, if any."""

    file: SubmittedFile
    upload: Upload | None


def match_uploads(files: Sequence[SubmittedFile], roster_names: RosterNames) -> list[MatchedFile]:
    """Return each of `files` with its upload, except the index files that a platform added."""
    uploads = _find_uploads(files, roster_names)
    download_directories = {(upload.platform, path.parent) for path, upload in uploads.items()}

    def is_index_file(file: SubmittedFile) -> bool:
        return any(
            platform.is_index_file(file.path.name)
            and (platform, file.path.parent) in download_directories
            for platform in PLATFORMS
        )

    def find_outermost_upload(file: SubmittedFile) -> Upload | None:
        # The platform chose the outermost name, and the student chose the names inside it.
        paths = [*file.directories, file.path]
        return next((uploads[path] for path in paths if path in uploads), None)

    return [
        MatchedFile(file, find_outermost_upload(file)) for file in files if not is_index_file(file)
    ]


def _find_uploads(
    files: Sequence[SubmittedFile], roster_names: RosterNames
) -> dict[PurePosixPath, Upload]:
    """Return the upload for each path of `files` that a platform named. The first match is used."""
    entries = _list_download_entries(files)
    uploads: dict[PurePosixPath, Upload] = {}
    for platform in PLATFORMS:
        unmatched_entries = {
            path: reader
            for path, reader in entries.items()
            if uploads.keys().isdisjoint([path, *path.parents])
        }
        uploads |= platform.find_uploads(unmatched_entries, roster_names)
    return uploads


def _list_download_entries(files: Sequence[SubmittedFile]) -> DownloadEntries:
    entries: dict[PurePosixPath, Callable[[], bytes] | None] = {}
    for file in files:
        entries |= dict.fromkeys(file.directories)
        entries[file.path] = partial(_read_bytes_or_empty, file)
    return entries


def _read_bytes_or_empty(file: SubmittedFile) -> bytes:
    """Return the content of `file`, or no bytes if it is unreadable."""
    try:
        return file.read_bytes()
    except UngradableFileError:
        return b""
