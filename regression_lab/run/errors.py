"""The exceptions that running a notebook can raise."""


class StartupError(Exception):
    """A worker process could not be set up. No submitted code has run in it."""


class SandboxUnavailableError(StartupError):
    """The operating system, or a library that the sandbox needs, is unsupported or missing."""


class NotebookTimeoutError(Exception):
    """The notebook's workers together used more than `timeout_seconds`."""

    def __init__(self, timeout_seconds: float) -> None:
        super().__init__(f"the notebook timed out after {timeout_seconds:g} seconds")
        self.timeout_seconds = timeout_seconds


class RunCancelledError(Exception):
    """`RunControl.cancellation` was set before the run finished."""
