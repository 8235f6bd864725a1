"""Our place among the published AUCs on TabArena's tables (Erickson et al. 2025)."""

import json
import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import print_table, verdict
from benchmarks.release import RELEASE, Cost, in_process, timed, warm_up

LEAST_AUC = {"normal": 0.838, "high": 0.840}
MOST_FALL = 0.003


def train_on_each(folder: Path, effort: str) -> dict[str, Cost]:
    from sklearn.metrics import roc_auc_score

    import outroll

    warm_up()
    warnings.simplefilter("ignore")  # of values that training never met
    costs = {}
    for name, categories in json.loads((folder / "categories.json").read_text()).items():
        frame = pd.read_parquet(folder / f"{name}.parquet")
        is_test = frame.pop("is_test")
        test = frame[is_test]
        options = {"test": test, "category": categories, "effort": effort}
        cost = timed(partial(outroll.train, frame[~is_test], "target", **options))
        auc = float(cost.answer.evaluation.best.auc)
        scores = cost.answer.model.predict_proba(test)
        assert abs(roc_auc_score(test["target"], scores) - auc) < 1e-9, name
        costs[name] = Cost(auc, cost.seconds, cost.processor_seconds, cost.peak_bytes)
    return costs


def main(folder: Path, efforts: Sequence[str], with_release: bool) -> None:
    runs = {effort: in_process(False, train_on_each, folder, effort) for effort in efforts}
    if with_release:
        runs[RELEASE] = in_process(True, train_on_each, folder, "normal")
    aucs, seconds = (
        pd.DataFrame(
            {who: {n: getattr(c, key) for n, c in run.items()} for who, run in runs.items()}
        )
        for key in ("answer", "processor_seconds")
    )
    rows = [(name, *(f"{auc:.4f}" for auc in row)) for name, row in aucs.iterrows()]
    rows += [("mean", *(f"{auc:.4f}" for auc in aucs.mean()))]
    rows += [("processor seconds in all", *(f"{total:.0f}" for total in seconds.sum()))]
    print_table(rows, ["table", *runs])

    published = pd.read_csv(folder / "published.csv").groupby("method")["auc"].mean()
    ours = aucs[list(efforts)].mean().rename(lambda effort: f"**outroll, {effort}**")
    ranked = pd.concat([published, ours]).sort_values(ascending=False)
    last = np.flatnonzero(ranked.index.isin(ours.index)).max() + 2
    print()
    places = enumerate(ranked[:last].items(), 1)
    print_table(
        ((str(place), name, f"{auc:.4f}") for place, (name, auc) in places),
        [f"place of {len(ranked)}", "method", "mean AUC"],
    )
    print()
    for effort in LEAST_AUC.keys() & set(efforts):
        least = LEAST_AUC[effort]
        print(f"{effort}: a mean of at least {least:.3f}: {verdict(aucs[effort].mean() >= least)}.")
    if with_release and "normal" in efforts:
        fall = (aucs[RELEASE] - aucs["normal"]).max()
        share = seconds["normal"].sum() / seconds[RELEASE].sum()
        print(f"The largest fall is {fall:.4f}: {verdict(fall <= MOST_FALL)}.")
        print(f"It takes {share:.0%} of the release's time: {verdict(share <= 1)}.")
