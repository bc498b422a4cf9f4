"""The records that pass between the stages of a check: `Exercise` -> `ExecutionRecord` ->
`Diagnosis` -> `Verdict`. The records hold enums and values; `messages` holds their text.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from types import ModuleType
from typing import Any, TypedDict

import numpy as np

type Namespace = dict[str, Any]
type Case = tuple[Any, ...]  # the positional arguments of one call
type Formula = Callable[..., Any]


# The definition of a course


@dataclass(frozen=True)
class Mistake:
    """A known wrong answer, diagnosed if a function agrees with `formula` on every case."""

    label: str
    advice: str
    formula: Formula | None = None
    # A feature that the student's code must contain, if `advice` refers to the code.
    # See `introspection.collect_code_features`.
    needs: str = ""
    # An alternative to `formula`: a function of the result and the case's arguments.
    # Mistakes that define `change` can be combined with other mistakes.
    change: Formula | None = None
    # For a plot: whether drawing global data instead of the arguments would cause this mistake.
    implies_other_data: bool = False


@dataclass(frozen=True, eq=False)
class Exercise:
    """One function for a student to write, worth one point."""

    signature: str
    solution: Formula
    case: Callable[[np.random.Generator, int], Case]  # generates one case of the given size
    mistakes: Sequence[Mistake]
    hints: Sequence[str]
    may_use: Collection[str] = ()  # the course's formulas that an answer may call
    avoid: Collection[str] = ()  # the other exercises that an answer must not call
    pure_python: bool = False  # forbids NumPy, pandas and `statistics`
    vectorised: bool = False  # forbids a loop over the data
    # For an answer that draws on axes: maps a `PlotDescription` and the case to the first mistake.
    fault_in_picture: Callable[..., Mistake | None] | None = None
    ready_made: Collection[str] = ()  # forbidden library functions that solve the whole exercise

    @property
    def draws(self) -> bool:
        """Whether the answer takes matplotlib axes as its first argument and draws on them."""
        return self.fault_in_picture is not None

    @property
    def name(self) -> str:
        return self.signature.partition("(")[0]

    @property
    def parameters(self) -> list[str]:
        return self.signature.partition("(")[2].rstrip(")").split(", ")


@dataclass(frozen=True)
class ResultType:
    """A description, for the repair search, of the record that the course's formulas return."""

    fields: tuple[str, ...] = ()  # A mutation may replace any of these fields with another.
    primary_fields: tuple[str, ...] = ()  # fields that an answer usually reads together
    # The fields that a mutation may append to an expression, the most likely first.
    appendable_fields: tuple[str, ...] = ()
    variable_pattern: str = ""  # a regex for the lower-case names of variables of this type


@dataclass(frozen=True)
class Course:
    """The subject-specific configuration of the engine."""

    # An answer must not call into the top-level package of `formulas`, except for the functions
    # of `formulas` that `Exercise.may_use` names.
    formulas: ModuleType
    solver_packages: frozenset[str]  # an answer must not call any function of these packages
    solver_functions: frozenset[str]  # forbidden functions of NumPy, pandas and `statistics`
    create_axes: Callable[[], Any]  # returns empty axes, and sets them as pyplot's current axes
    result_type: ResultType = ResultType()

    @property
    def package_name(self) -> str:
        """The name of the top-level package of `formulas`."""
        return self.formulas.__name__.partition(".")[0]


# Execution records


class NonNumericKind(Enum):
    TEXT = auto()  # `detail` is the start of the string's repr
    TOO_MANY_VALUES = auto()  # `detail` is the count, or empty if counting stopped at the limit
    RAGGED = auto()
    CONTAINS_NONE = auto()
    FUNCTION = auto()
    OTHER_TYPE = auto()  # `detail` is the name of the type


@dataclass(frozen=True)
class NonNumeric:
    """A return value that is not None, a number or a rectangular sequence of numbers."""

    kind: NonNumericKind
    detail: str = ""


# A normalised return value. The list holds floats, or equally long lists, to any depth.
type Result = float | list[Any] | NonNumeric | None


