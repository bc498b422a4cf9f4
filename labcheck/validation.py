"""Validate an `ExecutionRecord` from a process in which untrusted code has run."""

from typing import Any

import numpy as np

from labcheck.comparison import MAX_RESULT_SIZE, exceeds_item_count
from labcheck.models import DefinitionState, ExecutionRecord, Exercise, NonNumeric, PlotDescription


def is_valid_record(record: ExecutionRecord, exercise: Exercise, case_count: int) -> bool:
    """Return whether `record`, whose field types are already checked, can be judged safely."""
    if exercise.draws:
        output_count = len(record.plots)
        has_valid_outputs = not record.results and all(map(_is_valid_plot, record.plots))
    else:
        output_count = len(record.results)
        has_valid_outputs = not record.plots and all(map(_is_valid_result, record.results))
    if record.state is not DefinitionState.DEFINED:
        return output_count == 0 and has_valid_outputs
    if record.error or record.interruption:
        return output_count < case_count and has_valid_outputs
    return output_count == case_count and has_valid_outputs


def _is_valid_result(result: Any) -> bool:
    if result is None or isinstance(result, float | NonNumeric):
        return True
    if not isinstance(result, list) or exceeds_item_count([result], 10 * MAX_RESULT_SIZE):
        return False
    try:
        return np.asarray(result).dtype == float and _contains_only_floats(result)
    except ValueError:  # the lists differ in length, or are nested too deeply
        return False


def _contains_only_floats(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(_contains_only_floats, value))
    return isinstance(value, float)


def _is_valid_plot(plot: PlotDescription) -> bool:
    return all(len(point) == 2 for points in [plot["dots"], *plot["lines"]] for point in points)
