"""Extract a student's name, id and written answers from the cells of a notebook.

Text belongs to the question whose section contains it. Text outside every section needs a label
such as "Answer 2.", and a label never moves text out of a section. All other text is unassigned,
and is shown to the marker.
"""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import batched, takewhile
from typing import NamedTuple

from labcheck import find_defined_functions
from regression_lab import limits
from regression_lab.collect.notebook_parser import Cell, parse_notebook
from regression_lab.course.starters import ANSWER_PATTERN, QUESTION_PATTERN, get_starter_path
from regression_lab.course.template_lines import is_template_line
from regression_lab.names import is_placeholder_id, normalise_whitespace, split_words

# STORED FORMAT: keep these values byte for byte. They become part of the text of an answer, and
# that text is part of the key of a manual mark in marks.xlsx. A change detaches the marks in
# workbooks that instructors have already filled in. test_written_answers.py pins each value.
UNASSIGNED_TEXT_HEADING = "[Nothing under this question. Written elsewhere in the notebook:]"
_IMAGE_PLACEHOLDER_TEMPLATE = "[picture {digest}: see the page]"
_TRUNCATION_NOTICE_TEMPLATE = "\n[{character_count:,} more characters, {digest}: see the page]"
_DIGEST_LENGTH = 6
_PARAGRAPH_SEPARATOR = "\n\n"

# Matches an answer label: "**Answer 2.**" from the starter notebook, or a student's variant.
_LABEL_PATTERN = re.compile(
    r"(?:^[#*_ ]{0,6}|\*\*)(?:Question|Answer|Q) ?(\d{1,3})(?:[.:)](?!\d)|[*_ ]*$)[*_]*",
    re.MULTILINE | re.IGNORECASE,
)
# Matches text that may refer to a question by number, such as "2." or "(q2)".
_QUESTION_REFERENCE_PATTERN = re.compile(
    r"(?:^|\s)[(#*_]*(?:question ?|answer ?|q)?(\d)[.:)](?!\d)", re.IGNORECASE
)
# Matches a name or id line, such as "**Name:** Ana Li" or "Student number: 17".
_IDENTITY_FIELD_PATTERN = re.compile(
    r"^[#*_> ]*(?:(?:student|full|your) )?(?P<field>name|id|(?<=student )number)[*_]*:"
    r"(?P<value>.*)",
    re.MULTILINE | re.IGNORECASE,
)
_IDENTITY_CELL_PREFIX = "**Name:**"  # identifies the cell even if its type was changed to code
_IDENTITY_PLACEHOLDER_PATTERN = re.compile(r"\byour (name|id) here\b", re.IGNORECASE)
_MAX_RAW_FIELD_CHARACTERS = 200
_MAX_FIELD_CHARACTERS = 80
# Matches a line of a code cell that is a comment or contains five consecutive words.
_PROSE_PATTERN = re.compile(r"(?:\b\w{1,30}[,.]? ){4}\w|^#+ ?\S")
# Matches the placeholder of an unanswered question, in the wording of any release.
_ANSWER_PLACEHOLDER_PATTERN = re.compile(r"\*[^*\n]{20,99} this sentence\.\*")
_IMAGE_PATTERN = re.compile(r"!\[[^\]\n]{0,200}\]\(attachment:(?P<name>[^)\n]{1,200})\)")
_INVALID_WORKBOOK_CHARACTER_PATTERN = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class WrittenAnswers:
    """The text that a student typed into a notebook. A value that was not typed is empty."""

    student_name: str
    student_id: str
    answers: Mapping[int, str]  # the answer text for each question number of the lab
    unassigned_text: str
    last_cell_indices: Mapping[int, int]  # maps a question number to its section's last cell index


class _Fragment(NamedTuple):
    question_number: int | None  # None if the text is unassigned
    text: str


@cache
def get_questions(lab_name: str) -> Mapping[int, str]:
    """Return the text of each written question of `lab_name`, by question number."""
    starter = parse_notebook(get_starter_path(lab_name).read_bytes())
    return {
        int(match[1]): cell.source[match.end() :]
        for cell in starter.cells
        if (match := QUESTION_PATTERN.match(cell.source))
    }


