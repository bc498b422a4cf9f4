"""The filters that decide whether a row is a measurement."""

import ast
import random
import re
import statistics
from functools import partial

import pytest

from helpers.data.errors import (
    AmbiguousRowError,
    IndexColumnError,
    InvalidCellError,
    SentinelValueError,
)
from support.tables import COMMA_TABLE

X_VALUES = [1, 2, 3, 4, 5, 6, 7, 8]
Y_VALUES = [12.1, 16.9, 23.2, 27.0, 33.4, 37.8, 43.1, 47.6]
IDENTIFIERS = [f"p{index}" for index in range(8)]
PERSON_NAMES = ["Ana", "Ben", "Cy", "Di", "Ed", "Fi", "Gil", "Hal"]
STATISTIC_FUNCTIONS = [
    sum,
    statistics.mean,
    len,
    statistics.stdev,
    statistics.pstdev,
    statistics.variance,
]


def format_table(*extra_rows, labels=IDENTIFIERS, x=X_VALUES, y=Y_VALUES):
    """Return CSV text with a header, one row for each of `labels`, and then `extra_rows`."""
    rows = [("who", "x", "y"), *zip(labels, x, y, strict=False), *extra_rows]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def create_summary_row(label, statistic):
    return label, round(statistic(X_VALUES), 2), round(statistic(Y_VALUES), 2)


@pytest.fixture
def read_columns(read_table):
    """Return `read_table` with "x" and "y" as the default columns."""
    return partial(read_table, x="x", y="y")


def apply_suggestions(read_columns, table_text, error_type, message, **columns):
    """Assert that `table_text` raises `error_type`, and reread it with each suggested argument."""
    with pytest.raises(error_type, match=message) as error_info:
        read_columns(table_text, **columns)
    suggestions = re.findall(r"pass (\w+)=(.*?)\.(?: |$)", str(error_info.value))
    return [
        read_columns(table_text, **columns, **{name: ast.literal_eval(value)})
        for name, value in suggestions
    ]


@pytest.mark.parametrize("columns", [("a", "b"), (0, 1)])
def test_rows_with_missing_values_are_excluded_and_reported(read_table, capsys, columns):
    assert read_table("a,b\nNA,NA\n,1\n2,3\n#N/A,4\n5\n6,nan\n7,8\n", *columns) == [[2, 7], [3, 8]]
    assert capsys.readouterr().out == (
        "Read 2 rows: 'a' from 2 to 7, and 'b' from 3 to 8. "
        "Left out rows 2, 3, 5, 6 and 7 (a value is missing).\n"
    )


@pytest.mark.parametrize("statistic", STATISTIC_FUNCTIONS)
@pytest.mark.parametrize(
    "labels", [IDENTIFIERS, PERSON_NAMES, [""] * 8, range(2001, 2009), "ABABABAB"]
)
def test_labelled_summary_is_excluded_in_any_language(read_columns, capsys, statistic, labels):
    table_text = format_table(create_summary_row("合計", statistic), labels=labels)
    assert read_columns(table_text) == [X_VALUES, Y_VALUES]
    assert "Left out row 10 (the " in capsys.readouterr().out


@pytest.mark.parametrize(
    "rows",
    [
        [(), create_summary_row("", sum)],
        [
            create_summary_row("Z" + "z" * index, statistic)
            for index, statistic in enumerate([min, max, statistics.median, *STATISTIC_FUNCTIONS])
        ],
        [("Mean", 4.5, 30), ("SD", 2, 13), (), ("Source: me",)],
        [("Total", "", 241.1), create_summary_row("Mean", statistics.mean)],
        [("", "Total", 241.1)],
        [create_summary_row("Max", max)],
        [("Total", 36, 241.3)],
    ],
)
def test_summary_with_distinct_label_or_blank_line_is_excluded(read_columns, rows):
    assert read_columns(format_table(*rows)) == [X_VALUES, Y_VALUES]


@pytest.mark.parametrize(
    "rows",
    [
        *([create_summary_row("p8", statistic)] for statistic in STATISTIC_FUNCTIONS),
        [create_summary_row("", statistics.mean), create_summary_row("", statistics.stdev)],
        [("Total", 36, 30.14)],
        [create_summary_row("Mean", statistics.mean), ("Skew", 0, -0.03)],
    ],
)
def test_unlabelled_or_partly_matching_summary_is_ambiguous(read_columns, rows):
    all_columns = [X_VALUES + [row[1] for row in rows], Y_VALUES + [row[2] for row in rows]]
    table_text = format_table(*rows)
    results = apply_suggestions(read_columns, table_text, AmbiguousRowError, "rows? 10.* may be")
    assert results == [[X_VALUES, Y_VALUES], all_columns]


@pytest.mark.parametrize("columns", [("speed", "dist"), (1, 2)])
@pytest.mark.parametrize(
    "last_lines, message",
    [
        ("Total,3.5,28.25\n", "row 5 may be the sum"),
        ("Di,1,3\n,4.5,31.25\n", "row 6 may be the sum of the rows above"),
        ("Average,1.2,9.4\n", "row 5 may be the mean"),
    ],
)
def test_summary_of_short_table_is_ambiguous(read_table, last_lines, message, columns):
    with pytest.raises(AmbiguousRowError, match=f"^table.csv: {message}"):
        read_table(COMMA_TABLE + last_lines, *columns)


