"""The exceptions that `read_xy` raises for a file's content."""


class TableError(ValueError):
    """Base class for a table that cannot be read.

    The only argument is the message, which starts in lower case because `read_xy` prefixes the
    file name.
    """


class UnreadableFileError(TableError):
    """The file does not exist, or is neither text nor a valid workbook."""


class SizeLimitError(TableError):
    """The file exceeds the limit on bytes or cells."""


class SheetSelectionError(TableError):
    """The `sheet` argument does not identify exactly one sheet."""


class QuotingError(TableError):
    """A quotation mark prevents a row from being split into cells."""


class EmptyTableError(TableError):
    """No row has a number in both columns."""


class ColumnSelectionError(TableError):
    """The `x` or `y` argument does not identify exactly one column."""


class IndexColumnError(TableError):
    """The `x` or `y` argument selects a column that may hold only row numbers."""


class RaggedRowError(TableError):
    """A row's cell count differs from the header's."""


class InvalidCellError(TableError):
    """A cell holds neither a number nor a missing value."""


class AmbiguousRowError(TableError):
    """A row may be a heading or a summary. The `rows` argument resolves the ambiguity."""


class SentinelValueError(TableError):
    """A value may represent a missing value. The `missing` argument resolves the ambiguity."""
