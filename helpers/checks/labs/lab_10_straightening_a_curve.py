"""Lab 10: power laws and exponential growth, fitted as lines after a log transformation."""

import numpy as np
from numpy.random import Generator

from helpers import fit_line, r_squared
from helpers.checks import cases
from helpers.checks.exercise import FORMULAS, Case, Exercise, Mistake
from helpers.checks.labs.shared import (
    PERCENTAGE_MISTAKE,
    compute_slope,
    create_mistake_variants,
    create_swapped_pair_mistake,
)
from helpers.inputs import Array

MIN_CALENDAR_YEAR_CASE_SIZE = 11  # cases of at least this size count years from 1990, not from 0


def fit_power_law(x: Array, y: Array) -> tuple[float, float]:
    """Return `(c, k)` for the curve `y = c * x**k`, fitted as a line to log(y) on log(x)."""
    fit = fit_line(np.log(x), np.log(y))
    return float(np.exp(fit.intercept)), fit.slope


def predict_power_law(x: Array, y: Array) -> Array:
    """Return the predictions at `x` of the power law fitted to `x` and `y`."""
    coefficient, exponent = fit_power_law(x, y)
    return coefficient * x**exponent


def generate_power_law_case(rng: Generator, n: int) -> tuple[Array, float, float]:
    """Return positive x, a coefficient, and an exponent that is negative if `n` is odd."""
    x = rng.permutation(np.arange(1.0, n + 1))
    # Draw `jitter` for an integer case too, so that `rng` advances in both branches.
    jitter = rng.uniform(-0.7, 0, n)
    if cases.is_integer_case(n):
        exponent: float = 2
    else:
        x += jitter
        exponent_integer_part = 1 if n % 3 == 0 else 0
        exponent = round(exponent_integer_part + rng.uniform(0.4, 0.8), 2) * cases.get_parity_sign(
            n
        )
    coefficient = cases.number(rng, n, 30, 90) * cases.get_scale(n)
    return x.round(2), coefficient, exponent


def generate_power_data_case(rng: Generator, n: int) -> Case:
    """Return `n` values of x, and a y that follows a power law with multiplicative noise."""
    x, coefficient, exponent = generate_power_law_case(rng, n)
    noise_factors = rng.permutation(np.resize([0.7, 1.4, 0.9, 1.2], n)) * rng.uniform(0.95, 1.05, n)
    y = coefficient * x**exponent * noise_factors
    return x, y.round(cases.get_decimal_places(n, 3))


def generate_growth_case(rng: Generator, n: int) -> Case:
    """Return unevenly spaced years, and a y that grows exponentially, or decays if `n` is odd."""
    years = np.cumsum(rng.integers(1, 4, n)).astype(float)
    if n >= MIN_CALENDAR_YEAR_CASE_SIZE:
        years += 1990
    log_growth_rate = rng.uniform(0.05, 0.12) * cases.get_parity_sign(n)
    initial_value = 200 if cases.is_integer_case(n) else 1.5
    log_noise = np.resize([0.2, -0.2, -0.1], n)
    y = initial_value * np.exp(log_growth_rate * (years - years[0]) + log_noise)
    return years, y.round(cases.get_decimal_places(n, 4))


FIT_POWER = Exercise(
    signature="fit_power(x, y)",
    solution=fit_power_law,
    case=generate_power_data_case,
    mistakes=[
        *create_mistake_variants(
            "the log of c",
            "Your k is right, but your first number is the intercept, which is the log of c.",
            lambda x, y: (np.log(fit_power_law(x, y)[0]), fit_power_law(x, y)[1]),
            lambda x, y: (np.log10(fit_power_law(x, y)[0]), fit_power_law(x, y)[1]),
        ),
        *create_mistake_variants(
            "mixes two kinds of log",
            "Your k is right, but c is undone in another base. `np.exp` undoes `np.log`.",
            lambda x, y: (np.exp(np.log10(fit_power_law(x, y)[0])), fit_power_law(x, y)[1]),
            lambda x, y: (10 ** np.log(fit_power_law(x, y)[0]), fit_power_law(x, y)[1]),
        ),
        Mistake(
            "undoes the slope too",
            "Your c is right. The slope of the logs is k already, so it needs no undoing.",
            lambda x, y: (fit_power_law(x, y)[0], np.exp(fit_power_law(x, y)[1])),
        ),
        *create_mistake_variants(
            "no logs",
            "That is the straight line through x and y. Fit the line to their logs.",
            lambda x, y: (fit_line(x, y).intercept, compute_slope(x, y)),
            lambda x, y: (np.exp(fit_line(x, y).intercept), compute_slope(x, y)),
        ),
        *create_mistake_variants(
            "logs of one side only",
            "You took the log of only one of x and y. A power law needs both.",
            lambda x, y: fit_power_law(np.exp(x), y),
            lambda x, y: (np.exp(fit_line(np.log(x), y).intercept), compute_slope(np.log(x), y)),
        ),
        create_swapped_pair_mistake("c", "the wrong order"),
    ],
    hints=[
        "Hand `np.log(x)` and `np.log(y)` to `fit_line`.",
        "That line's slope is k. Its intercept is the log of c, and `np.exp` undoes a log.",
    ],
    may_use=FORMULAS,
)

