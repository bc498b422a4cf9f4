"""Execute a solution notebook in this process, and collect its figures."""

from dataclasses import dataclass
from functools import cache

import matplotlib.pyplot as plt
import pytest

from helpers import sliders
from helpers.checks import Lab
from helpers.checks.labs import LAB_NAMES
from support.notebooks import get_code_sources, load_solution


@dataclass(frozen=True)
class SolutionFigures:
    axes: list  # of every pyplot figure, in order
    slider_figures: list
    namespace: dict  # the notebook's globals after its last cell


@cache
def collect_figures(lab_number):
    """Return the `SolutionFigures` of a lab. Tests share the result, so must restore any change."""
    lab_name = LAB_NAMES[lab_number]
    axes, slider_figures, namespace = [], [], {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sliders, "_display_figure", slider_figures.append)
        for source in get_code_sources(load_solution(lab_name)):
            exec(source, namespace)
            namespace["lab"] = Lab(lab_name, namespace)
            for figure_number in plt.get_fignums():
                axes.extend(plt.figure(figure_number).axes)
            plt.close("all")
    return SolutionFigures(axes, slider_figures, namespace)
