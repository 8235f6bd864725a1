import datetime
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

from outroll.tables.options import ReadOptions
from outroll.tables.read.reading import open_table, read_batches
from tests.messages.checks import refused

SCORES = [["y", "s"], [1, 0.9], [0, 0.1]]


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    return workbook


def test_cells_keep_their_meaning(workbook):
    rows = [
        [],
        [None, "Customers"],
        [],
        [None, "id", "s", "mixed", "region", "ok", "day"],
        [None, "007", 0.1234567890123456, 1.234, "NA", True, datetime.date(2024, 1, 2)],
        [],
        [None, "008", 1e-14, "0,5", "EU", False, "31.01.2024"],
        [None, 9, "NA", 3e-14, "NA", True, None],
    ]
    table = open_table(workbook(Data=rows))
    assert table.texts("id") == ["007", "008", "9"]
    assert_array_equal(table.numbers("s"), [0.1234567890123456, 1e-14, np.nan])
    assert table.numbers("mixed").tolist() == [1.234, 0.5, 3e-14]
    assert table.categories("region").names == ["EU", "NA"]
    assert table.texts("ok") == ["TRUE", "FALSE", "TRUE"]
    assert_array_equal(table.dates("day"), np.array(["2024-01-02", "2024-01-31", "NaT"], "M8[s]"))
    assert table.where(1).fields == {"row": 7, "sheet_name": "Data", "file": "t.xlsx"}


def test_numbers_stored_as_text_follow_the_rules_for_text(workbook):
    path = workbook(Data=[["x", "y"], ["1.234", "a"], ["950", "b"]])
    with refused("ambiguous-cell", ("decimal", ",")):
        open_table(path).numbers("x")
    assert open_table(path, ReadOptions(decimal=",")).numbers("x").tolist() == [1234, 950]


def test_choice_of_sheet(workbook):
    path = workbook(Notes=[["Read me"]], Empty=[], Old=SCORES, New=[*SCORES, [1, 0.5]])
    with refused("several-sheets", "sheet", sheet_names=["Old", "New"]):
        open_table(path)
    with refused("no-sheet.named", sheet_name="x", sheet_names=["Notes", "Empty", "Old", "New"]):
        open_table(path, ReadOptions(sheet="x"))
    with refused("empty-file"):
        open_table(path, ReadOptions(sheet="Empty"))
    assert [len(batch) for batch in read_batches(path, ReadOptions(sheet="new"), rows=2)] == [2, 1]


def test_the_columns_needed_pick_the_sheet(workbook):
    path = workbook(Prices=[["item", "price"], ["bike", 500]], Scores=SCORES)
    assert open_table(path, needs=["Y"]).columns == ["y", "s"]
    with refused("no-sheet.with-columns", "sheet", columns=["z"]):
        open_table(path, needs=["z"])


def test_damaged_workbook(workbook, write):
    with refused("damaged-file", format_word="Excel"):
        open_table(write(workbook(Data=SCORES).read_bytes()[:2000], "cut.xlsx"))


def test_limit_on_unpacked_size(workbook, read, monkeypatch):
    monkeypatch.setattr("outroll.tables.limits.MAX_UNPACKED_BYTES", 1000)
    with refused("too-large-unpacked"):
        open_table(workbook(Data=SCORES))
    assert len(read("y,s\n" + "1,0.9\n" * 1000)) == 1000


def test_a_far_off_cell_counts_only_if_it_holds_something(workbook):
    path = workbook(Data=SCORES)
    book = openpyxl.load_workbook(path)
    book.active["ZZ200000"].number_format = "0.0"
    book.save(path)
    assert len(open_table(path)) == 2
    book.active["ZZ200000"] = 1
    book.save(path)
    table = open_table(path)
    assert len(table) == 2
    assert (table.findings[-1].code, table.findings[-1].fields["row"]) == (
        "footer-skipped",
        200_000,
    )


def hours(count):
    return datetime.timedelta(hours=count)


