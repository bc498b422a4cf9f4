"""Build notebooks as students submit them.

A notebook is its decoded JSON, with the source of each cell joined into one string.
"""

import json
import re
from textwrap import indent

from support.paths import REPOSITORY_ROOT

LAB_01 = "01_least_squares_by_hand"
LAB_02 = "02_noisy_line"
LAB_03 = "03_reading_mse_and_r2"

SOLUTION_MARKER_PATTERN = re.compile(r" *### \w+ SOLUTION\n?")


def load_notebook(path):
    notebook = json.loads(path.read_text(encoding="utf-8"))
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    return notebook


def load_starter(lab_name=LAB_01):
    """Return the starter notebook of `lab_name`, as a student receives it."""
    return load_notebook(REPOSITORY_ROOT / "notebooks" / f"{lab_name}.ipynb")


def load_solution(lab_name=LAB_01):
    """Return the solution notebook of `lab_name`, with its saved outputs."""
    return load_notebook(REPOSITORY_ROOT / "notebooks" / "solutions" / f"{lab_name}.ipynb")


def get_code_sources(notebook):
    """Return the source of each code cell in `notebook`."""
    return [cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code"]


def find_cell_index(notebook, prefix):
    """Return the index of the first cell in `notebook` whose source starts with `prefix`."""
    for index, cell in enumerate(notebook["cells"]):
        if cell["source"].startswith(prefix):
            return index
    raise LookupError(f"no cell's source starts with prefix={prefix!r}")


def find_cell(notebook, prefix):
    """Return the first cell in `notebook` whose source starts with `prefix`."""
    return notebook["cells"][find_cell_index(notebook, prefix)]


def create_code_cell(source):
    return {
        "cell_type": "code",
        "source": source,
        "metadata": {},
        "outputs": [],
        "execution_count": None,
    }


def create_modified_solution(lab_name=LAB_01, **function_bodies):
    """Return the solution of `lab_name` with `function_bodies`, keyed by function name, applied."""
    notebook = load_solution(lab_name)
    for function_name, body in function_bodies.items():
        cell = find_cell(notebook, f"def {function_name}(")
        signature = cell["source"].partition("\n")[0]
        cell["source"] = signature + "\n" + indent(body, "    ")
    return notebook


def create_submission(
    lab_name=LAB_01, written_answers=(), student_name="", student_id="", **function_bodies
):
    """Return the starter notebook of `lab_name`, completed as a student would complete it.

    Each function is correct unless `function_bodies` replaces its body. `written_answers` is in
    question order. An empty answer, `student_name` or `student_id` keeps its placeholder.
    """
    notebook = load_starter(lab_name)
    solution = create_modified_solution(lab_name, **function_bodies)
    for cell, solution_cell in zip(notebook["cells"], solution["cells"], strict=True):
        if cell["cell_type"] == "code":
            cell["source"] = SOLUTION_MARKER_PATTERN.sub("", solution_cell["source"])

    for question_number, answer in enumerate(written_answers, 1):
        label = f"**Answer {question_number}."
        answer_cell = find_cell(notebook, label)
        if answer:
            answer_cell["source"] = f"{label}** {answer}"

    identity_cell = find_cell(notebook, "**Name:")
    for placeholder, value in [("your name here", student_name), ("your id here", student_id)]:
        if value:
            identity_cell["source"] = identity_cell["source"].replace(placeholder, value)
    return notebook


def insert_markdown_cell(source, notebook, after=None):
    """Insert a Markdown cell with `source` into `notebook`, and return `notebook`.

    The new cell follows the cell that starts with `after`, or is appended if `after` is None.
    """
    index = find_cell_index(notebook, after) + 1 if after else len(notebook["cells"])
    return _insert_cell(
        notebook, index, {"cell_type": "markdown", "source": source, "metadata": {}}
    )


def insert_code_cell(source, notebook=None, before="def predict("):
    """Insert a code cell with `source` into `notebook`, and return `notebook`.

    `notebook` defaults to the solution of lab 01. The new cell precedes the cell that starts with
    `before`, or is appended if `before` is None.
    """
    notebook = notebook or load_solution()
    index = find_cell_index(notebook, before) if before else len(notebook["cells"])
    return _insert_cell(notebook, index, create_code_cell(source))


def _insert_cell(notebook, index, cell):
    unique_id = f"extra-{len(notebook['cells'])}"
    notebook["cells"].insert(index, cell | {"id": unique_id})
    return notebook
