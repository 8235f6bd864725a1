"""Synthetic tables for the training tests."""

from dataclasses import replace
from datetime import timedelta
from functools import cache

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

import outroll
from outroll.training.learners.base import TrainingSet

LEARNERS = ("boosted-trees", "forest", "tree", "logistic", "neural-net")


def customers(rows=400, seed=0):
    """A column of every kind, with gaps. Only `noise` has no bearing on `bought`."""
    rng = np.random.default_rng(seed)
    age, spend = rng.integers(18, 80, rows), rng.lognormal(4, 1, rows).round(2)
    postcode = rng.choice(["01234", "04109", "80331"], rows)
    plan = rng.choice(["1", "2", "3+", "None", "family"], rows)
    joined = np.datetime64("2021-01-01") + rng.integers(0, 1000, rows)
    no_spend = rng.random(rows) < 0.1
    log_odds = (
        (age - 50) / 12
        + (np.log(spend) - 4) * 0.7
        + 1.0 * (postcode == "01234")
        + 1.0 * np.isin(plan, ["None", "2"])
        + 1.0 * ~np.is_busday(joined)
        + 1.5 * no_spend
        - 2
    )
    return pd.DataFrame(
        {
            "customer_id": [f"{number:06}" for number in range(seed * rows, (seed + 1) * rows)],
            "age": age,
            "spend": np.where(no_spend, np.nan, spend),
            "postcode": postcode,
            "plan": np.where(rng.random(rows) < 0.05, None, plan),
            "joined": joined.astype(str),
            "noise": rng.normal(size=rows).round(4),
            "bought": np.where(log_odds + rng.logistic(size=rows) > 0, "yes", "no"),
        }
    )


def awkward(rows, seed):
    """Gaps, digits beyond float32, huge and tiny scales, and codes that only new rows have."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(4, rows))
    codes = rng.integers(0, 9 if seed else 7, rows)
    values = np.array([z[0], 1.7e9 + z[1], z[2] * 1e60, z[3] * 1e-12, codes])
    is_positive = z.sum(axis=0) + codes % 3 + rng.normal(size=rows) > 1
    values[0, rng.random(rows) < 0.2] = np.nan
    if seed:
        values[1, ::9] = np.nan
    return TrainingSet(values, [0, 0, 0, 0, 9], is_positive, None)


@cache
def trained(learner, calibrate=False):
    return outroll.train(customers(), "bought", learners=[learner], calibrate=calibrate)


def unwarned(model):
    """So that the findings of its scoring are all about the new rows."""
    return replace(model, warnings=())


def quick(data, label="bought", **options):
    return outroll.train(data, label, **{"learners": ["logistic"], **options})


def findings(run, code):
    return [finding for finding in run.evaluation.findings if finding.code == code]


def fields(run, code):
    """Of the one finding with that code."""
    [finding] = findings(run, code)
    return finding.fields


def messages(run, code):
    return [finding.message for finding in run.evaluation.findings if finding.code == code]


def held_out(folder, data, label="bought", **options):
    """The run and the rows that `scored` wrote."""
    path = folder / "scored.parquet"
    return quick(data, label, scored=path, **options), pd.read_parquet(path)


def visits(rows=400, seed=0):
    """Every column needs format 2 of the model file, `fever` because -9999 means missing."""
    rng = np.random.default_rng(seed)
    stay, clock = rng.integers(0, 500_000, rows), rng.integers(0, 1440, rows)
    fever, huge, urgent = rng.normal(size=rows).round(2), rng.random(rows), rng.random(rows) < 0.3
    log_odds = stay / 100_000 + 2 * (clock < 300) + fever + 2 * huge + urgent - 4
    return pd.DataFrame(
        {
            "stay": pd.to_timedelta(stay, unit="s").astype(str),
            "arrival": pd.to_datetime(clock, unit="m").strftime("%H:%M"),
            "created_at": rng.integers(1_600_000_000, 1_700_000_000, rows),
            "odds": huge * 1e200,
            "urgent": np.where(urgent, "true", None),
            "fever": np.where(rng.random(rows) < 0.1, -9999, fever),
            "back": np.where(log_odds + rng.logistic(size=rows) > 0, "yes", "no"),
        }
    )


def claims(rows=600, seed=0):
    """Every column needs format 3 of the model file, `paid` because it earns a warning."""
    rng = np.random.default_rng(seed)
    dx, age = rng.choice(["250.0", "250.00", "345.1"], rows), rng.integers(18, 80, rows)
    filed = pd.Timestamp("2025-01-01") + pd.to_timedelta(rng.integers(0, 10**7, rows), "s")
    upheld = (dx == "250.00") + age / 30 + filed.hour / 12 + rng.logistic(size=rows) > 3
    return pd.DataFrame(
        {
            "dx": dx,
            "age": np.where(rng.random(rows) < 0.1, -9999, age),
            "filed": filed.strftime("%Y-%m-%dT%H:%M:%S+02:00"),
            "paid": np.where(upheld & (rng.random(rows) < 0.5), "yes", None),
            "upheld": np.where(upheld, "yes", "no"),
        }
    )


def write_contracts(path, rows=100):
    """Spark's INT96 timestamps, where an open contract ends on 9999-12-31."""
    rng = np.random.default_rng(0)
    is_open = rng.random(rows) < 0.4
    ends = np.datetime64("2024-01-01", "us") + rng.integers(0, 300, rows).astype("m8[D]")
    ends[is_open] = np.datetime64("9999-12-31")
    table = pa.table({"ends": ends, "back": is_open ^ (rng.random(rows) < 0.2)})
    pq.write_table(table, path, use_deprecated_int96_timestamps=True, store_schema=False)
    return path


def write_stays(path, is_1904=False, rows=200):
    """A workbook of durations: `stay` takes a day or more, and `plan` has a few values."""
    rng = np.random.default_rng(0)
    stays = rng.integers(86_400, 90 * 86_400, rows)
    plans = rng.choice([0, 12, 18, 23, 24, 36.25, 59 * 24, 60 * 24, 61 * 24], rows)
    book = openpyxl.Workbook()
    if is_1904:
        book.epoch = openpyxl.utils.datetime.CALENDAR_MAC_1904
    book.active.append(["stay", "plan", "back"])
    for stay, plan in zip(stays.tolist(), plans.tolist(), strict=True):
        back = stay / 1e6 - plan % 5 + rng.logistic() > 2
        book.active.append([timedelta(seconds=stay), timedelta(hours=plan), int(back)])
    book.save(path)
    return path
