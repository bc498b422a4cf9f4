"""The student's functions as a tuple of lines, with one statement or block header on each."""

import ast
import linecache
import re
from collections.abc import Mapping
from copy import deepcopy
from textwrap import dedent
from types import FunctionType
from typing import NamedTuple

from labcheck.introspection import find_definition
from labcheck.models import FaultCategory

UNPARSE_INDENT_WIDTH = 4  # the number of spaces per level in the output of `ast.unparse`
CONTINUATION_CLAUSES = ("else:", "elif ", "except ", "except:", "finally:")


class Line(NamedTuple):
    depth: int  # the indentation level; 0 for the `def` line
    code: str  # the statement as `ast.unparse` formats it, without indentation
    source_line: str  # the text in the student's cell, with comments and line breaks


type Program = tuple[Line, ...]


class Mutation(NamedTuple):
    """The replacement of `program[start:stop]` with `lines`."""

    cost: float  # the lower the cost, the more likely the fault
    category: FaultCategory
    source_line: str  # the line to report as faulty
    start: int
    stop: int
    lines: Program

    def apply_to(self, program: Program) -> Program:
        return program[: self.start] + self.lines + program[self.stop :]

    @property
    def rewrites_one_line(self) -> bool:
        return self.stop - self.start == 1 and len(self.lines) == 1


def read_program(function: FunctionType) -> Program:
    """Return the lines of `function`, without docstrings. Its source must be in `linecache`."""
    definition = deepcopy(find_definition(function))
    if definition is None:
        raise ValueError(f"The source of function {function.__name__!r} is not available.")
    _remove_docstrings(definition)
    formatted_source = ast.unparse(definition)
    cell_lines = linecache.getlines(function.__code__.co_filename)
    statement_pairs = zip(
        _list_statements(definition), _list_statements(ast.parse(formatted_source)), strict=True
    )
    source_by_line_number = {
        formatted_statement.lineno: _extract_source(original_statement, cell_lines)
        for original_statement, formatted_statement in statement_pairs
    }

    lines = []
    for line_number, indented_code in enumerate(formatted_source.split("\n"), start=1):
        if code := indented_code.strip():
            depth = (len(indented_code) - len(indented_code.lstrip())) // UNPARSE_INDENT_WIDTH
            lines.append(Line(depth, code, source_by_line_number.get(line_number, code)))
    return tuple(lines)


def _remove_docstrings(tree: ast.AST) -> None:
    """Delete each docstring in `tree`, because `ast.unparse` may format one as several lines."""
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            while ast.get_docstring(node) is not None:
                node.body = node.body[1:] or [ast.copy_location(ast.Pass(), node)]


def _list_statements(tree: ast.AST) -> list[ast.stmt]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]


def _extract_source(statement: ast.stmt, cell_lines: list[str]) -> str:
    """Return the text of `statement` in `cell_lines`; for a compound statement, its header."""
    if isinstance(statement, ast.FunctionDef):
        last_line_number: int | None = statement.lineno
    elif body := getattr(statement, "body", None):
        last_line_number = max(body[0].lineno - 1, statement.lineno)
    else:
        last_line_number = statement.end_lineno
    lines = cell_lines[statement.lineno - 1 : last_line_number]
    continuation_lines = [line for line in lines[1:] if not _is_blank_or_comment(line)]
    return dedent("".join(lines[:1] + continuation_lines)).strip()


def _is_blank_or_comment(line: str) -> bool:
    return not line.strip() or line.lstrip().startswith("#")


def format_program(program: Program) -> str:
    """Return `program` as Python source."""
    return "\n".join([" " * line.depth + line.code for line in program])


def parse_line(code: str) -> ast.stmt:
    """Return the statement in `code`, with `pass` as the body of a block header.

    An `elif` is parsed as an `if` with the same column offsets. A line that is not valid on its
    own, such as `else:`, is parsed as `pass`.
    """
    if code.startswith("elif "):
        code = "if  " + code.removeprefix("elif")
    if code.endswith(":"):
        code += " pass"
    try:
        return ast.parse(code).body[0]
    except SyntaxError:
        return ast.Pass()


def find_statement_stop(program: Program, index: int) -> int:
    """Return the index after the statement at `index`, including its body and its `else`."""
    depth = program[index].depth
    for stop, line in enumerate(program[index + 1 :], start=index + 1):
        is_sibling = line.depth == depth and not line.code.startswith(CONTINUATION_CLAUSES)
        if is_sibling or line.depth < depth:
            return stop
    return len(program)


def indent_lines(lines: Program, levels: int) -> Program:
    """Return `lines` indented by `levels`, which may be negative."""
    return tuple(line._replace(depth=line.depth + levels) for line in lines)


def contains_name(code: str, name: str) -> bool:
    """Return whether `name` occurs in `code` as a whole word, other than as an attribute."""
    return name in code and bool(re.search(rf"(?<![\w.]){re.escape(name)}\b", code))


def rename_variables(code: str, new_names: Mapping[str, str]) -> str:
    """Return `code` with each key of `new_names` replaced by its value, except in attributes."""
    return re.sub(r"(?<![\w.])\w+", lambda match: new_names.get(match[0], match[0]), code)


def apply_mutation_pair(
    program: Program, first_mutation: Mutation, second_mutation: Mutation
) -> Program | None:
    """Apply `first_mutation` and `second_mutation` to `program`; return None if they overlap."""
    if (second_mutation.start, second_mutation.stop) < (first_mutation.start, first_mutation.stop):
        first_mutation, second_mutation = second_mutation, first_mutation
    if first_mutation.stop <= second_mutation.start:
        return first_mutation.apply_to(second_mutation.apply_to(program))
    if not (first_mutation.rewrites_one_line and second_mutation.rewrites_one_line):
        return None
    merged_code = _merge_rewrites(
        program[first_mutation.start].code,
        first_mutation.lines[0].code,
        second_mutation.lines[0].code,
    )
    if merged_code is None:
        return None
    return first_mutation._replace(
        lines=(first_mutation.lines[0]._replace(code=merged_code),)
    ).apply_to(program)


def _merge_rewrites(original_code: str, first_rewrite: str, second_rewrite: str) -> str | None:
    """Return the three-way merge of two rewrites of `original_code`, or None if they conflict."""
    for left_rewrite, right_rewrite in [
        (first_rewrite, second_rewrite),
        (second_rewrite, first_rewrite),
    ]:
        right_change_offset = _get_common_prefix_length(original_code, right_rewrite)
        original_suffix = original_code[right_change_offset:]
        if original_suffix and left_rewrite.endswith(original_suffix):
            return left_rewrite.removesuffix(original_suffix) + right_rewrite[right_change_offset:]
    return None


def _get_common_prefix_length(first_code: str, second_code: str) -> int:
    """Return the number of leading characters that `first_code` and `second_code` share."""
    for index, (first_character, second_character) in enumerate(
        zip(first_code, second_code, strict=False)
    ):
        if first_character != second_character:
            return index
    return min(len(first_code), len(second_code))
