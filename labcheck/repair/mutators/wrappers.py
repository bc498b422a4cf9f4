"""Mutators that keep an expression, `e` in the docstrings, and add an operation to it."""

import ast
from itertools import combinations

from labcheck.models import FaultCategory
from labcheck.repair.mutators.sites import (
    ADDITIVE_OPERATORS,
    BASIC_OPERATORS,
    ExpressionSite,
    Replacement,
    Replacements,
)

type Site = ExpressionSite[ast.expr]


# Lengths, returned pairs and indexes


def divide_by_length(site: Site) -> Replacements:
    """Replace `e` at `site` with `e / len(x)`."""
    for length in site.scope.lengths:
        yield Replacement(FaultCategory.AGGREGATION, f"({site.code}) / {length}")


def multiply_by_length(site: Site) -> Replacements:
    """Replace `e` at `site` with `e * len(x)`."""
    for length in site.scope.lengths:
        yield Replacement(FaultCategory.AGGREGATION, f"({site.code}) * {length}")


def add_reciprocal_length(site: Site) -> Replacements:
    """Replace `e` at `site` with `e + 1 / len(x)`."""
    for length in site.scope.lengths:
        yield Replacement(FaultCategory.MISSING_TERM, f"({site.code}) + 1 / {length}")


def add_return_value(site: Site) -> Replacements:
    """Replace `return e` at `site` with `return e, a` or `return a, e`."""
    if isinstance(site.parent, ast.Return):
        for name in site.scope.variables:
            yield Replacement(FaultCategory.MISSING_TERM, f"{site.code}, {name}")
            yield Replacement(FaultCategory.MISSING_TERM, f"{name}, {site.code}")


def index_by_loop_variable(site: Site) -> Replacements:
    """Replace `e` at `site` with `e[i]`, where `i` is a loop variable."""
    for name in _get_applicable_indexes(site):
        if name in site.scope.loop_variables:
            yield Replacement(FaultCategory.INDEX, f"({site.code})[{name}]")


def index_by_other_variable(site: Site) -> Replacements:
    """Replace `e` at `site` with `e[i]`, where `i` is not a loop variable."""
    for name in _get_applicable_indexes(site):
        if name not in site.scope.loop_variables:
            yield Replacement(FaultCategory.INDEX, f"({site.code})[{name}]")


def index_by_inverted_mask(site: Site) -> Replacements:
    """Replace `e` at `site` with `e[~mask]`."""
    for name in _get_applicable_indexes(site):
        yield Replacement(FaultCategory.INDEX, f"({site.code})[~{name}]")


def _get_applicable_indexes(site: Site) -> tuple[str, ...]:
    """Return the index variables, or () if the expression at `site` is probably not a sequence."""
    if not isinstance(site.node, ast.Name | ast.BinOp):
        return ()
    is_scalar_variable = site.code in site.scope.variables and site.code not in site.scope.sequences
    return () if is_scalar_variable else site.scope.indexes


# Operations that need no other variable


def apply_function(site: Site) -> Replacements:
    """Replace `e` at `site` with each common function of `e`, such as `sum(e)` or `e ** 2`."""
    yield from generate_function_applications(site.code)


def generate_function_applications(argument: str) -> Replacements:
    """Yield each common function of one argument, applied to the code `argument`."""
    yield Replacement(FaultCategory.AGGREGATION, f"_sum({argument})")
    yield Replacement(FaultCategory.AGGREGATION, f"_mean({argument})")
    yield Replacement(FaultCategory.AGGREGATION, f"_len({argument})")
    yield Replacement(FaultCategory.POWER, f"({argument}) ** 2")
    yield Replacement(FaultCategory.POWER, f"({argument}) ** 0.5")
    yield Replacement(FaultCategory.MISSING_TERM, f"_abs({argument})")


def negate_value(site: Site) -> Replacements:
    yield Replacement(FaultCategory.SIGN, f"-({site.code})")


def invert_condition(site: Site) -> Replacements:
    yield Replacement(FaultCategory.CONDITION, f"_not({site.code})")


