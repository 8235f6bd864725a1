"""The engine for rows that fit in memory."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from outroll.core.fold import Plan, Summary
from outroll.core.placements import PairSums
from outroll.core.tally import Array, Tally, class_totals
from outroll.engines.base import MISTAKES_SHOWN, SAMPLE_SHOWN, Census, Engine, Example
from outroll.engines.ranking import OrderedRows, Ranking, rank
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
            class_totals(rows.is_positive, rows.weights, rows.counts),
            {name: (float(s.min()), float(s.max())) for name, s in rows.scores.items()},
        )

    @cached_property
    def _rankings(self) -> dict[str, Ranking]:
        rows = self.rows
        # Comparisons need each row's place anyway, so one index sort serves them and the fold.
        build = OrderedRows if len(rows.scores) > 1 else rank
        return {
            name: build(scores, rows.is_positive, rows.weights, rows.counts)
            for name, scores in rows.scores.items()
        }

    def summarise(self, model: str, plan: Plan) -> Summary:
        return self._rankings[model].summarise(plan)

    def split_at(self, model: str, threshold: float) -> Array:
        return self._rankings[model].split_at(threshold)

    def whole_tally(self, model: str) -> Tally:
        return self._rankings[model].whole_tally()

    def placements(self, model: str) -> Array:
        ranking, rows = self._rankings[model], self.rows
        if not isinstance(ranking, OrderedRows):
            ranking = OrderedRows(rows.scores[model], rows.is_positive, rows.weights, rows.counts)
        return ranking.placements(self.census.totals)

    def flags(self, model: str, threshold: float) -> Array:
        return self.rows.scores[model] >= np.float64(threshold)

    def pair_sums(self, aucs: Sequence[float], thresholds: Sequence[float] | None) -> PairSums:
        rows = self.rows
        centred = [self.placements(name) - auc for name, auc in zip(rows.scores, aucs, strict=True)]
        flags = None if thresholds is None else list(map(self.flags, rows.scores, thresholds))
        return PairSums.of(rows.is_positive, rows.weights, rows.counts, centred, flags)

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
