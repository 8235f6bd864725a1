"""From what the user passed to an engine over checked rows."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from outroll.core.tally import Array
from outroll.engines.base import Engine
from outroll.engines.memory import MemoryEngine
from outroll.errors import Finding, InputError
from outroll.evaluation.intake import Columns, checked, row_number
from outroll.tables.arrays import as_categories, as_numbers
from outroll.tables.labels import Classes, read_labels
from outroll.tables.names import quoted
from outroll.tables.options import ReadOptions

if TYPE_CHECKING:
    from outroll.tables.table import Table


@dataclass(frozen=True)
class Request:
    """The arguments of `evaluate` that say which rows to judge."""

    labels: Any
    scores: Any
    data: Any
    reading: ReadOptions
    positive: Any
    drop_missing: bool
    # Whichever of weight, count, cluster and by were given: a column's name or its values.
    roles: Mapping[str, Any]
    id_column: str | None
    memory: str | int | None


@dataclass(frozen=True)
class Source:
    engine: Engine
    classes: Classes
    origin: Mapping[str, Any]
    findings: Sequence[Finding]
    inputs: Sequence[Path]


@contextmanager
def open_source(request: Request) -> Iterator[Source]:
    """Whatever an engine keeps on disk is gone when the block ends."""
    table = None
    if request.data is not None:
        from outroll.tables.reading import open_table

        table = open_table(request.data, request.reading)
    elif request.reading != ReadOptions() or request.id_column is not None:
        raise InputError("id, sheet, delimiter, decimal, encoding and no_header need data=.")
    yield _in_memory(request, table)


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
    scores, findings = _scores(request.scores, table, titles.get("labels"), labels.classes)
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


def id_column(table: "Table", named: str | None) -> str | None:
    from outroll.tables.layouts import looks_like_id

    return table.find(named) if named else next(filter(looks_like_id, table.columns), None)


def score_names(given: Any) -> list[str] | None:
    """The columns that `scores` names, if that is all it does."""
    names = [] if given is None else [given] if isinstance(given, str) else given
    if isinstance(names, list | tuple) and all(isinstance(name, str) for name in names):
        return list(names)
    return None


def _scores(
    given: Any, table: "Table | None", label: str | None, classes: Classes
) -> tuple[dict[str, Array], list[Finding]]:
    if table is not None and (names := score_names(given)) is not None:
        from outroll.tables.layouts import choose_scores

        if label is None:
            raise InputError("To take scores from data by name, name the labels' column too.")
        columns, findings = choose_scores(table, label, classes, names)
        return {column.name: column.read(table) for column in columns}, findings
    if given is None or (isinstance(given, Mapping) and not given):
        raise InputError('No scores were given. Pass an array, or several as {"name": array}.')
    if not isinstance(given, Mapping):
        name = getattr(given, "name", None)
        given = {name if isinstance(name, str) and name else "score": given}
    scores, findings = {}, []
    for name, values in given.items():
        if table is not None and isinstance(values, str):
            read, more = _scores(values, table, label, classes)
            (values,), findings = read.values(), findings + more
        scores[str(name)] = as_numbers(values, f"The scores {quoted(name)}")
    if len(scores) < len(given):
        raise InputError("Two models have the same name. Give each its own.")
    return scores, findings
