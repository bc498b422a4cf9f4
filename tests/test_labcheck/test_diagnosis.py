"""Wrong answers, written as students write them, get the same diagnosis at every seed."""

import pytest

from helpers.checks import labs
from labcheck import DiagnosisKind, Outcome, build_feedback
from support.answers import evaluate_body, evaluate_body_at_seeds, parse_table
from support.notebooks import LAB_01, LAB_02

LAB_04, LAB_06 = labs.LAB_NAMES[4], labs.LAB_NAMES[6]

# Each row is: exercise | function body | expected label, or "-" for none.
WRONG_ANSWERS = (
    parse_table(
        LAB_01,
        """
mean | print(np.mean(values)) | prints instead of returning
mean | np.mean(values) | returns nothing
mean | return np.mean(x) | uses the notebook's data
mean | return 4.5 | returns a constant
mean | values.sort(); return np.mean(values) | changes its arguments
mean | return round(np.mean(values), 2) | close but not exact
mean | return float(f"{np.mean(values):.3f}") | close but not exact
mean | return [np.mean(values)] | wrong shape
mean | return str(np.mean(values)) | wrong shape
mean | return np.mean | wrong shape
mean | return helpers.mean(values) | calls helpers
mean | return average(values) | calls helpers
mean | return getattr(__import__("hel" + "pers"), "mean")(values) | calls helpers
mean | return np.apply_along_axis(average, 0, values) | calls helpers
mean | sys.settrace(None); return average(values) | calls helpers
mean | return 0 if not values else 1 | the truth of an array
mean | values = [0]; values.append(values); values.append(values); return values | wrong shape
slope | d = x - mean(x); return (d @ y / (len(x) - 1)) / (d @ d / len(x)) | n in one part, n - 1 in the other
r_squared | return np.corrcoef(y, y_pred)[0, 1] | the correlation
r_squared | return 1 - sum((y - y_pred) ** 2 / (y - mean(y)) ** 2) | a sum of ratios
mse | return np.sqrt(sum((y - y_pred) ** 2)) | the sum, not the mean and RMSE
mean | return sum(values[:1]) / len(values) | -
mean | return int(np.floor(np.mean(values))) | -
mean | print(m := average(values))¶return m | calls helpers
predict | for v in x:¶  return b0 + b1 * v | returns inside the loop
mean | sys.exit() | raises an error
mean | return sum(values) | the sum
mean | return sum(values) // len(values) | floor division
mean | return np.median(values) | the median
mean | t = 0¶for v in values:¶  t += v¶  return t / len(values) | returns inside the loop
mean | return sum(values[i] for i in range(1, len(values))) / len(values) | skips a point
slope | return np.cov(x, y)[0, 1] / np.var(x) | np.cov over np.var
slope | return np.cov(x, y)[0, 1] / np.cov(y) | x and y swapped
slope | return np.cov(x) / np.cov(x, y)[0, 1] | ratio upside down
slope | return np.corrcoef(x, y)[0, 1] | the correlation
slope | return np.sum(x * y) / np.sum(x * x) | not centred
slope | d = x - round(mean(x), 1); return d @ (y - mean(y)) / (d @ d) | close but not exact
slope | x -= mean(x); return x @ y / (x @ x) | changes its arguments
slope | return fit_polynomial(x, y, 1)[0] | calls a solver
slope | return np.polynomial.Polynomial.fit(x, y, 1).convert().coef[1] | calls a solver
slope | return np.linalg.lstsq(np.c_[x, x**0], y)[0][0] | calls a solver
slope | return statistics.linear_regression(list(x), list(y))[0] | calls a solver
slope | from scipy.stats import linregress as f; return f(x, y)[0] | calls a solver
slope | return fit_line(x, y).slope | calls helpers
intercept | return mean(y) + slope(x, y) * mean(x) | adds instead of subtracting
intercept | return mean(x) - slope(x, y) * mean(y) | means swapped
intercept | return mean(y) - slope * mean(x) | function not called
intercept | slope = slope(x, y) | variable has no value yet
slope | return sum((x - mean(x))(y - mean(y))) | calls what is not a function
slope | return sum(x - mean(x)) * sum(y - mean(y)) / np.var(x) | sums too early
intercept | return mean(y) | the mean of y alone
predict | return b0 * x + b1 | slope and intercept swapped
predict | return b1 * x | no intercept
predict | return (b0 + b1 * x)[:, None] | wrong shape
mse | return mean(y - y_pred) | not squared
mse | return mean(y - y_pred) ** 2 | squared after averaging
mse | return sum((y - y_pred) ** 2) | the sum, not the mean
mse | return np.sqrt(mean((y - y_pred) ** 2)) | RMSE
mse | return mean(abs(y - y_pred)) | absolute errors
mse | return sum((y - y_pred) ** 2) / (2 * len(y)) | divides by 2n
mse | return sum((y - y_pred) ** 2) / (len(y) - 1) | divides by n - 1
mse | return sum((y - y_pred) ** 2) / (len(y) - 2) | divides by n - 2
mse | return mean((y - y_pred) ^ 2) | ^ for a square
mse | from sklearn import metrics as m; return m.mean_squared_error(y, y_pred) | calls a solver
r_squared | return mse(y, y_pred) / np.var(y) | the unexplained share
r_squared | return 1 - mse(y, y_pred) / sum((y - mean(y)) ** 2) | a mean over a sum
r_squared | return 1 - mse(y, y_pred) / np.var(y_pred) | arguments swapped
r_squared | return np.corrcoef(y, y_pred)[0, 1] ** 2 | the squared correlation
r_squared | return sum((y_pred - mean(y)) ** 2) / sum((y - mean(y)) ** 2) | explained over total
plot_fit | ax.plot(x, y); ax.plot(x, y_pred) | no data points
plot_fit | ax.scatter(y, x) | x and y swapped
plot_fit | ax.scatter(x, y); ax.plot(x, y) | joined the dots
plot_fit | ax.scatter(x, y); ax.scatter(x, y_pred) | no fitted line
plot_fit | ax.scatter(x, y); ax.plot(y_pred) | no fitted line
plot_fit | plt.figure(); plt.scatter(x, y) | drew on a new figure
plot_fit | ax.plot(x, y, "o", x, y_pred); ax.set_xlabel("x") | no axis labels
plot_fit | ax.plot(x, y, "o", x, y_pred); ax.set(xlabel="x", ylabel="y") | no title
plot_fit | ax.plot(x, y, "o", x, y_pred); ax.set(xlabel="x", ylabel="y", title="t") | no legend
plot_fit | plots.draw_points(ax, x, y) | calls helpers
""",
    )
    + parse_table(
        LAB_02,
        """
mean | return np.mean(values) | not pure Python
mean | return float(numpy_sum(values)) / len(values) | not pure Python
mean | import numpy as n; return float(n.add.reduce(values)) / len(values) | not pure Python
mean | return float(__import__("numpy").array(values).mean()) | not pure Python
mean | return statistics.fmean(values) | not pure Python
variance | m = mean(values); return sum((v - m) ** 2 for v in values) / (len(values) - 1) | divides by n - 1
variance | m = mean(values); return sum((v - m) ** 2 for v in values) | does not divide
variance | m = mean(values); return sum(v - m for v in values) ** 2 / len(values) | deviations cancel
variance | m = mean(values); return mean([(v - m) * 2 for v in values]) | deviations cancel
variance | m = mean(values); return mean([(v - m) ^ 2 for v in values]) | ^ for a square
variance | m = mean(values); return mean([(v - m) ** 2 for v in values]) ** 0.5 | the standard deviation
variance | t = 0¶for v in values:¶  t + (v - mean(values)) ** 2¶return t / len(values) | returns a constant
variance | return mean([v * v for v in values]) | not centred
covariance | return mean([a * b for a, b in zip(x, y)]) | not centred
covariance | return sum((a - mean(x)) * b for a, b in zip(x, y)) / (len(x) - 1) | divides by n - 1
covariance | return sum((a - mean(x)) * b for a, b in zip(x, y)) | does not divide
covariance | return np.cov(x, y) | the whole np.cov matrix
fit_lists | a = covariance(x, y) / variance(x); return mean(y) - a * mean(x), a | slope and intercept swapped
fit_lists | return covariance(x, y) / variance(x) | no intercept
fit_lists | a = variance(x) / covariance(x, y); return a, mean(y) - a * mean(x) | ratio upside down
fit_lists | a = covariance(x, y) / variance(x); return a, mean(y) + a * mean(x) | adds instead of subtracting
fit_numpy | a = np.cov(x, y)[0, 1] / np.var(x); return a, y.mean() - a * x.mean() | np.cov over np.var
fit_numpy | a = np.cov(x, y) / np.var(x); return a, y.mean() - a * x.mean() | the whole np.cov matrix
fit_numpy | a = sum(u * v for u, v in zip(x - x.mean(), y)) / len(x) / x.var(); return a, np.mean(y - a * x) | not vectorised
fit_numpy | d, s, i = x - x.mean(), 0, 0¶while i < len(x):¶  s += d[i] * y[i]; i += 1¶a = s / (d @ d); return a, np.mean(y - a * x) | not vectorised
fit_numpy | a = np.mean(np.vectorize(lambda u, v: u * v)(x - x.mean(), y)) / x.var(); return a, np.mean(y - a * x) | not vectorised
fit_numpy | return np.polyfit(x, y, 1) | calls a solver
fit_numpy | return fit_lists(list(x), list(y)) | calls the other version
""",
    )
    + parse_table(
        LAB_04,
        """
residuals | return y_pred - y | predicted minus observed
residuals | return helpers.residuals(y, y_pred) | calls helpers
slope_change | a = fit_line(x, y)[0]; y[i] += lift; return fit_line(x, y)[0] - a | changes its arguments
""",
    )
    + parse_table(
        LAB_06,
        """
gradient | e = y - b0 - b1 * x; return 2 * e.mean(), 2 * (x * e).mean() | uphill
gradient | e = y - b0 - b1 * x; return -e.sum(), -x @ e | a missing 2 and a missing 1/n
standardise | return (x - x.min()) / np.ptp(x) | scales by the range
gradient | return 0 < x < 1 | compares arrays like numbers
gradient | e = y - b0 - b1 * x; return -e.mean(), -(x * e).mean() | a missing 2
gradient | e = y - b0 - b1 * x; return -2 * e.sum(), -2 * x @ e | a missing 1/n
gradient | e = y - b0 - b1 * x; return -2 * e.mean(), -2 * e.mean() | a missing x
step | g = gradient(x, y, b0, b1); return b0 + rate * g[0], b1 + rate * g[1] | uphill
step | b0 -= rate * gradient(x, y, b0, b1)[0]; return b0, b1 - rate * gradient(x, y, b0, b1)[1] | second gradient after the first update
""",
    )
)


