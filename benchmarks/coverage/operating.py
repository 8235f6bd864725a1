"""Trials at an operating point and against a reference."""

import numpy as np
from scipy import special

from benchmarks.coverage.grid import FRIENDLY, NOISE, Sample
from benchmarks.coverage.trials import POWER, against, evaluate
from outroll.evaluation.figures.at_bound import at_bounds
from outroll.stats.thresholds.bounds import Bound

MOST_DRAWN = 20_000


def _recall_at_precision(truth, precision):
    tp, fp = truth.share * truth.recalls, (1 - truth.share) * truth.fallouts
    room = tp - precision * (tp + fp)
    last = np.flatnonzero(room >= 0)[-1]
    if last == len(room) - 1:
        return 1.0
    return np.interp(0, room[[last + 1, last]], truth.recalls[[last + 1, last]])


def _at_bounds(truth):
    flagged = truth.share * truth.recalls + (1 - truth.share) * truth.fallouts
    precision = min(2 * truth.share, (1 + truth.share) / 2)
    return {
        "Recall at specificity 0.9": ("specificity", 0.9, truth.recall_at(0.1)),
        "Specificity at recall 0.9": (
            "recall",
            0.9,
            1 - np.interp(0.9, truth.recalls, truth.fallouts),
        ),
        "Recall at a precision": ("precision", precision, _recall_at_precision(truth, precision)),
        "Recall in the top 10%": ("flagged", 0.1, np.interp(0.1, flagged, truth.recalls)),
    }


def at_a_bound(cell, sample):
    """One bootstrap serves all four bounds, which is several times as quick as four rules."""
    asked, basis = _at_bounds(cell.truth), evaluate(cell, sample, value=None).best._basis
    found = at_bounds(basis, [Bound(given, share, None) for given, share, _ in asked.values()])
    for (title, (_, _, true)), figure in zip(asked.items(), found, strict=True):
        yield title, against(true, figure)


def _rates(truth, threshold):
    tp, fp, fn, tn = truth.matrix(threshold)
    return {"recall": tp / (tp + fn), "specificity": tn / (tn + fp)}


def _leads(cell, ev, suffix):
    """The truth is what the two thresholds yield in the population."""
    first, second = (
        _rates(cell.truth, ev["a"].threshold),
        _rates(cell.weaker_truth, ev["b"].threshold),
    )
    for key, rate in first.items():
        found = getattr(ev.comparisons[0].at_thresholds, key).difference
        yield f"{key.capitalize()} difference{suffix}", against(rate - second[key], found)


def _alike(cell, sample):
    """Exactly as good as the first score, and as loosely tied to it as the weaker one is."""
    weaker, place = cell.weaker_truth, np.searchsorted(-cell.weaker_truth.scores, -sample.weaker)
    within = np.random.default_rng(sample.scores.argsort()[:50]).random(len(place))
    above = np.where(
        sample.labels,
        weaker.recalls[place] + within * weaker.yes[place],
        weaker.fallouts[place] + within * weaker.no[place],
    )
    return cell.truth.draw(sample.labels, -special.ndtri(above.clip(1e-15, 1 - 1e-15)))


def two_thresholds(cell, sample):
    ev = evaluate(cell, sample, {"a": sample.scores, "b": sample.weaker}, value=None)
    yield from _leads(cell, ev, "")
    ev = evaluate(cell, sample, {"a": sample.scores, "b": _alike(cell, sample)}, value=None)
    found = ev.comparisons[0].at_thresholds
    yield "Equal models differ in recall", found.recall.verdict != "undecided"
    yield "Equal models differ in specificity", found.specificity.verdict != "undecided"


def _is_for_rules(cell):
    """Choosing thresholds is slow, and flatters small samples most."""
    return cell.rows <= 500 or cell == FRIENDLY._replace(positives=1000)


def two_chosen_thresholds(cell, sample):
    if not _is_for_rules(cell):
        return
    scores = {"a": sample.scores, "b": sample.weaker}
    yield from _leads(
        cell, evaluate(cell, sample, scores, threshold="youden", value=None), ", `youden`"
    )
    scores["b"] = _alike(cell, sample)
    ev = evaluate(cell, sample, scores, threshold="youden", value=None)
    verdict = ev.comparisons[0].at_thresholds.recall.verdict
    yield "Equal models differ in recall, `youden`", verdict != "undecided"


def two_at_a_bound(cell, sample):
    if not _is_for_rules(cell):
        return
    scores = {"a": sample.scores, "b": _alike(cell, sample)}
    ev = evaluate(cell, sample, scores, threshold="recall>=0.8", value=None)
    found = ev.comparisons[0].at_thresholds.specificity
    first, second = (_rates(cell.truth, model.threshold)["specificity"] for model in ev.models)
    yield "Specificity difference, `recall>=0.8`", against(first - second, found.difference)
    yield "Equal models differ in specificity, `recall>=0.8`", found.verdict != "undecided"


