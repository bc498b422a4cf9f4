"""Identifying students from typed ids, the roster and file overrides."""

import pytest

from regression_lab.collect.identity.overrides import AmbiguousOverrideError
from regression_lab.collect.students import FileOverride
from support.collection import collect_owner_labels, collect_students, create_roster
from support.files import write_files
from support.notebooks import LAB_01, LAB_02, LAB_03, create_submission, load_starter


def create_brightspace_path(account_id, account_name):
    return f"{account_id}-88 - {account_name} - Sep 24, 2024 926 PM/a.ipynb"


def assert_owner_labels(directory, cases, **options):
    """Write `cases` to `directory`, and assert that each file's owner has the expected label.

    `cases` maps a path to (notebook, expected label). `options` are passed to
    `collect_owner_labels`.
    """
    write_files(directory, {path: notebook for path, (notebook, _) in cases.items()})
    expected_labels = {path: label for path, (_, label) in cases.items()}
    assert collect_owner_labels(directory, **options) == expected_labels


def test_typed_id_merges_files_unless_names_or_accounts_conflict(tmp_path):
    cases = {
        "a.ipynb": (create_submission(student_name="Ana Li", student_id="S1"), "Ana Li (S1)"),
        "b.ipynb": (create_submission(LAB_02, student_name="ana", student_id="s1 "), "Ana Li (S1)"),
        "c.ipynb": (create_submission(student_name="Ben", student_id="S2"), "Ben (S2)"),
        "d.ipynb": (create_submission(student_name="Cy", student_id="S2"), "Cy (S2)"),
        "e.ipynb": (create_submission(student_name="Di", student_id="S3"), "Di (S3)"),
        "f.ipynb": (create_submission(student_name="Di", student_id="S3", mean="..."), "Di (S3)"),
        "ed_5_1_a.ipynb": (create_submission(student_id="S4"), "ed (5)"),
        "fi_6_2_a.ipynb": (create_submission(student_id="S4"), "fi (6)"),
    }
    assert_owner_labels(tmp_path, cases)


def test_typed_id_without_digits_does_not_merge_unnamed_file(tmp_path):
    cases = {
        "x.ipynb": (create_submission(student_name="Gus", student_id="n/a"), "Gus (n/a)"),
        "y.ipynb": (create_submission(student_id="n/a"), "y (n/a)"),
    }
    assert_owner_labels(tmp_path, cases)


def test_mistyped_id_separates_only_that_file_from_directory(tmp_path):
    cases = {
        f"ana/{LAB_01}.ipynb": (create_submission(student_id="17"), "ana (17)"),
        f"ana/{LAB_02}.ipynb": (create_submission(LAB_02, student_id="71"), "ana (71)"),
        f"ana/{LAB_03}.ipynb": (load_starter(LAB_03), "ana (17)"),
    }
    assert_owner_labels(tmp_path, cases)


def test_unrelated_notebook_with_lab_file_name_stays_in_student_directory(tmp_path):
    cases = {
        f"ana/{LAB_01}.ipynb": (create_submission(), "ana"),
        f"ana/{LAB_02}.ipynb": ({"cells": []}, "ana"),
    }
    assert_owner_labels(tmp_path, cases)


def test_roster_matches_only_unambiguous_evidence(tmp_path):
    roster = create_roster(
        tmp_path,
        ("Ana Li", "1001"),
        ("Ben Ng", "1002"),
        ("Ben Ng", "1003"),
        ("Cy Wu", "1004"),
        ("Di Fox", "1005"),
    )
    cases = {
        "Li, Ana.ipynb": (create_submission(), "Ana Li (1001)"),
        "lab0_1001.ipynb": (create_submission(), "Ana Li (1001)"),
        "Ben Ng.ipynb": (create_submission(), "Ben Ng"),
        "x.ipynb": (create_submission(student_name="Ben Ng", student_id="1003"), "Ben Ng (1003)"),
        "y.ipynb": (create_submission(student_name="Cy Wu", student_id="1001"), "Cy Wu (1001)"),
        create_brightspace_path(7, "Cy Wu"): (create_submission(student_id="1002"), "Cy Wu (1004)"),
        create_brightspace_path(8, "Di Fox"): (create_submission(), "Di Fox (8)"),
        create_brightspace_path(1004, "Di Fox"): (create_submission(), "Di Fox (1004)"),
    }
    assert_owner_labels(tmp_path / "class", cases, roster=roster)


