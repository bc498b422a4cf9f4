"""Measure elapsed time and peak memory."""

import threading
import time
import timeit
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from support.commands import get_command_output

MIN_ROUND_SECONDS = 0.03
MEMORY_POLL_INTERVAL_SECONDS = 0.1


def time_functions(*functions, round_count=7):
    """Return the minimum seconds per call of each of `functions` over `round_count` rounds.

    The functions are interleaved, so that background load affects each function equally.
    """
    timers = [timeit.Timer(function) for function in functions]
    # The first call may fill caches, so calibration uses two calls unless `round_count` is 1.
    calibration_count = min(round_count, 2)
    call_counts = [_calibrate_call_count(timer, calibration_count) for timer in timers]
    min_seconds = [float("inf")] * len(timers)
    for _ in range(round_count):
        for index, (timer, call_count) in enumerate(zip(timers, call_counts, strict=True)):
            min_seconds[index] = min(min_seconds[index], timer.timeit(call_count) / call_count)
    return min_seconds


def _calibrate_call_count(timer, calibration_count):
    """Return the number of calls of `timer` that take about `MIN_ROUND_SECONDS`."""
    seconds_per_call = min(timer.repeat(calibration_count, number=1))
    return max(1, int(MIN_ROUND_SECONDS / seconds_per_call))


def measure_peak_allocation(function):
    """Return the peak bytes that `tracemalloc` traces during one call of `function`."""
    tracemalloc.start()
    try:
        function()
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    return peak_bytes


def get_max_rss(processes):
    """Return the resident set size of the largest of `processes`, in bytes."""
    return max((process.memory_info().rss for process in processes), default=0)


def get_total_pss(processes):
    """Return the total proportional set size of `processes`, which counts a shared page once."""
    return sum(process.memory_full_info().pss for process in processes)


def time_command(*arguments, **subprocess_options):
    """Return the elapsed seconds of the command `arguments`, which must succeed."""
    start_time = time.perf_counter()
    get_command_output(*arguments, timeout=None, **subprocess_options)
    return time.perf_counter() - start_time


def profile_command(*arguments, get_memory_usage, **subprocess_options):
    """Return the elapsed seconds and the peak memory, in bytes, of the command `arguments`.

    `get_memory_usage` takes the list of descendant processes, and returns their usage in bytes.
    """
    finished_event = threading.Event()
    with ThreadPoolExecutor(max_workers=1) as executor:
        peak_future = executor.submit(_poll_peak_memory, get_memory_usage, finished_event)
        try:
            elapsed_seconds = time_command(*arguments, **subprocess_options)
        finally:
            finished_event.set()
    return elapsed_seconds, peak_future.result()


def _poll_peak_memory(get_memory_usage, finished_event):
    peak_bytes = 0
    while not finished_event.wait(MEMORY_POLL_INTERVAL_SECONDS):
        with suppress(psutil.Error):  # A process may exit between the listing and the query.
            descendant_processes = psutil.Process().children(recursive=True)
            peak_bytes = max(peak_bytes, get_memory_usage(descendant_processes))
    return peak_bytes
