"""`outroll.Classifier`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from outroll.api.evaluation import Evaluation
from outroll.api.scikit.wrappers import OutOfSight, classes_behind
from outroll.api.train import train
from outroll.messages.errors import InputError
from outroll.messages.fields import FROM_ROWS, few
from outroll.tables.backends import backend_of, eager_frame, headings
from outroll.tables.cells.arrays import is_missing
from outroll.tables.cells.categories import category_key
from outroll.tables.labels.labels import choose_classes
from outroll.tables.names import matching
from outroll.tables.options import Missing
from outroll.tables.read.reading import open_table
from outroll.training.features.leaks import AndLeaks
from outroll.training.learners.catalogue import LearnerChoice


class Classifier(ClassifierMixin, BaseEstimator):
    """`outroll.train(refit=True)` as a scikit-learn classifier. The keywords are those of `train`.

    X is a frame, which may have text, dates and gaps, or a matrix of numbers. `predict` gives the
    positive class from `threshold` up. Of a pair that is not conventional it is `classes_[1]`,
    and must be named with `positive` if there is a `threshold` or money. Inside
    scikit-learn's ensembles too, `positive` is one of your own classes. A column of X that
    looks like a leak is warned of, and kept.

    A weight of 2 is not the same as a repeated row. With `threshold` or money, leave `n_jobs` unset
    in a scikit-learn ensemble around it. If another library's wrapper recodes labels, fit to
    `y == positive`.

    >>> import numpy as np, outroll
    >>> age, luck = np.random.default_rng(0).normal(40, 10, (2, 300))
    >>> outroll.Classifier("logistic").fit(age.reshape(-1, 1), age > luck).predict([[25], [55]])
    array([False,  True])

    Attributes:
        model_: The `outroll.Model`, fitted to all rows. It can be saved and served.
        evaluation_: The figures and findings of a first fit, on rows that it held out. A
            pickle or a copy holds neither its example rows nor cells that a finding quotes.
    """

    def __init__(
        self,
        learners: LearnerChoice = None,
        *,
        effort: str = "normal",
        positive: Any = None,
        threshold: float | str | None = None,
        earns: float | str | None = None,
        costs: float | str | None = None,
        value: str | Mapping[str, float | str] | None = None,
        ignore: str | Iterable[str] | None = (),
        keep: str | Iterable[str] | None = (),
        category: str | Iterable[str] | None = (),
        missing: Missing = (),
        normalize: str = "zscore",
        calibrate: bool = False,
        seed: int = 0,
    ) -> None:
        self.learners = learners
        self.effort = effort
        self.positive = positive
        self.threshold = threshold
        self.earns = earns
        self.costs = costs
        self.value = value
        self.ignore = ignore
        self.keep = keep
        self.category = category
        self.missing = missing
        self.normalize = normalize
        self.calibrate = calibrate
        self.seed = seed

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        table = open_table(self._rows(X, is_fitting=True))
        columns = {name: table.as_typed(name) for name in table.columns}
        label = _free_name(getattr(y, "name", None) or "label", table.columns)
        columns[label] = y = self._labels(y)
        check_consistent_length(range(len(table)), y)
        classes, weight = np.unique(y), None
        if sample_weight is not None:
            weight = _free_name("weight", list(columns))
            columns[weight] = _weights(sample_weight, len(y))
        options = self.get_params(deep=False) | {"positive": self._positive(classes)}
        keep = _names(self.keep)
        if eager_frame(X) is None and not keep:
            # Without names, a column of distinct whole numbers is no more likely an ID than not.
            keep = [name for name in table.columns if not matching(name, _names(self.ignore))]
        options["keep"] = AndLeaks(keep)
        run = train(columns, label, refit=True, weight=weight, **options)
        self.classes_, self.model_, self.evaluation_ = classes, run.model, run.evaluation
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """A column for each of `classes_`, in that order."""
        chances = self._chances(X)
        both = [1 - chances, chances]
        return np.column_stack(both if self._positive_place else both[::-1])

    def predict(self, X: Any) -> NDArray[Any]:
        flagged, place = self._chances(X) >= self.model_.threshold, self._positive_place
        return self.classes_[np.where(flagged, place, 1 - place)]

    def __getstate__(self) -> dict[str, Any]:
        """A pickle is passed on as a model, so it takes no cell of the training rows along."""
        state = dict(super().__getstate__())
        if "evaluation_" in state:
            state["evaluation_"] = _without_rows(state["evaluation_"])
        return state

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        return tags

    @property
    def _positive_place(self) -> int:
        return int(category_key(self.classes_[1]) == category_key(self.model_.positive))

    def _chances(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        return self.model_.predict_proba(self._rows(X, is_fitting=False))

    def _rows(self, X: Any, is_fitting: bool) -> Any:
        """Frames are matched by name if both have names, and anything else by position."""
        frame = eager_frame(X)
        has_names = frame is not None and all(isinstance(n, str) for n in headings(frame))
        if backend_of(frame) == "pandas" and any(name is not None for name in frame.index.names):
            frame = frame.reset_index(drop=True)  # To scikit-learn an index is no column.
        if has_names and not is_fitting and hasattr(self, "feature_names_in_"):
            return frame
        if frame is None:
            matrix = validate_data(self, X, reset=is_fitting, ensure_all_finite="allow-nan")
            columns = list(matrix.T)
        else:
            table = open_table(validate_data(self, frame, reset=is_fitting, skip_check_array=True))
            columns = list(map(table.as_typed, table.columns))
            if has_names and is_fitting:
                self.feature_names_in_ = np.array(headings(frame), object)
                return frame
        numbered = [f"x{place}" for place in range(len(columns))]
        return dict(zip(getattr(self, "feature_names_in_", numbered), columns, strict=True))

    def _labels(self, y: Any) -> NDArray[Any]:
        if y is None:
            raise InputError("bad-target.none")
        y = column_or_1d(y, warn=True)
        if y.dtype == object and (gaps := [row for row, one in enumerate(y) if _is_gap(one)]):
            raise InputError("missing-label.scorer", row=gaps[0] + 1)
        check_classification_targets(y)
        if len(classes := np.unique(y)) > 2:
            raise InputError("bad-target.classes", cells=few(classes, 8))
        return y

    def _positive(self, classes: NDArray[Any]) -> Any:
        has_rule = any(one is not None for one in (self.threshold, self.earns, self.value))
        is_free = self.positive is None and not has_rule
        try:
            own = classes_behind(classes)
        except OutOfSight:
            if not has_rule:
                return self.positive
            raise InputError("classes-out-of-sight") from None
        if own is classes and not is_free:
            return self.positive
        try:
            positive = choose_classes(own, self.positive, "labels").positive
        except InputError:
            if not is_free:
                raise
            return classes[-1]  # Both probabilities are given, so only a tie at 0.5 hangs on it.
        return classes[int(category_key(own[1]) == category_key(positive))]


def _without_rows(evaluation: Evaluation) -> Evaluation:
    # The findings that are not worked out from the figures are those that can quote cells.
    given = vars(evaluation)["_earlier_findings"]
    findings = tuple(one.without(FROM_ROWS) for one in given)
    provenance = evaluation._provenance._replace(examples=None)
    return replace(evaluation, _provenance=provenance, _earlier_findings=findings)


def _names(given: str | Iterable[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())


def _is_gap(label: object) -> bool:
    return is_missing(label) or label != label


def _free_name(wanted: object, taken: list[str]) -> str:
    name = str(wanted)
    while matching(name, taken):
        name += "+"
    return name


def _weights(given: Any, rows: int) -> NDArray[np.float64]:
    weights = np.asarray(given, np.float64)
    if weights.shape != (rows,):
        raise InputError("bad-sample-weight", shape_number=str(weights.shape))
    return weights
