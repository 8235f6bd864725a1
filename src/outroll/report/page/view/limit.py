"""How far down a `top` rule lets the threshold go."""

from dataclasses import replace

from outroll.evaluation.figures.point import OperatingPoint
from outroll.evaluation.model_result import ModelResult
from outroll.stats.thresholds.rules import Rule


def lowest_allowed(model: ModelResult) -> float | None:
    """None without such a rule. The model's own threshold is allowed, wherever it was chosen."""
    basis, rule = model._basis, model._basis.options.threshold
    if not (basis.options.limited and isinstance(rule, Rule)):
        return None
    cut = rule.among(float(basis.masses.sum())).best_cut(basis.matrices)
    return min(float(basis.outline.thresholds[cut]), model._cutoff)


def point_past_limit(model: ModelResult, threshold: float) -> OperatingPoint:
    """Who can flag more than the rule allows could also flag everybody, so dice are no baseline."""
    return replace(model, _basis=model._basis.varied(threshold=threshold)).at(threshold)
