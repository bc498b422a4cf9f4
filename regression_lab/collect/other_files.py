"""Select the files that are not notebooks and exceed the limit of rows for one student.

Students are identified later, so a student is approximated by a platform account or a directory.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from pathlib import PurePosixPath
from typing import NamedTuple

from helpers.checks.labs import LAB_NAMES
from regression_lab import limits
from regression_lab.collect.discovery import SubmittedFile
from regression_lab.collect.grouping import group_by
from regression_lab.platforms.base import Upload

_ROWS_PER_FURTHER_NOTEBOOK = 3
_DOCUMENT_SUFFIXES = frozenset({".pdf", ".docx", ".doc", ".odt", ".rtf", ".pages", ".md", ".zip"})


class OtherFile(NamedTuple):
    """A file that is neither a lab notebook nor a receipt."""

    file: SubmittedFile
    upload: Upload | None
    referenced_names: Set[str]  # the names of the file that occur in the code of any notebook


class _Quota(NamedTuple):
    """The number of rows that the files of an account or a directory may have."""

    owner: tuple[str, str] | PurePosixPath
    row_count: int


def find_excess_files(
    other_files: Sequence[OtherFile], notebook_files: Iterable[SubmittedFile]
) -> Iterator[list[SubmittedFile]]:
    """Yield the `other_files` past each quota. Data files and documents are the last selected."""
    notebook_counts = Counter(
        directory for file in notebook_files for directory in file.directories
    )
    files_by_quota = group_by(other_files, lambda file: _find_quota(file, notebook_counts))
    for quota, files in files_by_quota.items():
        if quota is None:
            continue
        data_file_names = {name for file in files for name in file.referenced_names}
        row_count = quota.row_count + len(data_file_names)
        ranked_files = [other_file.file for other_file in sorted(files, key=_rank_file)]
        if len(excess_files := ranked_files[row_count:]) > 1:
            yield excess_files


def _find_quota(
    other_file: OtherFile, notebook_counts: Mapping[PurePosixPath, int]
) -> _Quota | None:
    """Return the quota of `other_file`, or None if no account or notebook suggests an owner.

    `notebook_counts` has the number of notebooks at any depth below each directory.
    """
    if other_file.upload:
        return _Quota(other_file.upload.account_key, limits.MAX_OTHER_FILE_ROWS)
    directories = other_file.file.directories
    depth = sum(directory in notebook_counts for directory in directories)
    if depth == 0:
        return None
    nearest_directory = directories[depth - 1]
    notebook_count = notebook_counts[nearest_directory]
    # The directory may hold a class, in which the owner of each notebook has a few other files.
    row_count = limits.MAX_OTHER_FILE_ROWS + _ROWS_PER_FURTHER_NOTEBOOK * (notebook_count - 1)
    is_class_directory = depth == 1 or notebook_count > len(LAB_NAMES)
    # Each subdirectory of a class may belong to another student.
    has_own_directory = is_class_directory and depth < len(directories)
    return _Quota(directories[depth] if has_own_directory else nearest_directory, row_count)


def _rank_file(other_file: OtherFile) -> tuple[bool, bool, int]:
    """Return the sort key of `other_file`. The files with the lowest keys keep their rows."""
    path = other_file.file.path
    is_document = path.suffix.lower() in _DOCUMENT_SUFFIXES
    return not other_file.referenced_names, not is_document, len(path.parts)
