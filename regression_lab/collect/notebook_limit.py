"""Reject a student's zip or upload directory that contains too many notebooks."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from regression_lab import limits
from regression_lab.collect.content import ZipMember
from regression_lab.collect.discovery import SubmittedFile
from regression_lab.collect.errors import UngradableFileError, UngradableKind, UngradableReason
from regression_lab.collect.grouping import group_by
from regression_lab.collect.notebook_parser import resembles_notebook
from regression_lab.collect.uploads import MatchedFile


def apply_notebook_limit(matches: Sequence[MatchedFile]) -> list[MatchedFile]:
    """Return `matches`, with one rejected entry in place of the files of an oversized container."""
    replacements: dict[SubmittedFile, MatchedFile | None] = {}
    for container, members in group_by(matches, _find_student_container).items():
        if container is None or len(members) <= limits.MAX_STUDENT_ZIP_NOTEBOOKS:
            continue
        if _is_only_download(container, members[0].file, matches):
            continue
        notebook_count = sum(_is_notebook(member.file) for member in members)
        if notebook_count > limits.MAX_STUDENT_ZIP_NOTEBOOKS:
            replacements |= dict.fromkeys(member.file for member in members)
            replacements[members[0].file] = _reject_container(container, members[0], notebook_count)
    return [entry for match in matches if (entry := replacements.get(match.file, match))]


def _find_student_container(match: MatchedFile) -> PurePosixPath | None:
    """Return the innermost zip or upload directory of `match` that is not a whole class.

    A zip is a whole class if it is a PATH argument, or if it contains a platform's uploads.
    """
    file, upload = match.file, match.upload
    if upload and upload.entry_name == file.path.name:
        return None
    for directory in reversed(file.directories):
        is_upload = upload is not None and directory.name == upload.entry_name
        if is_upload or (_is_zip(directory) and directory != file.root):
            return directory
    return None


def _is_only_download(
    container: PurePosixPath, member: SubmittedFile, matches: Sequence[MatchedFile]
) -> bool:
    """Return whether `container` is a zip on disk that has all the work of its PATH argument."""
    is_on_disk = isinstance(member.source, ZipMember) and isinstance(member.source.container, Path)
    return is_on_disk and all(
        match.upload is None
        if match.file.path.is_relative_to(container)
        else not (match.file.has_notebook_name or match.file.is_in_archive)
        for match in matches
        if match.file.root == member.root
    )


def _is_zip(path: PurePosixPath) -> bool:
    return path.suffix.lower() == ".zip"


def _is_notebook(file: SubmittedFile) -> bool:
    try:
        return file.has_notebook_name or resembles_notebook(file.read_bytes())
    except UngradableFileError:
        return False


def _reject_container(
    container: PurePosixPath, member: MatchedFile, notebook_count: int
) -> MatchedFile:
    reason = UngradableReason(UngradableKind.TOO_MANY_ZIP_NOTEBOOKS, notebook_count=notebook_count)
    source = member.file.source
    zip_source = source.container if _is_zip(container) and isinstance(source, ZipMember) else None
    file = SubmittedFile(container, member.file.root, zip_source, reason)
    return MatchedFile(file, member.upload)
