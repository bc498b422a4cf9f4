"""The worker's main loop: apply the sandbox, then handle the grader's requests."""

import faulthandler
import os
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from helpers.checks import Lab
from helpers.checks.course import COURSE
from helpers.checks.labs import get_exercises
from labcheck import (
    Case,
    DefinitionTracker,
    Exercise,
    InProcessRunner,
    copy_arguments,
)
from regression_lab import limits
from regression_lab.run import environment, protocol, sandbox
from regression_lab.run.definitions import extract_definitions
from regression_lab.run.figure_cache.calls import invoke_encoded_call
from regression_lab.run.figure_cache.client import install_figure_proxies
from regression_lab.run.options import RunOptions
from regression_lab.run.outputs import CellOutput, OutputKind
from regression_lab.run.protocol import MessageKind, encode_message
from regression_lab.run.shell import NotebookShell, get_shell, render_png
from regression_lab.run.stubs import disable_functions, restore_functions


def serve_requests(connection: Connection, working_directory: str, options: RunOptions) -> None:
    """Set up this process, and reply to requests on `connection` until the process is killed."""
    shell = get_shell()
    sys.modules["__main__"] = shell.user_module  # multiprocessing installed the grader's module
    try:
        _restrict_process(connection, working_directory, options)
    except Exception as error:  # stderr is already redirected, so the grader reports `error`
        _send_reply(connection, protocol.StartupFailure(type(error).__name__, str(error)))
        return
    _send_reply(connection, None)

    # The first request decides whether this worker runs a notebook or serves the figure cache.
    match connection.recv():
        case protocol.RenderFigure(encoded_call):
            _send_reply(connection, _render_figure(shell, encoded_call))
        case protocol.LoadLab(lab_name, data_files):
            _write_data_files(data_files)
            install_figure_proxies(shell, partial(_query_figure_cache, connection))
            handler = NotebookRequestHandler(shell, lab_name, working_directory)
            _send_reply(connection, None)
            while True:
                _send_reply(connection, handler.handle_request(connection.recv()))


class NotebookRequestHandler:
    """Runs the cells of one notebook in `shell`, and calls the answers that the cells define."""

    def __init__(self, shell: NotebookShell, lab_name: str, working_directory: str) -> None:
        exercises = get_exercises(lab_name)
        tracker = DefinitionTracker.attach(shell.user_ns, [exercise.name for exercise in exercises])
        self._shell = shell
        self._namespace = tracker.namespace
        self._working_directory = working_directory
        self._exercises_by_name = {exercise.name: exercise for exercise in exercises}
        # With CPU time, the repair search finds the same faults on a busy machine.
        self._runner = InProcessRunner(tracker, exercises, COURSE, clock=time.process_time)
        sys.path.append(working_directory)  # the notebook may write and import modules there
        _replace_lab_checks(shell, lab_name)

    def handle_request(self, request: protocol.Request[Any]) -> object:
        """Return the payload of the reply to `request`."""
        # The previous request may have written a module, which a cached listing would omit.
        sys.path_importer_cache.pop(self._working_directory, None)
        match request:
            case protocol.RunCell(source, render_figures, disabled_function_names):
                outputs = self._shell.execute_cell(source, render_figures=render_figures)
                if self._shell.has_stopped_early(source):
                    self._run_definitions(source)
                disable_functions(self._namespace, disabled_function_names)
                return outputs
            case protocol.RunDefinitions(source, disabled_function_names):
                self._run_definitions(source)
                disable_functions(self._namespace, disabled_function_names)
                return None
            case _:
                restore_functions(self._runner.tracker)
                return self._handle_exercise_request(request)

    def _handle_exercise_request(self, request: protocol.Request[Any]) -> object:
        """Return the payload of the reply to a `request` that calls or inspects an answer."""
        match request:
            case protocol.FindReferencedNames(exercise_name, substitute_names):
                return self._find_referenced_names(
                    exercise_name, self._get_exercises(substitute_names)
                )
            case protocol.ExecuteExercise(exercise_name, cases, substitute_names):
                substitutes = self._get_exercises(substitute_names)
                return self._runner.execute(
                    self._exercises_by_name[exercise_name], cases, substitutes
                )
            case protocol.FindFaults(exercise_name, substitute_names, max_mutation_count):
                exercise = self._exercises_by_name[exercise_name]
                substitutes = self._get_exercises(substitute_names)
                return self._runner.find_faults(exercise, substitutes, max_mutation_count)
            case protocol.RenderAnswerPlot(exercise_name, case):
                return self._render_answer_plot(exercise_name, case)
        raise TypeError(f"unexpected request of type {type(request).__name__}")

    def _get_exercises(self, exercise_names: Iterable[str]) -> list[Exercise]:
        return [self._exercises_by_name[name] for name in exercise_names]

    def _run_definitions(self, source: str) -> None:
        for definition in extract_definitions(source):
            self._shell.execute_definition(definition)

    def _find_referenced_names(
        self, exercise_name: str, substitutes: Sequence[Exercise]
    ) -> list[str]:
        """Return the globals that the answer to `exercise_name` references, given `substitutes`."""
        # The notebook's tracker must not record `substitutes` as the student's definitions.
        temporary_runner = replace(self._runner, tracker=DefinitionTracker(self._namespace))
        with self._runner.prepare_namespace(substitutes):
            return temporary_runner.find_required_names([exercise_name])

    def _render_answer_plot(self, exercise_name: str, case: Case) -> tuple[CellOutput, ...]:
        """Return the plot of the answer to `exercise_name` for `case`, or () if it has no data."""
        with self._runner.prepare_namespace():
            ax = COURSE.create_axes()
            # The verdict reports the answer's exception, and the image shows the partial plot.
            with suppress(Exception, SystemExit):
                self._namespace[exercise_name](ax, *copy_arguments(case))
        if not ax.has_data() or not isinstance(ax.figure, Figure) or not ax.figure.axes:
            return ()
        return (CellOutput(OutputKind.PNG, render_png(ax.figure)),)


