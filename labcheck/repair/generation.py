"""Apply the table of mutators to every site of a program."""

import ast
from collections.abc import Iterator

from labcheck.models import FaultCategory
from labcheck.repair.costs import CostModel
from labcheck.repair.mutators import table
from labcheck.repair.mutators.sites import (
    BlockSite,
    ExpressionSite,
    FunctionSite,
    LineSite,
    Replacement,
    Splice,
    get_callee_name,
)
from labcheck.repair.program import (
    CONTINUATION_CLAUSES,
    Line,
    Mutation,
    Program,
    contains_name,
    find_statement_stop,
    parse_line,
)
from labcheck.repair.scope import MutationContext, Scope, analyse_scope

OUTPUT_FUNCTIONS = ("print", "display")
# The cost that switches the tie-break between mutations of equal cost. A cheaper mutation corrects
# existing code, and the last line is preferred because it affects the fewest other lines. For any
# other mutation, the first line is preferred because the error originates there.
CORRECTION_COST_LIMIT = 1.2


def generate_mutations(program: Program, context: MutationContext) -> list[Mutation]:
    """Return every single mutation of `program`, in ascending order of cost."""
    mutations: list[Mutation] = []
    for function_site in _generate_function_sites(program, context):
        mutations += _mutate_blocks(function_site)
        for index in range(function_site.start, function_site.stop):
            mutations += _mutate_line(program[index], index, function_site.scope)
        mutations += _apply_splice_mutators(table.FUNCTION_MUTATORS, function_site)
    return sorted(mutations, key=_get_sort_key)


def generate_block_mutations(program: Program, context: MutationContext) -> Iterator[Mutation]:
    """Yield the mutations of `program` that `table.BLOCK_MUTATORS` make, in source order."""
    for function_site in _generate_function_sites(program, context):
        yield from _mutate_blocks(function_site)


def _get_sort_key(mutation: Mutation) -> tuple[float, int]:
    if mutation.cost < CORRECTION_COST_LIMIT:
        return mutation.cost, -mutation.start
    return mutation.cost, mutation.start


def _generate_function_sites(program: Program, context: MutationContext) -> Iterator[FunctionSite]:
    start_indexes = [index for index, line in enumerate(program) if line.depth == 0]
    function_names = tuple(
        getattr(parse_line(program[start].code), "name", "lambda") for start in start_indexes
    )
    for start in start_indexes:
        stop = find_statement_stop(program, start)
        yield FunctionSite(
            program, start, stop, analyse_scope(program[start:stop], context, function_names)
        )


def _mutate_blocks(function_site: FunctionSite) -> Iterator[Mutation]:
    for index in range(function_site.start, function_site.stop):
        line = function_site.program[index]
        if line.depth > 0 and not line.code.startswith(CONTINUATION_CLAUSES):
            site = _create_block_site(function_site.program, index, function_site.scope)
            yield from _apply_splice_mutators(table.BLOCK_MUTATORS, site)


def _create_block_site(program: Program, start: int, scope: Scope) -> BlockSite:
    stop = find_statement_stop(program, start)
    depth = program[start].depth
    outer_indexes = [index for index, line in enumerate(program) if line.depth < depth]
    parent_index = max(index for index in outer_indexes if index < start)
    block_stop = min((index for index in outer_indexes if index >= stop), default=len(program))
    return BlockSite(program, start, stop, parent_index, block_stop, scope)


def _apply_splice_mutators(
    mutators: tuple[table.Mutator[Splice], ...], site: BlockSite | FunctionSite
) -> Iterator[Mutation]:
    for mutator in mutators:
        for category, start, stop, lines, faulty_line in mutator.generate(site):
            source_line = (faulty_line or site.program[site.start]).source_line
            yield Mutation(mutator.cost, category, source_line, start, stop, lines)


def _mutate_line(line: Line, index: int, scope: Scope) -> Iterator[Mutation]:
    global_names = [name for name in scope.global_data_names if contains_name(line.code, name)]
    for cost, (category, code) in _list_line_rewrites(line.code, scope):
        # If a mutation removes the use of a global variable, the global variable was the fault.
        if global_names and not all(contains_name(code, name) for name in global_names):
            category = FaultCategory.GLOBAL_DATA
        new_line = Line(line.depth, code, line.source_line)
        yield Mutation(cost, category, line.source_line, index, index + 1, (new_line,))


def _list_line_rewrites(code: str, scope: Scope) -> list[tuple[float, Replacement]]:
    """Return the cost of each mutation of the line `code`, with the whole mutated line."""
    line = LineSite(parse_line(code), code, scope)
    rewrites: list[tuple[float, Replacement]] = []
    for parent, node in _walk_expressions(line.node):
        rewrites += _mutate_expression(ExpressionSite(node, parent, code.encode(), scope), line)
    for mutator in table.select_line_mutators(line.node):
        rewrites += [(mutator.cost, replacement) for replacement in mutator.generate(line)]
    return rewrites


def _mutate_expression(
    site: ExpressionSite[ast.expr], line: LineSite[ast.stmt]
) -> Iterator[tuple[float, Replacement]]:
    cost_model = CostModel.from_site(site, line)
    for mutator in table.select_expression_mutators(site):
        for category, code in mutator.generate(site):
            cost = cost_model.compute_cost(mutator, code)
            if cost is not None:
                yield cost, Replacement(category, site.replace_in_line(code))


def _walk_expressions(parent: ast.AST) -> Iterator[tuple[ast.AST, ast.expr]]:
    """Yield (parent node, expression) for each expression below `parent`.

    Output calls, f-strings and parameter lists are skipped.
    """
    for node in ast.iter_child_nodes(parent):
        is_output = isinstance(node, ast.JoinedStr) or get_callee_name(node) in OUTPUT_FUNCTIONS
        if is_output or isinstance(node, ast.arguments):
            continue
        if isinstance(node, ast.expr) and not isinstance(node, ast.Slice | ast.Starred):
            yield parent, node
        yield from _walk_expressions(node)
