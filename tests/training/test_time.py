"""Time in each of its forms is a feature, and a model trained on one form scores the others."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import outroll
from outroll.tables.read.reading import open_table
from tests.messages.checks import refused
from tests.training.samples import findings, quick

ROWS = 600
HOUR, DAY = 3600, 86_400
rng = np.random.default_rng(0)
STAYS = rng.integers(0, 10 * DAY, ROWS)
CLOCKS = rng.integers(0, 24 * 60, ROWS) * 60
MOMENTS = rng.integers(1_600_000_000, 1_640_000_000, ROWS)
COIN = rng.random(ROWS) < 0.5
ON_A_WEEKEND = pd.to_datetime(MOMENTS, unit="s").day_of_week >= 5


def column(*cells):
    return open_table({"x": list(cells)})


def kinds(run):
    return {used.column: used.kind for used in run.evaluation.training.features}


def each(spell):
    return lambda seconds: [spell(int(s)) for s in seconds]


def printed(pattern):
    return lambda seconds: pd.to_datetime(seconds, unit="s").strftime(pattern)


DURATIONS = {
    "hours": each(lambda s: f"{s // HOUR}:{s // 60 % 60:02}:{s % 60:02}"),
    "pandas": lambda seconds: pd.to_timedelta(seconds, unit="s").astype(str),
    "python": each(lambda s: str(datetime.timedelta(seconds=s))),
    "iso": each(lambda s: pd.Timedelta(seconds=s).isoformat()),
    "units": each(lambda s: f"{s // HOUR}h {s // 60 % 60}m {s % 60}s"),
    "timedelta": lambda seconds: pd.Series(pd.to_timedelta(seconds, unit="s")),
    "numpy": lambda seconds: seconds.astype("timedelta64[s]"),
    "arrow": lambda seconds: pa.array(seconds * 10**9, pa.duration("ns")),
    "polars": lambda seconds: pl.Series(seconds * 1000).cast(pl.Duration("ms")),
    "interval": lambda seconds: pa.array(
        [pa.MonthDayNano([0, s // DAY, s % DAY * 10**9]) for s in seconds.tolist()]
    ),
}
TIMES_OF_DAY = {
    "minutes": printed("%H:%M"),
    "seconds": printed("%H:%M:%S"),
    "twelve hours": printed("%I:%M %p"),
    "objects": lambda seconds: list(pd.to_datetime(seconds, unit="s").time),
    "arrow": lambda seconds: pa.array(seconds.astype(np.int32), pa.time32("s")),
}
DATES = {
    "iso": printed("%Y-%m-%d %H:%M:%S"),
    "stored": lambda seconds: seconds.astype("datetime64[s]"),
    "underscore": printed("%Y-%m-%d_%H-%M-%S"),
    "packed": lambda seconds: printed("%Y%m%d%H%M%S")(seconds).astype(np.int64),
    "seconds": lambda seconds: seconds,
    "fractions": lambda seconds: seconds + 0.25,
    "milliseconds": lambda seconds: seconds * 1000 + 999,
    "microseconds as floats": lambda seconds: seconds * 1e6,
    "nanoseconds": lambda seconds: seconds * 10**9 + 123_456_789,
    "nanoseconds as text": lambda seconds: (seconds * 10**9 + 1).astype(str),
}
FAMILIES = {
    "duration": (DURATIONS, STAYS, STAYS > 4 * DAY),
    "clock": (TIMES_OF_DAY, CLOCKS, (CLOCKS > 21 * HOUR) | (CLOCKS < 4 * HOUR)),
    "date": (DATES, MOMENTS, ON_A_WEEKEND),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("kind", "spelling"), [(kind, name) for kind in FAMILIES for name in FAMILIES[kind][0]]
)
def test_a_model_trained_on_one_spelling_scores_all(tmp_path, kind, spelling):
    spellings, seconds, label = FAMILIES[kind]
    table = {"time": spellings[spelling](seconds), "y": label}
    run = quick(table, "y", keep="time", save=tmp_path / "m")
    assert kinds(run) == {"time": kind} and run.evaluation.best.auc.value > 0.99
    model, expected = outroll.load(tmp_path / "m"), run.model.predict_proba(table)
    for spell in spellings.values():
        assert_array_equal(model.predict_proba({"time": spell(seconds)}), expected)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("kind", ["duration", "clock"])
def test_stored_times_score_alike_after_they_were_written(tmp_path, kind, suffix):
    spellings, seconds, label = FAMILIES[kind]
    table = {"time": spellings["arrow"](seconds), "y": label}
    model = quick(table, "y", keep="time").model
    model.score(table, out := tmp_path / f"out.{suffix}")
    assert_array_equal(model.predict_proba(out), model.predict_proba(table))


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("36:15:00", 36.25 * HOUR),
        ("36:15", 36.25 * HOUR),
        ("-0:30:00", -1800),
        ("1:23.5", 83.5),
        ("0:00:01,25", 1.25),
        ("2 days 03:00:00", 51 * HOUR),
        ("1 day, 3:00:00.500000", 27 * HOUR + 0.5),
        ("-1 days +23:00:00", -HOUR),
        ("-1 day, 23:00:00", -HOUR),
        ("-1 days -02:00:00", -26 * HOUR),
        ("-1.02:00:00", -26 * HOUR),
        ("+02 03:00:00.000000", 51 * HOUR),
        ("P2DT3H", 51 * HOUR),
        ("PT1,5M", 90),
        ("P1M", 365.25 * DAY / 12),
        ("P2W", 14 * DAY),
        ("-PT1H30M", -5400),
        ("P-1DT23H0M0S", -HOUR),
        ("-1h30m", -5400),
        ("-1d -2h", -26 * HOUR),
        ("1 hour, 5 mins", 3900),
        ("3.5 days", 84 * HOUR),
        ("250 ms", 0.25),
        ("12:05 AM", 300),
        ("2 p.m.", 14 * HOUR),
        ("14:30 Uhr", 14.5 * HOUR),
        ("01:00:00+02:00", 23 * HOUR),
        ("n/a", np.nan),
    ],
)
def test_spellings_of_durations(text, seconds):
    assert_array_equal(column(text).durations("x"), [seconds])


@pytest.mark.parametrize(
    "cells",
    [
        ["2D", "3D"],
        ["5m", "12m"],
        ["4:3", "16:9"],
        ["P1", "P2"],
        ["PT", "P"],
        ["08:00-09:00", "09:00-10:00"],
        ["5 kg", "7 kg"],
        ["1:75", "2:80"],
        ["13:00 PM", "14:00 PM"],
        ["1 year", "2 years"] * 200 + ["10+ years"],
    ],
)
def test_what_only_looks_like_a_duration_is_text(cells):
    assert column(*cells).kind("x") == "text"


def test_minutes_beside_hours_are_refused_until_written_in_full():
    seconds = 3000 + STAYS % 1200
    full = DURATIONS["hours"](seconds)
    table = {"time": [text.removeprefix("0:") for text in full], "c": COIN, "y": seconds > 3500}
    with refused("ambiguous-cell", ("ignore", "time")):
        quick(table, "y")
    assert quick(table | {"time": full}, "y", keep="time").evaluation.best.auc.value > 0.99
    assert quick(table, "y", ignore="time").model.columns == ["c"]
    assert column("08:15", "17:15:30").kind("x") == "clock"


def test_a_bare_number_is_no_duration_until_it_has_a_unit():
    model = quick({"stay": DURATIONS["hours"](STAYS), "y": STAYS > DAY}, "y", keep="stay").model
    with refused("stray-cell", cell="90", row=1):
        model.predict_proba({"stay": [90]})
    assert model.predict_proba({"stay": ["90 min"]}) == model.predict_proba({"stay": ["1:30:00"]})
    with pytest.warns(UserWarning, match=r"out-of-range.* 0:\d\d:\d\d to 239:\d\d:\d\d"):
        model.predict_proba({"stay": ["2 years"]})


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-13_14:30:00",
        "2024-03-13t14:30:00",
        "2024-03-13-14:30",
        "2024-03-13 - 14:30",
        "2024-03-13-14.30.00.000000",
        "2024-03-13T14-30-00Z",
        "2024/03/13@14:30",
        "2024:03:13 14:30:00",
        "13.03.2024,14:30",
        "13.03.2024 14.30",
        "13.03.2024 um 14:30 Uhr",
        "13/03/2024 14h30",
        "13/03/2024 | 14:30",
        "March 13, 2024 at 2:30 PM",
        "13/Mar/2024:07:30:00 -0700",
        "13MAR2024:14:30:00",
        "13MAR24:14:30:00",
        "Wed Mar 13 14:30:00 2024",
        "Wed Mar 13 15:30:00 +0100 2024",
        "20240313T143000Z",
        "20240313_1430",
        "202403131430",
        "1710340200",
        "1.7103402E+12",
    ],
)
def test_other_ways_to_join_date_and_time(text):
    assert column(text).dates("x")[0] == np.datetime64("2024-03-13T14:30:00")


@pytest.mark.parametrize("number", [45_000, 0, -1_600_000_000, 16_000_000_000])
def test_a_number_of_no_known_unit_is_no_date(number):
    model = quick({"day": DATES["iso"](MOMENTS), "y": ON_A_WEEKEND}, "y", keep="day").model
    with refused("stray-cell", column="day"):
        model.predict_proba({"day": [number]})


@pytest.mark.parametrize(
    ("name", "numbers", "label", "kind"),
    [
        ("createdAt", MOMENTS, COIN, "date"),
        ("event_ts", 1_600_000_000 + 30 * rng.permutation(ROWS), COIN, "date"),
        ("c3", MOMENTS, ON_A_WEEKEND, "date"),
        ("c3", MOMENTS * 10**9 + 1, ON_A_WEEKEND, "date"),
        ("c3", MOMENTS // DAY * DAY, COIN, "date"),
        ("c3", MOMENTS, MOMENTS > 1_620_000_000, "number"),
        ("revenue", MOMENTS // 10**6 * 10**6, COIN, "number"),
        ("npi", rng.integers(1_003_000_000, 1_999_999_999, ROWS), COIN, "number"),
        ("branch", 1_600_000_000 + CLOCKS % 7 * 10**7 + STAYS % 300, COIN, "number"),
        ("cpu_time", MOMENTS, COIN, "number"),
        ("lifetime", MOMENTS, COIN, "number"),
        ("time", STAYS, COIN, "number"),
        ("date", printed("%Y%m%d%H")(MOMENTS).astype(int), COIN, "number"),
        ("ticket", 1_600_000_000 + rng.permutation(ROWS), COIN, None),
        ("order_id", MOMENTS, COIN, None),
    ],
)
def test_unix_time_is_told_from_ids_and_amounts(name, numbers, label, kind):
    keep = () if label is COIN else name  # It gives the label away.
    run = quick({name: numbers, "x": STAYS % 7, "y": label}, "y", keep=keep, random_split=True)
    assert kinds(run).get(name) == kind


def test_zero_in_unix_time_means_never(tmp_path):
    never = rng.random(ROWS) < 0.2
    table = {"closed_at": np.where(never, 0, MOMENTS), "y": ON_A_WEEKEND | never}
    # A tenth is turned, since a leak would need `keep`, which ends the search for missing codes.
    table["y"] = table["y"] ^ (np.arange(ROWS) % 10 == 0)
    run = quick(table, "y", save=tmp_path / "m")
    assert kinds(run) == {"closed_at": "date"} and not findings(run, "missing-code")
    scores = outroll.load(tmp_path / "m").predict_proba({"closed_at": [0, -1, None]})
    assert scores[0] == scores[1] == scores[2] > 0.5


@pytest.mark.parametrize("spelling", ["hours", "arrow"])
def test_split_by_takes_durations(spelling):
    table = {"age": DURATIONS[spelling](STAYS), "x": CLOCKS, "y": COIN}
    assert quick(table, "y", split_by="age").evaluation.rows == 180


@pytest.mark.parametrize(
    ("file", "auc"), [("epoch_seconds.csv", 0.8), ("duration.csv", 0.9), ("duration.parquet", 0.9)]
)
def test_the_shared_cases(shared, file, auc):
    assert quick(shared / "cases" / file, "y").evaluation.best.auc.value > auc


@pytest.mark.parametrize("pattern", ["{} months", "1:{}0", "0{}:00"])
def test_a_few_repeated_times_are_categories(pattern):
    steps = STAYS % 5 + 1
    run = quick(
        {"plan": [pattern.format(step) for step in steps], "bought": steps % 2}, keep="plan"
    )
    assert run.evaluation.training.features[0].kind == "category"
    assert run.evaluation.best.auc.value == 1
