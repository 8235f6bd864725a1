"""Which verdicts a finding takes back, as its declaration says, and its words as their cause."""

from typing import Literal

from outroll.messages.catalogue import ENGLISH
from outroll.messages.message import Message


def undermines(code: str | None, verdict: Literal["dice", "money", "comparison"]) -> bool:
    """Rows that flatter a model can still show that it fails, but not that it works."""
    return code is not None and verdict in ENGLISH.findings[code].undermines


def cause(code: str, model: str) -> str:
    """It completes "Undecided: ...". `model` is a quoted name, or a word such as "it"."""
    return str(Message(f"{code}.cause", name=Message("as-said", word=model)))
