"""What every learner is given, and what it gives back."""

import numbers
from collections.abc import Callable, Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from outroll.engines.passes.rows import Rows
from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.model.encoding import encoded_sizes
from outroll.model.features import Feature, Floats
from outroll.model.trained import Predictor
from outroll.training.effort import NORMAL, Effort


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Encoded rows with their answers."""

    values: Floats  # (encoded features, rows)
    sizes: list[int]
    is_positive: NDArray[np.bool_]
    weights: Floats | None
    features: tuple[Feature, ...] = ()  # what the encoded features stand for

    @staticmethod
    def of(features: Sequence[Feature], values: Floats, rows: Rows) -> "TrainingSet":
        sizes = encoded_sizes(features)
        return TrainingSet(values, sizes, rows.is_positive, rows.weights, tuple(features))

    def __len__(self) -> int:
        return len(self.is_positive)

    def take(self, rows: NDArray[np.intp]) -> "TrainingSet":
        weights = None if self.weights is None else self.weights[rows]
        values = self.values.take(rows, axis=1)
        return replace(self, values=values, is_positive=self.is_positive[rows], weights=weights)

    def narrowed(self, lines: NDArray[np.intp] | slice) -> "TrainingSet":
        return replace(self, values=self.values[lines], sizes=np.array(self.sizes)[lines].tolist())

    def answers(self, rows: NDArray[np.intp]) -> "TrainingSet":
        """Those rows without their encoded features."""
        return replace(self, values=self.values[:0], sizes=[]).take(rows)

    def thinned(self, most: int, seed: int) -> "TrainingSet":
        """At most so many rows, in which the rarer class is spared and weights make up for it."""
        if len(self) <= most:
            return self
        rng, sides = np.random.default_rng(seed), (self.is_positive, ~self.is_positive)
        rare, common = sorted((rng.permutation(np.flatnonzero(side)) for side in sides), key=len)
        kept = rare[: most // 2], common[: most - min(len(rare), most // 2)]
        factors = [len(rare) / max(len(kept[0]), 1), len(common) / len(kept[1])]
        sample, weights = self.take(np.concatenate(kept)), np.repeat(factors, list(map(len, kept)))
        weights *= 1 if sample.weights is None else sample.weights
        return replace(sample, weights=weights).with_unit_weights()

    def with_unit_weights(self) -> "TrainingSet":
        """Weights that average 1, so that their scale does not change how hard a learner fits."""
        if self.weights is None:
            return self
        relative = self.weights / self.weights.max()
        # Rounding to float32 removes the last-digit differences that rescaled weights would keep.
        relative = (relative / relative.mean()).astype(np.float32).astype(np.float64)
        return replace(self, weights=None if (relative == 1).all() else relative)


@dataclass(frozen=True)
class FitOptions:
    seed: int
    normalize: str
    threads: int = 1
    effort: Effort = NORMAL
    # Of the whole table, if this fit is to a part of it and stands in for the fit to all.
    table_rows: int | None = None


@dataclass(frozen=True)
class Fitted:
    predictor: Predictor  # outroll's own copy, which scores from here on
    original: Callable[[Floats], Floats]  # the library's answer, to check the copy against


class Learner:
    """A way to fit. It may have several settings that differ in how closely they fit.

    One fit gives the validation scores of all of them, so choosing among them costs nothing.
    """

    name: str
    # Whether fits may run side by side in threads.
    thread_safe = True
    gives_probabilities = True
    # Whether it is given named columns, and so needs each of them, with plausible values.
    takes_frame = False

    def __init__(self) -> None:
        self.parameters: dict[str, Any] = {}  # the user's, under the library's names

    def with_parameters(self, parameters: Mapping[str, Any]) -> Self:
        learner = copy(self)
        learner.parameters = self.checked(parameters)
        return learner

    def checked(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        if parameters:
            raise InputError("bad-parameter.none", name=self.name)
        return {}

    def refuse_unknown(self, parameters: Mapping[str, Any], known: Collection[str]) -> None:
        if unknown := [name for name in parameters if name not in known]:
            raise InputError(
                "bad-parameter.unknown",
                name=self.name,
                parameter_name=unknown[0],
                words=sorted(known),
            )

    def in_range(self, parameter: str, value: Any, kind: type, least: float, most: float) -> Any:
        is_number = isinstance(value, numbers.Real if kind is float else numbers.Integral)
        if not is_number or not least <= value <= most:
            names = {"name": self.name, "parameter_name": parameter, "given_name": str(value)}
            raise InputError(
                "bad-parameter.range", **names, is_whole=kind is not float, least=least, most=most
            )
        return kind(value)

    def blank(self, feature: Feature, encoded: Floats) -> None:
        """Told of a column that some fits will lack, for a learner that asks for it by name."""

    def obstacle(self) -> Message | None:
        """Why it cannot run on this machine, and the remedy."""
        return None

    def settings(self, rows: int) -> list[int]:
        """The settings worth trying on a table of this many rows, simplest first."""
        return [0]

    def fit(self, training: TrainingSet, setting: int, options: FitOptions) -> Fitted:
        raise NotImplementedError

    def try_settings(
        self, training: TrainingSet, unseen: Floats, settings: list[int], options: FitOptions
    ) -> list[Floats]:
        """The probabilities of the `unseen` rows under each setting."""
        return [self.fit(training, setting, options).original(unseen) for setting in settings]


class ScikitLearner(Learner):
    """One that scikit-learn fits, and whose parameters it checks."""

    # Those that leave a model which the model file can hold.
    settable: tuple[str, ...]

    def checked(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        self.refuse_unknown(parameters, self.settable)
        return dict(parameters)

    def fit_estimator(self, estimator: Any, matrix: Any, training: TrainingSet) -> None:
        try:
            estimator.set_params(**self.parameters)
            estimator.fit(matrix, training.is_positive, training.weights)
        except (TypeError, ValueError) as error:
            if not self.parameters:
                raise
            raise InputError("bad-parameter.refused", name=self.name, text=str(error)) from None
