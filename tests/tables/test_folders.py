"""Folders of parts, with their partition columns, and zip archives."""

import gzip
import io
import pickle
import zipfile

import duckdb
import openpyxl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

from outroll.tables.read.reading import estimate_rows, open_table, read_batches
from tests.messages.checks import refused

ROWS = pa.table({"y": [1, 0, 1, 0], "x": [0.9, 0.6, 0.5, 0.1]})
TEXT = "y,x\n1,0.9\n0,0.6\n1,0.5\n0,0.1\n"
REGIONS = {"N": "N", "__HIVE_DEFAULT_PARTITION__": None, "a%2Fb c%25": "a/b c%"}


@pytest.fixture(params=["parquet", "csv"])
def folder(request, tmp_path):
    """As Spark lays it out, in a place whose own name is no column."""
    top = tmp_path / "run=7" / "scores"
    for region in REGIONS:
        (leaf := top / "year=2024" / f"region={region}").mkdir(parents=True)
        save = pq.write_table if request.param == "parquet" else pa.csv.write_csv
        save(ROWS, leaf / f"part-0.{request.param}")
        (leaf / f".part-0.{request.param}.crc").write_bytes(b"crc\0\0\0\2\0")
    (top / "_SUCCESS").touch()
    (top / "._SUCCESS.crc").write_bytes(b"crc\0\0\0\2\0")
    (top / "_temporary").mkdir()
    (top / "_temporary" / "part-9.csv").write_text(TEXT)
    return top


NAMINGS = {
    "folder": lambda top: top,
    "pattern": lambda top: top / "*",
    "deep pattern": lambda top: top / "year=*" / "*" / "part*",
    "expanded by the shell": lambda top: sorted(top.glob("[!.]*")),
}


@pytest.mark.parametrize("naming", NAMINGS.values(), ids=NAMINGS)
def test_partitions_are_columns(folder, naming):
    data = naming(folder)
    regions = [region for region in REGIONS.values() for _ in range(4)]
    expected = {"year": ["2024"] * 12, "region": regions}
    batches = pa.concat_tables(batch.to_arrow() for batch in read_batches(data, rows=3))
    for whole in (open_table(data).to_arrow(), batches):
        assert whole.column_names == ["y", "x", "year", "region"]
        assert whole.select(expected).to_pydict() == expected
    alone = read_batches(data, columns=["REGION"], rows=3)
    assert [text for batch in alone for text in batch.texts("region")] == regions
    assert open_table(data).kind("year") == "number"
    assert estimate_rows(data) == 12


def test_listed_files_have_the_partitions_that_lie_below_their_common_folder(folder):
    files = sorted(folder.glob("year=*/*/part*"))
    assert open_table(files).columns == ["y", "x", "region"]
    assert open_table(files[0]).columns == ["y", "x"]


def test_groups_by_a_partition(folder, evaluate, tmp_path):
    evaluation = evaluate("y", "x", data=folder, by="region")
    assert {"N", "a/b c%"} < set(evaluation.groups)
    assert evaluation.groups["N"].best.auc.value == 0.75
    assert evaluation.to_dict()["origin"]["file"] == str(folder)
    pickle.loads(pickle.dumps(evaluation)).to_html(tmp_path / "page.html")


def test_the_label_as_a_partition(tmp_path, evaluate):
    pq.write_to_dataset(ROWS, tmp_path / "set", partition_cols=["y"])
    best = evaluate("y", data=tmp_path / "set").best
    assert (best.auc.value, best.at(0.5501).tp, best.at(0.5501).fp) == (0.75, 1, 1)


def test_score_writes_the_partitions(folder, model, run, tmp_path):
    assert run("score", model, folder, "--out", tmp_path / "out.csv")[0] == 0
    assert open_table(tmp_path / "out.csv").texts("region")[::4] == list(REGIONS.values())


def test_a_partition_that_the_files_hold_too(tmp_path):
    options = "FORMAT parquet, PARTITION_BY (y), WRITE_PARTITION_COLUMNS true"
    duckdb.from_arrow(ROWS).query("t", f"COPY t TO '{tmp_path / 'set'}' ({options})")
    for table in (open_table(tmp_path / "set"), next(read_batches(tmp_path / "set"))):
        assert table.to_arrow().schema.types == ROWS.schema.types


def test_a_file_beside_the_partitions_has_no_value_for_them(tmp_path):
    (tmp_path / "region=N").mkdir()
    for name in ("_extra.csv", "region=N/part.csv"):
        (tmp_path / name).write_text(TEXT)
    (tmp_path / "region=N" / "part-without-rows.csv").touch()
    assert open_table(tmp_path).texts("region") == [None] * 4 + ["N"] * 4


