"""The `regression-lab` command line.

Each subcommand imports its own dependencies. The handout omits the grader's modules, and every
worker process imports this module, so its top-level imports must stay minimal.
"""

import argparse
import signal
import sys
import threading
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from regression_lab.errors import UserInputError

type _Subparsers = argparse._SubParsersAction[argparse.ArgumentParser]
type _Handler = Callable[[argparse.Namespace], None]

_INTERRUPTED_EXIT_CODE = 128 + signal.SIGINT


def main(argv: list[str] | None = None) -> None:
    """Run the subcommand in `argv`. Any exception that `main` does not catch is a bug."""
    arguments = _build_parser().parse_args(argv)
    try:
        arguments.handler(arguments)
    except (UserInputError, OSError) as error:
        sys.exit(f"regression-lab: {error}")
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED_EXIT_CODE)


def _run_start(arguments: argparse.Namespace) -> None:
    from regression_lab.course.launcher import launch_jupyterlab
    from regression_lab.course.starters import copy_missing_starters, list_lab_names

    added_count = len(copy_missing_starters(arguments.directory))
    kept_count = len(list_lab_names()) - added_count
    print(f"{arguments.directory}: added {added_count} notebooks, kept {kept_count}.")
    if arguments.launch:
        launch_jupyterlab(arguments.directory)


def _run_grade(arguments: argparse.Namespace) -> None:
    from regression_lab.run.fork_server import start_fork_server

    # Start the fork server first, so that its imports run in parallel with this function's.
    start_fork_server()

    from regression_lab.grading import GradingOptions, create_plan, execute_plan
    from regression_lab.report.terminal import format_report

    options = GradingOptions(
        paths=tuple(arguments.paths),
        output_directory=arguments.out,
        seed=arguments.seed,
        roster_path=arguments.roster,
        workbook_paths=tuple(arguments.marks),
        lab_name=arguments.lab,
        column_name=arguments.column,
        replaced_students=tuple(arguments.replace),
        resend_grades=arguments.resend,
        job_count=arguments.jobs,
        cell_timeout_seconds=arguments.timeout,
        use_sandbox=arguments.use_sandbox,
    )
    plan = create_plan(options)  # writes nothing, so a signal may end the process at once
    cancel_event = threading.Event()
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, lambda *_: cancel_event.set())
    report = execute_plan(plan, cancel_event)
    print(format_report(report))
    if report.is_interrupted:
        sys.exit(_INTERRUPTED_EXIT_CODE)


def _run_notebooks(arguments: argparse.Namespace) -> None:
    from regression_lab.publishing import regenerate_notebooks

    regenerate_notebooks()


def _run_handout(arguments: argparse.Namespace) -> None:
    from regression_lab.course.handout import build_handout
    from regression_lab.publishing import prepare_bundle

    prepare_bundle(arguments.output_directory)
    build_handout(arguments.output_directory)
    print(f"Built {arguments.output_directory}. Publish that directory as a separate repository.")


def _run_site(arguments: argparse.Namespace) -> None:
    if not find_spec("jupyterlite_pyodide_kernel"):
        raise UserInputError("JupyterLite is not installed. Run `make site`, which installs it.")
    from regression_lab.course.site import build_site
    from regression_lab.publishing import prepare_bundle

    prepare_bundle(arguments.output_directory)
    build_site(arguments.output_directory, arguments.pyodide)
    print(f"Built {arguments.output_directory}. Upload that directory to any HTTPS web host.")


def _run_gradescope(arguments: argparse.Namespace) -> None:
    from regression_lab.course.autograders import build_autograders
    from regression_lab.publishing import prepare_bundle

    prepare_bundle(arguments.output_directory)
    build_autograders(arguments.output_directory, arguments.use_sandbox)
    print(f"Built an autograder zip for each lab in {arguments.output_directory}.")


def _run_autograde(arguments: argparse.Namespace) -> None:
    from regression_lab.gradescope import write_results

    write_results(arguments.root, arguments.lab, arguments.use_sandbox)


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="regression-lab", description="Jupyter labs on simple linear regression."
    )
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    _add_start_command(subparsers)
    if find_spec("regression_lab.grading"):  # the handout omits the grader
        _add_grade_command(subparsers)
        _add_build_commands(subparsers)
        _add_autograde_command(subparsers)
    return parser


def _add_start_command(subparsers: _Subparsers) -> None:
    summary = "copy the starter notebooks to a directory and open JupyterLab; existing work is kept"
    parser = _add_command(subparsers, "start", _run_start, summary)
    parser.add_argument(
        "directory", metavar="DIR", nargs="?", type=Path, default="my-labs", help="default: my-labs"
    )
    parser.add_argument(
        "--no-launch", dest="launch", action="store_false", help="only copy the notebooks"
    )


