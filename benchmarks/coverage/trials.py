"""What is asked of outroll on one sample, and the true answers.

A trial yields (title, Interval) for each figure, and (title, bool) for each verdict that would be
wrong if it fired. Titles that start with POWER are verdicts that would be right.
"""

from typing import NamedTuple

import numpy as np

import outroll
from benchmarks.coverage.grid import NOISE

POWER = "Power: "
RESTATED_BY = 50


class Interval(NamedTuple):
    """Each less the truth. NaN where it was not given."""

    value: float
    low: float
    high: float


def against(truth, figure, per=1.0):
    return Interval(*np.array([figure.value, figure.low, figure.high], float) / per - truth)


def evaluate(cell, sample, scores=None, **options):
    options = {"threshold": cell.threshold, "value": cell.value, **sample.columns, **options}
    return outroll.evaluate(sample.labels, sample.scores if scores is None else scores, **options)


def mass_of(sample):
    return sample.columns["weight"].sum() if "weight" in sample.columns else len(sample.labels)


def _metrics(tp, fp, fn, tn):
    recall, fallout, flagged = tp / (tp + fn), fp / (fp + tn), tp + fp
    with np.errstate(all="ignore"):
        return {
            "accuracy": ("Accuracy", tp + tn),
            "recall": ("Recall", recall),
            "fallout": ("Fallout, specificity", fallout),
            "precision": ("Precision", tp / flagged),
            "npv": ("NPV", tn / (tn + fn)),
            "flagged": ("Flagged", flagged),
            "f1": ("F1", 2 * tp / (2 * tp + fp + fn)),
            "f_beta": ("F-beta", 5 * tp / (5 * tp + fp + 4 * fn)),
            "balanced_accuracy": ("Balanced accuracy", (1 + recall - fallout) / 2),
            "mcc": (
                "MCC",
                (tp * tn - fp * fn) / np.sqrt(flagged * (tp + fn) * (fp + tn) * (fn + tn)),
            ),
            "kappa": (
                "Kappa",
                2 * (tp * tn - fp * fn) / (flagged * (fp + tn) + (tp + fn) * (fn + tn)),
            ),
            "lift": ("Lift", recall / flagged),
            "lr_positive": ("LR+", recall / fallout),
            "lr_negative": ("LR−", (1 - recall) / (1 - fallout)),
        }


def ranking(cell, sample):
    ev = evaluate(cell, sample, {"a": sample.scores, "b": sample.weaker})
    truth, weaker, pair = cell.truth, cell.weaker_truth, ev.comparisons[0]
    yield "AUC, Gini", against(truth.auc, ev["a"].auc)
    yield "AUC difference", against(truth.auc - weaker.auc, pair.auc_difference)
    lead = truth.profit(cell.threshold, cell.value) - weaker.profit(cell.threshold, cell.value)
    yield "Profit difference", against(lead, pair.profit.difference, mass_of(sample))
    if cell.auc == 0.5:
        yield "Noise differs from dice", ev["a"].dice.verdict != "undecided"
        yield "Equal models differ in AUC", pair.verdict != "undecided"


def at_a_threshold(cell, sample):
    model, truth, mass = evaluate(cell, sample).best, cell.truth, mass_of(sample)
    found, money = model.metrics, model.money
    for key, (title, true) in _metrics(*truth.matrix(cell.threshold)).items():
        yield title, against(true, found[key])
    gain = truth.gain(cell.threshold, cell.value)
    yield "Profit", against(truth.profit(cell.threshold, cell.value), money.profit, mass)
    yield "Gain", against(gain, money.gain, mass)
    if cell.auc == 0.5:
        yield "Noise has a money verdict", money.verdict != "undecided"
    else:
        yield POWER + "worth it", money.verdict == "worth it"


def curves(cell, sample):
    model, truth = evaluate(cell, sample).best, cell.truth
    titles = {"average_precision": "Average precision", "partial_auc": "Partial AUC", "ks": "KS"}
    for key, true in truth.curve_figures.items():
        yield titles[key], against(true, getattr(model, key))
    band, curve = model.roc_band, model.curves()
    for fallout in (0.01, 0.1, 0.5) if band else ():
        place, seen = (
            band["fallout"].index(fallout),
            np.interp(fallout, curve.fallout, curve.recall),
        )
        ends = np.array([seen, band["low"][place], band["high"][place]], float)
        yield f"ROC band at fallout {fallout}", Interval(*ends - truth.recall_at(fallout))
    if cell.auc == 0.5:
        yield "Noise leaves the dice band", model.ks.value > model.dice.band


