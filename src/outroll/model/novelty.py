"""Counts the values in new rows that training never met. The model can only guess at those."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from outroll.messages.errors import Finding, Severity
from outroll.messages.message import Message
from outroll.model.encoding import read_columns
from outroll.model.features import FEWEST_SHARING, CategoryFeature, Feature, Floats, RawColumn
from outroll.model.profile import Counts, Profile
from outroll.model.sample import Sample
from outroll.tables.cells.categories import (
    Categories,
    category_key,
    count_codes,
    is_missing_word,
    shown_names,
)
from outroll.tables.snapshots.headings import growing
from outroll.tables.table import Table

NEW_GAPS, UNSEEN, _FAR = "new-gaps", "unseen-category", "out-of-range"
# Rows outside the training range by however little. That is news only if most of them are.
_OUTSIDE = "shifted-column"
# The kinds that can come in another unit.
_AMOUNTS = ("number", "duration")
_EXAMPLES = 5
_SAMPLE_ROWS = 2000
# Gaps and rare values that training had too are news once they are this much commoner, and chance
# would bring that about less often than this.
_RISE, _BY_CHANCE = 0.1, 0.01


class Novelty:
    """Gathers over any number of batches."""

    def __init__(self, features: Sequence[Feature], is_discreet: bool = False) -> None:
        """If `is_discreet`, its findings name no value that may be one customer's text."""
        self._fewest = FEWEST_SHARING if is_discreet else 1
        self.features, self.total = features, 0
        # By a finding's code and a feature's index: how many rows, and where the first is.
        self.rows: Counter[tuple[str, int]] = Counter()
        self.first: dict[tuple[str, int], Message] = {}
        # By a feature's index: some of its unseen values, or its lowest and highest number.
        self.examples: dict[int, Counter[str]] = {}
        self.spans: dict[int, tuple[float, float]] = {}
        # The features in which a code for missing has turned up for the first time.
        self.coded: set[int] = set()
        # Where only the model's memory settled how a column is written.
        self.assumed: dict[int, Finding] = {}
        # Of each feature's numbers or codes.
        self.sample = Sample(_SAMPLE_ROWS, seed=0)

    def add(self, later: "Novelty") -> None:
        """What another has counted in the rows that follow."""
        self.total += later.total
        self.rows += later.rows
        self.coded |= later.coded
        self.first, self.assumed = later.first | self.first, later.assumed | self.assumed
        for index, spellings in later.examples.items():
            self._add_examples(index, spellings)
        for index, span in later.spans.items():
            self._widen(index, *span)
        self.sample.absorb(later.sample)

    def read(self, table: Table) -> Iterator[RawColumn]:
        """The features' columns, counted on the way."""
        self.total += len(table)
        wanted, sampled = self.sample.offer(len(table)), []
        for index, raw in enumerate(read_columns(self.features, table)):
            feature = self.features[index]
            if isinstance(feature, CategoryFeature):
                assert isinstance(raw, Categories)
                [values] = feature.encode(raw)
                odd_rows = {NEW_GAPS: raw.codes < 0}
                if feature.names:
                    odd_rows[UNSEEN] = np.floor(values) == len(feature.names)
            else:
                assert not isinstance(raw, Categories)
                values, odd_rows = raw, self._odd_numbers(index, raw)
            for code, odd in odd_rows.items():
                if count := int(np.count_nonzero(odd)):
                    self.rows[code, index] += count
                    self.first.setdefault((code, index), table.where(int(odd.argmax())))
                    if code == UNSEEN and isinstance(feature, CategoryFeature):
                        self._add_examples(index, _counted(feature.spellings(table), odd))
            if getattr(feature, "missing", ()) and (gaps := odd_rows[NEW_GAPS]).any():
                cells = (
                    table.take(np.flatnonzero(gaps)[:100]).texts(feature.column)
                    if feature.complete
                    else ()
                )
                self.coded |= {index for cell in cells if cell and not is_missing_word(cell)}
            if assumed := table.remembered(feature.column):
                self.assumed.setdefault(index, assumed)
            sampled.append(values[wanted])
            if len(sampled) == len(self.features):  # Callers need not ask past the last column.
                self.sample.add(sampled)
            yield raw

    def unseen_values(self, index: int, fewest: int) -> list[str]:
        shared = {name: rows for name, rows in self.examples[index].items() if rows >= fewest}
        return list(shown_names(shared).values())

    def _add_examples(self, index: int, spellings: Counter[str]) -> None:
        """The first few in sorted order, so that it does not matter how the rows are batched."""
        spellings = spellings + self.examples.get(index, Counter())
        keys = list(shown_names(spellings))[: _EXAMPLES + 1]
        self.examples[index] = Counter(
            {name: rows for name, rows in spellings.items() if category_key(name) in keys}
        )

    def _widen(self, index: int, lowest: float, highest: float) -> None:
        low, high = self.spans.get(index, (math.inf, -math.inf))
        # In this order they pass over NaN.
        self.spans[index] = min(low, lowest), max(high, highest)

    def _odd_numbers(self, index: int, raw: Floats) -> dict[str, np.ndarray]:
        feature = self.features[index]
        assert not isinstance(feature, CategoryFeature)
        low, high, odd = feature.low, feature.high, {NEW_GAPS: np.isnan(raw)}
        lowest = float(np.fmin.reduce(raw, initial=math.inf))
        highest = float(np.fmax.reduce(raw, initial=-math.inf))
        self._widen(index, lowest, highest)
        has_range = feature.kind != "text" and getattr(feature, "has_position", True)
        if (low <= lowest and highest <= high) or not has_range:
            return odd
        floor = low - (high - low)
        if feature.kind in _AMOUNTS and low > 0:
            floor = max(floor, low / 10)  # such as thousands where training had units
        odd[_FAR] = (raw < floor) | (raw > high + (high - low))
        if feature.kind in _AMOUNTS:
            odd[_OUTSIDE] = (raw < low) | (raw > high)
        return odd

    def findings(self, profile: Profile | None = None) -> list[Finding]:
        """With the training rows' `profile`, it also knows what was rare there."""
        return [
            finding
            for index in range(len(self.features))
            for finding in self._findings_of(index, profile.columns[index] if profile else None)
        ]

    def _findings_of(self, index: int, before: Counts | None) -> Iterator[Finding]:
        feature = self.features[index]
        if index in self.assumed:
            yield self.assumed[index]
        if empty := self.rows[NEW_GAPS, index]:
            finding = partial(self._finding, index, is_coded=index in self.coded)
            if feature.complete:
                key = "new-gaps.words" if feature.kind == "text" else "new-gaps.never"
                yield finding(key, is_category=feature.kind == "category")
            elif before and _has_risen(empty, self.total, before.empty_share):
                yield finding("new-gaps.commoner", before_share=before.empty_share)
        if not isinstance(feature, CategoryFeature):
            yield from self._odd_ranges(index, before)
        elif unseen := self.rows[UNSEEN, index]:
            examples = self.unseen_values(index, self._fewest)
            share_before = before.other_share if before else 0
            is_usual = share_before and not _has_risen(unseen, self.total - empty, share_before)
            yield self._finding(
                index,
                "unseen-category.named" if examples else UNSEEN,
                severity=Severity.NOTE if is_usual else Severity.WARNING,
                is_pooled=feature.pooled,
                cells=examples[:_EXAMPLES],
                has_more=len(examples) > _EXAMPLES,
            )

    def _odd_ranges(self, index: int, before: Counts | None) -> Iterator[Finding]:
        feature = self.features[index]
        assert not isinstance(feature, CategoryFeature)
        far, outside = self.rows[_FAR, index], self.rows[_OUTSIDE, index]
        if far:
            yield self._finding(index, _FAR, **feature.range_shown)
        if outside > max(4, self.total / 2) >= far:
            if feature.column not in growing([one.column for one in self.features]):
                yield self._finding(index, "shifted-column.outside", **feature.range_shown)
        elif not far and feature.kind == "number" and self._are_fractions(index, before):
            yield Finding("shifted-column.fractions", column=feature.column, **feature.range_shown)

    def _are_fractions(self, index: int, before: Counts | None) -> bool:
        """0.45 or 45% where training had 45. Even a single row shows that."""
        low, high = self.spans.get(index, (0, 0))
        if before is None or not (0 <= low <= high <= 1 and (low % 1 or high % 1)):
            return False
        return before.tops[-1] >= 10 and not any(0 < top < 1 for top in before.tops)

    def _finding(self, index: int, key: str, **fields: Any) -> Finding:
        """With the column, and the place of the rows that were counted under its code."""
        counted = key.partition(".")[0], index
        rows, first = self.rows[counted], self.first[counted]
        place = Message("odd-rows.one" if rows == 1 else "odd-rows.many", rows=rows, first=first)
        return Finding(key, column=self.features[index].column, place=place, **fields)


def _has_risen(count: int, rows: int, share_before: float) -> bool:
    """By Chernoff's bound on the binomial tail."""
    share = count / rows
    if share < share_before + _RISE:
        return False
    sides = (share, share_before), (1 - share, 1 - share_before)
    surprise = sum(now * math.log(now / max(then, 1e-12)) for now, then in sides if now)
    return rows * surprise > -math.log(_BY_CHANCE)


def _counted(spelled: Categories, rows: np.ndarray) -> Counter[str]:
    counts: Counter[str] = Counter()
    for name, count in zip(
        spelled.names, count_codes(spelled.codes[rows], len(spelled.names)), strict=True
    ):
        counts[name] += count
    return counts
