"""The regression course's configuration of the checking engine."""

from typing import Any

from helpers import formulas
from labcheck import Course, ResultType


def _create_axes() -> Any:
    from helpers import plots  # import lazily: only the plot exercise needs matplotlib

    return plots.blank_axes()


COURSE = Course(
    formulas=formulas,
    solver_packages=frozenset({"scipy", "sklearn", "statsmodels"}),
    solver_functions=frozenset(
        {"polyfit", "lstsq", "solve", "inv", "pinv", "qr", "svd", "linear_regression"}
    ),
    create_axes=_create_axes,
    result_type=ResultType(
        fields=formulas.Fit._fields,
        primary_fields=("slope", "intercept"),
        appendable_fields=("slope", "intercept", "mse"),
        variable_pattern="^f$|fit|line|model|result",
    ),
)
