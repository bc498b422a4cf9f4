"""Mutators that move, indent, insert or delete statements, or that change several lines."""

import ast
import re
from itertools import product, takewhile

from labcheck.models import FaultCategory
from labcheck.repair.mutators.sites import BlockSite, FunctionSite, Splice, Splices, get_symbol
from labcheck.repair.program import (
    Line,
    contains_name,
    find_statement_stop,
    format_program,
    indent_lines,
    parse_line,
    rename_variables,
)

LOOP_KEYWORDS = ("for ", "while ")
FUNCTION_BODY_DEPTH = 1
# Matches the start of a line that binds names: a `for` header or an assignment.
BINDING_PREFIX_PATTERN = re.compile(r"for .*? in |[\w, ]+ = ")


# Indentation


def dedent_rest_of_block(site: BlockSite) -> Splices:
    """Dedent the lines from `site` to the end of its block, by each possible number of levels."""
    lines = site.program[site.start : site.block_stop]
    for levels in range(1, site.first_line.depth):
        category = _classify_block_indentation(site)
        yield Splice(category, site.start, site.block_stop, indent_lines(lines, -levels))


def indent_statement(site: BlockSite) -> Splices:
    """Indent the statement at `site` into each block that ends on the previous line."""
    for levels in _list_indent_levels(site):
        lines = indent_lines(site.lines, levels)
        yield Splice(FaultCategory.INDENTATION, site.start, site.stop, lines)


def indent_rest_of_block(site: BlockSite) -> Splices:
    """Indent the lines from `site` to the end of its block, unless the last line is a `return`."""
    lines = site.program[site.start : site.block_stop]
    if not lines[-1].code.startswith("return"):
        for levels in _list_indent_levels(site):
            category = _classify_block_indentation(site)
            yield Splice(category, site.start, site.block_stop, indent_lines(lines, levels))


def move_into_else(site: BlockSite) -> Splices:
    """Make the statement at `site` the `else` clause of a block that ends on the previous line."""
    for levels in _list_indent_levels(site):
        lines = (site.create_line("else:", levels - 1), *indent_lines(site.lines, levels))
        yield Splice(FaultCategory.CONDITION, site.start, site.stop, lines)


def _list_indent_levels(site: BlockSite) -> range:
    previous_line = site.program[site.start - 1]
    return range(1, previous_line.depth - site.first_line.depth + 1)


def _classify_block_indentation(site: BlockSite) -> FaultCategory:
    following_lines = site.program[site.stop : site.block_stop]
    if all(line.code.startswith("print(") for line in following_lines):
        return FaultCategory.INDENTATION
    return FaultCategory.BLOCK_INDENTATION


# Order


def move_before_parent(site: BlockSite) -> Splices:
    """Move the statement at `site` out of its block, to the line before the block's header."""
    if site.first_line.depth > FUNCTION_BODY_DEPTH:
        lines = indent_lines(site.lines, -1) + site.program[site.parent_index : site.start]
        yield Splice(FaultCategory.STATEMENT_ORDER, site.parent_index, site.stop, lines)


def move_after_parent(site: BlockSite) -> Splices:
    """Move the statement at `site` out of its block, to the line after the enclosing statement."""
    if site.first_line.depth > FUNCTION_BODY_DEPTH:
        parent_stop = find_statement_stop(site.program, site.parent_index)
        lines = site.program[site.stop : parent_stop] + indent_lines(site.lines, -1)
        yield Splice(FaultCategory.STATEMENT_ORDER, site.start, parent_stop, lines)


def move_after_sibling(site: BlockSite) -> Splices:
    """Move the statement at `site` after each later statement of its block."""
    for index in _find_sibling_indexes(site, site.stop, site.block_stop):
        sibling_stop = find_statement_stop(site.program, index)
        lines = site.program[site.stop : sibling_stop] + site.lines
        yield Splice(FaultCategory.STATEMENT_ORDER, site.start, sibling_stop, lines)


def move_into_loop(site: BlockSite) -> Splices:
    """Move the statement at `site` to the start of the body of each later loop in its block."""
    for index in _find_sibling_indexes(site, site.stop, site.block_stop):
        if site.program[index].code.startswith(LOOP_KEYWORDS):
            lines = site.program[site.stop : index + 1] + indent_lines(site.lines, 1)
            yield Splice(FaultCategory.STATEMENT_ORDER, site.start, index + 1, lines)


def move_before_sibling(site: BlockSite) -> Splices:
    """Move the statement at `site` before each earlier statement of its block."""
    for index in _find_sibling_indexes(site, site.parent_index + 1, site.start):
        lines = site.lines + site.program[index : site.start]
        yield Splice(FaultCategory.STATEMENT_ORDER, index, site.stop, lines)


def _find_sibling_indexes(site: BlockSite, start: int, stop: int) -> list[int]:
    """Return the indexes in `range(start, stop)` of the lines at the same depth as `site`."""
    depth = site.first_line.depth
    return [index for index in range(start, stop) if site.program[index].depth == depth]


# Deletion and merging


def delete_statement(site: BlockSite) -> Splices:
    yield Splice(FaultCategory.EXTRA_TERM, site.start, site.stop, (site.create_line("pass"),))


def delete_header(site: BlockSite) -> Splices:
    """Replace the compound statement at `site` with its body."""
    if body := site.lines[1:]:
        yield Splice(FaultCategory.EXTRA_TERM, site.start, site.stop, indent_lines(body, -1))