class PlotDescription(TypedDict):
    """The content of an answer's plot. The keys are public: `fault_in_picture` reads them."""

    elsewhere: bool  # whether the answer opened another figure
    dots: list[list[float]]  # the [x, y] of each marker
    lines: list[list[list[float]]]  # the [x, y] vertices of each line
    labels: bool  # whether both axes are labelled
    title: bool
    legend: bool


class Violation(Enum):
    """A rule of the exercise that an answer broke. Any violation loses the exercise's point."""

    CALLS_COURSE_PACKAGE = auto()
    CALLS_SOLVER = auto()
    DISABLES_MONITOR = auto()
    CALLS_AVOIDED_EXERCISE = auto()
    USES_NUMERIC_LIBRARY = auto()  # in a `pure_python` exercise
    LOOPS_OVER_DATA = auto()  # in a `vectorised` exercise


class Advisory(Enum):
    """Behaviour that is reported to the student, but does not lose the point."""

    INDIRECT_LOOP = auto()  # the loop is in another exercise, or only prints
    PRINTS_FORBIDDEN_CALL = auto()  # a forbidden call occurs only in a `print` or an `assert`
    RETURNS_ITERATOR = auto()


@dataclass(frozen=True)
class RaisedError:
    """An exception from the student's code."""

    type_name: str
    message: str
    source_line: str = ""  # the innermost line of the student's code in the traceback


class InterruptionReason(Enum):
    STEP_LIMIT = auto()  # the in-process monitor stopped the call
    # The reasons for which the grader's worker process terminates:
    TIMEOUT = auto()  # `limit` is in seconds
    MEMORY_LIMIT = auto()  # `limit` is in megabytes
    DISK_LIMIT = auto()  # `limit` is in megabytes
    FILE_COUNT_LIMIT = auto()  # `limit` is a number of files and directories
    PROCESS_EXIT = auto()
    INVALID_REPLY = auto()


@dataclass(frozen=True)
class Interruption:
    """Why a call neither returned nor raised."""

    reason: InterruptionReason
    limit: float = 0
    source_line: str = ""  # the header of the loop that was running, if known


@dataclass(frozen=True)
class ShadowedName:
    """The name of a function that a later statement rebound, as in `slope = slope(x, y)`."""

    name: str
    statement: str  # the statement that rebound `name`, or empty if unknown
    is_builtin: bool


class DefinitionState(Enum):
    DEFINED = auto()
    BLANK = auto()  # the body does nothing, as in the starter notebook
    UNDEFINED = auto()


@dataclass(frozen=True)
class ExecutionRecord:
    """The observations from calling one answer on its cases. Every field is JSON-serialisable."""

    state: DefinitionState = DefinitionState.DEFINED
    # A syntax error in the cell that defines the answer or one of its helper functions.
    syntax_error: RaisedError | None = None
    results: tuple[Result, ...] = ()  # the result of each call that returned
    plots: tuple[PlotDescription, ...] = ()  # replaces `results` if the exercise draws
    printed: tuple[str, ...] = ()  # the output of each call that was started
    error: RaisedError | None = None
    interruption: Interruption | None = None
    modified_arguments: bool = False
    uses_float32: bool = False
    violations: frozenset[Violation] = frozenset()
    advisories: frozenset[Advisory] = frozenset()
    code_features: frozenset[str] = frozenset()  # see `introspection.collect_code_features`
    referenced_names: tuple[str, ...] = ()  # the globals that the answer and its helpers load
    global_data_names: tuple[str, ...] = ()  # referenced globals that hold numbers or sequences
    substituted_names: tuple[str, ...] = ()  # referenced answers replaced by reference solutions
    shadowed_names: tuple[ShadowedName, ...] = ()


# Diagnoses and verdicts


class Outcome(StrEnum):
    """The values are those of the `outcome` column of exercises.csv."""

    RIGHT = "right"
    WRONG = "wrong"
    NOT_ATTEMPTED = "not attempted"


