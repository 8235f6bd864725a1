"""A trained run's model as SQL, at the threshold that the user has kept."""

from pathlib import Path

import outroll
from outroll.app.runs.run import SQL, Run
from outroll.app.voice import WITHOUT_FORM
from outroll.app.work.kept import save_model
from outroll.messages.voices import speaking
from outroll.model.sql.dialects import DIALECTS
from outroll.tables.databases.address import address_in

# Where an address has another name for the database than a dialect.
_DIALECT_OF = {"postgresql": "postgres", "mssql": "tsql", "mariadb": "mysql"}


def likely_dialect(run: Run) -> str:
    """That of the database which its rows came from."""
    address = address_in(run.database["address"]) if run.database else run.table.address()
    name = _DIALECT_OF.get(address.dialect, address.dialect) if address else ""
    return name if name in DIALECTS else "postgres"


def save_sql(run: Run, folder: Path, dialect: str, table: str) -> Path:
    _export(run, folder, dialect, table)
    return folder / SQL


def about_sql(run: Run, folder: Path, dialect: str, table: str) -> tuple[list[str], bool]:
    """What `outroll export` prints, and whether the SQL is the model itself."""
    exported = _export(run, folder, dialect, table)
    with speaking(WITHOUT_FORM):
        return str(exported).split("\n"), exported.exact


def _export(run: Run, folder: Path, dialect: str, table: str) -> "outroll.Export":
    return outroll.export(save_model(run, folder), folder / SQL, dialect=dialect, table=table)
