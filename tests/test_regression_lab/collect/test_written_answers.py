"""Each written answer is extracted in full, and is assigned to the correct question."""

import json
from functools import partial

import pytest

from helpers.checks.labs import LAB_NAMES
from regression_lab.collect.written_answers import UNASSIGNED_TEXT_HEADING
from support.collection import collect_notebook
from support.notebooks import (
    create_submission,
    find_cell,
    insert_code_cell,
    insert_markdown_cell,
    load_solution,
    load_starter,
)
from support.paths import REPOSITORY_ROOT

append_code_cell = partial(insert_code_cell, before=None)


def collect_written_answers(directory, notebook):
    return collect_notebook(directory, notebook).notebook.written


def extract_answer_texts(directory, written_answers):
    """Return the answers that are extracted from a submission with `written_answers`."""
    return collect_written_answers(
        directory, create_submission(written_answers=written_answers)
    ).answers


def test_answer_is_found_anywhere_in_its_section(tmp_path):
    notebook = insert_markdown_cell("And below.", load_starter(), after="**Answer 2.")
    find_cell(notebook, "**Answer 1.")["source"] = "Replaced it all."
    find_cell(notebook, "**Question 2.")["source"] += "\nIn the question."
    expected_answers = {1: "Replaced it all.", 2: "In the question.\n\nAnd below.", 3: ""}
    assert collect_written_answers(tmp_path, notebook).answers == expected_answers


def test_answers_include_code_cells_and_labelled_text(tmp_path):
    notebook = insert_markdown_cell("So no.", load_starter(), after="**Answer 3.")
    find_cell(notebook, "### Step 4")["source"] += "\nA note of mine."
    insert_code_cell("1.17 * 365", notebook, before="So no.")
    insert_markdown_cell("Answer 1: cm a day. **Answer 2.** It grows.", notebook)
    written_answers = collect_written_answers(tmp_path, notebook)
    assert written_answers.answers == {1: "cm a day.", 2: "It grows.", 3: "1.17 * 365\n\nSo no."}
    assert written_answers.unassigned_text == "A note of mine."


@pytest.mark.parametrize(
    "label_line", ["Question 2. asks the same.", "**Answer 2.** See here.", "2. Also."]
)
def test_label_does_not_move_text_out_of_section(tmp_path, label_line):
    answer_text = f"It grows.\n{label_line}\nThe end."
    assert extract_answer_texts(tmp_path, [answer_text, "Mine."]) == {
        1: answer_text,
        2: "Mine.",
        3: "",
    }
    expected_fallback_text = f"{UNASSIGNED_TEXT_HEADING}\n\n{answer_text}"
    assert extract_answer_texts(tmp_path, [answer_text]) == {
        1: answer_text,
        2: expected_fallback_text,
        3: "",
    }

    notebook = create_submission(written_answers=["It grows.", "Mine."])
    insert_markdown_cell(label_line, notebook, after="**Answer 1.")
    expected_answers = {1: f"It grows.\n\n{label_line}", 2: "Mine.", 3: ""}
    assert collect_written_answers(tmp_path, notebook).answers == expected_answers


def test_label_copied_from_another_answer_does_not_start_section(tmp_path):
    notebook = create_submission(written_answers=["One."])
    find_cell(notebook, "**Answer 2.")["source"] = "**Answer 1.** Two."
    expected_answers = {1: "One.", 2: "**Answer 1.** Two.", 3: ""}
    assert collect_written_answers(tmp_path, notebook).answers == expected_answers


@pytest.mark.parametrize(
    "append_cell, source",
    [
        (insert_markdown_cell, "1. cm a day 2. It grows 3. No"),
        (insert_markdown_cell, "Question 7. Is there one?"),
        (append_code_cell, "# it grows"),
        (append_code_cell, "print('It grows by one cm a day')"),
    ],
)
def test_unassigned_text_is_fallback_for_each_empty_answer(tmp_path, append_cell, source):
    notebook = append_cell(source, create_submission(written_answers=["Mine."]))
    written_answers = collect_written_answers(tmp_path, notebook)
    assert written_answers.unassigned_text
    assert source.endswith(written_answers.unassigned_text)
    expected_fallback_text = f"{UNASSIGNED_TEXT_HEADING}\n\n{written_answers.unassigned_text}"
    assert written_answers.answers == {
        1: "Mine.",
        2: expected_fallback_text,
        3: expected_fallback_text,
    }


