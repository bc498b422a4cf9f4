"""Build the handout: an installable project for students, without solutions or the grader."""

import re
import shutil
from pathlib import Path

from regression_lab.course.checkout import (
    CHECKOUT_DIRECTORY,
    NOTEBOOK_PACKAGE_PATTERNS,
    TEMPLATE_DIRECTORY,
    copy_checkout_files,
)
from regression_lab.course.starters import copy_missing_starters

# The files that `regression-lab start` needs.
_START_COMMAND_PATTERNS = (
    "regression_lab/__init__.py",
    "regression_lab/cli.py",
    "regression_lab/errors.py",
    "regression_lab/course/__init__.py",
    "regression_lab/course/launcher.py",
    "regression_lab/course/settings/*",
    "regression_lab/course/starters/*",
)
_PROJECT_PATTERNS = ("environment.yml", ".gitignore")
# Matches each line of pyproject.toml that only the grader needs.
_GRADER_LINE_PATTERN = re.compile(rb".*# grader\s*\n")


def build_handout(output_directory: Path) -> None:
    """Write the starters, their packages and `regression-lab start` to `output_directory`."""
    patterns = (*NOTEBOOK_PACKAGE_PATTERNS, *_START_COMMAND_PATTERNS, *_PROJECT_PATTERNS)
    copy_checkout_files(patterns, output_directory)
    pyproject_content = (CHECKOUT_DIRECTORY / "pyproject.toml").read_bytes()
    (output_directory / "pyproject.toml").write_bytes(
        _GRADER_LINE_PATTERN.sub(b"", pyproject_content)
    )
    shutil.copy(TEMPLATE_DIRECTORY / "handout.md", output_directory / "README.md")
    copy_missing_starters(output_directory / "notebooks")
