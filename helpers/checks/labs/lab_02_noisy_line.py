"""Lab 02: the line y = a x + b, in pure Python and in NumPy."""

from dataclasses import replace
from typing import Any

import numpy as np

from helpers import covariance, fit_line, variance
from helpers.checks import cases
from helpers.checks.exercise import Exercise, Mistake
from helpers.checks.labs import shared
from helpers.checks.labs.shared import adapt_mistakes, compute_slope, create_mistake_variants
from helpers.inputs import Array


def fit_line_with_slope(slope: Any, x: Array, y: Array) -> tuple[Any, Any]:
    """Return `(slope, intercept)` for the line with `slope` through the means of `x` and `y`."""
    return slope, y.mean() - slope * x.mean()


# `variance(values)` equals `covariance(values, values)`, so both exercises use COVARIANCE_MISTAKES.
COVARIANCE_MISTAKES = [
    Mistake(
        "divides by n - 1",
        "You divided by n - 1. This lab divides by n.",
        lambda x, y: covariance(x, y) * len(x) / (len(x) - 1),
    ),
    Mistake(
        "does not divide",
        "The points are added up, but not averaged.",
        lambda x, y: covariance(x, y) * len(x),
    ),
    *create_mistake_variants(
        "not centred",
        "You multiplied the raw values. Subtract the mean from each one first.",
        lambda x, y: np.mean(x * y),
        lambda x, y: np.sum(x * y),
    ),
    Mistake(
        "returns inside the loop",
        "Only the first point is counted, and you have a `return` inside the loop.",
        lambda x, y: (x[0] - x.mean()) * (y[0] - y.mean()) / len(x),
        needs="return in a loop",
    ),
]

FIT_MISTAKES = [
    shared.create_swapped_pair_mistake("the slope a"),
    Mistake("no intercept", "The intercept is missing. Return both, as `a, b`.", compute_slope),
    Mistake(
        "an intercept of zero",
        "Your intercept is zero for every input. Work it out from the means of the data as given.",
        lambda x, y: (compute_slope(x, y), 0),
    ),
    *create_mistake_variants(
        "the whole np.cov matrix",
        "`np.cov` returns a 2 by 2 table, so your a is a table too. Use the deviations instead.",
        lambda x, y: fit_line_with_slope(np.cov(x, y) / variance(x), x, y),
        lambda x, y: fit_line_with_slope(np.cov(x, y, bias=True) / variance(x), x, y),
        needs="cov",
    ),
    Mistake(
        "x and y swapped",
        "That line predicts x from y. The two have changed places.",
        lambda x, y: fit_line(y, x)[:2],
    ),
    *adapt_mistakes(
        shared.SLOPE_MISTAKES, lambda formula, x, y: fit_line_with_slope(formula(x, y), x, y)
    ),
    *adapt_mistakes(
        shared.INTERCEPT_MISTAKES, lambda formula, x, y: (compute_slope(x, y), formula(x, y))
    ),
]

VARIANCE = Exercise(
    signature="variance(values)",
    solution=variance,
    case=cases.values,
    mistakes=[
        *adapt_mistakes(COVARIANCE_MISTAKES, lambda formula, values: formula(values, values)),
        Mistake(
            "deviations cancel",
            "Your total cancels to zero, as deviations do unless each is squared before you add.",
            lambda values: 0,
            needs="cancellation",
        ),
        Mistake(
            "sizes for squares",
            "You averaged the sizes of the deviations. A variance averages their squares.",
            lambda values: np.mean(abs(values - values.mean())),
        ),
        Mistake(
            "the standard deviation",
            "It has had a square root taken, as a standard deviation has. Variance stays squared.",
            change=lambda result, values: result**0.5,
        ),
    ],
    hints=[
        "Find the mean first. Then ask how far each value is from it.",
        "Loop over the values, and add `(value - centre) ** 2` to a running total.",
    ],
    pure_python=True,
)

COVARIANCE = Exercise(
    signature="covariance(x, y)",
    solution=covariance,
    case=cases.points,
    mistakes=[
        *COVARIANCE_MISTAKES,
        Mistake(
            "deviations cancel",
            "Your total cancels to zero, as deviations do unless each deviation of x is first "
            "multiplied by its own partner from y.",
            lambda x, y: 0,
            needs="cancellation",
        ),
        Mistake(
            "the correlation",
            "That is the correlation. A covariance is not divided by the spreads.",
            lambda x, y: np.corrcoef(x, y)[0, 1],
        ),
        *create_mistake_variants(
            "two spreads multiplied",
            "That multiplies the spread of x by that of y. Multiply the deviations pair by pair.",
            lambda x, y: x.var() * y.var(),
            lambda x, y: x.std() * y.std(),
        ),
        *create_mistake_variants(
            "the whole np.cov matrix",
            "`np.cov` returns a 2 by 2 table. This exercise wants one number, from your own loop.",
            np.cov,
            lambda x, y: np.cov(x, y, bias=True),
            needs="cov",
        ),
    ],
    hints=[
        "It is like the variance, but each deviation of x is multiplied by its partner from y.",
        "`for xi, yi in zip(x, y):` walks through both lists in step.",
    ],
    pure_python=True,
)

FIT_LISTS = Exercise(
    signature="fit_lists(x, y)",
    solution=lambda x, y: fit_line(x, y)[:2],
    case=cases.points,
    mistakes=FIT_MISTAKES,
    hints=[
        "You have written every part already: `mean`, `variance` and `covariance`.",
        "Work out `a` first, since `b` needs it. `return a, b` hands back both.",
    ],
    avoid=["fit_numpy"],
    pure_python=True,
)

FIT_NUMPY = replace(
    FIT_LISTS,
    signature="fit_numpy(x, y)",
    hints=[
        "`dx = x - np.mean(x)` gives every deviation at once, with no loop.",
        "The covariance is `np.mean(dx * dy)`. The variance is built the same way.",
    ],
    avoid=["variance", "covariance", "fit_lists"],
    pure_python=False,
    vectorised=True,
)

EXERCISES = [replace(shared.MEAN, pure_python=True), VARIANCE, COVARIANCE, FIT_LISTS, FIT_NUMPY]
