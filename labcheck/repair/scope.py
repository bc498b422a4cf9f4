"""The names and expressions that a mutation of one function may use."""

import ast
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Flag, auto

from labcheck.models import ResultType
from labcheck.repair.program import Program, format_program, parse_line

MAX_SUBEXPRESSION_LENGTH = 24  # the maximum character count of a reused subexpression


class VariableRole(Flag):
    """The ways in which a variable can be used, inferred from its values in a profiling run."""

    NONE = 0
    NUMBER = auto()  # a number, or an array of numbers
    INDEX = auto()  # an integer or a boolean, or an array of them
    SEQUENCE = auto()
    ANY = NUMBER | INDEX | SEQUENCE


@dataclass(frozen=True)
class MutationContext:
    """The exercise, namespace and profile data for mutators, constant during one search."""

    signature: str  # the signature of the exercise
    # The signatures of the earlier exercises that the answer may call.
    earlier_signatures: tuple[str, ...]
    function_names: tuple[str, ...]  # the global functions that a mutant may call
    data_names: tuple[str, ...]  # the global variables that the answer reads
    course_package: str
    result_type: ResultType
    # The roles of each variable. A variable without an entry may have any role.
    variable_roles: Mapping[str, VariableRole]


@dataclass(frozen=True)
class Scope:
    """The result of analysing one function of the program."""

    context: MutationContext
    mutable_functions: tuple[str, ...]  # the names of all functions in the program
    # The local variables, parameters first. `numbers`, `indexes` and `sequences` are the subsets of
    # `variables` with the corresponding `VariableRole`.
    variables: tuple[str, ...]
    numbers: tuple[str, ...]
    indexes: tuple[str, ...]
    sequences: tuple[str, ...]
    loop_variables: tuple[str, ...]
    assigned_once: tuple[str, ...]  # the variables with one assignment, outside any nested block
    read_once: tuple[str, ...]
    read_repeatedly: tuple[str, ...]
    # The variables, and the primary fields of results, that the function never reads.
    unused_names: tuple[str, ...]
    lengths: tuple[str, ...]  # expressions such as `_len(x)`
    subexpressions: tuple[str, ...]  # the short expressions in the function
    global_data_names: tuple[str, ...]  # the global variables that the function reads


def analyse_scope(
    function_lines: Program, context: MutationContext, mutable_functions: tuple[str, ...]
) -> Scope:
    """Return the `Scope` of the function whose lines are `function_lines`."""
    nodes = [node for line in function_lines for node in ast.walk(parse_line(line.code))]
    parameters = [node.arg for node in nodes if isinstance(node, ast.arg)]
    loop_variables = _find_loop_variables(nodes)
    store_weights, load_counts = _count_name_uses(function_lines)
    variables = _remove_duplicates([*parameters, *store_weights, *loop_variables])
    primary_fields = _list_primary_fields(nodes, context.result_type)

    def select_variables(role: VariableRole) -> tuple[str, ...]:
        roles = context.variable_roles
        return tuple(name for name in variables if role in roles.get(name, VariableRole.ANY))

    sequences = select_variables(VariableRole.SEQUENCE)
    sequence_parameters = [name for name in parameters if name in sequences]
    first_and_last_sequences = _remove_duplicates(
        sequence_parameters[:1] + sequence_parameters[-1:]
    )
    unread_variables = [name for name in variables if not load_counts[name]]
    unused_variables = [name for name in unread_variables if name not in loop_variables]
    global_names = [name for name in load_counts if name not in variables]
    return Scope(
        context=context,
        mutable_functions=mutable_functions,
        variables=variables,
        numbers=select_variables(VariableRole.NUMBER),
        indexes=select_variables(VariableRole.INDEX),
        sequences=sequences,
        loop_variables=loop_variables,
        assigned_once=tuple(name for name, weight in store_weights.items() if weight == 1),
        read_once=tuple(name for name in store_weights if load_counts[name] == 1),
        read_repeatedly=tuple(name for name in store_weights if load_counts[name] > 1),
        unused_names=(*unused_variables, *_select_unused_fields(primary_fields, function_lines)),
        lengths=tuple(f"_len({name})" for name in first_and_last_sequences),
        subexpressions=_remove_duplicates([*primary_fields, *_list_short_expressions(nodes)]),
        global_data_names=tuple(name for name in global_names if name in context.data_names),
    )


def _remove_duplicates(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(values))


def _find_loop_variables(nodes: list[ast.AST]) -> tuple[str, ...]:
    targets = [node.target for node in nodes if isinstance(node, ast.For | ast.comprehension)]
    target_nodes = [node for target in targets for node in ast.walk(target)]
    return _remove_duplicates(node.id for node in target_nodes if isinstance(node, ast.Name))


def _count_name_uses(function_lines: Program) -> tuple[Counter[str], Counter[str]]:
    """Return the store count and the load count of each name in `function_lines`.

    Each store is weighted by the indentation level of its line.
    """
    store_weights: Counter[str] = Counter()
    load_counts: Counter[str] = Counter()
    for line in function_lines:
        for node in ast.walk(parse_line(line.code)):
            match node:
                case ast.Name(id=name, ctx=ast.Store()) if line.depth > 0:
                    store_weights[name] += line.depth
                case ast.Name(id=name):
                    load_counts[name] += 1
    return store_weights, load_counts


def _list_primary_fields(nodes: list[ast.AST], result_type: ResultType) -> tuple[str, ...]:
    """Return `owner.field` for each primary field of `result_type` and each owner in `nodes`.

    An owner is an expression from which at least one primary field is read.
    """
    fields = result_type.primary_fields
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    owners = [ast.unparse(node.value) for node in attributes if node.attr in fields]
    return _remove_duplicates(f"{owner}.{field}" for owner in owners for field in fields)


def _select_unused_fields(fields: tuple[str, ...], function_lines: Program) -> list[str]:
    """Return the `fields` of named variables that do not occur in `function_lines`."""
    source = format_program(function_lines)
    dotted_names = [field for field in fields if all(map(str.isidentifier, field.split(".")))]
    return [name for name in dotted_names if name not in source]


def _list_short_expressions(nodes: list[ast.AST]) -> list[str]:
    node_types = ast.Subscript, ast.Call, ast.Compare
    expressions = [ast.unparse(node) for node in nodes if isinstance(node, node_types)]
    return [f"({code})" for code in expressions if len(code) <= MAX_SUBEXPRESSION_LENGTH]
