"""The formulas in `helpers` against NumPy, SciPy, scikit-learn and `statistics`.

Each `fit_with_*` returns the slope, intercept, MSE and R² with the fewest calls to its library.
"""

import statistics
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.stats import linregress
from sklearn import metrics
from sklearn.linear_model import LinearRegression

import helpers
from benchmarks.measurement import measure_peak_allocation, time_functions
from benchmarks.reporting import (
    format_duration,
    format_with_minimum,
    print_row,
    print_table_header,
)

MIN_SPEEDUP_BY_POINT_COUNT = {10: 1, 10**3: 2, 10**5: 2, 10**7: 1}
MIN_SPEEDUP_BY_SAMPLE_COUNT = {10_000: 2}
POINTS_PER_SAMPLE = 50
# The speedup is relative to `np.polyfit` up to this point count, and relative to the fastest
# baseline for larger point counts.
MAX_POLYFIT_TARGET_POINTS = 10
MIN_MEMORY_MEASUREMENT_POINTS = 10**5
MIN_SINGLE_ROUND_POINTS = 10**7

rng = np.random.default_rng()


def fit_with_polyfit(x, y):
    (slope, intercept), ss_res, *_ = np.polyfit(x, y, 1, full=True)
    mse = ss_res.squeeze() / len(x)
    return slope, intercept, mse, 1 - mse / y.var(axis=0)


def fit_with_scipy(x, y):
    fit = linregress(x, y)
    return fit.slope, fit.intercept, (1 - fit.rvalue**2) * y.var(), fit.rvalue**2


def fit_with_sklearn(x, y):
    model = LinearRegression().fit(x[:, None], y)
    mse = np.mean((y - model.predict(x[:, None])) ** 2)
    return model.coef_[0], model.intercept_, mse, 1 - mse / y.var()


def fit_with_statistics(x, y):
    slope, intercept = statistics.linear_regression(x.tolist(), y.tolist())
    mse = np.mean((y - intercept - slope * x) ** 2)
    return slope, intercept, mse, 1 - mse / y.var()


FIT_BASELINES = {
    "polyfit": fit_with_polyfit,
    "linregress": fit_with_scipy,
    "scikit-learn": fit_with_sklearn,
    "statistics": fit_with_statistics,
}


class FormulaComparison(NamedTuple):
    formula: Callable
    baseline_name: str
    baseline: Callable
    argument_count: int


FORMULA_COMPARISONS = {
    "mean": FormulaComparison(helpers.mean, "np.mean", np.mean, 1),
    "variance": FormulaComparison(helpers.variance, "np.var", np.var, 1),
    "covariance": FormulaComparison(helpers.covariance, "np.cov", np.cov, 2),
    "predict": FormulaComparison(
        partial(helpers.predict, slope=2, intercept=1), "np.polyval", partial(np.polyval, [2, 1]), 1
    ),
    "residuals": FormulaComparison(helpers.residuals, "np.subtract", np.subtract, 2),
    "mse": FormulaComparison(helpers.mse, "scikit-learn", metrics.mean_squared_error, 2),
    "r_squared": FormulaComparison(helpers.r_squared, "scikit-learn", metrics.r2_score, 2),
}


def generate_points(point_count):
    x = rng.uniform(0, 100, point_count)
    return x, 3 * x + rng.normal(5, 20, point_count)


def benchmark_fit_line(point_counts):
    headings = "n", "helpers", *FIT_BASELINES, "speedup (target)", "temporary arrays"
    print_table_header("fit_line", *headings)
    for point_count in point_counts:
        x, y = generate_points(point_count)
        fit_call = partial(helpers.fit_line, x, y)
        baseline_calls = [partial(baseline, x, y) for baseline in FIT_BASELINES.values()]
        for baseline_call in baseline_calls:
            np.testing.assert_allclose(baseline_call(), fit_call(), rtol=1e-6)

        round_count = 1 if point_count >= MIN_SINGLE_ROUND_POINTS else 7
        helpers_seconds, *baseline_seconds = time_functions(
            fit_call, *baseline_calls, round_count=round_count
        )
        if point_count <= MAX_POLYFIT_TARGET_POINTS:
            speedup = baseline_seconds[0] / helpers_seconds
        else:
            speedup = min(baseline_seconds) / helpers_seconds
        temporary_array_count = ""
        if point_count >= MIN_MEMORY_MEASUREMENT_POINTS:
            temporary_array_count = f"{measure_peak_allocation(fit_call) / x.nbytes:.2f}"
        print_row(
            f"{point_count:,}",
            *map(format_duration, [helpers_seconds, *baseline_seconds]),
            format_with_minimum(speedup, MIN_SPEEDUP_BY_POINT_COUNT[point_count]),
            temporary_array_count,
        )


def benchmark_fit_lines(sample_counts):
    headings = f"samples of {POINTS_PER_SAMPLE}", "helpers", "polyfit", "speedup (target)"
    print_table_header("fit_lines", *headings)
    for sample_count in sample_counts:
        x, _ = generate_points(POINTS_PER_SAMPLE)
        y_samples = rng.normal(size=(sample_count, POINTS_PER_SAMPLE))
        helpers_seconds, polyfit_seconds = time_functions(
            partial(helpers.fit_lines, x, y_samples), partial(fit_with_polyfit, x, y_samples.T)
        )
        speedup = polyfit_seconds / helpers_seconds
        if min_speedup := MIN_SPEEDUP_BY_SAMPLE_COUNT.get(sample_count):
            speedup_text = format_with_minimum(speedup, min_speedup)
        else:
            speedup_text = f"{speedup:.2f}"
        durations = map(format_duration, [helpers_seconds, polyfit_seconds])
        print_row(f"{sample_count:,}", *durations, speedup_text)


def benchmark_other_formulas(point_counts):
    size_headings = [f"n = {point_count:,}" for point_count in point_counts]
    print_table_header("Other formulas: helpers / baseline", "formula", "baseline", *size_headings)
    for formula_name, comparison in FORMULA_COMPARISONS.items():
        table_cells = []
        for point_count in point_counts:
            arguments = generate_points(point_count)[: comparison.argument_count]
            durations = time_functions(
                partial(comparison.formula, *arguments), partial(comparison.baseline, *arguments)
            )
            table_cells.append(" / ".join(map(format_duration, durations)))
        print_row(formula_name, comparison.baseline_name, *table_cells)


def run_benchmark(quick):
    benchmark_fit_line([10, 10**5] if quick else MIN_SPEEDUP_BY_POINT_COUNT)
    benchmark_fit_lines([100, 10_000] if quick else [100, 10_000, 100_000])
    benchmark_other_formulas([100] if quick else [100, 10**6])
