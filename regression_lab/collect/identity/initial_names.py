"""Create a student for each origin, named after the account or the path.

The initial names are only for display and lookup. Equal names never cause files to be merged.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from regression_lab.collect.identity.origins import OriginGroups
from regression_lab.collect.paths import (
    get_directory_name,
    get_location,
    get_location_name,
    remove_zip_suffix,
)
from regression_lab.collect.students import Student, generate_aliases
from regression_lab.collect.submissions import Submission

type _SubmissionGroup = Sequence[Submission]

_MIN_FLAT_LAYOUT_GROUP_COUNT = 3


@dataclass(frozen=True)
class _PathStatistics:
    """The distribution of the submission groups over the directory tree."""

    group_counts: Counter[PurePosixPath]  # the number of submission groups at or below each path
    # The number of submission groups with a notebook at or below each path.
    notebook_group_counts: Counter[PurePosixPath]
    first_file_paths: frozenset[PurePosixPath]
    # The directories in which most entries that hold notebooks are single-group subdirectories.
    per_student_parents: frozenset[PurePosixPath]


def create_students(groups: OriginGroups) -> list[Student]:
    """Return one student for each of `groups`."""
    path_statistics = _compute_path_statistics(list(groups.values()))
    return [_create_student(group, path_statistics) for group in groups.values()]


def _create_student(group: _SubmissionGroup, path_statistics: _PathStatistics) -> Student:
    uploads = tuple(submission.upload for submission in group if submission.upload)
    if uploads:
        name, student_id = uploads[0].account_name, uploads[0].account_id
    else:
        name, student_id = _derive_name_from_path(group, path_statistics), ""
    return Student(
        name=name,
        id=student_id,
        submissions=tuple(group),
        uploads=uploads,
        aliases=generate_aliases(name, student_id),
    )


def _compute_path_statistics(groups: Sequence[_SubmissionGroup]) -> _PathStatistics:
    notebook_group_counts = _count_groups_by_path(filter(_has_notebook, groups))
    first_file_paths = frozenset(group[0].file.path for group in groups)
    net_student_directory_counts: Counter[PurePosixPath] = Counter()
    for path, group_count in notebook_group_counts.items():
        is_student_directory = group_count == 1 and path not in first_file_paths
        net_student_directory_counts[path.parent] += 1 if is_student_directory else -1
    return _PathStatistics(
        group_counts=_count_groups_by_path(groups),
        notebook_group_counts=notebook_group_counts,
        first_file_paths=first_file_paths,
        per_student_parents=frozenset(
            path for path, net_count in net_student_directory_counts.items() if net_count > 0
        ),
    )


def _has_notebook(group: _SubmissionGroup) -> bool:
    return any(submission.may_be_lab_notebook for submission in group)


def _count_groups_by_path(groups: Iterable[_SubmissionGroup]) -> Counter[PurePosixPath]:
    group_counts: Counter[PurePosixPath] = Counter()
    for group in groups:
        location = get_location(group[0])
        group_counts.update([location, *location.parents])
    return group_counts


def _derive_name_from_path(group: _SubmissionGroup, path_statistics: _PathStatistics) -> str:
    """Return a name for `group`: its directory name if each student has one, else its file name."""
    first_submission = group[0]
    exclusive_directories = _find_exclusive_directories(first_submission, path_statistics)
    if exclusive_directories and _is_named_after_student(exclusive_directories[0], path_statistics):
        directory = _select_name_directory(first_submission, exclusive_directories, path_statistics)
        return get_directory_name(directory)
    if len(group) == 1 and _is_in_flat_layout(first_submission, path_statistics):
        return first_submission.file.path.stem
    directory_names = [remove_zip_suffix(directory.name) for directory in exclusive_directories]
    return "/".join([*directory_names, get_location_name(first_submission)])


def _find_exclusive_directories(
    submission: Submission, path_statistics: _PathStatistics
) -> list[PurePosixPath]:
    """Return the subdirectories above the location of `submission` that hold no other group."""
    if submission.may_be_lab_notebook:
        group_counts = path_statistics.notebook_group_counts
    else:
        group_counts = path_statistics.group_counts
    location = get_location(submission)
    return [
        directory
        for directory in submission.file.directories[1:]
        if group_counts[directory] == 1 and directory in location.parents
    ]


def _is_named_after_student(directory: PurePosixPath, path_statistics: _PathStatistics) -> bool:
    return (
        directory.parent in path_statistics.per_student_parents
        or directory.suffix.lower() == ".zip"
    )


def _select_name_directory(
    submission: Submission,
    exclusive_directories: Sequence[PurePosixPath],
    path_statistics: _PathStatistics,
) -> PurePosixPath:
    """Return the outermost of `exclusive_directories`.

    If the PATH argument of `submission` holds only one group, all of its subdirectories are
    exclusive and the outer ones are wrappers, so the innermost directory is returned instead.
    """
    if path_statistics.group_counts[submission.file.root] != 1:
        return exclusive_directories[0]
    location = get_location(submission)
    return exclusive_directories[-1] if location in path_statistics.first_file_paths else location


def _is_in_flat_layout(submission: Submission, path_statistics: _PathStatistics) -> bool:
    """Return whether the location of `submission` is the directory of the whole class."""
    location, root = get_location(submission), submission.file.root
    class_size = path_statistics.notebook_group_counts[root]
    contains_whole_class = path_statistics.notebook_group_counts[location] == class_size
    return location == root or (contains_whole_class and class_size >= _MIN_FLAT_LAYOUT_GROUP_COUNT)
