"""A sheet's cells, as fastexcel loads them."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from outroll.machine.threads import in_threads
from outroll.tables.cells import arrow
from outroll.tables.read.sheets.spreadsheet_times import has_early_dates, with_times

_DECIMALS = 9


class Column(NamedTuple):
    # Every cell, with a number rounded to `_DECIMALS`.
    texts: pa.Array
    # The cells that hold a number, or as 1 or 0 a truth value.
    numbers: pa.Array


# By the sheet's number of the column. The rows begin with the sheet's first.
Grid = dict[int, Column]


class Readings(NamedTuple):
    """As floats, texts and dates may have a value. As truths, only numbers and truths have one."""

    texts: pa.Array
    floats: pa.Array
    truths: pa.Array

    def column(self) -> Column:
        return Column(self.texts, arrow.only(self.floats, arrow.to_numpy(self.truths.is_valid())))


def load(book: Any, sheet: str, kinds: str | dict[int, str]) -> dict[int, pa.Array]:
    """The columns, by their number, with one type for all or one for each."""
    numbers: list[int] = []

    def is_wanted(column: Any) -> bool:
        numbers.append(column.absolute_index + 1)
        return True

    dtypes = kinds if isinstance(kinds, str) else {n - 1: kind for n, kind in kinds.items()}
    # Unless it is eager, fastexcel first copies a shared text into each cell that has it.
    batch = book.load_sheet(
        sheet, header_row=None, skip_rows=0, dtypes=dtypes, use_columns=is_wanted, eager=True
    )
    return dict(zip(numbers, batch.columns, strict=True))


def readings_of(book: Any, sheet: str) -> dict[int, Readings]:
    texts, floats, truths = (load(book, sheet, kind) for kind in ("string", "float", "boolean"))
    return {number: Readings(texts[number], floats[number], truths[number]) for number in texts}


def whole_grid(book: Any, sheet: str) -> Grid:
    """From three loads."""
    grid = {number: each.column() for number, each in readings_of(book, sheet).items()}
    return _with_times(book, sheet, grid)


class Others(NamedTuple):
    """The cells that are not of their column's usual kind."""

    grid: Grid
    is_filled: dict[int, NDArray[np.bool_]]
    # It takes a whole column to tell whether its early dates are times.
    needs_times: bool


def others_in(book: Any, sheet: str, kinds: dict[int, str]) -> Others:
    """The book's sheet holds only those."""
    grid, is_filled = {}, {}
    for number, each in readings_of(book, sheet).items():
        grid[number] = each.column()
        is_filled[number] = arrow.to_numpy(pc.or_(each.texts.is_valid(), each.floats.is_valid()))
    beside_dates = (grid[number] for number in grid if kinds.get(number) == "datetime")
    if any(has_early_dates(column.texts) for column in beside_dates):
        return Others(grid, is_filled, needs_times=True)
    return Others(_with_times(book, sheet, grid), is_filled, needs_times=False)


def joined_grid(book: Any, sheet: str, usual: dict[int, pa.Array], others: Others) -> Grid:
    """From one load, in which the other cells came out wrong or not at all."""

    def joined(number: int) -> Column:
        cells = usual[number]
        if number not in others.grid:
            return _column_of(cells)
        below = len(cells) - len(others.is_filled[number])
        is_other = np.pad(others.is_filled[number], (0, below))
        own = _column_of(arrow.only(cells, ~is_other))
        rest = (pa.concat_arrays([one, pa.nulls(below, one.type)]) for one in others.grid[number])
        return Column(*map(pc.coalesce, own, rest))

    grid = dict(zip(usual, in_threads(joined, usual), strict=True))
    return _with_times(book, sheet, grid) if others.needs_times else grid


def _with_times(book: Any, sheet: str, grid: Grid) -> Grid:
    texts = with_times(book, sheet, [column.texts for column in grid.values()])
    return {n: grid[n]._replace(texts=each) for n, each in zip(grid, texts, strict=True)}


def _column_of(cells: pa.Array) -> Column:
    """With the texts that fastexcel would give."""
    if pa.types.is_floating(cells.type):
        return Column(_number_texts(cells), cells)
    if pa.types.is_boolean(cells.type):
        return Column(cells.cast(pa.string()), cells.cast(pa.float64()))
    if pa.types.is_timestamp(cells.type):
        cells = _moment_texts(cells)
    return Column(cells, pa.nulls(len(cells), pa.float64()))


def are_whole(values: NDArray[np.float64]) -> bool:
    return bool((np.abs(values) < 2**53).all() and (values == np.round(values)).all())


def _number_texts(numbers: pa.Array) -> pa.Array:
    values = arrow.to_numpy(numbers)
    if are_whole(values):
        return numbers.cast(pa.int64()).cast(pa.string())
    # Arrow gives a very small or very large number an exponent.
    is_extreme = (values != 0) & ((np.abs(values) < 1e-5) | (np.abs(values) >= 1e9))
    rounded = arrow.from_numpy(np.where(is_extreme, 0, values).round(_DECIMALS))
    if numbers.null_count:
        rounded = arrow.only(rounded, arrow.to_numpy(numbers.is_valid()))
    texts = rounded.cast(pa.string())
    if not is_extreme.any():
        return texts
    extremes = [f"{x:.{_DECIMALS}f}".rstrip("0").rstrip(".") for x in values[is_extreme].tolist()]
    return pc.replace_with_mask(texts, arrow.from_numpy(is_extreme), arrow.from_texts(extremes))


def _moment_texts(moments: pa.Array) -> pa.Array:
    if not (arrow.to_numpy(moments.cast(pa.int64())) % 1000).any():
        return moments.cast(pa.timestamp("s")).cast(pa.string())
    return pc.replace_substring(moments.cast(pa.string()), ".000", "")
