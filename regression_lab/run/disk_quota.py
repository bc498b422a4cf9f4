"""Measure a worker's temporary directory against the limits of its total size and entry count."""

import os
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path, PurePath

from labcheck import Interruption, InterruptionReason
from regression_lab import limits

MAX_DIRECTORY_BYTES = 250 * limits.MB
MAX_DIRECTORY_ENTRIES = 2000  # the files and directories that submitted code creates
BACKDATE_SECONDS = 60  # exceeds the timestamp resolution of every file system

SIZE_INTERRUPTION = Interruption(InterruptionReason.DISK_LIMIT, MAX_DIRECTORY_BYTES // limits.MB)
ENTRY_INTERRUPTION = Interruption(InterruptionReason.FILE_COUNT_LIMIT, MAX_DIRECTORY_ENTRIES)


class DiskQuota:
    """The limits of `directory`, in which no submitted code has run yet.

    `provided_paths` are the relative paths of the grader's files, which do not count as entries.
    """

    def __init__(self, directory: str, provided_paths: Iterable[str]) -> None:
        self._directory = os.path.realpath(directory)
        paths = [PurePath(path) for path in provided_paths]
        provided_entries = {entry for path in paths for entry in (path, *path.parents[:-1])}
        self._max_entry_count = MAX_DIRECTORY_ENTRIES + len(provided_entries)
        self._initial_mtime_ns: int | None = None

    def skip_scans_until_modified(self) -> None:
        """Reduce each check to one `stat` call until the worker adds an entry to the directory.

        Only the Linux sandbox makes this safe, because it denies both `utime` and `O_TMPFILE`.
        """
        current_time = time.time()
        os.utime(self._directory, (current_time, current_time - BACKDATE_SECONDS))
        self._initial_mtime_ns = os.stat(self._directory).st_mtime_ns

    def find_exceeded_limit(self, pid: int) -> Interruption | None:
        """Return the limit that the directory and the deleted files of process `pid` exceed."""
        total_bytes = 0
        try:
            if os.stat(self._directory).st_mtime_ns == self._initial_mtime_ns:
                return None
            sizes = chain(_scan_entry_sizes(self._directory), self._scan_deleted_file_sizes(pid))
            for entry_count, size in enumerate(sizes, start=1):
                total_bytes += size
                if total_bytes > MAX_DIRECTORY_BYTES:
                    return SIZE_INTERRUPTION
                if entry_count > self._max_entry_count:
                    return ENTRY_INTERRUPTION
        except FileNotFoundError:  # unsandboxed code can delete the directory
            return None
        except OSError:  # a tree that is too deep to scan could hide any number of entries
            return ENTRY_INTERRUPTION
        return None

    def _scan_deleted_file_sizes(self, pid: int) -> Iterator[int]:
        """Yield the size of each deleted file that process `pid` has open or mapped, on Linux."""
        size_by_inode: dict[int, int] = {}
        with suppress(OSError):  # /proc is missing or inaccessible, or the process has exited
            for descriptor in os.listdir(f"/proc/{pid}/fd"):
                with suppress(FileNotFoundError):
                    status = os.stat(f"/proc/{pid}/fd/{descriptor}")
                    if stat.S_ISREG(status.st_mode) and status.st_nlink == 0:
                        size_by_inode[status.st_ino] = status.st_size
            for line in Path(f"/proc/{pid}/maps").read_bytes().split(b"\n"):
                if line.endswith(b" (deleted)") and os.fsencode(self._directory) in line:
                    # Without a descriptor the file's size is unknown, so assume the maximum.
                    _address, _mode, _offset, _device, inode, _path = line.split(maxsplit=5)
                    size_by_inode.setdefault(int(inode), limits.MAX_TEMPORARY_FILE_BYTES)
        yield from size_by_inode.values()


def _scan_entry_sizes(root_directory: str) -> Iterator[int]:
    """Yield the size of each entry under `root_directory`, while the worker may modify the tree."""
    pending_directories = [root_directory]
    while pending_directories:
        directory = pending_directories.pop()
        with suppress(FileNotFoundError, NotADirectoryError):
            if not os.access(directory, os.R_OK | os.X_OK):  # as after `os.mkdir(path, 0o300)`
                os.chmod(directory, stat.S_IRWXU)
            with os.scandir(directory) as entries:
                for entry in entries:
                    with suppress(FileNotFoundError):
                        yield entry.stat(follow_symlinks=False).st_size
                        if entry.is_dir(follow_symlinks=False):
                            pending_directories.append(entry.path)
