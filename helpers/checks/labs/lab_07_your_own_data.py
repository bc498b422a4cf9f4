"""Lab 07: missing values, held-out error, groups and the range of the data."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from helpers import fit_line, mse
from helpers.checks import cases
from helpers.checks.exercise import FORMULAS, Case, Exercise, Mistake
from helpers.checks.labs.shared import (
    compute_slope,
    compute_slope_through_origin,
    create_mistake_variants,
    fit_and_predict,
)
from helpers.inputs import Array

type Mask = NDArray[np.bool_]

# In the `predict_inside` case of this size, the range of x excludes zero.
POSITIVE_RANGE_CASE_SIZE = 19
# In the `predict_inside` case of this size, x_new excludes the minimum and the maximum of x.
NO_ENDPOINTS_CASE_SIZE = 9


def select_rows(x: Array, y: Array, mask: Mask) -> tuple[Array, Array]:
    """Return `x` and `y` in the rows where `mask` is true."""
    return x[mask], y[mask]


def impute_mean(values: Array) -> Array:
    """Return `values` with each NaN replaced by the mean of the non-NaN values."""
    return np.where(np.isnan(values), np.nanmean(values), values)


def compute_rmse(x: Array, y: Array, *, train_mask: Mask, test_mask: Mask) -> float:
    """Return the RMSE on the rows in `test_mask` of the line fitted to the rows in `train_mask`."""
    x_train, y_train = select_rows(x, y, train_mask)
    x_test, y_test = select_rows(x, y, test_mask)
    return mse(y_test, fit_and_predict(x_train, y_train, x_test)) ** 0.5


def predict_with_mask(x: Array, y: Array, x_new: Array, mask: Mask) -> Array:
    """Return the fitted line's predictions at `x_new` where `mask` is true, and NaN elsewhere."""
    return np.where(mask, fit_and_predict(x, y, x_new), np.nan)


def is_in_range(x_new: Array, x: Array) -> Mask:
    """Return whether each `x_new` is between the minimum and the maximum of `x`, inclusive."""
    return (x.min() <= x_new) & (x_new <= x.max())


def generate_split_case(rng: Generator, n: int) -> Case:
    """Return x, y, and a mask that selects a third of the rows. x varies in both subsets."""
    x, y = cases.points(rng, n + 3)
    mask = np.zeros(len(x), dtype=bool)
    mask[np.argsort(x)[1::3]] = True
    return x, y, mask


