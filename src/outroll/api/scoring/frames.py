"""`Model.score` without a file: the caller's frame, with the scores beside its own columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from outroll.messages.errors import Finding
from outroll.model.call_list.options import ListOptions
from outroll.model.call_list.scored_columns import LABELS, appended, score_column
from outroll.model.call_list.scoring import score_in_memory
from outroll.model.trained import TrainedModel
from outroll.tables.backends import backend_of, columns_at, eager_frame, headings, native_frame
from outroll.tables.cells.arrow import to_numpy
from outroll.tables.options import ReadOptions
from outroll.tables.read.reading import open_table


def scored_frame(
    model: TrainedModel, data: Any, options: ListOptions, reading: ReadOptions, classes: list[Any]
) -> tuple[Any, list[Finding]]:
    """`classes` are the positive and the negative one, as they are to stand in the frame."""
    frame = eager_frame(data)
    # A frame's own columns never pass through Arrow, so they keep their types and its index.
    scored, places, findings = score_in_memory(
        model, data if frame is None else frame, options, reading, carries=frame is None
    )
    labels = np.where(to_numpy(scored[score_column(model)]) >= options.threshold, *classes)
    scored = scored.set_column(scored.column_names.index(LABELS), LABELS, pa.array(labels))
    if frame is None:
        return native_frame(scored, None), findings
    own, renamed = _make_room(_carried(frame, options), scored.column_names)
    return _beside(own, places, scored), [*renamed, *findings]


def _carried(frame: Any, options: ListOptions) -> Any:
    table = open_table(frame)
    # A named pandas index comes first among the table's columns, and stays the index.
    names = table.columns[len(table.columns) - len(headings(frame)) :]
    return columns_at(frame, [names.index(n) for n in options.carried(table) if n in names])


def names_beside(old: Sequence[Any], added: Sequence[str]) -> tuple[list[Any], list[Finding]]:
    """A frame's own headings, renamed as a file's would be."""
    nothing = pa.nulls(0)
    outline = pa.Table.from_arrays([nothing] * len(old), list(map(str, old)))
    outline, findings = appended(outline, dict.fromkeys(added, nothing))
    names = [a if str(a) == b else b for a, b in zip(old, outline.column_names, strict=False)]
    return names, findings


def _make_room(frame: Any, added: Sequence[str]) -> tuple[Any, list[Finding]]:
    old = headings(frame)
    names, findings = names_beside(old, added)
    if not findings:
        return frame, []
    if backend_of(frame) == "pandas":
        return frame.set_axis(names, axis=1), findings
    rename = frame.rename_columns if backend_of(frame) == "pyarrow" else frame.rename
    return rename(dict(zip(old, names, strict=True))), findings


def _beside(frame: Any, places: Any, scored: pa.Table) -> Any:
    """`places` are the rows that were kept, or None for all."""
    backend = backend_of(frame)
    added = native_frame(scored, backend)
    if backend == "pandas":
        frame = frame if places is None else frame.iloc[places]
        return frame.assign(**{name: added[name].array for name in added})
    if backend == "polars":
        return (frame if places is None else frame[places]).hstack(added)
    frame = frame if places is None else frame.take(places)
    for name in scored.column_names:
        frame = frame.append_column(name, scored[name])
    return frame
