"""What new rows are compared with, whether it comes from a model's file or from a table."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from outroll.engines.memory import MemoryEngine
from outroll.engines.passes.rows import Rows
from outroll.engines.rows.scales import negated
from outroll.evaluation.basis import Basis
from outroll.evaluation.settings.options import Options
from outroll.messages.errors import Finding, InputError, Severity
from outroll.model.container import is_model_file, stored_number
from outroll.model.features import NumberFeature
from outroll.model.profile import Counts, Profile
from outroll.model.trained import TrainedModel
from outroll.monitoring.reference.banded import Banded
from outroll.monitoring.reference.chances import Scale
from outroll.monitoring.reference.score_tally import NAME
from outroll.monitoring.widening import stretched
from outroll.stats.distributions import quantile
from outroll.stats.intervals.estimate import Estimate, estimate, shifted
from outroll.stats.money.cell_values import CellValues
from outroll.stats.tally.tally import Array
from outroll.tables.scores.layout import ScoreColumn

SCORE = NumberFeature("The score", -math.inf, math.inf, None)
_CLEAR_LEAD = 0.02


@dataclass(frozen=True)
class PastAuc:
    """The reference's AUC, whose interval holds at `confidence`."""

    auc: Estimate
    confidence: float
    positives: int
    negatives: int

    @staticmethod
    def of(rows: Rows, options: Options, effect: float = 1.0) -> "PastAuc":
        engine = MemoryEngine(rows)
        auc = Basis(engine, NAME, replace(options, values=None), 0.5).auc_estimate()
        auc = replace(stretched(auc, math.sqrt(effect)), se=auc.se and auc.se * math.sqrt(effect))
        return PastAuc(auc, options.confidence, *engine.census.totals.cases.tolist())

    def at(self, confidence: float) -> Estimate:
        """The interval is stretched, since it alone knows of weights, clusters and folds."""
        degrees = max(min(self.positives, self.negatives) - 1, 1)
        times = quantile(confidence, degrees) / quantile(self.confidence, degrees)
        return stretched(self.auc, times)


@dataclass(frozen=True, eq=False)
class Reference:
    name: str
    rows: int
    columns: tuple[Banded, ...]
    # The score, counted in one way or two. New scores are compared with the nearer.
    scores: tuple[Banded, ...] = ()
    scale: Scale | None = None
    # The positives and the negatives in the bands of `scale.tops`, as (class, band).
    outcomes: Array | None = None
    auc: PastAuc | None = None
    flagged: float | None = None
    values: CellValues | None = None
    # The threshold that holds unless another is given, and the rule that chose it, as "top=10%".
    own_threshold: float | None = None
    rule: str = ""
    # Whether training found that the rows differ from period to period.
    is_timed: bool = False
    # How many times clusters raise the variance of figures that rest on outcomes.
    effect: float = 1.0
    # One of these two gives the scores.
    model: TrainedModel | None = None
    score_column: ScoreColumn | None = None
    # Lower scores mean positive. `scale` then has them negated, but `scores` as they were given.
    is_lower: bool = False
    # For each column, the mean score in each of its bands. A model has a better way.
    band_scores: tuple[Array, ...] | None = None
    # False if some of what could change is not watched, so that nothing can be called the same.
    is_complete: bool = True
    # Columns that the new rows lack, and those that are not compared on request.
    lacking: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    # False if the model to be checked is not the fit whose scores were counted.
    has_own_scores: bool = True
    # The same bands under training's weights.
    weighted: "Reference | None" = None
    # The new rows were drawn like the unweighted ones, and so earn nothing like the population.
    is_as_sampled: bool = False
    findings: tuple[Finding, ...] = ()

    @property
    def is_probability(self) -> bool:
        return self.scale is not None and self.scale.standard is None

    @property
    def is_uplift(self) -> bool:
        return self.model is not None and self.model._scorer.is_uplift

    @property
    def is_limited(self) -> bool:
        """Only so many rows can be flagged, with a model or without."""
        return self.rule.startswith("top")

    @property
    def is_inverted(self) -> bool:
        """The scores run the wrong way, so that a score that decays would seem to gain."""
        return self.auc is not None and is_below_dice(self.auc.auc)

    def turned(self, scores: Any) -> Any:
        """From the user's units to those of `scale`, or back."""
        return negated(scores) if self.is_lower else scores

    def without(self, names: Collection[str]) -> "Reference":
        columns = tuple(one for one in self.columns if one.feature.column not in names)
        weighted = self.weighted and self.weighted.without(names)
        return replace(self, columns=columns, ignored=tuple(names), weighted=weighted)


