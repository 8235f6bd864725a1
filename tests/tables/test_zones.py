"""A time with a zone: by the clock that was written, or in UTC."""

import datetime as dt
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from outroll.tables.read.reading import open_table

CLOCKS = [dt.datetime(2025, 7, 1, 0, 30), dt.datetime(2025, 1, 31, 23, 30), None]


def zoned(*zones):
    return [clock.replace(tzinfo=zone) for clock, zone in zip(CLOCKS, zones, strict=False)] + [None]


def offset(hours):
    return dt.timezone(dt.timedelta(hours=hours))


def check(data, moments):
    table = open_table(data)
    in_utc = [moment and moment.astimezone(dt.UTC).replace(tzinfo=None) for moment in moments]
    assert table.dates("at", as_written=True).tolist() == CLOCKS
    assert table.dates("at").tolist() == in_utc


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%dT%H:%M:%S%z", "%d/%m/%Y %I:%M %p %z", "%Y%m%dT%H%M%S%z"]
)
def test_text(spelling):
    moments = zoned(offset(2), offset(-5.5))
    check({"at": [moment and moment.strftime(spelling) for moment in moments]}, moments)


@pytest.mark.parametrize("zone", [ZoneInfo("Europe/Berlin"), offset(-5.5), offset(2), dt.UTC])
def test_stored_timestamps(zone, tmp_path):
    moments = zoned(zone, zone)
    pq.write_table(table := pa.table({"at": moments}), tmp_path / "t.parquet")
    for data in table, tmp_path / "t.parquet", pd.DataFrame({"at": moments}), {"at": moments}:
        check(data, moments)


def test_polars():
    frame = pl.DataFrame({"at": CLOCKS}).select(pl.col("at").dt.replace_time_zone("Asia/Tokyo"))
    check(frame, zoned(offset(9), offset(9)))


@pytest.mark.parametrize("frame", [dict, pd.DataFrame])
def test_objects_of_several_zones(frame):
    moments = zoned(offset(2), offset(1))
    check(frame({"at": moments}), moments)


def test_unix_time_has_no_other_clock():
    read = open_table({"at": [1_700_000_000]}).dates("at", as_written=True)
    assert read[0] == np.datetime64(1_700_000_000, "s")
