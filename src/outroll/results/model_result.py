"""Everything about one model. A figure is worked out when it is first asked for."""

import math
import numbers
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from outroll.core.curves import height
from outroll.core.metrics import fallout, ratio, recall
from outroll.core.outline import as_ends, coarse_ends
from outroll.decisions.calibration import Calibration, Calibrator
from outroll.decisions.cross_fitting import cross_fit
from outroll.decisions.rules import Rule
from outroll.errors import InputError
from outroll.inference import dice
from outroll.inference.estimate import Estimate, defined, shifted
from outroll.results import sweep
from outroll.results.basis import Basis
from outroll.results.choice import Choice
from outroll.results.point import OperatingPoint
from outroll.results.worth import Money, appraise

# Closer together where the curve is steep.
BAND_FALLOUTS = np.concatenate([np.arange(10) / 500, np.arange(2, 101) / 100])
JSON_CURVE_STEPS = 32


@dataclass(frozen=True)
class Dice:
    """`verdict` is "better", "worse" or "undecided"; for a group with one class, "undefined".

    A dice-rolled ROC curve keeps recall within `band` of fallout as often as the confidence says.
    """

    verdict: str
    p_value: float | None
    method: str | None
    band: float | None
    thresholds: list[dict[str, Any]]


@dataclass(frozen=True)
class _CurveFigures:
    average_precision: Estimate
    partial_auc: Estimate
    ks: Estimate
    roc_band: dict[str, Any] | None


