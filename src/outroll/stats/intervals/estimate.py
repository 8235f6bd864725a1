"""A figure with its interval."""

import math
import numbers
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, SupportsFloat, overload

from outroll.frozen import Word
from outroll.messages.numbers import UNDEFINED, digits_apart


def defined(number: Any) -> float | None:
    """A plain float, or None for what has no finite value."""
    return float(number) if number is not None and math.isfinite(number) else None


@dataclass(frozen=True)
class Estimate:
    """`value` is None where the figure is undefined, and the ends where there is no interval.

    `method` names how the interval was made. `float()` gives the value, or NaN if it is undefined.
    `<`, `>` and `round` go by that number, so an undefined figure meets no bound.
    """

    value: float | None
    low: float | None = None
    high: float | None = None
    method: str | None = None
    se: float | None = None

    def __float__(self) -> float:
        return math.nan if self.value is None else self.value

    def __lt__(self, other: SupportsFloat) -> bool:
        return self._compared(operator.lt, other)

    def __le__(self, other: SupportsFloat) -> bool:
        return self._compared(operator.le, other)

    def __gt__(self, other: SupportsFloat) -> bool:
        return self._compared(operator.gt, other)

    def __ge__(self, other: SupportsFloat) -> bool:
        return self._compared(operator.ge, other)

    def _compared(self, holds: Callable[[float, float], bool], other: object) -> Any:
        if not isinstance(other, Estimate | numbers.Real):
            return NotImplemented
        return holds(float(self), float(other))

    @overload
    def __round__(self, /) -> int: ...

    @overload
    def __round__(self, digits: int, /) -> float: ...

    def __round__(self, digits: int | None = None, /) -> float:
        return round(float(self), digits)

    def __format__(self, spec: str) -> str:
        if self.value is None:
            return UNDEFINED
        return format(self.value, spec) if spec else str(self)

    def __str__(self) -> str:
        if self.value is None:
            return UNDEFINED
        digits = digits_apart(self, 4, "g")
        ends = "" if self.low is None else f" [{self.low:.{digits}g}, {self.high:.{digits}g}]"
        return f"{self.value:.{digits}g}{ends}"

    def to_dict(self) -> dict[str, Any]:
        known = {"value": self.value, "low": self.low, "high": self.high, "method": self.method}
        return known if self.se is None else known | {"se": self.se}


def estimate(
    value: Any, low: Any = None, high: Any = None, method: str | None = None, se: Any = None
) -> Estimate:
    """An Estimate from raw numbers. The interval always holds the value."""
    value, low, high = defined(value), defined(low), defined(high)
    if value is None or low is None or high is None:
        return Estimate(value)
    return Estimate(value, min(low, value), max(high, value), method, defined(se))


def shifted(figure: Estimate, by: float) -> Estimate:
    value, low, high = (
        None if x is None else float(x + by) for x in (figure.value, figure.low, figure.high)
    )
    return Estimate(value, low, high, figure.method, figure.se)


def reaching_over(figure: Estimate, other: Estimate) -> Estimate:
    """The figure, with an interval that holds the other's too."""
    if figure.low is None or figure.high is None or other.low is None or other.high is None:
        return figure
    return replace(figure, low=min(figure.low, other.low), high=max(figure.high, other.high))


def mover(a: Estimate, b: Estimate, correlation: float, method: str) -> Estimate:
    """The interval of a − b from those of a and b (Zou and Donner 2008)."""
    difference = float(a) - float(b)
    if a.low is None or a.high is None or b.low is None or b.high is None:
        return estimate(difference)

    def reach(one: float, other: float) -> float:
        return math.sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0))

    low = difference - reach(float(a) - a.low, b.high - float(b))
    return estimate(
        difference, low, difference + reach(a.high - float(a), float(b) - b.low), method
    )


class Side(Word):
    """The verdict on a difference a − b: which of the two is clearly higher."""

    A = "a"
    B = "b"
    UNDECIDED = "undecided"


def side_of_zero(figure: Estimate) -> Side:
    if figure.low is None or figure.high is None or figure.low <= 0 <= figure.high:
        return Side.UNDECIDED
    return Side.A if figure.low > 0 else Side.B
