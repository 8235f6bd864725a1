"""What a run of scoring came to."""

import math
from dataclasses import dataclass, field

from outroll.evaluation.figures.digits import LEAST_DIGITS_OF_TRAINED, fewest_digits
from outroll.messages.errors import Finding
from outroll.model.features import Floats


@dataclass
class Expectation:
    """Some rows, and what the model expects of them."""

    rows: int = 0
    positives: float = 0.0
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
    # The scores on either side of the threshold.
    highest_left: float = -math.inf
    lowest_flagged: float = math.inf
    findings: list[Finding] = field(default_factory=list)

    def add(self, probabilities: Floats, values: Floats | None) -> None:
        flagged = probabilities >= self.threshold
        self.scored.add(probabilities, values)
        self.flagged.add(probabilities[flagged], None if values is None else values[flagged])
        self.highest_left = float(probabilities[~flagged].max(initial=self.highest_left))
        self.lowest_flagged = float(probabilities[flagged].min(initial=self.lowest_flagged))

    @property
    def plain_threshold(self) -> float:
        """As the user gave it, or with the fewest digits that flag the same of these rows."""
        if self.is_given:
            return self.threshold
        between = self.highest_left, self.lowest_flagged
        return fewest_digits(self.threshold, *between, LEAST_DIGITS_OF_TRAINED)

    @property
    def by_dice(self) -> float:
        """The positives to expect among as many rows as were written, picked at random."""
        return self.scored.positives * self.written.rows / self.scored.rows
