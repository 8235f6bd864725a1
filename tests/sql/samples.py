"""Synthetic tables with a column of every kind, and the cells that SQL could get wrong."""

import datetime
import unicodedata
from dataclasses import replace
from decimal import Decimal
from functools import cache

import numpy as np
import pyarrow as pa

import outroll
from outroll.model.predictors.trees import Trees
from tests.training.samples import quick

HOSTILE = "O'Brien'); --"
NAMES = [HOSTILE, "Köln", "Straße", "New York", "ΟΔΟΣ", "Việt", "a\\b", "Nan", "-5%", "None"]
SPELLINGS = [
    *(change(name) for name in NAMES for change in (str.upper, str.lower, " {}\t".format)),
    *(unicodedata.normalize("NFD", one) for one in ("KÖLN", "Việt", "VIỆT")),
    *("Koln", "STRASSE", "new \u00a0  york", "New\nYork", "NewYork", "\ufeffKö\u200bln", "οδοσ"),
    *('"Köln"', "' köln '", '="Köln"', '"Köln', '""Köln""', "'-5%", "-5", "_", "%", "elsewhere"),
    *("", "  ", "NULL", "Null", "NaN", "#N/A", "\\N", "n/a", " N/A ", None),
]
CODES = [
    *("1", "1.0", "1.000", "+1", "1,00", "01", "10", "10.0", "100", "1.", "1 .0", "2.5", "2,5"),
    *("2.50", "01234", "1234", "1234.00", "001234", "-7", "-7.0", "-9999", "-9999.0", None),
]


def _gaps(rng, cells, kind=None):
    return pa.array([None if rng.random() < 0.1 else cell for cell in cells], kind)


