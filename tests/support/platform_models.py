"""Models of the download, the gradebook export and the importer of each learning platform.

They follow each platform's source code or help pages, and import nothing from the grader.
"""

import csv
import io
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count

from support.files import encode_csv

START_TIME = datetime(2027, 1, 4, 9)


@dataclass(frozen=True)
class Account:
    platform_id: int
    first_name: str
    last_name: str

    @property
    def full_name(self):
        return f"{self.first_name} {self.last_name}"

    @property
    def student_id(self):
        return f"S7{self.platform_id}"

    @property
    def username(self):
        return f"user{self.platform_id}"


class PlatformModel(ABC):
    """One assignment's uploads and grade column, and a second column that a colleague edits."""

    manually_set_values = ("3.33", "4.44")  # no total of the lab equals these, scaled or not
    has_account_ids_in_export = True  # without them, a download does not distinguish namesakes

    def __init__(self, accounts, max_points):
        self.accounts = accounts
        self.max_points = max_points
        self.grade_cells = dict.fromkeys(accounts, "")
        self.other_cells = dict.fromkeys(accounts, "")
        self.modification_times = {}
        self.uploads = {account: {} for account in accounts}  # {path in the download: file}
        self._minutes = count(1)

    def upload_files(self, account, files_by_name, replaces_attempt):
        """Add an attempt. If `replaces_attempt` is true, the download omits the earlier ones."""
        minute = next(self._minutes)
        if replaces_attempt:
            self.uploads[account].clear()
        for file_name, file in files_by_name.items():
            self.uploads[account][self._format_path(account, file_name, minute)] = file

    def set_grade(self, account, cell):
        self.grade_cells[account] = cell
        self.modification_times[account] = _get_time(next(self._minutes))

    def import_gradebook(self, content):
        """Apply the CSV `content`. An empty cell erases the existing value."""
        for account, (grade_cell, other_cell) in self.parse_import(content).items():
            if grade_cell is not None and self._accepts_grade(grade_cell):
                self.set_grade(account, grade_cell and f"{float(grade_cell):.2f}")
            if other_cell is not None:
                self.other_cells[account] = other_cell

    def parse_import(self, content):
        """Return {account: (grade cell, other cell)}, with None for a column that is absent."""
        reader = csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""))
        grade_heading, other_heading = self._parse_header(reader.fieldnames)
        cells_by_account = {}
        for row in reader:
            if account := self._match_row(row):
                assert account not in cells_by_account, f"{account} has two rows"
                cells_by_account[account] = tuple(
                    row[heading] if heading else None for heading in (grade_heading, other_heading)
                )
        return cells_by_account

    def _accepts_grade(self, cell):
        return True

    def _find_account(self, predicate):
        (account,) = filter(predicate, self.accounts)
        return account

    @abstractmethod
    def export_gradebook(self):
        """Return the content of the file that the instructor downloads."""

    @abstractmethod
    def _format_path(self, account, file_name, minute):
        """Return the path in the download of a file that was uploaded at `minute`."""

    @abstractmethod
    def _parse_header(self, header):
        """Validate `header`, and return the headings of the grade column and the other column."""

    @abstractmethod
    def _match_row(self, row):
        """Return the account that `row` updates, or None for a metadata row."""


class CanvasModel(PlatformModel):
    manually_set_values = ("3.33", "EX")

    def export_gradebook(self):
        identity_headings = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
        rows = [
            [*identity_headings, "Essay (500)", "Lab 1 (501)", "Current Score"],
            [
                "    Points Possible",
                "",
                "",
                "",
                "",
                "50.00",
                f"{self.max_points:.2f}",
                "(read only)",
            ],
        ]
        for account in self.accounts:
            name = f"{account.last_name}, {account.first_name}"
            identity = [name, account.platform_id, account.student_id, account.username, "A"]
            rows.append([*identity, self.other_cells[account], self.grade_cells[account], ""])
        return encode_csv(rows)

    def _format_path(self, account, file_name, minute):
        name = f"{account.last_name}{account.first_name}".lower()
        return f"{name}_{account.platform_id}_{9000 + minute}_{file_name}"

    def _parse_header(self, header):
        required_headings = [heading for heading in header if not heading.startswith("SIS ")]
        assert required_headings[:3] == ["Student", "ID", "Section"]
        return _find_heading(header, r".* \(501\)"), _find_heading(header, r".* \(500\)")

    def _match_row(self, row):
        if row["Student"].strip() == "Points Possible":
            return None
        return self._find_account(lambda account: row["ID"] == str(account.platform_id))


