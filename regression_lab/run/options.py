"""The configuration of a run, and the synchronisation between runs in different threads."""

import threading
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field

from regression_lab import limits


@dataclass(frozen=True)
class RunOptions:
    """The limits and privileges of submitted code."""

    cell_timeout_seconds: float = limits.CELL_TIMEOUT_SECONDS
    use_sandbox: bool = True
    max_memory_bytes: int = limits.MAX_MEMORY_BYTES
    user_id: int | None = None  # the worker's user and group ID; any value but None requires root


@dataclass(frozen=True)
class RunControl:
    """The synchronisation objects that all the runs of one command share."""

    # Setting this event kills every worker, and each run then raises `RunCancelledError`.
    cancellation: threading.Event = field(default_factory=threading.Event)
    # A run holds this semaphore while its worker executes submitted code.
    semaphore: AbstractContextManager[object] = field(default_factory=nullcontext)
