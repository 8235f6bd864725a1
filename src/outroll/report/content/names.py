"""Long names made short, and still told apart."""

from collections import defaultdict
from collections.abc import Iterable

# Of what alike names share, so much stays before the place where they part.
_LEAD_IN = 4


def short_names(names: Iterable[str], most: int) -> dict[str, str]:
    """Each name in at most that many characters, and no two the same."""
    short = {name: _without_middle(name, most) for name in names}
    for alike in _alike(short):
        parting = _parting(alike)
        for name in alike:
            short[name] = _around(name, parting, most)
    for alike in _alike(short):
        for number, name in enumerate(alike, 1):
            mark = f" ({number})"
            short[name] = _without_middle(short[name], most - len(mark)) + mark
    return short


def _without_middle(text: str, most: int) -> str:
    tail = (most - 1) // 2
    return text if len(text) <= most else f"{text[: most - 1 - tail]}…{text[-tail:]}"


def _parting(texts: list[str]) -> int:
    """The first place at which they are not all the same."""
    columns = enumerate(zip(*texts, strict=False))
    return next((place for place, chars in columns if len(set(chars)) > 1), min(map(len, texts)))


def _around(text: str, place: int, most: int) -> str:
    if len(text) <= most:
        return text
    head = most // 3
    rest, room = text[max(place - _LEAD_IN, head) :], most - head - 1
    return f"{text[:head]}…{rest if len(rest) <= room else rest[: room - 1] + '…'}"


def _alike(short: dict[str, str]) -> list[list[str]]:
    by_text = defaultdict(list)
    for name, text in short.items():
        by_text[text].append(name)
    return [names for names in by_text.values() if len(names) > 1]
