"""List the submitted files in paths, directories and zips. Nothing is extracted to disk."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from regression_lab import limits
from regression_lab.collect.content import (
    FileSource,
    ZipMember,
    compute_checksum,
    compute_source_checksum,
    open_zip,
    read_content,
)
from regression_lab.collect.environments import find_environment_files
from regression_lab.collect.errors import UngradableFileError, UngradableKind, UngradableReason
from regression_lab.errors import UserInputError
from regression_lab.names import replace_unprintable_characters

_IGNORED_NAME_PATTERN = re.compile(
    r"\.ipynb_checkpoints|__MACOSX|\._.*|\.DS_Store|Thumbs\.db|desktop\.ini|\.git|\.venv|__pycache__"
    r"|\.(mypy|pytest|ruff)_cache|\.hypothesis|\.virtual_documents|\.idea|\.vscode"
)
_MAX_PATH_PART_CHARACTERS = 255
_MAX_PATH_PARTS = 50  # the cost of a path is quadratic in its depth
# Stored format: the last path part of an entry that represents several files, in marks.xlsx.
_GROUP_ENTRY_NAMES = {
    UngradableKind.COURSE_FILES: "(course files)",
    UngradableKind.ENVIRONMENT: "(installed software)",
    UngradableKind.OTHER_FILES: "(other files)",
}


@dataclass(frozen=True, eq=False)
class SubmittedFile:
    """A file on disk or in a zip. Its content is read on demand."""

    path: PurePosixPath  # the path that the reports show, in which a zip appears as a directory
    root: PurePosixPath  # the PATH argument that contains the file
    source: FileSource | None  # None if the entry has no content, such as a symbolic link
    rejection: UngradableReason | None = None  # set if the entry is known to be ungradable
    expected_checksum: str | None = None  # set once the content has been classified

    def read_bytes(self) -> bytes:
        """Return the content. Raise `UngradableFileError` if it is unreadable or has changed."""
        if self.rejection:
            raise UngradableFileError(self.rejection)
        assert self.source is not None
        content = read_content(self.source)
        if self.expected_checksum and compute_checksum(content) != self.expected_checksum:
            raise UngradableFileError(UngradableReason(UngradableKind.FILE_CHANGED))
        return content

    def compute_checksum(self) -> str:
        """Return the checksum of the content, or of the rejection if there is no content."""
        if self.source is not None:
            return compute_source_checksum(self.source)
        assert self.rejection is not None
        return compute_checksum(self.rejection.kind.name.encode())

    @property
    def relative_parts(self) -> tuple[str, ...]:
        """The parts of `path` below `root`. Empty if the PATH argument is the file itself."""
        return self.path.parts[len(self.root.parts) :]

    @property
    def directories(self) -> list[PurePosixPath]:
        """The directories and zips that contain the file, from `root` to the innermost."""
        return list(reversed(self.path.parents[: len(self.relative_parts)]))

    @property
    def is_in_archive(self) -> bool:
        """Whether the file is in a zip below `root`. A zip that is `root` does not count."""
        return any(part.lower().endswith(".zip") for part in self.relative_parts[:-1])

    @property
    def has_notebook_name(self) -> bool:
        """Whether the file name contains ".ipynb", as in "lab.ipynb" or "lab.ipynb.txt"."""
        return ".ipynb" in self.path.name.lower()


class _Entry(NamedTuple):
    relative_path: PurePosixPath
    source: FileSource | None
    rejection: UngradableReason | None = None


def find_files(paths: Sequence[Path], excluded_paths: Collection[Path] = ()) -> list[SubmittedFile]:
    """Return each file in `paths` once, except `excluded_paths`, in the order of `paths`.

    A symbolic link, an unreadable directory or an invalid zip is also listed, so that the reports
    have a row for it. Such an entry has a `rejection`. An environment is listed as one entry.
    """
    open_zip.cache_clear()  # a zip may have changed on disk since the previous call
    paths_by_resolved_path = {path.resolve(): path for path in paths}
    resolved_excluded_paths = {path.resolve() for path in excluded_paths}
    files = []
    for resolved_path, path in paths_by_resolved_path.items():
        if not path.exists():
            raise UserInputError(f"no such file or directory: {path}")
        is_inside_other_path = not paths_by_resolved_path.keys().isdisjoint(resolved_path.parents)
        if not is_inside_other_path:
            files += _find_files_in_root(path, resolved_excluded_paths)
    if not files:
        raise UserInputError(f"found no files to grade in {', '.join(map(str, paths))}")
    return files


def create_group_entry(
    directory: PurePosixPath, root: PurePosixPath, reason: UngradableReason
) -> SubmittedFile:
    """Return the entry that represents the files of `directory` that are skipped for `reason`."""
    return SubmittedFile(directory / _GROUP_ENTRY_NAMES[reason.kind], root, None, reason)


def _find_files_in_root(
    path: Path, resolved_excluded_paths: Collection[Path]
) -> list[SubmittedFile]:
    root = _normalise_path(path.as_posix())
    entries = _walk_directory(path) if path.is_dir() else [_Entry(PurePosixPath(), path)]
    files = []
    for file in _create_files(sorted(entries, key=lambda entry: entry.relative_path), root, root):
        source = file.source
        if not (isinstance(source, Path) and source.resolve() in resolved_excluded_paths):
            files += _expand_file(file)
    return files


def _create_files(
    entries: Sequence[_Entry], directory: PurePosixPath, root: PurePosixPath
) -> Iterator[SubmittedFile]:
    """Yield a file for each of the `entries` of `directory`, but only one for an environment."""
    environments_by_path = find_environment_files([entry.relative_path for entry in entries])
    for relative_path, source, rejection in entries:
        if relative_path not in environments_by_path:
            yield SubmittedFile(directory / relative_path, root, source, rejection)
    for environment_path, file_count in Counter(environments_by_path.values()).items():
        reason = UngradableReason(UngradableKind.ENVIRONMENT, file_count=file_count)
        yield create_group_entry(directory / environment_path, root, reason)


def _walk_directory(directory: Path) -> Iterator[_Entry]:
    """Yield each file, link and unreadable subdirectory below `directory`."""

    def get_relative_path(path: Path) -> PurePosixPath:
        return _normalise_path(path.relative_to(directory).as_posix())

    errors: list[OSError] = []
    for parent, directory_names, file_names in os.walk(directory, onerror=errors.append):
        directory_names[:] = [name for name in directory_names if not _is_ignored_name(name)]
        for name in directory_names + file_names:
            path = Path(parent, name)
            if path.is_symlink():
                reason = UngradableReason(UngradableKind.SYMBOLIC_LINK)
                yield _Entry(get_relative_path(path), None, reason)
            elif not path.is_dir() and not _is_ignored_name(name):
                yield _Entry(get_relative_path(path), path)
    for error in errors:
        reason = UngradableReason(UngradableKind.UNREADABLE_DIRECTORY, error_message=error.strerror)
        yield _Entry(get_relative_path(Path(error.filename)), None, reason)


def _expand_file(file: SubmittedFile) -> list[SubmittedFile]:
    """Return `file`, or its members if it is a valid zip.

    A download can contain the students' zips, so each zip in a zip on disk is also expanded.
    """
    if file.source is None or file.path.suffix.lower() != ".zip":
        return [file]
    try:
        members = _create_files(_list_zip_entries(file.source), file.path, file.root)
    except UngradableFileError as error:
        return [replace(file, rejection=error.reason)]
    if isinstance(file.source, ZipMember):
        return list(members)
    return [expanded_file for member in members for expanded_file in _expand_file(member)]


def _list_zip_entries(source: FileSource) -> list[_Entry]:
    members = open_zip(source).infolist()
    if len(members) > limits.MAX_ZIP_ENTRIES:
        raise UngradableFileError(UngradableReason(UngradableKind.TOO_MANY_ZIP_ENTRIES))
    if sum(member.file_size for member in members) > limits.MAX_UNPACKED_ZIP_BYTES:
        raise UngradableFileError(UngradableReason(UngradableKind.ZIP_TOO_LARGE))
    entries = []
    for member in members:
        parts = _split_member_name(member.filename)
        if parts and not member.is_dir() and not any(map(_is_ignored_name, parts)):
            entries.append(_Entry(_normalise_path("/".join(parts)), ZipMember(source, member)))
    if not entries:
        raise UngradableFileError(UngradableReason(UngradableKind.EMPTY_ZIP))
    return entries


def _split_member_name(member_name: str) -> list[str]:
    """Return the path parts of `member_name`, without the parts "", "." and "..".

    A path that exceeds `_MAX_PATH_PARTS` loses its innermost directories.
    """
    parts = [
        part[:_MAX_PATH_PART_CHARACTERS]
        for part in re.split(r"[/\\]", member_name)
        if part not in ("", ".", "..")
    ]
    return parts[:-1][: _MAX_PATH_PARTS - 1] + parts[-1:]


def _is_ignored_name(name: str) -> bool:
    return bool(_IGNORED_NAME_PATTERN.fullmatch(name))


def _normalise_path(path: str) -> PurePosixPath:
    """Return `path` in Unicode NFC form, with a space in place of each unprintable character."""
    return PurePosixPath(replace_unprintable_characters(unicodedata.normalize("NFC", path)))
