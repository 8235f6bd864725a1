"""A column's bands and its change, in words."""

from collections import Counter
from functools import partial

import numpy as np

from outroll.messages.numbers import rough_percentage
from outroll.model.features import FEWEST_SHARING, CategoryFeature, DateFeature, NumberFeature
from outroll.monitoring.reference.banded import Banded
from outroll.stats.tally.tally import Array
from outroll.tables.bands.naming import AMOUNTS, EMPTY, TIMES, beside_edges, rounded_apart

_LONGEST_NAME = 40
# In place of a name that may be one customer's text.
_RARE = "a rare value"
_SLIGHT = 0.02


class Words:
    def __init__(self, banded: Banded, now: Array, new_values: Counter[str]) -> None:
        self._banded, feature = banded, banded.feature
        # For each edge, the words for the rows up to it and for those beyond.
        self._sides: list[tuple[str, str]] = []
        if isinstance(feature, CategoryFeature):
            rows = np.maximum(
                now, banded.before if banded.unweighted is None else banded.unweighted
            )
            pairs = zip(feature.names, rows >= FEWEST_SHARING, strict=False)
            names = [_short(name) if is_shared else _RARE for name, is_shared in pairs]
            names.append(_other(feature, new_values))
        elif not len(banded.edges):
            names = ["filled"]
        else:
            sides = TIMES if isinstance(feature, DateFeature) else AMOUNTS
            shown = partial(_shown, feature)
            self._sides = beside_edges(banded.edges.tolist(), feature.low, shown, sides)
            names = [*(below for below, _ in self._sides), self._sides[-1][1]]
        self.names = [*names, EMPTY]

    def summary(self, now: Array) -> str:
        """The plainest sign of the change: the band, or the side of an edge, that gained most."""
        banded, names = self._banded, self.names
        shares = np.array([banded.before / banded.before.sum(), now / now.sum()])
        if not banded.is_category:
            below = shares.cumsum(axis=1)
            below, filled = below[:, :-2], below[:, -2:-1]
            shares = np.hstack([shares[:, -1:], filled, below, filled - below])
            names = [EMPTY, "filled", *(side[end] for end in (0, 1) for side in self._sides)]
        gains = (shares[1] - shares[0]).round(12)
        news = gains
        if not banded.is_category:  # A tail that has emptied or filled tells more than the middle.
            odds = np.log((shares + _SLIGHT) / (1 - shares + _SLIGHT))
            news = (gains * np.abs(odds[1] - odds[0])).round(12)
        # Where nothing moved, any band will do that has rows.
        place = int(np.argmax(np.where(shares.any(axis=0), news, -1)))
        if banded.is_category and -gains.min() > 2 * gains[place]:
            place = int(gains.argmin())  # One value has gone, and many share its rows.
        was, share = map(rough_percentage, shares[:, place].tolist())
        return f"{banded.feature.column}: now {share} {names[place]}, was {was}"


def _other(feature: CategoryFeature, new_values: Counter[str]) -> str:
    shared = (name for name, rows in new_values.items() if rows >= FEWEST_SHARING)
    commonest = sorted(shared, key=lambda name: (-new_values[name], name))[:2]
    examples = ", ".join(map(_short, commonest))
    if examples and len(new_values) == 1 and not feature.pooled:
        return f"{examples} (new)"
    return "rare or " * feature.pooled + "new values" + f" such as {examples}" * bool(examples)


def _shown(feature: NumberFeature | DateFeature, edges: list[float]) -> list[str]:
    if isinstance(feature, DateFeature):
        return list(map(feature.shown, edges))
    return list(
        map(feature.shown_in_full, rounded_apart(edges) if feature.kind == "number" else edges)
    )


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[:22]}...{name[-15:]}"
