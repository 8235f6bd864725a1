"""A model's figures over many thresholds: the threshold table, the dice's table, the curves."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from outroll.evaluation.basis import Basis
from outroll.frozen import Record, to_json
from outroll.stats.tally import metrics
from outroll.stats.tally.earnings import sums_of, value_bound, valued_along
from outroll.stats.tally.metrics import Matrix
from outroll.stats.tally.outline import crossings
from outroll.stats.tally.reduction import flagged_mass, percentile_masses
from outroll.stats.tally.tally import Array, Tally, running


@dataclass(frozen=True, eq=False)
class Curves(Record):
    """Arrays with one entry a threshold, from flagging nobody to flagging everybody.

    ROC is recall against fallout, precision-recall is precision against recall, cumulative gains
    is recall against flagged, and lift is lift against flagged. Undefined entries are NaN.
    """

    threshold: Array
    tp: Array
    fp: Array
    recall: Array
    fallout: Array
    precision: Array
    flagged: Array
    lift: Array
    profit: Array | None

    @staticmethod
    def of(tally: Tally, basis: Basis) -> "Curves":
        options, sums = basis.options, running(tally.amounts.mass)
        sample = Matrix.along(sums)
        if money := sums_of(tally.amounts):
            earned = {kind: running(own) for kind, own in money.items()}
            sample = valued_along(sample, earned, value_bound(tally.amounts.total()))
        restated = sample.restated(options.prevalence)
        return Curves(
            threshold=basis.as_given(tally.thresholds),
            tp=sums[0],
            fp=sums[1],
            recall=metrics.recall(sample),
            fallout=metrics.fallout(sample),
            precision=metrics.precision(restated),
            flagged=metrics.flagged_share(restated),
            lift=metrics.lift(restated),
            profit=options.values.profit(restated) if options.values else None,
        )


def table_thresholds(basis: Basis, parts: int = 10) -> Array:
    """Even steps for probabilities, else of the cases; a short scale whole. Ascending."""
    if basis.is_probability:
        return np.arange(parts + 1) / parts
    if len(basis.outline) <= parts + 1:
        return basis.outline.scores[::-1]
    flagged = flagged_mass(running(basis.cells.mass), basis.plan)
    cuts = crossings(flagged, percentile_masses(basis.plan, parts))
    return np.unique(basis.outline.thresholds[[1, *cuts, -1]])


def threshold_table(basis: Basis) -> list[dict[str, Any]]:
    thresholds = table_thresholds(basis)
    matrices = basis.matrices.at(basis.outline.cut(thresholds))
    return _rows(thresholds, matrices, basis, whole=not basis.totals.is_weighted)


def dice_table(basis: Basis) -> list[dict[str, Any]]:
    """What uniform scores give on average. Beside other scores, dice flag as many as they do."""
    thresholds = table_thresholds(basis)
    if basis.is_probability:
        part, whole = np.arange(10, -1, -1), 10
    else:
        matrices = basis.matrices.at(basis.outline.cut(thresholds))
        part, whole = matrices.flagged, matrices.total
    positives, negatives = basis.masses
    expected = (
        side * share / whole for share in (part, whole - part) for side in (positives, negatives)
    )
    return _rows(thresholds, Matrix(*expected), basis, whole=False)


def _rows(thresholds: Array, m: Matrix, basis: Basis, whole: bool) -> list[dict[str, Any]]:
    columns = {
        "threshold": basis.as_given(thresholds),
        **{cell: n.astype(np.int64) if whole else n for cell, n in m._asdict().items()},
        "recall": metrics.recall(m),
        "fallout": metrics.fallout(m),
        "precision": metrics.precision(m.restated(basis.options.prevalence)),
    }
    return [
        dict(zip(columns, row, strict=True))
        for row in zip(*map(to_json, columns.values()), strict=True)
    ]
