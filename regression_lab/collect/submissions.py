"""Classify each submitted file: its upload, its lab and its written answers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath
from typing import NamedTuple

from helpers.checks.labs import get_exercises
from labcheck import find_defined_functions
from regression_lab.collect.content import compute_checksum
from regression_lab.collect.course_files import collapse_course_files
from regression_lab.collect.discovery import SubmittedFile, create_group_entry
from regression_lab.collect.errors import UngradableFileError, UngradableKind, UngradableReason
from regression_lab.collect.lab_detection import IgnoredTextCells, NotebookNote, detect_lab
from regression_lab.collect.notebook_limit import apply_notebook_limit
from regression_lab.collect.notebook_parser import (
    ParsedNotebook,
    parse_notebook,
    resembles_notebook,
)
from regression_lab.collect.other_files import OtherFile, find_excess_files
from regression_lab.collect.uploads import match_uploads
from regression_lab.collect.written_answers import WrittenAnswers, extract_written_answers
from regression_lab.course.notebook_digests import is_course_notebook
from regression_lab.course.template_lines import is_template_line
from regression_lab.errors import UserInputError
from regression_lab.platforms.base import RosterNames, Upload

# A file with one of these suffixes is reported with the parser's error, and not with its type.
# A browser can save a notebook with no suffix, ".txt" or ".json".
_PARSED_SUFFIXES = ("", ".txt", ".json", ".zip")
_SOLUTION_MARKER = "### BEGIN SOLUTION"
_QUOTED_PATH_PATTERN = re.compile(r"""["']([^"'\n]{1,255}\.\w{1,5})["']""")
_MAX_REFERENCED_PATHS = 100
_RESUBMISSION_COUNTER_PATTERN = re.compile(
    r"-\d+(?=\.\w+$)"
)  # matches "-1" in Canvas's "data-1.csv"
# The reasons that show a file of any name to be a notebook, possibly of a lab.
_REJECTED_NOTEBOOK_KINDS = frozenset(
    {
        UngradableKind.TOO_MANY_CELLS,
        UngradableKind.SOURCE_TOO_LONG,
        UngradableKind.UNKNOWN_LAB,
        UngradableKind.DIFFERENT_EXERCISES,
    }
)


@dataclass(frozen=True)
class NotebookSummary:
    """The properties of a lab notebook before execution. The cells are too large to retain."""

    lab_name: str
    written: WrittenAnswers
    notes: tuple[NotebookNote, ...]
    is_started: bool  # the student changed an exercise or answered a question
    has_solution_markers: bool  # the code has at least one `_SOLUTION_MARKER` for each exercise
    is_course_notebook: bool  # the cells are those of a notebook that the course has published
    # The answers as release 0.2.0 read them, which are the keys of the marks in its workbooks.
    legacy_answers: Mapping[int, str]
    referenced_paths: tuple[str, ...]  # the string literals in the code that resemble file paths
    checksum: str

    @property
    def resembles_solution(self) -> bool:
        """Whether the notebook has the solution's markers, or is a completed course notebook."""
        return self.has_solution_markers or (self.is_course_notebook and self.is_started)


class SubmissionOrder(NamedTuple):
    """A sort key by which a more recent submission is greater."""

    root_index: int  # the index of the PATH argument that contains the submission
    attempt_key: str


