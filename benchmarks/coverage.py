"""How often each 95% interval holds the truth: `python -m benchmarks.coverage [RUNS]`.

The synthetic population has 20% positives and two normal markers with AUCs of 0.80 and 0.74.
The true figures are integrals over it, so they owe nothing to the code being measured.
"""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
from scipy import special, stats

import outroll

SHARE, STRONG, WEAK, THRESHOLD, RARE = 0.2, 1.2, 0.9, 0.3, 0.05
VALUE = {"tp": 7.0, "fp": -3.0}
DESIGNS, POSITIVES, CLUSTER_SIZE = ("plain", "weighted", "clustered"), (20, 100, 1000), 4


def probability(marker: Any, separation: float) -> Any:
    return special.expit(special.logit(SHARE) + separation * (marker - separation / 2))


def rates(threshold: float, separation: float = STRONG) -> tuple[float, float]:
    """The true recall and fallout."""
    cut = (special.logit(threshold) - special.logit(SHARE)) / separation + separation / 2
    return stats.norm.sf(cut - separation), stats.norm.sf(cut)


def profit_per_case(threshold: float, separation: float = STRONG) -> float:
    recall, fallout = rates(min(threshold, 1), separation)
    return SHARE * recall * VALUE["tp"] + (1 - SHARE) * fallout * VALUE["fp"]


def truths() -> dict[str, float]:
    """Money is per case. Flagging everybody loses, so the gain is the profit."""
    marker, step = np.linspace(-7, 8, 300_001, retstep=True)
    yes, no = SHARE * stats.norm.pdf(marker - STRONG), (1 - SHARE) * stats.norm.pdf(marker)
    chance, recalls = probability(marker, STRONG), stats.norm.sf(marker - STRONG)
    precisions = SHARE * recalls / (SHARE * recalls + (1 - SHARE) * stats.norm.sf(marker))
    recall, fallout = rates(THRESHOLD)
    tp, fp = SHARE * recall, (1 - SHARE) * fallout
    aucs = stats.norm.cdf(np.array([STRONG, WEAK]) / np.sqrt(2))
    in_bin, top = (chance >= 0.1) & (chance < 0.2), marker > stats.norm.isf(0.1)
    spread = np.sqrt(SHARE * (1 - SHARE) * (tp + fp) * (1 - tp - fp))
    return {
        "AUC": aucs[0],
        "AUC difference": aucs[0] - aucs[1],
        "AUC gap between groups": 0,
        "Recall": recall,
        "Precision": tp / (tp + fp),
        "Precision, restated": RARE * recall / (RARE * recall + (1 - RARE) * fallout),
        "F1": 2 * tp / (tp + fp + SHARE),
        "MCC": (tp - SHARE * (tp + fp)) / spread,
        "Average precision": (precisions * yes).sum() * step / SHARE,
        "Partial AUC": (recalls * no)[top].sum() * step / (1 - SHARE),
        "KS": 2 * stats.norm.cdf(STRONG / 2) - 1,
        "ROC band at fallout 0.1": stats.norm.sf(stats.norm.isf(0.1) - STRONG),
        "Profit": profit_per_case(THRESHOLD),
        "Gain": profit_per_case(THRESHOLD),
        "Profit difference": profit_per_case(THRESHOLD) - profit_per_case(THRESHOLD, WEAK),
        "Brier score": (yes * (1 - chance) ** 2 + no * chance**2).sum() * step,
        "Log loss": -(yes * np.log(chance) + no * np.log1p(-chance)).sum() * step,
        "Calibration slope": 1,
        "Calibration intercept": 0,
        "Reliability, 0.1 to 0.2": yes[in_bin].sum() / (yes + no)[in_bin].sum(),
    }


def draw(design: str, positives: int, rng: np.random.Generator) -> tuple[Any, Any, dict[str, Any]]:
    rows = round(positives / SHARE)
    drawn = 5 * rows if design == "weighted" else rows
    labels, noise = rng.random(drawn) < SHARE, rng.normal(size=(2, drawn))
    columns = {}
    if design == "clustered":
        # A cluster shares half the noise's variance, and seven times in ten its label.
        cluster = columns["cluster"] = np.arange(rows) // CLUSTER_SIZE
        labels = np.where(rng.random(rows) < 0.7, (rng.random(rows) < SHARE)[cluster], labels)
        noise = (noise + rng.normal(size=(2, rows))[:, cluster]) / np.sqrt(2)
    strong, weak = noise[0] + STRONG * labels, 0.6 * noise[0] + 0.8 * noise[1] + WEAK * labels
    if design == "weighted":
        # High markers are likelier to be sampled, so the weights cannot be ignored.
        weight = rng.uniform(1, 4, drawn) * np.where(strong > 1, 1, 1.5)
        kept = np.flatnonzero(rng.random(drawn) < 1 / weight)[:rows]
        labels, strong, weak, columns["weight"] = (
            labels[kept],
            strong[kept],
            weak[kept],
            weight[kept],
        )
    return labels, {"a": probability(strong, STRONG), "b": probability(weak, WEAK)}, columns


