"""Fingerprints identify the exercises that a notebook was built for."""

from copy import replace

import pytest

from helpers.checks.labs import get_exercises
from regression_lab.course import fingerprint
from regression_lab.course.fingerprint import (
    FingerprintComparison,
    FingerprintStatus,
    ReferenceSolutionError,
    compare_fingerprint,
    compute_fingerprint,
)
from support.notebooks import LAB_01, LAB_02


@pytest.fixture
def compute_mean_digest(monkeypatch):
    """Return a function that computes the digest of lab 01's `mean` with some fields replaced."""

    def compute_digest(**fields):
        exercise = replace(get_exercises(LAB_01)[0], **fields)
        monkeypatch.setattr(fingerprint, "get_exercises", lambda lab_name: [exercise])
        uncached_fingerprint = compute_fingerprint.__wrapped__(LAB_01)
        return uncached_fingerprint["exercises"][exercise.signature]

    return compute_digest


def test_current_fingerprint_matches():
    comparison = compare_fingerprint(LAB_01, compute_fingerprint(LAB_01))
    assert comparison.status is FingerprintStatus.MATCH


@pytest.mark.parametrize(
    "stored_fingerprint",
    [None, "text", {}, {"lab": 1}, {"lab": LAB_01}, {"lab": LAB_02, "exercises": {}}],
)
def test_malformed_or_other_lab_fingerprint_is_absent(stored_fingerprint):
    assert compare_fingerprint(LAB_01, stored_fingerprint).status is FingerprintStatus.ABSENT


def test_comparison_reports_unknown_lab_name():
    expected = FingerprintComparison(FingerprintStatus.UNKNOWN_LAB, unknown_lab_name="11_range")
    assert compare_fingerprint(LAB_01, {"lab": "11_range"}) == expected


def test_comparison_reports_added_changed_and_removed_exercises():
    digests = compute_fingerprint(LAB_01)["exercises"] | {"median(values)": "0", "slope(x, y)": []}
    del digests["mean(values)"]
    assert compare_fingerprint(LAB_01, {"lab": LAB_01, "exercises": digests}) == (
        FingerprintComparison(FingerprintStatus.DIFFERENT_EXERCISES, ("mean", "median", "slope"))
    )


def test_digest_is_independent_of_the_case_generator(compute_mean_digest):
    assert compute_mean_digest(case=lambda rng, n: ([1.0, n],)) == compute_mean_digest()


def test_incompatible_stored_cases_are_regenerated(compute_mean_digest):
    digest = compute_mean_digest(solution=lambda value: value + 1, case=lambda rng, n: (n,))
    assert digest != compute_mean_digest()


@pytest.mark.parametrize(
    "solution, expected_message",
    [(lambda values: 1 / 0, "raises ZeroDivisionError"), (lambda values: None, "non-numeric")],
)
def test_failing_reference_solution_raises_error(compute_mean_digest, solution, expected_message):
    with pytest.raises(ReferenceSolutionError, match=expected_message):
        compute_mean_digest(solution=solution)
