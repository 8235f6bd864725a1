"""The files of SPSS, Stata and SAS."""

import datetime
import io
import math
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyreadstat

from outroll.messages.errors import Finding, InputError
from outroll.messages.places import row_of
from outroll.tables.cells import arrow
from outroll.tables.cells.categories import category_key, category_name
from outroll.tables.cells.spelling.conventions import new_conventions
from outroll.tables.limits import check_width
from outroll.tables.names import distinct_names, tidy
from outroll.tables.options import ReadOptions
from outroll.tables.part import Coded, Part
from outroll.tables.read.files import File, damaged
from outroll.tables.read.grid.spans import clock_text

_PROGRAMS = {"sav": "SPSS", "por": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}
# Text that is declared longer than this in all is sampled, in pieces of at most this size.
_SAMPLE_BYTES, _SAMPLES = 16 << 20, 32
# So few rows without a value label are an oversight.
_STRAY_SHARE = 0.02
# Neighbouring codes, L with a label: "never", 2, "always", or "none", 1, 2.
_SCALE_OR_COUNT = re.compile(r"L(-+L)+|L?--+L?")


class Shape(NamedTuple):
    rows: int
    columns: int
    text_bytes: int = 0


def read_statistical(file: File, options: ReadOptions) -> Part:
    values, metadata = _read(file, options)
    check_width(len(values), file.name)
    rows = len(next(iter(values.values()), ()))
    if rows < (metadata.number_rows or 0):
        raise damaged(file.name, _PROGRAMS[str(file.statistical_kind())])
    values |= _times(file, options, values)
    names, findings = distinct_names(list(map(tidy, values)), file.name)
    columns, coded, partly_labelled = {}, {}, []
    for name, (stored, items) in zip(names, values.items(), strict=True):
        columns[name] = _column(items, metadata.readstat_variable_types[stored])
        if labels := _distinct(metadata.variable_value_labels.get(stored, {})):
            words = arrow.from_texts([_word(item, labels) for item in items])
            aliases = {category_key(code): category_name(label) for code, label in labels.items()}
            counts = Counter(item for item in items if item not in (None, ""))
            are_categories = _are_categories(counts, labels)
            if are_categories and counts.keys() - labels.keys():
                partly_labelled.append(name)
            coded[name] = Coded(columns[name], words, aliases, are_categories)
            if are_categories:
                columns[name] = words
    if partly_labelled:
        findings = [*findings, Finding("unlabelled-codes", columns=partly_labelled, file=file.name)]
    place, conventions = (
        (lambda row: row_of(row, file.name)),
        new_conventions(options.decimal, options.dates),
    )
    places = range(1, rows + 1)
    return Part(names, columns.__getitem__, places, place, conventions, findings, coded=coded)


