"""The time of `outroll check` as a multiple of that of `outroll score`, on the same file."""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

import outroll

_OLD_ROWS, _ROWS, _RUNS = 5000, 10_000, 3


def _table(rows, columns, rng, shift=0.0, turned=1.0):
    numbers = rng.normal(size=(rows, columns))
    odds = 0.6 * (numbers[:, :4].sum(axis=1) + turned * numbers[:, 4] + numbers[:, 5] ** 2) - 2.4
    table = pd.DataFrame((numbers + shift).round(3)).add_prefix("x")
    return table.assign(y=(rng.random(rows) < expit(odds)).astype(int))


def _seconds(*words):
    """Of the processor, in a process of its own."""

    def spent():
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return used.ru_utime + used.ru_stime

    start = spent()
    subprocess.run([sys.executable, "-m", "outroll", *words], check=True, capture_output=True)
    return spent() - start


def times():
    yield ["columns", "new rows", "a model is tried", "score", "check", "ratio"]
    for columns in 50, 500:
        rng = np.random.default_rng(columns)
        options = {"learners": "boosted-trees", "value": "tp=20,fp=-5", "threshold": "profit"}
        model = outroll.train(_table(_OLD_ROWS, columns, rng), "y", effort="quick", **options).model
        tables = {
            "unchanged, no outcomes": _table(_ROWS, columns, rng).drop(columns="y"),
            "all shifted, no outcomes": _table(_ROWS, columns, rng, shift=0.6).drop(columns="y"),
            "unchanged": _table(_ROWS, columns, rng),
            "another relation": _table(_ROWS, columns, rng, turned=-1),
        }
        with tempfile.TemporaryDirectory() as folder:
            saved, new, out = (Path(folder, name) for name in ("m.outroll", "new.csv", "out.csv"))
            model.save(saved)
            for name, table in tables.items():
                table.to_csv(new, index=False)
                commands = ("score", saved, new, "--out", out), ("check", saved, new)
                runs = [[_seconds(*words) for words in commands] for _ in range(_RUNS)]
                score, check = np.median(runs, axis=0)
                is_tried = outroll.check(model, table).advice.trial is not None
                figures = f"{score:.2f} s", f"{check:.2f} s", f"{check / score:.2f}"
                yield [str(columns), name, "yes" if is_tried else "no", *figures]