def intervals(labels: Any, scores: Any, columns: dict[str, Any], seed: int) -> tuple[Any, float]:
    """Each figure's ends, and the true gain at the threshold that the profit rule picks."""
    common = {"value": VALUE, "seed": seed, **columns}
    ev = outroll.evaluate(labels, scores, threshold=THRESHOLD, **common)
    rare = outroll.evaluate(labels, scores["a"], threshold=THRESHOLD, prevalence=RARE, **common)
    halves = np.arange(len(labels)) % 2
    tuned = outroll.evaluate(labels, scores["a"], threshold="profit", by=halves, **common)
    model, pair, total = ev["a"], ev.comparisons[0], sum(ev["a"].confusion.values())
    figures = {
        "AUC": model.auc,
        "AUC difference": pair.auc_difference,
        "AUC gap between groups": tuned.gaps[0].difference,
        "Recall": model.metrics["recall"],
        "Precision": model.metrics["precision"],
        "Precision, restated": rare.best.metrics["precision"],
        "F1": model.metrics["f1"],
        "MCC": model.metrics["mcc"],
        "Average precision": model.average_precision,
        "Partial AUC": model.partial_auc,
        "KS": model.ks,
        "Profit": model.money.profit,
        "Gain": model.money.gain,
        "Gain, cross-fitted": tuned.best.money.cross_fitted_gain,
        "Profit difference": pair.profit.difference,
        "Brier score": model.brier,
        "Log loss": model.log_loss,
        "Calibration slope": model.calibration.slope,
        "Calibration intercept": model.calibration.intercept,
        "Reliability, 0.1 to 0.2": next(b for b in model.calibration.bins if b.end > 0.15).observed,
    }
    ends = {
        name: np.array([figure.low, figure.high], dtype=float)
        / (total if name.startswith(("Profit", "Gain")) else 1)
        for name, figure in figures.items()
    }
    if band := model.roc_band:
        place = band["fallout"].index(0.1)
        ends["ROC band at fallout 0.1"] = band["low"][place], band["high"][place]
    return ends, profit_per_case(tuned.best.threshold)


def coverage(design: str, positives: int, runs: int) -> Counter[str]:
    """A missing interval counts as a miss."""
    rng, truth = np.random.default_rng([DESIGNS.index(design), positives]), truths()
    hits: Counter[str] = Counter()
    for run in range(runs):
        ends, truth["Gain, cross-fitted"] = intervals(*draw(design, positives, rng), run)
        hits.update(name for name, (low, high) in ends.items() if low <= truth[name] <= high)
    return hits


def noise_called_worth_it(positives: int, runs: int) -> float:
    """Flagging everybody and nobody earn the same here, which gives luck the most room."""
    rng, rows = np.random.default_rng([9, positives]), round(positives / SHARE)
    verdicts = [
        outroll.evaluate(
            rng.random(rows) < SHARE, rng.random(rows), threshold="profit", value="tp=4,fp=-1"
        ).best.money.verdict
        for _ in range(runs)
    ]
    return verdicts.count("worth it") / runs


def noise_decided(positives: int, runs: int) -> float:
    rng, labels = np.random.default_rng([8, positives]), np.arange(5 * positives) < positives
    samples = (outroll.evaluate(labels, rng.random(len(labels))) for _ in range(runs))
    return sum(ev.best.dice.verdict != "undecided" for ev in samples) / runs


def main(runs: int = 1000) -> None:
    cases = [(design, positives) for design in DESIGNS for positives in POSITIVES]
    with ProcessPoolExecutor() as pool:
        columns = [pool.submit(coverage, *case, runs) for case in cases]
        decided = {n: pool.submit(noise_decided, n, runs) for n in (10, 100, 1000)}
        worth_it = {n: pool.submit(noise_called_worth_it, n, runs) for n in POSITIVES}
    print(f"Coverage in percent over {runs:,} samples, by design and number of positives.\n")
    print("| interval | " + " | ".join(f"{design} {n:,}" for design, n in cases) + " |")
    print("|---|" + "--:|" * len(cases))
    names = list(truths())
    names.insert(names.index("Gain") + 1, "Gain, cross-fitted")
    for name in names:
        shares = (f"{100 * column.result()[name] / runs:.1f}" for column in columns)
        print(f"| {name} | {' | '.join(shares)} |")
    for title, results in (("not undecided", decided), ('"worth it"', worth_it)):
        shares = (f"{result.result():.1%} with {n:,} positives" for n, result in results.items())
        print(f"\nPure noise is {title}: {', '.join(shares)}.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