class MoodleModel(PlatformModel):
    """The upload form allows updates of records that were modified after the export."""

    def export_gradebook(self):
        header = ["Identifier", "Full name", "ID number", "Status", "Grade", "Maximum Grade"]
        header += ["Grade can be changed", "Last modified (grade)", "Feedback comments"]
        rows = [header]
        for account in self.accounts:
            time = self.modification_times.get(account)
            rows.append(
                [
                    f"Participant {account.platform_id}",
                    account.full_name,
                    account.student_id,
                    "Submitted for grading" if self.uploads[account] else "No submission",
                    self.grade_cells[account],
                    f"{self.max_points:.2f}",
                    "Yes",
                    f"{time:%A, %d %B %Y, %I:%M %p}" if time else "-",
                    self.other_cells[account],
                ]
            )
        return encode_csv(rows, encoding="utf-8-sig")

    def _format_path(self, account, file_name, minute):
        return f"{account.full_name}_{account.platform_id}_assignsubmission_file/{file_name}"

    def _parse_header(self, header):
        assert {"Identifier", "Grade", "Last modified (grade)"} <= set(header)
        return "Grade", _find_heading(header, "Feedback comments")

    def _match_row(self, row):
        identifier = row["Identifier"]
        return self._find_account(lambda item: identifier == f"Participant {item.platform_id}")

    def _accepts_grade(self, cell):
        return bool(cell) and float(cell) <= self.max_points


class BlackboardModel(PlatformModel):
    def export_gradebook(self):
        header = ["Last Name", "First Name", "Username", "Student ID", "Availability"]
        header += ["Essay [Total Pts: 50 Score] |409580"]
        header += [f"Lab 1 [Total Pts: {self.max_points} Score] |409581"]
        rows = [header]
        for account in self.accounts:
            identity = [account.last_name, account.first_name, account.username, account.student_id]
            rows.append([*identity, "Yes", self.other_cells[account], self.grade_cells[account]])
        return encode_csv(rows, encoding="utf-8-sig")

    def _format_path(self, account, file_name, minute):
        time = f"{_get_time(minute):%Y-%m-%d-%H-%M-%S}"
        return f"Lab 1_{account.username}_attempt_{time}_{file_name}"

    def _parse_header(self, header):
        assert "Username" in header
        return _find_heading(header, r".*\|409581"), _find_heading(header, r".*\|409580")

    def _match_row(self, row):
        return self._find_account(lambda account: row["Username"] == account.username)


class BrightspaceModel(PlatformModel):
    has_account_ids_in_export = False

    def export_gradebook(self):
        header = ["OrgDefinedId", "Last Name", "First Name"]
        header += ["Essay Points Grade <Numeric MaxPoints:50>"]
        header += [f"Lab 1 Points Grade <Numeric MaxPoints:{self.max_points}>"]
        rows = [[*header, "End-of-Line Indicator"]]
        for account in self.accounts:
            identity = [f"#{account.student_id}", account.last_name, account.first_name]
            rows.append([*identity, self.other_cells[account], self.grade_cells[account], "#"])
        return encode_csv(rows)

    def _format_path(self, account, file_name, minute):
        time = _get_time(minute)
        time_text = f"{time:%b} {time.day}, {time:%Y} {time.hour % 12 or 12}{time:%M %p}"
        return f"{account.platform_id}-88 - {account.full_name} - {time_text}/{file_name}"

    def _parse_header(self, header):
        assert "OrgDefinedId" in header
        assert header[-1] == "End-of-Line Indicator"
        return (
            _find_heading(header, "Lab 1 Points Grade.*"),
            _find_heading(header, "Essay Points Grade.*"),
        )

    def _match_row(self, row):
        assert row["End-of-Line Indicator"] == "#"
        student_id = row["OrgDefinedId"].removeprefix("#")
        return self._find_account(lambda account: student_id == account.student_id)


PLATFORM_MODELS = [CanvasModel, MoodleModel, BlackboardModel, BrightspaceModel]


def _get_time(minute):
    return START_TIME + timedelta(minutes=minute)


def _find_heading(header, pattern):
    return next((heading for heading in header if re.fullmatch(pattern, heading)), None)
