"""The checking engine: call a student's function, judge the results and locate the fault.

A `Course` and its `Exercise` records supply everything that depends on the subject. Other packages
import only the names in `__all__`. Start reading at `evaluation.evaluate_exercises`.

Records      models
Inputs       cases (arguments and expected results), definitions (what the notebook has defined),
             introspection (source and referenced globals)
Execution    runner, execution, reference (substitutes for wrong answers), plots,
             monitoring (step limit), violations (forbidden calls), validation
Judgement    evaluation, diagnosis, comparison, errors, repair/ (the search for the faulty line)
Text         messages (all wording), formatting, feedback, rendering (notebook output)
"""

from labcheck.cases import call_formula, compute_expected_results, copy_arguments, generate_cases
from labcheck.comparison import normalise_result
from labcheck.definitions import DefinitionTracker, find_defined_functions
from labcheck.evaluation import ExerciseRunner, evaluate_exercises
from labcheck.feedback import Feedback, build_feedback
from labcheck.formatting import describe_interruption, format_error
from labcheck.introspection import (
    describe_exception,
    find_immutable_dependencies,
    get_student_function,
)
from labcheck.models import (
    Advisory,
    Case,
    Course,
    DefinitionState,
    Diagnosis,
    DiagnosisKind,
    ErrorCause,
    ExecutionRecord,
    Exercise,
    FailingCase,
    Fault,
    FaultCategory,
    Formula,
    Interruption,
    InterruptionReason,
    Mistake,
    Namespace,
    NonNumeric,
    NonNumericKind,
    Outcome,
    PlotDescription,
    RaisedError,
    Result,
    ResultType,
    ShadowedName,
    Verdict,
    Violation,
)
from labcheck.monitoring import is_monitoring
from labcheck.rendering import (
    OUTCOME_STYLES,
    MimeBundle,
    OutcomeStyle,
    format_inline_html,
    render_hints,
    render_pending_names,
    render_progress,
    render_shadowed_names,
    render_verdict,
)
from labcheck.runner import InProcessRunner
from labcheck.validation import is_valid_record

__all__ = [
    "Advisory",
    "Case",
    "Course",
    "DefinitionState",
    "DefinitionTracker",
    "Diagnosis",
    "DiagnosisKind",
    "ErrorCause",
    "ExecutionRecord",
    "Exercise",
    "ExerciseRunner",
    "FailingCase",
    "Fault",
    "FaultCategory",
    "Feedback",
    "Formula",
    "InProcessRunner",
    "Interruption",
    "InterruptionReason",
    "MimeBundle",
    "Mistake",
    "Namespace",
    "NonNumeric",
    "NonNumericKind",
    "OUTCOME_STYLES",
    "Outcome",
    "OutcomeStyle",
    "PlotDescription",
    "RaisedError",
    "Result",
    "ResultType",
    "ShadowedName",
    "Verdict",
    "Violation",
    "build_feedback",
    "call_formula",
    "compute_expected_results",
    "copy_arguments",
    "describe_exception",
    "describe_interruption",
    "evaluate_exercises",
    "find_defined_functions",
    "find_immutable_dependencies",
    "format_error",
    "format_inline_html",
    "generate_cases",
    "get_student_function",
    "is_monitoring",
    "is_valid_record",
    "normalise_result",
    "render_hints",
    "render_pending_names",
    "render_progress",
    "render_shadowed_names",
    "render_verdict",
]
