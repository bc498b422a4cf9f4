"""Mutators that rewrite one line as a whole."""

import ast
import re
from itertools import combinations, permutations

from labcheck.models import FaultCategory
from labcheck.repair.mutators.sites import (
    ADDITIVE_OPERATORS,
    BASIC_OPERATORS,
    LineSite,
    Replacement,
    Replacements,
    get_symbol,
)
from labcheck.repair.program import contains_name, rename_variables

type Site = LineSite[ast.stmt]
type AssignmentSite = LineSite[ast.Assign]  # an assignment with exactly one target
type AugmentedAssignmentSite = LineSite[ast.AugAssign]
type ExpressionStatementSite = LineSite[ast.Expr]
type LoopSite = LineSite[ast.For]

ITERABLE_TEMPLATES = (
    "range(len({}))",
    "range({})",
    "enumerate({})",
    "reversed({})",
    "zip(*{})",
    "zip{}",
)


# Assignments


def _split_assignment(site: AssignmentSite) -> tuple[str, str]:
    """Return the code of the target and of the value of the assignment at `site`."""
    return ast.unparse(site.node.targets[0]), ast.unparse(site.node.value)


def _reverse_targets(targets: ast.Tuple) -> str:
    return ", ".join(ast.unparse(target) for target in reversed(targets.elts))


def augment_assignment(site: AssignmentSite) -> Replacements:
    """Replace `a = b` at `site` with `a += b` or `a -= b`."""
    target, value = _split_assignment(site)
    for operator in ADDITIVE_OPERATORS:
        yield Replacement(FaultCategory.ASSIGNMENT, f"{target} {operator}= {value}")


def correct_transposed_operator(site: AssignmentSite) -> Replacements:
    """Replace `a =+ b` at `site` with `a += b` or `a -= b`."""
    if isinstance(site.node.value, ast.UnaryOp):
        target, operand = ast.unparse(site.node.targets[0]), ast.unparse(site.node.value.operand)
        for operator in ADDITIVE_OPERATORS:
            yield Replacement(FaultCategory.ASSIGNMENT, f"{target} {operator}= {operand}")


def remove_target(site: AssignmentSite) -> Replacements:
    """Replace `a = a.append(b)` at `site` with `a.append(b)`."""
    yield Replacement(FaultCategory.ASSIGNMENT, ast.unparse(site.node.value))


def replace_assignment_with_append(site: AssignmentSite) -> Replacements:
    """Replace `a = b` at `site` with `a.append(b)`."""
    target, value = _split_assignment(site)
    yield Replacement(FaultCategory.ASSIGNMENT, f"{target}.append({value})")


def replace_assignment_with_return(site: AssignmentSite) -> Replacements:
    """Replace `a = b` at `site` with `return b`."""
    yield Replacement(FaultCategory.ASSIGNMENT, f"return {ast.unparse(site.node.value)}")


def replace_item_assignment_with_append(site: AssignmentSite) -> Replacements:
    """Replace `a[i] = b` at `site` with `a.append(b)`."""
    if isinstance(target := site.node.targets[0], ast.Subscript):
        code = f"{ast.unparse(target.value)}.append({ast.unparse(site.node.value)})"
        yield Replacement(FaultCategory.ASSIGNMENT, code)


def reverse_unpacked_targets(site: AssignmentSite) -> Replacements:
    """Replace `a, b = c` at `site` with `b, a = c`."""
    if isinstance(target := site.node.targets[0], ast.Tuple):
        code = f"{_reverse_targets(target)} = {ast.unparse(site.node.value)}"
        yield Replacement(FaultCategory.OPERAND_ORDER, code)


def add_unpacked_targets(site: AssignmentSite) -> Replacements:
    """Replace `a, b = c` at `site` with `d, e = a, b = c`."""
    if isinstance(target_node := site.node.targets[0], ast.Tuple):
        target, value = _split_assignment(site)
        for target_names in combinations(site.scope.variables, len(target_node.elts)):
            yield Replacement(
                FaultCategory.WRONG_NAME, f"{', '.join(target_names)} = {target} = {value}"
            )


def index_target(site: AssignmentSite) -> Replacements:
    """Replace `a = b` at `site` with `a[i] = b`, where `i` is a loop variable."""
    if isinstance(site.node.targets[0], ast.Name):
        target, value = _split_assignment(site)
        for name in site.scope.loop_variables:
            yield Replacement(FaultCategory.INDEX, f"{target}[{name}] = {value}")


# Augmented assignments


def _split_augmented_assignment(site: AugmentedAssignmentSite) -> tuple[str, str, str]:
    """Return the target, the operator without `=`, and the parenthesised value at `site`."""
    node = site.node
    return ast.unparse(node.target), get_symbol(node.op), f"({ast.unparse(node.value)})"


def replace_augmented_operator(site: AugmentedAssignmentSite) -> Replacements:
    """Replace `a += b` at `site` with `a -= b`, `a *= b` or `a /= b`."""
    target, _, value = _split_augmented_assignment(site)
    for operator in BASIC_OPERATORS:
        yield Replacement(FaultCategory.OPERATOR, f"{target} {operator}= {value}")


def remove_augmented_operator(site: AugmentedAssignmentSite) -> Replacements:
    """Replace `a += b` at `site` with `a = b`."""
    target, _, value = _split_augmented_assignment(site)
    yield Replacement(FaultCategory.ASSIGNMENT, f"{target} = {value}")


def expand_augmented_assignment(site: AugmentedAssignmentSite) -> Replacements:
    """Replace `a += b` at `site` with `a = a + b`, which does not modify an array in place."""
    target, operator, value = _split_augmented_assignment(site)
    yield Replacement(FaultCategory.MISSING_COPY, f"{target} = {target} {operator} {value}")


