"""Trials of the smooth calibration curve, the grades, the deciles and the net benefit."""

import numpy as np
from scipy import special

from benchmarks.coverage.trials import POWER, Interval, against, evaluate

# How the population's scores are told. No spline in the log-odds can follow the last exactly.
_TELLINGS = {
    "as they are": lambda p: p,
    "slightly off": lambda p: special.expit(special.logit(p) + 0.2),
    "bent": lambda p: 0.7 * p**0.7,
}


def _chances(truth):
    """Each score's share of all cases, and the true chance at it."""
    yes, no = truth.share * truth.yes, (1 - truth.share) * truth.no
    return yes + no, yes / (yes + no).clip(1e-300)


def _distances(masses, distances):
    order = np.argsort(distances)
    places = np.searchsorted(masses[order].cumsum(), [0.5, 0.9])
    return masses @ distances, *distances[order][places]


def _at(curve, place, value, true):
    keys = value, "low", "high"
    return Interval(*np.array([curve[key][place] for key in keys], float) - true)


def smooth_calibration(cell, sample):
    """As they are, scores other than noise are perfectly calibrated: every distance is 0."""
    masses, chances = _chances(cell.truth)
    for telling, tell in _TELLINGS.items():
        said = tell(cell.truth.scores)
        found = evaluate(cell, sample, tell(sample.scores), value=None).best.calibration
        if telling != "slightly off":
            true = cell.share / (masses @ said)
            yield f"Observed over expected, {telling}", against(true, found.observed_over_expected)
        trues = _distances(masses, np.abs(chances - said))
        for key, true in zip(("ici", "e50"), trues, strict=False):
            yield f"{key.upper()}, {telling}", against(true, getattr(found, key))
        if (curve := found.curve) is None or telling == "slightly off":
            continue
        for title, share in ("low", 0.25), ("high", 0.9):
            # The point of the curve nearest to a score that the population fixes.
            fixed = said[np.searchsorted((cell.truth.yes + cell.truth.no).cumsum(), 2 - 2 * share)]
            place = np.abs(np.array(curve["score"]) - fixed).argmin()
            true = np.interp(curve["score"][place], said[::-1], chances[::-1])
            yield f"Calibration band, {title} score, {telling}", _at(curve, place, "observed", true)


def graded(cell, sample):
    """Three grades, each with a third of the positives, or as near as ties allow."""
    truth, (masses, chances) = cell.truth, _chances(cell.truth)
    edges = truth.scores[np.searchsorted(truth.recalls[1:], [2 / 3, 1 / 3])]
    grades, of_truth = (np.searchsorted(edges, s, "right") for s in (sample.scores, truth.scores))
    evaluation = evaluate(cell, sample, grade=grades, value=None)
    found = evaluation.best.grades
    for title, grade in ("safest", found[0]), ("riskiest", found[-1]):
        inside = masses * (of_truth == int(grade.grade))
        true = inside @ chances / inside.sum()
        yield f"Observed rate, {title} grade", against(true, grade.observed)
        if cell.auc > 0.5 and grade.p_value is not None:
            yield f"A true PD has p < 0.05, {title} grade", grade.p_value < 0.05
    if cell.auc > 0.5:
        warned = (one.code for one in evaluation.findings if one.severity == "warning")
        yield "True PDs get the warning `grade-fails`", "grade-fails" in warned
        halved = evaluate(cell, sample, sample.scores / 2, grade=grades, value=None).best.grades
        yield POWER + "a halved PD has p < 0.05", (halved[0].p_value or 1) < 0.05


def deciles_and_benefit(cell, sample):
    model, truth = evaluate(cell, sample, value=None).best, cell.truth
    deciles = model.deciles
    true = truth.observed(deciles[0].lowest, np.inf)
    yield "Rate, first decile", against(true, deciles[0].rate)
    true = truth.observed(0, np.nextafter(deciles[-1].highest, 2))
    yield "Rate, last decile", against(true, deciles[-1].rate)
    for title, risk in ("at the base rate", cell.share), ("at a high risk", (1 + cell.share) / 2):
        place = max(round(100 * risk), 1)
        (tp, fp, fn, tn), odds = truth.matrix(place / 100), place / (100 - place)
        for name, band, true in (
            ("Net benefit", model.net_benefit_band, tp - fp * odds),
            ("Interventions avoided", model.interventions_avoided, tn - fn / odds),
        ):
            yield f"{name} {title}", _at(band, place, "value", true)


TRIALS = (smooth_calibration, graded, deciles_and_benefit)
