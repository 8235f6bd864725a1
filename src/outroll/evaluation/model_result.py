"""Everything about one model. A figure is worked out when it is first asked for."""

import math
import numbers
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from outroll.engines.passes.grade_sums import GradeSums
from outroll.evaluation.basis import Basis
from outroll.evaluation.causes import undermines
from outroll.evaluation.effects.effect import Effect
from outroll.evaluation.figures import benefit, sweep
from outroll.evaluation.figures.at_bound import AtBound, at_bound
from outroll.evaluation.figures.choice import Choice
from outroll.evaluation.figures.deciles import Decile, deciles_of
from outroll.evaluation.figures.grades import Grade, grades_of
from outroll.evaluation.figures.point import OperatingPoint, operating_point
from outroll.evaluation.figures.policy import Policy
from outroll.evaluation.figures.worth import Money, appraise, doubted
from outroll.frozen import Frozen, Word, to_json
from outroll.messages.errors import InputError
from outroll.messages.terms import Terms
from outroll.stats.calibration.calibration import Calibration, Calibrator
from outroll.stats.distributions import widened_p
from outroll.stats.intervals.estimate import Estimate, Side, reaching_over, shifted, side_of_zero
from outroll.stats.intervals.sample_size import rows_needed
from outroll.stats.tally.curves import height
from outroll.stats.tally.metrics import fallout, ratio, recall
from outroll.stats.tally.outline import as_ends, coarse_ends
from outroll.stats.thresholds.cross_fitting import CrossFit, cross_fit
from outroll.stats.thresholds.rules import Rule

# Closer together where the curve is steep.
BAND_FALLOUTS = np.concatenate([np.arange(10) / 500, np.arange(2, 101) / 100])
JSON_CURVE_STEPS = 32
_ALSO_IN_JSON = (
    *(
        "ks",
        "brier",
        "log_loss",
        "threshold",
        "choice",
        "at_bound",
        "confusion",
        "metrics",
        "cross_fitted",
    ),
    *("thresholds", "dice", "money", "calibration", "calibration_left_out", "undermined_by"),
)


class DiceVerdict(Word):
    BETTER = "better"
    WORSE = "worse"
    UNDECIDED = "undecided"
    UNDEFINED = "undefined"  # for a group with one class


@dataclass(frozen=True)
class Dice(Frozen):
    """The test against dice, and what they get at each threshold.

    A dice-rolled ROC curve keeps recall within `band` of fallout as often as the confidence says.
    An undecided verdict would be settled by `rows_needed`, if the AUC is as estimated.
    """

    verdict: DiceVerdict
    p_value: float | None
    method: str | None
    band: float | None
    thresholds: list[dict[str, Any]]
    rows_needed: int | None = None


@dataclass(frozen=True)
class _CurveFigures:
    average_precision: Estimate
    partial_auc: Estimate
    ks: Estimate
    roc_band: dict[str, Any] | None