@dataclass(frozen=True, eq=False)
class Submission:
    """A submitted file. Exactly one of `notebook` and `ungradable_reason` is set."""

    file: SubmittedFile
    upload: Upload | None
    notebook: NotebookSummary | None
    ungradable_reason: UngradableReason | None
    order: SubmissionOrder
    checksum: str  # never empty; it changes if the content of the file changes

    @property
    def lab_name(self) -> str | None:
        return self.notebook.lab_name if self.notebook else None

    @property
    def typed_name(self) -> str:
        return self.notebook.written.student_name if self.notebook else ""

    @property
    def typed_id(self) -> str:
        return self.notebook.written.student_id if self.notebook else ""

    @property
    def written_answers(self) -> Mapping[int, str]:
        return self.notebook.written.answers if self.notebook else {}

    @property
    def may_be_lab_notebook(self) -> bool:
        """Whether the file is a lab notebook, or an ungradable notebook that may be one."""
        if (
            self.ungradable_reason is None
            or self.ungradable_reason.kind in _REJECTED_NOTEBOOK_KINDS
        ):
            return True
        is_unrelated = self.ungradable_reason.kind is UngradableKind.UNRELATED_NOTEBOOK
        return self.file.has_notebook_name and not is_unrelated

    @property
    def is_untouched(self) -> bool:
        """Whether the file is a lab notebook that contains no work."""
        return self.notebook is not None and not self.notebook.is_started

    @property
    def is_receipt(self) -> bool:
        return self.upload is not None and self.upload.is_receipt

    @property
    def original_file_names(self) -> set[str]:
        """The case-folded names that the file may have had before it was uploaded."""
        upload = self.upload
        if upload and upload.entry_name == self.file.path.name:  # the platform renamed the file
            file_name = upload.original_file_name.casefold()
            return {file_name, _RESUBMISSION_COUNTER_PATTERN.sub("", file_name)}
        return {self.file.path.name.casefold()}

    def find_references_to(self, data_file: Submission) -> list[str]:
        """Return the relative paths by which the code of this notebook refers to `data_file`."""
        if self.notebook is None or data_file.may_be_lab_notebook:
            return []
        file_names = data_file.original_file_names
        references = []
        for reference in self.notebook.referenced_paths:
            path = PureWindowsPath(reference)  # accepts both path separators
            is_inside_working_directory = not path.anchor and ".." not in reference
            if is_inside_working_directory and path.name.casefold() in file_names:
                references.append(reference)
        return references


def read_submissions(
    files: Sequence[SubmittedFile], roster_names: RosterNames, requested_lab_name: str | None = None
) -> list[Submission]:
    """Return a `Submission` for each of `files`, except the index files of a platform.

    One entry represents the course's own files, and one a student's files past a limit.
    `roster_names` disambiguates a platform's file names. A notebook that contains several labs,
    including `requested_lab_name`, is read as `requested_lab_name`.
    """
    roots = dict.fromkeys(file.root for file in files)
    root_indices = {root: index for index, root in enumerate(roots)}
    student_files = sorted(collapse_course_files(files), key=lambda file: root_indices[file.root])
    submissions = [
        _read_submission(
            match.file, match.upload, root_indices[match.file.root], requested_lab_name
        )
        for match in apply_notebook_limit(match_uploads(student_files, roster_names))
    ]
    if not any(map(_may_be_from_student, submissions)):
        raise UserInputError(
            f"found no files to grade in {', '.join(map(str, roots))}, apart from the course's own "
            "files and installed software"
        )
    return _collapse_excess_files(submissions)


def _may_be_from_student(submission: Submission) -> bool:
    reason = submission.ungradable_reason
    return submission.upload is not None or reason is None or reason.may_contain_work


def _collapse_excess_files(submissions: Sequence[Submission]) -> list[Submission]:
    """Return `submissions`, with one entry in place of each student's files past the row limit."""
    replacements: dict[Submission, Submission | None] = {}
    submissions_by_file = {submission.file: submission for submission in submissions}
    notebook_files = [
        submission.file for submission in submissions if submission.may_be_lab_notebook
    ]
    for files in find_excess_files(_list_other_files(submissions), notebook_files):
        excess_files = [submissions_by_file[file] for file in files]
        first_file = excess_files[0]
        reason = UngradableReason(UngradableKind.OTHER_FILES, file_count=len(excess_files))
        checksums = sorted(submission.checksum for submission in excess_files)
        replacements |= dict.fromkeys(excess_files)
        replacements[first_file] = replace(
            first_file,
            file=create_group_entry(first_file.file.path.parent, first_file.file.root, reason),
            ungradable_reason=reason,
            checksum=compute_checksum("".join(checksums).encode()),
        )
    return [
        entry for submission in submissions if (entry := replacements.get(submission, submission))
    ]