class DiagnosisKind(Enum):
    RIGHT_RESULTS = auto()
    RIGHT_PLOT = auto()
    BLANK = auto()
    UNDEFINED = auto()
    SYNTAX_ERROR = auto()
    VIOLATION = auto()
    INTERRUPTED = auto()
    RECOGNISED_ERROR = auto()
    UNRECOGNISED_ERROR = auto()
    MODIFIES_ARGUMENTS = auto()
    READS_GLOBAL_DATA = auto()
    PRINTS_INSTEAD_OF_RETURNING = auto()
    RETURNS_NONE = auto()
    KNOWN_MISTAKE = auto()
    RETURNS_INSIDE_LOOP = auto()
    WRONG_SHAPE = auto()
    CONSTANT_RESULT = auto()
    IMPRECISE_RESULT = auto()
    FIRST_OF_PAIR_WRONG = auto()
    SECOND_OF_PAIR_WRONG = auto()
    UNEXPLAINED_RESULT = auto()


class ErrorCause(Enum):
    """A common cause of an exception in a beginner's code."""

    XOR_FOR_POWER = auto()
    FUNCTION_NOT_CALLED = auto()
    CHAINED_ARRAY_COMPARISON = auto()
    ARRAY_AS_CONDITION = auto()
    LIST_ARITHMETIC = auto()
    UNBOUND_VARIABLE = auto()
    UNDEFINED_NAME = auto()
    UNDEFINED_ATTRIBUTE = auto()
    DIVISION_BY_ZERO = auto()
    INDEX_OUT_OF_RANGE = auto()
    SCALAR_NOT_ITERABLE = auto()
    WRONG_ARGUMENT_COUNT = auto()
    LENGTH_MISMATCH = auto()
    NOT_CALLABLE = auto()


@dataclass(frozen=True)
class Diagnosis:
    """The reason for an outcome. Each optional field is set only for the kinds that need it."""

    kind: DiagnosisKind
    mistakes: tuple[Mistake, ...] = ()  # set for KNOWN_MISTAKE, in order of application
    violation: Violation | None = None  # set for VIOLATION
    error_cause: ErrorCause | None = None  # set for RECOGNISED_ERROR
    variable_names: tuple[str, ...] = ()  # set for READS_GLOBAL_DATA and some error causes


@dataclass(frozen=True)
class FailingCase:
    """The first case on which an answer raised, was interrupted or returned a wrong result."""

    index: int
    arguments: Case
    actual: Result = None
    expected: Result = None  # None if the call returned no result to compare


class FaultCategory(Enum):
    """The kind of fault that a mutation repairs."""

    INDENTATION = auto()
    BLOCK_INDENTATION = auto()
    STATEMENT_ORDER = auto()
    OPERATOR = auto()
    SIGN = auto()
    CONDITION = auto()
    PARENTHESES = auto()
    WRONG_NAME = auto()
    REUSED_NAME = auto()
    OPERAND_ORDER = auto()
    CONSTANT = auto()
    POWER = auto()
    AGGREGATION = auto()
    ELEMENT_OR_SEQUENCE = auto()
    INDEX = auto()
    LOOP_ITERABLE = auto()
    LOOP_CONTROL = auto()
    FUNCTION_CALL = auto()
    ASSIGNMENT = auto()
    MISSING_COPY = auto()
    SIGNATURE = auto()
    MISSING_TERM = auto()
    EXTRA_TERM = auto()
    ROUNDING = auto()
    GLOBAL_DATA = auto()
    INITIAL_VALUE = auto()
    LOOP_UPDATE = auto()
    MISSING_RETURN = auto()


@dataclass(frozen=True)
class Fault:
    """The location and category of one mutation of a repair. The mutation itself is not shown."""

    category: FaultCategory
    source_line: str


@dataclass(frozen=True)
class Verdict:
    """The result of evaluating one exercise. `feedback.build_feedback` turns it into text."""

    exercise: Exercise
    outcome: Outcome
    diagnosis: Diagnosis
    record: ExecutionRecord
    failing_case: FailingCase | None = None
    faults: tuple[Fault, ...] = ()  # the faults that the repair search found
    has_multiple_definitions: bool = False  # set only by the grader, which reads every cell

    @property
    def is_right(self) -> bool:
        return self.outcome is Outcome.RIGHT
