"""The engine for rows that fit in memory."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from outroll.engines.base import Census, Engine
from outroll.engines.passes.examples import ExampleRows, sample_places
from outroll.engines.passes.grade_sums import GradeSums
from outroll.engines.passes.ranking import (
    SLICE_ROWS,
    NumberedClasses,
    OrderedRows,
    Ranking,
    rank,
    rank_for_placements,
)
from outroll.engines.passes.rows import Rows
from outroll.engines.survey import split_by_group
from outroll.machine.chunks import chunks
from outroll.machine.threads import Result, in_threads
from outroll.stats.intervals.clusters import ClusteredScores, Clusters
from outroll.stats.kernels.sorting import use_kernels
from outroll.stats.money.expected_value import RowSum, gains_of
from outroll.stats.tally.placements import PairSums
from outroll.stats.tally.reduction import Plan, Summary
from outroll.stats.tally.tally import Amounts, Array, added


class MemoryEngine(Engine):
    name = "memory"

    def __init__(self, rows: Rows, cluster_count: int = 0) -> None:
        """A group is given the `cluster_count` of the whole, so that their clusters line up."""
        if rows.clusters is not None and not cluster_count:
            names, codes = np.unique(rows.clusters, return_inverse=True)
            rows, cluster_count = replace(rows, clusters=codes), len(names)
        self._rows, self._cluster_count = rows, cluster_count

        def census(chunk: slice) -> Census:
            return Census.of(
                rows.entries.take(chunk), {m: s[chunk] for m, s in rows.scores.items()}
            )

        self.census = Census.join(self._in_chunks(census))
        # Comparisons and clusters need each row's place anyway, and one sort serves everything.
        build = rank_for_placements if len(rows.scores) > 1 or cluster_count else rank
        # The kernels fill the cores with one model. Without them, each model takes a core.
        spread = in_threads if len(rows) > SLICE_ROWS and not use_kernels(len(rows)) else map
        rankings = spread(lambda scores: build(scores, rows.entries), rows.scores.values())
        self._rankings: dict[str, Ranking] = dict(zip(rows.scores, rankings, strict=True))

    @property
    def rows(self) -> Rows:
        return self._rows

    def summarise(self, model: str, plan: Plan) -> Summary:
        return self._rankings[model].summarise(plan)

    def pair_sums(self, aucs: Sequence[float], thresholds: Sequence[float]) -> PairSums:
        rows = self._rows
        placed = list(map(self._placements, rows.scores))

        def of_chunk(chunk: slice) -> PairSums:
            centred = [one[chunk] - auc for one, auc in zip(placed, aucs, strict=True)]
            # Widened, or a float32 score would meet a rounded threshold.
            flags = [
                scores[chunk].astype(np.float64, copy=False) >= threshold
                for scores, threshold in zip(rows.scores.values(), thresholds, strict=False)
            ]
            return PairSums.of(rows.entries.take(chunk), centred, flags)

        return PairSums.join(self._in_chunks(of_chunk))

    def total(self, model: str, of: RowSum) -> Amounts:
        entries, scores = self._rows.entries, self._rows.scores[model]
        return added(self._in_chunks(lambda chunk: of(entries.take(chunk), scores[chunk])))

    def groups(self) -> dict[str, Engine]:
        groups = split_by_group(self._rows, key=str)
        return {name: MemoryEngine(members, self._cluster_count) for name, members in groups}

    def grade_sums(self) -> GradeSums | None:
        rows = self._rows
        if rows.grades is None:
            return None
        if rows.clusters is not None:
            return GradeSums.of(rows)
        return GradeSums.join(self._in_chunks(lambda chunk: GradeSums.of(rows.take(np.r_[chunk]))))

    def archive(self, model: str) -> Ranking:
        return self._rankings[model]

    def examples(self) -> ExampleRows:
        return ExampleRows(self._rows, sample_places(len(self._rows)))

    def clustered(self, model: str) -> ClusteredScores | None:
        rows = self._rows
        if rows.clusters is None:
            return None
        amounts = rows.entries.amounts().map(np.copy)
        clusters = Clusters(rows.clusters, self._cluster_count, rows.is_positive.copy(), amounts)
        scores = rows.scores[model].astype(np.float64)
        gains = gains_of(rows.entries, scores) if rows.entries.has_values else None
        return ClusteredScores(clusters, scores, self._placements(model), gains)

    def _placements(self, model: str) -> Array:
        ranking = self._rankings[model]
        assert isinstance(ranking, NumberedClasses | OrderedRows)
        return ranking.placements(self.census.totals)

    def _in_chunks(self, function: Callable[[slice], Result]) -> list[Result]:
        """Sums over the rows go a chunk at a time, so that what they build stays in the cache."""
        return in_threads(function, chunks(slice(0, len(self._rows))))
