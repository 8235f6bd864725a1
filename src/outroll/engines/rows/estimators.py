"""Scores from a fitted estimator, for the class that is positive here.

scikit-learn orders classes by their spelling, so its second column may be that of "Nein".
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from outroll.messages.errors import InputError
from outroll.messages.fields import few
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
        place = positive_place(self.estimator, rule, name)
        inputs, lacking = self._inputs(name, label)
        try:
            return positive_scores(self.estimator, inputs, place, name)
        except InputError:
            raise
        except (KeyError, TypeError, ValueError) as error:
            # A pipeline may never look at a column that lacks, so the estimator has the last word.
            raise InputError(
                "estimator-failed",
                name=name,
                columns=lacking or None,
                has_label=bool(label and matching(label, lacking)),
                text=str(error),
            ) from error

    def _inputs(self, name: str, label: str | None) -> tuple[Any, list[str]]:
        """The columns that it was fitted on, but never the label; and any that lack."""
        if (frame := eager_frame(self.data)) is None:
            return self.data, []
        columns = [tidy(str(heading)) for heading in headings(frame)]
        places = [place for place, column in enumerate(columns) if column != label]
        if (wanted := _fitted_names(self.estimator)) is None:
            if (count := getattr(self.estimator, "n_features_in_", len(places))) != len(places):
                raise InputError("estimator-columns", name=name, fitted=count, given=len(places))
            return columns_at(frame, places), []
        offered = [columns[place] for place in places]
        found = {one: matching(tidy(one), offered) for one in wanted}
        inputs = columns_at(frame, [columns.index(own[0]) for own in found.values() if own])
        return inputs, [one for one in wanted if not found[one]]


def positive_place(estimator: Any, rule: LabelRule, name: str) -> int:
    """Where the positive class stands in `classes_`. Names must match: 1 may stand for "Nein"."""
    if isinstance(estimator, type) or not hasattr(estimator, "classes_"):
        raise InputError("estimator-not-fitted", name=name)
    names, (positive, negative) = list(estimator.classes_), rule.classes
    keys = list(map(_key, names))
    is_named = rule.negative is None or rule.comparison is not None
    others_fit = set(keys) == {_key(positive), _key(negative)} or not is_named
    if keys.count(_key(positive)) != 1 or not others_fit or (rule.negative != REST and keys[2:]):
        raise InputError(
            "estimator-classes",
            name=name,
            class_names=few(map(str, names), 8),
            positive_name=positive,
            negative_name=negative,
        )
    return keys.index(_key(positive))


def positive_scores(
    estimator: Any,
    inputs: Any,
    place: int,
    name: str,
    methods: Sequence[str] = (PROBABILITY, MARGIN),
) -> Array:
    """By the first of `methods` that the estimator has."""
    method = next((one for one in methods if hasattr(estimator, one)), None)
    if method is None:
        raise InputError("estimator-no-scores.method", name=name, method_words=methods)
    scores = np.asarray(getattr(estimator, method)(inputs))
    if scores.ndim == 2 and scores.shape[1] == len(estimator.classes_):
        return np.ascontiguousarray(scores[:, place])
    if scores.ndim != 1 or method != MARGIN:
        raise InputError("estimator-no-scores.shape", name=name, method_word=method)
    return scores if place else -scores  # A margin speaks for the second class.


def _key(name: object) -> str:
    return _TRUTHS.get(key := category_key(name), key)


def _fitted_names(estimator: Any) -> list[str] | None:
    names = list(map(str, getattr(estimator, "feature_names_in_", ())))
    # LightGBM makes these up for a matrix.
    return None if names == [f"Column_{place}" for place in range(len(names))] else names
