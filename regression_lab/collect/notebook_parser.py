"""Parse a notebook file. Only the cell types and sources must be valid, not the whole schema."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from labcheck import find_defined_functions
from regression_lab import limits
from regression_lab.collect.errors import UngradableFileError, UngradableKind, UngradableReason
from regression_lab.collect.json_limits import convert_to_utf8, verify_json_size
from regression_lab.course.marking_notes import MARKING_NOTES_PATTERN

# The tag of the cells that the grader adds to a returned notebook, which a student may resubmit.
FEEDBACK_TAG = "regression-lab-feedback"

# Matches the data URL that Colab inserts into a Markdown cell for a pasted image.
_INLINE_IMAGE_PATTERN = re.compile(r"data:image/[\w+]+;base64,[\w+/=]+")
_MAX_INLINE_IMAGES = 100  # per cell; a further data URL counts towards the limit of the source
# Matches the link that Colab's "Save a copy in GitHub" inserts, as HTML or as Markdown.
_COLAB_BADGE_PATTERN = re.compile(
    r"<a [^<>]*>\s*<img (?=[^<>]*colab-badge\.svg)[^<>]*>\s*</a>"
    r"|\[!\[[^][]*\]\([^()\s]*colab-badge\.svg\)\]\(\S{1,2000}\)"
)
_CHECK_CALL_PATTERN = re.compile(r"""^lab\.check\(["'](\w+)["']\)""", re.MULTILINE)
_ASSIGNED_NAME_PATTERN = re.compile(r"^(\w+) *=", re.MULTILINE)
# Matches a source whose first statement, after any comments, is a definition or an import.
_CODE_START_PATTERN = re.compile(r"(?:\s|#.*)*+(?:def |import |from \S+ import |@|\w+ *=)")
_JSON_OBJECT_START_PATTERN = re.compile(rb'\s*\{\s*"')
_FILE_TYPES_BY_SIGNATURE = {b"%PDF": "PDF", b"PK\3\4": "ZIP", b"<": "HTML"}

# Stored format: an image's name and the digest of its data URL appear in the text of a written
# answer, which is part of the key of a manual mark. Changing a template detaches existing marks.
_INLINE_IMAGE_NAME_TEMPLATE = "pasted-{index}"
_DATA_URL_TEMPLATE = "data:{mime_type};base64,{content}"


@dataclass(frozen=True)
class Cell:
    """A code cell, or a Markdown or raw cell."""

    is_code: bool
    source: str
    images: Mapping[str, str] = field(default_factory=dict)  # attachment name -> data URL
    # The cell as it was saved, if the parser removed a Colab badge or changed the type to code.
    saved_cell: Cell | None = None


@dataclass(frozen=True)
class ParsedNotebook:
    """The cells of a notebook, and the JSON document that they were read from."""

    cells: tuple[Cell, ...]  # the parsed cells, at the same indices as in `document["cells"]`
    document: dict[str, Any]

    @property
    def code_sources(self) -> list[str]:
        return [cell.source for cell in self.cells if cell.is_code]


def resembles_notebook(content: bytes) -> bool:
    """Return whether `content` starts a JSON object and has a "cells" key, without parsing it."""
    content = convert_to_utf8(content)
    return bool(_JSON_OBJECT_START_PATTERN.match(content)) and b'"cells"' in content


def find_checked_names(code: str) -> set[str]:
    """Return the names that `code` passes to `lab.check`."""
    return set(_CHECK_CALL_PATTERN.findall(code))


def parse_notebook(content: bytes, *, has_notebook_name: bool = True) -> ParsedNotebook:
    """Return the notebook in `content`, or raise `UngradableFileError`.

    `has_notebook_name` selects whether invalid JSON is reported with the decoder's error.
    """
    document = _decode_json(content, has_notebook_name)
    if not isinstance(document, dict) or not isinstance(document.get("cells"), list):
        raise UngradableFileError(UngradableReason(UngradableKind.MISSING_CELL_LIST))
    if len(document["cells"]) > limits.MAX_NOTEBOOK_CELLS:
        raise UngradableFileError(UngradableReason(UngradableKind.TOO_MANY_CELLS))
    cells = []
    for cell_number, cell_json in enumerate(document["cells"], start=1):
        try:
            cells.append(_parse_cell(cell_json))
        except (KeyError, TypeError) as error:
            reason = UngradableReason(UngradableKind.INVALID_CELL, cell_number=cell_number)
            raise UngradableFileError(reason) from error
    _verify_source_size(cells)
    return ParsedNotebook(_restore_exercise_cells(list(map(_remove_badge, cells))), document)


def _verify_source_size(cells: Sequence[Cell]) -> None:
    if (
        sum(len(cell.source) for cell in cells) > limits.MAX_SOURCE_CHARACTERS
        or sum(cell.source.count("\n") for cell in cells) > limits.MAX_SOURCE_LINES
    ):
        raise UngradableFileError(UngradableReason(UngradableKind.SOURCE_TOO_LONG))


def _remove_badge(cell: Cell) -> Cell:
    if cell.is_code or not _COLAB_BADGE_PATTERN.search(cell.source):
        return cell
    return replace(cell, source=_COLAB_BADGE_PATTERN.sub("", cell.source), saved_cell=cell)


def _restore_exercise_cells(cells: Sequence[Cell]) -> tuple[Cell, ...]:
    """Return `cells`, in which an exercise's cell that became Markdown or raw is code again.

    Such a cell starts as code does, and defines a checked function that no code cell defines.
    """
    undefined_names = find_checked_names("\n".join(cell.source for cell in cells))
    for cell in cells:
        if cell.is_code:
            undefined_names -= find_defined_functions(cell.source, include_nested=False)
            undefined_names -= set(_ASSIGNED_NAME_PATTERN.findall(cell.source))

    def is_exercise_cell(cell: Cell) -> bool:
        if cell.is_code or not _CODE_START_PATTERN.match(cell.source):
            return False
        return bool(undefined_names & find_defined_functions(cell.source, include_nested=False))

    return tuple(
        replace(cell, is_code=True, saved_cell=cell.saved_cell or cell)
        if is_exercise_cell(cell)
        else cell
        for cell in cells
    )


def _decode_json(content: bytes, has_notebook_name: bool) -> Any:
    if not content.strip():
        raise UngradableFileError(UngradableReason(UngradableKind.EMPTY_FILE))
    for signature, file_type in _FILE_TYPES_BY_SIGNATURE.items():
        if content.startswith(signature):
            reason = UngradableReason(UngradableKind.OTHER_FILE_TYPE, file_type=file_type)
            raise UngradableFileError(reason)
    try:
        verify_json_size(content)
        return json.loads(content)
    except ValueError as error:
        if has_notebook_name:
            reason = UngradableReason(UngradableKind.INVALID_JSON, error_message=str(error))
        else:
            reason = UngradableReason(UngradableKind.NOT_JSON)
        raise UngradableFileError(reason) from error


def _parse_cell(cell_json: dict[str, Any]) -> Cell:
    source = "".join(cell_json["source"])
    if cell_json["cell_type"] == "code":
        return Cell(is_code=True, source=source)
    attachments: dict[str, str] = {}
    with suppress(AttributeError, TypeError):  # malformed optional fields do not affect grading
        if FEEDBACK_TAG in cell_json.get("metadata", {}).get("tags", []):
            return Cell(is_code=False, source="")
        for attachment_name, mime_bundle in cell_json.get("attachments", {}).items():
            for mime_type, content_lines in mime_bundle.items():
                attachments[attachment_name] = _DATA_URL_TEMPLATE.format(
                    mime_type=mime_type, content="".join(content_lines)
                )
    return _create_text_cell(MARKING_NOTES_PATTERN.sub("", source), attachments)


def _create_text_cell(source: str, attachments: Mapping[str, str]) -> Cell:
    """Return a cell in which each inline image of `source` is a reference to an attachment."""
    images = dict(attachments)

    def extract_image(match: re.Match[str]) -> str:
        attachment_name = _INLINE_IMAGE_NAME_TEMPLATE.format(index=len(images))
        images[attachment_name] = match[0]
        return f"attachment:{attachment_name}"

    source_with_references = _INLINE_IMAGE_PATTERN.sub(extract_image, source, _MAX_INLINE_IMAGES)
    return Cell(is_code=False, source=source_with_references, images=images)
