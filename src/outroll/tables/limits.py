"""Sizes past which a file is refused. Each refusal states its own."""

import math
import tempfile

from outroll.machine.memory import address_headrooms, available_bytes
from outroll.messages.errors import InputError
from outroll.messages.message import Message

MAX_COLUMNS = 20_000
MAX_FIELD_CHARACTERS = 1_000_000
MAX_LINE_CHARACTERS = 16_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_SHEET_CELLS = 100_000_000
# Where a sheet spans more cells than its workbook has bytes, and so is nearly empty.
MAX_SPARSE_CELLS = 25_000_000
MAX_OBJECT_VALUES = 1_000_000
# A packed file that unpacks to more than this goes to a temporary file.
HELD_BYTES = 4 << 20
# What Excel holds, below a header.
SHEET_ROWS, SHEET_COLUMNS = 1_048_575, 16_384
# How many first rows tell what a column is for, and are consulted about a doubtful value.
HEAD_ROWS = 10_000
# Long cells make them fewer.
HEAD_BYTES = 16 << 20
# Less than this is taken to be free.
_LITTLE_MEMORY = 20_000_000


def check_width(columns: int, name: str | Message) -> None:
    if columns > MAX_COLUMNS:
        raise InputError("too-many-columns", file=name, count=columns, most=MAX_COLUMNS)


def check_unpacked_size(size: int, name: str) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError("too-large-unpacked", file=name, gigabytes=MAX_UNPACKED_BYTES / 1e9)


def no_room_for(name: str, error: OSError) -> InputError:
    return InputError(
        "no-temporary-room", file=name, folder_file=tempfile.gettempdir(), error_text=error.strerror
    )


def check_room(size: int, name: str) -> None:
    """Before a workbook is loaded, since fastexcel aborts the process where memory runs out."""
    if size > _LITTLE_MEMORY and size > min([available_bytes(), *address_headrooms()]):
        raise InputError("workbook-beyond-memory", file=name, gigabytes=math.ceil(size / 1e8) / 10)


def check_sheet_rows(rows: int, path: object, *, is_list: bool = False) -> None:
    """A call list can be made shorter, as it can be made narrower."""
    if rows > SHEET_ROWS:
        top = SHEET_ROWS if is_list else None
        raise InputError(
            "too-large-for-excel.rows", file=str(path), count=rows, most=SHEET_ROWS, top=top
        )


def check_sheet_columns(columns: int, path: object, *, is_list: bool = False) -> None:
    if columns > SHEET_COLUMNS:
        error = InputError(
            "too-large-for-excel.columns", file=str(path), count=columns, most=SHEET_COLUMNS
        )
        raise error.within("too-large-for-excel.list") if is_list else error
