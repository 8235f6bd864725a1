"""Whether the label is a model's own prediction: the score, cut at a threshold."""

from collections.abc import Sequence

from outroll.evaluation.findings.findings import FEW_CASES
from outroll.evaluation.model_result import ModelResult
from outroll.messages.errors import Finding

# Rounding may put a few rows of both classes right on the threshold, but not many.
_LEAST_AUC = 0.99
# A share of the scores' span, and a number of cases of each class.
_CLOSE, _MANY = 0.1, 10


def predicted_label(models: Sequence[ModelResult], earlier: Sequence[Finding]) -> list[Finding]:
    """`earlier`, and what the scores show. It may hold as much from the label's name.

    A model can be perfect, and a true outcome oddly named. So it takes two signs to undermine.
    """
    others = [finding for finding in earlier if finding.code != "predicted-label"]
    for model in models:
        if (cut := _cut(model)) is not None:
            is_sure = len(others) < len(earlier) or _is_crowded(model, cut)
            found = Finding(
                "predicted-label.cut",
                flatters=[one.name for one in models if is_sure],
                name=model.name,
                threshold=model._basis.as_given(cut),
            )
            return [*others, found]
    return list(earlier)


def _is_crowded(model: ModelResult, cut: float) -> bool:
    """Whether many cases lie close to a usual threshold, where a real outcome would surprise."""
    outline, (low, high) = model._basis.outline, model._basis.span
    is_close = abs(outline.scores - cut) <= _CLOSE * (high - low)
    return cut in _usual_cuts(model) and outline.amounts.cases[:, is_close].sum(1).min() >= _MANY


def _usual_cuts(model: ModelResult) -> list[float]:
    return [0.5] * model._basis.is_probability + [model._cutoff] * (model.choice is None)


def _cut(model: ModelResult) -> float | None:
    basis = model._basis
    if basis.auc < _LEAST_AUC:
        return None
    # The outline keeps the exact score of each class's first and last case.
    positives, negatives = basis.outline.amounts.cases
    lowest_positive = float(basis.outline.scores[positives > 0][-1])
    highest_negative = float(basis.outline.scores[negatives > 0][0])
    for cut in _usual_cuts(model):
        if highest_negative <= cut <= lowest_positive:
            return cut
    # A few cases often fall apart at some threshold by luck.
    is_large = basis.totals.cases.min() >= FEW_CASES
    return lowest_positive if is_large and highest_negative < lowest_positive else None
