"""Reading workbooks, against Polars with the same library: `python -m benchmarks.workbooks`.

The tables are synthetic. LibreOffice, where it is installed, saves each once more.
"""

from __future__ import annotations

import argparse
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import duration, measure, print_table, significant, verdict

ROWS, COLUMNS, TARGET = 50_000, 10, 1.5
HEADINGS = ("workbook", "outroll", "Polars", "time", "peak memory", "target", "result")
KINDS = {
    "numbers": ("fraction", "amount", "count"),
    "text": ("category", "id", "sentence"),
    "dates": ("day", "moment"),
    "mixed": ("id", "category", "count", "amount", "day", "truth", "fraction", "number or word"),
}


def column(kind: str, rows: int, random: np.random.Generator) -> list[Any]:
    draws = random.integers(0, 10**8, rows)
    match kind:
        case "fraction":
            return random.normal(size=rows).tolist()
        case "amount":
            return (draws % 10**6 / 100).tolist()
        case "count":
            return [draw % 100 if draw % 23 else None for draw in draws.tolist()]
        case "number or word":
            return [draw % 1000 if draw % 19 else "unknown" for draw in draws.tolist()]
        case "truth":
            return (draws % 2 == 0).tolist()
        case "category":
            return [f"Region {draw}" for draw in draws % 12]
        case "id":
            return [f"C{draw:08}" for draw in draws]
        case "sentence":
            return [f"Called about order {draw % 5000}, and asked for an offer" for draw in draws]
        case "day":
            return (np.datetime64("2015-01-01") + draws % 3000).tolist()
    return (np.datetime64("2020-01-01T00:00:00") + draws).tolist()


def table(kinds: tuple[str, ...], rows: int) -> list[tuple[Any, ...]]:
    random, cycle = np.random.default_rng(0), (kinds * COLUMNS)[:COLUMNS]
    headings = tuple(f"{kind} {position}" for position, kind in enumerate(cycle))
    return [headings, *zip(*(column(kind, rows, random) for kind in cycle), strict=True)]


def with_xlsxwriter(rows: list[tuple[Any, ...]], path: Path) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm:ss"}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)


def with_openpyxl(rows: list[tuple[Any, ...]], path: Path) -> None:
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(path)


def write_all(folder: Path, rows: int) -> None:
    for writer, write in ("XlsxWriter", with_xlsxwriter), ("openpyxl", with_openpyxl):
        (folder / writer).mkdir(parents=True)
        for name, kinds in KINDS.items():
            write(table(kinds, rows), folder / writer / f"{name}.xlsx")
    if program := shutil.which("soffice"):
        command = [program, f"-env:UserInstallation={(folder / '.profile').as_uri()}", "--headless"]
        for ending, names in ("xlsx", KINDS), ("ods", ["mixed"]), ("xls", ["mixed"]):
            files = [folder / "XlsxWriter" / f"{name}.xlsx" for name in names]
            saving = ["--convert-to", ending, "--outdir", folder / "LibreOffice", *files]
            subprocess.run([*command, *saving], check=True, capture_output=True)


def ours(path: Path) -> Callable[[], Any]:
    from outroll.tables.read.reading import open_table

    return lambda: open_table(path).to_arrow()


def polars(path: Path) -> Callable[[], Any]:
    import polars as pl

    return lambda: pl.read_excel(path)


def are_alike(table: Any, frame: Any) -> bool:
    """outroll leaves dates and truth values as text, until a column is put to use."""
    import polars as pl

    own = pl.from_arrow(table)
    for name, kind in frame.schema.items():
        cells = own[name]
        if kind == pl.Boolean:
            cells = cells == "TRUE"
        elif kind.is_temporal():
            cells = cells.str.replace(r"^(.{10})$", "$1 00:00:00").str.to_datetime().cast(kind)
        if not cells.equals(frame[name]):
            return False
    return own.columns == frame.columns


def row_of(path: Path, runs: int) -> tuple[str, ...]:
    name, has_target = f"{path.name}, {path.parent.name}", path.suffix == ".xlsx"
    own, peer = (measure(reader, path, runs=runs) for reader in (ours, polars))
    wanted = f"≤ {TARGET}×" if has_target else "–"
    if problem := own.problem or peer.problem:
        return name, "–", "–", "–", "–", wanted, f"not measured: {problem}"
    ratio = own.seconds / peer.seconds
    result = verdict(ratio <= TARGET) if has_target else "–"
    if not are_alike(own.answer, peer.answer):
        result = "ANSWERS DIFFER"
    # A second reading would use what the first has left, so memory is that of a first.
    peaks = [measure(reader, path, runs=1, warm_up=False).extra_bytes for reader in (ours, polars)]
    memory = f"{significant(peaks[0] / peaks[1])}×" if all(peaks) else "–"
    times = duration(own.seconds), duration(peer.seconds)
    return name, *times, f"{significant(ratio)}×", memory, wanted, result


def main(rows: int = ROWS, runs: int = 5, keep: Path | None = None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = keep or Path(scratch)
        if not (folder / "XlsxWriter").exists():
            write_all(folder.resolve(), rows)
        paths = sorted(folder.glob("[!.]*/*.*"), key=lambda path: (path.suffix != ".xlsx", path))
        print_table((row_of(path, runs) for path in paths), HEADINGS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.workbooks", description=__doc__)
    parser.add_argument("--rows", type=int, default=ROWS)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="a folder in which the workbooks stay")
    main(**vars(parser.parse_args()))
