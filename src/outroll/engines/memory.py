"""The engine for rows that fit in memory."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from outroll.core.fast.ranges import chunks
from outroll.core.fast.sorting import use_kernels
from outroll.core.fast.threads import Result, in_threads
from outroll.core.fold import Plan, Summary
from outroll.core.placements import PairSums
from outroll.core.tally import Array, Tally, class_totals
from outroll.engines.base import MISTAKES_SHOWN, SAMPLE_SHOWN, Census, Engine, Example
from outroll.engines.ranking import (
    SLICE_ROWS,
    NumberedClasses,
    OrderedRows,
    Ranking,
    rank,
    rank_for_placements,
)
from outroll.engines.rows import Rows
from outroll.errors import InputError


class MemoryEngine(Engine):
    name = "memory"

    def __init__(self, rows: Rows, cluster_count: int = 0) -> None:
        """A group is given the `cluster_count` of the whole, so that their clusters line up."""
        if rows.clusters is not None and not cluster_count:
            names, codes = np.unique(rows.clusters, return_inverse=True)
            rows, cluster_count = replace(rows, clusters=codes), len(names)
        self.rows, self.cluster_count = rows, cluster_count
        self.census = Census(
            np.sum(self._in_chunks(lambda chunk: class_totals(*self._amounts(chunk))), axis=0),
            {name: (float(s.min()), float(s.max())) for name, s in rows.scores.items()},
        )

    def _in_chunks(self, function: Callable[[slice], Result]) -> list[Result]:
        """Sums over the rows go a chunk at a time, so that what they build stays in the cache."""
        return in_threads(function, chunks(slice(0, len(self.rows))))

    def _amounts(self, chunk: slice) -> tuple[Array, Array | None, Array | None]:
        rows = self.rows
        return (
            rows.is_positive[chunk],
            None if rows.weights is None else rows.weights[chunk],
            None if rows.counts is None else rows.counts[chunk],
        )

    @cached_property
    def _rankings(self) -> dict[str, Ranking]:
        rows = self.rows
        # Comparisons need each row's place anyway, so one sort serves them and the fold.
        build = rank_for_placements if len(rows.scores) > 1 else rank

        def ranking(scores: Array) -> Ranking:
            return build(scores, rows.is_positive, rows.weights, rows.counts)

        # The kernels fill the cores with one model. Without them, each model takes a core.
        side_by_side = len(rows) > SLICE_ROWS and not use_kernels(len(rows))
        spread = in_threads if side_by_side else map
        return dict(zip(rows.scores, spread(ranking, rows.scores.values()), strict=True))

    def summarise(self, model: str, plan: Plan) -> Summary:
        return self._rankings[model].summarise(plan)

    def split_at(self, model: str, threshold: float) -> Array:
        return self._rankings[model].split_at(threshold)

    def whole_tally(self, model: str) -> Tally:
        return self._rankings[model].whole_tally()

    def placements(self, model: str) -> Array:
        ranking, rows = self._rankings[model], self.rows
        if not isinstance(ranking, NumberedClasses | OrderedRows):
            ranking = rank_for_placements(
                rows.scores[model], rows.is_positive, rows.weights, rows.counts
            )
        return ranking.placements(self.census.totals)

    def flags(self, model: str, threshold: float) -> Array:
        return self.rows.scores[model] >= np.float64(threshold)

    def pair_sums(self, aucs: Sequence[float], thresholds: Sequence[float] | None) -> PairSums:
        rows = self.rows
        placed = [self.placements(name) for name in rows.scores]
        flags = None if thresholds is None else list(map(self.flags, rows.scores, thresholds))

        def of_chunk(chunk: slice) -> PairSums:
            return PairSums.of(
                *self._amounts(chunk),
                [one[chunk] - auc for one, auc in zip(placed, aucs, strict=True)],
                flags and [one[chunk] for one in flags],
            )

        return PairSums.join(self._in_chunks(of_chunk))

    def groups(self) -> dict[str, Engine]:
        groups = self.rows.groups
        if groups is None:
            return {}
        ungrouped = replace(self.rows, groups=None)
        return {
            name: MemoryEngine(ungrouped.take(members), self.cluster_count)
            for code, name in enumerate(groups.names)
            if (members := groups.codes == code).any()
        }

    def examples(self, model: str, features: bool) -> list[Example]:
        rows, scores = self.rows, self.rows.scores[model]
        if (float(scores.min()), float(scores.max())) != self.census.ranges[model]:
            raise InputError("The scores were changed after they were evaluated. Evaluate again.")
        chosen = {
            "highest negative": _smallest(-scores, ~rows.is_positive),
            "lowest positive": _smallest(scores, rows.is_positive),
            "sample": np.unique(np.arange(SAMPLE_SHOWN) * len(rows) // SAMPLE_SHOWN),
        }
        reasons = [reason for reason, index in chosen.items() for _ in index]
        shown = rows.take(np.concatenate(list(chosen.values())))
        assert shown.table_rows is not None
        ids: Sequence[str | None] = [f"row {row + 1}" for row in shown.table_rows]
        columns = {}
        if rows.table is not None:
            table = rows.table.take(shown.table_rows)
            ids = table.texts(rows.id_column) if rows.id_column else ids
            if features:
                columns = {c: table.texts(c) for c in table.columns if c != rows.id_column}
        return [
            Example(
                reason,
                ids[i] or "",
                bool(shown.is_positive[i]),
                float(shown.scores[model][i]),
                {column: texts[i] for column, texts in columns.items()},
            )
            for i, reason in enumerate(reasons)
        ]


def _smallest(values: Array, among: Array) -> Array:
    """The rows with the few smallest values, earliest first among ties."""
    rows = np.flatnonzero(among)
    values = values[rows]
    if len(rows) > MISTAKES_SHOWN:
        near = values <= np.partition(values, MISTAKES_SHOWN)[MISTAKES_SHOWN]
        rows, values = rows[near], values[near]
    return rows[np.argsort(values, kind="stable")[:MISTAKES_SHOWN]]
