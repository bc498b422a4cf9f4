"""Encodings, delimiters, quoting and size limits of text files."""

import zipfile

import pytest

from helpers.data import read_xy
from helpers.data.errors import (
    EmptyTableError,
    InvalidCellError,
    QuotingError,
    SizeLimitError,
    UnreadableFileError,
)
from helpers.data.limits import MAX_FILE_BYTES
from support.tables import COMMA_TABLE, EXPECTED_COLUMNS, SEMICOLON_TABLE


@pytest.mark.parametrize("columns", [("speed", "dist"), (1, 2), (" SPEED", 2)])
@pytest.mark.parametrize(
    "content",
    [
        COMMA_TABLE,
        SEMICOLON_TABLE,
        COMMA_TABLE.replace(",", "\t"),
        SEMICOLON_TABLE.replace(";", "\t"),
        COMMA_TABLE.replace(",", "    ").replace("\n", " \n  "),
        SEMICOLON_TABLE.replace(";", "   "),
        COMMA_TABLE.replace(",", ", "),
        COMMA_TABLE.replace(",", "  ,  "),
        COMMA_TABLE.replace("\n", "\r\n"),
        COMMA_TABLE.replace("\n", "\r"),
        COMMA_TABLE.replace("\n", ",\n\n,,,\n"),
        COMMA_TABLE.replace("speed,dist", " Speed ,DIST "),
        COMMA_TABLE.replace("4.5", '"4,5"').replace("10.25", '"10,25"'),
        COMMA_TABLE.replace("Ana", '"Ana,\nMaria"').replace("Bo", "#2").replace("Cy", "C\0"),
        COMMA_TABLE.replace("-", "−"),
        COMMA_TABLE.replace("Ana", "average").replace("Cy", "average"),
        COMMA_TABLE.encode("utf-8-sig"),
        COMMA_TABLE.replace(",", "\t").encode("utf-16"),
        SEMICOLON_TABLE.replace("Ana", "Éva").encode("cp1252"),
        "Braking, 2024\n\n" + COMMA_TABLE,
        "Braking;;\nRows;3;\n" + SEMICOLON_TABLE,
        "# speed, dist\n" + COMMA_TABLE,
        "sep=;\n" + SEMICOLON_TABLE,
        '# speed, dist\n# from "Cars, 1920\n' + COMMA_TABLE + "# the end, 1, 2\n",
        "# A note\n# " + COMMA_TABLE.replace(",", "  "),
        "% 1 2 3\n% speed dist\n" + COMMA_TABLE.replace(",", " ") + "% 4 readings",
        COMMA_TABLE.replace("dist\n", "dist\n,m/s,10^3 m\n"),
        COMMA_TABLE.replace("dist\n", "dist\nwho,(km/h),-\n"),
        COMMA_TABLE + "\nSource: me\n,measured,by hand\n",
        COMMA_TABLE + "Di,***,3\nEd,2,--\n",
        COMMA_TABLE.replace("name", "#")
        .replace("Ana", "# 1")
        .replace("Bo", "# 2")
        .replace("Cy", "# 3"),
        COMMA_TABLE.replace("Ana", "# 1").replace("Cy", "# 3").replace(",", "   "),
        "name,speed,dist\nAna,4.5%,$2\nBo,7%,$10.25\nCy,-8%,$16.00\n",
        "name;speed;dist\nAna;4,50 €;2 %\nBo;7,00\xa0€;10,25 %\nCy;-8,00 €;16 %\n",
    ],
)
def test_file_variants_return_same_columns(read_table, content, columns):
    assert read_table(content, *columns) == EXPECTED_COLUMNS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_accented_column_names_are_decoded(read_table, encoding):
    assert read_table("durée;Größe\n1;2\n".encode(encoding), "DURÉE", "größe") == [[1], [2]]


@pytest.mark.parametrize(
    "column_name, code_page",
    [
        ("m²", "cp1252"),
        ("£", "cp1252"),
        ("año", "cp1252"),
        ("długość", "cp1250"),
        ("Рост", "cp1251"),
    ],
)
def test_column_name_selects_windows_code_page(read_table, column_name, code_page):
    content = f"t;{column_name}\r\n1;2\r\n".encode(code_page)
    assert read_table(content, "t", column_name) == [[1], [2]]


@pytest.mark.parametrize("columns", [("time (s)", "dist (m)"), (0, 1)])
def test_aligned_column_names_may_contain_spaces(read_table, columns):
    assert read_table("Time (s)  Dist (m)\n1   2\n3   5\n", *columns) == [[1, 3], [2, 5]]


def test_delimiter_is_detected_beside_empty_cells(read_table):
    with pytest.raises(InvalidCellError, match="row 2, column 'b': '1,234,5'"):
        read_table("a\tb\n\t1,234,5\n0.0\t", 0, 1)


@pytest.mark.parametrize("delimiter", [",", "\t", "  "])
def test_long_file_preserves_order_and_row_numbers(read_table, delimiter):
    table_text = "speed,dist\n" + "".join(f"{index},{-index}\n" for index in range(25_000))
    expected_columns = [list(range(25_000)), list(range(0, -25_000, -1))]
    assert read_table(table_text.replace(",", delimiter)) == expected_columns
    with pytest.raises(InvalidCellError, match="row 25002,"):
        read_table(f"{table_text}fast,1".replace(",", delimiter))
    with pytest.raises(InvalidCellError, match="row 12002, column 'dist': 'far'"):
        read_table(table_text.replace("-12000", "far").replace(",", delimiter))


@pytest.mark.parametrize("columns", [("speed", "dist"), (1, 2)])
@pytest.mark.parametrize(
    "content, error_type, message",
    [
        (COMMA_TABLE.replace("Bo", '"').replace("Cy", '"'), QuotingError, "row 3 .* quotation"),
        (COMMA_TABLE.replace("Bo", '"Bo'), QuotingError, "row 3 .* quotation"),
        ("name,speed,dist\n", EmptyTableError, "no row has a number"),
        ("", EmptyTableError, "the file is empty"),
        (b"%PDF" + bytes(range(32)) * 9, UnreadableFileError, "the file is not a text table"),
    ],
)
def test_unreadable_content_error_names_file(read_table, content, error_type, message, columns):
    with pytest.raises(error_type, match=f"^table.csv: {message}"):
        read_table(content, *columns)


def test_missing_file_raises_value_error(tmp_path):
    with pytest.raises(ValueError, match="absent.csv: there is no such file") as error_info:
        read_xy(tmp_path / "absent.csv")
    assert error_info.type is UnreadableFileError


def test_file_one_byte_over_size_limit_is_rejected(tmp_path):
    text_path, workbook_path = tmp_path / "large.csv", tmp_path / "large.xlsx"
    with text_path.open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with zipfile.ZipFile(workbook_path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.write(text_path, "sheet.xml")
    for path in (text_path, workbook_path):
        with pytest.raises(SizeLimitError, match="100 MB"):
            read_xy(path)
