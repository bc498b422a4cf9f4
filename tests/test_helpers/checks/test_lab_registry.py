"""The discovery of the labs, and the utilities that their modules share."""

import pytest

from helpers.checks.exercise import Mistake
from helpers.checks.labs import LAB_NAMES, get_exercises
from helpers.checks.labs.shared import adapt_mistakes
from support.paths import REPOSITORY_ROOT


def test_lab_names_match_solution_notebooks():
    notebook_paths = (REPOSITORY_ROOT / "notebooks" / "solutions").glob("*.ipynb")
    assert sorted(path.stem for path in notebook_paths) == LAB_NAMES


def test_get_exercises_returns_notebook_order():
    exercise_names = [exercise.name for exercise in get_exercises("02_noisy_line")]
    assert exercise_names == ["mean", "variance", "covariance", "fit_lists", "fit_numpy"]


def test_unknown_lab_error_lists_lab_names():
    with pytest.raises(ValueError, match="Unknown lab name 'shared'.*00_start_here"):
        get_exercises("shared")


def test_adapt_mistakes_wraps_formulas_and_preserves_changes():
    formula_mistake = Mistake("negated", "advice", lambda x: -x, needs="USub")
    change_mistake = Mistake("doubled", "advice", change=lambda result, *case: 2 * result)

    adapted_mistake, unchanged_mistake = adapt_mistakes(
        [formula_mistake, change_mistake], lambda formula, x, y: formula(x) + y
    )

    assert adapted_mistake.formula(1, 10) == 9
    assert (adapted_mistake.label, adapted_mistake.needs) == ("negated", "USub")
    assert unchanged_mistake == change_mistake
