"""Limit the steps and CPU time of a call with `sys.monitoring`, so that an endless loop ends.

Monitoring events fire in every thread, and continue after a callback raises. A loop therefore
cannot escape the limit by running in another thread or by catching the exception.
"""

import io
import linecache
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice
from types import CodeType, FrameType
from typing import Any, Self

from labcheck.comparison import MAX_RESULT_SIZE

MAX_STEPS = 300_000  # the limit on lines of the student's code that one call runs
CPU_TIMEOUT_SECONDS = 0.8  # The CPU timeout of one call stops a loop whose steps are slow.
MAX_VARIABLE_BYTES = 50_000_000
MAX_BUFFERED_CHARACTERS = 6000
ENDLESS_ITERATION_COUNT = 100  # far more iterations than the size of any case requires

EVENTS = sys.monitoring.events
TOOL_NAME = "labcheck"
TOOL_IDS = (3, 4)  # Python reserves other ids for debuggers, coverage, profilers and optimisers

type LineLocation = tuple[str, str, int]  # file name, qualified function name, line number


class StepLimitExceeded(BaseException):
    """Raised inside the student's code. `except Exception:` does not catch it."""


class StepLimiter:
    """The step count and the captured output of one call, and the limits on that call."""

    def __init__(
        self, max_steps: int = MAX_STEPS, timeout_seconds: float = CPU_TIMEOUT_SECONDS
    ) -> None:
        self.step_count = 0
        self.output = io.StringIO()
        self.is_stopped = False
        self.returned_iterator = False
        self.endless_loop_line = ""
        self._max_steps = max_steps
        self._timeout_seconds = timeout_seconds
        self._line_counts: Counter[LineLocation] = Counter()
        self._restart_timer()

    def count_step(self, frame: FrameType) -> None:
        """Count the line that `frame` is about to run. Raise if the call exceeds a limit."""
        location = frame.f_code.co_filename, frame.f_code.co_qualname, frame.f_lineno
        self._line_counts[location] += 1
        self.step_count += 1
        if self.is_stopped:
            self.stop()
        is_over_limit = self.step_count > self._max_steps
        if not is_over_limit and time.perf_counter() > self._next_poll_time:
            # The CPU and memory limits apply only to a repeated line: one slow call is not a loop.
            is_over_limit = self._poll_resources(frame) and self._line_counts[location] > 1
        if is_over_limit:
            self.endless_loop_line = self._find_endless_loop(frame)
            self.stop()

    def stop(self) -> None:
        """Raise `StepLimitExceeded` now, and again at every later step of this call."""
        self.is_stopped = True
        raise StepLimitExceeded

    def count_steps_outside(self, function_names: Collection[str]) -> int:
        """Return the number of steps that ran outside the top-level functions `function_names`."""
        return sum(
            count
            for (_, qualified_name, _), count in self._line_counts.items()
            if qualified_name.partition(".")[0] not in function_names
        )

    def _restart_timer(self) -> None:
        self._cpu_deadline = time.process_time() + self._timeout_seconds
        self._next_poll_time = time.perf_counter() + self._timeout_seconds / 20
        self._module_count = len(sys.modules)

    def _poll_resources(self, frame: FrameType) -> bool:
        """Return whether the CPU timeout has expired, or a variable of `frame` is too large."""
        if len(sys.modules) != self._module_count:
            self._restart_timer()  # the time to import a library is not charged to the answer
        self._next_poll_time = time.perf_counter() + self._timeout_seconds / 200
        self.output.seek(self.output.truncate(min(self.output.tell(), MAX_BUFFERED_CHARACTERS)))
        largest_size = max(map(sys.getsizeof, frame.f_locals.values()), default=0)
        return largest_size > MAX_VARIABLE_BYTES or time.process_time() > self._cpu_deadline

    def _find_endless_loop(self, frame: FrameType) -> str:
        """Return the header of the running loop that is most likely endless, or an empty string."""
        current_line_numbers: dict[tuple[str, str], int] = {}
        for caller, line_number in traceback.walk_stack(frame):
            function_key = caller.f_code.co_filename, caller.f_code.co_qualname
            current_line_numbers.setdefault(function_key, line_number)

        candidate_loops = []
        for (filename, qualified_name, line_number), execution_count in list(
            self._line_counts.items()
        ):
            source_line = linecache.getline(filename, line_number).strip()
            may_be_running = line_number <= current_line_numbers.get((filename, qualified_name), 0)
            if may_be_running and source_line.startswith(("while", "for ")):
                candidate_loops.append((source_line, execution_count))
        return max(candidate_loops, key=lambda loop: _rank_loop(*loop), default=("", 0))[0]


