"""From what the user passed to an engine over checked rows. The engine is chosen here."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from outroll.engines.budget import SHARE_OF_AVAILABLE, Budget
from outroll.engines.footprint import Workload
from outroll.engines.memory import MemoryEngine
from outroll.errors import InputError
from outroll.intake.checks import MOST_GROUPS
from outroll.intake.reader import read_whole
from outroll.intake.request import Request, Source
from outroll.intake.sizing import size_of
from outroll.tables.files import is_relation
from outroll.tables.options import ReadOptions
from outroll.tables.reading import files_in, open_table

# An input that takes less than this is not worth asking the system how much is free.
_SURELY_FITS = 200_000_000


def open_source(request: Request) -> AbstractContextManager[Source]:
    """Whatever an engine keeps on disk is gone when the block ends."""
    if request.data is None and (request.reading != ReadOptions() or request.id_column is not None):
        raise InputError("id, sheet, delimiter, decimal, encoding and no_header need data=.")
    if any(kind.__module__.startswith("pyspark.") for kind in type(request.data).__mro__):
        from outroll.intake.spark import open_on_spark

        return open_on_spark(request)
    if (on_disk := _on_disk_if_needed(request)) is not None:
        return on_disk
    table = None
    if request.data is not None:
        table = open_table(request.data, request.reading, needs=request.named_columns)
    rows, reader, findings = read_whole(request, table)
    name, paths = (None, []) if table is None else (table.name, table.paths)
    source = Source(MemoryEngine(rows), reader.classes, reader.origin(name), findings, paths)
    return nullcontext(source)


def _on_disk_if_needed(request: Request) -> AbstractContextManager[Source] | None:
    if request.data is None and request.memory is None:
        return None

    files, is_bounded = files_in(request.data), request.memory is not None
    if not (files or is_relation(request.data) or is_bounded):
        return None
    size, roles = size_of(request, files), request.roles
    workload = Workload(
        size.rows,
        request.model_count,
        quantities=len(request.quantities),
        has_clusters="cluster" in roles,
        groups=min(MOST_GROUPS + 1, size.rows) if "by" in roles else 0,
        reader_bytes=size.reader_bytes,
    )
    obstacle = size.obstacle
    if "cluster" in roles:
        obstacle = "--cluster"
    elif not request.names_every_column:
        obstacle = obstacle or "columns that are given as arrays"
    all_columns = is_bounded and obstacle is None
    needed = workload.in_memory(size.whole_table_bytes if all_columns else size.table_bytes)
    if not is_bounded and needed < _SURELY_FITS:
        return None
    budget = Budget.of(request.memory)
    if needed <= budget.free:
        return None
    if obstacle is None:
        if needed <= replace(workload, groups=0).least_on_disk:
            raise budget.too_small(needed)
        from outroll.intake.disk import open_on_disk

        return open_on_disk(request, files, workload, budget)
    if not is_bounded and needed * SHARE_OF_AVAILABLE <= budget.free:
        return None
    raise budget.too_small(needed, f"for {obstacle}, as all rows must then be in memory at once")
