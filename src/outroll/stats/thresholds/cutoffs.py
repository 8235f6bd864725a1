"""A threshold for each score: "a=0.22,b=4"."""

import math
import re
from collections.abc import Mapping
from typing import Any

from outroll.messages.errors import InputError

# A name may hold commas. One that ends in < or > is the start of a rule.
_ONE = r"([^=]*[^=<>\s])\s*=\s*([^,=]+)"
# Alone before an equals sign, these are a rule or a slip in one.
_RULES = ("top", "precision", "ppv", "recall", "fallout", "sensitivity", "specificity")


class Percentage(float):
    """A threshold that was written as 5%, and so is a probability whatever the scores' unit."""


def read_threshold(given: Any) -> float:
    """NaN if it is no number."""
    try:
        if isinstance(given, str) and given.strip().endswith("%"):
            return Percentage(f"{given.strip()[:-1].strip()}e-2")
        return float(given)
    except (TypeError, ValueError):
        return math.nan


def parse_cutoffs(given: Any) -> dict[str, float] | None:
    """By the names as they were typed. None if this is one threshold or rule for all."""
    if isinstance(given, Mapping):
        pairs = [(str(name), value) for name, value in given.items()]
    elif isinstance(given, str) and _names_scores(given):
        if not re.fullmatch(rf"{_ONE}(,{_ONE})*", given.strip()):
            raise InputError("bad-threshold.by-score", name=str(given))
        pairs = [(name.strip(), value) for name, value in re.findall(f"{_ONE},?", given)]
    else:
        return None
    pairs = [(name, read_threshold(value)) for name, value in pairs]
    if not pairs or not all(math.isfinite(value) for _, value in pairs):
        raise InputError("bad-threshold.by-score", name=str(given))
    return once_each(pairs)


def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    names = [name for name, _ in pairs]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError("bad-threshold.twice", name=twice[0])
    return dict(pairs)


def _names_scores(text: str) -> bool:
    if (first := re.match(_ONE, text)) is None:
        return False
    return first[1].strip().lower() not in _RULES or text.count("=") > 1
