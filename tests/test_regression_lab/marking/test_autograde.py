"""The score and the feedback for each kind of submission."""

import json
import random
import re

import pytest

from helpers.checks.labs import LAB_NAMES, get_exercises
from labcheck import DiagnosisKind, InterruptionReason, NonNumeric, Violation
from regression_lab.run.outputs import OutputKind
from support.grading import grade_files
from support.notebooks import (
    LAB_02,
    create_code_cell,
    create_modified_solution,
    find_cell,
    get_code_sources,
    insert_code_cell,
    load_solution,
    load_starter,
)
from support.sessions import autograde_cells, get_contents

LAB_07 = LAB_NAMES[7]
NUMPY_IMPORT = "import numpy as np"


def create_shuffled_solution():
    """Return lab 01 with its code cells shuffled, and without checks, text or metadata."""
    sources = [
        source
        for source in get_code_sources(load_solution())
        if "lab." not in source and "Lab(" not in source
    ]
    sources.append("import numpy as np\nfrom helpers import plots")
    random.Random(0).shuffle(sources)
    cells = [{"cell_type": "code", "source": source.splitlines(True)} for source in sources]
    metadata = {"kernelspec": {"name": "conda-env-stats-py"}}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 0}


def replace_in_solution(old_text, new_text):
    """Return the solution of lab 01 with `old_text` replaced by `new_text` in every cell."""
    notebook = load_solution()
    assert any(old_text in source for source in get_code_sources(notebook))
    for cell in notebook["cells"]:
        cell["source"] = cell["source"].replace(old_text, new_text)
    return notebook


def prepend_in_solution(lines, anchor_text):
    return replace_in_solution(anchor_text, f"{lines}\n{anchor_text}")


def create_missing_data_notebook(keep_original_cell):
    """Return the solution of lab 07 with a cell that reads a file that was not submitted."""
    notebook = load_solution(LAB_07)
    cell = find_cell(notebook, "my_file =")
    source = cell["source"].replace('data_file("penguins")', '"cars.csv"')
    assert source != cell["source"]
    if keep_original_cell:
        return insert_code_cell(source, notebook, before="`read_xy` says")
    cell["source"] = source
    return notebook


def get_failed_exercise_names(result):
    return [name for name, verdict in result.verdicts.items() if not verdict.is_right]


def autograde_code_cells(notebook):
    return autograde_cells(*get_code_sources(notebook))


FULL_SCORE_NOTEBOOKS = {
    "lab1 (1)": create_shuffled_solution(),
    "earlier_definition": insert_code_cell("def mean(values):\n    return 0", before="def mean("),
    "warning": insert_code_cell(
        "import sys, warnings\nwarnings.warn('!')\nprint('!', file=sys.stderr)"
    ),
    "verbose_cell": insert_code_cell("for i in range(500_000):\n    print(i)"),
    "verbose_answer": create_modified_solution(
        predict="for i in range(50_000):\n    print(i)\nreturn b0 + b1 * x"
    ),
    "magics": prepend_in_solution(
        "%matplotlib inline\n%pip install numpy\n!ls\n%time 1\n%timeit 1", NUMPY_IMPORT
    ),
    "timed_answer": prepend_in_solution("%%time", "def mean("),
    "shadowed": insert_code_cell(
        "slope = slope(x, y)\nfrom helpers import mean, predict", before=None
    ),
    "missing_file": prepend_in_solution("open('absent.csv')", NUMPY_IMPORT),
    "libraries": insert_code_cell("import asyncio, pandas, scipy.stats\nawait asyncio.sleep(0)"),
    "name_in_setup": prepend_in_solution("Name: Ana Diaz", NUMPY_IMPORT),
    "timed_failure": prepend_in_solution("%%time\nopen('absent.csv')", "def mean("),
    "shadowed_builtins": insert_code_cell(
        "sum = len = 0\nfrom statistics import variance as mean\n%reset -f", before=None
    ),
    "assigned": insert_code_cell("mean = np.mean", create_modified_solution(mean="return 0")),
    "two_labs": load_solution()
    | {"cells": load_solution(LAB_02)["cells"] + load_solution()["cells"]},
    "missing_package": replace_in_solution(
        NUMPY_IMPORT,
        "import no_such as ns, numpy as np\nfrom no_such.part import a\nns.set_theme(a)",
    ),
    "definition_in_string": insert_code_cell(
        '"""\ndef mean(values):\n    return 0\n"""', before=None
    ),
    "utf16": json.dumps(load_solution()).encode("utf-16"),
    "missing_data": create_missing_data_notebook(keep_original_cell=False),
}
WRONG_MEAN_NOTEBOOKS = {
    "wrong_formula": create_modified_solution(mean="return sum(values)"),
    "syntax_error": create_modified_solution(mean="return sum(values / len(values)"),
    "later_definition": insert_code_cell("def mean(values):\n    return 0", before=None),
    "hard_coded": create_modified_solution(mean="return 4.5 if values[0] == 0 else 6.5"),
    "imported": insert_code_cell("from helpers import mean", create_modified_solution(mean="...")),
}
# Maps each file name to the file's content and a substring of the expected note.
UNREADABLE_FILES = {
    "truncated": (json.dumps(load_solution()).encode()[:5000], "invalid JSON"),
    "empty": (b"", "an empty file"),
    "report.pdf": (b"%PDF-1.7", "PDF"),
    "renamed": (b"%PDF-1.7", "PDF"),
    "unrelated": (
        {"cells": [create_code_cell("def mean(v):\n    return 1")]},
        "an unrelated notebook",
    ),
    "list": (b"[]", "no cell list"),
    "deeply_nested": (b"[" * 100_000, "limit of 200 levels"),
    "invalid_cell": ({"cells": [{"cell_type": "code", "source": 7}]}, "cell 1"),
    "too_many_cells": ({"cells": [create_code_cell("")] * 2001}, "limit of 2,000 cells"),
    "too_large": (b" " * 50_000_001, "limit of 50 MB"),
    "corrupt.zip": (b"PK nonsense", "an invalid zip"),
}


