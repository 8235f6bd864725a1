"""From files or a DuckDB relation to the disk engine."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from outroll.engines.budget import MB, Budget
from outroll.engines.disk.engine import DiskEngine
from outroll.engines.disk.footprint import Workload
from outroll.engines.disk.scanner import LocalScanner
from outroll.engines.disk.spill import SpillFile
from outroll.engines.disk.writer import Runs, write_runs
from outroll.engines.rows.batches import Checked, Inspection, odd_labels_named
from outroll.engines.rows.checks import check_group_count
from outroll.engines.rows.first_rows import numbered_groups, settle_reader, with_bands
from outroll.engines.rows.request import Request, Source
from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.messages.progress import progress
from outroll.tables.limits import HEAD_BYTES, HEAD_ROWS
from outroll.tables.read.files import File
from outroll.tables.read.parquet import Parquet
from outroll.tables.read.reading import can_be_reopened, name_of, pinned, read_batches
from outroll.tables.table import Table

_BATCH_ROWS = 1 << 19
# A size that a refusal names has more than this to spare.
_WITHIN_THE_MARGIN = 5 * MB
_SMALL_READER = 100 * MB


@contextmanager
def open_on_disk(
    request: Request, files: list[File], workload: Workload, budget: Budget
) -> Iterator[Source]:
    is_parquet = bool(files) and files[0].format() == "parquet"
    # Even the first rows may not fit. But a refusal that has not counted the groups asks too much.
    if is_parquet and workload.reader_bytes > max(
        budget.free, _SMALL_READER * bool(workload.groups)
    ):
        raise _too_small(workload, budget)
    head = _head(request, files)
    scanner = LocalScanner(head.name, request.data, request.reading, workload.rows, 1 << 16)
    reader = settle_reader(request, scanner, lambda work: work(head))
    if question := numbered_groups(reader, lambda work: work(head)):
        reader = with_bands(reader, scanner, question)
    if by := reader.titles.get("by"):
        check_group_count(groups := len((reader.bands or head.categories(by)).names), by)
        workload = replace(workload, groups=groups + 1)
    run_rows = _run_rows(workload, budget)
    scanner = replace(scanner, batch_rows=min(run_rows // 4, _BATCH_ROWS))
    if is_parquet:
        with_features = workload.least_on_disk + workload.features_bytes
        if with_features > budget.free:
            purpose = Message("memory-for.features")
            scanner = replace(scanner, too_wide=budget.too_small(with_features, purpose))

    with closing(SpillFile(workload.spilled_bytes)) as spill:
        inspection = Inspection()

        def write(_: int, batches: Iterator[Table]) -> Runs:
            return write_runs(inspection.check(reader, batches), spill, run_rows)

        with odd_labels_named(scanner, reader, request.positive):
            (runs,) = scanner.scan(reader.columns, write)
        scanner = replace(
            scanner, data=pinned(files) or request.data, can_be_pickled=can_be_reopened(files)
        )
        checked = Checked(scanner, reader, [inspection])
        rescanner = checked.rescanner
        survey = rescanner.survey
        workload = replace(workload, rows=survey.rows(), groups=len(rescanner.group_keys))
        range_rows = _run_rows(workload, budget)
        with progress(
            "Ranking", sum(map(survey.rows, survey.censuses)) * len(reader.scores)
        ) as advance:
            engine = DiskEngine(rescanner, runs, range_rows, advance)
            yield checked.source(engine, [file.path for file in files])


def _run_rows(workload: Workload, budget: Budget) -> int:
    if (rows := workload.run_rows(budget)) is None:
        raise _too_small(workload, budget)
    return rows


def _too_small(workload: Workload, budget: Budget) -> InputError:
    """Whether the page is to show all the columns is not known yet."""
    refusal = budget.too_small(workload.least_on_disk)
    if workload.features_bytes <= _WITHIN_THE_MARGIN:
        return refusal
    total = budget.total_for(workload.least_on_disk + workload.features_bytes)
    return refusal.within("more-for-features", with_features_number=total)


def _head(request: Request, files: list[File]) -> Table:
    """The first rows with all their columns. Those of a Parquet file are read when asked for."""
    if files and files[0].format() == "parquet":
        parquet = Parquet(files[0], request.reading)
        if parquet.rows:
            part = parquet.head()
            part.add_constants(files[0].partition)
            return Table([part], name_of(files)).without(request.reading.missing)
    return next(read_batches(request.data, request.reading, rows=HEAD_ROWS, memory=16 * HEAD_BYTES))
