"""The limits that confine the cost of one file, and the checksum of each file."""

import hashlib
import json

import pytest

from regression_lab import limits
from regression_lab.collect.errors import UngradableFileError, UngradableKind
from support.collection import collect_notebook, collect_submissions
from support.files import create_zip, write_files
from support.notebooks import LAB_01, create_submission, insert_code_cell, insert_markdown_cell

EMPTY_NOTEBOOK = b'{"cells": []}'


def create_notebook_with_metadata(value_json):
    return json.dumps(create_submission())[:-1] + f', "extra": {value_json}}}'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    "value_json, expected_kind",
    [
        ('{"a":' * 35_000 + "1" + "}" * 35_000, UngradableKind.JSON_TOO_DEEP),
        ("[" + "{}," * limits.MAX_JSON_CONTAINERS + "1]", UngradableKind.TOO_MANY_JSON_VALUES),
        ("[" + "1," * limits.MAX_JSON_VALUES + "1]", UngradableKind.TOO_MANY_JSON_VALUES),
    ],
    ids=["depth", "containers", "values"],
)
def test_oversized_json_is_rejected(tmp_path, value_json, expected_kind, encoding):
    content = create_notebook_with_metadata(value_json).encode(encoding)
    assert collect_notebook(tmp_path, content).ungradable_reason.kind is expected_kind


def test_brackets_in_strings_do_not_count(tmp_path):
    value_json = json.dumps(["\\", '"' + "[{," * limits.MAX_JSON_CONTAINERS])
    assert collect_notebook(tmp_path, create_notebook_with_metadata(value_json).encode()).notebook


@pytest.mark.parametrize(
    "source", ["\n" * limits.MAX_SOURCE_LINES, "a" * limits.MAX_SOURCE_CHARACTERS], ids=len
)
def test_oversized_source_is_rejected(tmp_path, source):
    submission = collect_notebook(tmp_path, insert_markdown_cell(source, create_submission()))
    assert submission.ungradable_reason.kind is UngradableKind.SOURCE_TOO_LONG


@pytest.mark.parametrize("suffix", [".ipynb", ".json", ".py"])
@pytest.mark.parametrize("container", ["cy.zip", "Cy Ng_7_assignsubmission_file"])
def test_notebook_limit_covers_any_name(tmp_path, monkeypatch, container, suffix):
    monkeypatch.setattr(limits, "MAX_STUDENT_ZIP_NOTEBOOKS", 1)
    members = {f"a{suffix}": EMPTY_NOTEBOOK, f"b{suffix}": EMPTY_NOTEBOOK}
    if container.endswith(".zip"):
        write_files(tmp_path, {container: create_zip(members)})
    else:
        write_files(tmp_path / container, members)
    submissions = collect_submissions(write_files(tmp_path, {"Ana": create_submission()}))
    assert [submission.file.path.name for submission in submissions] == ["Ana.ipynb", container]
    assert submissions[1].ungradable_reason.kind is UngradableKind.TOO_MANY_ZIP_NOTEBOOKS


def test_notebook_limit_exempts_platform_download_and_data(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_STUDENT_ZIP_NOTEBOOKS", 1)
    download = dict.fromkeys(["ana_LATE_7_1_a.ipynb", "ben_LATE_8_2_a.ipynb"], EMPTY_NOTEBOOK)
    data_files = dict.fromkeys(["a.json", "b.json"], b'{"x": 1}')
    write_files(tmp_path, {"class.zip": create_zip(download), "cy.zip": create_zip(data_files)})
    assert len(collect_submissions(tmp_path)) == 4


def test_other_files_past_limit_share_one_entry(tmp_path):
    files = {f"ana/figures/{number}.png": b"" for number in range(50)}
    files |= {
        f"ana/{LAB_01}": insert_code_cell("path = 'z/cars.csv'", create_submission()),
        "ana/z/cars.csv": b"",
        "ana/z/answers.docx": b"",
        "ben/answers.png": b"",
    }

    def collect_by_name():
        return {entry.file.path.name: entry for entry in collect_submissions(tmp_path)}

    write_files(tmp_path, files)
    submissions = collect_by_name()
    assert {"cars.csv", "answers.docx", "answers.png"} <= submissions.keys()
    group_entry = submissions["(other files)"]
    assert group_entry.ungradable_reason.file_count == 50 - (limits.MAX_OTHER_FILE_ROWS - 1)
    assert group_entry.ungradable_reason.may_contain_work
    write_files(tmp_path, {"ana/figures/9.png": b"changed"})
    assert collect_by_name()["(other files)"].checksum != group_entry.checksum


@pytest.mark.parametrize("file_name", ["a.pdf", "a.ipynb", "a.zip"])
def test_checksum_of_ungradable_file_covers_content(tmp_path, file_name):
    (submission,) = collect_submissions(write_files(tmp_path, {file_name: b"text"}))
    assert submission.checksum == hashlib.sha256(b"text").hexdigest()[:12]


def test_unreadable_files_have_distinct_checksums(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_NOTEBOOK_BYTES", 1)
    write_files(tmp_path, {"a.pdf": b"ab", "b.pdf": b"cd"})
    (tmp_path / "c.pdf").symlink_to(tmp_path / "a.pdf")
    checksums = [submission.checksum for submission in collect_submissions(tmp_path)]
    assert all(checksums) and len(set(checksums)) == 3


def test_changed_or_removed_file_raises_ungradable_error(tmp_path):
    file = collect_notebook(tmp_path, create_submission()).file
    write_files(tmp_path, {"ana": create_submission(mean="return 0")})
    with pytest.raises(UngradableFileError, match="FILE_CHANGED"):
        file.read_bytes()
    (tmp_path / "ana.ipynb").unlink()
    with pytest.raises(UngradableFileError, match="READ_ERROR"):
        file.read_bytes()
