"""The one pass over the input, which leaves it on disk as sorted runs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from outroll.engines.disk.runs import Segment
from outroll.engines.disk.spill import SpillFile
from outroll.engines.passes.rows import Rows
from outroll.engines.survey import split_by_group
from outroll.machine.threads import one_behind
from outroll.stats.kernels.sorting import (
    sort_batches_by_class,
    sort_by_class,
    sort_by_class_carrying,
)
from outroll.stats.tally.entries import concatenated
from outroll.stats.tally.tally import Array
from outroll.tables.cells.categories import join_categories

# Some neighbouring rows of the input: for each model, the segments of the classes present.
SortedRun = dict[str, list[Segment]]
# Those of each group, and of all rows under None.
Runs = dict[str | None, list[SortedRun]]


def write_runs(batches: Iterable[Rows], file: SpillFile, run_rows: int) -> Runs:
    """One run is sorted and written while the next is read."""
    runs: Runs = defaultdict(list)
    space = np.empty(run_rows)

    def write(gathered: list[Rows]) -> None:
        first = gathered[0]
        if first.groups is None and not first.quantities and len(first.scores) == 1:
            (name,) = first.scores
            plain = [(rows.scores[name], rows.is_positive) for rows in gathered]
            sides = [{"scores": side} for side in sort_batches_by_class(plain, space)]
            runs[None].append({name: _written(sides, file)})
            return gathered.clear()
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
    for rows in filter(len, batches):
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
