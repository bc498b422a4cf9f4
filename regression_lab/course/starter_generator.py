"""Generate a starter notebook from a solution notebook, unless an answer might leak into it.

A mistyped marker or label matches no pattern, so patterns alone cannot remove every answer. Each
cell must therefore be classified: as a numbered question, as its answer, or as text for students.
"""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

import nbformat
from nbformat import NotebookNode

from regression_lab.course.starters import ANSWER_PATTERN, ANSWER_PLACEHOLDER, QUESTION_PATTERN
from regression_lab.errors import UserInputError

STUDENT_TEXT_TAG = "for-students"  # an author's confirmation that a cell contains no answer

_SOLUTION_BLOCK_PATTERN = re.compile(
    r"^( *)### BEGIN SOLUTION *\n.*?### END SOLUTION *$", re.DOTALL | re.MULTILINE
)
_CODE_PLACEHOLDER = r"\1...  # replace the dots with your code"  # group 1 is the indentation
_MARKER_LIKE_PATTERN = re.compile(r"(BEGIN|END)\W*SOLUTION", re.IGNORECASE)
_LABEL_LIKE_PATTERN = re.compile(
    # "Answer 4" or "Model answer:", at the start of a line or of bold text
    r"(^[\W_]*(<\w+>)*|\*\*|__)(\w+ )?(question|answer|solution)s?[ *_]*(\d|[.:(]|$)"
    # "Q4." or "A:", at the start of a line
    r"|^[\W_]*[QA]\d*[*_]*[.:]",
    re.IGNORECASE | re.MULTILINE,
)
_MAX_EXCERPT_LENGTH = 60


class LabelKind(StrEnum):
    QUESTION = "Question"
    ANSWER = "Answer"


@dataclass(frozen=True)
class Label:
    """The bold prefix of a question cell or an answer cell, such as "Question 2"."""

    kind: LabelKind
    number: str  # the digits as typed, so that "01" does not equal "1"

    def __str__(self) -> str:
        return f"{self.kind} {self.number}"


class LeakRiskKind(Enum):
    MISNUMBERED_OR_UNANSWERED_QUESTION = auto()  # `LeakRisk.label` is the expected label
    ANSWER_WITHOUT_QUESTION = auto()
    UNPAIRED_SOLUTION_MARKER = auto()
    REMOVED_LABEL = auto()  # `LeakRisk.label` is the cell's label in the previous starter
    LABEL_LIKE_LINE = auto()
    UNCLASSIFIED_TEXT = auto()


@dataclass(frozen=True)
class LeakRisk:
    """A cell of the starter notebook that may still contain an answer."""

    kind: LeakRiskKind
    cell_source: str
    label: Label | None = None


class AnswerLeakError(UserInputError):
    """The starter notebook of a solution might contain an answer."""

    def __init__(self, risks: Sequence[LeakRisk]) -> None:
        super().__init__(_format_risks(risks))
        self.risks = tuple(risks)


def generate_starter(
    solution: NotebookNode, previous_cells: Sequence[NotebookNode]
) -> NotebookNode:
    """Return a copy of `solution` without its answers and outputs, or raise `AnswerLeakError`.

    `previous_cells` are the cells of the lab's previous starter, and are empty for a new lab.
    """
    starter = deepcopy(solution)
    for cell in starter.cells:
        _remove_answer(cell)
    cells = [cell for cell in starter.cells if cell.source.strip()]
    if risks := [*_find_pairing_risks(cells), *_find_content_risks(cells, previous_cells)]:
        raise AnswerLeakError(risks)
    return starter


def _remove_answer(cell: NotebookNode) -> None:
    """Replace the answer in `cell`, if any, with a placeholder, and clear the cell's outputs."""
    if cell.cell_type == "code":
        cell.source = _SOLUTION_BLOCK_PATTERN.sub(_CODE_PLACEHOLDER, cell.source)
        cell.outputs = []
        cell.execution_count = None
    elif answer_match := ANSWER_PATTERN.match(cell.source):
        cell.source = f"**Answer {answer_match[1]}.** {ANSWER_PLACEHOLDER}"
        cell.metadata = nbformat.from_dict({})
        cell.pop("attachments", None)


def _parse_label(cell: NotebookNode) -> Label | None:
    if cell.cell_type == "code":
        return None
    if question_match := QUESTION_PATTERN.match(cell.source):
        return Label(LabelKind.QUESTION, question_match[1])
    if answer_match := ANSWER_PATTERN.match(cell.source):
        return Label(LabelKind.ANSWER, answer_match[1])
    return None