def _rank_loop(header: str, iteration_count: int) -> tuple[bool, int]:
    """Return the sort key of the loop with `header` and `iteration_count`.

    A long-running `while` loop outranks any `for` loop. `iteration_count` is capped at
    ENDLESS_ITERATION_COUNT.
    """
    is_long_while_loop = (
        header.startswith("while") and iteration_count > ENDLESS_ITERATION_COUNT / 2
    )
    return is_long_while_loop, min(iteration_count, ENDLESS_ITERATION_COUNT)


class StepMonitor:
    """A context manager that holds a monitoring tool id, and counts steps in instrumented code."""

    def __init__(self) -> None:
        self._limiter: StepLimiter | None = None  # set while a call runs
        self._instrumented_code: dict[int, CodeType] = {}  # by id: distinct code may compare equal
        self._global_events = EVENTS.NO_EVENTS
        self._local_events = EVENTS.LINE | EVENTS.JUMP
        self._callbacks: dict[int, Callable[..., object]] = {
            EVENTS.LINE: self._handle_line,
            EVENTS.JUMP: self._handle_jump,
        }

    def __enter__(self) -> Self:
        free_tool_ids = [
            tool_id for tool_id in TOOL_IDS if sys.monitoring.get_tool(tool_id) is None
        ]
        if not free_tool_ids:
            raise RuntimeError(f"a check needs one of the sys.monitoring tool ids {TOOL_IDS}")
        self._tool_id = free_tool_ids[0]
        self._install_callbacks()
        return self

    def __exit__(self, *exception_info: object) -> None:
        self._install_callbacks()  # the student's code may have freed the tool id
        sys.monitoring.set_events(self._tool_id, EVENTS.NO_EVENTS)
        for code in self._instrumented_code.values():
            sys.monitoring.set_local_events(self._tool_id, code, EVENTS.NO_EVENTS)
        for event in self._callbacks:
            sys.monitoring.register_callback(self._tool_id, event, None)
        sys.monitoring.free_tool_id(self._tool_id)

    def instrument(self, code: CodeType) -> None:
        """Count the steps of `code` and its nested code objects in every later call."""
        if id(code) in self._instrumented_code:
            return
        self._instrumented_code[id(code)] = code
        sys.monitoring.set_local_events(self._tool_id, code, self._local_events)
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                self.instrument(constant)

    def call(
        self, function: Callable[..., Any], arguments: Sequence[Any], limiter: StepLimiter
    ) -> Any:
        """Return `function(*arguments)`, or raise `StepLimitExceeded` if `limiter` stops it.

        An iterator runs the student's code as it is consumed, so it is converted to a list here.
        """
        original_streams = sys.stdout, sys.stderr
        sys.stdout = sys.stderr = limiter.output
        self._limiter = limiter
        try:
            result = function(*arguments)
            if isinstance(result, Iterator):
                limiter.returned_iterator = True
                result = list(islice(result, MAX_RESULT_SIZE + 1))
        finally:
            self._limiter = None
            sys.stdout, sys.stderr = original_streams
        if limiter.is_stopped:  # StepLimitExceeded ended another thread, and did not propagate.
            raise StepLimitExceeded
        return result

    def _install_callbacks(self) -> bool:
        """Claim the tool id and register the callbacks. Return whether nothing had to change."""
        was_installed = sys.monitoring.get_tool(self._tool_id) is not None
        if not was_installed:
            sys.monitoring.use_tool_id(self._tool_id, TOOL_NAME)
        for event, callback in self._callbacks.items():
            if sys.monitoring.register_callback(self._tool_id, event, callback) is not callback:
                was_installed = False
        if sys.monitoring.get_events(self._tool_id) != self._global_events:
            sys.monitoring.set_events(self._tool_id, self._global_events)
            was_installed = False
        return was_installed

    def _handle_line(self, code: CodeType, line_number: int) -> None:
        if limiter := self._limiter:
            limiter.count_step(sys._getframe(1))

    def _handle_jump(self, code: CodeType, source_offset: int, target_offset: int) -> object:
        """Count each iteration of a one-line loop, for which no LINE event fires."""
        frame = sys._getframe(1)
        if target_offset > source_offset or _get_line_number(code, target_offset) != frame.f_lineno:
            return sys.monitoring.DISABLE
        if limiter := self._limiter:
            limiter.count_step(frame)
        return None


def _get_line_number(code: CodeType, offset: int) -> int | None:
    return next((line for start, end, line in code.co_lines() if start <= offset < end), None)


def is_monitoring() -> bool:
    """Return whether a check or a repair search is running."""
    return any(sys.monitoring.get_tool(tool_id) == TOOL_NAME for tool_id in TOOL_IDS)
