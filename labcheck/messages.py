"""The text of all feedback. No message reveals the repair, and no logic depends on the text."""

from dataclasses import dataclass

from labcheck.models import (
    Advisory,
    DiagnosisKind,
    ErrorCause,
    FaultCategory,
    InterruptionReason,
    NonNumericKind,
    Violation,
)


@dataclass(frozen=True)
class Message:
    label: str  # a short name, by which the grader counts a mistake across a class
    text: str  # a template for `str.format`


DIAGNOSIS_MESSAGES = {
    DiagnosisKind.RIGHT_RESULTS: Message(
        "", "It works on {case_count} inputs that it has not seen before."
    ),
    DiagnosisKind.RIGHT_PLOT: Message(
        "", "The points, the line, the labels, the title and the legend are there."
    ),
    DiagnosisKind.BLANK: Message("", "Replace the three dots with your code, and run that cell."),
    DiagnosisKind.UNDEFINED: Message(
        "",
        "Python has no function `{exercise_name}` yet. "
        "Choose Run > Run All Cells, and check that its `def` line is unchanged.",
    ),
    DiagnosisKind.SYNTAX_ERROR: Message(
        "syntax error", "The cell has a syntax error, so your new code has not run. {syntax_error}."
    ),
    DiagnosisKind.INTERRUPTED: Message("did not finish", "Your function {interruption}"),
    DiagnosisKind.UNRECOGNISED_ERROR: Message(
        "raises an error", "Your code stopped with an error."
    ),
    DiagnosisKind.MODIFIES_ARGUMENTS: Message(
        "changes its arguments", "Your function modifies its arguments. Work on a copy."
    ),
    DiagnosisKind.READS_GLOBAL_DATA: Message(
        "uses the notebook's data",
        "Your function uses {variable_names} from the notebook. Use only its own arguments.",
    ),
    DiagnosisKind.PRINTS_INSTEAD_OF_RETURNING: Message(
        "prints instead of returning",
        "Nothing is returned. `print` only displays a value; use `return` to return it.",
    ),
    DiagnosisKind.RETURNS_NONE: Message(
        "returns nothing", "Your function returns `None` for this input."
    ),
    DiagnosisKind.RETURNS_INSIDE_LOOP: Message(
        "returns inside the loop",
        "Only the first result is returned, and you have a `return` inside the loop.",
    ),
    DiagnosisKind.WRONG_SHAPE: Message(
        "wrong shape", "You returned {actual_shape}. Return {expected_shape}."
    ),
    DiagnosisKind.CONSTANT_RESULT: Message(
        "returns a constant", "Your function returns the same value for every input."
    ),
    DiagnosisKind.IMPRECISE_RESULT: Message(
        "close but not exact", "The result is close, but not exact. Round only when you print."
    ),
    DiagnosisKind.FIRST_OF_PAIR_WRONG: Message(
        "", "One of your two numbers is right. Check the first."
    ),
    DiagnosisKind.SECOND_OF_PAIR_WRONG: Message(
        "", "One of your two numbers is right. Check the second."
    ),
    DiagnosisKind.UNEXPLAINED_RESULT: Message(
        "", "The result is not the expected one. Calculate this example by hand."
    ),
}

VIOLATION_MESSAGES = {
    Violation.CALLS_COURSE_PACKAGE: Message(
        "calls helpers", "Your function calls `helpers`. Implement the formula yourself."
    ),
    Violation.CALLS_SOLVER: Message(
        "calls a solver", "A library solver is not allowed here. Use what the lab provides."
    ),
    Violation.DISABLES_MONITOR: Message(
        "stops the check", "Your function changes `sys.monitoring`, which the check needs."
    ),
    Violation.CALLS_AVOIDED_EXERCISE: Message(
        "calls the other version",
        "This function calls your other version. Implement it independently.",
    ),
    Violation.USES_NUMERIC_LIBRARY: Message(
        "not pure Python", "Use only lists, loops and built-ins here: no NumPy or other library."
    ),
    Violation.LOOPS_OVER_DATA: Message(
        "not vectorised", "Use arithmetic on whole arrays here, with no loop."
    ),
}

