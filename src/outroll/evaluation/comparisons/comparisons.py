"""Models compared two by two on the same rows. A difference is always a − b."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from outroll.evaluation.basis import Basis
from outroll.evaluation.comparisons.pairs import Difference, Pair, Test, decided
from outroll.evaluation.comparisons.swaps import RATES, AtThresholds, at_thresholds
from outroll.evaluation.figures.leads import leads
from outroll.frozen import Frozen, to_json
from outroll.stats.intervals import delong
from outroll.stats.intervals.bootstrap import MATRIX_REPLICATES, Bootstrap
from outroll.stats.intervals.estimate import Estimate, Side, reaching_over
from outroll.stats.tally.curves import Dominance, Roc, dominance
from outroll.stats.tally.metrics import fallout, recall


class _Later:
    """Works out all pairs at their thresholds when one is first asked for, as Holm needs all."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        self._pairs = pairs

    @cached_property
    def by_names(self) -> dict[tuple[str, str], AtThresholds]:
        names = [(pair.a.name, pair.b.name) for pair in self._pairs]
        return dict(zip(names, at_thresholds(self._pairs), strict=True))


@dataclass(frozen=True)
class Comparison(Frozen):
    """`verdict` goes by the Holm-adjusted p-value; `rows_needed` would settle an undecided one.

    `dominance` is the ROC curve that lies above, unless they are the same or cross at the
    fallouts in `crossings`. It describes this sample and is no test. In `profit` each model is at
    its own threshold, cross-fitted if that was chosen on these rows.
    """

    a: str
    b: str
    auc_difference: Estimate
    p_value: float | None
    p_adjusted: float | None
    verdict: Side
    rows_needed: int | None
    dominance: Dominance
    crossings: list[float]
    profit: Difference | None
    _later: _Later = field(repr=False, compare=False)
    _flattered: tuple[Side, ...] = field(default=(), repr=False)

    @property
    def at_thresholds(self) -> AtThresholds:
        """Recall, specificity and the swap set, with each model at its own threshold."""
        found = self._later.by_names[self.a, self.b]
        rates = {key: getattr(found, key).doubting(self._flattered) for key in RATES}
        return replace(found, **rates)

    def _doubting(self, flattered: Collection[str]) -> "Comparison":
        """With no verdict in favour of those models."""
        sides = tuple(s for s, name in ((Side.A, self.a), (Side.B, self.b)) if name in flattered)
        auc = Difference(self.auc_difference, None, None, self.verdict, self.rows_needed)
        auc, profit = auc.doubting(sides), self.profit and self.profit.doubting(sides)
        return replace(
            self, verdict=auc.verdict, rows_needed=auc.rows_needed, profit=profit, _flattered=sides
        )

    def to_dict(self) -> dict[str, Any]:
        document = {key: part for key, part in vars(self).items() if key[0] != "_"}
        document["auc_difference"] = self.auc_difference.to_dict() | {"se": self.auc_difference.se}
        return to_json(document | {"at_thresholds": self.at_thresholds})


def compare(pairs: Sequence[Pair]) -> tuple[Comparison, ...]:
    if not pairs:
        return ()
    by_auc, later = decided([pair.aucs() for pair in pairs], pairs[0]), _Later(pairs)
    by_profit: Sequence[Difference | None] = [None] * len(pairs)
    if pairs[0].options.values is not None:
        by_profit = [
            # A p-value of 1 says that even the sign hangs on the thresholds' optimism.
            replace(one, rows_needed=None) if one.p_value == 1 else one
            for one in decided(list(map(_profits, pairs)), pairs[0])
        ]
    return tuple(
        Comparison(
            pair.a.name,
            pair.b.name,
            auc.difference,
            auc.p_value,
            auc.p_adjusted,
            auc.verdict,
            auc.rows_needed,
            *dominance(_roc(pair.a._basis), _roc(pair.b._basis)),
            profit,
            later,
        )
        for pair, auc, profit in zip(pairs, by_auc, by_profit, strict=True)
    )


def _profits(pair: Pair) -> Test:
    a, b, cells, options = pair.a, pair.b, pair.cells(), pair.options
    # A standard error reaches to both sides, so here the tail of the values needs no stretching.
    cells = replace(cells, earnings=cells.earnings and replace(cells.earnings, stretch=1))
    bootstrap = Bootstrap(cells, options.seed, options.level)
    seen, replicates = leads(bootstrap, MATRIX_REPLICATES, options, 0, 1)
    se = float(replicates.std()) if cells.can_be_resampled else math.nan
    optimism = a._optimism - b._optimism if cells.mass[:, :2].any() else 0.0
    method = f"paired {cells.resampling}, normal"
    (expected, p_value), (flattered, flattered_p) = (
        delong.difference_test(difference, se, cells.degrees, options.level, method, math.inf)
        for difference in (seen - optimism, seen)
    )
    # The optimism is itself uncertain, so a lead must be clear with it and without.
    if p_value is not None and flattered_p is not None:
        p_value = max(p_value, flattered_p) if seen * (seen - optimism) > 0 else 1.0
    return reaching_over(expected, flattered), p_value


def _roc(basis: Basis) -> Roc:
    straight = (basis.outline.distinct == 1) | ~basis.cells.mass.all(axis=0)
    return fallout(basis.matrices), recall(basis.matrices), straight
