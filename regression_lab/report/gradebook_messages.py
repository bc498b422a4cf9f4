"""The text that describes a gradebook, its warnings, and the students who have no row in it."""

from regression_lab.collect.students import format_label
from regression_lab.report.gradebooks import (
    AboveMaximum,
    AlreadyWrittenGrades,
    Gradebook,
    GradebookWarning,
    ManuallySetGrade,
    NameMismatch,
    NoCanvasId,
    NotAssigned,
    NotOnRoster,
    OmissionReason,
    OverwrittenGrades,
    PossiblePassFailColumn,
    ScaledGrades,
    UnknownMaximum,
    UnusableModifiedDates,
)
from regression_lab.report.messages import describe_omission


def describe_gradebook(gradebook: Gradebook) -> str:
    """Return what `gradebook` contains, as a predicate that follows its file name."""
    column_kind = "new column" if gradebook.is_new_column else "column"
    column = f'the {column_kind} "{gradebook.column_heading}"'
    students = _format_count(gradebook.student_count, "student")
    if not gradebook.rows:
        description = f"was not written: there is nothing to import into {column}."
    elif gradebook.has_totals:
        description = f"contains the totals of {students}, for {column}."
    else:
        description = (
            f"contains only the code points of {students}, because --marks was not given. "
            f"They are for {column}."
        )
    if gradebook.unchanged_count:
        grades = _format_count(gradebook.unchanged_count, "grade")
        description += f" The export already shows {grades} of this run."
    return description


def describe_gradebook_omission(reason: OmissionReason) -> str:
    """Return why a student has no row in a gradebook and how to settle that, as clauses."""
    match reason:
        case NotOnRoster(candidates):
            labels = " or ".join(sorted(f"{entry.name} ({entry.id})" for entry in candidates))
            return f"ambiguous roster match: {labels}" if candidates else "not on the roster"
        case NameMismatch(entry):
            return (
                f"the upload has the id of {format_label(entry.name, entry.id)} but another name; "
                "for a group, give a worksheet whose Group column lists it, and otherwise set the "
                "file's student in the sheet 'files'"
            )
        case NoCanvasId():
            return "no Canvas id is known"
        case NotAssigned():
            return (
                "the export shows N/A, so Canvas would ignore the grade; assign the assignment to "
                "this student, or post its anonymous grades, and export again"
            )
        case ManuallySetGrade():
            return _describe_manually_set_grade(reason)
        case AboveMaximum(score, max_score):
            return (
                f"the total {score:g} is above the maximum of {max_score}, so the platform may "
                f"drop or cap it; add an adjustment of {max_score - score:g} in marks.xlsx, or "
                "enter the grade on the platform"
            )
        case _:
            return describe_omission(reason)


def describe_gradebook_warning(warning: GradebookWarning) -> str:
    """Return `warning` as one or more sentences."""
    match warning:
        case ScaledGrades(heading, column_max_score, lab_max_score):
            return (
                f"{heading} is out of {column_max_score:g}, so its grades are scaled from "
                f"{lab_max_score} to {column_max_score:g}. totals.csv and the feedback show the "
                f"unscaled score, out of {lab_max_score}."
            )
        case UnknownMaximum(heading, lab_max_score):
            return (
                f"The export has no maximum for {heading}, so its grades are not scaled. "
                f"Check that the assignment is out of {lab_max_score}."
            )
        case OverwrittenGrades(heading, previous_cells):
            changes = [f"{entry.name or entry.id} had {cell}" for entry, cell in previous_cells]
            return f"Importing overwrites existing values in {heading}: {'; '.join(changes)}."
        case AlreadyWrittenGrades(file_name, student_count):
            return (
                f"{file_name} leaves out {_format_count(student_count, 'unchanged grade')} that an "
                "earlier round wrote and that no export shows yet. If you did not import that "
                "round's file, grade again with --resend."
            )
        case PossiblePassFailColumn(heading):
            return (
                f"Every grade in {heading} is 0 or the maximum, which is how Canvas exports a "
                "complete/incomplete assignment. Before importing, check that the assignment "
                "displays its grade as points; otherwise Canvas drops partial scores."
            )
        case UnusableModifiedDates(row_count):
            return (
                f"Moodle may skip {_format_count(row_count, 'row')} whose 'Last modified (grade)' "
                "is '-', is not in English, or predates an earlier import. When you upload the "
                "file, tick 'Allow updating records that have been modified more recently in "
                "Moodle than in the spreadsheet' (ignoremodified)."
            )


def _describe_manually_set_grade(reason: ManuallySetGrade) -> str:
    cause = "which no earlier round wrote, so a person set it"
    if reason.may_be_late_penalty:
        cause = "which a person set or Canvas's late penalty lowered (Canvas deducts it again)"
    return (
        f"the export has {reason.cell_text!r}, {cause}; "
        f"--replace {reason.student_id} replaces it with {reason.grade:g}"
    )


def _format_count(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
