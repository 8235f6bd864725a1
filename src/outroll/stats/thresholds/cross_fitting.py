"""What a threshold rule yields on rows that had no say in choosing the threshold."""

from typing import NamedTuple

from outroll.stats.intervals.cells import Cells
from outroll.stats.streams import Judging
from outroll.stats.thresholds.rules import Rule

FOLDS = 10
REPEATS = 4


class CrossFit(NamedTuple):
    # The confusion matrix when each fold is cut at the threshold that the other folds choose.
    cells: Cells
    cuts: list[int]


def cross_fit(cells: Cells, rule: Rule, seed: int) -> CrossFit:
    rng = Judging.CROSS_FITTING.rng(seed)
    held_out, cuts = [], []
    for _ in range(REPEATS):
        for fold in cells.folds(rng, FOLDS):
            others = cells.without(fold)
            rest = others.mass
            cut = rule.best_cut(others.matrices()) if rest.any() else 0
            flags_everybody = cut and not rest[:, cut:].any()
            cuts.append(rest.shape[1] if flags_everybody else int(cut))
            held_out.append(fold.split(cuts[-1]))
    return CrossFit(cells.pool(held_out, REPEATS), cuts)
