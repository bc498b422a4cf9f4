"""The formulas, mistakes and exercises that several labs share."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from helpers import covariance, fit_line, mean, mse, variance
from helpers.checks import cases
from helpers.checks.exercise import Case, Exercise, Formula, Mistake
from helpers.inputs import Array


def compute_slope(x: Array, y: Array) -> float:
    """Return the least-squares slope of `y` on `x`."""
    return fit_line(x, y).slope


def compute_slope_through_origin(x: Array, y: Array) -> float:
    """Return the least-squares slope of `y` on `x` for a line whose intercept is fixed at zero."""
    return float(x @ y / (x @ x))


def compute_two_point_slope(x: Array, y: Array, start_index: int = 0, end_index: int = -1) -> float:
    """Return the slope of the line through the points at `start_index` and `end_index`."""
    return (y[end_index] - y[start_index]) / (x[end_index] - x[start_index])


def compute_ss_xx(x: Array) -> float:
    """Return the sum of the squared deviations of `x` from the mean of `x`."""
    return variance(x) * len(x)


def fit_and_predict(x: Array, y: Array, x_new: ArrayLike) -> Array:
    """Return the predictions at `x_new` of the least-squares line of `y` on `x`.

    Unlike `helpers.predict`, this function accepts an empty `x_new`.
    """
    fit = fit_line(x, y)
    return fit.intercept + fit.slope * np.asarray(x_new)


def generate_values_and_line(rng: Generator, n: int) -> Case:
    """Return `n` values of x, an intercept and a slope."""
    return *cases.values(rng, n), *cases.line(rng, n)


def create_mistake_variants(
    label: str, advice: str, *formulas: Formula, needs: str = ""
) -> list[Mistake]:
    """Return one `Mistake` for each of `formulas`, all with the same `label` and `advice`."""
    return [Mistake(label, advice, formula, needs) for formula in formulas]


def create_swapped_pair_mistake(
    first_result_name: str, label: str = "slope and intercept swapped"
) -> Mistake:
    """Return the mistake `label` of reversing two results. The advice names `first_result_name`."""
    advice = f"Your two numbers are in the wrong order. Return {first_result_name} first."
    return Mistake(label, advice, change=lambda pair, *case: pair[::-1])


def adapt_mistakes(mistakes: Iterable[Mistake], adapter: Callable[..., Any]) -> list[Mistake]:
    """Return `mistakes` for another exercise, with each formula as `adapter(formula, *case)`.

    A mistake that has a `change` instead of a formula is returned unchanged.
    """
    adapted_mistakes = []
    for mistake in mistakes:
        if mistake.formula is None:
            adapted_mistakes.append(mistake)
        else:
            adapted_mistakes.append(replace(mistake, formula=partial(adapter, mistake.formula)))
    return adapted_mistakes


PERCENTAGE_MISTAKE = Mistake(
    "a percentage",
    "It is a percentage. Return a share, so that all of it is 1.",
    change=lambda proportion, *case: 100 * proportion,
)

MEAN = Exercise(
    signature="mean(values)",
    solution=mean,
    case=cases.values,
    mistakes=[
        Mistake("the sum", "That is the total. A mean shares it out among the values.", np.sum),
        Mistake(
            "floor division",
            "`//` throws the decimals away. Divide with `/`.",
            lambda values: values.sum() // len(values),
            needs="FloorDiv",
        ),
        *create_mistake_variants(
            "the median",
            "That is the middle value, the median. The mean uses the size of every value.",
            np.median,
            lambda values: np.sort(values)[len(values) // 2],
        ),
        Mistake(
            "the midrange",
            "That is halfway between the smallest and the largest. The mean uses every value.",
            lambda values: (values.min() + values.max()) / 2,
        ),
        *create_mistake_variants(
            "returns inside the loop",
            "Only the first value is counted, and you have a `return` inside the loop.",
            lambda values: values[0] / len(values),
            lambda values: values[0],
            needs="return in a loop",
        ),
        *create_mistake_variants(
            "skips a point",
            "One value is left out of the total.",
            lambda values: values[1:].sum() / len(values),
            lambda values: values[:-1].sum() / len(values),
            lambda values: values[1:].mean(),
            lambda values: values[:-1].mean(),
        ),
        Mistake(
            "keeps only the last value",
            "Only the last value is counted.",
            lambda values: values[-1] / len(values),
        ),
        Mistake(
            "divides by n - 1",
            "You divided by n - 1. A mean divides by n.",
            lambda values: values.sum() / (len(values) - 1),
        ),
    ],
    hints=[
        "A mean needs two things: the total of the values, and how many there are.",
        "`sum(values)` adds them up, and `len(values)` counts them.",
    ],
)

SLOPE_MISTAKES = [
    Mistake(
        "np.cov over np.var",
        "Your slope is too large by n / (n - 1). `np.cov` divides by n - 1, but `np.var` by n.",
        lambda x, y: compute_slope(x, y) * len(x) / (len(x) - 1),
        needs="cov",
    ),
    *create_mistake_variants(
        "n in one part, n - 1 in the other",
        "Your slope is off by the ratio of n to n - 1. Divide both parts by the same number.",
        lambda x, y: compute_slope(x, y) * len(x) / (len(x) - 1),
        lambda x, y: compute_slope(x, y) * (len(x) - 1) / len(x),
    ),
    *create_mistake_variants(
        "two points only",
        "That is the rise over the run between two points. Least squares uses every point.",
        compute_two_point_slope,
        lambda x, y: compute_two_point_slope(x, y, 0, 1),
        lambda x, y: compute_two_point_slope(x, y, x.argmin(), x.argmax()),
        lambda x, y: np.ptp(y) / np.ptp(x),
    ),
    *create_mistake_variants(
        "an average of slopes",
        "That averages one ratio for each point. The slope is one sum divided by another.",
        lambda x, y: np.mean(np.diff(y) / np.diff(x)),
        lambda x, y: np.mean((y - y.mean()) / (x - x.mean())),
    ),
    Mistake(
        "a sum of ratios",
        "That adds up one ratio for each point. Add up the top and the bottom first, then divide.",
        lambda x, y: np.sum((y - y.mean()) / (x - x.mean())),
    ),
    *create_mistake_variants(
        "a ratio of sizes",
        "That compares the size of y with the size of x. A slope needs how they move together.",
        lambda x, y: y.mean() / x.mean(),
        lambda x, y: y.std() / x.std(),
        lambda x, y: y.var() / x.var(),
    ),
    Mistake(
        "x and y swapped",
        "That slope predicts x from y. The bottom of the ratio is the spread of x.",
        lambda x, y: compute_slope(y, x),
    ),
    Mistake(
        "ratio upside down",
        "The slope's ratio is upside down. The part that mixes x and y goes on top.",
        lambda x, y: 1 / compute_slope(x, y),
    ),
    Mistake(
        "the correlation",
        "That is the correlation, which has no units. A slope divides by the spread of x alone.",
        lambda x, y: covariance(x, y) / (variance(x) * variance(y)) ** 0.5,
    ),
    Mistake(
        "not centred",
        "You summed the raw values. Subtract each mean before you multiply.",
        compute_slope_through_origin,
    ),
    Mistake(
        "sums too early",
        "Something cancels to zero, as deviations do when added. Multiply them first.",
        lambda x, y: 0,
        needs="cancellation",
    ),
    *create_mistake_variants(
        "only one sum divided by n",
        "Your slope is off by a factor of n. Divide both parts of the ratio by n, or neither.",
        lambda x, y: compute_slope(x, y) * len(x),
        lambda x, y: compute_slope(x, y) / len(x),
    ),
]

INTERCEPT_MISTAKES = [
    Mistake(
        "adds instead of subtracting",
        "Check the sign in the intercept: from the mean point, you go back to x = 0.",
        lambda x, y: y.mean() + compute_slope(x, y) * x.mean(),
    ),
    Mistake(
        "means swapped",
        "The two means have changed places. The intercept is a height, so it starts from y.",
        lambda x, y: x.mean() - compute_slope(x, y) * y.mean(),
    ),
    Mistake(
        "the mean of y alone",
        "Your intercept is the mean of y: the line's height at the mean of x, not at x = 0.",
        lambda x, y: y.mean(),
    ),
    *create_mistake_variants(
        "one point's height",
        "Your intercept is one measured y. It should be the height of the line at x = 0.",
        lambda x, y: y[0],
        lambda x, y: y[x.argmin()],
        lambda x, y: y.min(),
    ),
    *create_mistake_variants(
        "through one point",
        "Your line goes through one of the measured points. The best goes through the mean point.",
        lambda x, y: y[0] - compute_slope(x, y) * x[0],
        lambda x, y: y[-1] - compute_slope(x, y) * x[-1],
    ),
]

PREDICT_MISTAKES = [
    Mistake(
        "slope and intercept swapped",
        "The coefficients have changed places: b0 is the intercept and b1 is the slope.",
        lambda x, b0, b1: b1 + b0 * x,
    ),
    Mistake(
        "no intercept",
        "Your line passes through zero. The intercept is missing.",
        lambda x, b0, b1: b1 * x,
    ),
]

AVERAGING_MISTAKES = [
    Mistake(
        "the sum, not the mean",
        "The squared residuals are added up, but not averaged.",
        lambda y, y_pred: mse(y, y_pred) * len(y),
    ),
    Mistake(
        "RMSE",
        "It has had a square root taken, as an RMSE has. MSE stays squared.",
        change=lambda result, *case: result**0.5,
    ),
    Mistake(
        "absolute errors",
        "You averaged the sizes of the residuals. MSE averages their squares.",
        lambda y, y_pred: np.mean(abs(y - y_pred)),
    ),
    Mistake(
        "divides by 2n",
        "That is half the MSE. Some courses divide by 2n, but this lab divides by n.",
        lambda y, y_pred: mse(y, y_pred) / 2,
    ),
    Mistake(
        "divides by n - 1",
        "You divided by n - 1. This lab divides by n.",
        lambda y, y_pred: mse(y, y_pred) * len(y) / (len(y) - 1),
    ),
    Mistake(
        "divides by n - 2",
        "You divided by n - 2, which estimates the noise. This lab's MSE divides by n.",
        lambda y, y_pred: mse(y, y_pred) * len(y) / (len(y) - 2),
    ),
]

MSE_MISTAKES = [
    *create_mistake_variants(
        "not squared",
        "The residuals are not squared, so misses above and below the line cancel.",
        lambda y, y_pred: np.mean(y - y_pred),
        lambda y, y_pred: np.mean(y_pred - y),
    ),
    *create_mistake_variants(
        "squared after averaging",
        "You squared after adding up. Square each residual first.",
        lambda y, y_pred: np.mean(y - y_pred) ** 2,
        lambda y, y_pred: np.sum(y - y_pred) ** 2 / len(y),
    ),
    *create_mistake_variants(
        "the squares subtracted",
        "That is a difference of squares. Subtract first, and then square.",
        lambda y, y_pred: np.mean(y**2 - y_pred**2),
        lambda y, y_pred: np.mean(y_pred**2 - y**2),
    ),
    *create_mistake_variants(
        "*2 for a square",
        "The residuals are doubled, not squared. A square is `** 2`.",
        lambda y, y_pred: np.mean((y - y_pred) * 2),
        lambda y, y_pred: np.mean((y_pred - y) * 2),
        needs="Mult",
    ),
    *AVERAGING_MISTAKES,
]
