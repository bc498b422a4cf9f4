"""The encodings, delimiters and layouts of a roster."""

import pytest

from regression_lab.collect.roster import RosterError
from support.exports import parse_roster
from support.files import encode_csv
from support.notebooks import LAB_01

ROSTER_WITH_TITLE_ROW = "Stats 101\n\nStudent Number;Last name;First name\n7;Li;Zoë\n;;\n8;Ng;Ben\n"


@pytest.mark.parametrize(
    "content",
    [
        "name,id\nZoë Li,007\nBen Ng,8\n".encode(),
        ROSTER_WITH_TITLE_ROW.encode("cp1252"),
        "Zoë Li\t7\r\nBen Ng\t8\r\n".encode("utf-16"),
        'Nombre,Código\n"Li, Zoë",7\n"Ng, Ben",8\n'.encode("utf-8-sig"),
        "Student,ID,Section\nZoë\xa0Li,7.0,A\nBen Ng,8.0,A\n".encode(),
        b"Grade,Identifier,Full name\n,Participant 7,Zoe Li\n,Participant 8,Ben Ng\n0,Total,\n",
        "LastName;FirstName;ID;SIS Login ID;Section\n;;;;\nLi;Zoë;7;z;A\nNg;Ben;8;b;A\n".encode(),
    ],
)
def test_names_and_ids_are_read_from_each_format(tmp_path, content):
    roster = parse_roster(tmp_path, content)
    zoe_entry, ben_entry = roster.entries
    assert roster.find_entries_by_name("Zoë Li") == roster.find_entries_by_id("7") == {zoe_entry}
    assert roster.find_entries_by_name("Ben Ng") == roster.find_entries_by_id("8") == {ben_entry}


def test_ids_that_differ_in_leading_zeros_are_distinct(tmp_path):
    roster = parse_roster(tmp_path, b"name,id\nAna,0045\nBen,45")
    assert [entry.name for entry in roster.find_entries_by_id("0045")] == ["Ana"]
    assert [entry.name for entry in roster.find_entries_by_id("45")] == ["Ben"]


def test_id_of_only_zeros_differs_from_missing_id(tmp_path):
    roster = parse_roster(tmp_path, b"name,id\nAna,000\nBen,10")
    assert [entry.name for entry in roster.find_entries_by_id("0")] == ["Ana"]
    assert not roster.find_entries_by_id("")


def test_translated_moodle_worksheet_is_recognised(tmp_path):
    header_line = (
        "ID,Vollständiger Name,Matrikelnummer,Status,Bewertung,Bestwertung,Änderbar,Abgabe,Zuletzt"
    )
    constant_cells = ["Zur Bewertung", "", "13,00", "Ja", "-", "-"]
    rows = [
        [
            f"Teilnehmer/in{participant_number}",
            f"Ana {participant_number}",
            500 + participant_number,
            *constant_cells,
        ]
        for participant_number in (7, 8)
    ]
    roster = parse_roster(tmp_path, encode_csv([header_line.split(","), *rows]))
    assert roster.header[roster.select_grade_column(LAB_01, None)] == "Bewertung"
    assert [entry.id for entry in roster.find_entries_by_id("508")] == ["8"]


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        (b"name,id\nAna,7\nBen,7", "share the id"),
        (b"name,id\nAna,", "has no id"),
        (b"Ana\nBen", "headings"),
    ],
)
def test_invalid_roster_is_rejected(tmp_path, content, expected_message):
    with pytest.raises(RosterError, match=expected_message):
        parse_roster(tmp_path, content)
