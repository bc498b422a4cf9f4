"""Property-based tests of `read_xy`."""

import re
from dataclasses import dataclass
from operator import itemgetter

import pytest
from hypothesis import assume, given, reject, settings
from hypothesis import strategies as st

from helpers.data import read_xy
from helpers.data.errors import InvalidCellError, QuotingError, RaggedRowError, TableError

ALIGNING_SPACES = "   "
MISSING_CELLS = ["", "NA"]
GROUPED_NUMBER = "1\xa0234"  # invalid unless a column has two grouped numbers
PERCENTAGE = "5%"  # invalid unless percentages are the majority of a column
INVALID_CELLS = ["n.d.", GROUPED_NUMBER, "1/2/2024", '"', "1,234,5", "#REF!"]
NUMBERS = st.integers(-99_999, 99_999).map(lambda cents: cents / 100) | st.integers(0, 2000)


@dataclass(frozen=True)
class GeneratedTable:
    text: str
    columns: tuple
    expected_points: list  # the (x, y) pairs of the unmodified rows
    modified_row_numbers: set


@st.composite
def generate_tables(
    draw, replacement_cells=(), delimiters=(",", ";", "\t", ALIGNING_SPACES), min_row_count=2
):
    """Return a table in which up to three x or y cells are from `replacement_cells`."""
    # Repeated values can equal a statistic, which would test the summary filter instead.
    unique_by = (itemgetter(0), itemgetter(1)) if replacement_cells else None
    points = draw(
        st.lists(
            st.tuples(NUMBERS, NUMBERS), min_size=min_row_count, max_size=12, unique_by=unique_by
        )
    )
    delimiter = draw(st.sampled_from(delimiters))
    decimal_mark = draw(st.sampled_from("." if delimiter == "," else ".,"))
    label = draw(st.sampled_from([[], ["Ana"], ["7"]]))
    rows = [
        [*label, *(str(value).replace(".", decimal_mark) for value in point)] for point in points
    ]

    modified_indices = set()
    for _ in range(draw(st.integers(1, 3)) if replacement_cells else 0):
        index = draw(st.integers(0, len(rows) - 1))
        rows[index][draw(st.sampled_from([-1, -2]))] = draw(st.sampled_from(replacement_cells))
        modified_indices.add(index)
    assume(sum(row.count(GROUPED_NUMBER) for row in rows) <= 1)

    # Each line is paired with whether it was modified.
    lines = [(delimiter.join(row), index in modified_indices) for index, row in enumerate(rows)]
    lines.insert(0, (delimiter.join(["id"] * len(label) + ["a", "b"]), False))
    ignored_line = draw(st.sampled_from(["", " ", "# a, b; c"]))
    lines.insert(draw(st.integers(0, len(lines))), (ignored_line, False))
    title_lines = draw(st.sampled_from([[], ["Results"], ["Trial 2, week 3", ""]]))
    lines = [(line, False) for line in title_lines] + lines

    # An inferred header takes its width from the first data row: see the xfail in test_header.py.
    first_valid_index = min(set(range(len(rows) + 1)) - modified_indices)
    leading_cells = [cell for row in rows[:first_valid_index] for cell in row]
    starts_with_ragged_row = any(
        delimiter in cell or (not cell and delimiter == ALIGNING_SPACES) for cell in leading_cells
    )
    column_choices = [("a", "b")]
    if not starts_with_ragged_row:
        column_choices.append((len(label), len(label) + 1))
    return GeneratedTable(
        text=draw(st.sampled_from(["\n", "\r\n"])).join(line for line, _ in lines),
        columns=draw(st.sampled_from(column_choices)),
        expected_points=[
            point for index, point in enumerate(points) if index not in modified_indices
        ],
        modified_row_numbers={
            row_number for row_number, (_, is_modified) in enumerate(lines, 1) if is_modified
        },
    )


@pytest.fixture(scope="module")
def read_points(tmp_path_factory):
    """Return a function that reads a GeneratedTable as a list of (x, y) pairs."""
    path = tmp_path_factory.mktemp("generated") / "table.txt"

    def read_generated_table(table):
        path.write_bytes(table.text.encode())
        return list(zip(*read_xy(path, *table.columns, missing=[]), strict=True))

    return read_generated_table


@settings(max_examples=300)
@given(table=generate_tables())
def test_valid_table_returns_all_points(read_points, table):
    assert read_points(table) == table.expected_points


@settings(max_examples=150)
@given(table=generate_tables(MISSING_CELLS, delimiters=(",", ";", "\t"), min_row_count=4))
def test_table_with_missing_cells_returns_complete_rows(read_points, table):
    assert read_points(table) == table.expected_points


# With at least 7 rows, the 3 replaced cells are never the majority of a column.
@settings(max_examples=300)
@given(table=generate_tables([*MISSING_CELLS, *INVALID_CELLS, PERCENTAGE], min_row_count=7))
def test_corrupt_table_returns_valid_rows_or_reports_corrupt_row(read_points, table):
    try:
        actual_points = read_points(table)
    except (InvalidCellError, RaggedRowError, QuotingError) as error:
        row_number = int(re.match(r"table\.txt: row (\d+)", str(error))[1])
        assert row_number in table.modified_row_numbers
    else:
        assert actual_points == table.expected_points


@settings(max_examples=80)
@given(table=generate_tables(MISSING_CELLS + INVALID_CELLS))
def test_short_corrupt_table_never_returns_incorrect_points(read_points, table):
    try:
        actual_points = read_points(table)
    except TableError:
        reject()  # Hypothesis fails the test if it must discard nearly every example.
    assert actual_points == table.expected_points