PREDICT_POWER = Exercise(
    signature="predict_power(x, c, k)",
    solution=lambda x, c, k: c * x**k,
    case=generate_power_law_case,
    mistakes=[
        Mistake(
            "raises c too",
            "That raises c to the power as well. Only x is raised.",
            lambda x, c, k: (c * x) ** k,
        ),
        *create_mistake_variants(
            "a straight line",
            "That is a straight line. Here k is a power, which Python writes as `**`.",
            lambda x, c, k: c + k * x,
            lambda x, c, k: c * x * k,
        ),
        Mistake(
            "left in logs",
            "That is the log of the prediction. Return it in the units of y.",
            lambda x, c, k: np.log(c) + k * np.log(x),
        ),
        Mistake(
            "x and k swapped",
            "That raises k to the power x. Turn it round.",
            lambda x, c, k: c * np.float64(k) ** x,
        ),
    ],
    hints=[
        "You need no logs here: c and k are all that the curve needs.",
        "`2 ** 3` is 2 to the power 3.",
    ],
    may_use=FORMULAS,
)

GROWTH_RATE = Exercise(
    signature="growth_rate(years, y)",
    solution=lambda years, y: np.expm1(compute_slope(years, np.log(y))),
    case=generate_growth_case,
    mistakes=[
        Mistake(
            "the slope of the logs",
            "That is the slope itself. `np.exp` of it is the yearly factor, which is 1 + the rate.",
            lambda years, y: compute_slope(years, np.log(y)),
        ),
        Mistake(
            "the factor, not the rate",
            "That is the factor by which y is multiplied. The rate is what it gains on top of 1.",
            lambda years, y: np.exp(compute_slope(years, np.log(y))),
        ),
        PERCENTAGE_MISTAKE,
        Mistake(
            "no logs", "That is the slope of y itself. Take the log of y first.", compute_slope
        ),
        Mistake(
            "logs of both",
            "You took the log of the years too. For steady growth, take only that of y.",
            lambda years, y: np.expm1(fit_power_law(years, y)[1]),
        ),
        Mistake(
            "mixes two kinds of log",
            "The slope is undone in another base than it was made in. `np.exp` undoes `np.log`.",
            lambda years, y: np.expm1(compute_slope(years, np.log10(y))),
        ),
    ],
    hints=[
        "Fit a line to `years` and `np.log(y)`, and take its slope.",
        "`np.exp` of that slope is the factor for one year. A factor of 1.05 is a rate of 0.05.",
    ],
    may_use=FORMULAS,
)

POWER_R_SQUARED = Exercise(
    signature="power_r_squared(x, y)",
    solution=lambda x, y: r_squared(y, predict_power_law(x, y)),
    case=generate_power_data_case,
    mistakes=[
        Mistake(
            "scored on the logs",
            "That is the R² of the logs. Score the curve's predictions against y itself.",
            lambda x, y: fit_line(np.log(x), np.log(y)).r_squared,
        ),
        Mistake(
            "the straight line",
            "That is the straight line's R². Score the power law.",
            lambda x, y: fit_line(x, y).r_squared,
        ),
        Mistake(
            "arguments swapped",
            "The measured y and the predictions have changed places. `r_squared` takes y first.",
            lambda x, y: r_squared(predict_power_law(x, y), y),
        ),
        Mistake(
            "a new line",
            "That fits a new line to your predictions. Score them as they are, with `r_squared`.",
            lambda x, y: fit_line(predict_power_law(x, y), y).r_squared,
        ),
        Mistake(
            "logs against y",
            "Your predictions are still logs, but y is not. Turn them back first.",
            lambda x, y: r_squared(y, np.log(predict_power_law(x, y))),
        ),
    ],
    hints=[
        "There are three steps: fit, predict, and score. You have a function for each.",
        "`c, k = fit_power(x, y)` gives what `predict_power` needs.",
    ],
    may_use=FORMULAS,
)

EXERCISES = [FIT_POWER, PREDICT_POWER, GROWTH_RATE, POWER_R_SQUARED]
