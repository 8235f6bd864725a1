"""Fits blocks of text onto one screen, by giving some of them a shorter form."""

import io
from collections.abc import Sequence
from typing import NamedTuple

from rich.console import Console, RenderableType

from outroll.report.terminal.shapes import WIDTH

# Of a screen's 50, the rest is for what a command says of its files.
LINES = 45


class Block(NamedTuple):
    forms: Sequence[RenderableType]  # the fullest first
    rank: int = 0  # the lowest has first call on the room
    enough: int = 0  # the forms before this one get only the room that all blocks have left


def fitted(blocks: Sequence[Block], lines: int) -> list[RenderableType]:
    """Each block in the fullest form that leaves room for the shortest of the others."""
    blocks = [block for block in blocks if block.forms]
    heights = [list(map(_height, block.forms)) for block in blocks]
    spare = lines - sum(map(min, heights))
    chosen = [own.index(min(own)) for own in heights]
    by_rank = sorted(range(len(blocks)), key=lambda place: blocks[place].rank)
    for is_first_round in (True, False):
        for place in by_rank:
            own, now = heights[place], chosen[place]
            forms = range(blocks[place].enough if is_first_round else 0, now)
            chosen[place] = next((form for form in forms if own[form] - own[now] <= spare), now)
            spare -= own[chosen[place]] - own[now]
    return [block.forms[form] for block, form in zip(blocks, chosen, strict=True)]


def plain_text(parts: Sequence[RenderableType]) -> str:
    text = io.StringIO()
    console = Console(file=text, width=WIDTH, color_system=None, force_jupyter=False)
    for part in parts:
        console.print(part)
    return "\n".join(row.rstrip() for row in text.getvalue().splitlines())


def _height(part: RenderableType) -> int:
    return plain_text([part]).count("\n") + 1
