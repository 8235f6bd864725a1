"""Trials of `check`. The sample is the reference, and new rows come from the same population, or
from one in which only the customers have shifted."""

import warnings
from functools import cache

import numpy as np
import pyarrow as pa
from scipy import optimize, special, stats

import outroll
from benchmarks.coverage.grid import DESIGNS, FRIENDLY, NOISE
from benchmarks.coverage.trials import POWER, Interval, against

_TITLES = {
    "positives": "Expected positives",
    "auc": "Expected AUC",
    "precision": "Expected precision",
    "recall": "Expected recall",
    "profit": "Expected profit",
}
# Each keeps the order of the scores, and leaves them no true probabilities.
_DISTORTIONS = (lambda p: p, np.sqrt, lambda p: 600 + 40 * special.logit(p), lambda p: 100 * p)
_TRAINED = [
    cell._replace(design=design) for cell in (NOISE, FRIENDLY) for design in ("plain", *DESIGNS)
]


def _rng(sample):
    return np.random.default_rng(sample.scores.argsort(kind="stable")[:200] + sample.labels.sum())


@cache
def _tilted(truth, by):
    """The running share of the customers at each score, and their chance."""
    yes, no = truth.share * truth.yes, (1 - truth.share) * truth.no
    places = -special.ndtri(((yes + no).cumsum() - (yes + no) / 2).clip(1e-12, 1 - 1e-12))
    shares = ((yes + no) * np.exp(by * places)).cumsum()
    return shares / shares[-1], yes / (yes + no).clip(1e-300)


def _shifted(truth, rows, by, rng):
    """Labels and scores, where high scores have become commoner or rarer and mean what they did."""
    shares, chances = _tilted(truth, by)
    level = np.searchsorted(shares, rng.random(rows))
    return rng.random(rows) < chances[level], truth.scores[level]


def _came(labels, scores, threshold, value):
    flagged = scores >= threshold
    tp, fp, positives = (labels & flagged).sum(), (~labels & flagged).sum(), labels.sum()
    ranks = stats.rankdata(scores)[labels].sum() - positives * (positives + 1) / 2
    with np.errstate(all="ignore"):
        return {
            "positives": positives,
            "auc": ranks / (positives * (~labels).sum()),
            "precision": tp / (tp + fp),
            "recall": tp / positives,
            "profit": value["tp"] * tp + value["fp"] * fp,
        }


def expected(cell, sample):
    """The truth is what the new rows then come to. They are 1/4 to 4 times as many."""
    if cell.design != "plain":
        return
    rng = _rng(sample)
    rows, by = round(cell.rows * 4 ** rng.uniform(-1, 1)), rng.choice([-0.5, 0.5, 1])
    labels, scores = _shifted(cell.truth, rows, by, rng)
    told = _DISTORTIONS[rng.integers(len(_DISTORTIONS))]
    past, new = {"y": sample.labels, "s": told(sample.scores)}, {"s": told(scores)}
    threshold = float(told(cell.threshold))
    found = outroll.check(past, new, label="y", score="s", threshold=threshold, value=cell.value)
    for key, true in _came(labels, new["s"], threshold, cell.value).items():
        yield _TITLES[key], against(true, getattr(found.expected, key))


def unchanged(cell, sample):
    if cell.design != "plain":
        return
    rng = _rng(sample)
    new = cell._replace(positives=max(round(cell.positives * 4 ** rng.uniform(-1, 1)), 4)).draw(rng)
    past = {"y": sample.labels, "s": sample.scores}
    found = outroll.check(past, {"y": new.labels, "s": new.scores}, label="y", score="s")
    yield "An unchanged model raises any alarm", is_alarmed(found)
    yield "Change in AUC", against(0, found.performance.difference)
    if cell.auc > 0.5:
        fall = cell.truth.auc - cell.weaker_truth.auc
        table = {"y": new.labels, "s": new.weaker}
        judged = outroll.check(past, table, label="y", score="s", margin=fall).performance
        yield "Change in AUC, after a fall", against(-fall, judged.difference)
        yield "A fall of just the margin holds", judged.parts.ranking == "holds"
        yield f"{POWER}a fifth of the lead over dice is lost", judged.parts.ranking == "worse"


def paying(cell, sample):
    """The values are such that the model, at its threshold, in truth gains just nothing."""
    if cell.design != "plain" or cell.auc <= 0.5:
        return
    truth, new = cell.truth, cell.draw(_rng(sample))
    is_flagged = truth.scores >= cell.threshold
    hits, misses = truth.share * truth.yes @ is_flagged, (1 - truth.share) * truth.no @ is_flagged
    tables = ({"y": one.labels, "s": one.scores} for one in (sample, new))
    given = {"threshold": cell.threshold, "value": {"tp": misses / hits, "fp": -1}}
    found = outroll.check(*tables, label="y", score="s", **given).performance
    yield "A gain of just 0 is decided", found.parts.money != "undecided"


