"""What a reader should know about a threshold."""

from collections.abc import Iterator

import numpy as np

from outroll.evaluation.model_result import ModelResult
from outroll.messages.errors import Finding
from outroll.messages.text import quoted
from outroll.stats.tally.metrics import fallout, recall

# How far a class's flagged share moves, on average, when a fold is left out.
NOTABLE_SWAY = 0.1


def threshold_beside_scores(model: ModelResult, is_best: bool, among: bool) -> Iterator[Finding]:
    """A default threshold is remarked on only for the best model, and if it flags nobody."""
    basis, options = model.basis, model.basis.options
    is_given = options.threshold is not None or model.name in options.cutoffs
    if model.choice is not None or not (is_given or is_best):
        return
    whose, at = f" of {quoted(model.name)}" * among, f"the threshold {model.threshold:g}"
    remedy = "or a rule such as --threshold f1."
    if among and options.threshold is not None:
        remedy += ' Each score can have its own, as in --threshold "a=0.22,b=4".'
    last, first = map(basis.as_given, basis.span)
    reaches, end, other_end = ("reaches", "highest", "lowest")
    looser, stricter = "lower", "higher"
    if model.lower:
        reaches, end, other_end, looser, stricter = "is as low as", other_end, end, stricter, looser
    if model.cutoff > basis.span[1]:
        yield Finding(
            "nothing-flagged",
            f"No score{whose} {reaches} {at}; the {end} is {first:g}. "
            f"Choose a {looser} one, {remedy}",
        )
    elif is_given and model.cutoff <= basis.span[0]:
        yield Finding(
            "everything-flagged",
            f"Every score{whose} {reaches} {at}; the {other_end} is {last:g}. "
            f"Choose a {stricter} one, {remedy}",
        )


def rule_not_met(model: ModelResult) -> Iterator[Finding]:
    if model.choice and model.choice.shortfall:
        yield Finding(
            "rule-not-met",
            f"{quoted(model.name)} cannot meet {model.choice.rule}: {model.choice.shortfall}. "
            "Its figures are for the threshold that comes closest.",
        )


def unstable_threshold(model: ModelResult) -> Iterator[Finding]:
    cuts, basis = model.fold_cuts, model.basis
    if not cuts or model.choice is None:
        return
    rates = np.array([recall(basis.matrices), fallout(basis.matrices)])
    chosen = basis.outline.cut(model.cutoff)
    if np.abs(rates[:, cuts] - rates[:, [chosen]]).mean(axis=1).max() > NOTABLE_SWAY:
        thresholds = basis.as_given(basis.outline.thresholds[cuts])
        yield Finding(
            "unstable-threshold",
            f"The rule {model.choice.rule} chose {model.threshold:.4g} for {quoted(model.name)}, "
            f"but with a tenth of the rows left out it chose anything from {thresholds.min():.4g} "
            f"to {thresholds.max():.4g}. The figures for new rows mix those choices. To judge one "
            "threshold, give it as a number, on rows that did not suggest it.",
        )


def no_better_threshold(model: ModelResult) -> Iterator[Finding]:
    money = model.money
    if money is not None and money.gain.low is None and model.basis.cells.can_be_resampled:
        yield Finding(
            "no-better-threshold",
            f"On these rows no threshold of {quoted(model.name)} earns more than flagging "
            f"{money.baseline}, so there is no gain to put an interval on. More rows may still "
            "show one that pays.",
        )
