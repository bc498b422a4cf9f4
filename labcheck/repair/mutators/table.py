"""Every mutator with its base cost, and the rules that select the mutators for a site.

The search tries mutations in order of cost, and reports the first that passes, so the lower cost
belongs to the more common fault. Changing existing code costs less than adding to it, because an
addition can often compensate for a fault on another line. The order of the rows breaks ties.
"""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from labcheck.repair.mutators import (
    arithmetic,
    blocks,
    calls,
    conditions,
    statements,
    values,
    wrappers,
)
from labcheck.repair.mutators.sites import ExpressionSite, Replacement, Splice

# Each substitution penalty is added to the cost of substituting a variable.
MEAN_SUBSTITUTION_PENALTY = 1.2
SUBEXPRESSION_SUBSTITUTION_PENALTY = 1.1
NUMERIC_MODULE_NAMES = ("np", "math")


@dataclass(frozen=True)
class Mutator[RecordT]:
    generate: Callable[[Any], Iterator[RecordT]]  # the mutator function, which takes a site
    cost: float


class Wrapper(Mutator[Replacement]):
    """A mutator that costs less at the definition of a variable than at its use. See `costs`."""


type MutatorTable = tuple[Mutator[Replacement], ...]


def _create_substitution_mutators(base_cost: float) -> MutatorTable:
    """Return the mutators that replace a whole expression. A variable costs `base_cost`."""
    return (
        Mutator(values.substitute_variable, base_cost),
        Mutator(values.substitute_mean, base_cost + MEAN_SUBSTITUTION_PENALTY),
        Mutator(values.substitute_subexpression, base_cost + SUBEXPRESSION_SUBSTITUTION_PENALTY),
    )


# Mutators of expressions, by AST node type

ATTRIBUTE_MUTATORS: MutatorTable = (
    Mutator(values.replace_attribute, 1.4),
    Mutator(values.remove_attribute, 2.0),
    Mutator(values.call_attribute, 2.0),
)
SUBSCRIPT_TARGET_MUTATORS: MutatorTable = (Mutator(values.remove_subscript, 1.8),)
SEQUENCE_MUTATORS: MutatorTable = (
    Mutator(values.reverse_elements, 1.15),
    Mutator(values.keep_one_element, 2.2),
)
COMPREHENSION_MUTATORS: MutatorTable = (Mutator(values.flatten_comprehension, 1.8),)
BOOLEAN_CONSTANT_MUTATORS: MutatorTable = (Mutator(values.invert_boolean, 1.6),)

