"""Select and fill in the messages for a `Verdict`."""

from collections.abc import Iterable
from dataclasses import dataclass

from labcheck import messages
from labcheck.diagnosis import STYLE_VIOLATIONS, find_violation
from labcheck.formatting import (
    describe_interruption,
    describe_shadowed_name,
    describe_shape,
    format_error,
    format_example,
    format_names,
)
from labcheck.messages import Message
from labcheck.models import Advisory, DiagnosisKind, ErrorCause, FaultCategory, Verdict, Violation

# A repair in these categories may insert a line, or change lines below the reported line.
MULTI_LINE_CATEGORIES = {
    FaultCategory.BLOCK_INDENTATION,
    FaultCategory.REUSED_NAME,
    FaultCategory.GLOBAL_DATA,
    FaultCategory.INITIAL_VALUE,
    FaultCategory.LOOP_UPDATE,
    FaultCategory.MISSING_RETURN,
}
# A known mistake in the formula does not explain a programming fault in these categories.
PROGRAMMING_CATEGORIES = {
    FaultCategory.INDENTATION,
    FaultCategory.BLOCK_INDENTATION,
    FaultCategory.STATEMENT_ORDER,
    FaultCategory.PARENTHESES,
    FaultCategory.REUSED_NAME,
    FaultCategory.MISSING_COPY,
    FaultCategory.LOOP_ITERABLE,
    FaultCategory.LOOP_CONTROL,
    FaultCategory.SIGNATURE,
    FaultCategory.INITIAL_VALUE,
}


@dataclass(frozen=True)
class Feedback:
    """The text of a verdict. In `message` and `notes`, backticks enclose code."""

    label: str  # the short name of the mistake, or empty
    message: str
    source_lines: tuple[str, ...]  # the student's lines that `message` refers to
    notes: str
    example: str  # the failing call, as code that can be pasted into a cell

    @property
    def text(self) -> str:
        """All the parts except the label, as plain text."""
        indented_lines = [f"    {line}" for line in self.source_lines]
        return "\n".join(filter(None, [self.message, *indented_lines, self.notes, self.example]))


def build_feedback(verdict: Verdict) -> Feedback:
    """Return the student-facing text for `verdict`."""
    diagnosis_message = _describe_diagnosis(verdict)
    location_text, source_lines = _describe_location(verdict)
    example = ""
    if verdict.failing_case:
        example = format_example(verdict.exercise, verdict.record, verdict.failing_case)
    return Feedback(
        label=_choose_label(verdict, diagnosis_message),
        message=_join_sentences([diagnosis_message.text, location_text]),
        source_lines=source_lines,
        notes=_join_sentences(_collect_notes(verdict)),
        example=example,
    )


def _describe_diagnosis(verdict: Verdict) -> Message:
    diagnosis = verdict.diagnosis
    if diagnosis.mistakes:  # `Mistake.advice` is not a template, and may contain braces.
        sentences = [mistake.advice for mistake in diagnosis.mistakes]
        if len(sentences) > 1:
            sentences.insert(0, messages.COMBINED_MISTAKES)
        label = " and ".join(mistake.label for mistake in diagnosis.mistakes)
        return Message(label, _join_sentences(sentences))
    if diagnosis.kind is DiagnosisKind.UNEXPLAINED_RESULT and verdict.faults:
        return Message("", "")  # the faulty line is the explanation

    if diagnosis.violation:
        template = messages.VIOLATION_MESSAGES[diagnosis.violation]
    elif diagnosis.error_cause:
        template = messages.ERROR_MESSAGES[diagnosis.error_cause]
    else:
        template = messages.DIAGNOSIS_MESSAGES[diagnosis.kind]
    sentences = [template.text.format_map(_collect_template_fields(verdict))]
    is_indirect_cause = diagnosis.kind in (
        DiagnosisKind.MODIFIES_ARGUMENTS,
        DiagnosisKind.READS_GLOBAL_DATA,
    )
    if verdict.record.error and is_indirect_cause:
        sentences.insert(0, messages.DIAGNOSIS_MESSAGES[DiagnosisKind.UNRECOGNISED_ERROR].text)
    return Message(template.label, _join_sentences(sentences))


def _collect_template_fields(verdict: Verdict) -> dict[str, object]:
    record = verdict.record
    template_fields: dict[str, object] = {
        "exercise_name": verdict.exercise.name,
        "case_count": len(record.results),
        "variable_names": format_names(verdict.diagnosis.variable_names),
    }
    if record.syntax_error:
        template_fields["syntax_error"] = format_error(record.syntax_error)
    if record.interruption:
        template_fields["interruption"] = describe_interruption(record.interruption)
    if verdict.failing_case:
        template_fields["actual_shape"] = describe_shape(verdict.failing_case.actual)
        template_fields["expected_shape"] = describe_shape(verdict.failing_case.expected)
    return template_fields