def _only_first(first, second):
    """The share of a class that only the first flags, given the shares that each flags."""
    if first <= 0:
        return 0.0
    noise = special.ndtri(min(first, 1) * (np.arange(2000) + 0.5) / 2000)
    left = special.ndtr((0.6 * noise - special.ndtri(np.clip(second, 0, 1))) / 0.8)
    return first * left.mean()


def swap_set(cell, sample):
    if not _is_for_rules(cell):
        return
    scores = {"a": sample.scores, "b": sample.weaker}
    for suffix, threshold in ("", cell.threshold), (", `youden`", "youden"):
        ev = evaluate(cell, sample, scores, threshold=threshold, value=None)
        found = ev.comparisons[0].at_thresholds.only_a.precision
        if found.value is not None:
            a, b = (
                _rates(cell.truth, ev["a"].threshold),
                _rates(cell.weaker_truth, ev["b"].threshold),
            )
            yes = cell.share * _only_first(a["recall"], b["recall"])
            no = (1 - cell.share) * _only_first(1 - a["specificity"], 1 - b["specificity"])
            yield f"Precision in the swap set{suffix}", against(yes / (yes + no), found)


def against_a_reference(cell, sample):
    margin = cell.truth.auc - cell.weaker_truth.auc
    scores = {"a": sample.scores, "b": sample.weaker}
    ev = evaluate(cell, sample, scores, reference="a", margin=max(margin, 0), value=None)
    yield "A fall of just the margin is not worse", ev.non_inferiority[0].verdict == "not worse"
    # A near copy that fails on two positives of an average sample, and so on none of some.
    share = 2 / cell.positives
    luck = np.random.default_rng(sample.twin.argsort()[:50]).random(len(sample.labels))
    scores["b"] = np.where(sample.labels & (luck < share), 0, sample.twin)
    ev = evaluate(cell, sample, scores, reference="a", margin=share * cell.truth.auc, value=None)
    passes = ev.non_inferiority[0].verdict == "not worse"
    yield "A fall of just the margin, from rare failures, is not worse", passes
    # The reference is the first of three that are equally good.
    scores = {"a": sample.scores, "b": _alike(cell, sample), "c": sample.twin}
    ev = evaluate(cell, sample, scores, reference="a", margin=0, require="not-worse", value=None)
    yield "The better of two equals passes `not-worse`, margin 0", ev.passed
    verdicts = [one.verdict for one in ev.non_inferiority]
    yield "One of two equals is worse than the reference", "worse" in verdicts


def _grown(sample, rows, rng):
    """About so many rows, with the sample as the population: its estimates are then the truth."""
    cluster = sample.columns.get("cluster", np.arange(len(sample.labels)))
    members = np.split(cluster.argsort(), np.flatnonzero(np.diff(np.sort(cluster))) + 1)
    count = round(rows * len(members) / len(cluster))
    drawn = [members[one] for one in rng.integers(len(members), size=count)]
    taken = np.concatenate(drawn)
    columns = {role: column[taken] for role, column in sample.columns.items()}
    if "cluster" in columns:
        columns["cluster"] = np.arange(count).repeat(list(map(len, drawn)))
    return Sample(*(column[taken] for column in sample[:4]), columns)


def _verdicts(cell, sample):
    scores = {"a": sample.scores, "b": sample.weaker}
    ev = evaluate(cell, sample, scores, reference="b", margin=0.03)
    pair = ev.comparisons[0]
    return {
        "dice": ev["a"].dice,
        "worth it": ev["a"].money,
        "AUCs": pair,
        "profits": pair.profit,
        "recalls": pair.at_thresholds.recall,
        "reference": ev.non_inferiority[0],
    }


def settled(cell, sample):
    """Do the rows that an undecided verdict asks for settle it?"""
    if cell._replace(design="plain", positives=100) not in (NOISE, FRIENDLY) or cell.rows > 500:
        return
    rng = np.random.default_rng(sample.scores.argsort())
    for title, found in _verdicts(cell, sample).items():
        if found.rows_needed and found.rows_needed <= MOST_DRAWN:
            again = _verdicts(cell, _grown(sample, found.rows_needed, rng))[title]
            yield f"{POWER}settled, {title}", again.verdict != "undecided"


TRIALS = (
    *(at_a_bound, two_thresholds, two_chosen_thresholds, two_at_a_bound),
    *(swap_set, against_a_reference, settled),
)