EXPRESSION_MUTATORS: dict[type[ast.expr], MutatorTable] = {
    ast.Name: (
        *_create_substitution_mutators(1.5),
        Mutator(values.correct_nan_spelling, 1.6),
        Mutator(values.replace_index_with_element, 1.7),
        Mutator(values.reuse_subscript, 2.2),
        Mutator(values.call_function_name, 1.6),
    ),
    ast.Constant: (
        Mutator(values.replace_number, 1.5),
        Mutator(values.negate_number, 1.5),
        Mutator(values.substitute_nan, 1.8),
        *_create_substitution_mutators(1.9),
    ),
    ast.Attribute: ATTRIBUTE_MUTATORS,
    ast.Subscript: (
        *SUBSCRIPT_TARGET_MUTATORS,
        Mutator(values.replace_subscript_with_aggregate, 2.4),
        *_create_substitution_mutators(2.6),
        Mutator(values.copy_slice, 1.6),
    ),
    ast.Tuple: SEQUENCE_MUTATORS,
    ast.List: (
        *SEQUENCE_MUTATORS,
        Mutator(values.clear_list, 2.0),
        Mutator(values.initialise_list_with_pair, 2.8),
        Mutator(values.move_repetition_out_of_list, 1.35),
    ),
    ast.ListComp: COMPREHENSION_MUTATORS,
    ast.GeneratorExp: COMPREHENSION_MUTATORS,
    ast.UnaryOp: (
        Mutator(conditions.remove_unary_operator, 1.2),
        Mutator(conditions.replace_with_logical_not, 1.6),
        Mutator(conditions.replace_with_empty_test, 2.0),
    ),
    ast.BoolOp: (
        Mutator(conditions.replace_boolean_operator, 1.2),
        Mutator(conditions.keep_one_condition, 2.4),
    ),
    ast.Compare: (
        Mutator(conditions.replace_comparison_operator, 1.3),
        Mutator(conditions.replace_with_nan_test, 1.8),
        Mutator(conditions.split_chained_comparison, 1.3),
    ),
    ast.IfExp: (
        Mutator(conditions.swap_branches, 1.4),
        Mutator(conditions.keep_one_branch, 2.2),
    ),
    ast.BinOp: (
        Mutator(arithmetic.flip_sign, 1.0),
        Mutator(arithmetic.replace_basic_operator, 1.3),
        Mutator(arithmetic.replace_other_operator, 1.0),
        Mutator(arithmetic.swap_operands, 1.0),
        Mutator(arithmetic.remove_exponent, 0.95),
        Mutator(arithmetic.remove_constant_operand, 0.95),
        Mutator(arithmetic.remove_right_operand, 1.6),
        Mutator(arithmetic.remove_left_operand, 1.65),
        Mutator(arithmetic.keep_negated_right_operand, 2.2),
        Mutator(arithmetic.regroup_operands, 1.25),
        Mutator(arithmetic.apply_elementwise, 2.1),
        *_create_substitution_mutators(3.3),
        Mutator(arithmetic.extend_middle_call, 1.5),
        Mutator(arithmetic.merge_middle_and_right_calls, 1.6),
        Mutator(arithmetic.extend_left_call, 1.35),
        Mutator(arithmetic.extend_left_call_elementwise, 2.2),
        Mutator(arithmetic.extend_right_call, 1.35),
        Mutator(arithmetic.merge_calls, 1.5),
    ),
    ast.Call: (
        Mutator(calls.swap_arguments, 1.2),
        Mutator(calls.swap_arbitrary_arguments, 1.9),
        Mutator(calls.remove_argument, 1.7),
        Mutator(calls.insert_argument, 2.7),
        Mutator(calls.add_keyword_argument, 3.0),
        Mutator(calls.pack_arguments, 1.6),
        Mutator(calls.replace_call_with_callee, 1.6),
        Mutator(calls.use_signature_arguments, 1.8),
        *_create_substitution_mutators(3.0),
        Mutator(calls.replace_call_with_product, 1.2),
        Mutator(calls.replace_call_with_subscript, 1.2),
        Mutator(calls.remove_rounding, 1.0),
        Mutator(calls.keep_one_argument, 2.1),
        Mutator(calls.unwrap_unary_call, 1.9),
        Mutator(calls.replace_unary_function, 1.7),
        Mutator(calls.narrow_call_to_left_operand, 1.35),
        Mutator(calls.distribute_call, 1.5),
        Mutator(calls.narrow_call_to_right_operand, 1.35),
        Mutator(calls.swap_nested_calls, 1.35),
    ),
}

# The only mutators of an assignment target, a callee, an exponent or a module name

TARGET_MUTATORS: dict[type[ast.expr], MutatorTable] = {
    ast.Name: (Mutator(values.replace_target, 2.2),),
    ast.Subscript: SUBSCRIPT_TARGET_MUTATORS,
}
CALLEE_MUTATORS: dict[type[ast.expr], MutatorTable] = {
    ast.Name: (Mutator(calls.replace_callee, 1.9), Mutator(calls.qualify_callee, 1.7)),
    ast.Attribute: ATTRIBUTE_MUTATORS,
}
EXPONENT_MUTATORS: MutatorTable = (Mutator(values.replace_exponent, 1.4),)
MODULE_MUTATORS: MutatorTable = (Mutator(values.replace_module, 1.6),)

# Mutators that add an operation to an expression

