"""Assemble the site's Python runtime: Pyodide, with only the packages that the labs need."""

import hashlib
import json
import shutil
import subprocess
import sys
import urllib.request
from collections.abc import Iterable
from http.client import HTTPException
from importlib.metadata import version
from pathlib import Path
from typing import Any

from regression_lab.errors import UserInputError

type LockFile = dict[str, Any]  # the parsed pyodide-lock.json
type LockEntry = dict[str, Any]  # one value of the "packages" object in pyodide-lock.json

LOCK_FILE_NAME = "pyodide-lock.json"
RUNTIME_FILE_NAMES = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "python_stdlib.zip",
    LOCK_FILE_NAME,
)
PYODIDE_PACKAGES = ("ipython", "jedi", "matplotlib", "micropip", "numpy")
# Dependencies of matplotlib in Pyodide's lock file that rendering a PNG does not require.
_EXCLUDED_PACKAGES = frozenset({"fonttools", "pytz"})
# Packages that Pyodide lacks or has in an outdated version. The version of ipywidgets must match
# the version of its front-end extension.
_PYPI_REQUIREMENTS = (
    "chardet",
    "comm",
    f"ipywidgets=={version('ipywidgets')}",
    "python-calamine>=0.12",
)
_DOWNLOAD_TIMEOUT_SECONDS = 60


class DownloadError(OSError):
    """A file of Pyodide's distribution or a wheel could not be downloaded."""


def assemble_runtime(
    distribution: str, local_archive_paths: Iterable[Path], output_directory: Path
) -> list[str]:
    """Write the runtime to `output_directory`, and return the sorted names of its packages.

    `distribution` is the URL or directory of Pyodide's full distribution. `local_archive_paths` are
    additional package archives, with file names of the form NAME-VERSION.
    """
    base_url = distribution if "://" in distribution else Path(distribution).resolve().as_uri()
    output_directory.mkdir(parents=True)
    for file_name in RUNTIME_FILE_NAMES:
        _download_file(base_url, file_name, output_directory)
    lock_file = _read_lock_file(output_directory / LOCK_FILE_NAME, base_url)
    lock_entries = _download_pyodide_packages(lock_file, base_url, output_directory)

    distribution_paths = set(output_directory.iterdir())
    download_wheels(lock_file, _PYPI_REQUIREMENTS, output_directory)
    for path in local_archive_paths:
        shutil.copy(path, output_directory)
    for path in sorted(set(output_directory.iterdir()) - distribution_paths):
        lock_entry = create_lock_entry(path)
        lock_entries[lock_entry["name"]] = lock_entry

    (output_directory / LOCK_FILE_NAME).write_text(
        json.dumps(lock_file | {"packages": lock_entries})
    )
    return sorted(lock_entries)


def resolve_dependencies(lock_file: LockFile) -> list[str]:
    """Return `PYODIDE_PACKAGES` and all their dependencies in `lock_file`, breadth first."""
    package_names = list(PYODIDE_PACKAGES)
    for package_name in package_names:  # `package_names` is also the breadth-first queue
        declared_dependencies = lock_file["packages"][package_name]["depends"]
        dependency_names = {name.replace("_", "-") for name in declared_dependencies}
        package_names += sorted(dependency_names - _EXCLUDED_PACKAGES - set(package_names))
    return package_names


def download_wheels(
    lock_file: LockFile, requirements: Iterable[str], output_directory: Path
) -> None:
    """Download wheels of `requirements` for the platform of `lock_file` to `output_directory`.

    Raises `DownloadError` if pip fails.
    """
    options = [
        "--quiet",
        "--no-deps",
        "--only-binary=:all:",
        f"--platform=pyemscripten_{lock_file['info']['abi_version']}_wasm32",
        f"--python-version={lock_file['info']['python']}",
        f"--dest={output_directory}",
    ]
    command = [sys.executable, "-m", "pip", "download", *options, *requirements]
    process = subprocess.run(command, capture_output=True, text=True)
    if process.returncode != 0:
        raise DownloadError(f"pip could not download the site's packages:\n{process.stderr}")


def create_lock_entry(archive_path: Path) -> LockEntry:
    """Return the lock file entry of `archive_path`, whose file name starts with NAME-VERSION."""
    package_name, package_version = archive_path.stem.split("-")[:2]
    return {
        "name": package_name.replace("_", "-").lower(),
        "version": package_version,
        "file_name": archive_path.name,
        "sha256": hash_file(archive_path),
        "install_dir": "site",
        "package_type": "package",
        "imports": [],
        "depends": [],
    }


def hash_file(path: Path) -> str:
    """Return the hexadecimal SHA-256 digest of the file at `path`."""
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _read_lock_file(path: Path, base_url: str) -> LockFile:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise UserInputError(f"{path.name} from {base_url} is not valid JSON: {error}") from None


def _download_pyodide_packages(
    lock_file: LockFile, base_url: str, output_directory: Path
) -> dict[str, LockEntry]:
    """Download the required packages from `base_url`, and return their `lock_file` entries.

    Raises `UserInputError` if a file in `output_directory` does not match its checksum.
    """
    lock_entries = {}
    for package_name in resolve_dependencies(lock_file):
        lock_entry = lock_file["packages"][package_name]
        path = _download_file(base_url, lock_entry["file_name"], output_directory)
        if hash_file(path) != lock_entry["sha256"]:
            raise UserInputError(
                f"{path.name} from {base_url} does not match its checksum in {LOCK_FILE_NAME}"
            )
        # The kernel preloads every package in parallel, so it needs no dependency order.
        lock_entries[package_name] = lock_entry | {"depends": []}
    return lock_entries


def _download_file(base_url: str, file_name: str, output_directory: Path) -> Path:
    """Download `file_name` from `base_url` into `output_directory`, and return its path."""
    url = f"{base_url.rstrip('/')}/{file_name}"
    destination_path = output_directory / file_name
    try:
        with urllib.request.urlopen(url, timeout=_DOWNLOAD_TIMEOUT_SECONDS) as response:
            destination_path.write_bytes(response.read())
    except (OSError, HTTPException, ValueError) as error:
        # A malformed URL raises `HTTPException` or `ValueError`.
        raise DownloadError(
            f"could not download {file_name} from {base_url} ({error}). Set PYODIDE= to another "
            "URL, or to a directory that contains Pyodide's full distribution."
        ) from None
    return destination_path
