import datetime
import decimal
import io
import json
import os
import subprocess
import sys

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_array_equal

from outroll.messages.places import line_of, row_of
from outroll.tables.options import ReadOptions
from outroll.tables.read.reading import estimate_rows, open_table, read_batches
from tests.messages.checks import refused

NAME = 'a "b"; [c].d'
COLUMNS = {
    "y": ["Yes", "No", None, " yes", "Yes"],
    NAME: [0.30000000000000004, None, 1e-300, -0.0, 1.234],
    "n": [3, 1, 2, None, 1],
    "ok": [True, False, None, True, True],
    "day": [datetime.date(2024, 1, day) for day in range(1, 6)],
}


def parquet(folder):
    pq.write_table(pa.table(COLUMNS), folder / "it's [1].parquet", row_group_size=2)
    return folder / "it's [1].parquet"


def json_file(folder, **style):
    rows = pa.table(COLUMNS).to_pylist()
    pieces = [json.dumps(each, default=str, **style) for each in ([rows] if style else rows)]
    (folder / "t.jsonl").write_text("\n".join(pieces))
    return folder / "t.jsonl"


SOURCES = {
    "dict": lambda folder: COLUMNS,
    "records": lambda folder: pa.table(COLUMNS).to_pylist(),
    "pandas": lambda folder: pd.DataFrame(COLUMNS, index=list("edcba")),
    "pandas nullable": lambda folder: pd.DataFrame(COLUMNS).convert_dtypes(),
    "pandas categories": lambda folder: pd.DataFrame(COLUMNS).astype("category"),
    "polars": lambda folder: pl.DataFrame(COLUMNS),
    "polars categories": lambda folder: pl.DataFrame(COLUMNS).cast({"y": pl.Categorical}),
    "polars lazy": lambda folder: pl.LazyFrame(COLUMNS),
    "arrow": lambda folder: pa.concat_tables([pa.table(COLUMNS)] * 3)[3:13][2:7],
    "duckdb": lambda folder: duckdb.from_arrow(pa.table(COLUMNS)),
    "parquet": parquet,
    "json lines": json_file,
    "json array": lambda folder: json_file(folder, indent=2),
}


def spelled(tables, column):
    found = [table.categories(column) for table in tables]
    return [
        each.names[code].lower() if code >= 0 else None for each in found for code in each.codes
    ]


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
@pytest.mark.parametrize("rows", [None, 2])
def test_every_source_reads_alike(tmp_path, source, rows):
    data = source(tmp_path)
    tables = list(read_batches(data, rows=rows)) if rows else [open_table(data)]
    assert tables[0].columns == list(COLUMNS)
    assert [tables[0].kind(c) for c in COLUMNS] == ["text", "number", "number", "text", "date"]
    assert spelled(tables, "y") == ["yes", "no", None, "yes", "yes"]
    assert spelled(tables, "n") == ["3", "1", "2", None, "1"]
    assert spelled(tables, "ok") == ["true", "false", None, "true", "true"]
    numbers = np.concatenate([table.numbers(NAME) for table in tables])
    assert_array_equal(numbers, np.array(COLUMNS[NAME], float))
    assert tables[-1].dates("day")[-1] == np.datetime64("2024-01-05")
    assert [text for table in tables for text in table.texts("y")] == COLUMNS["y"]


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_batches_of_some_columns(tmp_path, source):
    batches = list(read_batches(source(tmp_path), columns=[NAME.upper(), "Y"], rows=2))
    assert [batch.to_arrow().shape for batch in batches] == [(2, 2), (2, 2), (1, 2)]
    assert batches[2].numbers(NAME).tolist() == [1.234]
    assert spelled(batches, "y") == ["yes", "no", None, "yes", "yes"]
    with refused("unknown-column", name="z"):
        list(read_batches(source(tmp_path), columns=["z"]))


def test_stored_types():
    table = open_table(
        pa.table(
            {
                "money": [decimal.Decimal("0.30"), None],
                "single": pa.array([0.1, 0.2], pa.float32()),
                "moment": [pd.Timestamp("2024-01-01 01:00", tz="Europe/Berlin"), None],
                "list": [[1], [2]],
                "nothing": [None, None],
            }
        )
    )
    assert_array_equal(table.numbers("money"), [0.3, np.nan])
    assert table.numbers("single")[0] == float(np.float32(0.1))
    assert table.dates("moment")[0] == np.datetime64("2024-01-01T00:00")
    assert (table.kind("list"), table.texts("list")) == ("text", ["[1]", "[2]"])
    assert np.isnan(table.numbers("nothing")).all()
    assert table.categories("nothing").names == []


