"""Reporting the files that may be copies or may belong to one student."""

import pytest

from regression_lab.collect.ambiguities import AmbiguityKind, find_shared_ids, find_similar_students
from regression_lab.collect.students import FileOverride
from support.collection import collect_students, get_relative_path
from support.files import write_files
from support.notebooks import LAB_01, LAB_02, create_submission


def find_ambiguities(directory):
    """Return the kind and the sorted file stems of each ambiguity in `directory`."""
    students = collect_students(directory)
    ambiguity_summaries = []
    for ambiguity in find_shared_ids(students, {}) + find_similar_students(students, ()):
        paths = map(get_relative_path, ambiguity.submissions)
        ambiguity_summaries.append(
            (ambiguity.kind, sorted(path.removesuffix(".ipynb") for path in paths))
        )
    return ambiguity_summaries


def test_shared_id_is_reported_for_different_owners_or_same_lab(tmp_path):
    files = {
        "a": create_submission(student_name="Ana Li", student_id="S1"),
        "b": create_submission(LAB_02, student_name="ana", student_id="s1 "),
        "c": create_submission(student_name="Ben", student_id="S2"),
        "d": create_submission(student_name="Cy", student_id="S2"),
        "e": create_submission(student_name="Di", student_id="S3"),
        "f": create_submission(student_name="Di", student_id="S3", mean="..."),
        "ed_5_1_a": create_submission(student_id="S4"),
        "fi_6_2_a": create_submission(student_id="S4"),
    }
    assert find_ambiguities(write_files(tmp_path, files)) == [
        (AmbiguityKind.SHARED_ID, ["c", "d"]),
        (AmbiguityKind.SHARED_ID, ["e", "f"]),
        (AmbiguityKind.SHARED_ID, ["ed_5_1_a", "fi_6_2_a"]),
    ]


def test_similar_names_and_shared_directories_are_reported(tmp_path):
    file_stems = ["ana", "ana (2)", "Ben Ng", "late/ng_ben", "late/cy", "di", "lab1_ed", "lab1_fi"]
    write_files(tmp_path, dict.fromkeys(file_stems, create_submission()))
    assert find_ambiguities(tmp_path) == [
        (AmbiguityKind.SIMILAR_NAMES, ["ana", "ana (2)"]),
        (AmbiguityKind.SIMILAR_NAMES, ["Ben Ng", "late/ng_ben"]),
        (AmbiguityKind.SHARED_DIRECTORY, ["late/cy", "late/ng_ben"]),
    ]


def test_group_with_similar_names_in_one_directory_is_reported_once(tmp_path):
    write_files(tmp_path, dict.fromkeys(["ben", "late/ana", "late/ana (2)"], create_submission()))
    assert find_ambiguities(tmp_path) == [
        (AmbiguityKind.SIMILAR_NAMES, ["late/ana", "late/ana (2)"])
    ]


@pytest.mark.parametrize(
    ("counts_by_index", "is_reported"),
    [
        ({0: True, 1: True}, True),
        ({0: True, 1: True, 2: True}, False),
        ({0: False, 1: False}, False),
    ],
)
def test_override_settles_a_shared_id_only_for_its_file(tmp_path, counts_by_index, is_reported):
    file_stems = ["ed_5_1_a", "fi_6_2_a", "gil_7_3_a"]
    write_files(tmp_path, dict.fromkeys(file_stems, create_submission(student_id="S4")))
    students = collect_students(tmp_path)
    overrides = {
        students[index].submissions[0]: FileOverride(is_counted=is_counted)
        for index, is_counted in counts_by_index.items()
    }
    assert bool(find_shared_ids(students, overrides)) == is_reported


def test_override_does_not_hide_another_file_of_a_similar_student(tmp_path):
    files = {
        f"ana/{LAB_01}": create_submission(),
        f"ana/{LAB_02}": create_submission(LAB_02),
        "liana_LATE_5_1_a": create_submission(student_name="Ana"),
    }
    students = collect_students(write_files(tmp_path, files))
    (first_file, second_file), _ = (student.submissions for student in students)
    (ambiguity,) = find_similar_students(students, {first_file})
    assert second_file in ambiguity.submissions
    assert find_similar_students(students, {first_file, second_file}) == []
