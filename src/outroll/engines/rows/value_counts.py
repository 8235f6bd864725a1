"""The values of a label or group column, counted over batches."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from outroll.messages.message import Message
from outroll.messages.places import Locator
from outroll.tables.cells.categories import (
    Categories,
    category_key,
    count_codes,
    is_missing_word,
    merge_spellings,
)


@dataclass
class ValueCounts:
    counts: Counter[str] = field(default_factory=Counter)
    # Where each key first occurs, in that order.
    places: dict[str, Message] = field(default_factory=dict)
    blanks: int = 0

    def __len__(self) -> int:
        return len(self.places)

    def add(self, categories: Categories, where: Locator) -> None:
        codes, names = categories.codes, categories.names
        counts = dict(zip(names, count_codes(codes, len(names)), strict=True))
        self.counts.update(counts)
        self.blanks += len(codes) - sum(
            n for name, n in counts.items() if not is_missing_word(name)
        )
        keys = list(map(category_key, names))
        firsts = {int((codes == c).argmax()): k for c, k in enumerate(keys) if k not in self.places}
        self.places |= {key: where(row) for row, key in sorted(firsts.items())}

    @staticmethod
    def join(parts: Iterable["ValueCounts"]) -> "ValueCounts":
        whole = ValueCounts()
        for part in parts:
            whole.counts.update(part.counts)
            whole.blanks += part.blanks
            whole.places |= {k: place for k, place in part.places.items() if k not in whole.places}
        return whole

    @property
    def names(self) -> list[str]:
        """As a whole column has them: sorted, and each in its commonest spelling."""
        most: Counter[str] = Counter()
        for name, count in self.counts.items():
            most[category_key(name)] = max(most[category_key(name)], count)
        commonest = [name for name, n in self.counts.items() if n == most[category_key(name)]]
        return merge_spellings(np.arange(len(commonest)), commonest).names

    def miniature(self) -> Categories:
        """A short column with the values in the order of `places`, and as frequent by rank."""
        names = self.names
        code_of = {category_key(name): code for code, name in enumerate(names)}
        totals = np.zeros(len(names), np.int64)
        for name, count in self.counts.items():
            totals[code_of[category_key(name)]] += count
        ranks = np.unique(totals, return_inverse=True)[1]
        codes = [*map(code_of.__getitem__, self.places), *np.repeat(np.arange(len(names)), ranks)]
        return Categories(np.array(codes, np.int32), names)
