"""Mutators of binary operations. In the docstrings, `+` represents any operator."""

import ast
from collections.abc import Iterator

from labcheck.models import FaultCategory
from labcheck.repair.mutators.sites import (
    BASIC_OPERATORS,
    BITWISE_OPERATORS,
    ExpressionSite,
    Replacement,
    Replacements,
    get_symbol,
)

type Site = ExpressionSite[ast.BinOp]

OPPOSITE_SIGNS = {"+": "-", "-": "+"}
MAX_REGROUPED_OPERANDS = 5  # the number of groupings grows exponentially
MIN_REGROUPED_OPERANDS = 3
# `regroup_operands` uses the first depth that gives at most `MAX_REGROUPED_OPERANDS` operands.
FLATTENING_DEPTHS = (4, 3, 2)


def flip_sign(site: Site) -> Replacements:
    """Replace `a + b` at `site` with `a - b`, or `a - b` with `a + b`."""
    left, operator, right = site.split_binary_operation(site.node)
    if operator in OPPOSITE_SIGNS:
        yield Replacement(FaultCategory.SIGN, f"{left} {OPPOSITE_SIGNS[operator]} {right}")


def replace_basic_operator(site: Site) -> Replacements:
    """Replace an operator in `BASIC_OPERATORS` at `site`, as in `a * b` to `a / b`."""
    if get_symbol(site.node.op) in BASIC_OPERATORS:
        yield from _replace_operator(site)


def replace_other_operator(site: Site) -> Replacements:
    """Replace an operator outside `BASIC_OPERATORS` at `site`, as in `a ^ 2` to `a ** 2`."""
    if get_symbol(site.node.op) not in BASIC_OPERATORS:
        yield from _replace_operator(site)


def _replace_operator(site: Site) -> Replacements:
    left, operator, right = site.split_binary_operation(site.node)
    alternatives: tuple[str, ...] = BASIC_OPERATORS
    if operator in BITWISE_OPERATORS:
        alternatives = BITWISE_OPERATORS
    elif _is_constant(site.node.right):  # a variable exponent could exceed any timeout
        alternatives = (*BASIC_OPERATORS, "**")
    for alternative in alternatives:
        if alternative != OPPOSITE_SIGNS.get(operator):  # `flip_sign` yields the opposite sign
            yield Replacement(FaultCategory.OPERATOR, f"{left} {alternative} {right}")


def _is_constant(node: ast.expr) -> bool:
    return not any(isinstance(descendant, ast.Name) for descendant in ast.walk(node))


def swap_operands(site: Site) -> Replacements:
    """Replace `a - b` at `site` with `b - a`, or `a / b` with `b / a`."""
    left, operator, right = site.split_binary_operation(site.node)
    if operator in ("-", "/"):
        yield Replacement(FaultCategory.OPERAND_ORDER, f"{right} {operator} {left}")


def remove_exponent(site: Site) -> Replacements:
    """Replace `a ** b` at `site` with `a`."""
    if isinstance(site.node.op, ast.Pow):
        yield Replacement(FaultCategory.POWER, site.get_operand(site.node.left))


def remove_constant_operand(site: Site) -> Replacements:
    """Replace `a + 1` at `site` with `a`."""
    if not isinstance(site.node.op, ast.Pow) and _is_constant(site.node.right):
        yield Replacement(FaultCategory.CONSTANT, site.get_operand(site.node.left))


def remove_right_operand(site: Site) -> Replacements:
    """Replace `a + b` at `site` with `a`."""
    if not isinstance(site.node.op, ast.Pow) and not _is_constant(site.node.right):
        yield Replacement(FaultCategory.EXTRA_TERM, site.get_operand(site.node.left))


def remove_left_operand(site: Site) -> Replacements:
    """Replace `a + b` at `site` with `b`."""
    yield Replacement(FaultCategory.EXTRA_TERM, site.get_operand(site.node.right))


def keep_negated_right_operand(site: Site) -> Replacements:
    """Replace `a + b` at `site` with `-b`."""
    yield Replacement(FaultCategory.SIGN, f"-{site.get_operand(site.node.right)}")


def regroup_operands(site: Site) -> Replacements:
    """Yield each parenthesisation of the operands at `site`, as in `a + b / c` to `(a + b) / c`."""
    for depth in FLATTENING_DEPTHS:
        operands, operators = _flatten_operation(site, site.node, depth)
        if len(operands) <= MAX_REGROUPED_OPERANDS:
            break
    if len(operands) >= MIN_REGROUPED_OPERANDS:
        for code in _generate_groupings(operands, operators):
            yield Replacement(FaultCategory.PARENTHESES, code)


