"""From an engine's rows of a trial to each model's result."""

from collections.abc import Iterator, Sequence

import numpy as np

from outroll.engines.base import Engine
from outroll.evaluation.basis import Basis
from outroll.evaluation.effects.contact import Contact
from outroll.evaluation.effects.effect import Ranking
from outroll.evaluation.figures.choice import Choice, ChosenOn, choose
from outroll.evaluation.model_result import ModelResult
from outroll.evaluation.settings.options import Options
from outroll.evaluation.uplift.result import UpliftResult
from outroll.messages.errors import Finding, InputError
from outroll.stats.tally.arms import by_arm
from outroll.stats.thresholds.rules import Rule

# A fair trial is taken for an unfair one so rarely, by each of the signs that are looked for.
UNFAIR_BY_CHANCE = 0.003


def check_arms(engine: Engine, column: str) -> None:
    treated, control = (arm.cases.sum() for arm in by_arm(engine.census.totals))
    if not (treated and control):
        raise InputError("no-arms.one", column=column, is_treated=bool(treated))


def uplift_result(
    engine: Engine, name: str, options: Options, wanted: float | Rule
) -> UpliftResult:
    basis = Basis(engine, name, options, wanted)
    if not isinstance(wanted, Rule):
        return UpliftResult(basis, wanted)
    if wanted.kind == "top":  # It goes by the scores alone, and so flatters nothing.
        choice = choose(basis, wanted, ChosenOn.THESE_ROWS)
        return UpliftResult(basis, basis.as_given(choice.threshold), choice)
    ranking, contact = Ranking(basis), Contact(options)
    cut, merits = contact.best_cut(ranking.cells), contact.merits(ranking.seen)
    # Within one standard error of the best.
    error = np.nan_to_num(contact.merits(ranking.drawn)[:, cut].std())
    alike = basis.as_given(
        ranking.cutoffs[np.append(np.flatnonzero(merits >= merits[cut] - error), cut)]
    )
    cutoff, ends = float(ranking.cutoffs[cut]), (float(alike.min()), float(alike.max()))
    rule = "profit" if options.values else "qini"
    choice = Choice(rule, ChosenOn.THESE_ROWS, basis.as_given(cutoff), *ends, None, ends)
    return UpliftResult(basis, cutoff, choice, _is_tuned=True)


def unfair_scores(models: Sequence[ModelResult], column: str) -> Iterator[Finding]:
    """In a fair trial, nothing that was known before says who was contacted."""
    for model in models:
        if Ranking(model._basis).imbalance() < UNFAIR_BY_CHANCE / len(models):
            names = [one.name for one in models]
            yield Finding("unfair-trial.scores", column=column, name=model.name, flatters=names)
            return
