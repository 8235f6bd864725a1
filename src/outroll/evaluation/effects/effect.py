"""How much a contact changes: on average, among the flagged, and along the whole ranking."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from outroll.evaluation.basis import Basis
from outroll.evaluation.effects.contact import Contact, merged
from outroll.frozen import Record, to_json
from outroll.stats.distributions import quantile, two_sided_p
from outroll.stats.intervals.bootstrap import Bootstrap
from outroll.stats.intervals.cells import Cells
from outroll.stats.intervals.estimate import Estimate, estimate, reaching_over
from outroll.stats.intervals.sampling import FEWEST_DEGREES
from outroll.stats.tally.arms import CONTROL, TREATED, Arms, side_by_side
from outroll.stats.tally.metrics import ratio
from outroll.stats.tally.outline import as_ends, crossings
from outroll.stats.tally.tally import Array, running

_STEPS = 100


@dataclass(frozen=True)
class Effect(Record):
    """An effect is the treated rows' rate of positives less the control group's.

    Where the threshold was chosen on these rows, the intervals allow for that.
    """

    average: Estimate
    flagged: Estimate
    others: Estimate
    qini: Estimate
    flagged_share: float
    # The `rows` and `positives` of the treated and of the control group.
    treated: dict[str, int]
    control: dict[str, int]
    # At each `threshold`, the share that is `flagged` and the Qini curve's `value`, with its band.
    curve: dict[str, Any]
    # With money: the list's incremental profit against contacting nobody and everybody, and that
    # of contacting everybody.
    over_nobody: Estimate | None
    over_everybody: Estimate | None
    everybody: Estimate | None


def arm_cells(basis: Basis) -> Cells:
    """The outline's cells, with the arms side by side."""
    if (rows := basis.clustered) is None:
        return Cells.of(side_by_side(basis.outline.amounts), basis.sampling)
    return _in_clusters(
        basis, np.searchsorted(-basis.outline.scores, -rows.scores), len(basis.outline)
    )


def arm_cells_at(basis: Basis, cutoff: float) -> Cells:
    """The flagged and the others."""
    if (rows := basis.clustered) is not None:
        return _in_clusters(basis, (rows.scores < cutoff) * 1, 2)
    if basis.is_exact(cutoff):
        return merged(arm_cells(basis), [basis.outline.cut(cutoff), len(basis.outline)])
    return Cells.of(side_by_side(basis.archive.split_at(cutoff)), basis.sampling)


def _in_clusters(basis: Basis, cell_of_row: Array, cells: int) -> Cells:
    assert basis.clustered is not None
    clusters = basis.clustered.clusters
    is_control = side_by_side(clusters.amounts).cases[len(cell_of_row) :] > 0
    return clusters.cells(cell_of_row + cells * is_control, 2 * cells, basis.sampling)


class Ranking:
    """A model's scores in hundredths of the cases. Finer cuts would only chase the noise."""

    def __init__(self, basis: Basis) -> None:
        self._basis, self._contact, outline = basis, Contact(basis.options), basis.outline
        cases = running(outline.amounts.cases.sum(axis=0))
        steps = crossings(cases, cases[-1] * np.arange(1, _STEPS) / _STEPS)
        ends = as_ends(len(outline), steps if len(outline) > _STEPS else np.arange(len(outline)))
        self.cutoffs = outline.thresholds[np.append(0, ends)]
        self.cells = merged(arm_cells(basis), ends)
        self.seen = self._contact.seen(self.cells).running()
        self.qini_value = float(self.seen.qini(basis.summary.qini_area))

    @cached_property
    def _bootstrap(self) -> Bootstrap:
        return Bootstrap(self.cells, self._basis.options.seed, self._basis.options.level)

    @cached_property
    def drawn(self) -> Arms:
        return self._contact.drawn(self._bootstrap).running()

    @property
    def degrees(self) -> float:
        """The Qini's spread is known only as well as the rarest class of an arm shows it."""
        arms = merged(self.cells, [len(self.cutoffs) - 1])
        return min(max(float(arms.sizes.min()), FEWEST_DEGREES), max(self.cells.degrees, 1))

    @property
    def qini(self) -> Estimate:
        se = float(self.drawn.qini(self.drawn.qini_area).std()) if len(self.cutoffs) > 2 else 0.0
        value, reach = (
            self.qini_value,
            max(self._bootstrap.reach, quantile(self._basis.options.level, self.degrees)) * se,
        )
        method = f"{self.cells.resampling}, normal"
        return estimate(value, max(value - reach, -1), min(value + reach, 1), method, se)

    def curve(self) -> dict[str, Any]:
        heights, size = self.seen.qini_heights, self.seen.size
        # As of a sample with as many treated rows, so that only the effects vary.
        drawn = self.drawn.effect * self.seen.mass[TREATED]
        low, high = self._bootstrap.ends(np.where(size > 0, drawn, 0.0))
        curve = {
            "threshold": self._basis.as_given(self.cutoffs),
            "flagged": size / size[-1],
            "value": heights,
            "low": np.minimum(low, heights),
            "high": np.maximum(high, heights),
            "dice": heights[-1] * size / size[-1],
            "method": f"{self.cells.resampling}, pointwise",
        }
        return to_json(curve)

    def imbalance(self) -> float:
        """The p-value for the scores' saying nothing of who was treated."""
        seen = self.seen
        ranks = 0.5 - (seen.size[1:] + seen.size[:-1]) / (2 * seen.size[-1])
        shares = seen.mass[:, -1] / seen.size[-1]
        pull = np.append(ranks * shares[CONTROL], -ranks * shares[TREATED])
        pulls = np.broadcast_to(pull, self.cells.mass.shape)
        z = ratio((self.cells.mass * pulls).sum(), np.sqrt(self.cells.variance(pulls)))
        return two_sided_p(float(np.nan_to_num(z)), max(self.cells.degrees, 1))


class Cut:
    """The figures of the flagged and the others. `flattered` are those at the chosen threshold,
    where these cells are cross-fitted; each interval then reaches over both."""

    def __init__(self, cells: Cells, contact: Contact, flattered: "Cut | None" = None) -> None:
        self.contact, self._flattered = contact, flattered
        self._bootstrap = Bootstrap(cells, contact.options.seed, contact.options.level)
        self.seen, self._drawn = contact.seen(cells), contact.drawn(self._bootstrap)

    def interval(self, figure: Any) -> Estimate:
        """Of a function of the two sets."""
        found = self._bootstrap.percentile(figure(self.seen), figure(self._drawn))
        return reaching_over(found, self._flattered.interval(figure)) if self._flattered else found

    def average(self, sets: Arms) -> Any:
        return sets.running().effect[..., -1]

    def flagged(self, sets: Arms) -> Any:
        return sets.effect[..., 0]

    def others(self, sets: Arms) -> Any:
        return sets.effect[..., 1]

    def everybody(self, sets: Arms) -> Any:
        return self.contact.profits(sets.running())[..., -1]

    def over_nobody(self, sets: Arms) -> Any:
        return self.contact.profits(sets)[..., 0]

    def over_everybody(self, sets: Arms) -> Any:
        return self.over_nobody(sets) - self.everybody(sets)

    def dice(self, sets: Arms) -> Any:
        """Contacting as many at random."""
        return self.everybody(sets) * (sets.size[..., 0] / sets.size.sum(axis=-1))

    def over_dice(self, sets: Arms) -> Any:
        return self.over_nobody(sets) - self.dice(sets)
