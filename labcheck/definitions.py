"""Track the functions that a notebook defines as its cells run.

The namespace alone is not enough. `slope = slope(x, y)` shadows a correct answer, and a cell with a
syntax error leaves the previous definition in place.
"""

import ast
import builtins
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Self

from labcheck.introspection import (
    describe_exception,
    get_student_function,
    is_blank_function,
    parse_statements,
    resolve_global,
)
from labcheck.models import Namespace, RaisedError, ShadowedName

TRACKER_KEY = "_labcheck_definitions"  # The tracker is in the namespace, so `%reset` discards it.
MAX_STATEMENT_LENGTH = 80
FUNCTION_DEFINITION_PATTERN = re.compile(
    r"^([ \t]*)(?:def +(\w+)|(\w+) *= *lambda\b)", re.MULTILINE
)
COMMENT_OR_STRING_PATTERN = re.compile(r"""#.*|("{3}|'{3})(?s:.*?)\1|"[^"\n]*"|'[^'\n]*'""")


@dataclass(frozen=True)
class FailedDefinition:
    """A syntax error in the cell that most recently tried to define a function."""

    error: RaisedError
    previous_function: Any


class DefinitionTracker:
    """The latest definition of each function in a namespace, even if its name was rebound."""

    def __init__(self, namespace: Namespace) -> None:
        self.namespace = namespace
        self.failed_definitions: dict[str, FailedDefinition] = {}
        self._definitions: Namespace = {}  # the latest function or module bound to each name
        self._exercise_names: set[str] = set()
        self._binding_statements: dict[str, str] = {}  # the line that last shadowed each name
        self._cell_source = ""  # the source of the running cell

    @classmethod
    def attach(cls, namespace: Namespace, exercise_names: Iterable[str] = ()) -> Self:
        """Return the one tracker of `namespace`, and add `exercise_names` to its exercises."""
        if TRACKER_KEY not in namespace:
            namespace[TRACKER_KEY] = tracker = cls(namespace)
            if (shell := get_running_shell()) and shell.user_ns is namespace:
                shell.events.register("pre_run_cell", tracker._handle_cell_start)
                shell.events.register("post_run_cell", tracker._handle_cell_end)
        namespace[TRACKER_KEY]._exercise_names.update(exercise_names)
        return namespace[TRACKER_KEY]

    def find_shadowed_functions(self) -> Namespace:
        """Return the functions, modules and built-ins whose names are now bound to other values."""
        for name in self._exercise_names | self._definitions.keys():
            resolve_global(self.namespace, name)  # a lazy import may be the latest definition
        return self._find_rebound_definitions()

    def describe_shadowed_names(self, names: Iterable[str]) -> tuple[ShadowedName, ...]:
        """Return a record for each of `names` that the student needs to restore."""
        shadowed_functions = self.find_shadowed_functions()
        shadowed_names = []
        for name in names:
            statement = self._binding_statements.get(name, "")
            if name in shadowed_functions and (statement or not callable(self.namespace.get(name))):
                shadowed_names.append(ShadowedName(name, statement, name not in self._definitions))
        return tuple(shadowed_names)

    def is_outdated(self, name: str) -> bool:
        """Return whether a syntax error prevented the latest definition of `name` from running."""
        failure = self.failed_definitions.get(name)
        return failure is not None and failure.previous_function is self._definitions.get(name)

    def _find_rebound_definitions(self) -> Namespace:
        """Return the recorded definitions and built-ins that differ from the current bindings."""
        self._record_definitions()
        rebound_builtins = {
            name: vars(builtins)[name]
            for name in self.namespace.keys() & vars(builtins).keys()
            if callable(vars(builtins)[name])
        }
        return {
            name: definition
            for name, definition in (rebound_builtins | self._definitions).items()
            if self.namespace.get(name) is not definition and not name.startswith("_")
        }

    def _record_definitions(self) -> None:
        for name, value in list(self.namespace.items()):
            is_definition = callable(value) or isinstance(value, ModuleType)
            is_new = value is not self._definitions.get(name)
            if is_definition and is_new and not self._is_import_over_answer(name, value):
                self._definitions[name] = value
        # After `del sum`, the name refers to the built-in again.
        for name in (self._definitions.keys() & vars(builtins).keys()) - self.namespace.keys():
            del self._definitions[name]

    def _is_import_over_answer(self, name: str, value: Any) -> bool:
        """Return whether `value` is a library function that replaces the answer called `name`."""
        previous_definition = self._definitions.get(name)
        return (
            name in self._exercise_names
            and get_student_function(previous_definition, self.namespace) is not None
            and not is_blank_function(previous_definition, self.namespace)
            and get_student_function(value, self.namespace) is None
            and not re.search(rf"(?m)^(def +)?{re.escape(name)} *[=(]", self._cell_source)
        )

    def _handle_cell_start(self, execution_info: Any) -> None:
        self._cell_source = execution_info.raw_cell or ""

    def _handle_cell_end(self, execution_result: Any) -> None:
        """Update the records from IPython's `execution_result`, which is None after some errors."""
        if execution_result:
            self._record_syntax_error(execution_result)
            if not execution_result.error_before_exec:
                self._recover_overwritten_functions()
        for name in self._find_rebound_definitions().keys() & set(
            re.findall(r"\w+", self._cell_source)
        ):
            if statement := _find_binding_statement(name, self._cell_source):
                self._binding_statements[name] = statement
        self._cell_source = ""

    def _record_syntax_error(self, execution_result: Any) -> None:
        error = execution_result.error_before_exec or execution_result.error_in_exec
        for name in find_defined_functions(self._cell_source):
            if isinstance(error, SyntaxError):
                self.failed_definitions[name] = FailedDefinition(
                    describe_exception(error, self.namespace), self._definitions.get(name)
                )
            elif execution_result.info.store_history:  # False if the grader reruns part of a cell.
                self.failed_definitions.pop(name, None)

    def _recover_overwritten_functions(self) -> None:
        """Redefine each function that the running cell both defined and shadowed."""
        overwritten_names = {
            name
            for name in find_defined_functions(self._cell_source)
            if name in self.namespace and not callable(self.namespace[name])
        }
        if not overwritten_names:
            return
        for statement in parse_statements(self._cell_source):
            if isinstance(statement, ast.FunctionDef) and statement.name in overwritten_names:
                filename = get_running_shell().compile.cache(self._cell_source)
                # Running the `def` evaluates its default values and decorators, which may raise.
                with suppress(Exception):
                    code = compile(ast.Module([statement], []), filename, "exec")
                    exec(code, self.namespace, self._definitions)


def _find_binding_statement(name: str, source: str) -> str | None:
    """Return the first top-level line of `source` that binds or deletes `name`."""
    targets_pattern = rf"[\w., ]*\b{name}\b[\w, ]*"
    keyword_pattern = r"(for|del|(lazy )?(from \S+ )?import) "
    match = re.search(
        rf"^(?! )({keyword_pattern}{targets_pattern}|{targets_pattern}=[^=]).*",
        source,
        re.MULTILINE,
    )
    return match[0].strip()[:MAX_STATEMENT_LENGTH] if match else None


def find_defined_functions(source: str, include_nested: bool = True) -> set[str]:
    """Return the names of the functions defined in `source`, which may be invalid Python."""
    matches = FUNCTION_DEFINITION_PATTERN.findall(COMMENT_OR_STRING_PATTERN.sub("", source))
    return {
        def_name or lambda_name
        for indentation, def_name, lambda_name in matches
        if include_nested or not indentation
    }


def get_running_shell() -> Any:
    """Return the running IPython shell, or None, without importing IPython."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
