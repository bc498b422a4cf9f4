"""Identifying students from the paths of their files, in each platform's layout and in none."""

import unicodedata
import zipfile

import pytest

from support.collection import collect_owner_labels, create_roster
from support.files import create_zip, write_files
from support.notebooks import LAB_01, LAB_02

LAB_01_FILE_NAME, LAB_02_FILE_NAME = f"{LAB_01}.ipynb", f"{LAB_02}.ipynb"
BLACKBOARD_ATTEMPT_SUFFIX = "attempt_2027-01-02-10-00-00"
IGNORED_PATHS = ["__MACOSX/._a.ipynb", ".DS_Store", "ana/.ipynb_checkpoints/a-checkpoint.ipynb"]

# Each layout maps a path to the expected label of its owner.
PATH_LAYOUTS = [
    {"ana.ipynb": "ana", "ben_2027_01_lab.ipynb": "ben_2027_01_lab"},
    {"lab1_ana.ipynb": "lab1_ana", "lab1_ben.ipynb": "lab1_ben"},
    {"ana/phys_101_1_lab.ipynb": "ana", "ben/Lab1_2027_10_03.ipynb": "ben"},
    {"ana/lab_1_2_final.ipynb": "ana", "ben/work/lab1.ipynb": "ben"},
    {
        f"{directory}/{LAB_01_FILE_NAME}": directory
        for directory in ["lab0_1001", "lab0_1002", "Lab 1", "Lab 1 (2)"]
    },
    {
        f"{directory}/lab1.ipynb": directory
        for directory in ["submission_1", "submission_2", "lab1_7"]
    },
    {f"{stem}.ipynb": stem for stem in ["phys_101_1_di", "phys_101_2_ed"]},
    {f"{stem}.ipynb": stem for stem in ["phys_101_1_di", "phys_101_1_ed", "cy"]},
    {f"{stem}.ipynb": stem for stem in ["ana_2027_10_3_a", "ben_2027_10_4_a"]},
    {f"{stem}.ipynb": stem for stem in [LAB_01, f"{LAB_01} (1)", f"Copy of {LAB_01}"]},
    *(
        {"ana.ipynb": "ana", f"{directory}/ben.ipynb": "ben", f"{directory}/cy.ipynb": "cy"}
        for directory in ["late", "Tuesday", "Section 1A", "Period 1", "Zoë"]
    ),
    {"A/ana.ipynb": "ana [A]", "A/ben.ipynb": "ben", "B/ana.ipynb": "ana [B]", "B/cy.ipynb": "cy"},
    {
        f"A/ana/{LAB_01_FILE_NAME}": "ana [A]",
        f"A/ben/{LAB_01_FILE_NAME}": "ben",
        f"B/ana/{LAB_01_FILE_NAME}": "ana [B]",
        f"B/cy/{LAB_01_FILE_NAME}": "cy",
    },
    {
        f"ana/{LAB_01_FILE_NAME}": "ana",
        f"ana/my-labs/{LAB_02_FILE_NAME}": "ana",
        "ana/a.pdf": "ana",
        f"ben/{LAB_01_FILE_NAME}": "ben",
    },
    {"ana.ipynb": "ana", "late/cy.ipynb": "late/cy"},
    {
        "garcíaana_LATE_1042_77_lab_1 (1).ipynb": "garcíaana (1042)",
        "garcíaana_LATE_1042_78_phys_101_2_a.ipynb": "garcíaana (1042)",
        "de_la_cruzben_88_79_lab.ipynb": "de_la_cruzben (88)",
        "team4_89_80_lab.ipynb": "team4 (89)",
        "ngcy_90_text.html": "ngcy (90)",
        "ngdi_LATE_91_link.html": "ngdi (91)",
        "late/de_la_cruzben_88_99_lab.ipynb": "de_la_cruzben (88)",
    },
    {
        "anon_Ab3xY_7_a.ipynb": "anon_Ab3xY",
        "LATE_anon_Ab3xY_8_a.ipynb": "anon_Ab3xY",
        "anon_12345_9_a.ipynb": "anon_12345",
    },
    {
        "liana11_question_5_70_a.ipynb": "liana (11)",
        "ng_ben12_question_5_71_a.ipynb": "ng_ben (12)",
    },
    {
        "Ana Li_7_assignsubmission_file/lab_1.ipynb": "Ana Li (7)",
        "Ana Li_7_assignsubmission_file/Ben_9_assignsubmission_file/a.ipynb": "Ana Li (7)",
        "Ana Li_8_assignsubmission_file_lab_1.ipynb": "Ana Li (8)",
        unicodedata.normalize("NFD", "Zoë Ng_9_assignsubmission_file_/a.ipynb"): "Zoë Ng (9)",
    },
    {
        f"Lab_1_ana_li_{BLACKBOARD_ATTEMPT_SUFFIX}_lab_1.ipynb": "ana_li",
        f"Lab_1_ben_li_{BLACKBOARD_ATTEMPT_SUFFIX}.txt": "ben_li",
    },
    {
        f"Lab_1_{username}_{BLACKBOARD_ATTEMPT_SUFFIX}_a.ipynb": username
        for username in ["20231234", "20231235"]
    },
    {
        "7-88 - Ana Li-Ng - Sep 24, 2024 926 PM/a.ipynb": "Ana Li-Ng (7)",
        "7-88 - Ana Li-Ng - Sep 24, 2024 1026 PM/a.ipynb": "Ana Li-Ng (7)",
        "8-88 - Ana Li-Ng - Sep 25, 2024 126 AM - a - b.ipynb": "Ana Li-Ng (8)",
    },
]


