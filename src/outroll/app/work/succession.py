"""What a retraining starts from. It keeps copies, so it outlives the runs that came before it."""

import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from outroll.app.runs.run import LIVE, PAST, Run
from outroll.app.work.kept import model_of, save_model
from outroll.machine.renaming import rename
from outroll.messages.errors import InputError
from outroll.model.features import read_seconds
from outroll.model.trained import TrainedModel
from outroll.monitoring.survey.call_lists import list_parts
from outroll.tables.cells.arrow import as_text
from outroll.tables.names import matching
from outroll.tables.read.reading import open_table
from outroll.tables.table import Table
from outroll.tables.write.writing import write_table

_TWO_WAYS = {"number": "[.,]", "date": r"^\s*\d\d?\D\d"}


def write_inputs(run: Run, parent: Run, folder: Path) -> tuple[Path, list[Path]]:
    """The live model at the threshold that its lists use, and the tables that it has learnt from.

    `retrain` reads all its files in one way, but each of these had a sheet and a way of its own.
    """
    live = rename(save_model(parent, folder), folder / LIVE)
    *older, last = earlier = [folder / name for name in run.keywords["earlier"]]
    for path in older:
        shutil.copyfile(parent.results / path.name, path)
    write_table(last, [_rows_of(parent)])
    return live, earlier


def _rows_of(run: Run) -> pa.Table:
    if run.orders:
        return pq.read_table(run.results / PAST)
    model = model_of(run)
    table = _table_of(run, model)
    columns = {name: table.as_typed(name) for name in table.columns}
    kinds = {feature.column: feature.kind for feature in model._scorer.features}
    for name in table.columns:
        if all(kinds[one] != "category" for one in matching(name, list(kinds))):
            with suppress(InputError):  # Then `retrain` may still know how, from the model.
                columns |= _as_read(table.without(model._scorer.missing), name)
    if heading := run.keywords.get("label"):
        outcomes = columns.pop(table.find(heading))
        columns = {k: v for k, v in columns.items() if not matching(k, [model.label])}
        columns[model.label] = outcomes
    return pa.table(columns, metadata=table.style() or None)


def _table_of(run: Run, model: TrainedModel) -> Table:
    file, reading = run.table, run.settings.reading
    if parts := list_parts(file, reading, model.label):
        return Table(parts, file.name).without(reading.missing)
    return open_table([file], reading, needs=model.columns)


def _as_read(table: Table, name: str) -> dict[str, pa.Array]:
    """Dates and numbers in text that the way to read a later table could turn into others."""
    kind = table.kind(name)
    if kind not in _TWO_WAYS or not pc.any(_has(table.cells(name), _TWO_WAYS[kind])).as_py():
        return {}
    values = read_seconds(table, name) if kind == "date" else table.numbers(name)
    typed = np.nan_to_num(values).astype("M8[s]") if kind == "date" else values
    return {name: pa.array(typed, mask=np.isnan(values))}


def _has(cells: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    return pc.match_substring_regex(as_text(cells), pattern)
