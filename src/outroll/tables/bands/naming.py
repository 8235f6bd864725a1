"""What bands of numbers are called."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from outroll.messages.numbers import Speller
from outroll.tables.bands.cutting import Floats

EMPTY = "empty"
# An edge that is not a round number is shown with the fewest of these digits that tell it apart.
_DIGITS = range(3, 7)


class Sides(NamedTuple):
    """The words for what lies below a bound, at it or above, and above it."""

    below: str
    onwards: str
    above: str


AMOUNTS = Sides("under {}", "{} or more", "over {}")
TIMES = Sides("before {}", "{} or later", "after {}")


def between_cuts(
    cuts: list[float], seen: Floats, shown: Speller, sides: Sides | None = AMOUNTS
) -> Callable[[int, int], str]:
    """What to call the bands from one to another, given the ascending values in them all.

    A scale that runs in a circle, as weekdays do, has no `sides`.
    """
    are_whole = not (seen % 1).any()
    firsts = np.searchsorted(seen, [-np.inf, *cuts, np.inf])

    def stretch(first: int, last: int) -> str:
        lowest, highest = seen[firsts[first]], seen[firsts[last + 1] - 1]
        if lowest == highest:
            return shown(lowest)
        if sides is None:
            return f"{shown(lowest)} to {shown(highest)}"
        if first == 0:
            return sides.below.format(shown(cuts[last])) if cuts[last:] else "filled in"
        start = shown(cuts[first - 1])
        if last == len(cuts):
            return sides.onwards.format(start)
        end = shown(cuts[last] - 1) if are_whole else f"under {shown(cuts[last])}"
        return f"{start} to {end}"

    return stretch


def beside_edges(
    edges: list[float], lowest: float, shown: Callable[[list[float]], list[str]], sides: Sides
) -> list[tuple[str, str]]:
    """For each edge, the words for the rows up to it and for those beyond."""
    words = []
    if edges[0] == np.nextafter(lowest, -np.inf):
        [start], edges = shown([lowest]), edges[1:]
        words.append((sides.below.format(start), f"{start} and up"))
    return words + [(f"up to {edge}", sides.above.format(edge)) for edge in shown(edges)]


def rounded_apart(edges: list[float]) -> list[float]:
    digits = next((n for n in _DIGITS if len({f"{v:.{n}g}" for v in edges}) == len(edges)), 6)

    def rounded(edge: float) -> float:
        if float(f"{edge:.6g}") == edge:
            return edge
        return round(edge) if abs(edge) >= 10**digits else float(f"{edge:.{digits}g}")

    return list(map(rounded, edges))


def in_full(bound: float) -> str:
    """Years have no comma."""
    return f"{bound:z,.14g}" if abs(bound) >= 10_000 else f"{bound:z.14g}"


def in_percent(bound: float) -> str:
    return f"{in_full(100 * bound)}%"
