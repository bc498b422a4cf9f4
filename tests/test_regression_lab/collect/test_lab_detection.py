"""Detecting the lab of a notebook, and verifying its exercises."""

import pytest

from helpers.checks.labs import LAB_NAMES
from regression_lab.collect.errors import UngradableKind, UngradableReason
from regression_lab.collect.lab_detection import MissingExercises
from support.collection import collect_notebook
from support.notebooks import (
    LAB_01,
    LAB_02,
    create_submission,
    get_code_sources,
    insert_code_cell,
    load_solution,
)


def replace_fingerprint(notebook, fingerprint):
    return notebook | {"metadata": {"regression_lab": fingerprint}}


@pytest.mark.parametrize("has_fingerprint", [True, False])
@pytest.mark.parametrize("pasted_cell_prefix", ["def ", ""])
def test_code_pasted_from_another_lab_does_not_change_lab(
    tmp_path, has_fingerprint, pasted_cell_prefix
):
    notebook = create_submission(LAB_NAMES[7])
    if not has_fingerprint:
        notebook["metadata"] = {}
    lab_01_sources = get_code_sources(create_submission(LAB_01))
    pasted_sources = [source for source in lab_01_sources if source.startswith(pasted_cell_prefix)]
    insert_code_cell("\n".join(pasted_sources), notebook, before="def drop_")
    assert collect_notebook(tmp_path, notebook).lab_name == LAB_NAMES[7]


@pytest.mark.parametrize(
    "fingerprint", [None, 7, {"lab": LAB_01}, {"lab": LAB_02, "exercises": {}}]
)
def test_fingerprint_without_exercises_of_detected_lab_is_ignored(tmp_path, fingerprint):
    notebook = replace_fingerprint(load_solution(), fingerprint)
    assert collect_notebook(tmp_path, notebook).notebook.notes == ()


@pytest.mark.parametrize("notebook", [load_solution(), {"cells": []}], ids=["lab_01", "no_cells"])
def test_fingerprint_of_unknown_lab_is_ungradable(tmp_path, notebook):
    submission = collect_notebook(tmp_path, replace_fingerprint(notebook, {"lab": "11_range"}))
    expected_reason = UngradableReason(UngradableKind.UNKNOWN_LAB, lab_name="11_range")
    assert submission.ungradable_reason == expected_reason


def test_exercises_are_verified_from_cells_without_fingerprint(tmp_path):
    notebook = load_solution() | {"metadata": {}}
    notebook["cells"] = [cell for cell in notebook["cells"] if "plot_fit" not in cell["source"]]
    source = 'def spread(v):\n    return 1\ndef rmse(v):\n    return 1\nlab.check("rmse")'
    insert_code_cell(source, notebook)
    assert collect_notebook(tmp_path, notebook).notebook.notes == (MissingExercises(("plot_fit",)),)

    insert_code_cell('lab.check("spread")', notebook)
    assert collect_notebook(tmp_path, notebook).ungradable_reason == UngradableReason(
        UngradableKind.DIFFERENT_EXERCISES, lab_name=LAB_01, exercise_names=("spread",)
    )
