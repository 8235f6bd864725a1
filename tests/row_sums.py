"""Money with values for each row, worked out one row at a time."""

import math
from dataclasses import dataclass

import numpy as np


@dataclass
class Ledger:
    labels: np.ndarray
    # Each cell's value, as a number or an array.
    cells: dict
    weights: np.ndarray | float = 1.0

    def __post_init__(self):
        ones = np.ones(len(self.labels))
        self.cells = {cell: self.cells.get(cell, 0) * ones for cell in ("tp", "fp", "fn", "tn")}
        self.weights = self.weights * ones

    def restated(self, prevalence):
        share = np.average(self.labels, weights=self.weights)
        scales = np.where(self.labels, prevalence / share, (1 - prevalence) / (1 - share))
        return Ledger(self.labels, self.cells, self.weights * scales)

    def among(self, members):
        return Ledger(self.labels, self.cells, self.weights * members)

    def by_row(self, flags):
        tp, fp, fn, tn = self.cells.values()
        earned = np.where(self.labels, np.where(flags, tp, fn), np.where(flags, fp, tn))
        return self.weights * earned

    def profit(self, flags):
        return math.fsum(self.by_row(flags))

    def best_profit(self, scores):
        order = np.argsort(-scores)
        added = np.cumsum((self.by_row(True) - self.by_row(False))[order])
        ends_a_tie = np.append(np.diff(scores[order]) != 0, True)
        return self.profit(False) + max(added[ends_a_tie].max(), 0)

    def worth_flagging(self, probabilities, room=math.inf):
        """The highest expected values that are positive and fit, with their ties."""
        tp, fp, fn, tn = self.cells.values()
        gains = probabilities * (tp - fn) + (1 - probabilities) * (fp - tn)
        levels, level_of = np.unique(-gains, return_inverse=True)
        fits = np.cumsum(np.bincount(level_of, self.weights)) <= room * (1 + 1e-12)
        return (fits & (levels < 0))[level_of]
