"""`outroll.scorer`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from outroll.api.auc import auc
from outroll.api.evaluate import evaluate
from outroll.engines.rows.estimators import MARGIN, PROBABILITY, positive_place, positive_scores
from outroll.evaluation.settings.conditions import OF_RANKING
from outroll.evaluation.settings.options import Options
from outroll.messages.errors import InputError
from outroll.stats.tally.metrics import METRICS
from outroll.tables.cells.arrays import as_categories
from outroll.tables.labels.labels import choose_classes, mark_labels
from outroll.tables.labels.rules import LabelRule

_OF_PROBABILITIES = ("brier", "log_loss", "ece")
_OF_MONEY = ("profit", "gain")
_AT_A_THRESHOLD = (*METRICS, *_OF_MONEY)
_FIGURES = (*OF_RANKING, *_OF_PROBABILITIES, *_AT_A_THRESHOLD)
# scikit-learn picks the highest.
_LOSSES = (*_OF_PROBABILITIES, *(key for key, one in METRICS.items() if one.lower_is_better))


def scorer(
    metric: str,
    *,
    positive: Any = None,
    threshold: float | str | None = None,
    earns: float | str | None = None,
    costs: float | str | None = None,
    value: str | Mapping[str, float | str] | None = None,
    prevalence: float | None = None,
    beta: float | None = None,
    fallout_range: str | tuple[float, float] | None = None,
) -> "Scorer":
    """A figure of `evaluate` as `scoring=` for scikit-learn. It takes sample weights.

    Higher is better: brier, log_loss, ece, fallout and lr_negative are negated. An undefined
    figure is NaN. `cross_validate` passes `sample_weight` on only after
    `sklearn.set_config(enable_metadata_routing=True)`. `TunedThresholdClassifierCV` does not take
    these scorers.

    Args:
        metric: Such as "auc", "average_precision", "brier", "f1" or "profit".
        positive: The positive class, unless it is conventional.
        threshold: A number, or a rule, which is cross-fitted on each fold's judged rows. Left
            out, the estimator's own `predict` decides.
        earns, costs, value: The money, as in `evaluate`. It may name a column of X.
        prevalence, beta, fallout_range: As in `evaluate`.
    """
    if metric not in _FIGURES:
        raise InputError("no-such-scorer", name=str(metric), metric_words=_FIGURES)
    given: dict[str, Any] = {"threshold": threshold, "earns": earns, "costs": costs, "value": value}
    given |= {"prevalence": prevalence, "beta": beta, "fallout_range": fallout_range}
    given = {name: option for name, option in given.items() if option is not None}
    options = Options.parse(**given)
    is_priced = metric in _OF_MONEY or (metric in METRICS and isinstance(threshold, str))
    reaches = {
        "threshold": metric in _AT_A_THRESHOLD,
        **dict.fromkeys(("earns", "costs", "value"), is_priced),
        "beta": metric == "f_beta",
        "fallout_range": metric == "partial_auc",
    }
    if idle := [name for name in given if not reaches.get(name, True)]:
        raise InputError("idle-for-scorer", keyword_word=idle[0], metric_word=metric)
    if metric in _OF_MONEY and options.values is None:
        raise InputError("scorer-value.none", metric_word=metric)
    if options.cell_values and options.cell_values.has_arrays:
        raise InputError("scorer-value.array")
    return Scorer(
        metric, positive, given, bool(options.cell_values and options.cell_values.columns)
    )


@dataclass(eq=False, repr=False)
class Scorer:
    _metric: str
    _positive: Any
    _options: dict[str, Any]
    _reads_columns: bool
    _weight_request: bool | str | None = True

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        # The classes are the estimator's, since a fold may lack one.
        names = list(getattr(estimator, "classes_", ())) or as_categories(y, "labels").names
        classes = choose_classes(names, self._positive_for(estimator), "labels")
        place = positive_place(estimator, LabelRule(classes), type(estimator).__name__)
        labels = mark_labels(as_categories(y, "labels"), classes)
        if labels.missing is not None:
            raise InputError("missing-label.scorer", row=labels.missing.argmax() + 1)
        if labels.is_positive.all() or not labels.is_positive.any():
            raise InputError("scorer-one-class")
        figure = self._figure(
            labels.is_positive, self._scores(estimator, X, place), X, sample_weight
        )
        return -figure if self._metric in _LOSSES else figure

    def _positive_for(self, estimator: Any) -> Any:
        """A `Classifier` that was told its positive class flags that one, in any wrapping."""
        from sklearn.pipeline import Pipeline

        from outroll.api.scikit.classifier import Classifier

        while isinstance(estimator, Pipeline) or hasattr(estimator, "best_estimator_"):
            is_search = not isinstance(estimator, Pipeline)
            estimator = estimator.best_estimator_ if is_search else estimator[-1]
        is_told = self._positive is None and isinstance(estimator, Classifier)
        return estimator.positive if is_told else self._positive

    def _scores(self, estimator: Any, X: Any, place: int) -> Any:
        name = type(estimator).__name__
        if self._metric in OF_RANKING:
            # Probabilities that round to 0 or 1 would tie rows that the margin tells apart.
            return positive_scores(estimator, X, place, name, (MARGIN, PROBABILITY))
        if self._metric in _OF_PROBABILITIES:
            return positive_scores(estimator, X, place, name, (PROBABILITY,))
        if "threshold" in self._options:
            cut = Options.parse(**self._options).threshold
            if isinstance(cut, float) and not 0 <= cut <= 1 and hasattr(estimator, PROBABILITY):
                raise InputError("scorer-threshold", threshold=cut)
            return positive_scores(estimator, X, place, name)
        return (np.asarray(estimator.predict(X)) == estimator.classes_[place]).astype(np.float64)

    def _figure(self, is_positive: Any, scores: Any, X: Any, weights: Any) -> float:
        metric = self._metric
        if metric == "auc":
            return auc(is_positive, scores, weight=weights)
        data = X if self._reads_columns else None
        # Without a threshold the scores are the estimator's own decisions, and money moves none.
        options: dict[str, Any] = {"threshold": 0.5} if metric in _AT_A_THRESHOLD else {}
        options |= self._options
        model = evaluate(is_positive, scores, data=data, weight=weights, **options).best
        if metric in _AT_A_THRESHOLD:
            return float(getattr(model.cross_fitted or model.at(model.threshold), metric))
        if metric in OF_RANKING:
            return float(getattr(model, metric))
        return float(getattr(model.calibration, metric, np.nan))

    def set_score_request(self, *, sample_weight: bool | str | None) -> "Scorer":
        """Under metadata routing weights are asked for, unless this says otherwise."""
        self._weight_request = sample_weight
        return self

    def get_metadata_routing(self) -> Any:
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=repr(self))
        request.score.add_request(param="sample_weight", alias=self._weight_request)
        return request

    def _accept_sample_weight(self) -> bool:
        """A search without metadata routing asks this of each scorer."""
        return True

    @property
    def _score_func(self) -> Any:
        raise AttributeError(
            "TunedThresholdClassifierCV takes only scikit-learn's own scorers. Let outroll choose "
            'the threshold: outroll.Classifier([{"mine": pipeline}], threshold="f1").'
        )

    def __repr__(self) -> str:
        given = {"positive": self._positive, **self._options}
        keywords = "".join(f", {k}={v!r}" for k, v in given.items() if v is not None)
        return f"outroll.scorer({self._metric!r}{keywords})"
