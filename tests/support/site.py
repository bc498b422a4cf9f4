"""Provide a built site to test. If none exists, build one with a Pyodide from npm and PyPI.

A package that has no WebAssembly wheel on PyPI, currently matplotlib, is replaced by an empty zip.
"""

import json
import os
import tarfile
import zipfile
from pathlib import Path

from jupyterlite_pyodide_kernel.constants import PYODIDE_VERSION

from regression_lab.course import pyodide
from support.commands import get_command_output
from support.paths import CLI_PATH, REPOSITORY_ROOT

STUB_SUFFIX = "-missing.zip"


def get_or_build_site(temporary_directory):
    """Return the site in $OUT or in dist/site, or else build one in `temporary_directory`."""
    if configured_directory := os.environ.get("OUT"):
        site_directory = Path(configured_directory)
    elif (REPOSITORY_ROOT / "dist/site").exists():
        site_directory = REPOSITORY_ROOT / "dist/site"
    else:
        site_directory = temporary_directory / "site"
        _build_pyodide_distribution(temporary_directory)
        get_command_output(CLI_PATH, "site", site_directory, "--pyodide", temporary_directory)
    assert (site_directory / "index.html").is_file(), f"{site_directory} contains no index.html"
    return site_directory


def has_matplotlib(site_directory):
    return not (site_directory / f"static/pyodide/matplotlib{STUB_SUFFIX}").exists()


def _build_pyodide_distribution(directory):
    """Write the subset of Pyodide's distribution that the site needs to `directory`."""
    _download_runtime(directory)
    lock_path = directory / pyodide.LOCK_FILE_NAME
    lock = json.loads(lock_path.read_bytes())
    _download_packages(lock, directory)
    for archive_path in [*directory.glob("*.whl"), *directory.glob(f"*{STUB_SUFFIX}")]:
        entry = pyodide.create_lock_entry(archive_path)
        del entry["depends"]  # keep the dependencies that Pyodide declares
        lock["packages"][entry["name"]] |= entry
    lock_path.write_text(json.dumps(lock))


def _download_runtime(directory):
    get_command_output("npm", "pack", f"pyodide@{PYODIDE_VERSION}", cwd=directory)
    with tarfile.open(next(directory.glob("*.tgz"))) as archive:
        for file_name in pyodide.RUNTIME_FILE_NAMES:
            (directory / file_name).write_bytes(archive.extractfile(f"package/{file_name}").read())


def _download_packages(lock, directory):
    """Download each pure-Python package at its version in `lock`, and the others at any version."""
    pinned_requirements = []
    for package_name in pyodide.resolve_dependencies(lock):
        entry = lock["packages"][package_name]
        if "none-any" in entry["file_name"]:
            pinned_requirements.append(f"{package_name}=={entry['version']}")
            continue
        try:
            pyodide.download_wheels(lock, [package_name], directory)
        except pyodide.DownloadError:
            zipfile.ZipFile(directory / f"{package_name}{STUB_SUFFIX}", "w").close()
    pyodide.download_wheels(lock, pinned_requirements, directory)
