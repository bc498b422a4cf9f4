import pytest

from support.cached_grader import CachedGrader
from support.grading import grade_files
from support.marked_class import CLASS_FILES, open_workbook


@pytest.fixture(scope="session")
def unmarked_output(tmp_path_factory):
    """The output of grading `CLASS_FILES` without a workbook."""
    return grade_files(tmp_path_factory.mktemp("unmarked"), CLASS_FILES)


@pytest.fixture
def workbook(unmarked_output):
    return open_workbook(unmarked_output)


@pytest.fixture
def other_workbook(unmarked_output):
    """A second marker's copy of `workbook`."""
    return open_workbook(unmarked_output)


@pytest.fixture
def grader(tmp_path):
    return CachedGrader(tmp_path)
