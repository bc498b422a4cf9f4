"""Interactive figures. Each figure updates one image widget in place, to prevent flicker."""

import base64
import io
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import ipywidgets as widgets
import numpy as np
from IPython.display import display, publish_display_data
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image

from helpers import plots
from helpers.formulas import fit_line, fit_lines, mse
from helpers.inputs import Array
from helpers.plots import DARK_GREY, VERMILION, Labels

# A saved notebook has no widget state, so a static image and a note follow each widget.
# STATIC_IMAGE_CSS hides the image and the note while the widget is rendered. When the widget is not
# rendered, the CSS hides JupyterLab's "model not found" error.
STATIC_IMAGE_NOTE = "This is a still picture. Run this cell to get its sliders."
STATIC_IMAGE_CSS = """<style>
.jp-OutputArea-child:has(.lab-sliders) ~ .jp-OutputArea-child { display: none }
.jp-OutputArea:has(.lab-still) .jp-OutputArea-output.jupyter-widgets:not(:has(*)) { display: none }
</style>"""

DESCENT_STEP_COUNT = 100
MAX_INTERVAL_POINT_COUNT = 300
MAX_INTERVAL_X = 2  # the x axis of `two_intervals` spans 0 to MAX_INTERVAL_X


class SliderFunction:
    """A callback `evaluate` from a slider value to the student's result, with an `initial_value`.

    The grader cannot use a function as a cache key. The cache key of a `SliderFunction` is
    `evaluate(initial_value)`, which determines the static image.
    """

    def __init__(self, evaluate: Callable[[float], Any], initial_value: float) -> None:
        # After a cache miss in the grader, the student's code must not be called a second time.
        self.evaluate = lru_cache(maxsize=1)(evaluate)
        self.initial_value = initial_value


class SliderFigure(widgets.VBox):  # type: ignore[misc]
    """A widget with `sliders` above an image of `ax`.

    The artists already on `ax` are static. `draw_callback` receives the value of each slider, and
    adds the dynamic artists and the title.
    """

    def __init__(
        self, ax: Axes, draw_callback: Callable[..., None], *sliders: widgets.FloatSlider
    ) -> None:
        self.sliders = sliders
        self.image = widgets.Image(layout={"max_width": "100%", "align_self": "flex-start"})
        self._ax = ax
        self._draw_callback = draw_callback
        self._static_artists = {*ax.lines, *ax.collections}

        # Blitting: render the axes, the ticks and the static artists once, and reuse the pixels.
        ax.autoscale(False)
        self._canvas = FigureCanvasAgg(ax.figure.figure)
        self._canvas.draw()
        self._background_pixels = self._canvas.copy_from_bbox(ax.figure.bbox)

        super().__init__([*sliders, self.image])
        self.add_class("lab-sliders")
        for slider in sliders:
            slider.observe(self.redraw, "value")
        self.redraw()

    def redraw(self, change: Any = None) -> None:
        """Update `image` for the current slider values. The traitlets event `change` is unused."""
        for artist in self.get_dynamic_artists():
            artist.remove()
        self._draw_callback(*(slider.value for slider in self.sliders))

        self._canvas.restore_region(self._background_pixels)
        for artist in sorted(self.get_dynamic_artists(), key=lambda artist: artist.zorder):
            self._ax.draw_artist(artist)
        self._ax.draw_artist(self._ax.title)
        self.image.value = self._encode_png()

    def get_dynamic_artists(self) -> list[Any]:
        """Return the collections and lines that the last call of `draw_callback` added."""
        artists = [*self._ax.collections, *self._ax.lines]
        return [artist for artist in artists if artist not in self._static_artists]

    def _encode_png(self) -> bytes:
        png_buffer = io.BytesIO()
        pixels = np.asarray(self._canvas.buffer_rgba())
        Image.fromarray(pixels).save(png_buffer, "png")
        return png_buffer.getvalue()

    def __repr__(self) -> str:
        return "[sliders]"