def is_below_dice(auc: Estimate) -> bool:
    return auc.high is not None and auc.high < 0.5


def is_above_dice(auc: Estimate) -> bool:
    return auc.low is not None and auc.low > 0.5


def shows_skill(auc: Estimate, past: Estimate) -> bool:
    """A model that has not beaten dice before gets a second chance, and so needs a clear lead."""
    return is_above_dice(auc if is_above_dice(past) else shifted(auc, -_CLEAR_LEAD))


def held_out_auc(model: TrainedModel) -> PastAuc:
    held_out = model.held_out
    try:
        auc = held_out.get("auc_of_rows", held_out["auc"])
        confidence = stored_number(held_out["confidence"], 0.999)
        value, low, high, se = (
            None if auc.get(key) is None else stored_number(auc[key], 1)
            for key in ("value", "low", "high", "se")
        )
        positives, rows = int(held_out["positives"]), int(held_out["rows"])
        if value is None or confidence < 0.5 or not 0 < positives < rows:
            raise ValueError(held_out)
    except (LookupError, TypeError, ValueError, AttributeError):
        raise _damaged(model) from None
    if se is None and low is not None and high is not None:
        se = (high - low) / (2 * quantile(confidence))
    found = estimate(value, low, high, "as held out in training", se)
    return PastAuc(found, confidence, positives, rows - positives)


def of_model(
    model: TrainedModel, threshold: float, values: CellValues | None, options: Options
) -> Reference:
    name = model._sources[0].name if _is_loaded(model) else f"the {model.learner} model"
    if model._scorer.is_uplift:
        return _of_uplift_model(name, model, threshold)
    past, profile = held_out_auc(model), model._scorer.profile
    flagged, left, share = _held_out_flags(model)
    reference = Reference(
        name,
        past.positives + past.negatives,
        (),
        scale=Scale.of(profile.scores if profile else None, True, threshold),
        auc=past,
        flagged=share if threshold == model.threshold else None,
        values=values or model._values or model._stated_values,
        own_threshold=model.threshold,
        rule=str(model.settings.get("threshold") or "").strip().lower(),
        is_timed="auc_of_rows" in model.held_out,
        model=model,
    )
    if profile is None:
        return _without_profile(reference, model, flagged / (flagged + left))
    plain = _with_counts(reference, model, profile, profile)
    # Summed weights, where they were given, and else the rows.
    is_weighted = not math.isclose(flagged + left, reference.rows)
    if is_weighted or profile.weighted:
        assert plain.outcomes is not None and plain.scale is not None
        side, band = np.nonzero(plain.outcomes)
        scores, counts = plain.scale.tops[band], plain.outcomes[side, band]
        by_rows = Rows(side == 0, {NAME: scores}, {"count": counts})
        auc = PastAuc.of(by_rows, options, plain.effect)
        plain = replace(plain, auc=auc if is_weighted else past, flagged=None)
    if profile.weighted:
        weighted = _with_counts(reference, model, profile.weighted, profile)
        return replace(plain, weighted=weighted if is_weighted else replace(weighted, flagged=None))
    if profile.buckets is None:
        return _from_earlier_profile(plain, model, is_weighted)
    return plain


