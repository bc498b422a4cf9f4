"""`read_xy` against `pandas.read_csv`, which is given the delimiter and the decimal separator."""

import io
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.measurement import measure_peak_allocation, time_functions
from benchmarks.reporting import (
    format_duration,
    format_megabytes,
    format_with_maximum,
    print_row,
    print_table_header,
)
from helpers.data import read_xy

MAX_SLOWDOWN = 3
TARGET_ROW_COUNT = 10**5  # the only row count to which `MAX_SLOWDOWN` applies
MISSING_VALUE_PROBABILITY = 0.02


@dataclass(frozen=True)
class TableFormat:
    description: str
    float_format: str | None = None
    delimiter: str = ","
    decimal_separator: str = "."
    has_text_and_missing_values: bool = False


FOUR_DECIMALS_FORMAT = TableFormat("four decimals", "%.4f")
TABLE_FORMATS = [
    FOUR_DECIMALS_FORMAT,
    TableFormat("full precision"),
    TableFormat(
        "text, missing values and decimal commas",
        "%.2f",
        delimiter=";",
        decimal_separator=",",
        has_text_and_missing_values=True,
    ),
]


def write_table(path, row_count, table_format):
    """Write `row_count` random rows with columns a, b and c to `path`, in `table_format`."""
    rng = np.random.default_rng()
    data_frame = pd.DataFrame(rng.normal(0, 100, (row_count, 3)), columns=["a", "b", "c"])
    if table_format.has_text_and_missing_values:
        data_frame["b"] = rng.choice(["Ana Li", "Zoë"], row_count)
        data_frame.loc[rng.random(row_count) < MISSING_VALUE_PROBABILITY, "c"] = np.nan
    data_frame.to_csv(
        path,
        index=False,
        float_format=table_format.float_format,
        sep=table_format.delimiter,
        decimal=table_format.decimal_separator,
    )


def benchmark_table(row_count, table_format):
    with TemporaryDirectory() as directory, redirect_stdout(io.StringIO()):
        path = Path(directory, "table.csv")
        write_table(path, row_count, table_format)
        read_xy_call = partial(read_xy, path, "a", "c")
        dialect = {"sep": table_format.delimiter, "decimal": table_format.decimal_separator}
        pandas_call = partial(pd.read_csv, path, usecols=["a", "c"], **dialect)
        read_xy_seconds, pandas_seconds = time_functions(read_xy_call, pandas_call)
        peak_bytes = measure_peak_allocation(read_xy_call)

    slowdown = read_xy_seconds / pandas_seconds
    has_target = row_count == TARGET_ROW_COUNT
    print_row(
        f"{row_count:,}",
        table_format.description,
        format_duration(read_xy_seconds),
        format_duration(pandas_seconds),
        format_with_maximum(slowdown, MAX_SLOWDOWN) if has_target else f"{slowdown:.2f}",
        format_megabytes(peak_bytes),
    )


def run_benchmark(quick):
    headings = "rows", "format", "read_xy", "pandas", "slowdown (target)", "peak memory"
    print_table_header("read_xy, two of three columns", *headings)
    benchmark_table(10**3, FOUR_DECIMALS_FORMAT)
    for table_format in TABLE_FORMATS:
        benchmark_table(100 if quick else TARGET_ROW_COUNT, table_format)
    if not quick:
        benchmark_table(10**6, FOUR_DECIMALS_FORMAT)
