"""Sets a quick model of some new rows against the model in use, for `check` to advise by."""

import math
from dataclasses import replace

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.model.encoding import encoded_ranges, encoded_sizes
from outroll.model.features import Floats
from outroll.model.row_buckets import row_hashes
from outroll.monitoring.reference.chances import logit
from outroll.monitoring.trial import Rehearsal, Trial, Tried
from outroll.monitoring.widening import stretched
from outroll.stats.streams import Training
from outroll.tables.names import matching
from outroll.training.auc_gap import AucGap
from outroll.training.effort import QUICK
from outroll.training.features.leaks import leaky_features
from outroll.training.fitting.recipe import quiet_and_repeatable
from outroll.training.learners.base import FitOptions, Learner, TrainingSet
from outroll.training.learners.catalogue import BUILT_IN

# Up to so many cells, more folds are cheap, and each fit needs all the rows that it can get.
_FOLDS, _MORE_FOLDS, _FEW_CELLS = 2, 5, 100_000
_LINE, _TREES = "logistic", "boosted-trees"
_SMALL_TREES: dict[str, float] = {
    "num_leaves": 6,
    "num_iterations": 40,
    "min_data_in_leaf": 20,
    "max_bin": 31,
}
# With more inputs than this, a logistic regression is held back in proportion.
_FEW_INPUTS = 5


def rehearse(given: Rehearsal) -> Trial:
    tried = Tried.QUICK_MODEL if given.scores is None else Tried.COLUMNS_PUT_BACK
    scores = _out_of_fold(given) if given.scores is None else given.scores
    gap = AucGap(Rows(given.known.is_positive, {}))
    new, old = map(gap.placements, (scores, given.known.scores))
    lead = replace(gap.between(new, old, given.confidence), method="paired DeLong")
    auc, model_auc = (float(own[given.known.is_positive].mean()) for own in (new, old))
    lead = stretched(lead, math.sqrt(given.effect), is_share=False)
    trial = Trial(tried, len(scores), auc, model_auc, lead)
    return trial if given.scores is not None else replace(trial, leaks=_leaks(given, trial))


def _leaks(given: Rehearsal, trial: Trial) -> tuple[str, ...]:
    """Those that `train` would leave out, if they have changed or may explain a lead."""
    model, known = given.model, given.known
    kept = model.settings.get("keep") or []
    kept = [kept] if isinstance(kept, str) else kept
    suspects = model.columns if trial.is_ahead else given.changed
    if not (suspects := [one for one in suspects if not matching(one, kept)]):
        return ()
    rows, rng = Rows(known.is_positive, {}), Training.LEAK_SAMPLE.rng(given.seed)
    found = leaky_features(model._scorer.features, known.values, rows, rng)
    return tuple(one for one in found if one in suspects)


def _out_of_fold(given: Rehearsal) -> Floats:
    """Each row's log-odds, from a fit to other rows."""
    features, values = given.model._scorer.features, given.known.values.copy()
    for feature, encoded in zip(features, encoded_ranges(features), strict=True):
        if feature.kind == "date":  # To know the good days of these rows is no skill on later ones.
            values[encoded] = 0
    training = TrainingSet(values, encoded_sizes(features), given.known.is_positive, None, features)
    folds, learners = _folds(given), _learners(given)
    scores, options = np.zeros(len(folds)), FitOptions(given.seed, "zscore", 1, QUICK)
    with quiet_and_repeatable():
        for fold in np.unique(folds):
            seen = training.take(np.flatnonzero(folds != fold))
            if not 0 < seen.is_positive.sum() < len(seen):
                continue
            seen = seen.thinned(given.most_rows or len(seen), given.seed)
            unseen = values.compress(folds == fold, axis=1)
            for learner in learners:
                settings = learner.settings(len(seen))
                [own] = learner.try_settings(seen, unseen, [settings[len(settings) // 2]], options)
                # Less the fit's own rate, which is low just where the fold's is high.
                rate = np.average(seen.is_positive, weights=seen.weights)
                scores[folds == fold] += logit(own) - logit(np.array(rate))
    return scores


def _folds(given: Rehearsal) -> np.ndarray:
    """Copies of a row stay together, unless there are so few kinds of row that all recur."""
    hashes = row_hashes(given.known.values, len(given.known.is_positive)) >> np.uint64(32)
    folds = _MORE_FOLDS if given.known.values.size <= _FEW_CELLS else _FOLDS
    if len(np.unique(hashes)) < len(hashes) / 10:
        return np.arange(len(hashes)) % folds
    return hashes % np.uint64(folds)


def _learners(given: Rehearsal) -> list[Learner]:
    """Only of a kind that training again with the model's own settings would try."""
    model, names = given.model, [_LINE, _TREES]
    asked = model.settings.get("learners")
    if asked and isinstance(asked, str | list):
        listed = [asked] if isinstance(asked, str) else asked
        if "ensemble" not in (allowed := [str(name).strip().lower() for name in listed]):
            own = [model.learner] if model.learner in BUILT_IN else names
            names = [name for name in names if name in allowed] or own
    # Trees would know a customer again in the other folds.
    if given.effect > 1 or (_TREES in names and BUILT_IN[_TREES].obstacle()):
        names = [_LINE]
    inputs = sum(max(size, 1) for size in encoded_sizes(model._scorer.features))
    parameters: dict[str, dict[str, float]] = {
        _LINE: {"C": min(_FEW_INPUTS / inputs, 1), "tol": 1e-3},
        _TREES: _SMALL_TREES,
    }
    return [BUILT_IN[name].with_parameters(parameters.get(name, {})) for name in names]
