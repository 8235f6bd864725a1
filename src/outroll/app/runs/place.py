"""Where runs are kept, unless the user names a folder.

The Python of Microsoft's Store redirects what it writes under AppData to a folder of its own, which
Explorer does not show in its place, and which goes when that Python is uninstalled.
"""

from contextlib import suppress
from pathlib import Path, PureWindowsPath

from outroll.machine.renaming import rename


def default_folder(usual: Path, home: Path, python: str) -> tuple[Path, list[Path]]:
    """The folder, and any earlier ones with runs that could not be moved there yet.

    `usual` is the system's folder for outroll's data, and `python` is `sys.base_prefix`. Once the
    folder in `home` is there, any other Python takes it too.
    """
    safe = home / ".outroll"
    pattern = f"Packages/PythonSoftwareFoundation.*/LocalCache/Local/{usual.name}"
    redirected = sorted(usual.parent.glob(pattern))
    is_from_store = "WindowsApps" in PureWindowsPath(python).parts
    if not (is_from_store or redirected or (safe / "runs").is_dir()):
        return usual, []
    for earlier in *redirected, usual:
        for run in _runs_in(earlier):
            with suppress(OSError):
                (safe / "runs").mkdir(0o700, parents=True, exist_ok=True)
                rename(run, safe / "runs" / run.name)
    return safe, [earlier for earlier in (*redirected, usual) if _runs_in(earlier)]


def _runs_in(folder: Path) -> list[Path]:
    return list(folder.glob("runs/[!.]*/"))
