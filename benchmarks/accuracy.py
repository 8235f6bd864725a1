"""Hold-out AUC of `outroll.train` with its defaults, beside plain learners on the same splits.

    python -m benchmarks.accuracy FOLDER [FILE...]

FOLDER holds the public tables named below, which are not part of this repository.
"""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import outroll
from benchmarks.harness import print_table, verdict

LABELS = {
    "BikeBuyer.csv": "BikeBuyer",
    "bank.csv": "y",
    "bike_buyers_1000.csv": "Purchased Bike",
    "hmeq.csv": "BAD",
    "pima_diabetes.csv": "Outcome",
    "telco_churn.csv": "Churn",
    "titanic_train.csv": "Survived",
}
SEEDS = range(5)
ALLOWANCE = 0.005
HEADINGS = ("table", "outroll", "LightGBM", "forest", "logistic", "lead", "result", "F1", "chosen")


def plain_aucs(
    features: pd.DataFrame, is_positive: np.ndarray, held_out: np.ndarray, seed: int
) -> list[float]:
    """Each library's defaults; LightGBM takes the categories as they are, the others one-hot."""
    categories = features.astype(
        dict.fromkeys(features.select_dtypes(exclude="number"), "category")
    )
    one_hot = pd.get_dummies(features).to_numpy(float)
    logistic = make_pipeline(
        SimpleImputer(strategy="median"), StandardScaler(), LogisticRegression(max_iter=1000)
    )
    peers = [
        (LGBMClassifier(random_state=seed, n_jobs=1, verbose=-1), categories),
        (RandomForestClassifier(random_state=seed), one_hot),
        (logistic, one_hot),
    ]
    aucs = []
    for peer, inputs in peers:
        peer.fit(inputs[~held_out], is_positive[~held_out])
        aucs.append(
            roc_auc_score(is_positive[held_out], peer.predict_proba(inputs[held_out])[:, 1])
        )
    return aucs


def measure_table(path: Path, label: str) -> Sequence[str]:
    frame = pd.read_csv(path, sep=None, engine="python", encoding="utf-8-sig", na_values=[" "])
    numbered = frame.assign(place=np.arange(len(frame)))
    figures, chosen = [], []
    for seed in SEEDS:
        with tempfile.TemporaryDirectory() as folder:
            scored = Path(folder, "scored.csv")
            run = outroll.train(
                numbered, label, ignore="place", threshold="f1", seed=seed, scored=scored
            )
            held_out = np.isin(numbered["place"], pd.read_csv(scored)["place"])
        best = run.evaluation.best
        is_positive = (frame[label].astype(str) == run.model.positive).to_numpy()
        peers = plain_aucs(frame[run.model.columns], is_positive, held_out, seed)
        figures.append([float(best.auc), *peers, float(best.metrics["f1"])])
        chosen.append(best.name)
    ours, *peers, f1 = np.mean(figures, axis=0)
    lead = ours - max(peers)
    return (
        path.stem,
        *(f"{auc:.4f}" for auc in (ours, *peers)),
        f"{lead:+.4f}",
        verdict(lead >= -ALLOWANCE),
        f"{f1:.3f}",
        ", ".join(f"{name} {chosen.count(name)}" for name in sorted(set(chosen))),
    )


def rows(folder: Path, names: Sequence[str]) -> Iterator[Sequence[str]]:
    for name in names or LABELS:
        yield measure_table(folder / name, LABELS[name])


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(LABELS):
        sys.exit(f"{__doc__}\nFILE is one of: {', '.join(LABELS)}")
    print_table(rows(Path(sys.argv[1]), sys.argv[2:]), HEADINGS)
