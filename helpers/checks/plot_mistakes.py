"""The mistakes in a plot of data with a fitted line."""

import numpy as np

from helpers.inputs import Array
from labcheck import Mistake, PlotDescription


def find_plot_mistake(plot: PlotDescription, x: Array, y: Array, y_pred: Array) -> Mistake | None:
    """Return the first mistake in `plot`, which should show (x, y) and a line through `y_pred`."""
    marker_points = np.array(plot["dots"], dtype=float).reshape(-1, 2)
    drawn_lines = [
        np.array(vertices, dtype=float) for vertices in plot["lines"] if len(vertices) > 1
    ]
    if plot["elsewhere"] and len(marker_points) == 0:
        return Mistake("drew on a new figure", "You made a new figure. Draw on the `ax` given.")
    if not _contains_points(marker_points, x, y):
        if _contains_points(marker_points, y, x):
            return Mistake("x and y swapped", "Your points have y across and x up. Swap them.")
        advice = "The data (x, y) are not on the axes as separate points."
        return Mistake("no data points", advice, implies_other_data=True)
    if not any(_is_fitted_line(vertices, x, y_pred) for vertices in drawn_lines):
        if any(_contains_points(vertices, x, y) for vertices in drawn_lines):
            return Mistake("joined the dots", "Your line joins the data. Draw it through y_pred.")
        advice = "There is no line through the predictions (x, y_pred)."
        return Mistake("no fitted line", advice, implies_other_data=True)
    if not plot["labels"]:
        return Mistake("no axis labels", "The points and the line are right. Label both axes.")
    if not plot["title"]:
        return Mistake("no title", "The points, line and labels are right. Add a title.")
    if not plot["legend"]:
        advice = "Only the legend is missing. Draw with a `label=`, and call `ax.legend()` last."
        return Mistake("no legend", advice)
    return None


def _contains_points(drawn_points: Array, x: Array, y: Array) -> bool:
    """Return whether each point (x, y) is a row of `drawn_points`."""
    expected_points = np.column_stack([x, y])
    return all(np.isclose(point, drawn_points).all(axis=1).any() for point in expected_points)


def _is_fitted_line(vertices: Array, x: Array, y_pred: Array) -> bool:
    """Return whether `vertices` span a segment of the straight line through (x, y_pred)."""
    min_index, max_index = x.argmin(), x.argmax()
    slope = (y_pred[max_index] - y_pred[min_index]) / (x[max_index] - x[min_index])
    is_collinear = np.allclose(
        vertices[:, 1], y_pred[min_index] + slope * (vertices[:, 0] - x[min_index])
    )
    return bool(is_collinear and np.ptp(vertices[:, 0]) > 0)
