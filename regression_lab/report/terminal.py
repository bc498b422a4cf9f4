"""The text that `regression-lab grade` prints when it finishes."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from regression_lab.marking.grades import LabGrade
from regression_lab.marking.models import GradingReport
from regression_lab.marking.results import SubmissionResult
from regression_lab.report import summary_page
from regression_lab.report.action_items import build_action_sections
from regression_lab.report.gradebook_messages import describe_gradebook
from regression_lab.report.gradebooks import build_gradebooks
from regression_lab.report.identical_answers import build_identical_answers_section
from regression_lab.report.round_changes import build_changes_section
from regression_lab.report.student_labels import LABEL_SEPARATOR, StudentLabels
from regression_lab.report.summary_items import StudentMention, SummaryItem, SummarySection

# The limits on the length of the terminal output. summary.html lists every item in full.
MAX_ITEMS_PER_SECTION = 20
MAX_STUDENTS_PER_ITEM = 10
MAX_FILES_PER_ITEM = 3
MAX_PATH_PARTS = 2


def format_report(report: GradingReport) -> str:
    """Return a short summary of `report`, with "?" in place of each control character."""
    return "\n".join(map(_replace_unprintable_characters, _generate_lines(report)))


def _generate_lines(report: GradingReport) -> Iterator[str]:
    plan = report.plan
    if report.is_interrupted:
        yield "Interrupted. The finished rows are preserved."
    file_count = len(report.submission_results)
    yield f"Graded {report.graded_count} of {file_count} files, with seed {plan.seed}."
    for lab_name, grades in report.grades_by_lab.items():
        yield _format_lab_summary(report, lab_name, grades)
    gradebooks = build_gradebooks(report)
    labels = StudentLabels.create(report)
    import_lines = [f"{item.file_name} {describe_gradebook(item)}" for item in gradebooks]
    if changes := build_changes_section(report):
        yield f"{changes.title}: {changes.instructions}".strip()
        yield from _format_items(changes.items, labels)
        yield from (f"  {line}" for line in import_lines)
    sections = build_action_sections(report, gradebooks, labels)
    for section in [*sections, build_identical_answers_section(report)]:
        yield from _format_section(section, labels)
    if not changes:
        yield from import_lines
    yield f"Open {plan.options.output_directory / summary_page.FILE_NAME}"


def _format_lab_summary(report: GradingReport, lab_name: str, grades: Sequence[LabGrade]) -> str:
    clauses = []
    if totals := report.totals_by_lab.get(lab_name):
        mean_score = fmean(total.result.score for total in totals)
        max_score = totals[0].result.max_score
        clauses.append(f"{len(totals)} counted, mean {mean_score:.1f} of {max_score} for code")
    if report.plan.has_workbooks:
        final_count = sum(grade.score is not None for grade in grades)
        clauses.append(f"{final_count} of {len(grades)} totals are final")
    return f"  {lab_name}: {'; '.join(clauses)}"


def _format_section(section: SummarySection, labels: StudentLabels) -> Iterator[str]:
    if section.items:
        yield f"{section.title} ({len(section.items)}). {section.instructions}".strip()
        yield from _format_items(section.items, labels)


def _format_items(items: Sequence[SummaryItem], labels: StudentLabels) -> Iterator[str]:
    for item in items[:MAX_ITEMS_PER_SECTION]:
        yield f"  {_format_item(item, labels)}"
    if len(items) > MAX_ITEMS_PER_SECTION:
        yield f"  and {len(items) - MAX_ITEMS_PER_SECTION} more"


def _format_item(item: SummaryItem, labels: StudentLabels) -> str:
    # The description of an item with subjects names its files already.
    results = () if item.subjects else item.results
    file_texts = [
        f"{labels.format_person(result.student)} in {_abbreviate_path(result)}"
        for result in results
    ]
    parts = (
        _format_students(item.subjects, labels),
        item.description,
        _format_students(item.students, labels),
        _join_with_limit(file_texts, MAX_FILES_PER_ITEM),
    )
    return ": ".join(filter(None, parts))


def _format_students(mentions: Sequence[StudentMention], labels: StudentLabels) -> str:
    texts = [f"{labels.format_person(item.person)} {item.detail}".strip() for item in mentions]
    return _join_with_limit(texts, MAX_STUDENTS_PER_ITEM)


def _join_with_limit(texts: Sequence[str], max_count: int) -> str:
    remainder = [f"and {len(texts) - max_count} more"] if len(texts) > max_count else []
    return LABEL_SEPARATOR.join([*texts[:max_count], *remainder])


def _abbreviate_path(result: SubmissionResult) -> str:
    file = result.submission.file
    return "/".join(file.relative_parts[-MAX_PATH_PARTS:]) or file.path.name


def _replace_unprintable_characters(line: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in line)
