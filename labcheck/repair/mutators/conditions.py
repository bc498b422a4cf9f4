"""Mutators of unary, boolean, comparison and conditional expressions."""

import ast

from labcheck.models import FaultCategory
from labcheck.repair.mutators.sites import (
    BITWISE_OPERATORS,
    ExpressionSite,
    Replacement,
    Replacements,
    get_symbol,
)

type UnarySite = ExpressionSite[ast.UnaryOp]
type BooleanSite = ExpressionSite[ast.BoolOp]
type ComparisonSite = ExpressionSite[ast.Compare]
type ConditionalSite = ExpressionSite[ast.IfExp]

COMPARISON_OPERATORS = ("<", "<=", ">", ">=", "==", "!=")


def remove_unary_operator(site: UnarySite) -> Replacements:
    """Replace `-a` at `site` with `a`, or `not a` with `a`."""
    is_sign = isinstance(site.node.op, ast.USub | ast.UAdd)
    category = FaultCategory.SIGN if is_sign else FaultCategory.CONDITION
    yield Replacement(category, site.get_code(site.node.operand))


def replace_with_logical_not(site: UnarySite) -> Replacements:
    """Replace `not array` at `site` with `~array`, or `~boolean` with `not boolean`."""
    yield Replacement(FaultCategory.CONDITION, f"_not({site.get_code(site.node.operand)})")


def replace_with_empty_test(site: UnarySite) -> Replacements:
    """Replace `not a` at `site` with `len(a) == 0`."""
    yield Replacement(FaultCategory.CONDITION, f"_len({site.get_code(site.node.operand)}) == 0")


def replace_boolean_operator(site: BooleanSite) -> Replacements:
    """Replace `a and b` at `site` with `a or b`, `a & b` or `a | b`."""
    operands = [site.get_operand(value) for value in site.node.values]
    for operator in ("and", "or", *BITWISE_OPERATORS):
        yield Replacement(FaultCategory.CONDITION, f" {operator} ".join(operands))


def keep_one_condition(site: BooleanSite) -> Replacements:
    """Replace `a and b` at `site` with `a` or `b`."""
    for value in site.node.values:
        yield Replacement(FaultCategory.CONDITION, site.get_operand(value))


def replace_comparison_operator(site: ComparisonSite) -> Replacements:
    """Replace each comparison operator at `site`, or all at once, with each other operator.

    For example, `a < b < c` becomes `a <= b < c`, `a < b <= c` or `a <= b <= c`.
    """
    operators = [get_symbol(operator) for operator in site.node.ops]
    for new_operator in COMPARISON_OPERATORS:
        for index in range(len(operators)):
            yield _rebuild_comparison(
                site, [*operators[:index], new_operator, *operators[index + 1 :]]
            )
        yield _rebuild_comparison(site, [new_operator] * len(operators))


def _rebuild_comparison(site: ComparisonSite, operators: list[str]) -> Replacement:
    code = site.get_operand(site.node.left)
    for operator, comparator in zip(operators, site.node.comparators, strict=True):
        code += f"{operator} {site.get_operand(comparator)}"
    return Replacement(FaultCategory.CONDITION, code)


def replace_with_nan_test(site: ComparisonSite) -> Replacements:
    """Replace `a == np.nan` at `site` with `np.isnan(a)` or `~np.isnan(a)`."""
    nan_test = f"_isnan({site.get_code(site.node.left)})"
    yield Replacement(FaultCategory.CONDITION, nan_test)
    yield Replacement(FaultCategory.CONDITION, f"_not({nan_test})")


def split_chained_comparison(site: ComparisonSite) -> Replacements:
    """Split the chained comparison at `site` into two parenthesised comparisons.

    `a < b < c` becomes `(a < b) & (b < c)`, and `a < b | c < d` becomes `(a < b) | (c < d)`.
    """
    if len(site.node.ops) != 2:
        return
    middle_node, last_node = site.node.comparators
    if isinstance(middle_node, ast.BinOp) and get_symbol(middle_node.op) in BITWISE_OPERATORS:
        middle_left, connective, middle_right = site.split_binary_operation(middle_node)
    else:
        middle_left = middle_right = site.get_operand(middle_node)
        connective = "&"
    first_operator, second_operator = map(get_symbol, site.node.ops)
    first_comparison = f"({site.get_operand(site.node.left)} {first_operator} {middle_left})"
    second_comparison = f"({middle_right} {second_operator} {site.get_operand(last_node)})"
    yield Replacement(
        FaultCategory.PARENTHESES, f"{first_comparison} {connective} {second_comparison}"
    )


def swap_branches(site: ConditionalSite) -> Replacements:
    """Replace `a if c else b` at `site` with `b if c else a`."""
    body, test, orelse = map(site.get_operand, [site.node.body, site.node.test, site.node.orelse])
    yield Replacement(FaultCategory.OPERAND_ORDER, f"{orelse} if {test} else {body}")


def keep_one_branch(site: ConditionalSite) -> Replacements:
    """Replace `a if c else b` at `site` with `a` or `b`."""
    for branch in (site.node.body, site.node.orelse):
        yield Replacement(FaultCategory.EXTRA_TERM, site.get_code(branch))
