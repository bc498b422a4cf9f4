"""The course's figures, in Okabe and Ito's colour-blind-safe palette with distinct line styles.

Each function that has no `ax` or `figure` parameter creates a new pyplot figure. The `draw_*` and
`set_*` functions modify existing axes, and are shared with sliders.py.
"""

from collections.abc import Mapping
from itertools import cycle, takewhile
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from helpers.formulas import Fit, fit_line, mse, predict, variance
from helpers.inputs import Array

type Labels = tuple[str, str]  # (x axis label, y axis label)

BLUE = "#0072b2"
VERMILION = "#d55e00"
PURPLE = "#cc79a7"
LIGHT_GREY = "#ebebeb"
GREY = "#999999"
DARK_GREY = "#222222"

COLOURS = (BLUE, VERMILION, PURPLE)
LINE_STYLES = ("-", "-.", ":")
MARKERS = ("o", "^", "s")
FIGURE_SIZE = (6.4, 4.0)  # (width, height) in inches

MAX_LARGE_MARKER_COUNT = 60  # a plot with more points uses smaller markers
MAX_ANNOTATED_PATH_LENGTH = 10
MAX_PATH_COORDINATE = 1e4  # `draw_path` truncates a diverging path at this magnitude
MSE_CONTOUR_LEVELS = (1, 3, 10, 30, 60)


# Complete figures


def blank_axes(labels: Labels = ("", ""), title: str = "") -> Axes:
    """Return empty axes with the axis `labels` and `title`, on a new pyplot figure."""
    return add_axes(plt.figure(figsize=FIGURE_SIZE), labels, title)


def scatter(
    x: ArrayLike,
    y: ArrayLike,
    labels: Labels,
    title: str,
    lines: Mapping[str, ArrayLike] | None = None,
) -> None:
    """Plot the points (x, y), and `lines`, which maps a legend label to a y value for each x.

    A line whose label starts with "true" is dashed.
    """
    ax = blank_axes(labels, title)
    draw_points(ax, x, y, label="data")
    if lines:
        _draw_labelled_lines(ax, x, lines)


def groups(x: Array, y: Array, group_names: ArrayLike, labels: Labels, title: str) -> None:
    """Plot the points and the fitted line of each group, and the line fitted to all the points.

    `group_names` holds the group of each point.
    """
    ax = blank_axes(labels, title)
    for group_name, colour, marker, line_style in zip(
        np.unique(group_names), cycle(COLOURS), cycle(MARKERS), cycle(LINE_STYLES)
    ):
        is_in_group = group_names == group_name
        group_x, group_y = x[is_in_group], y[is_in_group]
        draw_points(ax, group_x, group_y, color=colour, marker=marker, alpha=0.45, label=group_name)
        _draw_fit(ax, group_x, fit_line(group_x, group_y), color=colour, linestyle=line_style)
    _draw_fit(ax, x, fit_line(x, y), color=DARK_GREY, linestyle="--", label="all together")
    ax.legend()


def panels(
    samples: Mapping[str, tuple[ArrayLike, ArrayLike]],
    labels: Labels,
    before: Fit[float] | None = None,
    lines: bool = True,
) -> None:
    """Plot two or four `samples`, which maps a title to (x, y), in panels with shared axis limits.

    Each panel shows its sample's fitted line if `lines` is true, and the line `before` if given.
    """
    row_count = len(samples) // 2
    figure_height = 0.9 + 2.1 * row_count
    figure, axes_grid = plt.subplots(
        row_count, 2, figsize=(FIGURE_SIZE[0], figure_height), sharex=True, sharey=True
    )
    figure.subplots_adjust(
        left=0.11,
        bottom=0.55 / figure_height,
        right=0.98,
        top=1 - 0.35 / figure_height,
        wspace=0.08,
        hspace=0.25,
    )
    for ax, (title, (x, y)) in zip(axes_grid.flat, samples.items(), strict=True):
        _apply_style(ax, labels, title)
        draw_points(ax, x, y)
        if lines:
            _draw_fit(ax, x, fit_line(x, y), color=VERMILION, label="after")
        if before:
            _draw_fit(ax, x, before, color=DARK_GREY, linestyle="--", label="before")
            ax.legend(loc="upper left")
        ax.locator_params(nbins=4)
        ax.label_outer()


