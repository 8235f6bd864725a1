"""What Spark's workers do with checked rows. Each task is a function of its input alone."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from operator import itemgetter

import numpy as np
import pyarrow as pa

from outroll.engines.passes.ranking import rank, rank_for_placements
from outroll.engines.passes.rows import Rows
from outroll.engines.passes.ties import summarise_tie, tie_placements
from outroll.engines.spark.pieces import (
    Parcel,
    Records,
    entries_of,
    objects_by_key,
    rows_by_key,
)
from outroll.engines.spark.ranges import ScoreRanges
from outroll.engines.survey import split_by_group
from outroll.stats.money.expected_value import RowSum
from outroll.stats.tally import reduction
from outroll.stats.tally.entries import concatenated
from outroll.stats.tally.placements import PairSums
from outroll.stats.tally.tally import Amounts, Array, added, combined

Batches = Iterator[pa.RecordBatch]
# Rows are dealt this many at a time at least, so that pieces are not tiny.
_DEALT_ROWS = 1 << 20


def group_code(key: str) -> int:
    """The key of a group's pieces, on which tasks agree without having seen the other groups."""
    return int.from_bytes(hashlib.blake2b(key.encode(), digest_size=7).digest())


def store(rows: Rows) -> Iterator[Parcel]:
    for key, members in split_by_group(rows) if rows.groups else [("", rows)]:
        given = {"is_positive": members.is_positive, **members.quantities}
        given |= {f"score{model}": scores for model, scores in enumerate(members.scores.values())}
        yield Parcel.of_rows(np.array([group_code(key)]), np.array([len(members)]), given)


@dataclass(frozen=True)
class Stored:
    """How to read the pieces that `store` made. Without `strata`, all groups are one stratum."""

    quantities: Sequence[str]
    models: int
    strata: Mapping[int, int] | None

    def names(self, *models: int) -> list[str]:
        return [
            "is_positive",
            *self.quantities,
            *(f"score{model}" for model in models or range(self.models)),
        ]

    def chunks(self, batches: Batches) -> Iterator[tuple[int, Records]]:
        labelled = (
            (0 if self.strata is None else self.strata[code], chunk)
            for code, chunks in rows_by_key(batches, self.names())
            if self.strata is None or code in self.strata  # A new group fails the checksum.
            for chunk in chunks
        )
        for stratum, same in groupby(labelled, itemgetter(0)):
            waiting: list[Records] = []
            for _, chunk in same:
                waiting.append(chunk)
                if sum(len(held["is_positive"]) for held in waiting) >= _DEALT_ROWS:
                    yield stratum, concatenated(waiting)
                    waiting = []
            if waiting:
                yield stratum, concatenated(waiting)


