"""The conversion of a function to lines, and the combination of two mutations."""

import pytest

from labcheck import FaultCategory
from labcheck.repair.program import (
    Line,
    Mutation,
    apply_mutation_pair,
    contains_name,
    format_program,
    read_program,
)
from support.answers import execute_cell

CELL = '''
def compute_total(values):
    """A docstring."""
    """
    # A second string, which holds disabled code.
    """
    total = 0; count = 0
    for value in values:  # each one
        total += (value
                  # a comment line

                  * 2)
    return total
'''
PROGRAM = (Line(0, "def f(a, b):", ""), Line(1, "c = a + b * 2", ""), Line(1, "return c", ""))


def create_mutation(index, code):
    return Mutation(1.0, FaultCategory.OPERATOR, "", index, index + 1, (Line(1, code, ""),))


def test_program_has_one_statement_per_line_with_its_source():
    namespace = {}
    execute_cell(CELL, namespace)
    assert read_program(namespace["compute_total"]) == (
        Line(0, "def compute_total(values):", "def compute_total(values):"),
        Line(1, "total = 0", "total = 0; count = 0"),
        Line(1, "count = 0", "total = 0; count = 0"),
        Line(1, "for value in values:", "for value in values:  # each one"),
        Line(2, "total += value * 2", "total += (value\n          * 2)"),
        Line(1, "return total", "return total"),
    )


@pytest.mark.parametrize(
    "first, second, expected_body",
    [
        ((1, "c = a"), (2, "return -c"), " c = a\n return -c"),
        ((1, "c = a - b * 2"), (1, "c = a + b * 3"), " c = a - b * 3\n return c"),
    ],
)
def test_disjoint_mutations_combine_in_either_order(first, second, expected_body):
    pair = create_mutation(*first), create_mutation(*second)
    for mutations in (pair, pair[::-1]):
        assert format_program(apply_mutation_pair(PROGRAM, *mutations)[1:]) == expected_body


def test_overlapping_mutations_do_not_combine():
    first, second = create_mutation(1, "c = a - b * 2"), create_mutation(1, "c = a / b * 2")
    assert apply_mutation_pair(PROGRAM, first, second) is None


@pytest.mark.parametrize(
    "code, name, expected",
    [
        ("x + 1", "x", True),
        ("x_mean", "x", False),
        ("point.x", "x", False),
        ("2 * fit.slope", "fit.slope", True),
        ("fit_slope + other.fit.slope", "fit.slope", False),
    ],
)
def test_contains_name_matches_whole_variables(code, name, expected):
    assert contains_name(code, name) is expected
