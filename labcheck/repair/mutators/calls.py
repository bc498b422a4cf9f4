"""Mutators of function calls. In the docstrings, `+` represents any operator."""

import ast
from itertools import combinations

from labcheck.models import FaultCategory
from labcheck.repair.mutators.sites import (
    ExpressionSite,
    Replacement,
    Replacements,
    get_callee_name,
)
from labcheck.repair.mutators.wrappers import generate_function_applications

type Site = ExpressionSite[ast.Call]

KEYWORD_ARGUMENTS = ("axis=0", "axis=1", "ddof=0", "ddof=2")
ROUNDING_FUNCTIONS = ("round", "around", "int", "floor")


def replace_callee(site: ExpressionSite[ast.Name]) -> Replacements:
    """Replace `f(a)` at `site` with `g(a)`, for each available function."""
    for name in site.scope.context.function_names:
        yield Replacement(FaultCategory.FUNCTION_CALL, name)


def qualify_callee(site: ExpressionSite[ast.Name]) -> Replacements:
    """Replace `f(a)` at `site` with `np.f(a)`."""
    yield Replacement(FaultCategory.FUNCTION_CALL, f"_np.{site.node.id}")


def _list_arguments(site: Site) -> list[str]:
    """Return the code of each argument of the call at `site`, positional arguments first."""
    positional_nodes = site.node.args
    arguments = [site.get_code(argument) for argument in positional_nodes]
    if positional_nodes and isinstance(positional_nodes[0], ast.GeneratorExp):
        # More functions accept a list comprehension than a generator expression.
        arguments[0] = f"[{arguments[0][1:-1]}]"
    return arguments + [site.get_code(keyword) for keyword in site.node.keywords]


def _format_call(site: Site, arguments: list[str]) -> str:
    return f"{site.get_code(site.node.func)}({', '.join(arguments)})"


def swap_arguments(site: Site) -> Replacements:
    """Replace `f(a, b)` at `site` with `f(b, a)`, if `f` has a fixed parameter order."""
    if not _is_order_arbitrary(site):
        yield from _swap_each_argument_pair(site)


def swap_arbitrary_arguments(site: Site) -> Replacements:
    """Replace `f(a, b)` at `site` with `f(b, a)`, if `f` is `zip` or a function of the program."""
    if _is_order_arbitrary(site):
        yield from _swap_each_argument_pair(site)


def _is_order_arbitrary(site: Site) -> bool:
    """Return whether the student chose the parameter order of the function called at `site`.

    If so, the fault may be in the code that uses the values, and not in the call.
    """
    return get_callee_name(site.node) in ("zip", *site.scope.mutable_functions)


def _swap_each_argument_pair(site: Site) -> Replacements:
    for first_index, second_index in combinations(range(len(site.node.args)), 2):
        arguments = _list_arguments(site)
        arguments[first_index], arguments[second_index] = (
            arguments[second_index],
            arguments[first_index],
        )
        yield Replacement(FaultCategory.OPERAND_ORDER, _format_call(site, arguments))


def remove_argument(site: Site) -> Replacements:
    """Replace `f(a, b)` at `site` with `f(b)` or `f(a)`."""
    arguments = _list_arguments(site)
    for index in range(len(arguments)):
        code = _format_call(site, arguments[:index] + arguments[index + 1 :])
        yield Replacement(FaultCategory.FUNCTION_CALL, code)


def insert_argument(site: Site) -> Replacements:
    """Replace `f(a)` at `site` with `f(b, a)` or `f(a, b)`."""
    arguments = _list_arguments(site)
    for index in range(len(site.node.args) + 1):
        for name in site.scope.variables:
            code = _format_call(site, [*arguments[:index], name, *arguments[index:]])
            yield Replacement(FaultCategory.FUNCTION_CALL, code)


def add_keyword_argument(site: Site) -> Replacements:
    """Append each of `KEYWORD_ARGUMENTS` to the call at `site`, as in `f(a, axis=0)`."""
    arguments = _list_arguments(site)
    for keyword in KEYWORD_ARGUMENTS:
        yield Replacement(FaultCategory.FUNCTION_CALL, _format_call(site, [*arguments, keyword]))


def pack_arguments(site: Site) -> Replacements:
    """Replace `f(a, b)` at `site` with `f((a, b))`."""
    packed_arguments = f"({', '.join(_list_arguments(site))},)"
    yield Replacement(FaultCategory.PARENTHESES, _format_call(site, [packed_arguments]))