def restated(cell, sample):
    share, truth = cell.share / RESTATED_BY, cell.truth
    model = evaluate(cell, sample, prevalence=share).best
    true = _metrics(*truth.matrix(cell.threshold, share))["precision"][1]
    yield "Precision, restated", against(true, model.metrics["precision"])
    true = truth.average_precision(share)
    yield "Average precision, restated", against(true, model.average_precision)


def calibration(cell, sample):
    ev = evaluate(cell, sample)
    found = ev.best.calibration
    titles = "Brier score", "Log loss", "Calibration slope", "Calibration intercept"
    for title, (key, true) in zip(titles, cell.truth.calibration.items(), strict=True):
        yield title, against(true, getattr(found, key))
    for title, part in ("lowest", found.bins[0]), ("highest", found.bins[-1]):
        true = cell.truth.observed(part.start, part.end)
        yield f"Reliability, {title} bin", against(true, part.observed)
    if cell.auc > 0.5:
        codes = [finding.code for finding in ev.findings]
        yield "True probabilities are `miscalibrated`", "miscalibrated" in codes


def chosen_threshold(cell, sample):
    """The truth is what the threshold that was chosen yields in the population."""
    ev = evaluate(cell, sample, {"a": sample.scores, "b": sample.twin}, threshold="profit")
    model, pair, truth, mass = ev["a"], ev.comparisons[0], cell.truth, mass_of(sample)
    gains = [truth.gain(one.threshold, cell.value) for one in ev.models]
    yield "Gain, cross-fitted", against(gains[0], model.money.cross_fitted_gain, mass)
    lead = against(gains[0] - gains[1], pair.profit.difference, mass)
    yield "Profit difference, cross-fitted", lead
    true = _metrics(*truth.matrix(model.threshold))
    for key in ("recall", "fallout", "precision"):
        title, figure = f"{key.capitalize()}, cross-fitted", model.cross_fitted.metrics[key]
        yield title, against(true[key][1], figure)
    yield "Equal models differ in profit", pair.profit.verdict != "undecided"
    yield "Near twins differ in AUC", pair.verdict != "undecided"
    worth_it = model.money.verdict == "worth it"
    yield ("Noise is worth it" if cell.auc == 0.5 else POWER + "worth it, cross-fitted"), worth_it


def groups(cell, sample):
    """Rows fall at random into groups of unequal size, so every true gap is 0."""
    by = cell.rng(len(sample.labels) + sample.labels.sum()).choice(
        3, cell.rows, p=[0.6, 0.35, 0.05]
    )
    gaps = {gap.metric: gap for gap in evaluate(cell, sample, by=by, value=None).gaps}
    for key in ("auc", "recall", "precision"):
        if key in gaps:
            title, found = "AUC" if key == "auc" else key, against(0, gaps[key].difference)
            # A gap is always the higher less the lower. In the groups' order it has both signs.
            turned = Interval(-found.value, -found.high, -found.low)
            yield f"Gap in {title}", found if gaps[key].a < gaps[key].b else turned
            yield f"Equal groups differ in {title}", gaps[key].verdict != "undecided"


def best_of_ten(cell, sample):
    if cell not in (NOISE, NOISE._replace(positives=20), NOISE._replace(design="wild weights")):
        return
    rng = np.random.default_rng(sample.scores.argsort())
    scores = {str(number): rng.random(cell.rows) for number in range(10)}
    conditions = "worth-it", "better-than-dice", "auc.low>0.5"
    ev = evaluate(cell, sample, scores, threshold="top=30%", require=conditions)
    for one in ev.requirements:
        yield f"The best of ten dice passes `{one.condition}`", one.met


TRIALS = (
    *(ranking, at_a_threshold, curves, restated, calibration),
    *(chosen_threshold, groups, best_of_ten),
)
