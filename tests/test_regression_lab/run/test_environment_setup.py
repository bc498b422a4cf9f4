"""Set-up for another environment, such as Colab, affects neither its cell nor the later cells."""

import sys

import pytest

from regression_lab.run.options import RunOptions
from regression_lab.run.outputs import CellOutput, OutputKind
from support.notebooks import LAB_01, get_code_sources, load_solution
from support.sessions import autograde_cells, get_contents, run_cells

DRIVE_MOUNT = "from google.colab import drive, files\ndrive.mount('/content/drive')"
LAB_SETUP = f"from helpers.checks import Lab\nlab = Lab({LAB_01!r})"
DATA_SETUP = "import numpy as np\ncount = 2\ncount += 1\nx = np.arange(count)"


@pytest.mark.parametrize(
    ("setup_source", "expected_error_count"),
    [
        ("%cd /content/drive/MyDrive\n!pip install no_such\n%pip install no_such", 0),
        ("import sys\nsys.path.append('/content/drive/MyDrive')\nimport no_such", 0),
        ("uploaded = files.upload()\nfor name in uploaded:\n    print(name)", 0),
        ("import os\nos.chdir('/content/drive/MyDrive')\nos.listdir('labs')", 1),
        ("import os\nos.environ['COLAB_GPU']", 1),
        ("import glob\npath = glob.glob('/content/drive/*.csv')[0]\nopen(path)", 1),
        ("import sys\nassert 'google.colab' in sys.modules", 1),
        ("%tensorflow_version 2.x", 1),
    ],
)
def test_rest_of_the_setup_cell_runs(setup_source, expected_error_count):
    first_cell = "\n".join([DRIVE_MOUNT, setup_source, LAB_SETUP, DATA_SETUP])
    outputs = run_cells(first_cell, "lab.name, len(x), count")
    assert outputs[-1] == CellOutput(OutputKind.DISPLAY, repr((LAB_01, 3, 3)))
    assert len(get_contents(outputs, OutputKind.ERROR)) == expected_error_count


def test_drive_mount_fails_no_later_cell_of_a_lab():
    first_cell, *later_cells = get_code_sources(load_solution())
    setup_source = f"{DRIVE_MOUNT}\nimport os\nos.chdir('/content/drive/MyDrive')"
    result = autograde_cells(f"{setup_source}\n{first_cell}", *later_cells)
    assert len(result.cell_errors) == 1
    assert result.score == len(result.verdicts)


@pytest.mark.parametrize(
    "setup_source",
    [
        "pip install no_such",
        "%%time\nopen('/content/drive/data.csv')",
        f"%%time\n{DRIVE_MOUNT}",
        "%%capture\nopen('/content/drive/data.csv')",
        "import os\nwhile not os.path.exists('/content/drive'):\n    pass",
    ],
)
def test_lab_is_recovered_from_a_cell_that_cannot_continue(setup_source):
    options = RunOptions(cell_timeout_seconds=1)
    result = autograde_cells(f"{setup_source}\n{LAB_SETUP}", "lab.name", options=options)
    assert result.cell_outputs[1] == (CellOutput(OutputKind.DISPLAY, repr(LAB_01)),)


def test_only_an_environment_error_continues_a_cell_without_imports():
    outputs = run_cells("open('absent.csv')\nprint('first')", "1 / 0\nprint('second')")
    assert get_contents(outputs, OutputKind.TEXT) == ["first\n"]


def test_missing_member_of_a_namespace_package_is_a_missing_package():
    outputs = run_cells("import os\nos.mkdir('google')", DRIVE_MOUNT)
    assert set(outputs) == {CellOutput(OutputKind.MISSING_PACKAGE, "google.colab")}


@pytest.mark.skipif(sys.platform != "linux", reason="tests the Linux sandbox")
def test_change_to_an_unreadable_directory_is_reverted(tmp_path):
    result = autograde_cells(
        f"import os\nos.chdir({str(tmp_path)!r})\nos.chdir('data')",
        f"%cd -q {tmp_path}",
        "open('a.csv').read()",
        data_files={"data/a.csv": b"1,2"},
    )
    assert result.cell_errors == []
    assert result.cell_outputs[-1] == (CellOutput(OutputKind.DISPLAY, "'1,2'"),)
