"""The few shapes that terminal output is made of. Nothing here reads markup."""

from collections.abc import Iterable, Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from outroll.report.text import plain


def line(text: str, style: str = "") -> Text:
    return Text(plain(text), style=style)


def section(title: str, *body: RenderableType | None) -> RenderableType:
    parts = [part for part in body if part is not None]
    return Group(Text(), line(title, "bold"), Padding(Group(*parts), (0, 0, 0, 2), expand=False))


def grid(header: Sequence[str], rows: Iterable[Sequence[str]], align: str) -> Table:
    """`align` has an l or an r for each column. Text wraps if it must; nothing is cut off."""
    table = Table(box=None, pad_edge=False, header_style="dim", show_header=any(header))
    for title, side in zip(header, align, strict=True):
        table.add_column(line(title), justify="left" if side == "l" else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(line, row))
    return table