def trying(cell, sample):
    """The sample's model is set against a quick one, after the odds of a positive have halved."""
    if cell not in (FRIENDLY, NOISE):
        return
    rng = _rng(sample)

    def table(one):
        marker = special.logit(one.scores)
        return {"y": one.labels, "marker": marker, "idle": rng.normal(size=len(marker))}

    model = outroll.train(table(sample), "y", learners="logistic").model
    new = table(cell._replace(positives=2 * cell.positives).draw(rng))
    new["y"] = new["y"] & (rng.random(len(new["y"])) < 0.5)
    is_ahead = outroll.check(model, new).advice.reason == "a new model does better"
    yield "A new model does better, though only the rate changed", is_ahead


def _index(before, now):
    return float((now - before) @ np.log(now / before))


def stability(cell, sample):
    """Twelve categories whose shares halve every second step, and are then tilted."""
    if cell.design != "plain" or (cell.shape, cell.auc) not in (("normal", 0.8), ("normal", 0.62)):
        return
    rng, before = _rng(sample), 0.5 ** (np.arange(12) / 2)
    before /= before.sum()
    rows = round(cell.rows * 4 ** rng.uniform(-1, 1))

    def tilted(by):
        now = before * np.exp(by * np.arange(12))
        return now / now.sum()

    def column(now):
        draws = rng.choice(12, cell.rows, p=before), rng.choice(12, rows, p=now)
        past, new = ({"kind": np.array(list("abcdefghijkl"))[codes]} for codes in draws)
        return next(iter(outroll.check(past, new).population.columns), None)

    now = tilted(rng.choice([0, 0.05, 0.1, 0.2, 0.4]))
    found = column(now)
    yield "PSI", against(_index(before, now), found.psi) if found else Interval(*[np.nan] * 3)
    at_limit = column(tilted(optimize.brentq(lambda by: _index(before, tilted(by)) - 0.1, 0, 1)))
    yield "A PSI of just 0.1 is decided", bool(at_limit) and at_limit.verdict != "undecided"


def trained_with_design(cell, sample):
    """A model that was trained with weights or clusters, on new rows of the same design."""
    if cell not in _TRAINED:
        return
    rng = _rng(sample)

    def table(one):
        idle = rng.normal(size=len(one.labels))
        if (cluster := one.columns.get("cluster")) is not None:
            idle = rng.normal(size=cluster.max() + 1)[cluster]  # the same for a cluster's rows
        return {"y": one.labels, "marker": special.logit(one.scores), "idle": idle, **one.columns}

    roles = {role: role for role in sample.columns}
    model = outroll.train(table(sample), "y", learners="logistic", **roles).model
    found = outroll.check(model, table(new := cell.draw(rng)))
    yield "An unchanged model raises any alarm, trained", is_alarmed(found)
    yield "Expected positives, trained", against(new.labels.sum(), found.expected.positives)


def called(cell, sample):
    """Only the best fifth of the new rows comes back, as a call list with its outcomes."""
    if cell.design != "plain" or cell.shape != "normal" or not 500 <= cell.rows <= 5000:
        return
    past = {"y": sample.labels, "marker": special.logit(sample.scores)}
    model = outroll.train(past, "y", learners="logistic", keep="marker").model
    new = cell.draw(_rng(sample))
    rows = pa.table({"marker": special.logit(new.scores), "Outcome: y": new.labels})
    with warnings.catch_warnings(action="ignore"):
        best = np.argsort(-model.predict_proba(rows))[: len(rows) // 5]
    found = outroll.check(model, rows.take(best))
    yield "A sound model's call list is called worse", found.performance.verdict == "worse"


def is_alarmed(check):
    """Any bad verdict in any period, any advice to act, and any warning."""
    for part in (check, *check.periods):
        is_worse = part.performance is not None and part.performance.verdict == "worse"
        if is_worse or part.population.verdict == "changed":
            return True
    is_warned = any(finding.severity == "warning" for finding in check.findings)
    # To give up a model that never beat dice is no alarm about a change.
    is_calm = check.advice.action in ("nothing", "wait for outcomes")
    return is_warned or not (is_calm or check.advice.reason == "no better than dice")


TRIALS = expected, unchanged, paying, trying, stability, trained_with_design, called
