"""Every enum member that can reach a student has a message."""

import pytest

import labcheck
from labcheck import DiagnosisKind, messages


@pytest.mark.parametrize(
    "enum_type, message_table",
    [
        (labcheck.Violation, messages.VIOLATION_MESSAGES),
        (labcheck.ErrorCause, messages.ERROR_MESSAGES),
        (labcheck.FaultCategory, messages.FAULT_MESSAGES),
        (labcheck.Advisory, messages.ADVISORY_TEXTS),
        (labcheck.InterruptionReason, messages.INTERRUPTION_TEXTS),
        (labcheck.NonNumericKind, messages.NON_NUMERIC_TEXTS),
        (labcheck.Outcome, labcheck.OUTCOME_STYLES),
    ],
)
def test_message_table_covers_every_enum_member(enum_type, message_table):
    assert set(message_table) == set(enum_type)


def test_only_parameterised_diagnoses_lack_their_own_message():
    assert set(DiagnosisKind) - set(messages.DIAGNOSIS_MESSAGES) == {
        DiagnosisKind.KNOWN_MISTAKE,
        DiagnosisKind.VIOLATION,
        DiagnosisKind.RECOGNISED_ERROR,
    }
