"""Measure a JSON document before it is parsed, because parsing can take 25 times its size."""

import codecs
import json
import re
from itertools import accumulate

from regression_lab import limits
from regression_lab.collect.errors import UngradableFileError, UngradableKind, UngradableReason

_CONTAINER_START_PATTERN = re.compile(rb"\s*[\[{]")
_STRING_PATTERN = re.compile(rb'"[^"]*"?')  # requires that escaped quotes have been removed
_DEPTH_CHANGES = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}
_OTHER_BYTES = bytes(byte for byte in range(256) if byte not in _DEPTH_CHANGES)
_DELIMITERS_PER_VALUE = 2  # a string has two quotes, and a container has two brackets


def convert_to_utf8(content: bytes) -> bytes:
    """Return the JSON text `content`, which may be UTF-16 or UTF-32, as UTF-8 without a BOM."""
    encoding = json.detect_encoding(content)
    if encoding.startswith("utf-8"):
        return content.removeprefix(codecs.BOM_UTF8)
    return content.decode(encoding, errors="replace").encode()


def verify_json_size(content: bytes) -> None:
    """Raise `UngradableFileError` if the JSON text `content` is too deep or has too many values."""
    content = convert_to_utf8(content)
    if not _CONTAINER_START_PATTERN.match(content):
        return
    content = content.replace(b"\\\\", b"").replace(b'\\"', b"")
    _verify_count(content.count(b'"') // _DELIMITERS_PER_VALUE, limits.MAX_JSON_VALUES)
    structure = _STRING_PATTERN.sub(b"", content)
    _verify_count(structure.count(b",") + structure.count(b":"), limits.MAX_JSON_VALUES)
    brackets = structure.translate(None, _OTHER_BYTES)
    _verify_count(len(brackets) // _DELIMITERS_PER_VALUE, limits.MAX_JSON_CONTAINERS)
    if max(accumulate(map(_DEPTH_CHANGES.__getitem__, brackets))) > limits.MAX_JSON_DEPTH:
        raise UngradableFileError(UngradableReason(UngradableKind.JSON_TOO_DEEP))


def _verify_count(count: int, max_count: int) -> None:
    if count > max_count:
        raise UngradableFileError(UngradableReason(UngradableKind.TOO_MANY_JSON_VALUES))
