"""From what the user passed to an engine over checked rows. The engine is chosen here."""

from contextlib import AbstractContextManager, nullcontext
from copy import copy
from dataclasses import replace

from outroll.engines.budget import SHARE_OF_AVAILABLE, Budget
from outroll.engines.disk.footprint import Workload
from outroll.engines.memory import MemoryEngine
from outroll.engines.rows.checks import MOST_GROUPS
from outroll.engines.rows.reader import read_whole
from outroll.engines.rows.request import Request, Source
from outroll.engines.sizing import size_of
from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.stats.tally.arms import TREATMENT
from outroll.stats.tally.earnings import channel_count
from outroll.tables.options import ReadOptions
from outroll.tables.read.files import File, is_relation, is_spark_frame
from outroll.tables.read.reading import files_in, open_table

# An input that takes less than this is not worth asking the system how much is free.
_SURELY_FITS = 200_000_000


def open_source(request: Request) -> AbstractContextManager[Source]:
    """Whatever an engine keeps on disk is gone when the block ends."""
    if request.data is None and (request.reading != ReadOptions() or request.id_column is not None):
        raise InputError("needs-data.reading")
    if request.reading.missing and not request.names_every_column:
        raise InputError("needs-data.missing")
    if request.outcomes is not None and (
        request.data is None or not isinstance(request.labels, str)
    ):
        raise InputError("needs-data.outcomes")
    if is_spark_frame(request.data):
        from outroll.engines.spark.opening import open_on_spark

        return open_on_spark(request)
    if (on_disk := _on_disk_if_needed(request)) is not None:
        return on_disk
    if request.outcomes is not None:
        return nullcontext(_with_outcomes(request))
    table = None
    if request.data is not None:
        table = open_table(request.data, request.reading, needs=request.named_columns)
    rows, reader, findings = read_whole(request, table)
    name, paths = (None, []) if table is None else (table.name, table.paths)
    engine, origin = MemoryEngine(rows), reader.origin(name)
    return nullcontext(Source(engine, reader.classes, origin, findings, paths, reader.scales))


def _with_outcomes(request: Request) -> Source:
    from outroll.engines.rows.outcomes import join_outcomes

    ids = [] if request.id_column is None else [request.id_column]
    for_scores, for_outcomes = readings(request)
    table = open_table(request.data, for_scores, needs=[*request.named_scores, *ids])
    outcomes = open_table(request.outcomes, for_outcomes, needs=[request.labels, *ids])
    if not outcomes.paths:
        outcomes = copy(outcomes)
        outcomes.name = "outcomes"
    join = join_outcomes(table, outcomes, request.labels, request.id_column)
    rows, reader, findings = read_whole(request, table, join)
    inputs, origin = [*table.paths, *outcomes.paths], reader.origin(table.name)
    return Source(MemoryEngine(rows), reader.classes, origin, findings, inputs, reader.scales)


def readings(request: Request) -> tuple[ReadOptions, ReadOptions]:
    """For the scores and the outcomes. `sheet` is for the first of them that is a workbook."""
    without_sheet = replace(request.reading, sheet=None)
    if any(file.format() == "workbook" for file in files_in(request.data)):
        return request.reading, without_sheet
    return without_sheet, request.reading


def _outcome_bytes(request: Request) -> int:
    """The table, and about as much again for the IDs and their index."""
    if request.outcomes is None:
        return 0
    own = replace(request, data=request.outcomes, reading=readings(request)[1])
    files = files_in(own.data)
    return 2 * size_of(own, files, is_held_whole=True).table_bytes if _is_sized(own, files) else 0


def _is_sized(request: Request, files: list[File]) -> bool:
    """A frame is in memory already, and is measured only to hold a bound."""
    return bool(files) or is_relation(request.data) or request.memory is not None


def _on_disk_if_needed(request: Request) -> AbstractContextManager[Source] | None:
    if request.data is None and request.memory is None:
        return None

    files, is_bounded = files_in(request.data), request.memory is not None
    if not _is_sized(request, files):
        return None
    roles = request.roles
    obstacle: Message | None = None
    if "cluster" in roles:
        obstacle = Message("memory-for.cluster")
    elif request.outcomes is not None:
        obstacle = Message("memory-for.outcomes")
    size = size_of(request, files, obstacle is not None or not request.names_every_column)
    money = channel_count(len(request.valued_cells))
    workload = Workload(
        size.rows,
        request.model_count,
        quantities=len(request.quantities),
        money_channels=2 * money + 3 if TREATMENT in roles else money,
        has_clusters="cluster" in roles,
        groups=min(MOST_GROUPS + 1, size.rows) if "by" in roles else 0,
        reader_bytes=size.reader_bytes,
        features_bytes=size.all_readers_bytes + size.long_cells_bytes,
    )
    obstacle = obstacle or size.obstacle
    if not request.names_every_column:
        obstacle = obstacle or Message("memory-for.arrays")
    all_columns = is_bounded and obstacle is None
    table_bytes = size.whole_table_bytes if all_columns else size.table_bytes
    needed = workload.in_memory(table_bytes + size.long_cells_bytes + _outcome_bytes(request))
    if not is_bounded and needed < _SURELY_FITS:
        return None
    budget = Budget.of(request.memory)
    if needed <= budget.free:
        return None
    if obstacle is None:
        if needed <= replace(workload, groups=0).least_on_disk:
            raise budget.too_small(needed)
        from outroll.engines.disk.opening import open_on_disk

        return open_on_disk(request, files, workload, budget)
    if not is_bounded and needed * SHARE_OF_AVAILABLE <= budget.free:
        return None
    raise budget.too_small(needed, Message("memory-for.all-rows", obstacle=obstacle))
