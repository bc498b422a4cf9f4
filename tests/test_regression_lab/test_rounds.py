"""Properties that hold in every round of a seeded random sequence of grading events.

`support.round_simulation` generates the events, and checks that exactly the conflicting edits stop
a run. The expected values come from `support.marking_model` and `support.platform_models`.
Set ROUNDS_SEEDS, such as to 1-50, to run other sequences.
"""

import os
import re
from collections import Counter
from itertools import product

import pytest

from support import marking_model
from support.marking_model import MAX_TOTAL, POINTS_KINDS, CellKind
from support.platform_models import PLATFORM_MODELS
from support.round_files import fake_autograde_notebook
from support.round_simulation import ACCOUNTS, Simulation

FIRST_SEED, LAST_SEED = map(int, os.environ.get("ROUNDS_SEEDS", "0-0").split("-"))
ROUND_COUNT = 6  # random rounds for each sequence, before the rounds that settle every grade

# The keys of `Simulation.state_counts` without which a property would hold vacuously.
REQUIRED_STATES = {
    *(
        f"{action} {kind}"
        for action in ("add", "change", "clear")
        for kind in ("mark", "adjustment")
    ),
    *(f"add {kind}" for kind in ("comment", "counts", "owner", "manual_total")),
    "UnmarkedAnswers",
    "UnreviewedFiles",
    "LowerResult",
    "FilesAfterManualTotal",
    "conflict",
    "outdated copy",
    "merged copy given again",
    "final total with several files",
    "lowered total",
    "manually set cell in export",
    "hidden manually set cell",
    "replaced cell",
    "new grade, stale export",
    "forgotten import",
    "repeat",
}


@pytest.fixture(autouse=True)
def _skip_slow_steps(monkeypatch):
    monkeypatch.setattr(
        "regression_lab.marking.execution.autograde_notebook", fake_autograde_notebook
    )
    monkeypatch.setattr("regression_lab.grading.verify_worker_startup", lambda options: None)
    monkeypatch.setattr("regression_lab.report.workbook.EMPTY_POINTS_ROW_COUNT", len(ACCOUNTS))


def check_no_edit_is_lost(simulation, grading_round):
    """The new workbook has exactly the latest edits, each for its own student."""
    actual_values = grading_round.workbook.read_values()
    expected_values, expected_points = {}, []
    for cell, value in simulation.values.items():
        if cell.kind in POINTS_KINDS:
            expected_points.append((cell.kind, cell.account, value))
        else:
            expected_values[cell] = value
    for cell in actual_values.keys() - expected_values.keys():
        if cell.kind is CellKind.MARK and not cell.subject[1]:
            expected_values[cell] = 0  # the automatic mark of a blank answer
    actual_items, expected_items = set(actual_values.items()), set(expected_values.items())
    assert not expected_items - actual_items, f"lost: {expected_items - actual_items}"
    assert not actual_items - expected_items, f"unexpected: {actual_items - expected_items}"
    assert Counter(grading_round.workbook.read_points()) == Counter(expected_points)


def check_feedback_has_only_current_comments(simulation, grading_round):
    for file, row in grading_round.workbook.file_rows.items():
        if row["page"].hyperlink:
            page = (grading_round.output_directory / row["page"].hyperlink.target).read_text(
                "utf-8"
            )
            cells = marking_model.get_mark_cells(file.account, file.content, CellKind.COMMENT)
            current_comments = {simulation.values.get(cell) for cell in cells}
            assert set(re.findall(r"Comment \d+\.", page)) <= current_comments


def check_totals_equal_model(simulation, grading_round):
    """Each final total follows from that student's files, all of which are accounted for."""
    values = simulation.values
    for account in simulation.accounts:
        files = simulation.list_identified_files(account)
        counted_file = grading_round.get_counted_file(account)
        assert counted_file in (marking_model.find_countable_files(values, files) or [None])
        if account in grading_round.totals:
            content = counted_file and counted_file.content
            total = grading_round.totals[account]
            assert total == marking_model.compute_total(values, account, content), account
            assert not marking_model.find_unaccounted_inputs(
                values, simulation.reviewed_contents, account, files, counted_file
            )
            simulation.state_counts["final total with several files"] += len(files) > 1


