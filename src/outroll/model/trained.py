"""What a trained model consists of. Scoring with it needs no learning library."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from outroll.frozen import Frozen
from outroll.messages.errors import Finding, InputError
from outroll.model.baselines import Baselines
from outroll.model.check_rows import CheckRows
from outroll.model.container import Arrays
from outroll.model.encoding import encode
from outroll.model.features import Feature, Floats
from outroll.model.novelty import Novelty
from outroll.model.platt import PlattScaling
from outroll.model.profile import Profile
from outroll.stats.money.cell_values import CellValues
from outroll.tables.table import Table


class Predictor(Protocol):
    """From encoded rows to probabilities. One that can be saved is listed in model_file.py."""

    def probabilities(self, values: Floats) -> Floats: ...

    def log_odds(self, values: Floats) -> Floats: ...

    def shifts(self, values: Floats, baselines: Baselines) -> Floats:
        """How the log-odds change when each column in turn is replaced, as (columns, rows)."""

    def save(self) -> tuple[dict[str, Any], Arrays]:
        """Its entry in the model file's header, and its arrays."""


@dataclass(frozen=True)
class Companion:
    """What stands in for a model in SQL. It takes the model's own encoded features."""

    predictor: Predictor
    threshold: float
    auc: float  # on the rows that judged the model
    disagreement: float  # of those that either flags, the share that only one does


@dataclass(frozen=True)
class Scorer:
    """The whole way from a table's columns to a probability."""

    features: tuple[Feature, ...]
    predictor: Predictor
    calibration: PlattScaling | None
    checks: CheckRows
    missing: tuple[str, ...] = ()  # the values that mean an empty cell
    profile: Profile | None = None
    companion: Companion | None = None

    def calibrated(self, probabilities: Floats) -> Floats:
        return self.calibration.apply(probabilities) if self.calibration else probabilities

    def probabilities(self, values: Floats) -> Floats:
        return self.calibrated(self.predictor.probabilities(values))

    @property
    def is_uplift(self) -> bool:
        """Whether its scores are what a contact adds to the probability."""
        return hasattr(self.predictor, "if_contacted")

    def chances(self, values: Floats, scores: Floats) -> Floats:
        """The probabilities that go with those scores: for an uplift, if the row is contacted."""
        predictor: Any = self.predictor
        return predictor.if_contacted(values, scores) if self.is_uplift else scores

    def encoded(self, table: Table, novelty: Novelty) -> Floats:
        return encode(self.features, novelty.read(table.without(self.missing)), len(table))

    def score_table(self, table: Table, novelty: Novelty) -> Floats:
        return self.probabilities(self.encoded(table, novelty))


@dataclass(frozen=True, eq=False)
class TrainedModel(Frozen):
    learner: str
    label: str
    positive: str
    negative: str
    threshold: float
    held_out: dict[str, Any]  # rows, positives, auc and the verdict against dice
    _scorer: Scorer = field(repr=False)
    # The files that this model came from, which no output may replace.
    _sources: tuple[Path, ...] = field(default=(), repr=False)
    # What each row is worth, if training was told so by naming columns.
    _values: CellValues | None = None
    # Values that are the same for every row. They price a check, and rank no list.
    _stated_values: CellValues | None = field(default=None, repr=False)
    # The keywords of `train` that shaped it, as plain values.
    settings: dict[str, Any] = field(default_factory=dict, repr=False)
    # What training warned of, in words that quote no cell.
    warnings: tuple[Finding, ...] = field(default=(), repr=False)

    @property
    def columns(self) -> list[str]:
        """The columns that a table needs in order to be scored."""
        return [feature.column for feature in self._scorer.features]


def threshold_for(model: TrainedModel, given: float | str | None) -> float:
    try:
        threshold = model.threshold if given is None else float(given)
    except (TypeError, ValueError):
        threshold = np.nan
    if isinstance(given, str) and given.strip().lower().startswith("top"):
        raise InputError("threshold-is-top", name=given, top_name=given.partition("=")[2] or None)
    if given is not None and not -model._scorer.is_uplift <= threshold <= 1:
        raise InputError("threshold-not-a-probability", name=str(given))
    return threshold
