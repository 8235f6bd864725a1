"""Counts the decisions that one column alone turns."""

from collections.abc import Iterable, Sequence

import numpy as np

from outroll.evaluation.trained.reliance import Reliance
from outroll.model.encoding import are_empty, encode_table, encoded_ranges, encoded_sizes
from outroll.model.features import CategoryFeature, Feature, Floats
from outroll.model.trained import Scorer
from outroll.tables.bands.cutting import FEW_VALUES
from outroll.tables.names import matching
from outroll.tables.table import Table

_PERCENTILES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
_MOST_SCORINGS = 500_000
_FEWEST_SAMPLED, _MOST_SAMPLED_CELLS = 2_000, 1_000_000


def reliance_on(
    column: str, model: str, parts: Sequence[tuple[Scorer, Floats]], threshold: float
) -> Reliance:
    """`parts` are the judged rows' encoded features, each with the scorer that judges them."""
    turned, rows, is_learnt = 0, 0, False
    for scorer, values in parts:
        columns = [feature.column for feature in scorer.features]
        if own := matching(column, columns):
            place, most = columns.index(own[0]), _MOST_SCORINGS // len(parts)
            is_turned = _turned(scorer, place, values, threshold, most)
        else:
            is_turned = np.zeros(values.shape[1], bool)
        turned, rows = turned + int(is_turned.sum()), rows + len(is_turned)
        is_learnt |= bool(own)
    return Reliance(model, column, is_learnt, turned, rows)


def _turned(
    scorer: Scorer, place: int, values: Floats, threshold: float, most_scorings: int
) -> np.ndarray:
    encoded = encoded_ranges(scorer.features)[place]
    others = _values_to_try(scorer.features[place], values[encoded])
    changed = values[:, :: 1 + values.shape[1] * others.shape[1] // most_scorings].copy()
    is_flagged = scorer.probabilities(changed) >= threshold
    is_turned = np.zeros_like(is_flagged)
    for other in others.T:
        changed[encoded] = other[:, None]
        is_turned |= (scorer.probabilities(changed) >= threshold) != is_flagged
    return is_turned


def _values_to_try(feature: Feature, encoded: Floats) -> Floats:
    """Each that occurs, or a few typical amounts. An empty cell only where it is the one other."""
    is_empty = are_empty(feature, encoded)
    filled = encoded[:, ~is_empty]
    is_category = isinstance(feature, CategoryFeature)
    _, firsts = np.unique(np.floor(filled[0]) if is_category else filled[0], return_index=True)
    if len(firsts) < 2:
        return np.hstack([filled[:, :1], encoded[:, is_empty][:, :1]])
    if is_category or len(firsts) <= FEW_VALUES:
        return filled[:, firsts]
    ascending = np.argsort(filled[0], kind="stable")
    return filled[:, ascending[(_PERCENTILES * len(ascending)).astype(np.intp)]]


def even_sample(scorer: Scorer, batches: Iterable[Table]) -> Floats:
    """Every row encoded, or every second, fourth and so on, whatever the batches."""
    kept, passed, step = np.empty((len(encoded_sizes(scorer.features)), 0)), 0, 1
    most = max(_FEWEST_SAMPLED, _MOST_SAMPLED_CELLS // len(kept))
    for batch in batches:
        wanted = batch.without(scorer.missing).take(slice(-passed % step, None, step))
        kept = np.hstack([kept, encode_table(scorer.features, wanted)])
        passed += len(batch)
        while kept.shape[1] > most:
            kept, step = kept[:, ::2], 2 * step
    return kept
