"""What a reader should know about a threshold."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from outroll.evaluation.model_result import ModelResult
from outroll.messages.errors import Finding
from outroll.messages.message import Message
from outroll.stats.tally.metrics import fallout, recall

# How far a class's flagged share moves, on average, when a fold is left out.
NOTABLE_SWAY = 0.1


def threshold_beside_scores(model: ModelResult, is_best: bool, among: bool) -> Iterator[Finding]:
    """A default threshold is remarked on only for the best model, and if it flags nobody."""
    basis, options = model._basis, model._basis.options
    is_given = options.threshold is not None or model.name in options.cutoffs
    if model.choice is not None or not (is_given or is_best):
        return
    fields: dict[str, Any] = {
        "score": Message(
            "nothing-flagged.score-of" if among else "nothing-flagged.score", name=model.name
        ),
        "each": Message("nothing-flagged.each")
        if among and options.threshold is not None
        else None,
        "is_lower": model.lower,
        "threshold": model.threshold,
    }
    last, first = map(basis.as_given, basis.span)
    if model._cutoff > basis.span[1]:
        yield Finding("nothing-flagged", first=first, **fields)
    elif is_given and model._cutoff <= basis.span[0]:
        yield Finding("everything-flagged", last=last, **fields)


def rule_not_met(model: ModelResult) -> Iterator[Finding]:
    if model.choice and model.choice.shortfall:
        rule, shortfall = model.choice.rule, model.choice.shortfall
        yield Finding("rule-not-met", name=model.name, rule_word=rule, shortfall_word=shortfall)


def unstable_threshold(model: ModelResult) -> Iterator[Finding]:
    cuts, basis = model._fold_cuts, model._basis
    if not cuts or model.choice is None:
        return
    rates = np.array([recall(basis.matrices), fallout(basis.matrices)])
    chosen = basis.outline.cut(model._cutoff)
    if np.abs(rates[:, cuts] - rates[:, [chosen]]).mean(axis=1).max() > NOTABLE_SWAY:
        thresholds = basis.as_given(basis.outline.thresholds[cuts])
        yield Finding(
            "unstable-threshold",
            name=model.name,
            rule_word=model.choice.rule,
            threshold=model.threshold,
            low=thresholds.min(),
            high=thresholds.max(),
        )


def no_better_threshold(model: ModelResult) -> Iterator[Finding]:
    money = model.money
    if money is not None and money.gain.low is None and model._basis.cells.can_be_resampled:
        yield Finding("no-better-threshold", name=model.name, baseline_word=money.baseline)