def extract_written_answers(cells: Sequence[Cell], lab_name: str) -> WrittenAnswers:
    """Return the text in `cells` that is not part of the starter notebook of `lab_name`."""
    header_cells = list(takewhile(lambda cell: not _defines_function(cell), cells))
    fragments: list[_Fragment] = []
    last_cell_indices = {}
    question_number = None
    for cell_index, cell in enumerate(cells):
        question_number = _find_question_number(cell, lab_name, question_number)
        student_text = _extract_student_text(cell, lab_name, question_number)
        if question_number is None:
            is_header = cell_index < len(header_cells)
            fragments += _split_text_outside_sections(cell, student_text, lab_name, is_header)
        else:
            fragments.append(
                _Fragment(question_number, _remove_label(student_text, question_number))
            )
            last_cell_indices[question_number] = cell_index

    answers = {number: _join_fragments(fragments, number) for number in get_questions(lab_name)}
    unassigned_text = _join_fragments(fragments, None)
    student_name, student_id = _extract_name_and_id(header_cells)
    return WrittenAnswers(
        student_name=student_name,
        student_id=student_id,
        answers={
            number: _sanitise_workbook_text(
                answer_text or _build_fallback_text(number, answers, unassigned_text)
            )
            for number, answer_text in answers.items()
        },
        unassigned_text=_sanitise_workbook_text(unassigned_text),
        last_cell_indices=last_cell_indices,
    )


def _find_question_number(
    cell: Cell, lab_name: str, previous_question_number: int | None
) -> int | None:
    """Return the number of the question whose section contains `cell`, or None.

    `previous_question_number` is the result for the preceding cell. A section starts at a question
    or answer cell of `lab_name`, and ends before any other template cell or function definition.
    """
    is_template_cell = _starts_with_template_line(cell, lab_name)
    if label_match := QUESTION_PATTERN.match(cell.source) or ANSWER_PATTERN.match(cell.source):
        question_text = get_questions(lab_name).get(int(label_match[1]))
        if question_text and (is_template_cell or question_text in cell.source):
            return int(label_match[1])
    if is_template_cell or _defines_function(cell):
        return None
    return previous_question_number


def _extract_student_text(cell: Cell, lab_name: str, question_number: int | None) -> str:
    """Return the source of `cell` without the text of the starter notebook of `lab_name`.

    A cell that the student added to the section of `question_number` keeps its template lines,
    because they are quotations.
    """
    student_text = _replace_images(cell)
    if question_number is None or _starts_with_template_line(cell, lab_name):
        lines = student_text.split("\n")
        student_text = "\n".join(line for line in lines if not is_template_line(lab_name, line))
    if question_number is not None:
        student_text = student_text.replace(get_questions(lab_name)[question_number], "")
    return _ANSWER_PLACEHOLDER_PATTERN.sub("", student_text).strip()


def _split_text_outside_sections(
    cell: Cell, student_text: str, lab_name: str, is_header: bool
) -> Iterator[_Fragment]:
    """Yield the fragments of `student_text`, which is from a `cell` outside every section.

    If `is_header` is true, the name and id fields are omitted.
    """
    if _LABEL_PATTERN.match(student_text):
        _, *numbers_and_texts = _LABEL_PATTERN.split(student_text)
        for question_digits, labelled_text in batched(numbers_and_texts, 2, strict=True):
            is_known_question = int(question_digits) in get_questions(lab_name)
            yield _Fragment(int(question_digits) if is_known_question else None, labelled_text)
    elif not cell.is_code:
        yield _Fragment(
            None, _IDENTITY_FIELD_PATTERN.sub("", student_text) if is_header else student_text
        )
    elif not _defines_function(cell):
        for line in _IDENTITY_FIELD_PATTERN.sub("", student_text).split("\n"):
            if _PROSE_PATTERN.search(line):
                yield _Fragment(None, line)