def fit_by_eye(x: Array, y: Array, labels: Labels) -> None:
    """Show the squared residuals of the points (x, y), with sliders for intercept and slope."""
    ax = _create_axes(labels)
    plots.set_equal_scale_limits(ax, x, y)

    def draw_line(intercept: float, slope: float) -> None:
        plots.draw_squares(ax, x, y, intercept, slope)

    intercept_slider = _create_slider("intercept b₀", 3, minimum=-2, maximum=8, step=0.05)
    slope_slider = _create_slider("slope b₁", 0.5, minimum=-0.5, maximum=2, step=0.01)
    _display_figure(SliderFigure(ax, draw_line, intercept_slider, slope_slider))


def move_a_point(x: Array, y: Array) -> None:
    """Show the fit to (x, y) with and without an extra point, whose coordinates two sliders set."""
    ax = _create_axes(("x", "y"))
    original_fit = fit_line(x, y)
    plots.draw_points(ax, x, y)
    ax.axline(
        (0, original_fit.intercept), slope=original_fit.slope, color=DARK_GREY, linestyle="--"
    )
    ax.set(xlim=(-1, 31), ylim=(-1, 21))

    def draw_new_fit(new_x: float, new_y: float) -> None:
        new_fit = fit_line([*x, new_x], [*y, new_y])
        plots.draw_points(ax, new_x, new_y, color=VERMILION, marker="D", s=70)
        ax.axline((0, new_fit.intercept), slope=new_fit.slope, color=VERMILION, linewidth=2)
        plots.set_title(
            ax, f"Slope: {original_fit.slope:.2f} without the point, {new_fit.slope:.2f} with it"
        )

    x_slider = _create_slider("its x", 9, minimum=0, maximum=30, step=0.5)
    y_slider = _create_slider("its y", 15, minimum=0, maximum=20, step=0.5)
    _display_figure(SliderFigure(ax, draw_new_fit, x_slider, y_slider))


def repeat_the_experiment(true_slope: float, true_intercept: float) -> None:
    """Show a histogram of 1,000 fitted slopes, with sliders for the point count and the noise σ.

    Each slope is fitted to a sample of `true_slope * x + true_intercept + noise`.
    """
    experiment_count, max_point_count = 1000, 200
    noise = np.random.RandomState(0).normal(0, 1, (experiment_count, max_point_count))
    bin_edges = np.linspace(true_slope - 1, true_slope + 1, 81)
    ax = _create_axes(("Fitted slope", "Number of fits"))
    ax.axvline(true_slope, color=DARK_GREY, linestyle="--")
    ax.set(xlim=(true_slope - 1, true_slope + 1), ylim=(0, 420))

    def draw_slopes(point_count: float, sigma: float) -> None:
        x = np.linspace(0, 10, round(point_count))
        slopes = fit_lines(x, true_slope * x + true_intercept + sigma * noise[:, : len(x)]).slope
        plots.draw_histogram(ax, slopes, bin_edges, plots.BLUE)
        plots.set_title(ax, f"n = {point_count:g}, σ = {sigma:g}: the spread is {slopes.std():.3f}")

    point_count_slider = _create_slider(
        "points n", 50, minimum=10, maximum=max_point_count, step=10
    )
    sigma_slider = _create_slider("noise σ", 2, minimum=1, maximum=4, step=0.5)
    _display_figure(SliderFigure(ax, draw_slopes, point_count_slider, sigma_slider))


def learning_rate(x: Array, y: Array, descend: Callable[..., Any], labels: Labels) -> None:
    """Show the path `descend(x, y, rate, 100)` on the MSE contours, with a slider for `rate`."""
    path_by_rate = SliderFunction(
        lambda rate: descend(x, y, rate, DESCENT_STEP_COUNT), initial_value=0.01
    )
    show_descent_paths(x, y, path_by_rate, labels)


