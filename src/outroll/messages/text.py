"""Users' text as it goes into a message, a terminal or a page."""

import unicodedata
from collections.abc import Iterable

LONGEST_QUOTED = 60


def quoted(text: object) -> str:
    """Users' text for a message: short, in quotes, with control characters spelled out."""
    text = str(text)
    # Long names tend to differ at their ends.
    return repr(text if len(text) <= LONGEST_QUOTED else f"{text[:32]}...{text[-25:]}")


def listed(texts: Iterable[object], most: int = 40) -> str:
    texts = list(texts)
    shown = ", ".join(map(quoted, texts[:most]))
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def printable(text: object) -> str:
    """The text with control and direction characters spelled out. Print it as `rich.text.Text`."""
    return "".join(
        char.encode("unicode_escape").decode() if _acts_on_terminal(char) else char
        for char in str(text)
    )


def _acts_on_terminal(char: str) -> bool:
    overrides_direction = "\u202a" <= char <= "\u202e" or "\u2066" <= char <= "\u2069"
    return overrides_direction or unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp")
