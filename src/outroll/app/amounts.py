"""Amounts on a form that read two ways, such as 1,200."""

from dataclasses import replace
from typing import Any

from outroll.app.controls import LABELS
from outroll.app.runs.settings import Settings
from outroll.app.typed import choices, settled
from outroll.messages.message import Message

# Each setting, and the option whose label its field has.
_AMOUNTS = {"earning": "earns", "cost": "costs", "fixed_cost": "fixed_cost", "gap": "gap"}


def with_amounts_settled(settings: Settings, mark: str | None) -> Settings:
    """They are written anew, so that the run means the same in a browser of another language."""
    texts: dict[str, Any] = {name: settled(getattr(settings, name), mark) for name in _AMOUNTS}
    return replace(settings, **texts)


def amount_buttons(problem: Message) -> dict[str, str]:
    """If it asks what an amount means, the answers and the words on their buttons."""
    if problem.key != "bad-amount.ambiguous":
        return {}
    return {
        f"{name}={typed}": words
        for name, option in _AMOUNTS.items()
        if LABELS[option] == problem.fields["control_name"]
        for typed, words in choices(problem.fields["name"]).items()
    }
