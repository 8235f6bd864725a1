"""No value changes on its way into a workbook."""

import datetime as dt
import tempfile
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

from outroll.tables import limits
from outroll.tables.options import ReadOptions
from outroll.tables.read.reading import open_table, read_batches
from outroll.tables.write.sheet_cells import Spellings
from outroll.tables.write.workbook_output import Layout
from outroll.tables.write.writing import write_table
from tests.messages.checks import refused
from tests.tables import sheets

HOSTILE = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "{=A1}", "http://a.example", "<r>a<b&</r>", " a\nb "]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.xlsx"


def written(out, source, rows=slice(None), **reading):
    """In batches of two rows, so that no one batch tells what a column is."""
    spellings, tables = Spellings(), []
    for batch in read_batches(source, ReadOptions(**reading), rows=2):
        spellings.learn(batch, batch.columns)
        tables.append(batch.to_arrow())
    write_table(out, [pa.concat_tables(tables)[rows]], layout=Layout(spellings=spellings))
    return sheets.values(out)


def as_file(write, texts):
    return write("n,x\n" + "".join(f'{n},"{text}"\n' for n, text in enumerate(texts)))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (["12", "-0.5", "", "1e-05", "NA", "inf"], [12, -0.5, None, 1e-5, "NA", "inf"]),
        (["1,234.5", "1,000", "(3)"], [1234.5, 1000, -3]),
        (["39.7 %", "5%"], [0.397, 0.05]),
        (["€1,200.50", "€3"], [1200.5, 3]),
        (["", "", "2024-03-01"], [None, None, dt.datetime(2024, 3, 1)]),
        (["31/01/2024", "01/02/2024"], [dt.datetime(2024, 1, 31), dt.datetime(2024, 2, 1)]),
        (["01/31/2024", "01/02/2024"], [dt.datetime(2024, 1, 31), dt.datetime(2024, 1, 2)]),
        (["2024-03-01 10:00:00.250"], [dt.datetime(2024, 3, 1, 10, 0, 0, 250_000)]),
        (["2024-03-01T10:00:00+02:00"], [dt.datetime(2024, 3, 1, 8)]),
        (["1899-12-31", "1900-03-01"], ["1899-12-31", dt.datetime(1900, 3, 1)]),
        (["36:15:00", "0:00:30"], [dt.timedelta(hours=36.25), dt.timedelta(seconds=30)]),
    ],
)
def test_typed_numbers_and_dates_become_what_they_mean(write, out, typed, meant):
    assert written(out, as_file(write, typed))["x"] == meant


@pytest.mark.parametrize(
    "typed",
    [
        ["80331", "10115", "01067"],
        ["1", "2", "4111111111111111"],
        ["+491711234567", "+4930123456"],
        ["12E3", "45E6"],
        ["€3", "€4", "$5"],
        ["01/02/2024", "03/04/2024"],
        ["2024-03", "2024-04"],
        ["2024-03-01 10:00Z", "2024-03-01 10:00"],
        ["1", "2", "2024-03-01", "2024-03-02"],
        HOSTILE,
    ],
    ids=str,
)
def test_what_would_change_or_is_in_doubt_stays_text(write, out, typed):
    assert written(out, as_file(write, typed))["x"] == typed
    assert {cell.data_type for cell in sheets.cells(out)["x"]} == {"s"}


def test_rows_that_are_not_written_still_settle_what_the_others_mean(write, out):
    source = write("zip;sum\n01067;1,5\n80331;2,5\n10115;1.200\n")
    assert written(out, source, rows=slice(2, 3)) == {"zip": ["10115"], "sum": [1200]}


def test_a_declared_code_stays_as_typed_among_numbers(write, out):
    source = as_file(write, ["1", "unknown", "3"])
    assert written(out, source, missing="unknown")["x"] == [1, "unknown", 3]


