"""Identify the errors that are caused by a package that is not installed for the grader."""

import ast
import copy
import dis
import sys
from types import CodeType


class ImportTracker(ast.NodeTransformer):
    """Records the names that are undefined because of a missing package."""

    def __init__(self) -> None:
        # Maps a global name to the missing package that prevented its assignment
        self._missing_package_by_name: dict[str, str] = {}

    def visit_Import(self, node: ast.Import) -> list[ast.Import]:
        """Split `import a, b` into two statements, so that `b` is imported if `a` is missing."""
        # Copying preserves the other fields of the node, such as `is_lazy` on Python 3.15.
        return [copy.replace(node, names=[alias]) for alias in node.names]

    def find_missing_package(self, error: BaseException) -> str | None:
        """Return the missing package that caused `error`, or None for any other cause."""
        if isinstance(error, ModuleNotFoundError) and error.name and _is_package_name(error.name):
            return error.name
        if type(error) is NameError and error.name:
            return self._missing_package_by_name.get(error.name)
        return None

    def record_skipped_statement(self, statement_code: CodeType, package_name: str) -> None:
        """Attribute a `NameError` for each name that `statement_code` assigns to `package_name`."""
        for instruction in dis.get_instructions(statement_code):
            if instruction.opname in ("STORE_NAME", "STORE_GLOBAL"):
                self._missing_package_by_name[instruction.argval] = package_name


def _is_package_name(module_name: str) -> bool:
    """Return whether `module_name` is top-level, or in a namespace package such as `google`."""
    parent_name = module_name.rpartition(".")[0]
    if not parent_name:
        return True
    spec = getattr(sys.modules.get(parent_name), "__spec__", None)
    return spec is not None and spec.origin is None
