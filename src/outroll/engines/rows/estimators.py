"""Scores from a fitted estimator, for the class that is positive here.

scikit-learn orders classes by their spelling, so its second column may be that of "Nein".
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from outroll.messages.errors import InputError
from outroll.messages.text import listed, quoted
from outroll.stats.tally.tally import Array
from outroll.tables.backends import columns_at, eager_frame, headings
from outroll.tables.cells.categories import category_key
from outroll.tables.labels.rules import REST, LabelRule
from outroll.tables.names import matching, tidy

PROBABILITY, MARGIN = "predict_proba", "decision_function"
_TRUTHS = {"true": "1", "false": "0"}


def is_estimator(given: Any) -> bool:
    """Asked of the type, since a frame has its columns as attributes."""
    kind = given if isinstance(given, type) else type(given)
    return any(hasattr(kind, name) for name in (PROBABILITY, MARGIN, "predict"))


@dataclass(frozen=True)
class EstimatorScores:
    """Stands in for a model's scores until the classes are settled."""

    estimator: Any
    data: Any  # a frame or a matrix

    def scores(self, name: str, rule: LabelRule, label: str | None) -> Array:
        called = f"The estimator {quoted(name)}"
        place = positive_place(self.estimator, rule, called)
        inputs, note = self._inputs(called, label)
        try:
            return positive_scores(self.estimator, inputs, place, called)
        except InputError:
            raise
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{called} could not score data. {note}It says: {error}") from error

    def _inputs(self, called: str, label: str | None) -> tuple[Any, str]:
        """The columns that it was fitted on, but never the label; and words on any that lack."""
        if (frame := eager_frame(self.data)) is None:
            return self.data, ""
        columns = [tidy(str(heading)) for heading in headings(frame)]
        places = [place for place, column in enumerate(columns) if column != label]
        if (wanted := _fitted_names(self.estimator)) is None:
            if (count := getattr(self.estimator, "n_features_in_", len(places))) != len(places):
                raise InputError(
                    f"{called} was fitted on {count} columns without names, and data has "
                    f"{len(places)} besides the label. Pass just those, in their order, and "
                    "anything else as arrays; or fit it on a frame."
                )
            return columns_at(frame, places), ""
        offered = [columns[place] for place in places]
        found = {one: matching(tidy(one), offered) for one in wanted}
        note = ""
        # A pipeline may never look at such a column, so the estimator has the last word.
        if lacking := [one for one in wanted if not found[one]]:
            note = f"It was fitted with {listed(lacking)}, which data lacks"
            note += " or has as the label. " if label and matching(label, lacking) else ". "
        return columns_at(frame, [columns.index(own[0]) for own in found.values() if own]), note


def positive_place(estimator: Any, rule: LabelRule, called: str) -> int:
    """Where the positive class stands in `classes_`. Names must match: 1 may stand for "Nein"."""
    if isinstance(estimator, type) or not hasattr(estimator, "classes_"):
        raise InputError(
            f"{called} is not a fitted classifier: it has no classes_. Fit it first, or pass its "
            "scores as an array."
        )
    names, (positive, negative) = list(estimator.classes_), rule.classes
    keys = list(map(_key, names))
    is_named = rule.negative is None or rule.comparison is not None
    others_fit = set(keys) == {_key(positive), _key(negative)} or not is_named
    if keys.count(_key(positive)) != 1 or not others_fit or (rule.negative != REST and keys[2:]):
        raise InputError(
            f"{called} has the classes {listed(names, 8)}, and the labels {quoted(positive)} and "
            f"{quoted(negative)}. Give the labels as it was fitted on them, or pass its scores "
            "for the positive class as an array."
        )
    return keys.index(_key(positive))


def positive_scores(
    estimator: Any,
    inputs: Any,
    place: int,
    called: str,
    methods: Sequence[str] = (PROBABILITY, MARGIN),
) -> Array:
    """By the first of `methods` that the estimator has."""
    method = next((name for name in methods if hasattr(estimator, name)), None)
    if method is None:
        raise InputError(
            f"{called} has no {' or '.join(methods)}, so it gives no such scores. Wrap it in "
            "scikit-learn's CalibratedClassifierCV."
        )
    scores = np.asarray(getattr(estimator, method)(inputs))
    if scores.ndim == 2 and scores.shape[1] == len(estimator.classes_):
        return np.ascontiguousarray(scores[:, place])
    if scores.ndim != 1 or method != MARGIN:
        raise InputError(
            f"{called} does not give a score for each class from {method}. Pass its scores for "
            "the positive class as an array."
        )
    return scores if place else -scores  # A margin speaks for the second class.


def _key(name: object) -> str:
    return _TRUTHS.get(key := category_key(name), key)


def _fitted_names(estimator: Any) -> list[str] | None:
    names = list(map(str, getattr(estimator, "feature_names_in_", ())))
    # LightGBM makes these up for a matrix.
    return None if names == [f"Column_{place}" for place in range(len(names))] else names