def generate_missing_values_case(rng: Generator, n: int) -> Case:
    """Return x and y with NaN in about half of the rows: in x, in y and, if `n` >= 8, in both."""
    x, y = cases.points(rng, n)
    # Keep the row where x is 0, to detect an answer that treats zero as missing.
    nonzero_indices = rng.permutation(np.flatnonzero(x))
    x_missing_count = n // 4
    y_missing_start_index = max(1, x_missing_count - 1)
    x[nonzero_indices[:x_missing_count]] = np.nan
    y[nonzero_indices[y_missing_start_index : n // 2]] = np.nan
    return x, y


def generate_groups_case(rng: Generator, n: int) -> Case:
    """Return x, y, the group of each row, and the name of the group to fit."""
    x, y, is_in_group = generate_split_case(rng, n)
    group_name, *other_group_names = rng.permutation(["Adelie", "Chinstrap", "Gentoo"]).tolist()
    row_groups = np.where(is_in_group, group_name, rng.choice(other_group_names, len(x)))
    return x, y, row_groups, group_name


def generate_range_case(rng: Generator, n: int) -> Case:
    """Return x, y, and an `x_new` with values inside, at the ends of and outside the range of x."""
    x, y = cases.points(rng, n)
    if n == POSITIVE_RANGE_CASE_SIZE:
        x = (x + 30).round(2)
    x_min, x_max = x.min(), x.max()
    reference_x = [x_min, round(x.mean(), 1), x_max]
    if cases.is_integer_case(n):
        return x, y, np.sort([*reference_x, x_min - 0.5, x_max + 1])

    if n == NO_ENDPOINTS_CASE_SIZE:
        reference_x = []
    # `n % 3` selects no values outside the range of x, values just outside, or values far outside.
    out_of_range_x = [
        [],
        [x_min - 0.01, x_max + 0.01],
        [x_min - 9, x_min - 1, x_max + 0.01, x_max + 9],
    ][n % 3]
    x_new = [*reference_x, 0.0, *rng.uniform(x_min, x_max, 2), *out_of_range_x]
    return x, y, rng.permutation(x_new).round(2)


DROP_MISSING = Exercise(
    signature="drop_missing(x, y)",
    solution=lambda x, y: select_rows(x, y, ~np.isnan(x + y)),
    case=generate_missing_values_case,
    mistakes=[
        *create_mistake_variants(
            "looks at one column",
            "A NaN is left. Drop a row when either of its values is missing.",
            lambda x, y: select_rows(x, y, ~np.isnan(x)),
            lambda x, y: select_rows(x, y, ~np.isnan(y)),
            lambda x, y: select_rows(x, y, ~(np.isnan(x) & np.isnan(y))),
        ),
        Mistake(
            "drops nothing",
            "Nothing was dropped. To find a NaN you need `np.isnan`: it equals nothing at all.",
            lambda x, y: (x, y),
        ),
        Mistake(
            "fills with the mean",
            "You filled the gaps with the mean, which invents measurements. Drop those rows.",
            lambda x, y: [impute_mean(x), impute_mean(y)],
        ),
        Mistake(
            "breaks the pairs",
            "You cleaned x and y separately, so the rest no longer pair up. Use one mask for both.",
            lambda x, y: (x[~np.isnan(x)], y[~np.isnan(y)]),
        ),
        Mistake(
            "keeps the missing rows",
            "You kept the rows that should go, and dropped the others.",
            lambda x, y: select_rows(x, y, np.isnan(x + y)),
        ),
        Mistake(
            "fills with zero",
            "You filled the gaps with zeros, which invents measurements. Drop those rows.",
            lambda x, y: (np.nan_to_num(x), np.nan_to_num(y)),
        ),
    ],
    hints=[
        "Build one mask that is True for the complete rows, and use it on both arrays.",
        "`~np.isnan(x)` is True where x is present. `&` joins two masks.",
    ],
    may_use=FORMULAS,
)

HELD_OUT_RMSE = Exercise(
    signature="held_out_rmse(x, y, is_test)",
    solution=lambda x, y, is_test: compute_rmse(x, y, train_mask=~is_test, test_mask=is_test),
    case=generate_split_case,
    mistakes=[
        Mistake(
            "fits on every row",
            "Your line has seen the test rows. Fit it to the other rows only.",
            lambda x, y, is_test: compute_rmse(
                x, y, train_mask=np.ones_like(is_test), test_mask=is_test
            ),
        ),
        *create_mistake_variants(
            "scores the rows it fitted",
            "You scored the line on the rows it was fitted to. Score it on the other rows.",
            lambda x, y, is_test: compute_rmse(x, y, train_mask=~is_test, test_mask=~is_test),
            lambda x, y, is_test: compute_rmse(x, y, train_mask=is_test, test_mask=is_test),
            lambda x, y, is_test: fit_line(x, y).mse ** 0.5,
        ),
        Mistake(
            "parts swapped",
            "You fitted on the test rows and scored on the rest. Turn that round.",
            lambda x, y, is_test: compute_rmse(x, y, train_mask=is_test, test_mask=~is_test),
        ),
        Mistake(
            "no root",
            "The square root is missing, so this is an MSE.",
            change=lambda rmse, *case: rmse**2,
        ),
    ],
    hints=[
        "Fit to `x[~is_test]` and `y[~is_test]`. Then predict at `x[is_test]`.",
        "Compare those predictions with `y[is_test]` using `mse`, and take the root.",
    ],
    may_use=FORMULAS,
)

GROUP_SLOPE = Exercise(
    signature="group_slope(x, y, groups, name)",
    solution=lambda x, y, groups, name: compute_slope(*select_rows(x, y, groups == name)),
    case=generate_groups_case,
    mistakes=[
        Mistake(
            "ignores the group",
            "That is the slope through every row. Keep only the named group.",
            lambda x, y, groups, name: compute_slope(x, y),
        ),
        Mistake(
            "the means of every row",
            "Your deviations are from the means of all the rows. Use the group's own means.",
            lambda x, y, groups, name: compute_slope_through_origin(
                *select_rows(x - x.mean(), y - y.mean(), groups == name)
            ),
        ),
        Mistake(
            "zeros for the other rows",
            "The other rows have become points at (0, 0), and still pull the line. Leave them out.",
            lambda x, y, groups, name: compute_slope(*np.where(groups == name, [x, y], 0)),
        ),
        Mistake(
            "the other groups",
            "You fitted everything except the named group.",
            lambda x, y, groups, name: compute_slope(*select_rows(x, y, groups != name)),
        ),
        Mistake(
            "the whole fit",
            "You returned the whole fit. Return only its slope.",
            lambda x, y, groups, name: fit_line(*select_rows(x, y, groups == name)),
        ),
    ],
    hints=[
        "`groups == name` is a mask that is True for the rows of that group.",
        "Use that mask on both x and y, and hand the results to `fit_line`.",
    ],
    may_use=FORMULAS,
)

PREDICT_INSIDE = Exercise(
    signature="predict_inside(x, y, x_new)",
    solution=lambda x, y, x_new: predict_with_mask(x, y, x_new, is_in_range(x_new, x)),
    case=generate_range_case,
    mistakes=[
        Mistake(
            "extrapolates",
            "You predicted everywhere. Give NaN outside the range of x.",
            fit_and_predict,
        ),
        Mistake(
            "leaves out the ends",
            "The smallest and the largest x get NaN from you, but they count as inside.",
            lambda x, y, x_new: predict_with_mask(
                x, y, x_new, (x.min() < x_new) & (x_new < x.max())
            ),
        ),
        Mistake(
            "first and last for smallest and largest",
            "Your range runs from the first x to the last, but x need not be in order.",
            lambda x, y, x_new: predict_with_mask(x, y, x_new, (x[0] <= x_new) & (x_new <= x[-1])),
        ),
        Mistake(
            "the range of x_new",
            "You give NaN at the ends of `x_new`. The range that counts is that of x.",
            lambda x, y, x_new: predict_with_mask(
                x, y, x_new, (x_new.min() < x_new) & (x_new < x_new.max())
            ),
        ),
        *create_mistake_variants(
            "guards one side",
            "You guarded only one end of the range. Guard both.",
            lambda x, y, x_new: predict_with_mask(x, y, x_new, x_new <= x.max()),
            lambda x, y, x_new: predict_with_mask(x, y, x_new, x.min() <= x_new),
        ),
        Mistake(
            "drops the outside values",
            "You dropped the values outside the range. Keep their places, and put NaN there.",
            lambda x, y, x_new: fit_and_predict(x, y, x_new[is_in_range(x_new, x)]),
        ),
    ],
    hints=[
        "Predict at every `x_new` first. Then replace the predictions that lie outside.",
        "`(x_new >= x.min()) & (x_new <= x.max())` is True inside the range.",
        "`np.where(mask, values, np.nan)` keeps the values where the mask is True.",
    ],
    may_use=FORMULAS,
)

EXERCISES = [DROP_MISSING, HELD_OUT_RMSE, PREDICT_INSIDE, GROUP_SLOPE]
