"""Run an answer that draws a plot, and return a `PlotDescription`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from labcheck.models import PlotDescription
from labcheck.reference import ignore_call

MAX_POINT_COUNT = 5000
MAX_LINE_COUNT = 50
EMPTY_MARKERS = ("None", "none", "", " ")


def capture_plot(
    draw_plot: Callable[[Any], object], create_axes: Callable[[], Any]
) -> PlotDescription:
    """Call `draw_plot` on undisplayed axes from `create_axes`, and describe the plot."""
    import matplotlib.pyplot as plt  # Imported here: pyplot loads slowly, and is rarely needed.
    from matplotlib.figure import Figure

    existing_figure_numbers = set(plt.get_fignums())
    # `savefig` is disabled so that the test plot cannot overwrite the student's image file.
    original_functions = plt.show, Figure.savefig
    plt.show = Figure.savefig = ignore_call  # type: ignore[method-assign]
    try:
        ax = create_axes()
        draw_plot(ax)
        opened_another_figure = len(plt.get_fignums()) > len(existing_figure_numbers) + 1
    finally:
        plt.show, Figure.savefig = original_functions  # type: ignore[method-assign]
        for figure_number in set(plt.get_fignums()) - existing_figure_numbers:
            plt.close(figure_number)
    return _describe_axes(ax, opened_another_figure)


def _describe_axes(ax: Any, opened_another_figure: bool) -> PlotDescription:
    marker_coordinates = [
        np.asarray(collection.get_offsets())
        for collection in ax.collections
        if collection.get_visible()
    ]
    line_vertices = []
    for line in ax.lines:
        if not line.get_visible():
            continue
        vertices = (line.get_transform() - ax.transData).transform(line.get_xydata())
        if line.get_linestyle() != "None":
            line_vertices.append(vertices)
        if line.get_marker() not in EMPTY_MARKERS:
            marker_coordinates.append(vertices)
    legends = [ax.get_legend(), *ax.figure.legends]
    titles = [ax.figure.get_suptitle(), *map(ax.get_title, ["center", "left", "right"])]
    return PlotDescription(
        elsewhere=opened_another_figure,
        dots=np.vstack([np.empty((0, 2)), *marker_coordinates])[:MAX_POINT_COUNT].tolist(),
        lines=[vertices[:MAX_POINT_COUNT].tolist() for vertices in line_vertices[:MAX_LINE_COUNT]],
        labels=_has_text(ax.get_xlabel()) and _has_text(ax.get_ylabel()),
        title=any(map(_has_text, titles)),
        legend=any(legend and legend.get_texts() for legend in legends),
    )


def _has_text(label: str) -> bool:
    """Return whether `label` is more than spaces or the placeholder "..."."""
    return bool(label.strip(". "))