def test_a_folder_without_a_table(tmp_path):
    (tmp_path / "_SUCCESS").touch()
    with refused("no-file.folder"):
        open_table(tmp_path)


def test_a_delta_table_is_refused_and_its_export_is_read(tmp_path):
    (tmp_path / "delta" / "_delta_log").mkdir(parents=True)
    for version in "01":
        pq.write_table(ROWS, tmp_path / "delta" / f"part-{version}.parquet")
    with refused("versioned-table", format_word="Delta Lake"):
        open_table(tmp_path / "delta")
    pq.write_to_dataset(ROWS, tmp_path / "export")
    assert len(open_table(tmp_path / "export")) == len(open_table(ROWS)) == 4


def zipped(path, members, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def as_parquet():
    pq.write_table(ROWS, content := io.BytesIO())
    return content.getvalue()


def as_workbook():
    book = openpyxl.Workbook()
    for row in [ROWS.column_names, *(list(row.values()) for row in ROWS.to_pylist())]:
        book.active.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


CONTENTS = {
    "csv": TEXT.encode,
    "utf-16": lambda: TEXT.encode("utf-16"),
    "gzip": lambda: gzip.compress(TEXT.encode()),
    "parquet": as_parquet,
}


@pytest.mark.parametrize("content", CONTENTS.values(), ids=CONTENTS)
def test_a_zip_that_holds_one_table(tmp_path, evaluate, content):
    members = {"data/": "", "data/t": content(), "__MACOSX/data/._t": "\0\5", "README.txt": "Hello"}
    assert evaluate("y", "x", data=zipped(tmp_path / "t.zip", members)).best.auc.value == 0.75


def test_a_zipped_workbook_is_scored(tmp_path, model, run):
    path = zipped(tmp_path / "t.zip", {"t.xlsx": as_workbook()})
    assert run("score", model, path, "--out", tmp_path / "out.csv")[0] == 0
    assert open_table(tmp_path / "out.csv").numbers("x").tolist() == [0.9, 0.6, 0.5, 0.1]


def test_rows_in_a_zip_are_estimated(tmp_path):
    path = zipped(tmp_path / "t.zip", {"t.csv": "y,s\n" + "1,0.5\n" * 10**6})
    assert estimate_rows(path) == pytest.approx(10**6, rel=0.01)


@pytest.mark.parametrize(
    ("members", "compression", "variant", "then"),
    [
        ({"a.csv": TEXT, "b.csv": TEXT}, zipfile.ZIP_STORED, "several", "a.csv"),
        ({"set/a.csv": TEXT, "set/b.csv": "y,x"}, zipfile.ZIP_STORED, "several", "set"),
        ({"a.csv": TEXT}, zipfile.ZIP_BZIP2, "locked", "a.csv"),
    ],
)
def test_a_refused_zip_is_read_once_unpacked(tmp_path, members, compression, variant, then):
    with refused(f"unusable-archive.{variant}"):
        open_table(path := zipped(tmp_path / "t.zip", members, compression))
    with zipfile.ZipFile(path) as archive:
        archive.extractall(tmp_path)
    assert len(open_table(tmp_path / then)) == 4


def test_a_zip_in_a_zip(tmp_path):
    inner = zipped(tmp_path / "inner.zip", {"t.csv": TEXT})
    with refused("unusable-archive.nested"):
        open_table(zipped(tmp_path / "t.zip", {"inner.zip": inner.read_bytes()}))
    assert len(open_table(inner)) == 4


def test_a_zip_that_unpacks_to_too_much(tmp_path, write, monkeypatch):
    monkeypatch.setattr("outroll.tables.limits.MAX_UNPACKED_BYTES", 100)
    with refused("too-large-unpacked"):
        open_table(zipped(tmp_path / "t.zip", {"t.parquet": as_parquet()}))
    assert len(open_table(write(as_parquet()))) == 4
    assert len(open_table(zipped(tmp_path / "t.zip", {"t.csv": TEXT * 20}))) == 80


def test_unusable_zips(tmp_path, write):
    content = zipped(tmp_path / "t.zip", {"t.csv": TEXT}, zipfile.ZIP_STORED).read_bytes()
    for broken in (content[:-30], content.replace(b"0.6", b"0.7")):
        with refused("damaged-file", format_word="zip"):
            open_table(write(broken, "t.zip"))
    with refused("unusable-archive.empty"):
        open_table(zipped(tmp_path / "t.zip", {"README": "Hello"}))
