"""The counts that a model keeps of its rows, for a later check to compare new rows with."""

from dataclasses import dataclass, replace

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.model.encoding import encoded_ranges, raw_values
from outroll.model.features import CategoryFeature, Floats
from outroll.model.profile import Clustering, Counts, Profile, count_columns
from outroll.model.row_buckets import Buckets
from outroll.model.trained import Scorer
from outroll.stats.distributions import quantile
from outroll.stats.tally.metrics import Prevalence, class_scales
from outroll.stats.tally.tally import Array
from outroll.tables.bands.cutting import bands_of, tenths
from outroll.training.features.texts import as_scored

_OWN_SCORES = 20_000


@dataclass(frozen=True)
class FittedRows:
    """The part of a profile that comes from the rows that were fitted to."""

    columns: tuple[Counts, ...]
    buckets: Buckets
    own_scores: Counts | None
    weighted: tuple[Counts, ...] | None
    cluster_effects: tuple[float, ...] | None

    @staticmethod
    def of(
        scorer: Scorer, rows: Rows, values: Floats, prevalence: Prevalence, is_unjudged: bool
    ) -> "FittedRows":
        """`is_unjudged` says that the held-out scores come from other fits than `scorer`."""
        features = scorer.features
        columns, weights = count_columns(features, values), _weights(rows, prevalence)
        weighted, effects = [], []
        for feature, encoded, counts in zip(
            features, encoded_ranges(features), columns, strict=True
        ):
            if weights is None and rows.clusters is None:
                break
            raw = raw_values(feature, values[encoded])
            are_codes = isinstance(feature, CategoryFeature)
            if weights is not None:
                bands = raw.astype(np.intp) if are_codes else _bands(counts, raw)
                weighted.append(_in_cases(counts, bands, weights, _case_weight(weights)))
            if rows.clusters is not None:
                bands = raw.astype(np.intp) if are_codes else _in_tenths(counts, raw)
                effects.append(_effect_on_shares(bands, rows.clusters))
        own_scores, values = None, as_scored(features, values)
        if is_unjudged:
            some = values[:, :: 1 + len(rows) // _OWN_SCORES]
            own_scores = Counts.of_numbers(scorer.probabilities(np.ascontiguousarray(some)))
        buckets = Buckets.of(features, values)
        return FittedRows(
            columns, buckets, own_scores, tuple(weighted) or None, tuple(effects) or None
        )


def profile_of(fitted: FittedRows, judged: Rows, scores: Floats, prevalence: Prevalence) -> Profile:
    profile = Profile.of(fitted.columns, scores, judged.is_positive)
    profile = replace(profile, buckets=fitted.buckets, own_scores=fitted.own_scores)
    if fitted.weighted and (weights := _weights(judged, prevalence)) is not None:
        bands, unit = _bands(profile.positives, scores), _case_weight(weights)
        yes, no = (
            _in_cases(profile.positives, bands[side], weights[side], unit)
            for side in (judged.is_positive, ~judged.is_positive)
        )
        profile = replace(profile, weighted=Profile(fitted.weighted, yes, no))
    if fitted.cluster_effects and judged.clusters is not None:
        bands = _in_tenths(profile.scores, scores)
        # A few held-out clusters easily look alike. So the score is taken to hang together as much
        # as any column does, and both effects get Student's allowance.
        doubt = (quantile(0.95, max(len(np.unique(judged.clusters)) - 1, 1)) / quantile(0.95)) ** 2
        on_score = doubt * max(_effect_on_shares(bands, judged.clusters), *fitted.cluster_effects)
        on_outcome = doubt * _effect_on_outcomes(judged, scores, judged.clusters)
        profile = replace(
            profile, clustering=Clustering(fitted.cluster_effects, on_score, on_outcome)
        )
    return profile


def _weights(rows: Rows, prevalence: Prevalence) -> Floats | None:
    """None where every row counts the same."""
    if rows.weights is None and prevalence is None:
        return None
    weights = np.ones(len(rows)) if rows.weights is None else rows.weights / rows.weights.max()
    masses = weights[rows.is_positive].sum(), weights[~rows.is_positive].sum()
    weights = weights * np.where(rows.is_positive, *class_scales(*masses, prevalence))
    return weights if np.ptp(weights) else None


def _case_weight(weights: Floats) -> float:
    """The weight that is worth one case, after Kish."""
    return float(np.square(weights).sum() / weights.sum())


def _bands(counts: Counts, numbers: Floats) -> Array:
    # NaN sorts last, and so lands in the entry for empty cells.
    return np.searchsorted(counts.tops, numbers)


def _in_tenths(counts: Counts, numbers: Floats) -> Array:
    return bands_of(numbers, tenths(counts.tops, counts.rows), "edges")


def _in_cases(counts: Counts, bands: Array, weights: Floats, unit: float) -> Counts:
    """Running totals are rounded, so that light bands do not all vanish."""
    running = np.bincount(bands, weights, len(counts.rows)).cumsum()
    running = np.rint(running / min(unit, running[-1])).astype(np.int64)
    return Counts(counts.tops, tuple(np.diff(running, prepend=0).tolist()))


def _effect_on_shares(bands: Array, clusters: Array) -> float:
    """The mean design effect over the bands (Rao and Scott 1981), and at least 1."""
    _, clusters, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    _, bands, totals = np.unique(bands, return_inverse=True, return_counts=True)
    if len(sizes) < 2 or len(totals) < 2:
        return 1.0
    pairs, counts = np.unique(clusters * np.int64(len(totals)) + bands, return_counts=True)
    squares = (np.square(counts, dtype=np.float64) / totals[pairs % len(totals)]).sum()
    spread = squares - np.square(sizes, dtype=np.float64).sum() / len(bands)
    return max(float(spread / (len(totals) - 1) * len(sizes) / (len(sizes) - 1)), 1.0)


def _effect_on_outcomes(judged: Rows, scores: Floats, clusters: Array) -> float:
    """The larger of the design effects on the number of positives and on the AUC."""
    count = len(np.unique(clusters))
    placed = np.zeros(len(judged))
    for side, sign in (judged.is_positive, 1), (~judged.is_positive, -1):
        others = np.sort(scores[~side])
        below = sum(np.searchsorted(others, scores[side], end) for end in ("left", "right"))
        placed[side] = sign * (below - np.mean(below)) / (len(others) * side.sum())
    effects = [1.0]
    for influence in placed, judged.is_positive - scores:
        influence = influence - influence.mean()
        if count > 1 and (alone := np.square(influence).sum()) > 0:
            together = np.square(np.bincount(clusters, influence)).sum()
            effects.append(float(together / alone * count / (count - 1)))
    return max(effects)
