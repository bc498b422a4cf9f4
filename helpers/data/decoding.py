"""Decode the bytes of a text file."""

import io
from typing import TextIO

from helpers.data.errors import UnreadableFileError

_UNICODE_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_WINDOWS_CODE_PAGES = ("cp1252", "cp1250", "cp1251")


def decode_text(content: bytes, heading_text: str = "") -> TextIO:
    """Return `content` as a text stream, decoded as Unicode or else as a Windows code page.

    The code page is chosen to encode `heading_text`, the concatenated column names, because chardet
    cannot distinguish code pages from a few words. Raises UnreadableFileError for binary `content`.
    """
    import chardet  # Imported here because chardet loads slowly, and most labs read no file.

    code_page = _select_code_page(heading_text)
    detection = chardet.detect(
        content, include_encodings=[*_UNICODE_ENCODINGS, code_page], no_match_encoding=code_page
    )
    if detection["encoding"] is None:
        raise UnreadableFileError("the file is not a text table. Save it as CSV or .xlsx.")
    return io.TextIOWrapper(io.BytesIO(content), detection["encoding"], errors="replace")


def _select_code_page(text: str) -> str:
    """Return the first code page that encodes `text` with the fewest replaced characters."""
    return min(
        _WINDOWS_CODE_PAGES, key=lambda code_page: text.encode(code_page, "replace").count(b"?")
    )
