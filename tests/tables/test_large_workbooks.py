"""A long sheet is loaded once, with a type for each column. A short one is loaded in all ways."""

import datetime
import random
import subprocess
import sys

import pytest
import xlsxwriter

from outroll.tables.options import ReadOptions
from outroll.tables.read.files import File
from outroll.tables.read.reading import open_table
from outroll.tables.read.sheets.workbook import tables_in
from tests.engines import inflating
from tests.messages.checks import refused

ROWS = 2000
DAY, MOMENT = datetime.date(2024, 1, 2), datetime.datetime(2024, 1, 2, 3, 4, 5, 500_000)
USUAL = {
    "fraction": (0.1234567890123456, "0.1234567890123456"),
    "count": (7, "7"),
    "word": ("a<b", "a<b"),
    "day": (DAY, "2024-01-02"),
    "truth": (True, "TRUE"),
}
ODD = [
    *USUAL.values(),
    *((text, text) for text in ("007", "nan", "true", "1e5")),
    (MOMENT, "2024-01-02 03:04:05.500"),
    (3e-14, "3e-14"),
    (-1e300, "-1e+300"),
    (False, "FALSE"),
    (None, None),
]


def write(path, rows, left=0, then=lambda book, sheet: None, **options):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd", **options}) as book:
        sheet = book.add_worksheet("Data")
        for number, row in enumerate(rows):
            sheet.write_row(number, left, row)
        then(book, sheet)
    return path


def plain_rows():
    return [list(USUAL), *([cell for cell, _ in USUAL.values()] for _ in range(ROWS))]


def cells_of(table):
    return {column: table.cells(column).to_pylist() for column in table.columns}


@pytest.mark.parametrize(("left", "inline"), [(0, False), (24, True)])
def test_odd_cells_are_read_as_they_were_written(tmp_path, left, inline):
    draw, rows = random.Random(0), plain_rows()
    expected = {column: [text] * ROWS for column, (_, text) in USUAL.items()}
    for position, column in enumerate(USUAL):
        for row, (cell, text) in zip(draw.sample(range(100, ROWS), len(ODD)), ODD, strict=True):
            rows[row + 1][position], expected[column][row] = cell, text
    path = write(tmp_path / "t.xlsx", rows, left, constant_memory=inline)
    assert cells_of(open_table(path)) == expected


def test_times_beside_dates_and_in_a_column_of_their_own(tmp_path):
    rows = [[*row, datetime.time(8, 30)] for row in plain_rows()]
    rows[0][-1] = "clock"
    for day, text in (DAY, "2024-01-02"), (datetime.time(6), "06:00:00"):
        rows[ROWS][3] = day
        cells = cells_of(open_table(write(tmp_path / "t.xlsx", rows)))
        assert cells["day"] == ["2024-01-02"] * (ROWS - 1) + [text]
        assert cells["clock"] == ["08:30:00"] * ROWS
        assert (cells["fraction"], cells["count"]) == ([0.1234567890123456] * ROWS, [7] * ROWS)


def test_what_the_sheet_shows_counts_far_down_too(tmp_path):
    def dress(book, sheet):
        sheet.set_row(1800, options={"hidden": True})
        sheet.set_row(1850, 0.5)
        sheet.write_formula(1900, 1, "=SUM(B2:B1900)", None, 7 * 1899)

    path = write(tmp_path / "t.xlsx", plain_rows(), then=dress)
    with refused("hidden-rows.some", hidden=2, row=1801):
        open_table(path)
    assert open_table(path, ReadOptions(hidden="skip")).numbers("count").sum() == 7 * (ROWS - 3)


@pytest.mark.parametrize("formula", ["=B{0}*1", "=SUM(B{0}:B{0})"])
def test_a_total_and_a_lacking_value_are_found_below_a_column_of_formulas(tmp_path, formula):
    def dress(book, sheet):
        book.calc_on_load = False
        sheet.write_row(0, 5, ["copy", "unfinished"])
        for row in range(1, ROWS + 1):
            sheet.write_formula(row, 5, formula.format(row + 1), None, 7)
            sheet.write_formula(row, 6, formula.format(row + 1), None, "" if row == 1950 else 7)
        sheet.write_formula(1900, 5, "=SUM(F2:F1900)", None, 7 * 1899)

    table = open_table(write(tmp_path / "t.xlsx", plain_rows(), then=dress))
    assert table.numbers("copy").tolist() == [7] * (ROWS - 1)
    with refused("uncalculated-formula.column", column="unfinished"):
        table.numbers("unfinished")


def test_only_a_date_loses_its_midnight(tmp_path):
    rows = plain_rows()
    rows[1500][3] = "closed at 00:00:00"
    days = cells_of(open_table(write(tmp_path / "t.xlsx", rows)))["day"]
    assert days == ["2024-01-02"] * 1499 + ["closed at 00:00:00"] + ["2024-01-02"] * (ROWS - 1500)


def test_cells_that_stop_saying_where_they_are(tmp_path):
    path = write(tmp_path / "t.xlsx", plain_rows())
    whole = cells_of(open_table(path))
    inflating.edit_sheet(path, r'(?<=<c) r="[CE]19\d\d"', "")
    assert cells_of(open_table(path)) == whole


def test_a_long_sheet_is_chosen_by_its_start(tmp_path):
    path = write(tmp_path / "t.xlsx", plain_rows(), then=lambda book, _: book.add_worksheet())
    assert tables_in(File("t", path), ReadOptions()) == {"Data": (list(USUAL), ROWS)}
    assert len(open_table(path)) == ROWS


UNDER_A_LIMIT = """
import resource, sys, psutil
from outroll.messages.errors import InputError
from outroll.tables.read.reading import open_table
from outroll.tables.read.sheets import workbook
limit = psutil.Process().memory_info().vms + int(sys.argv[2])
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
try:
    print(len(open_table(sys.argv[1])))
except InputError as error:
    print(error.code)
"""


@pytest.mark.process
@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
def test_past_the_memory_at_hand_a_workbook_is_refused_and_its_csv_is_read(tmp_path):
    def outcome(path, room):
        command = [sys.executable, "-c", UNDER_A_LIMIT, path, str(room)]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    # The rectangle is nearly empty, and within the limits.
    rows = [["y", "s"], *([row % 2, row] for row in range(10_000))]
    headings = [f"c{column}" for column in range(1500)]
    path = write(tmp_path / "t.xlsx", [rows[0] + headings, *rows[1:]])
    assert outcome(path, 450_000_000) == "workbook-beyond-memory"
    assert outcome(write(tmp_path / "narrow.xlsx", rows), 450_000_000) == "10000"
    (tmp_path / "t.csv").write_text("".join(f"{y},{s}\n" for y, s in rows))
    assert outcome(tmp_path / "t.csv", 450_000_000) == "10000"
