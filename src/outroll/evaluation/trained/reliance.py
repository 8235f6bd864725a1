"""Whether a model goes by the very column that its groups are compared by."""

from dataclasses import dataclass

from outroll.frozen import Record


@dataclass(frozen=True)
class Reliance(Record):
    """Of `rows` decisions, `turned` change when `column` alone takes another of its values."""

    model: str
    column: str
    learnt: bool
    turned: int
    rows: int  # all that were judged, or an even sample of very many
