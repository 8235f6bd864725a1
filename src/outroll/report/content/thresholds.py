"""Thresholds with the fewest digits that flag the same rows."""

import math

from outroll.evaluation.figures.choice import ChosenOn
from outroll.evaluation.figures.digits import fewest_digits
from outroll.evaluation.model_result import ModelResult
from outroll.messages.numbers import short_threshold, threshold_text


def plain_threshold(model: ModelResult, threshold: float | None = None) -> float:
    """A number that flags just the judged rows that `threshold` does, by default the model's own.

    One that the user gave stays as it is. So does a trained one, which is for other rows too, and
    one whose neighbouring scores are unknown.
    """
    if threshold is None:
        threshold = model.threshold
        if model.choice is None or _is_trained(model):
            return threshold
    cutoff = model._basis.as_given(threshold)
    between = _neighbours(model, cutoff)
    if between is None:
        return threshold
    return model._basis.as_given(fewest_digits(cutoff, *between))


def threshold_label(model: ModelResult, threshold: float | None = None) -> str:
    """`plain_threshold` as text. Where that would be long for want of neighbours, a rounded one."""
    if _is_trained(model) and threshold in (None, model.threshold):
        return short_threshold(model.threshold)
    plain = plain_threshold(model, threshold)
    is_given = threshold is None and model.choice is None
    if is_given or _is_isolated(model, model._basis.as_given(plain)):
        return threshold_text(plain)
    return short_threshold(plain)


def with_direction(model: ModelResult, label: str) -> str:
    """A threshold's label, saying which side is flagged if that is not the usual one."""
    return f"{label} or lower" if model.lower else label


def _is_trained(model: ModelResult) -> bool:
    if model.choice is not None:
        return model.choice.chosen_on is ChosenOn.TRAINING_ROWS
    return model._basis.options.own_thresholds.get(model.name) == model.threshold


def _neighbours(model: ModelResult, threshold: float) -> tuple[float, float] | None:
    """No score lies between these two. The outline may have merged the scores just below."""
    outline = model._basis.outline
    if not model._basis.is_exact(threshold):
        return None
    cut = int(outline.cut(threshold))
    lowest_flagged = float(outline.scores[cut - 1]) if cut else math.inf
    if cut == len(outline):
        return -math.inf, lowest_flagged
    if outline.distinct[cut] == 1:
        return float(outline.scores[cut]), lowest_flagged
    return math.nextafter(threshold, -math.inf), lowest_flagged


def _is_isolated(model: ModelResult, threshold: float) -> bool:
    """Whether the highest score below the threshold is known."""
    outline = model._basis.outline
    cut = int(outline.cut(threshold))
    return cut == len(outline) or bool(outline.distinct[cut] == 1)
