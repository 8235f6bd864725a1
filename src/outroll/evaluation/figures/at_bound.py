"""Under a rule with a bound, the other rate at exactly that bound."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from outroll.evaluation.basis import Basis
from outroll.stats.intervals.curve_bootstrap import CurveBootstrap
from outroll.stats.intervals.estimate import Estimate
from outroll.stats.tally.outline import as_ends
from outroll.stats.tally.tally import Array
from outroll.stats.thresholds.bounds import Bound


@dataclass(frozen=True)
class AtBound(Estimate):
    """The value of `metric` where the metric `given` equals `bound`."""

    metric: str = field(kw_only=True)
    given: str = field(kw_only=True)
    bound: float = field(kw_only=True)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"metric": self.metric, "given": self.given, "bound": self.bound}


def at_bound(basis: Basis) -> AtBound | None:
    return None if basis.bound is None else at_bounds(basis, [basis.bound])[0]


def at_bounds(basis: Basis, bounds: Sequence[Bound]) -> list[AtBound]:
    """Each replicate finds a bound anew, so the interval allows for estimating the cut-off."""
    found = [Estimate(None)] * len(bounds)
    if basis.has_both_classes:
        bootstrap = _bootstrap(basis, np.array([one.last_cut(basis.matrices) for one in bounds]))
        replicates = bootstrap.matrices
        for place, bound in enumerate(bounds):
            value = float(bound.other_rate(basis.matrices))
            found[place] = bootstrap.around(value, np.append(value, bound.other_rate(replicates)))
    return [
        AtBound(**vars(figure), metric=bound.other, given=bound.given, bound=bound.share)
        for figure, bound in zip(found, bounds, strict=True)
    ]


def _bootstrap(basis: Basis, last_cuts: Array) -> CurveBootstrap:
    """The cell after each cut stays alone, so that merging the others moves no figure."""
    cells = len(basis.outline)
    ends = as_ends(cells, basis.coarse_ends, last_cuts, np.minimum(last_cuts + 1, cells))
    merged = basis.cells.merge(np.concatenate([[0], ends, [cells]]))
    return CurveBootstrap(merged, basis.options.seed, basis.options.level)
