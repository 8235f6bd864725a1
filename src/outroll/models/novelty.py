"""Counts the values in new rows that training never met. The model can only guess at those."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from outroll.errors import Finding
from outroll.models.features import CategoryFeature, Feature, RawColumn, read_columns
from outroll.tables.table import Table
from outroll.tables.values.categories import Categories
from outroll.text import listed, quoted

_EXAMPLES = 5
# Rows outside the training range by however little. That is news only if most of them are.
_OUTSIDE = "shifted-column"
# The kinds that can come in another unit.
_AMOUNTS = ("number", "duration")


class Novelty:
    """Gathers over any number of batches."""

    def __init__(self, features: Sequence[Feature]) -> None:
        self.features = features
        self._rows: Counter[tuple[str, int]] = Counter()
        self._total = 0
        self._first: dict[tuple[str, int], str] = {}
        self._examples: dict[int, dict[str, None]] = {}

    def read(self, table: Table) -> Iterator[RawColumn]:
        """The features' columns, counted on the way."""
        self._total += len(table)
        for index, raw in enumerate(read_columns(self.features, table)):
            for code, odd in self._odd_rows(index, raw).items():
                if count := int(np.count_nonzero(odd)):
                    self._rows[code, index] += count
                    self._first.setdefault((code, index), table.where(int(odd.argmax())))
            yield raw

    def _odd_rows(self, index: int, raw: RawColumn) -> dict[str, np.ndarray]:
        feature = self.features[index]
        if isinstance(feature, CategoryFeature):
            assert isinstance(raw, Categories)
            odd = {"new-gaps": raw.codes < 0} if feature.complete else {}
            if feature.names:
                unseen = np.append(feature.codes_of(raw.names) == len(feature.names), False)
                odd["unseen-category"] = unseen[raw.codes]
                examples = self._examples.setdefault(index, {})
                for code in np.flatnonzero(unseen)[: _EXAMPLES + 1]:
                    if len(examples) <= _EXAMPLES:
                        examples[raw.names[code]] = None
            return odd
        assert not isinstance(raw, Categories)
        low, high = feature.low, feature.high
        floor = low - (high - low)
        if feature.kind in _AMOUNTS and low > 0:
            floor = max(floor, low / 10)  # such as thousands where training had units
        odd = {"out-of-range": (raw < floor) | (raw > high + (high - low))}
        if feature.kind in _AMOUNTS:
            odd[_OUTSIDE] = (raw < low) | (raw > high)
        return odd if feature.fill is None else odd | {"new-gaps": np.isnan(raw)}

    def findings(self) -> list[Finding]:
        return [
            Finding(code, self._message(code, index))
            for code, index in sorted(self._rows, key=lambda key: key[::-1])
            if code != _OUTSIDE or self._is_shifted(index)
        ]

    def _is_shifted(self, index: int) -> bool:
        outside, far = self._rows[_OUTSIDE, index], self._rows["out-of-range", index]
        return outside > max(4, self._total / 2) >= far

    def _message(self, code: str, index: int) -> str:
        feature, count = self.features[index], self._rows[code, index]
        first = self._first[code, index]
        rows = f"1 row ({first})" if count == 1 else f"{count:,} rows (the first is {first})"
        column = quoted(feature.column)
        if code == "new-gaps":
            treatment = "an unknown category" if feature.kind == "category" else "the usual value"
            return f"{column} is empty in {rows}, but never was in training. Scored as {treatment}."
        if isinstance(feature, CategoryFeature):
            examples = list(self._examples[index])
            values = listed(examples[:_EXAMPLES]) + " and more" * (len(examples) > _EXAMPLES)
            how_often = "seldom or never" if feature.pooled else "never"
            return f"{column} has values that training {how_often} saw, in {rows}: {values}."
        low, high = feature.shown(feature.low), feature.shown(feature.high)
        if code == _OUTSIDE:
            return (
                f"{column} lies outside the training range, {low} to {high}, in most rows: {rows}. "
                "Check that its unit is the same."
            )
        return (
            f"{column} lies far outside the training range, {low} to {high}, in {rows}. "
            "Those scores are guesses."
        )