def _add_grade_command(subparsers: _Subparsers) -> None:
    from regression_lab.limits import CELL_TIMEOUT_SECONDS

    summary = "grade notebooks by re-executing them, and add your marks for the written answers"
    parser = _add_command(subparsers, "grade", _run_grade, summary)
    _add_sandbox_flag(parser)
    parser.add_argument(
        "paths", metavar="PATH", nargs="+", type=Path, help="a notebook, a directory or a zip"
    )
    parser.add_argument(
        "--out", metavar="DIR", required=True, type=Path, help="a new or empty output directory"
    )
    parser.add_argument(
        "--marks",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="a marks.xlsx that you have filled in; may be repeated",
    )
    parser.add_argument(
        "--roster", metavar="FILE", type=Path, help="a gradebook export, or a CSV of names and ids"
    )
    parser.add_argument("--column", metavar="NAME", help="the roster's column for this assignment")
    parser.add_argument(
        "--replace",
        metavar="STUDENT",
        action="append",
        default=[],
        help="replace the grade that a person set in the gradebook for this name or id; repeatable",
    )
    parser.add_argument(
        "--resend",
        action="store_true",
        help="also write the grades of earlier rounds that the export does not show",
    )
    parser.add_argument("--lab", metavar="LAB", help="the lab of this assignment, such as 01")
    parser.add_argument(
        "--jobs",
        metavar="N",
        type=_create_integer_parser(minimum=1),
        help="notebooks to run in parallel (default and maximum: the number of CPU cores)",
    )
    parser.add_argument(
        "--seed",
        metavar="N",
        type=_create_integer_parser(minimum=0),
        help="the random seed of an earlier run, to reproduce it (default: a new seed)",
    )
    parser.add_argument(
        "--timeout",
        metavar="S",
        type=_create_integer_parser(minimum=1),
        default=CELL_TIMEOUT_SECONDS,
        help="the CPU timeout of each cell, in seconds (default: %(default)s)",
    )


def _add_build_commands(subparsers: _Subparsers) -> None:
    summary = "in a checkout: execute the solutions, and generate the starter notebooks"
    _add_command(subparsers, "notebooks", _run_notebooks, summary)

    summary = "in a checkout: build a project for the class, without solutions or the grader"
    parser = _add_command(subparsers, "handout", _run_handout, summary)
    parser.add_argument("output_directory", metavar="DIR", type=Path)

    summary = "in a checkout: build the labs as a static website, without solutions or the grader"
    parser = _add_command(subparsers, "site", _run_site, summary)
    parser.add_argument("output_directory", metavar="DIR", type=Path)
    parser.add_argument(
        "--pyodide", metavar="SOURCE", help="the URL or directory of Pyodide's full distribution"
    )

    summary = "in a checkout: build a Gradescope autograder for each lab"
    parser = _add_command(subparsers, "gradescope", _run_gradescope, summary)
    _add_sandbox_flag(parser)
    parser.add_argument("output_directory", metavar="DIR", type=Path)


def _add_autograde_command(subparsers: _Subparsers) -> None:
    summary = "inside Gradescope: grade ROOT/submission, and write ROOT/results/results.json"
    parser = _add_command(subparsers, "autograde", _run_autograde, summary)
    _add_sandbox_flag(parser)
    parser.add_argument("root", metavar="ROOT", type=Path)
    parser.add_argument("lab", metavar="LAB")


def _add_command(
    subparsers: _Subparsers, command_name: str, handler: _Handler, summary: str
) -> argparse.ArgumentParser:
    """Register `command_name` in `subparsers` with `handler`, and return the command's parser."""
    parser = subparsers.add_parser(command_name, help=summary, description=summary)
    parser.set_defaults(handler=handler)
    return parser


def _add_sandbox_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--no-sandbox",
        dest="use_sandbox",
        action="store_false",
        help="run submitted code without a sandbox, with access to your files and network",
    )


def _create_integer_parser(minimum: int) -> Callable[[str], int]:
    """Return an argparse `type` function that accepts decimal integers of at least `minimum`."""

    def parse_integer(argument_text: str) -> int:
        if not argument_text.isdecimal() or int(argument_text) < minimum:
            raise argparse.ArgumentTypeError(
                f"must be an integer >= {minimum}, not {argument_text!r}"
            )
        return int(argument_text)

    return parse_integer