def table(rows=500, seed=0):
    rng = np.random.default_rng(seed)
    start = datetime.datetime(2023, 1, 1)
    numbers = {name: rng.integers(0, 10**8, rows) for name in ("seen", "stay", "clock", "unix")}
    picks = {name: rng.integers(0, 60, rows) for name in ("city", "code", "dx", "dept", "member")}
    age, spend = rng.integers(18, 80, rows), rng.lognormal(4, 1, rows).round(2)
    log_odds = (age - 50) / 20 + np.log(spend) - 4 + sum(p % 2 - 0.5 for p in picks.values())
    log_odds += sum(one / 1e8 - 0.5 for one in numbers.values())

    def picked(name, cells):
        return [cells[at % len(cells)] for at in picks[name]]

    def spans(name, most):
        return [datetime.timedelta(seconds=int(one * most // 10**8)) for one in numbers[name]]

    return pa.table(
        {
            "age": np.where(rng.random(rows) < 0.1, -9999, age),
            "spend": _gaps(rng, spend.tolist()),
            "tiny": rng.normal(size=rows) * 1e-40,
            "huge": rng.random(rows) * 1e200,
            "price": [Decimal(int(cents)) / 100 for cents in rng.integers(100, 9000, rows)],
            "mobile": rng.integers(0, 2, rows),
            'the "city"; --': _gaps(rng, picked("city", NAMES)),
            "code": picked("code", ["1", "10", "2.5", "01234", "-7", "x"]),
            "dx": picked("dx", ["250.0", "250.00", "345.1", "401"]),
            "dept": picked("dept", [10, 20, 300, 4]),
            "member": _gaps(rng, picked("member", [True, False])),
            "seen": _gaps(rng, [start + one for one in spans("seen", 10**8)]),
            "born": [(start - one).date() for one in spans("stay", 3 * 10**9)][::-1],
            "stay": _gaps(rng, spans("stay", 500_000)),
            "arrival": [(start + one).time() for one in spans("clock", 86_400)],
            "created_at": 1_600_000_000 + numbers["unix"],
            "bought": np.where(2 * log_odds + rng.logistic(size=rows) > 0, "yes", "no"),
        }
    )


@cache
def new_rows():
    """Ordinary rows, but that each column starts with its awkward cells."""
    rows = table(150, seed=1).drop_columns("bought")
    moments = ["2024-02-29T23:59:59.9999", "2100-03-01", "1969-12-31T23:00:00.5", "2000-02-29"]
    awkward = {
        "age": [None, 999, 99999, -5, 10**15],
        "spend": [float("nan"), float("inf"), 1e300, -1e300, 1e7, -1e7, 0.0, -9999.0],
        "tiny": [0.0, 1.0, -1e90, None],
        "mobile": [None, 2],
        'the "city"; --': SPELLINGS,
        "code": CODES,
        "dx": ["250", "250,0", " 250.00", "250.000", "345,1", "401.0", "345.10", None],
        "dept": [None, 30, -9999],
        "seen": [*map(datetime.datetime.fromisoformat, moments), datetime.datetime(9999, 12, 31)],
        "born": [None, datetime.date(1, 1, 1), datetime.date(1900, 3, 1)],
        "stay": [datetime.timedelta(days=400, microseconds=500_000), datetime.timedelta(0)],
        "arrival": [None, datetime.time(0), datetime.time(23, 59, 59, 250_000)],
        "created_at": [0, -1, None, 1_650_000_000_123, 1_650_000_000_123_456],
    }
    for place, (name, cells) in enumerate(awkward.items()):
        # Each in rows of its own, or an extreme number would hide what the others do.
        column, first = rows[name].to_pylist(), 0 if len(cells) > 30 else 70 + 5 * place
        column[first : first + len(cells)] = cells
        rows = rows.set_column(
            rows.column_names.index(name), name, pa.array(column, rows[name].type)
        )
    return rows


@cache
def model_of(learner, **options):
    choice = {
        "forest": {"forest": {"n_estimators": 5}},
        "neural-net": {"neural-net": {"hidden_layer_sizes": (4, 3)}},
    }.get(learner, learner)
    options = {"category": ["dept", "code", "dx"], "missing": ["n/a", "-9999"], **options}
    return outroll.train(
        table(), "bought", learners=[choice], effort="quick", random_split=True, **options
    ).model


def simple(**columns):
    """200 rows of the columns, in which each distinct value has a rate of its own."""
    rng, rows = np.random.default_rng(0), pa.table(columns)
    rows = rows.take(np.arange(200) % len(rows))
    bought = rng.random(200) < np.resize(np.linspace(0.2, 0.8, len(rows[0].unique())), 200)
    return rows.append_column("bought", pa.array(np.where(bought, HOSTILE, "no")))


def simple_model(**columns):
    return quick(simple(**columns), positive=HOSTILE, random_split=True).model


def with_tree(left, right, limits):
    """A model of `x` whose one tree has these splits, which come before its leaves."""
    model = simple_model(x=[1.0, 2.0, 3.0])
    splits, rng = len(limits), np.random.default_rng(0)

    def per_node(of_splits, of_leaves, dtype=np.int32):
        return np.concatenate([of_splits, np.broadcast_to(of_leaves, splits + 1)]).astype(dtype)

    trees = Trees(
        *(None, np.zeros(1, np.int32), per_node(np.zeros(splits), -1)),
        per_node(limits, rng.normal(size=splits + 1), np.float64),
        *(per_node(left, -1), per_node(right, -1), per_node(rng.random(splits) < 0.5, 0, np.uint8)),
        *(per_node(np.full(splits, -1), -1), np.zeros(0, np.uint8)),
    )
    trees.check([0])
    return replace(model, _scorer=replace(model._scorer, predictor=trees))


def bushy_model(splits):
    """Its tree is filled level by level, and each split halves its stretch."""
    nodes = np.arange(1, splits + 1)
    levels = 2.0 ** np.floor(np.log2(nodes))
    return with_tree(2 * nodes - 1, 2 * nodes, (nodes - levels + 0.5) / levels / 3)
