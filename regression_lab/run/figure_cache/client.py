"""The worker's side of the figure cache: fetch the course's figures instead of rendering them."""

import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from matplotlib._pylab_helpers import Gcf  # private, so pyproject.toml bounds matplotlib's version

from helpers import plots
from labcheck import is_monitoring
from regression_lab.run.figure_cache.axes_pool import install_axes_pool
from regression_lab.run.figure_cache.calls import FIGURE_FUNCTIONS, encode_call, invoke_encoded_call
from regression_lab.run.figure_cache.style import StyleSnapshot
from regression_lab.run.outputs import CellOutput
from regression_lab.run.protocol import FigureProvider
from regression_lab.run.shell import NotebookShell


@dataclass(frozen=True)
class CachedFigure:
    """The cached `outputs` of `encoded_call`, which this worker has not executed."""

    encoded_call: str
    outputs: tuple[CellOutput, ...]


def install_figure_proxies(shell: NotebookShell, figure_provider: FigureProvider) -> None:
    """Replace each figure function with a proxy that tries `figure_provider` first."""
    FigureCacheClient(shell, figure_provider)


class FigureCacheClient:
    """Proxies the figure functions, and pyplot's registry of open figures.

    A cell can modify a figure after creating it, as in `plots.scatter(...); plt.title(...)`. Every
    such pyplot call reads `Gcf.figs`, so this object replaces that attribute as a descriptor, and
    creates the deferred figures when the attribute is read.
    """

    def __init__(self, shell: NotebookShell, figure_provider: FigureProvider) -> None:
        self._shell = shell
        self._figure_provider = figure_provider
        self._open_figures = Gcf.figs
        self._deferred_figures: list[CachedFigure] = []  # the figures to display after the cell
        for function_name, function in FIGURE_FUNCTIONS.items():
            setattr(sys.modules[function.__module__], function_name, self._create_proxy(function))
        install_axes_pool(lambda: self._default_style.is_current())
        Gcf.figs = self  # type: ignore[assignment]
        # This callback must precede the inline backend's callback, which reads `Gcf.figs`.
        shell.events.callbacks["post_execute"].insert(0, self._display_deferred_figures)
        # Take the snapshot last, because the snapshot must include the proxies.
        self._default_style = StyleSnapshot(shell)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        self._create_deferred_figures()
        return self._open_figures

    def _create_proxy(self, function: Callable[..., None]) -> Callable[..., None]:
        # A `plots` figure is displayed at the end of the cell, and a `sliders` figure immediately.
        uses_pyplot = function.__module__ == plots.__name__

        @wraps(function)
        def call_figure_function(*args: Any, **kwargs: Any) -> None:
            figure = self._fetch_figure(function.__name__, args, kwargs)
            if figure is None:
                function(*args, **kwargs)
            elif uses_pyplot:
                self._deferred_figures.append(figure)
            else:
                self._shell.output_buffer.add_outputs(figure.outputs)

        return call_figure_function

    def _fetch_figure(
        self, function_name: str, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> CachedFigure | None:
        """Return the cached figure of `function_name`, or None if this worker must render it."""
        if not self._can_use_cache():
            return None
        encoded_call = encode_call(function_name, args, kwargs)
        if encoded_call is None:
            return None
        outputs = self._figure_provider(encoded_call)
        return CachedFigure(encoded_call, outputs) if outputs else None

    def _can_use_cache(self) -> bool:
        return (
            threading.current_thread() is threading.main_thread()  # the pipe is not thread-safe
            and not is_monitoring()  # the monitor must see each call that an answer makes
            and self._shell.output_buffer.remaining_figure_count > len(self._deferred_figures)
            and not self._open_figures
            and self._default_style.is_current()
        )

    def _create_deferred_figures(self) -> None:
        """Execute each deferred call in the default style, which was current at the deferral."""
        figures, self._deferred_figures = self._deferred_figures, []
        for figure in figures:
            with self._default_style.restore_temporarily():
                invoke_encoded_call(figure.encoded_call)

    def _display_deferred_figures(self) -> None:
        if self._deferred_figures and not self._default_style.is_current():
            self._create_deferred_figures()  # some settings take effect when a figure is saved
        for figure in self._deferred_figures:
            self._shell.output_buffer.add_outputs(figure.outputs)
        self._deferred_figures.clear()