@dataclass(frozen=True, eq=False, repr=False)
class ModelResult(Frozen):
    """One model's results. `confusion`, `metrics` and `money` are those at `threshold`."""

    _basis: Basis
    # The threshold as the basis has its scores.
    _cutoff: float
    choice: Choice | None = None
    # The rule if it was settled on these rows, and the whole if they are one group.
    _rule: Rule | None = None
    _whole: "ModelResult | None" = None
    _policy: Policy = field(default_factory=Policy)
    _grade_sums: GradeSums | None = None
    # The code of the finding for which no verdict is in its favour.
    undermined_by: str | None = None

    @property
    def name(self) -> str:
        return self._basis.name

    @property
    def threshold(self) -> float:
        return self._basis.as_given(self._cutoff)

    @property
    def lower(self) -> bool:
        """Whether a lower score means positive, so that those up to the threshold are flagged."""
        return self._basis.is_lower

    @property
    def _terms(self) -> Terms:
        """The words in which to speak of it."""
        return self._basis.options.terms

    @property
    def effect(self) -> Effect | None:
        """What a contact changes. None without a control group."""
        return None

    def at(self, threshold: float) -> OperatingPoint:
        """The confusion matrix and metrics when scores from `threshold` on are flagged."""
        if not isinstance(threshold, numbers.Real) or math.isnan(threshold):
            raise InputError("threshold-no-number", name=str(threshold))
        basis, threshold = self._basis, float(threshold)
        cells = basis.cells_at(basis.as_given(threshold))
        blind = basis.is_probability and not 0 < threshold <= 1
        if self.choice and self.choice.rule == "profit" and threshold == self.threshold:
            blind = blind or not cells.mass[:, 0].any()
        return operating_point(threshold, cells, basis.options, not basis.totals.is_weighted, blind)

    def curves(self, every_score: bool = False) -> sweep.Curves:
        """ROC, precision-recall, gains, lift and profit as arrays. Every point is exact.

        Past 10,000 distinct scores only some thousands are kept, unless `every_score` is set.
        """
        tally = self._basis.outline
        if every_score and tally.distinct.max() > 1:
            tally = self._basis.archive.whole_tally()
        return sweep.Curves.of(tally, self._basis)

    @property
    def auc(self) -> Estimate:
        """The chance that a random positive outscores a random negative; ties count half."""
        return self._auc

    @cached_property
    def _auc(self) -> Estimate:
        """Of predicted classes it is the balanced accuracy, and still tests them against dice."""
        return self._basis.auc_estimate()

    @property
    def gini(self) -> Estimate:
        """2 × AUC − 1, also called Somers' D or the accuracy ratio."""
        return _gini(self._auc)

    @property
    def _rank(self) -> float:
        """The best of several has the highest."""
        return self._basis.auc

    @property
    def _is_hard(self) -> bool:
        return self._basis.is_hard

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
    def at_bound(self) -> AtBound | None:
        """Under a rule with a bound, the other rate at exactly that bound."""
        return at_bound(self._basis)

    @cached_property
    def calibration(self) -> Calibration | None:
        """None for scores that are not probabilities."""
        basis = self._basis
        if not basis.is_probability:
            return None
        return Calibrator(
            basis.summary, basis.plan, basis.cells, basis.options.level, basis.options.seed
        ).result()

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
        basis, confidence = self._basis, self._basis.options.confidence
        table = sweep.dice_table(basis)
        if not basis.has_both_classes:
            return Dice(DiceVerdict.UNDEFINED, None, None, None, table)
        (p_value, method), lead = basis.dice_test(), _gini(self._auc)
        p_value, side = widened_p(p_value, basis.options.inflation), side_of_zero(lead)
        verdict = DiceVerdict.UNDECIDED
        if p_value < 1 - confidence - 1e-12 and side is not Side.UNDECIDED:
            verdict = DiceVerdict.BETTER if side is Side.A else DiceVerdict.WORSE
        needed = None
        drift = basis.options.drift  # More rows do not make periods more alike.
        if undermines(self.undermined_by, "dice") and verdict is not DiceVerdict.WORSE:
            verdict = DiceVerdict.UNDECIDED
        elif verdict is DiceVerdict.UNDECIDED and not (drift and drift.auc.error):
            needed = rows_needed(lead, basis.cases, confidence)
        return Dice(verdict, p_value, method, basis.dice_band, table, needed)

    @property
    def thresholds(self) -> list[dict[str, Any]]:
        """Counts and rates at 0, 0.1, … 1, or at the deciles of other scores."""
        return sweep.threshold_table(self._basis)

    @cached_property
    def deciles(self) -> tuple[Decile, ...]:
        """The cases in tenths, the likeliest first; fewer where scores are tied."""
        return deciles_of(self._basis)

    @cached_property
    def grades(self) -> tuple[Grade, ...] | None:
        """None unless grades were given."""
        return None if self._grade_sums is None else grades_of(self._basis, self._grade_sums)

    @property
    def net_benefit(self) -> dict[str, list[Any]] | None:
        """The decision curve; None for scores that are not probabilities."""
        return benefit.net_benefit_curve(self._basis)

    @property
    def net_benefit_band(self) -> dict[str, Any] | None:
        """The model's net benefit at each threshold, with its interval."""
        return self._benefit_bands.net_benefit

    @property
    def interventions_avoided(self) -> dict[str, Any] | None:
        """Likewise, the needless treatments that it spares for each case, against treating all."""
        return self._benefit_bands.interventions_avoided

    @cached_property
    def _benefit_bands(self) -> benefit.Bands:
        return benefit.bands_of(self._basis)

    @property
    def confusion(self) -> dict[str, float]:
        return self._point.confusion

    @property
    def metrics(self) -> dict[str, Estimate]:
        return self._point.metrics

    @cached_property
    def cross_fitted(self) -> OperatingPoint | None:
        """What the rule yields on rows that had no say in it, if it was settled on these."""
        if self._cross_fit is None:
            return None
        cells = self._cross_fit.cells
        blind = not cells.mass.any(axis=0).all()
        is_all_or_none = blind and not self._basis.cells_at(self._cutoff).mass.any(axis=0).all()
        flattered = None if is_all_or_none else self._point
        return operating_point(None, cells, self._basis.options, False, blind, flattered)

    @cached_property
    def _cross_fit(self) -> CrossFit | None:
        basis = self._basis
        return cross_fit(basis.cells, self._rule, basis.options.seed) if self._rule else None

    @property
    def _fold_cuts(self) -> list[int]:
        """Where the rule cut the outline with each fold left out."""
        return self._cross_fit.cuts if self._cross_fit else []

    @cached_property
    def money(self) -> Money | None:
        """None unless cell values were given."""
        if self._basis.options.values is None:
            return None
        expected = None
        if self.cross_fitted is not None:
            expected = self.cross_fitted.gain
        elif self._whole is not None and self._whole.cross_fitted is not None:
            expected = reaching_over(shifted(self._point.gain, -self._optimism), self._point.gain)
        is_tuned = self.choice is not None and self.choice.rule == "profit"
        money = appraise(self._basis, self._point, expected, is_tuned, self._policy, self._optimism)
        return doubted(money) if money and undermines(self.undermined_by, "money") else money

    def to_dict(self) -> dict[str, Any]:
        basis = self._basis
        kept = basis.outline.cut(np.append(sweep.table_thresholds(basis), self._cutoff))
        ends = as_ends(len(basis.outline), coarse_ends(basis.outline, JSON_CURVE_STEPS), kept)
        document = {
            "name": self.name,
            "lower": self.lower,
            "auc": self.auc.to_dict() | {"se": self.auc.se},
            "gini": self.gini,
            "average_precision": self.average_precision,
            "partial_auc": self.partial_auc.to_dict()
            | {"fallout_range": basis.options.fallout_range},
            **{key: getattr(self, key) for key in _ALSO_IN_JSON},
            "curves": sweep.Curves.of(basis.outline.merge(ends), basis),
            "roc_band": self.roc_band,
            "net_benefit": self.net_benefit,
            "net_benefit_band": self.net_benefit_band,
            "interventions_avoided": self.interventions_avoided,
            "deciles": self.deciles,
            "grades": self.grades,
        }
        return to_json(document)

    def __repr__(self) -> str:
        return f"<ModelResult {self.name!r}: AUC {self.auc}, threshold {self.threshold}>"

    @cached_property
    def _point(self) -> OperatingPoint:
        return self.at(self.threshold)

    @property
    def _optimism(self) -> float:
        """How much gain is owed to choosing the threshold here; a group bears its share."""
        masses, values = self._basis.restated_masses, self._basis.options.values
        if self._whole is not None:
            return self._whole._optimism * masses.sum() / self._whole._basis.masses.sum()
        if values is None or self.cross_fitted is None:
            return 0.0
        owed = float(self._point.gain) - float(self.cross_fitted.gain)
        cases = self._basis.matrices.at(0).restated(self._basis.options.prevalence)
        return float(values.without_rounding(owed, cases))

    @property
    def calibration_left_out(self) -> str | None:
        """Why there is no `calibration`."""
        if self.calibration is not None:
            return None
        if self._basis.is_lower:
            return "A lower score means positive, so the scores are not its probabilities."
        if self._basis.is_marker:
            return "The scores were given as a marker, so they are not probabilities."
        low, high = self._basis.span
        return f"The scores run from {low:g} to {high:g}, so they are not probabilities."

    @cached_property
    def _curve_figures(self) -> _CurveFigures:
        basis, summary = self._basis, self._basis.summary
        if not basis.has_both_classes:
            return _CurveFigures(Estimate(None), Estimate(None), Estimate(None), None)
        bootstrap, (start, end) = basis.curve_bootstrap(), self._basis.options.fallout_range
        precision = min(float(ratio(summary.precisions, basis.masses[0])), 1.0)
        partial = min(basis.share_of_pairs(summary.partial_wins), end - start)

        band = None
        if self.auc.low is not None:
            curve = height(fallout(basis.matrices), recall(basis.matrices), BAND_FALLOUTS)
            low, high = bootstrap.recall_band(BAND_FALLOUTS)
            band = {
                "fallout": BAND_FALLOUTS.tolist(),
                "low": to_json(np.minimum(low, curve)),
                "high": to_json(np.maximum(high, curve)),
                "method": f"{basis.cells.resampling}, pointwise",
            }
        return _CurveFigures(
            bootstrap.around(precision, bootstrap.average_precisions(basis.options.prevalence)),
            bootstrap.around(partial, bootstrap.partial_areas(start, end), end - start),
            bootstrap.largest_gap(min(summary.largest_gap, 1.0), basis.dice_band),
            band,
        )


def _gini(auc: Estimate) -> Estimate:
    value, low, high = (x if x is None else 2 * x - 1 for x in (auc.value, auc.low, auc.high))
    return Estimate(value, low, high, auc.method, auc.se and 2 * auc.se)
