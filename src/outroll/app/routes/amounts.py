"""Amounts on a form that read two ways, such as 1,200."""

from dataclasses import replace
from typing import Any

from fastapi import Request

from outroll.app.controls import LABELS
from outroll.app.runs.settings import Settings
from outroll.app.typed import choices, decimal_mark, settled, typed_number
from outroll.messages.errors import InputError

# Each setting, and the option whose label its field has.
_AMOUNTS = {"earning": "earns", "cost": "costs", "fixed_cost": "fixed_cost", "gap": "gap"}


def mark_of(request: Request) -> str | None:
    return decimal_mark(request.headers.get("accept-language", ""))


def with_amounts_settled(settings: Settings, mark: str | None) -> Settings:
    """They are written anew, so that the run means the same in a browser of another language."""
    texts: dict[str, Any] = {name: settled(getattr(settings, name), mark) for name in _AMOUNTS}
    return replace(settings, **texts)


def amount_answers(settings: Settings, problem: object) -> dict[str, str]:
    """If `problem` asks what an amount means, the answers and the words on their buttons."""
    for name, option in _AMOUNTS.items():
        text = getattr(settings, name)
        try:
            typed_number(text, LABELS[option])
        except InputError as error:
            if str(error) == problem:
                return {f"{name}={one}": words for one, words in choices(text).items()}
    return {}
