"""Install the project into new environments, outside its checkout. Run `make install-test`."""

import json
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from helpers.checks.labs import LAB_NAMES
from regression_lab.course.starters import STARTER_SUFFIX
from support.commands import get_command_output
from support.files import write_files
from support.grading import grade_paths
from support.notebooks import LAB_01, LAB_02, create_modified_solution, load_solution
from support.paths import REPOSITORY_ROOT
from support.workbooks import MarksWorkbook

DATA_FILE_LAB = "07_your_own_data"  # it also needs the bundled data and the file readers


def build_wheel(output_directory):
    """Build the wheel, assert that it contains only starter notebooks, and return its path."""
    get_command_output(sys.executable, "-m", "build", "--outdir", output_directory, REPOSITORY_ROOT)
    (wheel_path,) = output_directory.glob("*.whl")
    with zipfile.ZipFile(wheel_path) as archive:
        names = [name for name in archive.namelist() if name.endswith((".ipynb", STARTER_SUFFIX))]
        assert sorted(Path(name).stem for name in names) == list(LAB_NAMES)
        assert not any(b"BEGIN SOLUTION" in archive.read(name) for name in names)
    return wheel_path


def get_git_url(output_directory):
    return f"git+{REPOSITORY_ROOT.as_uri()}"


def install_and_start(requirement, directory):
    """Install `requirement` in `directory`/env, and copy the starters to `directory`/labs."""
    bin_directory = directory / "env/bin"
    get_command_output(sys.executable, "-m", "venv", directory / "env")
    get_command_output(bin_directory / "pip", "install", requirement)
    get_command_output(
        bin_directory / "regression-lab", "start", "labs", "--no-launch", cwd=directory
    )
    file_names = sorted(path.name for path in (directory / "labs").iterdir())
    assert file_names == [f"{lab_name}.ipynb" for lab_name in LAB_NAMES]


def run_autograder(root_directory, files):
    """Submit `files` to the autograder in `root_directory`, and return its results.json."""
    shutil.rmtree(root_directory / "submission", ignore_errors=True)
    write_files(root_directory / "submission", files)
    get_command_output("bash", "run_autograder", cwd=root_directory)
    return json.loads((root_directory / "results/results.json").read_bytes())


@pytest.mark.parametrize("get_requirement", [build_wheel, get_git_url])
def test_installed_package_starts_and_grades(get_requirement, tmp_path):
    install_and_start(get_requirement(tmp_path / "dist"), tmp_path)
    write_files(tmp_path / "labs", {"ana": load_solution(DATA_FILE_LAB)})
    command = tmp_path / "env/bin/regression-lab"
    output = grade_paths(["labs"], tmp_path / "grades", command=command, cwd=tmp_path)

    scores = [(row["lab"], row["score"]) for row in output.grade_rows if row["counts"] == "yes"]
    assert scores == [(DATA_FILE_LAB, "4"), (DATA_FILE_LAB, "0")]
    first_sheet = MarksWorkbook(output.directory / "marks.xlsx").workbook.worksheets[0]
    assert "One mark" in first_sheet["A2"].value
    # Submitted code can read everything under lib/.
    assert list((tmp_path / "env/lib").rglob("marking-notes.json")) == []


def test_installed_handout_starts_and_executes_a_lab(tmp_path):
    get_command_output("make", "handout", f"OUT={tmp_path / 'handout'}", cwd=REPOSITORY_ROOT)
    install_and_start(tmp_path / "handout", tmp_path)
    write_files(tmp_path, {"ana": load_solution(DATA_FILE_LAB)})
    get_command_output(tmp_path / "env/bin/jupyter", "execute", "ana.ipynb", cwd=tmp_path)


def test_autograder_zip_installs_and_grades_in_the_gradescope_layout(tmp_path):
    get_command_output("make", "gradescope", f"OUT={tmp_path / 'zips'}", cwd=REPOSITORY_ROOT)
    root_directory = tmp_path / "autograder"
    source_directory = root_directory / "source"
    shutil.unpack_archive(tmp_path / "zips" / f"{LAB_01}.zip", source_directory)
    shutil.copy(source_directory / "run_autograder", root_directory)
    get_command_output("bash", source_directory / "setup.sh")
    python_version = get_command_output(source_directory / "environment/bin/python", "--version")
    assert python_version.startswith("Python 3.14.")

    notebook = create_modified_solution(mean="return sum(values)")
    results = run_autograder(root_directory, {"lab1": notebook, "data.csv": b"x,y"})
    mean_test, *other_tests = results["tests"]
    assert results["score"] == 6
    assert [test["score"] for test in other_tests] == [1] * 6
    assert (mean_test["name"], mean_test["score"], mean_test["max_score"]) == ("mean", 0, 1)
    assert "That is the total" in mean_test["output"]

    wrong_lab_results = run_autograder(root_directory, {"lab1": load_solution(LAB_02)})
    assert wrong_lab_results["score"] == 0
    assert f"this is {LAB_02}" in wrong_lab_results["output"]
