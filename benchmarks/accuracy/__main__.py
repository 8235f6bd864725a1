"""Hold-out AUC and log loss of `outroll.train` and of AutoGluon, on the same rows and columns.

FOLDER holds the public tables named below, which are not part of this repository.
"""

import argparse
import tempfile
import time
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, roc_auc_score

import outroll
from benchmarks.accuracy import peer
from benchmarks.harness import print_table, verdict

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
PEER = "AutoGluon"


def read_table(folder: Path, name: str) -> pd.DataFrame:
    path = folder / f"{name}.csv"
    return pd.read_csv(path, sep=None, engine="python", encoding="utf-8-sig", na_values=[" "])


def split(frame: pd.DataFrame, name: str, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """outroll's own training and held-out rows, with the columns that it learns from."""
    label, positive = TABLES[name]
    numbered = frame.assign(place=np.arange(len(frame)))
    with tempfile.TemporaryDirectory() as folder:
        scored = Path(folder, "scored.csv")
        options = {"ignore": "place", "learners": "tree", "scored": scored}
        run = outroll.train(numbered, label, positive=positive, seed=seed, **options)
        is_held_out = np.isin(numbered["place"], pd.read_csv(scored)["place"])
    rows = frame[run.model.columns].assign(is_positive=(frame[label].astype(str) == positive) * 1)
    return rows[~is_held_out], rows[is_held_out]


def measure(
    folder: Path, name: str, efforts: Sequence[str], seed: int, work: Path
) -> list[tuple[float, float, float]]:
    """AUC, log loss and seconds of the peer, then of each effort."""
    frame, (label, positive) = read_table(folder, name), TABLES[name]
    training, held_out = split(frame, name, seed)
    truth, features = held_out["is_positive"], held_out.drop(columns="is_positive")
    answers = [peer.fit_and_score(work, training, features)]
    for effort in efforts:
        start = time.perf_counter()
        run = outroll.train(frame, label, positive=positive, seed=seed, effort=effort)
        reported, seconds = float(run.evaluation.best.auc), time.perf_counter() - start
        with warnings.catch_warnings(action="ignore"):  # of values outside the training range
            answers.append((run.model.predict_proba(features), seconds))
        assert abs(roc_auc_score(truth, answers[-1][0]) - reported) < 1e-9, "the rows differ"
    return [(roc_auc_score(truth, p), log_loss(truth, p), seconds) for p, seconds in answers]


def cells(figures: np.ndarray) -> list[str]:
    aucs, losses, seconds = figures.T
    return [*(f"{x:.4f}" for x in (*aucs, *losses)), *(f"{x:.1f}" for x in seconds)]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--table", action="append", choices=TABLES)
    parser.add_argument("--effort", action="append", choices=("quick", "normal", "high"))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--work",
        type=Path,
        default=Path(".venv-autogluon"),
        help="keeps AutoGluon's environment and answers; delete an answer to measure it again",
    )
    given = parser.parse_args()
    efforts, measured = given.effort or ["quick", "normal", "high"], []

    def rows() -> Iterator[Sequence[str]]:
        for name in given.table or TABLES:
            measured.append(np.array(measure(given.folder, name, efforts, given.seed, given.work)))
            yield name, *cells(measured[-1])
        yield "mean", *cells(np.mean(measured, axis=0))

    kinds = "AUC", "log loss", "seconds"
    print_table(rows(), ["table", *(f"{k}, {who}" for k in kinds for who in (PEER, *efforts))])
    aucs, _, seconds = np.array(measured).T
    for place, effort in enumerate(efforts, 1):
        leads, share = aucs[place] - aucs[0], seconds[place].mean() / peer.SECONDS
        targets = {
            "normal": leads.mean() >= 0 and share <= 1 / 3,
            "high": (leads > 0).mean() > 0.5,
        }
        print(
            f"\n{effort}: mean lead {leads.mean():+.4f}, ahead on {(leads > 0).sum()} of "
            f"{len(leads)} tables, in {share:.0%} of {peer.SECONDS} s"
            + (f": {verdict(targets[effort])}." if effort in targets else ".")
        )


if __name__ == "__main__":
    main()
