"""A trained model: it scores new rows and can be saved. Scoring needs no learning library."""

import os
import re
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outroll.errors import Finding, InputError
from outroll.models.check_rows import CheckRows
from outroll.models.features import Feature, Floats, encode
from outroll.models.novelty import Novelty
from outroll.models.platt import PlattScaling
from outroll.tables.options import ReadOptions
from outroll.tables.reading import open_table
from outroll.tables.table import Table
from outroll.training.learners.base import Predictor

FilePath = str | os.PathLike[str]


@dataclass(frozen=True)
class Scorer:
    """The whole way from a table's columns to a probability."""

    features: tuple[Feature, ...]
    predictor: Predictor
    calibration: PlattScaling | None
    checks: CheckRows

    def calibrated(self, probabilities: Floats) -> Floats:
        return self.calibration.apply(probabilities) if self.calibration else probabilities

    def probabilities(self, values: Floats) -> Floats:
        return self.calibrated(self.predictor.probabilities(values))

    def score_table(self, table: Table, novelty: Novelty) -> Floats:
        return self.probabilities(encode(self.features, novelty.read(table), len(table)))


@dataclass(frozen=True, eq=False)
class Model:
    """What `train` fits and `load` reads.

    `data` is anything that `train` takes. Columns are matched by name, and others are ignored.
    """

    learner: str
    label: str
    positive: str
    negative: str
    threshold: float
    held_out: dict[str, Any]  # rows, positives, auc and the verdict against dice
    _scorer: Scorer = field(repr=False)
    # The files that this model came from, which no output may replace.
    _sources: tuple[Path, ...] = field(default=(), repr=False)

    @property
    def columns(self) -> list[str]:
        """The columns that a table needs in order to be scored."""
        return [feature.column for feature in self._scorer.features]

    def predict_proba(self, data: Any, **reading: Any) -> NDArray[np.float64]:
        """Each row's probability of the positive class. Warns of values that training never met.

        `reading` takes `sheet`, `delimiter`, `decimal`, `encoding` and `no_header`.
        """
        return self._probabilities(data, ReadOptions(**reading))

    def predict(self, data: Any, *, threshold: float | None = None, **reading: Any) -> NDArray[Any]:
        """Each row's class: the positive one where the probability reaches the threshold.

        Classes such as 1 and 0 come as integers, and True and False as booleans, so that they
        compare equal to a frame's label column.
        """
        cut = self._cut(threshold)
        flagged = self._probabilities(data, ReadOptions(**reading)) >= cut
        return np.where(flagged, *_as_values(self.positive, self.negative))

    def score(
        self,
        data: Any,
        out: FilePath,
        *,
        threshold: float | None = None,
        top: int | None = None,
        **reading: Any,
    ) -> list[Finding]:
        """Write `data` with its scores to a CSV or Parquet file, as `outroll score` does."""
        from outroll.models.scoring import score_file

        return score_file(self, data, Path(out), threshold, top, ReadOptions(**reading)).findings

    def save(self, path: FilePath) -> None:
        """Write a data-only file that `outroll.load` and `outroll score` read."""
        from outroll.models.model_file import save

        save(self, Path(path))

    def _cut(self, threshold: float | str | None) -> float:
        try:
            cut = self.threshold if threshold is None else float(threshold)
        except (TypeError, ValueError):
            cut = np.nan
        if threshold is not None and not 0 <= cut <= 1:
            raise InputError(
                f"--threshold must be a probability from 0 to 1, such as 0.7, not {threshold!r}. "
                "A rule such as f1 needs labels: give it to `train`."
            )
        return cut

    def _probabilities(self, data: Any, reading: ReadOptions) -> Floats:
        novelty = Novelty(self._scorer.features)
        table = open_table(data, reading, needs=self.columns)
        probabilities = self._scorer.score_table(table, novelty)
        for finding in novelty.findings():
            warnings.warn(f"{finding.code}: {finding.message}", stacklevel=3)
        return probabilities


def _as_values(*names: str) -> list[Any]:
    if {name.lower() for name in names} == {"true", "false"}:
        return [name.lower() == "true" for name in names]
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in names):
        return list(map(int, names))
    return list(names)
