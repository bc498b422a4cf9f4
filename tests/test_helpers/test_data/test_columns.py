"""Conversion of cells to numbers."""

import numpy as np
import pytest

from helpers.data.errors import InvalidCellError, RaggedRowError
from support.tables import COMMA_TABLE, SEMICOLON_TABLE


@pytest.mark.parametrize(
    "cells, expected_values",
    [
        (["$110,000", "$950", "-$1,200"], [110_000, 950, -1200]),
        (["1.234,50 €", "2.000 €", "12,5 €"], [1234.5, 2000, 12.5]),
        (["1,234,567", "1,234", "12"], [1_234_567, 1234, 12]),
        (["1 234", "12 500", "7"], [1234, 12_500, 7]),
        (["$3.459", "$3.509", "$2.999"], [3.459, 3.509, 2.999]),
    ],
)
def test_consistent_symbols_and_separators_are_parsed(read_table, cells, expected_values):
    table_text = "speed,dist\n" + "".join(f'{index},"{cell}"\n' for index, cell in enumerate(cells))
    assert read_table(table_text)[1] == expected_values


def test_vectorised_parser_matches_float(read_table):
    rng = np.random.RandomState(0)
    values = (rng.normal(size=30_000) * 10.0 ** rng.randint(-6, 18, 30_000)).tolist()
    format_strings = ["{!r}", "{:.3f}", "{:.0f}.", " {:+.9f} "]
    cells = [rng.choice(format_strings).format(value) for value in values]
    cells[5000:5003] = "9007199254740993", "0.000000000000000000001", "-.5"
    lines = [f'"a, b",{index},{cell}\n' for index, cell in enumerate(cells)]
    lines[20_000] = f'"a\nb",20000,{cells[20_000]}\n# a, 1, 2\n\nc,NA,1\n'
    expected_columns = [list(range(30_000)), [float(cell) for cell in cells]]
    assert read_table("name,speed,dist\n" + "".join(lines)) == expected_columns


def test_decimal_argument_resolves_ambiguous_separator(read_table):
    assert read_table("speed;dist\n1,234;2\n", decimal=",") == [[1.234], [2]]
    assert read_table("speed;dist\n1.234;2\n", decimal=".") == [[1.234], [2]]


@pytest.mark.parametrize("columns", [("speed", "dist"), (1, 2)])
@pytest.mark.parametrize(
    "content, message",
    [
        (COMMA_TABLE.replace("4.5", "fast"), "row 2, column 'speed': 'fast' is not a number"),
        (COMMA_TABLE.replace("4.5,2", "4 km,2 m"), "row 2, column .*'4 km' is not a number"),
        (COMMA_TABLE.replace("7", "1_000"), "row 3, .* not a number"),
        (COMMA_TABLE.replace("7", "inf"), "row 3, .* not a number"),
        (COMMA_TABLE.replace("7", "1e999"), "row 3, .* too large"),
        (COMMA_TABLE.replace("7", "2024-01-31"), "row 3, .* is a date"),
        (COMMA_TABLE.replace("7", "31 Jan 2024"), "row 3, .* is a date"),
        (COMMA_TABLE.replace("16", '"1,234"'), "row 4, .*'1,234' is ambiguous"),
        (SEMICOLON_TABLE.replace("16", "1.234"), "row 4, .*'1.234' is ambiguous"),
        ("name;speed;dist\nAna;4;3.750\nBo;5;4.100\n", "row 2, .* is ambiguous"),
        (COMMA_TABLE.replace("16", '"1,234.5"'), "row 4, .* thousands separators"),
        (COMMA_TABLE.replace("16", "$16"), "row 4, .* which have no symbol"),
        (COMMA_TABLE.replace("16", "1" * 40), "row 4, .* not a number"),
    ],
)
def test_invalid_cell_error_names_row_and_cause(read_table, content, message, columns):
    with pytest.raises(InvalidCellError, match=f"^table.csv: {message}"):
        read_table(content, *columns)


@pytest.mark.parametrize("columns", [("speed", "dist"), (1, 2)])
@pytest.mark.parametrize(
    "content, message",
    [
        (COMMA_TABLE.replace("16", "1,234"), "row 4 has 4 cells"),
        ("name speed dist n\nAna 1 2 3\nBo    2 3\n", "row 3 has 3 cells"),
    ],
)
def test_ragged_row_error_names_row_and_cell_count(read_table, content, message, columns):
    with pytest.raises(RaggedRowError, match=f"^table.csv: {message}"):
        read_table(content, *columns)
