"""Header detection and column selection."""

import pytest

from helpers.data.errors import ColumnSelectionError, RaggedRowError
from support.tables import COMMA_TABLE, EXPECTED_COLUMNS


@pytest.mark.parametrize("row_names", [['"1"', '"2"', '"5"'], ["1", "2", "3"], ["a", "b", "c"]])
@pytest.mark.parametrize("columns", [("speed", "dist"), (0, 1)])
@pytest.mark.parametrize("delimiter", [" ", "\t"])
def test_r_row_names_have_no_position(read_table, row_names, columns, delimiter):
    table_text = '"speed" "dist"\n{} 4.5 2\n{} 7 10.25\n{} -8 16\n'.format(*row_names)
    assert read_table(table_text.replace(" ", delimiter), *columns) == EXPECTED_COLUMNS


def test_column_name_may_start_with_hash(read_table):
    assert read_table("# of polls,error\n1,2\n", "# of Polls", "error") == [[1], [2]]


@pytest.mark.parametrize(
    "preamble",
    [
        "Cars, 1920\nspeed,dist\n",
        "Cars, Ezekiel, 1930\nspeed,dist\n",
        "Cars,Ezekiel\n\nspeed,dist\n",
        "Cars, Ezekiel\nspeed,dist\nmph,ft\n",
        "speed,dist\nmph,ft\n",
        "speed, dist\nmph, ft\n",
        "speed,dist\n\nmph,ft\n\n",
        'speed,dist,"make, model"\nmph,ft,\n',
    ],
)
@pytest.mark.parametrize("delimiter", ",;")
def test_inferred_header_is_neither_title_nor_units(read_table, capsys, preamble, delimiter):
    table_text = f"{preamble}4,2\n7,10\n8,17\n".replace(",", delimiter)
    assert read_table(table_text, 0, 1) == [[4, 7, 8], [2, 10, 17]]
    assert "'speed' from 4 to 8, and 'dist' from 2 to 17" in capsys.readouterr().out


@pytest.mark.parametrize(
    "preamble, listed_names",
    [
        ("My cars\nName:,Ana,Li\nname,speed,dist", "'name', 'speed', 'dist'"),
        ("#,speed,dist", "'#', 'speed', 'dist'"),
        ("town,2019,2020", "'town', '2019', '2020'"),
    ],
)
def test_unknown_name_error_lists_columns(read_table, preamble, listed_names):
    message = f"no column 'mph'. The columns are: {listed_names}"
    with pytest.raises(ColumnSelectionError, match=message):
        read_table(COMMA_TABLE.replace("name,speed,dist", preamble), "mph")


def test_out_of_range_position_is_rejected(read_table):
    with pytest.raises(ColumnSelectionError, match="no column 7"):
        read_table(COMMA_TABLE, 1, 7)


def test_duplicate_name_is_rejected(read_table):
    with pytest.raises(ColumnSelectionError, match=r"\[0, 1\] are all named 'speed'"):
        read_table("speed,speed,dist\n1,2,3\n")


def test_exact_name_is_preferred_to_other_letter_case(read_table):
    assert read_table("t,T\n1,2\n", "T", "t") == [[2], [1]]


@pytest.mark.xfail(strict=True, reason="The header's width is inferred from the first data row.")
def test_ragged_first_row_is_rejected_when_columns_are_positions(read_table):
    with pytest.raises(RaggedRowError, match="row 2 has 4 cells"):
        read_table("a,b\n3,1,234,5\n4,7\n5,9\n", 0, 1)
