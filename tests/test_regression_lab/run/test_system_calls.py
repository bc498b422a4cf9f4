"""File operations and `fcntl` in the sandbox, on files and processes that each test creates."""

import subprocess
import sys

import pytest

from regression_lab.run.outputs import OutputKind
from support.commands import run_command
from support.sessions import get_contents, run_cells

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="tests the Linux sandbox")

FILE_OPERATIONS = """
import asyncio, fcntl, os, shutil, sqlite3, tempfile, threading
from pathlib import Path
Path('a').touch(); Path('a').write_text('data!'); Path('a').touch(); os.truncate('a', 4)
os.chmod('a', 0o600); os.utime('a'); os.makedirs('d/e')
shutil.copy('a', 'b'); shutil.copy2('a', 'c'); Path('a').copy('p', preserve_metadata=True)
os.rename('b', 'd/b'); Path('c').replace('d/b'); shutil.move('p', 'd/e')
shutil.copytree('d', 'f'); os.rename('f', 'd/e/f'); shutil.move('d/e/f', 'g')
for archive_format in ('zip', 'gztar'):
    shutil.unpack_archive(shutil.make_archive('archive', archive_format, 'g'), archive_format)
    assert Path(archive_format, 'e/p').read_text() == 'data'
    shutil.rmtree(archive_format)
assert sorted(map(str, Path().glob('[dg]/**/*'))) == 'd/b d/e d/e/p g/b g/e g/e/p'.split()
assert not any(map(os.path.exists, 'bcfp'))
with tempfile.TemporaryFile() as file:
    fcntl.flock(file, fcntl.LOCK_EX); os.fchmod(file.fileno(), 0o600)
    os.set_blocking(os.dup(file.fileno()), False)
sqlite3.connect('db').executescript('create table t (x); insert into t values (1)').close()
thread = threading.Thread(target=asyncio.run, args=[asyncio.sleep(0)])
thread.start(); thread.join()
print('finished')
"""
# With a ruleset for ABI version 1, any kernel denies a move between directories with EXDEV.
ABI_1_SETUP = """
import os, py_landlock.landlock
from regression_lab.run.sandbox import apply_sandbox
py_landlock.landlock.get_abi_version = lambda: 1
apply_sandbox(os.getcwd())
"""
DENIAL_CELL = """
import fcntl, os, resource, shutil, socket, struct
descriptor, _ = os.pipe()
file = open('file', 'w+')
try:
    {statement}
except PermissionError:
    print('denied')
"""


def find_allowed_statements(statements):
    """Run `statements` in one worker, and return each that does not raise `PermissionError`."""
    cells = [f"print(end='>')\n{DENIAL_CELL.format(statement=source)}" for source in statements]
    texts = get_contents(run_cells(*cells), OutputKind.TEXT)
    return [source for source, text in zip(statements, texts, strict=True) if text != ">denied\n"]


def test_ordinary_file_operations_succeed():
    assert [output.content for output in run_cells(FILE_OPERATIONS)] == ["finished\n"]


def test_ordinary_file_operations_succeed_without_the_refer_right(tmp_path):
    source = f"import tempfile; tempfile.tempdir = '.'\n{ABI_1_SETUP}{FILE_OPERATIONS}"
    process = run_command(sys.executable, "-c", source, cwd=tmp_path)
    assert (process.stdout, process.stderr) == ("finished\n", "")


def test_file_outside_the_working_directory_is_unchanged(tmp_path):
    path = tmp_path / "marks.csv"
    path.write_text("private")
    original_status = path.stat()
    templates = [
        "os.chmod({}, 0o777)",
        "os.utime({}, (0, 0))",
        "os.truncate({}, 0)",
        "import posix; posix.chmod({}, 0o777)",
        "import posix; posix.utime({}, (0, 0))",
        "shutil.copystat('file', {})",
        "os.replace('file', {})",
        "shutil.move({}, 'moved')",
    ]
    assert find_allowed_statements([source.format(repr(str(path))) for source in templates]) == []
    assert path.stat() == original_status


def test_calls_that_could_signal_or_inspect_another_process_are_denied():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as target_process:
        pid = target_process.pid
        statements = [
            f"fcntl.fcntl(descriptor, fcntl.F_SETOWN, {pid})",
            f"fcntl.fcntl(descriptor, fcntl.F_SETOWN_EX, struct.pack('ii', 1, {pid}))",
            "fcntl.fcntl(descriptor, fcntl.F_SETSIG, 15)",
            "fcntl.fcntl(descriptor, fcntl.F_SETFL, os.O_ASYNC | os.O_NONBLOCK)",
            "fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, 4096)",
            "fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)",
            "fcntl.fcntl(os.open('.', os.O_RDONLY), fcntl.F_NOTIFY, fcntl.DN_CREATE)",
            "import termios; fcntl.ioctl(descriptor, termios.FIOASYNC, struct.pack('i', 1))",
            f"resource.prlimit({pid}, resource.RLIMIT_CPU)",
            "socket.socketpair(socket.AF_INET)",
            "os.open('.', os.O_TMPFILE | os.O_RDWR)",
        ]
        assert find_allowed_statements(statements) == []
        assert target_process.poll() is None
