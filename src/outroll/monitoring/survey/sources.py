"""The tables of a check, as batches."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, groupby
from pathlib import Path
from typing import Any

from outroll.messages.errors import InputError
from outroll.model.container import is_model_file
from outroll.model.trained import TrainedModel
from outroll.monitoring.survey.call_lists import CallList, read_call_list
from outroll.monitoring.survey.labelling import Labelling
from outroll.tables.options import ReadOptions
from outroll.tables.read.files import File, is_spark_frame
from outroll.tables.read.reading import estimate_rows, files_in, name_of, open_table, read_batches
from outroll.tables.table import Table

CELLS_PER_BATCH = 4_000_000


@dataclass(frozen=True, eq=False)
class Source:
    """One table: some files, or a frame. It can be gone through any number of times."""

    name: str
    data: Any
    reading: ReadOptions
    needs: Sequence[str] = ()
    # How many numbers the work on one row takes. Without it a frame is one batch.
    width: int | None = None
    call_list: CallList | None = None
    _begun: list[tuple[Table, Iterator[Table]]] = field(default_factory=list, init=False)

    @property
    def files(self) -> list[File]:
        return files_in(self.data)

    @property
    def paths(self) -> list[Path]:
        return [file.path for file in self.files]

    @property
    def is_workbook(self) -> bool:
        return any(file.format() == "workbook" for file in self.files)

    @cached_property
    def _whole(self) -> Table | None:
        """What can only be read whole is read once. So is a query, which may not repeat itself."""
        formats = {file.format() for file in self.files}
        if formats and formats <= {"text", "parquet"}:
            return None
        return self._open()

    def as_call_list(self, model: TrainedModel, label: str) -> "Source":
        """Itself, unless it is one."""
        data, *more = self.files or [self.data]
        if more or not (found := read_call_list(data, self.reading, model, label)):
            return self
        return replace(self, data=Table(found.parts, self.name, self.paths), call_list=found)

    def own_way(self, labelling: Labelling) -> Labelling:
        own = self.call_list and self.call_list.labelling
        return own or labelling

    def opened(self) -> Table:
        return self._open() if self._whole is None else self._whole

    def _open(self) -> Table:
        table = open_table(self.data, self.reading, needs=self.needs)
        if not self.files and not isinstance(self.data, Table):
            table.name = self.name
        return table

    def first(self) -> Table:
        """The first batch. The next pass goes on from it, since opening a file takes time."""
        if not self._begun:
            rest = self._batches()
            self._begun.append((next(rest), rest))
        return self._begun[0][0]

    def __iter__(self) -> Iterator[Table]:
        if not self._begun:
            return self._batches()
        first, rest = self._begun.pop()
        return chain(iter([first]), rest)

    def _batches(self) -> Iterator[Table]:
        rows = max(1, CELLS_PER_BATCH // max(self.width or 0, 32))
        if self._whole is None:
            return read_batches(self.data, self.reading, rows=rows, needs=self.needs)
        return self._whole.batches(rows if self.width else len(self._whole))

    def estimate(self) -> int | None:
        return estimate_rows(self.data, self.reading) if self._whole is None else len(self._whole)


def source_of(data: Any, reading: ReadOptions, name: str) -> Source:
    """`name` is for a frame, which has none."""
    if is_spark_frame(data):
        raise InputError("check-on-spark")
    files = files_in(data)
    if model := next((file for file in files if is_model_file(file.path)), None):
        raise InputError("model-as-table", file=model.name)
    name = data.name if isinstance(data, Table) else name_of(files) if files else name
    return Source(name, files or data, reading)


def new_sources(data: Any, reading: ReadOptions) -> list[Source]:
    """Each file, folder or frame by itself."""
    if files := files_in(data):
        groups = groupby(files, key=lambda file: file.folder or file.path)
        return [source_of(list(own), reading, "") for _, own in groups]
    if isinstance(data, list | tuple) and not all(map(_is_row, data)):
        return [source_of(one, reading, f"table {place}") for place, one in enumerate(data, 1)]
    return [source_of(data, reading, "the new table")]


def _is_row(item: Any) -> bool:
    """A list of dicts is one table if they hold cells, and several if they hold columns."""
    return isinstance(item, Mapping) and not any(
        hasattr(value, "__len__") and not isinstance(value, str | bytes) for value in item.values()
    )


def with_sheets(
    tables: list[Source],
    outcomes: Source | None,
    earlier: Source | None,
    sheet: str | None,
    reference_sheet: str | None,
) -> tuple[list[Source], Source | None, Source | None]:
    """`sheet` is for every workbook, except one that the new table is in too."""

    def at(source: Source, name: str | None) -> Source:
        return replace(source, reading=replace(source.reading, sheet=name))

    def is_apart(source: Source) -> bool:
        return not any(os.path.samefile(a, b) for a in source.paths for b in taken if b.exists())

    if reference_sheet is not None and not (earlier and earlier.is_workbook):
        raise InputError("idle-sheet.reference")
    every = [source for source in (*tables, outcomes, earlier) if source is not None]
    if sheet is not None and not any(source.is_workbook for source in every):
        raise InputError("idle-sheet")
    taken = [path for table in tables for path in table.paths]
    tables = [at(table, sheet) if table.is_workbook else table for table in tables]
    if outcomes is not None and outcomes.is_workbook and is_apart(outcomes):
        outcomes = at(outcomes, sheet)
    if earlier is not None and earlier.is_workbook:
        if reference_sheet is None and sheet is not None and not is_apart(earlier):
            raise InputError("reference-in-same-sheet", file=earlier.name)
        earlier = at(earlier, reference_sheet or sheet)
        if reference_sheet is not None:
            earlier = replace(earlier, name=f"{earlier.name}, sheet {reference_sheet}")
    return tables, outcomes, earlier
