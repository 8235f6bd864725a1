"""The scores of each class, gathered over batches in bounded memory."""

from dataclasses import dataclass, field

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.stats.tally.entries import Entries
from outroll.stats.tally.outline import as_ends, ladder_cuts
from outroll.stats.tally.tally import Array, Tally, running

# Rows that all periods together may hold before their neighbouring scores are merged.
MOST_ROWS = 2_000_000
_STEPS = 4096
NAME = "score"


@dataclass
class ScoreTally:
    parts: list[Rows] = field(default_factory=list)
    # Rows that were added since the last merge.
    loose: int = 0
    is_merged: bool = False

    def add(self, scores: Array, is_positive: Array) -> None:
        self.parts.append(Rows(is_positive, {NAME: scores}))
        self.loose += len(scores)

    def absorb(self, other: "ScoreTally") -> None:
        self.parts += other.parts
        self.is_merged |= other.is_merged

    def rows(self) -> Rows:
        parts, counts = self.parts, {}
        if any(part.quantities for part in parts):
            counts["count"] = np.concatenate([part.entries.amounts().cases for part in parts])
        scores = np.concatenate([part.scores[NAME] for part in parts])
        return Rows(np.concatenate([part.is_positive for part in parts]), {NAME: scores}, counts)

    def merge(self, threshold: float) -> None:
        """Down to some thousands of cells. Large ties stay alone, and the threshold stays exact."""
        if not self.loose:
            return
        rows = self.rows()
        distinct, places = np.unique(-rows.scores[NAME], return_inverse=True)
        entries = Entries(rows.is_positive, rows.quantities)
        tally = Tally(-distinct, entries.binned(places, len(distinct)))
        if len(tally) > 4 * _STEPS:
            sums = running(tally.amounts.cases)
            cuts, at = ladder_cuts(sums, sums[:, -1], _STEPS), tally.cut(np.array([threshold]))
            tally, self.is_merged = tally.merge(as_ends(len(tally), cuts, cuts - 1, at)), True
        side, cell = np.nonzero(tally.amounts.cases)
        counts = {"count": tally.amounts.cases[side, cell]}
        self.parts, self.loose = [Rows(side == 0, {NAME: tally.scores[cell]}, counts)], 0