GENERAL_ADDITION_MUTATORS: MutatorTable = (
    Wrapper(wrappers.divide_by_length, 2.6),
    Wrapper(wrappers.multiply_by_length, 2.65),
    Wrapper(wrappers.add_reciprocal_length, 3.6),
    Mutator(wrappers.add_return_value, 3.0),
    Mutator(wrappers.index_by_loop_variable, 2.5),
    Mutator(wrappers.index_by_other_variable, 2.9),
    Mutator(wrappers.index_by_inverted_mask, 3.0),
)
NON_CONSTANT_ADDITION_MUTATORS: MutatorTable = (
    Wrapper(wrappers.apply_function, 2.3),
    Wrapper(wrappers.negate_value, 2.4),
    Wrapper(wrappers.invert_condition, 2.4),
    Wrapper(wrappers.copy_value, 2.2),
    Wrapper(wrappers.centre_on_mean, 2.8),
    Wrapper(wrappers.apply_reciprocal, 3.2),
    Wrapper(wrappers.subtract_from_one, 3.2),
    Wrapper(wrappers.add_one, 3.0),
    Wrapper(wrappers.subtract_one, 3.0),
    Wrapper(wrappers.subtract_two, 3.2),
    Wrapper(wrappers.double_value, 3.2),
    Wrapper(wrappers.halve_value, 3.8),
    Wrapper(wrappers.select_first_element, 3.4),
    Wrapper(wrappers.select_second_element, 3.6),
    Wrapper(wrappers.select_first_field, 2.6),
    Wrapper(wrappers.select_other_field, 3.4),
    Wrapper(wrappers.convert_to_array, 3.4),
    Wrapper(wrappers.call_value, 2.0),
)
NUMERIC_ADDITION_MUTATORS: MutatorTable = (
    Wrapper(wrappers.combine_with_variable, 3.6),
    Wrapper(wrappers.combine_with_mean, 3.8),
    Mutator(wrappers.combine_with_product, 4.1),
    Wrapper(wrappers.combine_with_subexpression, 4.0),
)

# Mutators of a whole line

ASSIGNMENT_MUTATORS: MutatorTable = (
    Mutator(statements.augment_assignment, 1.2),
    Mutator(statements.correct_transposed_operator, 1.0),
    Mutator(statements.remove_target, 1.4),
    Mutator(statements.replace_assignment_with_append, 1.8),
    Mutator(statements.replace_assignment_with_return, 2.6),
    Mutator(statements.replace_item_assignment_with_append, 1.8),
    Mutator(statements.reverse_unpacked_targets, 1.3),
    Mutator(statements.add_unpacked_targets, 2.3),
    Mutator(statements.index_target, 2.0),
)
AUGMENTED_ASSIGNMENT_MUTATORS: MutatorTable = (
    Mutator(statements.replace_augmented_operator, 1.2),
    Mutator(statements.remove_augmented_operator, 1.4),
    Mutator(statements.expand_augmented_assignment, 1.3),
    Mutator(statements.replace_augmented_assignment_with_append, 1.8),
    Mutator(statements.index_augmented_target, 2.2),
)
EXPRESSION_STATEMENT_MUTATORS: MutatorTable = (
    Mutator(statements.return_expression, 1.2),
    Mutator(statements.assign_expression, 1.5),
    Mutator(statements.replace_print_with_return, 1.1),
    Mutator(statements.replace_comparison_with_assignment, 1.1),
)
FOR_LOOP_MUTATORS: MutatorTable = (
    Mutator(statements.wrap_iterable, 1.6),
    Mutator(statements.replace_iterable, 2.0),
    Mutator(statements.reverse_loop_targets, 1.7),
)
LOOP_CONTROL_MUTATORS: MutatorTable = (Mutator(statements.replace_loop_control, 1.3),)
SIGNATURE_MUTATORS: MutatorTable = (Mutator(statements.restore_signature, 0.9),)
RENAMING_MUTATORS: MutatorTable = (
    Mutator(statements.swap_variables, 1.55),
    Mutator(statements.switch_parameter, 1.65),
    Mutator(statements.replace_repeated_variable, 1.7),
)

# Mutators of blocks and functions

