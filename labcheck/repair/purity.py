"""Decide whether a function is safe to mutate and to run thousands of times.

Every value that the function references must be on an allowlist. The allowlist protects a student's
files and variables from accidental changes; it is not a security boundary.
"""

import ast
import builtins
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Number
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from labcheck.introspection import find_definition, get_student_function
from labcheck.models import Course, Namespace
from labcheck.reference import create_reference_function

PURE_MODULES = frozenset(
    "math statistics fractions decimal functools operator copy collections "
    "numpy numpy.linalg IPython.display".split()
)
PURE_BUILTINS = frozenset(
    "abs all any bool dict divmod enumerate filter float format frozenset int isinstance len list "
    "map max min next iter pow print range repr reversed round set slice sorted str sum tuple type "
    "zip".split()
)
ARRAY_FUNCTION_TYPE = type(np.mean)  # the type of every NumPy function that operates on arrays
ARRAY_CONSTRUCTORS = tuple(
    getattr(np, name)
    for name in "ndarray array asarray arange zeros ones empty full eye fromiter c_ r_".split()
)
# The functions and attributes of NumPy that write to a file or to raw memory.
UNSAFE_ATTRIBUTES = frozenset(
    {"save", "savetxt", "savez", "savez_compressed", "tofile", "dump", "ctypes"}
)
MAX_SAFE_INTEGER = 1000  # a mutation could use a larger integer as the size of an array


@dataclass(frozen=True)
class PurityChecker:
    namespace: Namespace
    course: Course

    def is_pure_function(self, function: FunctionType) -> bool:
        """Return whether `function` is safe, without checking the student functions it calls."""
        definition = find_definition(function)
        if definition is None or function.__globals__ is not self.namespace:
            return False
        if isinstance(definition, ast.FunctionDef) and definition.decorator_list:
            return False
        # The compiler folds an expression such as `10**9` into a single constant in `co_consts`.
        integer_constants = [
            constant for constant in function.__code__.co_consts if type(constant) is int
        ]
        if not self._is_safe_value(integer_constants):
            return False

        nodes = list(ast.walk(definition))
        attribute_names = [node.attr for node in nodes if isinstance(node, ast.Attribute)]
        if any(name in UNSAFE_ATTRIBUTES or name.startswith("_") for name in attribute_names):
            return False
        if not all(map(self._is_pure_module, _find_imported_modules(nodes))):
            return False
        bindings = self._collect_bindings(nodes)
        return all(self._is_safe_value(_resolve_node(node, bindings)) for node in nodes)

    def _collect_bindings(self, nodes: list[ast.AST]) -> Namespace:
        """Return the built-ins, globals and imports that the function of `nodes` can read."""
        bindings = vars(builtins) | self.namespace
        for name in _find_local_names(nodes):
            bindings.pop(name, None)
        return bindings | dict(_resolve_imports(nodes))

    def _is_pure_module(self, module_name: str) -> bool:
        course_module_names = self.course.formulas.__name__, self.course.package_name
        return module_name in PURE_MODULES or module_name in course_module_names

    def _is_safe_value(self, value: Any) -> bool:
        """Return whether `value` is small data that can be copied, or has no side effects."""
        if type(value) is int:
            return abs(value) <= MAX_SAFE_INTEGER
        match value:
            case None | Number() | str() | range() | np.generic():
                return True
            case dict():
                return self._is_safe_value(list(value.values()))
            case list() | tuple() | set():
                return all(
                    not callable(element) and self._is_safe_value(element) for element in value
                )
            case np.ndarray():
                return not value.dtype.hasobject and not isinstance(value, np.memmap)
            case ModuleType():
                return self._is_pure_module(value.__name__)
        return _is_pure_numpy_callable(value) or self._is_pure_callable(value)

    def _is_pure_callable(self, value: Any) -> bool:
        if get_student_function(value, self.namespace) is value:
            return True  # the caller checks each of the student's functions separately
        if isinstance(value, type) and issubclass(value, Exception):
            return True
        module_name, callable_name = (
            str(getattr(value, "__module__", "")),
            getattr(value, "__name__", ""),
        )
        match module_name.partition(".")[0]:
            case "builtins":
                return callable_name in PURE_BUILTINS
            case "numpy":
                return False  # the rest of NumPy includes functions that set global state
            case "IPython" if callable_name == "display":
                return True
        is_reference_solution = module_name == create_reference_function.__module__
        # A C accelerator has the name of its module with a leading underscore, as in `_operator`.
        return is_reference_solution or self._is_pure_module(module_name.lstrip("_"))


def _is_pure_numpy_callable(value: Any) -> bool:
    if isinstance(value, ARRAY_FUNCTION_TYPE):
        return value.__name__ not in UNSAFE_ATTRIBUTES
    is_scalar_type = isinstance(value, type) and issubclass(value, np.generic)
    is_constructor = any(value is constructor for constructor in ARRAY_CONSTRUCTORS)
    return is_scalar_type or is_constructor or isinstance(value, np.ufunc)


def _find_local_names(nodes: list[ast.AST]) -> set[str]:
    bound_names, global_names = set(), set()
    for node in nodes:
        match node:
            case ast.arg(arg=name) | ast.Name(id=name, ctx=ast.Store()):
                bound_names.add(name)
            case ast.Global(names=names):
                global_names.update(names)
    return bound_names - global_names


def _find_imported_modules(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module or "."


def _resolve_imports(nodes: list[ast.AST]) -> Iterator[tuple[str, Any]]:
    """Yield each name that `nodes` import, with its value, or None if its module is not loaded."""
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield alias.asname or alias.name, sys.modules.get(alias.name)
        elif isinstance(node, ast.ImportFrom):
            module = sys.modules.get(node.module or ".")
            for alias in node.names:
                yield alias.asname or alias.name, getattr(module, alias.name, None)


def _resolve_node(node: ast.AST, bindings: Namespace) -> Any:
    """Return the value in `bindings` of a `node` such as `np.linalg.norm`, or else None."""
    if isinstance(node, ast.Name):
        return bindings.get(node.id)
    if isinstance(node, ast.Attribute):
        owner = _resolve_node(node.value, bindings)
        if isinstance(owner, ModuleType):
            return getattr(owner, node.attr, None)
    return None
