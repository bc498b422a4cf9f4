"""Lab 09: a permutation test, the t statistic, and confidence and prediction intervals.

Permutations are passed as arguments, so each exercise has a deterministic result.
"""

from functools import partial

import numpy as np
from numpy.random import Generator

from helpers import fit_line, fit_lines
from helpers.checks import cases
from helpers.checks.exercise import FORMULAS, Case, Exercise, Formula, Mistake
from helpers.checks.labs.shared import (
    PERCENTAGE_MISTAKE,
    compute_slope,
    compute_ss_xx,
    create_mistake_variants,
    create_swapped_pair_mistake,
    fit_and_predict,
)
from helpers.inputs import Array


def estimate_sigma(x: Array, y: Array, ddof: int = 2) -> float:
    """Return the estimated standard deviation of the noise: `sqrt(SS_res / (n - ddof))`."""
    n = len(x)
    ss_res = fit_line(x, y).mse * n
    return float(np.sqrt(ss_res / (n - ddof)))


def compute_t_statistic(x: Array, y: Array, ddof: int = 2) -> float:
    """Return the slope divided by its standard error, with `n - ddof` degrees of freedom."""
    return compute_slope(x, y) / estimate_sigma(x, y, ddof) * float(np.sqrt(compute_ss_xx(x)))


def compute_interval(
    x: Array,
    y: Array,
    x_new: Array,
    t_critical: float,
    *,
    for_new_point: bool,
    ddof: int = 2,
    include_distance_term: bool = True,
    exponent: float = 0.5,
) -> tuple[Array, Array]:
    """Return the prediction interval at `x_new` if `for_new_point`, else the confidence interval.

    Non-default values of `ddof`, `include_distance_term` and `exponent` reproduce known mistakes.
    """
    variance_factor: float | Array = 1 / len(x)
    if for_new_point:
        variance_factor += 1
    if include_distance_term:
        variance_factor += (x_new - x.mean()) ** 2 / compute_ss_xx(x)
    margin = t_critical * estimate_sigma(x, y, ddof) * variance_factor**exponent
    y_pred = fit_and_predict(x, y, x_new)
    return y_pred - margin, y_pred + margin


def create_divisor_mistakes(solution: Formula) -> list[Mistake]:
    """Return the mistakes of dividing SS_res by n or n - 1. `solution` must accept `ddof`."""
    return create_mistake_variants(
        "does not divide by n - 2",
        "To estimate the noise s, divide SS_res by n - 2: the fit has used up two numbers.",
        partial(solution, ddof=0),
        partial(solution, ddof=1),
    )


def create_interval_mistakes(*, for_new_point: bool) -> list[Mistake]:
    """Return the mistakes of the prediction (`for_new_point`) or the confidence interval."""
    solution = partial(compute_interval, for_new_point=for_new_point)
    return [
        *create_divisor_mistakes(solution),
        Mistake(
            "the same width everywhere",
            "The width should grow with the distance of `x_new` from the mean of x.",
            partial(solution, include_distance_term=False),
        ),
        Mistake(
            "no root", "The square root round the sum is missing.", partial(solution, exponent=1)
        ),
        *create_mistake_variants(
            "ignores t",
            "Your interval does not depend on the argument `t`. That is the multiplier to use.",
            lambda x, y, x_new, t: solution(x, y, x_new, compute_t_statistic(x, y)),
            lambda x, y, x_new, t: solution(x, y, x_new, 1),
            lambda x, y, x_new, t: solution(x, y, x_new, 2),
            lambda x, y, x_new, t: solution(x, y, x_new, 1.96),
            lambda x, y, x_new, t: solution(x, y, x_new, 2.07),
        ),
        Mistake(
            "half of the width",
            "That is how far the interval reaches. Return its low end and its high end.",
            lambda *case: np.ptp(solution(*case)) / 2,
        ),
        create_swapped_pair_mistake("the low end", "the wrong order"),
    ]