def _restrict_process(connection: Connection, working_directory: str, options: RunOptions) -> None:
    environment.isolate_process(connection.fileno(), working_directory, options.user_id)
    faulthandler.enable(os.open(environment.STACK_TRACE_FILE_NAME, os.O_WRONLY), all_threads=False)
    sandbox.set_resource_limits(limits.NOTEBOOK_HARD_TIMEOUT_FACTOR * options.cell_timeout_seconds)
    if options.use_sandbox:
        sandbox.apply_sandbox(working_directory)
    sandbox.verify_library_access()


def _send_reply(connection: Connection, payload: object) -> None:
    connection.send_bytes(encode_message(MessageKind.REPLY, payload))


def _query_figure_cache(connection: Connection, encoded_call: str) -> tuple[CellOutput, ...] | None:
    connection.send_bytes(encode_message(MessageKind.FIGURE_QUERY, encoded_call))
    return connection.recv()


def _render_figure(shell: NotebookShell, encoded_call: str) -> tuple[CellOutput, ...]:
    """Return the outputs of a cell that makes only the call `encoded_call`."""
    shell.user_ns["render_figure"] = partial(invoke_encoded_call, encoded_call)
    return shell.execute_cell("render_figure()")


def _write_data_files(data_files: Mapping[str, bytes]) -> None:
    for relative_path, content in data_files.items():
        path = Path(relative_path)
        with suppress(OSError):  # the cell that reads the file then reports the error
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def _replace_lab_checks(shell: NotebookShell, lab_name: str) -> None:
    """Make `Lab.check` and `Lab.progress` output a placeholder for the grader's own verdicts.

    The placeholders, which only the lab `lab_name` outputs, prevent the feedback page from
    showing a check that disagrees with the score.
    """

    def add_verdict_placeholder(lab: Lab, name: str) -> None:
        exercise = lab.exercise(name)  # raises for an unknown name, as `Lab.check` does
        if lab.name == lab_name:
            shell.output_buffer.add_output(OutputKind.VERDICT, exercise.name)

    def add_progress_placeholder(lab: Lab) -> None:
        if lab.name == lab_name:
            shell.output_buffer.add_output(OutputKind.PROGRESS, "")

    Lab.check = add_verdict_placeholder  # type: ignore[method-assign, assignment]
    Lab.progress = add_progress_placeholder  # type: ignore[method-assign, assignment]
