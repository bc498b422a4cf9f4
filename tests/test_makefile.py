"""How the Makefile selects a Python, and when it recreates .venv. Every make call is a dry run."""

import os
import shlex
import shutil
import sys

import pytest

from support.commands import run_command
from support.paths import REPOSITORY_ROOT

CREATE_VENV_COMMAND = "-m venv --clear .venv"
MAKE_VARIABLES = {"CONDA_PREFIX", "PYTHON", "MAKEFLAGS", "MAKELEVEL", "MFLAGS"}


@pytest.fixture
def project_directory(tmp_path):
    for name in ("Makefile", "pyproject.toml", ".python-version"):
        shutil.copy2(REPOSITORY_ROOT / name, tmp_path)
    return tmp_path


def create_fake_python(path, version):
    """Write an executable at `path` whose `-c` option runs with `sys.version_info == version`."""
    script = f"import sys; sys.version_info = {version}; exec(sys.argv[2])"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-c", script])} "$@"\n')
    path.chmod(0o755)
    return path


def create_installed_venv(project_directory, version):
    create_fake_python(project_directory / ".venv/bin/python", version)
    (project_directory / ".venv/.core-installed").touch()


def plan_make_lab(project_directory, *arguments, **variables):
    """Return the `CompletedProcess` of `make -n lab`, with `variables` in its environment."""
    environment = {name: value for name, value in os.environ.items() if name not in MAKE_VARIABLES}
    command = ["make", "-n", "lab", *arguments]
    return run_command(*command, cwd=project_directory, env=environment | variables)


def test_supported_venv_is_reused(project_directory):
    create_installed_venv(project_directory, (3, 15))
    stdout = plan_make_lab(project_directory).stdout
    assert stdout == ".venv/bin/regression-lab start my-labs\n"


def test_venv_with_an_old_python_is_recreated(project_directory):
    create_installed_venv(project_directory, (3, 13))
    python_path = create_fake_python(project_directory / "bin/python3.14", (3, 14))
    search_path = f"{python_path.parent}{os.pathsep}{os.environ['PATH']}"
    assert CREATE_VENV_COMMAND in plan_make_lab(project_directory, PATH=search_path).stdout


@pytest.mark.parametrize("version, is_recreated", [((3, 14), True), ((3, 15), False)])
def test_python_argument_recreates_a_venv_of_another_version(
    project_directory, version, is_recreated
):
    create_installed_venv(project_directory, (3, 15))
    python_path = create_fake_python(project_directory / "python", version)
    process = plan_make_lab(project_directory, f"PYTHON={python_path}")
    assert process.returncode == 0
    assert (CREATE_VENV_COMMAND in process.stdout) == is_recreated


def test_old_python_is_rejected_before_the_venv_is_cleared(project_directory):
    create_installed_venv(project_directory, (3, 13))
    python_path = create_fake_python(project_directory / "python", (3, 13))
    process = plan_make_lab(project_directory, f"PYTHON={python_path}")
    assert "Install Python 3.14 or newer" in process.stderr
    assert process.stdout == ""


def test_conda_environment_with_an_old_python_is_rejected(project_directory):
    prefix = project_directory / "conda"
    create_fake_python(prefix / "bin/python", (3, 12))
    (prefix / "bin/regression-lab").touch()
    process = plan_make_lab(project_directory, CONDA_PREFIX=str(prefix))
    assert process.returncode != 0
    assert "conda env create -f environment.yml" in process.stderr
