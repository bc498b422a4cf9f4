"""The marking notes of each question: the last paragraph of its answer cell in the solution.

`make notebooks` extracts the notes into marking-notes.json. The file is excluded from every bundle,
and is installed outside site-packages, because submitted code can read site-packages.
"""

import importlib.metadata
import json
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from regression_lab.course.starters import ANSWER_PATTERN

if TYPE_CHECKING:
    from nbformat import NotebookNode

MARKING_NOTES_PATH = Path(__file__).with_name("marking-notes.json")
MARKING_NOTES_PATTERN = re.compile(r"^\*\*Marking notes\.\*\*(.*)", re.MULTILINE | re.DOTALL)


def get_marking_notes(lab_name: str, question_number: int) -> str:
    """Return the notes on question `question_number` of `lab_name`, or "" if there are none."""
    return _load_marking_notes().get(f"{lab_name} {question_number}", "")


def serialise_marking_notes(solutions: Mapping[str, NotebookNode]) -> str:
    """Return the new content of `MARKING_NOTES_PATH`. `solutions` maps lab names to notebooks."""
    notes_by_question = {}
    for lab_name, solution in solutions.items():
        for cell in solution.cells:
            answer_match = ANSWER_PATTERN.match(cell.source)
            notes_match = MARKING_NOTES_PATTERN.search(cell.source)
            if answer_match and notes_match:
                notes_by_question[f"{lab_name} {answer_match[1]}"] = notes_match[1].strip()
    return json.dumps(notes_by_question, indent=1, ensure_ascii=False) + "\n"


@cache
def _load_marking_notes() -> dict[str, str]:
    path = _find_notes_file()
    return json.loads(path.read_bytes()) if path else {}


def _find_notes_file() -> Path | None:
    """Return the path of the notes in the checkout or installed wheel, or None on Gradescope."""
    if MARKING_NOTES_PATH.exists():
        return MARKING_NOTES_PATH
    for installed_file in importlib.metadata.files("regression-lab") or []:
        if installed_file.name == MARKING_NOTES_PATH.name:
            return Path(installed_file.locate())
    return None
