"""A missing or corrupt Pyodide distribution stops the site build."""

import pytest

from regression_lab.course import pyodide
from regression_lab.errors import UserInputError
from support.files import write_files


def write_distribution(directory, lock_content):
    files = dict.fromkeys([*pyodide.RUNTIME_FILE_NAMES, "package.whl"], b"")
    return str(write_files(directory, files | {pyodide.LOCK_FILE_NAME: lock_content}))


def test_missing_distribution_raises_download_error(tmp_path):
    with pytest.raises(pyodide.DownloadError, match="could not download pyodide.mjs .* PYODIDE="):
        pyodide.assemble_runtime(str(tmp_path / "missing"), [], tmp_path / "runtime")


def test_checksum_mismatch_is_rejected(tmp_path):
    lock_entry = {"file_name": "package.whl", "sha256": "0", "depends": []}
    lock_file = {"packages": dict.fromkeys(pyodide.PYODIDE_PACKAGES, lock_entry)}
    distribution = write_distribution(tmp_path / "name with spaces", lock_file)
    with pytest.raises(UserInputError, match="package.whl from .* does not match its checksum"):
        pyodide.assemble_runtime(distribution, [], tmp_path / "runtime")


def test_malformed_lock_file_is_rejected(tmp_path):
    distribution = write_distribution(tmp_path / "distribution", b"<html>")
    with pytest.raises(UserInputError, match="pyodide-lock.json from .* is not valid JSON"):
        pyodide.assemble_runtime(distribution, [], tmp_path / "runtime")
