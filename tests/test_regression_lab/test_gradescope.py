"""The autograde command writes results.json after any failure in Gradescope's container."""

import json
import os
import sys
from string import Template

import pytest

from support.commands import get_command_output
from support.files import write_files
from support.notebooks import (
    LAB_01,
    LAB_02,
    create_modified_solution,
    load_solution,
    load_starter,
)
from support.paths import REPOSITORY_ROOT

# Setup scripts for `run_autograde`. Each `patch` call fails if its target has been renamed.
REMOVE_LANDLOCK_SCRIPT = "import sys; sys.modules['py_landlock'] = None"
FAIL_SANDBOXED_STARTUP_SCRIPT = """
from unittest.mock import patch
from regression_lab.run.errors import StartupError

def verify_worker_startup(options):
    if options.use_sandbox:
        raise StartupError("injected")

patch("regression_lab.gradescope.verify_worker_startup", verify_worker_startup).start()
"""
FAIL_PLANNING_SCRIPT = """
from unittest.mock import patch
patch("regression_lab.gradescope.plan_submissions", side_effect=ZeroDivisionError).start()
"""
SKIP_LIBRARY_CHECK_SCRIPT = """
from unittest.mock import patch
patch("regression_lab.run.sandbox.verify_library_access").start()
"""


def run_autograde(autograder_directory, files, setup_script="", flags=()):
    """Run `setup_script` and then `autograde` on `files`, and return the parsed results.json."""
    write_files(autograder_directory / "submission", files)
    script = f"{setup_script}\nfrom regression_lab.cli import main; main()"
    get_command_output(
        sys.executable, "-c", script, "autograde", autograder_directory, LAB_01, *flags
    )
    return read_results(autograder_directory)


def read_results(autograder_directory):
    return json.loads((autograder_directory / "results/results.json").read_text())


def test_highest_scoring_notebook_of_lab_counts(tmp_path):
    files = {
        "a": create_modified_solution(mean="return 0"),
        "b": load_starter(),
        "c": load_solution(LAB_02),
    }
    results = run_autograde(tmp_path, files)
    assert [test["score"] for test in results["tests"]] == [0, 1, 1, 1, 1, 1, 1]
    assert results["score"] == 6
    assert results["output"].startswith("Graded a.ipynb") and "\n" not in results["output"]


def test_submission_without_notebook_of_lab_lists_reasons(tmp_path):
    results = run_autograde(tmp_path, {"a": load_solution(LAB_02)}, flags=["--no-sandbox"])
    assert results["score"] == 0 and "tests" not in results
    assert results["output"].splitlines() == [
        f"Not graded. Submit {LAB_01}.ipynb.",
        f"a.ipynb: this is {LAB_02}, and the assignment is {LAB_01}",
        "The code ran with no sandbox (--no-sandbox was given).",
    ]


def test_unavailable_sandbox_is_reported_and_notebook_is_graded(tmp_path):
    results = run_autograde(tmp_path, {"a": load_solution()}, REMOVE_LANDLOCK_SCRIPT)
    assert results["score"] == 7 and "no sandbox (ModuleNotFoundError" in results["output"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change its user id")
def test_root_privileges_are_dropped_without_sandbox(tmp_path):
    # Python's libraries may be in root's home directory, which the unprivileged user cannot read.
    (tmp_path / "sitecustomize.py").write_text(SKIP_LIBRARY_CHECK_SCRIPT)
    setup_script = (
        f"import os; os.environ['PYTHONPATH'] = {str(tmp_path)!r}{FAIL_SANDBOXED_STARTUP_SCRIPT}"
    )
    function_body = "import os\nraise ValueError(os.getuid(), os.getgid(), os.getgroups())"
    results = run_autograde(
        tmp_path, {"a": create_modified_solution(mean=function_body)}, setup_script
    )
    assert "(65534, 65534, [])" in results["tests"][0]["output"]
    assert "unprivileged user, with no sandbox (injected)" in results["output"]


def test_memory_limit_is_below_container_size(tmp_path):
    function_body = "import time\nallocation = b'x' * 550_000_000\ntime.sleep(20)"
    results = run_autograde(tmp_path, {"a": create_modified_solution(mean=function_body)})
    assert results["score"] == 6 and "more than 500 MB" in results["tests"][0]["output"]


def test_grader_exception_is_reported(tmp_path):
    results = run_autograde(tmp_path, {"a": load_starter()}, FAIL_PLANNING_SCRIPT)
    assert results["score"] == 0 and "ZeroDivisionError" in results["output"]


def test_missing_grader_leaves_default_results(tmp_path):
    template = Template(
        (REPOSITORY_ROOT / "regression_lab/course/files/run_autograder").read_text()
    )
    (tmp_path / "run").write_text(template.safe_substitute(lab=LAB_01, flags=""))
    get_command_output("bash", tmp_path / "run")
    assert "stopped early" in read_results(tmp_path)["output"]
