import pytest

from helpers.data import read_xy


@pytest.fixture
def read_table(tmp_path):
    """Return a function that saves text or bytes as table.csv and returns x and y as lists."""

    def read_content(content, x="speed", y="dist", **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [column.tolist() for column in read_xy(path, x, y, **options)]

    return read_content
