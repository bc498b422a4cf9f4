"""The grader's interface for starting, querying and killing one worker process."""

import multiprocessing.connection
import re
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, BinaryIO

from labcheck import Interruption, InterruptionReason
from regression_lab import limits
from regression_lab.run import environment, sandbox
from regression_lab.run.disk_quota import DiskQuota
from regression_lab.run.errors import StartupError
from regression_lab.run.fork_server import PROCESS_CONTEXT
from regression_lab.run.options import RunOptions
from regression_lab.run.protocol import (
    FigureProvider,
    InvalidMessageError,
    MessageKind,
    Request,
    StartupFailure,
    convert_payload,
    decode_message,
)
from regression_lab.run.watchdog import Watchdog

MAX_STACK_TRACE_BYTES = 100_000
# Matches faulthandler's line for a function that was defined in a cell, with or without %%time.
NOTEBOOK_FRAME_PATTERN = re.compile(r'File "<(?:ipython|timed)[^"]*", line \d+ in (\w+)')

_child_registry_lock = threading.Lock()  # multiprocessing's set of children is not thread-safe


class WorkerLostError(Exception):
    """A worker exited, was killed or sent an invalid message, and cannot be used again."""

    def __init__(
        self, interruption: Interruption, active_function_names: frozenset[str] = frozenset()
    ) -> None:
        super().__init__(interruption)
        self.interruption = interruption
        # The names of the notebook's functions that were on the call stack
        self.active_function_names = active_function_names


class WorkerProcess:
    """A connection to a running worker, as created by `start_worker`."""

    def __init__(
        self,
        connection: Connection,
        watchdog: Watchdog,
        stack_trace_file: BinaryIO,
        figure_provider: FigureProvider | None,
    ) -> None:
        self._connection = connection
        self._watchdog = watchdog
        self._stack_trace_file = stack_trace_file
        self._figure_provider = figure_provider

    @property
    def used_seconds(self) -> float:
        """The time that the finished requests counted against their timeouts."""
        return self._watchdog.used_seconds

    def wait_until_ready(self) -> None:
        """Wait for the worker to finish starting, and raise `StartupError` if startup fails."""
        try:
            with self._supervise_request(limits.STARTUP_TIMEOUT_SECONDS):
                startup_failure = convert_payload(self._receive_reply(), StartupFailure | None)
        except WorkerLostError as error:
            raise StartupError("the worker process exited during startup") from error
        if startup_failure:
            raise StartupError(f"{startup_failure.type_name}: {startup_failure.message}")

    def send_request[Reply](self, request: Request[Reply], timeout_seconds: float) -> Reply:
        """Return the worker's validated reply to `request`, or raise `WorkerLostError`."""
        with self._supervise_request(timeout_seconds):
            self._connection.send(request)
            reply = request.decode_reply(self._receive_reply())
        # A request can finish between two polls, and the next request must not fail in its place.
        if interruption := self._watchdog.find_exceeded_disk_limit():
            raise WorkerLostError(interruption)
        return reply

    @contextmanager
    def _supervise_request(self, timeout_seconds: float) -> Iterator[None]:
        """Enforce `timeout_seconds`, and convert each failure of the pipe to `WorkerLostError`."""
        try:
            with self._watchdog.enforce_timeout(timeout_seconds):
                yield
        except InvalidMessageError as error:
            raise WorkerLostError(Interruption(InterruptionReason.INVALID_REPLY)) from error
        except (EOFError, OSError) as error:
            exit_interruption = Interruption(InterruptionReason.PROCESS_EXIT)
            interruption = self._watchdog.interruption or exit_interruption
            raise WorkerLostError(interruption, self._read_active_function_names()) from error

    def _receive_reply(self) -> Any:
        """Return the payload of the next reply, after answering any preceding figure queries."""
        while True:
            message = decode_message(self._connection.recv_bytes(limits.MAX_MESSAGE_BYTES))
            if message.kind is MessageKind.REPLY:
                return message.payload
            encoded_call = convert_payload(message.payload, str)
            with self._watchdog.pause_wall_clock():
                outputs = self._figure_provider(encoded_call) if self._figure_provider else None
            self._connection.send(outputs)

    def _read_active_function_names(self) -> frozenset[str]:
        """Return the names of the notebook's functions in the dead worker's stack trace."""
        stack_trace = self._stack_trace_file.read(MAX_STACK_TRACE_BYTES).decode(errors="replace")
        return frozenset(NOTEBOOK_FRAME_PATTERN.findall(stack_trace))


@contextmanager
def start_worker(
    options: RunOptions,
    cancellation_event: threading.Event,
    figure_provider: FigureProvider | None = None,
    data_file_paths: Iterable[str] = (),
) -> Iterator[WorkerProcess]:
    """Yield a new worker. When the context exits, kill the worker and delete its directory.

    Raise `StartupError` if the worker cannot be set up. `cancellation_event` kills the worker.
    `data_file_paths` are exempt from the limit of the directory's entry count.
    """
    with ExitStack() as exit_stack:
        working_directory = exit_stack.enter_context(
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        )
        stack_trace_path = Path(working_directory, environment.STACK_TRACE_FILE_NAME)
        stack_trace_file = exit_stack.enter_context(stack_trace_path.open("w+b"))
        disk_quota = DiskQuota(working_directory, [stack_trace_path.name, *data_file_paths])
        if options.use_sandbox and sys.platform == "linux":
            disk_quota.skip_scans_until_modified()
        connection, worker_connection = PROCESS_CONTEXT.Pipe()
        exit_stack.enter_context(connection)

        process = PROCESS_CONTEXT.Process(
            target=_run_worker, args=(worker_connection, working_directory, options)
        )
        with (
            _child_registry_lock,
            worker_connection,
            environment.set_worker_variables(inherit_all=True),
        ):
            process.start()
        watchdog = Watchdog(process.pid, options.max_memory_bytes, disk_quota, cancellation_event)
        watchdog.start()
        exit_stack.callback(_reap_process, process)
        exit_stack.callback(watchdog.kill_process)

        worker = WorkerProcess(connection, watchdog, stack_trace_file, figure_provider)
        worker.wait_until_ready()
        yield worker


def verify_worker_startup(options: RunOptions) -> None:
    """Start and stop one worker. Raise `StartupError` if no notebook could run with `options`."""
    if options.use_sandbox:
        sandbox.verify_sandbox_support()
    with start_worker(options, cancellation_event=threading.Event()):
        pass


def _reap_process(process: BaseProcess) -> None:
    multiprocessing.connection.wait([process.sentinel])  # `join` would wait with the lock held
    with _child_registry_lock:
        process.join()
        process.close()


def _run_worker(connection: Connection, working_directory: str, options: RunOptions) -> None:
    """The worker's entry point. The local import keeps IPython and pyplot out of the grader."""
    from regression_lab.run.worker import serve_requests

    serve_requests(connection, working_directory, options)