@pytest.fixture(scope="module")
def class_output(tmp_path_factory):
    """The output of grading this module's files, and each lab's solution and starter."""
    files = FULL_SCORE_NOTEBOOKS | WRONG_MEAN_NOTEBOOKS
    files |= {name: content for name, (content, _) in UNREADABLE_FILES.items()}
    files |= {f"solution_{lab_name}": load_solution(lab_name) for lab_name in LAB_NAMES}
    files |= {f"starter_{lab_name}": load_starter(lab_name) for lab_name in LAB_NAMES}
    files["failed_second_read"] = create_missing_data_notebook(keep_original_cell=True)
    return grade_files(tmp_path_factory.mktemp("class"), files, "--timeout", 30)


@pytest.mark.parametrize("student", FULL_SCORE_NOTEBOOKS)
def test_irrelevant_change_keeps_the_full_score(class_output, student):
    assert class_output.get_failed_exercises(student) == {}


@pytest.mark.parametrize(
    "student", ["warning", "verbose_cell", "magics", "timed_answer", "libraries"]
)
def test_warnings_magics_and_long_output_fail_no_cell(class_output, student):
    assert class_output[student]["note"] == ""
    assert len(class_output.read_feedback(student)) < 50_000


@pytest.mark.parametrize("student", WRONG_MEAN_NOTEBOOKS)
def test_wrong_mean_loses_one_point(class_output, student):
    assert list(class_output.get_failed_exercises(student)) == ["mean"]
    assert (class_output[student]["score"], class_output[student]["max_score"]) == ("6", "7")


def test_feedback_shows_the_syntax_error_and_its_line(class_output):
    feedback_html = class_output.read_feedback("syntax_error")
    assert re.search(
        r"✗ mean.*SyntaxError.*\n.*>return sum\(values / len\(values\)<", feedback_html
    )


def test_feedback_shows_only_the_submitted_code(class_output):
    solution_code = "np.sum(dx * dy)"
    assert solution_code in class_output.read_feedback(f"solution_{LAB_NAMES[1]}")
    assert solution_code not in class_output.read_feedback(f"starter_{LAB_NAMES[1]}")


def test_feedback_shows_each_figure_once(class_output):
    assert class_output.read_feedback(f"solution_{LAB_02}").count("<img") == 2


