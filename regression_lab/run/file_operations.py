"""Emulate, inside the working directory, the `os` functions that the Linux sandbox denies.

Landlock cannot restrict a change of mode or time to one directory, so seccomp denies each such
change. The replacements in this module grant no access: they use only the allowed system calls.
"""

import errno
import os
import shutil
import tempfile
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

type OsFunction = Callable[..., None]


def install_file_emulation(working_directory: str) -> None:
    """Replace the `os` functions that `shutil` and `pathlib` need in `working_directory`."""
    root = Path(working_directory).resolve()
    for name in ("chmod", "fchmod", "utime"):
        setattr(os, name, _ignore_denied_change(getattr(os, name), root))
    for name in ("rename", "replace"):
        setattr(os, name, _add_copy_fallback(getattr(os, name), root))
    os.truncate = _truncate_file


def _ignore_denied_change(change_metadata: OsFunction, root: Path) -> OsFunction:
    """Wrap `change_metadata` so that it succeeds without effect on an existing path in `root`."""

    @wraps(change_metadata)
    def call_ignoring_denial(path: Any, *args: Any, **kwargs: Any) -> None:
        try:
            change_metadata(path, *args, **kwargs)
        except PermissionError:
            resolved_path = _resolve_path(path, kwargs.get("dir_fd"))
            if not resolved_path.is_relative_to(root):
                raise
            # `Path.touch` creates a file only if `os.utime` raises for the missing path.
            os.stat(path, dir_fd=kwargs.get("dir_fd"))

    return call_ignoring_denial


def _add_copy_fallback(rename: OsFunction, root: Path) -> OsFunction:
    """Wrap `rename` so that it can move an entry between two directories in `root`.

    Before Linux 5.19, Landlock lacks the REFER right, and each such move fails with EXDEV.
    """

    @wraps(rename)
    def rename_or_copy(src: Any, dst: Any, **kwargs: Any) -> None:
        try:
            rename(src, dst, **kwargs)
        except OSError as error:
            source = _resolve_path(src, kwargs.get("src_dir_fd"))
            destination = _resolve_path(dst, kwargs.get("dst_dir_fd"))
            is_in_root = root in source.parents and root in destination.parents
            if error.errno != errno.EXDEV or not is_in_root or source in destination.parents:
                raise
            _move_by_copying(source, destination, rename)

    return rename_or_copy


def _move_by_copying(source: Path, destination: Path, rename: OsFunction) -> None:
    """Copy `source` into the directory of `destination`, `rename` the copy, and delete `source`."""
    staging_path = Path(tempfile.mktemp(dir=destination.parent))
    try:
        source.copy(staging_path)
        rename(staging_path, destination)
    finally:
        _delete_path(staging_path)
    _delete_path(source)


def _delete_path(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _truncate_file(path: Any, length: int) -> None:
    """Implement `os.truncate` with `ftruncate`, which requires a file that is open for writing."""
    if isinstance(path, int):
        os.ftruncate(path, length)
    else:
        with open(path, "r+b") as file:
            file.truncate(length)


def _resolve_path(path: Any, directory_descriptor: int | None) -> Path:
    """Return the absolute form of `path`: a descriptor, or relative to `directory_descriptor`."""
    if isinstance(path, int):
        return Path(f"/proc/self/fd/{path}").resolve()
    base = "." if directory_descriptor is None else f"/proc/self/fd/{directory_descriptor}"
    return Path(base, os.fsdecode(path)).resolve()
