"""The filter for summary rows, such as a sum or a mean, at the end of a table.

Each rule is a predicate on a Candidate. The evidence is the values, and whether a label differs
from the others. The meaning of a label is never used.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from helpers.data import messages
from helpers.data.errors import AmbiguousRowError
from helpers.data.filters.labels import LabelKind, classify_label
from helpers.data.filters.summary_candidates import Candidate, generate_candidates
from helpers.data.filters.summary_statistics import ColumnStatistics
from helpers.data.selection import Exclusion, ExclusionReason, Selection, Statistic

_MIN_DATA_ROWS_FOR_LABEL = 4  # With fewer data rows, a new name is no evidence.
# The x and y cells of a block's first row need this many characters to rule out a chance match.
_MIN_BLOCK_CHARACTERS = 4

# The factor by which a total with each kind of label may differ from the sum.
_MAX_OUTDATED_TOTAL_RATIOS = {LabelKind.NEW_NAME: 1.3, LabelKind.DISTINCT: 3}


@dataclass(frozen=True)
class Summary:
    """Rows that hold, or may hold, statistics of the preceding data rows."""

    row_indices: list[int]
    statistics: Sequence[Statistic]  # empty if x and y hold different statistics
    is_certain: bool


def exclude_summary_rows(selection: Selection) -> Selection:
    """Exclude the summary rows, or raise AmbiguousRowError if they may be measurements."""
    summary = _find_summary(selection)
    if summary is None:
        return selection
    if not summary.is_certain:
        raise AmbiguousRowError(
            messages.format_possible_summary(selection, summary.row_indices, summary.statistics)
        )
    return selection.exclude_rows(
        Exclusion(ExclusionReason.SUMMARY, summary.row_indices, summary.statistics)
    )


def _find_summary(selection: Selection) -> Summary | None:
    """Return the longest full match in `selection`, or else the longest partial match, or None."""
    partial_match = None
    for candidate in generate_candidates(selection):
        first_row_index = candidate.data_row_count
        row_indices = list(range(first_row_index, first_row_index + len(candidate.rows)))
        if _is_full_match(candidate):
            is_certain = _has_sufficient_label_evidence(candidate)
            return Summary(row_indices, candidate.matched_statistics, is_certain)
        if partial_match is not None:
            continue
        if _is_outdated_total(candidate):
            partial_match = Summary(row_indices, [Statistic.SUM], is_certain=False)
        elif _is_partial_match(candidate):
            partial_match = Summary(row_indices, candidate.matched_statistics, is_certain=False)
    return partial_match


def _is_full_match(candidate: Candidate) -> bool:
    """Return whether the first row and every complete row of `candidate` equal a statistic."""
    # A row with one number is excluded in any case, so it need not match.
    complete_rows = [row for row in candidate.rows if row.is_complete]
    return (
        _has_sufficient_matches(candidate)
        and bool(candidate.rows[0].common_matches)
        and all(row.common_matches for row in complete_rows)
        and (candidate.label_kind is LabelKind.DISTINCT or candidate.strong_match_count > 0)
    )


def _is_partial_match(candidate: Candidate) -> bool:
    """Return whether any rule finds enough evidence to report `candidate` as ambiguous."""
    rules = (_is_single_order_statistic, _is_mixed_total, _is_block_with_unknown_statistics)
    return (
        _has_sufficient_matches(candidate)
        and candidate.rows[0].is_complete
        and any(rule(candidate) for rule in rules)
    )


def _has_sufficient_matches(candidate: Candidate) -> bool:
    """Return whether `candidate` has a distinct label, or half or more of its rows match."""
    match_count = sum(1 for row in candidate.rows if row.common_matches)
    return candidate.label_kind is LabelKind.DISTINCT or match_count >= len(candidate.rows) / 2


def _has_sufficient_label_evidence(candidate: Candidate) -> bool:
    """Return whether the label of `candidate`, a full match, justifies automatic exclusion."""
    if candidate.label_kind is LabelKind.NEW_NAME:
        return candidate.data_row_count >= _MIN_DATA_ROWS_FOR_LABEL
    return candidate.label_kind is LabelKind.DISTINCT


def _is_single_labelled_row(candidate: Candidate) -> bool:
    return (
        len(candidate.rows) == 1
        and candidate.label_kind is not LabelKind.ORDINARY
        and candidate.data_row_count >= _MIN_DATA_ROWS_FOR_LABEL
    )


def _is_single_order_statistic(candidate: Candidate) -> bool:
    """Return whether `candidate` is one labelled row that equals a statistic such as the median.

    A row that duplicates a data row is a measurement, unless it follows a blank line.
    """
    row = candidate.rows[0]
    if not _is_single_labelled_row(candidate) or not row.common_matches:
        return False
    is_duplicate = (candidate.data_values == row.values[:, None]).all(axis=0).any()
    return candidate.follows_blank_line or not is_duplicate


def _is_mixed_total(candidate: Candidate) -> bool:
    """Return whether `candidate` is one labelled row with a sum or a mean in each column.

    With a distinct label, one column is enough.
    """
    if len(candidate.rows) > 1 or candidate.label_kind is LabelKind.ORDINARY:
        return False
    matching_column_count = sum(
        1 for matches in candidate.rows[0].matches if matches & {Statistic.SUM, Statistic.MEAN}
    )
    return matching_column_count >= (1 if candidate.label_kind is LabelKind.DISTINCT else 2)


def _is_block_with_unknown_statistics(candidate: Candidate) -> bool:
    """Return whether `candidate` mixes strong matches with unknown statistics, such as skewness."""
    first_row = candidate.rows[0]
    starts_like_summary = candidate.label_kind is LabelKind.DISTINCT or first_row.common_matches
    if candidate.strong_match_count == 0 or not starts_like_summary:
        return False
    is_mostly_matched = candidate.strong_match_count >= len(candidate.rows) / 2
    if is_mostly_matched and len("".join(first_row.xy_cells)) >= _MIN_BLOCK_CHARACTERS:
        return True
    return all(
        classify_label(row.cells, candidate.preceding_cells) is LabelKind.DISTINCT
        for row in candidate.rows
    )


def _is_outdated_total(candidate: Candidate) -> bool:
    """Return whether `candidate` is one labelled row that approximates the column sums.

    Such a row remains if a data row was edited after the totals were computed.
    """
    if not _is_single_labelled_row(candidate) or candidate.has_sentinel:
        return False
    max_ratio = _MAX_OUTDATED_TOTAL_RATIOS[candidate.label_kind]
    return all(
        _is_near_sum(value, statistics, max_ratio)
        for value, statistics in zip(
            candidate.rows[0].values, candidate.data_statistics, strict=True
        )
    )


def _is_near_sum(value: float, statistics: ColumnStatistics, max_ratio: float) -> bool:
    """Return whether `value` is near the sum in `statistics`, and exceeds the maximum.

    `value` may differ from the sum by a factor of less than `max_ratio`.
    """
    values_by_statistic = dict(statistics)
    total = values_by_statistic.get(Statistic.SUM, 0)
    if total == 0 or not math.isfinite(value):
        return False
    exceeds_maximum = value > values_by_statistic[Statistic.MAXIMUM]
    return exceeds_maximum and 1 / max_ratio < value / total < max_ratio
