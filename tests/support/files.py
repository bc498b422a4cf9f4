"""Write submission files, and encode zip archives and CSV files."""

import csv
import io
import json
import zipfile
from pathlib import Path


def write_files(directory, files):
    """Write `files`, a {relative path: notebook or bytes}, into `directory`.

    ".ipynb" is appended to a path without a suffix. Returns `directory`.
    """
    for relative_path, content in files.items():
        path = directory / (
            relative_path if Path(relative_path).suffix else f"{relative_path}.ipynb"
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_encode_content(content))
    return directory


def create_zip(files):
    """Return the bytes of a zip archive of `files`, a {member name: notebook or bytes}."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for member_name, content in files.items():
            archive.writestr(member_name, _encode_content(content))
    return buffer.getvalue()


def encode_csv(rows, delimiter=",", encoding="utf-8"):
    """Return the bytes of a CSV file that contains `rows`."""
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(rows)
    return buffer.getvalue().encode(encoding)


def read_csv_rows(path):
    """Return each row of the CSV file at `path` as a {heading: value}."""
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def _encode_content(content):
    return content if isinstance(content, bytes) else json.dumps(content).encode()
