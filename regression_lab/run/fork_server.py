"""Start worker processes: from a fork server, or with `spawn` on a platform without one."""

import multiprocessing
import signal
from typing import Any

from regression_lab.run import environment

HAS_FORK_SERVER = "forkserver" in multiprocessing.get_all_start_methods()
PROCESS_CONTEXT: Any = multiprocessing.get_context("forkserver" if HAS_FORK_SERVER else "spawn")


def start_fork_server() -> None:
    """Asynchronously start the process that imports `preload` once and forks each worker."""
    if not HAS_FORK_SERVER:
        return
    from multiprocessing import forkserver, resource_tracker

    original_signal_mask = signal.pthread_sigmask(signal.SIG_BLOCK, [])
    try:
        with environment.set_worker_variables(inherit_all=False):
            # Start the resource tracker first, because starting the tracker unblocks SIGINT.
            resource_tracker.ensure_running()
            # The fork server inherits this signal mask, so Ctrl-C cannot interrupt its imports.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            forkserver.set_forkserver_preload(["regression_lab.run.preload"])
            forkserver.ensure_running()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, original_signal_mask)