def shape_of(file: File, options: ReadOptions, closely: bool) -> Shape:
    """Unless it looks `closely`, text is not counted, and rows that are not stated are guessed."""
    _, metadata = _read(file, options, metadataonly=True)
    names, stated = metadata.column_names, max(0, metadata.number_rows or 0)
    if not closely or not names:
        return Shape(stated or file.size() // (8 * max(1, len(names))), len(names))
    rows = stated or _most_rows(file, options, names[0])
    labels = (own.values() for own in metadata.variable_value_labels.values())
    text = rows * sum(max(map(len, words), default=0) for words in labels)
    return Shape(rows, len(names), text + _text_bytes(file, options, metadata, rows))


def _most_rows(file: File, options: ReadOptions, column: str) -> int:
    """At most an eighth too many."""

    def has_more_than(rows: int) -> bool:
        return bool(_read(file, options, usecols=[column], row_offset=rows, row_limit=1)[0][column])

    fewer, most = 0, 1024
    while has_more_than(most):
        fewer, most = most, 2 * most
    for _ in range(3):
        middle = (fewer + most) // 2
        fewer, most = (middle, most) if has_more_than(middle) else (fewer, middle)
    return most


def _text_bytes(file: File, options: ReadOptions, metadata: Any, rows: int) -> int:
    texts = [name for name, kind in metadata.readstat_variable_types.items() if kind == "string"]
    widths = [metadata.variable_storage_width[name] for name in texts]
    with file.seekable() as stream:  # Stata's strL has no width, and its cells may share a text.
        declared = sum(widths) + widths.count(0) * stream.seek(0, io.SEEK_END)
    if rows * declared <= _SAMPLE_BYTES:
        return rows * declared
    step = max(1, _SAMPLE_BYTES // (declared + 64 * len(texts)))
    size = seen = 0
    for start in range(0, rows, max(step, math.ceil(rows / _SAMPLES))):
        values, _ = _read(file, options, usecols=texts, row_offset=start, row_limit=step)
        size += sum(len(text.encode()) for items in values.values() for text in filter(None, items))
        seen += len(values[texts[0]])
    return size * rows // max(1, seen)


def _read(file: File, options: ReadOptions, **how: Any) -> tuple[dict[str, list[Any]], Any]:
    """Codes that the file declares as missing come as None."""
    kind = str(file.statistical_kind())
    if options.encoding and kind != "por":
        how["encoding"] = options.encoding
    try:
        with file.seekable() as stream:
            return getattr(pyreadstat, f"read_{kind}")(stream, output_format="dict", **how)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(
            "damaged-file.statistical",
            file=file.name,
            format_word=_PROGRAMS[kind],
            error_text=str(error),
        ) from None
    except OverflowError:
        raise InputError("date-beyond-calendar", file=file.name) from None


def _times(
    file: File, options: ReadOptions, values: Mapping[str, list[Any]]
) -> dict[str, list[Any]]:
    """The columns of times once more, since pyreadstat makes 12:15 of 36:15."""
    names = [name for name, items in values.items() if isinstance(_first(items), datetime.time)]
    if not names:
        return {}
    ticks, _ = _read(file, options, usecols=names, disable_datetime_conversion=True)
    a_second = 1000 if file.statistical_kind() == "dta" else 1
    return {
        name: [None if item is None else clock_text(item / a_second) for item in items]
        for name, items in ticks.items()
    }


def _first(items: list[Any]) -> Any:
    return next((item for item in items if item is not None), None)


def _column(items: list[Any], stored_as: str) -> pa.Array:
    if not isinstance(_first(items), int | float):  # Dates too are read from their ISO spelling.
        return arrow.from_texts([None if item is None else str(item) for item in items])
    values = np.array(items, np.float32 if stored_as == "float" else np.float64)
    column = arrow.only(arrow.from_numpy(values), ~np.isnan(values))
    return column.cast(pa.int64()) if stored_as.startswith("int") else column


def _are_categories(counts: Counter[Any], labels: Mapping[Any, str]) -> bool:
    """Not an amount with a label for 99, nor a scale with labels at its ends and its middle."""
    bare = counts.keys() - labels.keys()
    if not bare:
        return True
    bare_rows = sum(counts[code] for code in bare)
    if 2 * len(bare) > len(counts) - len(bare) or 2 * bare_rows > counts.total():
        return False
    if bare_rows <= _STRAY_SHARE * counts.total():
        return True
    # Stata's codes for missing are letters among numbers.
    codes = sorted(code for code in {*counts, *labels} if not isinstance(code, str))
    step = min(np.diff(codes), default=0)
    runs = np.split(codes, np.flatnonzero(np.diff(codes) > step) + 1)
    fullest = max(runs, key=lambda run: sum(counts[code] for code in run))
    return not _SCALE_OR_COUNT.fullmatch("".join("-" if code in bare else "L" for code in fullest))


def _distinct(labels: Mapping[Any, str]) -> dict[Any, str]:
    """Two codes stay two categories, even where they share a label."""
    uses = Counter(map(category_key, labels.values()))
    return {
        code: label if uses[category_key(label)] == 1 else f"{label} ({category_name(code)})"
        for code, label in labels.items()
        if label.strip()
    }


def _word(item: Any, labels: Mapping[Any, str]) -> str | None:
    return None if item is None else labels.get(item) or category_name(item)
