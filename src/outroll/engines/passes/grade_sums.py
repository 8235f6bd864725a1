"""What one pass adds up for each grade. It needs no order, so every engine gets it in passing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.stats.tally.tally import Amounts, Array, combined
from outroll.tables.cells.categories import category_key


@dataclass(frozen=True)
class GradeSums:
    """Of the grades that have rows, as (class, grade)."""

    names: list[str]
    amounts: Amounts
    # A channel for each model: its scores, summed by their mass.
    scores: Amounts
    # Each row's grade, kept only where the rows come in clusters.
    codes: Array | None = None

    @staticmethod
    def of(rows: Rows) -> "GradeSums":
        assert rows.grades is not None
        grades, entries = rows.grades.take(slice(None)), rows.entries.without_values()
        count, masses = len(grades.names), entries.amounts().mass.astype(np.float64)
        places = grades.codes + count * ~rows.is_positive
        with np.errstate(over="ignore"):
            weighted = Amounts({model: masses * own for model, own in rows.scores.items()})
        return GradeSums(
            grades.names,
            entries.binned(grades.codes, count),
            weighted.binned(places, 2 * count).map(lambda sums: sums.reshape(2, count)),
            None if rows.clusters is None else grades.codes.copy(),
        )

    @staticmethod
    def join(parts: Sequence["GradeSums"]) -> "GradeSums":
        """A grade is spelled as in the part that has most of it."""
        names = [name for part in parts for name in part.names]
        amounts = combined(np.concatenate, [part.amounts for part in parts], axis=-1)
        scores = combined(np.concatenate, [part.scores for part in parts], axis=-1)
        keys = list(map(category_key, names))
        spelled = {keys[at]: names[at] for at in np.argsort(amounts.cases.sum(axis=0))}
        place_of = {key: place for place, key in enumerate(spelled)}
        places, count = np.array([place_of[key] for key in keys]), len(spelled)
        return GradeSums(
            list(spelled.values()), amounts.binned(places, count), scores.binned(places, count)
        )