def curves(
    x: ArrayLike, y_by_label: Mapping[str, ArrayLike], labels: Labels, title: str, log: bool = False
) -> None:
    """Plot each curve of `y_by_label` against `x`, on a logarithmic y axis if `log` is true."""
    ax = blank_axes(labels, title)
    for (label, y), colour, line_style in zip(
        y_by_label.items(), cycle(COLOURS), cycle(LINE_STYLES)
    ):
        ax.plot(x, y, color=colour, linestyle=line_style, linewidth=2, label=label)
    if log:
        ax.set_yscale("log")
        ax.yaxis.set_major_formatter("{x:,.10g}")
        ax.minorticks_off()
    ax.legend()


def histogram(
    slopes_by_label: Mapping[str, ArrayLike],
    title: str,
    reference_slope: float,
    observed: bool = False,
    unit: str = "",
) -> None:
    """Plot a histogram of each array of `slopes_by_label`, and a line at `reference_slope`.

    `reference_slope` is labelled as the observed slope if `observed` is true, and otherwise as the
    true slope. `observed` also marks `-reference_slope`, as in a two-sided test. `unit` is appended
    to the x axis label.
    """
    ax = blank_axes((f"Fitted slope {unit}".strip(), "Number of fits"), title)
    all_slopes = np.concatenate(list(slopes_by_label.values()))
    bin_edges = np.histogram_bin_edges(all_slopes, bins=40)
    for (label, slopes), colour, line_style in zip(
        slopes_by_label.items(), cycle(COLOURS), cycle(LINE_STYLES)
    ):
        draw_histogram(ax, slopes, bin_edges, colour, linestyle=line_style, label=label)

    reference_label = "observed" if observed else "true slope"
    ax.axvline(reference_slope, color=DARK_GREY, linestyle="--", label=reference_label)
    if observed:
        ax.axvline(
            -reference_slope, ymax=0.74, color=DARK_GREY, linestyle=":", label="as steep, downhill"
        )
        x_limit = 1.15 * max(abs(reference_slope), abs(bin_edges).max())
        ax.set_xlim(-x_limit, x_limit)
    _, y_max = ax.get_ylim()
    ax.set_ylim(0, 1.2 * y_max)  # reserve a top margin for the legend
    ax.legend(loc="upper left")


def crowd(x: Array, y: Array, labels: Labels, title: str, lines: Mapping[str, ArrayLike]) -> None:
    """Plot each distinct point (x, y) with an area proportional to its frequency.

    `lines` maps a legend label to a y value for each distinct x, in ascending order of x.
    """
    ax = blank_axes(labels, title)
    (point_x, point_y), frequencies = np.unique([x, y], axis=1, return_counts=True)
    draw_points(ax, point_x, point_y, s=5 * frequencies, alpha=0.6)
    if lines:
        _draw_labelled_lines(ax, np.unique(x), lines)


def residuals(x: Array, y: Array, labels: Labels, title: str) -> None:
    """Plot the points (x, y) with their fitted line, beside a plot of that line's residuals."""
    figure, (data_ax, residual_ax) = plt.subplots(1, 2, figsize=(1.3 * FIGURE_SIZE[0], 3.4))
    figure.subplots_adjust(left=0.1, bottom=0.16, right=0.98, top=0.89, wspace=0.34)
    fit = fit_line(x, y)
    y_pred = fit.intercept + fit.slope * np.asarray(x)

    _apply_style(data_ax, labels, title)
    draw_points(data_ax, x, y)
    _draw_line(data_ax, x, y_pred, color=VERMILION)

    x_label, y_label = labels
    _, separator, unit = y_label.partition(" (")  # "Price (dollars)" gives "Residual (dollars)"
    _apply_style(residual_ax, (x_label, f"Residual{separator}{unit}"), "What the line misses")
    draw_points(residual_ax, x, y - y_pred)
    residual_ax.axhline(0, color=VERMILION, linewidth=2)

    for ax in (data_ax, residual_ax):
        ax.locator_params(nbins=5)


def intervals(slopes: Array, standard_errors: Array, true_slope: float) -> None:
    """Plot the intervals `slopes ± 2 * standard_errors`, marked by coverage of `true_slope`."""
    ax = blank_axes(("Experiment", "Slope"), "Each experiment gives its own interval")
    experiment_numbers = np.arange(1, len(slopes) + 1)
    margins = 2 * standard_errors
    lower_bounds, upper_bounds = slopes - margins, slopes + margins
    covers_true_slope = abs(slopes - true_slope) <= margins
    covering_marker_size = 36 if len(slopes) <= MAX_LARGE_MARKER_COUNT else 14
    for mask, colour, marker, marker_size, label in [
        (covers_true_slope, BLUE, "o", covering_marker_size, "holds"),
        (~covers_true_slope, VERMILION, "X", 36, "misses"),
    ]:
        ax.vlines(experiment_numbers[mask], lower_bounds[mask], upper_bounds[mask], color=colour)
        ax.scatter(
            experiment_numbers[mask],
            slopes[mask],
            marker_size,
            color=colour,
            marker=marker,
            label=label,
        )
    ax.axhline(true_slope, color=DARK_GREY, linestyle="--", label="true slope")
    ax.margins(y=0.2)
    ax.legend(loc="upper center", ncols=3)