@dataclass(frozen=True)
class Counting:
    """The amounts in each range. Partitions are added up on the workers, `fan` ranges to a key."""

    stored: Stored
    model: int
    ranges: ScoreRanges
    fan: int

    def count(self, _: int, batches: Batches) -> Iterator[Parcel]:
        chunks = self.stored.chunks(batches)
        if counted := [self.ranges.count(s, rows, f"score{self.model}") for s, rows in chunks]:
            keys, amounts = add_by_key(counted)
            for bundle in np.unique(keys // self.fan).tolist():
                within = slice(*np.searchsorted(keys, np.array([bundle, bundle + 1]) * self.fan))
                yield Parcel.of_object(bundle, (keys[within], amounts.at(within)))

    @staticmethod
    def add(_: int, batches: Batches) -> Iterator[Parcel]:
        for bundle, counts in objects_by_key(batches):
            yield Parcel.of_object(bundle, add_by_key(counts))


def add_by_key(counts: Iterable[tuple[Array, Amounts]]) -> tuple[Array, Amounts]:
    keys, amounts = zip(*counts, strict=True)
    distinct, places = np.unique(np.concatenate(keys), return_inverse=True)
    return distinct, combined(np.concatenate, amounts, axis=-1).binned(places, len(distinct))


@dataclass(frozen=True)
class Totalling:
    """A function of the rows, added up for each stratum, with the cases that went into it."""

    stored: Stored
    model: int
    of: RowSum

    def sum(self, _: int, batches: Batches) -> Iterator[Parcel]:
        found: dict[int, list[tuple[Array, Amounts]]] = {}
        for stratum, rows in self.stored.chunks(batches):
            entries = entries_of(rows)
            cases = entries.without_values().totals().cases
            part = cases, self.of(entries, rows[f"score{self.model}"])
            found[stratum] = [self._joined([*found.get(stratum, ()), part])]
        for stratum, (total,) in found.items():
            yield Parcel.of_object(stratum, total)

    def add(self, _: int, batches: Batches) -> Iterator[Parcel]:
        for stratum, parts in objects_by_key(batches):
            yield Parcel.of_object(stratum, self._joined(parts))

    @staticmethod
    def _joined(parts: Iterable[tuple[Array, Amounts]]) -> tuple[Array, Amounts]:
        return reduce(lambda a, b: (a[0] + b[0], added([a[1], b[1]])), parts)


@dataclass(frozen=True)
class Reducing:
    """One model's summaries, each with the key of its highest range; a plan for each stratum."""

    stored: Stored
    model: int
    ranges: ScoreRanges
    plans: Sequence[reduction.Plan]
    fan: int

    def deal(self, _: int, batches: Batches) -> Iterator[Parcel]:
        for stratum, rows in self.stored.chunks(batches):
            wanted = {name: rows[name] for name in self.stored.names(self.model)}
            yield self.ranges.deal(stratum, wanted, f"score{self.model}", spread=None)

    def summarise(self, _: int, batches: Batches) -> Iterator[Parcel]:
        ranges = self.ranges
        for key, chunks in rows_by_key(batches, self.stored.names(self.model)):
            above, plan = ranges.above.at(key), self.plans[ranges.strata[key]]
            if ranges.is_tie(key):
                summary = summarise_tie(ranges.ties[key], ranges.amounts.at(key), above, plan)
            elif (rows := _as_counted(ranges, key, chunks)) is not None:
                ranking = rank(rows[f"score{self.model}"], entries_of(rows))
                summary = ranking.summarise(plan, above)
            else:
                continue
            yield Parcel.of_object(key // self.fan, (key, summary))

    def join_bundles(self, _: int, batches: Batches) -> Iterator[Parcel]:
        for bundle, summaries in objects_by_key(batches):
            for joined in self.join(summaries):
                yield Parcel.of_object(bundle, joined)

    def join(
        self, summaries: Iterable[tuple[int, reduction.Summary]]
    ) -> list[tuple[int, reduction.Summary]]:
        """Join neighbours as far as they are of one stratum."""
        joined = []
        ordered = sorted(summaries, key=itemgetter(0))
        for stratum, same in groupby(ordered, lambda keyed: int(self.ranges.strata[keyed[0]])):
            keys, parts = zip(*same, strict=True)
            joined.append((keys[0], reduction.join(parts, self.plans[stratum])))
        return joined


@dataclass(frozen=True)
class Pairing:
    """Rows go through one shuffle for each model, which puts a placement in place of its score.

    `aucs` is (stratum, model).
    """

    stored: Stored
    ranges: Sequence[ScoreRanges]
    totals: Sequence[Amounts]
    aucs: Array
    thresholds: Sequence[float]

    def deal(self, partition: int, batches: Batches) -> Iterator[Parcel]:
        for stratum, rows in self.stored.chunks(batches):
            for model, threshold in enumerate(self.thresholds):
                rows[f"flag{model}"] = rows[f"score{model}"] >= threshold
            yield self.ranges[0].deal(stratum, rows, "score0", spread=partition)

    def pass_on(self, model: int, partition: int, batches: Batches) -> Iterator[Parcel]:
        for stratum, rows in self._placed(model, batches):
            yield self.ranges[model + 1].deal(stratum, rows, f"score{model + 1}", spread=partition)

    def compare(self, _: int, batches: Batches) -> Iterator[Parcel]:
        """Each stratum's sums, with the cases that went into them."""
        models = range(self.stored.models)
        for stratum, rows in self._placed(models[-1], batches):
            centred, entries = [rows[f"score{model}"] for model in models], entries_of(rows)
            sums = PairSums.of(entries, centred, [rows[name] for name in self._flags])
            yield Parcel.of_object(stratum, (stratum, entries.totals().cases, sums))

    @property
    def _flags(self) -> list[str]:
        return [f"flag{model}" for model in range(len(self.thresholds))]

    def _placed(self, model: int, batches: Batches) -> Iterator[tuple[int, Records]]:
        ranges, score = self.ranges[model], f"score{model}"
        for spread_key, chunks in rows_by_key(batches, [*self.stored.names(), *self._flags]):
            key = spread_key % len(ranges)
            stratum, above = int(ranges.strata[key]), ranges.above.at(key)
            totals, auc = self.totals[stratum], self.aucs[stratum, model]
            if ranges.is_tie(key):
                for chunk in chunks:
                    tied = tie_placements(
                        chunk["is_positive"], ranges.amounts.at(key), above, totals
                    )
                    yield stratum, chunk | {score: tied - auc}
            elif (rows := _as_counted(ranges, key, chunks)) is not None:
                ranking = rank_for_placements(rows[score], entries_of(rows))
                yield stratum, rows | {score: ranking.placements(totals, above) - auc}


def _as_counted(ranges: ScoreRanges, key: int, chunks: Iterable[Records]) -> Records | None:
    """None if Spark has computed the rows anew and differently. The driver then misses them."""
    rows = concatenated(list(chunks))
    found = entries_of(rows).totals().cases
    return rows if np.array_equal(found, ranges.amounts.cases[:, key]) else None
