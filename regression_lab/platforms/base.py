"""The interface that each learning platform implements, and the records that it returns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import PurePosixPath
from typing import ClassVar

type Row = Sequence[str]

# Maps each path of a download to a function that reads it, or to None for a directory or a zip.
type DownloadEntries = Mapping[PurePosixPath, Callable[[], bytes] | None]

# Maps each normalised id on the roster to the name of its student.
type RosterNames = Mapping[str, str]


class FeedbackFormat(Enum):
    """The type of file that a platform's bulk feedback upload delivers to a student."""

    HTML_PAGE = auto()
    NOTEBOOK = auto()
    UNSUPPORTED = auto()


@dataclass(frozen=True)
class Upload:
    """The metadata that a platform encodes in the name of a downloaded file or directory."""

    platform: Platform
    account_name: str
    account_id: str
    entry_name: str  # the complete name of the file or directory in the download
    # The name of the file that the student uploaded. It is empty for a directory or a text entry.
    original_file_name: str = ""
    attempt_key: str = ""  # sorts the attempts of one account chronologically
    is_late: bool = False
    is_anonymous: bool = False
    is_receipt: bool = False

    @property
    def account_key(self) -> tuple[str, str]:
        """A key that identifies the account across platforms."""
        return self.platform.name, self.account_id


@dataclass(frozen=True)
class GradeColumn:
    """A gradebook column that accepts grades."""

    title: str
    max_points: str = ""  # the maximum grade as text; empty if the export has no maximum
    id: str = ""
    non_numeric_type: str = ""  # the export's name for a grade type other than points


@dataclass(frozen=True)
class SheetLayout:
    """The column indices of a roster or a gradebook export."""

    id_indices: tuple[int, ...]  # the id columns; an import matches rows on `id_indices[0]`
    name_indices: tuple[int, ...]
    grade_columns: Mapping[int, GradeColumn]
    import_indices: tuple[int, ...]  # the columns that an import needs besides the grade, in order
    new_column_template: str = "{}"  # formats a lab name as the heading of a new column
    trailing_column_count: int = 0  # the number of final `import_indices` that follow the grade
    modified_date_index: int | None = None  # the column with the date of each existing grade
    group_indices: tuple[int, ...] = ()  # the columns that may contain each student's group
    is_team_assignment: bool = False  # True if a heading identifies the group column


class Platform(ABC):
    """A stateless adapter for the file formats of one learning platform."""

    name: ClassVar[str]
    export_uses_account_id: ClassVar[bool] = True  # an import matches on `Upload.account_id`
    feedback_format: ClassVar[FeedbackFormat] = FeedbackFormat.HTML_PAGE
    upload_may_have_group_id: ClassVar[bool] = False  # in `Upload.account_id`
    accepts_extra_credit: ClassVar[bool] = False  # an import keeps a grade above the maximum
    has_configurable_precision: ClassVar[bool] = False  # a setting rounds the exported grades
    requires_quoting: ClassVar[bool] = False  # every field of an import must be quoted

    @abstractmethod
    def find_uploads(
        self, entries: DownloadEntries, roster_names: RosterNames
    ) -> dict[PurePosixPath, Upload]:
        """Return an `Upload` for each path in `entries` that this platform named."""

    @abstractmethod
    def detect_layout(self, header: Row, rows: Sequence[Row]) -> SheetLayout | None:
        """Return the layout of `header` and `rows`, or None if they are not from this platform."""

    def parse_id_cell(self, cell: str) -> str:
        """Return the id in `cell`, from the column that an import matches on. It may be empty."""
        return cell

    def parse_grade_cell(self, cell: str) -> str:
        """Return the text of the grade in the stripped `cell`, or "" if it has no grade."""
        return cell if cell.strip("-") else ""

    def get_feedback_path(self, upload: Upload, file_name: str) -> str | None:
        """Return the path in the feedback zip that delivers `file_name` to the owner of `upload`.

        Return None if the platform cannot deliver a file for `upload`.
        """
        return None

    def is_index_file(self, file_name: str) -> bool:
        """Return whether `file_name` is the table of contents that is added to a download."""
        return False


def find_column_indices(header: Row, *headings: str) -> tuple[int, ...]:
    """Return the index in `header` of each of `headings` that is present, ignoring case."""
    header_keys = [cell.strip().casefold() for cell in header]
    heading_keys = [heading.casefold() for heading in headings]
    return tuple(header_keys.index(key) for key in heading_keys if key in header_keys)


def has_columns(header: Row, *headings: str) -> bool:
    """Return whether `header` contains all of `headings`, ignoring case."""
    return len(find_column_indices(header, *headings)) == len(headings)
