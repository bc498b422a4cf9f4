"""The `start` command, argument validation, and which exceptions become an error message."""

from unittest.mock import Mock

import pytest

from helpers.checks.labs import LAB_NAMES
from regression_lab import cli
from regression_lab.course import starters
from regression_lab.errors import UserInputError
from support.commands import get_command_output
from support.files import write_files
from support.notebooks import LAB_01
from support.paths import CLI_PATH


def run_failing_start(monkeypatch, error):
    monkeypatch.setattr(starters, "copy_missing_starters", Mock(side_effect=error))
    cli.main(["start", "--no-launch"])


def test_start_adds_missing_labs_and_preserves_existing_files(tmp_path):
    directory = write_files(tmp_path / "my labs", {LAB_01: b"my work"})
    stdout = get_command_output(CLI_PATH, "start", directory, "--no-launch")
    assert f"added {len(LAB_NAMES) - 1} notebooks, kept 1" in stdout
    assert sorted(path.stem for path in directory.iterdir()) == list(LAB_NAMES)
    assert (directory / f"{LAB_01}.ipynb").read_bytes() == b"my work"


@pytest.mark.parametrize(
    "error, expected_code",
    [
        (UserInputError("invalid input"), "regression-lab: invalid input"),
        (OSError("disk full"), "regression-lab: disk full"),
        (KeyboardInterrupt(), 130),
    ],
)
def test_expected_exception_exits_without_a_traceback(monkeypatch, error, expected_code):
    with pytest.raises(SystemExit) as exit_info:
        run_failing_start(monkeypatch, error)
    assert exit_info.value.code == expected_code


def test_unexpected_exception_propagates(monkeypatch):
    with pytest.raises(ValueError, match="a bug"):
        run_failing_start(monkeypatch, ValueError("a bug"))


@pytest.mark.parametrize("flag, value", [("--jobs", "0"), ("--seed", "-1"), ("--timeout", "1.5")])
def test_grade_rejects_an_invalid_integer(capsys, flag, value):
    with pytest.raises(SystemExit):
        cli.main(["grade", "class.zip", "--out", "grades", flag, value])
    assert f"{flag}: must be an integer" in capsys.readouterr().err
