"""The types for defining a lab's exercises. `labcheck/models.py` documents their fields."""

import helpers
from labcheck import Case, Exercise, Formula, Mistake

__all__ = ["FORMULAS", "Case", "Exercise", "Formula", "Mistake"]

# An exercise with `may_use=FORMULAS` allows every formula that `helpers` exports.
FORMULAS = frozenset(helpers.__all__)
