"""`python -m benchmarks.uplift [FOLDER]`: how well `train` finds whom a contact changes.

Synthetic trials are set against an oracle. FOLDER holds `hillstrom.csv` and `hillstrom_next.csv`,
which are not part of this repository; with it, the peers are scikit-uplift's learners.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

import outroll
from benchmarks.harness import print_table

EARNS, COSTS, ROWS = 10.0, 1.0, 20_000


def by_segments(x):
    """Each customer is of one kind, and the columns say which."""
    is_sure, is_open, is_put_off = x[0] > 0.8, x[1] > 0.5, x[2] > 1
    left = np.select([is_sure, is_open, is_put_off], [0.7, 0.05, 0.35], 0.05)
    return left, np.select([is_sure, is_open, is_put_off], [0.7, 0.3, 0.15], 0.05)


def by_degrees(x):
    """The columns only make each kind more likely."""
    odds = np.exp([-1.5 + 1.2 * x[0], -1.5 + x[1] + 0.5 * x[3], -2.5 + x[2], 0 * x[0]])
    sure, persuadable, put_off, _ = odds / odds.sum(axis=0)
    return sure + put_off, sure + persuadable


def by_interaction(x):
    """No one column says who is persuadable."""
    left = expit(-1.5 + x[0])
    return left, (left + np.where(x[1] * x[2] > 0.1, 0.25, -0.05 * (x[3] > 0))).clip(0, 1)


# Each gives a customer's chance to buy if she is left alone, and if she is contacted.
WORLDS = {"segments": by_segments, "degrees": by_degrees, "interaction": by_interaction}


def trial(world, rows, seed, treated_share=0.5):
    """The table, and each row's true uplift. Six of its ten columns tell nothing."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(10, rows))
    left, contacted = world(x)
    is_treated = rng.random(rows) < treated_share
    table = {f"x{number}": column for number, column in enumerate(x)}
    table["group"] = np.where(is_treated, "treatment", "control")
    table["bought"] = rng.random(rows) < np.where(is_treated, contacted, left)
    return table, contacted - left


def share_of_oracle(world, seed, treated_share=0.5, **options):
    table, _ = trial(world, ROWS, seed, treated_share)
    money = {"earns": EARNS, "costs": COSTS}
    model = outroll.train(table, "bought", treatment="group", **money, **options).model
    new, uplift = trial(world, 50_000, seed + 1000)
    worth = EARNS * uplift - COSTS
    return worth[model.predict(new)].sum() / worth[worth > 0].sum()


def against_the_oracle(runs):
    rows = []
    for name, world in WORLDS.items():
        for share in 0.5, 0.9:
            found = [share_of_oracle(world, seed, share) for seed in range(runs)]
            rows.append([name, f"{share:.0%}", f"{np.mean(found):.1%}", f"{min(found):.1%}"])
    print_table(rows, ["world", "contacted", "of the oracle's profit", "worst run"])


def peers():
    from lightgbm import LGBMClassifier
    from sklearn.linear_model import LogisticRegression
    from sklift.models import ClassTransformation, TwoModels

    learners = {
        "logistic": lambda: LogisticRegression(max_iter=1000),
        "LightGBM": lambda: LGBMClassifier(verbose=-1, n_jobs=1),
    }
    for name, made in learners.items():
        yield f"two models, {name}", TwoModels(made(), made())
        yield f"class transformation, {name}", ClassTransformation(made())


def on_hillstrom(folder):
    from sklift.metrics import qini_auc_score

    past, new = (pd.read_csv(folder / f"hillstrom{part}.csv") for part in ("", "_next"))
    x = pd.get_dummies(pd.concat([past, new]).drop(columns=["visit", "group"])).astype(float)
    x = ((x - x[: len(past)].mean()) / x[: len(past)].std()).to_numpy()
    start = time.process_time()
    model = outroll.train(past, "visit", treatment="group", earns=10, costs=0.45).model
    found = {"outroll": (model.predict_uplift(new), time.process_time() - start)}
    for name, peer in peers():
        start = time.process_time()
        peer.fit(x[: len(past)], past.visit, (past.group == "treatment") * 1)
        found[name] = peer.predict(x[len(past) :]), time.process_time() - start
    rows = []
    for name, (scores, seconds) in found.items():
        options = {"treatment": new.group, "threshold": 0.045, "earns": 10, "costs": 0.45}
        ours = outroll.evaluate(new.visit, scores, **options).best
        theirs = qini_auc_score(new.visit, scores, (new.group == "treatment") * 1)
        figures = f"{ours.effect.qini:.6f}", f"{theirs:.6f}", f"{ours.money.gain:+,.0f}"
        rows.append([name, *figures, f"{seconds:.1f}"])
    print_table(rows, ["scores", "Qini", "by scikit-uplift", "gain", "processor seconds"])


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.uplift", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--runs", type=int, default=3, help="trials in each world")
    asked = parser.parse_args()
    warnings.simplefilter("ignore")  # of values outside the training range
    if asked.runs:
        against_the_oracle(asked.runs)
    if asked.folder:
        on_hillstrom(asked.folder)


if __name__ == "__main__":
    main()