def _find_pairing_risks(cells: Sequence[NotebookNode]) -> Iterator[LeakRisk]:
    """Yield a risk for each question or answer in `cells` that is misnumbered or unpaired.

    Questions must be numbered from 1, and each answer must directly follow its question.
    """
    labels = [None, *map(_parse_label, cells), None]
    question_count = 0
    for index, cell in enumerate(cells):
        previous_label, label, next_label = labels[index : index + 3]
        if label is None:
            continue
        if label.kind is LabelKind.QUESTION:
            question_count += 1
            expected_question = Label(LabelKind.QUESTION, str(question_count))
            expected_answer = Label(LabelKind.ANSWER, str(question_count))
            if label != expected_question or next_label != expected_answer:
                risk_kind = LeakRiskKind.MISNUMBERED_OR_UNANSWERED_QUESTION
                yield LeakRisk(risk_kind, cell.source, expected_question)
        elif previous_label != Label(LabelKind.QUESTION, label.number):
            yield LeakRisk(LeakRiskKind.ANSWER_WITHOUT_QUESTION, cell.source)


def _find_content_risks(
    cells: Sequence[NotebookNode], previous_cells: Sequence[NotebookNode]
) -> Iterator[LeakRisk]:
    """Yield a risk for each of `cells` that may contain an answer without a label or markers.

    `previous_cells`, the cells of the previous starter, determine which cells are new.
    """
    previous_labels = {cell.id: _parse_label(cell) for cell in previous_cells}
    previous_sources = {cell.source for cell in previous_cells}

    follows_possible_answer = False
    for cell in cells:
        label = _parse_label(cell)
        is_unlabelled_text = cell.cell_type != "code" and label is None
        is_new_cell = cell.id not in previous_labels and cell.source not in previous_sources
        is_new_text = is_unlabelled_text and is_new_cell
        previous_label = previous_labels.get(cell.id)

        if _MARKER_LIKE_PATTERN.search(cell.source):
            yield LeakRisk(LeakRiskKind.UNPAIRED_SOLUTION_MARKER, cell.source)
        elif STUDENT_TEXT_TAG not in cell.metadata.get("tags", []):
            if previous_label and label is None:
                yield LeakRisk(LeakRiskKind.REMOVED_LABEL, cell.source, previous_label)
            elif _has_label_like_line(cell.source, label):
                yield LeakRisk(LeakRiskKind.LABEL_LIKE_LINE, cell.source)
            elif is_new_text and follows_possible_answer:
                yield LeakRisk(LeakRiskKind.UNCLASSIFIED_TEXT, cell.source)

        is_answer = label is not None and label.kind is LabelKind.ANSWER
        follows_possible_answer = is_answer or is_new_text


def _has_label_like_line(source: str, label: Label | None) -> bool:
    """Return whether `source` contains text that resembles a label, other than `label` itself."""
    if label:
        source = source.replace(str(label), "", 1)
    return bool(_LABEL_LIKE_PATTERN.search(source))


def _format_risks(risks: Sequence[LeakRisk]) -> str:
    lines = ["the starter notebook might contain an answer."]
    for risk in risks:
        excerpt = risk.cell_source.replace(ANSWER_PLACEHOLDER, "").strip()[:_MAX_EXCERPT_LENGTH]
        lines.append(f"  {excerpt!r}: {_describe_risk(risk)}")
    lines.append(
        "Start a question with exactly **Question 1.** and the next cell with **Answer 1.**, and "
        "keep each answer in one cell. Put solution code between ### BEGIN SOLUTION and "
        "### END SOLUTION. If students are meant to see an unlabelled cell, give it the tag "
        f"{STUDENT_TEXT_TAG}."
    )
    return "\n".join(lines)


def _describe_risk(risk: LeakRisk) -> str:
    match risk.kind:
        case LeakRiskKind.MISNUMBERED_OR_UNANSWERED_QUESTION:
            return f"expected {risk.label}, with the answer of the same number in the next cell"
        case LeakRiskKind.ANSWER_WITHOUT_QUESTION:
            return "the cell above is not the question of the same number"
        case LeakRiskKind.UNPAIRED_SOLUTION_MARKER:
            return "a solution marker is mistyped or unpaired"
        case LeakRiskKind.REMOVED_LABEL:
            return f"this cell was {risk.label} in the previous build, and now has no label"
        case LeakRiskKind.LABEL_LIKE_LINE:
            return "a line of this cell resembles a question label or an answer label"
        case LeakRiskKind.UNCLASSIFIED_TEXT:
            return "this new text cell could answer the cell above, or continue its answer"
