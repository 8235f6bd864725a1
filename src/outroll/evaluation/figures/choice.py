"""Settling a threshold rule on one model's scores."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from outroll.evaluation.basis import Basis
from outroll.frozen import Record, Word
from outroll.stats.distributions import quantile
from outroll.stats.intervals.bootstrap import MatrixBootstrap
from outroll.stats.thresholds.rules import Rule


class ChosenOn(Word):
    THESE_ROWS = "these rows"
    TRAINING_ROWS = "training rows"
    ALL_GROUPS = "all groups"


@dataclass(frozen=True)
class Choice(Record):
    """How a rule led to a threshold. Those from `low` to `high` do about as well."""

    rule: str
    chosen_on: ChosenOn
    threshold: float
    low: float
    high: float
    # What is attainable instead, if no threshold meets the rule.
    shortfall: str | None
    # The range that another sample might have given, at least as wide.
    _plausible: tuple[float, float]

    def to_dict(self) -> dict[str, Any]:
        return {key: part for key, part in super().to_dict().items() if key != "_plausible"}


def choose(basis: Basis, rule: Rule, chosen_on: ChosenOn) -> Choice:
    matrices, thresholds, options = basis.matrices, basis.outline.thresholds, basis.options
    cut = int(rule.best_cut(matrices))
    if rule.bound is None:
        # Within one standard error of the best.
        bootstrap = MatrixBootstrap(basis.cells.split(cut), options.seed, options.level)
        bootstrap = bootstrap.for_money() if rule.values else bootstrap
        merits, error = rule.merit(matrices), rule.merit(bootstrap.matrices).std()
        alike = np.flatnonzero(merits >= merits[cut] - error)
        # Among a few large ties, luck can lift the best further than that above its neighbour.
        near = np.flatnonzero(merits >= merits[cut] - quantile(options.level) * error)
        beside = np.intersect1d(near, np.append(alike - 1, alike + 1))
    else:
        # Where the rule would have put the threshold in another sample.
        curves = basis.curve_bootstrap()
        cut_of = np.concatenate([[1, 1], basis.coarse_ends, basis.coarse_ends[-1:]])
        alike = np.nan_to_num(curves.ends(cut_of[rule.best_cut(curves.matrices)]), nan=cut)
        beside = np.arange(0)
    first, last = int(min(alike.min(), cut)), int(max(alike.max(), cut))
    threshold, *ends = basis.as_given(thresholds[[cut, last, first]]).tolist()
    low, high = sorted(ends)
    reached = [low, high, *basis.as_given(thresholds[beside]).tolist()]
    plausible = min(reached), max(reached)
    shortfall = None if (missed := rule.shortfall(matrices)) is None else str(missed)
    return Choice(rule.text, chosen_on, threshold, low, high, shortfall, plausible)