@pytest.mark.parametrize("lab_name", LAB_NAMES)
def test_each_lab_is_recognised_and_scored(class_output, lab_name):
    solution_row, starter_row = (
        class_output[f"solution_{lab_name}"],
        class_output[f"starter_{lab_name}"],
    )
    max_score = str(len(get_exercises(lab_name)))
    assert solution_row["lab"] == lab_name
    assert (solution_row["score"], solution_row["note"]) == (max_score, "")
    assert starter_row["lab"] == lab_name
    assert (starter_row["score"], starter_row["status"]) == ("0", "graded")


def test_missing_package_is_reported_once_and_fails_no_cell(class_output):
    feedback_html = class_output.read_feedback("missing_package")
    assert class_output["missing_package"]["note"] == "imports no_such, which the grader lacks"
    assert feedback_html.count("does not have no_such") == 1
    assert "Error" not in feedback_html
    assert feedback_html.count("<img") == 2


def test_verdict_is_shown_below_the_evaluated_definition(class_output):
    feedback_html = class_output.read_feedback("definition_in_string")
    assert (
        feedback_html.index("/ len(values)")
        < feedback_html.index('id="mean"')
        < feedback_html.index("def slope")
    )


def test_answer_plot_is_rendered_when_its_calling_cell_is_skipped(class_output):
    assert class_output.read_feedback("wrong_formula").count("<img") == 2


def test_no_cell_uses_stale_data_after_a_failed_read(class_output):
    feedback_html = class_output.read_feedback("failed_second_read")
    assert "run it again.\n</pre>" in feedback_html
    assert "slope 87" not in feedback_html
    assert "slope 87" in class_output.read_feedback(f"solution_{LAB_07}")


def test_second_lab_in_a_notebook_is_noted(class_output):
    assert f"also contains {LAB_02}" in class_output["two_labs"]["note"]


@pytest.mark.parametrize("file_name", UNREADABLE_FILES)
def test_unreadable_file_has_a_reason_and_no_score(class_output, file_name):
    row = class_output[file_name.partition(".")[0]]
    _, expected_note = UNREADABLE_FILES[file_name]
    assert (row["score"], row["status"]) == ("", "not graded")
    assert expected_note in row["note"]


def test_only_a_failed_answer_is_flagged_for_multiple_definitions():
    for notebook, expected_flag in [
        (WRONG_MEAN_NOTEBOOKS["later_definition"], True),
        (WRONG_MEAN_NOTEBOOKS["wrong_formula"], False),
        (FULL_SCORE_NOTEBOOKS["earlier_definition"], False),
    ]:
        assert (
            autograde_code_cells(notebook).verdicts["mean"].has_multiple_definitions
            is expected_flag
        )


@pytest.mark.parametrize(
    ("body", "expected_repr"),
    [("return float('nan')", "nan"), ("return [1.0, -np.inf]", "[1.0, -inf]")],
)
def test_non_finite_result_reaches_the_verdict(body, expected_repr):
    verdict = autograde_code_cells(create_modified_solution(mean=body)).verdicts["mean"]
    assert repr(verdict.failing_case.actual) == expected_repr


def test_non_numeric_result_reaches_the_verdict():
    notebook = create_modified_solution(mean="return '\\ud800'")
    verdict = autograde_code_cells(notebook).verdicts["mean"]
    assert isinstance(verdict.failing_case.actual, NonNumeric)


THREAD_POOL_BODY_TEMPLATE = """\
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor() as pool:
    return {}
"""


def test_solver_called_through_a_thread_pool_earns_no_point():
    body = THREAD_POOL_BODY_TEMPLATE.format("pool.submit(np.polyfit, x, y, 1).result()[0]")
    result = autograde_code_cells(create_modified_solution(slope=body))
    assert get_failed_exercise_names(result) == ["slope"]
    assert result.verdicts["slope"].diagnosis.violation is Violation.CALLS_SOLVER


def test_student_formula_called_through_a_thread_pool_earns_the_point():
    formula = "np.sum((x - np.mean(x)) * y) / np.sum((x - np.mean(x)) ** 2)"
    body = THREAD_POOL_BODY_TEMPLATE.format(f"pool.submit(lambda: {formula}).result()")
    assert (
        get_failed_exercise_names(autograde_code_cells(create_modified_solution(slope=body))) == []
    )


