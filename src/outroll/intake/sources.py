"""From what the user passed to an engine over checked rows. The engine is chosen here."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from outroll.core.tally import Array
from outroll.engines.memory import MemoryEngine
from outroll.errors import Finding, InputError
from outroll.intake.checks import MOST_GROUPS, Columns, checked
from outroll.intake.request import Request, Source, id_column, score_names
from outroll.tables.labels import Classes, read_labels
from outroll.tables.options import ReadOptions
from outroll.tables.values.arrays import as_categories, as_numbers
from outroll.text import quoted, row_number

if TYPE_CHECKING:
    from outroll.tables.table import Table

__all__ = ["Request", "Source", "open_source"]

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
        from outroll.tables.reading import open_table

        table = open_table(request.data, request.reading, needs=request.named_columns)
    return nullcontext(_in_memory(request, table))


def _on_disk_if_needed(request: Request) -> AbstractContextManager[Source] | None:
    if request.data is None and request.memory is None:
        return None
    from outroll.engines.budget import SHARE_OF_AVAILABLE, Budget
    from outroll.engines.footprint import Workload
    from outroll.intake.sizing import files_in, is_relation, size_of

    files, is_bounded = files_in(request.data), request.memory is not None
    if not (files or is_relation(request.data) or is_bounded):
        return None
    size, roles = size_of(request, files), request.roles
    workload = Workload(
        size.rows,
        request.model_count,
        has_amounts="weight" in roles or "count" in roles,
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


def _in_memory(request: Request, table: "Table | None") -> Source:
    titles: dict[str, str] = {}

    def fetch(role: str, given: Any) -> Any:
        numeric = role in ("weight", "count")
        if table is not None and isinstance(given, str):
            titles[role] = table.find(given)
            return (table.numbers if numeric else table.categories)(titles[role])
        if role == "labels":
            return given
        return (as_numbers if numeric else as_categories)(given, role)

    where = row_number if table is None else table.where
    label_values = fetch("labels", request.labels)
    label = titles.get("labels", "labels")
    labels = read_labels(label_values, request.positive, column=label, where=where)
    others = tuple(name for name in request.roles.values() if isinstance(name, str))
    scores, findings = _scores(request.scores, table, titles.get("labels"), labels.classes, others)
    given = {role: fetch(role, values) for role, values in request.roles.items()}

    lengths = {name: len(getattr(v, "codes", v)) for name, v in [*scores.items(), *given.items()]}
    for name, length in (lengths | ({} if table is None else {"data": len(table)})).items():
        if length != len(labels.is_positive):
            raise InputError(
                f"There are {len(labels.is_positive):,} labels but {length:,} rows in "
                f"{quoted(name)}. Each row needs one of each."
            )
    columns = Columns(labels, scores, titles=titles, where=where, **given)
    rows, dropped = checked(columns, request.drop_missing)
    origin = {"label": titles.get("labels"), **{role: columns.title(role) for role in given}}
    if table is None:
        return Source(MemoryEngine(rows), labels.classes, origin, dropped, ())
    rows = replace(rows, table=table, id_column=id_column(table, request.id_column))
    findings = [*table.findings, *findings, *dropped]
    return Source(
        MemoryEngine(rows), labels.classes, {"file": table.name, **origin}, findings, table.paths
    )


def _scores(
    given: Any, table: "Table | None", label: str | None, classes: Classes, others: tuple[str, ...]
) -> tuple[dict[str, Array], list[Finding]]:
    if table is not None and (names := score_names(given)) is not None:
        from outroll.tables.exports import choose_scores

        if label is None:
            raise InputError("To take scores from data by name, name the labels' column too.")
        columns, findings = choose_scores(table, label, classes, names, others=others)
        return {column.name: column.read(table) for column in columns}, findings
    if given is None or (isinstance(given, Mapping) and not given):
        raise InputError('No scores were given. Pass an array, or several as {"name": array}.')
    if not isinstance(given, Mapping):
        name = getattr(given, "name", None)
        given = {name if isinstance(name, str) and name else "score": given}
    scores, findings = {}, []
    for name, values in given.items():
        if table is not None and isinstance(values, str):
            read, more = _scores(values, table, label, classes, others)
            (values,), findings = read.values(), findings + more
        scores[str(name)] = as_numbers(values, f"The scores {quoted(name)}")
    if len(scores) < len(given):
        raise InputError("Two models have the same name. Give each its own.")
    return scores, findings
