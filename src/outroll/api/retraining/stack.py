"""The earlier and the new rows as one table, with the live model's headings and classes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from outroll.messages.errors import InputError
from outroll.model.container import is_model_file
from outroll.model.encoding import match_columns
from outroll.model.trained import TrainedModel
from outroll.monitoring.survey.labelling import Labelling, rule_of_classes
from outroll.tables.cells import arrow
from outroll.tables.labels.labels import Classes
from outroll.tables.labels.rules import BLANK
from outroll.tables.names import matching
from outroll.tables.options import ReadOptions
from outroll.tables.part import Part
from outroll.tables.read.dispatch import read_file
from outroll.tables.read.files import is_spark_frame
from outroll.tables.read.frames import read_frame
from outroll.tables.read.reading import files_in, name_of
from outroll.tables.table import Table
from outroll.training.splits import Mask


@dataclass(frozen=True)
class Stack:
    table: Table
    is_new: Mask
    # The columns that every file has. Any other is empty in the rows of those that lack it.
    shared: list[str]


def stack(
    model: TrainedModel,
    new: Any,
    earlier: Any,
    label: str | None,
    reading: ReadOptions,
    earlier_sheet: str | None,
) -> Stack:
    """`label` is another heading that the outcomes may have."""
    sides = [(new, reading, "the new table")]
    if earlier is not None:
        its_reading = replace(reading, sheet=earlier_sheet or reading.sheet)
        sides.append((earlier, its_reading, "the earlier table"))
    later, *before = (list(_pieces(*side, model.columns)) for side in sides)
    pieces = [*(before[0] if before else ()), *later]

    columns = [model.label, *model.columns]
    for column in (column for part, _ in later for column in part.columns):
        if not matching(column, [*columns, label or model.label]):
            columns.append(column)
    # Among equals, `train` goes by the order of the columns.
    first = later[0][0].columns
    columns.sort(key=lambda one: min(map(first.index, matching(one, first)), default=len(first)))
    shared = [c for c in columns if all(matching(c, part.columns) for part, _ in pieces)]
    parts = [_aligned(part, name, model, label, columns, reading) for part, name in pieces]

    paths = [file.path for side in sides for one in _tables(side[0]) for file in files_in(one)]
    files = [file for one in _tables(new) for file in files_in(one)]
    table = Table(parts, name_of(files) if files else sides[0][2], paths)
    fresh = sum(len(part) for part, _ in later)
    return Stack(table.without(reading.missing), np.arange(len(table))[::-1] < fresh, shared)


def _tables(data: Any) -> list[Any]:
    """A list of frames holds several. A list of files or of records is one."""
    is_several = isinstance(data, list | tuple) and not files_in(data)
    return list(data) if is_several and not all(map(_is_record, data)) else [data]


def _is_record(item: Any) -> bool:
    return isinstance(item, Mapping) and all(np.ndim(cell) == 0 for cell in item.values())


def _pieces(
    data: Any, reading: ReadOptions, name: str, needs: Sequence[str]
) -> Iterator[tuple[Part, str]]:
    found = []
    for one in _tables(data):
        if is_spark_frame(one):
            raise InputError("retrain-on-spark")
        files = files_in(one)
        if model := next((file for file in files if is_model_file(file.path)), None):
            raise InputError("model-as-table", file=model.name)
        if not files:
            found.append((read_frame(one, reading), name))
        for file in files:
            found += [(part, file.name) for part in read_file(file, reading, needs, None)]
            name = file.name if len(files) == 1 else name
    if not any(len(part) for part, _ in found):
        raise InputError("empty-table.header", file=name)
    return ((part, its_name) for part, its_name in found if len(part))


def _aligned(
    part: Part,
    name: str,
    model: TrainedModel,
    label: str | None,
    columns: Sequence[str],
    reading: ReadOptions,
) -> Part:
    own = Table([part], name)
    try:
        match_columns(model._scorer.features, own)
    except InputError as error:
        raise error.within("retrain-columns") from None
    heading = label if label and matching(label, own.columns) else model.label
    if not matching(heading, own.columns):
        others = [column for column in own.columns if not matching(column, model.columns)]
        fields = {"file": name, "column": label or heading, "other_columns": others or None}
        raise InputError("retrain-outcomes", **fields)
    part.add_constants({c: None for c in columns if c != model.label})
    own = Table([part], name)
    part.rename({c: own.find(heading if c == model.label else c) for c in columns})
    return _in_own_classes(part, name, model, reading)


def _in_own_classes(part: Part, name: str, model: TrainedModel, reading: ReadOptions) -> Part:
    """Another export may write 1 and 0 for Yes and No. The successor still says Yes and No."""
    rule = rule_of_classes(Classes(model.positive, model.negative))
    table = Table([part], name).without(reading.missing)
    with suppress(InputError):
        rule.mark(table, model.label)
        return part
    marks = Labelling(model.label, rule).marks(table)
    # The last is for an outcome that is not in.
    names = [None if rule.negative == BLANK else model.negative, model.positive, None]
    return part.with_cells(model.label, arrow.from_texts(names).take(arrow.from_numpy(marks % 3)))
