"""The grader's side of the figure cache.

No cached image comes from a student's worker. Each image is rendered in a new worker that runs no
submitted code, so the image depends only on the encoded call, and not on the notebook.
"""

import hashlib
import threading
from dataclasses import dataclass, field
from functools import lru_cache

from regression_lab import limits
from regression_lab.run.errors import StartupError
from regression_lab.run.options import RunOptions
from regression_lab.run.outputs import CellOutput, OutputKind
from regression_lab.run.process import WorkerLostError, start_worker
from regression_lab.run.protocol import FigureProvider, RenderFigure

# An output of any other kind is a warning or an error, which must come from the notebook's worker.
CACHEABLE_KINDS = frozenset({OutputKind.PNG, OutputKind.DISPLAY})


@dataclass
class CacheEntry:
    lock: threading.Lock = field(default_factory=threading.Lock)  # held while the figure renders
    outputs: tuple[CellOutput, ...] | None = None  # None until rendered; () if not cacheable


_entry_lookup_lock = threading.Lock()  # prevents `lru_cache` from creating an entry twice


def create_figure_provider(
    options: RunOptions, cancellation_event: threading.Event
) -> FigureProvider:
    """Return a provider for one notebook, which answers up to `MAX_FIGURE_REQUESTS` queries."""
    query_count = 0

    def provide_figure(encoded_call: str) -> tuple[CellOutput, ...] | None:
        nonlocal query_count
        query_count += 1
        if query_count > limits.MAX_FIGURE_REQUESTS:
            return None
        return _get_figure_outputs(encoded_call, options, cancellation_event)

    return provide_figure


def _get_figure_outputs(
    encoded_call: str, options: RunOptions, cancellation_event: threading.Event
) -> tuple[CellOutput, ...] | None:
    """Return the outputs of `encoded_call`, or None if the call fails or emits a warning."""
    cache_key = hashlib.sha256(encoded_call.encode(errors="surrogatepass")).digest()
    with _entry_lookup_lock:
        entry = _get_cache_entry(cache_key)
    with entry.lock:
        if entry.outputs is None:
            try:
                entry.outputs = _render_figure(encoded_call, options, cancellation_event)
            except WorkerLostError, StartupError, OSError:
                return None  # the failure may be transient, so it is not cached
        return entry.outputs or None


@lru_cache(maxsize=limits.MAX_CACHED_FIGURES)
def _get_cache_entry(cache_key: bytes) -> CacheEntry:
    return CacheEntry()


def _render_figure(
    encoded_call: str, options: RunOptions, cancellation_event: threading.Event
) -> tuple[CellOutput, ...]:
    """Return the outputs of `encoded_call` in a new worker, or () if any is not cacheable."""
    with start_worker(options, cancellation_event) as worker:
        outputs = worker.send_request(RenderFigure(encoded_call), limits.FIGURE_TIMEOUT_SECONDS)
    return outputs if all(output.kind in CACHEABLE_KINDS for output in outputs) else ()
