"""The exported SQL: its agreement with scoring, the companion's AUC and cost, and speed in DuckDB.

FOLDER holds the public tables named below. PostgreSQL is started as in the tests.
Posit's orbital may live in an environment of its own, whose Python `--peer` names.
"""

import argparse
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from unittest.mock import patch

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

import outroll
from benchmarks.harness import Measurement, compare, print_table, verdict
from outroll.api.export import export
from outroll.training import experiment
from tests import postgres
from tests.sql import engines

EXACT = ("logistic", "tree", "boosted-trees")
PARTS = ("exact", "companion", "speed")
# The same size on both sides.
LIKE = {"logistic": {}, "boosted-trees": {"num_iterations": 100, "num_leaves": 20}}
# Each table's label, and its positive class.
TABLES = {
    "BikeBuyer": ("BikeBuyer", "Yes"),
    "attrition": ("Attrition", "Yes"),
    "bank": ("y", "yes"),
    "bike_buyers_1000": ("Purchased Bike", "Yes"),
    "caravan": ("Purchase", "Yes"),
    "electrical_grid": ("stabf", "unstable"),
    "hmeq": ("BAD", "1"),
    "mlc_churn": ("churn", "yes"),
    "pima_diabetes": ("Outcome", "1"),
    "telco_churn": ("Churn", "Yes"),
    "telescope": ("Class", "g"),
    "titanic_train": ("Survived", "1"),
}
TIMED_TABLES, TIMED_ROWS = ("BikeBuyer", "telescope"), 1_000_000


def read_table(folder: Path, name: str) -> pd.DataFrame:
    path = folder / f"{name}.csv"
    return pd.read_csv(path, sep=None, engine="python", encoding="utf-8-sig", na_values=[" "])


def train(folder: Path, name: str, **options: object) -> outroll.Model:
    label, positive = TABLES[name]
    return outroll.train(folder / f"{name}.csv", label, positive=positive, **options).model


def agreement(folder: Path, names: Sequence[str]) -> Iterator[Sequence[str]]:
    """The largest difference from the file's own scores, over all rows and exact learners."""
    with postgres.running(postgres.programs()) as address:
        databases = {"sqlite": engines.in_sqlite, "duckdb": engines.in_duckdb}
        databases["postgres"] = partial(engines.in_postgres, address)
        for name in names:
            rows = pa.Table.from_pandas(read_table(folder, name))
            worst, other_labels = dict.fromkeys(databases, 0.0), 0
            for learner in EXACT:
                model = train(folder, name, learners=learner, effort="quick")
                expected = model.predict_proba(folder / f"{name}.csv")
                for dialect, run in databases.items():
                    exported = export(model, dialect=dialect, table="customers")
                    assert exported.exact
                    *_, (_, probabilities), (_, labels) = run(exported.sql, rows)
                    worst[dialect] = max(worst[dialect], np.abs(probabilities - expected).max())
                    flagged = np.array(labels) == model.positive
                    other_labels += int((flagged != (expected >= model.threshold)).sum())
            is_met = max(worst.values()) <= 1e-9 and not other_labels
            yield (
                name,
                *(f"{one:.0e}" for one in worst.values()),
                str(other_labels),
                verdict(is_met),
            )


def companions(folder: Path, names: Sequence[str]) -> Iterator[Sequence[str]]:
    fit, seconds, gaps, shares = experiment.companion_of, [], [], []

    def timed(*arguments: object) -> object:
        start = time.process_time()
        companion = fit(*arguments)
        seconds.append(time.process_time() - start)
        return companion

    train(folder, "pima_diabetes", effort="quick")  # so that no table's time includes loading
    for name in names:
        with patch.object(experiment, "companion_of", timed):
            start = time.process_time()
            model = train(folder, name)
            shares.append(seconds[-1] / (time.process_time() - start - seconds[-1]))
        model_auc, auc, size = exported_companion(model)
        gaps.append(model_auc - auc)
        aucs = f"{model_auc:.4f}", f"{auc:.4f}", f"{gaps[-1]:.4f}"
        yield name, model.learner, *aucs, f"{shares[-1]:.1%}", size
    gap = f"{np.mean(gaps):.4f}, {verdict(np.mean(gaps) <= 0.01)}"
    yield "mean", "", "", "", gap, f"{np.mean(shares):.1%}", ""


def exported_companion(model: outroll.Model) -> tuple[float, float, str]:
    """Both AUCs and the SQL's size. A refused one counts too, or the mean would flatter."""
    try:
        one = export(model, dialect="duckdb", table="customers")
    except outroll.InputError as error:
        if error.reason.key != "not-in-sql.weak":
            raise
        return error.fields["model_auc"], error.fields["auc"], "refused as too weak"
    return one.model_auc, one.auc, f"{len(one.sql) / 1000:.0f} kB"


def speeds(folder: Path, peer: str) -> Iterator[Sequence[str]]:
    """Both queries run in the same DuckDB, on one thread. The models differ, and so do answers."""
    for name in TIMED_TABLES:
        frame, (label, positive) = read_table(folder, name), TABLES[name]
        for learner, parameters in LIKE.items():
            model = train(folder, name, learners=[{learner: parameters}], effort="quick")
            rows = frame[model.columns].assign(is_positive=(frame[label] == positive) * 1)
            rows.columns = [column.replace(" ", "_") for column in rows.columns]
            theirs = peer_sql(peer, rows, learner)
            ours = export(model, dialect="duckdb", table="customers").sql
            times = (
                in_duckdb(ours, frame[model.columns], "probability"),
                in_duckdb(theirs, rows, '"output_probability.1"'),
            )
            yield compare(f"{name}, {learner}, {TIMED_ROWS:,} rows", "orbital", *times, 1, 0.02)


def peer_sql(python: str, rows: pd.DataFrame, learner: str) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        rows.to_parquet(path := Path(folder, "rows.parquet"))
        command = [python, Path(__file__).with_name("sql_peer.py"), path, learner]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    return None if done.returncode else done.stdout


def in_duckdb(sql: str | None, rows: pd.DataFrame, column: str) -> Measurement:
    """The least processor time of three runs, and the mean probability."""
    if sql is None:
        return Measurement(problem="orbital did not run")
    with duckdb.connect(config={"threads": 1}) as database:
        database.register("given", rows.sample(TIMED_ROWS, replace=True, random_state=0))
        database.execute("CREATE TABLE customers AS FROM given")
        query, times = f"SELECT AVG({column}) FROM (\n{sql.strip().removesuffix(';')}\n)", []
        for _ in range(3):
            start = time.process_time()
            [mean] = database.execute(query).fetchone()
            times.append(time.process_time() - start)
    return Measurement(min(times), mean)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.sql", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--peer", default=sys.executable, metavar="PYTHON")
    given = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)  # of values outside the training range
    if "exact" in given.parts:
        headings = ("table", "SQLite", "DuckDB", "PostgreSQL", "other labels", "within 1e-9")
        print_table(agreement(given.folder, given.tables), headings)
    if "companion" in given.parts:
        headings = ("table", "learner", "its AUC", "companion's", "loss", "added time", "SQL")
        print_table(companions(given.folder, given.tables), headings)
    if "speed" in given.parts:
        print_table(speeds(given.folder, given.peer))


if __name__ == "__main__":
    main()
