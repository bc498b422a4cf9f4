"""Read and edit a marks.xlsx as an instructor does."""

import re

import openpyxl

HEADER_ROW_NUMBER = 3
QUESTION_SHEET_TITLE_PATTERN = re.compile(r" Q\d$")


class MarksWorkbook:
    """A marks.xlsx in memory. A row is a {heading: openpyxl cell}."""

    def __init__(self, path):
        self.workbook = openpyxl.load_workbook(path)

    def get_rows(self, title_suffix):
        """Return the rows of the only sheet whose title ends with `title_suffix`."""
        (sheet,) = [sheet for sheet in self.workbook if sheet.title.endswith(title_suffix)]
        header, *rows = sheet.iter_rows(min_row=HEADER_ROW_NUMBER)
        headings = [cell.value for cell in header]
        return [dict(zip(headings, row, strict=True)) for row in rows]

    def find_row(self, title_suffix, key_suffix):
        """Return the only row of sheet `title_suffix` whose first cell ends with `key_suffix`."""
        rows = self.get_rows(title_suffix)
        (row,) = [row for row in rows if _get_first_cell_text(row).endswith(key_suffix)]
        return row

    def set_cells(self, title_suffix, key_suffix, **values):
        """Write `values`, keyed by heading, into the row that `find_row` returns. Return self.

        If `key_suffix` is empty or None, the first empty row is used.
        """
        if key_suffix:
            row = self.find_row(title_suffix, key_suffix)
        else:
            row = self._find_empty_row(title_suffix)
        for heading, value in values.items():
            row[heading].value = value
        return self

    def fill_missing_marks(self, mark=2):
        """Write `mark` into each empty mark cell of every question sheet. Return self."""
        for title in filter(QUESTION_SHEET_TITLE_PATTERN.search, self.workbook.sheetnames):
            for row in self.get_rows(title):
                if row["mark"].value is None:
                    row["mark"].value = mark
        return self

    def save(self, path):
        """Write the workbook to `path`, and return `path`."""
        self.workbook.save(path)
        return path

    def _find_empty_row(self, title_suffix):
        for row in self.get_rows(title_suffix):
            if not any(cell.value for cell in row.values()):
                return row
        raise LookupError(f"the sheet with title_suffix={title_suffix!r} has no empty row")


def _get_first_cell_text(row):
    first_cell = next(iter(row.values()))
    return str(first_cell.value)
