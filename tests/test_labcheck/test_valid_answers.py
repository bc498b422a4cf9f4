"""Correct answers that differ from the reference solution pass at every seed."""

from pathlib import Path

import matplotlib.pyplot as plt
import pytest

from helpers.checks import labs
from labcheck import build_feedback
from support.answers import (
    create_namespace,
    evaluate_body_at_seeds,
    evaluate_namespace,
    parse_answers,
    parse_table,
)
from support.notebooks import LAB_01, LAB_02

LAB_04 = labs.LAB_NAMES[4]
UNUSUAL_ANSWERS = parse_answers(Path(__file__).with_name("right_answers.txt").read_text("utf-8"))

LABELLING_STATEMENTS = (
    'ax.set(xlabel="x", ylabel="y"); ax.set_title("t", loc="left"); ax.legend(["a", "b"])'
)
VALID_ANSWERS = (
    parse_table(
        LAB_01,
        f"""
mean | return np.mean(values)
mean | t = 0¶for v in values:¶  t += v¶print(t)¶return t / len(values)
mean | print(round(values[0], 1), x[0]); return values.mean()
mean | return float(np.mean(values.astype(np.float32)))
slope | x, y = np.float32(x), np.float32(y); d = x - mean(x); return d @ y / (d @ d)
mse | from IPython.display import display; display(y - y_pred); return mean((y - y_pred) ** 2)
predict | return (b0 + b1 * v for v in x)
plot_fit | ax.plot(x, y, "o", x, y_pred); ax.set(xlabel="x", ylabel="y"); plt.suptitle("t"); plt.figlegend("ab")
slope | d = x - x.mean(); return np.dot(d, y) / np.dot(d, d)
slope | n = len(x); return (n * x @ y - sum(x) * sum(y)) / (n * x @ x - sum(x) ** 2)
slope | return np.cov(x, y, bias=True)[0, 1] / np.var(x)
predict | return [b0 + b1 * v for v in x]
predict | return np.polyval([b1, b0], x)
mse | return np.linalg.norm(y - y_pred) ** 2 / len(y)
r_squared | return 1 - mse(y, y_pred) / np.var(y)
plot_fit | ax.plot(x, y, "o", x, y_pred); {LABELLING_STATEMENTS}
plot_fit | plt.scatter(x, y); plt.plot(x[[0, -1]], y_pred[[0, -1]]); {LABELLING_STATEMENTS}; plt.savefig("absent/fit.png"); plt.show()
plot_fit | ax.scatter(x, y); ax.axline((x[0], y_pred[0]), (x[-1], y_pred[-1])); {LABELLING_STATEMENTS}
""",
    )
    + parse_table(
        LAB_02,
        """
mean | return sum(values) / len(values) if values else np.float64("nan")
mean | return sum(values.tolist() if isinstance(values, np.ndarray) else values) / len(values)
fit_numpy | mx, my = [v.mean() for v in (x, y)]; a = (x - mx) @ y / len(x) / x.var(); return a, my - a * mx
fit_numpy | for v in x: print(v)¶a = np.mean((x - x.mean()) * y) / x.var(); return a, np.mean(y - a * x)
mean | print('NumPy says', np.mean(values), np.array(values).sum())¶return sum(values) / len(values)
fit_numpy | print(fit_lists(list(x), list(y)), fit_line(x, y))¶a = np.mean((x - x.mean()) * y) / x.var(); return a, np.mean(y - a * x)
mean | import math; return math.fsum(values) / len(values)
variance | return mean([v * v for v in values]) - mean(values) ** 2
variance | return covariance(values, values)
fit_lists | a = covariance(x, y) / variance(x); return [a, mean(y) - a * mean(x)]
fit_numpy | a = np.cov(x, y)[0, 1] / np.var(x, ddof=1); return np.array([a, np.mean(y - a * x)])
""",
    )
    + parse_table(
        LAB_04,
        "slope_change | a = fit_line(x, y)[0]; y[i] += lift; b = fit_line(x, y)[0]; y[i] -= lift; return b - a",
    )
)


@pytest.mark.parametrize("lab_name, exercise_name, body", VALID_ANSWERS)
def test_alternative_form_passes(lab_name, exercise_name, body):
    verdicts = evaluate_body_at_seeds(lab_name, exercise_name, body)
    assert [build_feedback(verdict).text for verdict in verdicts if not verdict.is_right] == []
    assert plt.get_fignums() == []


@pytest.mark.parametrize("answer", UNUSUAL_ANSWERS, ids=repr)
def test_unusual_correct_answer_passes(answer):
    namespace = create_namespace(answer.lab_name, answer.source)
    for seed in range(3):
        verdicts = evaluate_namespace(answer.lab_name, namespace, seed, answer.exercise_name)
        assert verdicts[answer.exercise_name].is_right
