"""`outroll export`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import outroll
from outroll.cli.output import print_json, tell
from outroll.messages.text import printable
from outroll.tables.write.writing import together


def command(
    model_file: Annotated[
        Path, typer.Argument(metavar="MODEL", help="A file from `outroll train --save`.")
    ],
    *,
    json: bool,
    **keywords: Any,
) -> None:
    """Write a saved model as one SELECT, which scores a table inside its database."""
    with together():
        result = outroll.export(model_file, **keywords)
        if json:
            print_json(result)
        else:
            print(*map(printable, str(result).split("\n")), sep="\n")
    tell(f"The SQL is in {result.saved}. Its header lists the columns that it expects.")
