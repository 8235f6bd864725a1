"""Scores that are not to be read the usual way: `lower` and `marker`.

A score under `lower` is negated as it is read, which is exact. So for every engine and formula
a higher score means positive, and `Basis.as_given` turns back whatever is shown.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from outroll.messages.errors import InputError
from outroll.stats.thresholds.cutoffs import Percentage
from outroll.tables.names import matching
from outroll.tables.scores.cells import divided

# The names of some scores, or True for all of them.
Which = bool | str | Iterable[str] | None


class Scales(NamedTuple):
    """By the models' names."""

    lower: frozenset[str] = frozenset()
    # No probabilities, whatever their span. Those under `lower` are among them.
    markers: frozenset[str] = frozenset()
    # What probabilities in a unit such as percent were divided by.
    divisors: tuple[tuple[str, int], ...] = ()

    def has_probabilities(self, name: str, span: tuple[float, float]) -> bool:
        return is_probability(span) and name not in self.markers

    def cutoff(self, name: str, given: float, span: tuple[float, float]) -> float:
        """A threshold as the engines have the scores.

        For scores in percent, 2 and 0.02 both mean 2%, as long as only one reading meets them.
        """
        divisor = dict(self.divisors).get(name, 1)
        if isinstance(given, Percentage):
            if not is_probability((-span[1], -span[0]) if name in self.lower else span):
                raise InputError("threshold-unit.percentage", name=name)
        elif divisor > 1:
            in_unit = float(divided(given, divisor))
            if given > 1 or (in_unit >= span[0] and given > span[1]):
                return in_unit
            if given and in_unit >= span[0]:
                raise InputError(
                    "threshold-unit.two-ways",
                    given=given,
                    name=name,
                    probability_number=f"{100 * given:g}%",
                    in_unit_number=f"{100 * in_unit:g}%",
                )
        return float(self.turned(name, given))

    def turned(self, name: str, scores: Any) -> Any:
        """From the user's units to the engines', or back."""
        return negated(scores) if name in self.lower else scores


@dataclass(frozen=True)
class StatedScales:
    """As the user spelled them."""

    lower: tuple[str, ...] | bool = False
    marker: tuple[str, ...] | bool = False

    @staticmethod
    def parse(lower: Which, marker: Which) -> "StatedScales":
        return StatedScales(_parsed("lower", lower), _parsed("marker", marker))

    @property
    def names(self) -> list[str]:
        return [name for own in (self.lower, self.marker) if type(own) is tuple for name in own]

    def covers(self, name: str, among: Sequence[str]) -> bool:
        is_all = self.lower is True or self.marker is True
        return is_all or any(matching(own, among) == [name] for own in self.names)

    def of(self, scores: Sequence[str], saved: Collection[str]) -> Scales:
        lower = _resolved("lower", self.lower, scores, saved)
        return Scales(lower, lower | _resolved("marker", self.marker, scores, saved))


def is_probability(span: tuple[float, float]) -> bool:
    return span[0] >= 0 and span[1] <= 1


def negated(scores: Any) -> Any:
    """Never −0.0, which would be shown with its sign."""
    return 0.0 - scores


def score_named(option: str, name: str, scores: Sequence[str]) -> str:
    found = matching(name, scores)
    if len(found) != 1:
        raise InputError("not-a-score", option=option, name=name, names=list(scores))
    return found[0]


def _parsed(option: str, given: Any) -> tuple[str, ...] | bool:
    if given is None or isinstance(given, bool):
        return bool(given)
    names = tuple(given) if isinstance(given, list | tuple | set | frozenset) else (given,)
    if not all(isinstance(name, str) for name in names):
        raise InputError("not-score-names", option=option, keyword_word=option)
    return names


def _resolved(
    option: str, stated: tuple[str, ...] | bool, scores: Sequence[str], saved: Collection[str]
) -> frozenset[str]:
    if isinstance(stated, bool):
        names = list(scores) * stated
    else:
        names = [score_named(option, name, scores) for name in stated]
    if models := [name for name in names if name in saved]:
        raise InputError("not-for-saved-model", option=option, name=models[0])
    return frozenset(names)
