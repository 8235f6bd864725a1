"""Bare sums and rows of statistics are left out, and a customer with few values never is."""

import statistics

import numpy as np
import pytest
import xlsxwriter

from outroll.tables.read.reading import open_table

HEADER = ["name", "region", "plan", "age", "sales", "y"]
ROWS = [[f"c{n}", f"R{n // 8}", "basic", 20 + n * 7 % 45, 100.5 + n * n, n % 2] for n in range(25)]
NAMES = [row[0] for row in ROWS]
STATISTICS = {
    "AVERAGE": statistics.mean,
    "MEDIAN": statistics.median,
    "COUNT": len,
    "MIN": min,
    "MAX": max,
}


def text(rows):
    return "\n".join(",".join(map(str, row)) for row in [HEADER, *rows])


def summary(rows, of=sum, label=""):
    return [label, "", "", *(round(of([row[at] for row in rows]), 2) for at in (3, 4)), ""]


def grouped(make, above=False):
    """The last group is a single case."""
    groups = [ROWS[start : start + 8] for start in range(0, len(ROWS), 8)]
    return [row for g in groups for row in ([make(g), *g] if above else [*g, make(g)])]


@pytest.fixture
def read_sheet(tmp_path):
    def read_sheet(rows):
        with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
            sheet = book.add_worksheet()
            for at, row in enumerate([HEADER, *rows]):
                sheet.write_row(at, 0, row)
        return open_table(tmp_path / "t.xlsx")

    return read_sheet


@pytest.mark.parametrize("above", [False, True])
@pytest.mark.parametrize("last", [[], [summary(ROWS)], [summary(ROWS, label="Total")]])
def test_sums_without_a_label(read, read_sheet, above, last):
    rows = grouped(summary, above) + last
    for table in read(text(rows)), read_sheet(rows):
        assert table.texts("name") == NAMES
        assert [finding.code for finding in table.findings] == ["subtotals-skipped"]


def test_a_nameless_customer_among_such_sums_stays(read):
    cases = [*ROWS[:4], ["", "", "", 33, 250, ""], *ROWS[4:8]]
    table = read(text([*cases, summary(cases), *ROWS[8:], summary(ROWS[8:])]))
    assert table.numbers("sales").tolist() == [row[4] for row in cases + ROWS[8:]]


@pytest.mark.parametrize("seed", range(10))
def test_rows_that_are_merely_sparse_stay(read, seed):
    random = np.random.default_rng(seed)
    rows = [
        ["", "", "", age, sales, ""] if random.random() < 0.2 else ["c", "R", "a", age, sales, 1]
        for age, sales in random.geometric([0.5, 0.02], (200, 2))
    ]
    table = read(text([*rows, ["", "", "", 70, 90_000, ""]]))
    assert (len(table), table.findings) == (201, [])


@pytest.mark.parametrize("label", ["Average", "Mean:", "Median", "Count", "Minimum", "Maximum"])
def test_a_closing_statistic_as_values(read, label):
    of = STATISTICS.get(label.upper().removesuffix("IMUM"), statistics.mean)
    assert read(text([*ROWS, summary(ROWS, of, label)])).texts("name") == NAMES


def test_a_block_of_statistics_as_values(read):
    block = [summary(ROWS, of, name.title()) for name, of in STATISTICS.items()]
    assert read(text([*ROWS, *block, summary(ROWS, label="Total")])).texts("name") == NAMES


@pytest.mark.parametrize("name", STATISTICS)
def test_a_statistic_of_each_group_as_values(read, name):
    rows = grouped(lambda g: summary(g, STATISTICS[name], f"{g[0][1]} {name.title()}"))
    assert read(text(rows)).texts("name") == NAMES


@pytest.mark.parametrize("function", STATISTICS)
@pytest.mark.parametrize("is_named", [False, True])
def test_a_statistic_as_a_formula(read_sheet, function, is_named):
    last = [f"{function} of age" * is_named, "", "", f"={function}(D2:D26)"]
    assert read_sheet([*ROWS, last]).texts("name") == NAMES


@pytest.mark.parametrize("start", [["c25", "R3", "basic"], ["c25", "", ""], [25, "", ""]])
def test_a_customer_whose_gap_is_filled_with_the_average_stays(read_sheet, start):
    assert len(read_sheet([*ROWS, [*start, "=AVERAGE(D2:D26)"]])) == len(ROWS) + 1


@pytest.mark.parametrize(
    ("name", "of"),
    [("Max", max), ("Min", min), ("Max Weber", max), ("Count Basie", len), ("Mean Ann", np.mean)],
)
@pytest.mark.parametrize("at", [0, 9, 25])
def test_a_sparse_customer_may_have_such_a_name_and_a_value_to_match(read, name, of, at):
    age = round(of([row[3] for row in ROWS]))
    table = read(text([*ROWS[:at], [name, "", "", age, "", ""], *ROWS[at:]]))
    assert (table.texts("name")[at], len(table), table.findings) == (name, 26, [])
