"""Files that are sparse, or small on disk and large in memory, are read rightly."""

import json
import zipfile
from pathlib import Path

import duckdb
import fastexcel
import numpy as np
import pyarrow as pa
import pytest

from outroll.tables.options import ReadOptions
from outroll.tables.read import statistical
from outroll.tables.read.files import File
from outroll.tables.read.parquet import Parquet
from outroll.tables.read.reading import open_table, read_batches
from outroll.tables.read.sheets.opening import contents_of
from tests.engines import inflating
from tests.messages.checks import refused


def cells_of(path):
    return contents_of(File("t", path), closely=True).cells


@pytest.mark.parametrize("kind", ["xlsx", "ods"])
def test_a_far_row_of_the_table_keeps_its_number(tmp_path, kind):
    path = tmp_path / "t"
    if kind == "xlsx":
        inflating.workbook(path, 40, {(899_999, 0): 1, (899_999, 1): 1, (3, 16_000): 7})
    else:
        gap = '<table:table-row table:number-rows-repeated="899958"/>'
        inflating.ods(path, gap + "<table:table-row>{cell}{cell}</table:table-row>")
    table = open_table(path, ReadOptions(sheet="data"))
    assert table.numbers("s").tolist() == [*inflating.rows(40)[1], 1]
    assert [table.where(row).fields["row"] for row in (39, 40)] == [41, 900_000]
    assert cells_of(path) < 20_000


def test_a_value_under_no_heading_near_the_table_is_still_refused(tmp_path):
    inflating.workbook(tmp_path / "t", 1200, {(1300, 9000): "x"})
    with refused("under-no-heading.cell", row=1301, cell="x"):
        open_table(tmp_path / "t")


def test_a_note_beside_the_table_is_cleared_or_given_a_heading(tmp_path):
    inflating.workbook(tmp_path / "t", 1200, {(1100, 4): "note"})
    with refused("under-no-heading.cell"):
        open_table(tmp_path / "t")
    for others in {}, {(1100, 4): "note", (0, 4): "notes"}:
        inflating.workbook(tmp_path / "t", 1200, others)
        assert len(open_table(tmp_path / "t")) == 1200


@pytest.mark.parametrize("edit", [(r'ref="A1:\w+"', 'ref="A1:B41"'), ("<dimension[^>]*>", "")])
def test_the_stated_size_of_a_sheet_is_not_trusted(tmp_path, edit):
    inflating.workbook_with_a_stray_cell(tmp_path / "t")
    inflating.edit_sheet(tmp_path / "t", *edit)
    assert cells_of(tmp_path / "t") < 20_000
    assert open_table(tmp_path / "t").findings[0].fields["row"] == 999_999


def test_the_last_cell_of_a_sheet_is_a_stray(tmp_path):
    inflating.workbook(tmp_path / "t", 40, {(1_048_575, 16_383): "x"})
    table = open_table(tmp_path / "t")
    assert (len(table), table.findings[0].key) == (40, "footer-skipped.strays")


def test_cells_that_do_not_say_where_they_are(tmp_path):
    inflating.workbook(tmp_path / "t", 40, {(499_999, 0): 1})
    inflating.edit_sheet(tmp_path / "t", r'(?<=<c) r="\w+"', "")
    assert cells_of(tmp_path / "t") < 20_000
    assert open_table(tmp_path / "t").where(40).fields["row"] == 500_000


def test_empty_styled_rows_to_the_end_of_an_ods_sheet(tmp_path):
    cells = '<table:table-cell table:style-name="ce1" table:number-columns-repeated="16384"/>'
    rows = f'<table:table-row table:number-rows-repeated="1048535">{cells}</table:table-row>'
    inflating.ods(tmp_path / "t", rows)
    assert (cells_of(tmp_path / "t"), len(open_table(tmp_path / "t"))) == (82, 40)


@pytest.mark.parametrize(
    "make", [inflating.workbook_with_a_diagonal, inflating.ods_with_a_repeated_row]
)
def test_a_vast_sheet_in_a_small_file_is_refused(tmp_path, make):
    make(tmp_path / "t")
    with refused("sheet-too-large", sheet_name="Data", most=25_000_000):
        open_table(tmp_path / "t")


def test_repeated_text_counts_towards_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("outroll.tables.limits.MAX_UNPACKED_BYTES", 50_000_000)
    inflating.workbook_with_a_shared_string(tmp_path / "xlsx")
    inflating.ods(
        tmp_path / "ods",
        '<table:table-row table:number-rows-repeated="20000"><table:table-cell '
        f'office:value-type="string"><text:p>{"a" * 5000}</text:p></table:table-cell>'
        "</table:table-row>",
    )
    for name, repeats, text in (
        ("columns", 'table:number-columns-repeated="1000"', "a" * 60_000),
        ("spaces", "", 'a<text:s text:c="120000000"/>b'),
    ):
        cell = f'<table:table-cell {repeats} office:value-type="string"><text:p>{text}</text:p>'
        inflating.ods(
            tmp_path / name, f"<table:table-row>{cell}</table:table-cell></table:table-row>"
        )
    for name in "xlsx", "ods", "columns", "spaces":
        with refused("too-large-unpacked"):
            open_table(tmp_path / name)


