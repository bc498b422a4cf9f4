"""The exercises of each lab: `EXERCISES` in lab_NAME.py belongs to the notebook NAME.ipynb."""

import importlib
import pkgutil
from collections.abc import Sequence

from helpers.checks.exercise import Exercise

_MODULE_PREFIX = "lab_"

LAB_NAMES = sorted(
    module.name.removeprefix(_MODULE_PREFIX)
    for module in pkgutil.iter_modules(__path__)
    if module.name.startswith(_MODULE_PREFIX)
)


def get_exercises(lab_name: str) -> Sequence[Exercise]:
    """Return the exercises of the lab `lab_name`, in notebook order."""
    if lab_name not in LAB_NAMES:
        raise ValueError(f"Unknown lab name {lab_name!r}; expected one of: {', '.join(LAB_NAMES)}.")
    module = importlib.import_module(f"{__name__}.{_MODULE_PREFIX}{lab_name}")
    exercises: Sequence[Exercise] = module.EXERCISES
    return exercises
