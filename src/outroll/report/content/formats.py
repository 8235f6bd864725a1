"""What the terminal and the page say of intervals."""

from collections.abc import Iterable

from outroll.messages.numbers import money_text
from outroll.stats.intervals.estimate import Estimate


def money_ends(figure: Estimate, signed: bool = False) -> str:
    return f"{money_text(figure.low, signed)} to {money_text(figure.high, signed)}"


def methods(figures: Iterable[Estimate]) -> str:
    return "; ".join(dict.fromkeys(figure.method for figure in figures if figure.method))
