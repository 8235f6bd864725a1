"""The rows that the page shows: each model's most confident mistakes, and evenly spaced rows."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.frozen import Word
from outroll.machine.chunks import CHUNK_ROWS
from outroll.machine.threads import in_threads
from outroll.messages.message import Message
from outroll.stats.tally.tally import Array

MISTAKES_SHOWN = 10
SAMPLE_SHOWN = 30
GLANCED_ROWS = 1 << 14


class Reason(Word):
    HIGHEST_NEGATIVE = "highest negative"
    LOWEST_POSITIVE = "lowest positive"
    SAMPLE = "sample"


# A score times this is lowest for the worst mistake.
_SIGNS = {Reason.HIGHEST_NEGATIVE: -1, Reason.LOWEST_POSITIVE: 1}


@dataclass(frozen=True)
class Example:
    """`row` is the position in the input. `id` is None unless a column was asked to name it.

    `place` is where the user finds the row, such as "line 17 of a.csv"; None if not in a file.
    """

    reason: Reason
    row: int
    is_positive: bool
    score: float
    id: str | None = None
    place: Message | None = None
    features: dict[str, str | None] = field(default_factory=dict)


def sample_places(rows: int) -> Array:
    return np.unique(np.arange(SAMPLE_SHOWN) * rows // SAMPLE_SHOWN)


class ExampleRows:
    """The examples among a whole input or one batch. They are copied out at once."""

    def __init__(self, rows: Rows, sampled: Array) -> None:
        self._picked = {model: _pick(rows, model, sampled) for model in rows.scores}
        self._shown = sorted({one.row for picked in self._picked.values() for one in picked})
        table = None if rows.table is None else rows.table.take(self._shown)
        self._unlisted = {rows.id_column, *(table.hidden_columns if table else ())}
        self._ids = table.few_texts(rows.id_column) if table and rows.id_column else None
        self._places = (
            [table.where(n) for n in range(len(table))] if table and table.paths else None
        )
        self._excerpt = table.excerpt() if table else dict

    def __call__(self, model: str, features: bool) -> list[Example]:
        columns = self._excerpt() if features else {}

        def described(example: Example) -> Example:
            place = self._shown.index(example.row)
            others = {c: texts[place] for c, texts in columns.items() if c not in self._unlisted}
            name = None if self._ids is None else self._ids[place] or ""
            where = None if self._places is None else self._places[place]
            return replace(example, id=name, place=where, features=others)

        return list(map(described, self._picked[model]))


def join_examples(earlier: list[Example], later: list[Example], start: int) -> list[Example]:
    """The examples of two stretches of rows, of which the later begins at `start`."""
    both, kept = [*earlier, *(replace(one, row=start + one.row) for one in later)], []
    for reason in Reason:
        some = [one for one in both if one.reason is reason]
        if reason in _SIGNS:
            some = sorted(some, key=lambda one: _SIGNS[one.reason] * one.score)[:MISTAKES_SHOWN]
        kept += some
    return kept


def _pick(rows: Rows, model: str, sampled: Array) -> list[Example]:
    scores, spread = rows.scores[model], in_threads if len(rows) > CHUNK_ROWS else map
    chosen = [*spread(partial(_mistakes, scores, rows.is_positive), _SIGNS.values()), sampled]
    places = np.concatenate(chosen)
    reasons = [reason for reason, some in zip(Reason, chosen, strict=True) for _ in some]
    in_input = places if rows.taken is None else rows.taken[places]
    return [
        Example(reason, int(row), bool(rows.is_positive[place]), float(scores[place]))
        for reason, place, row in zip(reasons, places, in_input, strict=True)
    ]


def _mistakes(scores: Array, is_positive: Array, sign: int) -> Array:
    """The worst few, earliest first among ties. A glance at some rules out nearly all the rest."""
    among, step = is_positive if sign > 0 else ~is_positive, 1 + len(scores) // GLANCED_ROWS
    glanced = np.sort(scores[::step][among[::step]])[::sign]
    bar = glanced[MISTAKES_SHOWN] if len(glanced) > MISTAKES_SHOWN else sign * np.inf
    index = np.flatnonzero((scores < bar if sign > 0 else scores > bar) & among)
    if len(index) < MISTAKES_SHOWN:
        index = np.append(index, np.flatnonzero((scores == bar) & among)[:MISTAKES_SHOWN])
    return index[np.argsort(sign * scores[index], kind="stable")[:MISTAKES_SHOWN]]
