"""Small gradebook exports, with one row for each given grade cell."""

from regression_lab.collect.roster_parser import read_roster
from support.files import encode_csv

STUDENT_NAMES_BY_ID = {11: "Ana Li", 12: "Ben Ng", 13: "Cy Park", 14: "Dev Rao"}
# The German heading for each heading of a Moodle worksheet.
MOODLE_TRANSLATIONS = {
    "Identifier": "ID",
    "Full name": "Vollständiger Name",
    "Status": "Status",
    "Group": "Gruppe",
    "Grade": "Bewertung",
    "Maximum Grade": "Bestwertung",
    "Grade can be changed": "Bewertung kann geändert werden",
    "Last modified (submission)": "Zuletzt geändert (Abgabe)",
    "Online text": "Texteingabe online",
    "Last modified (grade)": "Zuletzt geändert (Bewertung)",
    "Feedback comments": "Feedback als Kommentar",
}


def parse_roster(directory, content):
    """Write `content` into `directory`, and return it as a `Roster`."""
    path = directory / "export.csv"
    path.write_bytes(content)
    return read_roster(path)


def create_canvas_export(cells=("",), heading="Lab 1 (501)", max_points="13.00"):
    header = ["Student", "ID", "SIS Login ID", "Section", heading, "Current Score"]
    points_row = ["    Points Possible", "", "", "", max_points, "(read only)"]
    rows = [
        [name, student_id, f"u{student_id}", "A", cell, ""]
        for student_id, name, cell in _assign_cells(cells)
    ]
    return encode_csv([header, points_row, *rows])


def create_moodle_worksheet(
    cells=("",), max_points="13.00", *, date="-", groups=(), is_translated=False, is_blind=False
):
    """Return a worksheet. `groups` is empty, or has the group name for each of `cells`."""
    omitted_headings = {"Group": not groups, "Full name": is_blind}
    headings = [heading for heading in MOODLE_TRANSLATIONS if not omitted_headings.get(heading)]
    rows = [[MOODLE_TRANSLATIONS[heading] for heading in headings] if is_translated else headings]
    for index, (student_id, name, cell) in enumerate(_assign_cells(cells)):
        identifier = f"{'Teilnehmer/in' if is_translated else 'Participant '}{student_id}"
        identity = [identifier, name, "Submitted for grading", groups[index] if groups else ""]
        values = [*identity, cell, max_points, "Yes", "1.1.2027, 09:00", "", date, "Good work"]
        values_by_heading = dict(zip(MOODLE_TRANSLATIONS, values, strict=True))
        rows.append([values_by_heading[heading] for heading in headings])
    return encode_csv(rows)


def create_blackboard_export(cells=("",), properties="Total Pts: 13 Score"):
    header = ["First Name", "Last Name", "Username", f"Lab 1 [{properties}] |409581"]
    rows = [
        [*name.split(), f"u{student_id}", cell] for student_id, name, cell in _assign_cells(cells)
    ]
    return encode_csv([header, *rows])


def create_brightspace_export(cells=("",), properties="Numeric MaxPoints:13"):
    heading = f"Lab 1 Points Grade <{properties}>"
    header = ["OrgDefinedId", "First Name", "Last Name", heading, "End-of-Line Indicator"]
    rows = [
        [f"#{student_id}", *name.split(), cell, "#"]
        for student_id, name, cell in _assign_cells(cells)
    ]
    return encode_csv([header, *rows])


def _assign_cells(cells):
    """Return (student id, name, cell) for each of `cells`."""
    students = list(STUDENT_NAMES_BY_ID.items())[: len(cells)]
    return [(*student, cell) for student, cell in zip(students, cells, strict=True)]
