"""Lab 03: interpreting MSE and R²."""

import numpy as np
from numpy.random import Generator

from helpers import fit_line, mse, variance
from helpers.checks import cases
from helpers.checks.exercise import FORMULAS, Case, Exercise, Mistake
from helpers.checks.labs import shared
from helpers.checks.labs.shared import adapt_mistakes, compute_slope, create_mistake_variants


def generate_mse_pair_case(rng: Generator, n: int) -> Case:
    """Return the MSEs of a line and of the baseline. The line's MSE is lower for a small `n`."""
    line_mse = cases.number(rng, n, n, n + 2)
    baseline_mse = cases.number(rng, n, 15, 17)
    squared_scale = cases.get_scale(n) ** 2
    return round(line_mse * squared_scale, 4), round(baseline_mse * squared_scale, 4)


def generate_stretch_case(rng: Generator, n: int) -> Case:
    """Return x, and a factor that is above 1 for a small `n` and below 1 for a large `n`."""
    return *cases.values(rng, n), round(8 / n, 2)


LINE_MSE = Exercise(
    signature="line_mse(x, y, b0, b1)",
    solution=lambda x, y, b0, b1: mse(y, b0 + b1 * x),
    case=cases.points_and_line,
    mistakes=[
        *adapt_mistakes(
            shared.PREDICT_MISTAKES, lambda formula, x, y, b0, b1: mse(y, formula(x, b0, b1))
        ),
        Mistake(
            "scores the best line",
            "That is the MSE of the best line. Score the line that b0 and b1 describe.",
            lambda x, y, b0, b1: fit_line(x, y).mse,
        ),
        *adapt_mistakes(shared.MSE_MISTAKES, lambda formula, x, y, b0, b1: formula(y, b0 + b1 * x)),
    ],
    hints=[
        "Two steps: work out the line's predictions, then score them against y.",
        "The predictions are `b0 + b1 * x`. The imported `mse(y, y_pred)` does the scoring.",
    ],
    may_use=FORMULAS,
)

BASELINE_MSE = Exercise(
    signature="baseline_mse(y)",
    solution=variance,
    case=cases.values,
    mistakes=[
        Mistake("the mean itself", "That is the guess. Return the MSE of that guess.", np.mean),
        Mistake(
            "guesses zero",
            "That is the MSE of always guessing zero. The baseline guesses the mean.",
            lambda y: np.mean(y**2),
        ),
        Mistake(
            "guesses the median",
            "That is the MSE of always guessing the median. The baseline guesses the mean.",
            lambda y: np.mean((y - np.median(y)) ** 2),
        ),
        Mistake(
            "deviations cancel",
            "Your total cancels to zero, as residuals do unless each is squared first.",
            lambda y: 0,
            needs="cancellation",
        ),
        *adapt_mistakes(
            shared.AVERAGING_MISTAKES, lambda formula, y: formula(y, np.full(len(y), y.mean()))
        ),
    ],
    hints=[
        "The baseline makes the same prediction for every point. What are its residuals?",
        "`y - np.mean(y)` gives the residuals. Square them, then average.",
    ],
    may_use=FORMULAS,
)

RMSE = Exercise(
    signature="rmse(y, y_pred)",
    solution=lambda y, y_pred: mse(y, y_pred) ** 0.5,
    case=cases.predictions,
    mistakes=[
        Mistake("no root", "That is the MSE, still in squared units. Undo the square.", mse),
        Mistake(
            "root before the mean",
            "You took the root of each square, or its size. Average the squares first.",
            lambda y, y_pred: np.mean(abs(y - y_pred)),
        ),
        *create_mistake_variants(
            "root of the sum",
            "You took the root of the sum. Divide by n before you take the root.",
            lambda y, y_pred: (mse(y, y_pred) * len(y)) ** 0.5,
            lambda y, y_pred: (mse(y, y_pred) / len(y)) ** 0.5,
        ),
        Mistake(
            "halves instead of rooting",
            "That is half the MSE, and not its square root.",
            lambda y, y_pred: mse(y, y_pred) / 2,
        ),
    ],
    hints=["Read the name backwards: error, square, mean, root.", "`np.sqrt` takes a square root."],
    may_use=FORMULAS,
)