def test_an_xls_sheet_is_as_large_as_it_loads():
    path = Path(__file__).with_name("customers.xls")
    sheet = fastexcel.read_excel(path).load_sheet(0, header_row=None, skip_rows=0, dtypes="string")
    assert cells_of(path) == sheet.height * sheet.width


@pytest.mark.parametrize("columns", [None, ["note"]])
def test_parquet_batches_follow_what_the_last_one_took(tmp_path, columns):
    notes = inflating.repeated(60_000, ["a" * 2000, "b" * 2000])
    inflating.parquet(tmp_path / "t", len(notes), notes)
    sizes = [len(one) for one in read_batches(tmp_path / "t", columns=columns, memory=32_000_000)]
    assert sum(sizes) == 60_000 and 500 < max(sizes) < 1500


def test_parquet_batches_of_short_text_have_the_rows_asked_for(tmp_path):
    inflating.parquet(tmp_path / "t", 50_000, inflating.repeated(50_000, ["a", "b"]))
    sizes = [len(batch) for batch in read_batches(tmp_path / "t", rows=20_000)]
    assert sizes == [20_000, 20_000, 10_000]


def test_one_long_text_is_not_taken_for_many(tmp_path):
    inflating.parquet(tmp_path / "t", 50_000, pa.array(["a" * 50_000, *["b"] * 49_999]))
    assert Parquet(File("t", tmp_path / "t"), ReadOptions()).row_bytes("note") < 100


def test_a_dictionary_does_not_grow_with_a_row_group(tmp_path):
    ids = pa.array(np.arange(10**12, 10**12 + 500_000)).cast(pa.string())
    inflating.parquet(tmp_path / "t", len(ids), ids)
    batches = read_batches(tmp_path / "t", columns=["note"], rows=50_000)
    assert max(batch.cells("note").nbytes for batch in batches) < 2_000_000


def test_a_few_rows_of_parquet_are_those_of_the_whole(tmp_path):
    notes = [None if row % 7 == 0 else f"{row:05}" * 400 for row in range(30_000)]
    inflating.parquet(tmp_path / "t", len(notes), pa.array(notes), row_group_size=13_000)
    rows = [0, 1, 8300, 12_999, 13_000, 29_999]
    assert open_table(tmp_path / "t").take(rows).few_texts("note") == [notes[row] for row in rows]


def test_a_relation_with_long_text_comes_in_small_batches():
    relation = duckdb.sql("select i, repeat('a', 2000) as note from range(20000) t(i)")
    sizes = [len(batch) for batch in read_batches(relation, memory=100_000_000)]
    assert sum(sizes) == 20_000 and max(sizes) * 2000 < 10_000_000


@pytest.mark.parametrize("rows", [7, 1000])
def test_optional_keys_read_as_the_json_module_does(tmp_path, short_runs, rows):
    random = np.random.default_rng(0)
    objects = [
        {"y": str(row), **{f"k{key}": f"v{row}" for key in random.integers(0, 30, 2)}}
        for row in range(200)
    ]
    objects[0] |= {f"k{key}": None for key in range(30)}
    (tmp_path / "t").write_text("".join(f"{json.dumps(one)}\n" for one in objects))
    expected = [dict.fromkeys(objects[0]) | one for one in objects]
    batches = read_batches(tmp_path / "t", rows=rows)
    assert [row for batch in batches for row in batch.to_arrow().to_pylist()] == expected
    few = open_table(tmp_path / "t").take(slice(0, 200, 3)).few_texts("k4")
    assert few == [one["k4"] for one in expected[::3]]


def test_a_huge_object_is_read_once_its_values_are_rows(write):
    values = '{"y": 1, "s": 0.123456789012345678},' * 150_000
    assert len(open_table(write(f"[{values[:-1]}]"))) == 150_000
    assert len(open_table(write('{"y": 1, "s": "%s"}\n{"y": 0}' % ("a" * 6_000_000)))) == 2


def test_totals_are_found_above_many_blank_lines(read, short_runs):
    table = read("y,s\n1,0.9\n0,0.1\nTotal,1\n" + "\n" * 5000)
    assert len(table) == 2 and table.findings[0].code == "footer-skipped"


def test_text_and_rows_that_a_statistical_file_does_not_state(tmp_path):
    import pandas as pd
    import pyreadstat

    frame = pd.DataFrame({"y": np.arange(3000.0), "note": "a" * 20_000})
    frame.to_stata(tmp_path / "t.dta", version=118, convert_strl=["note"])
    pyreadstat.write_xport(frame[["y"]], tmp_path / "t.xpt")
    with zipfile.ZipFile(tmp_path / "t.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(tmp_path / "t.xpt", "t.xpt")
    stata, sas = (
        statistical.shape_of(File(name, tmp_path / name), ReadOptions())
        for name in ("t.dta", "t.zip")
    )
    assert stata.text_bytes == 3000 * 20_000
    assert 3000 <= sas.rows <= 3400


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(("indent", "between"), [(None, "\n"), (None, ","), (2, ",\n")])
def test_json_rows_are_counted_however_they_lie_on_lines(tmp_path, encoding, indent, between):
    objects = (json.dumps({"y": row % 2, "s": {"p": row}}, indent=indent) for row in range(500))
    (path := tmp_path / "t").write_text(f"[{between.join(objects)}]\n", encoding)
    assert File("t", path).text_size().rows == len(open_table(path)) == 500
