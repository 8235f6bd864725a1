"""A round's challenger: what `train` would keep under `refit`, without the figures about it."""

from collections.abc import Callable

from outroll.evaluation.settings.options import Options
from outroll.training.design.holdout import HoldOut
from outroll.training.features.columns import Candidates
from outroll.training.fitting.recipe import Recipe
from outroll.training.refit import Refitted, refit
from outroll.training.trial import columns_for, fit_division


def fit_challenger(
    hold_out: HoldOut,
    wanted: Candidates,
    recipe: Recipe,
    options: Options,
    report: Callable[[float], None],
) -> Refitted:
    """Where rows have no order, one validation on all of them also chooses the learner."""
    [division] = hold_out.divisions
    fits = 1 + (hold_out.timeline is not None and len(recipe.learners) > 1)

    def advance(share: float) -> None:
        report(share / fits)

    if fits == 1:
        columns = columns_for(division, wanted, recipe)[0]
    else:  # Only a look forward shows which learner lasts.
        fit = fit_division(division, wanted, recipe, options, advance)[0]
        columns, recipe = fit.columns, recipe.alone(fit.chosen)
    declared = columns.features, wanted.keep, wanted.categories
    return refit(hold_out, *declared, recipe, options, advance)
