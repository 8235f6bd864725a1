"""What `require` can ask of a check."""

from collections.abc import Mapping
from typing import Any

from outroll.evaluation.findings.requirements import Requirement
from outroll.evaluation.settings.conditions import WORTH_IT
from outroll.messages.errors import InputError
from outroll.messages.text import listed
from outroll.monitoring.drift.population import Population, Stability
from outroll.monitoring.performance.performance import Doubt, Performance, Standing

HOLDS, SAME = "holds", "same"
CONDITIONS = HOLDS, WORTH_IT, SAME
_MONEY_WORDS = {Standing.HOLDS: "worth it", Standing.WORSE: "not worth it"}
_PART_WORDS = {
    "ranking": "ranking",
    "positives": "number of positives",
    "money": "money",
    "grades": "grades",
}
_DOUBT_WORDS = {
    Doubt.OWN_ROWS: "on rows that the model seems to have been trained on",
    Doubt.FAILED_JOIN: "with most outcomes not joined to their rows",
    Doubt.BROKEN_COLUMNS: "with a column that looks broken",
    Doubt.PENDING: "with many outcomes not in yet",
}

Judged = tuple[Population, Performance | None]


def parse_conditions(given: Any) -> tuple[str, ...]:
    texts = [given] if isinstance(given, str) else list(given or ())
    for text in texts:
        if str(text).strip().lower() not in CONDITIONS:
            raise InputError("bad-check-condition", name=str(text))
    return tuple(dict.fromkeys(text.strip().lower() for text in texts))


def requirement(
    condition: str, whole: Judged, periods: Mapping[str, Judged], model: str
) -> Requirement:
    """All rows together must meet it, and no period may clearly fail it."""
    good, bad = {
        SAME: (Stability.SAME, Stability.CHANGED),
        HOLDS: (Standing.HOLDS, Standing.WORSE),
        WORTH_IT: tuple(_MONEY_WORDS.values()),
    }[condition]
    verdict = _verdict(condition, *whole)
    failing = [name for name, own in periods.items() if _verdict(condition, *own) == bad]
    found = f'the verdict is "{verdict}"' if verdict else "no outcome is in yet"
    if condition != SAME and (judged := whole[1]) is not None:
        if judged.doubt is not None:
            found += f", {_DOUBT_WORDS[judged.doubt]}"
        elif condition == HOLDS and verdict != good:
            parts = judged.parts.to_dict()
            words = [word for part, word in _PART_WORDS.items() if parts[part] == verdict]
            found += f" on the {' and the '.join(words)}"
    if failing and verdict != bad:
        found += f' for all rows together, but "{bad}" in {listed(failing, 5)}'
    return Requirement(condition, verdict == good and not failing, found, model)


def _verdict(condition: str, population: Population, found: Performance | None) -> str | None:
    if condition == SAME:
        return population.verdict
    if found is None:
        return None
    if condition == HOLDS:
        return found.verdict
    return _MONEY_WORDS.get(found.parts.money or Standing.UNDECIDED, "undecided")
