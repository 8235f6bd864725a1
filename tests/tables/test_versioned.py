"""The files of a Delta, Hudi or Iceberg table also hold its deleted rows."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from outroll.tables.read.reading import open_table
from tests.messages.checks import refused

ROWS = pa.table({"y": [0, 1]})
MARKS = {
    "Delta Lake": "_delta_log/00000000000000000000.json",
    "Hudi": ".hoodie/hoodie.properties",
    "Iceberg": "metadata/00001-abc.metadata.json",
    None: "metadata/notes.json",
}


def stored(folder, kind):
    for name in MARKS[kind], "data/region=N/a.parquet", "data/region=N/b.parquet":
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(ROWS, folder / name)
    files = sorted(folder.glob("data/*/*"))
    return [f"{folder}/**/*.parquet", files, folder / "data" / "region=N", folder / "data"]


@pytest.mark.parametrize("kind", ["Delta Lake", "Hudi", "Iceberg"])
def test_they_are_refused_however_they_are_named(tmp_path, monkeypatch, kind):
    names = stored(tmp_path / "t", kind)
    monkeypatch.chdir(tmp_path / "t" / "data" / "region=N")
    for data in *names, tmp_path / "t", tmp_path, "*.parquet", "a.parquet":
        with refused("versioned-table", format_word=kind):
            open_table(data)
    pq.write_table(ROWS, tmp_path / "current.parquet")
    assert len(open_table(tmp_path / "current.parquet")) == 2


def test_a_plain_folder_is_read(tmp_path):
    assert [len(open_table(data)) for data in stored(tmp_path, None)] == [4] * 4
