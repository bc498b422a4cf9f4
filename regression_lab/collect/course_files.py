"""Replace the course's own files, in a clone or a handout of any release, with one entry.

A file is skipped only if it has one of the course's paths. A notebook must also be unchanged, so
a notebook that a student edited remains a submission in any directory.
"""

import re
from collections import Counter
from collections.abc import Sequence, Set
from pathlib import PurePosixPath

from regression_lab.collect.discovery import SubmittedFile, create_group_entry
from regression_lab.collect.errors import UngradableFileError, UngradableKind, UngradableReason
from regression_lab.collect.notebook_parser import parse_notebook, resembles_notebook
from regression_lab.course.notebook_digests import is_course_notebook

_PACKAGE_MARKER_PATH = PurePosixPath("helpers/checks/labs/__init__.py")
_PROJECT_MARKER_PATH = PurePosixPath("pyproject.toml")

# Each pattern matches a path relative to a copy of the course.
# Starter templates and test data, which are not meant to be opened in Jupyter.
_FIXTURE_PATTERN = re.compile(
    r"regression_lab/course/(starters|originals)/\w+\.blank|tests/released/[0-9a-f]{7,40}/\w+/.+"
)
_COMPLETED_NOTEBOOK_PATTERN = re.compile(
    r"notebooks/solutions/\w+\.ipynb|tests/released/[0-9a-f]{7,40}/\w+\.json"
)
_STARTER_PATTERN = re.compile(r"notebooks/\w+\.ipynb")
_PACKAGE_FILE_PATTERN = re.compile(
    r"(helpers|labcheck|regression_lab)/(.+\.(py|md|csv|json|html|sh)|.+/run_autograder)"
)
_PROJECT_FILE_PATTERN = re.compile(
    r"README\.md|CHANGELOG\.md|Makefile|pyproject\.toml|environment\.yml|\.gitignore"
    r"|\.python-version|\.ci/run|\.github/.+\.yml|tests/(.+\.py|\w+/\w+\.txt)"
    r"|docs/(adding-a-lab|checks|grading[-\w]*|helpers|performance|teaching|website)\.md"
    r"|docs/(check|summary|recovered-line)\.png"
)
# A match of `_FIXTURE_PATTERN` or `_COMPLETED_NOTEBOOK_PATTERN` starts with one of these names.
_TOP_LEVEL_NAMES = frozenset({"notebooks", "regression_lab", "tests"})


def collapse_course_files(files: Sequence[SubmittedFile]) -> list[SubmittedFile]:
    """Return `files`, with one entry in place of the course's files of each copy of the course."""
    paths = {file.path for file in files}
    copy_directories = {
        directory for file in files if (directory := _find_copy_directory(file)) is not None
    }
    directories_by_file = {}
    for file in files:
        for directory in reversed(file.directories):
            if directory in copy_directories and _is_course_file(file, directory, paths):
                directories_by_file[file] = directory
                break

    # A starter beside an edited solution is the evidence that the solution was not the student's.
    remaining_paths = paths - {file.path for file in directories_by_file}
    directories_by_file = {
        file: directory
        for file, directory in directories_by_file.items()
        if file.path.parent / "solutions" / file.path.name not in remaining_paths
    }

    file_counts = Counter(directories_by_file.values())
    remaining_files = [file for file in files if file not in directories_by_file]
    roots_by_directory = {directory: file.root for file, directory in directories_by_file.items()}
    for directory, root in roots_by_directory.items():
        reason = UngradableReason(UngradableKind.COURSE_FILES, file_count=file_counts[directory])
        remaining_files.append(create_group_entry(directory, root, reason))
    return remaining_files


def _find_copy_directory(file: SubmittedFile) -> PurePosixPath | None:
    """Return the directory that the path of `file` shows to be a copy of the course, if any.

    The directory is never above the PATH argument, so PATH can be notebooks/solutions/ itself.
    """
    parts = file.relative_parts
    for index, name in enumerate(parts):
        if parts[index:] == _PACKAGE_MARKER_PATH.parts:
            return file.directories[index]
        if name in _TOP_LEVEL_NAMES:
            suffix = "/".join(parts[index:])
            if _FIXTURE_PATTERN.fullmatch(suffix) or _COMPLETED_NOTEBOOK_PATTERN.fullmatch(suffix):
                return file.directories[index]
    return None


def _is_course_file(
    file: SubmittedFile, directory: PurePosixPath, paths: Set[PurePosixPath]
) -> bool:
    """Return whether `file` belongs to the copy of the course in `directory`.

    `paths` has the path of every submitted file.
    """
    relative_path = "/".join(file.path.parts[len(directory.parts) :])
    if _FIXTURE_PATTERN.fullmatch(relative_path):
        return True
    try:
        if _COMPLETED_NOTEBOOK_PATTERN.fullmatch(relative_path) or _STARTER_PATTERN.fullmatch(
            relative_path
        ):
            return is_course_notebook(parse_notebook(file.read_bytes()).document)
        has_course_path = _PACKAGE_FILE_PATTERN.fullmatch(relative_path) or (
            _PROJECT_FILE_PATTERN.fullmatch(relative_path)
            and directory / _PROJECT_MARKER_PATH in paths
        )
        return bool(has_course_path) and not resembles_notebook(file.read_bytes())
    except UngradableFileError:
        return False
