"""Recover the definitions from a cell that failed, even if the cell is not valid Python."""

import ast
import re

# Matches a line break, unless the next line starts with whitespace, `#` or a closing bracket.
TOP_LEVEL_BOUNDARY_PATTERN = re.compile(r"\n(?=[^\s#)\]}])")


def extract_definitions(source: str) -> list[str]:
    """Return the source of each import, function, class, alias, constant and `Lab` in `source`."""
    return [ast.unparse(node) for node in _parse_valid_statements(source) if _is_definition(node)]


def _parse_valid_statements(source: str) -> list[ast.stmt]:
    """Return the statements of `source`, omitting each top-level block with a syntax error."""
    try:
        return ast.parse(source).body
    except SyntaxError, ValueError, RecursionError:
        blocks = TOP_LEVEL_BOUNDARY_PATTERN.split(source)
    if len(blocks) == 1:
        return []
    return [statement for block in blocks for statement in _parse_valid_statements(block)]


def _is_definition(statement: ast.stmt) -> bool:
    match statement:
        case ast.Import() | ast.ImportFrom() | ast.FunctionDef() | ast.ClassDef():
            return True
        case ast.Assign(value=ast.Lambda() | ast.Name() | ast.Attribute()):
            return True
        case ast.Assign(value=ast.Call(func=ast.Name(id="Lab") | ast.Attribute(attr="Lab"))):
            return True
        case ast.Assign(value=expression):
            return _is_constant(expression)
    return False


def _is_constant(expression: ast.expr) -> bool:
    """Return whether `expression` is a literal other than `[]` and `{}`.

    The cell may have filled an empty container, and repeating the assignment would empty it.
    """
    try:
        return ast.literal_eval(expression) not in ([], {})
    except ValueError, TypeError:
        return False
