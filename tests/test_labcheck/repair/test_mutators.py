"""The table of mutators, and the mutations that it generates."""

import ast
import inspect
import warnings

import pytest

from labcheck import FaultCategory
from labcheck.repair.mutators import (
    arithmetic,
    blocks,
    calls,
    conditions,
    statements,
    table,
    values,
    wrappers,
)
from labcheck.repair.program import format_program
from support.answers import parse_table
from support.notebooks import LAB_01
from support.repair import list_mutations

# category | a body of `slope(x, y)` | the body of one of its mutants
EXAMPLES = parse_table(
    LAB_01,
    """
INDENTATION | for a in x:¶ y = a¶ return y | for a in x:¶ y = a¶return y
BLOCK_INDENTATION | for a in x:¶ y = a¶ x = a¶ return y | for a in x:¶ y = a¶x = a¶return y
STATEMENT_ORDER | a = x¶b = y | b = y¶a = x
OPERATOR | return x ^ 2 | return x ** 2
SIGN | return x + y | return x - y
CONDITION | return x < y | return x <= y
PARENTHESES | return x + y / 2 | return (x + y) / 2
WRONG_NAME | return np.meen(x) | return np.mean(x)
REUSED_NAME | x = y¶return x | _x_2 = y¶return _x_2
OPERAND_ORDER | return x / y | return y / x
CONSTANT | return x - 1 | return x - 2
POWER | return x ** 3 | return x ** 2
AGGREGATION | return x.sum() | return x.mean()
ELEMENT_OR_SEQUENCE | return x - y | return [_v - _w for _v, _w in zip(x, y)]
INDEX | return x[0] | return x
LOOP_ITERABLE | for a in x:¶ for b in y:¶  pass | for a, b in zip(x, y):¶ pass
LOOP_CONTROL | for a in x:¶ break | for a in x:¶ continue
FUNCTION_CALL | return x.size() | return x.size
ASSIGNMENT | print(x) | return x
MISSING_COPY | x += y | x = x + y
MISSING_TERM | return x | return x - _mean(x)
EXTRA_TERM | return x * y | return y
ROUNDING | return round(x, 2) | return x
GLOBAL_DATA | a = size¶return size | a = _len(x)¶return _len(x)
INITIAL_VALUE | for a in x:¶ b += a | b = 0¶for a in x:¶ b += a
LOOP_UPDATE | while x:¶ pass | while x:¶ pass¶ x += 1
MISSING_RETURN | a = x | a = x¶return a
""",
)

# Every kind of statement and expression, and a site for every expression mutator.
ALL_SYNTAX = """
size = 3
def combine(first, second=1, /, *rest, key: int = 2, **options) -> float:
    return first
def slope(x, y):
    global size
    import math
    from math import sqrt as root
    count: int = len(x)
    index = 0
    total =+ 0.5
    alias = total
    a, b = b, a = 1, None
    pairs, copies, text = [], [0 * count], f"{x!r:>{count}} é" + 'ŷ\\n' + str(b"\\x00")
    fit = np.polyfit(x, y, deg=1).slope, nan, mean, mean(y), ..., 1j, -1e999
    for position, value in enumerate(x[1:]):
        total += value * y[position] - x[index] ** 2
        total **= 2
        copies[position] = combine(value, total, *x, **{"key": size})
        if not 0 < value <= 1 and value != np.nan or True:
            continue
        elif 0 < value | total < 1:
            break
        else:
            last = value
    for a in x:
        for b in y:
            print(a, b)
    else:
        total == 1
    while (index := index + 1) < count:
        del copies[0], alias
    total = sum(x) / sum(y)
    total = 2 * sum(x) / sum(y) + abs(sum(x - y)) - x.sum() + round(total) + (x @ y) % 2 // 1
    total = sum(a * b for a in x for b in y if a) if count else {"}": abs}["}"]({1}, x[:, 0], ())
    total = {a: b for a, b in zip(x, y)}, {a for a in x}, lambda a: a, ~x << 1, x is y, x not in y
    try:
        assert total, "message"
    except* ValueError as error:
        raise TypeError from error
    finally:
        pass
    with x as y, y:
        type Alias[T] = list[T]
    match total:
        case [a, *b] if a:
            return
        case {"key": a} | int(a):
            yield from x
    class Point:
        '''A docstring
        # on two lines'''
        @staticmethod
        async def wait(a):
            nonlocal total
            async for b in a:
                await b
    for a in x:
        total -= a
    last = total
"""


def normalise_source(source):
    """Return `source` without redundant parentheses, or None if it is not valid syntax."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.unparse(ast.parse(source))
    except SyntaxError:
        return None


def format_slope(body):
    return "\n ".join(["def slope(x, y):", *body.split("\n")])


def collect_table_functions():
    functions = set()
    for value in vars(table).values():
        for rows in value.values() if isinstance(value, dict) else [value]:
            if isinstance(rows, tuple):
                functions |= {row.generate for row in rows if isinstance(row, table.Mutator)}
    return functions


@pytest.mark.parametrize("lab_name, category, body, expected_body", EXAMPLES)
def test_mutant_is_generated_with_category(lab_name, category, body, expected_body):
    program, mutations = list_mutations(lab_name, "slope", "size = 3", format_slope(body))
    mutants = [
        normalise_source(format_program(mutation.apply_to(program)))
        for mutation in mutations
        if mutation.category is FaultCategory[category]
    ]
    assert ast.unparse(ast.parse(format_slope(expected_body))) in mutants


def test_table_lists_every_mutator():
    mutators = {
        function
        for module in (arithmetic, blocks, calls, conditions, statements, values, wrappers)
        for name, function in inspect.getmembers(module, inspect.isfunction)
        if not name.startswith("_") and "site" in inspect.signature(function).parameters
    }
    assert collect_table_functions() == mutators


def test_all_syntax_exercises_every_expression_mutator_and_category(monkeypatch):
    productive_functions = set()

    def record_productive(select_mutators):
        def select_and_record(site):
            mutators = select_mutators(site)
            productive_functions.update(row.generate for row in mutators if any(row.generate(site)))
            return mutators

        return select_and_record

    select_mutators = record_productive(table.select_expression_mutators)
    monkeypatch.setattr(table, "select_expression_mutators", select_mutators)
    _, mutations = list_mutations(LAB_01, "slope", ALL_SYNTAX)

    expression_functions = {
        function
        for function in collect_table_functions()
        if inspect.getmodule(function) not in (blocks, statements)
    }
    assert productive_functions == expression_functions
    assert {mutation.category for mutation in mutations} == set(FaultCategory)
    costs = [mutation.cost for mutation in mutations]
    assert costs == sorted(costs)


def test_printed_expression_is_not_mutated():
    _, mutations = list_mutations(LAB_01, "slope", format_slope("print(x / y)"))
    assert FaultCategory.OPERATOR not in {mutation.category for mutation in mutations}
    _, mutations = list_mutations(LAB_01, "slope", format_slope("abs(x / y)"))
    assert FaultCategory.OPERATOR in {mutation.category for mutation in mutations}
