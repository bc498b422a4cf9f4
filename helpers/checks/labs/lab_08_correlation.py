"""Lab 08: standard units, the correlation r, and regression to the mean."""

import numpy as np
from numpy.random import Generator

from helpers import covariance
from helpers.checks import cases
from helpers.checks.exercise import FORMULAS, Case, Exercise, Mistake
from helpers.checks.labs.shared import (
    compute_slope,
    create_mistake_variants,
    create_swapped_pair_mistake,
    fit_and_predict,
)
from helpers.inputs import Array


def compute_correlation(x: Array, y: Array) -> float:
    """Return Pearson's correlation coefficient of `x` and `y`."""
    return covariance(x, y) / float(x.std() * y.std())


def generate_correlation_case(rng: Generator, n: int) -> Case:
    """Return x, y, and a correlation that is independent of x and y, and negative for odd `n`."""
    correlation = rng.uniform(0.2, 0.8) * cases.get_parity_sign(n)
    decimal_places = 1 if cases.is_integer_case(n) else 3
    return *cases.points(rng, n), round(correlation, decimal_places)


def generate_prediction_case(rng: Generator, n: int) -> Case:
    """Return x, y, and an `x_new` that is negative if `n % 4` is 2 or 3."""
    sign = cases.get_parity_sign(n // 2)
    return *cases.points(rng, n), sign * cases.number(rng, n, 14, 20)


def generate_threshold_case(rng: Generator, n: int) -> Case:
    """Return x, y, and a threshold that equals one x, so that `>` and `>=` give different means."""
    while True:
        x, y = cases.points(rng, n)
        threshold = np.sort(x)[(n - 1) // 3]
        y_at_threshold, y_above_threshold = y[x == threshold], y[x > threshold]
        if (
            len(y_above_threshold) >= 2
            and abs(y_at_threshold.mean() - y_above_threshold.mean()) > 0.01
        ):
            return x, y, float(threshold)


STANDARD_UNITS = Exercise(
    signature="standard_units(values)",
    solution=lambda values: (values - values.mean()) / values.std(),
    case=cases.values,
    mistakes=[
        Mistake(
            "not scaled",
            "Those are the deviations. Divide them by the standard deviation.",
            lambda values: values - values.mean(),
        ),
        Mistake(
            "not centred",
            "You divided the raw values. Subtract their mean first.",
            lambda values: values / values.std(),
        ),
        Mistake(
            "variance for standard deviation",
            "That divides by the variance. The standard deviation is its square root.",
            lambda values: (values - values.mean()) / values.var(),
        ),
        Mistake(
            "divides by n - 1",
            "That standard deviation divides by n - 1. This course divides by n, as `np.std` does.",
            lambda values: (values - values.mean()) / values.std(ddof=1),
        ),
    ],
    hints=[
        "There are two moves: shift the values, and then scale them.",
        "`values - np.mean(values)` shifts them all at once. Put it in brackets before you divide.",
    ],
    may_use=FORMULAS,
)

CORRELATION = Exercise(
    signature="correlation(x, y)",
    solution=compute_correlation,
    case=cases.points,
    mistakes=[
        Mistake(
            "the sum, not the mean",
            "It is the sum of the products. r is their mean.",
            change=lambda r, x, y: r * len(x),
        ),
        Mistake(
            "the covariance",
            "That is the covariance, which has units. Put x and y in standard units first.",
            covariance,
        ),
        Mistake("the slope", "That is the slope. r treats x and y alike.", compute_slope),
        Mistake(
            "r squared",
            "That is the square of r, which has lost its sign.",
            lambda x, y: compute_correlation(x, y) ** 2,
        ),
        Mistake(
            "loses the sign",
            "The size is right, but r is negative when y falls as x rises.",
            lambda x, y: abs(compute_correlation(x, y)),
        ),
        *create_mistake_variants(
            "n in one part, n - 1 in the other",
            "One part divides by n, and another by n - 1. Use n throughout.",
            lambda x, y: compute_correlation(x, y) * len(x) / (len(x) - 1),
            lambda x, y: compute_correlation(x, y) * (len(x) - 1) / len(x),
        ),
        Mistake(
            "variance for standard deviation",
            "That divides by variances. Standard units divide by standard deviations.",
            lambda x, y: covariance(x, y) / (x.var() * y.var()),
        ),
        Mistake(
            "not averaged",
            "Those are the products, one for each point. r is their mean.",
            lambda x, y: (x - x.mean()) * (y - y.mean()) / (x.std() * y.std()),
        ),
    ],
    hints=[
        "Call your `standard_units` twice: once for x, and once for y.",
        "`*` multiplies two arrays in pairs, and `np.mean` averages the products.",
    ],
    may_use=FORMULAS,
    ready_made=["corrcoef", "correlation", "corr"],
)

SLOPE_FROM_R = Exercise(
    signature="slope_from_r(x, y, r)",
    solution=lambda x, y, r: r * y.std() / x.std(),
    case=generate_correlation_case,
    mistakes=[
        Mistake(
            "ratio upside down",
            "A slope is in units of y for each unit of x, so the spread of y goes on top.",
            lambda x, y, r: r * x.std() / y.std(),
        ),
        Mistake(
            "variance for standard deviation",
            "That is a ratio of variances. Use the standard deviations.",
            lambda x, y, r: r * y.var() / x.var(),
        ),
        Mistake(
            "ignores r",
            "That is the slope of these very points. Use the `r` that you are given.",
            lambda x, y, r: compute_slope(x, y),
        ),
        Mistake(
            "the ratio alone",
            "That is the slope if r were 1. Multiply it by r.",
            lambda x, y, r: y.std() / x.std(),
        ),
    ],
    hints=[
        "A step of `np.std(x)` across is a step of `r * np.std(y)` up.",
        "A slope is the rise divided by the run.",
    ],
    may_use=FORMULAS,
)

PREDICT_FROM_R = Exercise(
    signature="predict_from_r(x, y, x_new)",
    solution=fit_and_predict,
    case=generate_prediction_case,
    mistakes=[
        Mistake(
            "no shrinking",
            "That puts y as many standard deviations out as x is. Multiply by r on the way.",
            lambda x, y, x_new: y.mean() + y.std() * (x_new - x.mean()) / x.std(),
        ),
        Mistake(
            "left in standard units",
            "That is the prediction in standard units. Turn it back into the units of y.",
            lambda x, y, x_new: (fit_and_predict(x, y, x_new) - y.mean()) / y.std(),
        ),
        Mistake(
            "the mean is not added back",
            "That is the distance from the mean of y. Add that mean.",
            lambda x, y, x_new: fit_and_predict(x, y, x_new) - y.mean(),
        ),
        Mistake(
            "standard units of one number",
            "Your result is NaN, for not a number. One number has no spread of its own, so put "
            "`x_new` in standard units with the mean and standard deviation of x.",
            lambda x, y, x_new: np.nan,
        ),
        Mistake(
            "not centred",
            "`x_new` went in as it is. Subtract the mean of x from it first.",
            lambda x, y, x_new: y.mean() + compute_slope(x, y) * x_new,
        ),
    ],
    hints=[
        "`standard_units` cannot convert one number. Use the mean and standard deviation of x.",
        "To leave standard units, multiply by `np.std(y)`, and then add `np.mean(y)`.",
    ],
    may_use=["mean", "variance", "covariance"],
)

MEANS_ABOVE = Exercise(
    signature="means_above(x, y, cut)",
    solution=lambda x, y, cut: (x[x > cut].mean(), y[x > cut].mean()),
    case=generate_threshold_case,
    mistakes=[
        Mistake(
            "includes the cut",
            "You kept the rows in which x equals the cut. Keep only those above it.",
            lambda x, y, cut: (x[x >= cut].mean(), y[x >= cut].mean()),
        ),
        Mistake(
            "chooses y by itself",
            "You chose the y values by their own size. Choose the rows for both by x.",
            lambda x, y, cut: (x[x > cut].mean(), y[y > cut].sum() / (y > cut).sum()),
        ),
        Mistake(
            "averages the mask",
            "Those are the shares of values above the cut. Use the mask to pick out the values.",
            lambda x, y, cut: (np.mean(x > cut), np.mean(y > cut)),
        ),
        Mistake(
            "every row",
            "Those are the means of all the rows. Keep only the rows in which x is above the cut.",
            lambda x, y, cut: (x.mean(), y.mean()),
        ),
        create_swapped_pair_mistake("the mean of x", "the wrong order"),
    ],
    hints=[
        "`x > cut` is a mask that is True for the rows you want.",
        "Use that one mask on both arrays, as in `y[mask]`.",
    ],
    may_use=FORMULAS,
)

EXERCISES = [STANDARD_UNITS, CORRELATION, SLOPE_FROM_R, PREDICT_FROM_R, MEANS_ABOVE]
