"""Successive periods, each judged by a quick model that knew only the earlier rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import expit, logit

from outroll.engines.passes.rows import Rows
from outroll.evaluation.settings.options import Options
from outroll.evaluation.trained.drift import Drift
from outroll.evaluation.trained.summary import Importance, PeriodResult
from outroll.model.encoding import encoded_ranges
from outroll.model.features import DateFeature, Feature, Floats
from outroll.stats.streams import Training
from outroll.training.design.holdout import HoldOut
from outroll.training.diagnostics.between_periods import QUICK_MODEL, Periods
from outroll.training.diagnostics.rule_over_time import with_rule
from outroll.training.features.texts import encode_rows
from outroll.training.fitting.quick import quick_scores
from outroll.training.fitting.validation import auc_of
from outroll.training.learners.base import TrainingSet
from outroll.training.refit import Refitted
from outroll.training.splits import Index, Split, Timeline, stratified_share

# Tenths of the rows. The first fit knows three of them, and is past the steepest learning.
_PERIODS, _SHARE = 7, 0.7
_SAMPLE_ROWS, _SAMPLE_RARE_ROWS = 200_000, 10_000
_FITTED_ROWS = 20_000


@dataclass(frozen=True)
class Backtest:
    periods: tuple[PeriodResult, ...] = ()
    drifts: dict[str, Drift] = field(default_factory=dict)  # by model; one period shows none


def backtest(
    hold_out: HoldOut,
    scored: Rows,
    best: str,
    refitted: Refitted | None,
    importance: Sequence[Importance],
    rule_column: str,
    options: Options,
) -> Backtest:
    """`scored` are the held-out rows, with the scores of every model that is judged."""
    if (whole := hold_out.timeline) is None or refitted is None:
        return Backtest()
    features = refitted.scorer.features
    [every] = hold_out.all_rows
    sample = _sample(every, options.seed)
    rows, timeline = replace(every, groups=None).take(sample), whole.take(sample)
    values = encode_rows(features, rows)
    training = TrainingSet.of(features, values, rows)
    splits = [
        split
        for split in timeline.successive(rows, _PERIODS, _SHARE)
        if 0 < rows.is_positive[split.fit].sum() < len(split.fit)
    ]
    if not splits:
        return Backtest()
    judged = [
        replace(
            rows.take(split.judge),
            scores={QUICK_MODEL: _scores(training, timeline, split, options)},
        )
        for split in splits
    ]
    periods = Periods(judged, options)
    spans = [timeline.times[split.judge] for split in splits]
    members = [_between(whole.times, span.min(), span.max()) for span in spans]
    results = tuple(
        PeriodResult(name, start, len(own), int(every.is_positive[own].sum()), auc)
        for (name, start), own, auc in zip(
            _names(every, whole, members), members, periods.aucs, strict=True
        )
    )
    if len(results) < 2:
        return Backtest(results)
    covered = len(scored) / float(np.mean([one.rows for one in results]))
    scored = scored.take(_sample(scored, options.seed))
    places, kept = np.searchsorted(every.places, scored.places), np.full(len(every), np.nan)
    [kept[refitted.unseen.places]] = refitted.unseen.scores.values()
    season = _owed_to_the_season(whole.column, features, importance)
    drifts = periods.drifts(scored, best, kept[places], whole.take(places), covered, season)
    quick = [(split, own.scores[QUICK_MODEL]) for split, own in zip(splits, judged, strict=True)]
    for feature, encoded in zip(features, encoded_ranges(features), strict=True):
        if feature.column == rule_column:
            times = 1 + 1 / max(covered, 1)
            drifts[best] = with_rule(
                drifts[best], feature, values[encoded], rows, quick, times, options
            )
    if whole.is_panel:
        # The kept model will meet the customers whose latest rows it has learnt, which no fold
        # can show. Half of its lead on known rows is taken to last, for the share that is new.
        lead = refitted.training_auc - (auc_of(scored.scores[best], scored) or 0.0)
        own, learnt = drifts[best].auc, lead / 2 * len(hold_out.judged) / len(every)
        drifts[best] = replace(drifts[best], auc=replace(own, rise=max(own.rise, learnt)))
    return Backtest(results, drifts)


def _scores(training: TrainingSet, timeline: Timeline, split: Split, options: Options) -> Floats:
    """Against those of the latest rows that the fit knew, where its threshold would be set.

    So one cut means the same in every period, whatever rate each fit has learnt.
    """
    order = np.argsort(timeline.times[split.fit], kind="stable")
    known = split.fit[order[-len(split.judge) :]]
    both = Split(split.fit, np.append(known, split.judge))
    log_odds = logit(quick_scores(training, both, options.seed, _FITTED_ROWS).clip(1e-9, 1 - 1e-9))
    return expit(log_odds[len(known) :] - log_odds[: len(known)].mean())


def _owed_to_the_season(
    time: str, features: Sequence[Feature], importance: Sequence[Importance]
) -> float:
    seasonal = [f.column for f in features if isinstance(f, DateFeature) and "month" in f.parts]
    owed = [one.value for one in importance if one.column == time and time in seasonal]
    return max([0.0, *owed])


def _sample(rows: Rows, seed: int) -> Index:
    rare = min(rows.is_positive.sum(), (~rows.is_positive).sum())
    share = max(_SAMPLE_ROWS / len(rows), _SAMPLE_RARE_ROWS / rare)
    if share >= 1:
        return np.arange(len(rows))
    rng = Training.BACKTEST.rng(seed)
    return np.flatnonzero(stratified_share(replace(rows, clusters=None), share, rng))


def _between(times: Floats, first: float, last: float) -> Index:
    return np.flatnonzero((times >= first) & (times <= last))


def _names(rows: Rows, timeline: Timeline, members: Sequence[Index]) -> list[tuple[str, str]]:
    """Each period's name and its start. Dates are no finer than it takes to tell those apart."""
    times = timeline.times
    ends = np.array([own[[times[own].argmin(), times[own].argmax()]] for own in members])
    if timeline.are_dates:
        for unit in "D", "m", "s":
            moments = np.floor(times[ends]).astype(np.int64).astype("M8[s]").astype(f"M8[{unit}]")
            if len(set(moments[:, 0])) == len(moments):
                break
        texts, prefix = np.char.replace(moments.astype(str), "T", " ").tolist(), ""
    else:
        texts = [list(rows.take(pair).as_table().texts(timeline.column)) for pair in ends]
        prefix = f"{timeline.column} "
    return [(prefix + " to ".join(dict.fromkeys(pair)), pair[0]) for pair in texts]
