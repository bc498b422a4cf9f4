"""A thread that kills a worker process when it exceeds its timeout, memory limit or disk quota."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

from labcheck import Interruption, InterruptionReason
from regression_lab import limits
from regression_lab.run.disk_quota import DiskQuota

POLL_INTERVAL_SECONDS = 0.02
DISK_POLL_INTERVAL_SECONDS = 0.1
MAX_POLL_GAP_SECONDS = 0.1  # a longer gap means that the machine or the grader was suspended
STACK_DUMP_DELAY_SECONDS = 0.1  # the delay between SIGABRT and SIGKILL


@dataclass(frozen=True)
class RequestTimer:
    """The timeout of one request, and the CPU and wall-clock times at the request's start."""

    timeout_seconds: float
    start_cpu_seconds: float
    start_wall_seconds: float


class Watchdog(threading.Thread):
    """Monitors the process `pid`, and kills its process group when the thread ends.

    Timeouts are in CPU time, so that the load on the machine does not affect a score. A blocked
    process uses no CPU time, so scaled-down wall-clock time is also compared with the timeout.
    """

    def __init__(
        self,
        pid: int,
        max_memory_bytes: int,
        disk_quota: DiskQuota,
        cancellation_event: threading.Event,
    ) -> None:
        super().__init__()
        self.interruption: Interruption | None = None  # the limit that the process exceeded
        self.used_seconds = 0.0  # the total elapsed time of all finished requests
        self._pid = pid
        self._max_memory_bytes = max_memory_bytes
        self._disk_quota = disk_quota
        self._cancellation_event = cancellation_event
        self._shutdown_event = threading.Event()
        self._timer: RequestTimer | None = None
        self._cpu_seconds = 0.0
        self._scaled_wall_seconds = 0.0
        self._is_wall_clock_paused = False

    @contextmanager
    def enforce_timeout(self, timeout_seconds: float) -> Iterator[None]:
        """Kill the process if it uses more than `timeout_seconds` inside this context."""
        timer = self._timer = RequestTimer(
            timeout_seconds, self._cpu_seconds, self._scaled_wall_seconds
        )
        try:
            yield
        finally:
            self._timer = None
            self.used_seconds += min(self._get_elapsed_seconds(timer), timeout_seconds)

    @contextmanager
    def pause_wall_clock(self) -> Iterator[None]:
        """Count only CPU time inside this context, in which the process waits for the grader."""
        self._is_wall_clock_paused = True
        try:
            yield
        finally:
            self._is_wall_clock_paused = False

    def find_exceeded_disk_limit(self) -> Interruption | None:
        """Return the limit of the disk quota that the process currently exceeds, if any."""
        return self._disk_quota.find_exceeded_limit(self._pid)

    def kill_process(self) -> None:
        """Kill the process and its children, and wait for this thread to end."""
        self._shutdown_event.set()
        self.join()

    def run(self) -> None:
        with suppress(psutil.Error):  # the process may exit at any time
            process = psutil.Process(self._pid)
            self.interruption = self._poll_process(process)
            if self.interruption and sys.platform != "win32":
                process.send_signal(signal.SIGABRT)  # faulthandler then writes the stack trace
                self._shutdown_event.wait(STACK_DUMP_DELAY_SECONDS)
            process.kill()
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._pid, signal.SIGKILL)

    def _poll_process(self, process: psutil.Process) -> Interruption | None:
        """Return the first limit that `process` exceeds, or None if monitoring ends first."""
        previous_time = disk_poll_time = time.monotonic()
        while (
            not self._shutdown_event.wait(POLL_INTERVAL_SECONDS)
            and not self._cancellation_event.is_set()
        ):
            current_time = time.monotonic()
            timer = self._timer
            status = process.status()
            if status == psutil.STATUS_ZOMBIE:  # other threads could still run, and be unmeasurable
                return None
            wall_seconds = min(current_time - previous_time, MAX_POLL_GAP_SECONDS)
            self._advance_clocks(process, status, wall_seconds)
            previous_time = current_time
            if timer and self._has_expired(timer):
                return Interruption(InterruptionReason.TIMEOUT, timer.timeout_seconds)
            if process.memory_info().rss > self._max_memory_bytes:
                limit_megabytes = self._max_memory_bytes // limits.MB
                return Interruption(InterruptionReason.MEMORY_LIMIT, limit_megabytes)
            if current_time - disk_poll_time > DISK_POLL_INTERVAL_SECONDS:
                if interruption := self.find_exceeded_disk_limit():
                    return interruption
                disk_poll_time = time.monotonic()
        return None

    def _advance_clocks(self, process: psutil.Process, status: str, wall_seconds: float) -> None:
        cpu_times = process.cpu_times()
        self._cpu_seconds = cpu_times.user + cpu_times.system
        if self._is_wall_clock_paused:
            return
        if status == psutil.STATUS_RUNNING:
            self._scaled_wall_seconds += wall_seconds / limits.RUNNABLE_TIMEOUT_FACTOR
        else:
            self._scaled_wall_seconds += wall_seconds / limits.SLEEPING_TIMEOUT_FACTOR

    def _has_expired(self, timer: RequestTimer) -> bool:
        # The request may have finished while the clocks were being read.
        return self._get_elapsed_seconds(timer) > timer.timeout_seconds and timer is self._timer

    def _get_elapsed_seconds(self, timer: RequestTimer) -> float:
        return max(
            self._cpu_seconds - timer.start_cpu_seconds,
            self._scaled_wall_seconds - timer.start_wall_seconds,
        )