def generate_permutations_case(rng: Generator, n: int) -> Case:
    """Return x, y, and `n // 2` permutations of the row indices."""
    x, y = cases.points(rng, n)
    permutations = np.array([rng.permutation(n) for _ in range(n // 2)])
    return x, y, permutations


def generate_p_value_case(rng: Generator, n: int) -> Case:
    """Return slopes and the observed slope. The two tails differ in size; `n` > 4 adds a tie."""
    observed_slope = cases.number(rng, n, 2, 9) * cases.get_parity_sign(n)
    slope_ratios = np.resize([1.5, -2, 0.5, 2.5, -1, 1.01, 0.75, 0.99, -0.99], n)
    slopes = rng.permutation(slope_ratios) * observed_slope
    return slopes.round(6), observed_slope


def generate_interval_case(rng: Generator, n: int) -> Case:
    """Return x, y, an `x_new` that is negative if `n % 4` is 2 or 3, and a t critical value."""
    x_new = cases.number(rng, n, 9, 15) * cases.get_parity_sign(n // 2) * cases.get_scale(n)
    x, y = cases.points(rng, n)
    t_critical = rng.uniform(2.2, 3.4)
    t_decimal_places = 1 if cases.is_integer_case(n) else 3
    return x, y, round(x_new, 3), round(t_critical, t_decimal_places)


SHUFFLED_SLOPES = Exercise(
    signature="shuffled_slopes(x, y, orders)",
    solution=lambda x, y, orders: fit_lines(x, y[orders]).slope,
    case=generate_permutations_case,
    mistakes=[
        Mistake(
            "keeps the pairs",
            "Every slope is the observed one, so each y still has its own x. Reorder only y.",
            lambda x, y, orders: np.full(len(orders), compute_slope(x, y)),
        ),
        Mistake(
            "shuffles x",
            "You reordered x. That is as good a shuffle, but this exercise asks you to reorder y.",
            lambda x, y, orders: fit_lines(x[orders], np.tile(y, (len(orders), 1))).slope,
        ),
        Mistake(
            "fits the positions",
            "You fitted `orders` itself. It holds positions: use them to pick values from y.",
            lambda x, y, orders: fit_lines(x, orders).slope,
        ),
        Mistake(
            "the whole fit",
            "You returned the whole fit. Return only its slopes.",
            lambda x, y, orders: fit_lines(x, y[orders]),
        ),
    ],
    hints=[
        "`y[orders]` is a table with one shuffled y in each row.",
        "`fit_lines(x, ys)` fits every row of `ys`. The result has a field called `slope`.",
    ],
    may_use=FORMULAS,
)

P_VALUE = Exercise(
    signature="p_value(slopes, observed)",
    solution=lambda slopes, observed: np.mean(abs(slopes) >= abs(observed)),
    case=generate_p_value_case,
    mistakes=[
        Mistake(
            "a count",
            "It is a count of shuffles. Return their share, from 0 to 1.",
            change=lambda proportion, slopes, observed: proportion * len(slopes),
        ),
        PERCENTAGE_MISTAKE,
        *create_mistake_variants(
            "one side only",
            "You counted steep slopes in one direction only. Compare sizes, without their signs.",
            lambda slopes, observed: np.mean(slopes >= observed),
            lambda slopes, observed: np.mean(slopes > observed),
            lambda slopes, observed: np.mean(slopes >= abs(observed)),
        ),
        Mistake(
            "fails on a falling line",
            "The observed slope may be negative too. Take the size of both.",
            lambda slopes, observed: np.mean(abs(slopes) >= observed),
        ),
        Mistake(
            "leaves out ties",
            'A slope that is exactly as steep counts too: "at least" is `>=`.',
            lambda slopes, observed: np.mean(abs(slopes) > abs(observed)),
        ),
        *create_mistake_variants(
            "counts the gentler slopes",
            "That is the share of slopes that are less steep than the observed one.",
            lambda slopes, observed: np.mean(abs(slopes) < abs(observed)),
            lambda slopes, observed: np.mean(abs(slopes) <= abs(observed)),
        ),
    ],
    hints=[
        "`np.abs` gives a slope's size without its sign. You need it twice.",
        "`np.abs(slopes) >= 3` is True for each slope at least as steep as 3. Average such a test.",
    ],
    may_use=FORMULAS,
)

T_STATISTIC = Exercise(
    signature="t_statistic(x, y)",
    solution=compute_t_statistic,
    case=cases.points,
    mistakes=[
        *create_divisor_mistakes(compute_t_statistic),
        Mistake(
            "the standard error",
            "That is the standard error. t is the slope divided by it.",
            lambda x, y: compute_slope(x, y) / compute_t_statistic(x, y),
        ),
        Mistake(
            "divides by the noise",
            "That divides by s. The slope's standard error also depends on SS_xx.",
            lambda x, y: compute_slope(x, y) / estimate_sigma(x, y),
        ),
        *create_mistake_variants(
            "a mean for a sum",
            "One of SS_res and SS_xx is a mean in your code. Both should be sums.",
            lambda x, y: compute_t_statistic(x, y) / len(x) ** 0.5,
            lambda x, y: compute_t_statistic(x, y) * len(x) ** 0.5,
        ),
        Mistake("ratio upside down", "The slope goes on top.", change=lambda t, x, y: 1 / t),
        Mistake(
            "loses the sign",
            "The size is right, but t has the sign of the slope.",
            lambda x, y: abs(compute_t_statistic(x, y)),
        ),
    ],
    hints=[
        "Work out s, then the standard error, and then t. `np.sqrt` takes a root.",
        "SS_res is `len(x) * fit_line(x, y).mse`, and SS_xx is `np.sum((x - np.mean(x)) ** 2)`.",
    ],
    may_use=FORMULAS,
)

LINE_INTERVAL = Exercise(
    signature="line_interval(x, y, x_new, t)",
    solution=partial(compute_interval, for_new_point=False),
    case=generate_interval_case,
    mistakes=[
        Mistake(
            "the interval for a point",
            "That is the wider interval, for a new point. The line's has no 1 under the root.",
            partial(compute_interval, for_new_point=True),
        ),
        *create_interval_mistakes(for_new_point=False),
    ],
    hints=[
        "Work out the centre and the reach first. Then return centre - reach, centre + reach.",
        "s and SS_xx are just as in your `t_statistic`, so you can copy those lines.",
    ],
    may_use=FORMULAS,
)

PREDICTION_INTERVAL = Exercise(
    signature="prediction_interval(x, y, x_new, t)",
    solution=partial(compute_interval, for_new_point=True),
    case=generate_interval_case,
    mistakes=[
        Mistake(
            "the interval for the line",
            "That is the interval for the line. A new point has noise of its own as well.",
            partial(compute_interval, for_new_point=False),
        ),
        *create_interval_mistakes(for_new_point=True),
    ],
    hints=[
        "Start from a copy of your `line_interval`. Only the sum under the root changes.",
        "The new point's own noise adds 1 to that sum, before you take the root.",
    ],
    may_use=FORMULAS,
)

EXERCISES = [SHUFFLED_SLOPES, P_VALUE, T_STATISTIC, LINE_INTERVAL, PREDICTION_INTERVAL]
