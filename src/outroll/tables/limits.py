"""Sizes past which a file is refused. docs/files.md states them."""

from outroll.messages.errors import InputError

MAX_COLUMNS = 20_000
MAX_FIELD_CHARACTERS = 1_000_000
MAX_LINE_CHARACTERS = 16_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_SHEET_CELLS = 100_000_000
MAX_OBJECT_VALUES = 1_000_000
# A packed file that unpacks to more than this goes to a temporary file.
HELD_BYTES = 4 << 20
# What Excel holds, below a header.
SHEET_ROWS, SHEET_COLUMNS = 1_048_575, 16_384
# How many first rows tell what a column is for, and are consulted about a doubtful value.
HEAD_ROWS = 10_000
# Long cells make them fewer.
HEAD_BYTES = 16 << 20


def check_width(columns: int, name: str) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{name} has {columns:,} columns; the limit is {MAX_COLUMNS:,}. "
            "Keep only the columns you need, with one row for each case."
        )


def check_sheet_rows(rows: int, path: object, remedy: str = "") -> None:
    _check_sheet(rows, SHEET_ROWS, "rows", path, remedy)


def check_sheet_columns(columns: int, path: object, remedy: str = "") -> None:
    _check_sheet(columns, SHEET_COLUMNS, "columns", path, remedy)


def _check_sheet(count: int, most: int, things: str, path: object, remedy: str) -> None:
    if count > most:
        raise InputError(
            f"Cannot write {path}: it would have {count:,} {things}, and Excel holds {most:,}. "
            f"{f'{remedy}, or write' if remedy else 'Write'} a .csv or .parquet file."
        )
