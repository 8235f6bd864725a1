"""The files of SPSS, Stata and SAS."""

import datetime
import io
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
# Their text stands for that of all rows.
_SAMPLE_ROWS = 200
# So few rows without a value label are an oversight.
_STRAY_SHARE = 0.02
# Neighbouring codes, L with a label: "never", 2, "always", or "none", 1, 2.
_SCALE_OR_COUNT = re.compile(r"L(-+L)+|L?--+L?")


class Shape(NamedTuple):
    rows: int
    columns: int
    text_bytes: int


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


def shape_of(file: File, options: ReadOptions) -> Shape:
    """Rows that the file does not state are guessed from its size."""
    _, metadata = _read(file, options, metadataonly=True)
    columns = len(metadata.column_names)
    with file.seekable() as stream:
        fitting = stream.seek(0, io.SEEK_END) // (8 * max(1, columns))
    rows = max(0, metadata.number_rows or 0) or fitting
    sample, _ = _read(file, options, row_limit=_SAMPLE_ROWS)
    text = sum(len(item) for items in sample.values() for item in items if isinstance(item, str))
    labels = (own.values() for own in metadata.variable_value_labels.values())
    labelled = sum(max(map(len, words), default=0) for words in labels)
    return Shape(rows, columns, rows * labelled + text * max(rows, _SAMPLE_ROWS) // _SAMPLE_ROWS)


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
