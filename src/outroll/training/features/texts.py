"""Learns what a text's words say of the label. No training row is scored by a fit that saw it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from outroll.engines.passes.rows import Rows
from outroll.machine.threads import in_threads
from outroll.messages.message import Message
from outroll.model.encoding import encode_table, encoded_ranges
from outroll.model.features import FEWEST_SHARING, Feature, Floats, TextFeature, texts_of
from outroll.model.words import Terms
from outroll.stats.streams import Training
from outroll.tables.cells import arrow
from outroll.training.auc_gap import AucGap
from outroll.training.features.categories import are_shared
from outroll.training.features.prose import is_prose
from outroll.training.features.word_weights import WordFit
from outroll.training.fitting.recipe import quiet_and_repeatable
from outroll.training.splits import Index, Timeline, joined

_FOLDS = 5
_MOST_ROWS, _MOST_CHARACTERS = 100_000, 20_000_000
# Below this confidence that the words beat dice, they are left out.
_LEVEL = 0.99
_TELLING_WORDS = 6
# A term gives the label away if it marks this share of a class, and hardly a row of the other.
_SHARE_OF_CLASS, _PURITY, _LIKELIHOOD_RATIO, _FEWEST_ROWS = 0.3, 0.98, 50, 15


@dataclass(frozen=True)
class LearntText(TextFeature):
    """With what training knows of it besides. None of that is saved."""

    is_telling: bool = False
    telling_words: tuple[str, ...] = ()
    giveaway: Message | None = None
    # For each table that it learnt from: each row's score, and the one from a fit to other rows.
    own_rows: Sequence[Floats] = field(default=(), compare=False, repr=False)


def encode_rows(features: Sequence[Feature], rows: Rows) -> Floats:
    """As `encode_table`, for rows that may be training rows, and are to be fitted to."""
    values = encode_table(features, rows.as_table())
    for feature, encoded in zip(features, encoded_ranges(features), strict=True):
        for seen, unseen in feature.own_rows if isinstance(feature, LearntText) else ():
            places, line = rows.places.clip(max=len(seen) - 1), values[encoded.start]
            np.copyto(line, unseen[places], where=seen[places] == line)
    return values


def as_scored(features: Sequence[Feature], values: Floats) -> Floats:
    """Undoes `encode_rows`: only by the model's own scores of its texts is a row known again."""
    for feature, encoded in zip(features, encoded_ranges(features), strict=True):
        if isinstance(feature, LearntText):
            both = np.hstack(list(feature.own_rows))
            seen, unseen = both[:, np.argsort(both[1])]
            values = values.copy()
            line = values[encoded.start]
            places = np.searchsorted(unseen, line).clip(max=len(unseen) - 1)
            np.copyto(line, seen[places], where=unseen[places] == line)
    return values


def learn_texts(
    rows: Rows,
    columns: Sequence[str],
    keep: Collection[str],
    timeline: Timeline | None,
    seed: int,
) -> dict[str, LearntText]:
    """Of those columns that hold free text."""
    table = rows.as_table()
    prose = [column for column in columns if is_prose(table, column, column in keep)]
    learnt = {column: learn_text([rows], column, timeline, seed) for column in prose}
    return {column: feature for column, feature in learnt.items() if feature}


def learn_text(
    tables: Sequence[Rows], column: str, timeline: Timeline | None, seed: int
) -> LearntText | None:
    """None if too few rows of either class have a text."""
    rows, rng = joined(tables), Training.TEXT.rng(seed)
    texts = pa.concat_arrays([texts_of(one.as_table(), column) for one in tables])
    filled = np.flatnonzero(arrow.to_numpy(texts.is_valid()))
    most = min(_MOST_ROWS, _MOST_CHARACTERS * len(filled) // max(texts.nbytes, 1))
    sample = np.sort(rng.permutation(filled)[:most])
    fitted, own = rows.take(sample), texts.take(arrow.from_numpy(sample))
    if np.bincount(fitted.is_positive, minlength=2).min() < FEWEST_SHARING:
        return None
    terms, folds = Terms.of(own), _folds(fitted, own, timeline and timeline.take(sample), rng)
    with quiet_and_repeatable():
        fit = WordFit(terms, fitted.is_positive, fitted.weights)
        if not fit.parts:
            return None
        penalty = fit.best_penalty(folds == 0)
        weights = in_threads(lambda n: fit.weights(folds != n, penalty), range(_FOLDS + 1))
    unseen = np.array([fit.scores(one) for one in weights[:-1]])[folds, np.arange(len(folds))]
    lexicon, gap = fit.lexicon(weights[-1]), AucGap(fitted)
    lead = gap.between(gap.placements(unseen), gap.placements(np.zeros(len(unseen))), _LEVEL)

    scores = np.full((2, len(rows)), np.nan)
    scores[:, sample] = np.bincount(terms.rows, lexicon.pulls(terms), terms.count), unseen
    ends, own_rows = np.cumsum([len(one) for one in tables]), []
    for one, part in zip(tables, np.hsplit(scores, ends[:-1]), strict=True):
        own_rows.append(np.full((2, one.places.max() + 1), np.nan))
        own_rows[-1][:, one.places] = part
    fill = 0.0 if len(filled) == len(rows) else None  # No words add up to nothing.
    feature = LearntText(column, float(unseen.min()), float(unseen.max()), fill, lexicon=lexicon)
    telling, giveaway = _telling(column, terms, fitted)
    return replace(
        feature,
        is_telling=(lead.low or 0) > 0,
        telling_words=telling,
        giveaway=giveaway,
        own_rows=own_rows,
    )


def _folds(
    rows: Rows, texts: pa.Array, timeline: Timeline | None, rng: np.random.Generator
) -> Index:
    """One customer's texts stay together. Failing that, so do a period's, or else equal ones."""
    if rows.clusters is None and timeline is not None:
        return np.searchsorted(np.sort(timeline.times), timeline.times) * _FOLDS // len(rows)
    units = arrow.encode(texts)[0] if rows.clusters is None else rows.clusters
    return rng.permutation(units.max() + 1)[units] % _FOLDS


def _telling(column: str, terms: Terms, fitted: Rows) -> tuple[tuple[str, ...], Message | None]:
    """The words that part the classes most clearly, and the evidence if a term does so too well."""
    is_positive = fitted.is_positive
    hits = np.bincount(terms.terms, is_positive[terms.rows], len(terms))
    rows, rate = np.bincount(terms.terms, minlength=len(terms)), is_positive.mean()
    units = None if fitted.clusters is None else fitted.clusters[terms.rows]
    is_shared = are_shared(terms.terms, len(terms), units)
    clarity = np.abs(hits - rate * rows) / np.sqrt(rows + 1) * is_shared
    best = np.argsort(-clarity[: len(terms.words)], kind="stable")[:_TELLING_WORDS].tolist()
    words = tuple(terms.spelled(term) for term in best if clarity[term])
    for side, counts in (True, hits), (False, rows - hits):
        shares = counts / (is_positive == side).sum()
        others = (rows - counts + 1) / (is_positive != side).sum()
        is_pure = is_shared & (counts >= np.maximum(_FEWEST_ROWS, _PURITY * rows))
        settles = is_pure & (shares >= np.maximum(_SHARE_OF_CLASS, _LIKELIHOOD_RATIO * others))
        if settles[term := int((shares * settles).argmax())]:
            return words, Message(
                "leak-evidence.settled",
                column=column,
                condition=Message("leak-condition.word", value=terms.spelled(term)),
                count=int(counts[term]),
                rows=int(rows[term]),
                are_positive=side,
                share=float(shares[term]),
            )
    return words, None
