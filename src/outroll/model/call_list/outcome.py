"""What a run of scoring came to."""

from dataclasses import dataclass, field

from outroll.messages.errors import Finding
from outroll.messages.numbers import short_threshold, threshold_text
from outroll.model.features import Floats


@dataclass
class Expectation:
    """Some rows, and what the model expects of them."""

    rows: int = 0
    positives: float = 0.0  # under an uplift model, those that a contact adds
    # Of acting on them, and how many of them are not expected to pay. Both need values.
    value: float = 0.0
    unprofitable: int = 0

    def add(self, probabilities: Floats, values: Floats | None) -> None:
        self.rows += len(probabilities)
        self.positives += float(probabilities.sum())
        if values is not None:
            self.value += float(values.sum())
            self.unprofitable += int((values <= 0).sum())


@dataclass
class ScoringOutcome:
    threshold: float
    is_given: bool = False
    source: str = ""
    scored: Expectation = field(default_factory=Expectation)
    flagged: Expectation = field(default_factory=Expectation)
    written: Expectation = field(default_factory=Expectation)
    # How many rows were kept off the list, and where they went.
    control_rows: int = 0
    control_place: str | None = None
    # Of the model, as a table in a database names it.
    fingerprint: str | None = None
    findings: list[Finding] = field(default_factory=list)

    def add(self, probabilities: Floats, values: Floats | None) -> None:
        flagged = probabilities >= self.threshold
        self.scored.add(probabilities, values)
        self.flagged.add(probabilities[flagged], None if values is None else values[flagged])

    @property
    def threshold_label(self) -> str:
        """As the user gave it, or as a model's own is shown everywhere."""
        return (threshold_text if self.is_given else short_threshold)(self.threshold)

    @property
    def by_dice(self) -> float:
        """The positives to expect among as many rows as were written, picked at random."""
        return self.scored.positives * self.written.rows / self.scored.rows
