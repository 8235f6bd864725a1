"""A user's own scikit-learn classifier as a learner."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from outroll.messages.errors import Finding, InputError
from outroll.model.baselines import Baselines, shifts_by_trying
from outroll.model.features import Feature, Floats
from outroll.model.platt import TINY_MARGIN, log_odds
from outroll.stats.calibration.logistic import sigmoid
from outroll.training.learners.base import FitOptions, Fitted, Learner, TrainingSet
from outroll.training.learners.frames import Blank, DesignFrame, FrameSource
from outroll.training.learners.matrix import DesignMatrix

# What asking a matrix for a column by name raises, and bad data too.
_REFUSALS = (AttributeError, LookupError, TypeError, ValueError)


@dataclass(frozen=True)
class OwnPredictor:
    name: str
    estimator: Any
    design: DesignMatrix | DesignFrame

    def probabilities(self, values: Floats) -> Floats:
        if not values.shape[1]:
            return np.empty(0)
        try:
            scores = self._scores(self.design.matrix(values))
        except ValueError as error:
            raise InputError("learner-failed.scoring", name=self.name, text=str(error)) from error
        if not ((scores >= 0) & (scores <= 1)).all():
            raise InputError("learner-failed.range", name=self.name)
        return np.asarray(scores, np.float64)

    def _scores(self, matrix: Any) -> Floats:
        if hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(matrix)[:, 1]
        if hasattr(self.estimator, "decision_function"):
            # Into (0, 1) without saturating, so that calibration can take it from there.
            return sigmoid(np.arcsinh(self.estimator.decision_function(matrix)))
        return self.estimator.predict(matrix)

    def log_odds(self, values: Floats) -> Floats:
        return log_odds(self.probabilities(values), TINY_MARGIN)

    def shifts(self, values: Floats, baselines: Baselines) -> Floats:
        return shifts_by_trying(self.log_odds, values, baselines)

    def save(self) -> NoReturn:
        raise InputError("own-learner-not-saved", name=self.name)


class OwnLearner(Learner):
    """Any scikit-learn classifier. Each fit works on a fresh clone.

    It is given a matrix. A pipeline that refuses one in its first fit gets a frame from then on:
    steps select by name in too many ways to tell by looking.
    """

    thread_safe = False

    def __init__(self, name: str, estimator: Any, frames: FrameSource | None = None) -> None:
        from sklearn.base import clone, is_classifier

        try:
            self.template = clone(estimator)
            usable = is_classifier(self.template)
        except (TypeError, AttributeError):
            usable = False
        if not usable:
            raise InputError("not-a-classifier", name=name)
        super().__init__()
        self.name = name
        self.gives_probabilities = hasattr(estimator, "predict_proba")
        has_steps = any(hasattr(part, "transform") for part in self.template.get_params().values())
        self._frames = frames if has_steps else None
        self._blanks: dict[str, Blank] = {}

    def blank(self, feature: Feature, encoded: Floats) -> None:
        self._blanks.setdefault(feature.column, Blank.of(feature, encoded))

    def doubts(self) -> Iterator[Finding]:
        from sklearn.compose import ColumnTransformer

        parts = [self.template, *self.template.get_params().values()]
        steps = (s for one in parts if isinstance(one, ColumnTransformer) for s in one.transformers)
        if any(_goes_by_position(columns) for _, _, columns in steps):
            yield Finding("learner-by-position", name=self.name)

    def fit(self, training: TrainingSet, setting: int, options: FitOptions) -> Fitted:
        keyword = None if training.weights is None else self._weight_keyword()
        if not self.takes_frame:
            try:
                fitted = self._fit(
                    DesignMatrix(training, options.normalize, prefers_dense=True),
                    training,
                    keyword,
                    options,
                )
            except _REFUSALS as error:
                if self._frames is None:
                    raise InputError(
                        "learner-failed.fit", name=self.name, text=str(error)
                    ) from error
            else:
                self._frames = None
                return fitted
        assert self._frames is not None
        self.takes_frame = True
        design = DesignFrame(training.features, self._frames, self._blanks.values())
        try:
            return self._fit(design, training, keyword, options)
        except _REFUSALS as error:
            absent = [name for name in self._frames.table.columns if name not in design.columns]
            raise InputError(
                "learner-failed.frame", name=self.name, columns=absent, text=str(error)
            ) from error

    def _fit(
        self,
        design: DesignMatrix | DesignFrame,
        training: TrainingSet,
        weight_keyword: str | None,
        options: FitOptions,
    ) -> Fitted:
        from sklearn.base import clone

        estimator = clone(self.template)
        unseeded = [
            key
            for key, value in estimator.get_params().items()
            if key.rpartition("__")[2] == "random_state" and value is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, options.seed))
        weights = {} if weight_keyword is None else {weight_keyword: training.weights}
        try:
            with warnings.catch_warnings():
                # scikit-learn's network swallows Ctrl-C, and only warns of it.
                warnings.filterwarnings("error", "Training interrupted by user")
                estimator.fit(design.matrix(training.values), training.is_positive * 1, **weights)
        except UserWarning as warning:
            was_interrupted = isinstance(warning.__context__, KeyboardInterrupt)
            raise (KeyboardInterrupt if was_interrupted else warning) from None
        predictor = OwnPredictor(self.name, estimator, design)
        return Fitted(predictor, predictor.probabilities)

    def _weight_keyword(self) -> str:
        from sklearn.pipeline import Pipeline
        from sklearn.utils.validation import has_fit_parameter

        prefix, last = "", self.template
        while isinstance(last, Pipeline):
            step, last = last.steps[-1]
            prefix += f"{step}__"
        if not has_fit_parameter(last, "sample_weight"):
            raise InputError("learner-takes-no-weights", name=self.name)
        return f"{prefix}sample_weight"


def _goes_by_position(columns: Any) -> bool:
    ends = [columns.start, columns.stop] if isinstance(columns, slice) else np.ravel(columns)
    return any(isinstance(end, int | np.integer | np.bool_) for end in ends)
