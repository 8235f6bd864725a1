"""Settling a threshold rule on one model's scores."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from outroll.decisions.rules import Rule
from outroll.inference.bootstrap import MatrixBootstrap
from outroll.inference.estimate import defined
from outroll.results.basis import Basis


@dataclass(frozen=True)
class Choice:
    """How a rule led to a threshold. Those from `low` to `high` do about as well."""

    rule: str
    # "these rows", "training rows" or, for a group, "all groups".
    chosen_on: str
    threshold: float
    low: float
    high: float
    # What is attainable instead, if no threshold meets the rule.
    shortfall: str | None

    def to_dict(self) -> dict[str, Any]:
        return {k: defined(v) if isinstance(v, float) else v for k, v in vars(self).items()}


def choose(basis: Basis, rule: Rule, chosen_on: str) -> Choice:
    matrices, thresholds, options = basis.matrices, basis.outline.thresholds, basis.options
    cut = int(rule.best_cut(matrices))
    if rule.bound is None:
        # Within one standard error of the best.
        bootstrap = MatrixBootstrap(basis.cells.split(cut), options.seed, options.confidence)
        measures = rule.measure(matrices)
        alike = np.flatnonzero(measures >= measures[cut] - rule.measure(bootstrap.matrices).std())
    else:
        # Where the rule would have put the threshold in another sample.
        curves = basis.curve_bootstrap()
        cut_of = np.concatenate([[1, 1], basis.coarse_ends, basis.coarse_ends[-1:]])
        alike = np.nan_to_num(curves.ends(cut_of[rule.best_cut(curves.matrices)]), nan=cut)
    first, last = int(min(alike.min(), cut)), int(max(alike.max(), cut))
    threshold, low, high = thresholds[[cut, last, first]].tolist()
    return Choice(rule.text, chosen_on, threshold, low, high, rule.shortfall(matrices))
