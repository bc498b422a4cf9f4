"""Exceeding a limit of the temporary directory affects only one cell or exercise."""

import sys

import pytest

from labcheck import describe_interruption
from regression_lab.run import disk_quota
from regression_lab.run.disk_quota import (
    ENTRY_INTERRUPTION,
    MAX_DIRECTORY_ENTRIES,
    SIZE_INTERRUPTION,
)
from support.notebooks import get_code_sources, load_solution
from support.sessions import autograde_cells

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="scans /proc")

# The files are sparse, so the tests use almost no disk space.
SETUP_CELL = """
import mmap, os, tempfile, time
def grow_file(file):
    file.truncate(90_000_000)
    return file
def map_deleted_file():
    with grow_file(tempfile.TemporaryFile()) as file:
        return mmap.mmap(file.fileno(), 1, trackfd=False)
"""
LARGE_FILES = "for name in 'abc': grow_file(open(name, 'wb'))"
MEAN_CELL = "def mean(values):\n    return sum(values) / len(values)"


@pytest.mark.parametrize(
    ("source", "interruption"),
    [
        (LARGE_FILES, SIZE_INTERRUPTION),
        (f"{LARGE_FILES}\ntime.sleep(600)", SIZE_INTERRUPTION),
        (f"os.mkdir('d', 0o300); os.chdir('d')\n{LARGE_FILES}", SIZE_INTERRUPTION),
        ("files = [grow_file(tempfile.TemporaryFile()) for _ in 'abc']", SIZE_INTERRUPTION),
        ("mappings = [map_deleted_file() for _ in 'abc']", SIZE_INTERRUPTION),
        (f"for n in range({MAX_DIRECTORY_ENTRIES + 1}): open(str(n), 'w')", ENTRY_INTERRUPTION),
        ("for _ in range(30): os.mkdir('d' * 200); os.chdir('d' * 200)", ENTRY_INTERRUPTION),
    ],
    ids=["finished", "running", "unreadable", "deleted", "mapped", "entries", "nested"],
)
def test_cell_that_exceeds_a_limit_is_the_only_failure(source, interruption):
    result = autograde_cells(SETUP_CELL, source, "grow_file(open('later', 'wb'));", MEAN_CELL)
    assert result.cell_errors == [f"This cell {describe_interruption(interruption)}"]
    assert result.cell_outputs[1][0].content == result.cell_errors[0]
    assert result.verdicts["mean"].is_right


def test_messages_state_the_limits():
    assert "250 MB" in describe_interruption(SIZE_INTERRUPTION)
    assert "2,000 files" in describe_interruption(ENTRY_INTERRUPTION)


def test_answer_that_exceeds_a_limit_is_the_only_failure():
    slope_cell = f"def slope(x, y):\n    {LARGE_FILES}"
    mse_cell = (
        "def mse(y, y_pred):\n    return sum((a - b) ** 2 for a, b in zip(y, y_pred)) / len(y)"
    )
    verdicts = autograde_cells(SETUP_CELL, MEAN_CELL, slope_cell, mse_cell).verdicts
    assert verdicts["slope"].record.interruption == SIZE_INTERRUPTION
    assert verdicts["mean"].is_right
    assert verdicts["mse"].is_right


def test_data_files_and_released_files_do_not_count(monkeypatch):
    monkeypatch.setattr(disk_quota, "MAX_DIRECTORY_ENTRIES", 2)
    result = autograde_cells(
        SETUP_CELL,
        "for _ in range(5): grow_file(tempfile.TemporaryFile()).close()",
        "for name in 'ab': grow_file(open(name, 'wb'))",
        data_files={f"data/{index}.csv": b"1" for index in range(5)},
    )
    assert result.cell_errors == []


def test_directory_of_an_ordinary_notebook_is_never_scanned(monkeypatch):
    scanned_directories = []
    monkeypatch.setattr(
        disk_quota, "_scan_entry_sizes", lambda path: scanned_directories.append(path) or ()
    )
    autograde_cells(*get_code_sources(load_solution()))
    assert scanned_directories == []
