"""feedback/*.html: a student's notebook with its new outputs, verdicts, marks and comments."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from labcheck import Verdict
from regression_lab.collect.errors import UngradableFileError
from regression_lab.collect.lab_detection import ExecutedTextCells, IgnoredTextCells
from regression_lab.collect.messages import describe_notebook_note
from regression_lab.collect.notebook_parser import Cell, parse_notebook
from regression_lab.marking.autograde import AutogradeResult
from regression_lab.marking.results import GradedRun, SubmissionResult, SubmissionRun
from regression_lab.marking.totals import LabTotal, MarkedAnswer
from regression_lab.report.markdown import render_cells
from regression_lab.report.templating import render_template
from regression_lab.run.outputs import CellOutput, OutputKind

DIRECTORY_NAME = "feedback"
MAX_SLUG_LENGTH = 40  # the slug is the student's name as it appears in a page's file name
MANUAL_TOTAL_NOTICE = "The instructor entered your total. It is not the sum of the results below."


@dataclass(frozen=True)
class _PageCell:
    """A notebook cell, with the outputs, verdicts and marked answers that the page shows for it."""

    is_code: bool
    source: str
    markdown_html: Markup  # empty for a code cell
    outputs: Sequence[CellOutput]
    verdicts: Sequence[Verdict]  # the verdicts of the exercises that the cell defines
    answers: Mapping[int, MarkedAnswer]  # the answers that end in the cell, by question number


def get_page_path(result: SubmissionResult) -> str:
    """Return the path of the page for `result`, relative to the output directory."""
    safe_name = "".join(
        character if character.isalnum() or character == "-" else " "
        for character in result.student.name
    )
    slug = "_".join(safe_name.split())[:MAX_SLUG_LENGTH]
    return f"{DIRECTORY_NAME}/{result.number:03}-{slug}.html"


def render_feedback_page(
    result: SubmissionResult, run: SubmissionRun, total: LabTotal | None
) -> str:
    """Return the page for `result` and its `run`. `total` is None if `result` does not count."""
    if not isinstance(run, GradedRun):
        return render_template("ungraded_feedback.html", result=result)
    undefined_verdicts = [
        verdict
        for exercise_name, verdict in result.verdicts.items()
        if exercise_name not in run.autograde.definition_cell_indices
    ]
    text_cell_notes = [
        describe_notebook_note(note)
        for note in result.notes
        if isinstance(note, ExecutedTextCells | IgnoredTextCells)
    ]
    cells = _read_cells(result)
    return render_template(
        "graded_feedback.html",
        result=result,
        total=total,
        answers=select_shown_answers(total) if total else {},
        text_cell_notes=text_cell_notes,
        has_cells=bool(cells),
        undefined_verdicts=undefined_verdicts if cells else result.verdicts.values(),
        cells=_generate_cells(cells, run.autograde, total),
        MANUAL_TOTAL_NOTICE=MANUAL_TOTAL_NOTICE,
        OutputKind=OutputKind,
    )


def select_shown_answers(total: LabTotal) -> Mapping[int, MarkedAnswer]:
    """Return the answers that the feedback shows. A manual total hides the unreviewed answers."""
    return {
        question_number: answer
        for question_number, answer in total.answers.items()
        if not total.manual_total or answer.comment or answer.mark
    }


def _read_cells(result: SubmissionResult) -> Sequence[Cell]:
    """Return the cells of `result`, or no cells if its file has changed or is now unreadable."""
    try:
        return parse_notebook(result.submission.file.read_bytes()).cells
    except UngradableFileError:
        return ()


def _generate_cells(
    cells: Sequence[Cell], autograde_result: AutogradeResult, total: LabTotal | None
) -> Iterator[_PageCell]:
    code_cell_index = 0  # `autograde_result` indexes only the code cells
    for cell_index, (cell, markdown_html) in enumerate(
        zip(cells, render_cells(cells), strict=True)
    ):
        outputs: Sequence[CellOutput] = ()
        verdicts: Sequence[Verdict] = ()
        if cell.is_code:
            outputs = autograde_result.cell_outputs[code_cell_index]
            verdicts = _get_cell_verdicts(autograde_result, code_cell_index)
            code_cell_index += 1
        answers = _get_cell_answers(total, cell_index) if total else {}
        yield _PageCell(cell.is_code, cell.source, markdown_html, outputs, verdicts, answers)


def _get_cell_verdicts(autograde_result: AutogradeResult, code_cell_index: int) -> list[Verdict]:
    return [
        verdict
        for exercise_name, verdict in autograde_result.verdicts.items()
        if autograde_result.definition_cell_indices.get(exercise_name) == code_cell_index
    ]


def _get_cell_answers(total: LabTotal, cell_index: int) -> dict[int, MarkedAnswer]:
    last_cell_indices = total.notebook.written.last_cell_indices
    return {
        question_number: answer
        for question_number, answer in select_shown_answers(total).items()
        if last_cell_indices.get(question_number) == cell_index
    }
