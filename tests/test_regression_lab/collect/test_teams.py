"""Moodle uploads whose names contain a group id."""

import pytest

from regression_lab.collect.students import FileOverride, StudentIndex
from support.collection import collect_students
from support.exports import create_moodle_worksheet, parse_roster
from support.files import write_files
from support.notebooks import create_submission

GROUPS = ("Team Red", "R&D: Blue_2", "Team Red", "R&D: Blue_2")
EMPTY_CELLS = [""] * len(GROUPS)


def collect_uploaders(directory, upload_prefixes, worksheet, overrides=None):
    files = {
        f"{prefix}_assignsubmission_file/{index}.ipynb": create_submission(student_name="Ben Ng")
        for index, prefix in enumerate(upload_prefixes)
    }
    roster = parse_roster(directory, worksheet)
    class_directory = write_files(directory / "class", files)
    return collect_students(class_directory, roster=roster, overrides=overrides)


@pytest.mark.parametrize("is_translated", [False, True])
@pytest.mark.parametrize("is_blind", [False, True])
def test_group_upload_belongs_to_its_members(tmp_path, is_translated, is_blind):
    worksheet = create_moodle_worksheet(
        EMPTY_CELLS, groups=GROUPS, is_translated=is_translated, is_blind=is_blind
    )
    students = collect_uploaders(tmp_path, ["Team Red_12", "RD Blue 2_11", "Green_13"], worksheet)
    member_ids = {item.name: [entry.id for entry in item.team_members] for item in students}
    assert member_ids == {"Team Red": ["11", "13"], "RD Blue 2": ["12", "14"], "Green": []}
    assert not any(student.roster_entry or student.roster_candidates for student in students)
    assert StudentIndex(students).find_students("", "12") == []


@pytest.mark.parametrize(
    ("upload_prefix", "expected_id"),
    [
        ("Team Red_12", None),
        ("Ana Li_12", None),
        ("🚀_12", None),
        ("Ng Ben_12", "12"),
        ("Team Red-Ben Ng_12", "12"),  # some releases add the group to a member's name
        ("Participant_12", "12"),
    ],
)
def test_participant_must_have_name_of_upload(tmp_path, upload_prefix, expected_id):
    (student,) = collect_uploaders(tmp_path, [upload_prefix], create_moodle_worksheet(EMPTY_CELLS))
    assert (student.roster_entry and student.roster_entry.id) == expected_id


def test_override_with_group_id_does_not_select_participant(tmp_path):
    worksheet = create_moodle_worksheet(EMPTY_CELLS, groups=GROUPS)
    overrides = {"1.ipynb": FileOverride("Team Red", "12")}
    (team,) = collect_uploaders(tmp_path, ["Team Red_12", "Green_99"], worksheet, overrides)
    assert team.label == "Team Red (group 12)" and len(team.submissions) == 2
