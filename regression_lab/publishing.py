"""Regenerate the files that are derived from the solution notebooks.

Every lab is validated before any file is written, so a build with an invalid lab changes nothing.
"""

import json
from collections.abc import Mapping
from pathlib import Path

from nbformat import NotebookNode

from helpers.checks.labs import LAB_NAMES
from labcheck import build_feedback
from regression_lab.course import (
    fingerprint,
    marking_notes,
    notebook_digests,
    starters,
    template_lines,
)
from regression_lab.course.notebook_files import (
    BUILD_CELL_TIMEOUT_SECONDS,
    NOTEBOOK_DIRECTORY,
    SOLUTION_DIRECTORY,
    build_starter,
    execute_solution,
    is_starter_modified,
    read_solution,
    serialise_notebook,
)
from regression_lab.errors import UserInputError
from regression_lab.marking.autograde import AutogradeResult, autograde_notebook
from regression_lab.run.errors import NotebookTimeoutError, StartupError
from regression_lab.run.fork_server import start_fork_server
from regression_lab.run.options import RunOptions

# The solutions are the instructor's own code, so the sandbox is disabled.
_RUN_OPTIONS = RunOptions(cell_timeout_seconds=BUILD_CELL_TIMEOUT_SECONDS, use_sandbox=False)
_VALIDATION_SEED = 0


def regenerate_notebooks() -> None:
    """Execute the solutions, and regenerate the starters, in the package and in notebooks/."""
    _verify_starters_are_unmodified()
    starter_texts = _build_validated_starters()
    solution_texts = {
        lab_name: serialise_notebook(execute_solution(lab_name)) for lab_name in LAB_NAMES
    }
    _write_package_data(starter_texts)
    for lab_name in LAB_NAMES:
        _write_file_if_changed(SOLUTION_DIRECTORY / f"{lab_name}.ipynb", solution_texts[lab_name])
        _write_file_if_changed(NOTEBOOK_DIRECTORY / f"{lab_name}.ipynb", starter_texts[lab_name])


def prepare_bundle(output_directory: Path) -> None:
    """Verify that `output_directory` is empty or absent, and regenerate the packaged starters."""
    if output_directory.exists() and any(output_directory.iterdir()):
        raise UserInputError(
            f"the output directory {output_directory} is not empty. "
            "Remove it, or name another with OUT=."
        )
    _write_package_data(_build_validated_starters())


def _verify_starters_are_unmodified() -> None:
    """Raise `UserInputError` if a build would overwrite a student's work in notebooks/."""
    starter_paths = [NOTEBOOK_DIRECTORY / f"{lab_name}.ipynb" for lab_name in LAB_NAMES]
    if modified_paths := [path for path in starter_paths if is_starter_modified(path)]:
        formatted_paths = "".join(f"\n  {path}" for path in modified_paths)
        raise UserInputError(
            "no file was written, because these starter notebooks have been edited. "
            f"Move them to a directory such as my-labs/ first:{formatted_paths}"
        )


def _build_validated_starters() -> dict[str, str]:
    """Validate every lab, and return the JSON text of each starter notebook by lab name."""
    _verify_labs_are_complete()
    start_fork_server()
    starter_texts = {}
    for lab_name in LAB_NAMES:
        try:
            starter = build_starter(lab_name)
            _validate_solution(lab_name, read_solution(lab_name))
            _validate_starter(lab_name, starter)
        except (UserInputError, NotebookTimeoutError) as error:
            raise UserInputError(f"{lab_name}.ipynb: {error}") from None
        except StartupError as error:
            raise OSError(f"cannot start a worker process: {error}") from None
        starter_texts[lab_name] = serialise_notebook(starter)
    return starter_texts


def _verify_labs_are_complete() -> None:
    """Raise `UserInputError` unless every lab has a solution notebook and an exercise module."""
    if not SOLUTION_DIRECTORY.is_dir():
        raise UserInputError("this command needs a checkout that contains notebooks/solutions")
    solution_lab_names = {path.stem for path in SOLUTION_DIRECTORY.glob("*.ipynb")}
    if incomplete_lab_names := solution_lab_names ^ set(LAB_NAMES):
        lab_name = min(incomplete_lab_names)
        raise UserInputError(
            f"a lab needs both notebooks/solutions/{lab_name}.ipynb "
            f"and helpers/checks/labs/lab_{lab_name}.py"
        )


def _validate_solution(lab_name: str, solution: NotebookNode) -> None:
    """Raise `UserInputError` unless `solution` earns every point and none of its cells fails."""
    autograde_result = _autograde_code_cells(lab_name, solution)
    for exercise_name, verdict in autograde_result.verdicts.items():
        if not verdict.is_right:
            raise UserInputError(
                f"the solution does not earn the point for `{exercise_name}`. "
                f"{build_feedback(verdict).message}\n"
                f"To remove an exercise, also delete it from helpers/checks/labs/lab_{lab_name}.py."
            )
    if autograde_result.cell_errors:
        raise UserInputError(f"a cell of the solution fails:\n{autograde_result.cell_errors[0]}")


def _validate_starter(lab_name: str, starter: NotebookNode) -> None:
    """Raise `UserInputError` if `starter` earns any point."""
    for exercise_name, verdict in _autograde_code_cells(lab_name, starter).verdicts.items():
        if verdict.is_right:
            raise UserInputError(
                f"the starter notebook earns the point for `{exercise_name}`. "
                "Put the function's body between ### BEGIN SOLUTION and ### END SOLUTION."
            )


def _autograde_code_cells(lab_name: str, notebook: NotebookNode) -> AutogradeResult:
    sources = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    return autograde_notebook(lab_name, sources, seed=_VALIDATION_SEED, options=_RUN_OPTIONS)


def _write_package_data(starter_texts: Mapping[str, str]) -> None:
    """Write `starter_texts` and their JSON metadata, and delete the starters of removed labs."""
    solutions = {lab_name: read_solution(lab_name) for lab_name in starter_texts}
    _write_file_if_changed(fingerprint.ARGUMENTS_PATH, fingerprint.serialise_arguments())
    # `serialise_removed_lines` reads the previous starters, so it must run before the new
    # starters are written.
    _write_file_if_changed(
        template_lines.REMOVED_LINES_PATH, template_lines.serialise_removed_lines(starter_texts)
    )
    _write_file_if_changed(
        marking_notes.MARKING_NOTES_PATH, marking_notes.serialise_marking_notes(solutions)
    )
    notebooks = [*solutions.values(), *map(json.loads, starter_texts.values())]
    _write_file_if_changed(
        notebook_digests.DIGESTS_PATH, notebook_digests.serialise_digests(notebooks)
    )
    for lab_name, starter_text in starter_texts.items():
        _write_file_if_changed(starters.get_starter_path(lab_name), starter_text)
    for lab_name in set(starters.list_lab_names()) - starter_texts.keys():
        starters.get_starter_path(lab_name).unlink()


def _write_file_if_changed(path: Path, text: str) -> None:
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8", newline="\n")
        print(f"wrote {path}")
