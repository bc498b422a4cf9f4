"""Static facts about the student's functions: their source, and the globals that they reference."""

import ast
import dis
import inspect
import linecache
import os
import traceback
import types
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from labcheck.models import Namespace, RaisedError

RETURN_IN_LOOP_FEATURE = "return in a loop"  # a value of `Mistake.needs`
FLOAT32_FEATURES = {"float32", "single", "f4"}
MAX_CONSTANT_LENGTH = 30
MAX_ERROR_LENGTH = 300
# A body of `...`, `pass` or a docstring compiles to only these opcodes, with None as the argument.
NO_OP_OPNAMES = {"NOP", "LOAD_CONST", "LOAD_COMMON_CONSTANT", "RETURN_VALUE", "RETURN_CONST"}
GLOBAL_LOAD_OPNAMES = {"LOAD_GLOBAL", "LOAD_NAME"}
LAZY_IMPORT_TYPE = getattr(types, "LazyImportType", None)  # new in Python 3.15


def is_student_code(code_globals: Namespace, namespace: Namespace) -> bool:
    """Return whether `code_globals` is `namespace`, or belongs to a working-directory module."""
    if code_globals is namespace:
        return True
    module_path = code_globals.get("__file__")
    return isinstance(module_path, str) and os.path.dirname(module_path) in ("", ".", os.getcwd())


def get_student_function(value: Any, namespace: Namespace) -> FunctionType | None:
    """Return `value` without its decorators, or None if `value` is not a student function."""
    if callable(value) and "__wrapped__" in getattr(value, "__dict__", ()):
        value = inspect.unwrap(value)
    if isinstance(value, FunctionType) and is_student_code(value.__globals__, namespace):
        return value
    return None


def select_student_functions(values: Iterable[Any], namespace: Namespace) -> list[FunctionType]:
    """Return the student's functions among `values`, without their decorators."""
    return [function for value in values if (function := get_student_function(value, namespace))]


def resolve_global(code_globals: Namespace, name: str) -> Any:
    """Return the value of the global `name`, or None if it is undefined.

    A lazy import is performed, as it would be if code loaded the name.
    """
    value: Any = code_globals.get(name)
    if type(value) is LAZY_IMPORT_TYPE:
        # The import runs the student's module. An import error recurs when the answer is called.
        with suppress(Exception):
            code_globals[name] = value.resolve()
    return code_globals.get(name)


def find_referenced_globals(function: Any, namespace: Namespace) -> Namespace:
    """Return the globals that `function` loads, directly or through the student's other functions.

    A built-in or undefined name maps to None.
    """
    referenced_globals: Namespace = {}
    pending_values = [function]
    for value in pending_values:
        if not (student_function := get_student_function(value, namespace)):
            continue
        for opname, name in _disassemble_code(student_function.__code__):
            if opname in GLOBAL_LOAD_OPNAMES and name not in referenced_globals:
                referenced_globals[name] = resolve_global(student_function.__globals__, name)
                pending_values.append(referenced_globals[name])
    return referenced_globals


def find_immutable_dependencies(function: Any, namespace: Namespace) -> list[Any] | None:
    """Return `function` and the globals that it references, or None if any global is mutable."""
    dependencies = [function, *find_referenced_globals(function, namespace).values()]
    for value in dependencies:
        is_library = inspect.ismodule(value) and not is_student_code(vars(value), namespace)
        if not (value is None or callable(value) or is_library):
            return None
    return dependencies


def is_blank_function(value: Any, namespace: Namespace) -> bool:
    """Return whether `value` is a student's function that does nothing and returns None."""
    function = get_student_function(value, namespace)
    return function is not None and all(
        opname in NO_OP_OPNAMES and argument is None
        for opname, argument in _disassemble_code(function.__code__)
    )


def find_definition(function: FunctionType) -> ast.FunctionDef | ast.Assign | None:
    """Return the top-level statement that defined `function`, if its source is available."""
    code = function.__code__
    for statement in parse_statements("".join(linecache.getlines(code.co_filename))):
        match statement:
            case ast.FunctionDef(decorator_list=[first_decorator, *_]):
                first_line_number = first_decorator.lineno
            case ast.FunctionDef() | ast.Assign(targets=[ast.Name()], value=ast.Lambda()):
                first_line_number = statement.lineno
            case _:
                continue
        if first_line_number == code.co_firstlineno:
            return statement
    return None


def collect_code_features(functions: Iterable[FunctionType]) -> set[str]:
    """Return the features of the source of `functions`, which `Mistake.needs` can require.

    The features are the names, attributes, string and float constants and AST node types (such as
    "FloorDiv") that occur, and RETURN_IN_LOOP_FEATURE.
    """
    features: set[str] = set()
    for function in functions:
        if definition := find_definition(function):
            features.update(_iterate_features(definition))
    return features


def _iterate_features(definition: ast.AST) -> Iterator[str]:
    for node in ast.walk(definition):
        yield type(node).__name__
        match node:
            case ast.Name(id=identifier) | ast.Attribute(attr=identifier):
                yield identifier
            case ast.Constant(value=str() | float() as constant):
                yield str(constant)[:MAX_CONSTANT_LENGTH]
            case ast.For() | ast.While() if ast.Return in map(type, ast.walk(node)):
                yield RETURN_IN_LOOP_FEATURE


def uses_float32(functions: Iterable[FunctionType]) -> bool:
    """Return whether the source of `functions` names NumPy's single-precision type."""
    return not FLOAT32_FEATURES.isdisjoint(collect_code_features(functions))


@lru_cache(maxsize=64)
def parse_statements(source: str) -> list[ast.stmt]:
    """Return the top-level statements of `source`, or an empty list if it is not valid Python."""
    try:
        return ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError):
        return []


def describe_exception(error: BaseException, namespace: Namespace) -> RaisedError:
    """Return the type and message of `error`, and the innermost student line in its traceback."""
    if isinstance(error, SyntaxError):
        type_name = "IndentationError" if isinstance(error, IndentationError) else "SyntaxError"
        message = str(error.msg)
        source_line = error.text or linecache.getline(error.filename or "", error.lineno or 0)
    else:
        type_name, message, source_line = type(error).__name__, str(error), ""
        for frame, line_number in traceback.walk_tb(error.__traceback__):
            if is_student_code(frame.f_globals, namespace):
                source_line = linecache.getline(frame.f_code.co_filename, line_number)
    return RaisedError(
        type_name, message[:MAX_ERROR_LENGTH], source_line.strip()[:MAX_ERROR_LENGTH]
    )


@lru_cache(maxsize=256)
def _disassemble_code(code: CodeType) -> list[tuple[str, Any]]:
    """Return the opname and argument of each instruction of `code` and its nested code objects."""
    instructions = [
        (instruction.opname, instruction.argval)
        for instruction in dis.get_instructions(code)
        if instruction.opname != "RESUME"
    ]
    for constant in code.co_consts:
        if inspect.iscode(constant):
            instructions += _disassemble_code(constant)
    return instructions