def squares(x: Array, y: Array, intercept: float, slope: float, labels: Labels) -> None:
    """Plot the points (x, y), the line `intercept + slope * x` and a square on each residual."""
    ax = blank_axes(labels)
    set_equal_scale_limits(ax, x, y)
    draw_squares(ax, x, y, intercept, slope)


def bowl(x: Array, y: Array, labels: Labels, title: str, path: ArrayLike | None = None) -> None:
    """Plot contours of the MSE by intercept and slope, and a `path` of (intercept, slope) pairs."""
    ax = blank_axes(labels, title)
    draw_mse_contours(ax, x, y)
    if path is not None:
        draw_path(ax, path)
    ax.legend(loc="upper right")


# Axes and their style


def add_axes(figure: Figure, labels: Labels = ("", ""), title: str = "") -> Axes:
    """Add axes in the course's style to `figure`, with `labels` and `title`; return the axes."""
    # Fixed margins and label positions render faster than an automatic layout.
    ax = figure.add_axes((0.125, 0.135, 0.845, 0.775))
    ax.xaxis.set_label_coords(0.5, -0.085)
    _apply_style(ax, labels, title)
    return ax


def set_title(ax: Axes, title: str) -> None:
    """Set the `title` of `ax` as literal text, so that "$" does not start mathtext."""
    ax.set_title(title, y=1, parse_math=False)  # an explicit y skips automatic title positioning


def set_labels_and_title(ax: Axes, labels: Labels, title: str) -> None:
    """Set `labels` and `title` on `ax` as literal text, so that "$" does not start mathtext."""
    ax.set_xlabel(labels[0], parse_math=False)
    ax.set_ylabel(labels[1], parse_math=False)
    set_title(ax, title)


def set_equal_scale_limits(ax: Axes, x: Array, y: Array) -> None:
    """Centre the limits of `ax` on the points (x, y), with the same scale on both axes."""
    y_span = 1.15 * np.ptp(y)
    x_span = y_span * ax.bbox.width / ax.bbox.height
    x_min = (x.min() + x.max() - x_span) / 2
    y_min = (y.min() + y.max() - y_span) / 2
    ax.set(xlim=(x_min, x_min + x_span), ylim=(y_min, y_min + y_span))


def _apply_style(ax: Axes, labels: Labels, title: str) -> None:
    set_labels_and_title(ax, labels, title)
    ax.set_prop_cycle(color=COLOURS)
    ax.spines[["top", "right"]].set_visible(False)
    ax.locator_params(nbins=7, steps=[1, 2, 5, 10])
    ax.tick_params(bottom=False, left=False, pad=1)  # grid lines replace the tick marks
    ax.grid(color=LIGHT_GREY)
    ax.set_axisbelow(True)


# Drawing on existing axes


def draw_points(ax: Axes, x: ArrayLike, y: ArrayLike, **style: Any) -> None:
    """Draw a marker at each (x, y). `style` overrides the default keywords for `ax.scatter`."""
    marker_size = 30 if np.size(x) <= MAX_LARGE_MARKER_COUNT else 14
    default_style: dict[str, Any] = {"color": BLUE, "s": marker_size, "linewidths": 0, "zorder": 2}
    ax.scatter(x, y, **(default_style | style))


def draw_histogram(
    ax: Axes, values: ArrayLike, bin_edges: Array, colour: str, **style: Any
) -> None:
    """Draw a histogram of `values` with `bin_edges` on `ax`. `style` applies to the outline."""
    bin_counts, _ = np.histogram(np.asarray(values), bin_edges)
    outline_x = np.repeat(bin_edges, 2)
    outline_y = np.concatenate([[0], np.repeat(bin_counts, 2), [0]])
    ax.fill_between(outline_x, outline_y, color=colour, alpha=0.2, linewidth=0)
    ax.plot(outline_x, outline_y, color=colour, **style)


