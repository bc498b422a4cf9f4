"""Gather the evidence on whether the last rows of a table summarise the rows above them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from helpers.data.filters.labels import LabelKind, classify_label
from helpers.data.filters.summary_statistics import (
    ORDER_STATISTICS,
    ColumnStatistics,
    compute_statistics,
    match_statistics,
)
from helpers.data.filters.text_rows import count_trailing_rows
from helpers.data.filters.values import replace_sentinels
from helpers.data.header import Header
from helpers.data.rows import Row
from helpers.data.selection import Selection, Statistic
from helpers.inputs import Array

_MAX_SUMMARY_ROWS = 15
_MIN_DATA_ROWS = 2
_MIN_DATA_ROWS_FOR_STRONG_MATCH = 3
_MAX_DATA_ROWS_FOR_UNLABELLED_BLOCK = 100  # Each candidate costs one pass over the data.


@dataclass(frozen=True)
class CandidateRow:
    """A possible summary row."""

    cells: list[str]
    xy_cells: tuple[str, str]
    values: Array  # the row's x and y values
    matches: list[set[Statistic]]  # for each finite element of `values`, the statistics it equals

    @property
    def is_complete(self) -> bool:
        """Whether both x and y are numbers."""
        return len(self.matches) == 2

    @property
    def common_matches(self) -> set[Statistic]:
        """The statistics that all the numbers in the row equal."""
        return set.intersection(*self.matches) if self.matches else set()


@dataclass(frozen=True)
class Candidate:
    """The last rows of a table, compared with the data rows above them."""

    rows: list[CandidateRow]
    data_values: Array  # shape (2, data row count)
    data_statistics: list[ColumnStatistics]  # the statistics of the x and y data columns
    preceding_cells: list[list[str]]  # all cells of the last data rows
    label_kind: LabelKind  # the label kind of `rows[0]`; at least NEW_NAME if `follows_blank_line`
    follows_blank_line: bool
    has_sentinel: bool  # whether the last row holds a value of the `missing` argument

    @property
    def data_row_count(self) -> int:
        """The number of rows above the candidate, which is also the index of its first row."""
        return self.data_values.shape[1]

    @property
    def strong_match_count(self) -> int:
        """The number of rows whose x and y equal one statistic that is not an order statistic."""
        if self.data_row_count < _MIN_DATA_ROWS_FOR_STRONG_MATCH:
            return 0
        return sum(
            1 for row in self.rows if row.is_complete and row.common_matches - ORDER_STATISTICS
        )

    @property
    def matched_statistics(self) -> list[Statistic]:
        """The first statistic that each row matches, without duplicates."""
        first_matches = [
            min(row.common_matches, key=list(Statistic).index)
            for row in self.rows
            if row.common_matches
        ]
        return list(dict.fromkeys(first_matches))


@dataclass(frozen=True)
class _PresortedColumn:
    """A column whose values above the possible summary rows are sorted once for all candidates.

    Presorting saves about 40% of the time of `read_xy` on 100,000 rows with names.
    """

    sorted_head: Array
    tail: Array  # the last _MAX_SUMMARY_ROWS values, in file order

    def sort_data_values(self, summary_row_count: int) -> Array:
        """Return the finite values above the last `summary_row_count` rows, sorted."""
        tail_values = _sort_finite_values(self.tail[:-summary_row_count])
        insertion_indices = np.searchsorted(self.sorted_head, tail_values)
        return np.insert(self.sorted_head, insertion_indices, tail_values)


def generate_candidates(selection: Selection) -> Iterator[Candidate]:
    """Yield each group of last rows of `selection` that may be a summary, longest first."""
    table, sentinel_values = selection.table, selection.options.sentinel_values
    trailing_row_count = count_trailing_rows(table)
    last_rows = table.last_rows[: len(table.last_rows) - trailing_row_count]
    values = table.values[:, : len(table.row_numbers) - trailing_row_count]
    max_row_count = min(_MAX_SUMMARY_ROWS, len(last_rows) - 1, values.shape[1] - _MIN_DATA_ROWS)
    column_variants = [_presort_column(column, sentinel_values) for column in values]

    for row_count in range(max_row_count, 0, -1):
        preceding_rows, rows = last_rows[:-row_count], last_rows[-row_count:]
        data_values, row_values = values[:, :-row_count], values[:, -row_count:].T
        preceding_cells = [row.cells for row in preceding_rows]
        label_kind = classify_label(rows[0].cells, preceding_cells)
        follows_blank_line = _follows_blank_line(rows[0], preceding_rows)
        if follows_blank_line:
            label_kind = max(label_kind, LabelKind.NEW_NAME)

        is_unlabelled_block = row_count > 1 and label_kind is LabelKind.ORDINARY
        if is_unlabelled_block and data_values.shape[1] > _MAX_DATA_ROWS_FOR_UNLABELLED_BLOCK:
            continue

        data_statistics = [
            _compute_data_statistics(variants, row_count, label_kind)
            for variants in column_variants
        ]
        candidate_rows = [
            _match_row(row, xy_values, table.header, data_statistics, label_kind)
            for row, xy_values in zip(rows, row_values, strict=True)
        ]
        yield Candidate(
            rows=candidate_rows,
            data_values=data_values,
            data_statistics=data_statistics,
            preceding_cells=preceding_cells,
            label_kind=label_kind,
            follows_blank_line=follows_blank_line,
            has_sentinel=bool(np.isin(row_values[-1], sentinel_values).any()),
        )


def _match_row(
    row: Row,
    xy_values: Array,
    header: Header,
    data_statistics: list[ColumnStatistics],
    label_kind: LabelKind,
) -> CandidateRow:
    xy_cells = header.select_cells(row.cells)
    matches = match_statistics(xy_values, xy_cells, data_statistics, label_kind)
    return CandidateRow(row.cells, xy_cells, xy_values, matches)


def _follows_blank_line(row: Row, preceding_rows: list[Row]) -> bool:
    """Return whether a blank line precedes `row`, and is atypical of `preceding_rows`.

    Blank lines are atypical if they separate at most half of the pairs in `preceding_rows`.
    """
    if row.number == preceding_rows[-1].number + 1:
        return False
    blank_line_flags = [
        next_row.number > previous_row.number + 1
        for previous_row, next_row in pairwise(preceding_rows)
    ]
    return sum(blank_line_flags) <= len(blank_line_flags) / 2


def _presort_column(column: Array, sentinel_values: Sequence[float]) -> list[_PresortedColumn]:
    """Return a variant of `column` with `sentinel_values`, and a variant without them, if any.

    The author of the table may have included or excluded the sentinels when computing a summary.
    """
    variants = [column]
    if sentinel_values:
        variants.append(replace_sentinels(column, sentinel_values))
    return [
        _PresortedColumn(
            _sort_finite_values(variant[:-_MAX_SUMMARY_ROWS]), variant[-_MAX_SUMMARY_ROWS:]
        )
        for variant in variants
    ]


def _compute_data_statistics(
    variants: list[_PresortedColumn], summary_row_count: int, label_kind: LabelKind
) -> ColumnStatistics:
    """Return the statistics of all `variants` of a column, above `summary_row_count` rows."""
    statistics = []
    for variant in variants:
        statistics += compute_statistics(variant.sort_data_values(summary_row_count), label_kind)
    return statistics


def _sort_finite_values(column: Array) -> Array:
    return np.sort(column[np.isfinite(column)])
