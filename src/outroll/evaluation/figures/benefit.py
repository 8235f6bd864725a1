"""The decision curve (Vickers and Elkin 2006), with its intervals."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from outroll.evaluation.basis import HUNDREDTHS, Basis
from outroll.frozen import to_json
from outroll.stats.intervals.bootstrap import Bootstrap
from outroll.stats.money.money import net_benefit
from outroll.stats.tally.metrics import Matrix, ratio
from outroll.stats.tally.tally import Array, running

RISKS = HUNDREDTHS[:-1]
# Some replicates must lie beyond either end, so a high confidence takes more.
FEWEST_REPLICATES, MOST_REPLICATES = 500, 4000


class Bands(NamedTuple):
    net_benefit: dict[str, Any] | None
    interventions_avoided: dict[str, Any] | None


def net_benefit_curve(basis: Basis) -> dict[str, list[Any]] | None:
    """Against treating all; treating none is 0 throughout."""
    if not basis.is_probability:
        return None
    restated = basis.matrices.restated(basis.options.prevalence)
    return {
        "threshold": to_json(RISKS),
        "model": to_json(net_benefit(restated.at(basis.outline.cut(RISKS)), RISKS)),
        "treat_all": to_json(net_benefit(restated.at(-1), RISKS)),
        "treat_none": [0.0] * len(RISKS),
    }


def bands_of(basis: Basis) -> Bands:
    """Both from one bootstrap, in which the unseen case scores highest or lowest."""
    if not basis.is_probability:
        return Bands(None, None)
    options, cuts = basis.options, basis.outline.cut(RISKS)
    found = basis.matrices.at(cuts).restated(options.prevalence)
    bootstrap = Bootstrap(basis.cells.merge(cuts[::-1]), options.seed, options.level)
    drawn = None
    if basis.has_both_classes and bootstrap.cells.can_be_resampled:
        count = min(max(FEWEST_REPLICATES, round(10 / (1 - options.level))), MOST_REPLICATES)
        sums = running(bootstrap.draw(count, np.array([0, len(RISKS) - 1])))
        drawn = Matrix.along(sums).at(slice(None, 0, -1)).restated(options.prevalence)

    def band(figure: Callable[[Matrix, Array], Array]) -> dict[str, Any]:
        values = figure(found, RISKS)
        low = high = np.full(len(RISKS), np.nan)
        if drawn is not None:
            low, high = bootstrap.ends(figure(drawn, RISKS))
        return {
            "threshold": to_json(RISKS),
            "value": to_json(values),
            "low": to_json(np.minimum(low, values)),
            "high": to_json(np.maximum(high, values)),
            "method": None if drawn is None else f"{bootstrap.cells.resampling}, pointwise",
        }

    return Bands(band(net_benefit), band(_interventions_avoided))


def _interventions_avoided(m: Matrix, risks: Array) -> Array:
    """Per case, against treating all: those rightly spared, less the misses at their odds."""
    return np.round((m.tn - m.fn * ratio(1 - risks, risks)) / m.total, 15) + 0.0
