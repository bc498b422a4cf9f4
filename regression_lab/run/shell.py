"""An IPython shell that executes cells as a Jupyter kernel does, and collects their outputs."""

import ast
import base64
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import matplotlib.pyplot as plt
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import needs_local_scope
from matplotlib.figure import Figure
from traitlets.config import Config

from labcheck import describe_exception, format_error
from regression_lab import limits
from regression_lab.run.imports import ImportTracker
from regression_lab.run.outputs import CellOutput, OutputBuffer, OutputKind

INSTALLER_MAGICS = ("pip", "conda", "mamba", "micromamba", "uv")
IGNORED_MAGICS = ("matplotlib", "reset")  # these magics change the backend or delete the answers
# The errors of a file, network, program, module or magic that only another environment has
ENVIRONMENT_ERRORS = (OSError, ImportError, UsageError)
FIGURE_DPI = 80
OVERFLOW_TOLERANCE_INCHES = 0.01


class BufferedDisplayPublisher(DisplayPublisher):
    """Sends each object passed to `display` to the shell's output buffer."""

    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        get_shell().output_buffer.add_mime_bundle(data)

    def clear_output(self, wait: bool = False) -> None:
        pass


class BufferedDisplayHook(DisplayHook):
    """Sends the value of a cell's last expression to the shell's output buffer."""

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        get_shell().output_buffer.add_mime_bundle(format_dict)


@dataclass
class CellState:
    """The error handling of the running cell.

    A statement may prepare another environment, as mounting Google Drive does. The rest of the cell
    therefore runs after one of `ENVIRONMENT_ERRORS`, and after any error in a cell with an import.
    """

    continues_after_error: bool = False
    has_reported_error: bool = False  # later errors are usually consequences, and are not shown
    has_run_all_statements: bool = False
    has_skipped_statement: bool = False  # a statement needed a missing package
    missing_package: str | None = None  # the package that the current statement needs


class NotebookShell(InteractiveShell):
    """The shell of a worker. `get_shell` returns the only instance."""

    def __init__(self, **kwargs: Any) -> None:
        self.output_buffer = OutputBuffer(max_figures=0)
        self._import_tracker = ImportTracker()
        self._cell_state = CellState()
        super().__init__(**kwargs)

    @contextmanager
    def capture_outputs(self, max_figures: int = limits.MAX_CELL_FIGURES) -> Iterator[OutputBuffer]:
        """Send the outputs in this context to a new buffer that holds up to `max_figures`."""
        buffer = self.output_buffer = OutputBuffer(max_figures)
        self._cell_state = CellState()
        try:
            with redirect_stdout(buffer), redirect_stderr(buffer):
                yield buffer
        finally:
            self.output_buffer = OutputBuffer(max_figures=0)

    def execute_cell(self, source: str, *, render_figures: bool = True) -> tuple[CellOutput, ...]:
        """Execute `source` as a cell of the notebook, and return its outputs."""
        with self.capture_outputs(limits.MAX_CELL_FIGURES if render_figures else 0) as buffer:
            self.run_cell(source, store_history=True)
        return buffer.outputs

    def has_stopped_early(self, source: str) -> bool:
        """Return whether an error may have skipped the rest of `source`, the cell that last ran."""
        state = self._cell_state
        if source.lstrip().startswith("%%"):  # the body of a cell magic runs as one statement
            return state.has_reported_error or state.has_skipped_statement
        return state.has_reported_error and not state.has_run_all_statements

    def execute_definition(self, source: str) -> None:
        """Execute `source`, a statement recovered from a failed cell, and discard its outputs.

        `source` is omitted from the history, so `DefinitionTracker` keeps the cell's syntax error.
        """
        with self.capture_outputs(max_figures=0):
            self.run_cell(source, store_history=False)

    def format_figure(self, figure: Figure) -> str | None:
        """Return `figure` as a base64 PNG, or None if it is empty or exceeds the figure limit."""
        if self.output_buffer.remaining_figure_count <= 0 or not figure.axes:
            return None
        return render_png(figure)

    def transform_ast(self, node: ast.Module) -> ast.Module:
        return super().transform_ast(self._import_tracker.visit(node))

    async def run_ast_nodes(self, nodelist: list[ast.stmt], *args: Any, **kwargs: Any) -> bool:
        """Run the statements `nodelist` of one cell, and return whether an error ended the cell."""
        if any(isinstance(node, ast.Import | ast.ImportFrom) for node in nodelist):
            self._cell_state.continues_after_error = True
        has_stopped = bool(await super().run_ast_nodes(nodelist, *args, **kwargs))
        self._cell_state.has_run_all_statements = not has_stopped
        return has_stopped

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        """Run the statement `code_obj`, and return whether an error ends the cell."""
        state = self._cell_state
        with _revert_unreadable_directory():
            has_failed = await super().run_code(code_obj, result, async_=async_)
        package_name, state.missing_package = state.missing_package, None
        if not has_failed or package_name is None:
            return has_failed and not state.continues_after_error
        state.has_skipped_statement = True
        self._import_tracker.record_skipped_statement(code_obj, package_name)
        if result and not state.has_reported_error:
            result.error_in_exec = None
        return False

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """Add the current exception to the outputs, as a missing package or as an error."""
        error = sys.exception()
        if error is None:
            return
        state = self._cell_state
        state.missing_package = self._import_tracker.find_missing_package(error)
        if state.missing_package:
            self.output_buffer.add_output(OutputKind.MISSING_PACKAGE, state.missing_package)
        elif not state.has_reported_error:
            state.has_reported_error = True
            state.continues_after_error |= isinstance(error, ENVIRONMENT_ERRORS)
            raised_error = describe_exception(error, self.user_ns)
            error_text = f"{raised_error.source_line}\n{format_error(raised_error)}"
            self.output_buffer.add_output(OutputKind.ERROR, error_text.strip())

    showsyntaxerror = showindentationerror = showtraceback

    def system(self, cmd: str) -> None:
        print("[shell commands and installations are not run during grading]")

    def enable_gui(self, gui: Any = None) -> None:
        pass


