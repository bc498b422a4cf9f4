"""Re-export the regression formulas of formulas.py that the labs share."""

from helpers.formulas import (
    Fit,
    covariance,
    fit_line,
    fit_lines,
    mean,
    mse,
    predict,
    r_squared,
    residuals,
    variance,
)

__all__ = [
    "Fit",
    "covariance",
    "fit_line",
    "fit_lines",
    "mean",
    "mse",
    "predict",
    "r_squared",
    "residuals",
    "variance",
]