@pytest.mark.parametrize("lab_name, exercise_name, body, expected_label", WRONG_ANSWERS)
def test_wrong_answer_gets_expected_label(lab_name, exercise_name, body, expected_label):
    verdicts = evaluate_body_at_seeds(lab_name, exercise_name, body)
    actual_diagnoses = {(verdict.outcome, build_feedback(verdict).label) for verdict in verdicts}
    assert actual_diagnoses == {(Outcome.WRONG, "" if expected_label == "-" else expected_label)}


@pytest.mark.parametrize(
    "body, expected_kind, expected_ordinal",
    [
        ("return -2 * np.mean(y - b0 - b1 * x), 7", DiagnosisKind.SECOND_OF_PAIR_WRONG, "second"),
        (
            "return 7, -2 * np.mean(x * (y - b0 - b1 * x))",
            DiagnosisKind.FIRST_OF_PAIR_WRONG,
            "first",
        ),
    ],
)
def test_wrong_element_of_pair_is_identified(body, expected_kind, expected_ordinal):
    verdict = evaluate_body(LAB_06, "gradient", body)
    assert verdict.diagnosis.kind is expected_kind
    assert build_feedback(verdict).message.endswith(f"the {expected_ordinal}.")


def test_exception_example_shows_student_line():
    verdict = evaluate_body(LAB_01, "mean", "n = 3\nreturn np.reshape(values, n)")
    expected_comment = "# stopped at: return np.reshape(values, n)\n# ValueError: cannot"
    assert expected_comment in build_feedback(verdict).example


def test_name_error_message_quotes_undefined_name():
    verdict = evaluate_body(LAB_01, "mean", "return total / len(values)")
    assert verdict.diagnosis.variable_names == ("total",)
    assert "`total`" in build_feedback(verdict).message