SHARE_REMOVED = Exercise(
    signature="share_removed(line_error, baseline_error)",
    solution=lambda line_error, baseline_error: 1 - line_error / baseline_error,
    case=generate_mse_pair_case,
    mistakes=[
        Mistake(
            "the share left",
            "It is the share of the error that is left. Return the share that is gone.",
            lambda line_error, baseline_error: line_error / baseline_error,
        ),
        Mistake(
            "ratio upside down",
            "The ratio is upside down. A share of the baseline's error divides by that error.",
            lambda line_error, baseline_error: 1 - baseline_error / line_error,
        ),
        Mistake(
            "a difference, not a share",
            "That is the amount removed. Give it as a share of the baseline's error.",
            lambda line_error, baseline_error: baseline_error - line_error,
        ),
        shared.PERCENTAGE_MISTAKE,
        *create_mistake_variants(
            "never negative",
            "You kept the result from going below zero. Let it go where the formula takes it.",
            lambda line_error, baseline_error: max(0, 1 - line_error / baseline_error),
            lambda line_error, baseline_error: abs(1 - line_error / baseline_error),
        ),
    ],
    hints=[
        "If the error falls from 20 to 5, a quarter is left. What share is gone?",
        "`line_error / baseline_error` is the share that is left.",
    ],
    may_use=FORMULAS,
)

MIRROR_LINE = Exercise(
    signature="mirror_line(x, y)",
    solution=lambda x, y: (y.mean() + compute_slope(x, y) * x.mean(), -compute_slope(x, y)),
    case=cases.points,
    mistakes=[
        Mistake(
            "keeps the old intercept",
            "The old intercept makes the line miss the mean point.",
            lambda x, y: (fit_line(x, y).intercept, -compute_slope(x, y)),
        ),
        shared.create_swapped_pair_mistake("b0"),
        Mistake(
            "at right angles",
            "That slope is at right angles to the best line. The mirror line is just as steep.",
            lambda x, y: (y.mean() + x.mean() / compute_slope(x, y), -1 / compute_slope(x, y)),
        ),
        Mistake(
            "not mirrored",
            "That is the best line. Turn its slope round.",
            lambda x, y: fit_line(x, y)[1::-1],
        ),
        Mistake(
            "negates the intercept",
            "You mirrored the line in the x axis. It should still pass through the mean point.",
            lambda x, y: (-fit_line(x, y).intercept, -compute_slope(x, y)),
        ),
    ],
    hints=[
        "Find the new slope first. `fit_line(x, y).slope` is the slope of the best line.",
        "Any line through the mean point has b0 = (mean of y) - b1 * (mean of x). Use the new b1.",
    ],
    may_use=FORMULAS,
)

STRETCH = Exercise(
    signature="stretch(x, factor)",
    solution=lambda x, factor: x.mean() + factor * (x - x.mean()),
    case=generate_stretch_case,
    mistakes=[
        Mistake(
            "moves the mean",
            "You scaled the distances from zero, which moves the mean. Scale those from the mean.",
            lambda x, factor: factor * x,
        ),
        Mistake(
            "mean not added back",
            "Those are the new distances from the mean. Add the mean back.",
            lambda x, factor: factor * (x - x.mean()),
        ),
    ],
    hints=[
        "Three steps: measure each value from the mean, scale that distance, add the mean back.",
        "The distances are `x - np.mean(x)`.",
    ],
    may_use=FORMULAS,
)

EXERCISES = [LINE_MSE, RMSE, BASELINE_MSE, SHARE_REMOVED, MIRROR_LINE, STRETCH]
