"""Synthetic populations, as tables of how much of each class lies at each score.

True figures are sums over such a table, so they owe nothing to the code being measured.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy import optimize, special, stats

_EDGES = np.linspace(-7, 13, 40_001)


def _positive_tail(shape, strength, edges):
    """The share of positives above each marker value. Negatives are standard normal."""
    if shape == "skewed":  # Exponential markers: most positives lie far up, with a long way down.
        return np.exp(stats.norm.logsf(edges) / (1 + strength**3))
    if shape == "mixed":  # Some positives are just like negatives, and the rest stand far apart.
        hidden = np.exp(-strength)
        return hidden * stats.norm.sf(edges) + (1 - hidden) * stats.norm.sf(edges - 4.5)
    return stats.norm.sf(edges - strength)


def _classes(shape, strength):
    """Each class's share at each level of the marker, highest first."""
    edges = _EDGES
    if shape == "tied":  # five ratings
        edges = strength / 2 + np.array([-1.2, -0.4, 0.4, 1.2])
    edges = np.concatenate([[np.inf], edges[::-1]])
    tails = _positive_tail(shape, strength, edges), stats.norm.sf(edges)
    return [np.diff(tail, append=1) for tail in tails]


def _auc(yes, no):
    return float((no * (yes.cumsum() - yes / 2)).sum())


@dataclass(frozen=True, eq=False)
class Population:
    """`yes` and `no` each sum to 1, over descending `scores`."""

    scores: np.ndarray
    yes: np.ndarray
    no: np.ndarray
    share: float

    @cached_property
    def recalls(self):
        return np.append(0, self.yes.cumsum())

    @cached_property
    def fallouts(self):
        return np.append(0, self.no.cumsum())

    def draw(self, labels, noise):
        """Scores for standard normal noise, which may be correlated in any way."""
        above = special.ndtr(-noise)
        level = np.searchsorted(self.fallouts[1:-1], above)
        level[labels] = np.searchsorted(self.recalls[1:-1], above[labels])
        return self.scores[level]

    def matrix(self, threshold, share=None):
        """tp, fp, fn and tn as shares of all cases."""
        share, cut = share or self.share, np.count_nonzero(self.scores >= threshold)
        tp, fp = share * self.recalls[cut], (1 - share) * self.fallouts[cut]
        return tp, fp, share - tp, 1 - share - fp

    def profit(self, threshold, value):
        tp, fp, _, _ = self.matrix(threshold)
        return value["tp"] * tp + value["fp"] * fp

    def gain(self, threshold, value):
        return self.profit(threshold, value) - max(self.profit(-np.inf, value), 0)

    @cached_property
    def auc(self):
        return _auc(self.yes, self.no)

    def average_precision(self, share):
        tp, fp = share * self.recalls[1:], (1 - share) * self.fallouts[1:]
        return float((self.yes * tp / (tp + fp)).sum())

    def recall_at(self, fallout):
        return np.interp(fallout, self.fallouts, self.recalls)

    @cached_property
    def curve_figures(self):
        return {
            "average_precision": self.average_precision(self.share),
            "partial_auc": 0.1 * self.recall_at((np.arange(20_000) + 0.5) / 200_000).mean(),
            "ks": np.abs(self.recalls - self.fallouts).max(),
        }

    @cached_property
    def calibration(self):
        yes, no, p = self.share * self.yes, (1 - self.share) * self.no, self.scores
        odds = special.logit(p)

        def residuals(level, slope):
            return yes - (yes + no) * special.expit(level + slope * odds)

        line = optimize.fsolve(lambda b: [residuals(*b).sum(), residuals(*b) @ odds], [0, 1])
        return {
            "brier": yes @ (1 - p) ** 2 + no @ p**2,
            "log_loss": -(yes @ np.log(p) + no @ np.log1p(-p)),
            "slope": line[1],
            "intercept": optimize.brentq(lambda level: residuals(level, 1).sum(), -9, 9),
        }

    def observed(self, start, end):
        inside = (self.scores >= start) & (self.scores < end)
        yes, no = self.share * self.yes[inside].sum(), (1 - self.share) * self.no[inside].sum()
        return yes / (yes + no)


@cache
def population(shape, auc, share):
    """Scores are the true probabilities, except that those of noise only pretend to be."""
    strength = 0.0
    if auc > 0.5:
        strength = optimize.brentq(lambda s: _auc(*_classes(shape, s)) - auc, 0, 5.5)
    yes, no = _classes(shape, strength)
    ratios = np.log(yes.clip(1e-300)) - np.log(no.clip(1e-300))
    if auc == 0.5:
        ratios = -special.ndtri((no.cumsum() - no / 2).clip(1e-15, 1 - 1e-15))
    if shape == "mixed":
        ratios += np.linspace(1e-3, -1e-3, len(ratios))  # Else rounding would tie the low scores.
    log_odds = np.minimum.accumulate(special.logit(share) + ratios)
    scores = special.expit(30 * np.tanh(log_odds / 30) if shape == "skewed" else log_odds)
    distinct, level = np.unique(-scores.clip(1e-15, 1 - 1e-15), return_inverse=True)
    return Population(-distinct, np.bincount(level, yes), np.bincount(level, no), share)
