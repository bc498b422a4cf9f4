"""Validation of the arguments of `read_xy`."""

import pytest

from support.tables import COMMA_TABLE


@pytest.mark.parametrize(
    "arguments, error_type, message",
    [
        ({"x": 1.5}, TypeError, "^x must be .* position from 0, not 1.5"),
        ({"y": True}, TypeError, "^y must be .* position from 0, not True"),
        ({"missing": [None]}, TypeError, r"^missing must be .* not \[None\]"),
        ({"decimal": ";"}, ValueError, "^decimal must be .* not ';'"),
    ],
)
def test_invalid_argument_error_names_parameter(read_table, arguments, error_type, message):
    with pytest.raises(error_type, match=message):
        read_table(COMMA_TABLE, **arguments)


@pytest.mark.parametrize("rows", [5, (5, 3), (0, 4), "2-5", [2, 3, 4], []])
def test_invalid_rows_error_shows_example(read_table, rows):
    with pytest.raises(ValueError, match=r"as in rows=\(2, 20\)"):
        read_table(COMMA_TABLE, rows=rows)