def replace_augmented_assignment_with_append(site: AugmentedAssignmentSite) -> Replacements:
    """Replace `a += b` at `site` with `a.append(b)`."""
    target, _, value = _split_augmented_assignment(site)
    yield Replacement(FaultCategory.ASSIGNMENT, f"{target}.append({value})")


def index_augmented_target(site: AugmentedAssignmentSite) -> Replacements:
    """Replace `a += b` at `site` with `a[i] += b`."""
    target, operator, value = _split_augmented_assignment(site)
    for name in (*site.scope.loop_variables, *site.scope.variables):
        yield Replacement(FaultCategory.INDEX, f"{target}[{name}] {operator}= {value}")


# Expression statements


def return_expression(site: ExpressionStatementSite) -> Replacements:
    """Replace `f(a)` at `site` with `return f(a)`."""
    yield Replacement(FaultCategory.ASSIGNMENT, f"return {site.code}")


def assign_expression(site: ExpressionStatementSite) -> Replacements:
    """Replace `f(a)` at `site` with `b = f(a)`."""
    for name in site.scope.variables:
        yield Replacement(FaultCategory.ASSIGNMENT, f"{name} = {site.code}")


def replace_print_with_return(site: ExpressionStatementSite) -> Replacements:
    """Replace `print(a, b)` at `site` with `return a`, `return b` or `return a, b`."""
    match site.node.value:
        case ast.Call(func=ast.Name(id="print"), args=argument_nodes):
            arguments = [ast.unparse(node) for node in argument_nodes]
            for value in [*arguments, ", ".join(arguments)]:
                yield Replacement(FaultCategory.ASSIGNMENT, f"return {value}")


def replace_comparison_with_assignment(site: ExpressionStatementSite) -> Replacements:
    """Replace `a == b` at `site` with `a = b`."""
    if isinstance(site.node.value, ast.Compare):
        yield Replacement(FaultCategory.ASSIGNMENT, site.code.replace("==", "=", count=1))


# Loops


def wrap_iterable(site: LoopSite) -> Replacements:
    """Wrap the iterable at `site` in each of `ITERABLE_TEMPLATES`, such as `range(len(b))`."""
    target, iterable = ast.unparse(site.node.target), ast.unparse(site.node.iter)
    for template in ITERABLE_TEMPLATES:
        code = f"for {target} in {template.format(iterable)}:"
        yield Replacement(FaultCategory.LOOP_ITERABLE, code)


def replace_iterable(site: LoopSite) -> Replacements:
    """Replace `for a in b` at `site` with `for a in c` or `for a in range(len(c))`."""
    target = ast.unparse(site.node.target)
    for name in site.scope.variables:
        yield Replacement(FaultCategory.LOOP_ITERABLE, f"for {target} in {name}:")
        yield Replacement(FaultCategory.LOOP_ITERABLE, f"for {target} in range(len({name})):")


def reverse_loop_targets(site: LoopSite) -> Replacements:
    """Replace `for a, b in c` at `site` with `for b, a in c`."""
    if isinstance(site.node.target, ast.Tuple):
        code = f"for {_reverse_targets(site.node.target)} in {ast.unparse(site.node.iter)}:"
        yield Replacement(FaultCategory.OPERAND_ORDER, code)


def replace_loop_control(site: Site) -> Replacements:
    """Replace `pass`, `break` or `continue` at `site` with `break` or `continue`."""
    yield Replacement(FaultCategory.LOOP_CONTROL, "break")
    yield Replacement(FaultCategory.LOOP_CONTROL, "continue")


# Function headers


def restore_signature(site: LineSite[ast.FunctionDef]) -> Replacements:
    """Replace the function header at `site` with the signature of the exercise."""
    signature = site.scope.context.signature
    if signature.startswith(f"{site.node.name}("):
        yield Replacement(FaultCategory.SIGNATURE, f"def {signature}:")


# Variable renaming in any line except a function header


def _list_variables_in_line(site: Site) -> list[str]:
    return [name for name in site.scope.variables if contains_name(site.code, name)]


def swap_variables(site: Site) -> Replacements:
    """Swap each pair of variables at `site`, as in `f(a) - b * a` to `f(b) - a * b`."""
    for first_name, second_name in combinations(_list_variables_in_line(site), 2):
        code = rename_variables(site.code, {first_name: second_name, second_name: first_name})
        yield Replacement(FaultCategory.OPERAND_ORDER, code)


def switch_parameter(site: Site) -> Replacements:
    """Substitute one of the first two variables for the other in each variable name at `site`.

    For example, with the parameters `x` and `y`, `x - x_mean` becomes `y - y_mean`.
    """
    for old_parameter, new_parameter in permutations(site.scope.variables[:2], 2):
        new_names = {}
        for name in _list_variables_in_line(site):
            new_name = name.replace(old_parameter, new_parameter)
            if new_name in site.scope.variables:
                new_names[name] = new_name
        yield Replacement(FaultCategory.WRONG_NAME, rename_variables(site.code, new_names))


def replace_repeated_variable(site: Site) -> Replacements:
    """Replace `a - f(a)` at `site` with `b - f(b)`."""
    for old_name in [*_list_variables_in_line(site), *site.scope.global_data_names]:
        if len(re.findall(rf"\b{old_name}\b", site.code)) > 1:
            for new_name in site.scope.variables:
                code = rename_variables(site.code, {old_name: new_name})
                yield Replacement(FaultCategory.WRONG_NAME, code)
