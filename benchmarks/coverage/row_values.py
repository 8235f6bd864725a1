"""Trials of money where each row has a value of its own: a multiple of its size."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import stats

from benchmarks.coverage.grid import FRIENDLY, MAILING, NOISE, RARE, Cell
from benchmarks.coverage.trials import POWER, against, evaluate, mass_of

_NORMAL = np.linspace(-5, 5, 101)
_CHANCES = stats.norm.pdf(_NORMAL) / stats.norm.pdf(_NORMAL).sum()

_TIED = Cell("tied", 0.8, 0.3, 1.3)
_DESIGNS = "wild weights", "small clusters", "large clusters"
CELLS = (
    *(cell._replace(positives=n) for n in (20, 100) for cell in (NOISE, FRIENDLY, RARE)),
    *(MAILING, _TIED, FRIENDLY._replace(positives=1000)),
    *(FRIENDLY._replace(design=design) for design in _DESIGNS),
)


class Sizes(NamedTuple):
    """Lognormal with mean 1. They tell nothing about the outcome."""

    name: str
    sigma: float
    # A missed positive then costs its size, and a negative that is left earns by its size.
    as_loans: bool = False

    @property
    def levels(self):
        levels = np.exp(self.sigma * _NORMAL)
        return levels / (levels @ _CHANCES)

    def draw(self, cell, sample):
        rng = np.random.default_rng(sample.scores.argsort())
        sizes = rng.choice(self.levels, len(sample.labels), p=_CHANCES)
        # The rows of one customer share their size.
        return sizes[sample.columns["cluster"]] if cell.design == "small clusters" else sizes

    def value(self, cell, sizes):
        cost = cell.value["fp"]
        if self.as_loans:
            return {"tp": 0, "fp": cost / 2, "fn": -sizes, "tn": -cost / 2 * sizes}
        return {"tp": (1 - cost) * sizes + cost, "fp": cost, "fn": 0, "tn": 0}

    def profit(self, cell, truth, threshold):
        cells = dict(zip(("tp", "fp", "fn", "tn"), truth.matrix(threshold), strict=True))
        return sum(cells[name] * worth for name, worth in self.value(cell, 1.0).items())

    def gain(self, cell, threshold):
        own, *rivals = (self.profit(cell, cell.truth, t) for t in (threshold, -np.inf, np.inf))
        return own - max(rivals)


SKEWED, HEAVY = Sizes("skewed", 0.75), Sizes("heavy", 1.5)
LOANS = Sizes("loans", 1.0, as_loans=True)


@cache
def _by_expected_value(sizes, cell):
    truth, total = cell.truth, 0.0
    yes, no, p = truth.share * truth.yes, (1 - truth.share) * truth.no, truth.scores
    for size, chance in zip(sizes.levels, _CHANCES, strict=True):
        tp, fp, fn, tn = sizes.value(cell, size).values()
        flags = p * (tp - fn) + (1 - p) * (fp - tn) > 0
        total += chance * np.where(flags, yes * tp + no * fp, yes * fn + no * tn).sum()
    return total


def row_values(cell, sample):
    for sizes in (SKEWED, HEAVY, LOANS) if cell in CELLS else ():
        value, mass = sizes.value(cell, sizes.draw(cell, sample)), mass_of(sample)
        ev = evaluate(cell, sample, {"a": sample.scores, "b": sample.weaker}, value=value)
        money, kind = ev["a"].money, f", {sizes.name} values"
        profit, weaker = (
            sizes.profit(cell, truth, cell.threshold) for truth in (cell.truth, cell.weaker_truth)
        )
        yield "Profit" + kind, against(profit, money.profit, mass)
        yield "Gain" + kind, against(sizes.gain(cell, cell.threshold), money.gain, mass)
        difference = ev.comparisons[0].profit.difference
        yield "Profit difference" + kind, against(profit - weaker, difference, mass)
        policy, true = money.expected_value, _by_expected_value(sizes, cell)
        yield "Profit by expected value" + kind, against(true, policy.profit, mass)
        yield "What expected value adds" + kind, against(true - profit, policy.adds, mass)
        wrong = "worse" if true > profit else "better"
        yield "Expected value gets the wrong verdict" + kind, policy.verdict == wrong
        if cell.auc == 0.5:
            yield "Noise has a money verdict" + kind, money.verdict != "undecided"
        else:
            yield POWER + "worth it" + kind, money.verdict == "worth it"


def row_values_chosen(cell, sample):
    """The truth is what the threshold that was chosen yields in the population."""
    if cell not in CELLS:
        return
    value, mass = HEAVY.value(cell, HEAVY.draw(cell, sample)), mass_of(sample)
    model = evaluate(cell, sample, value=value, threshold="profit").best
    money, gain = model.money, HEAVY.gain(cell, model.threshold)
    yield "Gain, cross-fitted, heavy values", against(gain, money.cross_fitted_gain, mass)
    adds = _by_expected_value(HEAVY, cell) - HEAVY.profit(cell, cell.truth, model.threshold)
    title = "What expected value adds to a chosen threshold, heavy values"
    yield title, against(adds, money.expected_value.adds, mass)
    if cell.auc == 0.5:
        yield "Noise is worth it, heavy values", money.verdict == "worth it"


TRIALS = row_values, row_values_chosen
