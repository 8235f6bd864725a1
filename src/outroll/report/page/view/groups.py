"""Which groups the page lists, and what it needs to know of them."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from outroll.evaluation.assessment import Assessment
from outroll.evaluation.model_result import ModelResult
from outroll.report.content.figures import expected_gain

GROUPS_SHOWN = 40
# So many of the worst in each figure are listed for the best model, and one for each other.
WORST_SHOWN = 3

# Each is lowest for the worst group.
_MERITS: tuple[Callable[[ModelResult], float | None], ...] = (
    lambda member: member.auc.value,
    # A small group is easily the lowest by luck, and must not hide one that is surely low.
    lambda member: member.auc.high,
    lambda member: member.metrics["recall"].value,
    lambda member: member.metrics["specificity"].value,
    lambda member: member.metrics["precision"].value,
    lambda member: member.metrics["accuracy"].value,
    lambda member: expected_gain(member.money) if member.money else None,
)


class Gains(NamedTuple):
    of_groups: float
    of_whole: float

    @property
    def add_up(self) -> bool:
        return math.isclose(self.of_groups, self.of_whole, rel_tol=1e-9, abs_tol=1e-9)


def shown_groups(evaluation: Assessment) -> list[str]:
    """The worst, those of the widest gaps, and then the largest; in their own order."""
    groups = evaluation.groups
    if len(groups) <= GROUPS_SHOWN:
        return list(groups)
    shown = {*_worst(evaluation), *(name for gap in evaluation.gaps for name in (gap.a, gap.b))}
    others = sorted((name for name in groups if name not in shown), key=lambda n: -groups[n].rows)
    shown.update(others[: max(GROUPS_SHOWN - len(shown), GROUPS_SHOWN // 4)])
    return [name for name in groups if name in shown]


def _worst(evaluation: Assessment) -> Iterator[str]:
    for model in evaluation.models:
        members = {name: group[model.name] for name, group in evaluation.groups.items()}
        for merit in _MERITS:
            known = {name: value for name, m in members.items() if (value := merit(m)) is not None}
            ascending = sorted(known, key=known.__getitem__)
            yield from ascending[: WORST_SHOWN if model is evaluation.best else 1]


def gains(evaluation: Assessment, model: ModelResult) -> Gains:
    """Over all groups, listed or not."""
    assert model.money is not None
    parts = (group[model.name].money for group in evaluation.groups.values())
    summed = math.fsum(expected_gain(money) or 0 for money in parts if money is not None)
    return Gains(summed, expected_gain(model.money) or 0)
