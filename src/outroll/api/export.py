"""`outroll.export`: a model as SQL."""

import os
from dataclasses import replace
from pathlib import Path

from outroll.api.arguments import Given, done_by
from outroll.api.model import load
from outroll.api.outputs.checks import check_outputs
from outroll.messages.errors import InputError
from outroll.model.sql.dialects import DIALECTS
from outroll.model.sql.result import Export
from outroll.model.trained import TrainedModel
from outroll.tables.write.output_kinds import AnyPath, Kind
from outroll.tables.write.writing import guarding, whole_file


def _is_an_export(path: Path) -> bool:
    """And not one that its owner has since built on."""
    from outroll.model.sql.script import is_sealed

    return is_sealed(path.read_bytes())


SQL = Kind("sql", "sql", (".sql",), _is_an_export)


def _export(given: Given) -> Export:
    from outroll.model.sql.script import script

    model, out, dialect, table = given.model, given.out, DIALECTS[given.dialect], given.table
    if not isinstance(table, str) or not table.strip():
        raise InputError("no-table-for-sql")
    if isinstance(model, str | os.PathLike):
        model = load(model)
    if not isinstance(model, TrainedModel):
        raise InputError("no-model-for-sql", type_word=type(model).__name__)
    if out is None:
        check_outputs({"out": out}, (), given.overwrite)
        return script(model, dialect, table)
    with guarding(out, SQL, model._sources, given.overwrite), whole_file(out) as temporary:
        written = script(model, dialect, table)
        temporary.write_bytes(written.sql.encode())
    return replace(written, saved=Path(out))


@done_by(_export)
def export(  # type: ignore[empty-body]
    model: TrainedModel | AnyPath,
    out: AnyPath | None = None,
    *,
    dialect: str,
    table: str,
    overwrite: bool = False,
) -> Export:
    """One SELECT that gives a table's rows with `probability` and `label`, like `outroll export`.

    A model that is too large for SQL, such as the ensemble, is stood in for by the compact
    companion that `train` fitted to imitate it. `exact` says which it is.

    >>> import numpy as np, outroll
    >>> age, luck = np.random.default_rng(0).normal(40, 10, (2, 300))
    >>> run = outroll.train({"age": age, "bought": age > luck}, "bought", learners="logistic")
    >>> exported = outroll.export(run.model, dialect="postgres", table="customers")
    >>> exported.exact, exported.added_columns
    (True, ['probability', 'label'])

    Args:
        model: a model, or the path of a saved one.
        out: the file to write the SQL to.
        dialect: "sqlite", "duckdb", "postgres", "tsql", "mysql", "snowflake" or "bigquery".
        table: the table or view to score, such as "customers" or "sales.customers".
        overwrite: replace whatever file is at `out`, and not only an unedited export.
    """
