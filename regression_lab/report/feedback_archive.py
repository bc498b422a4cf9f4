"""feedback.zip: each student's feedback, at the path that a platform's bulk upload expects."""

import io
import json
import textwrap
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

from labcheck import OUTCOME_STYLES, build_feedback
from regression_lab.collect.errors import UngradableFileError
from regression_lab.collect.notebook_parser import FEEDBACK_TAG, parse_notebook
from regression_lab.course.marking_notes import MARKING_NOTES_PATTERN
from regression_lab.marking.models import GradingReport
from regression_lab.marking.totals import LabTotal
from regression_lab.platforms.base import FeedbackFormat
from regression_lab.report.feedback_page import (
    MANUAL_TOTAL_NOTICE,
    get_page_path,
    select_shown_answers,
)
from regression_lab.report.messages import describe_mark, describe_total

FILE_NAME = "feedback.zip"
CODE_BLOCK_WIDTH = 90
MINOR_VERSIONS_WITHOUT_CELL_IDS = range(5)  # nbformat 4.0 to 4.4 reject a cell that has an id


@dataclass(frozen=True)
class Destination:
    """The path and format of one student's entry in the archive."""

    path: str
    format: FeedbackFormat


def assign_destinations(report: GradingReport) -> dict[LabTotal, Destination | None]:
    """Return the destination of each total in `report`, or None for an undeliverable total."""
    if report.is_interrupted:
        return {}
    has_bulk_upload = any(
        upload.platform.feedback_format is not FeedbackFormat.UNSUPPORTED
        for student in report.plan.students
        for upload in student.uploads
    )
    destinations: dict[LabTotal, Destination | None] = {}
    for total in report.totals:
        if total.result.has_conflict:
            destinations[total] = None
        elif not has_bulk_upload:
            page_name = PurePosixPath(get_page_path(total.result)).name
            destinations[total] = Destination(page_name, FeedbackFormat.HTML_PAGE)
        elif total.lab_name in report.plan.assignment.lab_names:
            destinations[total] = _find_platform_destination(total)
    return _resolve_path_collisions(destinations)


def write_archive(
    destinations: Mapping[LabTotal, Destination | None], output_directory: Path, file: IO[bytes]
) -> None:
    """Write the feedback for each of `destinations` to `file`, as a zip.

    The feedback pages must already be in `output_directory`.
    """
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for total, destination in destinations.items():
            if destination is None:
                continue
            if destination.format is not FeedbackFormat.NOTEBOOK:
                archive.write(output_directory / get_page_path(total.result), destination.path)
            elif destination.path.lower().endswith(".zip"):
                archive.writestr(destination.path, _create_notebook_zip(total))
            else:
                archive.writestr(destination.path, _annotate_notebook(total))


def _find_platform_destination(total: LabTotal) -> Destination | None:
    """Return the destination of `total`: its counted upload, or else the latest upload."""
    counted_upload = total.result.submission.upload
    uploads = sorted(
        total.student.uploads,
        key=lambda upload: (upload == counted_upload, upload.attempt_key),
        reverse=True,
    )
    for upload in uploads:
        feedback_format = upload.platform.feedback_format
        # A returned notebook keeps the upload's file name, so the extension must suit a notebook.
        has_notebook_extension = upload.original_file_name.lower().endswith(".ipynb")
        accepts_notebook = upload == counted_upload or has_notebook_extension
        if feedback_format is FeedbackFormat.NOTEBOOK and not accepts_notebook:
            continue
        if path := upload.platform.get_feedback_path(upload, f"feedback-{total.lab_name}.html"):
            return Destination(path, feedback_format)
    return None


