"""An earlier table as the reference. One pass samples it to choose bands, and a second counts."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import starmap

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.engines.rows.scales import Scales
from outroll.evaluation.judge import settle_threshold
from outroll.evaluation.settings.options import Options
from outroll.messages.errors import InputError
from outroll.model.features import CategoryFeature, Feature
from outroll.model.profile import Counts, score_tops
from outroll.model.sample import Sample
from outroll.monitoring.reference.banded import Banded
from outroll.monitoring.reference.chances import Scale
from outroll.monitoring.reference.reference import SCORE, PastAuc, Reference
from outroll.monitoring.reference.score_tally import NAME
from outroll.monitoring.survey.labelling import PENDING, Labelling
from outroll.monitoring.survey.side_by_side import read_side_by_side
from outroll.monitoring.survey.survey import Survey, read_scores
from outroll.stats.tally.tally import Array
from outroll.stats.thresholds.rules import Rule
from outroll.tables.bands.cutting import bands_of
from outroll.tables.cells.categories import Categories, category_key
from outroll.tables.scores.layout import ScoreColumn
from outroll.tables.table import Table

SAMPLE_ROWS = 100_000
# Enough to rank columns by how they go with the score.
_ROWS_FOR_MEANS = 20_000


class _Sampled:
    """A sample of each column and of the scores, with categories as codes into `names`."""

    def __init__(self, features: Sequence[Feature], score: ScoreColumn | None, seed: int) -> None:
        self.features, self._score = list(features), score
        self.sample = Sample(SAMPLE_ROWS, seed)
        self.names: list[dict[str, tuple[int, str]]] = [{} for _ in features]
        self.span = math.inf, -math.inf

    def add(self, batch: Table, marks: Array | None) -> None:
        rows = self.sample.offer(len(batch))
        some, columns = batch if len(rows) == len(batch) else batch.take(rows), []
        for raw, names in zip(read_side_by_side(self.features, some), self.names, strict=True):
            if isinstance(raw, Categories):
                codes = [names.setdefault(category_key(n), (len(names), n))[0] for n in raw.names]
                raw = np.array([*codes, -1], np.float64)[raw.codes]
            columns.append(raw)
        if self._score is not None:
            scores = read_scores(self._score, batch)
            low, high = np.fmin.reduce(scores), np.fmax.reduce(scores)
            self.span = float(np.fmin(self.span[0], low)), float(np.fmax(self.span[1], high))
            columns += [scores[rows], np.full(len(rows), PENDING) if marks is None else marks[rows]]
        self.sample.add(columns)

    def banded(self, place: int) -> tuple[Banded, Array]:
        """A column's bands, and the sample's values in the form that they count."""
        feature, values = self.features[place], self.sample.columns[place]
        if not isinstance(feature, CategoryFeature):
            counts = Counts.of_numbers(np.where(np.isfinite(values), values, np.nan))
            lowest = float(np.fmin.reduce(values))
            return Banded.of(replace(feature, low=lowest), counts), values
        names, codes = [name for _, name in self.names[place].values()], values.astype(np.intp)
        rows = np.bincount(codes + 1, minlength=len(names) + 1)[1:]
        # Every value, since those that are commonest by luck would all seem to have become rarer.
        kept = sorted(names[code] for code in np.flatnonzero(rows))
        feature = replace(feature, names=tuple(kept))
        codes = np.append(feature.codes_of(names), len(kept) + 1).astype(np.intp)[codes]
        return Banded(feature, np.empty(0), np.zeros(len(kept) + 2, np.int64)), codes


def of_table(
    name: str,
    batches: Iterable[Table],
    features: Sequence[Feature],
    score: ScoreColumn | None,
    labelling: Labelling | None,
    options: Options,
    advance: Callable[[float], None],
    is_lower: bool = False,
) -> Reference:
    """`batches` is gone through twice."""
    sampled = _Sampled(features, score, options.seed)
    for batch in batches:
        sampled.add(batch, labelling.marks(batch) if labelling else None)
        advance(len(batch) / 2)
    both = [sampled.banded(place) for place in range(len(features))]
    columns, values = [banded for banded, _ in both], [own for _, own in both]
    draft = Reference(name, 0, tuple(columns), score_column=score, is_lower=is_lower)
    if score is not None:
        draft = _with_scores(draft, sampled, values, options)

    survey = Survey(draft, options.seed)
    for batch in batches:
        survey.add(batch, labelling.marks(batch) if labelling else None, [(None, None)])
        advance(len(batch) / 2)
    counted = survey.whole()
    pairs = zip((*draft.columns, *draft.scores), counted.bands, strict=True)
    every = tuple(starmap(_counted, pairs))
    reference = replace(
        draft,
        rows=counted.rows,
        columns=every[: len(columns)],
        scores=every[len(columns) :],
        values=options.cell_values,
        findings=tuple(survey.findings),
    )
    if draft.scale is None or counted.cells is None:
        return reference
    if math.isfinite(draft.scale.threshold):
        cases = counted.cells.cases.sum(axis=0)
        reference = replace(reference, flagged=float(cases @ draft.scale.is_flagged / cases.sum()))
    if counted.matrix is None or not counted.matrix.cases.sum(axis=1).all():
        return reference
    rows, tops = counted.tally.rows(), draft.scale.tops
    outcomes = rows.entries.binned(np.searchsorted(tops, rows.scores[NAME]), len(tops)).cases
    return replace(reference, outcomes=outcomes, auc=PastAuc.of(rows, options))


def _counted(banded: Banded, counts: Array) -> Banded:
    feature = banded.feature
    if isinstance(feature, CategoryFeature):  # The sample may have lacked some rare values.
        feature = replace(feature, pooled=bool(counts[-2]))
    return replace(banded, feature=feature, before=counts)


def _with_scores(
    draft: Reference, sampled: _Sampled, values: list[Array], options: Options
) -> Reference:
    column = draft.score_column
    assert column is not None
    scores, marks = sampled.sample.columns[-2:]
    is_scored = ~np.isnan(scores)
    if not is_scored.any():
        raise InputError("empty-reference-score", column=column.name, file=draft.name)
    present, marks = scores[is_scored], marks[is_scored]
    lower = frozenset([column.name] * draft.is_lower)
    scales = Scales(lower, lower, ((column.name, column.divisor),))
    low, high = sorted(map(draft.turned, sampled.span))
    are_chances = scales.has_probabilities(column.name, (low, high))
    if isinstance(options.threshold, float):
        threshold = scales.cutoff(column.name, options.threshold, (low, high))
    else:
        threshold = 0.5 if are_chances else _threshold(draft.turned(present), marks, options)
    rows = np.flatnonzero(is_scored)[:: 1 + len(present) // _ROWS_FOR_MEANS]
    means = tuple(
        _mean_scores(banded, own[rows], scores[rows])
        for banded, own in zip(draft.columns, values, strict=True)
    )
    return replace(
        draft,
        scores=(Banded.of(replace(SCORE, low=sampled.span[0]), _counts(scores, sampled.span[1])),),
        scale=Scale.of(_counts(draft.turned(scores), high), are_chances, threshold),
        own_threshold=0.5 if are_chances else None,
        band_scores=means,
    )


def _counts(scores: Array, highest: float) -> Counts:
    """The sample may lack the highest score, and every row needs a band."""
    tops = np.unique(np.append(score_tops(scores[~np.isnan(scores)]), highest))
    return Counts.of_numbers(scores, tops)


def _threshold(scores: Array, marks: Array, options: Options) -> float:
    """Youden's, as `evaluate` would choose. Without outcomes there is none."""
    is_known = marks != PENDING
    if not ((marks == 1).any() and (marks == 0).any()):
        return math.inf
    rows = Rows(marks[is_known] == 1, {NAME: scores[is_known]})
    youden = replace(options, threshold=Rule("youden", "youden"), values=None)
    return settle_threshold(rows, NAME, youden, len(rows))


def _mean_scores(banded: Banded, values: Array, scores: Array) -> Array:
    """Less the mean of all. A band without rows tells nothing, and gets 0."""
    bands = values if banded.is_category else bands_of(values, banded.edges, "edges")
    sums = np.bincount(bands, scores - scores.mean(), len(banded.before))
    return sums / np.bincount(bands, minlength=len(banded.before)).clip(1)
