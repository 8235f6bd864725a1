"""A rule of thumb as one more score, beside the model on the same rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from outroll.engines.memory import MemoryEngine
from outroll.engines.passes.rows import Rows
from outroll.evaluation.basis import Basis
from outroll.evaluation.comparisons.comparisons import compare
from outroll.evaluation.comparisons.pairs import paired
from outroll.evaluation.effects.contact import Contact
from outroll.evaluation.effects.effect import arm_cells
from outroll.evaluation.model_result import ModelResult
from outroll.evaluation.trained.summary import RuleCurve, RuleOfThumb, RuleVerdict
from outroll.evaluation.uplift.result import UpliftResult
from outroll.stats.intervals.bootstrap import Bootstrap
from outroll.stats.intervals.estimate import Estimate, Side, side_of_zero
from outroll.stats.tally.arms import Arms
from outroll.stats.tally.metrics import Matrix
from outroll.stats.tally.outline import as_ends, coarse_ends
from outroll.stats.tally.tally import Array

_NAME, _CUTOFF = "the rule of thumb", 3.0
_CURVE_STEPS = 64


class Applied(NamedTuple):
    """A rule on the judged rows: their ranks by its column, from 0 to 1, and which it flags."""

    column: str
    words: str
    ranks: Array
    flags: Array


def against_rule(model: ModelResult, rows: Rows, applied: Applied) -> RuleOfThumb:
    """`rows` have the model's scores."""
    options = replace(model._basis.options, drift=None)
    # Beyond 1, so that they are not taken for probabilities.
    scores = {model.name: rows.scores[model.name], _NAME: 2 + applied.ranks + applied.flags}
    rows = replace(rows, scores=scores, groups=None)
    engine = MemoryEngine(rows)
    basis = Basis(engine, _NAME, options, _CUTOFF)
    flagged = float(np.average(applied.flags, weights=rows.weights))
    undefined = Estimate(None)
    found = RuleOfThumb(
        applied.column,
        applied.words,
        flagged,
        undefined,
        None,
        RuleVerdict.UNDECIDED,
        undefined,
        None,
    )
    if basis.has_arms:
        found = _in_a_trial(found, model, UpliftResult(basis, _CUTOFF), rows)
    else:
        found = _by_outcomes(found, model, ModelResult(basis, _CUTOFF), engine)
    side = side_of_zero(found.profit_difference or found.effect_difference or found.auc_difference)
    verdicts = {Side.B: RuleVerdict.RULE} | (
        {} if model.undermined_by else {Side.A: RuleVerdict.MODEL}
    )
    if basis.has_arms and model.undermined_by:
        verdicts = {}
    return replace(found, verdict=verdicts.get(side, RuleVerdict.UNDECIDED))


def _by_outcomes(
    found: RuleOfThumb, model: ModelResult, rule: ModelResult, engine: MemoryEngine
) -> RuleOfThumb:
    [pair] = compare(paired(engine, [model, rule]))
    lead, richer = pair.auc_difference, pair.profit.difference if pair.profit else None
    options = model._basis.options
    if (drift := options.drift) is not None:
        lead = drift.over_rule.widened(lead, options.level)
        if richer and options.values:
            mass = options.values.scale * float(model._basis.masses.sum())
            moving = replace(drift.over_rule, error=mass * drift.profit_over_rule)
            richer = moving.widened(richer, options.level)
    profit = rule.money.profit if rule.money else None
    found = replace(found, auc=rule.auc, profit=profit, curve=_curve(rule._basis))
    return replace(found, auc_difference=lead, profit_difference=richer)


def _curve(basis: Basis) -> RuleCurve:
    outline, options = basis.outline, basis.options
    own = outline.cut(np.array([_CUTOFF]))
    cuts = np.append(0, as_ends(len(outline), coarse_ends(outline, _CURVE_STEPS), own))
    along = basis.matrices.restated(options.prevalence).at(cuts)
    return RuleCurve(
        {cell: getattr(along, cell).tolist() for cell in Matrix._fields},
        options.values.profit(along).tolist() if options.values else None,
        int(np.searchsorted(cuts, own[0])),
    )


def _in_a_trial(
    found: RuleOfThumb, model: ModelResult, rule: UpliftResult, rows: Rows
) -> RuleOfThumb:
    """The rows fall into four sets, by which of the two flags them."""
    options = rule._basis.options
    code = 2.0 * (rows.scores[model.name] >= model._cutoff) + (rows.scores[_NAME] >= _CUTOFF)
    basis = Basis(MemoryEngine(replace(rows, scores={_NAME: code})), _NAME, options, 0.0)
    contact, bootstrap = Contact(options), Bootstrap(arm_cells(basis), options.seed, options.level)
    codes = basis.outline.scores
    members = np.array([codes >= 2, codes % 2, codes >= 0], float).T

    def lead(sets: Arms) -> Array:
        merits = contact.merits(Arms(*(own @ members for own in vars(sets).values())))
        return merits[..., 0] - merits[..., 1]

    seen, drawn = contact.seen(bootstrap.cells), contact.drawn(bootstrap)
    difference = bootstrap.percentile(lead(seen), lead(drawn))
    found = replace(found, qini=rule.effect.qini)
    if options.values is None:
        return replace(found, effect_difference=difference)
    return replace(found, profit=rule.effect.over_nobody, profit_difference=difference)
