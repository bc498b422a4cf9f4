"""Run the collection stages on files. No notebook is executed."""

from regression_lab.collect.discovery import find_files
from regression_lab.collect.identity import identify_students
from regression_lab.collect.roster_parser import read_roster
from regression_lab.collect.submissions import read_submissions
from support.files import encode_csv, write_files


def collect_submissions(*paths, roster=None):
    """Return a `Submission` for each file in `paths`."""
    return read_submissions(find_files(paths), roster.names_by_id if roster else {})


def collect_notebook(directory, notebook):
    """Write `notebook` as the only file in `directory`, and return its `Submission`."""
    (submission,) = collect_submissions(write_files(directory, {"ana": notebook}))
    return submission


def collect_students(*paths, roster=None, overrides=None):
    """Return the students in `paths`. `overrides` maps a file name to a `FileOverride`."""
    submissions = collect_submissions(*paths, roster=roster)
    overrides = overrides or {}
    overrides_by_submission = {
        submission: overrides[submission.file.path.name]
        for submission in submissions
        if submission.file.path.name in overrides
    }
    assert len(overrides_by_submission) == len(overrides)
    return identify_students(submissions, roster, overrides_by_submission)


def collect_owner_labels(*paths, roster=None, overrides=None):
    """Return the label of the owner of each file in `paths`, by relative path."""
    students = collect_students(*paths, roster=roster, overrides=overrides)
    assert len({student.label for student in students}) == len(students)
    return {
        get_relative_path(submission): student.label
        for student in students
        for submission in student.submissions
    }


def get_relative_path(submission):
    """Return the path of `submission` below its PATH argument, or else its file name."""
    return "/".join(submission.file.relative_parts) or submission.file.path.name


def create_roster(directory, *rows):
    """Write a plain roster of (name, id) `rows` into `directory`, and return it parsed."""
    path = directory / "roster.csv"
    path.write_bytes(encode_csv([("name", "id"), *rows]))
    return read_roster(path)
