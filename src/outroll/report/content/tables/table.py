"""What a table says, and the sentences that many tables share."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from outroll.report.content.wording import Tone
from outroll.stats.intervals.estimate import Estimate


class Badge(NamedTuple):
    """A verdict in a cell. The page colours it."""

    text: str
    tone: Tone | None = None

    def __str__(self) -> str:
        return self.text


Row = Sequence[str | Badge]


class Table(NamedTuple):
    """`kinds` has a letter for each column. A capital marks one that only the page has room for.

    t: text     n: a number     i: an interval     h: a hint     s: a sentence about the row
    """

    title: str
    header: Sequence[str] = ()
    rows: Sequence[Row] = ()
    kinds: str = ""
    note: str = ""
    lead: str = ""
    # Of more rows, the terminal shows only so many, and the page shows them on request.
    most: int | None = None
    # Whether it holds only for the values as they were judged, which a page's reader can edit.
    is_of_money: bool = False

    def columns(self, kinds: str) -> "Table":
        """With only the columns of those kinds, and of these only those that hold something."""
        places = [
            place
            for place, kind in enumerate(self.kinds)
            if kind in kinds and any(row[place] for row in self.rows)
        ]
        return self._replace(
            header=[self.header[place] for place in places],
            rows=[[row[place] for place in places] for row in self.rows],
            kinds="".join(self.kinds[place] for place in places).lower(),
        )


def sentences(*parts: object) -> str:
    """Those that are not None or empty, as one paragraph."""
    return " ".join(filter(None, (str(part) for part in parts if part is not None)))


def methods(figures: Iterable[Estimate], how: str = "") -> str:
    named = "; ".join(dict.fromkeys(figure.method for figure in figures if figure.method))
    return f"Intervals: {named}{how}." if named else "There is no interval."


def methods_by_title(figures: Mapping[str, Estimate]) -> str:
    """Names each interval's method; the commonest goes last, for all the rest."""
    users: dict[str, list[str]] = {}
    for title, figure in figures.items():
        if figure.method:
            users.setdefault(figure.method, []).append(title.partition(" (")[0])
    if not users:
        return ""
    *others, commonest = sorted(users, key=lambda method: len(users[method]))
    named = [f"{method} for {', '.join(users[method])}" for method in others]
    closing = f"{commonest} for the others" if named else commonest
    return f"Intervals: {'; '.join([*named, closing])}."
