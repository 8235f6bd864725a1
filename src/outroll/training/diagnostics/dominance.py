"""A column that the model leans on so much that it may be a leak."""

from collections.abc import Sequence
from dataclasses import replace

from outroll.engines.passes.rows import Rows
from outroll.evaluation.trained.summary import Dominant, Importance
from outroll.messages.errors import Finding
from outroll.model.encoding import encode_table
from outroll.training.effort import QUICK
from outroll.training.features.texts import encode_rows
from outroll.training.fitting.recipe import Recipe
from outroll.training.fitting.selection import Selection, select
from outroll.training.fitting.validation import auc_of
from outroll.training.learners.ensemble.members import Ensemble
from outroll.training.trial import Fit, Trial, pooled, without

# Shuffling names the suspect: the column that surely costs this much AUC, and this many times
# what the next does. Among a few columns that is no news.
_SHUFFLED_LOSS = 0.1
_TIMES_THE_NEXT = 2
_FEWEST_COLUMNS = 4
# Other columns may make up for it, which only a fit without it shows.
_REFITTED_LOSS = 0.14


def dominant_column(
    importance: Sequence[Importance],
    final: Fit,
    training: Rows,
    trials: Sequence[Trial],
    judged: Rows,
    recipe: Recipe,
) -> tuple[Dominant | None, list[Finding]]:
    """`final` was fitted to `training`. Its validation decides, so the judged rows have no say."""
    if len(importance) < _FEWEST_COLUMNS or (column := importance[0].column) in final.leaks:
        return None, []
    if (importance[0].low or 0) < max(_SHUFFLED_LOSS, _TIMES_THE_NEXT * importance[1].value):
        return None, []
    rest = _select_without(column, training, final, recipe)
    auc, auc_without = (one.results[final.chosen].validation_auc for one in (final.selection, rest))
    if auc_without > auc - _REFITTED_LOSS:
        return None, []
    scores = []
    for trial in trials:
        if trial.fit is not final:
            rest = _select_without(column, trial.division.training, trial.fit, recipe)
        scorer = rest.scorers[trial.fit.chosen]
        values = encode_table(scorer.features, trial.division.judged.as_table())
        scores.append(scorer.probabilities(values))
    held_out_auc = auc_of(pooled(trials, scores), judged)
    assert held_out_auc is not None
    finding = Finding("dominant-feature", column=column, auc=auc, auc_without=auc_without)
    return Dominant(column, held_out_auc), [finding]


def _select_without(column: str, rows: Rows, fit: Fit, recipe: Recipe) -> Selection:
    features, alone = fit.columns.features, recipe.alone(fit.chosen)
    if fit.chosen == Ensemble.name:
        alone = replace(alone, effort=QUICK)  # which is a hundredth off, and far from a leak
    rest = without([column], features, encode_rows(features, rows), recipe)
    return select(rows, *rest, fit.splits, alone, lambda _: None)
