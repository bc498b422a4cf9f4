"""The instructor-facing text for this package's records. No logic may depend on the wording."""

from collections.abc import Iterable

from regression_lab import limits
from regression_lab.collect.ambiguities import Ambiguity, AmbiguityKind
from regression_lab.collect.errors import UngradableKind, UngradableReason
from regression_lab.collect.lab_detection import (
    AdditionalLab,
    ExecutedTextCells,
    IgnoredTextCells,
    MissingExercises,
    NotebookNote,
)

_MAX_QUOTED_CHARACTERS = 200  # the maximum length of a value quoted from a student's notebook
_OTHER_COURSE_ADVICE = "grade it with the version of the course that generated it"

# The message template for each `UngradableKind`. `describe_ungradable_reason` supplies the fields.
_UNGRADABLE_TEMPLATES = {
    UngradableKind.SYMBOLIC_LINK: "a symbolic link, which is not followed",
    UngradableKind.NOT_REGULAR_FILE: "not a regular file",
    UngradableKind.UNREADABLE_DIRECTORY: "the directory cannot be read: {reason.error_message}",
    UngradableKind.READ_ERROR: "the file cannot be read: {reason.error_message}",
    UngradableKind.FILE_TOO_LARGE: "the file exceeds the limit of {max_file_megabytes} MB",
    UngradableKind.FILE_CHANGED: "the file changed during the run; grade it again",
    UngradableKind.INVALID_ZIP: "an invalid zip: {reason.error_message}",
    UngradableKind.EMPTY_ZIP: "a zip that contains no files to grade",
    UngradableKind.ZIP_TOO_LARGE: (
        "the uncompressed size of the zip exceeds the limit of {max_zip_megabytes} MB"
    ),
    UngradableKind.TOO_MANY_ZIP_ENTRIES: (
        "the zip exceeds the limit of {limits.MAX_ZIP_ENTRIES:,} entries"
    ),
    UngradableKind.TOO_MANY_ZIP_NOTEBOOKS: (
        "contains {reason.notebook_count} notebooks, and the limit is "
        "{limits.MAX_STUDENT_ZIP_NOTEBOOKS} for one student; give the zip of a whole class as a "
        "PATH argument"
    ),
    UngradableKind.PLATFORM_RECEIPT: "a {reason.platform_name} receipt, not a notebook",
    UngradableKind.OTHER_FILE_TYPE: "the file type is {reason.file_type}, not a notebook",
    UngradableKind.EMPTY_FILE: "an empty file",
    UngradableKind.NOT_JSON: "not a notebook",
    UngradableKind.INVALID_JSON: "invalid JSON: {reason.error_message}",
    UngradableKind.MISSING_CELL_LIST: "JSON, but not a notebook in format 4: it has no cell list",
    UngradableKind.JSON_TOO_DEEP: "the JSON exceeds the limit of {limits.MAX_JSON_DEPTH} levels",
    UngradableKind.TOO_MANY_JSON_VALUES: (
        "the JSON exceeds the limit of {limits.MAX_JSON_CONTAINERS:,} objects and arrays, or of "
        "{limits.MAX_JSON_VALUES:,} values; clear the notebook's outputs"
    ),
    UngradableKind.SOURCE_TOO_LONG: (
        "the cells exceed the limit of {limits.MAX_SOURCE_CHARACTERS:,} characters, or of "
        "{limits.MAX_SOURCE_LINES:,} lines"
    ),
    UngradableKind.TOO_MANY_CELLS: (
        "the notebook exceeds the limit of {limits.MAX_NOTEBOOK_CELLS:,} cells"
    ),
    UngradableKind.INVALID_CELL: (
        "an invalid notebook: cell {reason.cell_number} has no valid cell_type or source"
    ),
    UngradableKind.UNRELATED_NOTEBOOK: "an unrelated notebook: it matches none of the labs",
    UngradableKind.UNKNOWN_LAB: (
        "generated for {lab_name}, which is not a lab of this course; " + _OTHER_COURSE_ADVICE
    ),
    UngradableKind.DIFFERENT_EXERCISES: (
        "generated from a different set of exercises for {lab_name}, differing in "
        "{exercise_names}; " + _OTHER_COURSE_ADVICE
    ),
    UngradableKind.COURSE_FILES: "skipped the course's own files ({reason.file_count:,})",
    UngradableKind.ENVIRONMENT: "skipped the files of installed software ({reason.file_count:,})",
    UngradableKind.OTHER_FILES: (
        "{reason.file_count:,} more files that are not notebooks, and are not listed separately"
    ),
}


def describe_ungradable_reason(reason: UngradableReason) -> str:
    """Return `reason` as a clause for the note column of grades.csv."""
    return _UNGRADABLE_TEMPLATES[reason.kind].format(
        reason=reason,
        limits=limits,
        max_file_megabytes=limits.MAX_NOTEBOOK_BYTES // limits.MB,
        max_zip_megabytes=limits.MAX_UNPACKED_ZIP_BYTES // limits.MB,
        lab_name=(reason.lab_name or "")[:_MAX_QUOTED_CHARACTERS],
        exercise_names=", ".join(reason.exercise_names)[:_MAX_QUOTED_CHARACTERS],
    )


def describe_notebook_note(note: NotebookNote) -> str:
    """Return `note` as a clause for the note column of grades.csv."""
    match note:
        case AdditionalLab(lab_name):
            return f"also contains {lab_name}, which is graded only from a separate file"
        case MissingExercises(exercise_names):
            return (
                f"has no cell for {', '.join(exercise_names)}, which the student deleted or "
                "the starter notebook did not contain"
            )
        case ExecutedTextCells(exercise_names):
            return (
                f"defines {', '.join(exercise_names)} in a Markdown or raw cell, which was run "
                "as code"
            )
        case IgnoredTextCells(exercise_names):
            return (
                f"defines {', '.join(exercise_names)} in a Markdown or raw cell, which was not "
                "run and earns no points"
            )


def describe_ambiguity(ambiguity: Ambiguity) -> str:
    """Return the text that introduces the files of `ambiguity` in the summary."""
    match ambiguity.kind:
        case AmbiguityKind.SHARED_ID:
            return f"These files contain the same id, {ambiguity.shared_value}"
        case AmbiguityKind.SIMILAR_NAMES:
            return "These students have similar names"
        case AmbiguityKind.SHARED_DIRECTORY:
            return f"These files are in the same directory, {ambiguity.shared_value}"


def describe_student_counts(student_counts: Iterable[tuple[str, int]]) -> str:
    """Return the (lab name, count) pairs of `student_counts` as "3 for <lab>, 2 for <lab>"."""
    return ", ".join(f"{count} for {lab_name}" for lab_name, count in student_counts)