def merge_assignments(site: BlockSite) -> Splices:
    """Merge `a = b` at `site` and the next line `c = d` into the simultaneous `a, c = b, d`."""
    if site.stop == site.block_stop:
        return
    first_statement, second_statement = (
        parse_line(site.first_line.code),
        parse_line(site.program[site.stop].code),
    )
    if isinstance(first_statement, ast.Assign) and isinstance(second_statement, ast.Assign):
        targets = _format_tuple(first_statement.targets[0], second_statement.targets[0])
        line = site.create_line(
            f"{targets} = {_format_tuple(first_statement.value, second_statement.value)}"
        )
        yield Splice(FaultCategory.REUSED_NAME, site.start, site.stop + 1, (line,))


def merge_nested_loops(site: BlockSite) -> Splices:
    """Merge `for a in x` at `site` and a nested `for b in y` into `for a, b in zip(x, y)`."""
    if len(site.lines) == 1:
        return
    inner_line = site.lines[1]
    outer_loop, inner_loop = parse_line(site.first_line.code), parse_line(inner_line.code)
    if isinstance(outer_loop, ast.For) and isinstance(inner_loop, ast.For):
        iterable = f"zip({ast.unparse(outer_loop.iter)}, {ast.unparse(inner_loop.iter)})"
        header = site.create_line(
            f"for {_format_tuple(outer_loop.target, inner_loop.target)} in {iterable}:"
        )
        lines = (header, *indent_lines(site.lines[2:], -1))
        yield Splice(FaultCategory.LOOP_ITERABLE, site.start, site.stop, lines, inner_line)


def _format_tuple(first: ast.expr, second: ast.expr) -> str:
    return f"({ast.unparse(first)}), ({ast.unparse(second)})"


# Insertion


def initialise_before_loop(site: BlockSite) -> Splices:
    """Insert `a = 0` or `a = []` before the loop at `site`, for each variable `a` that it uses."""
    if not site.first_line.code.startswith(LOOP_KEYWORDS):
        return
    loop_source = format_program(site.lines)
    for name, value in product(site.scope.variables, ("0", "[]")):
        if contains_name(loop_source, name):
            line = site.create_line(f"{name} = {value}")
            yield Splice(FaultCategory.INITIAL_VALUE, site.start, site.start, (line,))


def append_loop_update(site: BlockSite) -> Splices:
    """Append `a += 1` or `a -= 1` to the body of the `while` loop at `site`."""
    if isinstance(parse_line(site.first_line.code), ast.While):
        for name, operator in product(site.scope.variables, ("+=", "-=")):
            line = site.create_line(f"{name} {operator} 1", extra_depth=1)
            yield Splice(FaultCategory.LOOP_UPDATE, site.stop, site.stop, (line,))


def append_return(site: BlockSite) -> Splices:
    """Append `return a` if the statement at `site` ends its function and is not a `return`."""
    if _is_return_missing(site):
        for name in site.scope.variables:
            yield _create_return_splice(site, name)


def append_pair_return(site: BlockSite) -> Splices:
    """Append `return a, b` if the statement at `site` ends its function and is not a `return`."""
    if _is_return_missing(site):
        for first_name, second_name in product(site.scope.variables, repeat=2):
            yield _create_return_splice(site, f"{first_name}, {second_name}")


def _is_return_missing(site: BlockSite) -> bool:
    ends_function = site.stop == site.block_stop and site.first_line.depth == FUNCTION_BODY_DEPTH
    return ends_function and not isinstance(parse_line(site.first_line.code), ast.Return)


def _create_return_splice(site: BlockSite, value: str) -> Splice:
    line = site.create_line(f"return {value}")
    return Splice(FaultCategory.MISSING_RETURN, site.stop, site.stop, (line,), site.lines[-1])


# Renaming


def rename_target(site: BlockSite) -> Splices:
    """Make the statement at `site` bind a new variable instead of overwriting an existing one.

    One splice is yielded for each number of following lines, from 0, that read the new variable.
    """
    code = _expand_augmented_assignment(site.first_line.code)
    if not (targets_match := BINDING_PREFIX_PATTERN.match(code)):
        return
    targets_code, remaining_code = targets_match[0], code[targets_match.end() :]
    later_lines = list(takewhile(lambda line: line.depth != 0, site.program[site.start + 1 :]))
    for name in site.scope.variables:
        if not contains_name(targets_code, name):
            continue
        new_name = f"_{name}_2"
        lines = (
            site.create_line(rename_variables(targets_code, {name: new_name}) + remaining_code),
            *(_rename_except_in_calls(line, name, new_name) for line in later_lines),
        )
        for line_count in range(1, len(lines) + 1):
            yield Splice(
                FaultCategory.REUSED_NAME, site.start, site.start + line_count, lines[:line_count]
            )


def _expand_augmented_assignment(code: str) -> str:
    """Return `a = a + (b)` if `code` is `a += b`, and otherwise `code`."""
    statement = parse_line(code)
    if not isinstance(statement, ast.AugAssign):
        return code
    target = ast.unparse(statement.target)
    return f"{target} = {target} {get_symbol(statement.op)} ({ast.unparse(statement.value)})"


def _rename_except_in_calls(line: Line, name: str, new_name: str) -> Line:
    return line._replace(code=re.sub(rf"(?<![\w.]){name}\b(?!\()", new_name, line.code))


def replace_global_data(site: FunctionSite) -> Splices:
    """Replace a global variable with a local variable in every line of `site`, as one mutation."""
    function_lines = site.program[site.start : site.stop]
    for global_name in site.scope.global_data_names:
        first_use_line = next(
            (line for line in function_lines if contains_name(line.code, global_name)), None
        )
        for replacement in (*site.scope.variables, *site.scope.lengths):
            lines = tuple(
                line._replace(code=rename_variables(line.code, {global_name: replacement}))
                for line in function_lines
            )
            yield Splice(FaultCategory.GLOBAL_DATA, site.start, site.stop, lines, first_use_line)
