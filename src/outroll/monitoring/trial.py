"""Would training again help? What is tried on the new rows, and what came of it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple

from outroll.frozen import Record, Word
from outroll.model.trained import TrainedModel
from outroll.monitoring.survey.known_rows import Known
from outroll.stats.intervals.estimate import Estimate
from outroll.stats.tally.tally import Array

LEAST_LEAD = 0.01


class Tried(Word):
    QUICK_MODEL = "quick model"
    # The model itself, with the numbers that changed put back. A new one could do as well.
    COLUMNS_PUT_BACK = "columns put back"


class Signs(NamedTuple):
    """What speaks against the model, before anything is tried."""

    has_failed: bool
    may_rank_badly: bool


@dataclass(frozen=True)
class Trial(Record):
    """`lead` is the AUC of what was tried less the model's, on the same `rows`."""

    tried: Tried
    rows: int
    auc: float
    model_auc: float
    lead: Estimate
    # Columns that all but settle the outcome in these rows.
    leaks: tuple[str, ...] = ()

    @property
    def is_ahead(self) -> bool:
        """Clearly, and by enough to matter."""
        return self.lead.low is not None and self.lead.low > 0 and self.lead > LEAST_LEAD


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """Rows with their outcomes, for the package that fits to try something on."""

    model: TrainedModel
    known: Known
    confidence: float
    seed: int
    # How many times clusters raise a variance.
    effect: float
    changed: Collection[str] = ()
    # Scores to judge in place of a quick model's.
    scores: Array | None = None
    # So that a quick model owes no lead to having more rows.
    most_rows: int | None = None


Rehearse = Callable[[Rehearsal], Trial]
