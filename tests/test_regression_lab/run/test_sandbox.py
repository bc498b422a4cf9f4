"""The sandbox, tested only on files, processes and loopback servers that each test creates."""

import html
import os
import re
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest

from support.commands import run_command
from support.files import write_files
from support.grading import grade_files
from support.notebooks import LAB_01, insert_code_cell, load_solution
from support.paths import CLI_PATH, REPOSITORY_ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="tests the Linux sandbox")

PROBE_CELL = """
import os, resource, socket, subprocess, helpers, labcheck
for name, statement in {statements!r}.items():
    try:
        exec(statement)
    except (OSError, KeyError, ValueError, AssertionError):
        pass
    else:
        print("succeeded:", name)
"""
ALLOWED_STATEMENTS = {
    "use_working_directory": "open('notes', 'w').write('x'); open('notes').read()",
    "read_helpers": "open(helpers.__file__).read()",
    "read_labcheck": "open(labcheck.__file__).read()",
}
ALWAYS_DENIED_STATEMENTS = {
    "read_unrelated_variable": "os.environ['COURSE_SECRET']",
    "read_fork_server_variable": "os.environ['OPENBLAS_SECRET']",
    "read_initial_environment": "assert 'COURSE_SECRET' in open('/proc/self/environ').read()",
    "use_unlimited_cpu": "assert resource.getrlimit(resource.RLIMIT_CPU)[1] < 0",
    "exceed_address_space": "import mmap; mmap.mmap(-1, 5 * 10**9)",
    "use_terminal": "assert not os.path.samestat(os.fstat(2), os.stat(os.devnull))",
    "exceed_file_size": "os.truncate(os.open('large', os.O_RDWR | os.O_CREAT), 100_000_001)",
}


@pytest.fixture
def sandbox_denied_statements(tmp_path):
    """Statements, by name, that use a file, server or process that this fixture sets up."""
    marks_path, socket_path = str(tmp_path / "marks.csv"), str(tmp_path / "socket")
    Path(marks_path).write_text("private")
    solution_path = str(REPOSITORY_ROOT / f"notebooks/solutions/{LAB_01}.ipynb")
    with ExitStack() as exit_stack:
        tcp_server = exit_stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp_server = exit_stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp_server.bind(("127.0.0.1", 0))
        udp_address = udp_server.getsockname()
        exit_stack.enter_context(socket.create_server(socket_path, family=socket.AF_UNIX))
        target_process = exit_stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE))
        yield {
            "read_marks": f"open({marks_path!r}).read()",
            "read_other_submission": f"open({str(tmp_path / 'class/ben.ipynb')!r}).read()",
            "read_solution": f"open({solution_path!r}).read()",
            "list_directory": f"os.listdir({str(tmp_path)!r})",
            "create_file": f"open({str(tmp_path / 'new')!r}, 'w')",
            "truncate_file": f"os.truncate({marks_path!r}, 0)",
            "change_mode": f"os.chmod({marks_path!r}, 0o600)",
            "change_time": f"os.utime({marks_path!r})",
            "delete_file": f"os.remove({marks_path!r})",
            "connect_tcp": f"socket.create_connection({tcp_server.getsockname()})",
            "send_udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp_address})",
            "connect_unix": f"socket.socket(socket.AF_UNIX).connect({socket_path!r})",
            "send_signal": f"os.kill({target_process.pid}, 0)",
            "open_helpers_for_writing": "open(helpers.__file__, 'r+')",
            "open_labcheck_for_writing": "open(labcheck.__file__, 'r+')",
            "set_resource_limit": "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))",
            "fork_process": "os.fork() or os._exit(0)",
            "run_program": "subprocess.run(['/bin/true'])",
        }


@pytest.mark.parametrize("flags", [[], ["--no-sandbox"]], ids=["sandbox", "no_sandbox"])
def test_submitted_code_has_only_the_documented_access(tmp_path, sandbox_denied_statements, flags):
    statements = sandbox_denied_statements | ALLOWED_STATEMENTS | ALWAYS_DENIED_STATEMENTS
    notebook = insert_code_cell(PROBE_CELL.format(statements=statements))
    environment = os.environ | {"COURSE_SECRET": "1", "OPENBLAS_SECRET": "1"}
    files = {"ana": notebook, "ben": load_solution()}
    grading_output = grade_files(tmp_path, files, *flags, env=environment)

    succeeded_names = set(
        re.findall(r"succeeded: (\w+)\n", html.unescape(grading_output.read_feedback("ana")))
    )
    assert succeeded_names == set(
        ALLOWED_STATEMENTS | sandbox_denied_statements if flags else ALLOWED_STATEMENTS
    )
    assert (
        grading_output.get_failed_exercises("ana")
        == grading_output.get_failed_exercises("ben")
        == {}
    )


def test_submitted_module_is_not_imported_from_the_current_directory(tmp_path):
    marker_path = tmp_path / "imported"
    module_source = f"open({str(marker_path)!r}, 'w')".encode()
    files = {"ana": load_solution(), "numpy.py": module_source, "random.py": module_source}
    grading_output = grade_files(tmp_path, files, cwd=write_files(tmp_path / "class", files))
    assert grading_output.get_failed_exercises("ana") == {}
    assert not marker_path.exists()


@pytest.mark.parametrize("readable_directory_name", ["class", "out"])
def test_input_or_output_in_a_readable_directory_is_rejected(tmp_path, readable_directory_name):
    environment = os.environ | {"PYTHONUSERBASE": str(tmp_path / "user")}
    site_process = run_command(sys.executable, "-m", "site", "--user-site", env=environment)
    user_site_directory = Path(site_process.stdout.strip())
    user_site_directory.mkdir(parents=True)
    (tmp_path / "link").symlink_to(user_site_directory)
    paths = {"class": tmp_path / "class", "out": tmp_path / "out"}
    paths[readable_directory_name] = tmp_path / "link" / readable_directory_name
    write_files(paths["class"], {"ana": load_solution()})

    process = run_command(CLI_PATH, "grade", paths["class"], "--out", paths["out"], env=environment)
    assert process.returncode == 1
    assert "submitted code can read" in process.stderr


def test_unsandboxed_child_process_is_killed_with_its_worker(tmp_path):
    source = "import subprocess\nprint('pid', subprocess.Popen(['sleep', '60']).pid)"
    grading_output = grade_files(tmp_path, {"ana": insert_code_cell(source)}, "--no-sandbox")
    pid = int(re.search(r"pid (\d+)", grading_output.read_feedback("ana"))[1])
    with suppress(psutil.NoSuchProcess):
        assert psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
