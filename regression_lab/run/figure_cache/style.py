"""The global state, apart from the arguments, that determines how a figure is rendered."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import matplotlib
import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from matplotlib_inline.config import InlineBackend

from helpers import plots, sliders

STYLE_NAMESPACES: tuple[dict[Any, Any], ...] = (matplotlib.rcParams, vars(plots), vars(sliders))


class StyleSnapshot:
    """A copy of the style and of the shell's display settings at the time of construction."""

    def __init__(self, shell: InteractiveShell) -> None:
        self._shell = shell
        rc_params, *module_globals = _copy_namespaces()
        # A notebook can modify the lists in rcParams in place.
        self._namespaces = [deepcopy(rc_params), *module_globals]
        self._display_settings = self._get_display_settings()

    def is_current(self) -> bool:
        """Return whether the style and the display settings still equal this snapshot."""
        try:
            return (
                _copy_namespaces() == self._namespaces
                and self._get_display_settings() == self._display_settings
            )
        except ValueError:  # a value has been replaced by an array, whose truth value is ambiguous
            return False

    @contextmanager
    def restore_temporarily(self) -> Iterator[None]:
        """Apply this snapshot's style inside the context."""
        current_namespaces = _copy_namespaces()
        try:
            _update_namespaces(self._namespaces)
            yield
        finally:
            _update_namespaces(current_namespaces)

    def _get_display_settings(self) -> list[Any]:
        assert self._shell.display_formatter
        png_printers = self._shell.display_formatter.formatters["image/png"].type_printers
        closes_figures = InlineBackend.instance().close_figures
        return [self._shell.display_pub, dict(png_printers), closes_figures, np.geterr()]


def _copy_namespaces() -> list[dict[str, Any]]:
    return [dict(namespace) for namespace in STYLE_NAMESPACES]


def _update_namespaces(namespace_copies: Sequence[dict[str, Any]]) -> None:
    for namespace, values in zip(STYLE_NAMESPACES, namespace_copies, strict=True):
        namespace.update(values)
