"""A starter notebook contains no answer, and a solution that might leak one is rejected."""

import json

import nbformat
import pytest

from regression_lab.course.starter_generator import AnswerLeakError, LeakRiskKind, generate_starter
from support.notebooks import create_code_cell, find_cell_index, load_solution, load_starter

ANSWER_TEXT = "It is forty-two."


def create_text_cell(source, **fields):
    return {"cell_type": "markdown", "source": source, "metadata": {}} | fields


def create_extended_solution(*cells, after_prefix='lab.check("mean")'):
    """Return lab 01's solution with `cells` after the cell that starts with `after_prefix`."""
    solution = load_solution()
    index = find_cell_index(solution, after_prefix) + 1
    solution["cells"][index:index] = [
        cell | {"id": f"new-{cell_index}"} for cell_index, cell in enumerate(cells)
    ]
    return solution


def generate_starter_text(solution):
    previous_cells = nbformat.from_dict(load_starter()).cells
    return json.dumps(generate_starter(nbformat.from_dict(solution), previous_cells))


def get_risk_kinds(solution):
    """Assert that `solution` is rejected, and return the kinds of its risks."""
    with pytest.raises(AnswerLeakError, match="might contain an answer") as error_info:
        generate_starter_text(solution)
    return {risk.kind for risk in error_info.value.risks}


@pytest.mark.parametrize(
    "typos, expected_kind",
    [
        ({"### END SOLUTION": "## END"}, LeakRiskKind.UNPAIRED_SOLUTION_MARKER),
        ({"### BEGIN": "# BEGIN"}, LeakRiskKind.UNPAIRED_SOLUTION_MARKER),
        ({"**Answer 2.**": "A2"}, LeakRiskKind.MISNUMBERED_OR_UNANSWERED_QUESTION),
        ({"**Answer 2.**": "**Answer 1.**"}, LeakRiskKind.ANSWER_WITHOUT_QUESTION),
        ({"**Question 2.**": "Then:"}, LeakRiskKind.ANSWER_WITHOUT_QUESTION),
        (
            {"**Question 3.**": "**Question 2.**", "**Answer 3.**": "**Answer 2.**"},
            LeakRiskKind.MISNUMBERED_OR_UNANSWERED_QUESTION,
        ),
        (
            {"**Question 3.**": "**Question 3 (2 marks).**", "**Answer 3.**": "**Answer 3:**"},
            LeakRiskKind.REMOVED_LABEL,
        ),
        ({"**Question 3.**": "**Frage drei**", "**Answer 3.**": ""}, LeakRiskKind.REMOVED_LABEL),
    ],
)
def test_mistyped_marker_or_label_is_rejected(typos, expected_kind):
    solution_text = json.dumps(load_solution())
    for correct_text, typo in typos.items():
        solution_text = solution_text.replace(correct_text, typo)
    assert expected_kind in get_risk_kinds(json.loads(solution_text))


@pytest.mark.parametrize(
    "cell",
    [
        create_text_cell(f"How much?\n\n*Model answer:* {ANSWER_TEXT}"),
        create_text_cell(f"How much? **Answer:** {ANSWER_TEXT}"),
        create_text_cell(f"Q4. How much?\nA4. {ANSWER_TEXT}", cell_type="raw"),
        create_code_cell(f"# Answer 4: {ANSWER_TEXT}"),
    ],
)
def test_line_that_resembles_a_label_is_rejected(cell):
    assert get_risk_kinds(create_extended_solution(cell)) == {LeakRiskKind.LABEL_LIKE_LINE}


def test_answer_without_a_question_is_rejected():
    solution = create_extended_solution(create_text_cell(f"**Answer 4.** {ANSWER_TEXT}"))
    assert get_risk_kinds(solution) == {LeakRiskKind.ANSWER_WITHOUT_QUESTION}


def test_consecutive_new_text_cells_are_rejected():
    cells = create_text_cell("Pregunta 4: ¿cuánto?"), create_text_cell(ANSWER_TEXT)
    assert get_risk_kinds(create_extended_solution(*cells)) == {LeakRiskKind.UNCLASSIFIED_TEXT}


def test_new_text_cell_after_an_answer_is_rejected():
    solution = create_extended_solution(create_text_cell(ANSWER_TEXT), after_prefix="**Answer 3.")
    assert get_risk_kinds(solution) == {LeakRiskKind.UNCLASSIFIED_TEXT}


def test_single_new_text_cell_is_kept():
    solution = create_extended_solution(create_text_cell(ANSWER_TEXT))
    assert ANSWER_TEXT in generate_starter_text(solution)


def test_cell_tagged_for_students_is_kept():
    tagged_cell = create_text_cell(ANSWER_TEXT, metadata={"tags": ["for-students"]})
    solution = create_extended_solution(create_text_cell("A new paragraph."), tagged_cell)
    assert ANSWER_TEXT in generate_starter_text(solution)


def test_reworded_text_cells_are_kept():
    solution = load_solution()
    for cell in solution["cells"]:
        if cell["cell_type"] == "markdown":
            cell["source"] += " Take your time."
    assert "Take your time." in generate_starter_text(solution)


def test_text_attachments_and_metadata_of_new_answer_are_removed():
    question_cell = create_text_cell("**Question 4.** How much?")
    answer_cell = create_text_cell(
        f"**Answer 4.** {ANSWER_TEXT}",
        attachments={"figure.png": {"image/png": ANSWER_TEXT}},
        metadata={"note": ANSWER_TEXT},
    )
    solution = create_extended_solution(question_cell, answer_cell, after_prefix="**Answer 3.")
    starter_text = generate_starter_text(solution)
    assert "How much?" in starter_text
    assert ANSWER_TEXT not in starter_text
