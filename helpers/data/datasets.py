"""Load the bundled data sets."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

DATA_DIRECTORY = Path(__file__).parent
_TEXT_COLUMN_NAMES = {"species"}
_MISSING_MARKER = "NA"


def data_file(name: str) -> Path:
    """Return the path of the bundled data set called `name`, such as "penguins"."""
    dataset_names = sorted(path.stem for path in DATA_DIRECTORY.glob("*.csv"))
    if name not in dataset_names:
        raise ValueError(f"name is {name!r}; it must be one of: {', '.join(dataset_names)}.")
    return DATA_DIRECTORY / f"{name}.csv"


def load(name: str) -> dict[str, NDArray[Any]]:
    """Return the bundled data set called `name`, as one array per column.

    A missing number is NaN.

    >>> list(load("co2"))
    ['year', 'co2_ppm']
    """
    with data_file(name).open(encoding="utf-8", newline="") as file:
        columns = list(zip(*csv.reader(file), strict=True))
    return {column_name: _convert_column(column_name, cells) for column_name, *cells in columns}


def _convert_column(column_name: str, cells: Sequence[str]) -> NDArray[Any]:
    if column_name in _TEXT_COLUMN_NAMES:
        return np.array(cells)
    return np.array([np.nan if cell == _MISSING_MARKER else float(cell) for cell in cells])
