"""Distinguish a notebook's template lines from the lines that a student typed.

A template line occurs in the current starter notebook or in an earlier version of it. The lines
that have since been removed are stored as digests.
"""

import hashlib
import json
from collections.abc import Mapping
from functools import cache

from regression_lab.course.starters import STARTER_DIRECTORY, get_starter_path

REMOVED_LINES_PATH = STARTER_DIRECTORY / "removed-lines.json"

_LINE_DIGEST_LENGTH = 12


def is_template_line(lab_name: str, line: str) -> bool:
    """Return whether `line`, stripped, occurs in any version of the starter of `lab_name`."""
    line = line.strip()
    if line in _load_current_lines(lab_name):
        return True
    return _hash_line(line) in _load_removed_digests(lab_name)


def serialise_removed_lines(new_starter_texts: Mapping[str, str]) -> str:
    """Return the new content of `REMOVED_LINES_PATH`.

    `new_starter_texts` maps each lab name to the JSON text that is about to replace its starter.
    """
    digests_by_lab_name = {}
    for lab_name, notebook_text in new_starter_texts.items():
        digests = set(_load_removed_digests(lab_name))
        if get_starter_path(lab_name).exists():
            removed_lines = _load_current_lines(lab_name) - _extract_lines(notebook_text)
            digests.update(map(_hash_line, removed_lines))
        digests_by_lab_name[lab_name] = " ".join(sorted(digests))
    return json.dumps(digests_by_lab_name, indent=1) + "\n"


@cache
def _load_current_lines(lab_name: str) -> frozenset[str]:
    return _extract_lines(get_starter_path(lab_name).read_text(encoding="utf-8"))


@cache
def _load_removed_digests(lab_name: str) -> frozenset[str]:
    digests_by_lab_name = json.loads(REMOVED_LINES_PATH.read_bytes())
    return frozenset(digests_by_lab_name.get(lab_name, "").split())


def _extract_lines(notebook_text: str) -> frozenset[str]:
    """Return the stripped source lines of all cells of the notebook `notebook_text`."""
    sources = ("".join(cell["source"]) for cell in json.loads(notebook_text)["cells"])
    return frozenset(line.strip() for source in sources for line in source.split("\n"))


def _hash_line(line: str) -> str:
    return hashlib.sha256(line.encode(errors="replace")).hexdigest()[:_LINE_DIGEST_LENGTH]