def show_descent_paths(x: Array, y: Array, path_by_rate: SliderFunction, labels: Labels) -> None:
    """Show the descent path `path_by_rate` on the MSE contours of (x, y), with a rate slider.

    Unlike `learning_rate`, this function takes only arguments that the grader can cache.
    """
    ax = _create_axes(labels)
    plots.draw_mse_contours(ax, x, y)

    def draw_descent(rate: float) -> None:
        path = path_by_rate.evaluate(rate)
        intercept, slope = path[-1]
        plots.draw_path(ax, path)
        final_mse = mse(y, intercept + slope * x)
        plots.set_title(
            ax, f"Rate {rate:.3f}: MSE after {DESCENT_STEP_COUNT} steps = {final_mse:.4g}"
        )

    rate_slider = _create_slider(
        "rate", path_by_rate.initial_value, minimum=0.001, maximum=0.04, step=0.001
    )
    _display_figure(SliderFigure(ax, draw_descent, rate_slider))


def choose_r() -> None:
    """Show a scatter plot of 100 points, with a slider for their correlation r."""
    ax = _create_axes(("x", "y"))
    ax.set(xlim=(-3.5, 3.5), ylim=(-3.5, 3.5))
    x, noise = np.random.RandomState(4).normal(0, 1, (2, 100))
    x, noise = x - x.mean(), noise - noise.mean()
    # Make the noise uncorrelated with x, so that the sample correlation equals the slider's value.
    noise -= fit_line(x, noise).slope * x

    def draw_sample(correlation: float) -> None:
        y = correlation * x / x.std() + (1 - correlation**2) ** 0.5 * noise / noise.std()
        plots.draw_points(ax, x / x.std(), y)
        plots.set_title(ax, f"r = {correlation:z.2f}")

    correlation_slider = _create_slider("r", 0.5, minimum=-1, maximum=1, step=0.05)
    _display_figure(SliderFigure(ax, draw_sample, correlation_slider))


def two_intervals(
    true_slope: float,
    true_intercept: float,
    sigma: float,
    labels: Labels,
    *interval_functions: Callable[..., Any],
) -> None:
    """Show two 95% interval bands for simulated points, with a slider for the point count.

    The points follow `true_slope * x + true_intercept + noise`, where the noise has standard
    deviation `sigma`. `interval_functions` compute the confidence interval and the prediction
    interval, in that order. Each function maps `(x, y, x_new, t_critical)` to `(lower, upper)`.
    """
    rng = np.random.RandomState(1)
    # The first two x values are fixed, so that even a small sample spans the axis.
    x = np.append([0.1, 1.9], rng.uniform(0, MAX_INTERVAL_X, MAX_INTERVAL_POINT_COUNT - 2))
    y = true_slope * x + true_intercept + rng.normal(0, sigma, MAX_INTERVAL_POINT_COUNT)
    x_grid = np.linspace(0, MAX_INTERVAL_X, 15)

    def compute_bands(point_count: float) -> list[Any]:
        n = round(point_count)
        t_critical = _approximate_t_critical_value(degrees_of_freedom=n - 2)
        bands = []
        for compute_interval in interval_functions:
            bands.append([compute_interval(x[:n], y[:n], x_new, t_critical) for x_new in x_grid])
        return bands

    bands_by_point_count = SliderFunction(compute_bands, initial_value=24)
    show_interval_bands(
        x, y, x_grid, bands_by_point_count, labels, (true_slope, true_intercept, sigma)
    )


