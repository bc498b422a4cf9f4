"""The interactive figures of the solution notebooks."""

from contextlib import contextmanager

import numpy as np
import pytest
from scipy import stats

from helpers import sliders
from support.figures import collect_figures


@contextmanager
def set_slider_temporarily(slider, value):
    """Set `slider` to `value`, and restore the initial value on exit."""
    initial_value = slider.value
    slider.value = value
    try:
        yield
    finally:
        slider.value = initial_value


@pytest.mark.parametrize("lab_number", [3, 4, 5, 6, 8, 9, 10])
def test_slider_updates_image_in_place_and_reversibly(lab_number):
    (figure,) = collect_figures(lab_number).slider_figures
    initial_png, initial_children = bytes(figure.image.value), figure.children
    for slider in figure.sliders:
        for value in (slider.min, slider.max):
            with set_slider_temporarily(slider, value):
                assert bytes(figure.image.value) != initial_png
    assert bytes(figure.image.value) == initial_png
    assert figure.children == initial_children


def test_diverging_path_is_truncated_without_altering_its_points():
    lab_figures = collect_figures(6)
    (figure,) = lab_figures.slider_figures
    with set_slider_temporarily(figure.sliders[0], 0.04):
        drawn_path = figure.get_dynamic_artists()[0].get_xydata()
    assert 10 < len(drawn_path) <= sliders.DESCENT_STEP_COUNT

    x, y, descend = (
        lab_figures.namespace[variable_name] for variable_name in ("x", "y", "descend")
    )
    assert drawn_path == pytest.approx(np.array(descend(x, y, 0.04, len(drawn_path) - 1)))


def test_choose_r_draws_points_with_selected_correlation():
    (figure,) = collect_figures(8).slider_figures
    (points,) = figure.get_dynamic_artists()
    assert np.corrcoef(points.get_offsets().T)[0, 1] == pytest.approx(0.5)


def test_two_intervals_passes_t_critical_value_for_point_count(monkeypatch):
    displayed_figures, t_critical_by_point_count = [], {}
    monkeypatch.setattr(sliders, "_display_figure", displayed_figures.append)

    def record_t_critical(x, y, x_new, t_critical):
        t_critical_by_point_count[len(x)] = t_critical
        return 0, 1

    sliders.two_intervals(450, 0, 230, ("x", "y"), record_t_critical, record_t_critical)
    (slider,) = displayed_figures[0].sliders
    for value in (slider.min, slider.max):
        slider.value = value

    expected_t_critical_values = {
        point_count: stats.t.ppf(0.975, point_count - 2) for point_count in (10, 24, 300)
    }
    assert t_critical_by_point_count == pytest.approx(expected_t_critical_values, abs=0.01)
