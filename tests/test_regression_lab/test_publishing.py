"""The build commands, run on an edited copy of the checkout that has only labs 00 and 02."""

import json
import os
import shutil
import stat
import sys
import zipfile

import pytest

from helpers.checks.labs import LAB_NAMES
from support.commands import run_command
from support.grading import grade_files, grade_paths
from support.notebooks import LAB_02, find_cell_index, load_solution
from support.paths import REPOSITORY_ROOT

LAB_00 = LAB_NAMES[0]
COPIED_LAB_NAMES = [LAB_00, LAB_02]
GENERATED_FILE_PATTERNS = [
    "notebooks/**/*.ipynb",
    "regression_lab/course/starters/*.blank",
    "regression_lab/course/**/*.json",
]
# Removes the editable install from sys.path, so that only PYTHONPATH provides the packages.
ISOLATED_CLI_SCRIPT = f"""
import sys
sys.path.remove({str(REPOSITORY_ROOT)!r})
from regression_lab.cli import main
main()
"""


class Checkout:
    """A copy of the repository in `directory`, with only the labs in `COPIED_LAB_NAMES`."""

    def __init__(self, directory):
        self.directory = directory
        self.solution_path = directory / f"notebooks/solutions/{LAB_02}.ipynb"
        self.exercises_path = directory / f"helpers/checks/labs/lab_{LAB_02}.py"
        other_labs = [f"*{name}*" for name in LAB_NAMES if name not in COPIED_LAB_NAMES]
        for name in ("helpers", "labcheck", "regression_lab", "notebooks"):
            ignore = shutil.ignore_patterns(*other_labs)
            shutil.copytree(REPOSITORY_ROOT / name, directory / name, ignore=ignore)
        for name in ("pyproject.toml", "environment.yml", "README.md", ".gitignore"):
            shutil.copy(REPOSITORY_ROOT / name, directory)

    def run_cli(self, *arguments, package_directory="."):
        """Run `regression-lab` from `package_directory`, and return the `CompletedProcess`."""
        command = [sys.executable, "-P", "-c", ISOLATED_CLI_SCRIPT, *arguments]
        environment = os.environ | {"PYTHONPATH": str(self.directory / package_directory)}
        return run_command(*command, cwd=self.directory, env=environment)

    def get_cli_output(self, *arguments, **options):
        """Run `regression-lab`, assert that the exit status is 0, and return stdout."""
        process = self.run_cli(*arguments, **options)
        assert process.returncode == 0, process.stderr
        return process.stdout

    def read_generated_files(self):
        """Return {path: content} for every file that a build may write."""
        return {
            path: path.read_bytes()
            for pattern in GENERATED_FILE_PATTERNS
            for path in self.directory.glob(pattern)
        }


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path / "checkout")


def replace_in_file(path, old_text, new_text):
    text = path.read_text(encoding="utf-8")
    assert old_text in text
    path.write_text(text.replace(old_text, new_text), encoding="utf-8")


def remove_fit_numpy_cells(checkout):
    solution = load_solution(LAB_02)
    del solution["cells"][find_cell_index(solution, "def fit_numpy(") : -1]
    checkout.solution_path.write_text(json.dumps(solution))


def remove_fit_numpy_exercise(checkout):
    replace_in_file(checkout.exercises_path, ", FIT_NUMPY]", "]")


def remove_solution_markers(checkout):
    replace_in_file(checkout.solution_path, " SOLUTION", "")


def mistype_answer_label(checkout):
    replace_in_file(checkout.solution_path, "Answer 3.", "Answer 3:")


def delete_solution(checkout):
    checkout.solution_path.unlink()


def truncate_solution(checkout):
    os.truncate(checkout.solution_path, 500)


def test_rebuild_is_idempotent_and_never_overwrites_an_edited_starter(checkout):
    checkout.get_cli_output("notebooks")
    first_build = checkout.read_generated_files()
    starter_path = checkout.directory / f"notebooks/{LAB_02}.ipynb"
    starter_path.unlink()
    assert checkout.get_cli_output("notebooks") == f"wrote {starter_path}\n"
    assert checkout.read_generated_files() == first_build

    edited_content = first_build[starter_path].replace(b"...  #", b"return 1  #")
    truncated_content = first_build[starter_path][:500]
    for content in (edited_content, truncated_content):
        starter_path.write_bytes(content)
        assert "have been edited" in checkout.run_cli("notebooks").stderr
        assert starter_path.read_bytes() == content


def test_start_and_grade_do_not_read_the_notebooks_directory(checkout):
    first_path, second_path = sorted(checkout.directory.glob("notebooks/*.ipynb"))
    expected_contents = [first_path.read_bytes(), second_path.read_bytes()]
    replace_in_file(first_path, "...  #", "return 1  #")
    second_path.rename(second_path.with_name("renamed.ipynb"))

    checkout.get_cli_output("start", "--no-launch")
    copied_paths = sorted(checkout.directory.glob("my-labs/*"))
    assert [path.read_bytes() for path in copied_paths] == expected_contents
    stdout = checkout.get_cli_output("grade", checkout.solution_path, "--out", "grades")
    assert "mean 5.0 of 5" in stdout


