"""`outroll.auc`: one number, with the input checked, as fast as can be."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outroll.machine.chunks import holds_everywhere
from outroll.messages.errors import InputError
from outroll.messages.places import Locator, row_at
from outroll.stats.tally.auc import plain_auc, weighted_auc
from outroll.tables.cells.arrays import as_categories, as_numbers
from outroll.tables.labels.labels import as_array_if_free, read_labels, zeros_and_ones
from outroll.tables.scores.levels import array_scores


def auc(labels: Any, scores: Any, positive: object = None, weight: Any = None) -> float:
    """The area under the ROC curve: the chance that a positive row outscores a negative one.

    It is exact. A tie earns half credit, dice get 0.5, and a result under 0.5 is not flipped.
    For an interval and a verdict, use `outroll.evaluate`.

    >>> import outroll
    >>> outroll.auc([0, 1, 1, 0, 1], [7, 7, 4, 1, 9])
    0.75

    Args:
        labels: Two classes, as a list or a NumPy, pandas, Polars or Arrow array.
        scores: Finite numbers or an ordered categorical, higher for rows more likely to be
            positive.
        positive: The positive class. Needed unless the pair is conventional: 1/0, 1/-1,
            true/false, yes/no, y/n, ja/nein, wahr/falsch or positive/negative.
        weight: What each row counts for. A row of weight zero is absent.

    Raises:
        InputError: For a missing label, a missing or infinite score or weight, a negative weight,
            other than two classes, or columns of different lengths.
    """
    scores, _ = array_scores(scores, "scores", "scores")
    labels = as_array_if_free(labels)
    if type(labels) is not np.ndarray or labels.ndim != 1:
        labels = as_categories(labels, "labels")
    _check_length("labels", len(labels if isinstance(labels, np.ndarray) else labels.codes), scores)
    where: Locator = row_at
    weights = None if weight is None else as_numbers(weight, "weights")
    if weights is not None:
        _check_length("weights", len(weights), scores)
        if _check_weights(weights) == 0:
            kept = np.flatnonzero(weights)
            labels, scores, weights = labels.take(kept), scores[kept], weights[kept]
            where = lambda row: row_at(kept[row])  # noqa: E731

    is_positive = _is_positive(labels, positive, where)
    check = partial(_check_finite, "score", scores, where)
    if weights is None:
        return plain_auc(scores, is_positive, check)
    check()
    return weighted_auc(scores, is_positive, weights)


def _check_length(name: str, length: int, scores: NDArray[Any]) -> None:
    if length != len(scores):
        raise InputError(f"bad-array.{name}-length", length=length, scores=len(scores))
    if length == 0:
        raise InputError("bad-array.empty")


def _check_weights(weights: NDArray[np.floating]) -> float:
    """Refuse bad weights, and return the least."""
    _check_finite("weight", weights, row_at)
    least = float(weights.min())
    if least < 0:
        row = int((weights < 0).argmax())
        raise InputError("bad-array.negative-weight", place=row_at(row), value=weights[row])
    if least == 0 and not weights.any():
        raise InputError("bad-array.zero-weights")
    return least


def _check_finite(name: str, values: NDArray[np.floating], where: Locator) -> None:
    if holds_everywhere(lambda rows: np.isfinite(values[rows]).all(), len(values)):
        return
    row = int(np.isfinite(values).argmin())
    raise InputError(f"bad-array.{name}", is_nan=np.isnan(values[row]), place=where(row))


def _is_positive(labels: Any, positive: object, where: Locator) -> NDArray[np.bool_]:
    if (flags := zeros_and_ones(labels, positive)) is not None:
        return flags
    read = read_labels(labels, positive, where=where)
    if read.missing is not None:
        raise InputError("bad-array.label", place=where(int(read.missing.argmax())))
    return read.is_positive