BLOCK_MUTATORS: tuple[Mutator[Splice], ...] = (
    Mutator(blocks.dedent_rest_of_block, 1.05),
    Mutator(blocks.move_before_parent, 1.4),
    Mutator(blocks.move_after_parent, 1.6),
    Mutator(blocks.indent_statement, 1.05),
    Mutator(blocks.indent_rest_of_block, 1.1),
    Mutator(blocks.move_into_else, 1.7),
    Mutator(blocks.move_after_sibling, 1.9),
    Mutator(blocks.move_into_loop, 1.8),
    Mutator(blocks.move_before_sibling, 1.85),
    Mutator(blocks.delete_statement, 1.95),
    Mutator(blocks.merge_assignments, 2.0),
    Mutator(blocks.delete_header, 2.1),
    Mutator(blocks.initialise_before_loop, 2.3),
    Mutator(blocks.append_loop_update, 1.12),
    Mutator(blocks.append_return, 1.5),
    Mutator(blocks.append_pair_return, 1.8),
    Mutator(blocks.merge_nested_loops, 1.8),
    Mutator(blocks.rename_target, 1.45),
)
FUNCTION_MUTATORS: tuple[Mutator[Splice], ...] = (Mutator(blocks.replace_global_data, 1.8),)


def select_expression_mutators(site: ExpressionSite[ast.expr]) -> MutatorTable:
    """Return the mutators that apply to the expression at `site`."""
    node = site.node
    if isinstance(getattr(node, "ctx", None), ast.Store):
        return TARGET_MUTATORS.get(type(node), ())
    match site.parent:
        case ast.Call(func=callee) if node is callee:
            return CALLEE_MUTATORS.get(type(node), ())
        case ast.BinOp(op=ast.Pow(), right=exponent) if node is exponent:
            return EXPONENT_MUTATORS
        case ast.AugAssign(op=ast.Pow()):
            return EXPONENT_MUTATORS
        case ast.Attribute() if _is_module_name(site):
            return MODULE_MUTATORS
    return _select_node_mutators(node) + _select_addition_mutators(site)


def _is_module_name(site: ExpressionSite[ast.expr]) -> bool:
    return site.code in (*NUMERIC_MODULE_NAMES, site.scope.context.course_package)


def _select_node_mutators(node: ast.expr) -> MutatorTable:
    match node:
        case ast.Constant(value=bool()):
            return BOOLEAN_CONSTANT_MUTATORS
        case ast.Subscript(ctx=ast.Del()):
            return SUBSCRIPT_TARGET_MUTATORS
    return EXPRESSION_MUTATORS.get(type(node), ())


def _select_addition_mutators(site: ExpressionSite[ast.expr]) -> MutatorTable:
    if isinstance(site.node, ast.Tuple | ast.Lambda | ast.GeneratorExp):
        return ()
    mutators = GENERAL_ADDITION_MUTATORS
    if not isinstance(site.node, ast.Constant):
        mutators += NON_CONSTANT_ADDITION_MUTATORS
    may_be_numeric = site.code in site.scope.numbers or site.code not in site.scope.variables
    if may_be_numeric:
        mutators += NUMERIC_ADDITION_MUTATORS
    return mutators


def select_line_mutators(statement: ast.stmt) -> MutatorTable:
    """Return the mutators that apply to the line that holds `statement`."""
    match statement:
        case ast.FunctionDef():
            return SIGNATURE_MUTATORS
        case ast.Assign(targets=[_]):
            return ASSIGNMENT_MUTATORS + RENAMING_MUTATORS
        case ast.AugAssign():
            return AUGMENTED_ASSIGNMENT_MUTATORS + RENAMING_MUTATORS
        case ast.Expr():
            return EXPRESSION_STATEMENT_MUTATORS + RENAMING_MUTATORS
        case ast.For():
            return FOR_LOOP_MUTATORS + RENAMING_MUTATORS
        case ast.Break() | ast.Continue() | ast.Pass():
            return LOOP_CONTROL_MUTATORS + RENAMING_MUTATORS
    return RENAMING_MUTATORS
