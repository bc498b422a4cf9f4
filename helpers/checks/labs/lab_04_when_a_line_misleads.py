"""Lab 04: residuals, leverage, swapped axes and extrapolation."""

from numpy.random import Generator

from helpers import fit_line, residuals
from helpers.checks import cases
from helpers.checks.exercise import FORMULAS, Case, Exercise, Mistake
from helpers.checks.labs.shared import (
    compute_slope,
    compute_ss_xx,
    create_mistake_variants,
    fit_and_predict,
)
from helpers.inputs import Array


def add_at_index(y: Array, index: int, increment: float) -> Array:
    """Return a copy of `y` with `increment` added to `y[index]`."""
    incremented_y = y.astype(float)
    incremented_y[index] += increment
    return incremented_y


def compute_ss_xx_proportion(x: Array, index: int) -> float:
    """Return the proportion of SS_xx that `x[index]` contributes."""
    return float((x[index] - x.mean()) ** 2 / compute_ss_xx(x))


def generate_slope_change_case(rng: Generator, n: int) -> Case:
    """Return x, y, an index, and an increment for y[index] that is negative if `n % 3` is 2."""
    x, y = cases.points(rng, n)
    index = cases.position(rng, x)
    sign = -1 if n % 3 == 2 else 1
    return x, y, index, sign * cases.number(rng, n, 3, 9)


def generate_leverage_case(rng: Generator, n: int) -> Case:
    """Return `n` values of x, and an index into x."""
    (x,) = cases.values(rng, n)
    return x, cases.position(rng, x)


def generate_forecast_case(rng: Generator, n: int) -> Case:
    """Return x, y, and an `x_new` near 0, above 15 or below -15 when `n % 3` is 0, 1 or 2."""
    lower_bound, upper_bound = [(-1, 1), (15, 40), (-40, -15)][n % 3]
    return *cases.points(rng, n), cases.number(rng, n, lower_bound, upper_bound)


RESIDUALS = Exercise(
    signature="residuals(y, y_pred)",
    solution=residuals,
    case=cases.predictions,
    mistakes=[
        Mistake(
            "predicted minus observed",
            "The signs are reversed. A point above the line has a positive residual.",
            lambda y, y_pred: y_pred - y,
        ),
        *create_mistake_variants(
            "signs lost",
            "Keep the signs. They show which side of the line each point is on.",
            lambda y, y_pred: abs(y - y_pred),
            lambda y, y_pred: (y - y_pred) ** 2,
        ),
    ],
    hints=[
        "If you observed 7 and predicted 5, the residual is +2.",
        "Subtracting one array from another works point by point.",
    ],
    may_use=FORMULAS - {"residuals"},
)

SLOPE_CHANGE = Exercise(
    signature="slope_change(x, y, i, lift)",
    solution=lambda x, y, i, lift: compute_slope(x, add_at_index(y, i, lift)) - compute_slope(x, y),
    case=generate_slope_change_case,
    mistakes=[
        Mistake(
            "the new slope",
            "That is the new slope. Return how much it has changed.",
            lambda x, y, i, lift: compute_slope(x, add_at_index(y, i, lift)),
        ),
        Mistake(
            "old minus new",
            "The sign is reversed. A change is the new value minus the old.",
            lambda x, y, i, lift: compute_slope(x, y) - compute_slope(x, add_at_index(y, i, lift)),
        ),
        Mistake(
            "replaces the value",
            "You set the point to `lift`. Add `lift` to where it was.",
            lambda x, y, i, lift: (
                compute_slope(x, add_at_index(y, i, lift - y[i])) - compute_slope(x, y)
            ),
        ),
        Mistake(
            "no change",
            "You get zero every time. The two fits should differ in the height of one point.",
            lambda x, y, i, lift: 0,
        ),
    ],
    hints=[
        "Fit twice: once to y as it is, and once to a copy in which one value is raised.",
        "`moved = y.copy()` makes the copy. Then `moved[i] += lift` leaves y alone.",
    ],
    may_use=FORMULAS,
)

LEVERAGE = Exercise(
    signature="leverage(x, i)",
    solution=lambda x, i: 1 / len(x) + compute_ss_xx_proportion(x, i),
    case=generate_leverage_case,
    mistakes=[
        Mistake(
            "no 1/n", "The 1/n is missing. Every point has at least that.", compute_ss_xx_proportion
        ),
        Mistake(
            "variance for SS_xx",
            "You divided by the variance. SS_xx is the sum of the squares, not their mean.",
            lambda x, i: 1 / len(x) + compute_ss_xx_proportion(x, i) * len(x),
        ),
        Mistake(
            "not squared",
            "The point's distance from the mean is not squared.",
            lambda x, i: 1 / len(x) + (x[i] - x.mean()) / compute_ss_xx(x),
        ),
        Mistake(
            "not centred",
            "You used the raw values of x. Subtract their mean first.",
            lambda x, i: 1 / len(x) + x[i] ** 2 / (x @ x),
        ),
    ],
    hints=[
        "Find the squared distance of every x from the mean. You need one of them, and their sum.",
        "With `squares = (x - np.mean(x)) ** 2`, the top of the fraction is `squares[i]`.",
    ],
    may_use=FORMULAS,
)

SWAPPED_SLOPE = Exercise(
    signature="swapped_slope(x, y)",
    solution=lambda x, y: 1 / compute_slope(y, x),
    case=cases.points,
    mistakes=[
        Mistake(
            "not turned back",
            "That slope is x per unit of y. Turn it into y per unit of x.",
            lambda x, y: compute_slope(y, x),
        ),
        *create_mistake_variants(
            "not swapped",
            "That comes from the usual fit of y from x. This exercise fits x from y.",
            compute_slope,
            lambda x, y: 1 / compute_slope(x, y),
        ),
    ],
    hints=[
        "`fit_line(y, x)` predicts x from y. Its slope is in units of x per unit of y.",
        "If x rises by 0.25 for each unit of y, then y rises by 4 for each unit of x.",
    ],
    may_use=FORMULAS,
)

FORECAST = Exercise(
    signature="forecast(x, y, x_new)",
    solution=fit_and_predict,
    case=generate_forecast_case,
    mistakes=[
        Mistake(
            "no intercept",
            "Your line passes through zero. The intercept is missing.",
            lambda x, y, x_new: compute_slope(x, y) * x_new,
        ),
        Mistake(
            "slope and intercept swapped",
            "The slope and the intercept have changed places.",
            lambda x, y, x_new: compute_slope(x, y) + fit_line(x, y).intercept * x_new,
        ),
        Mistake(
            "predicts at the old x",
            "Those are the predictions for the old data. Predict at `x_new`.",
            lambda x, y, x_new: fit_and_predict(x, y, x),
        ),
        *create_mistake_variants(
            "starts from one point",
            "That carries on from one measured point. Use the fitted line's own height.",
            lambda x, y, x_new: y[-1] + compute_slope(x, y) * (x_new - x[-1]),
            lambda x, y, x_new: y[0] + compute_slope(x, y) * (x_new - x[0]),
        ),
    ],
    hints=[
        "Fit the line to x and y. Then find its height at `x_new`.",
        "After `fit = fit_line(x, y)`, you have `fit.intercept` and `fit.slope`.",
    ],
    may_use=FORMULAS,
)

EXERCISES = [RESIDUALS, SLOPE_CHANGE, LEVERAGE, SWAPPED_SLOPE, FORECAST]
