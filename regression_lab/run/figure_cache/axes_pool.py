"""Empty axes that the fork server builds, for each worker to inherit.

A student's plot cannot be cached, and building axes and ticks is much of the rendering time.
The pool saves 15% of the CPU time of grading a notebook of lab 01.
"""

from collections.abc import Callable
from functools import wraps

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from helpers import plots

POOL_SIZE = 2  # one figure for the notebook's plot, and one for the plotting exercise's check
TICK_COUNT = 9  # the ticks to build per axis; matplotlib creates more ticks on demand

_pool: list[tuple[Figure, Axes]] = []


def fill_axes_pool() -> None:
    """Build `POOL_SIZE` figures with empty axes, in the current style."""
    for _ in range(POOL_SIZE):
        figure = Figure(figsize=plots.FIGURE_SIZE)
        ax = plots.add_axes(figure)
        ax.xaxis.get_major_ticks(TICK_COUNT)
        ax.yaxis.get_major_ticks(TICK_COUNT)
        _pool.append((figure, ax))


def install_axes_pool(has_default_style: Callable[[], bool]) -> None:
    """Make `plots.blank_axes` return axes from the pool whenever `has_default_style()` is true."""
    create_axes = plots.blank_axes

    @wraps(create_axes)
    def get_pooled_axes(labels: plots.Labels = ("", ""), title: str = "") -> Axes:
        if not _pool or not has_default_style():
            return create_axes(labels, title)
        figure, ax = _pool.pop()
        # Make `figure` pyplot's current figure. `plt.figure(figure)` requires matplotlib 3.11.
        plt.figure(FigureClass=lambda *args, **kwargs: figure)  # type: ignore[arg-type]
        plots.set_labels_and_title(ax, labels, title)
        return ax

    plots.blank_axes = get_pooled_axes