ERROR_MESSAGES = {
    ErrorCause.XOR_FOR_POWER: Message(
        "^ for a square", "In Python `^` is not a power. That is `**`, so a square is `** 2`."
    ),
    ErrorCause.FUNCTION_NOT_CALLED: Message(
        "function not called", "A function is used as a number. It needs brackets to be called."
    ),
    ErrorCause.CHAINED_ARRAY_COMPARISON: Message(
        "compares arrays like numbers",
        "`and`, `or` and `a < x < b` need single numbers. To join two comparisons of arrays, "
        "give each its own brackets, with `&` for and or `|` for or: `(a < x) & (x < b)`.",
    ),
    ErrorCause.ARRAY_AS_CONDITION: Message(
        "the truth of an array",
        "Python needs one True or False here, but it was given a whole array.",
    ),
    ErrorCause.LIST_ARITHMETIC: Message(
        "arithmetic on a list",
        "Arithmetic on a list or a tuple is not element-wise. `np.array(...)` converts one to an "
        "array, such as a list that another of your functions returns.",
    ),
    ErrorCause.UNBOUND_VARIABLE: Message(
        "variable has no value yet",
        "Your function uses the local variable {variable_names} before it assigns a value to it.",
    ),
    ErrorCause.UNDEFINED_NAME: Message(
        "unknown name",
        "The name {variable_names} is not defined. Is it misspelt, not defined in this lab, "
        "or in a cell that has not run?",
    ),
    ErrorCause.UNDEFINED_ATTRIBUTE: Message(
        "unknown attribute", "The object before a dot has no attribute of the name after it."
    ),
    ErrorCause.DIVISION_BY_ZERO: Message("divides by zero", "A divisor is zero for this input."),
    ErrorCause.INDEX_OUT_OF_RANGE: Message(
        "an index past the end", "An index is too large for the list or array that it is used on."
    ),
    ErrorCause.SCALAR_NOT_ITERABLE: Message(
        "one number for many", "Python needs several values here, but it was given a single number."
    ),
    ErrorCause.WRONG_ARGUMENT_COUNT: Message(
        "the wrong number of arguments", "A function is called with too few or too many arguments."
    ),
    ErrorCause.LENGTH_MISMATCH: Message(
        "unequal lengths", "Two sequences must have the same length, but they do not."
    ),
    ErrorCause.NOT_CALLABLE: Message(
        "calls what is not a function",
        "Round brackets follow a value that is not a function, so Python cannot call it.",
    ),
}

FAULT_MESSAGES = {
    FaultCategory.INDENTATION: Message("indentation", "Check how far it is indented."),
    FaultCategory.BLOCK_INDENTATION: Message(
        "indentation", "Check how far it is indented, and the lines below it."
    ),
    FaultCategory.STATEMENT_ORDER: Message(
        "a line in the wrong place", "Check its position among the other lines."
    ),
    FaultCategory.OPERATOR: Message("an operator", "Check its operators."),
    FaultCategory.SIGN: Message("a sign", "Check its signs."),
    FaultCategory.CONDITION: Message("a condition", "Check its condition."),
    FaultCategory.PARENTHESES: Message(
        "brackets", "Check its brackets, and the order of evaluation."
    ),
    FaultCategory.WRONG_NAME: Message(
        "one name for another", "Check that each name in it is the one you mean."
    ),
    FaultCategory.REUSED_NAME: Message(
        "a name used twice", "Check whether the name that it assigns is already in use."
    ),
    FaultCategory.OPERAND_ORDER: Message(
        "swapped parts", "Check the order of its operands and arguments."
    ),
    FaultCategory.CONSTANT: Message("a number", "Check the numbers and counts in it."),
    FaultCategory.POWER: Message("a square or a root", "Check its squares and roots."),
    FaultCategory.AGGREGATION: Message(
        "a sum or a mean", "Check what is summed, and what is averaged."
    ),
    FaultCategory.ELEMENT_OR_SEQUENCE: Message(
        "one value or all", "Check where you mean one value, and where all of them."
    ),
    FaultCategory.INDEX: Message("an index", "Check which elements it selects."),
    FaultCategory.LOOP_ITERABLE: Message(
        "what a loop goes over", "Check what the loop iterates over."
    ),
    FaultCategory.LOOP_CONTROL: Message(
        "leaving a loop", "Check what the loop does next, after this line."
    ),
    FaultCategory.FUNCTION_CALL: Message(
        "how a function is called", "Check which function it calls, and how."
    ),
    FaultCategory.ASSIGNMENT: Message(
        "how a result is kept", "Check how its result is assigned, accumulated or returned."
    ),
    FaultCategory.MISSING_COPY: Message(
        "a missing copy", "Check whether it works on a copy or on the original."
    ),
    FaultCategory.SIGNATURE: Message(
        "a changed def line", "Compare it with the `def` line that the lab provides."
    ),
    FaultCategory.MISSING_TERM: Message("a missing part", "Check whether a part is missing."),
    FaultCategory.EXTRA_TERM: Message("an extra part", "Check whether all that it does is needed."),
    FaultCategory.ROUNDING: Message("rounds early", "Check whether it rounds a value."),
    FaultCategory.GLOBAL_DATA: Message(
        "uses the notebook's data", "Check where each of its values comes from."
    ),
    FaultCategory.INITIAL_VALUE: Message(
        "a starting value", "Check the values of your variables before this line runs."
    ),
    FaultCategory.LOOP_UPDATE: Message(
        "an endless loop", "Check what changes in each iteration of the loop."
    ),
    FaultCategory.MISSING_RETURN: Message("a missing return", "Check what the function returns."),
}

