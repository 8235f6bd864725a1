"""The earlier and the new rows as one table, with the live model's headings and classes."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from outroll.messages.errors import Finding, InputError
from outroll.model.container import is_model_file
from outroll.model.encoding import match_columns
from outroll.model.trained import TrainedModel
from outroll.monitoring.survey.call_lists import CallList, read_call_list
from outroll.monitoring.survey.labelling import PENDING, Labelling, rule_of_classes
from outroll.stats.tally.tally import Array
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
    # Whether new outcomes come from a call list, and only from its top.
    is_picked: bool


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
    (later, is_picked), *before = (_pieces(*side, model, label or model.label) for side in sides)
    pieces = [*(before[0][0] if before else ()), *later]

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
    is_new = np.arange(len(table))[::-1] < fresh
    return Stack(table.without(reading.missing), is_new, shared, is_picked)


def _tables(data: Any) -> list[Any]:
    """A list of frames holds several. A list of files or of records is one."""
    is_several = isinstance(data, list | tuple) and not files_in(data)
    return list(data) if is_several and not all(map(_is_record, data)) else [data]


def _is_record(item: Any) -> bool:
    return isinstance(item, Mapping) and all(np.ndim(cell) == 0 for cell in item.values())


def _pieces(
    data: Any, reading: ReadOptions, name: str, model: TrainedModel, label: str
) -> tuple[list[tuple[Part, str]], bool]:
    """With their names, and whether any is the top of a call list."""
    found, is_picked = [], False
    for one in _tables(data):
        if is_spark_frame(one):
            raise InputError("retrain-on-spark")
        files = files_in(one)
        if stray := next((file for file in files if is_model_file(file.path)), None):
            raise InputError("model-as-table", file=stray.name)
        for each in files or [one]:
            its_name = each.name if files else name
            if calls := read_call_list(each, reading, model, label):
                parts = _called(calls, its_name, model, label, reading)
                is_picked |= calls.are_outcomes_picked
            elif files:
                parts = list(read_file(each, reading, model.columns, None))
            else:
                parts = [read_frame(each, reading)]
            found += [(part, its_name) for part in parts]
        name = files[0].name if len(files) == 1 else name
    if not any(len(part) for part, _ in found):
        raise InputError("empty-table.header", file=name)
    return [(part, its_name) for part, its_name in found if len(part)], is_picked


def _called(
    calls: CallList, name: str, model: TrainedModel, label: str, reading: ReadOptions
) -> list[Part]:
    """Without the rows that have no outcome, since a label's empty cell may mean no."""
    if calls.labelling is None:
        return calls.parts
    parts = []
    for part in calls.parts:
        marks = calls.labelling.marks(Table([part], name).without(reading.missing))
        known = np.flatnonzero(marks != PENDING)
        if pending := len(part) - len(known):
            part.findings.append(
                Finding("outcomes-pending", pending=pending, rows=len(part), judged=len(known))
            )
        parts.append(_marked(part, label, marks, model).only(known))
    if not any(map(len, parts)):
        raise InputError("retrain-outcomes.list", file=name, column=calls.labelling.column)
    return parts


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
    return _marked(part, model.label, Labelling(model.label, rule).marks(table), model)


def _marked(part: Part, column: str, marks: Array, model: TrainedModel) -> Part:
    is_blank = rule_of_classes(Classes(model.positive, model.negative)).negative == BLANK
    # The last is for an outcome that is not in.
    names = [None if is_blank else model.negative, model.positive, None]
    return part.with_cells(column, arrow.from_texts(names).take(arrow.from_numpy(marks % 3)))
