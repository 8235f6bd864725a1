"""A workbook's lengths of time and times of day, as text such as 36:15:00."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from outroll.tables.cells import arrow
from outroll.tables.read.grid.spans import clock_text

# As text, fastexcel makes a date of both, counted from the start of 1900 or 1904.
_MOMENT = r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"
_EARLY_MOMENT = r"^(18\d\d|190\d)-\d\d-\d\d \d\d:\d\d:\d\d"
_DAY, _YEAR = 86_400, 365 * 86_400
_LONGEST = 50 * _YEAR  # Above a column of durations there may be the date of the export.
ODS_TIME = re.compile(
    rb'office:time-value="(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:(\d+\.?\d*)S)?"'
)


def has_early_dates(texts: pa.Array) -> bool:
    return bool(arrow.matches(texts, _EARLY_MOMENT).any())


def with_times(book: Any, sheet: str, texts: list[pa.Array]) -> list[pa.Array]:
    """The columns of an Excel sheet, with times in place of the dates that were made of them."""
    doubtful = [at for at, column in enumerate(texts) if has_early_dates(column)]
    if not doubtful:
        return texts
    spans = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="duration").to_arrow()
    texts = list(texts)
    for position in doubtful:
        column = spans.column(position)
        seconds = arrow.to_numpy(column.cast(pa.int64())) / 1000
        is_moment = arrow.to_numpy(column.is_valid()) & arrow.matches(texts[position], _MOMENT)
        is_duration = partial(_is_duration, book, sheet, spans.schema.names[position])
        is_time = _are_times(np.where(is_moment, seconds, np.nan), is_duration)
        pairs = zip(seconds.tolist(), is_time.tolist(), strict=True)
        clocks = arrow.from_texts([clock_text(each) if wanted else None for each, wanted in pairs])
        texts[position] = pc.coalesce(clocks, texts[position])
    return texts


def _are_times(
    seconds: NDArray[np.float64], is_duration: Callable[[int], bool]
) -> NDArray[np.bool_]:
    """Which of a column's moments, in seconds from the calendar's start, are no dates."""
    within_day = (seconds > 0) & (seconds < _DAY)
    others = np.flatnonzero((seconds < 0) | (seconds >= _DAY))
    if len(others):
        nearest = int(others[np.abs(seconds[others]).argmin()])
        # Beside times of day, a date in the calendar's first year is one that ran past 24:00.
        if (within_day.any() and abs(seconds[nearest]) < _YEAR) or is_duration(nearest):
            return np.abs(seconds) < _LONGEST
    # Among dates, 0 is no midnight, but what a formula makes of an empty cell.
    return within_day | ((seconds == 0) & (within_day.sum() >= len(others)))


def _is_duration(book: Any, sheet: str, column: str, row: int) -> bool:
    """Whether the cell is formatted as elapsed time, which shows when it is read alone."""
    cell = book.load_sheet(sheet, header_row=None, skip_rows=row, n_rows=1, use_columns=[column])
    return bool(pa.types.is_duration(cell.to_arrow().column(0).type))


def with_ods_times_as_text(xml: bytes) -> bytes:
    """fastexcel would read those cells as empty."""
    return ODS_TIME.sub(_as_text_value, xml)


def _as_text_value(time: re.Match[bytes]) -> bytes:
    days, hours, minutes, seconds = (float(number or 0) for number in time.groups()[1:])
    seconds += days * _DAY + hours * 3600 + minutes * 60
    return f'office:string-value="{clock_text(-seconds if time[1] else seconds)}"'.encode()
