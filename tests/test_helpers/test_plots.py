"""nbval does not compare images, so these tests inspect the axes that the solutions draw."""

import numpy as np
import pytest

from helpers import fit_line
from helpers.checks.labs import LAB_NAMES
from support.figures import collect_figures
from support.notebooks import get_code_sources, load_solution

LAB_NUMBERS = range(len(LAB_NAMES))


def find_axes(lab_number, title_prefix):
    """Return the axes of lab `lab_number` whose titles start with `title_prefix`."""
    all_axes = collect_figures(lab_number).axes
    return [ax for ax in all_axes if ax.get_title().startswith(title_prefix)]


def fit_line_coefficients(line):
    """Return the approximate (slope, intercept) of `line`, a `Line2D`."""
    fit = fit_line(*line.get_data())
    return pytest.approx((fit.slope, fit.intercept), abs=0.005)


def compute_spread_ratio(residual_ax):
    """Return the ratio of the standard deviations in `residual_ax` above and below the median x."""
    x, residuals = residual_ax.collections[0].get_offsets().data.T
    is_upper_half = x > np.median(x)
    return residuals[is_upper_half].std() / residuals[~is_upper_half].std()


def collect_coverage_flags(intervals, true_slope):
    """Return the set of booleans for whether each segment of `intervals` covers `true_slope`."""
    return {
        lower_bound <= true_slope <= upper_bound
        for (_, lower_bound), (_, upper_bound) in intervals.get_segments()
    }


@pytest.mark.parametrize("lab_number", LAB_NUMBERS)
def test_figures_have_axis_labels_and_no_clipped_content(lab_number):
    all_axes = collect_figures(lab_number).axes
    cell_sources = get_code_sources(load_solution(LAB_NAMES[lab_number]))
    assert bool(all_axes) == any("plots." in source for source in cell_sources)
    for figure in {ax.figure for ax in all_axes}:
        assert any(ax.get_xlabel() and ax.get_ylabel() for ax in figure.axes)
        figure.draw_without_rendering()
        content_bounds = figure.get_tightbbox()
        assert min(content_bounds.min) >= 0
        assert all(content_bounds.max <= figure.get_size_inches())


@pytest.mark.parametrize("lab_number", LAB_NUMBERS)
def test_axes_have_title_and_distinguishable_lines(lab_number):
    for ax in collect_figures(lab_number).axes:
        assert ax.get_title()
        line_styles = [line.get_linestyle() for line in ax.lines]
        assert len(set(line_styles)) == len(line_styles)
        if len(line_styles) > 1:
            assert ax.get_legend()


def test_lab_01_plots_data_and_fitted_line():
    (ax,) = find_axes(1, "A seedling's growth")
    assert ax.collections[0].get_offsets()[:, 1].tolist() == [1, 3, 2, 5, 7, 8, 8, 9, 10, 12]
    assert fit_line_coefficients(ax.lines[0]) == (193 / 165, 68 / 55)


def test_lab_02_true_line_is_dashed():
    (ax,) = find_axes(2, "The line, recovered")
    assert len(ax.collections[0].get_offsets()) == 50
    coefficients_by_style = {line.get_linestyle(): fit_line_coefficients(line) for line in ax.lines}
    assert coefficients_by_style == {"--": (2.5, 1), "-": (2.384, 1.129)}


def test_lab_03_squares_have_equal_sides_and_mean_area_of_mse():
    (ax,) = find_axes(3, "b₀ = 3.00")
    polygons = [path.vertices for path in ax.collections[0].get_paths()]
    areas = [np.ptp(vertices, axis=0).prod() for vertices in polygons]
    assert np.mean(areas) == pytest.approx(5.825)
    pixel_width, pixel_height = np.ptp(ax.transData.transform(polygons[-1]), axis=0)
    assert pixel_width == pytest.approx(pixel_height)


def test_lab_03_contour_levels_match_mse():
    (ax,) = find_axes(3, "The MSE bowl")
    namespace = collect_figures(3).namespace
    contours = ax.collections[0]
    for level, contour in zip(contours.levels, contours.get_paths(), strict=True):
        intercept, slope = contour.vertices[3]
        actual_mse = namespace["line_mse"](namespace["x"], namespace["y"], intercept, slope)
        assert actual_mse == pytest.approx(level, rel=0.03)


def test_lab_04_anscombe_panels_have_equal_fits():
    coefficients = [fit_line_coefficients(ax.lines[0]) for ax in find_axes(4, "Set ")]
    data_fits, residual_fits = coefficients[:4], coefficients[4:]
    assert data_fits == [(0.5, 3)] * 4
    assert residual_fits == [(0, 0)] * 4


def test_lab_04_residuals_are_u_shaped():
    residuals = find_axes(4, "What the line missed")[0].collections[0].get_offsets()[:, 1]
    assert residuals[0] > 1
    assert residuals[len(residuals) // 2] < 0
    assert residuals[-1] > 1


def test_lab_05_histogram_counts_every_slope():
    outline = find_axes(5, "Every sample")[0].lines[0]
    assert outline.get_ydata().sum() == 2 * 2000  # the outline has two vertices for each bin


def test_lab_05_intervals_are_grouped_by_coverage():
    covering_intervals, _, non_covering_intervals, _ = find_axes(5, "Each experiment")[
        0
    ].collections
    assert collect_coverage_flags(covering_intervals, true_slope=2.5) == {True}
    assert collect_coverage_flags(non_covering_intervals, true_slope=2.5) == {False}


def test_lab_06_path_converges_to_least_squares_fit():
    descent_path = find_axes(6, "2,000 steps")[0].lines[0].get_xydata()
    assert descent_path[0] == pytest.approx([0, 0], abs=1e-4)
    assert descent_path[-1] == pytest.approx([68 / 55, 193 / 165], abs=1e-4)


def test_lab_06_only_largest_rate_diverges():
    mse_curves = [line.get_ydata() for line in find_axes(6, "Three rates")[0].lines]
    assert [curve[-1] < curve[0] for curve in mse_curves] == [True, True, False]


def test_lab_06_short_path_has_numbered_steps():
    annotation_texts = [annotation.get_text() for annotation in find_axes(6, "6 steps")[0].texts]
    assert annotation_texts[-7:] == [f"step {step_index}" for step_index in range(7)]


def test_lab_07_pooled_slope_has_opposite_sign_to_group_slopes():
    slopes = [fit_line(*line.get_data()).slope for line in find_axes(7, "Bills")[0].lines]
    assert [slope > 0 for slope in slopes] == [True, True, True, False]


def test_lab_10_log_transformation_equalises_residual_spread():
    _, raw_ax, log_ax = find_axes(10, "What the line misses")
    assert compute_spread_ratio(raw_ax) > 3
    assert 0.7 < compute_spread_ratio(log_ax) < 1.4
