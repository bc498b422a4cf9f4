"""Grade the code of one notebook.

The notebook runs in a worker process. The expected results are computed and compared in this
process, which submitted code cannot modify.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from helpers.checks.labs import get_exercises
from labcheck import (
    DiagnosisKind,
    Outcome,
    Verdict,
    evaluate_exercises,
    find_defined_functions,
    generate_cases,
)
from regression_lab.run.options import RunControl, RunOptions
from regression_lab.run.outputs import CellOutput, OutputKind
from regression_lab.run.session import NotebookSession

# The size limits of `AutogradeResult.missing_packages`, which is written to one cell of grades.csv
MAX_MISSING_PACKAGES = 20
MAX_PACKAGE_NAME_LENGTH = 100

ANSWER_PLOT_CAPTION = CellOutput(OutputKind.TEXT, "Drawn with the grader's test data:")


@dataclass(frozen=True)
class AutogradeResult:
    """The verdicts of one notebook, and the outputs for its feedback page."""

    verdicts: Mapping[str, Verdict]  # maps each exercise name to its verdict, in the lab's order
    cell_outputs: tuple[tuple[CellOutput, ...], ...]  # one entry for each code cell
    definition_cell_indices: Mapping[str, int]  # maps a function name to its code cell's index

    @property
    def score(self) -> int:
        """The number of correct answers."""
        return sum(verdict.is_right for verdict in self.verdicts.values())

    @property
    def cell_errors(self) -> list[str]:
        """The first error of each cell that failed."""
        errors_by_cell = (
            _get_output_contents(outputs, OutputKind.ERROR) for outputs in self.cell_outputs
        )
        return [errors[0] for errors in errors_by_cell if errors]

    @property
    def missing_packages(self) -> list[str]:
        """The packages that the notebook imports and that are not installed, without duplicates."""
        outputs = chain.from_iterable(self.cell_outputs)
        package_names = _get_output_contents(outputs, OutputKind.MISSING_PACKAGE)
        unique_package_names = list(dict.fromkeys(package_names))[:MAX_MISSING_PACKAGES]
        return [name[:MAX_PACKAGE_NAME_LENGTH] for name in unique_package_names]


def autograde_notebook(
    lab_name: str,
    cell_sources: Sequence[str],
    *,
    seed: int,
    options: RunOptions,
    control: RunControl | None = None,
    data_files: Mapping[str, bytes] | None = None,
) -> AutogradeResult:
    """Run the code cells `cell_sources`, and evaluate each exercise on the cases for `seed`.

    `data_files` maps each path in the notebook's working directory to the file's content.
    Raise `NotebookTimeoutError`, `RunCancelledError` or `StartupError` if the run cannot finish.
    """
    with NotebookSession(lab_name, cell_sources, options, control, data_files) as session:
        session.run_cells()
        verdicts = evaluate_exercises(get_exercises(lab_name), session, seed)
        cell_outputs = _add_answer_plots(session, cell_sources, verdicts.values(), seed)
    return AutogradeResult(
        verdicts=_flag_multiple_definitions(verdicts, cell_sources),
        cell_outputs=cell_outputs,
        definition_cell_indices=session.definition_cell_indices,
    )


def _add_answer_plots(
    session: NotebookSession, cell_sources: Sequence[str], verdicts: Iterable[Verdict], seed: int
) -> tuple[tuple[CellOutput, ...], ...]:
    """Return `session.cell_outputs`, plus the plot of each answer that no cell displayed."""
    images_by_cell: dict[int, list[CellOutput]] = {}
    for verdict in filter(_can_render_plot, verdicts):
        exercise = verdict.exercise
        cell_index = session.definition_cell_indices.get(exercise.name)
        is_displayed = _has_displayed_plot(exercise.name, cell_sources, session.cell_outputs)
        if cell_index is None or is_displayed:
            continue
        if image := session.render_answer_plot(exercise, generate_cases(exercise, seed)[-1]):
            images_by_cell.setdefault(cell_index, []).extend([ANSWER_PLOT_CAPTION, image])
    return tuple(
        (*outputs, *images_by_cell.get(index, ()))
        for index, outputs in enumerate(session.cell_outputs)
    )


def _can_render_plot(verdict: Verdict) -> bool:
    """Return whether `verdict` is for an attempted plotting answer that terminates."""
    return (
        verdict.exercise.draws
        and verdict.outcome is not Outcome.NOT_ATTEMPTED
        and verdict.diagnosis.kind is not DiagnosisKind.INTERRUPTED
    )


def _has_displayed_plot(
    function_name: str, cell_sources: Sequence[str], cell_outputs: Sequence[Sequence[CellOutput]]
) -> bool:
    """Return whether a cell that calls `function_name` has an image in `cell_outputs`."""
    return any(
        f"{function_name}(" in source and _get_output_contents(outputs, OutputKind.PNG)
        for source, outputs in zip(cell_sources, cell_outputs, strict=True)
    )


def _flag_multiple_definitions(
    verdicts: Mapping[str, Verdict], cell_sources: Sequence[str]
) -> dict[str, Verdict]:
    """Return `verdicts`, flagging each failed answer that several of `cell_sources` define."""
    definition_counts = Counter(chain.from_iterable(map(find_defined_functions, cell_sources)))
    flagged_verdicts = dict(verdicts)
    for exercise_name, verdict in verdicts.items():
        if not verdict.is_right and definition_counts[exercise_name] > 1:
            flagged_verdicts[exercise_name] = replace(verdict, has_multiple_definitions=True)
    return flagged_verdicts


def _get_output_contents(outputs: Iterable[CellOutput], kind: OutputKind) -> list[str]:
    return [output.content for output in outputs if output.kind is kind]
