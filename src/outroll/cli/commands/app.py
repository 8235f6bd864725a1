"""`outroll app`."""

import sys
from pathlib import Path

from outroll.cli.output import tell
from outroll.messages.message import Message

_USUAL_PORT = 8316


def command(*, dir: Path | None, port: int | None, no_browser: bool) -> None:
    """Do the whole job in a browser: from a workbook to a call list, all on this machine."""
    from outroll.app.server import serve

    folder = dir or _default_folder()

    def announce(link: str) -> None:
        print(link, flush=True)
        tell(f"outroll is running at that link, and keeps your runs in {folder}.")
        tell("Leave this window open while you work. Ctrl-C stops it.")

    serve(folder, _USUAL_PORT if port is None else port, port is None, not no_browser, announce)


def _default_folder() -> Path:
    from platformdirs import user_data_path

    from outroll.app.runs.place import default_folder

    usual = user_data_path("outroll", appauthor=False)
    folder, left = default_folder(usual, Path.home(), sys.base_prefix)
    for earlier in left:
        tell(str(Message("runs-left-behind", file=str(earlier))))
    return folder
