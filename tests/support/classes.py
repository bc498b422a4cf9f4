"""Generate a synthetic class for lab 01, and export it in the layout of each learning platform."""

import random
from dataclasses import dataclass
from itertools import product
from string import ascii_lowercase
from typing import NamedTuple

from support.files import create_zip, encode_csv
from support.notebooks import (
    LAB_01,
    LAB_02,
    create_submission,
    insert_markdown_cell,
    load_starter,
)
from support.paths import REPOSITORY_ROOT

FIRST_NAMES = "Ana Ben Chloé Dev Elif Femi Grace Hiro Ines Jun".split()
LAST_NAMES = "Li Okafor Müller García O'Neil Park Rossi Singh".split()
NAME_PAIRS = list(product(LAST_NAMES, FIRST_NAMES))
# The stride is coprime with `len(NAME_PAIRS)`, so every pair is used before any pair repeats.
NAME_STRIDE = 7

WRITTEN_ANSWER_CHOICES = [
    ["It grows about 1.17 cm a day, and was 1.24 cm on day 0.", "The slope is 1.17.", "No idea."],
    ["The MSE is 100 times larger, and R² stays.", "Both are 10 times larger.", ""],
    ["About 428 cm, but the data stop at day 9.", "428 cm. Yes, since R² is high.", ""],
]
WRONG_FUNCTION_BODIES = [
    {"mean": "return sum(values)"},
    {"mse": "return np.sum((y - y_pred) ** 2)"},
    {"slope": "return np.cov(x, y)[0, 1] / np.var(x)"},
    dict.fromkeys(["predict", "mse", "r_squared", "plot_fit"], "..."),
]
WRONG_CODE_PROBABILITY = 0.4
MAX_CODE_SCORE = 7
EDGE_CASE_COUNT = 8
FIRST_PLATFORM_ID = 100
FIRST_STUDENT_NUMBER = 7000


@dataclass(frozen=True)
class GeneratedStudent:
    platform_id: int
    student_id: str
    first_name: str
    last_name: str
    files: dict  # {file name chosen by the student: notebook or bytes}
    expected_code_score: int | None  # None if no file is a lab 01 notebook

    @property
    def full_name(self):
        return f"{self.first_name} {self.last_name}"

    @property
    def username(self):
        return f"u_{self.platform_id}"


class PlatformExport(NamedTuple):
    files: dict  # {path in the download: notebook or bytes}
    roster: bytes
    grade_column: str


def generate_students(class_size, seed=0):
    """Return `class_size` students, of whom the first `EDGE_CASE_COUNT` submit edge cases."""
    rng = random.Random(seed)
    return [_generate_student(index, class_size, rng) for index in range(class_size)]


def _generate_student(student_index, class_size, rng):
    first_name, last_name = _generate_student_name(student_index)
    student_id = f"S{FIRST_STUDENT_NUMBER + student_index}"
    is_edge_case = student_index < EDGE_CASE_COUNT

    wrong_bodies = {}
    if not is_edge_case and rng.random() < WRONG_CODE_PROBABILITY:
        wrong_bodies = rng.choice(WRONG_FUNCTION_BODIES)
    written_answers = [rng.choice(choices) for choices in WRITTEN_ANSWER_CHOICES]
    written_answers[0] += f" I checked it {rng.randrange(class_size)} times."
    notebook = create_submission(
        LAB_01, written_answers, f"{first_name} {last_name}", student_id, **wrong_bodies
    )

    if is_edge_case:
        files, code_score = _create_edge_cases(notebook)[student_index]
    else:
        files, code_score = {f"{LAB_01}.ipynb": notebook}, MAX_CODE_SCORE - len(wrong_bodies)
    platform_id = FIRST_PLATFORM_ID + student_index
    return GeneratedStudent(platform_id, student_id, first_name, last_name, files, code_score)


def _generate_student_name(student_index):
    """Return a (first name, last name) that is unique to `student_index`."""
    last_name, first_name = NAME_PAIRS[student_index * NAME_STRIDE % len(NAME_PAIRS)]
    if student_index >= len(NAME_PAIRS):
        last_name += "-" + "".join(ascii_lowercase[int(digit)] for digit in str(student_index))
    return first_name, last_name


