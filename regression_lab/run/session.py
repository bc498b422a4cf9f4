"""Run one notebook so that a crash or an infinite loop affects only its own cell or exercise.

A worker is lost when it exits, is killed or sends an invalid message. A new worker then replays
the notebook without the statement that caused the loss.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Self

from labcheck import (
    Case,
    ExecutionRecord,
    Exercise,
    Fault,
    Interruption,
    InterruptionReason,
    describe_interruption,
    find_defined_functions,
    is_valid_record,
)
from regression_lab import limits
from regression_lab.run.errors import NotebookTimeoutError, RunCancelledError, StartupError
from regression_lab.run.figure_cache.server import create_figure_provider
from regression_lab.run.options import RunControl, RunOptions
from regression_lab.run.outputs import CellOutput, OutputBuffer, OutputKind
from regression_lab.run.process import WorkerLostError, WorkerProcess, start_worker
from regression_lab.run.protocol import (
    ExecuteExercise,
    FindFaults,
    FindReferencedNames,
    LoadLab,
    RenderAnswerPlot,
    Request,
    RunCell,
    RunDefinitions,
)

# A cell is skipped after it has lost two workers: one running the whole cell, and one running only
# the cell's definitions.
MAX_CELL_FAILURES = 2


class NotebookSession:
    """A context manager and `ExerciseRunner` that calls a notebook's answers in a worker.

    Call `run_cells` first. After a worker is lost, the next method call replays the cells in a new
    worker, so each method can raise `StartupError`, `NotebookTimeoutError` or `RunCancelledError`.
    """

    def __init__(
        self,
        lab_name: str,
        cell_sources: Sequence[str],
        options: RunOptions,
        control: RunControl | None = None,
        data_files: Mapping[str, bytes] | None = None,
    ) -> None:
        """`data_files` maps each path in the notebook's working directory to the file's content."""
        self.definition_cell_indices = find_definition_cells(cell_sources)
        self._load_request = LoadLab(lab_name, data_files or {})
        self._cell_sources = cell_sources
        self._options = options
        self._control = control or RunControl()
        self._figure_provider = create_figure_provider(options, self._control.cancellation)

        self._worker: WorkerProcess | None = None  # None until a worker has run every cell
        self._worker_resources = ExitStack()
        self._started_workers: list[WorkerProcess] = []

        self._outputs_by_cell: dict[int, tuple[CellOutput, ...]] = {}
        self._remaining_output_bytes = limits.MAX_NOTEBOOK_OUTPUT_BYTES
        self._failure_counts: Counter[int] = Counter()  # maps a cell index to its lost-worker count
        # The functions that were on the call stack when a worker was lost.
        # A replay replaces these functions with stubs until the exercises are executed.
        self._disabled_function_names: frozenset[str] = frozenset()
        # The functions that an answer was calling when a worker was lost.
        # Another answer that references one of these functions gets a shorter timeout.
        self._failed_dependency_names: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self._stop_worker()

    @property
    def cell_outputs(self) -> tuple[tuple[CellOutput, ...], ...]:
        """The outputs of each code cell. A cell that has not run has no outputs."""
        cell_indices = range(len(self._cell_sources))
        return tuple(self._outputs_by_cell.get(cell_index, ()) for cell_index in cell_indices)

    def run_cells(self) -> None:
        """Run the notebook's cells, and store their outputs in `cell_outputs`."""
        self._ensure_worker()

    def execute(
        self, exercise: Exercise, cases: Sequence[Case], substitutes: Sequence[Exercise]
    ) -> ExecutionRecord:
        """Return the record of calling the answer to `exercise` on `cases`."""
        substitute_names = tuple(substitute.name for substitute in substitutes)
        request = ExecuteExercise(exercise.name, cases, substitute_names)
        try:
            timeout_seconds = self._choose_exercise_timeout(exercise.name, substitute_names)
            record = self._ensure_worker().send_request(request, timeout_seconds)
        except WorkerLostError as error:
            self._failed_dependency_names |= error.active_function_names - {exercise.name}
            self._disabled_function_names |= error.active_function_names
            self._discard_worker()
            referenced_names = tuple(sorted(error.active_function_names))
            return ExecutionRecord(
                interruption=error.interruption, referenced_names=referenced_names
            )
        if not is_valid_record(record, exercise, len(cases)):
            return ExecutionRecord(interruption=Interruption(InterruptionReason.INVALID_REPLY))
        return record

    def find_faults(
        self, exercise: Exercise, substitutes: Sequence[Exercise], max_mutation_count: int
    ) -> tuple[Fault, ...]:
        """Return the faults in the answer to `exercise`, or () if the worker is lost."""
        substitute_names = tuple(substitute.name for substitute in substitutes)
        request = FindFaults(exercise.name, substitute_names, max_mutation_count)
        return self._send_optional_request(request, limits.REPAIR_TIMEOUT_SECONDS)

    def render_answer_plot(self, exercise: Exercise, case: Case) -> CellOutput | None:
        """Return the image that the answer to `exercise` draws for `case`, or None."""
        timeout_seconds = self._scale_timeout(limits.EXERCISE_TIMEOUT_FACTOR)
        request = RenderAnswerPlot(exercise.name, case)
        outputs = self._send_optional_request(request, timeout_seconds)
        return next((output for output in outputs if output.kind is OutputKind.PNG), None)

    def _send_optional_request[Item](
        self, request: Request[tuple[Item, ...]], timeout_seconds: float
    ) -> tuple[Item, ...]:
        """Return the reply to a `request` that cannot affect the score, or () on a failure."""
        try:
            return self._ensure_worker().send_request(request, timeout_seconds)
        except WorkerLostError, NotebookTimeoutError:
            self._discard_worker()
            return ()

    def _choose_exercise_timeout(
        self, exercise_name: str, substitute_names: tuple[str, ...]
    ) -> float:
        """Return the timeout for `exercise_name`; a reference to a failed dependency reduces it."""
        timeout_seconds = self._scale_timeout(limits.EXERCISE_TIMEOUT_FACTOR)
        dependency_names = self._failed_dependency_names - {exercise_name, *substitute_names}
        if dependency_names:
            request = FindReferencedNames(exercise_name, substitute_names)
            if dependency_names & self._ensure_worker().send_request(request, timeout_seconds):
                return self._scale_timeout(limits.DEPENDENT_EXERCISE_TIMEOUT_FACTOR)
        return timeout_seconds

    def _scale_timeout(self, factor: float) -> float:
        return factor * self._options.cell_timeout_seconds

    def _ensure_worker(self) -> WorkerProcess:
        """Return a worker that has run every cell, starting new workers until one succeeds."""
        while self._worker is None:
            self._worker = self._replay_notebook()
        return self._worker

    def _replay_notebook(self) -> WorkerProcess | None:
        """Return a new worker that has run every cell, or None if a cell lost the worker."""
        worker = self._start_worker()
        for cell_index in range(len(self._cell_sources)):
            try:
                self._run_cell(worker, cell_index)
            except WorkerLostError as error:
                self._failure_counts[cell_index] += 1
                self._disabled_function_names |= error.active_function_names
                message = f"This cell {describe_interruption(error.interruption)}"
                self._outputs_by_cell[cell_index] = (CellOutput(OutputKind.ERROR, message),)
                self._discard_worker()
                return None
        return worker

    def _run_cell(self, worker: WorkerProcess, cell_index: int) -> None:
        """Run cell `cell_index`, or only its definitions after a failure or the soft timeout."""
        used_seconds = sum(process.used_seconds for process in self._started_workers)
        hard_timeout_seconds = self._scale_timeout(limits.NOTEBOOK_HARD_TIMEOUT_FACTOR)
        soft_timeout_seconds = self._scale_timeout(limits.NOTEBOOK_SOFT_TIMEOUT_FACTOR)
        if used_seconds > hard_timeout_seconds:
            raise NotebookTimeoutError(hard_timeout_seconds)
        if self._failure_counts[cell_index] >= MAX_CELL_FAILURES:
            return
        if self._failure_counts[cell_index]:
            self._run_definitions(worker, cell_index)
        elif used_seconds > soft_timeout_seconds:
            self._run_definitions(worker, cell_index)
            notice = (
                f"The notebook exceeded its timeout of {soft_timeout_seconds:g} seconds, "
                "so only the definitions in this cell were run."
            )
            self._outputs_by_cell.setdefault(cell_index, (CellOutput(OutputKind.TEXT, notice),))
        else:
            self._run_whole_cell(worker, cell_index)

    def _run_definitions(self, worker: WorkerProcess, cell_index: int) -> None:
        request = RunDefinitions(self._cell_sources[cell_index], self._disabled_function_names)
        worker.send_request(request, self._scale_timeout(limits.EXERCISE_TIMEOUT_FACTOR))

    def _run_whole_cell(self, worker: WorkerProcess, cell_index: int) -> None:
        """Run cell `cell_index` in `worker`, and store the outputs of the cell's first run."""
        is_first_run = cell_index not in self._outputs_by_cell
        request = RunCell(
            self._cell_sources[cell_index],
            render_figures=is_first_run,
            disabled_function_names=self._disabled_function_names,
        )
        outputs = worker.send_request(request, self._options.cell_timeout_seconds)
        if is_first_run:
            buffer = OutputBuffer(max_bytes=self._remaining_output_bytes)
            buffer.add_outputs(outputs)
            self._outputs_by_cell[cell_index] = buffer.outputs
            self._remaining_output_bytes = buffer.remaining_bytes

    def _start_worker(self) -> WorkerProcess:
        """Acquire `RunControl.semaphore`, and return a new worker that has loaded the lab."""
        self._raise_if_cancelled()
        try:
            worker = self._worker_resources.enter_context(
                start_worker(
                    self._options,
                    self._control.cancellation,
                    self._figure_provider,
                    data_file_paths=self._load_request.data_files,
                )
            )
            self._started_workers.append(worker)
            self._worker_resources.enter_context(self._control.semaphore)
            worker.send_request(self._load_request, limits.STARTUP_TIMEOUT_SECONDS)
        except StartupError:
            self._raise_if_cancelled()
            raise
        except WorkerLostError as error:
            self._raise_if_cancelled()
            raise StartupError("the worker process exited while loading the lab") from error
        return worker

    def _discard_worker(self) -> None:
        """Release a lost worker's resources. Raise `RunCancelledError` if the run is cancelled."""
        self._stop_worker()
        self._raise_if_cancelled()

    def _stop_worker(self) -> None:
        self._worker = None
        self._worker_resources.close()

    def _raise_if_cancelled(self) -> None:
        if self._control.cancellation.is_set():
            raise RunCancelledError


def find_definition_cells(cell_sources: Sequence[str]) -> dict[str, int]:
    """Map each function name to the index of its last defining cell in `cell_sources`.

    A top-level definition takes precedence over a nested definition in a later cell.
    """
    cell_indices = {}
    for include_nested in (True, False):
        for cell_index, source in enumerate(cell_sources):
            for function_name in find_defined_functions(source, include_nested=include_nested):
                cell_indices[function_name] = cell_index
    return cell_indices
