"""A column's bands and its change, in words."""

from collections import Counter

import numpy as np

from outroll.model.features import FEWEST_SHARING, CategoryFeature, DateFeature, NumberFeature
from outroll.monitoring.reference.bands import Banded
from outroll.stats.tally.tally import Array

_LONGEST_NAME = 40
# In place of a name that may be one customer's text.
_RARE = "a rare value"
_SLIGHT = 0.02
# An edge that is not a round number is shown with the fewest of these digits that tell it apart.
_DIGITS = range(3, 7)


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
            self._sides = _sides(feature, banded.edges.tolist())
            names = [*(below for below, _ in self._sides), self._sides[-1][1]]
        self.names = [*names, "empty"]

    def summary(self, now: Array) -> str:
        """The plainest sign of the change: the band, or the side of an edge, that gained most."""
        banded, names = self._banded, self.names
        shares = np.array([banded.before / banded.before.sum(), now / now.sum()])
        if not banded.is_category:
            below = shares.cumsum(axis=1)
            below, filled = below[:, :-2], below[:, -2:-1]
            shares = np.hstack([shares[:, -1:], filled, below, filled - below])
            names = ["empty", "filled", *(side[end] for end in (0, 1) for side in self._sides)]
        gains = (shares[1] - shares[0]).round(12)
        news = gains
        if not banded.is_category:  # A tail that has emptied or filled tells more than the middle.
            odds = np.log((shares + _SLIGHT) / (1 - shares + _SLIGHT))
            news = (gains * np.abs(odds[1] - odds[0])).round(12)
        # Where nothing moved, any band will do that has rows.
        place = int(np.argmax(np.where(shares.any(axis=0), news, -1)))
        if banded.is_category and -gains.min() > 2 * gains[place]:
            place = int(gains.argmin())  # One value has gone, and many share its rows.
        earlier, share = shares[:, place].tolist()
        return (
            f"{banded.feature.column}: now {percent(share)} {names[place]}, was {percent(earlier)}"
        )


def percent(share: float) -> str:
    """Only none shows as 0% and only all as 100%."""
    if 1e-14 < share < 0.0095:
        return f"{share:.1%}" if share >= 0.0005 else "under 0.1%"
    return "over 99%" if 0.995 <= share < 1 - 1e-14 else f"{share:z.0%}"


def _other(feature: CategoryFeature, new_values: Counter[str]) -> str:
    shared = (name for name, rows in new_values.items() if rows >= FEWEST_SHARING)
    commonest = sorted(shared, key=lambda name: (-new_values[name], name))[:2]
    examples = ", ".join(map(_short, commonest))
    if examples and len(new_values) == 1 and not feature.pooled:
        return f"{examples} (new)"
    return "rare or " * feature.pooled + "new values" + f" such as {examples}" * bool(examples)


def _sides(feature: NumberFeature | DateFeature, edges: list[float]) -> list[tuple[str, str]]:
    is_date, sides = isinstance(feature, DateFeature), []
    if edges[0] == np.nextafter(feature.low, -np.inf):
        [lowest] = _shown(feature, [feature.low])
        sides, edges = (
            [(f"{'before' if is_date else 'under'} {lowest}", f"{lowest} and up")],
            edges[1:],
        )
    over = "after" if is_date else "over"
    return sides + [(f"up to {shown}", f"{over} {shown}") for shown in _shown(feature, edges)]


def _shown(feature: NumberFeature | DateFeature, values: list[float]) -> list[str]:
    if isinstance(feature, DateFeature):
        return list(map(feature.shown, values))
    digits = next((n for n in _DIGITS if len({f"{v:.{n}g}" for v in values}) == len(values)), 6)

    def rounded(value: float) -> float:
        if feature.kind != "number" or float(f"{value:.6g}") == value:
            return value
        return round(value) if abs(value) >= 10**digits else float(f"{value:.{digits}g}")

    return [feature.shown_in_full(rounded(value)) for value in values]


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[:22]}...{name[-15:]}"
