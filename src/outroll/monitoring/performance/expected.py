"""What some rows will come to, if each score means what it meant in the reference.

The intervals are for the figures that these very rows will give. They allow for the luck of the
outcomes and for how little the reference may tell of a score.
"""

import math
from dataclasses import dataclass

import numpy as np

from outroll.frozen import Record
from outroll.monitoring.reference.chances import Scale, chances_at, expit
from outroll.monitoring.reference.reference import Reference
from outroll.monitoring.widening import stretched
from outroll.stats.distributions import boundary, quantile
from outroll.stats.intervals.estimate import Estimate, estimate
from outroll.stats.streams import Checking
from outroll.stats.tally.metrics import ratio
from outroll.stats.tally.tally import Amounts, Array

_LEAST_DRAWS = 1000
_DRAWS_IN_TAILS = 10
# Log-odds that are off by less than this are as good as right.
_TOLERATED = 0.1


@dataclass(frozen=True)
class Expected(Record):
    """`flagged` is a count, and certain. `profit` is undefined without values.

    `beyond` names the columns in which the rows are too unlike the reference's for the intervals
    to be trusted.
    """

    rows: int
    flagged: int | None
    positives: Estimate
    auc: Estimate
    precision: Estimate
    recall: Estimate
    profit: Estimate
    beyond: tuple[str, ...]


class Forecast:
    """Outcomes drawn many times for the rows in some cells of the scale."""

    def __init__(self, reference: Reference, cells: Amounts, confidence: float, seed: int) -> None:
        """Intervals at a level above `confidence` are stretched, and not drawn."""
        self._highest = confidence
        scale, rng = reference.scale, Checking.EXPECTED.rng(seed)
        assert scale is not None
        occupied = np.flatnonzero(cells.cases)
        self._cells, self._is_flagged = cells.at(occupied), scale.is_flagged[occupied]
        self._has_threshold, self._effect = math.isfinite(scale.threshold), reference.effect
        rows = self._cells.cases
        places = self._cells.channels["place"] / rows
        draws = max(_LEAST_DRAWS, math.ceil(_DRAWS_IN_TAILS / (1 - confidence)))
        self._log_odds, drawn = places, np.tile(places, (draws, 1))
        self.method = "simulated from the probabilities as they are"
        if reference.outcomes is not None:
            past = _places_of_bands(scale, cells, reference.outcomes.sum(axis=0))
            self._log_odds, drawn = chances_at(
                places, past, reference.outcomes, reference.is_probability, rng, draws
            )
            self.method = "simulated from calibrated probabilities"
        positives = rng.binomial(rows, expit(drawn))
        self._central = self._figures(rows * expit(self._log_odds))
        self._drawn = self._figures(positives)
        if "stakes" in self._cells.channels:
            # Within a cell, it is luck whether the positives are the rows with the large stakes.
            sums, squares = self._cells.channels["stakes"], self._cells.channels["stakes^2"]
            spread = np.maximum(squares - sums**2 / rows, 0) / np.maximum(rows - 1, 1)
            luck = np.sqrt((positives * (1 - positives / rows)) @ spread)
            self._drawn["profit"] += luck * rng.standard_normal(draws)

    def _figures(self, positives: Array) -> dict[str, Array]:
        rows, money = self._cells.cases, self._cells.channels
        negatives, total = rows - positives, positives.sum(axis=-1)
        wins = (positives * (negatives.cumsum(axis=-1) - negatives / 2)).sum(axis=-1)
        found = positives @ self._is_flagged if self._has_threshold else total * np.nan
        profit = total * np.nan
        if "stakes" in money:
            profit = money["if_negative"].sum() + positives @ (money["stakes"] / rows)
        return {
            "positives": total,
            "auc": ratio(wins, total * (rows.sum() - total + 0.0)),
            "precision": ratio(found, rows @ self._is_flagged),
            "recall": ratio(found, total),
            "profit": profit,
        }

    def figure(self, key: str, confidence: float) -> Estimate:
        value, drawn = float(self._central[key]), self._drawn[key]
        drawn = drawn[np.isfinite(drawn)]
        if not len(drawn):
            return estimate(value)
        tail = (1 - confidence) / 2
        ends = (
            np.quantile(drawn, tail, method="lower"),
            np.quantile(drawn, 1 - tail, method="higher"),
        )
        most = {"positives": self._cells.cases.sum(), "profit": np.inf}.get(key, 1)
        widened = value + (np.array(ends) - value) * math.sqrt(self._effect)
        low, high = widened.clip(-np.inf if key == "profit" else 0, most)
        return estimate(value, low, high, self.method)

    def expected(self, confidence: float, beyond: tuple[str, ...]) -> Expected:
        rows = self._cells.cases
        flagged = int(rows @ self._is_flagged) if self._has_threshold else None
        figures = {key: self.figure(key, confidence) for key in self._central}
        return Expected(int(rows.sum()), flagged, **figures, beyond=beyond)

    def allows(self, positives: int, level: float) -> bool:
        """Whether so many positives are within luck, or too near it to matter."""
        drawn = min(level, self._highest)
        times = quantile(level) / quantile(drawn)
        foreseen = stretched(self.figure("positives", drawn), times, is_share=False)
        assert foreseen.low is not None and foreseen.high is not None
        if foreseen.low <= positives <= foreseen.high:
            return True
        nearest = foreseen.low if positives < foreseen.low else foreseen.high
        return abs(self.offset(positives) - self.offset(nearest)) <= _TOLERATED

    def offset(self, positives: float) -> float:
        """What must be added to every log-odds for so many positives to be expected."""
        rows = self._cells.cases
        wanted = min(max(positives, 0.5), rows.sum() - 0.5)
        return boundary(lambda by: float(rows @ expit(self._log_odds + by)) <= wanted, -30, 30)


def _places_of_bands(scale: Scale, cells: Amounts, rows: Array) -> Array:
    """Where on the scale the reference's rows lie. Of each band, it tells only the top.

    One row is at the top. The others are taken to lie where the new rows of that band do, which
    is right for ties too.
    """
    tops, size = scale.place(scale.tops), len(scale.tops)
    bands = np.searchsorted(scale.tops, np.append(scale.edges, np.inf))
    sums, counts = (np.bincount(bands, cells.channels[k])[:size] for k in ("place", "cases"))
    means = np.where(counts > 0, sums / counts.clip(1), tops)
    means[0] = tops[0]  # The lowest band has no floor, so its new rows may lie anywhere.
    return means + (tops - means) / rows.clip(1)
