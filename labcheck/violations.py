"""Detect forbidden calls while an answer runs, under whatever name and in whichever thread."""

import linecache
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from types import BuiltinFunctionType, CodeType, FrameType, MethodDescriptorType
from typing import Any, Self

import numpy as np

from labcheck import reference
from labcheck.introspection import is_student_code
from labcheck.models import Advisory, Course, Exercise, Namespace, Violation
from labcheck.monitoring import EVENTS, StepLimiter, StepMonitor

NUMERIC_PACKAGES = {"numpy", "pandas", "statistics"}
IMPORT_PACKAGES = {"importlib", "_frozen_importlib"}
DISPLAY_PACKAGES = {"matplotlib", "IPython"}
# A `print`, `display` or `assert` statement that cannot also store the value.
DISPLAY_ONLY_LINE_PATTERN = re.compile(
    r"(print\(|display\(|assert )((?!:=|;|append|extend|insert|__).)*"
)


class CallMonitor(StepMonitor):
    """Instruments the student's code as it starts, and collects violations and advisories."""

    def __init__(self, exercise: Exercise, course: Course, namespace: Namespace) -> None:
        super().__init__()
        self.violations: set[Violation] = set()
        self.advisories: set[Advisory] = set()
        self._exercise = exercise
        self._course = course
        self._namespace = namespace
        self._global_events = EVENTS.PY_START | EVENTS.PY_RESUME
        self._callbacks[EVENTS.PY_START] = self._callbacks[EVENTS.PY_RESUME] = self._handle_start
        if exercise.pure_python:
            # NumPy's C functions have no PY_START event, so inspect calls and values as well.
            self._local_events |= EVENTS.CALL | EVENTS.PY_RETURN | EVENTS.PY_YIELD
            self._callbacks[EVENTS.CALL] = self._handle_call
            self._callbacks[EVENTS.PY_RETURN] = self._handle_return
            self._callbacks[EVENTS.PY_YIELD] = self._handle_return

    def __enter__(self) -> Self:
        sys.monitoring.restart_events()  # An earlier exercise may have disabled needed events.
        return super().__enter__()

    def call(
        self, function: Callable[..., Any], arguments: Sequence[Any], limiter: StepLimiter
    ) -> Any:
        result = super().call(function, arguments, limiter)
        if not self._install_callbacks():
            self.violations.add(Violation.DISABLES_MONITOR)
        return result

    def _handle_start(self, code: CodeType, offset: int) -> object:
        frame = sys._getframe(1)
        if self._is_student_frame(frame):
            self.instrument(code)
            if code.co_name in self._exercise.avoid:
                self._record_violation(Violation.CALLS_AVOIDED_EXERCISE, frame)
        elif violation := self._classify_library_call(frame):
            self._record_violation(violation, frame)
        else:
            return sys.monitoring.DISABLE
        return None

    def _classify_library_call(self, frame: FrameType) -> Violation | None:
        """Return the violation that a call to the function of `frame` would be, or None."""
        exercise, course = self._exercise, self._course
        package_name, function_name = _get_package_name(frame), frame.f_code.co_name
        if frame.f_globals is vars(reference):
            if function_name in exercise.avoid:
                return Violation.CALLS_AVOIDED_EXERCISE
            return Violation.CALLS_COURSE_PACKAGE if function_name == exercise.name else None
        if package_name == course.package_name:
            return None if self._is_allowed_formula(frame) else Violation.CALLS_COURSE_PACKAGE
        if package_name in course.solver_packages:
            return Violation.CALLS_SOLVER
        if package_name in NUMERIC_PACKAGES:
            if function_name in course.solver_functions or function_name in exercise.ready_made:
                return Violation.CALLS_SOLVER
            if exercise.pure_python:
                return Violation.USES_NUMERIC_LIBRARY
        return None

    def _handle_call(self, code: CodeType, offset: int, callee: Any, first_argument: Any) -> None:
        if isinstance(callee, BuiltinFunctionType):
            is_numpy_function = str(callee.__module__).startswith("numpy")
            uses_numpy = is_numpy_function or _contains_numpy_value([callee.__self__])
        else:
            is_c_method = isinstance(callee, MethodDescriptorType)
            uses_numpy = is_c_method and _contains_numpy_value([first_argument])
        if uses_numpy:
            self._record_violation(Violation.USES_NUMERIC_LIBRARY, sys._getframe(1))

    def _handle_return(self, code: CodeType, offset: int, value: Any) -> None:
        frame = sys._getframe(1)
        returned_values = value if type(value) in (tuple, list) else [value]
        if _contains_numpy_value([*returned_values, *frame.f_locals.values()]):
            self._record_violation(Violation.USES_NUMERIC_LIBRARY, frame)

    def _record_violation(self, violation: Violation, frame: FrameType) -> None:
        """Record `violation`, unless the call stack of `frame` exempts it."""
        if self._limiter is None or violation in self.violations:
            return
        call_stack = _collect_call_stack(frame)
        if any(_get_package_name(caller) in IMPORT_PACKAGES for caller in call_stack):
            return
        library_callers = takewhile(
            lambda caller: not self._is_student_frame(caller), call_stack[1:]
        )
        if not self._is_student_frame(frame) and any(map(self._is_exempt_caller, library_callers)):
            return
        if any(map(self._is_display_only, call_stack)):
            self.advisories.add(Advisory.PRINTS_FORBIDDEN_CALL)
        else:
            self.violations.add(violation)

    def _is_student_frame(self, frame: FrameType) -> bool:
        return is_student_code(frame.f_globals, self._namespace)

    def _is_allowed_formula(self, frame: FrameType) -> bool:
        is_formula = frame.f_globals is vars(self._course.formulas)
        return is_formula and frame.f_code.co_name in self._exercise.may_use

    def _is_exempt_caller(self, frame: FrameType) -> bool:
        """Return whether the calls that `frame` makes are exempt from the exercise's rules."""
        return (
            frame.f_globals is vars(reference)
            or self._is_allowed_formula(frame)
            or _get_package_name(frame) in DISPLAY_PACKAGES
        )

    def _is_display_only(self, frame: FrameType) -> bool:
        if frame.f_globals is not self._namespace:
            return False
        source_line = linecache.getline(frame.f_code.co_filename, frame.f_lineno)
        return DISPLAY_ONLY_LINE_PATTERN.fullmatch(source_line.strip()) is not None


def _collect_call_stack(frame: FrameType | None) -> list[FrameType]:
    """Return `frame` and its callers, up to the monitored call or the start of the thread."""
    call_stack = []
    while frame and frame.f_code is not StepMonitor.call.__code__:
        call_stack.append(frame)
        frame = frame.f_back
    return call_stack


def _get_package_name(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _contains_numpy_value(values: Iterable[Any]) -> bool:
    return any(isinstance(value, np.ndarray | np.generic | np.ufunc) for value in values)
