"""Starting the fork server and the workers, and the errors when startup fails."""

import os
import shutil
import sys
import tomllib
from types import SimpleNamespace

import pytest

from regression_lab.run import sandbox
from regression_lab.run.errors import SandboxUnavailableError
from support.commands import get_command_output, run_cli_in_process, run_command
from support.files import read_csv_rows, write_files
from support.notebooks import insert_code_cell, load_solution
from support.paths import CLI_PATH, REPOSITORY_ROOT

requires_linux = pytest.mark.skipif(sys.platform != "linux", reason="tests the Linux sandbox")

# Only the sandbox module sees the simulated platform, which would break other libraries.
MACOS_WITHOUT_NONO_SETUP_SOURCE = """
import sys, types
from regression_lab.run import sandbox
sys.modules["nono_py"] = None
sandbox.sys = types.SimpleNamespace(vars(sys), platform="darwin", version_info=(3, 15, 0))
"""


def grade_notebook_after_setup(setup_source, directory, notebook=None):
    """Grade `notebook` in a process that first runs `setup_source`, and return the process."""
    write_files(directory, {"ana": notebook or load_solution()})
    script = f"{setup_source}\nfrom regression_lab.cli import main\nmain()"
    arguments = "grade", "ana.ipynb", "--out", "out"
    return run_command(sys.executable, "-c", script, *arguments, cwd=directory)


def simulate_platform(monkeypatch, platform, version_info=(3, 14, 0)):
    attributes = {"platform": platform, "version_info": version_info, "executable": "/env/python"}
    monkeypatch.setattr(sandbox, "sys", SimpleNamespace(**attributes))


@requires_linux
@pytest.mark.parametrize(
    ("setup_source", "expected_error_text"),
    [
        ("import sys; sys.modules['py_landlock'] = None", "py_landlock"),
        ("import ctypes.util; ctypes.util.find_library = {'c': 'libc.so.6'}.get", "libseccomp"),
        ("import py_landlock; py_landlock.get_abi_version = lambda: 0", "not support Landlock"),
    ],
)
def test_unavailable_sandbox_stops_grading_with_an_error_message(
    tmp_path, setup_source, expected_error_text
):
    process = grade_notebook_after_setup(setup_source, tmp_path)
    assert process.returncode == 1
    (message,) = process.stderr.splitlines()
    assert expected_error_text in message
    assert "--no-sandbox" in message
    assert not (tmp_path / "out").exists()


def test_macos_on_python_3_15_prints_the_commands_that_install_the_sandbox(tmp_path):
    process = grade_notebook_after_setup(MACOS_WITHOUT_NONO_SETUP_SOURCE, tmp_path)
    assert process.returncode == 1
    assert "nono-py, which has no build for Python 3.15" in process.stderr
    assert "--no-sandbox" in process.stderr
    assert process.stderr.splitlines()[-3:] == [
        "    brew install python@3.14",
        "    make install PYTHON=python3.14",
        "    . .venv/bin/activate",
    ]
    assert not (tmp_path / "out").exists()


def test_macos_on_python_3_14_reports_the_command_that_installs_nono(monkeypatch):
    simulate_platform(monkeypatch, "darwin")
    monkeypatch.setitem(sys.modules, "nono_py", None)
    with pytest.raises(SandboxUnavailableError, match=r"/env/python -m pip install nono-py$"):
        sandbox.verify_sandbox_support()


def test_macos_on_python_3_15_uses_nono_if_it_is_installed(monkeypatch):
    simulate_platform(monkeypatch, "darwin", version_info=(3, 15, 0))
    monkeypatch.setitem(sys.modules, "nono_py", SimpleNamespace(is_supported=lambda: True))
    sandbox.verify_sandbox_support()


def test_macos_python_version_matches_the_dependency_marker():
    project = tomllib.loads((REPOSITORY_ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    (requirement,) = [line for line in project["project"]["dependencies"] if "nono-py" in line]
    major, minor = sandbox.MACOS_SANDBOX_PYTHON
    assert f"python_version < '{major}.{minor + 1}'" in requirement


def test_windows_has_no_sandbox(monkeypatch):
    simulate_platform(monkeypatch, "win32")
    with pytest.raises(SandboxUnavailableError, match="Linux or macOS"):
        sandbox.verify_sandbox_support()


@requires_linux
def test_sandbox_that_denies_the_libraries_stops_grading(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "from regression_lab.run import sandbox\n"
        "sandbox.get_readable_directories = lambda: {sandbox.Path('/lib')}"
    )
    process = grade_notebook_after_setup(
        f"import os; os.environ['PYTHONPATH'] = {str(tmp_path)!r}", tmp_path
    )
    assert process.returncode == 1
    assert "could not read the libraries" in process.stderr


@requires_linux
@pytest.mark.parametrize("start_method", ["spawn", "forkserver"])
def test_worker_has_its_interpreter_flags_with_each_start_method(tmp_path, start_method):
    setup_source = (
        "import multiprocessing\n"
        f"multiprocessing.get_all_start_methods = lambda: [{start_method!r}]\n"
        "from regression_lab.run.fork_server import PROCESS_CONTEXT\n"
        f"assert PROCESS_CONTEXT.get_start_method() == {start_method!r}"
    )
    flag_check_cell = "import sys\nassert sys.flags.utf8_mode and not sys.flags.hash_randomization"
    process = grade_notebook_after_setup(setup_source, tmp_path, insert_code_cell(flag_check_cell))
    assert process.returncode == 0, process.stderr
    (row,) = read_csv_rows(tmp_path / "out/grades.csv")
    assert (row["score"], row["note"]) == ("7", "")


def test_fork_server_prints_nothing():
    script = (
        "from regression_lab.run import fork_server, options, process\n"
        "fork_server.start_fork_server()\n"
        "process.verify_worker_startup(options.RunOptions(use_sandbox=False))"
    )
    process = run_command(sys.executable, "-c", script)
    assert (process.returncode, process.stdout, process.stderr) == (0, "", "")


def test_preload_module_imports_without_error_or_output():
    """The fork server would ignore an `ImportError`, and every worker would then start slowly."""
    environment = os.environ | {"PYTHONUNBUFFERED": "1"}
    script = "import regression_lab.run.preload"
    process = run_command(sys.executable, "-c", script, env=environment)
    assert (process.returncode, process.stdout, process.stderr) == (0, "", "")


def test_grade_command_prints_only_its_report(tmp_path):
    """A subprocess's stdout includes the fork server's output, which `redirect_stdout` omits."""
    write_files(tmp_path, {"ana": load_solution()})
    arguments = "grade", tmp_path / "ana.ipynb", "--out", tmp_path / "out", "--no-sandbox"
    subprocess_stdout = get_command_output(CLI_PATH, *arguments, "--seed", 0)
    shutil.rmtree(tmp_path / "out")
    assert subprocess_stdout == run_cli_in_process([*arguments, "--seed", 0])
