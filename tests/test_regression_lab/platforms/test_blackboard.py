"""Splitting a Blackboard file name into the assignment and the username."""

from support.collection import collect_owner_labels, create_roster
from support.files import write_files

ATTEMPT_SUFFIX = "attempt_2027-01-02-10-00-00"
# The assignment name in `AMBIGUOUS_FILES` can be parsed as either "Lab_1" or "Lab_1_s".
AMBIGUOUS_FILES = {
    f"Lab_1_s_ana_li_{ATTEMPT_SUFFIX}_a.ipynb": b"",
    f"Lab_1_s_li_{ATTEMPT_SUFFIX}_a.ipynb": b"",
}


def test_roster_determines_start_of_username(tmp_path):
    roster = create_roster(tmp_path, ("Ana", "s_ana_li"), ("Bo", "li"), ("Cy", "s_li"))
    owner_labels = collect_owner_labels(
        write_files(tmp_path / "class", AMBIGUOUS_FILES), roster=roster
    )
    assert set(owner_labels.values()) == {"Ana (s_ana_li)", "Cy (s_li)"}


def test_receipt_determines_start_of_username(tmp_path):
    receipt_files = {f"Lab_1_s_li_{ATTEMPT_SUFFIX}.txt": b"Name: Cy Li (s_li)\nAssignment: Lab 1"}
    owner_labels = collect_owner_labels(write_files(tmp_path, AMBIGUOUS_FILES | receipt_files))
    assert set(owner_labels.values()) == {"s_ana_li", "s_li"}
