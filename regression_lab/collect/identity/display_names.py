"""Select the name and id that the reports show for each student, and make the labels unique."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from regression_lab.collect.grouping import group_by
from regression_lab.collect.students import Student, generate_aliases
from regression_lab.names import normalise_id

# Stored format: marks.xlsx refers to a student by name, including the bracketed qualifier.
_QUALIFIED_NAME_TEMPLATE = "{name} [{qualifier}]"


def select_display_names(students: Sequence[Student]) -> list[Student]:
    """Return `students`, each named from the roster, the account, the notebook or the path.

    The roster has the highest precedence and the path the lowest. A superseded name remains as an
    alias.
    """
    return [_apply_roster_name(_apply_typed_name(student)) for student in students]


def disambiguate_duplicate_names(students: Sequence[Student]) -> list[Student]:
    """Return `students` with part of the path appended to each name that is not unique.

    A student with a roster entry keeps the name on the roster.
    """
    qualifiers: dict[Student, str] = {}
    groups = group_by(students, lambda student: (student.name, normalise_id(student.id)))
    for same_name_students in groups.values():
        if len(same_name_students) > 1:
            unlisted_students = [
                student for student in same_name_students if student.roster_entry is None
            ]
            qualifiers.update(
                zip(unlisted_students, _create_qualifiers(unlisted_students), strict=True)
            )
    return [
        _qualify_name(student, qualifiers[student]) if student in qualifiers else student
        for student in students
    ]


def _apply_typed_name(student: Student) -> Student:
    if student.uploads:
        return student
    typed_name = _find_first_non_empty_value(
        submission.typed_name for submission in student.submissions
    )
    typed_id = _find_first_non_empty_value(
        submission.typed_id for submission in student.submissions
    )
    name = typed_name or student.name
    aliases = student.aliases | generate_aliases(name, typed_id)
    return replace(student, name=name, id=typed_id, aliases=aliases)


def _apply_roster_name(student: Student) -> Student:
    entry = student.roster_entry
    if entry is None:
        return student
    return replace(student, name=entry.name or student.name, id=entry.id)


def _find_first_non_empty_value(values: Iterable[str]) -> str:
    return next(filter(None, values), "")


def _qualify_name(student: Student, qualifier: str) -> Student:
    name = _QUALIFIED_NAME_TEMPLATE.format(name=student.name, qualifier=qualifier)
    return replace(student, name=name, unqualified_name=student.name)


def _create_qualifiers(students: Sequence[Student]) -> list[str]:
    """Return a distinct string for each of `students`, from the path of their first file.

    The string is the innermost path part that differs among all `students`. If there is no such
    part, the string is the whole path and a sequence number.
    """
    path_part_lists = [student.submissions[0].file.path.parts for student in students]
    max_depth = max(map(len, path_part_lists), default=0)
    for depth in range(1, max_depth + 1):
        # A path with fewer than `depth` parts contributes its first part.
        qualifiers = [parts[-depth:][0] if parts else "" for parts in path_part_lists]
        if len(set(qualifiers)) == len(students):
            return qualifiers
    return [f"{'/'.join(parts)}, {number}" for number, parts in enumerate(path_part_lists, start=1)]