def test_stored_types(out):
    moment = dt.datetime(2024, 7, 1, 10, tzinfo=dt.UTC)
    columns = {
        "float": ([0.1 + 0.2, np.nan, -np.inf], [0.1 + 0.2, None, "-inf"]),
        "float32": (pa.array([0.1, None, 2], pa.float32()), [0.1, None, 2]),
        "long": ([2**62 + 1, 5, None], ["4611686018427387905", "5", None]),
        "int": ([999_999_999_999_999, -1, None], [999_999_999_999_999, -1, None]),
        "decimal": ([Decimal("1.10"), None, None], [1.1, None, None]),
        "truth": ([True, False, None], [True, False, None]),
        "date": (
            [dt.date(1900, 2, 28), dt.date(9999, 12, 31), None],
            ["1900-02-28", dt.datetime(9999, 12, 31), None],
        ),
        "zoned": (
            pa.array([moment, None, None], pa.timestamp("ns", "Europe/Berlin")),
            [moment.replace(tzinfo=None), None, None],
        ),
        "span": (
            [dt.timedelta(hours=30), -dt.timedelta(days=1), None],
            [dt.timedelta(hours=30), "-1 day, 0:00:00", None],
        ),
        "category": (pa.array(["a", None, "a"]).dictionary_encode(), ["a", None, "a"]),
        "list": ([[1, 2], [], None], ["[1, 2]", "[]", None]),
        "nothing": ([None] * 3, [None] * 3),
        "=name": ([1, 2, 3], [1, 2, 3]),
    }
    write_table(out, [pa.table({name: given for name, (given, _) in columns.items()})])
    assert sheets.values(out) == {name: meant for name, (_, meant) in columns.items()}
    assert "UTC" in sheets.cells(out)["zoned"][0].number_format
    assert sheets.cells(out)["truth"][0].data_type == "b"


@pytest.mark.process
def test_libreoffice_shows_what_was_typed(write, out):
    columns = {
        "text": HOSTILE,
        "zip": ["01067", "80331"] * 4,
        "id": ["123456789012345", "7"] * 4,
        "day": ["1900-03-01", "2024-02-29", "1850-01-01", "9999-12-31"] * 2,
        "moment": ["2024-03-01 10:00:00 UTC"] * 8,
        "share": ["39.75%", "5.0%"] * 4,
        "sum": ["1,200.50 €", "3.00 €"] * 4,
    }
    written(out, columns)
    shown = sheets.as_libreoffice_shows(out)
    assert {name: [row[name] for row in shown] for name in columns} == columns


@pytest.mark.parametrize("letter", ["a", "😀"])
def test_text_too_long_for_a_cell_is_cut_and_said_to_be(out, letter):
    fits = letter * (32_767 // (len(letter.encode("utf-16-le")) // 2))
    table = pa.table({"note": [fits, fits + letter]})
    [finding] = write_table(out, [table])
    whole, cut = sheets.values(out)["note"]
    assert whole == fits and cut.endswith(f"{letter} [cut]")
    assert len(cut.encode("utf-16-le")) <= 2 * 32_767
    assert finding.code == "text-cut" and finding.fields["columns"] == ["note"]
    write_table(out.with_suffix(".csv"), [table])
    assert open_table(out.with_suffix(".csv")).texts("note") == [fits, fits + letter]


def test_no_row_is_dropped_without_a_word(out):
    with refused("too-large-for-excel", count=1_048_576, most=1_048_575):
        write_table(out, [pa.table({"n": np.zeros(limits.SHEET_ROWS + 1)})])
    assert not out.exists()


def test_the_file_does_not_depend_on_the_day(out):
    write_table(out, [pa.table({"n": [1]})])
    assert sheets.openpyxl.load_workbook(out).properties.created.year == 2000


def test_a_full_disk_is_one_message_and_leaves_nothing(out, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    out.write_text("before")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr("zipfile.ZipFile.write", fail)
    with refused("disk-full.temporary"):
        write_table(out, [pa.table({"n": [1]})])
    assert list(tmp_path.iterdir()) == [out] and out.read_text() == "before"
