"""Codes stay text in a workbook, while amounts and dates do not."""

import datetime as dt

import pyarrow as pa
import pytest

from outroll.tables.read.reading import read_batches
from outroll.tables.write.sheet_cells import Spellings
from outroll.tables.write.workbook_output import Layout, make_workbook
from tests.tables import sheets


@pytest.fixture(params=[1, 100], ids=["row by row", "at once"])
def written(request, write, tmp_path):
    def written(texts, name="x", codes=()):
        source = write(f"n,{name}\n" + "".join(f'{n},"{text}"\n' for n, text in enumerate(texts)))
        spellings, tables = Spellings(), []
        for batch in read_batches(source, rows=request.param):
            spellings.learn(batch, batch.columns, codes)
            tables.append(batch.to_arrow())
        content, _ = make_workbook(pa.concat_tables(tables), Layout(spellings=spellings))
        (tmp_path / "out.xlsx").write_bytes(content)
        return sheets.cells(tmp_path / "out.xlsx")[name]

    return written


@pytest.mark.parametrize(
    "typed",
    [
        ["250.0", "250.00"],
        ["250.0", "401.9", "428"],
        ["1.1", "1.10"],
        ["1.9", "1.10", "2.3"],
        ["1000", "1,000", "2.5"],
        ["1-2-3", "01-02-03"],
        ["13-2-03", "13-02-03"],
        ["10.11.12", "10.11.10"],
        ["4711-01-02", "4712-03-04"],
        ["2024.1.3", "2024.2.1"],
        ["1:02:03", "01:02:03"],
        ["+49", "+1", "+44"],
        ["1E5", "2E7"],
        ["12E-3", "45E-6"],
        ["(12)", "7"],
        ["5-", "6"],
        ["1.", "2."],
    ],
    ids=str,
)
def test_codes_stay_text(written, typed):
    assert [cell.value for cell in written(typed)] == typed


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (["12.50", "3.00", "0", "1,200.25"], [12.5, 3, 0, 1200.25]),
        (["3.0", "3.25", "0.0"], [3, 3.25, 0]),
        (["3", "3.25", "3.5"], [3, 3.25, 3.5]),
        (["+5", "-3"], [5, -3]),
        (["12.50-", "5-"], [-12.5, -5]),
        (["31.01.24", "01.02.24"], [dt.datetime(2024, 1, 31), dt.datetime(2024, 2, 1)]),
        (["2024-01-31", "2999-12-31"], [dt.datetime(2024, 1, 31), dt.datetime(2999, 12, 31)]),
    ],
    ids=str,
)
def test_amounts_and_dates_do_not(written, typed, meant):
    assert [cell.value for cell in written(typed)] == meant


def test_an_amount_shows_the_decimals_that_it_was_typed_with(written):
    assert {cell.number_format for cell in written(["12.50", "3.25"])} == {"0.00"}


@pytest.mark.parametrize(("name", "codes"), [("x", ["x"]), ("App version", []), ("ICD9", [])])
def test_a_column_of_codes_is_retyped_only_as_whole_numbers(written, name, codes):
    assert [cell.value for cell in written(["1.2", "3.4"], name, codes)] == ["1.2", "3.4"]
    assert [cell.value for cell in written(["12", "34"], name, codes)] == [12, 34]
