"""Listing the files in directories and zips."""

import pytest

from regression_lab import limits
from regression_lab.collect.discovery import find_files
from regression_lab.collect.errors import UngradableKind
from regression_lab.errors import UserInputError
from support.collection import collect_submissions
from support.files import create_zip, write_files
from support.notebooks import load_solution


def collect_ungradable_kinds(directory):
    return {
        submission.file.path.name: submission.ungradable_reason.kind
        for submission in collect_submissions(directory)
        if submission.ungradable_reason
    }


def test_file_in_overlapping_paths_is_listed_once(tmp_path):
    write_files(tmp_path, {"ana": b""})
    assert len(find_files([tmp_path, tmp_path / "ana.ipynb", tmp_path])) == 1


def test_excluded_path_is_not_listed(tmp_path):
    write_files(tmp_path, {"ana": b"", "roster.csv": b""})
    files = find_files([tmp_path], excluded_paths=[tmp_path / "roster.csv"])
    assert [file.path.name for file in files] == ["ana.ipynb"]


@pytest.mark.parametrize(
    "path_name, expected_message", [("absent", "no such file"), (".", "no files")]
)
def test_path_without_files_raises_user_input_error(tmp_path, path_name, expected_message):
    with pytest.raises(UserInputError, match=expected_message):
        find_files([tmp_path / path_name])


def test_member_names_are_decoded_without_encoding_flag(tmp_path):
    # Each iteration overwrites class.zip, so the test also verifies that no cached zip is reused.
    for file_stem, encoding in [("Zoë", "utf-8"), ("Zoëy", "cp437")]:
        content = create_zip({"XXXX.ipynb": b""}).replace(b"XXXX", file_stem.encode(encoding))
        write_files(tmp_path, {"class.zip": content})
        assert [file.path.stem for file in find_files([tmp_path / "class.zip"])] == [file_stem]


def test_links_and_rejected_zips_are_listed_as_ungradable(tmp_path, monkeypatch):
    files = {
        "ana": load_solution(),
        "large.zip": create_zip({"a.ipynb": b"x" * 101}),
        "many.zip": create_zip(dict.fromkeys("abc", b"")),
        "empty.zip": create_zip({".DS_Store": b""}),
        "invalid.zip": b"PK nonsense",
    }
    write_files(tmp_path, files)
    (tmp_path / "ben.ipynb").symlink_to(tmp_path / "ana.ipynb")
    monkeypatch.setattr(limits, "MAX_UNPACKED_ZIP_BYTES", 100)
    monkeypatch.setattr(limits, "MAX_ZIP_ENTRIES", 2)
    assert collect_ungradable_kinds(tmp_path) == {
        "ben.ipynb": UngradableKind.SYMBOLIC_LINK,
        "large.zip": UngradableKind.ZIP_TOO_LARGE,
        "many.zip": UngradableKind.TOO_MANY_ZIP_ENTRIES,
        "empty.zip": UngradableKind.EMPTY_ZIP,
        "invalid.zip": UngradableKind.INVALID_ZIP,
    }


def test_notebook_limit_applies_to_nested_zip_but_not_to_download(tmp_path, monkeypatch):
    notebooks = {"a.ipynb": b"", "b.ipynb": b""}
    write_files(tmp_path, {"class.zip": create_zip(notebooks | {"cy.zip": create_zip(notebooks)})})
    monkeypatch.setattr(limits, "MAX_STUDENT_ZIP_NOTEBOOKS", 1)
    assert collect_ungradable_kinds(tmp_path) == {
        "a.ipynb": UngradableKind.EMPTY_FILE,
        "b.ipynb": UngradableKind.EMPTY_FILE,
        "cy.zip": UngradableKind.TOO_MANY_ZIP_NOTEBOOKS,
    }