def test_typed_identity_cannot_reassign_account(tmp_path):
    roster = create_roster(
        tmp_path, ("Ray, Robert", "2004"), ("Dunn, Cy", "2005"), ("Fox, Diana", "2006")
    )
    cy_notebook = create_submission(student_name="Cy Dunn", student_id="2005")
    di_notebook = create_submission(student_id="2006")
    cases = {
        create_brightspace_path(54, "Bob Ray"): (cy_notebook, "Bob Ray (54)"),
        "lab.ipynb": (cy_notebook, "Dunn, Cy (2005)"),
        create_brightspace_path(55, "Di Fox"): (di_notebook, "Fox, Diana (2006)"),
    }
    assert_owner_labels(tmp_path / "class", cases, roster=roster)
    assert len(collect_students(tmp_path / "class")) == 3


def test_file_overrides_merge_and_split_students(tmp_path):
    cases = {
        "ana.ipynb": (create_submission(), "ana"),
        "x.ipynb": (create_submission(), "ana"),
        "y.ipynb": (create_submission(student_id="7"), "y (7)"),
        "z.ipynb": (create_submission(student_id="7"), "Cy"),
        "q.ipynb": (create_submission(), "Ben Ng (8)"),
    }
    overrides = {
        "x.ipynb": FileOverride("Ana"),
        "z.ipynb": FileOverride("Cy"),
        "q.ipynb": FileOverride(student_id="8"),
    }
    roster = create_roster(tmp_path, ("Ben Ng", "8"))
    assert_owner_labels(tmp_path / "class", cases, roster=roster, overrides=overrides)


def test_file_overrides_with_same_new_name_create_one_student(tmp_path):
    cases = {"x.ipynb": (create_submission(), "Cy"), "y.ipynb": (create_submission(), "Cy")}
    assert_owner_labels(tmp_path, cases, overrides=dict.fromkeys(cases, FileOverride("Cy")))


@pytest.mark.parametrize("has_roster", [True, False])
def test_file_override_takes_precedence_over_typed_identity(tmp_path, has_roster):
    roster_rows = [("Dee Day", "4"), ("Ed Elm", "5"), ("Ivy Ink", "6"), ("Jon Jay", "7")]
    files = {
        "dee.ipynb": create_submission(student_name="Dee Day", student_id="5"),
        "x.ipynb": create_submission(),
        "Ivy Ink.ipynb": create_submission(student_name="Jon Jay", student_id="7"),
        "y.ipynb": create_submission(),
    }
    overrides = {
        "x.ipynb": FileOverride("Ed Elm", "5"),
        "Ivy Ink.ipynb": FileOverride("Ivy Ink"),
        "y.ipynb": FileOverride("Jon Jay"),
    }
    owner_labels = collect_owner_labels(
        write_files(tmp_path / "class", files),
        roster=create_roster(tmp_path, *roster_rows) if has_roster else None,
        overrides=overrides,
    )
    assert [owner_labels[path].partition(" (")[0] for path in files] == [
        name for name, _ in roster_rows
    ]


def test_file_override_matching_two_roster_entries_raises(tmp_path):
    roster = create_roster(tmp_path, ("Ben Ng", "1002"), ("Ben Ng", "1003"))
    directory = write_files(tmp_path / "class", {"x": create_submission()})
    with pytest.raises(AmbiguousOverrideError, match=r"x\.ipynb to 'Ben Ng'"):
        collect_students(directory, roster=roster, overrides={"x.ipynb": FileOverride("Ben Ng")})


def test_file_override_transfers_unmatched_account(tmp_path):
    roster = create_roster(tmp_path, ("Ray, Robert", "2004"))
    files = {create_brightspace_path(54, "Bob R"): create_submission()}
    (student,) = collect_students(
        write_files(tmp_path / "class", files),
        roster=roster,
        overrides={"a.ipynb": FileOverride(student_id="2004")},
    )
    assert student.label == "Ray, Robert (2004)"
    assert [upload.account_id for upload in student.uploads] == ["54"]