@pytest.mark.parametrize("lab_name", LAB_NAMES)
def test_template_text_is_not_attributed_to_student(tmp_path, lab_name):
    released_paths = list(REPOSITORY_ROOT.glob(f"tests/released/*/{lab_name}.json"))
    assert released_paths
    released_solutions = [json.loads(path.read_bytes()) for path in released_paths]
    for notebook in [load_solution(lab_name), *released_solutions]:
        written_answers = collect_written_answers(tmp_path, notebook)
        assert (
            written_answers.student_name,
            written_answers.student_id,
            written_answers.unassigned_text,
        ) == ("", "", "")
        assert all(
            answer_text and "**" not in answer_text
            for answer_text in written_answers.answers.values()
        )
    assert not any(collect_written_answers(tmp_path, load_starter(lab_name)).answers.values())


def test_released_placeholder_is_not_an_answer(tmp_path):
    placeholder = "*Double-click this cell, and write your answer in place of this sentence.*"
    answers = extract_answer_texts(tmp_path, [placeholder, f"{placeholder} Mine."])
    assert answers == {1: "", 2: "Mine.", 3: ""}


def test_change_in_truncated_text_or_image_changes_answer(tmp_path):
    long_texts = ["a" * 20_000 + suffix for suffix in "bc"]
    images = [f"![a](data:image/png;base64,{content})" for content in "AB"]
    answers = {
        extract_answer_texts(tmp_path, [answer_text])[1] for answer_text in long_texts + images
    }
    assert len(answers) == 4
    assert all(answer.endswith("see the page]") for answer in answers)


# The expected values are the output of release 0.2.0. They are part of the key of a manual mark
# in existing workbooks, so do not update them: restore the generated text instead.
@pytest.mark.parametrize(
    "cell_fields, question_number, expected_text",
    [
        pytest.param(
            {"source": "See 2. too"},
            2,
            "[Nothing under this question. Written elsewhere in the notebook:]\n\nSee 2. too",
            id="fallback",
        ),
        pytest.param(
            {"source": "![a](data:image/png;base64,AAAA)"},
            1,
            "[picture bde6da: see the page]",
            id="inline_image",
        ),
        pytest.param(
            {"source": "![a](attachment:a.png)", "attachments": {"a.png": {"image/png": "BBBB"}}},
            1,
            "[picture 51d196: see the page]",
            id="attached_image",
        ),
        pytest.param(
            {"source": '<img src="data:image/png;base64,AAAA">'},
            1,
            '<img src="attachment:pasted-0">',
            id="html_image",
        ),
        pytest.param(
            {"source": "a" * 21_234},
            1,
            "a" * 20_000 + "\n[1,234 more characters, f10d38: see the page]",
            id="truncation",
        ),
    ],
)
def test_generated_text_matches_stored_format(
    tmp_path, cell_fields, question_number, expected_text
):
    notebook = load_starter()
    find_cell(notebook, "**Answer 1.").update(cell_fields)
    assert collect_written_answers(tmp_path, notebook).answers[question_number] == expected_text


@pytest.mark.parametrize(
    "source",
    [
        "**Name:** *Ana O'Neil*\n\n**Student ID:** *S_17*",
        "**Name:** Ana O'Neil *your name here*\n**Student ID:** S_17",
        "name: Ana  O'Neil  \nID:S_17",
        "**Name**: Ana O'Neil\n\nStudent number: S_17",
    ],
)
def test_name_and_id_are_read_from_header_cells(tmp_path, source):
    notebook = load_starter()
    find_cell(notebook, "**Name:")["source"] = source
    insert_markdown_cell("Name: Ben", notebook, after="**Answer 3.")
    written_answers = collect_written_answers(tmp_path, notebook)
    assert (written_answers.student_name, written_answers.student_id) == ("Ana O'Neil", "S_17")
    assert written_answers.unassigned_text == ""
