"""Derive the directory and the possible names of a submission's owner from its path."""

from pathlib import PurePosixPath

from helpers.checks.labs import LAB_NAMES
from regression_lab.collect.submissions import Submission

# The directories in which the course keeps its notebooks. They do not identify a student.
COURSE_DIRECTORY_NAMES = frozenset({"my-labs", "notebooks", "solutions"})

# `find_student_directory` never skips the PATH argument or its direct children, because at that
# depth "my-labs" and "notebooks" may be the directories of two students.
_MIN_DIRECTORY_DEPTH = 2


def find_student_directory(submission: Submission) -> PurePosixPath | None:
    """Return the directory or zip that holds one student's labs, including `submission`.

    Return None if `submission` is an upload or does not have the original file name of a lab.
    """
    file_stem = submission.file.path.name.lower().removesuffix(".ipynb")
    if submission.upload or file_stem not in LAB_NAMES:
        return None
    directories = submission.file.directories
    while (
        len(directories) > _MIN_DIRECTORY_DEPTH and directories[-1].name in COURSE_DIRECTORY_NAMES
    ):
        directories.pop()
    return directories[-1] if directories else None


def get_location(submission: Submission) -> PurePosixPath:
    """Return the student directory of `submission`, or its own path if it has none."""
    return find_student_directory(submission) or submission.file.path


def get_location_name(submission: Submission) -> str:
    """Return the name of the student directory of `submission`, or else its file stem."""
    if directory := find_student_directory(submission):
        return get_directory_name(directory)
    return submission.file.path.stem


def list_path_names(submission: Submission) -> list[str]:
    """Return the names in the path of `submission` that may identify its owner, outermost first."""
    root_index = max(len(submission.file.root.parts) - 1, 0)
    parent_names = get_location(submission).parts[root_index:-1]
    return [*map(remove_zip_suffix, parent_names), get_location_name(submission)]


def get_directory_name(directory: PurePosixPath) -> str:
    """Return the last name in `directory` that is not one of `COURSE_DIRECTORY_NAMES`."""
    for name in reversed(directory.parts):
        if name not in COURSE_DIRECTORY_NAMES:
            return remove_zip_suffix(name)
    return directory.name or "."


def remove_zip_suffix(name: str) -> str:
    """Return `name` without a ".zip" suffix in any letter case."""
    return name[: -len(".zip")] if name.lower().endswith(".zip") else name
