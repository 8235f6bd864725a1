"""The text for a paper, which the full text, the JSON and the page each lay out."""

from dataclasses import dataclass

from outroll.evaluation.assessment import Assessment
from outroll.frozen import Record
from outroll.report.paper.methods import methods
from outroll.report.paper.tables import Table, tables


@dataclass(frozen=True)
class Publication(Record):
    """`methods` cites the `references` by their places, from [1]."""

    methods: str
    references: tuple[str, ...]
    tables: tuple[Table, ...]


def publication(evaluation: Assessment) -> Publication:
    return Publication(*methods(evaluation), tables(evaluation))