def _create_edge_cases(correct_notebook):
    """Return (files, expected code score) for each edge case, some with `correct_notebook`."""
    lab_names = sorted(path.stem for path in REPOSITORY_ROOT.glob("notebooks/*.ipynb"))
    lab_directory_files = {
        f"my-labs/{lab_name}.ipynb": load_starter(lab_name) for lab_name in lab_names
    }
    lab_directory_files[f"my-labs/{LAB_01}.ipynb"] = correct_notebook
    first_attempt_notebook = create_submission(**WRONG_FUNCTION_BODIES[0])
    long_file_name = "lab_1_" + "final_" * 20 + ".ipynb"
    appended_answers_notebook = insert_markdown_cell(
        "1. cm a day. 2. It grows. 3. 428 cm.", create_submission()
    )
    return [
        ({}, None),
        ({"lab 1.pdf": b"%PDF-1.7"}, None),
        ({"lab2.ipynb": create_submission(LAB_02)}, None),
        ({f"{LAB_01}.ipynb": load_starter()}, 0),
        ({"my-labs.zip": create_zip(lab_directory_files)}, MAX_CODE_SCORE),
        ({"lab1.ipynb": first_attempt_notebook, "lab1-1.ipynb": correct_notebook}, MAX_CODE_SCORE),
        ({long_file_name: correct_notebook}, MAX_CODE_SCORE),
        ({"lab1.ipynb": appended_answers_notebook}, MAX_CODE_SCORE),
    ]


def export_canvas(students):
    """Return the Canvas download and gradebook of `students`. Every ninth student is late."""
    grade_column = "Lab 1 (501)"
    files = {}
    roster_rows = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", grade_column, "Current Score"],
        ["    Points Possible", "", "", "", "", "13.00", "(read only)"],
    ]
    for student in students:
        platform_id = student.platform_id
        prefix = (student.last_name + student.first_name).lower().replace("'", "").replace("-", "")
        if platform_id % 9 == 0:
            prefix += "_LATE"
        for index, (file_name, content) in enumerate(student.files.items()):
            files[f"{prefix}_{platform_id}_{platform_id}0{index}_{file_name}"] = content
        sortable_name = f"{student.last_name}, {student.first_name}"
        roster_rows.append(
            [sortable_name, platform_id, student.student_id, student.username, "A", "", ""]
        )
    return PlatformExport(files, encode_csv(roster_rows), grade_column)


def export_moodle(students):
    """Return the Moodle download and grading worksheet of `students`."""
    constant_columns = {
        "Status": "Submitted for grading",
        "Grade": "",
        "Maximum Grade": "13.00",
        "Grade can be changed": "Yes",
        "Last modified (submission)": "-",
        "Last modified (grade)": "-",
        "Feedback comments": "- seen",
    }
    files = {}
    roster_rows = [["Identifier", "Full name", "Email address", *constant_columns]]
    for student in students:
        directory = f"{student.full_name}_{student.platform_id}_assignsubmission_file"
        for file_name, content in student.files.items():
            files[f"{directory}/{file_name}"] = content
        identifier = f"Participant {student.platform_id}"
        roster_rows.append(
            [identifier, student.full_name, student.username, *constant_columns.values()]
        )
    return PlatformExport(files, encode_csv(roster_rows, encoding="utf-8-sig"), "Grade")


def export_blackboard(students):
    """Return the Blackboard download, with its receipts, and the gradebook of `students`."""
    grade_column = "Lab 1 [Total Pts: 13 Score] |409581"
    constant_columns = {
        "Availability": "Yes",
        "Total [Total Pts: up to 13 Score] |409580": "",
        grade_column: "",
    }
    files = {}
    roster_rows = [["Last Name", "First Name", "Username", "Student ID", *constant_columns]]
    for student in students:
        prefix = f"Lab_1_{student.username}_attempt_2027-01-02-10-00-00"
        for file_name, content in student.files.items():
            files[f"{prefix}_{file_name}"] = content
        if student.files:
            files[f"{prefix}.txt"] = f"Name: {student.full_name} ({student.username})\n".encode()
        identity = [student.last_name, student.first_name, student.username, student.student_id]
        roster_rows.append([*identity, *constant_columns.values()])
    return PlatformExport(files, encode_csv(roster_rows, "\t", "utf-16"), grade_column)


def export_brightspace(students):
    """Return the Brightspace download and gradebook of `students`."""
    grade_column = "Lab 1 Points Grade <Numeric MaxPoints:13 Weight:5>"
    files = {}
    roster_rows = [
        ["OrgDefinedId", "Last Name", "First Name", grade_column, "End-of-Line Indicator"]
    ]
    for student in students:
        for hour, (file_name, content) in enumerate(student.files.items(), start=9):
            directory = f"{student.platform_id}-88 - {student.full_name} - Jan 2, 2027 {hour}26 AM"
            files[f"{directory}/{file_name}"] = content
        roster_rows.append(
            [f"#{student.student_id}", student.last_name, student.first_name, "", "#"]
        )
    files["index.html"] = b"<html>"
    return PlatformExport(files, encode_csv(roster_rows), grade_column)


PLATFORM_EXPORTERS = [export_canvas, export_moodle, export_blackboard, export_brightspace]
