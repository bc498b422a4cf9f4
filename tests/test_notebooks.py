"""The notebooks are up to date, leak no answer, and run alike in the grader and in a kernel."""

import ast
import json
import re
import sys
from collections import Counter

import nbformat
import pytest

from helpers.checks.labs import LAB_NAMES, get_exercises
from regression_lab.course.notebook_files import (
    NOTEBOOK_DIRECTORY,
    SOLUTION_DIRECTORY,
    build_starter,
    read_solution,
    serialise_notebook,
)
from regression_lab.course.starters import (
    ANSWER_PATTERN,
    QUESTION_PATTERN,
    get_starter_path,
    list_lab_names,
)
from regression_lab.run.fork_server import start_fork_server
from regression_lab.run.options import RunOptions
from regression_lab.run.outputs import OutputKind
from regression_lab.run.session import NotebookSession
from support.commands import run_command
from support.kernel import execute_in_kernel
from support.notebooks import LAB_01, get_code_sources, load_solution, load_starter
from support.paths import REPOSITORY_ROOT

parametrize_labs = pytest.mark.parametrize("lab_name", LAB_NAMES)

# Names that a student is likely to give to a function, which the lab's own cells must not rebind.
LIKELY_STUDENT_NAMES = frozenset(
    "slope slopes intercept line fit error errors residual residuals mean predict path miss".split()
)
UNSTABLE_OUTPUT_PATTERN = re.compile(r"0x[0-9a-f]{6}|array\(|np\.\w+\d\d\(|Wall time|Warning")
LIST_RESULT_WRAPPER = """
def convert_to_lists(value):
    if isinstance(value, tuple):
        return list(map(convert_to_lists, value))
    return value.tolist() if hasattr(value, "tolist") else value
def {name}(*args, original_function={name}):
    return convert_to_lists(original_function(*args))"""


def execute_in_grader(lab_name, sources):
    """Return the outputs of each cell in `sources`, executed in a sandboxed worker."""
    start_fork_server()
    with NotebookSession(lab_name, sources, RunOptions(cell_timeout_seconds=30)) as session:
        session.run_cells()
    return session.cell_outputs


def summarise_grader_output(output):
    """Return the kind of a `CellOutput`, and its content if that is comparable with a kernel's."""
    if output.kind in (OutputKind.PNG, OutputKind.VERDICT, OutputKind.PROGRESS):
        return output.kind, None
    return output.kind, output.content


def summarise_kernel_output(output):
    """Return what `summarise_grader_output` should return for the nbformat `output`."""
    if output.output_type == "stream":
        return OutputKind.TEXT, output.text
    text = output.data["text/plain"]
    if text.startswith("✓"):
        return OutputKind.VERDICT, None
    if re.match(r"\d+ of \d+ right", text):
        return OutputKind.PROGRESS, None
    if "image/png" in output.data:
        return OutputKind.PNG, None
    return OutputKind.DISPLAY, text


def count_global_assignments(sources):
    """Return how often `sources` assign each name outside top-level function definitions."""
    counts = Counter()
    for source in sources:
        for statement in ast.parse(source).body:
            if isinstance(statement, ast.FunctionDef):
                continue
            for node in ast.walk(statement):
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                    counts[node.id] += 1
    return counts


def test_each_lab_has_one_solution_and_one_starter():
    for directory in (NOTEBOOK_DIRECTORY, SOLUTION_DIRECTORY):
        assert sorted(path.stem for path in directory.glob("[0-9]*.ipynb")) == list(LAB_NAMES)
    assert list_lab_names() == list(LAB_NAMES)


@parametrize_labs
def test_starter_is_up_to_date(lab_name):
    packaged_text = get_starter_path(lab_name).read_text(encoding="utf-8")
    assert packaged_text == serialise_notebook(build_starter(lab_name)), "Run `make notebooks`."
    published_cells = nbformat.read(NOTEBOOK_DIRECTORY / f"{lab_name}.ipynb", as_version=4).cells
    is_unmodified = published_cells == nbformat.reads(packaged_text, as_version=4).cells
    assert is_unmodified, f"Move your work out of notebooks/{lab_name}.ipynb; run `make notebooks`."


