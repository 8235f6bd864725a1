"""`outroll.auc`: one number, with the input checked, as fast as can be."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outroll.api.synonyms import either
from outroll.machine.chunks import holds_everywhere
from outroll.messages.errors import InputError
from outroll.messages.places import Locator, row_at
from outroll.stats.tally.auc import plain_auc, weighted_auc
from outroll.tables.cells.arrays import as_categories, as_numbers
from outroll.tables.labels.labels import as_array_if_free, read_labels, zeros_and_ones
from outroll.tables.scores.levels import array_scores


def auc(
    labels: Any, scores: Any, positive: object = None, weights: Any = None, *, weight: Any = None
) -> float:
    """The area under the ROC curve: the chance that a positive row outscores a negative one.

    It is exact. A tie earns half credit, dice get 0.5, and a result under 0.5 is not flipped.
    For an interval and a verdict, use `outroll.evaluate`.

    >>> auc([0, 1, 1, 0, 1], [7, 7, 4, 1, 9])
    0.75

    Args:
        labels: Two classes, as a list or a NumPy, pandas, Polars or Arrow array.
        scores: Finite numbers or an ordered categorical, higher for rows more likely to be
            positive.
        positive: The positive class. Needed unless the pair is conventional: 1/0, 1/-1,
            true/false, yes/no, y/n, ja/nein, wahr/falsch or positive/negative.
        weights, weight: What each row counts for. A row of weight zero is absent.

    Raises:
        InputError: For a missing label, a missing or infinite score or weight, a negative weight,
            other than two classes, or columns of different lengths.
    """
    if weight is not None:
        weights = either(weights=weights, weight=weight)
    scores, _ = array_scores(scores, "scores", "scores")
    labels = as_array_if_free(labels)
    if type(labels) is not np.ndarray or labels.ndim != 1:
        labels = as_categories(labels, "labels")
    _check_length("labels", len(labels if isinstance(labels, np.ndarray) else labels.codes), scores)
    where: Locator = row_at
    if weights is not None:
        weights = as_numbers(weights, "weights")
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
        raise InputError(
            f"There are {length:,} {name} but {len(scores):,} scores. Each row needs one of each."
        )
    if length == 0:
        raise InputError("There are no rows: labels and scores are empty.")


def _check_weights(weights: NDArray[np.floating]) -> float:
    """Refuse bad weights, and return the least."""
    _check_finite("weight", weights, row_at)
    least = float(weights.min())
    if least < 0:
        row = int((weights < 0).argmax())
        raise InputError(
            f"Negative weight in {row_at(row)}: {weights[row]:g}. Weights must be 0 or more."
        )
    if least == 0 and not weights.any():
        raise InputError(
            "Every weight is zero, so no row is left. Give some rows a weight above 0."
        )
    return least


def _check_finite(name: str, values: NDArray[np.floating], where: Locator) -> None:
    if holds_everywhere(lambda rows: np.isfinite(values[rows]).all(), len(values)):
        return
    row = int(np.isfinite(values).argmin())
    fault = "Missing (NaN)" if np.isnan(values[row]) else "Infinite"
    raise InputError(f"{fault} {name} in {where(row)}. Correct or remove such rows.")


def _is_positive(labels: Any, positive: object, where: Locator) -> NDArray[np.bool_]:
    if (flags := zeros_and_ones(labels, positive)) is not None:
        return flags
    read = read_labels(labels, positive, where=where)
    if read.missing is not None:
        row = int(read.missing.argmax())
        raise InputError(f"Missing label in {where(row)}. Correct or remove such rows.")
    return read.is_positive