class ModelResult:
    """One model's results. `confusion`, `metrics` and `money` are those at `threshold`."""

    def __init__(
        self,
        basis: Basis,
        threshold: float,
        choice: Choice | None = None,
        rule: Rule | None = None,
        whole: "ModelResult | None" = None,
    ) -> None:
        """`rule` is given if it was settled on these rows, and `whole` if they are one group."""
        self.name, self.threshold, self.choice = basis.name, threshold, choice
        self.basis, self._options, self._rule, self._whole = basis, basis.options, rule, whole

    def at(self, threshold: float) -> OperatingPoint:
        """The confusion matrix and metrics when scores at or above `threshold` are flagged."""
        if not isinstance(threshold, numbers.Real) or math.isnan(threshold):
            raise InputError(f"at() takes a number, not {threshold!r}. Rules go to threshold=.")
        basis, threshold = self.basis, float(threshold)
        cells = basis.cells_at(threshold)
        blind = basis.is_probability and not 0 < threshold <= 1
        if self.choice and self.choice.rule == "profit" and threshold == self.threshold:
            blind = blind or not cells.mass[:, 0].any()
        return OperatingPoint(threshold, cells, self._options, len(basis.totals) == 1, blind)

    def curves(self, every_score: bool = False) -> sweep.Curves:
        """ROC, precision-recall, gains, lift and profit as arrays. Every point is exact.

        Past 10,000 distinct scores only some thousands are kept, unless `every_score` is set.
        """
        basis = self.basis
        tally = basis.outline
        if every_score and tally.distinct.max() > 1:
            tally = basis.engine.whole_tally(self.name)
        return sweep.Curves.of(tally, self._options)

    @cached_property
    def auc(self) -> Estimate:
        """The chance that a random positive outscores a random negative; ties count half."""
        return self.basis.auc_estimate(self._options.confidence)

    @property
    def gini(self) -> Estimate:
        """2 × AUC − 1, also called Somers' D or the accuracy ratio."""
        auc = self.auc
        value, low, high = (x if x is None else 2 * x - 1 for x in (auc.value, auc.low, auc.high))
        return Estimate(value, low, high, auc.method, auc.se and 2 * auc.se)

    @property
    def average_precision(self) -> Estimate:
        """The sum over distinct scores of precision × the step in recall; from 0 to 1."""
        return self._curve_figures.average_precision

    @property
    def partial_auc(self) -> Estimate:
        """The area under the ROC curve within the fallout range; at most the range's width."""
        return self._curve_figures.partial_auc

    @property
    def ks(self) -> Estimate:
        """The largest gap between recall and fallout (Kolmogorov-Smirnov); from 0 to 1."""
        return self._curve_figures.ks

    @property
    def roc_band(self) -> dict[str, Any] | None:
        """The interval of the recall at each of some fallouts."""
        return self._curve_figures.roc_band

    @cached_property
    def calibration(self) -> Calibration | None:
        """None for scores that are not probabilities."""
        basis = self.basis
        if not basis.is_probability or np.isnan(basis.plan.scales).any():
            return None
        confidence = self._options.confidence
        return Calibrator(basis.summary, basis.plan, basis.cells, confidence).result()

    @property
    def brier(self) -> Estimate:
        """The mean squared difference between probability and outcome."""
        return self.calibration.brier if self.calibration else Estimate(None)

    @property
    def log_loss(self) -> Estimate:
        """The mean of −ln(the probability given to what happened)."""
        return self.calibration.log_loss if self.calibration else Estimate(None)

    @cached_property
    def dice(self) -> Dice:
        basis, confidence = self.basis, self._options.confidence
        table = sweep.dice_table(basis)
        if not basis.has_both_classes:
            return Dice("undefined", None, None, None, table)
        p_value, method = basis.dice_test()
        verdict = "undecided"
        if p_value < 1 - confidence - 1e-12:
            verdict = "better" if basis.auc > 0.5 else "worse"
        return Dice(verdict, p_value, method, dice.band(basis.cells.class_sizes, confidence), table)

    @property
    def thresholds(self) -> list[dict[str, Any]]:
        """Counts and rates at 0, 0.1, … 1, or at the deciles of other scores."""
        return sweep.threshold_table(self.basis)

    @property
    def net_benefit(self) -> dict[str, list[Any]] | None:
        """The decision curve; None for scores that are not probabilities."""
        return sweep.net_benefit_curve(self.basis)

    @property
    def confusion(self) -> dict[str, float]:
        return self._point.confusion

    @property
    def metrics(self) -> dict[str, Estimate]:
        return self._point.metrics

    @cached_property
    def cross_fitted(self) -> OperatingPoint | None:
        """What to expect on new rows, if a rule chose the threshold on these ones."""
        if self._rule is None:
            return None
        cells = cross_fit(self.basis.cells, self._rule, self._options.seed)
        return OperatingPoint(None, cells, self._options, False, not cells.mass.any(axis=0).all())

    @cached_property
    def money(self) -> Money | None:
        """None unless cell values were given."""
        if self._options.values is None:
            return None
        expected = None
        if self.cross_fitted is not None:
            expected = self.cross_fitted.gain
        elif self._whole is not None and self._whole.cross_fitted is not None:
            expected = shifted(self._point.gain, -self._optimism)
        return appraise(self.basis, self._point, expected)

    def to_dict(self) -> dict[str, Any]:
        basis, (start, end) = self.basis, self._options.fallout_range
        kept = basis.outline.cut(np.append(sweep.table_thresholds(basis), self.threshold))
        ends = as_ends(len(basis.outline), coarse_ends(basis.outline, JSON_CURVE_STEPS), kept)
        calibration = self.calibration and self.calibration.to_dict()
        return {
            "name": self.name,
            "auc": self.auc.to_dict() | {"se": self.auc.se},
            "gini": self.gini.to_dict(),
            "average_precision": self.average_precision.to_dict(),
            "partial_auc": self.partial_auc.to_dict() | {"fallout_range": [start, end]},
            "ks": self.ks.to_dict(),
            "brier": self.brier.to_dict(),
            "log_loss": self.log_loss.to_dict(),
            "threshold": defined(self.threshold),
            "choice": self.choice and self.choice.to_dict(),
            **self._point.to_dict(),
            "cross_fitted": self.cross_fitted and self.cross_fitted.to_dict(),
            "thresholds": self.thresholds,
            "dice": vars(self.dice) | {"thresholds": sweep.dice_table(basis)},
            "money": self.money and self.money.to_dict(),
            "calibration": calibration,
            "calibration_left_out": None if calibration else self._why_no_calibration,
            "curves": sweep.Curves.of(basis.outline.merge(ends), self._options).to_dict(),
            "roc_band": deepcopy(self.roc_band),
            "net_benefit": self.net_benefit,
        }

    def __repr__(self) -> str:
        return f"<ModelResult {self.name!r}: AUC {self.auc}, threshold {self.threshold}>"

    @cached_property
    def _point(self) -> OperatingPoint:
        return self.at(self.threshold)

    @property
    def _optimism(self) -> float:
        """How much gain is owed to choosing the threshold here; a group bears its share."""
        if self._whole is not None:
            return self._whole._optimism * self.basis.masses.sum() / self._whole.basis.masses.sum()
        return float(self._point.gain) - float(self.cross_fitted.gain) if self.cross_fitted else 0.0

    @property
    def _why_no_calibration(self) -> str:
        if self.basis.is_probability:
            return "One class alone cannot be restated for another prevalence."
        low, high = (self._whole or self).basis.engine.census.ranges[self.name]
        return f"The scores run from {low:g} to {high:g}, so they are not probabilities."

    @cached_property
    def _curve_figures(self) -> _CurveFigures:
        basis, summary = self.basis, self.basis.summary
        if not basis.has_both_classes:
            return _CurveFigures(Estimate(None), Estimate(None), Estimate(None), None)
        bootstrap, (start, end) = basis.curve_bootstrap(), self._options.fallout_range
        precision = min(float(ratio(summary.precisions, basis.masses[0])), 1.0)
        partial = min(basis.share_of_pairs(summary.partial_wins), end - start)

        band = None
        if self.auc.low is not None:
            curve = height(fallout(basis.matrices), recall(basis.matrices), BAND_FALLOUTS)
            low, high = bootstrap.recall_band(BAND_FALLOUTS)
            band = {
                "fallout": BAND_FALLOUTS.tolist(),
                "low": sweep.listed(np.minimum(low, curve)),
                "high": sweep.listed(np.maximum(high, curve)),
                "method": f"{basis.cells.resampling}, pointwise",
            }
        return _CurveFigures(
            bootstrap.around(precision, bootstrap.average_precisions(self._options.prevalence)),
            bootstrap.around(partial, bootstrap.partial_areas(start, end), end - start),
            bootstrap.largest_gap(min(summary.largest_gap, 1.0)),
            band,
        )
