"""Lab 06: fitting the line y = b0 + b1 x by gradient descent on the MSE."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from helpers.checks import cases
from helpers.checks.exercise import FORMULAS, Case, Exercise, Mistake
from helpers.checks.labs.shared import (
    create_mistake_variants,
    create_swapped_pair_mistake,
    generate_values_and_line,
)
from helpers.inputs import Array

NON_FITTING_FORMULAS = FORMULAS - {"fit_line", "fit_lines"}
SINGLE_STEP_CASE_SIZE = 5


def compute_gradient(x: Array, y: Array, intercept: float, slope: float) -> Array:
    """Return the partial derivatives of the MSE with respect to `intercept` and `slope`."""
    residuals = y - (intercept + slope * x)
    return -2 * np.array([residuals.mean(), (x * residuals).mean()])


def update_coefficients(
    x: Array, y: Array, intercept: float, slope: float, learning_rate: float
) -> Array:
    """Return `(intercept, slope)` after one step of gradient descent with `learning_rate`."""
    return np.array([intercept, slope]) - learning_rate * compute_gradient(x, y, intercept, slope)


def update_coefficients_sequentially(
    x: Array, y: Array, intercept: float, slope: float, learning_rate: float
) -> Array:
    """Return `(intercept, slope)` after an incorrect step of gradient descent.

    The step updates `intercept` first, and recomputes the gradient before updating `slope`.
    """
    new_intercept, _ = update_coefficients(x, y, intercept, slope, learning_rate)
    _, new_slope = update_coefficients(x, y, new_intercept, slope, learning_rate)
    return np.array([new_intercept, new_slope])


def compute_descent_path(x: Array, y: Array, learning_rate: float, step_count: int) -> Array:
    """Return `(intercept, slope)` at the start, (0, 0), and after each of `step_count` steps."""
    path = [np.zeros(2)]
    for _ in range(step_count):
        intercept, slope = path[-1]
        path.append(update_coefficients(x, y, intercept, slope, learning_rate))
    return np.array(path)


def get_learning_rate(n: int) -> float:
    """Return the learning rate for a case of size `n`."""
    return round(0.04 / n, 4)


def generate_step_case(rng: Generator, n: int) -> Case:
    """Return `n` points (x, y), an intercept, a slope and a learning rate."""
    return *cases.points_and_line(rng, n), get_learning_rate(n)


def generate_descent_case(rng: Generator, n: int) -> Case:
    """Return `n` points (x, y), a learning rate and a step count."""
    step_count = 1 if n == SINGLE_STEP_CASE_SIZE else n // 2
    return *cases.points(rng, n), get_learning_rate(n), step_count


class GradientMistake(NamedTuple):
    """A mistake in the gradient, which also affects the update of a gradient descent step."""

    label: str
    advice: str
    transform: Callable[[Array, int], Array]  # (correct gradient, point count) -> wrong gradient

    def adapt_to_gradient(self) -> Mistake:
        """Return this mistake for the exercise `gradient`."""

        def change_gradient(
            gradient: Array, x: Array, y: Array, intercept: float, slope: float
        ) -> Array:
            return self.transform(gradient, len(x))

        return Mistake(self.label, self.advice, change=change_gradient)

    def adapt_to_step(self) -> Mistake:
        """Return this mistake for the exercise `step`."""

        def change_step(
            updated_coefficients: Array,
            x: Array,
            y: Array,
            intercept: float,
            slope: float,
            learning_rate: float,
        ) -> Array:
            initial_coefficients = np.array([intercept, slope])
            # The update is proportional to the gradient, so `transform` also applies to the update.
            coefficient_update = updated_coefficients - initial_coefficients
            return initial_coefficients + self.transform(coefficient_update, len(x))

        return Mistake(self.label, self.advice, change=change_step)


GRADIENT_MISTAKES = [
    GradientMistake(
        "uphill",
        "A sign is reversed, so a step would climb the bowl.",
        lambda gradient, n: -gradient,
    ),
    GradientMistake(
        "a missing 2",
        "The 2 is missing. Differentiating a square brings it down.",
        lambda gradient, n: gradient / 2,
    ),
    GradientMistake(
        "a missing 1/n",
        "The 1/n is missing. The MSE is a mean, so its gradient is too.",
        lambda gradient, n: gradient * n,
    ),
    GradientMistake(
        "parts swapped",
        "The gradient's parts have changed places. The intercept's is first.",
        lambda gradient, n: gradient[::-1],
    ),
]


GRADIENT = Exercise(
    signature="gradient(x, y, b0, b1)",
    solution=compute_gradient,
    case=cases.points_and_line,
    mistakes=[
        *(mistake.adapt_to_gradient() for mistake in GRADIENT_MISTAKES),
        GradientMistake(
            "a missing x",
            "Both parts are the same. The slope's has a factor x.",
            lambda gradient, n: gradient[[0, 0]],
        ).adapt_to_gradient(),
        Mistake(
            "the MSE for the residuals",
            "The MSE stands where the residuals should. Each point has a residual of its own.",
            lambda x, y, b0, b1: -2 * np.mean((y - b0 - b1 * x) ** 2) * np.array([1, x.mean()]),
        ),
    ],
    hints=[
        "Both parts start from the residuals, `y - (b0 + b1 * x)`.",
        "The first part is -2 times their mean. In the second, each is multiplied by its x first.",
    ],
    may_use=NON_FITTING_FORMULAS,
)

STEP = Exercise(
    signature="step(x, y, b0, b1, rate)",
    solution=update_coefficients,
    case=generate_step_case,
    mistakes=[
        Mistake(
            "second gradient after the first update",
            "You moved b0 and then measured the gradient again. Use one gradient for both moves.",
            update_coefficients_sequentially,
        ),
        Mistake(
            "no learning rate",
            "You moved by the whole gradient. Scale the move by `rate`.",
            lambda x, y, b0, b1, rate: update_coefficients(x, y, b0, b1, 1),
        ),
        Mistake(
            "the move, not the place",
            "That is how far the step moves. Return where it lands.",
            lambda x, y, b0, b1, rate: -rate * compute_gradient(x, y, b0, b1),
        ),
        *(mistake.adapt_to_step() for mistake in GRADIENT_MISTAKES),
        GradientMistake(
            "one move for both",
            "b1 moves just as b0 does. Each has its own gradient.",
            lambda gradient, n: gradient[[0, 0]],
        ).adapt_to_step(),
    ],
    hints=[
        "Call your `gradient` once: `g0, g1 = gradient(x, y, b0, b1)`.",
        "The gradient points uphill, so take `rate * g0` away from b0. Do the same for b1.",
    ],
    may_use=NON_FITTING_FORMULAS,
)

DESCEND = Exercise(
    signature="descend(x, y, rate, steps)",
    solution=compute_descent_path,
    case=generate_descent_case,
    mistakes=[
        Mistake(
            "only the last position",
            "That is where the walk ends. Return a list of every position on the way.",
            lambda *case: compute_descent_path(*case)[-1],
        ),
        Mistake(
            "no starting point",
            "The path should begin with the starting point, (0, 0).",
            lambda *case: compute_descent_path(*case)[1:],
        ),
        Mistake(
            "one step short",
            "The last position is missing. After `steps` steps the path has `steps + 1` of them.",
            lambda *case: compute_descent_path(*case)[:-1],
        ),
        Mistake(
            "never moves on",
            "The path repeats its first step. Each step should start where the last one landed.",
            lambda x, y, rate, steps: compute_descent_path(x, y, rate, 1)[[0] + [1] * steps],
        ),
        Mistake(
            "returns inside the loop",
            "You take only one step, and you have a `return` inside the loop.",
            lambda x, y, rate, steps: compute_descent_path(x, y, rate, 1),
            needs="return in a loop",
        ),
    ],
    hints=[
        "Start with `b0, b1 = 0, 0` and `path = [(b0, b1)]`.",
        "In a loop, let `step` give you the new b0 and b1, and append that pair to the path.",
    ],
    may_use=NON_FITTING_FORMULAS,
)

STANDARDISE = Exercise(
    signature="standardise(x)",
    solution=lambda x: (x - x.mean()) / x.std(),
    case=cases.values,
    mistakes=[
        Mistake("not centred", "Subtract the mean before you divide.", lambda x: x / x.std()),
        Mistake(
            "not scaled",
            "The values are centred. Now divide by their standard deviation.",
            lambda x: x - x.mean(),
        ),
        Mistake(
            "divides by the variance",
            "You divided by the variance. Use its square root, the standard deviation.",
            lambda x: (x - x.mean()) / x.var(),
        ),
        Mistake(
            "divides by n - 1",
            "Your standard deviation divides by n - 1. This lab divides by n.",
            lambda x: (x - x.mean()) / x.std(ddof=1),
        ),
        *create_mistake_variants(
            "scales by the range",
            "That scales by the range or the largest value. Use the mean and standard deviation.",
            lambda x: (x - x.min()) / np.ptp(x),
            lambda x: (x - x.mean()) / np.ptp(x),
            lambda x: x / x.max(),
        ),
        Mistake(
            "missing brackets",
            "Only the mean was divided. Put brackets round the subtraction.",
            lambda x: x - x.mean() / x.std(),
        ),
    ],
    hints=[
        "Subtract first, then divide.",
        "`np.mean(x)` and `np.std(x)` are the two numbers you need.",
    ],
    may_use=NON_FITTING_FORMULAS,
)

ORIGINAL_UNITS = Exercise(
    signature="original_units(x, c0, c1)",
    solution=lambda x, c0, c1: (c0 - c1 * x.mean() / x.std(), c1 / x.std()),
    case=generate_values_and_line,
    mistakes=[
        Mistake(
            "keeps the intercept",
            "c0 is the height at the mean of x, and b0 is that at x = 0.",
            lambda x, c0, c1: (c0, c1 / x.std()),
        ),
        *create_mistake_variants(
            "multiplies by the spread",
            "c1 is the rise over one standard deviation of x. For the rise over one unit, divide.",
            lambda x, c0, c1: (c0 - c1 * x.std() * x.mean(), c1 * x.std()),
            lambda x, c0, c1: (c0, c1 * x.std()),
        ),
        Mistake(
            "old slope in the intercept",
            "Use the new slope, not c1, to find the intercept.",
            lambda x, c0, c1: (c0 - c1 * x.mean(), c1 / x.std()),
        ),
        create_swapped_pair_mistake("b0"),
        Mistake(
            "coefficients treated as values of x",
            "That turns c0 and c1 back as if they were values of z. Multiply out the line instead.",
            lambda x, c0, c1: (c0 * x.std() + x.mean(), c1 * x.std() + x.mean()),
        ),
    ],
    hints=[
        "Multiply out c0 + c1 * (x - mean) / sd. What stands in front of x is b1.",
        "b1 is `c1 / np.std(x)`. The line has height c0 at the mean of x; go back from there to 0.",
    ],
    may_use=NON_FITTING_FORMULAS,
)

EXERCISES = [GRADIENT, STEP, DESCEND, STANDARDISE, ORIGINAL_UNITS]