@pytest.mark.parametrize(
    "rows",
    [
        [create_summary_row("Median", statistics.median)],
        [create_summary_row("Range", lambda values: max(values) - min(values))],
        [(), create_summary_row("", statistics.median)],
        [(), create_summary_row("Max", max)],
    ],
)
def test_single_order_statistic_below_names_is_ambiguous(read_columns, rows):
    all_columns = [X_VALUES + [rows[-1][1]], Y_VALUES + [rows[-1][2]]]
    table_text = format_table(*rows, labels=PERSON_NAMES)
    results = apply_suggestions(read_columns, table_text, AmbiguousRowError, "may be the")
    assert results == [[X_VALUES, Y_VALUES], all_columns]


@pytest.mark.parametrize("labels", [IDENTIFIERS, PERSON_NAMES])
@pytest.mark.parametrize(
    "row", [("Total", 9, 52.3), ("p8", 8, 47.6), ("p8", 90, 500), ("p8", 36, 5)]
)
def test_last_row_without_summary_evidence_is_data(read_columns, labels, row):
    assert read_columns(format_table(row, labels=labels)) == [
        X_VALUES + [row[1]],
        Y_VALUES + [row[2]],
    ]


def test_summary_with_currency_and_percent_symbols_is_excluded(read_columns):
    rows = [*zip(PERSON_NAMES, X_VALUES, Y_VALUES, strict=True), create_summary_row("All", sum)]
    formatted_rows = [(name, f"{x}%", f"${y}") for name, x, y in rows]
    assert read_columns(format_table(*formatted_rows, labels=[])) == [X_VALUES, Y_VALUES]


@pytest.mark.parametrize("empty_row_count", [0, 40, 58, 60, 500])
def test_summary_between_long_table_and_empty_rows_is_excluded(read_columns, empty_row_count):
    x = list(range(2000))
    y = [value * value % 101 + 0.5 for value in x]
    mean_row = "Mean", statistics.mean(x), round(statistics.mean(y), 2)
    table_text = format_table(mean_row, labels=[""] * 2000, x=x, y=y) + ",,\n" * empty_row_count
    assert read_columns(table_text) == [x, y]


def format_five_row_table(labels, last_row):
    """Return a table whose x and y sum to 30 and 149 above `last_row`."""
    return format_table(last_row, labels=labels, x=[4, 7, 5, 8, 6], y=[21, 34, 27, 41, 26])


@pytest.mark.parametrize(
    "labels, last_row", [(PERSON_NAMES, ("Summe", 33, 160)), (IDENTIFIERS, ("Total", 71, 402))]
)
def test_labelled_row_near_sum_is_ambiguous(read_columns, labels, last_row):
    with pytest.raises(AmbiguousRowError, match=r"row 7 may be the sum.*rows=\(2, 6\)"):
        read_columns(format_five_row_table(labels, last_row))


@pytest.mark.parametrize(
    "labels, last_row", [(PERSON_NAMES, ("Total", 12, 48)), (IDENTIFIERS, ("p6", 33, 160))]
)
def test_row_far_from_sum_or_with_ordinary_label_is_data(read_columns, labels, last_row):
    assert len(read_columns(format_five_row_table(labels, last_row))[0]) == 6


def test_total_in_first_row_is_ambiguous(read_columns):
    header, *lines = format_table().splitlines(keepends=True)
    table_text = "".join([header, "World,36,241.1\n", *lines])
    results = apply_suggestions(read_columns, table_text, AmbiguousRowError, "row 2 may be a total")
    assert results[0] == [X_VALUES, Y_VALUES]


def test_subtotals_are_ambiguous(read_columns):
    lines = format_table().splitlines(keepends=True)
    table_text = "".join([*lines[:5], "A,10,79.2\n", *lines[5:], "B,26,161.9\n"])
    message = "rows 6 and 11 may be a total"
    assert apply_suggestions(read_columns, table_text, AmbiguousRowError, message)[0] == [
        X_VALUES,
        Y_VALUES,
    ]


@pytest.mark.parametrize(
    "measurements, sentinels",
    [
        (Y_VALUES, [-999]),
        (Y_VALUES, [-99.99, -99.99]),
        (Y_VALUES, [9999]),
        (Y_VALUES, [-200, -200]),
        (Y_VALUES, [-999, -888, 9999]),
        ([1, 2, 3, 4, 5, 1, 2, 3], [99]),
        (list(range(2, 1500, 7)), [-200] * 9),
        ([tenths / 10 for tenths in range(5, 300)], [-1] * 9),
    ],
)
def test_sentinel_value_requires_missing_argument(read_columns, measurements, sentinels):
    y = measurements[:3] + sentinels + measurements[3:]
    table_text = format_table(labels=[""] * len(y), x=range(len(y)), y=y)
    message = f"'y' has {sentinels[0]} (once|{len(sentinels)} times), first in row 5"
    filtered_columns, unfiltered_columns = apply_suggestions(
        read_columns, table_text, SentinelValueError, message
    )
    assert (filtered_columns[1], unfiltered_columns[1]) == (measurements, y)


