"""Why a row got its score: the columns that move it most, against typical values in their place."""

import numbers
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from outroll.messages.errors import Finding, InputError
from outroll.messages.text import quoted
from outroll.model.baselines import TYPICAL_ROWS, Baselines
from outroll.model.encoding import encode, encoded_ranges, read_columns
from outroll.model.features import (
    CategoryFeature,
    ClockFeature,
    DateFeature,
    Floats,
    NumberFeature,
    TextFeature,
    texts_of,
)
from outroll.model.predictors.network import Network
from outroll.model.predictors.trees import Trees
from outroll.model.profile import Counts, typical_encoded
from outroll.model.trained import Scorer
from outroll.model.words import Terms
from outroll.tables.cells.categories import Categories
from outroll.tables.cells.spelling.conventions import DECIMAL_COMMAS
from outroll.tables.names import matching
from outroll.tables.table import Table

# A column that moves the odds by less than 1% is no reason.
_LEAST_SHIFT = 0.01
MOST_REASONS = 20
_QUOTED_TERMS = 3
# With fewer values, such as 0 to 4 cars, the value says it all.
_FEWEST_FOR_HIGH_AND_LOW = 10


class Reasons:
    """Gives the columns `Reason 1` to `Reason N` for any rows."""

    def __init__(self, scorer: Scorer, count: Any) -> None:
        if not isinstance(count, numbers.Integral) or not 1 <= int(count) <= MOST_REASONS:
            raise InputError("bad-reasons", name=str(count), most=MOST_REASONS)
        self._scorer, self._count = scorer, int(count)
        features, ranges = scorer.features, encoded_ranges(scorer.features)
        self._counts = scorer.profile.columns if scorer.profile else tuple(_guessed_counts(scorer))
        pairs = zip(features, self._counts, strict=True)
        typical = np.vstack([typical_encoded(*pair, TYPICAL_ROWS) for pair in pairs])
        self._baselines = Baselines(ranges, typical, one_each=False)
        self.names = [f"Reason {rank}" for rank in range(1, self._count + 1)]
        # The columns whose values no reason may tell.
        self.withheld: Sequence[str] = ()
        self.findings = [] if scorer.profile else [Finding("rough-reasons")]

    def effects(self, values: Floats) -> Floats:
        """How far each column lifts each row's log-odds, as (columns, rows)."""
        scorer = self._scorer
        slope = scorer.calibration.slope if scorer.calibration else 1.0
        return -slope * scorer.predictor.shifts(values, self._baselines)

    def of(self, table: Table) -> dict[str, list[str | None]]:
        features = self._scorer.features
        table = table.without(self._scorer.missing)
        columns = list(read_columns(features, table))
        effects = self.effects(encode(features, columns, len(table)))
        ranked = np.argsort(-np.abs(effects), axis=0, kind="stable")[: self._count]
        reasons: list[list[str | None]] = [[None] * len(table) for _ in range(self._count)]
        has_commas = DECIMAL_COMMAS in table.style()
        what = "effect" if self._scorer.is_uplift else "likely"
        for place, (feature, raw) in enumerate(zip(features, columns, strict=True)):
            effect = effects[place]
            ranks, rows = np.nonzero((ranked == place) & (np.abs(effect) >= _LEAST_SHIFT))
            if matching(feature.column, self.withheld):
                facts = [""] * len(rows)
            elif isinstance(feature, CategoryFeature):
                facts = _names(feature, table, rows)
            elif isinstance(feature, TextFeature):
                assert not isinstance(raw, Categories)
                [usual] = self._counts[place].evenly_spaced_numbers(1)
                facts = _quotes(feature, table.take(rows), raw[rows] >= usual)
            else:
                assert not isinstance(raw, Categories)
                facts = _amounts(feature, raw[rows], self._counts[place], has_commas)
            for rank, row, fact in zip(ranks.tolist(), rows.tolist(), facts, strict=True):
                # The direction comes first, so that no cell starts with a user's "=".
                direction = "More" if effect[row] > 0 else "Less"
                reasons[rank][row] = f"{direction} {what}: {feature.column}{fact}"
        return dict(zip(self.names, reasons, strict=True))


def _guessed_counts(scorer: Scorer) -> Iterator[Counts]:
    """What format 1 lets on about the training rows."""
    predictor = scorer.predictor
    for feature, encoded in zip(scorer.features, encoded_ranges(scorer.features), strict=True):
        if isinstance(feature, CategoryFeature):
            others = int(feature.pooled), int(not feature.complete)
            yield Counts((), (*[1] * len(feature.names), *others))
            continue
        seen = np.linspace(feature.low, feature.high, TYPICAL_ROWS - 1)
        if not isinstance(feature, DateFeature | ClockFeature):
            if feature.fill is not None:
                seen = np.array([feature.fill])
            elif isinstance(predictor, Network):
                seen = predictor.scaling.fill[encoded]
            elif (
                isinstance(predictor, Trees)
                and (splits := predictor.split_on == encoded.start).any()
            ):
                seen = np.median(
                    predictor.value[splits].clip(feature.low, feature.high), keepdims=True
                )
        yield Counts.of_numbers(seen)


def _names(feature: CategoryFeature, table: Table, rows: np.ndarray) -> list[str]:
    """What follows the heading, for each row. Of some remarks, only their presence is known."""
    spelled = feature.spellings(table)
    names = [*(name.strip() if feature.names else "filled in" for name in spelled.names), "empty"]
    return [f" is {names[code]}" for code in spelled.codes[rows].tolist()]


def _quotes(feature: TextFeature, table: Table, is_high: np.ndarray) -> list[str]:
    """Each row's own terms that do most to set its score apart from the usual one."""
    texts = texts_of(table, feature.column)
    terms = Terms.of(texts)
    quotes: list[list[str]] = [[] for _ in range(len(texts))]
    pulls = feature.lexicon.pulls(terms) * np.where(is_high, 1, -1)[terms.rows]
    order = np.lexsort((-pulls, terms.rows))
    starts = np.searchsorted(terms.rows, terms.rows)
    is_early = np.arange(len(order)) - starts < _QUOTED_TERMS
    order = order[is_early & (pulls[order] > np.maximum(pulls[order[starts]], 0) / 4)]
    spelled = cache(terms.spelled)
    for row, term in zip(terms.rows[order].tolist(), terms.terms[order].tolist(), strict=True):
        if not any(spelled(term) in own or own in spelled(term) for own in quotes[row]):
            quotes[row].append(spelled(term))
    return [
        f" says {', '.join(map(quoted, own))}"
        if own
        else " has no telling words"
        if is_filled
        else " is empty"
        for own, is_filled in zip(quotes, texts.is_valid().to_pylist(), strict=True)
    ]


def _amounts(
    feature: NumberFeature | DateFeature, values: Floats, counts: Counts, has_commas: bool
) -> list[str]:
    low, high = -np.inf, np.inf
    if feature.kind in ("number", "duration") and len(counts.tops) >= _FEWEST_FOR_HIGH_AND_LOW:
        low, high = counts.evenly_spaced_numbers(2)

    def fact(value: float) -> str:
        if not np.isfinite(value):
            return "empty"
        shown = feature.shown_in_full(value)
        if has_commas:  # like the cell beside it
            shown = shown.replace(",", "").replace(".", ",")
        return f"low ({shown})" if value < low else f"high ({shown})" if value > high else shown

    distinct, which = np.unique(values, return_inverse=True)
    facts = [f" is {fact(value)}" for value in distinct.tolist()]
    return [facts[place] for place in which.tolist()]
