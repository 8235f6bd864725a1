"""A confusion matrix in place of rows: `evaluate(matrix=...)`."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from outroll.api.arguments import Given
from outroll.engines.memory import MemoryEngine
from outroll.engines.passes.rows import Rows
from outroll.engines.rows.checks import LARGEST_COUNT
from outroll.engines.rows.request import Source
from outroll.evaluation.assessment import Assessment
from outroll.evaluation.judge import judge
from outroll.evaluation.settings import conditions
from outroll.evaluation.settings.options import Options
from outroll.evaluation.unranked import MatrixResult
from outroll.messages.errors import InputError
from outroll.stats.tally.metrics import Matrix
from outroll.tables.labels.labels import Classes

_OF_USE = {
    *("matrix", "earns", "costs", "value", "customers", "fixed_cost", "prevalence", "require"),
    *("confidence", "seed", "beta", "report", "overwrite", "title", "currency", "terms"),
}


def judge_counts(given: Given, options: Options) -> Assessment:
    if any(one is not None for one in (given.data, given.labels, given.scores)):
        raise InputError("beside-matrix.rows")
    if idle := given.other_than("evaluate", _OF_USE):
        raise InputError("beside-matrix", option=idle[0])
    if options.values is not None and options.values.by_row:
        raise InputError("beside-matrix.values")
    conditions.check_known(options.conditions, is_trained=False, is_trial=False)
    for one in options.conditions:
        if one.figure in (*conditions.OF_RANKING, *conditions.OF_CALIBRATION):
            raise InputError("not-of-counts", word=one.figure)
    counts = np.array(_parsed(given.matrix))
    flags, is_positive = np.array([1.0, 1.0, 0.0, 0.0]), np.array([True, False, True, False])
    rows = Rows(is_positive, {"model": flags}, {"count": counts}).take(counts > 0)
    source = Source(
        MemoryEngine(rows), Classes("positive", "negative"), {"count": "matrix"}, [], []
    )
    judged = judge(source, replace(options, threshold=0.5))
    model = MatrixResult(judged.best._basis, 0.5)
    provenance = judged._provenance._replace(examples=None)
    return replace(judged, models=(model,), best=model, _provenance=provenance)


def _parsed(given: Any) -> Matrix:
    if isinstance(given, Mapping):
        pairs = [(str(cell), str(count)) for cell, count in given.items()]
    else:
        pairs = [part.partition("=")[::2] for part in re.split("[,;]", str(given)) if part.strip()]
    stated = {cell.strip().lower(): count.strip().removesuffix(".0") for cell, count in pairs}
    are_whole = all(re.fullmatch("[0-9]{1,13}", count) for count in stated.values())
    if len(pairs) != 4 or stated.keys() != set(Matrix._fields) or not are_whole:
        raise InputError("bad-matrix", name=f"{given!s:.80}")
    counts = Matrix(**{cell: int(count) for cell, count in stated.items()})
    if counts.total > LARGEST_COUNT:
        raise InputError("bad-quantity.total", column="matrix", most=LARGEST_COUNT, place=None)
    if not (counts.positives and counts.negatives):
        raise InputError("bad-matrix.one-class", is_positive=not counts.positives)
    return counts