def _flatten_operation(site: Site, node: ast.expr, depth: int) -> tuple[list[str], list[str]]:
    """Return the operands and the operators in the top `depth` levels of `node`, left to right."""
    if depth == 0 or not isinstance(node, ast.BinOp):
        return [site.get_operand(node)], []
    left_operands, left_operators = _flatten_operation(site, node.left, depth - 1)
    right_operands, right_operators = _flatten_operation(site, node.right, depth - 1)
    return left_operands + right_operands, [*left_operators, get_symbol(node.op), *right_operators]


def _generate_groupings(operands: list[str], operators: list[str]) -> Iterator[str]:
    """Yield each full parenthesisation of `operands` in which every exponent is constant."""
    if not operators:
        yield operands[0]
    for index, operator in enumerate(operators):
        right_groupings = list(_generate_groupings(operands[index + 1 :], operators[index + 1 :]))
        if operator == "**":
            right_groupings = [code for code in right_groupings if not any(map(str.isalpha, code))]
        for left in _generate_groupings(operands[: index + 1], operators[:index]):
            for right in right_groupings:
                yield f"({left} {operator} {right})"


def apply_elementwise(site: Site) -> Replacements:
    """Replace `a + b` at `site` with a list comprehension over `a`, over `b`, or over both."""
    left, operator, right = site.split_binary_operation(site.node)
    category = FaultCategory.ELEMENT_OR_SEQUENCE
    yield Replacement(category, f"[_v {operator} {right} for _v in {left}]")
    yield Replacement(category, f"[_v {operator} _w for _v, _w in zip({left}, {right})]")
    if operator != "**":
        yield Replacement(category, f"[{left} {operator} _v for _v in {right}]")


def extend_left_call(site: Site) -> Replacements:
    """Replace `f(a) + b` at `site` with `f(a + b)`."""
    _, operator, right = site.split_binary_operation(site.node)
    if call := site.match_unary_call(site.node.left):
        code = call.wrap_argument(f"{call.argument} {operator} {right}")
        yield Replacement(FaultCategory.PARENTHESES, code)


def extend_left_call_elementwise(site: Site) -> Replacements:
    """Replace `f(a) + b` at `site` with `f([v + b for v in a])`."""
    _, operator, right = site.split_binary_operation(site.node)
    if call := site.match_unary_call(site.node.left):
        code = call.wrap_argument(f"[_v {operator} {right} for _v in {call.argument}]")
        yield Replacement(FaultCategory.PARENTHESES, code)


def extend_right_call(site: Site) -> Replacements:
    """Replace `a + f(b)` at `site` with `f(a + b)`."""
    left, operator, _ = site.split_binary_operation(site.node)
    if operator != "**" and (call := site.match_unary_call(site.node.right)):
        code = call.wrap_argument(f"{left} {operator} {call.argument}")
        yield Replacement(FaultCategory.PARENTHESES, code)


def merge_calls(site: Site) -> Replacements:
    """Replace `f(a) + g(b)` at `site` with `f(a + b)`."""
    operator = get_symbol(site.node.op)
    left_call = site.match_unary_call(site.node.left)
    right_call = site.match_unary_call(site.node.right)
    if left_call and right_call and operator != "**":
        code = left_call.wrap_argument(f"{left_call.argument} {operator} {right_call.argument}")
        yield Replacement(FaultCategory.PARENTHESES, code)


def extend_middle_call(site: Site) -> Replacements:
    """Replace `a * f(b) + c` at `site` with `a * f(b + c)`."""
    yield from _append_to_middle_call(site, site.get_operand(site.node.right))


def merge_middle_and_right_calls(site: Site) -> Replacements:
    """Replace `a * f(b) + g(c)` at `site` with `a * f(b + c)`."""
    if right_call := site.match_unary_call(site.node.right):
        yield from _append_to_middle_call(site, right_call.argument)


def _append_to_middle_call(site: Site, operand: str) -> Replacements:
    inner_operation = site.node.left
    if isinstance(inner_operation, ast.BinOp) and (
        call := site.match_unary_call(inner_operation.right)
    ):
        left, inner_operator, _ = site.split_binary_operation(inner_operation)
        new_call = call.wrap_argument(f"{call.argument} {get_symbol(site.node.op)} {operand}")
        yield Replacement(FaultCategory.PARENTHESES, f"{left} {inner_operator} {new_call}")
