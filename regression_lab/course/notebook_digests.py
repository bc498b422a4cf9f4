"""Recognise an unchanged notebook of any version of the course, by a digest of its cell sources.

The stored digests cover the starters, the solutions, and the notebooks in tests/released/.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

DIGESTS_PATH = Path(__file__).with_name("notebook-digests.json")

_DIGEST_LENGTH = 16


def is_course_notebook(document: Mapping[str, Any]) -> bool:
    """Return whether the notebook `document` has the cell sources of a notebook of the course."""
    return _hash_sources(document) in _load_digests()


def serialise_digests(new_documents: Iterable[Mapping[str, Any]]) -> str:
    """Return the new content of `DIGESTS_PATH`, which also covers the notebooks `new_documents`."""
    digests = _load_digests().union(map(_hash_sources, new_documents))
    return json.dumps(sorted(digests), indent=1) + "\n"


@cache
def _load_digests() -> frozenset[str]:
    return frozenset(json.loads(DIGESTS_PATH.read_bytes()))


def _hash_sources(document: Mapping[str, Any]) -> str:
    """Return a digest of `document` that running or saving the notebook does not change."""
    digest = hashlib.sha256()
    for cell in document["cells"]:
        if source := "".join(cell["source"]).strip().replace("\r\n", "\n"):
            digest.update(source.encode(errors="replace") + b"\0")
    return digest.hexdigest()[:_DIGEST_LENGTH]
