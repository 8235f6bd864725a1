"""What contacting some rows adds, and where to cut so that it adds the most."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from outroll.evaluation.settings.options import Options
from outroll.stats.intervals.bootstrap import MATRIX_REPLICATES, Bootstrap
from outroll.stats.intervals.cells import Cells
from outroll.stats.money.money import Values
from outroll.stats.streams import Judging
from outroll.stats.tally.arms import Arms
from outroll.stats.tally.earnings import STAKE
from outroll.stats.tally.outline import first_best
from outroll.stats.tally.tally import Array
from outroll.stats.thresholds.cross_fitting import FOLDS, REPEATS

# No cut is chosen that leaves a side fewer cases of an arm than this.
_FEWEST_IN_AN_ARM = 5


@dataclass(frozen=True)
class Contact:
    """It reads cells whose arms lie side by side."""

    options: Options

    def arms(self, masses: Array, sums: dict[str, Array] | None = None) -> Arms:
        values = self.options.values
        if isinstance(values, Values):
            return Arms.of(masses, earns=values.tp - values.fp, costs=-values.fp)
        return Arms.of(masses, sums[STAKE] if sums else None)

    def seen(self, cells: Cells) -> Arms:
        return self.arms(cells.mass, cells.earnings.sums if cells.earnings else None)

    def drawn(self, bootstrap: Bootstrap) -> Arms:
        """The replicates. A set that is empty in both arms stays so.

        Each class's unseen case must serve two arms, so it counts twice.
        """
        cells = bootstrap.cells
        sampling = replace(cells.sampling, unseen_mass=2 * cells.sampling.unseen_mass)
        bootstrap = replace(bootstrap, cells=replace(cells, sampling=sampling))
        is_filled = self.seen(bootstrap.cells).size > 0
        open_cells = np.flatnonzero(np.tile(is_filled, 2))
        if bootstrap.cells.earnings is None:
            return self.arms(bootstrap.draw(MATRIX_REPLICATES, open_cells))
        return self.arms(*bootstrap.draw_with_money(MATRIX_REPLICATES, open_cells))

    def profits(self, sets: Arms) -> Array:
        """The incremental profit of each set."""
        return sets.added(sets.money) * (self.options.values.scale if self.options.values else 0)

    def merits(self, sets: Arms) -> Array:
        """The profits, or without money the extra positives beyond what dice would get.

        The last set has all rows.
        """
        if self.options.values is not None:
            return self.profits(sets)
        return sets.added(sets.positives) - sets.size * sets.effect[..., -1:]

    def best_cut(self, cells: Cells) -> int:
        along = self.seen(cells).running()
        fewest = _FEWEST_IN_AN_ARM * cells.sampling.unseen_mass.mean()
        sides = np.minimum(along.mass, along.mass[:, -1:] - along.mass).min(axis=0)
        is_allowed = sides >= fewest * (1 - 1e-9)
        is_allowed[-1], is_allowed[0] = True, self.options.values is not None
        merits = np.nan_to_num(self.merits(along))
        return int(first_best(np.where(is_allowed, merits / (np.abs(merits).max() or 1), -2)))

    def cross_fitted(self, cells: Cells) -> Cells:
        """The flagged and the others, when each fold is cut where the other folds would cut."""
        rng = Judging.CROSS_FITTING.rng(self.options.seed)
        parts = [
            split(fold, self.best_cut(cells.without(fold)))
            for _ in range(REPEATS)
            for fold in cells.folds(rng, FOLDS)
        ]
        return cells.pool(parts, REPEATS)


def merged(cells: Cells, ends: Any) -> Cells:
    """`Cells.merge`, in either arm."""
    return cells.merge(np.append(ends, np.add(ends, cells.mass.shape[1] // 2)))


def split(cells: Cells, cut: int) -> Cells:
    return merged(cells, [cut, cells.mass.shape[1] // 2])