def _resolve_path_collisions(
    destinations: Mapping[LabTotal, Destination | None],
) -> dict[LabTotal, Destination | None]:
    """Return `destinations` with one total for each destination, and None for the others.

    A total whose submission was uploaded to the platform has priority.
    """
    totals_by_ascending_priority = sorted(
        destinations, key=lambda total: bool(total.result.submission.upload)
    )
    totals_by_destination = {destinations[total]: total for total in totals_by_ascending_priority}
    return {
        total: destination if totals_by_destination[destination] is total else None
        for total, destination in destinations.items()
    }


def _create_notebook_zip(total: LabTotal) -> bytes:
    """Return a zip file that contains the annotated notebook of `total`."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(total.result.submission.file.path.name, _annotate_notebook(total))
    return buffer.getvalue()


def _annotate_notebook(total: LabTotal) -> str:
    """Return the notebook of `total` as JSON, with feedback cells and without marking notes."""
    document = _read_document(total)
    for cell in document["cells"]:
        source = "".join(cell["source"])
        if MARKING_NOTES_PATTERN.search(source):
            cell["source"] = MARKING_NOTES_PATTERN.sub("", source)

    supports_cell_ids = document.get("nbformat_minor") not in MINOR_VERSIONS_WITHOUT_CELL_IDS
    paragraphs_by_index = _create_feedback_paragraphs(total)
    original_cell_count = len(document["cells"])
    # Inserting in descending order keeps the remaining insertion indices valid.
    for insertion_index in sorted(paragraphs_by_index, reverse=True):
        feedback_cell: dict[str, Any] = {
            "cell_type": "markdown",
            "source": "\n\n".join(paragraphs_by_index[insertion_index]),
            "metadata": {"tags": [FEEDBACK_TAG]},
        }
        if supports_cell_ids:
            feedback_cell["id"] = f"feedback-{total.notebook.checksum}-{insertion_index}"
        document["cells"].insert(min(insertion_index, original_cell_count), feedback_cell)
    return json.dumps(document)


def _read_document(total: LabTotal) -> dict[str, Any]:
    """Return the notebook of `total`, or an empty one if its file has changed or is unreadable."""
    try:
        return parse_notebook(total.result.submission.file.read_bytes()).document
    except UngradableFileError:
        return {"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}


def _create_feedback_paragraphs(total: LabTotal) -> dict[int, list[str]]:
    """Return the Markdown paragraphs of each feedback cell of `total`, by insertion index."""
    paragraphs_by_index = {0: _create_overview_paragraphs(total)}
    for question_number, answer in select_shown_answers(total).items():
        last_cell_index = total.notebook.written.last_cell_indices.get(question_number)
        insertion_index = 0 if last_cell_index is None else last_cell_index + 1
        paragraphs = paragraphs_by_index.setdefault(insertion_index, [])
        paragraphs.append(f"**Feedback on question {question_number}: {describe_mark(answer)}**")
        if answer.comment:
            paragraphs.append(_format_code_block(answer.comment))
    return paragraphs_by_index


def _create_overview_paragraphs(total: LabTotal) -> list[str]:
    paragraphs = ["# Feedback", f"**{describe_total(total)}**"]
    if total.manual_total and total.score is not None:
        paragraphs.append(MANUAL_TOTAL_NOTICE)
    for exercise_name, verdict in total.result.verdicts.items():
        symbol = OUTCOME_STYLES[verdict.outcome].symbol
        paragraphs.append(f"{symbol} `{exercise_name}`: {verdict.outcome}")
        if not verdict.is_right:
            paragraphs.append(_format_code_block(build_feedback(verdict).text))
    for adjustment in total.adjustments:
        paragraphs.append(f"**Adjustment: {adjustment.points:+g}**")
        paragraphs.append(_format_code_block(adjustment.reason))
    return paragraphs


def _format_code_block(text: str) -> str:
    """Return `text` as an indented Markdown code block, in which no markup is interpreted."""
    lines = []
    for line in text.splitlines():
        lines += textwrap.wrap(line, CODE_BLOCK_WIDTH, break_long_words=False)
    return "\n".join(f"    {line}" for line in lines)
