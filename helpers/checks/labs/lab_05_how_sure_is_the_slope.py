"""Lab 05: the sampling variability of a slope.

Random draws are passed as arguments, so each exercise has a deterministic result.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from helpers import fit_line, fit_lines, variance
from helpers.checks import cases
from helpers.checks.exercise import FORMULAS, Case, Exercise, Mistake
from helpers.checks.labs.shared import PERCENTAGE_MISTAKE, compute_ss_xx, create_mistake_variants
from helpers.inputs import Array


def compute_standard_error(x: Array, y: Array, divisor: int) -> float:
    """Return the slope's standard error, with `SS_res / divisor` as the variance of the noise."""
    ss_res = fit_line(x, y).mse * len(x)
    return float(np.sqrt(ss_res / divisor / compute_ss_xx(x)))


def compute_swapped_slopes(x: Array, y: Array, resample_indices: NDArray[np.intp]) -> list[float]:
    """Return the slope of `x` on `y` for each row of `resample_indices`; NaN if y is constant."""
    return [
        np.cov(x[indices], y[indices])[0, 1] / np.var(y[indices], ddof=1)
        for indices in resample_indices
    ]


def generate_simulation_case(rng: Generator, n: int) -> Case:
    """Return x, a slope, an intercept, and a row of noise for each of `n // 2` experiments."""
    intercept, slope = cases.line(rng, n)
    noise = cases.round_values(rng.normal(0, 2, (n // 2, n)), cases.get_decimal_places(n, 2))
    return *cases.values(rng, n), slope, intercept, noise


def generate_slope_spread_case(rng: Generator, n: int) -> Case:
    """Return `n` values of x, and the standard deviation of the noise."""
    return *cases.values(rng, n), cases.number(rng, n, 2, 9) * cases.get_scale(n)


def generate_bootstrap_case(rng: Generator, n: int) -> Case:
    """Return x, y, and a row of indices for each of `n // 2` resamples."""
    x, y = cases.points(rng, n)
    resample_indices = rng.integers(n, size=(n // 2, n))
    # Include the maximum and the minimum of x, so that x is not constant in any resample.
    resample_indices[:, 1] = x.argmax()
    resample_indices[:, 2] = x.argmin()
    return x, y, resample_indices


def generate_coverage_case(rng: Generator, n: int) -> Case:
    """Return slopes, their standard errors and the true slope, with known z-scores of both signs.

    Larger cases add z-scores just inside ±2 if `n` is odd, and just outside ±2 if `n` is even. No
    case has both kinds, because two misclassifications could cancel in a count.
    """
    true_slope = cases.number(rng, n, 2, 9) * cases.get_parity_sign(n)
    standard_errors = rng.permutation(np.arange(1.0, n + 1)) * 2 * cases.get_scale(n) ** 2

    base_z_scores = [0.75 if cases.is_integer_case(n) else 2.5, -3, 1.5, -0.5]
    boundary_z_scores = [1.99, -1.99, 1.9] if n % 2 == 1 else [2.01, -2.01, -2.1]
    extra_z_scores = np.resize([*boundary_z_scores, 0.25, -1.25], n - len(base_z_scores))
    z_scores = rng.permutation(np.append(base_z_scores, extra_z_scores))

    slopes = true_slope + z_scores * standard_errors
    return slopes.round(6), standard_errors.round(6), true_slope


SIMULATE_SLOPES = Exercise(
    signature="simulate_slopes(x, a, b, noise)",
    solution=lambda x, a, b, noise: fit_lines(x, a * x + b + noise).slope,
    case=generate_simulation_case,
    mistakes=[
        Mistake(
            "no noise",
            "Every slope is the true one, so the noise has had no effect on them.",
            lambda x, a, b, noise: np.full(len(noise), a),
        ),
        Mistake(
            "noise alone",
            "You fitted the noise alone. Add it to the true line first.",
            lambda x, a, b, noise: fit_lines(x, noise).slope,
        ),
        Mistake(
            "slope and intercept swapped",
            "In this lab a is the slope and b is the intercept.",
            lambda x, a, b, noise: fit_lines(x, b * x + a + noise).slope,
        ),
        Mistake(
            "the whole fit",
            "You returned the whole fit. Return only its slopes.",
            lambda x, a, b, noise: fit_lines(x, a * x + b + noise),
        ),
        Mistake(
            "one slope only",
            "That is the first experiment's slope. Return one for each row of the noise.",
            lambda x, a, b, noise: fit_line(x, a * x + b + noise[0]).slope,
        ),
    ],
    hints=[
        "`a * x + b + noise` adds the true line to every row of the noise at once.",
        "`fit_lines(x, ys)` fits every row of `ys`. The result has a field called `slope`.",
    ],
    may_use=FORMULAS,
)

SLOPE_SPREAD = Exercise(
    signature="slope_spread(x, sigma)",
    solution=lambda x, sigma: sigma / compute_ss_xx(x) ** 0.5,
    case=generate_slope_spread_case,
    mistakes=[
        *create_mistake_variants(
            "no root",
            "The square root of SS_xx is missing.",
            lambda x, sigma: sigma / compute_ss_xx(x),
            lambda x, sigma: sigma**2 / compute_ss_xx(x),
        ),
        Mistake(
            "variance for SS_xx",
            "That uses the mean of the squares. SS_xx is their sum, which grows with n.",
            lambda x, sigma: sigma / variance(x) ** 0.5,
        ),
        Mistake(
            "the spread of a mean",
            "That is the spread of a mean. A slope also depends on how far apart the x values are.",
            lambda x, sigma: sigma / len(x) ** 0.5,
        ),
        Mistake(
            "not centred",
            "You squared the raw values of x. Subtract their mean first.",
            lambda x, sigma: sigma / (x @ x) ** 0.5,
        ),
    ],
    hints=[
        "Work out SS_xx first: the squared distances of x from its mean, added up.",
        "SS_xx is `np.sum((x - np.mean(x)) ** 2)`, and `np.sqrt` takes a root.",
    ],
    may_use=FORMULAS,
)

STANDARD_ERROR = Exercise(
    signature="standard_error(x, y)",
    solution=lambda x, y: compute_standard_error(x, y, len(x) - 2),
    case=cases.points,
    mistakes=[
        *create_mistake_variants(
            "does not divide by n - 2",
            "To estimate the noise, divide SS_res by n - 2: the fit has used up two numbers.",
            lambda x, y: compute_standard_error(x, y, len(x)),
            lambda x, y: compute_standard_error(x, y, len(x) - 1),
            lambda x, y: compute_standard_error(x, y, 1),
        ),
        Mistake(
            "MSE for SS_res",
            "There is one division by n too many. SS_res is n times the MSE.",
            lambda x, y: compute_standard_error(x, y, len(x) * (len(x) - 2)),
        ),
        Mistake(
            "the noise, not the slope",
            "That is s, the size of the noise. One more step turns it into the slope's spread.",
            lambda x, y: compute_standard_error(x, y, len(x) - 2) * compute_ss_xx(x) ** 0.5,
        ),
        *create_mistake_variants(
            "the spread of a mean",
            "That is the standard error of a mean. A slope's also depends on how x is spread.",
            lambda x, y: y.std() / len(x) ** 0.5,
            lambda x, y: y.std(ddof=1) / len(x) ** 0.5,
            lambda x, y: compute_standard_error(x, y, len(x) - 2) * x.std(),
        ),
        *create_mistake_variants(
            "the spread of y for the noise",
            "That takes the spread of y for s. The noise is what is left round the fitted line.",
            lambda x, y: y.std() / compute_ss_xx(x) ** 0.5,
            lambda x, y: y.std(ddof=1) / compute_ss_xx(x) ** 0.5,
            lambda x, y: y.std(ddof=2) / compute_ss_xx(x) ** 0.5,
        ),
        *create_mistake_variants(
            "no root",
            "A square root is missing. s is the root of SS_res / (n - 2).",
            lambda x, y: compute_standard_error(x, y, len(x) - 2) ** 2,
            lambda x, y: compute_standard_error(x, y, len(x) - 2) ** 2 * compute_ss_xx(x) ** 0.5,
        ),
    ],
    hints=[
        "Estimate s from the residuals, then use it where `slope_spread` uses sigma.",
        "SS_res is `len(x) * fit_line(x, y).mse`.",
    ],
    may_use=FORMULAS,
)

BOOTSTRAP_SLOPES = Exercise(
    signature="bootstrap_slopes(x, y, picks)",
    solution=lambda x, y, picks: fit_lines(x[picks], y[picks]).slope,
    case=generate_bootstrap_case,
    mistakes=[
        *create_mistake_variants(
            "breaks the pairs",
            "You resampled only one of x and y, which tears the pairs apart. Pick from both.",
            lambda x, y, picks: fit_lines(x, y[picks]).slope,
            lambda x, y, picks: fit_lines(x[picks], np.tile(y, (len(picks), 1))).slope,
        ),
        Mistake(
            "x and y swapped",
            "Those slopes predict x from y. The two have changed places.",
            compute_swapped_slopes,
        ),
        Mistake(
            "the whole fit",
            "You returned the whole fit. Return only its slopes.",
            lambda x, y, picks: fit_lines(x[picks], y[picks]),
        ),
    ],
    hints=[
        "`x[picks]` is a table with one resampled x in each row. Use the same picks for y.",
        "`fit_lines` accepts a table for x as well as for y.",
    ],
    may_use=FORMULAS,
)

COVERAGE = Exercise(
    signature="coverage(slopes, errors, truth)",
    solution=lambda slopes, errors, truth: np.mean(abs(slopes - truth) <= 2 * errors),
    case=generate_coverage_case,
    mistakes=[
        Mistake(
            "a count",
            "It is a count of intervals. Return their share, from 0 to 1.",
            change=lambda proportion, slopes, errors, truth: proportion * len(slopes),
        ),
        PERCENTAGE_MISTAKE,
        Mistake(
            "one standard error",
            "That is the share for one standard error each way. The intervals should reach two.",
            lambda slopes, errors, truth: np.mean(abs(slopes - truth) <= errors),
        ),
        Mistake(
            "1.96 standard errors",
            "Your intervals reach 1.96 standard errors each way. This lab uses two.",
            lambda slopes, errors, truth: np.mean(abs(slopes - truth) <= 1.96 * errors),
            needs="1.96",
        ),
        *create_mistake_variants(
            "one side only",
            "You tested only one end of each interval. A slope can miss on either side.",
            lambda slopes, errors, truth: np.mean(slopes - truth <= 2 * errors),
            lambda slopes, errors, truth: np.mean(truth - slopes <= 2 * errors),
        ),
        Mistake(
            "counts the misses",
            "That is the share of intervals that miss the truth.",
            lambda slopes, errors, truth: np.mean(abs(slopes - truth) > 2 * errors),
        ),
    ],
    hints=[
        "An interval holds the truth when its slope is at most two standard errors away from it.",
        "`np.abs(slopes - truth)` gives the distances. Comparing them gives True or False.",
        "`np.mean` counts True as 1 and False as 0, so it gives a share.",
    ],
    may_use=FORMULAS,
)

EXERCISES = [SIMULATE_SLOPES, SLOPE_SPREAD, STANDARD_ERROR, BOOTSTRAP_SLOPES, COVERAGE]
