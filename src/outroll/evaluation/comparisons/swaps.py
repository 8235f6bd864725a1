"""Two models, each at its own threshold: their rates, and the cases on which they disagree."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from outroll.evaluation.comparisons.pairs import Difference, Pair, Test, decided
from outroll.evaluation.figures.choice import ChosenOn
from outroll.evaluation.model_result import ModelResult
from outroll.frozen import Record
from outroll.stats.intervals.cells import Cells
from outroll.stats.intervals.estimate import Estimate, estimate, mover
from outroll.stats.intervals.mcnemar import paired_rates
from outroll.stats.intervals.proportions import proportion
from outroll.stats.tally.metrics import METRICS, Matrix, ratio
from outroll.stats.tally.tally import NEGATIVE, POSITIVE

RATES = {"recall": POSITIVE, "specificity": NEGATIVE}


@dataclass(frozen=True)
class Swap(Record):
    """The cases that one model flags and the other leaves: counts, or summed weights.

    `precision` is the share of positives among them.
    """

    positives: float
    negatives: float
    precision: Estimate


@dataclass(frozen=True)
class AtThresholds(Record):
    """The p-values are McNemar's, which takes the thresholds as given."""

    recall: Difference
    specificity: Difference
    only_a: Swap
    only_b: Swap


def at_thresholds(pairs: Sequence[Pair]) -> list[AtThresholds]:
    tests: dict[str, list[Test]] = {key: [] for key in RATES}
    swaps = []
    for pair in pairs:
        cells = pair.cells()
        swaps.append([_swap(pair, cells, place) for place in (0, 1)])
        for key, found in tests.items():
            found.append(_rates(pair, cells, key))
    by_rate = [decided(found, pairs[0]) for found in tests.values()]
    compared = []
    for pair, recall, specificity, only in zip(pairs, *by_rate, swaps, strict=True):
        if is_chosen_here(pair.a) or is_chosen_here(pair.b):
            # More rows would move the thresholds, and so change the question.
            recall, specificity = (replace(one, rows_needed=None) for one in (recall, specificity))
        compared.append(AtThresholds(recall, specificity, *only))
    return compared


def is_chosen_here(model: ModelResult) -> bool:
    return model.choice is not None and model.choice.chosen_on is not ChosenOn.TRAINING_ROWS


def _swap(pair: Pair, cells: Cells, place: int) -> Swap:
    basis = pair.a._basis
    positives, negatives = map(float if basis.totals.is_weighted else int, cells.mass[:, place])
    flagged = np.outer(basis.plan.scales, np.arange(3) == place)
    share = proportion(cells, flagged * [[1], [0]], flagged, pair.options.level)
    return Swap(positives, negatives, share)


def _rates(pair: Pair, cells: Cells, key: str) -> Test:
    found, p_value = paired_rates(cells, RATES[key], pair.options.level)
    if found.low is None or found.high is None or not cells.mass[:, :2].any():
        return found, p_value
    if not (is_chosen_here(pair.a) or is_chosen_here(pair.b)):
        return found, p_value
    # Part of the difference is owed to where the rule happened to cut in this sample.
    together = _correlation(pair, cells) if pair.a._basis.bound else 0.0
    sway = mover(_sway(pair.a, key), _sway(pair.b, key), together, "")
    assert sway.low is not None and sway.high is not None
    value = float(found)
    low = value - math.hypot(value - found.low, sway.low)
    high = value + math.hypot(found.high - value, sway.high)
    method = f"{found.method}, widened for chosen thresholds"
    return estimate(value, max(low, -1), min(high, 1), method), p_value


def _sway(model: ModelResult, key: str) -> Estimate:
    """How far a rate moves over the thresholds that another sample might have given."""
    if model.choice is None or not is_chosen_here(model):
        return Estimate(0.0, 0.0, 0.0)
    basis, choice = model._basis, model.choice
    thresholds = basis.as_given(np.array([choice.threshold, *choice._plausible]))
    rates = METRICS[key].compute(basis.matrices.at(basis.outline.cut(thresholds)))
    return Estimate(0.0, float(rates.min() - rates[0]), float(rates.max() - rates[0]))


def _correlation(pair: Pair, cells: Cells) -> float:
    """Of the two models' flags, in the class where it is lower. Two cuts at a bound share it."""
    own = Matrix.of(pair.a._basis.cells_at(pair.a._cutoff).mass)
    only_a, only_b, _ = (cells.mass / cells.mass.sum(axis=1, keepdims=True)).T
    a = np.array([own.tp / own.positives, own.fp / own.negatives])
    b = a - only_a + only_b
    spreads = (a * (1 - a) * b * (1 - b)).round(12).clip(0)
    return float(np.nan_to_num(ratio(a - only_a - a * b, np.sqrt(spreads))).min().clip(0, 1))
