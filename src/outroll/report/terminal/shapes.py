"""The few shapes that terminal output is made of. Nothing here reads markup."""

from collections.abc import Iterable, Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from outroll.messages.message import Message
from outroll.messages.text import printable

WIDTH = 80
NARROWEST_TEXT = 13


def line(text: str | Message, style: str = "") -> Text:
    return Text(printable(text), style=style)


def section(title: str, *body: RenderableType | None) -> RenderableType:
    parts = [part for part in body if part is not None]
    return Group(Text(), line(title, "bold"), Padding(Group(*parts), (0, 0, 0, 2), expand=False))


def grid(
    header: Sequence[str],
    rows: Iterable[Sequence[str]],
    align: str,
    narrowest: int = NARROWEST_TEXT,
) -> RenderableType:
    """`align` has an l (text) or an r (numbers) for each column.

    Text wraps if it must, but a number is never broken: the columns that do not fit go into a
    second table, which repeats the first column.
    """
    columns = list(zip(header, *rows, strict=True))
    widths = [
        max(map(len, texts)) if side == "r" else min(max(map(len, texts)), narrowest)
        for texts, side in zip(columns, align, strict=True)
    ]
    parts = [[0]]
    for place in range(1, len(columns)):
        if sum(widths[shown] + 2 for shown in [*parts[-1], place]) > WIDTH:
            parts.append([0])
        parts[-1].append(place)

    tables: list[RenderableType] = []
    for places in parts:
        table = Table(box=None, pad_edge=False, header_style="dim", show_header=any(header))
        for place in places:
            if align[place] == "r":
                table.add_column(line(header[place]), justify="right", no_wrap=True)
            else:
                table.add_column(line(header[place]), overflow="fold")
        for row in zip(*(columns[place][1:] for place in places), strict=True):
            table.add_row(*map(line, row))
        tables += [Text(), table]
    return Group(*tables[1:])