ADVISORY_TEXTS = {
    Advisory.INDIRECT_LOOP: "A loop over the points runs during the call. NumPy needs none.",
    Advisory.PRINTS_FORBIDDEN_CALL: (
        "It prints or asserts the result of a forbidden call. Remove that when you have finished."
    ),
    Advisory.RETURNS_ITERATOR: (
        "It returns an iterator, which works only once. Later cells need it inside `list(...)`."
    ),
}

# Each interruption text completes a sentence that starts "Your function" or "This cell".
INTERRUPTION_TEXTS = {
    InterruptionReason.STEP_LIMIT: "did not finish, so the check stopped it.",
    InterruptionReason.TIMEOUT: "was stopped after {limit:g} seconds. Is a loop endless?",
    InterruptionReason.MEMORY_LIMIT: "used more than {limit:g} MB of memory.",
    InterruptionReason.DISK_LIMIT: "exceeded the notebook's limit of {limit:g} MB of files.",
    InterruptionReason.FILE_COUNT_LIMIT: (
        "exceeded the notebook's limit of {limit:,g} files and directories."
    ),
    InterruptionReason.PROCESS_EXIT: "ended the Python process.",
    InterruptionReason.INVALID_REPLY: "interfered with the grader.",
}

NON_NUMERIC_TEXTS = {
    NonNumericKind.TEXT: "the text {detail}",
    NonNumericKind.TOO_MANY_VALUES: "{detail} values",
    NonNumericKind.RAGGED: "parts of different sizes",
    NonNumericKind.CONTAINS_NONE: "values that include None",
    NonNumericKind.FUNCTION: "a function that you have not called",
    NonNumericKind.OTHER_TYPE: "a {detail}",
}
UNKNOWN_COUNT = "far too many"

COMBINED_MISTAKES = "Your result combines more than one mistake."
ERROR_LOCATION = "It stopped at this line."
LOOP_LOCATION = "Check how this loop is meant to end."
RUNNING_LOOP = "It was in the loop `{source_line}`."
REPAIR_LOCATION = "{changes} {preposition} {lines} would make {subject} right."
SUBSTITUTED_ANSWERS = "(Judged with a right {names} in place of yours.)"
MULTIPLE_DEFINITIONS = "More than one cell defines `{name}`. The last one counts."
SHADOWED_NAME = "The name `{name}` was overwritten{cause}. Use another name there, and {remedy}."
RESTORE_FUNCTION = "run the cell that defines `{name}` again"
RESTORE_BUILTIN = "run `del {name}`"
HINT_TITLE = "Hint {number} of {count}"
HINT_OFFER = 'For a hint, run lab.hint("{name}").'
PENDING_EXERCISES = "Still to do: {names}."
RERUN_CELL = "Run this cell again after that."
PROGRESS_TITLE = "{right_count} of {count} right"