def test_types_that_only_pandas_or_polars_have():
    frame = pd.DataFrame(
        {"band": pd.cut([1, 9], [0, 5, 10]), "month": pd.PeriodIndex(["2022-03", None], freq="M")},
        index=pd.Index(["Ann", "Bob"], name="customer"),
    )
    table = open_table(frame)
    assert table.texts("customer") == ["Ann", "Bob"]
    assert table.categories("band").names == ["(0, 5]", "(5, 10]"]
    assert table.dates("month")[0] == np.datetime64("2022-03-01")
    with refused("not-a-table.series"):
        open_table(frame.iloc[0])
    wide, wait = pl.Series([1, 2], dtype=pl.Int128), [datetime.timedelta(days=7), None]
    table = open_table(pl.DataFrame({"wide": wide, "record": [{"a": "x"}] * 2, "wait": wait}))
    assert table.numbers("wide").tolist() == [1, 2]
    assert table.take([1]).texts("record") == ["{'a': 'x'}"]
    assert table.texts("wait") == ["7 days, 0:00:00", None]


def test_floats_are_not_copied():
    scores = np.linspace(0, 1, 100)
    assert np.shares_memory(open_table({"s": scores}).numbers("s"), scores)
    assert scores.flags.writeable


def test_parquet_columns_load_only_when_asked_for(tmp_path):
    noise = np.random.default_rng(0).random(100_000)
    pq.write_table(pa.table({f"c{i}": noise for i in range(20)}), tmp_path / "t.parquet")
    before = pa.total_allocated_bytes()
    table = open_table(tmp_path / "t.parquet")
    assert_array_equal(table.numbers("c7"), noise)
    assert all(len(table.glance(column)) for column in table.columns)
    assert pa.total_allocated_bytes() - before < 3 * noise.nbytes


@pytest.mark.parametrize(
    ("data", "key"),
    [
        ({"a": [1], "b": [1, 2]}, "not-a-table.lengths"),
        ({"a": []}, "empty-table"),
        (pd.DataFrame(), "empty-table"),
        (np.zeros((3, 2)), "not-a-table"),
        (None, "not-a-table"),
        ([], "no-file.list"),
        ("nowhere.csv", "no-file"),
        ("nowhere*.csv", "no-file.pattern"),
        ("scheme://nowhere/t.csv", "no-file.url"),
    ],
)
def test_refusals(data, key):
    with refused(key):
        open_table(data)


def test_truncated_parquet(write, tmp_path):
    with refused("damaged-file", format_word="Parquet"):
        open_table(write(parquet(tmp_path).read_bytes()[:-20], "cut"))


def test_several_files_each_in_its_own_dialect(write, tmp_path):
    write("y,s\nyes,0.9\n", "a.csv")
    write("y,s\n", "b.csv")
    write("Title\nS;Y\n0,2;no\n0,4;YES\n", "c.csv")
    pq.write_table(pa.table({"y": ["no"], "s": [0.1]}), tmp_path / "d.parquet")
    table = open_table(str(tmp_path / "*"))
    assert table.numbers("s").tolist() == [0.9, 0.2, 0.4, 0.1]
    assert table.categories("y").codes.tolist() == [1, 0, 1, 0]
    assert table.to_arrow()["s"].to_pylist() == ["0.9", "0,2", "0,4", "0.1"]
    assert [table.where(2), table.where(3)] == [line_of(4, "c.csv"), row_of(1, "d.parquet")]
    assert len(table.paths) == 4
    batches = list(read_batches(tmp_path / "*", columns=["s"]))
    assert [batch.numbers("s").tolist() for batch in batches] == [[0.9], [0.2, 0.4], [0.1]]


def test_files_that_do_not_go_together(write):
    first = write("y,s\n1,0.9\n", "a.csv")
    with refused("files-differ", file="b.csv", columns=["s"], first_file="a.csv"):
        open_table([first, write("y,p\n1,0.9\n", "b.csv")])
    with refused("file-given-twice"):
        open_table([first, first.parent / "*.csv"])


