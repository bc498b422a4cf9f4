"""Disable the functions that caused the loss of a worker, and restore them for the exercises."""

from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from labcheck import DefinitionTracker, Namespace, get_student_function


class FunctionStub:
    """Replaces `original_function` while the cells run, so that no other cell times out in it."""

    def __init__(self, original_function: Callable[..., Any]) -> None:
        self.original_function = original_function

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise RuntimeError("this function is disabled, because an earlier call did not finish")


def disable_functions(namespace: Namespace, function_names: Iterable[str]) -> None:
    """Bind a stub to each of `function_names` that is a student's function in `namespace`."""
    for name in function_names:
        if get_student_function(namespace.get(name), namespace):
            namespace[name] = FunctionStub(namespace[name])


def restore_functions(tracker: DefinitionTracker) -> None:
    """Replace each stub in the namespace of `tracker` with its original function.

    A name that a later cell redefined keeps its new definition. A stub that a later cell shadowed,
    as in `total = 0`, is also replaced, because the runner would otherwise call that stub.
    """
    for name, value in [*tracker.namespace.items(), *tracker.find_shadowed_functions().items()]:
        if type(value) is FunctionStub:
            tracker.namespace[name] = value.original_function