@pytest.mark.parametrize("layout", PATH_LAYOUTS)
def test_labels_are_identical_in_directory_and_zips(tmp_path, layout):
    files = dict.fromkeys([*layout, *IGNORED_PATHS], b"{}")
    wrapped_files = {path if "MACOSX" in path else f"Stats/{path}": b"{}" for path in files}
    zip_files = {
        "flat.zip": create_zip(files),
        "wrapped.zip": create_zip(wrapped_files),
        "downloads/class.zip": create_zip(files),
    }
    write_files(tmp_path, zip_files)
    with zipfile.ZipFile(tmp_path / "flat.zip") as archive:
        archive.extractall(tmp_path / "extracted")

    expected_labels = {unicodedata.normalize("NFC", path): label for path, label in layout.items()}
    for root_name in ("extracted", "flat.zip", "wrapped.zip", "downloads"):
        actual_labels = {
            path.removeprefix("Stats/").removeprefix("class.zip/"): label
            for path, label in collect_owner_labels(tmp_path / root_name).items()
        }
        assert actual_labels == expected_labels


def test_student_zip_is_named_after_its_file(tmp_path):
    member_names = [f"work/{LAB_01_FILE_NAME}", f"work/{LAB_02_FILE_NAME}", "work/cars.csv"]
    student_zip = create_zip(dict.fromkeys(member_names, b""))
    files = {"cy.zip": student_zip, "di.zip": create_zip({"lab.ipynb": b""}), "ed.zip": student_zip}
    owner_labels = collect_owner_labels(write_files(tmp_path, files))
    assert sorted(owner_labels.values()) == ["cy", "cy", "cy", "di", "ed", "ed", "ed"]


def test_document_belongs_to_only_notebook_of_directory_unless_it_names_a_student(tmp_path):
    roster = create_roster(tmp_path, ("Ana Li", "7"), ("Ben Ng", "8"))
    paths = ["late/Ana Li.ipynb", "late/answers.docx", "late/Ben Ng.docx", "cy.ipynb"]
    class_directory = write_files(tmp_path / "class", dict.fromkeys(paths, b"{}"))
    owner_labels = collect_owner_labels(class_directory, roster=roster)
    assert [owner_labels[path] for path in paths] == [
        "Ana Li (7)",
        "Ana Li (7)",
        "Ben Ng (8)",
        "cy",
    ]


def test_path_argument_names_its_only_student(tmp_path):
    write_files(
        tmp_path,
        {f"fi/notebooks/{LAB_01_FILE_NAME}": b"", f"gil/notebooks/{LAB_02_FILE_NAME}": b""},
    )
    assert sorted(collect_owner_labels(tmp_path / "fi", tmp_path / "gil").values()) == ["fi", "gil"]


def test_top_level_course_directories_are_separate_students(tmp_path):
    write_files(
        tmp_path, {f"my-labs/{LAB_01_FILE_NAME}": b"", f"notebooks/{LAB_01_FILE_NAME}": b""}
    )
    assert len(set(collect_owner_labels(tmp_path).values())) == 2
