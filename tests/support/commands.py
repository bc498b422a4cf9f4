"""Run commands in a subprocess, and the `regression-lab` command in the test process."""

import io
import subprocess
from contextlib import redirect_stdout
from unittest.mock import patch

COMMAND_TIMEOUT_SECONDS = 900


def run_command(*arguments, **subprocess_options):
    """Run `arguments` in a subprocess, and return the `CompletedProcess` with text output."""
    default_options = {"capture_output": True, "text": True, "timeout": COMMAND_TIMEOUT_SECONDS}
    return subprocess.run(
        [str(argument) for argument in arguments], **default_options | subprocess_options
    )


def get_command_output(*arguments, **subprocess_options):
    """Run `arguments` in a subprocess, assert that the exit status is 0, and return stdout."""
    process = run_command(*arguments, **subprocess_options)
    assert process.returncode == 0, f"{process.stdout}{process.stderr}"
    return process.stdout


def run_cli_in_process(arguments):
    """Run `regression-lab` with `arguments` in this process, and return stdout.

    All tests that call `run_cli_in_process` share one fork server, which is slow to start.
    """
    # The import is deferred, so that the other functions of this module need no grader.
    from regression_lab import cli

    with redirect_stdout(io.StringIO()) as stdout, patch("signal.signal"):
        cli.main([str(argument) for argument in arguments])
    return stdout.getvalue()