def test_standard_input_can_be_read_twice(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("ä;s\n1;0,5\n".encode("cp1252"))))
    assert estimate_rows("-") == 1
    assert open_table("-").numbers("s").tolist() == [0.5]
    assert next(read_batches("-")).where(0) == line_of(2, "standard input")


@pytest.mark.process
def test_the_copy_of_standard_input_is_closed_when_read_and_gone_at_the_end():
    script = """
import psutil
from outroll.tables.read.reading import open_table
(path,) = open_table("-").paths
assert path.exists() and not any(path.samefile(f.path) for f in psutil.Process().open_files())
print(path)
"""
    copy = subprocess.check_output([sys.executable, "-c", script], input="y,s\n1,2\n", text=True)
    assert "outroll-" in copy
    assert not os.path.exists(copy.strip())


def test_json_lines_with_gaps_and_mixed_types(read, short_runs):
    rows = ['{"y": 1, "s": 0.5}'] * 40 + ["", '{"s": "n/a", "y": "0", "id": 12345678901234567891}']
    table = read("\n".join(rows))
    assert table.categories("y").names == ["0", "1"]
    assert table.texts("id")[-2:] == [None, "12345678901234567891"]
    assert table.where(40) == line_of(42, "t.csv")
    with refused("broken-json", row=43):
        read("\n".join([*rows, '{"y": 1, "s"']))


def test_json_numbers_keep_their_spelling_and_keys_their_column(read):
    table = read('{"s": 0.50, "a b": 1, "no": null}\n{"s": 1.234, "a  b ": [true]}\n{"s": 343}\n')
    assert table.to_arrow().to_pydict() == {
        "s": ["0.50", "1.234", "343"],
        "a b": ["1", "[true]", None],
        "no": [None] * 3,
    }
    assert table.numbers("s").tolist() == [0.5, 1.234, 343]


def test_batches_keep_the_decimal_mark_they_settled_on(write):
    batches = read_batches(write("x;y\n0,5;a\n1.234;b\n"), rows=1)
    assert [batch.numbers("x")[0] for batch in batches] == [0.5, 1234]


@pytest.mark.parametrize(
    ("content", "method"),
    [
        ('x,y\n1.234,a\n"1.234,5",b\n', "numbers"),
        ("x,y\n13/01/2024,a\n01/02/2024,a\n01/13/2024,b\n", "dates"),
    ],
)
def test_a_later_batch_that_contradicts_is_reported(write, content, method):
    *earlier, last = read_batches(write(content), rows=1)
    for batch in earlier:
        getattr(batch, method)("x")
    with refused("ambiguous-cell", column="x") as caught:
        getattr(last, method)("x")
    assert str(last.where(0)) in str(caught.value)


def test_memory_bounds_a_batch(write, short_runs):
    path = write("y,s\n" + "1,0.5\n" * 5000)
    sizes = [len(batch) for batch in read_batches(path, ReadOptions(), memory=100_000)]
    assert sum(sizes) == 5000
    assert max(sizes) < 1000


def test_estimates(write, tmp_path):
    assert estimate_rows(parquet(tmp_path)) == estimate_rows(COLUMNS) == 5
    assert estimate_rows(write("y,s\n" + "1,0.5\n" * 10**6)) == pytest.approx(10**6, rel=0.01)
    assert estimate_rows(duckdb.sql("select 1")) is None


@pytest.mark.process
def test_small_inputs_load_no_heavy_library(write, tmp_path):
    script = """
import sys
import numpy as np
from outroll.tables.cells import arrays
from outroll.tables.labels import labels
from outroll.tables.read import reading
from outroll.tables.scores import exports
from outroll.tables.write import writing
labels.read_labels(np.array(["yes", "no"]))
assert "pyarrow" not in sys.modules
for path in sys.argv[2:]:
    table = reading.open_table(path)
    for column in table.columns:
        table.kind(column), table.categories(column), table.texts(column)
    writing.write_table(sys.argv[1], [table.take([0]).to_arrow()])
print(sorted({"pandas", "polars", "numba", "duckdb", "scipy"} & set(sys.modules)))
"""
    paths = [write("y;s;d\nä;5 %;1.2.2024\n;\n"), parquet(tmp_path), json_file(tmp_path)]
    command = [sys.executable, "-c", script, tmp_path / "out.csv", *paths]
    assert subprocess.check_output(command, text=True) == "[]\n"
