"""A user's own scikit-learn classifier as a learner."""

import warnings
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from outroll.core.logistic import sigmoid
from outroll.errors import InputError
from outroll.models.features import Floats
from outroll.models.platt import TINY_MARGIN, log_odds
from outroll.models.stand_ins import StandIns, shifts_by_trying
from outroll.text import quoted
from outroll.training.learners.base import FitOptions, Fitted, Learner, TrainingSet
from outroll.training.learners.matrix import Design


@dataclass(frozen=True)
class OwnPredictor:
    name: str
    estimator: Any
    design: Design

    def probabilities(self, values: Floats) -> Floats:
        if not values.shape[1]:
            return np.empty(0)
        matrix = self.design.matrix(values)
        if hasattr(self.estimator, "predict_proba"):
            scores = self.estimator.predict_proba(matrix)[:, 1]
        elif hasattr(self.estimator, "decision_function"):
            # Into (0, 1) without saturating, so that calibration can take it from there.
            scores = sigmoid(np.arcsinh(self.estimator.decision_function(matrix)))
        else:
            scores = self.estimator.predict(matrix)
        if not ((scores >= 0) & (scores <= 1)).all():
            raise InputError(f"The learner {self.name!r} gave scores that are not probabilities.")
        return np.asarray(scores, np.float64)

    def log_odds(self, values: Floats) -> Floats:
        return log_odds(self.probabilities(values), TINY_MARGIN)

    def shifts(self, values: Floats, stand_ins: StandIns) -> Floats:
        return shifts_by_trying(self.log_odds, values, stand_ins)

    def save(self) -> NoReturn:
        raise InputError(
            f"The model cannot be saved: {quoted(self.name)} is a learner of your own, and a model "
            "file holds only data, never code. Score with it in this process, or train again with "
            "built-in learners only."
        )


class OwnLearner(Learner):
    """Any scikit-learn classifier. Each fit works on a fresh clone."""

    thread_safe = False

    def __init__(self, name: str, estimator: Any) -> None:
        from sklearn.base import clone, is_classifier

        try:
            self.template = clone(estimator)
            usable = is_classifier(self.template)
        except (TypeError, AttributeError):
            usable = False
        if not usable:
            raise InputError(
                f"The learner {name!r} is not a scikit-learn classifier. "
                "Pass an instance, such as GaussianNB()."
            )
        super().__init__()
        self.name = name
        self.gives_probabilities = hasattr(estimator, "predict_proba")

    def fit(self, training: TrainingSet, setting: int, options: FitOptions) -> Fitted:
        from sklearn.base import clone

        estimator = clone(self.template)
        unseeded = [
            key
            for key, value in estimator.get_params().items()
            if key.rpartition("__")[2] == "random_state" and value is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, options.seed))
        weights = {} if training.weights is None else {self._weight_keyword(): training.weights}
        design = Design(training, options.normalize)
        try:
            with warnings.catch_warnings():
                # scikit-learn's network swallows Ctrl-C, and only warns of it.
                warnings.filterwarnings("error", "Training interrupted by user")
                estimator.fit(design.matrix(training.values), training.is_positive * 1, **weights)
        except UserWarning as warning:
            was_interrupted = isinstance(warning.__context__, KeyboardInterrupt)
            raise (KeyboardInterrupt if was_interrupted else warning) from None
        except (TypeError, ValueError) as error:
            raise InputError(f"The learner {self.name!r} could not be fitted: {error}") from error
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
            raise InputError(
                f"The learner {self.name!r} takes no sample weights. Leave it or the weights out."
            )
        return f"{prefix}sample_weight"