@pytest.mark.parametrize(
    "y",
    [
        [*Y_VALUES, 480],
        [*Y_VALUES, -200],
        [0, 0, 0, 0, 1010, 1020, 1030, 1015],
        [950, 999, 1020, 870, 999, 910],
        [-2, -2, 3, 4, 6, 8, 9],
        [1, 1, 1, 10, 10, 10, 100, 100, 100, 1000, 1000, 1000],
        [9.99, 19.99, 29.99, 49.99, 99.99],
        [55, 61, 72, 80, 99, 99],
    ],
)
def test_outliers_and_repeated_values_are_data(read_columns, y):
    assert read_columns(format_table(labels=[""] * 20, x=range(20, 40), y=y))[1] == y


def test_unlisted_sentinel_is_detected_with_missing_argument(read_columns):
    table_text = format_table(("p8", 9, -999), ("p9", 10, 9999), ("p10", "n.d.", 3))
    with pytest.raises(SentinelValueError, match=r"missing=\[-999, 9999\]"):
        read_columns(table_text, missing=[-999, "n.d."])
    assert read_columns(table_text, missing=[-999, 9999, "n.d."]) == [X_VALUES, Y_VALUES]


@pytest.mark.parametrize(
    "header", ["town,2019,2020", ",2019,2020", "who,0.5,2", "Sales,by,year\n,2019,2020", ",0,100"]
)
def test_numeric_headings_are_ambiguous(read_columns, header):
    x = [value + 0.5 for value in X_VALUES]
    table_text = format_table(x=x).replace("who,x,y", header)
    results = apply_suggestions(read_columns, table_text, AmbiguousRowError, "headings", x=1, y=2)
    assert results[0] == [x, Y_VALUES]


def test_arithmetic_progression_in_first_row_is_ambiguous(read_columns):
    table_text = "1,2,3,4\n5,1,3,2\n2,6,1,1\n0,3,4,9\n"
    message = "row 1 may be numeric headings"
    results = apply_suggestions(read_columns, table_text, AmbiguousRowError, message, x=0, y=1)
    assert results[0] == [[5, 2, 0], [1, 6, 3]]
    assert read_columns(table_text.replace("4\n", "7\n"), x=0, y=1) == [[1, 5, 2, 0], [2, 1, 6, 3]]


def test_long_comment_after_first_row_is_ignored(read_table):
    table_text = "4,2\n" + "# a comment\n" * 40 + "7,10\n5,3\n"
    assert read_table(table_text, 0, 1) == [[4, 7, 5], [2, 10, 3]]


@pytest.mark.parametrize("row_names", [["1", "2", "3"], ['"1"', '"4"', '"9"'], ["0", "2", "1"]])
def test_unnamed_index_column_is_rejected_as_x(read_table, row_names):
    table_text = '"","speed","dist"\n{},4.5,2\n{},7,10\n{},8,16\n'.format(*row_names)
    with pytest.raises(IndexColumnError, match=r"row numbers.*x='speed', y='dist'.*\(2, 4\)"):
        read_table(table_text, 0, 1)
    assert read_table(table_text, 1, 2)[0] == [4.5, 7, 8]
    assert read_table(table_text, 0, 1, rows=(2, 4))[1] == [4.5, 7, 8]


def test_both_suggestions_exclude_invalid_row(read_columns):
    table_text = format_table(("p8", "oops", 1), ("p9", 9, 50))
    results = apply_suggestions(read_columns, table_text, InvalidCellError, "row 10, column 'x'")
    assert results == [[X_VALUES + [9], Y_VALUES + [50]]] * 2


@pytest.mark.parametrize("rows", [(3, 5), range(3, 6), [(3, 3), (4, 5)]])
@pytest.mark.parametrize("columns", [("x", "y"), (1, 2)])
def test_rows_argument_selects_rows(read_table, rows, columns):
    table_text = format_table(("p8", "oops", 1), ("p9", 9, 50))
    assert read_table(table_text, *columns, rows=rows) == [X_VALUES[1:4], Y_VALUES[1:4]]


def test_random_tables_lose_no_row_and_are_rarely_ambiguous(read_columns):
    rng = random.Random(0)
    error_count = 0
    for _ in range(300):
        row_count = rng.randint(4, 30)
        maximum, decimal_places = rng.choice([5, 10, 100, 5000]), rng.randint(0, 2)
        x = [round(rng.uniform(0, maximum), decimal_places) for _ in range(row_count)]
        y = [round(rng.uniform(0, maximum), decimal_places) for _ in range(row_count)]
        labels = rng.choice([[""] * 30, ["".join(rng.sample("abcdefgh", 5)) for _ in x]])
        try:
            assert read_columns(format_table(labels=labels, x=x, y=y)) == [x, y]
        except AmbiguousRowError, SentinelValueError:
            error_count += 1
    assert error_count <= 3
