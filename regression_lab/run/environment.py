"""The environment variables of a worker process, and its isolation from the grader's process."""

import ctypes
import os
import re
import signal
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

# Matches the environment variables that the fork server needs to find its libraries and the font
# cache. Each worker then replaces its whole environment.
INHERITED_VARIABLE_PATTERN = re.compile(
    "HOME|PYTHON(PATH|HOME)|(DY)?LD_LIBRARY_PATH|MPLCONFIGDIR|OPENBLAS_.*|TMPDIR"
)
WORKER_VARIABLES = {
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONSAFEPATH": "1",  # prevents importing a submitted numpy.py from the current directory
    "PYTHONUTF8": "1",
}
# An aborted worker writes its stack trace to this file in its working directory.
STACK_TRACE_FILE_NAME = ".stack"
STANDARD_DESCRIPTORS = frozenset({0, 1, 2})
PR_SET_PDEATHSIG = 1  # from linux/prctl.h


@contextmanager
def set_worker_variables(*, inherit_all: bool) -> Iterator[None]:
    """Set `WORKER_VARIABLES` for the interpreters that are started inside this context.

    Unless `inherit_all` is true, also unset each variable that a worker does not need.
    """
    original_variables = dict(os.environ)
    inherited_variables = {
        name: value
        for name, value in original_variables.items()
        if inherit_all or INHERITED_VARIABLE_PATTERN.fullmatch(name)
    }
    try:
        _replace_environment(inherited_variables | WORKER_VARIABLES)
        yield
    finally:
        _replace_environment(original_variables)


def isolate_process(pipe_descriptor: int, working_directory: str, user_id: int | None) -> None:
    """Drop this process's inherited terminal, open files, directory, arguments and variables.

    Only `pipe_descriptor` stays open. If `user_id` is not None, also switch to that user.
    """
    if sys.platform != "win32":
        os.setsid()
    _redirect_descriptors(pipe_descriptor)
    os.chdir(working_directory)
    sys.argv[:] = [""]
    tempfile.tempdir = working_directory
    worker_variables = WORKER_VARIABLES | {"HOME": working_directory, "TMPDIR": working_directory}
    if "SYSTEMROOT" in os.environ:  # Windows requires this variable
        worker_variables["SYSTEMROOT"] = os.environ["SYSTEMROOT"]
    _replace_environment(worker_variables)
    if user_id is not None:
        _switch_user(user_id, working_directory)
    # Set the parent-death signal last, because switching the user resets that signal.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def _redirect_descriptors(pipe_descriptor: int) -> None:
    """Redirect each open file descriptor except `pipe_descriptor` to the null device."""
    descriptors = set(STANDARD_DESCRIPTORS)
    if sys.platform != "win32":
        descriptors.update(map(int, os.listdir("/dev/fd")))
    null_descriptor = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors - {pipe_descriptor, null_descriptor}:
        os.dup2(null_descriptor, descriptor)


def _switch_user(user_id: int, working_directory: str) -> None:
    for path in (working_directory, STACK_TRACE_FILE_NAME):
        os.chown(path, user_id, user_id)
    os.setgroups([])
    os.setgid(user_id)
    os.setuid(user_id)


def _replace_environment(variables: Mapping[str, str]) -> None:
    for name in os.environ.keys() - variables.keys():
        del os.environ[name]
    os.environ.update(variables)
