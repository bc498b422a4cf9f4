"""Limits on the size of a table."""

from helpers.data.errors import SizeLimitError

MAX_FILE_BYTES = 100_000_000  # for a workbook, also the total after decompression
MAX_SHEET_CELLS = 20_000_000  # in the rectangle from A1 to a sheet's last row and column
MAX_CELL_BYTES = 32  # a longer cell in the x or y column is truncated, and is never a number


def validate_byte_count(byte_count: int) -> None:
    """Raise SizeLimitError if `byte_count` exceeds MAX_FILE_BYTES."""
    if byte_count > MAX_FILE_BYTES:
        raise SizeLimitError(
            f"the content exceeds the limit of {MAX_FILE_BYTES // 10**6} MB. "
            "Save a smaller part of the table."
        )
