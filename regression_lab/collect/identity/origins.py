"""Group the submissions that come from one platform account or one student directory."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from regression_lab.collect.grouping import group_by
from regression_lab.collect.identity.evidence import has_path_evidence
from regression_lab.collect.paths import find_student_directory
from regression_lab.collect.roster import Roster
from regression_lab.collect.submissions import Submission
from regression_lab.names import normalise_id

# The grouping key of a submission: its `Upload.account_key`, its student directory, or else itself.
type Origin = tuple[str, str] | PurePosixPath | Submission
type OriginGroups = Mapping[Origin, Sequence[Submission]]


def group_by_origin(submissions: Sequence[Submission]) -> OriginGroups:
    """Return `submissions` grouped by account or student directory.

    A notebook forms a separate group if its typed id differs from the first typed id in its
    directory.
    """
    first_id_keys: dict[PurePosixPath, str] = {}
    for submission in submissions:
        if submission.typed_id and (directory := find_student_directory(submission)):
            first_id_keys.setdefault(directory, normalise_id(submission.typed_id))

    def get_origin(submission: Submission) -> Origin:
        if submission.upload:
            return submission.upload.account_key
        directory = find_student_directory(submission)
        if directory is None:
            return submission
        id_key = normalise_id(submission.typed_id)
        has_different_id = bool(id_key) and id_key != first_id_keys[directory]
        return submission if has_different_id else directory

    return group_by(submissions, get_origin)


def attach_supporting_files(
    groups: OriginGroups, submissions: Sequence[Submission], roster: Roster | None
) -> OriginGroups:
    """Return `groups` with each ungrouped data file or document added to its owner's group.

    The files are added in the order of `submissions`. A file of unknown owner stays separate.
    """
    origins_by_directory = _index_notebook_origins(groups)
    updated_groups = {origin: list(members) for origin, members in groups.items()}
    for submission in submissions:
        is_ungrouped = submission in groups  # an ungrouped submission is its own `Origin` key
        if submission.may_be_lab_notebook or not is_ungrouped:
            continue
        origin = _find_owner_origin(submission, groups, origins_by_directory, roster)
        if origin is not None:
            updated_groups[origin] += updated_groups.pop(submission)
    return updated_groups


def _index_notebook_origins(groups: OriginGroups) -> dict[PurePosixPath, set[Origin]]:
    """Return, for each directory, the origins in `groups` with a notebook at any depth below it."""
    origins_by_directory = defaultdict(set)
    for origin, members in groups.items():
        for submission in members:
            if submission.may_be_lab_notebook:
                for directory in submission.file.directories:
                    origins_by_directory[directory].add(origin)
    return dict(origins_by_directory)


def _find_owner_origin(
    supporting_file: Submission,
    groups: OriginGroups,
    origins_by_directory: Mapping[PurePosixPath, set[Origin]],
    roster: Roster | None,
) -> Origin | None:
    """Return the origin that `supporting_file` belongs to, or None if there is no evidence.

    In `origins_by_directory`, the nearest ancestor directory of `supporting_file` must have exactly
    one origin. A subdirectory such as "late" may be shared, so merely being in it does not
    outweigh a path that names a student of `roster`.
    """
    file = supporting_file.file
    directories = [path for path in file.directories if path in origins_by_directory]
    if not directories:
        return None
    nearest_directory = directories[-1]
    origin, *other_origins = origins_by_directory[nearest_directory]
    if other_origins:
        return None
    is_in_subdirectory = nearest_directory != file.root
    reason = supporting_file.ungradable_reason
    is_named_after_student = roster is not None and has_path_evidence(supporting_file, roster)
    is_owned = (
        origin == nearest_directory
        or (reason is not None and not reason.may_contain_work)
        or (is_in_subdirectory and not is_named_after_student)
        or any(member.find_references_to(supporting_file) for member in groups[origin])
    )
    return origin if is_owned else None
