"""Read a file on disk or in a zip, within the size limits, and compute its checksum."""

import hashlib
import io
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO

from regression_lab import limits
from regression_lab.collect.errors import UngradableFileError, UngradableKind, UngradableReason

_CHECKSUM_LENGTH = 12  # stored format: marks.xlsx identifies a file's content by its checksum
_OVERSIZED_PREFIX_BYTES = limits.MB  # the part of an oversized file that its checksum covers
_MAX_OPEN_ZIPS = 4  # a class can have more zips than a process has file descriptors
_ZIP_ENTRY_SIGNATURE = b"PK\1\2"  # starts each record of a zip's central directory


@dataclass(frozen=True, eq=False)
class ZipMember:
    """A file in the zip `container`."""

    container: FileSource
    info: zipfile.ZipInfo


type FileSource = Path | ZipMember


def read_content(source: FileSource) -> bytes:
    """Return the content of `source`, or raise `UngradableFileError`."""
    size_bytes = _get_size(source)
    if size_bytes > limits.MAX_NOTEBOOK_BYTES:
        raise UngradableFileError(UngradableReason(UngradableKind.FILE_TOO_LARGE))
    return _read_prefix(source, size_bytes)


def compute_checksum(content: bytes) -> str:
    """Return the first hexadecimal digits of the SHA-256 digest of `content`."""
    return hashlib.sha256(content).hexdigest()[:_CHECKSUM_LENGTH]


def compute_source_checksum(source: FileSource) -> str:
    """Return the checksum of the content of `source`.

    For an oversized or unreadable file, the checksum covers the cause, the size if it is known,
    and the start of the content if it is readable.
    """
    try:
        return compute_checksum(read_content(source))
    except UngradableFileError as error:
        description = error.reason.kind.name.encode()
    with suppress(UngradableFileError):
        description += f" {_get_size(source)} ".encode()
        description += _read_prefix(source, _OVERSIZED_PREFIX_BYTES)
    return compute_checksum(description)


# The cache avoids parsing the zip's central directory for each member, which takes quadratic time.
@lru_cache(maxsize=_MAX_OPEN_ZIPS)
def open_zip(source: FileSource) -> zipfile.ZipFile:
    """Return the zip in `source`, or raise `UngradableFileError`."""
    file = _open_nested_zip(source) if isinstance(source, ZipMember) else _require_file(source)
    try:
        try:
            # macOS writes UTF-8 member names without setting the flag that declares them.
            return zipfile.ZipFile(file, metadata_encoding="utf-8")
        except UnicodeDecodeError:
            return zipfile.ZipFile(file)
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        reason = UngradableReason(UngradableKind.INVALID_ZIP, error_message=str(error))
        raise UngradableFileError(reason) from error


def _open_nested_zip(member: ZipMember) -> IO[bytes]:
    """Return the content of `member` as a stream, unless it has too many entries to parse."""
    content = read_content(member)
    if content.count(_ZIP_ENTRY_SIGNATURE) > limits.MAX_ZIP_ENTRIES:
        raise UngradableFileError(UngradableReason(UngradableKind.TOO_MANY_ZIP_ENTRIES))
    return io.BytesIO(content)


def _require_file(path: Path) -> Path:
    """Return `path` if it is a regular file. Opening another type, such as a pipe, can block."""
    if path.exists() and not path.is_file():
        raise UngradableFileError(UngradableReason(UngradableKind.NOT_REGULAR_FILE))
    return path


def _get_size(source: FileSource) -> int:
    if isinstance(source, ZipMember):
        return source.info.file_size
    try:
        return _require_file(source).stat().st_size
    except OSError as error:
        raise _create_read_error(error) from error


def _read_prefix(source: FileSource, byte_count: int) -> bytes:
    try:
        with _open_source(source) as file:
            return file.read(byte_count)
    except UngradableFileError:
        raise  # the zip that contains the file could not be reopened
    except Exception as error:  # the decompressors' exception types have no common base class
        raise _create_read_error(error) from error


def _open_source(source: FileSource) -> IO[bytes]:
    if isinstance(source, ZipMember):
        return open_zip(source.container).open(source.info)
    return source.open("rb")


def _create_read_error(error: Exception) -> UngradableFileError:
    reason = UngradableReason(UngradableKind.READ_ERROR, error_message=str(error))
    return UngradableFileError(reason)
