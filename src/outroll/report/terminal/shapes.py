"""The few shapes that terminal output is made of. Nothing here reads markup."""

import rich.table
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from outroll.messages.message import Message
from outroll.messages.text import printable
from outroll.report.content.outputs import JSON
from outroll.report.content.tables.table import Table

WIDTH = 80
NARROWEST_TEXT = 13


def line(text: object, style: str = "") -> Text:
    return Text(printable(text), style=style)


def paragraph(text: object, style: str = "") -> RenderableType:
    return Group(Text(), line(text, style))


def section(title: str, *body: RenderableType | None) -> RenderableType:
    parts = [part for part in body if part is not None]
    return Group(paragraph(title, "bold"), Padding(Group(*parts), (0, 0, 0, 2), expand=False))


def laid_out(table: Table, narrowest: int = NARROWEST_TEXT) -> RenderableType:
    shown = table._replace(rows=table.rows[: table.most])
    more = len(table.rows) - len(shown.rows)
    return section(
        table.title,
        line(table.lead) if table.lead else None,
        grid(shown, narrowest),
        *(line(sentence) for row in shown.columns("s").rows for sentence in row),
        line(Message("in-json.rows", more=more, json=JSON)) if more else None,
        line(table.note, "dim") if table.note else None,
    )


def grid(table: Table, narrowest: int = NARROWEST_TEXT) -> RenderableType:
    """Its columns alone.

    Text wraps if it must, but a number is never broken: the columns that do not fit go into a
    second table, which repeats the first column.
    """
    table = table.columns("tnih")
    if not table.kinds:
        return Group()
    columns = [list(map(str, cells)) for cells in zip(table.header, *table.rows, strict=True)]
    is_number = [kind in "ni" for kind in table.kinds]
    widths = [
        max(map(len, texts)) if is_whole else min(max(map(len, texts)), narrowest)
        for texts, is_whole in zip(columns, is_number, strict=True)
    ]
    parts = [[0]]
    for place in range(1, len(columns)):
        if sum(widths[shown] + 2 for shown in [*parts[-1], place]) > WIDTH:
            parts.append([0])
        parts[-1].append(place)

    drawn: list[RenderableType] = []
    for places in parts:
        part = rich.table.Table(
            box=None, pad_edge=False, header_style="dim", show_header=any(table.header)
        )
        for place in places:
            if is_number[place]:
                part.add_column(line(table.header[place]), justify="right", no_wrap=True)
            else:
                part.add_column(line(table.header[place]), overflow="fold")
        for row in zip(*(columns[place][1:] for place in places), strict=True):
            part.add_row(*map(line, row))
        drawn += [Text(), part]
    return Group(*drawn[1:])
