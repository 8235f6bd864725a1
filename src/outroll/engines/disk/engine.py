"""The engine for rows that fit on one machine's disk.

The input is read once, in runs that are sorted and written out. Each range of scores is then
gathered from all the runs and reduced in memory.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain

import numpy as np

from outroll.engines.disk.runs import Stretch
from outroll.engines.disk.writer import Runs, SortedRun
from outroll.engines.passes.ranking import SortedClasses, rank, rank_for_placements
from outroll.engines.passes.ties import summarise_tie, tie_placements
from outroll.engines.rescan import StreamedEngine
from outroll.machine.memory import keep_freed_memory
from outroll.machine.threads import in_threads, usable_cores
from outroll.stats.kernels.sorting import use_kernels, worth_compiling
from outroll.stats.money.expected_value import RowSum
from outroll.stats.tally import reduction
from outroll.stats.tally.placements import PairSums
from outroll.stats.tally.tally import POSITIVE, Amounts, Array, added

# Summaries are joined as they come, since each can take half a megabyte.
SUMMARIES_HELD = 16
# A piece of plain rows is sorted in the cache, unless it would take too many small reads.
PIECE_ROWS, ROWS_A_READ = 1 << 19, 1 << 14
# Slices are longer where there is room: with fewer calls, the threads wait less for Python's lock.
# A slice whose whole tally is built takes several times the memory.
_STRIDE, _TALLIED_STRIDE = 8, 2


@dataclass
class DiskEngine(StreamedEngine):
    name = "temporary files"

    _runs: Runs
    _range_rows: int
    _advance: Callable[[int, str], None]

    def summarise(self, model: str, plan: reduction.Plan) -> reduction.Summary:
        """With several models, this also leaves the placements that `pair_sums` needs."""
        everything = Stretch.of([part for run in self._runs[self.group] for part in run[model]])
        above = plan.totals.map(np.zeros_like)
        summaries: list[reduction.Summary] = []
        for stretch in everything.ranges(self._range_rows):
            reduce_one = self._reduce_range if stretch.tie is None else self._reduce_tie
            summary = reduce_one(stretch, above, plan)
            above = added([above, summary.outline.amounts.total()])
            summaries.append(summary)
            if len(summaries) == SUMMARIES_HELD:
                summaries = [reduction.join(summaries, plan)]
            self._advance(len(stretch), f"Ranking by {model}")
        return reduction.join(summaries, plan)

    def pair_sums(self, aucs: Sequence[float], thresholds: Sequence[float]) -> PairSums:
        return PairSums.join([_pair_sums(run, aucs, thresholds) for run in self._runs[self.group]])

    def total(self, model: str, of: RowSum) -> Amounts:
        stretches = (Stretch.of(run[model]) for run in self._runs[self.group])
        parts = (of(stretch.entries(), stretch.read("scores")) for stretch in stretches)
        return reduce(lambda *both: added(both), parts)

    @property
    def _is_paired(self) -> bool:
        return len(self.census.spans) > 1

    def _reduce_range(
        self, stretch: Stretch, above: Amounts, plan: reduction.Plan
    ) -> reduction.Summary:
        if not self._is_paired:
            if stretch.quantities:
                return rank(stretch.read("scores"), stretch.entries()).summarise(plan, above)
            return self._reduce_plain(stretch, above, plan)
        ranking = rank_for_placements(stretch.read("scores"), stretch.entries())
        stretch.write("placements", ranking.placements(plan.totals, above))
        return ranking.summarise(plan, above)

    def _reduce_plain(
        self, stretch: Stretch, above: Amounts, plan: reduction.Plan
    ) -> reduction.Summary:
        """Sizes alone say what lies above each piece, so each thread can take one."""
        # The kernels only find the positives among the negatives. All cores wait while they load.
        lookups = int(self.census.totals.cases[POSITIVE]) // usable_cores()
        compiled = worth_compiling(self._range_rows) and use_kernels(min(lookups, 2**31))
        stride = 1
        if self._range_rows >= 4 * PIECE_ROWS:
            stride = _TALLIED_STRIDE if plan.objectives else _STRIDE
            keep_freed_memory(32 * PIECE_ROWS)
        pieces = list(stretch.ranges(max(PIECE_ROWS, ROWS_A_READ * len(stretch.extents))))
        classes = [(piece.of_class(True), piece.of_class(False)) for piece in pieces]
        sizes = Amounts({"cases": np.array([list(map(len, both)) for both in classes]).T})
        starts = sizes.running(above)

        def one(number: int) -> list[reduction.Summary]:
            if (tie := pieces[number].tie) is not None:
                return [summarise_tie(tie, sizes.at(number), starts.at(number), plan)]
            positives, negatives = (own.read("scores") for own in classes[number])
            positives.sort()
            negatives.sort()
            ranking = SortedClasses(positives, negatives, compiled, stride)
            return ranking.summaries(plan, starts.at(number))

        return reduction.join(list(chain(*in_threads(one, range(len(pieces))))), plan)

    def _reduce_tie(
        self, stretch: Stretch, above: Amounts, plan: reduction.Plan
    ) -> reduction.Summary:
        assert stretch.tie is not None
        pieces = [Stretch([extent]) for extent in stretch.extents]  # None is longer than a run.
        amounts = added([piece.entries().totals() for piece in pieces])
        for piece in pieces if self._is_paired else ():
            placed = tie_placements(piece.entries().is_positive, amounts, above, plan.totals)
            piece.write("placements", placed)
        return summarise_tie(stretch.tie, amounts, above, plan)


def _pair_sums(run: SortedRun, aucs: Sequence[float], thresholds: Sequence[float]) -> PairSums:
    """Line up every model's rows in the first model's order, and compare them."""
    stretches = [Stretch.of(segments) for segments in run.values()]
    wanted = stretches[0].read("rows")
    centred, flags = [], []
    for number, (stretch, auc) in enumerate(zip(stretches, aucs, strict=True)):
        order: Array | slice = slice(None)
        if number:
            places = np.empty_like(wanted)
            places[stretch.read("rows")] = np.arange(len(wanted), dtype=wanted.dtype)
            order = places[wanted]
        centred.append(stretch.read("placements")[order] - auc)
        if thresholds:
            flags.append((stretch.read("scores") >= thresholds[number])[order])
    return PairSums.of(stretches[0].entries(), centred, flags)
