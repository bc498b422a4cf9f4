"""Lab 01: the line y = b0 + b1 x, from the means to the plot."""

from typing import Any

import numpy as np
from numpy.random import Generator

from helpers import fit_line, mse, r_squared, variance
from helpers.checks import cases
from helpers.checks.exercise import Case, Exercise, Mistake
from helpers.checks.labs import shared
from helpers.checks.labs.shared import create_mistake_variants, fit_and_predict
from helpers.checks.plot_mistakes import find_plot_mistake
from helpers.inputs import Array


def generate_plot_case(rng: Generator, n: int) -> Case:
    """Return `n` points (x, y) in ascending order of x, and the least-squares predictions."""
    x, y = cases.points(rng, n)
    sort_indices = np.argsort(x)
    return x[sort_indices], y[sort_indices], fit_and_predict(x, y, x[sort_indices])


def plot_fit(ax: Any, x: Array, y: Array, y_pred: Array) -> None:
    """Draw the points (x, y) and the line (x, y_pred), with axis labels, a title and a legend."""
    ax.plot(x, y, "o", x, y_pred)
    ax.set(xlabel="x", ylabel="y", title="A fitted line")
    ax.legend(["data", "fit"])


SLOPE = Exercise(
    signature="slope(x, y)",
    solution=shared.compute_slope,
    case=cases.points,
    mistakes=shared.SLOPE_MISTAKES,
    hints=[
        "Start with the deviations: how far each x is from its mean, and the same for y.",
        "On arrays, `dx = x - mean(x)` gives all the deviations of x at once.",
        "SS_xy is `np.sum(dx * dy)`. SS_xx is built the same way, from `dx` alone.",
    ],
)

INTERCEPT = Exercise(
    signature="intercept(x, y)",
    solution=lambda x, y: fit_line(x, y).intercept,
    case=cases.points,
    mistakes=shared.INTERCEPT_MISTAKES,
    hints=[
        "The line passes through the mean point. How far does it drop on the way back to x = 0?",
        "You can call your own `mean` and `slope` here. The drop is `slope(x, y) * mean(x)`.",
    ],
)

PREDICT = Exercise(
    signature="predict(x, b0, b1)",
    solution=lambda x, b0, b1: b0 + b1 * x,
    case=shared.generate_values_and_line,
    mistakes=shared.PREDICT_MISTAKES,
    hints=[
        "Each prediction starts at the intercept, and rises by the slope for every unit of x.",
        "No loop is needed: `b1 * x` multiplies every value in the array.",
    ],
)

MSE = Exercise(
    signature="mse(y, y_pred)",
    solution=mse,
    case=cases.predictions,
    mistakes=shared.MSE_MISTAKES,
    hints=[
        "Read the name backwards: find the errors, square them, take the mean.",
        "The errors are `y - y_pred`, and `** 2` squares each one.",
    ],
)

R_SQUARED = Exercise(
    signature="r_squared(y, y_pred)",
    solution=r_squared,
    case=cases.predictions,
    mistakes=[
        Mistake(
            "the unexplained share",
            "That is the share of the variation left over. R² is the share that is explained.",
            lambda y, y_pred: 1 - r_squared(y, y_pred),
        ),
        *create_mistake_variants(
            "a mean over a sum",
            "One part of your ratio is a mean and the other is a sum. Make them both sums.",
            lambda y, y_pred: 1 - mse(y, y_pred) / (variance(y) * len(y)),
            lambda y, y_pred: 1 - mse(y, y_pred) * len(y) / variance(y),
        ),
        Mistake(
            "arguments swapped",
            "SS_tot measures the spread of the observed y. Yours measures that of the predictions.",
            lambda y, y_pred: r_squared(y_pred, y),
        ),
        Mistake(
            "the squared correlation",
            "That is the squared correlation. It matches R² on the best line, but not on others.",
            lambda y, y_pred: fit_line(y, y_pred).r_squared,
        ),
        Mistake(
            "the correlation",
            "That is the correlation of y with the predictions. R² compares two sums of squares.",
            lambda y, y_pred: np.corrcoef(y, y_pred)[0, 1],
        ),
        *create_mistake_variants(
            "a sum of ratios",
            "You divide point by point. Work out each whole sum first, and then divide once.",
            lambda y, y_pred: 1 - np.sum((y - y_pred) ** 2 / (y - y.mean()) ** 2),
            lambda y, y_pred: 1 - np.mean((y - y_pred) ** 2 / (y - y.mean()) ** 2),
        ),
        Mistake(
            "sizes for squares",
            "You added up the sizes of the misses. R² adds up their squares.",
            lambda y, y_pred: 1 - np.sum(abs(y - y_pred)) / np.sum(abs(y - y.mean())),
        ),
        Mistake(
            "one minus the MSE",
            "That is 1 minus the MSE. R² compares the error with that of guessing the mean.",
            lambda y, y_pred: 1 - mse(y, y_pred),
        ),
        shared.PERCENTAGE_MISTAKE,
        *create_mistake_variants(
            "explained over total",
            "The spread of the predictions over SS_tot is R² only on the best line. Use SS_res.",
            lambda y, y_pred: np.mean((y_pred - y.mean()) ** 2) / variance(y),
            lambda y, y_pred: variance(y_pred) / variance(y),
        ),
    ],
    hints=[
        "You need two sums of squares: the misses of the line, and the misses of the mean.",
        "SS_res is `np.sum((y - y_pred) ** 2)`. For SS_tot, the mean of y is the prediction.",
    ],
)

PLOT_FIT = Exercise(
    signature="plot_fit(ax, x, y, y_pred)",
    solution=plot_fit,
    case=generate_plot_case,
    mistakes=[],
    hints=[
        "Draw the data with `ax.scatter`, and the predictions with `ax.plot`.",
        'Name each as you draw it, as in `ax.scatter(x, y, label="measured")`.',
        "Then call `ax.set_xlabel`, `ax.set_ylabel`, `ax.set_title` and `ax.legend`.",
    ],
    fault_in_picture=find_plot_mistake,
)

EXERCISES = [shared.MEAN, SLOPE, INTERCEPT, PREDICT, MSE, R_SQUARED, PLOT_FIT]
