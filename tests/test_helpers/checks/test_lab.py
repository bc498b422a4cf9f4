"""The return values and the displayed output of the methods of `Lab`."""

import pytest

from helpers.checks import Lab
from support.answers import create_namespace, create_namespace_with_bodies, execute_cell
from support.notebooks import LAB_01, LAB_02


@pytest.fixture
def displayed_bundles(monkeypatch):
    bundles = []
    monkeypatch.setattr("IPython.display.display", lambda bundle, raw: bundles.append(bundle))
    return bundles


@pytest.fixture
def namespace():
    """Return the solved namespace of lab 01, with a wrong `mean` that returns HTML markup."""
    return create_namespace_with_bodies(LAB_01, mean='return "<b>"')


def test_failed_check_escapes_result_and_offers_hints(namespace, displayed_bundles):
    Lab(LAB_01, namespace).check("mean")
    (bundle,) = displayed_bundles
    assert bundle["text/plain"].startswith("✗ mean")
    assert "&lt;b&gt;" in bundle["text/html"]
    assert bundle["text/html"].count("<details") == 2


def test_check_substitutes_wrong_dependency_temporarily(namespace, displayed_bundles):
    student_function = namespace["mean"]
    Lab(LAB_01, namespace).check("slope")
    (bundle,) = displayed_bundles
    assert bundle["text/plain"].startswith("✓ slope")
    assert "a right `mean` in place of yours" in bundle["text/plain"]
    assert namespace["mean"] is student_function


def test_ready_names_wrong_dependency(namespace, displayed_bundles):
    lab = Lab(LAB_01, namespace)
    assert not lab.ready("slope")
    assert lab.ready("predict")
    (bundle,) = displayed_bundles
    assert bundle["text/plain"].startswith("Still to do: `mean`.")


def test_progress_lists_outcomes_with_labels(namespace, displayed_bundles):
    Lab(LAB_01, namespace).progress()
    (bundle,) = displayed_bundles
    expected_prefix = "6 of 7 right\n✗ mean: not right yet (wrong shape)\n✓ slope"
    assert bundle["text/plain"].startswith(expected_prefix)


def test_each_hint_call_shows_one_more_hint(displayed_bundles):
    lab, hint_counts = Lab(LAB_01, {}), []
    for _ in range(4):
        displayed_bundles.clear()
        lab.hint("slope")
        hint_counts.append(len(displayed_bundles))
    assert hint_counts == [1, 2, 3, 3]


def test_unknown_name_error_lists_valid_names():
    with pytest.raises(ValueError, match='\'Mean\'.*"mean", "slope"'):
        Lab(LAB_01, {}).check("Mean")
    with pytest.raises(ValueError, match=LAB_02):
        Lab("02")


def test_ready_detects_each_change_after_passing():
    namespace = create_namespace(LAB_01)
    lab = Lab(LAB_01, namespace)
    cells_with_readiness = [
        ("", True),
        ("def mean(values): return np.sum(values)", False),  # `slope` calls `mean`
        ("def total(v): return sum(v)\ndef mean(v): return total(v) / len(v)", True),
        ("def total(v): return 1", False),
        ("k = [1]\ndef total(v): return k[0] * sum(v)", True),
        ("k[0] = 2", False),
    ]
    for source, expected_is_ready in cells_with_readiness:
        execute_cell(source, namespace)
        assert lab.ready("slope") == lab.ready("slope") == expected_is_ready, source