def show_interval_bands(
    x: Array,
    y: Array,
    x_grid: Array,
    bands_by_point_count: SliderFunction,
    labels: Labels,
    true_model: tuple[float, float, float],
) -> None:
    """Show the points (x, y) and `bands_by_point_count` over `x_grid`, with a point count slider.

    `true_model` is the slope, the intercept and the standard deviation of the noise. Unlike
    `two_intervals`, this function takes only arguments that the grader can cache.
    """
    slope, intercept, sigma = true_model
    y_start, y_end = intercept, intercept + slope * MAX_INTERVAL_X
    band_styles: list[dict[str, Any]] = [
        {"color": VERMILION, "linestyle": "-", "label": "for the line"},
        {"color": DARK_GREY, "linestyle": "--", "label": "for a new point"},
    ]
    ax = _create_axes(labels)
    (true_line,) = ax.plot(
        [0, MAX_INTERVAL_X], [y_start, y_end], color=DARK_GREY, linestyle=":", label="true line"
    )
    band_handles = [Line2D([], [], **style) for style in band_styles]
    ax.legend(handles=[*band_handles, true_line], loc="upper left")
    ax.set(xlim=(0, MAX_INTERVAL_X), ylim=(y_start - 4 * sigma, y_end + 4 * sigma))

    def draw_bands(point_count: float) -> None:
        n = round(point_count)
        plots.draw_points(ax, x[:n], y[:n], alpha=0.6)
        for band, style in zip(
            bands_by_point_count.evaluate(point_count), band_styles, strict=True
        ):
            ax.plot(x_grid, band, **style)
        plots.set_title(ax, f"Two 95% intervals, from {n} simulated points")

    point_count_slider = _create_slider(
        "points n", bands_by_point_count.initial_value, minimum=10, maximum=len(x), step=2
    )
    _display_figure(SliderFigure(ax, draw_bands, point_count_slider))


def straighten(x: Array, y: Array, labels: Labels) -> None:
    """Show `y` against `(x / max(x)) ** k` and the fitted line, with a slider for the power k."""
    x_label, y_label = labels
    ax = _create_axes((f"{x_label} to the power k, as a share of the largest", y_label))
    ax.set(xlim=(-0.03, 1.03), ylim=(-0.1 * y.max(), 1.1 * y.max()))

    def draw_transformed_fit(exponent: float) -> None:
        transformed_x = (x / x.max()) ** exponent
        fit = fit_line(transformed_x, y)
        ax.axline((0, fit.intercept), slope=fit.slope, color=VERMILION, linewidth=2)
        plots.draw_points(ax, transformed_x, y, zorder=3)
        plots.set_title(ax, f"k = {exponent:.2f}: a typical miss is {fit.mse**0.5:,.0f}")

    power_slider = _create_slider("power k", 1, minimum=0.5, maximum=3, step=0.05)
    _display_figure(SliderFigure(ax, draw_transformed_fit, power_slider))


def _approximate_t_critical_value(degrees_of_freedom: int) -> float:
    """Return the 97.5th percentile of Student's t, to 0.01 for `degrees_of_freedom` >= 8."""
    return 1.96 + 2.37 / degrees_of_freedom + 3.1 / degrees_of_freedom**2


def _display_figure(slider_figure: SliderFigure) -> None:
    """Display `slider_figure`, followed by a static image and `STATIC_IMAGE_NOTE`."""
    display(slider_figure)
    png_base64 = base64.b64encode(slider_figure.image.value).decode()
    publish_display_data({"image/png": png_base64, "text/plain": "[a still picture]"})
    note_html = f'{STATIC_IMAGE_CSS}<i class="lab-still">{STATIC_IMAGE_NOTE}</i>'
    publish_display_data({"text/html": note_html, "text/plain": STATIC_IMAGE_NOTE})


def _create_axes(labels: Labels) -> Axes:
    """Return axes with the axis `labels`, on a figure that pyplot neither manages nor displays."""
    return plots.add_axes(Figure(figsize=plots.FIGURE_SIZE), labels)


def _create_slider(
    description: str, initial_value: float, *, minimum: float, maximum: float, step: float
) -> widgets.FloatSlider:
    """Return a slider whose readout has as many decimal places as `step`."""
    _, _, decimal_digits = str(step).partition(".")
    return widgets.FloatSlider(
        initial_value,
        min=minimum,
        max=maximum,
        step=step,
        description=description,
        readout_format=f".{len(decimal_digits)}f",
        style={"description_width": "7em"},
        layout={"width": "36em", "max_width": "95%"},
    )
