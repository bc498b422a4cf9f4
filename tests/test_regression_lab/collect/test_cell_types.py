"""Notebooks with a changed cell type, a Colab badge or an unusual file name."""

import pytest

from regression_lab.collect.lab_detection import ExecutedTextCells, IgnoredTextCells
from regression_lab.collect.notebook_parser import parse_notebook
from regression_lab.collect.written_answers import UNASSIGNED_TEXT_HEADING
from support.collection import collect_notebook, collect_submissions
from support.files import write_files
from support.notebooks import create_submission, find_cell, insert_markdown_cell, load_starter

MEAN_SOURCE = "def mean(values):\n    return sum(values) / len(values)"
NOTEBOOK_URL = "https://colab.research.google.com/github/ana/labs/blob/main/lab.ipynb"
BADGE_URL = "https://colab.research.google.com/assets/colab-badge.svg"
BADGES = [
    f'<a href="{NOTEBOOK_URL}" target="_parent"><img src="{BADGE_URL}" alt="Open In Colab"/></a>',
    f"[![Open In Colab]({BADGE_URL})]({NOTEBOOK_URL})",
]


@pytest.mark.parametrize("cell_type", ["markdown", "raw"])
def test_exercise_in_text_cell_is_code(tmp_path, cell_type):
    notebook = load_starter()
    find_cell(notebook, "def mean(").update(cell_type=cell_type, source=MEAN_SOURCE)
    submission = collect_notebook(tmp_path, notebook)
    assert MEAN_SOURCE in parse_notebook(submission.file.read_bytes()).code_sources
    assert submission.notebook.notes == (ExecutedTextCells(("mean",)),)
    assert not submission.is_untouched and not any(submission.written_answers.values())


@pytest.mark.parametrize("source", [MEAN_SOURCE, f"```python\n{MEAN_SOURCE}\n```"])
@pytest.mark.parametrize(
    "create_notebook, expected_notes",
    [(load_starter, (IgnoredTextCells(("mean",)),)), (create_submission, ())],
)
def test_text_cell_never_replaces_code_cell(tmp_path, source, create_notebook, expected_notes):
    submission = collect_notebook(tmp_path, insert_markdown_cell(source, create_notebook()))
    assert source not in parse_notebook(submission.file.read_bytes()).code_sources
    assert submission.notebook.notes == expected_notes and not submission.is_untouched


@pytest.mark.parametrize("cell_type", ["code", "raw"])
def test_answer_and_name_are_read_from_any_cell_type(tmp_path, cell_type):
    notebook = create_submission(written_answers=["It grows."], student_name="Ana")
    for prefix in ("**Answer 1.", "**Name:"):
        find_cell(notebook, prefix)["cell_type"] = cell_type
    submission = collect_notebook(tmp_path, notebook)
    assert submission.typed_name == "Ana"
    assert submission.written_answers == {1: "It grows.", 2: "", 3: ""}


@pytest.mark.parametrize("badge", BADGES)
def test_colab_badge_is_only_in_legacy_answers(tmp_path, badge):
    notebook = load_starter()
    notebook["cells"].insert(0, {"cell_type": "markdown", "source": badge})
    submission = collect_notebook(tmp_path, notebook)
    assert submission.is_untouched
    assert submission.notebook.legacy_answers[1] == f"{UNASSIGNED_TEXT_HEADING}\n\n{badge}"


@pytest.mark.parametrize("file_name", ["lab.py", "lab.pdf", "lab.v2"])
def test_notebook_is_recognised_by_content(tmp_path, file_name):
    (submission,) = collect_submissions(write_files(tmp_path, {file_name: create_submission()}))
    assert submission.notebook