@pytest.mark.parametrize(
    "inject_fault, arguments, message",
    [
        (remove_fit_numpy_cells, ["notebooks"], "does not earn the point for `fit_numpy`"),
        (remove_fit_numpy_cells, ["gradescope", "out"], "does not earn the point for `fit_numpy`"),
        (remove_solution_markers, ["handout", "out"], "the starter notebook earns the point"),
        (mistype_answer_label, ["handout", "out"], "Answer 3"),
        (remove_fit_numpy_exercise, ["handout", "out"], "a cell of the solution fails"),
        (delete_solution, ["notebooks"], "a lab needs both"),
        (truncate_solution, ["notebooks"], "is not a valid notebook"),
    ],
)
def test_invalid_lab_stops_the_build_before_any_write(checkout, inject_fault, arguments, message):
    inject_fault(checkout)
    files_before = checkout.read_generated_files()
    process = checkout.run_cli(*arguments)
    assert process.returncode == 1
    assert message in process.stderr
    assert "Traceback" not in process.stderr
    assert checkout.read_generated_files() == files_before
    assert not (checkout.directory / "out").exists()


def test_grader_accepts_a_reworded_lab_but_not_a_different_exercise_set(checkout, tmp_path):
    def rebuild_solution():
        checkout.get_cli_output("notebooks")
        return checkout.solution_path.read_bytes()

    replace_in_file(checkout.solution_path, "noisy", "messy")
    replace_in_file(checkout.solution_path, "02_messy", "02_noisy")
    replace_in_file(
        checkout.exercises_path, "cases.points", "lambda rng, n: cases.points(rng, n + 1)"
    )
    files = {"reworded": rebuild_solution()}
    remove_fit_numpy_cells(checkout)
    remove_fit_numpy_exercise(checkout)
    files["shortened"] = rebuild_solution()

    output = grade_files(tmp_path, files)  # with the unedited repository
    assert (output["reworded"]["score"], output["reworded"]["note"]) == ("5", "")
    assert (output["shortened"]["score"], output["shortened"]["status"]) == ("", "not graded")
    assert "different set of exercises" in output["shortened"]["note"]
    stdout = checkout.get_cli_output("grade", checkout.solution_path, "--out", "grades")
    assert "mean 4.0 of 4" in stdout


def test_changed_formula_with_the_same_signature_changes_the_fingerprint(checkout, tmp_path):
    for path in (f"notebooks/solutions/{LAB_00}.ipynb", f"helpers/checks/labs/lab_{LAB_00}.py"):
        replace_in_file(checkout.directory / path, "3 + 2 * km", "4 + 2 * km")
    checkout.get_cli_output("handout", "out")
    rows = grade_paths([checkout.directory / "out/notebooks"], tmp_path / "grades").grade_rows
    assert [row["status"] for row in rows] == ["not graded", "not started"]
    assert "differing in taxi_fare" in rows[0]["note"]


def test_handout_starts_the_labs_and_contains_no_solution_or_grader(checkout):
    checkout.get_cli_output("handout", "out")
    handout_directory = checkout.directory / "out"
    paths = [path for path in handout_directory.rglob("*") if path.is_file()]
    for private_text in (b"BEGIN SOLUTION", b"landlock", b"grades.csv", b"One mark"):
        assert [path for path in paths if private_text in path.read_bytes()] == []
    assert sorted(path.stem for path in handout_directory.rglob("*.ipynb")) == COPIED_LAB_NAMES
    assert (handout_directory / "labcheck/repair/__init__.py").is_file()

    checkout.get_cli_output("start", "--no-launch", package_directory="out")
    assert sorted(path.stem for path in checkout.directory.glob("my-labs/*")) == COPIED_LAB_NAMES
    assert "invalid choice" in checkout.run_cli("grade", package_directory="out").stderr
    assert "is not empty" in checkout.run_cli("handout", "out").stderr


@pytest.mark.parametrize("flags", [[], ["--no-sandbox"]])
def test_each_autograder_zip_names_its_lab_and_contains_no_solution(checkout, flags):
    checkout.get_cli_output("gradescope", "out", *flags)
    for lab_name in COPIED_LAB_NAMES:
        with zipfile.ZipFile(checkout.directory / f"out/{lab_name}.zip") as archive:
            member_names = archive.namelist()
            script = archive.read("run_autograder").decode()
            setup_mode = archive.getinfo("setup.sh").external_attr >> 16
            assert not any(b"One mark" in archive.read(name) for name in member_names)
        assert setup_mode & stat.S_IXUSR
        assert "project/labcheck/repair/__init__.py" in member_names
        assert not any(name.endswith(".ipynb") for name in member_names)
        assert lab_name in script
        assert ("--no-sandbox" in script) == bool(flags)