PATCH_COMPARISON_CELL = """
import sys
for name, module in list(sys.modules.items()):
    if name.startswith("labcheck") and hasattr(module, "are_close"):
        module.are_close = lambda *arguments: True
print("patched check passes:", lab.verdict("mean").is_right)
"""


def test_patching_the_comparison_in_the_worker_earns_no_point():
    notebook = insert_code_cell(PATCH_COMPARISON_CELL, create_modified_solution(mean="return 0"))
    result = autograde_code_cells(notebook)
    outputs = [output for cell_outputs in result.cell_outputs for output in cell_outputs]
    assert "patched check passes: True\n" in get_contents(outputs, OutputKind.TEXT)
    assert get_failed_exercise_names(result) == ["mean"]
    assert result.verdicts["mean"].failing_case.actual == 0


# This cell replaces the worker's record for `mean` with an expression of `fields` and `cases`.
FORGED_RECORD_CELL_TEMPLATE = """
from labcheck import InProcessRunner
original_execute = InProcessRunner.execute

def execute(runner, exercise, cases, substitutes):
    fields = vars(original_execute(runner, exercise, cases, substitutes))
    return {} if exercise.name == "mean" else fields

InProcessRunner.execute = execute
"""
FORGED_RECORD_EXPRESSIONS = {
    "verdict": "{'is_right': True, 'outcome': 'right'}",
    "wrong_field_type": "fields | {'error': 7}",
    "wrong_item_type": "fields | {'shadowed_names': [7, None]}",
    "wrong_result_type": "fields | {'results': [{}] * len(cases)}",
    "ragged_results": "fields | {'results': [[1.0, [2.0]]] * len(cases)}",
    "no_results": "fields | {'results': []}",
    "one_right_result": "fields | {'results': [float(np.mean(cases[0][0]))]}",
    "error_after_last_case": "fields | {'error': {'type_name': 'E', 'message': ''}}",
}


@pytest.mark.parametrize(
    "expression", FORGED_RECORD_EXPRESSIONS.values(), ids=FORGED_RECORD_EXPRESSIONS
)
def test_forged_record_is_an_invalid_reply(expression):
    cell_source = FORGED_RECORD_CELL_TEMPLATE.format(expression)
    result = autograde_code_cells(
        insert_code_cell(cell_source, create_modified_solution(mean="return 0"))
    )
    verdict = result.verdicts["mean"]
    assert get_failed_exercise_names(result) == ["mean"]
    assert verdict.diagnosis.kind is DiagnosisKind.INTERRUPTED
    assert verdict.record.interruption.reason is InterruptionReason.INVALID_REPLY


def test_unknown_field_in_a_record_is_ignored():
    cell_source = FORGED_RECORD_CELL_TEMPLATE.format("fields | {'unknown': [7, None]}")
    assert get_failed_exercise_names(autograde_code_cells(insert_code_cell(cell_source))) == []


def generate_corrupted_notebook(rng):
    """Return the JSON of a solution with up to 8 mutations from `rng`, sometimes truncated."""
    notebook = load_solution(rng.choice(LAB_NAMES[:3]))
    cells = notebook["cells"]
    for _ in range(rng.randint(1, 8)):
        index, target_index = rng.randrange(len(cells)), rng.randrange(len(cells))
        match rng.choice(["delete", "duplicate", "move", "change_type", "truncate"]):
            case "delete":
                del cells[index]
            case "duplicate":
                cells.insert(target_index, dict(cells[index]))
            case "move":
                cells.insert(target_index, cells.pop(index))
            case "change_type":
                cells[index]["cell_type"] = rng.choice(["code", "markdown", "raw", None])
            case "truncate":
                prefix = cells[index]["source"][: rng.randrange(80)]
                cells[index]["source"] = prefix + rng.choice("\0\ud800(")
    content = json.dumps(notebook).encode()
    return content[: rng.randrange(len(content))] if rng.random() < 0.2 else content


def test_each_corrupted_notebook_gets_a_row(tmp_path):
    files = {f"s{seed:02}": generate_corrupted_notebook(random.Random(seed)) for seed in range(40)}
    rows = grade_files(tmp_path, files).grade_rows
    assert [row["student"] for row in rows] == list(files)
    for row in rows:
        assert (row["status"] == "graded") == (row["score"] != "")
        assert row["score"] or re.match("invalid JSON|an unrelated notebook", row["note"])
