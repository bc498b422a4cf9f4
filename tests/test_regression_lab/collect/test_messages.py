"""The text for ungradable reasons, notes and ambiguities."""

import pytest

from regression_lab.collect.ambiguities import Ambiguity, AmbiguityKind
from regression_lab.collect.errors import UngradableKind, UngradableReason
from regression_lab.collect.lab_detection import AdditionalLab, MissingExercises
from regression_lab.collect.messages import (
    describe_ambiguity,
    describe_notebook_note,
    describe_ungradable_reason,
)


def test_each_ungradable_kind_has_distinct_message():
    messages = {describe_ungradable_reason(UngradableReason(kind)) for kind in UngradableKind}
    assert len(messages) == len(UngradableKind)


@pytest.mark.parametrize(
    "reason, expected_text",
    [
        (UngradableReason(UngradableKind.UNKNOWN_LAB, lab_name="11_range"), "for 11_range, which"),
        (
            UngradableReason(UngradableKind.DIFFERENT_EXERCISES, exercise_names=("mean", "mse")),
            "differing in mean, mse;",
        ),
        (UngradableReason(UngradableKind.INVALID_CELL, cell_number=3), "cell 3 "),
        (UngradableReason(UngradableKind.INVALID_JSON, error_message="at {0}"), "JSON: at {0}"),
        (UngradableReason(UngradableKind.TOO_MANY_ZIP_ENTRIES), "50,000 entries"),
    ],
)
def test_ungradable_message_includes_parameters(reason, expected_text):
    assert expected_text in describe_ungradable_reason(reason)


def test_lab_name_from_notebook_is_truncated():
    reason = UngradableReason(UngradableKind.UNKNOWN_LAB, lab_name="#" * 10_000)
    assert describe_ungradable_reason(reason).count("#") == 200


def test_note_message_includes_parameters():
    assert "02_noisy_line" in describe_notebook_note(AdditionalLab("02_noisy_line"))
    assert "no cell for mean, mse" in describe_notebook_note(MissingExercises(("mean", "mse")))


@pytest.mark.parametrize("kind", [AmbiguityKind.SHARED_ID, AmbiguityKind.SHARED_DIRECTORY])
def test_ambiguity_message_includes_shared_value(kind):
    assert describe_ambiguity(Ambiguity(kind, (), shared_value="S17")).endswith("S17")
