"""Merge the instructor's file overrides from the `files` sheets of all workbooks.

An override belongs to the content of a file. It lapses if the path has other content, and applies
again if the original content returns.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from regression_lab.collect.grouping import group_by
from regression_lab.collect.students import FileOverride, Student, format_label
from regression_lab.collect.submissions import Submission
from regression_lab.marking.file_matching import MatchedWorkbook
from regression_lab.marking.revisions import Tracked, merge_versions
from regression_lab.marking.state import CellKind, create_cell_key
from regression_lab.marking.workbook_schema import COUNTS_CELL_TEXT, Conflict, FileRow

NO_OVERRIDE = FileOverride()


@dataclass(frozen=True)
class TrackedOverride:
    """The editable cells of one file's row, with their revisions."""

    row: FileRow
    owner: Tracked[tuple[str, str]]  # a name and an id
    is_counted: Tracked[bool | None]

    @property
    def override(self) -> FileOverride:
        return FileOverride(*self.owner.value, self.is_counted.value)


@dataclass(frozen=True)
class FileOverrides:
    """The merged overrides of every file whose row was ever edited."""

    tracked_by_submission: Mapping[Submission, TrackedOverride]
    tracked_without_file: tuple[TrackedOverride, ...]  # carried into the new workbook
    conflicts: tuple[Conflict, ...]

    @property
    def unmatched(self) -> list[TrackedOverride]:
        """The overrides whose file is not in this run. Those that were cleared are omitted."""
        return [tracked for tracked in self.tracked_without_file if tracked.override != NO_OVERRIDE]

    @cached_property
    def by_submission(self) -> Mapping[Submission, FileOverride]:
        """The overrides in effect. Those that were cleared are omitted."""
        return {
            submission: tracked.override
            for submission, tracked in self.tracked_by_submission.items()
            if tracked.override != NO_OVERRIDE
        }

    def get_rejected_checksums(self, submission: Submission) -> frozenset[str]:
        """Return the checksums of the files over which the instructor selected `submission`."""
        tracked = self.tracked_by_submission.get(submission)
        if tracked is None or not tracked.is_counted.value:
            return frozenset()
        return tracked.is_counted.revision.listed_checksums


def merge_file_overrides(workbooks: Sequence[MatchedWorkbook]) -> FileOverrides:
    """Return the latest override of each file in `workbooks`."""
    # The key of a file that is not in this run is its path and its checksum.
    versions_by_file: dict[Submission | tuple[str, str], list[TrackedOverride]] = defaultdict(list)
    rows_by_workbook = [_index_rows(workbook) for workbook in workbooks]
    for workbook in workbooks:
        for row in workbook.contents.file_rows:
            tracked = _track_row(row, workbook)
            if tracked.owner.revision.is_initial and tracked.is_counted.revision.is_initial:
                continue
            versions = versions_by_file[workbook.submissions_by_row.get(row, _identify_row(row))]
            versions.append(tracked)
            for other_workbook, other_rows in zip(workbooks, rows_by_workbook, strict=True):
                if other_rows and _identify_row(row) not in other_rows:
                    versions.append(_track_deleted_row(row, other_workbook))

    tracked_by_submission, unmatched, conflicts = {}, [], []
    for file, versions in versions_by_file.items():
        tracked, file_conflicts = _merge_overrides(versions)
        conflicts += file_conflicts
        if isinstance(file, Submission):
            tracked_by_submission[file] = tracked
        else:
            unmatched.append(tracked)
    return FileOverrides(tracked_by_submission, tuple(unmatched), tuple(conflicts))


def find_selection_conflicts(
    overrides: FileOverrides, students: Sequence[Student]
) -> Iterator[Conflict]:
    """Yield a conflict for each student and lab for which `overrides` select several files."""
    for student in students:
        selected = [
            submission
            for submission in student.submissions
            if overrides.by_submission.get(submission, NO_OVERRIDE).is_counted
        ]
        for submissions in group_by(selected, lambda submission: submission.lab_name).values():
            if len(submissions) > 1:
                rows = tuple(
                    (
                        overrides.tracked_by_submission[submission].is_counted.location,
                        f"counts is yes for {submission.file.path}",
                    )
                    for submission in submissions
                )
                yield Conflict(f"the one file that counts for {student.label}", rows)


def _identify_row(row: FileRow) -> tuple[str, str]:
    return row.path, row.checksum


def _index_rows(workbook: MatchedWorkbook) -> set[tuple[str, str]]:
    return set(map(_identify_row, workbook.contents.file_rows))


def _track_row(row: FileRow, workbook: MatchedWorkbook) -> TrackedOverride:
    override = row.override
    # The same workbook may reassign any other file to the student, so a selection covers them all.
    checksums = workbook.all_checksums if override.is_counted else frozenset()
    owner_key = create_cell_key(CellKind.FILE_OWNER, *_identify_row(row))
    counts_key = create_cell_key(CellKind.FILE_COUNTS, *_identify_row(row))
    owner = override.student_name, override.student_id
    return TrackedOverride(
        row,
        owner=workbook.track_cell(owner_key, owner, row.location, frozenset()),
        is_counted=workbook.track_cell(counts_key, override.is_counted, row.location, checksums),
    )


def _track_deleted_row(row: FileRow, workbook: MatchedWorkbook) -> TrackedOverride:
    """Return the version of `row` in `workbook`, which lacks it: cleared, or never edited."""
    location = replace(row.location, workbook_path=workbook.contents.path, row_number=None)
    return _track_row(replace(row, location=location, override=NO_OVERRIDE), workbook)


def _merge_overrides(versions: Sequence[TrackedOverride]) -> tuple[TrackedOverride, list[Conflict]]:
    row = versions[0].row
    owner, owner_conflicts = merge_versions(
        [version.owner for version in versions],
        f"the student of {row.path}",
        lambda value: format_label(*value) or "cleared",
    )
    is_counted, counts_conflicts = merge_versions(
        [version.is_counted for version in versions],
        f"whether {row.path} counts",
        lambda value: COUNTS_CELL_TEXT[value] or "cleared",
    )
    return TrackedOverride(row, owner, is_counted), owner_conflicts + counts_conflicts
