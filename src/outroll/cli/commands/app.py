"""`outroll app`."""

from pathlib import Path
from typing import Annotated

import typer

from outroll.cli.options import option
from outroll.cli.output import tell

_USUAL_PORT = 8316


def command(
    dir: Annotated[
        Path | None, option(None, "FOLDER", "Where runs are kept. Default: your data folder.")
    ] = None,
    port: Annotated[
        int | None,
        option(
            None, "N", f"0 takes a free one. Default: {_USUAL_PORT}, or a free one if it is busy."
        ),
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Print the link, but do not open it.")
    ] = False,
) -> None:
    """Do the whole job in a browser: from a workbook to a call list, all on this machine."""
    from platformdirs import user_data_path

    from outroll.app.server import serve

    folder = dir or user_data_path("outroll", appauthor=False)

    def announce(link: str) -> None:
        print(link, flush=True)
        tell(f"outroll is running at that link, and keeps your runs in {folder}.")
        tell("Leave this window open while you work. Ctrl-C stops it.")

    serve(folder, _USUAL_PORT if port is None else port, port is None, not no_browser, announce)
