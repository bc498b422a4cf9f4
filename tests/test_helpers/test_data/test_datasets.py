"""The bundled data sets."""

import numpy as np
import pytest

from helpers import fit_line
from helpers.data import data_file, load, read_xy


def test_anscombe_slopes_match_r():
    quartet = load("anscombe")
    slopes = [fit_line(quartet[f"x{number}"], quartet[f"y{number}"]).slope for number in "1234"]
    assert slopes == pytest.approx([0.500090909090909, 0.5, 0.499727272727273, 0.499909090909091])
    assert quartet["y1"][quartet["x1"] == 7].tolist() == [4.82]


def test_penguin_slope_matches_r():
    x, y = read_xy(data_file("penguins"), "flipper_length_mm", "body_mass_g")
    assert len(x) == 342
    assert fit_line(x, y).slope == pytest.approx(49.6855664061001)


def test_load_returns_numbers_text_and_nan():
    penguins = load("penguins")
    assert np.isnan(penguins["body_mass_g"]).sum() == 2
    assert set(penguins["species"]) == {"Adelie", "Chinstrap", "Gentoo"}
    assert load("co2")["year"].tolist() == list(range(1959, 2002))


def test_unknown_name_error_lists_data_sets():
    with pytest.raises(ValueError, match="anscombe, co2, diamonds"):
        load("../iris")