def _list_other_files(submissions: Sequence[Submission]) -> list[OtherFile]:
    referenced_names = {
        PureWindowsPath(path).name.casefold()
        for submission in submissions
        if submission.notebook
        for path in submission.notebook.referenced_paths
    }
    return [
        OtherFile(
            submission.file, submission.upload, submission.original_file_names & referenced_names
        )
        for submission in submissions
        if not (submission.may_be_lab_notebook or submission.is_receipt)
    ]


def _read_submission(
    file: SubmittedFile, upload: Upload | None, root_index: int, requested_lab_name: str | None
) -> Submission:
    order = SubmissionOrder(root_index, upload.attempt_key if upload else "")
    try:
        content = file.read_bytes()
    except UngradableFileError as error:
        reason = file.rejection or _classify_by_name(file, upload) or error.reason
        return Submission(file, upload, None, reason, order, file.compute_checksum())
    checksum = compute_checksum(content)
    file = replace(file, expected_checksum=checksum)
    if not resembles_notebook(content) and (name_reason := _classify_by_name(file, upload)):
        return Submission(file, upload, None, name_reason, order, checksum)
    try:
        notebook = parse_notebook(content, has_notebook_name=_mentions_notebook_suffix(file))
        summary = _summarise_notebook(notebook, checksum, requested_lab_name)
    except UngradableFileError as error:
        return Submission(file, upload, None, error.reason, order, checksum)
    return Submission(file, upload, summary, None, order, checksum)


def _classify_by_name(file: SubmittedFile, upload: Upload | None) -> UngradableReason | None:
    """Return why the name of `file` is not that of a notebook, or None if it may be."""
    if upload and upload.is_receipt:
        return UngradableReason(UngradableKind.PLATFORM_RECEIPT, platform_name=upload.platform.name)
    suffix = file.path.suffix.lower()
    if suffix in _PARSED_SUFFIXES or _mentions_notebook_suffix(file):
        return None
    file_type = suffix.removeprefix(".").upper()
    return UngradableReason(UngradableKind.OTHER_FILE_TYPE, file_type=file_type)


def _mentions_notebook_suffix(file: SubmittedFile) -> bool:
    """Return whether the name of `file` contains "ipynb", even without a dot: "lab_ipynb"."""
    return "ipynb" in file.path.name.lower()


def _summarise_notebook(
    notebook: ParsedNotebook, checksum: str, requested_lab_name: str | None
) -> NotebookSummary:
    detected_lab = detect_lab(notebook, requested_lab_name)
    lab_name = detected_lab.lab_name
    written_answers = extract_written_answers(notebook.cells, lab_name)
    legacy_answers = written_answers.answers
    if any(cell.saved_cell for cell in notebook.cells):
        saved_cells = [cell.saved_cell or cell for cell in notebook.cells]
        legacy_answers = extract_written_answers(saved_cells, lab_name).answers
    is_started = (
        any(written_answers.answers.values())
        or any(isinstance(note, IgnoredTextCells) for note in detected_lab.notes)
        or _has_exercise_code(notebook.code_sources, lab_name)
    )
    code = "\n".join(notebook.code_sources)
    referenced_paths = tuple(dict.fromkeys(_QUOTED_PATH_PATTERN.findall(code)))
    return NotebookSummary(
        lab_name=lab_name,
        written=written_answers,
        notes=detected_lab.notes,
        is_started=is_started,
        has_solution_markers=code.count(_SOLUTION_MARKER) >= len(get_exercises(lab_name)),
        is_course_notebook=is_course_notebook(notebook.document),
        legacy_answers=legacy_answers,
        referenced_paths=referenced_paths[:_MAX_REFERENCED_PATHS],
        checksum=checksum,
    )


def _has_exercise_code(code_sources: Sequence[str], lab_name: str) -> bool:
    """Return whether `code_sources` has an edited cell with a function or an exercise name.

    A cell is edited if it has a line that is not a template line of `lab_name`.
    """
    exercise_name_alternation = "|".join(exercise.name for exercise in get_exercises(lab_name))
    exercise_pattern = re.compile(rf"\b({exercise_name_alternation})\b")
    for source in code_sources:
        if not (find_defined_functions(source) or exercise_pattern.search(source)):
            continue
        if not all(is_template_line(lab_name, line) for line in source.split("\n")):
            return True
    return False
