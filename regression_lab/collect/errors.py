"""The reasons why a submitted file cannot be graded. messages.py has the text for each."""

from dataclasses import dataclass
from enum import Enum, auto


class UngradableKind(Enum):
    """The category of an `UngradableReason`. A member's comment lists the fields that it sets."""

    # The file cannot be read.
    SYMBOLIC_LINK = auto()
    NOT_REGULAR_FILE = auto()
    UNREADABLE_DIRECTORY = auto()  # error_message
    READ_ERROR = auto()  # error_message
    FILE_TOO_LARGE = auto()
    FILE_CHANGED = auto()

    # The zip cannot be listed.
    INVALID_ZIP = auto()  # error_message
    EMPTY_ZIP = auto()
    ZIP_TOO_LARGE = auto()
    TOO_MANY_ZIP_ENTRIES = auto()
    TOO_MANY_ZIP_NOTEBOOKS = auto()  # notebook_count

    # The file is not a notebook.
    PLATFORM_RECEIPT = auto()  # platform_name
    OTHER_FILE_TYPE = auto()  # file_type
    EMPTY_FILE = auto()
    NOT_JSON = auto()  # sets no field; used for invalid JSON if the file name lacks "ipynb"
    INVALID_JSON = auto()  # error_message
    MISSING_CELL_LIST = auto()
    JSON_TOO_DEEP = auto()
    TOO_MANY_JSON_VALUES = auto()
    TOO_MANY_CELLS = auto()
    SOURCE_TOO_LONG = auto()
    INVALID_CELL = auto()  # cell_number

    # The notebook is not a lab of this course.
    UNRELATED_NOTEBOOK = auto()
    UNKNOWN_LAB = auto()  # lab_name
    DIFFERENT_EXERCISES = auto()  # lab_name, exercise_names

    # The entry represents several files.
    COURSE_FILES = auto()  # file_count
    ENVIRONMENT = auto()  # file_count
    OTHER_FILES = auto()  # file_count


_KINDS_WITHOUT_WORK = frozenset(
    {UngradableKind.PLATFORM_RECEIPT, UngradableKind.COURSE_FILES, UngradableKind.ENVIRONMENT}
)


@dataclass(frozen=True)
class UngradableReason:
    """Why a file cannot be graded. `kind` determines which of the other fields are set."""

    kind: UngradableKind
    error_message: str | None = None  # the message of the operating system or a library
    notebook_count: int | None = None
    file_count: int = 0
    platform_name: str | None = None
    file_type: str | None = None  # the name of the file format, such as "PDF"
    cell_number: int | None = None  # the 1-based position of the invalid cell
    lab_name: str | None = None
    exercise_names: tuple[str, ...] = ()

    @property
    def may_contain_work(self) -> bool:
        """Whether the student may have written the file, unlike a receipt or the course's files."""
        return self.kind not in _KINDS_WITHOUT_WORK


class UngradableFileError(Exception):
    """One submitted file cannot be graded. The other files of the run are unaffected."""

    def __init__(self, reason: UngradableReason) -> None:
        super().__init__(reason)
        self.reason = reason
