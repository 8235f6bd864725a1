"""How often `check` raises any alarm when nothing has changed, on tables that invite one."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

import outroll
from benchmarks.coverage.checking import is_alarmed


class Case(NamedTuple):
    reference: int
    rows: int
    columns: int = 5
    periods: int = 1
    # The learner of a model as the reference, with further options of `train`; else a table is.
    training: tuple = ()
    base: float = -1.5
    runs: int = 200

    def __str__(self):
        how = ", ".join(map(str, self.training)) or "a table"
        return f"{how}{', rare positives' * (self.base < -3)}"


CASES = (
    Case(5000, 50),
    Case(50, 50),
    Case(50, 5000),
    Case(1000, 1000),
    Case(5000, 5000, base=-5.5),
    Case(1000, 50, 100, runs=60),
    Case(50, 1000, 100, runs=60),
    Case(1000, 600, periods=12, runs=100),
    Case(1000, 12_000, periods=12, runs=100),
    Case(1000, 600, 100, 12, runs=40),
    Case(5000, 10**6, runs=20),
    Case(10**6, 10**6, periods=12, runs=10),
    Case(100, 1000, training=("logistic",), runs=100),
    Case(1000, 50, training=("logistic",), runs=100),
    Case(1000, 10_000, training=("tree", "refit"), runs=60),
    Case(1000, 3000, training=("forest", "refit"), runs=40),
    Case(1000, 3000, training=("boosted-trees", "folds"), runs=40),
    Case(1000, 3000, training=("boosted-trees", "values"), runs=100),
    Case(3000, 600, periods=12, training=("logistic", "values"), runs=60),
)
_OPTIONS = {"refit": {"refit": True}, "folds": {"folds": 3}}
_OPTIONS["values"] = {"value": "tp=20,fp=-5", "threshold": "profit"}


def customers(rows, columns, base, rng):
    """Correlated columns of five kinds in turn: skewed, with gaps, tied, and two of categories."""
    common = rng.normal(size=rows)
    table = {}
    for place in range(columns):
        number = 0.6 * common + 0.8 * rng.normal(size=rows)
        kind = place % 5
        if kind == 0:
            column = np.exp(number)
        elif kind == 1:
            column = np.where(rng.random(rows) < 0.05, np.nan, number)
        elif kind == 2:
            column = np.maximum(np.rint(number - 0.8), 0)  # nine in ten are 0
        elif kind == 3:
            column = np.array(["rare", "low", "high"])[np.searchsorted([-2.6, 0], number)]
        else:  # 200 values with a long tail
            column = np.char.add("town ", np.arange(200).astype(str))[rng.zipf(1.4, rows) % 200]
        table[f"column {place}"] = column
    chances = expit(base + 1.3 * common)
    labels = rng.random(rows) < chances
    if not 3 <= labels.sum() <= rows - 3:
        return customers(rows, columns, base, rng)
    return table | {"y": labels}, chances


def run(case, number):
    rng = np.random.default_rng([case.reference, case.rows, case.columns, case.periods, number])
    past, past_scores = customers(case.reference, case.columns, case.base, rng)
    new, scores = customers(case.rows, case.columns, case.base, rng)
    options = {}
    if case.periods > 1:
        new["month"], options["period"] = np.arange(case.rows) % case.periods, "month"
    if not case.training:
        past["score"], new["score"] = past_scores, scores
        return outroll.check(past, new, label="y", score="score", **options)
    learner, *more = case.training
    training = _OPTIONS[more[0]] if more else {}
    model = outroll.train(past, "y", learners=learner, effort="quick", **training).model
    return outroll.check(model, new, **options)


def false_alarms():
    yield ["reference", "its rows", "new rows", "columns", "periods", "runs", "any alarm"]
    for case in CASES:
        fired = np.mean([is_alarmed(run(case, number)) for number in range(case.runs)])
        yield [str(case), *(f"{n:,}" for n in (*case[:4], case.runs)), f"{fired:.1%}"]