def draw_squares(ax: Axes, x: Array, y: Array, intercept: float, slope: float) -> None:
    """Draw the points (x, y) and the line `intercept + slope * x` on `ax`.

    Each residual is drawn as the side of a square, and the title shows the MSE.
    """
    y_pred = intercept + slope * x
    opposite_x = x - (y - y_pred)  # each square extends away from a line with a positive slope
    corners = np.array([[x, y], [x, y_pred], [opposite_x, y_pred], [opposite_x, y]])
    polygons = list(corners.transpose(2, 0, 1))  # shape: (point, corner, coordinate)
    # The two hexadecimal digits appended to VERMILION are the alpha channel.
    ax.add_collection(
        PolyCollection(polygons, facecolor=VERMILION + "18", edgecolor=VERMILION + "80")
    )
    ax.axline((0, intercept), slope=slope, color=VERMILION, linewidth=2)
    draw_points(ax, x, y, s=60, edgecolors="white", linewidths=1, zorder=3)
    set_title(ax, f"b₀ = {intercept:.2f}, b₁ = {slope:.2f}: MSE = {mse(y, y_pred):.3f}")


def draw_mse_contours(ax: Axes, x: Array, y: Array) -> None:
    """Draw contours of the MSE on (x, y) by intercept and slope, centred on the fitted line."""
    fit = fit_line(x, y)
    max_slope_offset = 1.75 * abs(fit.slope)
    # Use the same scale on both axes, so that circular contours are not distorted.
    max_intercept_offset = max_slope_offset * ax.bbox.width / ax.bbox.height
    intercept_offsets, slope_offsets = np.meshgrid(
        np.linspace(-max_intercept_offset, max_intercept_offset, 90),
        np.linspace(-max_slope_offset, max_slope_offset, 90),
    )
    # MSE = minimum MSE + (prediction offset at the mean of x)² + (slope offset)² * variance(x).
    offsets_at_mean = intercept_offsets + slope_offsets * x.mean()
    mse_values = fit.mse + offsets_at_mean**2 + slope_offsets**2 * variance(x)

    intercepts, slopes = fit.intercept + intercept_offsets, fit.slope + slope_offsets
    contours = ax.contour(intercepts, slopes, mse_values, MSE_CONTOUR_LEVELS, colors=GREY)
    ax.clabel(contours, fmt="%g", colors=DARK_GREY, fontsize=9)
    ax.scatter(
        fit.intercept, fit.slope, s=170, marker="*", color=DARK_GREY, zorder=4, label="best line"
    )
    ax.autoscale(False)


def draw_path(ax: Axes, path: ArrayLike) -> None:
    """Draw `path`, a sequence of (intercept, slope) pairs, on `ax`.

    The steps are numbered if `path` has at most `MAX_ANNOTATED_PATH_LENGTH` points. A diverging
    path is truncated before the first point that reaches `MAX_PATH_COORDINATE`.
    """
    all_points = np.asarray(path)
    drawn_points = np.array(list(takewhile(_is_within_path_limit, all_points)))
    ax.plot(*drawn_points.T, color=VERMILION, marker=".", linewidth=1, label="path")
    if len(all_points) > MAX_ANNOTATED_PATH_LENGTH:
        return
    leader_line_style = {"arrowstyle": "-", "color": GREY, "linewidth": 0.6}
    for step_index, point in enumerate(drawn_points):
        # Stagger the step labels, so that the labels of nearby points do not overlap.
        label_offset = 22 + 38 * (step_index // 2), -3
        ax.annotate(
            f"step {step_index}",
            point,
            label_offset,
            textcoords="offset points",
            arrowprops=leader_line_style,
        )


def _is_within_path_limit(point: Array) -> bool:
    return bool(abs(point).max() < MAX_PATH_COORDINATE)


def _draw_labelled_lines(ax: Axes, x: ArrayLike, y_by_label: Mapping[str, ArrayLike]) -> None:
    """Draw the lines `y_by_label` and a legend. A label starting with "true" gives dark dashes."""
    style_cycle = cycle(zip((VERMILION, PURPLE, BLUE), LINE_STYLES, strict=True))
    for label, y in y_by_label.items():
        colour, line_style = (DARK_GREY, "--") if label.startswith("true") else next(style_cycle)
        _draw_line(ax, x, y, color=colour, linestyle=line_style, label=label)
    ax.legend()


def _draw_fit(ax: Axes, x: ArrayLike, fit: Fit[float], **style: Any) -> None:
    """Draw the line `fit` over the range of `x`."""
    _draw_line(ax, x, predict(x, slope=fit.slope, intercept=fit.intercept), **style)


def _draw_line(ax: Axes, x: ArrayLike, y: ArrayLike, **style: Any) -> None:
    """Draw a line through the points (x, y), in ascending order of x."""
    x, y = np.asarray(x), np.asarray(y)
    sort_indices = np.argsort(x)
    ax.plot(x[sort_indices], y[sort_indices], linewidth=2, **style)
