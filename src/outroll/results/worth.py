"""Is a model worth its cost?"""

import math
from dataclasses import dataclass
from typing import Any

from outroll.decisions.money import Values
from outroll.inference.estimate import Estimate, defined, side_of_zero
from outroll.results.basis import Basis
from outroll.results.point import OperatingPoint


@dataclass(frozen=True)
class Money:
    """Sums for as many cases as were judged.

    `cross_fitted_gain` is there when the threshold was chosen on these rows. The verdict and
    `break_even`, the number of cases at which the fixed cost is earned back, then rest on it.
    """

    profit: Estimate
    gain: Estimate
    cross_fitted_gain: Estimate | None
    verdict: str
    break_even: int | None
    # The policy that the gain is measured against: "everybody", "nobody" or "dice".
    baseline: str
    baseline_profit: float
    everybody: float
    nobody: float
    values: Values
    fixed_cost: float
    # The most profitable threshold on these very rows, so seen with hindsight.
    best_threshold: float
    best_profit: float

    @property
    def _loses_to_nobody(self) -> bool:
        """Under a `top` rule a model can beat the dice and still be a loss."""
        return self.verdict == "worth it" and float(self.profit) - self.fixed_cost < self.nobody

    def to_dict(self) -> dict[str, Any]:
        parts = {k: v.to_dict() if hasattr(v, "to_dict") else v for k, v in vars(self).items()}
        return parts | {"best_threshold": defined(self.best_threshold)}


def appraise(basis: Basis, point: OperatingPoint, cross_fitted: Estimate | None) -> Money | None:
    options, values = basis.options, basis.options.values
    if values is None or point.profit.value is None:
        return None
    matrix = point._matrix.restated(options.prevalence)
    everybody, nobody = float(values.everybody(matrix)), float(values.nobody(matrix))
    expected = cross_fitted or point.gain
    lead = (float(expected) + options.fixed_cost) / matrix.total
    is_nil = expected.low == expected.high == 0
    best = basis.profit_rule.best_cut(basis.matrices)
    return Money(
        profit=point.profit,
        gain=point.gain,
        cross_fitted_gain=cross_fitted,
        verdict="not worth it" if is_nil else side_of_zero(expected, "worth it", "not worth it"),
        break_even=math.ceil(options.fixed_cost / lead - 1e-9) if lead > 0 else None,
        baseline="dice" if options.limited else "everybody" if everybody > nobody else "nobody",
        baseline_profit=float(values.baseline(matrix, options.limited)),
        everybody=everybody,
        nobody=nobody,
        values=values,
        fixed_cost=options.fixed_cost,
        best_threshold=float(basis.outline.thresholds[best]),
        best_profit=float(basis.profit_rule.measure(basis.matrices.at(best))),
    )
