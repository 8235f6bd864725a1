"""The one pass over the input, which leaves it on disk as sorted runs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from outroll.engines.disk.runs import Segment
from outroll.engines.disk.spill import SpillFile
from outroll.engines.passes.rows import Rows
from outroll.engines.survey import split_by_group
from outroll.machine.memory import keep_freed_memory
from outroll.machine.threads import behind, one_behind, usable_cores
from outroll.stats.kernels.sorting import (
    sort_by_class,
    sort_by_class_carrying,
    split_by_class,
)
from outroll.stats.tally.entries import concatenated
from outroll.stats.tally.tally import Array
from outroll.tables.cells.categories import join_categories

# Some neighbouring rows of the input: for each model, the segments of the classes present.
SortedRun = dict[str, list[Segment]]
# Those of each group, and of all rows under None.
Runs = dict[str | None, list[SortedRun]]

# One can sort while the other writes. More would wait for the reader.
_PLAIN_THREADS = 2


def write_runs(batches: Iterable[Rows], file: SpillFile, run_rows: int) -> Runs:
    """Runs are sorted and written while the next is read."""
    batches = filter(len, batches)
    if (first := next(batches, None)) is None:
        return {}
    is_plain = first.groups is None and not first.quantities and len(first.scores) == 1
    model, batches = next(iter(first.scores)), chain(iter([first]), batches)
    del first  # It holds its batch of the table.
    if is_plain:
        return {None: [{model: run} for run in _plain_runs(batches, model, file, run_rows)]}
    return _carrying_runs(batches, file, run_rows)


class _Split(NamedTuple):
    """The scores of a run: the negatives before `front`, and the positives from `back` on."""

    space: Array
    front: int
    back: int


def _plain_runs(
    batches: Iterable[Rows], model: str, file: SpillFile, run_rows: int
) -> Iterator[list[Segment]]:
    # Memory that is used again is much faster to fill than fresh.
    spare: list[Array] = []
    keep_freed_memory(2 * run_rows)

    def splits() -> Iterator[_Split]:
        """Each batch is split while it is still in the cache."""
        space, front, back = np.empty(0), 0, 0
        for rows in batches:
            if len(rows) > back - front:
                if len(space):
                    yield _Split(space, front, back)
                space = spare.pop()[:run_rows] if spare else np.empty(run_rows)
                if len(rows) > len(space):
                    space = np.empty(len(rows))
                front, back = 0, len(space)
            positives = split_by_class(rows.scores[model], rows.is_positive, space[front:back])
            front, back = front + len(rows) - positives, back - positives
        yield _Split(space, front, back)

    def write(split: _Split) -> list[Segment]:
        positives, negatives = split.space[split.back :], split.space[: split.front]
        positives.sort()
        negatives.sort()
        segments = _written([{"scores": positives}, {"scores": negatives}], file)
        spare.append(split.space)
        return segments

    return behind(write, splits(), min(_PLAIN_THREADS, usable_cores()))


def _carrying_runs(batches: Iterable[Rows], file: SpillFile, run_rows: int) -> Runs:
    runs: Runs = defaultdict(list)

    def write(gathered: list[Rows]) -> None:
        rows = _concatenate(gathered)
        gathered.clear()
        for key, members in chain([(None, rows)], split_by_group(rows)):
            runs[key].append(
                {name: _written(_sides(members, name), file) for name in members.scores}
            )

    one_behind(write, _gathered(batches, run_rows))
    return runs


def _gathered(batches: Iterable[Rows], run_rows: int) -> Iterator[list[Rows]]:
    waiting: list[Rows] = []
    for rows in batches:
        if waiting and sum(map(len, waiting)) + len(rows) > run_rows:
            yield waiting
            waiting = []
        waiting.append(replace(rows, table=None, taken=None, grades=None))
    if waiting:
        yield waiting


def _sides(rows: Rows, model: str) -> list[dict[str, Array]]:
    """The columns of the positives and of the negatives, by ascending score."""
    scores, paired = rows.scores[model], len(rows.scores) > 1
    if not rows.quantities and not paired:
        return [{"scores": ordered} for ordered in sort_by_class(scores, rows.is_positive)]
    return [
        {"scores": ordered}
        | {name: values[order] for name, values in rows.quantities.items()}
        | ({"rows": order} if paired else {})
        for ordered, order in sort_by_class_carrying(scores, rows.is_positive)
    ]


def _written(sides: list[dict[str, Array]], file: SpillFile) -> list[Segment]:
    return [
        Segment(file, is_positive, columns)
        for is_positive, columns in zip((True, False), sides, strict=True)
        if len(columns["scores"])
    ]


def _concatenate(batches: Sequence[Rows]) -> Rows:
    groups = [batch.groups for batch in batches if batch.groups is not None]
    return Rows(
        np.concatenate([batch.is_positive for batch in batches]),
        concatenated([batch.scores for batch in batches]),
        concatenated([batch.quantities for batch in batches]),
        groups=join_categories(groups) if groups else None,
    )