def copy_value(site: Site) -> Replacements:
    yield Replacement(FaultCategory.MISSING_COPY, f"_copy({site.code})")


def centre_on_mean(site: Site) -> Replacements:
    yield Replacement(FaultCategory.MISSING_TERM, f"({site.code}) - _mean({site.code})")


def apply_reciprocal(site: Site) -> Replacements:
    yield Replacement(FaultCategory.MISSING_TERM, f"1 / ({site.code})")


def subtract_from_one(site: Site) -> Replacements:
    yield Replacement(FaultCategory.MISSING_TERM, f"1 - ({site.code})")


def add_one(site: Site) -> Replacements:
    yield Replacement(FaultCategory.CONSTANT, f"({site.code}) + 1")


def subtract_one(site: Site) -> Replacements:
    yield Replacement(FaultCategory.CONSTANT, f"({site.code}) - 1")


def subtract_two(site: Site) -> Replacements:
    yield Replacement(FaultCategory.CONSTANT, f"({site.code}) - 2")


def double_value(site: Site) -> Replacements:
    yield Replacement(FaultCategory.CONSTANT, f"({site.code}) * 2")


def halve_value(site: Site) -> Replacements:
    yield Replacement(FaultCategory.CONSTANT, f"({site.code}) / 2")


def select_first_element(site: Site) -> Replacements:
    yield Replacement(FaultCategory.INDEX, f"({site.code})[0]")


def select_second_element(site: Site) -> Replacements:
    yield Replacement(FaultCategory.INDEX, f"({site.code})[1]")


def select_first_field(site: Site) -> Replacements:
    """Replace `e` at `site` with `e.field`, for the first of `ResultType.appendable_fields`."""
    for field in site.scope.context.result_type.appendable_fields[:1]:
        yield Replacement(FaultCategory.MISSING_TERM, f"({site.code}).{field}")


def select_other_field(site: Site) -> Replacements:
    """Replace `e` at `site` with `e.field`, for the rest of `ResultType.appendable_fields`."""
    for field in site.scope.context.result_type.appendable_fields[1:]:
        yield Replacement(FaultCategory.MISSING_TERM, f"({site.code}).{field}")


def convert_to_array(site: Site) -> Replacements:
    yield Replacement(FaultCategory.ELEMENT_OR_SEQUENCE, f"_np.array({site.code})")


def call_value(site: Site) -> Replacements:
    yield Replacement(FaultCategory.FUNCTION_CALL, f"({site.code})()")


# Additional terms and factors


def combine_with_variable(site: Site) -> Replacements:
    """Replace `e` at `site` with `e + a`, `e - a`, `e * a` or `e / a`."""
    code = site.code
    for name in site.scope.numbers:
        for operator in BASIC_OPERATORS:
            yield Replacement(FaultCategory.MISSING_TERM, f"({code}) {operator} {name}")


def combine_with_mean(site: Site) -> Replacements:
    """Replace `e` at `site` with `e + mean(a)` or `e - mean(a)`."""
    code = site.code
    for name in site.scope.sequences:
        for operator in ADDITIVE_OPERATORS:
            yield Replacement(FaultCategory.MISSING_TERM, f"({code}) {operator} _mean({name})")


def combine_with_product(site: Site) -> Replacements:
    """Replace `a = b` at `site` with `a = b + c * d` or `a = b - c * d`."""
    code = site.code
    if isinstance(site.parent, ast.Assign) and code.isidentifier():
        for first_factor, second_factor in combinations(site.scope.numbers, 2):
            for operator in ADDITIVE_OPERATORS:
                new_code = f"({code}) {operator} {first_factor} * {second_factor}"
                yield Replacement(FaultCategory.MISSING_TERM, new_code)


def combine_with_subexpression(site: Site) -> Replacements:
    """Combine `e` at `site` with each short expression of the function, as in `e + f(a)`."""
    code = site.code
    if not isinstance(site.node, ast.Constant):
        for operand in site.scope.subexpressions:
            for operator in BASIC_OPERATORS:
                yield Replacement(FaultCategory.MISSING_TERM, f"({code}) {operator} {operand}")