def check_totals_fall_only_by_edits(simulation, grading_round):
    for account, total in grading_round.totals.items():
        history = simulation.histories[account]
        if history.final_total is not None and total < history.final_total:
            counted_file = grading_round.get_counted_file(account)
            assert marking_model.is_decrease_explained(
                simulation.values, history.edited_cells, account, history.final_file, counted_file
            ), f"the total of {account} fell from {history.final_total} to {total}"
            simulation.state_counts["lowered total"] += 1


def check_imported_grades_equal_totals(simulation, grading_round):
    """A first run, which has no workbook, writes the code scores."""
    for account, (grade_cell, other_cell) in grading_round.import_rows.items():
        assert other_cell is None, "the gradebook has a colleague's column"
        if grading_round.has_workbooks:
            total = grading_round.totals[account]
        else:
            total = grading_round.get_counted_file(account).content.code_score
        assert float(grade_cell) == simulation.scale(total), account


def check_manually_set_cells_are_kept(simulation, grading_round):
    for account, history in simulation.histories.items():
        if account in grading_round.replaced_accounts:
            simulation.state_counts["replaced cell"] += account in grading_round.import_rows
        elif simulation.is_manually_set(simulation.exported_cells[account]):
            assert account not in grading_round.import_rows, account
            simulation.state_counts["manually set cell in export"] += (
                account in grading_round.totals
            )
        elif simulation.is_manually_set(simulation.platform.grade_cells[account]):
            # A code score is provisional, so the first total is a new grade even if it is equal.
            has_imported_total = history.is_imported and not history.is_code_score
            if account in grading_round.import_rows and has_imported_total:
                assert float(grading_round.import_rows[account][0]) != history.written_grade, (
                    account
                )
            simulation.state_counts["hidden manually set cell"] += account in grading_round.totals


def check_only_changed_grades_are_written(simulation, grading_round):
    """A new grade is written even with a stale export, and a grade already imported is not."""
    if grading_round.is_repeat:
        assert not grading_round.import_rows
        simulation.state_counts["repeat"] += 1
    if not grading_round.has_workbooks:
        return
    for account, total in grading_round.totals.items():
        history, grade = simulation.histories[account], simulation.scale(total)
        is_on_platform = simulation.platform.grade_cells[account] == f"{grade:.2f}"
        is_manually_set = simulation.is_manually_set(simulation.exported_cells[account])
        is_written_total = grade == history.written_grade and not history.is_code_score
        if is_on_platform and is_written_total and not grading_round.is_resent:
            assert account not in grading_round.import_rows, account
        elif not (is_on_platform or is_manually_set or total > MAX_TOTAL):
            if not is_written_total:
                assert account in grading_round.import_rows, account
                simulation.state_counts[
                    "new grade, stale export"
                ] += not grading_round.is_export_new
            else:
                simulation.state_counts["forgotten import"] += not history.is_imported


PROPERTIES = [
    check_no_edit_is_lost,
    check_feedback_has_only_current_comments,
    check_totals_equal_model,
    check_totals_fall_only_by_edits,
    check_imported_grades_equal_totals,
    check_manually_set_cells_are_kept,
    check_only_changed_grades_are_written,
]


def run_simulation(platform_type, seed, directory):
    """Check every property after each round, and return how often each state was reached."""
    directory.mkdir()
    simulation = Simulation(platform_type, seed, directory)
    try:
        for grading_round in simulation.run_rounds(ROUND_COUNT):
            for check_property in PROPERTIES:
                check_property(simulation, grading_round)
        assert not simulation.find_unsettled_accounts(), "the stated remedies do not suffice"
    except Exception as error:
        heading = f"The events for {platform_type.__name__} and seed {seed}:"
        error.add_note("\n".join([heading, *simulation.events]))
        raise
    return simulation.state_counts


def test_no_wrong_grade_reaches_a_gradebook(tmp_path):
    state_counts = Counter()
    for seed, platform_type in product(range(FIRST_SEED, LAST_SEED + 1), PLATFORM_MODELS):
        directory = tmp_path / f"{platform_type.__name__}-{seed}"
        state_counts += run_simulation(platform_type, seed, directory)
    assert not REQUIRED_STATES - state_counts.keys()
