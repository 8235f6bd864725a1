"""Who is positive: for the columns that matter, the held-out rate in each band, and a sentence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, combinations_with_replacement

import numpy as np

from outroll.engines.memory import MemoryEngine
from outroll.engines.passes.rows import Rows
from outroll.evaluation.basis import Basis
from outroll.evaluation.settings.options import Options
from outroll.evaluation.trained.summary import Band, Driver, Importance, Pattern
from outroll.messages.text import quoted
from outroll.model.encoding import encode_table
from outroll.model.features import Feature, Floats
from outroll.stats.intervals.estimate import Estimate, Side, mover, side_of_zero
from outroll.stats.intervals.proportions import proportion
from outroll.stats.tally.metrics import ratio
from outroll.stats.tally.tally import Array
from outroll.training.diagnostics.bands import Bands, by_words, ways_to_band
from outroll.training.features.texts import LearntText

_MOST_DRIVERS = 6
_POSITIVES = np.array([[1.0], [0.0]])

Members = tuple[int, ...]


@dataclass(frozen=True)
class _Contrast:
    """The two sets of bands whose rates differ most clearly in the training rows."""

    bands: Bands
    high: Members
    low: Members
    clarity: float
    tried: int


def find_drivers(
    importance: Sequence[Importance],
    features: Sequence[Feature],
    training: Rows,
    judged: Rows,
    scores: Floats,
    options: Options,
    positive: str,
) -> tuple[Driver, ...]:
    """Under `folds`, `training` is `judged`, and the choice of the contrast is allowed for too."""
    by_column = {feature.column: feature for feature in features}
    drivers = []
    for entry in importance[:_MOST_DRIVERS]:
        if entry.value <= 0 or (feature := by_column.get(entry.column)) is None:
            continue
        tables = training.as_table(), judged.as_table()
        if isinstance(feature, LearntText):
            ways = [by_words(feature, *tables)]
        else:
            ways = list(ways_to_band(feature, *(encode_table([feature], one) for one in tables)))
        contrasts = [_contrast(bands, training) for bands in ways]
        contrast = max(contrasts, key=lambda one: one.clarity)
        tried = sum(one.tried for one in contrasts) if training is judged else 1
        if isinstance(feature, LearntText) and training is judged:
            tried *= len(feature.lexicon.hashes)
        rates = _Rates(contrast.bands, judged, options)
        # The columns were picked by their importance on these very rows.
        differs = rates.differ(contrast, 1 - (1 - options.confidence) / (len(features) * tried))
        if differs or (entry.low or 0) > 0:
            summary = _sentence(contrast, rates, positive) if differs else _no_pattern(entry.column)
            verdict = Pattern.DIFFERS if differs else Pattern.UNDECIDED
            subject = contrast.bands.subject
            drivers.append(Driver(entry.column, subject, summary, verdict, rates.by_band(scores)))
    return tuple(drivers)


def _contrast(bands: Bands, training: Rows) -> _Contrast:
    weights = np.ones(len(training)) if training.weights is None else training.weights
    weights = weights / weights.max()
    mass, hits, squares = (
        np.bincount(bands.of_training, per_row, bands.count + 1)
        for per_row in (weights, weights * training.is_positive, weights**2)
    )
    sets = [one for one in _nameable_sets(bands, mass, hits) if squares[list(one)].all()]
    sums = {one: [part[list(one)].sum() for part in (mass, hits, squares)] for one in sets}
    pairs = [(a, b) for a, b in combinations(sets, 2) if not set(a) & set(b)]
    best = _Contrast(bands, (), (), 0.0, max(2 * len(pairs), 1))
    for a, b in pairs:
        (mass_a, hits_a, squares_a), (mass_b, hits_b, squares_b) = sums[a], sums[b]
        noise = (squares_a / mass_a**2 + squares_b / mass_b**2) ** 0.5
        lead = (hits_a / mass_a - hits_b / mass_b) / noise
        # Rounded, so that rescaled weights pick the same pair.
        if (clarity := round(abs(lead), 9)) > best.clarity:
            high, low = (a, b) if lead > 0 else (b, a)
            best = replace(best, high=high, low=low, clarity=clarity)
    return best


def _nameable_sets(bands: Bands, mass: Array, hits: Array) -> Iterator[Members]:
    yield (bands.count,)
    if bands.stretch is not None:
        for first, last in combinations_with_replacement(range(bands.count), 2):
            yield tuple(range(first, last + 1))
        return
    yield from ((band,) for band in range(bands.count))
    named = np.flatnonzero(mass[: bands.count - 1])  # without "anything else"
    by_rate = named[np.argsort(hits[named] / mass[named], kind="stable")].tolist()
    for size in range(2, min(len(by_rate), 4)):
        yield from (tuple(sorted(by_rate[:size])), tuple(sorted(by_rate[-size:])))


class _Rates:
    """With the band for a score, a tally's cells are the bands, under weights and clusters too."""

    def __init__(self, bands: Bands, judged: Rows, options: Options) -> None:
        self._bands, self._judged, self._confidence = bands, judged, options.confidence
        weights = {} if judged.weights is None else {"weight": judged.weights}
        rows = Rows(judged.is_positive, {"band": bands.of_judged + 2.0}, weights, judged.clusters)
        plain = Options.parse(prevalence=options.prevalence)  # type: ignore[arg-type]
        self._basis = Basis(MemoryEngine(rows), "band", plain, 0.0)

    def of(self, members: Members, confidence: float | None = None) -> Estimate:
        basis = self._basis
        inside = np.isin(basis.outline.scores - 2, members) * basis.plan.scales[:, np.newaxis]
        return proportion(basis.cells, inside * _POSITIVES, inside, confidence or self._confidence)

    def differ(self, contrast: _Contrast, confidence: float) -> bool:
        high, low = self.of(contrast.high, confidence), self.of(contrast.low, confidence)
        return side_of_zero(mover(high, low, 0.0, "")) is Side.A

    def by_band(self, scores: Floats) -> tuple[Band, ...]:
        judged, bands = self._judged, self._bands
        mass = self._basis.plan.scales[~judged.is_positive * 1]
        mass = mass if judged.weights is None else mass * judged.weights
        means = ratio(*(np.bincount(bands.of_judged, part) for part in (mass * scores, mass)))
        return tuple(
            Band(bands.name((band,)), rows, self.of((band,)), float(means[band]))
            for band, rows in enumerate(np.bincount(bands.of_judged).tolist())
            if rows
        )


def _sentence(contrast: _Contrast, rates: _Rates, positive: str) -> str:
    high, low = _percents(float(rates.of(contrast.high)), float(rates.of(contrast.low)))
    bands, is_word = contrast.bands, positive[:1].isalpha() and positive.lower() != "true"
    return (
        f"{bands.subject} is {bands.name(contrast.high)}: {high} are "
        f"{quoted(positive) if is_word else 'positive'}, against {low} where it is "
        f"{bands.name(contrast.low)}."
    )


def _no_pattern(column: str) -> str:
    return f"{column} matters to the model, but the held-out rows confirm no pattern of its own."


def _percents(high: float, low: float) -> tuple[str, str]:
    """With enough digits to tell them from each other, and from none and all."""
    for digits in range(8):
        shown = [round(100 * rate, digits) for rate in (high, low)]
        is_honest = all(s % 100 or not r % 1 for s, r in zip(shown, (high, low), strict=True))
        if is_honest and shown[0] - shown[1] > 1.5 * 10**-digits:
            break
    return f"{high:.{digits}%}", f"{low:.{digits}%}"
