"""Skipping the course's own files and installed software, without skipping a student's work."""

import subprocess

import pytest

from regression_lab.collect.errors import UngradableKind
from regression_lab.errors import UserInputError
from support.collection import collect_submissions, get_relative_path
from support.files import create_zip, write_files
from support.notebooks import (
    LAB_01,
    create_code_cell,
    create_modified_solution,
    create_submission,
    load_solution,
    load_starter,
)
from support.paths import REPOSITORY_ROOT

STARTER_PATH = f"notebooks/{LAB_01}.ipynb"
SOLUTION_PATH = f"notebooks/solutions/{LAB_01}.ipynb"
RELEASED_PATH = f"tests/released/bdc7caa/{LAB_01}.json"
COURSE_ENTRY = "(course files)"


@pytest.fixture(scope="module")
def checkout_files():
    """Return the content of each file that git tracks, by relative path."""
    listing = subprocess.run(
        ["git", "ls-files"], cwd=REPOSITORY_ROOT, capture_output=True, text=True
    )
    if listing.returncode:
        pytest.skip("the source is not a git checkout")
    paths = [path for path in listing.stdout.splitlines() if (REPOSITORY_ROOT / path).exists()]
    return {path: (REPOSITORY_ROOT / path).read_bytes() for path in paths}


def collect_zip_paths(directory, files):
    """Return the path of each entry for a student's zip of `files`, relative to that zip."""
    write_files(directory, {"ana.zip": create_zip(files)})
    submissions = collect_submissions(directory)
    return {get_relative_path(submission).removeprefix("ana.zip/") for submission in submissions}


def test_clone_is_one_entry_beside_additions(tmp_path, checkout_files):
    additions = {
        f"my-labs/{LAB_01}.ipynb": create_submission(),
        "answers.docx": b"PK",
        "docs/answers.md": b"It grows.",
        "tests/lab.ipynb": create_submission(),
        "helpers/lab.py": create_submission(),
    }
    assert collect_zip_paths(tmp_path, checkout_files | additions) == {*additions, COURSE_ENTRY}


def test_checkout_without_work_raises_user_input_error(tmp_path, checkout_files):
    write_files(tmp_path, {"checkout.zip": create_zip(checkout_files)})
    with pytest.raises(UserInputError, match="course's own files"):
        collect_submissions(tmp_path / "checkout.zip")


@pytest.mark.parametrize(
    "edited_path, expected_paths",
    [(STARTER_PATH, {STARTER_PATH}), (SOLUTION_PATH, {SOLUTION_PATH, STARTER_PATH})],
)
def test_edited_course_notebook_is_kept(tmp_path, edited_path, expected_paths):
    files = {
        STARTER_PATH: load_starter(),
        SOLUTION_PATH: load_solution(),
        RELEASED_PATH: (REPOSITORY_ROOT / RELEASED_PATH).read_bytes(),
        edited_path: create_modified_solution(mean="return 0"),
    }
    assert collect_zip_paths(tmp_path, files) == {*expected_paths, COURSE_ENTRY}


def test_solution_that_was_only_run_is_skipped(tmp_path):
    solution = load_solution()
    solution["cells"].append(create_code_cell(""))
    files = {SOLUTION_PATH: solution, "lab.ipynb": create_submission()}
    assert collect_zip_paths(tmp_path, files) == {"lab.ipynb", COURSE_ENTRY}


@pytest.mark.parametrize("directory", ["notebooks/solutions", "tests/released/3764691"])
def test_course_directory_as_path_argument_is_graded(directory):
    submissions = collect_submissions(REPOSITORY_ROOT / directory)
    assert all(submission.notebook.resembles_solution for submission in submissions)


@pytest.mark.parametrize("is_zipped", [False, True])
@pytest.mark.parametrize(
    "installed_paths",
    [
        ["env/pyvenv.cfg", "env/bin/activate.sh", "env/lib/python3.14/site-packages/a/demo.ipynb"],
        ["pyvenv.cfg", "Scripts/pip.exe", "Lib/site-packages/a.zip"],
        ["stats/conda-meta/a.json", "stats/python.exe", "stats/share/a.txt"],
        ["node_modules/a/a.js", "node_modules/a/node_modules/b.js", "node_modules/c.json"],
    ],
)
def test_environment_is_one_entry(tmp_path, installed_paths, is_zipped):
    own_paths = ["lab.ipynb", "answers.pdf", "env/bin/lab.ipynb"]
    files = dict.fromkeys([*installed_paths, *own_paths], b"")
    write_files(tmp_path, {"ana.zip": create_zip(files)} if is_zipped else files)
    reasons = [submission.ungradable_reason for submission in collect_submissions(tmp_path)]
    (skipped_reason,) = [reason for reason in reasons if not reason.may_contain_work]
    assert (skipped_reason.kind, skipped_reason.file_count) == (UngradableKind.ENVIRONMENT, 3)
    assert len(reasons) == len(own_paths) + 1
