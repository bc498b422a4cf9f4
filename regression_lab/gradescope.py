"""Grade one student inside Gradescope's container, and write results.json."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from labcheck import Verdict, build_feedback
from regression_lab import limits
from regression_lab.collect.assignment import infer_assignment
from regression_lab.collect.discovery import find_files
from regression_lab.collect.students import Student
from regression_lab.collect.submissions import read_submissions
from regression_lab.errors import UserInputError
from regression_lab.marking.execution import generate_seed, plan_submissions, run_submissions
from regression_lab.marking.results import SubmissionResult
from regression_lab.marking.selection import select_submissions
from regression_lab.report.messages import describe_file_exclusion
from regression_lab.run.errors import StartupError
from regression_lab.run.fork_server import start_fork_server
from regression_lab.run.options import RunControl, RunOptions
from regression_lab.run.process import verify_worker_startup

ROOT_USER_ID = 0
NOBODY_USER_ID = 65534  # the unprivileged user, which owns no files
PLAIN_TEXT_FORMATS = {"output_format": "text", "test_output_format": "text"}

type JsonObject = dict[str, Any]


@dataclass(frozen=True)
class _IsolationSelection:
    """The most restrictive options that start a worker, and the errors of the rejected options."""

    options: RunOptions
    startup_errors: tuple[StartupError, ...]


def write_results(autograder_directory: Path, lab_name: str, use_sandbox: bool) -> None:
    """Grade the submission as `lab_name`, and write results/results.json.

    submission/ and results/ are subdirectories of `autograder_directory`. If this process is
    killed, the default results.json that run_autograder wrote remains.
    """
    try:
        results = _create_results(autograder_directory / "submission", lab_name, use_sandbox)
    except (UserInputError, StartupError) as error:
        results = _create_failure_results(str(error))
    except Exception as error:  # results.json is the only channel that reaches the student
        results = _create_failure_results(f"the grader failed with {error!r}")
    results_directory = autograder_directory / "results"
    results_directory.mkdir(exist_ok=True)
    results_json = json.dumps(results | PLAIN_TEXT_FORMATS, indent=2)
    (results_directory / "results.json").write_text(results_json, encoding="utf-8")


def _create_results(submission_directory: Path, lab_name: str, use_sandbox: bool) -> JsonObject:
    start_fork_server()
    isolation = _select_isolation(use_sandbox)
    seed = generate_seed()
    submission_results = _grade_directory(submission_directory, lab_name, seed, isolation.options)
    warnings = [] if isolation.options.use_sandbox else [_describe_unsandboxed_run(isolation)]

    counted_result = next((result for result in submission_results if result.is_counted), None)
    if counted_result is None:
        exclusion_messages = map(describe_file_exclusion, submission_results)
        output_lines = [f"Not graded. Submit {lab_name}.ipynb.", *exclusion_messages, *warnings]
        return {"score": 0, "output": "\n".join(output_lines)}
    output_lines = [
        f"Graded {counted_result.submission.file.path.name} with seed {seed}.",
        *warnings,
    ]
    return {
        "score": counted_result.score,
        "output": "\n".join(output_lines),
        "tests": [_create_test_result(verdict) for verdict in counted_result.verdicts.values()],
    }


def _create_failure_results(error_message: str) -> JsonObject:
    message = error_message.removesuffix(".")
    return {"score": 0, "output": f"Not graded: {message}. Tell your instructor."}


def _create_test_result(verdict: Verdict) -> JsonObject:
    return {
        "name": verdict.exercise.name,
        "score": int(verdict.is_right),
        "max_score": 1,
        "output": f"{verdict.outcome}: {build_feedback(verdict).text}",
    }


def _grade_directory(
    directory: Path, lab_name: str, seed: int, options: RunOptions
) -> Sequence[SubmissionResult]:
    """Return the result of each file in `directory`, all of which belong to one student."""
    submissions = read_submissions(find_files([directory]), {}, lab_name)
    student = Student(name="student", id="", submissions=tuple(submissions))
    assignment = infer_assignment([student], lab_name)
    planned_submissions = plan_submissions([student], overrides={})[student]
    runs = run_submissions(planned_submissions, assignment, seed, options, RunControl())
    return select_submissions(runs, assignment)


def _select_isolation(use_sandbox: bool) -> _IsolationSelection:
    """Return the most restrictive options with which a worker starts, given `use_sandbox`.

    Raises the last `StartupError` if no options work. A less restrictive fallback is safe because
    the container holds only one student's work and is discarded after the run.
    """
    startup_errors: list[StartupError] = []
    for options in _list_candidate_options(use_sandbox):
        try:
            verify_worker_startup(options)
        except StartupError as error:
            startup_errors.append(error)
        else:
            return _IsolationSelection(options, tuple(startup_errors))
    raise startup_errors[-1]


def _list_candidate_options(use_sandbox: bool) -> list[RunOptions]:
    """Return the options to try, most restrictive first. Only `use_sandbox` enables the sandbox."""
    unsandboxed_options = RunOptions(
        use_sandbox=False, max_memory_bytes=limits.MAX_GRADESCOPE_MEMORY_BYTES
    )
    if not use_sandbox:
        return [unsandboxed_options]
    sandboxed_options = replace(unsandboxed_options, use_sandbox=True)
    if os.geteuid() == ROOT_USER_ID:
        return [
            sandboxed_options,
            replace(unsandboxed_options, user_id=NOBODY_USER_ID),
            unsandboxed_options,
        ]
    return [sandboxed_options, unsandboxed_options]


def _describe_unsandboxed_run(isolation: _IsolationSelection) -> str:
    fallback_reason = "; ".join(map(str, isolation.startup_errors)) or "--no-sandbox was given"
    if isolation.options.user_id is None:
        return f"The code ran with no sandbox ({fallback_reason})."
    return f"The code ran as an unprivileged user, with no sandbox ({fallback_reason})."