def _remove_label(answer_text: str, question_number: int) -> str:
    """Return `answer_text` without its leading label, if that label is for `question_number`."""
    label_match = _LABEL_PATTERN.match(answer_text)
    if label_match and int(label_match[1]) == question_number:
        return answer_text[label_match.end() :]
    return answer_text


def _join_fragments(fragments: Sequence[_Fragment], question_number: int | None) -> str:
    texts = [text.strip() for number, text in fragments if number == question_number]
    return _PARAGRAPH_SEPARATOR.join(text for text in texts if text)


def _build_fallback_text(
    question_number: int, answers: Mapping[int, str], unassigned_text: str
) -> str:
    """Return the text that may answer `question_number`, whose own section is empty.

    The result contains `unassigned_text` and each of `answers` that refers to `question_number`.
    """
    candidate_texts = [unassigned_text] if unassigned_text else []
    for answer in answers.values():
        if str(question_number) in _QUESTION_REFERENCE_PATTERN.findall(answer):
            candidate_texts.append(answer)
    if not candidate_texts:
        return ""
    return _PARAGRAPH_SEPARATOR.join([UNASSIGNED_TEXT_HEADING, *candidate_texts])


def _starts_with_template_line(cell: Cell, lab_name: str) -> bool:
    first_line = cell.source.strip().partition("\n")[0]
    # Any displayed formula can start with "$$", including one that the student wrote.
    if not first_line or first_line.startswith("$$"):
        return False
    return is_template_line(lab_name, first_line)


def _defines_function(cell: Cell) -> bool:
    return cell.is_code and bool(find_defined_functions(cell.source))


def _extract_name_and_id(header_cells: Sequence[Cell]) -> tuple[str, str]:
    """Return the first name and the first id that are filled in among `header_cells`."""
    student_name = student_id = ""
    for cell in header_cells:
        if cell.is_code and not cell.source.startswith(_IDENTITY_CELL_PREFIX):
            continue
        for match in _IDENTITY_FIELD_PATTERN.finditer(cell.source):
            value = _clean_field_value(match["value"])
            if match["field"].lower() == "name":
                student_name = student_name or value
            else:
                student_id = student_id or value
    return student_name, student_id


def _clean_field_value(raw_value: str) -> str:
    """Return `raw_value` without placeholders and Markdown markup. The result may be empty."""
    value = _IDENTITY_PLACEHOLDER_PATTERN.sub("", raw_value[:_MAX_RAW_FIELD_CHARACTERS])
    value = normalise_whitespace(value).strip(" *_`\\")
    is_filled_in = split_words(value) and not is_placeholder_id(value)
    return value[:_MAX_FIELD_CHARACTERS] if is_filled_in else ""


def _replace_images(cell: Cell) -> str:
    """Return the source of `cell` with a placeholder for each image.

    The placeholder contains a digest of the image, so a changed image is a changed answer.
    """
    if not cell.images:
        return cell.source
    digests = {name: _compute_digest(data_url) for name, data_url in cell.images.items()}

    def format_placeholder(match: re.Match[str]) -> str:
        name = match["name"]
        return _IMAGE_PLACEHOLDER_TEMPLATE.format(digest=digests.get(name) or _compute_digest(name))

    return _IMAGE_PATTERN.sub(format_placeholder, cell.source)


def _sanitise_workbook_text(text: str) -> str:
    """Return `text` without invalid workbook characters, truncated to `MAX_ANSWER_CHARACTERS`."""
    valid_text = _INVALID_WORKBOOK_CHARACTER_PATTERN.sub("", text)
    excess_text = valid_text[limits.MAX_ANSWER_CHARACTERS :]
    if not excess_text:
        return valid_text
    truncation_notice = _TRUNCATION_NOTICE_TEMPLATE.format(
        character_count=len(excess_text), digest=_compute_digest(excess_text)
    )
    return valid_text[: limits.MAX_ANSWER_CHARACTERS] + truncation_notice


def _compute_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:_DIGEST_LENGTH]
