"""The lists that summary.html and the terminal both show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from regression_lab.marking.grades import LabGrade
from regression_lab.marking.models import GradingReport
from regression_lab.marking.results import SubmissionResult
from regression_lab.report.student_labels import Person


@dataclass(frozen=True)
class StudentMention:
    """A person in a list. The page links their label to the feedback page of `result`."""

    person: Person
    result: SubmissionResult | None
    detail: str = ""  # follows the label, as "had 9" does

    @classmethod
    def from_grade(cls, grade: LabGrade, detail: str = "") -> Self:
        """Return a mention of the person who receives `grade`."""
        return cls(grade, grade.total.result if grade.total else None, detail)

    @classmethod
    def from_result(cls, result: SubmissionResult) -> Self:
        """Return a mention of the student who submitted `result`."""
        return cls(result.student, result)


@dataclass(frozen=True)
class SummaryItem:
    """One line: "<subjects>: <description>: <students or results>". Any part may be empty."""

    description: str = ""
    results: Sequence[SubmissionResult] = ()
    students: Sequence[StudentMention] = ()
    subjects: Sequence[StudentMention] = ()


@dataclass(frozen=True)
class SummarySection:
    """The items of one kind, with the instructions that apply to all of them."""

    title: str
    instructions: str
    items: Sequence[SummaryItem]


def format_lab_suffix(report: GradingReport, lab_name: str) -> str:
    """Return " of <lab_name>", or "" if `report` has grades for only one lab."""
    return f" of {lab_name}" if len(report.grades_by_lab) > 1 else ""


def format_question_numbers(question_numbers: Sequence[int]) -> str:
    """Return "Question 1" or "Questions 1, 3"."""
    noun = "Question" if len(question_numbers) == 1 else "Questions"
    return f"{noun} {', '.join(map(str, question_numbers))}"
