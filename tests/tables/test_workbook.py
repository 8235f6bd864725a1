import datetime
import zipfile

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal

from outroll.errors import InputError
from outroll.tables.options import ReadOptions
from outroll.tables.reading import open_table, read_batches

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
    assert table.where(1) == "row 7 of sheet 'Data' of t.xlsx"


def test_numbers_stored_as_text_follow_the_rules_for_text(workbook):
    path = workbook(Data=[["x", "y"], ["1.234", "a"], ["950", "b"]])
    with pytest.raises(InputError, match="--decimal"):
        open_table(path).numbers("x")
    assert open_table(path, ReadOptions(decimal=",")).numbers("x").tolist() == [1234, 950]


def test_choice_of_sheet(workbook):
    path = workbook(Notes=[["Read me"]], Empty=[], Old=SCORES, New=[*SCORES, [1, 0.5]])
    with pytest.raises(InputError, match=r"several sheets that fit: 'Old', 'New'.*--sheet"):
        open_table(path)
    with pytest.raises(InputError, match=r"no sheet 'x'.*'Notes'"):
        open_table(path, ReadOptions(sheet="x"))
    with pytest.raises(InputError, match="is empty"):
        open_table(path, ReadOptions(sheet="Empty"))
    assert [len(batch) for batch in read_batches(path, ReadOptions(sheet="new"), rows=2)] == [2, 1]


def test_the_columns_needed_pick_the_sheet(workbook):
    path = workbook(Prices=[["item", "price"], ["bike", 500]], Scores=SCORES)
    assert open_table(path, needs=["Y"]).columns == ["y", "s"]
    with pytest.raises(InputError, match="No sheet of"):
        open_table(path, needs=["z"])


def test_damaged_and_foreign_archives(workbook, write, tmp_path):
    with pytest.raises(InputError, match="truncated Excel"):
        open_table(write(workbook(Data=SCORES).read_bytes()[:2000], "cut.xlsx"))
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("t.csv", "y,s")
    with pytest.raises(InputError, match="Unpack it first"):
        open_table(tmp_path / "t.zip")


def test_limit_on_unpacked_size(workbook, monkeypatch):
    monkeypatch.setattr("outroll.tables.formats.workbook.MAX_WORKBOOK_BYTES", 1000)
    with pytest.raises(InputError, match="limit for a workbook"):
        open_table(workbook(Data=SCORES))


def test_a_far_off_cell_counts_only_if_it_holds_something(workbook):
    path = workbook(Data=SCORES)
    book = openpyxl.load_workbook(path)
    book.active["ZZ200000"].number_format = "0.0"
    book.save(path)
    assert len(open_table(path)) == 2
    book.active["ZZ200000"] = 1
    book.save(path)
    with pytest.raises(InputError, match="spans 200,000 rows and 702 columns"):
        open_table(path)
