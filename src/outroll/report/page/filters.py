"""Numbers as the page's templates show them. assets/format.js does the same for those that move."""

from collections.abc import Callable
from functools import partial
from typing import Any

from outroll.messages.numbers import percentage
from outroll.messages.text import quoted
from outroll.report.content import formats
from outroll.report.content.formats import UNDEFINED, number
from outroll.report.content.thresholds import threshold_label
from outroll.stats.intervals.estimate import Estimate


def percent(share: float | None) -> str:
    return UNDEFINED if share is None else percentage(share)


def decimal(value: float | None, digits: int = 3) -> str:
    return number(value, digits).replace("-", "−")


def interval(figure: Estimate, style: str = "decimal") -> str:
    spell = FILTERS[style]
    return UNDEFINED if figure.low is None else f"{spell(figure.low)} to {spell(figure.high)}"


FILTERS: dict[str, Callable[..., Any]] = {
    "amount": formats.amount,
    "decimal": decimal,
    "exact": formats.threshold_text,
    "interval": interval,
    "methods": lambda figures: formats.methods(figures) or "none",
    "its_threshold": partial(threshold_label, about="≈"),
    "p_text": formats.p_text,
    "p_value": formats.p_number,
    "percent": percent,
    "quoted": quoted,
    "spelled": lambda value, style: FILTERS[style](value),
    "threshold": partial(formats.short_threshold, about="≈"),
}
