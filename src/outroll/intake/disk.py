"""From files or a DuckDB relation to the disk engine."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import Any

from outroll.engines.budget import Budget
from outroll.engines.disk.engine import DiskEngine, RunWriter
from outroll.engines.disk.spill import SpillFile
from outroll.engines.footprint import Workload
from outroll.engines.rescan import Result, Scanner
from outroll.errors import InputError
from outroll.intake.batches import Checked, Inspection, odd_labels_named
from outroll.intake.reader import HEAD_ROWS, settle_recipe
from outroll.intake.request import Request, Source
from outroll.intake.sizing import A_PARQUET_COLUMN
from outroll.progress import progress
from outroll.tables.files import File
from outroll.tables.formats.parquet import Parquet
from outroll.tables.options import ReadOptions
from outroll.tables.part import Part
from outroll.tables.reading import read_batches
from outroll.tables.table import Table
from outroll.tables.values.conventions import new_conventions

_BATCH_ROWS = 1 << 19
# A batch is cut short where its rows are wider than this, on average.
_BYTES_A_ROW = 32 * 16


@dataclass(frozen=True)
class LocalScanner(Scanner):
    """One partition, read in this process."""

    name: str
    data: Any
    options: ReadOptions
    rows: int
    batch_rows: int
    too_wide: InputError | None = None

    def check_room_for_all_columns(self) -> None:
        if self.too_wide is not None:
            raise self.too_wide

    def scan(
        self, columns: Sequence[str] | None, work: Callable[[int, Iterator[Table]], Result]
    ) -> list[Result]:
        # Closed at once, since a DuckDB connection takes no query while a result is open.
        with (
            progress(f"Reading {self.name}", self.rows) as advance,
            closing(self._batches(columns, advance)) as batches,
        ):
            return [work(0, batches)]

    def _batches(
        self, columns: Sequence[str] | None, advance: Callable[[int], None]
    ) -> Generator[Table, None, None]:
        memory = max(self.batch_rows, HEAD_ROWS) * _BYTES_A_ROW
        for batch in read_batches(
            self.data, self.options, columns=columns, rows=self.batch_rows, memory=memory
        ):
            advance(len(batch))
            yield batch


@contextmanager
def open_on_disk(
    request: Request, files: list[File], workload: Workload, budget: Budget
) -> Iterator[Source]:
    head = _head(request, files)
    scanner = LocalScanner(head.name, request.data, request.reading, workload.rows, 1 << 16)
    recipe = settle_recipe(request, scanner, lambda work: work(head))
    workload = replace(workload, groups=recipe.head_groups + ("by" in recipe.roles))
    run_rows = _run_rows(workload, budget)
    scanner = replace(scanner, batch_rows=min(run_rows // 4, _BATCH_ROWS))
    if files and files[0].format() == "parquet":
        with_features = workload.least_on_disk + len(head.columns) * A_PARQUET_COLUMN
        if with_features > budget.free:
            reason = "to show all the columns of the example rows"
            scanner = replace(scanner, too_wide=budget.too_small(with_features, reason))

    amount_columns = len({"weight", "count"} & set(recipe.roles))
    with closing(SpillFile(workload.spilled_bytes(amount_columns))) as spill:
        writer, inspection = RunWriter(spill, run_rows), Inspection()

        def write(_: int, batches: Iterator[Table]) -> None:
            for rows in inspection.check(recipe, batches):
                writer.add(rows)
            writer.flush()

        with odd_labels_named(scanner, recipe, request.positive):
            scanner.scan(recipe.columns, write)
        # Later, a pattern may match other files, and the working directory may be another.
        paths = [file.path.absolute() for file in files]
        checked = Checked(replace(scanner, data=paths or request.data), recipe, [inspection])
        rescanner = checked.rescanner
        counted = rescanner.survey.rows
        workload = replace(workload, rows=counted[None], groups=len(rescanner.group_keys))
        range_rows = _run_rows(workload, budget)
        with progress("Ranking", counted.total() * len(recipe.scores)) as advance:
            engine = DiskEngine(rescanner, writer.runs, range_rows, advance)
            try:
                yield checked.source(engine, [file.path for file in files])
            finally:
                writer.runs.clear()


def _run_rows(workload: Workload, budget: Budget) -> int:
    if (rows := workload.run_rows(budget)) is None:
        raise budget.too_small(workload.least_on_disk)
    return rows


def _head(request: Request, files: list[File]) -> Table:
    """The first rows with all their columns. Those of a Parquet file are read when asked for."""
    if files and files[0].format() == "parquet":
        whole = Parquet(files[0], request.reading).whole()
        if len(whole) and (load_head := whole.load_head):
            rows = min(len(whole), HEAD_ROWS)
            conventions = new_conventions(request.reading.decimal)
            part = Part(
                whole.columns, lambda c: load_head(c, rows), range(rows), whole.where, conventions
            )
            others = f" and {len(files) - 1} more" if len(files) > 1 else ""
            return Table([part], files[0].name + others)
    return next(read_batches(request.data, request.reading, rows=HEAD_ROWS))
