"""Classifying a submitted file."""

import pytest

from regression_lab.collect.errors import UngradableKind
from support.collection import collect_notebook, collect_submissions
from support.files import write_files
from support.notebooks import insert_code_cell, insert_markdown_cell, load_starter


@pytest.mark.parametrize(
    "notebook, is_started",
    [
        (load_starter(), False),
        (insert_code_cell("print(1 + 1)", load_starter()), False),
        (insert_markdown_cell("**Name:** Ana", load_starter(), after="# Lab"), False),
        (insert_markdown_cell("It grows.", load_starter()), True),
        (insert_code_cell("mean = np.mean", load_starter()), True),
        (insert_code_cell("def mean(values):\n    return 0", load_starter()), True),
    ],
)
def test_is_started_requires_exercise_code_or_written_answer(tmp_path, notebook, is_started):
    assert collect_notebook(tmp_path, notebook).notebook.is_started is is_started


@pytest.mark.parametrize(
    "file_name, content, expected_kind, may_be_lab_notebook",
    [
        ("a.pdf", b"%PDF-1.7", UngradableKind.OTHER_FILE_TYPE, False),
        ("a.txt", b"text", UngradableKind.NOT_JSON, False),
        ("a.ipynb", b"%PDF-1.7", UngradableKind.OTHER_FILE_TYPE, True),
        ("a.ipynb", b" \n", UngradableKind.EMPTY_FILE, True),
        ("a.ipynb", b"{", UngradableKind.INVALID_JSON, True),
        ("a.ipynb", b"{}", UngradableKind.MISSING_CELL_LIST, True),
        ("a.ipynb", b'{"cells": [7]}', UngradableKind.INVALID_CELL, True),
        ("a.ipynb", b'{"cells": []}', UngradableKind.UNRELATED_NOTEBOOK, False),
    ],
)
def test_ungradable_file_has_reason(
    tmp_path, file_name, content, expected_kind, may_be_lab_notebook
):
    (submission,) = collect_submissions(write_files(tmp_path, {file_name: content}))
    assert submission.notebook is None
    assert submission.ungradable_reason.kind is expected_kind
    assert submission.may_be_lab_notebook is may_be_lab_notebook


def test_references_exclude_paths_outside_working_directory(tmp_path):
    source = "paths = 'data/Cars.csv', '../cars.csv', '/home/cars.csv', 'other.csv'"
    files = {"ana": insert_code_cell(source, load_starter()), "cars.csv": b""}
    notebook_submission, data_submission = collect_submissions(write_files(tmp_path, files))
    assert notebook_submission.find_references_to(data_submission) == ["data/Cars.csv"]
