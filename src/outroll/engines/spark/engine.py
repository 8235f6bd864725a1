"""The engine for rows on a Spark cluster. This part runs on the driver and sees only summaries."""

import math
import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from outroll.engines.rescan import StreamedEngine
from outroll.engines.spark.pieces import collect_checked, exchange, transform_checked
from outroll.engines.spark.ranges import ScoreRanges
from outroll.engines.spark.tasks import (
    Counting,
    Pairing,
    Reducing,
    Stored,
    Totalling,
    add_by_key,
    group_code,
)
from outroll.engines.survey import Survey
from outroll.messages.errors import InputError
from outroll.stats.money.expected_value import RowSum
from outroll.stats.tally import reduction
from outroll.stats.tally.metrics import ratio
from outroll.stats.tally.placements import PairSums
from outroll.stats.tally.tally import Amounts, Array, combined

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

# About as many rows as one task sorts at a time.
RANGE_ROWS = 2_000_000
# The workers join this many ranges' summaries before any goes to the driver.
FAN = 256

# Scores drawn at random, by group (None for all rows) and model.
Samples = Mapping[tuple[str | None, str], Array]


class Strata:
    """All rows as one stratum, or all the groups.

    Groups are asked about in turn, but one job for each would take minutes. They are all asked the
    same, so the first question is answered for every one of them.
    """

    def __init__(
        self,
        pieces: "DataFrame",
        quantities: Sequence[str],
        survey: Survey,
        samples: Samples,
        groups: Sequence[str | None],
    ) -> None:
        self.groups = list(groups)
        self._pieces, self._samples, self._checksum = pieces, samples, survey.checksum
        self._models = list(survey.censuses[None].spans)
        self._totals = [survey.censuses[group].totals for group in groups]
        codes = {group_code(key): stratum for stratum, key in enumerate(groups) if key is not None}
        self._stored = Stored(quantities, len(self._models), codes or None)
        self._partitions = math.ceil(survey.rows() / RANGE_ROWS)
        self._ranges: dict[str, ScoreRanges] = {}
        self._summaries: dict[str, tuple[bytes, list[reduction.Summary]]] = {}
        self._pair_sums: dict[tuple[float, ...], list[PairSums]] = {}
        self._row_sums: dict[tuple[str, RowSum], list[Amounts]] = {}

    def summaries(self, model: str, plan: reduction.Plan) -> list[reduction.Summary]:
        """Each stratum's, by this plan with its own totals."""
        plans = [replace(plan, totals=totals) for totals in self._totals]
        question = pickle.dumps(plans[0])
        if model not in self._summaries or self._summaries[model][0] != question:
            self._summaries[model] = question, self._reduce(model, plans)
        return self._summaries[model][1]

    def pair_sums(self, thresholds: Sequence[float]) -> list[PairSums]:
        """Each stratum's, around the AUCs in its summaries."""
        if (question := tuple(thresholds)) not in self._pair_sums:
            self._pair_sums[question] = self._pair(thresholds)
        return self._pair_sums[question]

    def totals(self, model: str, of: RowSum) -> list[Amounts]:
        """Each stratum's."""
        if (model, of) not in self._row_sums:
            job = Totalling(self._stored, self._models.index(model), of)
            parts = exchange(transform_checked(self._pieces, job.sum), 1)
            found = self._collect(transform_checked(parts, job.add))
            self._check([cases for cases, _ in found])
            self._row_sums[model, of] = [total for _, total in found]
        return self._row_sums[model, of]

    def _counted_ranges(self, model: str) -> ScoreRanges:
        if model in self._ranges:
            return self._ranges[model]
        ranges = ScoreRanges([self._samples.get((g, model), np.empty(0)) for g in self.groups])
        amounts = combined(np.stack, self._totals, axis=-1)
        if len(ranges) > len(self.groups):
            job = Counting(self._stored, self._models.index(model), ranges, FAN)
            counts = exchange(
                transform_checked(self._pieces, job.count), math.ceil(len(ranges) / FAN)
            )
            keys, counted = add_by_key(self._collect(transform_checked(counts, job.add)))
            amounts = counted.binned(keys, len(ranges))
        ranges.set_amounts(amounts)
        self._ranges[model] = ranges
        return ranges

    def _reduce(self, model: str, plans: Sequence[reduction.Plan]) -> list[reduction.Summary]:
        ranges = self._counted_ranges(model)
        job = Reducing(self._stored, self._models.index(model), ranges, plans, FAN)
        dealt = exchange(transform_checked(self._pieces, job.deal), self._partitions)
        summaries = transform_checked(dealt, job.summarise)
        if len(ranges) > FAN:
            bundles = exchange(summaries, math.ceil(len(ranges) / FAN))
            summaries = transform_checked(bundles, job.join_bundles)
        joined = [summary for _, summary in job.join(self._collect(summaries))]
        self._check([summary.outline.amounts.cases.sum(axis=-1) for summary in joined])
        return joined

    def _pair(self, thresholds: Sequence[float]) -> list[PairSums]:
        wins = np.array([[s.wins for s in self._summaries[model][1]] for model in self._models])
        pairs = np.array([totals.mass.astype(np.float64).prod() for totals in self._totals])
        ranges = [self._ranges[model] for model in self._models]
        job = Pairing(self._stored, ranges, self._totals, ratio(wins, pairs).T, thresholds)
        rows = exchange(transform_checked(self._pieces, job.deal), self._partitions)
        for model in range(len(self._models) - 1):
            rows = exchange(transform_checked(rows, partial(job.pass_on, model)), self._partitions)
        found = np.zeros((len(self.groups), 2))
        parts: list[list[PairSums]] = [[] for _ in self.groups]
        for stratum, some_cases, sums in self._collect(transform_checked(rows, job.compare)):
            found[stratum] += some_cases
            parts[stratum].append(sums)
        self._check(list(found))
        return list(map(PairSums.join, parts))

    def _collect(self, pieces: "DataFrame") -> list[Any]:
        """Without a cache, or if Spark loses it, a job reads the frame anew."""
        objects, checksum = collect_checked(pieces)
        if (checksum - self._checksum) % 2**64:
            raise InputError("rows-changed.spark")
        return objects

    def _check(self, found_cases: Sequence[Array]) -> None:
        if not np.array_equal(found_cases, [totals.cases for totals in self._totals]):
            raise InputError("rows-changed.spark")


@dataclass
class SparkEngine(StreamedEngine):
    name = "Spark"

    _whole: Strata
    _by_group: Strata

    def __post_init__(self) -> None:
        super().__post_init__()
        self._strata = self._whole if self.group is None else self._by_group
        self._stratum = self._strata.groups.index(self.group)

    def summarise(self, model: str, plan: reduction.Plan) -> reduction.Summary:
        return self._strata.summaries(model, plan)[self._stratum]

    def pair_sums(self, aucs: Sequence[float], thresholds: Sequence[float]) -> PairSums:
        return self._strata.pair_sums(thresholds)[self._stratum]

    def total(self, model: str, of: RowSum) -> Amounts:
        return self._strata.totals(model, of)[self._stratum]
