"""Build the autograder zips that an instructor uploads to Gradescope."""

import stat
import tempfile
import zipfile
from pathlib import Path
from string import Template

from regression_lab.course.checkout import (
    CHECKOUT_DIRECTORY,
    NOTEBOOK_PACKAGE_PATTERNS,
    TEMPLATE_DIRECTORY,
    copy_checkout_files,
)
from regression_lab.course.marking_notes import MARKING_NOTES_PATH
from regression_lab.course.starters import list_lab_names

_PROJECT_PATTERNS = (
    *NOTEBOOK_PACKAGE_PATTERNS,
    "regression_lab/**/*",
    "pyproject.toml",
    "README.md",
)
_SCRIPT_NAMES = ("setup.sh", "run_autograder")
_EXECUTABLE_ATTRIBUTES = (stat.S_IFREG | 0o755) << 16  # a zip entry's Unix mode is in the high bits


def build_autograders(output_directory: Path, use_sandbox: bool) -> None:
    """Write one autograder zip per lab to `output_directory`.

    Separate zips prevent a notebook of one lab from earning the points of another lab. If
    `use_sandbox` is false, each autograder runs with `--no-sandbox`.
    """
    output_directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as temporary_directory:
        project_directory = Path(temporary_directory, "project")
        copy_checkout_files(_PROJECT_PATTERNS, project_directory)
        # Submitted code runs in the same container, so it could read the marking notes.
        (project_directory / MARKING_NOTES_PATH.relative_to(CHECKOUT_DIRECTORY)).unlink()
        for lab_name in list_lab_names():
            archive_path = output_directory / f"{lab_name}.zip"
            with zipfile.ZipFile(archive_path, "x", zipfile.ZIP_DEFLATED) as archive:
                _write_scripts(archive, lab_name, use_sandbox)
                for path in sorted(Path(temporary_directory).rglob("*")):
                    archive.write(path, path.relative_to(temporary_directory))


def _write_scripts(archive: zipfile.ZipFile, lab_name: str, use_sandbox: bool) -> None:
    flags = "" if use_sandbox else " --no-sandbox"
    for script_name in _SCRIPT_NAMES:
        template = Template((TEMPLATE_DIRECTORY / script_name).read_text(encoding="utf-8"))
        zip_entry = zipfile.ZipInfo(script_name)
        zip_entry.external_attr = _EXECUTABLE_ATTRIBUTES
        archive.writestr(zip_entry, template.safe_substitute(lab=lab_name, flags=flags))