def _of_uplift_model(name: str, model: TrainedModel, threshold: float) -> Reference:
    """Its columns and its scores. These are no chances of the outcome, so nothing is foreseen."""
    if (profile := model._scorer.profile) is None:
        raise _damaged(model)
    bare = Reference(name, 0, (), scale=Scale.of(profile.scores, False, threshold), model=model)

    def counted(counts: Profile) -> Reference:
        return replace(_with_counts(bare, model, counts, profile), outcomes=None)

    weighted = counted(profile.weighted) if profile.weighted else None
    return replace(counted(profile), weighted=weighted)


def _is_loaded(model: TrainedModel) -> bool:
    """A model fresh from training has its tables as sources."""
    return len(model._sources) == 1 and is_model_file(model._sources[0])


def _held_out_flags(model: TrainedModel) -> tuple[float, float, float | None]:
    """The held-out cases that were flagged, those that were not, and the share that it flags."""
    try:
        cells: dict[str, Any] = model.held_out["confusion"]
        tp, fp, fn, tn = (stored_number(cells[cell], 1e300) for cell in ("tp", "fp", "fn", "tn"))
        if min(tp, fp, fn, tn) < 0 or not tp + fp + fn + tn:
            raise ValueError(cells)
        # A model that was fitted again flags another share than the held-out confusion shows.
        share = model.held_out.get("flagged", (tp + fp) / ((tp + fp) + (fn + tn)))
        if share is not None and not 0 <= share <= 1:
            raise ValueError(share)
    except (LookupError, TypeError, ValueError):
        raise _damaged(model) from None
    return tp + fp, fn + tn, share


def _damaged(model: TrainedModel) -> InputError:
    if not model._sources:
        return InputError("unusable-held-out.unsaved")
    return InputError("unusable-held-out", file=str(model._sources[0]))


def _with_counts(
    reference: Reference, model: TrainedModel, counted: Profile, whole: Profile
) -> Reference:
    """The bands are those of the `whole`."""
    features, clustering = model._scorer.features, whole.clustering
    effects = clustering.columns if clustering else [1.0] * len(features)

    def banded(feature: Any, counts: Counts, cut_by: Counts, effect: float) -> Banded:
        plain = Banded.of(feature, cut_by, effect)
        return plain if counts is cut_by else plain.under_weights(counts)

    on_score = clustering.score if clustering else 1.0
    scores = [banded(SCORE, counted.scores, whole.scores, on_score)]
    if whole.own_scores:
        scores.append(Banded.of(SCORE, whole.own_scores, on_score))
    columns = map(banded, features, counted.columns, whole.columns, effects)
    return replace(
        reference,
        rows=sum(whole.columns[0].rows),
        # The time of a row moves on by itself.
        columns=tuple(one for one in columns if getattr(one.feature, "has_position", True)),
        scores=tuple(scores),
        outcomes=np.array([counted.positives.rows[:-1], counted.negatives.rows[:-1]]),
        effect=clustering.outcome if clustering else 1.0,
        findings=(Finding("clustered-reference"),) if clustering else (),
    )


def _without_profile(reference: Reference, model: TrainedModel, share: float) -> Reference:
    """Format 1 tells only how many of the held-out rows were flagged."""
    flagged = round(share * reference.rows)
    edge = np.nextafter([model.threshold], -np.inf)
    score = Banded(SCORE, edge, np.array([reference.rows - flagged, flagged, 0]))
    finding = Finding("old-model-file")
    return replace(reference, scores=(score,), is_complete=False, findings=(finding,))


def _from_earlier_profile(reference: Reference, model: TrainedModel, weighted: bool) -> Reference:
    assert reference.auc is not None
    judged = reference.auc.positives + reference.auc.negatives
    is_refitted = bool(model.held_out.get("refitted")) or judged == reference.rows
    key = "old-model-file.other-fit" if is_refitted else "old-model-file.some-counts"
    severity = Severity.WARNING if weighted or is_refitted else Severity.NOTE
    finding = Finding(key, weighted=weighted, severity=severity)
    return replace(reference, has_own_scores=not is_refitted, findings=(finding,))
