"""The sites that mutators take as their argument, and the records that mutators yield."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from labcheck.models import FaultCategory
from labcheck.repair.program import Line, Program
from labcheck.repair.scope import Scope

OPERATOR_SYMBOLS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.MatMult: "@",
    ast.BitXor: "^",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.In: "in",
    ast.NotIn: "not in",
}
ADDITIVE_OPERATORS = ("+", "-")
BASIC_OPERATORS = ("+", "-", "*", "/")
BITWISE_OPERATORS = ("&", "|")


class Replacement(NamedTuple):
    """New code for the expression of an `ExpressionSite`, or for the line of a `LineSite`."""

    category: FaultCategory
    code: str


class Splice(NamedTuple):
    """New lines for `program[start:stop]`."""

    category: FaultCategory
    start: int
    stop: int
    lines: Program
    # The line to report as faulty. None selects the first line of the site.
    faulty_line: Line | None = None


type Replacements = Iterator[Replacement]
type Splices = Iterator[Splice]


class UnaryCall(NamedTuple):
    """An expression of the form `f(a)`, `a.f()` or `[a]`, split around `a`."""

    prefix: str
    argument: str  # the code of `a`, in parentheses
    suffix: str
    argument_node: ast.expr

    def wrap_argument(self, argument: str) -> str:
        """Return the code of the same call with a different `argument`."""
        return f"{self.prefix}{argument}{self.suffix}"


@dataclass(frozen=True)
class ExpressionSite[NodeT: ast.expr]:
    """One expression within a line."""

    node: NodeT
    parent: ast.AST
    encoded_line: bytes  # the column offsets of a node count UTF-8 bytes
    scope: Scope

    @property
    def code(self) -> str:
        return self.get_code(self.node)

    def get_code(self, node: ast.expr | ast.keyword) -> str:
        return self.encoded_line[node.col_offset : node.end_col_offset].decode()

    def get_operand(self, node: ast.expr) -> str:
        """Return the code of `node` in parentheses, so that precedence cannot split it."""
        return f"({self.get_code(node)})"

    def replace_in_line(self, code: str) -> str:
        """Return the whole line, with `code` in parentheses in place of the expression."""
        prefix = self.encoded_line[: self.node.col_offset].decode()
        suffix = self.encoded_line[self.node.end_col_offset :].decode()
        return f"{prefix}({code}){suffix}"

    def split_binary_operation(self, node: ast.BinOp) -> tuple[str, str, str]:
        """Return the left operand, the operator and the right operand of `node`."""
        return self.get_operand(node.left), get_symbol(node.op), self.get_operand(node.right)

    def match_unary_call(self, node: ast.expr) -> UnaryCall | None:
        match node:
            case ast.Call(func=callee, args=[argument], keywords=[]):
                prefix, suffix = f"{self.get_code(callee)}(", ")"
            case ast.Call(func=ast.Attribute(value=argument, attr=method), args=[], keywords=[]):
                prefix, suffix = "(", f").{method}()"
            case ast.List(elts=[argument]):
                prefix, suffix = "[", "]"
            case _:
                return None
        return UnaryCall(prefix, self.get_operand(argument), suffix, argument)


@dataclass(frozen=True)
class LineSite[NodeT: ast.stmt]:
    """One line: a simple statement, or the header of a compound statement."""

    node: NodeT
    code: str
    scope: Scope


@dataclass(frozen=True)
class BlockSite:
    """The statement `program[start:stop]`, including its body, within its enclosing block."""

    program: Program
    start: int
    stop: int
    parent_index: int  # the index of the header line of the enclosing block
    block_stop: int  # the index after the last line of the enclosing block
    scope: Scope

    @property
    def first_line(self) -> Line:
        return self.program[self.start]

    @property
    def lines(self) -> Program:
        return self.program[self.start : self.stop]

    def create_line(self, code: str, extra_depth: int = 0) -> Line:
        """Return a line with `code`, indented `extra_depth` levels more than the statement."""
        return Line(self.first_line.depth + extra_depth, code, self.first_line.source_line)


@dataclass(frozen=True)
class FunctionSite:
    """The function `program[start:stop]`."""

    program: Program
    start: int
    stop: int
    scope: Scope


def get_symbol(operator: ast.operator | ast.cmpop) -> str:
    return OPERATOR_SYMBOLS[type(operator)]


def get_callee_name(node: ast.AST) -> str | None:
    """Return `f` if `node` is a call `f(...)` or `owner.f(...)`, and otherwise None."""
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name
    return None