@cache
def get_shell() -> NotebookShell:
    """Return this process's shell, creating it on the first call."""
    shell = NotebookShell.instance(
        config=Config({"HistoryManager": {"enabled": False}}),
        display_pub_class=BufferedDisplayPublisher,
        displayhook_class=BufferedDisplayHook,
    )
    shell.db = {}  # `%cd` and `%store` would use a database in the grader's home directory
    shell.enable_matplotlib("inline")
    # pyplot's display hook redraws each figure. Removing the hook saves 26% of lab 01's CPU time.
    plt.uninstall_repl_displayhook()
    assert shell.display_formatter
    shell.display_formatter.formatters["image/png"].for_type(Figure, shell.format_figure)
    _override_magics(shell)
    return shell


def render_png(figure: Figure) -> str:
    """Return `figure` as a base64 PNG, enlarged if necessary to include all of its artists.

    Jupyter always passes `bbox_inches="tight"`, which draws the figure twice. Passing that
    argument only when an artist overflows saves 13% of the CPU time of grading lab 01.
    """
    figure.set_dpi(FIGURE_DPI)
    png_bytes = _save_png(figure)
    canvas_bounds = figure.bbox_inches.padded(OVERFLOW_TOLERANCE_INCHES)
    artist_corners = figure.get_tightbbox().corners()
    if canvas_bounds.count_contains(artist_corners) < len(artist_corners):
        png_bytes = _save_png(figure, bbox_inches="tight")
    return base64.b64encode(png_bytes).decode()


@contextmanager
def _revert_unreadable_directory() -> Iterator[None]:
    """Undo a change to a current directory that the sandbox denies, as after `%cd /content`."""
    previous_directory = _get_current_directory()
    yield
    if previous_directory and _get_current_directory() != previous_directory:
        try:
            os.scandir().close()
        except OSError:
            with suppress(OSError):
                os.chdir(previous_directory)


def _get_current_directory() -> str | None:
    """Return the current directory, or None if the notebook has deleted that directory."""
    try:
        return os.getcwd()
    except OSError:
        return None


def _save_png(figure: Figure, bbox_inches: str | None = None) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format="png", dpi=FIGURE_DPI, bbox_inches=bbox_inches)
    return stream.getvalue()


def _override_magics(shell: NotebookShell) -> None:
    """Replace the magics of `shell` that would be slow, fail in the sandbox or disrupt grading."""
    original_timeit = shell.find_line_magic("timeit")

    @needs_local_scope
    def time_one_run(line: str, cell: str | None = None, local_ns: Any = None) -> Any:
        return original_timeit(f"-n1 -r1 {line}", cell, local_ns)

    shell.register_magic_function(time_one_run, "line_cell", "timeit")
    for magic_name in INSTALLER_MAGICS:
        shell.register_magic_function(lambda line: shell.system(line), "line", magic_name)
    for magic_name in IGNORED_MAGICS:
        shell.register_magic_function(lambda line: None, "line", magic_name)