def _describe_location(verdict: Verdict) -> tuple[str, tuple[str, ...]]:
    """Return the description of the faulty source lines in `verdict`, and the source lines."""
    if verdict.faults:
        source_lines = tuple(dict.fromkeys(fault.source_line for fault in verdict.faults))
        return _describe_repair(verdict, source_lines), source_lines
    record = verdict.record
    match verdict.diagnosis.kind:
        case DiagnosisKind.SYNTAX_ERROR if record.syntax_error:
            sentence, source_line = messages.ERROR_LOCATION, record.syntax_error.source_line
        case DiagnosisKind.RECOGNISED_ERROR if record.error:
            sentence, source_line = messages.ERROR_LOCATION, record.error.source_line
        case DiagnosisKind.INTERRUPTED if record.interruption:
            sentence, source_line = messages.LOOP_LOCATION, record.interruption.source_line
        case _:
            sentence = source_line = ""
    return (sentence, (source_line,)) if source_line else ("", ())


def _describe_repair(verdict: Verdict, source_lines: tuple[str, ...]) -> str:
    categories = _get_fault_categories(verdict)
    sentences = []
    interruption = verdict.record.interruption
    if interruption and interruption.source_line not in source_lines:
        sentences.append(messages.RUNNING_LOOP.format(source_line=interruption.source_line))
    sentences.append(
        messages.REPAIR_LOCATION.format(
            changes="One change" if len(verdict.faults) == 1 else "Two changes",
            preposition="to" if MULTI_LINE_CATEGORIES.isdisjoint(categories) else "at",
            lines="this line" if len(source_lines) == 1 else "these lines",
            subject="the result" if _find_secondary_violation(verdict) else "it",
        )
    )
    is_explained = verdict.diagnosis.error_cause is ErrorCause.UNDEFINED_NAME or (
        verdict.diagnosis.kind in (DiagnosisKind.KNOWN_MISTAKE, DiagnosisKind.RETURNS_INSIDE_LOOP)
    )
    for category in categories:
        if category in PROGRAMMING_CATEGORIES or not is_explained:
            sentences.append(messages.FAULT_MESSAGES[category].text)
    return _join_sentences(sentences)


def _choose_label(verdict: Verdict, diagnosis_message: Message) -> str:
    """Return the most specific label: that of `diagnosis_message`, the faults or a violation."""
    fault_label = " and ".join(
        messages.FAULT_MESSAGES[category].label for category in _get_fault_categories(verdict)
    )
    if verdict.diagnosis.kind is DiagnosisKind.UNRECOGNISED_ERROR:
        return fault_label or diagnosis_message.label
    violation = _find_secondary_violation(verdict)
    violation_label = messages.VIOLATION_MESSAGES[violation].label if violation else ""
    return diagnosis_message.label or fault_label or violation_label


def _collect_notes(verdict: Verdict) -> list[str]:
    record = verdict.record
    notes = []
    if violation := _find_secondary_violation(verdict):
        notes.append(messages.VIOLATION_MESSAGES[violation].text)
    notes += map(describe_shadowed_name, record.shadowed_names)
    notes += [
        messages.ADVISORY_TEXTS[advisory] for advisory in Advisory if advisory in record.advisories
    ]
    if record.substituted_names:
        formatted_names = format_names(record.substituted_names, separator=" and ")
        notes.append(messages.SUBSTITUTED_ANSWERS.format(names=formatted_names))
    if verdict.has_multiple_definitions:
        notes.append(messages.MULTIPLE_DEFINITIONS.format(name=verdict.exercise.name))
    return notes


def _find_secondary_violation(verdict: Verdict) -> Violation | None:
    """Return the style violation in `verdict` that accompanies the diagnosed fault, or None."""
    if verdict.diagnosis.kind in (DiagnosisKind.VIOLATION, DiagnosisKind.SYNTAX_ERROR):
        return None
    return find_violation(verdict.record, STYLE_VIOLATIONS)


def _get_fault_categories(verdict: Verdict) -> list[FaultCategory]:
    return list(dict.fromkeys(fault.category for fault in verdict.faults))


def _join_sentences(sentences: Iterable[str]) -> str:
    return " ".join(filter(None, sentences))
