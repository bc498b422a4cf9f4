"""run.json: the parameters that reproduce a run, and whether it finished."""

import json
from importlib.metadata import version

from regression_lab.marking.models import GradingPlan

FILE_NAME = "run.json"


def format_run_metadata(plan: GradingPlan, is_interrupted: bool) -> str:
    """Return the content of run.json for `plan`."""
    metadata = {
        "seed": plan.seed,
        "timeout": plan.options.cell_timeout_seconds,
        "sandbox": plan.options.use_sandbox,
        "interrupted": is_interrupted,
        "version": version("regression-lab"),
    }
    return json.dumps(metadata, indent=2)
