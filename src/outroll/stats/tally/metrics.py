"""The figures of a confusion matrix. Each is one line of arithmetic, on numbers or on arrays."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from outroll.stats.tally.tally import Array


class ClassScales(NamedTuple):
    """The factors on the classes that restate a whole sample. Its groups are restated by them."""

    up: float
    down: float


# The share of positives to restate for, its factors, or None to keep the sample's.
Prevalence = float | ClassScales | None
_RATIO = 0, math.inf


class Matrix(NamedTuple):
    tp: Any
    fp: Any
    fn: Any
    tn: Any

    @staticmethod
    def of(cells: Array) -> "Matrix":
        """From (..., class, flagged or not), widened so that no product overflows."""
        wide = np.asarray(cells, dtype=np.float64)
        return Matrix(wide[..., 0, 0], wide[..., 1, 0], wide[..., 0, 1], wide[..., 1, 1])

    @staticmethod
    def along(sums: Array, totals: Array | None = None) -> "Matrix":
        """At every cut, from running masses (..., class, cut) out of `totals` or their last."""
        wide = np.asarray(sums, dtype=np.float64)
        rest = (wide[..., -1:] if totals is None else np.maximum(totals[:, None], wide)) - wide
        return Matrix(wide[..., 0, :], wide[..., 1, :], rest[..., 0, :], rest[..., 1, :])

    def at(self, cuts: Any) -> "Matrix":
        return Matrix(*(cell[..., cuts] for cell in self))

    @property
    def positives(self) -> Any:
        return self.tp + self.fn

    @property
    def negatives(self) -> Any:
        return self.fp + self.tn

    @property
    def flagged(self) -> Any:
        return self.tp + self.fp

    @property
    def total(self) -> Any:
        return self.positives + self.negatives

    def restated(self, prevalence: Prevalence) -> "Matrix":
        """The same recall and fallout in a population with another share of positives."""
        if prevalence is None:
            return self
        return self.scaled(*class_scales(self.positives, self.negatives, prevalence))

    def scaled(self, up: Any, down: Any) -> "Matrix":
        return Matrix(self.tp * up, self.fp * down, self.fn * up, self.tn * down)


def ratio(top: Any, bottom: Any) -> Any:
    """A quotient that is NaN, our mark for undefined, wherever the divisor is zero."""
    return top / np.where(bottom == 0, np.nan, bottom)


def class_scales(positives: Any, negatives: Any, prevalence: Prevalence) -> Array:
    """The factor on each class that restates a sample for another prevalence."""
    if prevalence is None:
        return np.ones(2)
    if isinstance(prevalence, ClassScales):
        return np.array(prevalence)
    total = positives + negatives
    return np.array(
        [ratio(prevalence * total, positives), ratio((1 - prevalence) * total, negatives)]
    )


def recall(m: Matrix) -> Any:
    return ratio(m.tp, m.positives)


def fallout(m: Matrix) -> Any:
    return ratio(m.fp, m.negatives)


def specificity(m: Matrix) -> Any:
    return ratio(m.tn, m.negatives)


def precision(m: Matrix) -> Any:
    return ratio(m.tp, m.flagged)


def flagged_share(m: Matrix) -> Any:
    return m.flagged / m.total


def lift(m: Matrix) -> Any:
    return ratio(precision(m), m.positives / m.total)


def f_score(m: Matrix, beta: float = 1.0) -> Any:
    return ratio((1 + beta**2) * m.tp, (1 + beta**2) * m.tp + beta**2 * m.fn + m.fp)


def mcc(m: Matrix) -> Any:
    spread = np.sqrt(m.positives * m.negatives) * np.sqrt(m.flagged * (m.fn + m.tn))
    return np.clip(ratio(m.tp * m.tn - m.fp * m.fn, spread), -1, 1)


def kappa(m: Matrix) -> Any:
    chance = m.flagged * m.negatives + m.positives * (m.fn + m.tn)
    return ratio(2 * (m.tp * m.tn - m.fp * m.fn), chance)


@dataclass(frozen=True)
class Metric:
    key: str
    # These two are for `Terms.say`.
    title: str
    meaning: str
    compute: Callable[[Matrix], Any]
    # For a plain proportion: the cells above and below the line.
    proportion: tuple[tuple[str, ...], tuple[str, ...]] | None = None
    # Whether it is measured within the classes, so that prevalence cannot move it.
    within_classes: bool = False
    format: Literal["percent", "decimal"] = "percent"
    lower_is_better: bool = False
    range: tuple[float, float] = (0, 1)


def _proportion(
    key: str,
    title: str,
    meaning: str,
    top: str,
    bottom: str,
    within_classes: bool = False,
    **more: Any,
) -> Metric:
    above, below = tuple(top.split()), tuple(bottom.split())

    def compute(m: Matrix) -> Any:
        return ratio(sum(getattr(m, c) for c in above), sum(getattr(m, c) for c in below))

    return Metric(key, title, meaning, compute, (above, below), within_classes, **more)


def metric_table(beta: float) -> tuple[Metric, ...]:
    """Every metric, in the order of display."""
    every = "tp fp fn tn"
    return (
        _proportion("accuracy", "Accuracy", "answers that are right", "tp tn", every),
        _proportion("precision", "{Precision}", "flagged that are {positive}", "tp", "tp fp"),
        _proportion(
            "recall", "{Recall_in_full}", "{positives} that are found", "tp", "tp fn", True
        ),
        _proportion(
            "fallout",
            "{Fallout}",
            "{negatives} flagged wrongly",
            "fp",
            "fp tn",
            True,
            lower_is_better=True,
        ),
        _proportion("specificity", "Specificity", "{negatives} left alone", "tn", "fp tn", True),
        _proportion("npv", "{Npv}", "unflagged that are {negative}", "tn", "fn tn"),
        _proportion("flagged", "Flagged", "cases that are flagged", "tp fp", every),
        Metric("f1", "F1", "{precision} and {recall} in one", f_score),
        Metric(
            "f_beta",
            f"F-beta ({beta:g})",
            f"F1, {{recall}} counting {beta:g} times",
            lambda m: f_score(m, beta),
        ),
        Metric(
            "balanced_accuracy",
            "Balanced accuracy",
            "mean of {recall} and specificity",
            lambda m: (recall(m) + specificity(m)) / 2,
            within_classes=True,
        ),
        Metric("mcc", "MCC", "correlation with the truth", mcc, format="decimal", range=(-1, 1)),
        Metric("kappa", "Kappa", "agreement beyond chance", kappa, format="decimal", range=(-1, 1)),
        Metric(
            "lift", "Lift", "{precision} over that of {dice}", lift, format="decimal", range=_RATIO
        ),
        Metric(
            "lr_positive",
            "LR+",
            "how a flag multiplies the odds",
            lambda m: ratio(recall(m), fallout(m)),
            within_classes=True,
            range=_RATIO,
            format="decimal",
        ),
        Metric(
            "lr_negative",
            "LR−",
            "how no flag multiplies the odds",
            lambda m: ratio(ratio(m.fn, m.positives), specificity(m)),
            within_classes=True,
            lower_is_better=True,
            range=_RATIO,
            format="decimal",
        ),
    )


# By key, for whatever does not depend on beta.
METRICS = {metric.key: metric for metric in metric_table(1)}