def replace_call_with_callee(site: Site) -> Replacements:
    """Replace `a.size()` at `site` with `a.size`."""
    yield Replacement(FaultCategory.FUNCTION_CALL, site.get_code(site.node.func))


def use_signature_arguments(site: Site) -> Replacements:
    """Replace the call at `site` with the signature of the earlier exercise of the same name."""
    callee_name = get_callee_name(site.node)
    for signature in site.scope.context.earlier_signatures:
        if signature.partition("(")[0] == callee_name:
            yield Replacement(FaultCategory.FUNCTION_CALL, signature)


def replace_call_with_product(site: Site) -> Replacements:
    """Replace `a(b)` at `site` with `a * b`."""
    match _list_arguments(site):
        case [argument]:
            code = f"{site.get_operand(site.node.func)} * ({argument})"
            yield Replacement(FaultCategory.OPERATOR, code)


def replace_call_with_subscript(site: Site) -> Replacements:
    """Replace `a(i)` at `site` with `a[i]`."""
    match _list_arguments(site):
        case [argument]:
            code = f"{site.get_code(site.node.func)}[{argument}]"
            yield Replacement(FaultCategory.PARENTHESES, code)


def remove_rounding(site: Site) -> Replacements:
    """Replace `round(a, 2)` at `site` with `a`, or `a.round(2)` with `a`."""
    if get_callee_name(site.node) in ROUNDING_FUNCTIONS:
        callee = site.node.func
        receiver = callee.value if isinstance(callee, ast.Attribute) else callee
        for node in [*site.node.args[:1], receiver]:
            yield Replacement(FaultCategory.ROUNDING, site.get_code(node))


def keep_one_argument(site: Site) -> Replacements:
    """Replace `f(a, b)` at `site` with `a` or `b`."""
    for argument in _list_arguments(site)[: len(site.node.args)]:
        yield Replacement(FaultCategory.EXTRA_TERM, argument)


def unwrap_unary_call(site: Site) -> Replacements:
    """Replace `f(a)` at `site` with `a`, or `a.f()` with `a`."""
    if call := site.match_unary_call(site.node):
        yield Replacement(FaultCategory.EXTRA_TERM, call.argument)


def replace_unary_function(site: Site) -> Replacements:
    """Replace `f(a)` at `site` with each common function of `a`, such as `sum(a)` or `a ** 2`."""
    if call := site.match_unary_call(site.node):
        yield from generate_function_applications(call.argument)


def narrow_call_to_left_operand(site: Site) -> Replacements:
    """Replace `f(a + b)` at `site` with `f(a) + b`."""
    call = site.match_unary_call(site.node)
    if call and isinstance(call.argument_node, ast.BinOp):
        left, operator, right = site.split_binary_operation(call.argument_node)
        code = f"{call.wrap_argument(left)} {operator} {right}"
        yield Replacement(FaultCategory.PARENTHESES, code)


def distribute_call(site: Site) -> Replacements:
    """Replace `f(a + b)` at `site` with `f(a) + f(b)`."""
    call = site.match_unary_call(site.node)
    if call and isinstance(call.argument_node, ast.BinOp):
        left, operator, right = site.split_binary_operation(call.argument_node)
        code = f"{call.wrap_argument(left)} {operator} {call.wrap_argument(right)}"
        yield Replacement(FaultCategory.PARENTHESES, code)


def narrow_call_to_right_operand(site: Site) -> Replacements:
    """Replace `f(a + b)` at `site` with `a + f(b)`."""
    call = site.match_unary_call(site.node)
    if call and isinstance(call.argument_node, ast.BinOp):
        left, operator, right = site.split_binary_operation(call.argument_node)
        if operator != "**":
            code = f"{left} {operator} {call.wrap_argument(right)}"
            yield Replacement(FaultCategory.PARENTHESES, code)


def swap_nested_calls(site: Site) -> Replacements:
    """Replace `f(g(a))` at `site` with `g(f(a))`."""
    outer_call = site.match_unary_call(site.node)
    if outer_call and (inner_call := site.match_unary_call(outer_call.argument_node)):
        code = inner_call.wrap_argument(outer_call.wrap_argument(inner_call.argument))
        yield Replacement(FaultCategory.OPERAND_ORDER, code)
