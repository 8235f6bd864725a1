"""Models compared two by two on the same rows. A difference is always a − b."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from outroll.core.curves import dominance
from outroll.core.metrics import class_scales, fallout, recall
from outroll.core.tally import Array
from outroll.inference import delong
from outroll.inference.bootstrap import MATRIX_REPLICATES, Bootstrap
from outroll.inference.cells import Cells
from outroll.inference.distributions import holm
from outroll.inference.estimate import Estimate
from outroll.results.basis import Basis
from outroll.results.model_result import ModelResult


@dataclass(frozen=True)
class ProfitComparison:
    """Each model at its own threshold; cross-fitted if those were chosen on these rows."""

    difference: Estimate
    p_value: float | None
    p_adjusted: float | None = None
    verdict: str = "undecided"


@dataclass(frozen=True)
class Comparison:
    """`verdict` is "a", "b" or "undecided", by the Holm-adjusted p-value.

    `dominance` is the ROC curve that lies above ("a" or "b"), "same", or "cross" at the fallouts
    in `crossings`. It describes this sample and is no test.
    """

    a: str
    b: str
    auc_difference: Estimate
    p_value: float | None
    p_adjusted: float | None
    verdict: str
    dominance: str
    crossings: list[float]
    profit: ProfitComparison | None

    def to_dict(self) -> dict[str, Any]:
        profit = self.profit and vars(self.profit) | {
            "difference": self.profit.difference.to_dict()
        }
        difference = self.auc_difference.to_dict() | {"se": self.auc_difference.se}
        return vars(self) | {"auc_difference": difference, "profit": profit}


def compare(models: Sequence[ModelResult]) -> tuple[Comparison, ...]:
    first = models[0].basis
    if len(models) < 2 or not first.has_both_classes:
        return ()
    pairs, options = list(combinations(models, 2)), first.options
    spreads, disagreements = _pair_spreads(models)
    tests = [
        delong.paired_test(
            a.basis.auc,
            b.basis.auc,
            spread,
            first.cells,
            options.confidence,
            options.auc_interval == "normal",
            first.delong_name,
        )
        for (a, b), spread in zip(pairs, spreads, strict=True)
    ]

    def verdict(difference: Estimate, p_adjusted: float | None) -> str:
        if p_adjusted is None or p_adjusted >= 1 - options.confidence:
            return "undecided"
        return "a" if float(difference) > 0 else "b"

    profits: list[ProfitComparison | None] = [None] * len(pairs)
    if disagreements is not None:
        raw = [_profits(a, b, cells) for (a, b), cells in zip(pairs, disagreements, strict=True)]
        profits = [
            replace(one, p_adjusted=p, verdict=verdict(one.difference, p))
            for one, p in zip(raw, holm([one.p_value for one in raw]), strict=True)
        ]
    return tuple(
        Comparison(
            a.name,
            b.name,
            difference,
            p_value,
            p_adjusted,
            verdict(difference, p_adjusted),
            *dominance(_roc(a.basis), _roc(b.basis)),
            profit,
        )
        for (a, b), (difference, p_value), p_adjusted, profit in zip(
            pairs, tests, holm([p for _, p in tests]), profits, strict=True
        )
    )


def _pair_spreads(models: Sequence[ModelResult]) -> tuple[list[delong.Spread], list[Cells] | None]:
    """For each pair the variance of the AUC difference and, for money, who flags what.

    The three cells hold what only a flags, what only b flags, and where they agree.
    """
    first = models[0].basis
    for_money, clusters = first.options.values is not None, first.clusters
    if clusters is None:
        thresholds = [model.threshold for model in models] if for_money else None
        sums = first.engine.pair_sums([model.basis.auc for model in models], thresholds)
        spreads = [delong.independent_spread(pair, first.totals) for pair in sums.deviations]
        if sums.disagreements is None:
            return spreads, None
        rest = first.totals[..., None] - sums.disagreements.sum(axis=-1, keepdims=True)
        rest = np.where(rest[:, :1] > 0, np.maximum(rest, 0), 0)
        return spreads, list(map(Cells.of, np.concatenate([sums.disagreements, rest], axis=-1)))

    centred = [model.basis.row_placements for model in models]
    spreads = [clusters.spread(a - b) for a, b in combinations(centred, 2)]
    if not for_money:
        return spreads, None
    flags = combinations([model.basis.row_flags(model.threshold) for model in models], 2)
    return spreads, [clusters.cells(np.where(a == b, 2, b), 3) for a, b in flags]


def _profits(a: ModelResult, b: ModelResult, cells: Cells) -> ProfitComparison:
    options = a._options
    values = options.values
    assert values is not None

    def lead(masses: Array) -> Any:
        positives, negatives = np.moveaxis(masses.sum(axis=-1), -1, 0)
        up, down = class_scales(positives, negatives, options.prevalence)
        more = masses[..., 0] - masses[..., 1]
        return (values.tp - values.fn) * up * more[..., 0] + (values.fp - values.tn) * down * more[
            ..., 1
        ]

    difference = se = 0.0
    if cells.mass[:, :2].any():
        bootstrap = Bootstrap(cells, options.seed, options.confidence)
        difference = float(lead(cells.mass)) - a._optimism + b._optimism
        se = float(lead(bootstrap.draw(MATRIX_REPLICATES, np.full(3, 0.5))).std())
    method = f"paired {cells.resampling}, normal"
    return ProfitComparison(
        *delong.difference_test(difference, se, cells.degrees, options.confidence, method, math.inf)
    )


def _roc(basis: Basis) -> tuple[Array, Array, Array]:
    straight = (basis.outline.distinct == 1) | ~basis.cells.mass.all(axis=0)
    return fallout(basis.matrices), recall(basis.matrices), straight