@pytest.mark.parametrize("epoch", [CALENDAR_WINDOWS_1900, CALENDAR_MAC_1904])
@pytest.mark.parametrize("margin", [0, 1, 3])
def test_durations_and_times_of_day_are_no_dates(workbook, epoch, margin):
    rows = [
        ["Exported", datetime.date(2024, 3, 1)],
        [],
        ["y", "stay", "long", "clock"],
        [1, hours(36.25), hours(24), datetime.time(8, 30)],
        [0, hours(2), hours(60 * 24), datetime.time(0, 0)],
        [1, "NA", hours(59 * 24), datetime.time(23, 59, 59, 500_000)],
        [0, hours(-3), hours(10_000), None],
    ]
    book = openpyxl.Workbook()
    book.epoch = epoch
    for row in [[]] * margin + rows:
        book.active.append([None] * margin + row)
    book.save(path := workbook(Data=SCORES))
    table = open_table(path)
    assert table.texts("stay") == ["36:15:00", "02:00:00", "NA", "-03:00:00"]
    assert table.texts("long") == ["24:00:00", "1440:00:00", "1416:00:00", "10000:00:00"]
    assert table.texts("clock") == ["08:30:00", "00:00:00", "23:59:59.500", None]


def test_hours_past_midnight_in_a_format_for_the_clock(workbook):
    book = openpyxl.load_workbook(path := workbook(Data=[["y", "t"], [1, 0.25], [0, 1.5]]))
    for cell in ("B2", "B3"):
        book.active[cell].number_format = "h:mm"
    book.save(path)
    assert open_table(path).texts("t") == ["06:00:00", "36:00:00"]


def test_early_dates_stay_dates(workbook):
    first, later = datetime.date(1900, 1, 1), datetime.date(1985, 6, 7)
    rows = [["unknown", "born", "zero"], [first, first, datetime.time(0)], [first, later, later]]
    table = open_table(workbook(Data=rows))
    assert table.texts("unknown") == ["1900-01-01", "1900-01-01"]
    assert table.texts("born") == ["1900-01-01", "1985-06-07"]
    assert table.texts("zero") == ["1899-12-31", "1985-06-07"]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_score_writes_durations_back_as_they_were(workbook, model, run, tmp_path, name):
    path = workbook(Data=[["x", "stay"], [0.5, hours(36.25)], [0.1, hours(-3)]])
    assert run("score", model, path, "--out", tmp_path / name)[0] == 0
    assert open_table(tmp_path / name).texts("stay") == ["36:15:00", "-03:00:00"]


def xls(folder):
    """Written by xlwt, with a title above the table."""
    return Path(__file__).with_name("customers.xls")


def ods(folder):
    def word(text):
        return f'office:value-type="string"><text:p>{text}</text:p>'

    def typed(kind, value):
        attribute = "value" if kind == "float" else f"{kind}-value"
        return f'office:value-type="{kind}" office:{attribute}="{value}"><text:p>shown</text:p>'

    kinds = ["float", "date", "time", "boolean"]
    rows = [
        [word("Customers")],
        [">"],
        map(word, ["y", "s", "day", "stay", "ok"]),
        [
            word("yes"),
            *map(typed, kinds, [0.1234567890123456, "2024-01-02", "PT36H15M00S", "true"]),
        ],
        [word("no"), *map(typed, kinds, [0.1, "2024-01-31", "PT02H00M00S", "false"])],
    ]
    lines = ("".join(f"<table:table-cell {c}</table:table-cell>" for c in row) for row in rows)
    grid = "".join(f"<table:table-row>{line}</table:table-row>" for line in lines)
    with zipfile.ZipFile(folder / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Data">{grid}</table:table>')
    return folder / "t.ods"


@pytest.mark.parametrize("save", [xls, ods])
def test_other_kinds_of_workbook(tmp_path, save):
    table = open_table(save(tmp_path))
    assert table.to_arrow().to_pydict() == {
        "y": ["yes", "no"],
        "s": [0.1234567890123456, 0.1],
        "day": ["2024-01-02", "2024-01-31"],
        "stay": ["36:15:00", "02:00:00"],
        "ok": ["TRUE", "FALSE"],
    }
    assert table.where(1).fields["row"] == 5


def test_a_real_xls(shared):
    table = open_table(shared / "data" / "formats" / "titanic3.xls")
    assert (len(table), table.numbers("survived").sum()) == (1309, 500)
