"""The Binder build steps that need no Docker. Requires micromamba. Run `make binder-test`."""

import shutil
import sys

import pytest

from helpers.checks.labs import LAB_NAMES
from support.commands import get_command_output
from support.paths import REPOSITORY_ROOT

PEAK_MEMORY_SCRIPT = """
import resource, sys, nbclient, nbformat
nbclient.execute(nbformat.read(sys.argv[1], 4))
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
"""
BINDER_GUARANTEED_BYTES = 450e6
MIN_KERNEL_BYTES = 30e6  # a lower peak means that no kernel was measured


@pytest.fixture(scope="module", params=["repository", "handout"])
def project_directory(request, tmp_path_factory):
    directory = tmp_path_factory.mktemp(request.param) / "project"
    if request.param == "handout":
        get_command_output("make", "handout", f"OUT={directory}", cwd=REPOSITORY_ROOT)
    else:
        get_command_output("git", "clone", REPOSITORY_ROOT, directory)
    return directory


def test_repo2docker_generates_a_dockerfile_from_environment_yml(project_directory):
    command = [sys.executable, "-m", "repo2docker", "--no-build", project_directory]
    assert "environment.yml" in get_command_output(*command)


def test_conda_environment_runs_every_lab_within_the_memory_limit(project_directory):
    assert shutil.which("micromamba"), "This test requires micromamba."
    prefix = project_directory.parent / "environment"
    get_command_output(
        "micromamba", "create", "-y", "-p", prefix, "-f", "environment.yml", cwd=project_directory
    )
    solution_directory = shutil.copytree(
        REPOSITORY_ROOT / "notebooks/solutions", project_directory.parent / "solutions"
    )

    def run_python(*arguments):
        python_command = ["micromamba", "run", "-p", prefix, "python"]
        return get_command_output(*python_command, *arguments, cwd=solution_directory)

    print(run_python("-m", "pytest", "-q", "--nbval", "--nbval-current-env"))
    for lab_name in LAB_NAMES:
        peak_bytes = int(run_python("-c", PEAK_MEMORY_SCRIPT, f"{lab_name}.ipynb"))
        print(f"{lab_name}: peak kernel memory is {peak_bytes / 1e6:.0f} MB")
        assert MIN_KERNEL_BYTES < peak_bytes < BINDER_GUARANTEED_BYTES
