"""What every learner is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from outroll.models.features import Floats
from outroll.models.trained import Predictor


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Encoded rows with their answers."""

    values: Floats  # (slots, rows)
    sizes: list[int]
    is_positive: NDArray[np.bool_]
    weights: Floats | None

    def __len__(self) -> int:
        return len(self.is_positive)

    def take(self, rows: NDArray[np.intp]) -> "TrainingSet":
        weights = None if self.weights is None else self.weights[rows]
        return TrainingSet(
            self.values.take(rows, axis=1), self.sizes, self.is_positive[rows], weights
        )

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

    def obstacle(self) -> str | None:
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
