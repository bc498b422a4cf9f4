"""Inferring the lab that a download is for."""

import pytest

from regression_lab.collect.assignment import UnknownLabError, infer_assignment, resolve_lab_name
from support.collection import collect_students
from support.files import write_files
from support.notebooks import LAB_01, LAB_02, create_submission


def write_download(directory, lab_names):
    """Write a Moodle download with one student for each of `lab_names`, and return `directory`."""
    files = {
        f"Student_{account_id}_assignsubmission_file/lab.ipynb": create_submission(lab_name)
        for account_id, lab_name in enumerate(lab_names, start=1)
    }
    return write_files(directory, files)


@pytest.mark.parametrize("lab_identifier", ["1", "01", " Lab 1", LAB_01, f"{LAB_01}.ipynb"])
def test_lab_is_resolved_from_name_or_number(lab_identifier):
    assert resolve_lab_name(lab_identifier) == LAB_01


@pytest.mark.parametrize("lab_identifier", ["", "lab", "99"])
def test_unknown_lab_raises_error(lab_identifier):
    with pytest.raises(UnknownLabError):
        resolve_lab_name(lab_identifier)


@pytest.mark.parametrize(
    "lab_names, requested_lab_name, expected_lab_names",
    [
        ([LAB_01, LAB_01, LAB_02], None, (LAB_01,)),
        ([LAB_01, LAB_01, LAB_01, LAB_02, LAB_02], None, ()),
        ([LAB_01, LAB_01, LAB_02], LAB_02, (LAB_02,)),
    ],
)
def test_lab_must_be_dominant_or_requested(
    tmp_path, lab_names, requested_lab_name, expected_lab_names
):
    students = collect_students(write_download(tmp_path, lab_names))
    assignment = infer_assignment(students, requested_lab_name)
    assert assignment.lab_names == expected_lab_names
    assert assignment.is_unambiguous is bool(expected_lab_names)


def test_each_download_has_its_own_lab(tmp_path):
    download_directories = [
        write_download(tmp_path / lab_name, [lab_name]) for lab_name in (LAB_01, LAB_02)
    ]
    (student,) = collect_students(*download_directories)
    assignment = infer_assignment([student], None)
    assert list(map(assignment.get_required_lab, student.submissions)) == [LAB_01, LAB_02]