@parametrize_labs
def test_starter_contains_no_answer(lab_name):
    starter_text = "\n".join(cell["source"] for cell in load_starter(lab_name)["cells"])
    sources = [cell["source"] for cell in load_solution(lab_name)["cells"]]
    bodies = re.findall(r"BEGIN SOLUTION\n(.*?) *### END", "\n".join(sources), re.DOTALL)
    answers = [
        source[label.end() :] for source in sources if (label := ANSWER_PATTERN.match(source))
    ]
    questions = [source for source in sources if QUESTION_PATTERN.match(source)]
    assert len(bodies) == len(get_exercises(lab_name))
    assert len(answers) == len(questions) > 0

    last_lines = {body.strip().split("\n")[-1].strip() for body in bodies}
    last_lines.discard("ax.legend()")  # the instructions also name this call
    assert [text for text in [*answers, *last_lines] if text in starter_text] == []


@parametrize_labs
def test_solution_defines_and_checks_each_exercise_in_order(lab_name):
    sources = get_code_sources(load_solution(lab_name))
    exercises = get_exercises(lab_name)
    headers = [source.partition("\n")[0] for source in sources if "BEGIN SOLUTION" in source]
    assert headers == [f"def {exercise.signature}:" for exercise in exercises]
    for exercise in exercises:
        assert f'lab.check("{exercise.name}")' in sources
        assert len(exercise.hints) > 1
    assert sources[-1] == "lab.progress()"


@parametrize_labs
def test_lab_cells_do_not_rebind_x_y_or_likely_student_names(lab_name):
    assignment_counts = count_global_assignments(get_code_sources(load_solution(lab_name)))
    assert assignment_counts.keys() & LIKELY_STUDENT_NAMES == set()
    assert assignment_counts["x"] <= 1
    assert assignment_counts["y"] <= 1


@parametrize_labs
def test_saved_outputs_are_complete_and_deterministic(lab_name):
    cells = [cell for cell in load_solution(lab_name)["cells"] if cell["cell_type"] == "code"]
    assert not re.search(r"nbval|raises-exception", json.dumps(cells), re.IGNORECASE)
    for cell in cells:
        assert cell["execution_count"]  # nbval passes a cell that was never executed
        for output in cell["outputs"]:
            text = "".join(output.get("text") or output["data"]["text/plain"])
            assert not UNSTABLE_OUTPUT_PATTERN.search(text)


@parametrize_labs
def test_starter_runs_without_errors_or_warnings(lab_name, tmp_path):
    cell_outputs = execute_in_kernel(get_code_sources(load_starter(lab_name)), tmp_path)
    assert "stderr" not in {output.get("name") for outputs in cell_outputs for output in outputs}
    progress_text = cell_outputs[-1][0].data["text/plain"]
    assert progress_text.startswith(f"0 of {len(get_exercises(lab_name))} right")


@parametrize_labs
def test_grader_outputs_match_kernel_outputs(lab_name):
    # nbval verifies that the saved outputs are those of a kernel.
    cells = [cell for cell in read_solution(lab_name).cells if cell.cell_type == "code"]
    expected = [list(map(summarise_kernel_output, cell.outputs)) for cell in cells]
    cell_outputs = execute_in_grader(lab_name, [cell.source for cell in cells])
    assert [list(map(summarise_grader_output, outputs)) for outputs in cell_outputs] == expected


@parametrize_labs
def test_later_cells_accept_answers_that_return_lists(lab_name):
    sources = []
    for source in get_code_sources(load_solution(lab_name)):
        if definition := re.match(r"def (\w+)", source):
            source += LIST_RESULT_WRAPPER.format(name=definition[1])
        sources.append(source)
    for outputs in execute_in_grader(lab_name, sources):
        for output in outputs:
            assert output.kind is not OutputKind.ERROR, output.content
            assert "Still to do" not in output.content


def test_nbval_fails_when_a_printed_slope_changes(tmp_path):
    text = (SOLUTION_DIRECTORY / f"{LAB_01}.ipynb").read_text(encoding="utf-8")
    path = tmp_path / "changed.ipynb"
    path.write_text(text.replace("b1 = 1.1696969697", "b1 = 1.1696969698"), encoding="utf-8")
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", path]
    process = run_command(*command, cwd=REPOSITORY_ROOT)
    assert process.returncode == 1
    assert "1 failed" in process.stdout
