"""Compare the solutions and the quoted numbers of labs 08 to 10 with SciPy and statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from helpers.checks.labs import LAB_NAMES
from helpers.data import load
from labcheck import Violation
from support.answers import check_answer, create_namespace
from support.notebooks import load_solution

LAB_08, LAB_09, LAB_10 = LAB_NAMES[8:11]
XY_BY_DATASET_NAME = {
    dataset_name: tuple(load(dataset_name).values())
    for dataset_name in ("galton", "hubble", "diamonds", "planets")
}


def fit_ols(x, y):
    return sm.OLS(y, sm.add_constant(x)).fit()


@pytest.mark.parametrize("dataset_name", XY_BY_DATASET_NAME)
def test_correlation_solutions_match_scipy(dataset_name):
    x, y = XY_BY_DATASET_NAME[dataset_name]
    solutions = create_namespace(LAB_08)
    scipy_fit = stats.linregress(x, y)
    assert solutions["standard_units"](x) == pytest.approx(stats.zscore(x))
    assert solutions["correlation"](x, y) == pytest.approx(scipy_fit.rvalue)
    assert solutions["slope_from_r"](x, y, scipy_fit.rvalue) == pytest.approx(scipy_fit.slope)
    expected_prediction = scipy_fit.intercept + 72 * scipy_fit.slope
    assert solutions["predict_from_r"](x, y, 72) == pytest.approx(expected_prediction)


@pytest.mark.parametrize("dataset_name", XY_BY_DATASET_NAME)
def test_t_statistic_and_intervals_match_statsmodels(dataset_name):
    x, y = XY_BY_DATASET_NAME[dataset_name]
    solutions = create_namespace(LAB_09)
    ols_fit = fit_ols(x, y)
    assert solutions["t_statistic"](x, y) == pytest.approx(ols_fit.tvalues[1])

    t_critical = stats.t.ppf(0.975, len(x) - 2)
    for exercise_name, for_new_point in [("line_interval", False), ("prediction_interval", True)]:
        (expected_interval,) = ols_fit.get_prediction([1, 1.5]).conf_int(obs=for_new_point)
        assert solutions[exercise_name](x, y, 1.5, t_critical) == pytest.approx(expected_interval)


def test_permutation_p_value_approximates_t_test():
    point_count = 11
    x, y = (column[:point_count] for column in XY_BY_DATASET_NAME["hubble"])
    rng = np.random.RandomState(0)
    permutations = np.array([rng.permutation(point_count) for _ in range(20_000)])
    solutions = create_namespace(LAB_09)
    scipy_fit = stats.linregress(x, y)

    slopes = solutions["shuffled_slopes"](x, y, permutations)
    assert solutions["p_value"](slopes, scipy_fit.slope) == pytest.approx(
        scipy_fit.pvalue, abs=0.015
    )


def test_lab_09_text_quotes_statsmodels_table_and_t_critical_values():
    notebook_text = "\n".join(cell["source"] for cell in load_solution(LAB_09)["cells"])
    ols_summary = fit_ols(*XY_BY_DATASET_NAME["hubble"]).summary(xname=["const", "distance"])
    for table_line in ols_summary.tables[1].as_text().splitlines():
        is_border = table_line.startswith(("=", "-"))
        assert is_border or table_line in notebook_text
    assert f"{stats.t.ppf(0.975, 22):.6f}" in notebook_text
    assert f"{stats.t.ppf(0.975, 9):.2f} for 11" in notebook_text


@pytest.mark.parametrize("dataset_name", ["diamonds", "planets"])
def test_power_law_solutions_match_statsmodels(dataset_name):
    x, y = XY_BY_DATASET_NAME[dataset_name]
    solutions = create_namespace(LAB_10)
    ols_fit = fit_ols(np.log(x), np.log(y))
    log_coefficient, exponent = ols_fit.params
    assert solutions["fit_power"](x, y) == pytest.approx([np.exp(log_coefficient), exponent])

    residuals = y - np.exp(ols_fit.fittedvalues)
    expected_r_squared = 1 - np.mean(residuals**2) / np.var(y)
    assert solutions["power_r_squared"](x, y) == pytest.approx(expected_r_squared)


def test_growth_rate_recovers_exact_exponential_rate():
    years = np.arange(1990.0, 2000)
    growth_rate = create_namespace(LAB_10)["growth_rate"]
    assert growth_rate(years, 1.07 ** (years - 1990)) == pytest.approx(0.07)


def test_corrcoef_in_correlation_is_solver_violation():
    source = "def correlation(x, y):\n    return np.corrcoef(x, y)[0, 1]"
    verdict = check_answer(LAB_08, "correlation", source)
    assert verdict.diagnosis.violation is Violation.CALLS_SOLVER
